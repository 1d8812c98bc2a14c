"""From a raw table to columns: the clean-ups, the guess of the layout, and the arrangement of the cells."""
