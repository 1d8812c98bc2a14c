"""Numerical building blocks: samples, their boundary, kernels, grids and kernel sums."""
