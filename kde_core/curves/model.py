"""What stands behind a Curve: its prepared data, its estimate of unit area, and the scale between the two."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from kde_core.arrays import Floats
from kde_core.bandwidth.selection import Selection
from kde_core.bandwidth.shimazaki import FLAT
from kde_core.checks import as_choice, as_fraction, as_generator, as_whole
from kde_core.curves import bands
from kde_core.curves.advice import bound_advice, first_view, shape_notes
from kde_core.curves.bootstrap import bootstrap_limits
from kde_core.estimators.estimate import Estimate
from kde_core.estimators.fixed import fixed_estimate
from kde_core.estimators.methods import fit, method_of
from kde_core.notes import NO_EVENTS
from kde_core.numerics.kernels import GAUSSIAN, kernel_named
from kde_core.numerics.sample import Sample
from kde_core.observations.dataset import Dataset
from kde_core.observations.resolutions import Resolutions


@dataclass(frozen=True, eq=False)
class Model:
    """An estimate of unit area, and the factor that makes it the user's density or rate."""

    source: Dataset
    estimate: Estimate
    selection: Selection | None
    kernel: str
    scale: float

    @staticmethod
    def fit(source: Dataset, bandwidth: Any, kernel: str) -> "Model":
        """Choose the bandwidth and make the estimate."""
        data, trials = source.data, source.trials
        if data is None:  # A zero line: one event spread flat, which also sets the height of the band, times 0.
            low, high = source.bounds
            typed = method_of(bandwidth, kernel, rate=True, bounded=True)[0] == "typed"
            even = Sample(np.linspace(low, high, 129)[1::2], np.full(64, 1 / 64), np.full(64, 1 / 64), source.bounds)
            width = float(bandwidth) if typed else FLAT * (high - low)
            return Model(source, fixed_estimate(Resolutions(even), GAUSSIAN, width), None, kernel, 0.0)
        scale = (1 - sum(mass.share for mass in data.point_masses)) * (data.n / trials.count if trials else 1)
        return Model(source, *fit(data, bandwidth, kernel, trials), kernel, scale)

    def advice(self) -> tuple[tuple[float, float], tuple[str, ...]]:
        """The first view, on the axis of the analysis, and all the notes."""
        data, rate, kernel = self.source.data, self.source.trials is not None, kernel_named(self.kernel)
        if data is None:
            return self.source.bounds, (*self.source.notes, NO_EVENTS)
        notes = [*self.source.notes, *data.notes, *(self.selection.notes if self.selection else ())]
        width = self.selection.value if self.selection else float(self.estimate.bandwidth[0])
        notes += shape_notes(data, width, kernel, rate=rate, chosen=self.selection is not None)
        if rate:
            return self.source.bounds, tuple(notes)
        view, far = first_view(data, self.estimate, kernel)
        return view, (*notes, *far, *([] if kernel.causal else bound_advice(data, self.estimate)))

    def debiased(self) -> tuple[Floats, Floats]:
        """The centre of the band, and its variance over the centre, in the curve's unit."""
        data, trials = self.source.data, self.source.trials
        centre, factor = self.estimate.debiased()
        if data is None:
            return 0 * centre, factor / (trials.count if trials else 1)
        # Duplicated records add no information. Counts on a lattice may share a divisor by design, and do.
        if not data.step:
            factor = factor * max(data.drawn.coarse.size / data.selecting.coarse.size, 1)
        if trials and trials.count >= bands.LEAST_TRIALS:
            factor = factor * bands.dispersion(data.values, trials, self.estimate.x, self.estimate.bandwidth)
        return centre * self.scale, factor * self.scale

    def band(self, level: float, method: str, resamples: int, rng: Any) -> bands.Band:
        """Pointwise limits."""
        level, trials = as_fraction(level, "level"), self.source.trials
        notes = [f"The band is pointwise: at each position it aims at {100 * level:g}%, not at all positions at once."]
        if as_choice(method, ("debiased", "bootstrap"), "band method") == "debiased":
            low, high = bands.poisson_limits(*self.debiased(), level)
            curve = self.estimate.y * self.scale
            low, high = np.minimum(low, curve), np.maximum(high, curve)
        else:
            count, generator = as_whole(resamples, "number of resamples", 20, 10**5), as_generator(rng)
            low = high = np.zeros(self.estimate.x.size)
            if data := self.source.data:
                limits = bootstrap_limits(
                    data, trials, self.estimate, kernel_named(self.kernel), level, count, generator
                )
                low, high = (limit * self.scale for limit in limits)
            notes.append("The bootstrap shows the estimate's noise but not its bias, so it misses sharp peaks.")
        if trials:
            across = trials.count >= bands.LEAST_TRIALS
            notes.append(
                "Its variance is taken across trials."
                if across
                else f"With fewer than {bands.LEAST_TRIALS} trials it assumes Poisson events, not bursts."
            )
        return bands.Band(low, high, level, method, tuple(notes))
