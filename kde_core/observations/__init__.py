"""One column of data, checked and prepared: missing values, ties, heaps, and merging of very many values."""
