"""Whether groups differ at all: tests at several levels of detail, joined in one p-value."""

import math
import sys
from collections import Counter

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.evidence.comparison.contrast import Contrast
from kde_core.evidence.comparison.permutation import (
    feature_invariants,
    label_invariants,
    log_tail,
    normal_score,
    pair_moments,
)
from kde_core.evidence.comparison.tally import Tally, UnitMeans, tally_events
from kde_core.evidence.comparison.windows import window_tests
from kde_core.observations.replicates import LEAST_TRIALS

CELLS = 64
# A row for each test: its weight, then its emphasis on each feature. They were set for mean power on simulated shapes.
_OF_VALUES = np.array(
    [
        [0.30, 1, 0, 0, 0, *[0] * 7],  # Location.
        [0.08, 0, 1, 0, 0, *[0] * 7],  # Spread.
        [0.47, 0.4, 1, 1, 1, *[0] * 7],  # These two, skew and tails.
        [0.11, 0, 0, 0, 0, *[1] * 7],  # Detail in the bulk.
    ]
)
_OF_TRIALS: Floats = np.column_stack(([0.3, 0.2, 0.2, 0.15], np.arange(16) < [[1], [3], [7], [16]]))
_OF_REPLICATES = np.array([0.7, 0.12, 0.14, 0.04])
"""The weights of the mean and of cosines for position, spread and skew. With few units, only most of the weight on the
mean keeps the power of the t-test."""
_TAIL_STRETCH = 3.5
"""With the log odds of the ranks divided by this, the first cosine is nearly the normal score, but stays bounded."""
_MARGIN = 1.08  # Cauchy's combination is exact far in the tail, but at 0.05 rejects about this much too often.
_FREEDOM_PER_TRIAL = 2.5  # Set on simulated cells with 5 to 50 spikes in 4 to 20 conditions, for p near 0.001.
_NO_EVIDENCE = 0.9  # A larger p-value counts as this, or it would cancel the others' evidence.


def p_value(tally: Tally | None) -> float:
    """The chance of so large a difference among groups whose units come from one distribution."""
    if tally is None:
        return 1.0
    if tally.replicates:
        return _across_replicates(tally, tally.replicates)
    ranks, tests = tally.ranks, _OF_TRIALS if tally.events else _OF_VALUES
    if tally.events:
        # The first feature is the number of events, and the others hold none of it.
        waves = _cosines(ranks, 16)
        waves[:, 1:] -= tally.shares @ waves[:, 1:]
        features = tally.counts @ waves
    else:
        odds = (ranks / (1 - ranks)) ** (1 / _TAIL_STRETCH)
        features = np.hstack([_uncorrelated(odds / (1 + odds), 4, tally.shares), _uncorrelated(ranks, 7, tally.shares)])
    logs = np.append(
        _smooth_tests(tally, features, tests[:, 1:]), window_tests(tally, most_steps=2).log_p.min(initial=0)
    )
    # The scan over windows has the rest of the weight.
    weights = np.append(tests[:, 0], 1 - tests[:, 0].sum())
    return max(min(_MARGIN * combined(np.exp(logs), weights), 1.0), _least_p_value(tally.sizes / tally.effect))


def combined(p_values: Floats, weights: Floats) -> float:
    """Cauchy's combination (Liu and Xie 2020), which holds whatever the tests' correlation. The weights sum to 1.

    >>> round(combined(np.array([0.001, 0.5]), np.array([0.5, 0.5])), 4)
    0.002
    """
    each = p_values.clip(sys.float_info.min, _NO_EVIDENCE)
    return math.atan2(1, weights @ (1 / np.tan(np.pi * each))) / math.pi


def _across_replicates(tally: Tally, units: UnitMeans) -> float:
    """Student's tests of the units' means, and of their mean cosines of the pooled ranks."""
    waves = _cosines(tally.ranks, _OF_REPLICATES.size)[:, 1:]
    features, steps = tally.counts @ waves, _steps(tally, waves)
    # Under detection limits there are no means, and the first cosine takes their place.
    means, step = (features[:, 0], steps[0]) if units.means is None else (units.means, units.step)
    found = tally.contrast(np.column_stack((means, features)), np.append(step, steps))
    return combined(found.p_values, _OF_REPLICATES)


