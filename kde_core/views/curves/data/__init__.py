"""The data of a density, a rate or a histogram, and the options that pick them from a table."""
