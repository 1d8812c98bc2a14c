"""How a statistic is distributed when the groups' labels are shuffled, without shuffling them.

Its mean, variance and skewness over all permutations are exact, and the tail is that of the gamma distribution which
shares them (Mielke's way with Pearson's type III). So a p-value has no noise, and no floor set by a number of draws.

The statistics are sums of A[i, j] B[i, j] over pairs of units, where A holds products of centred features and B those
of centred group labels. Their moments depend on each matrix through eight sums alone, here called its invariants:

    ii,  ij ij,  ii ii,  ij jk ki,  ii ii ii,  ij ij ij,  ii ij ij,  ii ij jj

where "ii ij jj" is the sum of A[i, i] A[i, j] A[j, j] over all i and j.
"""

import math

import numpy as np

from kde_core.arrays import Floats, Indices

# A row for each pattern of equal indices in a product of two entries: its distinct indices, the ways to write it, and
# its sum over distinct indices in terms of "ii jj", "ij ij" and "ii ii". By inclusion and exclusion, as rows sum to 0.
_SQUARE = np.array(
    [
        [1, 1, 0, 0, 1],  # ii ii
        [2, 4, 0, 0, -1],  # ii ij
        [2, 1, 1, 0, -1],  # ii jj
        [2, 2, 0, 1, -1],  # ij ij
        [3, 2, -1, 0, 2],  # ii jk
        [3, 4, 0, -1, 2],  # ij ik
        [4, 1, 1, 2, -6],  # ij kl
    ]
)
# The same for three entries, in terms of "ii jj kk", "ii jk jk", "ii jj jj" and the last five invariants.
_CUBE = np.array(
    [
        [1, 1, 0, 0, 0, 0, 1, 0, 0, 0],  # ii ii ii
        [2, 6, 0, 0, 0, 0, -1, 0, 0, 0],  # ii ii ij
        [2, 3, 0, 0, 1, 0, -1, 0, 0, 0],  # ii ii jj
        [2, 12, 0, 0, 0, 0, -1, 0, 1, 0],  # ii ij ij
        [2, 6, 0, 0, 0, 0, -1, 0, 0, 1],  # ii ij jj
        [2, 4, 0, 0, 0, 0, -1, 1, 0, 0],  # ij ij ij
        [3, 3, 0, 0, -1, 0, 2, 0, 0, 0],  # ii ii jk
        [3, 12, 0, 0, 0, 0, 2, 0, -1, 0],  # ii ij ik
        [3, 24, 0, 0, 0, 0, 2, 0, -1, -1],  # ii ij jk
        [3, 12, 0, 0, -1, 0, 2, 0, 0, -1],  # ii ij kk
        [3, 1, 1, 0, -3, 0, 2, 0, 0, 0],  # ii jj kk
        [3, 6, 0, 1, -1, 0, 2, 0, -2, 0],  # ii jk jk
        [3, 24, 0, 0, 0, 0, 2, -1, -1, 0],  # ij ij ik
        [3, 8, 0, 0, 0, 1, 2, 0, -3, 0],  # ij ik jk
        [4, 12, 0, 0, 1, 0, -6, 0, 2, 2],  # ii ij kl
        [4, 3, -1, 0, 5, 0, -6, 0, 0, 2],  # ii jj kl
        [4, 12, 0, -1, 2, 0, -6, 0, 3, 2],  # ii jk jl
        [4, 6, 0, -1, 1, 0, -6, 2, 4, 0],  # ij ij kl
        [4, 8, 0, 0, 0, 0, -6, 2, 3, 0],  # ij ik il
        [4, 24, 0, 0, 0, -1, -6, 1, 5, 1],  # ij ik jl
        [5, 3, 1, 2, -10, 0, 24, 0, -8, -8],  # ii jk lm
        [5, 12, 0, 1, -2, 2, 24, -4, -16, -4],  # ij ik lm
        [6, 1, -1, -6, 18, -8, -120, 16, 72, 24],  # ij kl mn
    ]
)
_NEARLY_NORMAL = 1e-3  # The least skewness: a tail that is shorter than the normal one counts as that.
_BLOCK = 64


