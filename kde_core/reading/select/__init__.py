"""Samples, trials and rows, taken from the columns that the user names or that suit best."""
