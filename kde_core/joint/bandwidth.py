"""From the ``bandwidth`` argument to a kernel covariance."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from kde_core.arrays import Floats, Indices
from kde_core.bandwidth.clumps import SUSPECT, weigh_minima
from kde_core.checks import LARGEST, as_floats
from kde_core.curves.density import select_bandwidth
from kde_core.errors import InputError
from kde_core.estimators.methods import Method
from kde_core.estimators.multivariate import scott_factor
from kde_core.joint import points
from kde_core.joint.cost import CostSurface, SearchRows
from kde_core.joint.maps import are_measurements, bulk_covariance
from kde_core.joint.search import BestKernel, blunted, lead, rows_searched, space_search, tilted_search, upright_search
from kde_core.joint.ties import join_clumps, untie
from kde_core.notes import Note
from kde_core.objects import VectorTable
from kde_core.wording import count_of

SHAPES = ("auto", "per-axis", "scaled", "round", "full")
SHAPE_HELP = (
    "shape='per-axis' has a width for each axis, 'scaled' one width on standardised axes, "
    "'round' one width on the axes as they are given, and 'full' is a full matrix; "
    "'auto' tilts with strongly correlated columns, turns with a map, and is otherwise 'per-axis'"
)
# These are set by judgement, not fitted. A freer kernel can follow the data more closely, but follows chance too.
RIDGE = 0.01  # The share of each variance that keeps a kernel from being flat along collinear columns.
START = 0.8  # The share of Scott's widths at which a search begins.
FEW_ROWS = 20  # Fewer cannot choose a tilt, and get a note.
MANY_ROWS = 5000  # From here on, chance makes no needles.
STRONG = 0.8  # The correlation from which the default kernel tilts.
VERY_STRONG = 0.95  # That from which a note offers to tilt a kernel that was told to stay upright.
CLEAR = 3.0  # The lead, in standard errors, for which the default frees the tilt.
ELONGATED = 2.0  # The ratio of a map's two principal spreads from which its kernel may take their shape.
PLACE_LEAD = 2.0  # The lead, in standard errors, for which it does so if the axes are those of a place.
MEASUREMENT_LEAD = -1.0  # That for two measurements in one unit, which have no custom of round kernels.
NEEDLE = Note(
    "bandwidth",
    "The cost is lowest for a thinner kernel, but by no more than chance could give, so the kernel was kept rounder.",
    paper="The cost's minimum was a thin kernel that beat Scott's widths by under four standard errors, so the kernel "
    "was moved toward at least 0.4 times those widths and at most 3.5 times their elongation.",
)


class KernelSearch(NamedTuple):
    """The kernels among which the cost chose, and each axis's rounding step or 0.

    ``shape`` is one of ``SHAPES`` other than "auto", or "sphered" for multiples of the data's robust covariance.
    It is ``adapted`` if "auto" chose it for strongly correlated columns, or for a map.
    """

    shape: str
    adapted: bool
    steps: tuple[float, ...]


class KernelChoice(NamedTuple):
    """A kernel covariance, the cost around it if there is one, and what was decided on the way."""

    covariance: Floats
    surface: CostSurface | None = None
    notes: tuple[Note, ...] = ()
    search: KernelSearch | None = None


class _Standardised(NamedTuple):
    """Columns in units of their ``scale``, with the shape of kernel to seek; ``free`` ones are not collinear."""

    columns: Floats
    scale: Floats
    correlation: Floats
    free: Indices
    shape: str

    @property
    def proportions(self) -> Floats:
        """Those of a kernel that has one width for all axes."""
        return self.scale.min() / self.scale if self.shape in ("round", "map") else np.ones(len(self.scale))

    @property
    def may_tilt(self) -> bool:
        return self.shape in ("auto", "map", "full")


def typed_covariance(bandwidth: ArrayLike, names: tuple[str, ...]) -> Floats:
    """The covariance for one standard deviation, one per named axis, or a covariance matrix."""
    dimensions = len(names)
    expected = f"give one positive number, {dimensions} of them, or a {dimensions} x {dimensions} covariance matrix"
    if bandwidth is None or isinstance(bandwidth, bool):
        raise InputError(f"The bandwidth cannot be {bandwidth}; name a method, or {expected}.")
    ordered = points.in_order(bandwidth, names)
    if isinstance(ordered, VectorTable):  # A covariance, whose rows have names too.
        ordered = [points.in_order(column, names) for column in ordered.vectors]
    given = as_floats(ordered, "the bandwidth")
    if given.shape not in ((), (1,), (dimensions,), (dimensions, dimensions)):
        raise InputError(f"The bandwidth has shape {given.shape}; {expected}.")
    widths = np.sqrt(np.abs(np.diag(given))) * np.sign(np.diag(given)) if given.ndim == 2 else given
    if not (np.isfinite(given).all() and (widths >= points.SMALLEST).all() and (widths <= LARGEST).all()):
        raise InputError(f"The bandwidth is zero, negative or out of range; {expected}.")
    if given.ndim < 2:
        return np.diag(np.broadcast_to(given**2, dimensions))
    correlation = points.correlation_of(given)
    if not np.allclose(correlation, correlation.T) or np.linalg.eigvalsh(correlation)[0] < 1e-14:
        raise InputError("The bandwidth matrix is not symmetric and positive definite; give a covariance matrix.")
    return (given + given.T) / 2


def regular(covariance: Floats) -> Floats:
    """The covariance with a little added to its diagonal, so that it is positive definite."""
    return covariance + RIDGE * np.diag(np.diag(covariance))


def choose(columns: Floats, weights: Floats | None, method: Method, shape: str, names: tuple[str, ...]) -> KernelChoice:
    """Select a kernel for (d, n) complete columns by a named method; the shape "map" is "auto" for a map."""
    centre, scale = points.centre_and_scale(columns)
    varying, constant = np.flatnonzero(scale > 0), np.flatnonzero(scale == 0)
    if not len(varying):
        cause = "There is only one row" if columns.shape[1] == 1 else "All rows are equal"
        raise InputError(f"{cause}, so no bandwidth can be chosen; give more rows or type a bandwidth.")
    columns, names_varying = columns[varying], tuple(names[axis] for axis in varying)
    if method.factor:
        inner = _by_rule(columns - centre[varying, None], weights, method.factor, names_varying)
    else:
        inner = _by_cost(columns, weights, _standardise(columns, centre[varying], scale[varying], shape), names_varying)
    if not len(constant):
        return inner
    covariance = np.diag((0.01 * np.where(np.abs(centre) > points.SMALLEST, centre, 1.0)) ** 2)
    covariance[np.ix_(varying, varying)] = inner.covariance
    flat, width = points.listed(names, constant), "1% of the value (0.01 for 0)"
    note = Note(
        "collinear",
        f"No spread in {flat}: the width there is arbitrary, {width}.",
        paper=f"Since {flat} did not vary, it took no part in choosing the kernel, whose width there was {width}.",
    )
    return KernelChoice(covariance, None, (note, *inner.notes))


def _effective_size(count: int, weights: Floats | None, least: float) -> float:
    size = count if weights is None else float(weights.sum() ** 2 / (weights @ weights))
    if size < least:
        raise InputError("One row holds all the weight, or most of it, so no bandwidth can be chosen; type one.")
    return size


def _by_rule(
    columns: Floats, weights: Floats | None, factor: Callable[[float, int], float], names: tuple[str, ...]
) -> KernelChoice:
    size = _effective_size(columns.shape[1], weights, least=1 + 1e-9)
    covariance = np.atleast_2d(np.cov(columns, aweights=weights)) * factor(size, len(columns)) ** 2
    dependent = points.dependent_columns(points.correlation_of(covariance))
    if not len(dependent):
        return KernelChoice(covariance)
    note = Note(
        "collinear",
        f"Collinear with the other columns: {points.listed(names, dependent)}. The kernel was widened by a 1% ridge.",
        paper="Since the columns were collinear, the kernel's variances were raised by 1%.",
    )
    return KernelChoice(regular(covariance), None, (note,))


def _standardise(columns: Floats, centre: Floats, scale: Floats, shape: str) -> _Standardised:
    """Scale the columns. A map's spread must turn with its points, and "auto" tilts only for a strong correlation."""
    standard = (columns - centre[:, None]) / scale[:, None]
    correlation = points.bulk_correlation(standard)
    free = np.delete(np.arange(len(columns)), points.dependent_columns(correlation))
    if shape == "map" and len(free) == 2:
        spread = bulk_covariance(standard)
        correlation, factors = points.correlation_of(spread), np.sqrt(np.diag(spread))
        standard, scale = standard / factors[:, None], scale * factors
    elif shape in ("auto", "map"):
        shape = "auto" if _strongest(correlation) > STRONG else "per-axis"
    return _Standardised(standard, scale, correlation, free, shape)


