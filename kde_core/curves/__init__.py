"""Densities, rates and histograms, and what can be read from them."""
