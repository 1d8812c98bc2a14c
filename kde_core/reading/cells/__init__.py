"""Cells and columns: what their text means, and what each column is for."""