def _strongest(correlation: Floats) -> float:
    return float(np.abs(correlation - np.eye(len(correlation))).max())


def _by_cost(columns: Floats, weights: Floats | None, data: _Standardised, names: tuple[str, ...]) -> KernelChoice:
    """The kernel of least cost. It is chosen on the standardised free columns, and given in the data's units."""
    scale = data.scale
    if len(data.free) == 1:
        selection = select_bandwidth(columns[0], "shimazaki", bounds=None, weights=weights)
        choice = KernelChoice(np.array([[(selection.value / scale[0]) ** 2]]), notes=selection.notes)
    else:
        choice = _past_clumps(columns, weights, data, tuple(names[axis] for axis in data.free))
    if len(data.free) < len(columns):
        choice = _carried_over(choice, data, names)
    elif not data.may_tilt and _strongest(data.correlation) > VERY_STRONG:
        text = "The columns are strongly correlated; a tilted kernel would follow them better."
        offer = Note("collinear", text, action="Tilt the kernel", remedy={"shape": "full"})
        choice = choice._replace(notes=(*choice.notes, offer))
    if surface := choice.surface:
        surface = CostSurface(surface.x * scale[0], surface.y * scale[1], surface.cost / scale.prod())
    return choice._replace(covariance=choice.covariance * np.outer(scale, scale), surface=surface)


