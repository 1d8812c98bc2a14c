"""From class densities to probabilities that mean what they say.

A Gauss kernel's tail falls so fast that, where rows are sparse, the nearest one decides with false certainty. So Bayes'
rule is applied to a function of the log density that keeps its order but levels off in the tails.
"""

from dataclasses import dataclass, field

import numpy as np

from kde_core.arrays import Floats, Frozen, Indices

# Set by judgement, not fitted. SLOPES and KNEES are the grid that is searched; the others trade sharpness for caution.
SLOPES = 2.0 ** (np.arange(-8, 5) / 2)  # Of the log likelihood, at the usual depth.
KNEES = 2.0 ** np.arange(-1, 4)  # In units of the usual depth.
LEAN = 0.1  # How far nearly even odds lean to the plain densities times priors.
CAUTION = 0.5  # The log likelihood that each doubling of the knee must gain.


@dataclass(frozen=True, eq=False)
class Calibration(Frozen):
    """A row's depth in a class is the log of the tallest kernel's height over the class's density there.

    Attributes:
        limit, knee: A class's log likelihood is ``-limit depth / (depth + knee)``.
        depths: For each row that was left out in tuning, the depth in its nearest class; ascending.
    """

    limit: float
    knee: float
    depths: Floats = field(repr=False)

    def probabilities(self, depths: Floats, priors: Floats, missing: float = 0.0) -> Floats:
        """The (classes, m) probabilities for such depths, which were measured without a share of the features."""
        depths = depths + missing * self.depths[len(self.depths) // 2]
        fitted = posterior(self.limit * self.knee / (depths + self.knee), priors)
        # The fit is untested where few of the rows left out lay as deep, so part of it gives way to nearly even odds.
        nearest = np.maximum(depths.min(axis=0), 1e-9)
        deeper = np.interp(nearest, self.depths, np.arange(len(self.depths), 0, -1))
        doubt = 1 / (1 + 2 * deeper * np.minimum(self.depths[-1] / nearest, 1))
        even = (1 - LEAN) * (priors > 0)[:, None] / np.count_nonzero(priors) + LEAN * posterior(-depths, priors)
        return np.asarray((1 - doubt) * fitted + doubt * even)


def calibrate(depths: Floats, codes: Indices, weights: Floats, priors: Floats) -> Calibration:
    """The calibration with the lowest log loss for rows that were left out, given their (classes, m) depths."""
    nearest, count = np.sort(depths.min(axis=0)), len(codes)
    usual = max(float(nearest[count // 2]), 0.1)
    # As in Platt's scaling, m rows prove no certainty beyond 1 / m.
    targets = (codes == np.arange(len(priors))[:, None]) * (1 - 1 / count) + priors[:, None] / count
    targets *= weights * count / weights.sum()
    losses = {}
    for knee in usual * KNEES:
        limits = SLOPES * (usual + knee) ** 2 / knee
        logs = np.log(np.maximum(posterior((knee / (depths + knee))[:, None] * limits[:, None], priors), 1e-300))
        for limit, loss in zip(limits, -np.einsum("ksm,km->s", logs, targets), strict=True):
            losses[float(limit), float(knee)] = loss + CAUTION * np.log2(knee)
    return Calibration(*min(losses, key=losses.__getitem__), nearest)


def posterior(log_densities: Floats, priors: Floats) -> Floats:
    """Class probabilities along the first axis, by Bayes' rule."""
    priors = priors.reshape(-1, *[1] * (log_densities.ndim - 1))
    logs = np.where(priors > 0, log_densities, -np.inf)
    odds = np.exp(logs - logs.max(axis=0)) * priors
    return np.asarray(odds / odds.sum(axis=0))
