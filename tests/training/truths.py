"""Random densities and rates, on which the blend is trained. Every range below is set by judgement."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

EVEN = np.linspace(0, 1, 801)
TWO_SIDED = np.sinh(np.linspace(-4.8, 4.8, 801)) / 2
ONE_SIDED = np.sinh(np.linspace(0, 6.5, 801)) / 8
NORMAL = np.linspace(-5.5, 5.5, 401)


@dataclass(frozen=True)
class Truth:
    """A density that is level between ascending ``edges``, with the share that lies ``below`` each."""

    edges: np.ndarray
    below: np.ndarray

    @classmethod
    def of(cls, edges, function):
        """The density that is proportional to a function."""
        masses = function((edges[1:] + edges[:-1]) / 2) * np.diff(edges)
        return cls(edges, np.append(0, masses.cumsum()) / masses.sum())

    @cached_property
    def heights(self):
        return np.diff(self.below) / np.diff(self.edges)

    def cdf(self, at):
        return np.interp(at, self.edges, self.below)

    def quantile(self, shares):
        return np.interp(shares, self.below, self.edges)

    def sample(self, size, rng):
        return self.quantile(rng.uniform(size=size))

    def placed(self, centre, scale):
        """The same shape with this median, and this half-width of its central 68%; mirrored if that is negative."""
        low, middle, high = self.quantile([0.16, 0.5, 0.84])
        edges = centre + (self.edges - middle) * (2 * scale / (high - low))
        return Truth(edges, self.below) if scale > 0 else Truth(edges[::-1], 1 - self.below[::-1])

    def times(self, function):
        return Truth.of(self.edges, lambda at: self.heights * function(at))


def log_uniform(rng, low, high, size=None):
    return np.exp(rng.uniform(np.log(low), np.log(high), size))


def pick(rng, odds):
    """One of the keys, each as often as its value says."""
    shares = np.array(list(odds.values()), float)
    return list(odds)[rng.choice(shares.size, p=shares / shares.sum())]


def bell(at):
    return np.exp(-0.5 * at**2)


def mixed(parts, weights):
    edges = np.unique(np.concatenate([part.edges for part in parts]).round(9))
    below = sum(weight * part.cdf(edges) for part, weight in zip(parts, weights, strict=True))
    return Truth(edges, below / below[-1])


def normal(rng):
    return Truth.of(NORMAL, bell)


def skewed(rng):
    """The sinh-arcsinh family of Jones and Pewsey (2009)."""
    skew, tails = rng.normal(0, 0.5), log_uniform(rng, 0.65, 1.4)
    return Truth(np.sinh((np.arcsinh(NORMAL) + skew) / tails), normal(rng).below)


def lognormal(rng):
    return Truth(np.exp(log_uniform(rng, 0.15, 1.4) * NORMAL), normal(rng).below)


def gamma(rng):
    """The generalised gamma family, which rises from 0 with a pole, an edge, a corner or smoothly."""
    shape, power = log_uniform(rng, 0.75, 8), pick(rng, {1: 2, log_uniform(rng, 0.7, 3): 1})
    return Truth.of(ONE_SIDED, lambda at: at ** (shape - 1) * np.exp(-(at**power)))


def falling(rng):
    """A hard edge, and from it a light or a heavy tail."""
    power, tail = pick(rng, {1: 1, log_uniform(rng, 0.7, 3): 1}), log_uniform(rng, 2.5, 100)
    return Truth.of(ONE_SIDED, lambda at: (1 + at**power / tail) ** -tail)


def student(rng):
    freedom, lean = log_uniform(rng, 1.2, 12), pick(rng, {1: 2, log_uniform(rng, 1, 3): 1})
    return Truth.of(TWO_SIDED, lambda at: (1 + np.where(at < 0, lean * at, at) ** 2 / freedom) ** -(freedom / 2 + 0.5))


def peaked_or_flat(rng):
    power, lean = log_uniform(rng, 0.7, 6), pick(rng, {1: 1, log_uniform(rng, 1, 4): 1})
    return Truth.of(TWO_SIDED, lambda at: np.exp(-(np.abs(np.where(at < 0, lean * at, at)) ** power)))


def beta(rng):
    first, second = (pick(rng, {1: 1, log_uniform(rng, 0.7, 7): 4}) for _ in range(2))
    return Truth.of(EVEN, lambda at: at ** (first - 1) * (1 - at) ** (second - 1))


def uniform(rng):
    return Truth.of(EVEN, np.ones_like)


def polygon(rng):
    corners = np.concatenate([[0], np.sort(rng.uniform(size=rng.integers(1, 5))), [1]])
    heights = rng.gamma(2, size=corners.size)
    heights[[0, -1]] *= rng.uniform(size=2) < 0.4
    return Truth.of(EVEN, lambda at: np.interp(at, corners, heights))


PARTS = {normal: 5, skewed: 4, lognormal: 3, gamma: 3, falling: 2, student: 2, peaked_or_flat: 2, beta: 2}
PARTS |= {uniform: 0.8, polygon: 1}


def single(rng):
    return pick(rng, PARTS)(rng).placed(0, pick(rng, {1: 3, -1: 1}))


def smooth(rng):
    return pick(rng, {normal: 1, skewed: 3, lognormal: 1, student: 1})(rng).placed(0, pick(rng, {1: 2, -1: 1}))


def several(rng):
    """Two to five parts of any shape, from overlapping to far apart."""
    count, apart = pick(rng, {2: 5, 3: 3, 4: 1.5, 5: 1}), log_uniform(rng, 0.8, 4) * pick(rng, {1: 24, 8: 1})
    scales = np.exp(rng.normal(0, rng.uniform(0.1, 0.9), count))
    family = pick(rng, {normal: 4, smooth: 3.5, single: 2.5})
    parts = [family(rng).placed(rng.normal(0, apart), scale) for scale in scales]
    return mixed(parts, rng.dirichlet(np.full(count, 2.5)))


def row_of_modes(rng):
    """Modes side by side, whose widths and weights may grow along the row."""
    count = pick(rng, {2: 4, 3: 2, int(rng.integers(4, 13)): 3})
    growth = pick(rng, {1: 1, log_uniform(rng, 1, 30) ** (1 / count): 1}) ** np.arange(count)
    scales = growth * np.exp(rng.normal(0, rng.uniform(0, 0.4), count))
    centres = np.append(0, (scales[1:] + scales[:-1]).cumsum()) * log_uniform(rng, 0.8, 3.5)
    weights = scales ** rng.uniform(0, 1.2) * np.exp(rng.normal(0, rng.uniform(0, 0.6), count))
    shape = pick(rng, {normal: 3, single: 1})(rng)
    return mixed([shape.placed(centre, scale) for centre, scale in zip(centres, scales, strict=True)], weights)


def with_spikes(rng):
    """A bulk with narrow peaks on it, at random or at even steps."""
    bulk, count = pick(rng, {single: 3, several: 1})(rng), pick(rng, {1: 4, 2: 1, int(rng.integers(3, 9)): 3})
    low, high = bulk.quantile([rng.uniform(0.02, 0.3), rng.uniform(0.7, 0.98)])
    even = count > 2 and rng.uniform() < 0.5
    centres = np.linspace(low, high, count) if even else bulk.sample(count, rng)
    width = (high - low) * log_uniform(rng, 0.02, 0.2) / count**0.5
    parts = [normal(rng).placed(centre, width * np.exp(rng.normal(0, 0.25))) for centre in centres]
    share = log_uniform(rng, 0.04, 0.7)
    return mixed([bulk, *parts], [1 - share, *share * rng.dirichlet(np.full(count, 6))])


def waves(rng, at, slowest, fastest):
    """A random smooth function of variance 1, with a power law between these cycles per unit."""
    cycles = log_uniform(rng, slowest, fastest, 24)
    amplitudes = rng.normal(size=24) * cycles ** -rng.uniform(0.3, 1.3)
    table = np.linspace(at.min(), at.max(), 600)
    sums = np.sin(2 * np.pi * (table[:, None] * cycles + rng.uniform(size=24))) @ amplitudes
    return np.interp(at, table, sums) / np.sqrt(amplitudes @ amplitudes / 2)


def roughened(rng, truth):
    """Measured quantities follow no formula: they have shoulders and ripples on many scales."""
    low, high = truth.quantile([0.02, 0.98])
    by_rank, strength = rng.uniform(0.2, 1), log_uniform(rng, 0.06, 0.5)

    def factor(at):
        places = by_rank * truth.cdf(at) + (1 - by_rank) * np.clip((at - low) / (high - low), -0.3, 1.3)
        return np.exp(strength * waves(rng, places, 0.7, log_uniform(rng, 2, 20)))

    return truth.times(factor)


def cut_off(rng, truth):
    """The part above a threshold, and perhaps below another."""
    low, high = truth.quantile([rng.uniform(0.01, 0.4), pick(rng, {1: 2, rng.uniform(0.7, 0.99): 1})])
    edges = np.concatenate([[low], truth.edges[(truth.edges > low) & (truth.edges < high)], [high]])
    below = truth.cdf(edges)
    return Truth(edges, (below - below[0]) / (below[-1] - below[0]))


def random_density(rng):
    truth = pick(rng, {single: 43, several: 28, row_of_modes: 11, with_spikes: 8, random_rate: 10})(rng)
    if rng.uniform() < 0.35:
        truth = roughened(rng, truth)
    return cut_off(rng, truth) if rng.uniform() < 0.06 else truth


def response(rng, at, onset):
    """A change of height about 1 that begins at ``onset``: a bump, a decay, a rise and fall, or a plateau."""
    length, kind = log_uniform(rng, 0.006, 0.2), pick(rng, {"bump": 4, "decay": 2, "alpha": 3, "plateau": 2})
    since = np.maximum(at - onset, 0) / length
    if kind == "bump":
        return bell((at - onset) / length - 2)
    if kind == "decay":
        return (at > onset) * np.exp(-since / 2)
    if kind == "alpha":
        power = log_uniform(rng, 0.7, 3)
        return (since * np.exp(1 - since)) ** power
    end, ramp = onset + log_uniform(rng, 0.05, 0.6), log_uniform(rng, 0.0003, 0.03)
    return (np.tanh((at - onset) / ramp) - np.tanh((at - end) / ramp)) / 2


def responses(rng, at):
    rate, onset = np.ones(at.size), rng.uniform(0.02, 0.65)
    for _ in range(pick(rng, {1: 5, 2: 3, 3: 1.5, 4: 0.5})):
        change = response(rng, at, onset)
        if rng.uniform() < 0.25:
            rate *= 1 - rng.uniform(0.3, 1) * change
        else:
            rate += pick(rng, {log_uniform(rng, 0.5, 10): 5, log_uniform(rng, 10, 100): 1}) * change
        onset = pick(rng, {onset: 1, onset + log_uniform(rng, 0.02, 0.4): 3})
    return rate


def rhythm(rng, at):
    """A wave of any form, whose pace may drift and whose depth may fade."""
    phases = log_uniform(rng, 1, 12) * at ** pick(rng, {1: 3, rng.uniform(1, 2): 1}) + rng.uniform()
    sine = np.sin(2 * np.pi * phases)
    forms = [(1 + sine) / 2, np.exp(log_uniform(rng, 0.5, 6) * (sine - 1)), sine > rng.uniform(-0.5, 0.7), phases % 1]
    depth = log_uniform(rng, 0.6, 15) * np.exp(-at * pick(rng, {0: 2, rng.uniform(0, 4): 1}))
    return 1 + depth * forms[pick(rng, {0: 3, 1: 3, 2: 1, 3: 1})]


def steps(rng, at):
    changes = np.sort(rng.uniform(size=rng.integers(1, 7)))
    return np.exp(rng.normal(0, rng.uniform(0.3, 1), changes.size + 1))[changes.searchsorted(at)]


def drift(rng, at):
    return np.exp(log_uniform(rng, 0.1, 1.2) * waves(rng, at, 0.3, log_uniform(rng, 0.6, 15)))


def steady(rng, at):
    return np.ones(at.size)


def random_rate(rng):
    """The shape of a rate in the window from 0 to 1."""
    kind = pick(rng, {responses: 11, rhythm: 3.5, steps: 1.5, drift: 3, steady: 1})
    drifting = pick(rng, {0: 3, 0.25: 1})
    return Truth.of(np.linspace(0, 1, 2001), lambda at: kind(rng, at) * drift(rng, at) ** drifting)
