"""A density or a rate, and everything that can be read from it."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from kde_core.arrays import Floats, Frozen
from kde_core.bandwidth.selection import Selection
from kde_core.checks import as_bounds, as_floats, as_generator, as_number, as_whole
from kde_core.curves.bands import Band
from kde_core.curves.cumulative import Cumulative
from kde_core.curves.model import Model
from kde_core.curves.peaks import Peak, find_peaks
from kde_core.display import Shown
from kde_core.errors import InputError
from kde_core.estimators.methods import Bandwidth
from kde_core.observations.dataset import Dataset
from kde_core.observations.treatment import PointMass


@dataclass(frozen=True, eq=False, repr=False)
class Curve(Frozen, Shown):
    """A kernel estimate of a density (area 1 with its point masses) or of a rate (events per unit time and trial).

    Attributes:
        x: Ascending positions in the data's unit, fine enough to draw and integrate; not evenly spaced across gaps.
        y: The estimate at ``x``. On a log axis it is the density per decade.
        bandwidth: The kernel's standard deviation at ``x``; in decades on a log axis.
        selection: How the bandwidth was chosen; None if it was typed.
        n: The number of observations or events used.
        trials: The number of trials, empty ones included; None for a density.
        bounds: The bounds or the window; None on an open side.
        point_masses: Values so frequent that they are kept apart from the curve.
        view: The range that shows the bulk of the data.
        values: The observations or events used, for a rug.
        notes: Everything that was decided for you.
    """

    x: Floats
    y: Floats
    bandwidth: Floats
    selection: Selection | None
    n: int
    trials: int | None
    kernel: str
    bounds: tuple[float | None, float | None]
    log: bool
    point_masses: tuple[PointMass, ...]
    view: tuple[float, float]
    values: Floats
    notes: tuple[str, ...]
    model: Model = field(repr=False)

    @staticmethod
    def of(source: Dataset, bandwidth: Bandwidth, kernel: str) -> "Curve":
        """Fit prepared data."""
        model, data = Model.fit(source, bandwidth, kernel), source.data
        view, notes = model.advice()
        low, high = (bound if math.isfinite(bound) else None for bound in source.bounds)
        log = bool(data and data.log)
        if log and np.abs(model.estimate.x[[0, -1]]).max() > 300:
            raise InputError("On a log axis the bandwidth is in decades, and this one is too wide to draw. Try 0.1.")
        x = (10**model.estimate.x).clip(*source.bounds) if log else model.estimate.x
        return Curve(
            x=x,
            y=model.estimate.y if model.scale == 1 else model.estimate.y * model.scale,
            bandwidth=model.estimate.bandwidth,
            selection=model.selection,
            n=data.n if data else 0,
            trials=source.trials.count if source.trials else None,
            kernel=kernel,
            bounds=(low, high),
            log=log,
            point_masses=data.point_masses if data else (),
            view=(10 ** view[0], 10 ** view[1]) if log else view,
            values=data.values if data else np.empty(0),
            notes=notes,
            model=model,
        )

    def with_bandwidth(self, bandwidth: Bandwidth) -> "Curve":
        """The same data under another bandwidth or selector, without preparing them again."""
        return Curve.of(self.model.source, bandwidth, self.kernel)

    def evaluate(self, at: Any) -> Floats:
        """The estimate at any positions, in their shape; it equals the kernel sum to 1e-3 of the peak or better."""
        positions = self._on_axis(at)
        flat, finite = positions.reshape(-1), np.isfinite(positions.reshape(-1))
        heights = np.where(np.isnan(flat), np.nan, 0.0)
        heights[finite] = self.model.estimate.evaluate(flat[finite]) * self.model.scale
        return heights.reshape(positions.shape)[()]

    def band(self, level: float = 0.95, *, method: str = "debiased", resamples: int = 1000, rng: Any = 0) -> Band:
        """Pointwise limits, aligned with ``x``.

        "debiased" aims to cover the true curve. "bootstrap" gives the percentiles of ``resamples`` estimates at the
        same bandwidth, seeded by ``rng``; it shows the estimate's noise, but not its bias.
        """
        return self.model.band(level, method, resamples, rng)

    def peaks(self, prominence: float = 0.01) -> tuple[Peak, ...]:
        """The local maxima, left to right, that rise above their valleys by this share of their own height."""
        least, estimate = as_number(prominence, "prominence"), self.model.estimate
        if not self.y.any():
            return ()
        positions, heights, rises, valleys = find_peaks(estimate.x, estimate.y, estimate.evaluate, least)
        shares = np.diff(Cumulative.of(estimate.x, estimate.y, np.empty(0), np.empty(0)).below[valleys])
        scale, smooth = self.model.scale, 1 - sum(mass.share for mass in self.point_masses)
        rows = np.column_stack(
            (self._in_unit(positions), heights * scale, rises * scale, shares[: rises.size] * smooth)
        )
        return tuple(Peak(*row) for row in rows.tolist())

    def cdf(self, at: Any) -> Floats:
        """The share of the data at or below each position, point masses included; for a rate, the share of events."""
        return self._cumulative.at(self._on_axis(at))[()]

    def quantile(self, p: Any) -> Floats:
        """The position at or below which each share ``p`` lies."""
        shares = as_floats(p, "the shares")
        if not ((shares >= 0) & (shares <= 1)).all():
            raise InputError("Quantiles need shares from 0 to 1. Write 95% as 0.95.")
        positions = self._cumulative.inverse(shares)
        values = self._in_unit(positions)
        for mass in self.point_masses if self.log else ():
            values = np.where(positions == np.log10(mass.value), mass.value, values)
        return values[()]

    def share(self, low: float | None, high: float | None) -> float:
        """The share of the data in a closed interval; None leaves a side open."""
        start, end = self._on_axis(
            [low, low] if low == high and low is not None else as_bounds((low, high), "interval")
        )
        return float(self._cumulative.at(end) - self._cumulative.at(start, inclusive=False))

    def sample(self, size: int, rng: Any = None) -> Floats:
        """Random draws from the estimate; ``rng`` is a seed or a NumPy generator."""
        return self.quantile(as_generator(rng).random(as_whole(size, "number of draws", 0, 10**8)))

    @cached_property
    def _cumulative(self) -> Cumulative:
        if not self.y.any():
            raise InputError("There are no events, so they have no distribution. Choose a window that holds some.")
        masses = self._on_axis([mass.value for mass in self.point_masses])
        return Cumulative.of(
            self.model.estimate.x, self.y, masses, np.array([mass.share for mass in self.point_masses])
        )

    def _on_axis(self, at: Any) -> Floats:
        positions = as_floats(at, "the positions")
        if not self.log:
            return positions
        return np.where(positions <= 0, -np.inf, np.log10(np.where(positions <= 0, 1.0, positions)))

    def _in_unit(self, positions: Floats) -> Floats:
        return np.clip(10**positions, *self.model.source.bounds) if self.log else positions

    def __repr__(self) -> str:
        narrowest, widest = float(self.bandwidth.min()), float(self.bandwidth.max())
        width = f"{narrowest:.5g}" if narrowest == widest else f"{narrowest:.3g} to {widest:.3g}"
        kind = "density" if self.trials is None else f"rate, trials={self.trials:,}"
        method = self.selection.method if self.selection else "typed"
        notes = "".join(f"\n  Note: {note}" for note in self.notes)
        width += " decades" * self.log
        return f"Curve({kind}, n={self.n:,}, bandwidth={width} ({method}), kernel={self.kernel}){notes}"
