"""Histograms of optimal bin width (Shimazaki and Shinomoto 2007)."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from kde_core.arrays import Floats, Frozen
from kde_core.bandwidth.clumps import without_clumps
from kde_core.bandwidth.cost import histogram_terms
from kde_core.bandwidth.pair_distances import PairSums
from kde_core.bandwidth.search import Search
from kde_core.bandwidth.selection import Selection
from kde_core.bandwidth.shimazaki import across_name, has_enough_replicates, points_by_replicate
from kde_core.checks import Bounds, as_choice, as_positive
from kde_core.curves.bounds import bounded_dataset
from kde_core.display import Shown
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.numerics.grids import sum_by
from kde_core.objects.frames import data_frame
from kde_core.observations.dataset import NO_EVENTS, Dataset, SampleInput, trial_dataset
from kde_core.observations.prepare import Observations

if TYPE_CHECKING:
    from pandas import DataFrame

_MOST_BINS = 200_000
_CHUNK = 1 << 15


@dataclass(frozen=True, eq=False, repr=False)
class Histogram(Frozen, Shown):
    """Counts in bins. A bin holds its left edge, and the last one its right edge too.

    Attributes:
        edges: K + 1 ascending edges in the data's unit.
        counts: K counts, or summed weights.
        heights: K densities (per unit of a log or asinh axis), or rates in events per unit time and trial.
        width: The bin width; on a log or asinh axis, in its units. A last bin at a bound, or a merged empty one,
            may differ.
        selection: The cost of each width, on the scale of a Curve's cost; None if the width was typed.
    """

    edges: Floats
    counts: Floats
    heights: Floats
    width: float
    selection: Selection | None
    n: int
    trials: int | None
    log: bool
    notes: tuple[Note, ...]
    dataset: Dataset

    def to_frame(self) -> "DataFrame":
        """The bins as a pandas data frame.

        >>> histogram([1, 2, 2, 3], width=1).to_frame()["count"].tolist()
        [1.0, 2.0, 1.0]
        """
        edges, height = self.dataset.axis.dates(self.edges), "density" if self.trials is None else "rate"
        return data_frame(("from", "to", "count", height), (edges[:-1], edges[1:], self.counts, self.heights))

    @property
    def asinh(self) -> float | None:
        """The cofactor, if the bins lie on an asinh axis."""
        return self.dataset.axis.asinh

    def __repr__(self) -> str:
        return self._with_notes(f"Histogram(n={self.n:,}, bins={self.counts.size:,}, width={self.width:.5g})")


def histogram(
    x: Any,
    *,
    width: float | str = "auto",
    bounds: Bounds | str | None = "auto",
    weights: Any = None,
    counts: Any = None,
    log: bool = False,
    asinh: float | bool | None = None,
    period: Any = None,
    censored: Any = None,
    subjects: Any = None,
    serial: bool = False,
) -> Histogram:
    """A density histogram whose width minimises (2 mean - variance) / width^2 of the counts, averaged over origins.

    The arguments are those of ``density``. Rounded data get a whole number of steps, with edges between values.

    >>> histogram([1, 2, 2, 3, 3, 3, 4, 4, 5], width=1).counts.tolist()
    [1.0, 2.0, 3.0, 2.0, 1.0]
    """
    given = SampleInput(x, weights, counts, censored, log, period, subjects, serial, asinh)
    return _binned(bounded_dataset(given, bounds), width)


def psth(trials: Any, *, window: tuple[float, float], width: float | str = "auto", recorded: Any = None) -> Histogram:
    """A peri-stimulus time histogram of optimal width; the arguments are those of ``rate``.

    >>> psth([[0.1, 0.2], [0.3, 0.9]], window=(0, 1), width=0.5).heights.tolist()
    [3.0, 1.0]
    """
    return _binned(trial_dataset(trials, window, recorded), width)


def _binned(dataset: Dataset, width: float | str) -> Histogram:
    data, boundary, trials = dataset.observations, dataset.boundary, dataset.trials
    if isinstance(width := dataset.axis.numbers(width), str):
        as_choice(width, ["auto", "shimazaki"], "bin width selector")
    value, selection = boundary.length if isinstance(width, str) else as_positive(width, "bin width"), None
    if data is None:
        bins = min(max(math.ceil(boundary.length / value - 1e-9), 1), _MOST_BINS)
        edges = np.append(boundary.low + value * np.arange(bins), boundary.high)
        return Histogram(
            edges, np.zeros(bins), np.zeros(bins), value, None, 0, trials, False, (*dataset.notes, NO_EVENTS), dataset
        )
    if isinstance(width, str):
        if trials is None or data.n > 1:
            data.require_spread("bin width")
        selection = _select(without_clumps(data), across=width == "auto" and has_enough_replicates(data))
        value = selection.value
    edges, counts, made = _count(data, value)
    heights = counts / np.diff(edges) / (trials or counts.sum() / dataset.measured_share)
    ties = data.ties.notes(data.n, "which did not narrow the bins") if selection else []
    if selection and without_clumps(data) is not data:
        text = "Tight clumps of values were taken as ties, and did not narrow the bins."
        ties.append(Note("rounding", text, paper=text))
    notes = (*dataset.notes, *dataset.bound_notes, *ties, *made)
    return Histogram(
        dataset.axis.from_analysis(edges),
        counts,
        heights,
        value,
        selection,
        dataset.n,
        trials,
        dataset.axis.log,
        notes,
        dataset,
    )


def _select(data: Observations, across: bool) -> Selection:
    terms = histogram_terms()
    points = points_by_replicate(data) if across else None
    pairs = PairSums(data.selecting, data.ties.step, terms.lags, replicates=points)
    optimum = Search(pairs, terms, factor=points.factor if points else 1.0).run()
    value = min(optimum.value, pairs.window)
    step = data.ties.heap_step if data.axis.linear and data.ties.heap_step else data.ties.step
    if step and data.boundary.periodic and (steps := round(pairs.window / step)) <= _MOST_BINS:
        even = pairs.window / steps * (1 + np.flatnonzero(steps % np.arange(1, steps + 1) == 0))
        allowed = even.take(even.searchsorted(value) - np.arange(2), mode="clip").tolist()
    elif step:
        allowed = [step * max(whole(value / step), 1) for whole in (math.floor, math.ceil)]
    elif math.isfinite(pairs.window):
        allowed = [pairs.window / whole(pairs.window / value) for whole in (math.floor, math.ceil)]
    else:
        allowed = [value]
    value = allowed[int(np.interp(allowed, optimum.candidates, optimum.cost).argmin())]
    method, cost = across_name(data) if across else "shimazaki", optimum.cost * data.cost_scale
    return Selection(method, value, optimum.candidates, cost, optimum.rivals, undercut=optimum.undercut)


def _span(data: Observations, values: Floats, width: float) -> tuple[float, float]:
    """The first and last edge."""
    low, high, step = data.boundary.low, data.boundary.high, data.ties.step
    least, most = float(values.min()), float(values.max())
    on_lattice = step and abs(width / step - round(width / step)) < 0.02 * width / step
    if on_lattice:  # The data's cells, extended by whole cells to the bounds; a value at a bound ends the range there.
        least -= step * (0.5 + (math.floor((least - low) / step + 1e-6) if math.isfinite(low) else 0))
        most += step * (0.5 + (max(math.ceil((high - most) / step - 1e-6) - 1, 0) if math.isfinite(high) else 0))
        if width < 50 * step or not math.isfinite(high - low):
            low, high = least if math.isfinite(low) else low, most if math.isfinite(high) else high
    if math.isfinite(high - low):
        return low, high
    length = width * max(math.ceil((most - least) / width - 1e-6), 1)
    if math.isfinite(low):
        return low, low + width * max(math.ceil((most - low) / width - 1e-9), 1)
    if math.isfinite(high):
        return high - width * max(math.ceil((high - least) / width - 1e-9), 1), high
    spare = (length - (most - least)) / 2
    start = least - (step * math.floor(spare / step + 1e-6) if on_lattice else spare)
    return start, start + length


def _count(data: Observations, width: float) -> tuple[Floats, Floats, list[Note]]:
    """Edges on the axis of the analysis, counts, and notes."""
    values, weights = data.axis.to_analysis(data.values), data.weights
    start, end = _span(data, values, width)
    bins = max(round((end - start) / width), 1)
    if bins > 2.0**50:
        raise InputError(f"Bins of width {width:g} cannot be told apart over this range. Remove the farthest values.")
    notes = []
    if abs((end - start) / width - bins) > 1e-3:
        notes.append(
            Note(
                "bandwidth", "The width does not divide the range, so the last bin differs; its height allows for that."
            )
        )
    if bins <= _MOST_BINS:
        places, counts, chunk = np.arange(bins, dtype=np.float64), np.zeros(bins), max(_CHUNK, bins)
        for first in range(0, values.size, chunk):
            part = slice(first, first + chunk)
            index = _positions(values[part], start, width, bins).astype(np.intp)
            counts += sum_by(index, None if weights is None else weights[part], bins)
    else:
        filled = np.floor(_positions(values, start, width, bins))
        places = np.unique(np.concatenate(([0], filled, np.minimum(filled + 1, bins - 1))))
        counts = sum_by(places.searchsorted(filled), weights, places.size)
        notes.append(Note("bandwidth", "The range needs very many bins, so each run of empty bins is merged into one."))
    return np.append(start + width * places, end), counts, notes


def _positions(values: Floats, start: float, width: float, bins: int) -> Floats:
    """In bins from the first edge; a value that misses an edge only by floating-point noise is on it."""
    return np.clip((values - start) / width + 1e-9, 0, bins - 1)