def _past_clumps(columns: Floats, weights: Floats | None, data: _Standardised, names: tuple[str, ...]) -> KernelChoice:
    """The kernel of least cost or, if that rests on many tight clumps, the one that shows their trend."""
    narrow, scale = _searched(columns, weights, data, names), data.scale[data.free]
    narrow_widths = np.sqrt(np.diag(narrow.covariance))
    suspects = np.flatnonzero(SUSPECT * narrow_widths < scott_factor(columns.shape[1], len(names)))
    joined = join_clumps(data.columns[data.free], weights, narrow.covariance, suspects) if len(suspects) else None
    if joined is None:
        return narrow
    free_part = _Standardised(
        joined.columns, scale, data.correlation[np.ix_(data.free, data.free)], np.arange(len(names)), data.shape
    )
    wide = _searched(joined.columns * scale[:, None], joined.weights, free_part, names)
    wide_widths = np.sqrt(np.diag(wide.covariance))
    taken, note = weigh_minima(narrow_widths * scale, wide_widths * scale, joined.clumps, joined.effect)
    choice = wide if taken else narrow
    return choice._replace(notes=(note, *choice.notes)) if note else choice


def _searched(columns: Floats, weights: Floats | None, data: _Standardised, names: tuple[str, ...]) -> KernelChoice:
    """The kernel for two or more free columns, once their ties are explained."""
    free = data.free if len(data.free) < len(columns) else slice(None)  # A slice makes no copy.
    kept, steps, notes = untie(columns[free], names)
    standard, correlation = data.columns[free][:, kept], data.correlation[free][:, free]
    shares = np.ones(standard.shape[1]) if weights is None else weights[kept]
    # Below this size the cost falls for ever as the kernel widens.
    size = _effective_size(len(shares), shares, least=1.05 / (1 - 2 ** (-1 - len(names) / 2)))
    rows = SearchRows(standard, shares / shares.sum(), steps / data.scale[free])
    if data.shape == "map":
        best = _map_search(rows, data.proportions, correlation, place=not are_measurements(names))
    else:
        best = _search(rows, data.proportions[free], correlation, data.shape)
    kernel = best.covariance
    if len(names) == 2 and size < MANY_ROWS and best.shape not in ("round", "scaled"):
        spreads = np.ones(2) if data.shape == "map" else np.clip(standard, -3, 3).std(axis=1)
        if (held := _without_needle(rows, best, spreads * scott_factor(size, 2), correlation)) is not None:
            kernel = held
            notes.append(NEEDLE)
    notes += _search_notes(kernel, rows, size, names)
    search = KernelSearch(best.shape, data.shape in ("auto", "map"), tuple(steps.tolist()))
    return KernelChoice(kernel, best.surface, tuple(notes), search)


def _without_needle(rows: SearchRows, best: BestKernel, scott: Floats, correlation: Floats) -> Floats | None:
    """The kernel moved toward Scott's widths, if it is thinner than the data prove; else None."""
    upright = best.shape == "per-axis"
    reference = (np.eye(2) if upright else correlation) * np.outer(scott, scott)
    held = blunted(rows, best.covariance, reference) if scott.all() else None
    return np.diag(np.diag(held)) if upright and held is not None else held


