"""Selectors that minimise the estimated integrated squared error: the paper's, its form for replicates, and LSCV."""

import math
from dataclasses import replace

import numpy as np

from kde_core.bandwidth.by_replicate import PointsByReplicate
from kde_core.bandwidth.cost import kernel_terms
from kde_core.bandwidth.pair_distances import PairSums
from kde_core.bandwidth.search import Search
from kde_core.bandwidth.selection import Selection
from kde_core.errors import InputError
from kde_core.notes import Note
from kde_core.numerics.boundary import FLAT
from kde_core.numerics.grids import sum_by
from kde_core.numerics.kernels import Kernel
from kde_core.observations.prepare import Observations
from kde_core.observations.resolutions import Resolutions

_OVERSMOOTHED = 1.144  # The constant of Terrell's principle of maximal smoothing, for the Gauss kernel.


def shimazaki(data: Observations, kernel: Kernel) -> Selection:
    """The minimum of Eq. 10."""
    if kernel.name not in data.optima:
        data.optima[kernel.name] = _minimise("shimazaki", data.selecting, data.ties.step, kernel)
    selection: Selection = data.optima[kernel.name]
    return selection


def automatic(data: Observations, kernel: Kernel) -> Selection:
    """Across trials, subjects or blocks if there are enough of them; else the paper's formula."""
    return (across_replicates if has_enough_replicates(data) else shimazaki)(data, kernel)


def has_enough_replicates(data: Observations) -> bool:
    """Whether pairs from different replicates are enough to tell what all share from what one has, such as a burst."""
    return data.replicates is not None and data.by_replicate.replicates.filled >= data.replicates.least


def least_squares(data: Observations, kernel: Kernel) -> Selection:
    """Least-squares cross-validation, whose second sum is larger by N / (N - 1)."""
    size = data.selecting.coarse.size
    return _minimise("lscv", data.selecting, data.ties.step, kernel, size / (size - 1) if size > 1 else 1.0)


def across_replicates(data: Observations, kernel: Kernel) -> Selection:
    """Eq. 10 with whole replicates left out in turn, so that what only one of them has does not pass for structure."""
    if (key := f"{kernel.name} across replicates") not in data.optima:
        data.optima[key] = _minimise_across(data, kernel)
    selection: Selection = data.optima[key]
    return selection


def _minimise_across(data: Observations, kernel: Kernel) -> Selection:
    points = points_by_replicate(data)
    selection = _minimise(across_name(data), data.selecting, data.ties.step, kernel, points.factor, points)
    if math.isfinite(data.boundary.length) or selection.value <= (widest := _widest_useful(data, kernel)):
        return selection
    text = (
        f"The cost is noisy with so few {selection.method}, so the bandwidth is held to the widest that can be right."
    )
    paper = (
        f"The bandwidth was held to Terrell's oversmoothed one, allowing for the design effect of {selection.method}."
    )
    return replace(selection, value=widest, notes=(Note("bandwidth", text, paper=paper),))


def _widest_useful(data: Observations, kernel: Kernel) -> float:
    """The bandwidth of the smoothest density with the data's variance, for as many values as the data are worth."""
    sample = data.selecting.coarse
    return (
        max(_OVERSMOOTHED * sample.spread * (sample.size / data.crowding) ** -0.2, sample.floor)
        * kernel.gauss_equivalent
    )


def across_name(data: Observations) -> str:
    """The name of that selector for these data."""
    return "trials" if data.trials or not data.replicates else f"{data.replicates.kind}s"


def points_by_replicate(data: Observations) -> PointsByReplicate:
    """The points that choose the width, with the replicate of each."""
    if data.replicates is None or (data.replicates.count if data.trials else data.by_replicate.replicates.filled) < 2:
        name = across_name(data) if data.replicates else "subjects, blocks or trials"
        raise InputError(f'This selector needs at least two {name} that differ. Use "shimazaki".')
    positions, weights, replicates = data.by_replicate
    labels = replicates.of_value
    sizes = replicates.sizes if data.trials else sum_by(labels, weights, replicates.count)
    if data.trials and data.selecting is not data.drawn:
        order = positions.argsort()
        kept = np.sort(order[positions[order].searchsorted(data.selecting.exact.values)])
        positions, labels, weights = positions[kept], labels[kept], weights[kept]
    return PointsByReplicate(positions, labels, weights, sizes / sizes.sum(), data.selecting.coarse)


def _minimise(
    method: str,
    points: Resolutions,
    step: float,
    kernel: Kernel,
    factor: float = 1.0,
    replicates: PointsByReplicate | None = None,
) -> Selection:
    terms = kernel_terms(kernel)
    pairs = PairSums(points, step, terms.lags, reflect=not kernel.causal, replicates=replicates)
    optimum = Search(pairs, terms, factor=factor, causal=kernel.causal).run()
    value = optimum.value
    notes: list[Note] = []
    rivals = tuple(rival for rival in optimum.rivals if rival < pairs.window and points.coarse.values.size > 1)
    if value >= pairs.window:
        value = FLAT * pairs.window
    elif kernel.causal and value > 0.95 * pairs.span and math.isfinite(points.coarse.boundary.high):
        text = "The cost still falls at a width as long as the window: nothing shows that the rate changes."
        notes.append(Note("flat", text))
    if rivals:
        listed = " and ".join(f"{rival:.3g}" for rival in rivals)
        reason = "it is wider and, within the noise, as good" if optimum.undercut else "its cost is the lowest"
        chosen = "the flat line" if value > pairs.window else f"{value:.3g}"
        text = (
            f"The cost has {'other minima' if rivals[1:] else 'another minimum'} at {listed}; "
            f"{chosen} was chosen because {reason}."
        )
        notes.append(Note("rival", text, action=f"Try {rivals[0]:.3g}", remedy={"bandwidth": rivals[0]}))
    return Selection(
        method, value, optimum.candidates, optimum.cost, rivals, notes=tuple(notes), undercut=optimum.undercut
    )
