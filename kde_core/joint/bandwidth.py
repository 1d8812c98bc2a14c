"""From the ``bandwidth`` argument to a kernel covariance."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from kde_core.arrays import Floats
from kde_core.checks import LARGEST, as_floats
from kde_core.curves.density import select_bandwidth
from kde_core.errors import InputError
from kde_core.estimators.methods import Method
from kde_core.joint import points
from kde_core.joint.cost import CostSurface
from kde_core.joint.maps import are_measurements, bulk_covariance
from kde_core.joint.methods import scott_factor
from kde_core.joint.search import blunted, lead, rows_searched, space_search, tilted_search, upright_search
from kde_core.joint.ties import untie
from kde_core.notes import Note
from kde_core.wording import count_of

SHAPES = ("auto", "per-axis", "scaled", "round", "full")
SHAPE_HELP = (
    "shape='per-axis' has a width for each axis, 'scaled' one width on standardised axes, "
    "'round' one width on the axes as they are given, and 'full' is a full matrix; "
    "'auto' tilts with strongly correlated columns, turns with a map, and is otherwise 'per-axis'"
)
RIDGE = 0.01  # The share of each variance that keeps a kernel from being flat along collinear columns.
FEW_ROWS = 20
MANY_ROWS = 5000  # From here on, chance makes no needles.
STRONG = 0.8  # The correlation from which the default kernel tilts.
CLEAR = 3.0  # The lead, in standard errors, for which the default frees the tilt.
ELONGATED = 2.0  # The ratio of a map's two principal spreads from which its kernel may take their shape.
SIGNIFICANT = 2.0  # The lead, in standard errors, for which it does so if the axes are those of a place.
NEEDLE = Note(
    "needle",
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


def typed_covariance(bandwidth: ArrayLike, names: tuple[str, ...]) -> Floats:
    """The covariance for one standard deviation, one per named axis, or a covariance matrix."""
    dimensions = len(names)
    expected = f"give one positive number, {dimensions} of them, or a {dimensions} x {dimensions} covariance matrix"
    if bandwidth is None or isinstance(bandwidth, bool):
        raise InputError(f"The bandwidth cannot be {bandwidth}; name a method, or {expected}.")
    ordered = points.in_order(bandwidth, names)
    given = as_floats(points.in_order(ordered.T, names) if hasattr(ordered, "columns") else ordered, "the bandwidth")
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
        inner = _by_cost(columns, weights, centre[varying], scale[varying], shape, names_varying)
    if not len(constant):
        return inner
    covariance = np.diag((0.01 * np.where(np.abs(centre) > points.SMALLEST, centre, 1.0)) ** 2)
    covariance[np.ix_(varying, varying)] = inner.covariance
    flat, width = points.listed(names, constant), "1% of the value (0.01 for 0)"
    note = Note(
        "constant",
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


def _by_cost(
    columns: Floats, weights: Floats | None, centre: Floats, scale: Floats, shape: str, names: tuple[str, ...]
) -> KernelChoice:
    standard = (columns - centre[:, None]) / scale[:, None]
    correlation = points.bulk_correlation(standard)
    dependent = points.dependent_columns(correlation)
    if shape == "map" and (len(columns) < 2 or len(dependent)):
        shape = "auto"
    elif shape == "map":
        spread = bulk_covariance(standard)
        correlation, factors = points.correlation_of(spread), np.sqrt(np.diag(spread))
        standard, scale = standard / factors[:, None], scale * factors
    free = np.setdiff1d(np.arange(len(columns)), dependent)
    sizes = scale.min() / scale if shape in ("round", "map") else np.ones(len(scale))
    strongest = np.abs(correlation - np.eye(len(columns))).max()
    if shape == "auto" and strongest <= STRONG:
        shape = "per-axis"
    tilts = shape in ("auto", "map", "full")
    surface, search, notes = None, None, []
    if len(free) == 1:
        selection = select_bandwidth(columns[0], "shimazaki", bounds=None, weights=weights)
        kernel, notes = np.array([[(selection.value / scale[0]) ** 2]]), list(selection.notes)
    else:
        kept = free if len(dependent) else slice(None)
        rows, steps, notes = untie(columns[kept], tuple(names[axis] for axis in free))
        chosen = standard[kept][:, rows]
        shares = np.ones(chosen.shape[1]) if weights is None else weights[rows]
        # Below this size the cost falls for ever as the kernel widens.
        size = _effective_size(len(shares), shares, least=1.05 / (1 - 2 ** (-1 - len(free) / 2)))
        data = chosen, shares / shares.sum(), steps / scale[free]
        if shape == "map":
            kernel, surface, searched = _map_search(*data, sizes, correlation, place=not are_measurements(names))
        else:
            kernel, surface, searched = _search(*data, sizes[free], correlation[np.ix_(free, free)], shape)
        search = KernelSearch(searched, shape in ("auto", "map"), tuple(steps.tolist()))
        if len(free) == 2 and size < MANY_ROWS and searched not in ("round", "scaled"):
            form = np.eye(2) if searched == "per-axis" else correlation[np.ix_(free, free)]
            scott = np.ones(2) if shape == "map" else np.clip(chosen, -3, 3).std(axis=1)
            scott = scott * scott_factor(size, 2)
            held = blunted(*data, kernel, form * np.outer(scott, scott)) if scott.all() else None
            if held is not None:
                kernel = np.diag(np.diag(held)) if searched == "per-axis" else held
                notes.append(NEEDLE)
        notes += _search_notes(kernel, data[2], len(shares), size, [names[axis] for axis in free])
    if len(dependent):
        widths = sizes * (np.sqrt(np.diag(kernel)) / sizes[free]).mean()
        widths[free] = np.sqrt(np.diag(kernel))
        if shape == "round":  # The width was chosen on a shadow of the data, which is shorter than they are.
            widths *= np.linalg.norm(scale) / np.linalg.norm(scale[free])
        kernel = regular(correlation * np.outer(widths, widths)) if tilts else np.diag(widths**2)
        surface, search, collinear = None, None, points.listed(names, dependent)
        tilted = ", and the kernel was laid along the data with its variances raised by 1%" if tilts else ""
        text = f"Collinear with the other columns: {collinear}. The widths were chosen on those alone."
        paper = f"Since {collinear} was collinear with the rest, its width was carried over from there{tilted}."
        notes.insert(0, Note("collinear", text, paper=paper))
    elif not tilts and strongest > 0.95:
        text = "The columns are strongly correlated; a tilted kernel would follow them better."
        notes.append(Note("tilt", text, action="Tilt the kernel", remedy={"shape": "full"}))
    if surface is not None:
        surface = CostSurface(surface.x * scale[0], surface.y * scale[1], surface.cost / scale.prod())
    return KernelChoice(kernel * np.outer(scale, scale), surface, tuple(notes), search)


def _search(
    columns: Floats, weights: Floats, steps: Floats, sizes: Floats, correlation: Floats, shape: str
) -> tuple[Floats, CostSurface | None, str]:
    """The best kernel for standardised columns, and its shape; linked widths keep the proportions of ``sizes``."""
    data, size = (columns, weights, steps), 1 / float(weights @ weights)
    start = 0.8 * scott_factor(size, len(columns)) * sizes
    if shape not in ("auto", "full"):
        if len(columns) == 2:
            return *upright_search(*data, start, linked=shape != "per-axis"), shape
        return np.diag(space_search(*data, start, linked=shape != "per-axis") ** 2), None, shape
    if len(columns) == 2 and len(weights) >= FEW_ROWS:
        tilted = partial(tilted_search, *data, correlation * np.outer(start, start))
        free = *tilted(linked=False), "full"
        if shape == "full" or size >= MANY_ROWS:
            return free
        best = *tilted(linked=True), "sphered"
        # If the correlation lies between clusters only, an upright kernel is both larger and better.
        upright = *upright_search(*data, start, linked=False), "per-axis"
        if np.linalg.det(upright[0]) > np.linalg.det(best[0]) and lead(*data, upright[0], best[0]) > 0:
            best = upright
        return free if lead(*data, free[0], best[0]) > CLEAR else best
    # With a free tilt the kernel could lie flat along a few pairs, so it keeps the data's own shape.
    root = np.linalg.cholesky(correlation)
    whitening = np.linalg.inv(root)
    widths = space_search(whitening @ columns, weights, np.sqrt(whitening**2 @ steps**2), start, linked=True)
    return (root * widths**2) @ root.T, None, "sphered"


def _map_search(
    columns: Floats, weights: Floats, steps: Floats, sizes: Floats, correlation: Floats, *, place: bool
) -> tuple[Floats, CostSurface | None, str]:
    """The best of the kernels that turn with the data: round, of the data's own shape, or free if that is clear.

    For a ``place`` the round one is the custom, which keeps home ranges comparable, so it yields only to evidence.
    """
    data = columns, weights, steps
    factor = 0.8 * scott_factor(1 / float(weights @ weights), 2)
    narrow, wide = np.sqrt(np.linalg.eigvalsh(correlation / np.outer(sizes, sizes)))
    best = *upright_search(*data, factor * np.sqrt(narrow * wide) * sizes, linked=True), "round"
    if wide > ELONGATED * narrow:
        own = *tilted_search(*data, factor**2 * correlation, linked=True), "sphered"
        # If the length lies between clusters only, the round kernel is the larger one.
        if np.linalg.det(own[0]) > np.linalg.det(best[0]) and lead(*data, own[0], best[0]) > (
            SIGNIFICANT if place else -1
        ):
            best = own
    if len(weights) < FEW_ROWS:
        return best
    free = *tilted_search(*data, best[0], linked=False), "full"
    return free if lead(*data, free[0], best[0]) > CLEAR else best


def _search_notes(kernel: Floats, steps: Floats, count: int, size: float, names: list[str]) -> list[Note]:
    notes = []
    if len(coarse := np.flatnonzero(np.diag(kernel) < (0.75 * steps) ** 2)):
        notes.append(
            Note(
                "rounding",
                f"The width is below the spacing of the tied values of {points.listed(names, coarse)}, "
                "so their rounding limits the detail. It is never less than half that spacing.",
            )
        )
    if count < FEW_ROWS:
        notes.append(Note("few", f"With only {count_of(count, 'row')} to go by, the bandwidth is a rough guess."))
    elif size < FEW_ROWS:
        notes.append(
            Note("few", f"The weights leave the worth of only {size:.2g} rows, so the bandwidth is a rough guess.")
        )
    if len(names) > 2 and count > rows_searched(len(names)):
        notes.append(
            Note(
                "subset", f"The bandwidth was chosen on {rows_searched(len(names)):,} rows and scaled to all {count:,}."
            )
        )
    return notes
