"""Whether groups differ at all: tests at several levels of detail, joined in one p-value."""

import math
import sys
from collections import Counter

import numpy as np

from kde_core.arrays import Floats, Indices
from kde_core.evidence.comparison.permutation import (
    feature_invariants,
    label_invariants,
    log_tail,
    normal_score,
    pair_moments,
)
from kde_core.evidence.comparison.tally import Tally, tally_events
from kde_core.evidence.comparison.windows import window_tests
from kde_core.observations.trials import LEAST_TRIALS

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
_TAIL_STRETCH = 3.5
"""With the log odds of the ranks divided by this, the first cosine is nearly the normal score, but stays bounded."""
_MARGIN = 1.08  # Cauchy's combination is exact far in the tail, but at 0.05 rejects about this much too often.
_NO_EVIDENCE = 0.9  # A larger p-value counts as this, or it would cancel the others' evidence.


def p_value(tally: Tally | None) -> float:
    """The chance of so large a difference among groups whose units come from one distribution."""
    if tally is None:
        return 1.0
    ranks, tests = tally.ranks, _OF_TRIALS if tally.events else _OF_VALUES
    if tally.events:
        # The first feature is the number of events, and the others hold none of it.
        waves = _cosines(ranks, 16)
        waves[:, 1:] -= tally.shares @ waves[:, 1:]
        features = tally.counts @ waves
    else:
        odds = (ranks / (1 - ranks)) ** (1 / _TAIL_STRETCH)
        features = np.hstack([_uncorrelated(odds / (1 + odds), 4, tally.shares), _uncorrelated(ranks, 7, tally.shares)])
    logs = np.append(_smooth_tests(tally, features, tests[:, 1:]), window_tests(tally, most_steps=2)[3].min(initial=0))
    # The scan over windows has the rest of the weight.
    weights = np.append(tests[:, 0], 1 - tests[:, 0].sum())
    # Cauchy's combination (Liu and Xie 2020) holds whatever the tests' correlation.
    each = np.exp(logs).clip(sys.float_info.min, _NO_EVIDENCE)
    combined = math.atan2(1, weights @ (1 / np.tan(np.pi * each))) / math.pi
    return max(min(_MARGIN * combined, 1.0), _least_p_value(tally.sizes))


def trial_p_value(times: Floats, trial_of: Indices, condition_of: Indices) -> float:
    """The p-value of ``Groups.compare`` alone, from each event's time and trial, and each trial's condition.

    Conditions of fewer than five trials are left out, and the answer is NaN unless two remain.

    >>> conditions = np.arange(40) % 2
    >>> trial_p_value(0.2 + 0.5 * conditions, np.arange(40), conditions) < 1e-4
    True
    """
    enough = np.bincount(condition_of) >= LEAST_TRIALS
    if np.count_nonzero(enough) < 2:
        return math.nan
    if not (kept := enough[condition_of]).all():
        used = kept[trial_of]
        times, trial_of, condition_of = times[used], (kept.cumsum() - 1)[trial_of[used]], condition_of[kept]
    return p_value(tally_events(times, trial_of, condition_of, CELLS)) if times.size else 1.0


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
    between = emphases @ ((1 / tally.sizes) @ (tally.members @ features) ** 2)
    invariants = feature_invariants(features, tally.units, emphases), label_invariants(tally.sizes)
    mean, variance, third = pair_moments(*invariants, tally.sizes.sum())
    # Where every permutation gives the same sum, as with one event in all, there is nothing to test.
    varies = variance > 1e-9 * mean**2
    spread = np.sqrt(np.where(varies, variance, 1))
    return np.where(varies, log_tail(normal_score((between - mean) / spread, third / spread**3)), 0)


def _least_p_value(sizes: Floats) -> float:
    """The share of all permutations that keep the groups together, below which no p-value can lie."""
    alike = Counter(sizes.tolist()).values()
    return math.exp(sum(math.lgamma(count + 1) for count in (*sizes, *alike)) - math.lgamma(sizes.sum() + 1))
