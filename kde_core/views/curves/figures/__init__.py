"""The figures of a density, a rate or a histogram."""
