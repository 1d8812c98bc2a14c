"""Simulated cells: one long train with a known rate around each onset, in seconds."""

import numpy as np

WINDOW = (-0.5, 1.0)
KINDS = ("Poisson", "regular", "bursty", "variable gain", "drifting")
_STEP = 5e-4


def flat(t):
    return np.zeros_like(t)


def bump(at, sd, height):
    return lambda t: height * np.exp(-0.5 * ((t - at) / sd) ** 2)


def plateau(start, end, height):
    return lambda t: height * ((t >= start) & (t < end))


def ramp(start, end, height):
    return lambda t: height * np.clip((t - start) / (end - start), 0, 1)


def both(first, second):
    return lambda t: first(t) + second(t)


def decay(start, tau, height):
    return lambda t: height * (t >= start) * np.exp(-np.abs(t - start) / tau)


def trials(rng, kind="Poisson", count=40, rate=5.0, change=flat, window=WINDOW):
    """Trials of a cell that fires at `rate` times 1 + change(t), by rescaling the time of a stationary train."""
    edges = np.linspace(*window, round((window[1] - window[0]) / _STEP) + 1)
    expected = np.append(0, (rate * np.maximum(1 + change(edges[1:] - _STEP / 2), 0) * _STEP).cumsum())
    total, rows = expected[-1], []
    for _ in range(count):
        if kind == "regular":  # Gamma intervals with a coefficient of variation of 0.25
            ticks = rng.gamma(16, 1 / 16, int(total + 3 * total**0.5) + 30).cumsum() - 20 - rng.random()
        elif kind == "drifting":  # A gain that wanders within the trial, with a phase of its own
            ticks = rng.uniform(0, total, rng.poisson(2 * total))
            phase = 2 * np.pi * (rng.uniform(0.1, 1) * np.interp(ticks, expected, edges) + rng.random())
            ticks = ticks[rng.random(ticks.size) < 0.5 + 0.4 * np.sin(phase)]
        else:
            gain = {"variable gain": rng.gamma(2, 0.5), "bursty": 1 / 2.5}.get(kind, 1)
            ticks = rng.uniform(-1, total, rng.poisson(gain * (total + 1)))
        times = np.where(ticks < 0, window[0] + ticks / rate, np.interp(ticks, expected, edges, right=np.inf))
        if kind == "bursty":  # 2.5 spikes on average, about 4 ms apart
            sizes = rng.geometric(0.4, times.size)
            places = np.arange(sizes.sum()) - np.repeat(sizes.cumsum() - sizes, sizes)
            times = times.repeat(sizes) + places * rng.uniform(0.003, 0.005, times.size).repeat(sizes)
        rows.append(np.sort(times[(times >= window[0]) & (times < window[1])]))
    return rows


def filmed(rng, rate_of_frames, decimals, count=40, rate=10.0, change=flat, *, subtracted=False):
    """Trials timed in frames and written with few decimals; if `subtracted`, as the difference of two such times."""
    rows = []
    for row in trials(rng, count=count, rate=rate, change=change, window=(-0.6, 1.1)):
        onset = rng.integers(1000) * subtracted
        clock = np.append(onset, onset + np.rint(row * rate_of_frames)) / rate_of_frames
        lags = clock[1:].round(decimals) - clock[0].round(decimals)
        rows.append(lags[(lags >= WINDOW[0]) & (lags < WINDOW[1])])
    return rows


def ending(rows, ends):
    """Trials that stop at these times."""
    return [row[row < end] for row, end in zip(rows, ends, strict=True)]


def train(rows, onsets):
    """Trials put on one clock."""
    return np.sort(np.concatenate([row + onset for row, onset in zip(rows, onsets, strict=True)]))


def recording(rng, units, onsets, rate=5.0, responding=0.3):
    """Poisson units of log-normal rates around a median of `rate`. The first share of them has a transient response."""
    trains = []
    for unit in range(units):
        own, end = rate * rng.lognormal(0, 0.7), onsets[-1] + 2
        spikes = rng.uniform(0, end, rng.poisson(own * end))
        if unit < responding * units:
            evoked = rng.choice(onsets, rng.poisson(0.15 * own * len(onsets)))
            spikes = np.append(spikes, evoked + rng.normal(rng.uniform(0.1, 0.6), 0.03, evoked.size))
        trains.append(np.sort(spikes))
    return trains
