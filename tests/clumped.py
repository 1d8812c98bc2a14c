"""Data that fall in tight clumps, for tests and benchmarks."""

import numpy as np


def reaction_times(rng, size):
    """Times in seconds with one peak."""
    return 0.35 + rng.gamma(4, 0.06, size)


def polled(rng, times, hertz=60, jitter=0.0004):
    """The times as a program notes them that looks once a frame."""
    return np.ceil(times * hertz) / hertz + rng.normal(0, jitter, times.size)


def geocoded(rng, addresses, size, error=0.5):
    """So many cases at these addresses, each located anew."""
    return addresses[rng.integers(len(addresses), size=size)] + rng.normal(0, error, (size, addresses.shape[1]))