def feature_invariants(features: Floats, units: Floats, emphases: Floats) -> Floats:
    """A column of invariants of A for each row of ``emphases``, which weighs the products of each centred feature.

    A row of features stands for so many ``units``. Past 64 rows, an even selection stands for the rest in the one sum
    that needs all pairs of them.
    """
    weighted = features * units[:, None]
    products, own = features.T @ weighted, emphases @ (features * features).T
    chosen = own[-1].argsort()[np.linspace(0, units.size - 1, min(units.size, _BLOCK)).round().astype(np.intp)]
    some, theirs = features[chosen], units[chosen]
    pairs = np.outer(theirs, theirs) * ((units.sum() ** 2 - units @ units) / (theirs.sum() ** 2 - theirs @ theirs))
    np.fill_diagonal(pairs, 0)
    rows = []
    for emphasis, diagonal in zip(emphases, own, strict=True):
        used = slice(np.flatnonzero(emphasis).max(initial=0) + 1)
        emphasis = emphasis[used]
        inner, gram = emphasis[:, None] * products[used, used], (some[:, used] * emphasis) @ some[:, used].T
        tilted = (weighted[:, used].T * diagonal) @ features[:, used]
        traces = np.vdot(inner, inner.T), np.vdot(inner @ inner, inner.T), np.vdot(inner * emphasis, tilted)
        rows.append((*traces, np.vdot(gram * gram, gram * pairs)))
    square, cycle, spread, apart = np.array(rows).T
    cubes, pulled = own * own * own, ((own @ weighted) ** 2 * emphases).sum(axis=1)
    return np.array(
        [own @ units, square, own * own @ units, cycle, cubes @ units, apart + cubes @ units**2, spread, pulled]
    )


def label_invariants(sizes: Floats) -> Floats:
    """The invariants of B for groups of these sizes. B[i, j] is 1 / size within a group, less 1 / N everywhere."""
    entries = np.diag(1 / sizes) - 1 / sizes.sum()
    own, rank = entries.diagonal(), sizes.size - 1
    mixed = sizes @ (entries * entries**2) @ sizes, sizes @ own**2, (sizes * own) @ entries @ (sizes * own)
    return np.array([rank, rank, sizes @ own**2, rank, sizes @ own**3, *mixed])[:, None]


def pair_moments(first: Floats, second: Floats, total: float) -> tuple[Floats, Floats, Floats]:
    """The mean, variance and third central moment of the statistic, from its invariants among ``total`` units."""
    orders = np.cumprod(total - np.arange(6))

    def raw(patterns: Indices, ours: Floats, theirs: Floats) -> Floats:
        chances = patterns[:, 1] / orders[patterns[:, 0] - 1]
        return np.asarray(chances @ ((patterns[:, 2:] @ ours) * (patterns[:, 2:] @ theirs)))

    mean = first[0] * second[0] / (total - 1)
    variance = raw(_SQUARE, *(np.vstack((sums[0] ** 2, sums[1:3])) for sums in (first, second))) - mean**2
    cube = raw(_CUBE, *(np.vstack((sums[0] ** 3, sums[0] * sums[1:3], sums[3:])) for sums in (first, second)))
    return mean, variance, cube - 3 * mean * variance - mean**3


def normal_score(deviation: Floats, skewness: Floats) -> Floats:
    """The normal deviate whose upper tail is that of a gamma variable so many standard deviations above its mean.

    By Barndorff-Nielsen's saddlepoint formula, whose relative error stays small far into the tail.

    >>> normal_score(np.array([(10.83 - 1) / math.sqrt(2)]), np.array([math.sqrt(8)])).round(1).tolist()
    [3.1]
    """
    half = np.maximum(skewness, _NEARLY_NORMAL) / 2
    excess = np.maximum(np.where(np.abs(deviation) < 0.01, 0.01, deviation) * half, -0.99)
    root = np.copysign(np.sqrt(2 * (excess - np.log1p(excess))), excess) / half
    return np.asarray(root + np.log(excess / half / root) / root)


def log_tail(scores: Floats) -> Floats:
    """The logarithm of the chance that a normal deviate passes these, by Sampford's bound: 2% high at 1, then less.

    >>> np.exp(log_tail(np.array([-1.96, 3.09]))).round(3).tolist()
    [0.975, 0.001]
    """
    size = np.abs(scores)
    far = np.log(4 / math.sqrt(2 * math.pi) / (3 * size + np.sqrt(size * size + 8))) - size * size / 2
    return np.asarray(np.where(scores > 0, far, np.log1p(-np.exp(far))))
