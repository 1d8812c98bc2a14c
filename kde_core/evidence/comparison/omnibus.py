"""Whether groups differ at all: tests at several levels of detail, joined in one p-value."""

import math
import sys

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
# The weight of the test of so many leading cosines. They were set on the tuning shapes of the comparison's benchmark.
_OF_SCORES = {1: 0.25, 2: 0.1, 4: 0.45}
_OF_RANKS = {5: 0.11, 12: 0.04}
_OF_TIMES = {1: 0.3, 3: 0.2, 7: 0.2, 16: 0.15}
_OF_VALUE_WINDOWS, _OF_TIME_WINDOWS = 0.05, 0.15
_TAIL_STRETCH = 4.0
"""With the log odds of the ranks divided by this, the first cosine is nearly the normal score, but stays bounded."""
_NO_EVIDENCE = 0.9  # A larger p-value counts as this, or it would cancel the others' evidence.


def p_value(tally: Tally | None) -> float:
    """The chance of so large a difference among groups whose units come from one distribution."""
    if tally is None:
        return 1.0
    ranks = tally.ranks
    if tally.events:
        # The first feature is the number of events, and the others hold none of it.
        waves = _cosines(ranks, max(_OF_TIMES))
        waves[:, 1:] -= tally.shares @ waves[:, 1:]
        families = [(tally.counts @ waves, _OF_TIMES)]
    else:
        odds = (ranks / (1 - ranks)) ** (1 / _TAIL_STRETCH)
        axes = (odds / (1 + odds), _OF_SCORES), (ranks, _OF_RANKS)
        families = [(_uncorrelated(_cosines(at, max(each) + 1), tally.shares), each) for at, each in axes]
    logs = [_nested_tests(tally, features, list(weights)) for features, weights in families]
    logs.append(window_tests(tally, most_steps=2)[3].min(initial=0.0, keepdims=True))
    scan = _OF_TIME_WINDOWS if tally.events else _OF_VALUE_WINDOWS
    weights = np.array([*(weight for _, each in families for weight in each.values()), scan])
    # Cauchy's combination (Liu and Xie 2020) holds whatever the tests' correlation.
    each = np.exp(np.concatenate(logs)).clip(sys.float_info.min, _NO_EVIDENCE)
    combined = math.atan2(1, weights / weights.sum() @ (1 / np.tan(np.pi * each))) / math.pi
    return max(combined, _least_p_value(tally.sizes))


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


def _uncorrelated(columns: Floats, shares: Floats) -> Floats:
    """Each column less its regression on those before it. The first, a constant, is dropped."""
    roots = np.sqrt(shares)[:, None]
    return np.asarray(np.linalg.qr(columns * roots)[0][:, 1:] / roots)


def _nested_tests(tally: Tally, features: Floats, counts: list[int]) -> Floats:
    """The log p-value of the sum of squares between the groups, over each count of leading standardised features."""
    features = tally.centred(features)
    squares = tally.units @ (features * features)
    if not (varied := squares > 1e-12).any():
        return np.zeros(len(counts))
    features *= varied / np.sqrt(squares + ~varied)
    counts = [min(count, squares.size) for count in counts]
    between = ((1 / tally.sizes) @ (tally.members @ features) ** 2).cumsum()[[count - 1 for count in counts]]
    invariants = feature_invariants(features, tally.units, counts), label_invariants(tally.sizes)
    mean, variance, third = pair_moments(*invariants, tally.sizes.sum())
    # Where every permutation gives the same sum, as with one event in all, there is nothing to test.
    varies = variance > 1e-9 * mean**2
    spread = np.sqrt(np.where(varies, variance, 1))
    return np.where(varies, log_tail(normal_score((between - mean) / spread, third / spread**3)), 0)


def _least_p_value(sizes: Floats) -> float:
    """The share of all permutations that keep the groups together, below which no p-value can lie."""
    _, alike = np.unique(sizes, return_counts=True)
    return math.exp(sum(math.lgamma(count + 1) for count in (*sizes, *alike)) - math.lgamma(sizes.sum() + 1))
