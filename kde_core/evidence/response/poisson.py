"""Likelihoods of Poisson counts."""

import numpy as np

from kde_core.arrays import Floats


def deviance(count: Floats, time: Floats, other_count: Floats, other_time: Floats) -> Floats:
    """Twice the log likelihood ratio of two Poisson rates against one."""
    rate = (count + other_count) / (time + other_time + 1e-300)
    own = count * np.log((count + 1e-9) / (rate * time + 1e-9))
    ratio: Floats = 2 * (own + other_count * np.log((other_count + 1e-9) / (rate * other_time + 1e-9)))
    return ratio


def level_likelihood(counts: Floats, exposure: Floats) -> float:
    """The log likelihood of the best constant rate, up to a term that depends on the counts alone."""
    count = float(counts.sum())
    return count * (float(np.log(count / exposure.sum())) - 1) if count and exposure.any() else 0.0
