"""Simulated examples. Each is the same on every run."""

import numpy as np

from kde_core.arrays import Floats

MIXTURE_SIZE = 1000
# Share, mean and standard deviation of the two normals; then share, start and mean length of the exponential.
NORMALS = ((0.35, 1.0, 0.6), (0.25, 3.2, 0.12))
EXPONENTIAL = (0.4, 4.5, 1.0)


def mixture_sample(size: int = MIXTURE_SIZE, rng: int = 0) -> Floats:
    """Draws from a wide normal, a narrow normal and an exponential with a hard edge, to five decimals."""
    random = np.random.default_rng(rng)
    _, start, length = EXPONENTIAL
    parts = [random.normal(mean, spread, size) for _, mean, spread in NORMALS]
    parts.append(start + random.exponential(length, size))
    picks = np.searchsorted(np.cumsum([normal[0] for normal in NORMALS]), random.random(size))
    return np.asarray(np.round(np.choose(picks, parts), 5))


def mixture_density(x: Floats) -> Floats:
    """The density from which ``mixture_sample`` draws."""
    share, start, length = EXPONENTIAL
    density = np.where(x >= start, share / length * np.exp(-np.abs(x - start) / length), 0.0)
    for share, mean, spread in NORMALS:
        density += share * np.exp(-0.5 * ((x - mean) / spread) ** 2) / (spread * np.sqrt(2 * np.pi))
    return density


def mixture_text() -> str:
    """One column of draws from the mixture."""
    return "simulated value\n" + "".join(f"{value:.5f}\n" for value in mixture_sample())


def spikes_text() -> str:
    """Poisson spikes in 25 trials of each of two conditions: a brisk response and a weak one on a baseline."""
    random = np.random.default_rng(1)
    lines = ["condition,trial,time (s)"]
    for condition, burst, sustained in (("preferred", 70.0, 18.0), ("opposite", 18.0, 3.0)):
        ceiling = 8 + burst + sustained
        for trial in range(1, 26):
            times = np.sort(random.random(int(1.5 * ceiling * 20)) * 30 - 0.5)
            times = times[times < 1]
            response = burst * np.exp(-np.abs(times - 0.06) / 0.07) + sustained * (times < 0.6)
            kept = times[random.random(len(times)) * ceiling < 8 + response * (times > 0.06)]
            lines += [f"{condition},{trial},{time:.5f}" for time in kept]
    return "\n".join(lines) + "\n"


def recording_files() -> dict[str, str]:
    """Spikes of 80 units, the onsets of 80 trials, and a running speed that drives every fourth unit.

    Of every five units, two answer with a burst, the second of them mostly in one condition; one is suppressed.
    """
    random, count, length = np.random.default_rng(3), 80, 162
    onsets, right = 1 + 2 * np.arange(count) + 0.3 * random.random(count), random.permutation(count) % 2
    clock = np.arange(0, length, 0.05)
    speed = 15 + 9 * np.sin(clock / 2.3) + 6 * np.sin(clock / 0.83 + 1)
    lines = ["unit,time (s)"]
    for unit, (size, delay, strength) in enumerate(random.random((count, 3)).tolist(), 1):
        baseline, latency, burst = 3 + 7 * size, 0.03 + 0.5 * delay**2, 20 + 30 * strength
        ceiling = 2 * baseline + burst
        times = np.cumsum(0.002 + random.exponential(1 / ceiling, int(length * ceiling)))
        trial = (onsets.searchsorted(times) - 1).clip(0)
        since = times - onsets[trial] - latency
        rate = baseline * (np.interp(times, clock, speed) / 15 if unit % 4 == 0 else 1)
        if unit % 5 == 3:
            rate = rate * np.where((since > 0) & (since < 0.4), 0.15, 1)
        elif unit % 5 in (1, 2):
            gain = np.where((unit % 5 == 2) & (right[trial] == 1), 0.2, 1)
            rate = rate + gain * burst * (since > 0) * np.exp(-np.abs(since) / (0.05 + 0.2 * latency))
        kept = times[(random.random(len(times)) * ceiling < rate) & (times < clock[-1])]
        lines += [f"{unit},{time:.4f}" for time in kept.tolist()]
    trials = [f"{onset:.4f},{('left', 'right')[side]}" for onset, side in zip(onsets, right, strict=True)]
    samples = [f"{time:.2f},{value:.2f}" for time, value in zip(clock.tolist(), speed.tolist(), strict=True)]
    tables = {
        "spikes": lines,
        "trials": ["onset (s),condition", *trials],
        "behaviour": ["time (s),speed (cm/s)", *samples],
    }
    return {f"simulated-{name}.csv": "\n".join(rows) + "\n" for name, rows in tables.items()}


def ages_text() -> str:
    """Mineral ages in six samples, which draw on four sources in shifting shares."""
    random = np.random.default_rng(2)
    centres, spreads = np.array([95.0, 420.0, 1100.0, 1750.0]), np.array([0.10, 0.08, 0.07, 0.04])
    lines = ["sample,age (Ma)"]
    for index, name in enumerate("ABCDEF"):
        shares = np.array([5.5 - index, 2.0, 1.0 + 2 * (index % 2), 0.5 + index])
        sources = np.searchsorted(np.cumsum(shares) / shares.sum(), random.random(110 + 12 * (index % 4)))
        ages = centres[sources] * np.exp(random.normal(size=len(sources)) * spreads[sources])
        lines += [f"Sample {name},{age:.2f}" for age in ages]
    return "\n".join(lines) + "\n"


def mice_text() -> str:
    """The sizes of 20 cells in each of twelve mice. The genotype shifts a mouse's mean, and so does chance."""
    random = np.random.default_rng(4)
    lines = ["genotype,mouse,soma diameter (µm)"]
    for mouse in range(1, 13):
        genotype, mean = ("wild type", 18) if mouse <= 6 else ("knockout", 15)
        own_mean = random.normal(mean, 1.2)
        diameters = random.normal(own_mean, 2, 20)
        lines += [f"{genotype},M{mouse},{diameter:.2f}" for diameter in diameters]
    return "\n".join(lines) + "\n"


def wind_text() -> str:
    """Directions in degrees, with a prevailing wind that straddles north and a second one from the south-west."""
    random = np.random.default_rng(5)
    centres = np.where(random.random(300) < 0.65, 0, 225)
    directions = np.round(centres + random.normal(0, 25, 300), 1) % 360
    return "wind direction (deg)\n" + "".join(f"{direction:.1f}\n" for direction in directions)


def lead_text() -> str:
    """Lognormal concentrations as a laboratory reports them, with a detection limit of 0.5."""
    concentrations = np.random.default_rng(6).lognormal(0.4, 1, 200)
    cells = ["<0.5" if value < 0.5 else f"{value:.3f}" for value in concentrations]
    return "\n".join(["lead (µg/L)", *cells]) + "\n"
