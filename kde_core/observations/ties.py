"""Find out why values are tied: floating-point noise, point masses, rounding or repeated records.

Once tied pairs exceed 0.27 N the paper's cost falls without bound as the bandwidth shrinks, so every
selector has to know. Functions here take ascending values; counts are floats, as products of them overflow in wasm.
"""

import math

import numpy as np

from kde_core.arrays import CHUNK, Floats, Indices, ascending, chunks, distinct_values
from kde_core.numerics.sample import run_starts

MOST_POINT_MASSES = 3
_NEIGHBOURS = 10
_STRETCH = 4096
_PROBE = 2048
_SLOT_BITS = 14
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio.
_SHOULDERS = (0, 0.25), (0.25, 0.75)  # Gaps, in steps, that only a narrow peak has; and those that strays have too.


def tallied(values: Floats) -> tuple[Floats, Floats | None]:
    """The values in ascending order; and how often each stands for, if so many are equal that counting beats sorting.

    A hash table holds the values that a subset has. The others are sorted, so a value may still be listed twice.

    >>> [each.tolist() for each in tallied(np.arange(3e5) % 3)]
    [[0.0, 1.0, 2.0], [100000.0, 100000.0, 100000.0]]
    """
    if values.size < 4 * CHUNK or 2 * distinct_values(probe := values[:: values.size // _PROBE | 1]).size > probe.size:
        return ascending(values), None
    known, counts, others = np.full(1 << _SLOT_BITS, np.nan), np.zeros(1 << _SLOT_BITS), []
    subset = values[:: values.size // (4 * _PROBE) | 1]
    known[_slots(subset)] = subset
    for part in chunks(values):
        np.add.at(counts, slots := _slots(part), 1.0)
        others.append(part.compress(known.take(slots, mode="wrap") != part))
    rest = ascending(np.concatenate(others))
    np.subtract.at(counts, _slots(rest), 1.0)
    filled = (counts > 0).nonzero()[0]
    filled = filled[known[filled].argsort()]
    places = rest.searchsorted(known[filled])
    return np.insert(rest, places, known[filled]), np.insert(np.ones(rest.size), places, counts[filled])


def _slots(values: Floats) -> Indices:
    """Knuth's multiplicative hash of each value's bits."""
    mixed = values.view(np.uint64) * _GOLDEN
    mixed >>= 64 - _SLOT_BITS
    return mixed.view(np.int64).astype(np.intp, copy=False)


def distinct_starts(values: Floats, repeats: Floats | None = None) -> Indices | None:
    """The first index of each run of values that are equal but for floating-point noise; None without ties."""
    size = values.size if repeats is None else int(repeats.sum())
    ranks = [size // 4, 3 * size // 4]
    lower, upper = ranks if repeats is None else repeats.cumsum().searchsorted(ranks, "right")
    spread = float(values[upper] - values[lower])
    unequal = values[1:] != values[:-1]
    starts = None if unequal.all() else run_starts(unequal)
    distinct = values if starts is None else values[starts]
    gaps = distinct[1:] - distinct[:-1]
    apart = gaps > 1e-12 * spread
    tied = size - 1 - np.count_nonzero(apart)
    # Among millions of values a few pairs come this close by chance, and so few ties change nothing.
    if tied <= 3e-5 * size:
        return None
    stretch = _middle(gaps.size)
    if np.count_nonzero(apart[stretch]) > 8:
        apart &= gaps > _noise_below_lattice(gaps[stretch][apart[stretch]], spread, float(tied / size))
    return run_starts(apart) if starts is None else starts[run_starts(apart)]


def _noise_below_lattice(gaps: Floats, spread: float, tied_share: float) -> float:
    """The size of the noise left by subtracting large numbers, such as trial onsets, from rounded times; or 0.

    Such noise takes few values, so exact ties come with it, and it lies far below an evident rounding step.
    """
    if gaps.min() > 1e-4 * spread:
        return 0.0
    ordered = ascending(gaps)
    last = int(np.argmax(ordered[1:] / ordered[:-1] * (ordered[:-1] < 1e-4 * spread)))
    noise, above = float(ordered[last]), ordered[last + 1 :]
    on_lattice = np.count_nonzero(above < 1.05 * above[0]) >= max(3, 0.05 * above.size)
    explained = above[0] > 50 * noise and on_lattice and tied_share > 0.02 * last / gaps.size
    return math.sqrt(noise * above[0]) if explained else 0.0


def _middle(size: int, centre: int | None = None) -> slice:
    first = max(min((size // 2 if centre is None else centre) - _STRETCH // 2, size - _STRETCH), 0)
    return slice(first, first + _STRETCH)


def without_point_masses(counts: Floats) -> Floats:
    """The counts, with those over four times each of their twenty neighbours' trimmed to the neighbours' level."""
    kept = counts.copy()
    if counts.size < 2:
        return kept
    # Among very many values a handful of ties arise by chance.
    padded = np.concatenate((np.zeros(_NEIGHBOURS), counts, np.zeros(_NEIGHBOURS)))
    beside = np.maximum(padded[_NEIGHBOURS - 1 : -_NEIGHBOURS - 1], padded[_NEIGHBOURS + 1 : 1 - _NEIGHBOURS])
    (suspects,) = ((counts >= max(5, math.log10(counts.size) + 2)) & (counts > 4 * beside)).nonzero()
    if suspects.size:
        around = padded[suspects[:, None] + np.delete(np.arange(2 * _NEIGHBOURS + 1), _NEIGHBOURS)]
        masses = counts[suspects] > 4 * around.max(axis=1)
        if np.count_nonzero(masses) <= MOST_POINT_MASSES:
            around = around[masses]
            kept[suspects[masses]] = np.rint(around.sum(axis=1) / np.count_nonzero(around, axis=1))
    return kept


def rounding_step(values: Floats, counts: Floats) -> float:
    """The step to which most of these distinct values were rounded, however often each is repeated; 0 if none.

    >>> rounding_step(np.array([1.0, 1.5, 2.0, 3.0]), np.array([2.0, 3.0, 3.0, 1.0]))
    0.5
    """
    stretch = _middle(values.size, int(counts.argmax()))
    values, counts = values[stretch], counts[stretch]
    tied = float(counts @ (counts - 1)) / 2
    if values.size < 2 or not tied:
        return 0.0
    gaps = values[1:] - values[:-1]
    # Rounding makes twice as many pairs one step apart as it ties, and leaves few closer than that.
    step, closer, near = _distance_of_rank(values, counts, min(tied, (counts.sum() ** 2 - counts @ counts) / 4))
    close, midway = (np.count_nonzero((gaps > low * step) & (gaps < high * step)) for low, high in _SHOULDERS)
    between_peaks = close >= 4 and close >= 6 * midway
    if ascending(near)[:-2].sum() < max(1.5 * closer, 8) or near.size < 4 or between_peaks:
        step = float(gaps.min())
        if not _are_multiples(gaps, step):
            return _even_spacing(gaps, counts)
    steps = gaps[np.abs(gaps - step) <= 0.1 * step]
    same = steps[np.abs(steps - step) < 1e-3 * step]
    # Sixtieths written to three decimals give two kinds of gap; their mean is the step.
    return float((same if same.size > 0.9 * steps.size else steps).mean()) if steps.size else step


def _distance_of_rank(values: Floats, counts: Floats, rank: float) -> tuple[float, float, Floats]:
    """The distance of that rank among untied pairs; how many are closer; and the pairs of each two values near it."""
    distances, pairs, step, apart = np.empty(0), np.empty(0), math.inf, 1
    while apart < min(values.size, 65) and (values[apart:] - values[:-apart]).min() <= 1.1 * step:
        shifts = range(apart, min(2 * apart, values.size))
        distances = np.concatenate([distances, *(values[shift:] - values[:-shift] for shift in shifts)])
        pairs = np.concatenate([pairs, *(counts[shift:] * counts[:-shift] for shift in shifts)])
        order = distances.argsort()
        place = pairs[order].cumsum().searchsorted(rank)
        step = float(distances[order[place]]) if place < order.size else math.inf
        near = distances <= 1.1 * step
        distances, pairs, apart = distances[near], pairs[near], 2 * apart
    closer = distances < 0.9 * step
    return step, float(pairs[closer].sum()), pairs[~closer]


def _are_multiples(gaps: Floats, step: float) -> bool:
    multiples = ascending(gaps)[:8] / step
    return bool(multiples[-1] < 1e4 and np.abs(multiples - np.rint(multiples)).max() < 0.05)


def _even_spacing(gaps: Floats, counts: Floats) -> float:
    """The spacing where the ties are, if neighbouring gaps are often equal; 0 otherwise.

    This finds the step under heavy heaping, and steps that vary, as with a fixed number of significant digits.
    """
    even = np.abs(gaps[1:] - gaps[:-1]) < 0.1 * gaps[1:]
    if np.count_nonzero(even) < max(4, 0.3 * even.size):
        return 0.0
    spacing, ties = gaps[1:][even], counts[1:-1][even] - 0.999
    order = spacing.argsort()
    return float(spacing[order[ties[order].cumsum().searchsorted(0.8 * ties.sum())]])