def _steps(tally: Tally, waves: Floats) -> Floats:
    """How much each column changes from one cell to the next, in the root mean square over the data."""
    between = np.minimum(tally.shares[1:], tally.shares[:-1])
    return np.asarray(np.sqrt(between @ np.diff(waves, axis=0) ** 2 / (between.sum() or 1)))


def position_and_spread(tally: Tally) -> Contrast:
    """How much higher the first of two groups lies, and how much further from the middle, by the pooled ranks."""
    waves = _cosines(tally.ranks, 3)[:, 1:] * [-1, 1]
    return tally.contrast(tally.counts @ waves, _steps(tally, waves))


def trial_p_value(times: Floats, trial_of: Indices, condition_of: Indices, block_of: Indices | None = None) -> float:
    """The p-value of ``Groups.compare`` alone, from each event's time and trial, and each trial's condition.

    A condition's trials in one block count as one. Conditions of fewer than five such units are left out, and the
    answer is NaN unless two remain.

    >>> conditions = np.arange(40) % 2
    >>> trial_p_value(0.2 + 0.5 * conditions, np.arange(40), conditions) < 1e-4
    True
    """
    sizes = np.ones(condition_of.size, np.intp)
    if block_of is not None:
        conditions = condition_of.max() + 1
        units, unit_of, sizes = np.unique(block_of * conditions + condition_of, return_inverse=True, return_counts=True)
        trial_of, condition_of = unit_of[trial_of], units % conditions
    enough = np.bincount(condition_of) >= LEAST_TRIALS
    if np.count_nonzero(enough) < 2:
        return math.nan
    if not (kept := enough[condition_of]).all():
        used = kept[trial_of]
        times, trial_of, condition_of = times[used], (kept.cumsum() - 1)[trial_of[used]], condition_of[kept]
    weights = None if block_of is None else 1 / sizes[kept][trial_of]
    return p_value(tally_events(times, trial_of, condition_of, CELLS, weights)) if times.size else 1.0


def _cosines(at: Floats, count: int) -> Floats:
    return np.asarray(np.cos(np.outer(np.pi * at, np.arange(count))))


def _uncorrelated(at: Floats, count: int, shares: Floats) -> Floats:
    """So many cosines, each less its regression on a constant and those before it; 0 where the cells run out."""
    roots, columns = np.sqrt(shares)[:, None], np.zeros((at.size, count))
    columns[:, : at.size - 1] = np.linalg.qr(_cosines(at, count + 1) * roots)[0][:, 1:] / roots
    return columns


def _smooth_tests(tally: Tally, features: Floats, emphases: Floats) -> Floats:
    """The log p-value of each weighted sum of the standardised features' squares between the groups."""
    features = tally.centred(features)
    squares = tally.units @ (features * features)
    if not (varied := squares > 1e-12).any():
        return np.zeros(len(emphases))
    features *= varied / np.sqrt(squares + ~varied)
    between = emphases @ ((1 / tally.sizes) @ (tally.members @ features) ** 2) / tally.effect
    invariants = feature_invariants(features, tally.units, emphases), label_invariants(tally.sizes)
    mean, variance, third = pair_moments(*invariants, tally.sizes.sum())
    # Where every permutation gives the same sum, as with one event in all, there is nothing to test.
    varies = variance > 1e-9 * mean**2
    spread = np.sqrt(np.where(varies, variance, 1))
    scores = normal_score((between - mean) / spread, third / spread**3)
    return np.where(varies, log_tail(_for_sparse_trials(scores, tally) if tally.events else scores), 0)


def _for_sparse_trials(scores: Floats, tally: Tally) -> Floats:
    """Normal scores, drawn in as those of Student's t would be (by Wallace's formula).

    If few trials hold events and the conditions are many, a large statistic is a rare meeting of those trials in one
    condition. That has a longer tail than three moments tell.
    """
    filled, groups = np.count_nonzero(tally.counts.any(axis=1)), tally.sizes.size
    sparseness = (1 / filled - 1 / len(tally.counts)) * (groups - 2) / (groups - 1) / _FREEDOM_PER_TRIAL
    return np.asarray(
        np.sign(scores) * np.sqrt(np.log1p(sparseness * scores**2) / sparseness) if sparseness else scores
    )


def _least_p_value(sizes: Floats) -> float:
    """The share of all permutations that keep the groups together, below which no p-value can lie."""
    alike = Counter(sizes.tolist()).values()
    return math.exp(sum(math.lgamma(count + 1) for count in (*sizes, *alike)) - math.lgamma(sizes.sum() + 1))
