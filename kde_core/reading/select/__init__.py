"""Samples and points, taken from the chosen rows of the columns that have those roles."""
