"""Text as a raw table: its dialect, its header and its cells."""