def _carried_over(choice: KernelChoice, data: _Standardised, names: tuple[str, ...]) -> KernelChoice:
    """The kernel of the free columns, extended to those that are collinear with them."""
    chosen = np.sqrt(np.diag(choice.covariance))
    widths = data.proportions * (chosen / data.proportions[data.free]).mean()
    widths[data.free] = chosen
    if data.shape == "round":  # The width was chosen on a shadow of the data, which is shorter than they are.
        widths *= np.linalg.norm(data.scale) / np.linalg.norm(data.scale[data.free])
    kernel = regular(data.correlation * np.outer(widths, widths)) if data.may_tilt else np.diag(widths**2)
    collinear = points.listed(names, np.delete(np.arange(len(names)), data.free))
    tilted = ", and the kernel was laid along the data with its variances raised by 1%" if data.may_tilt else ""
    text = f"Collinear with the other columns: {collinear}. The widths were chosen on those alone."
    paper = f"Since {collinear} was collinear with the rest, its width was carried over from there{tilted}."
    return KernelChoice(kernel, None, (Note("collinear", text, paper=paper), *choice.notes))


def _start_width(rows: SearchRows) -> float:
    return START * scott_factor(1 / float(rows.weights @ rows.weights), len(rows.columns))


def _search(rows: SearchRows, proportions: Floats, correlation: Floats, shape: str) -> BestKernel:
    """The best kernel of a shape. Where one width serves all axes, it keeps the given proportions."""
    columns, weights, steps = rows
    start, upright = _start_width(rows) * proportions, shape not in ("auto", "full")
    if upright and len(columns) == 2:
        return upright_search(rows, start, shape)
    if upright:
        return BestKernel(np.diag(space_search(rows, start, linked=shape != "per-axis") ** 2), None, shape)
    if len(columns) > 2 or len(weights) < FEW_ROWS:
        # With a free tilt the kernel could lie flat along a few pairs, so it keeps the data's own shape.
        root = np.linalg.cholesky(correlation)
        whitening = np.linalg.inv(root)
        whitened = SearchRows(whitening @ columns, weights, np.sqrt(whitening**2 @ steps**2))
        return BestKernel((root * space_search(whitened, start, linked=True) ** 2) @ root.T, None, "sphered")
    own_shape = correlation * np.outer(start, start)
    full = tilted_search(rows, own_shape, "full")
    if shape == "full" or 1 / float(weights @ weights) >= MANY_ROWS:
        return full
    best = tilted_search(rows, own_shape, "sphered")
    # If the correlation lies between clusters only, an upright kernel is both larger and better.
    rival = upright_search(rows, start, "per-axis")
    if _is_larger(rival, best) and lead(rows, rival.covariance, best.covariance) > 0:
        best = rival
    return full if lead(rows, full.covariance, best.covariance) > CLEAR else best


def _map_search(rows: SearchRows, proportions: Floats, correlation: Floats, *, place: bool) -> BestKernel:
    """The best of the kernels that turn with the data: round, of the data's own shape, or free if that is clear.

    For a ``place`` the round one is the custom, which keeps home ranges comparable, so it yields only to evidence.
    """
    start = _start_width(rows)
    narrow, wide = np.sqrt(np.linalg.eigvalsh(correlation / np.outer(proportions, proportions)))
    best = upright_search(rows, start * np.sqrt(narrow * wide) * proportions, "round")
    if wide > ELONGATED * narrow:
        rival = tilted_search(rows, start**2 * correlation, "sphered")
        needed = PLACE_LEAD if place else MEASUREMENT_LEAD
        # If the length lies between clusters only, the round kernel is the larger one.
        if _is_larger(rival, best) and lead(rows, rival.covariance, best.covariance) > needed:
            best = rival
    if len(rows.weights) < FEW_ROWS:
        return best
    full = tilted_search(rows, best.covariance, "full")
    return full if lead(rows, full.covariance, best.covariance) > CLEAR else best


def _is_larger(one: BestKernel, other: BestKernel) -> bool:
    return bool(np.linalg.det(one.covariance) > np.linalg.det(other.covariance))


def _search_notes(kernel: Floats, rows: SearchRows, size: float, names: tuple[str, ...]) -> list[Note]:
    notes, count, most = [], len(rows.weights), rows_searched(len(names))
    if len(coarse := np.flatnonzero(np.diag(kernel) < (0.75 * rows.steps) ** 2)):
        text = (
            f"The width is below the spacing of the tied values of {points.listed(names, coarse)}, "
            "so their rounding limits the detail. It is never less than half that spacing."
        )
        notes.append(Note("rounding", text))
    if count < FEW_ROWS:
        notes.append(Note("few", f"With only {count_of(count, 'row')} to go by, the bandwidth is a rough guess."))
    elif size < FEW_ROWS:
        text = f"The weights leave the worth of only {size:.2g} rows, so the bandwidth is a rough guess."
        notes.append(Note("few", text))
    if len(names) > 2 and count > most:
        notes.append(Note("bandwidth", f"The bandwidth was chosen on {most:,} rows and scaled to all {count:,}."))
    return notes
