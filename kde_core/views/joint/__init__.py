"""The 2-D view."""
