"""Simulated paths, and spikes from a known rate along them."""

import numpy as np

HERTZ = 30


def wander(rng, seconds, speed=20.0):
    """Times, and a smooth random walk on the open line."""
    times = np.arange(seconds * HERTZ) / HERTZ
    window = np.hanning(2 * HERTZ)
    velocity = np.convolve(rng.normal(size=times.size), window / np.linalg.norm(window), "same")
    return times, (rng.uniform(0, 1000) + speed * velocity.cumsum() / HERTZ)


def walk(rng, seconds, dimensions=1, side=100.0):
    """Times, and a path between walls at 0 and ``side``."""
    walks = [wander(rng, seconds, side / 5) for _ in range(dimensions)]
    path = np.column_stack([np.abs(free % (2 * side) - side) for _, free in walks])
    return walks[0][0], path[:, 0] if dimensions == 1 else path


def fire(rng, times, rates, burst=1):
    """Spike times at the rate of the nearest sample; with ``burst``, in bursts of that mean size."""
    step = times[1] - times[0]
    starts = np.repeat(times, rng.poisson(rates * step / burst))
    starts += rng.uniform(-step / 2, step / 2, starts.size)
    sizes = rng.geometric(1 / burst, starts.size)
    within = np.arange(sizes.sum()) - np.repeat(sizes.cumsum() - sizes, sizes)
    return np.sort(np.repeat(starts, sizes) + 0.004 * within)


def bump(values, centre, width, height=15.0):
    """A Gauss field; for a map, ``values`` has the two columns last and ``centre`` is a pair."""
    squares = (values - np.asarray(centre)) ** 2
    return height * np.exp(-(squares.sum(axis=-1) if np.ndim(centre) else squares) / (2 * width**2))
