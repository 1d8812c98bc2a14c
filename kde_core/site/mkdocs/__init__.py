"""What MkDocs needs to build the manual: its configuration, a theme, and the hooks that draw the pictures."""
