"""Kernel densities in two or more dimensions: their values, samples, grid and contours."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from kde_core.arrays import Floats, Frozen, ascending, subset
from kde_core.axis.globe import RADIUS_KM
from kde_core.axis.planes import HECTARE, Plane, plane_for
from kde_core.checks import LARGEST, as_generator, as_weights, as_whole
from kde_core.curves.curve import Curve, fit_curve
from kde_core.display import Shown
from kde_core.errors import InputError
from kde_core.estimators.methods import TYPED, Method
from kde_core.estimators.multivariate import JOINT_METHODS, method_among
from kde_core.joint.bandwidth import FEW_ROWS, SHAPE_HELP, SHAPES, KernelChoice, KernelSearch, choose, typed_covariance
from kde_core.joint.contours import Contour, Grid, Packing, enclosed_area, enclosing_levels, rings_above
from kde_core.joint.cost import CostSurface
from kde_core.joint.grids import kernel_grid
from kde_core.joint.maps import is_map
from kde_core.joint.points import as_columns, as_queries, column_names, complete_rows, range_without_outliers
from kde_core.joint.sums import log_kernel_sums, whitening
from kde_core.joint.ties import untie
from kde_core.notes import Note, left_out
from kde_core.objects import aligned
from kde_core.objects.frames import data_frame
from kde_core.observations.dataset import SampleInput, sample_dataset
from kde_core.wording import count_of, listing, number

if TYPE_CHECKING:
    from pandas import DataFrame

Viewport = tuple[tuple[float, float], tuple[float, float]]

MOST_NODES = 4096
CONTOUR_NODES = (128, 1000)  # The fewest and most per axis, chosen by trial: more resolve a narrower kernel, slowly.
NODES_PER_WIDTH = 3  # With these, a single kernel's contours have their area to 2%.
MOST_COUNTED = 100_000  # Points that give the share inside a contour, to 0.2 percentage points.
MARGIN = 4  # Kernel widths around the points. They hold the 99.9% contour of a single one, which lies at 3.7.
PROBABILITIES = (0.25, 0.5, 0.75, 0.95)
RANGES = (0.95, 0.5)  # On a map: the home range, and its core.
MOST_DIMENSIONS = 1000
_MOST_STRETCH = 1.2  # Of a round kernel by the projection, as its length over its width. Set by judgement.


@dataclass(frozen=True, eq=False, repr=False)
class JointDensity(Frozen, Shown):
    """A sum of Gauss kernels with unit volume.

    With ``asinh`` or degrees, the kernel, the heights, ``points``, ``view`` and ``grid`` are on the ``plane`` of the
    analysis. Positions to evaluate, samples, rings and data frames are always in the data's units.

    Attributes:
        points: The rows used, (n, d).
        weights: Their weights, with mean 1, or None.
        covariance: The kernel's covariance, (d, d).
        names: The columns' names.
        method: The selector's name, or "typed".
        surface: The cost around the chosen widths, after a search in two dimensions.
        notes: What was decided on the way.
        search: The kernels among which the cost chose, after a search over all columns.
        same_unit: Whether there are two axes in one unit, as on a map.
        plane: The way from the data's units to those of the analysis, and back.
    """

    points: Floats
    weights: Floats | None
    covariance: Floats
    names: tuple[str, ...]
    method: str
    surface: CostSurface | None = None
    notes: tuple[Note, ...] = ()
    search: KernelSearch | None = None
    same_unit: bool = False
    plane: Plane = field(default_factory=Plane)

    @property
    def n(self) -> int:
        """The number of rows used."""
        return len(self.points)

    @property
    def bandwidth(self) -> Floats:
        """The kernel's standard deviation along each axis, in that axis's unit."""
        return np.sqrt(self.covariance.diagonal())

    @property
    def tilt(self) -> float:
        """The kernel's correlation between the first two axes."""
        return float(self.covariance[0, 1] / self.bandwidth[:2].prod())

    def log_evaluate(self, at: ArrayLike) -> Floats:
        """The log density at (m, d) positions or at one, as (m,). It is finite however far away; NaN gives NaN.

        >>> joint_density([[0, 0]], bandwidth=1).log_evaluate([100, 0]).round()
        array([-5002.])
        """
        queries = self.plane.to_analysis(as_queries(at, self.names).T).T
        result = np.where(np.isnan(queries).any(axis=0), np.nan, -np.inf)
        finite = np.flatnonzero(np.isfinite(queries).all(axis=0))
        queries = np.clip(queries[:, finite], -10 * LARGEST, 10 * LARGEST)
        sums = log_kernel_sums(self.points.T, self.weights, self.covariance, queries)
        result[finite] = sums + whitening(self.covariance)[1] - np.log(self.n)
        return result

    def evaluate(self, at: ArrayLike) -> Floats:
        """The density at (m, d) positions or at one, as (m,), per product of the kernel's units.

        >>> joint_density([[0, 0]], bandwidth=1).evaluate([[0, 0], [1, 1]]).round(3)
        array([0.159, 0.059])
        """
        return np.exp(self.log_evaluate(at))

    def sample(self, size: int, rng: int | np.random.Generator | None = None) -> Floats:
        """Draw (size, d) new points from the density.

        >>> joint_density([[0, 0], [1, 2]], bandwidth=1).sample(5, rng=0).shape
        (5, 2)
        """
        size, generator = as_whole(size, "sample size", 0, 10**8), as_generator(rng)
        rows = generator.choice(self.n, size, p=None if self.weights is None else self.weights / self.weights.sum())
        noise = generator.standard_normal((size, len(self.names)))
        return self.plane.from_analysis(self.points[rows] + noise @ np.linalg.cholesky(self.covariance).T)

    def marginal(self, axis: int | str) -> Curve:
        """The density of one column, given by position or name, at this kernel's width along it.

        For a longitude it is that of the kilometres east of the centre, and for a latitude of those north.

        >>> joint = joint_density([[0, 0], [1, 2]], bandwidth=1, names=["length", "depth"])
        >>> round(float(joint.marginal("depth").evaluate(1)), 2)
        0.24
        """
        if axis not in (*self.names, *range(len(self.names))):
            raise InputError(f"There is no axis {axis!r}; use 0 to {len(self.names) - 1}, or a column's name.")
        axis = self.names.index(axis) if isinstance(axis, str) else int(axis)
        axis = 1 - axis if self.plane.coordinates == "lat-lon" else axis
        line = self.plane.axis(axis)
        dataset = sample_dataset(SampleInput(line.from_analysis(self.points[:, axis]), self.weights, asinh=line.asinh))
        return fit_curve(dataset, float(self.bandwidth[axis]), "gaussian")

    @cached_property
    def view(self) -> Viewport:
        """The ranges of two axes that show the bulk of the density; far outliers stay outside."""
        if len(self.names) != 2:
            raise InputError(f"Grids and contours need two columns, not {len(self.names)}; use evaluate instead.")
        (left, right), (bottom, top) = (bulk(column) for column in self.points.T)
        across, up = (3 * self.bandwidth).tolist()
        return (left - across, right + across), (bottom - up, top + up)

    def grid(self, size: int | tuple[int, int] = 128, view: Viewport | None = None) -> Grid:
        """The density on ``size`` evenly spaced nodes per axis over ``((x0, x1), (y0, y1))``, by default ``view``.

        >>> joint_density([[0, 0]], bandwidth=1).grid((30, 20))
        Grid(30 x 20, x=-3..3, y=-3..3)
        """
        return self._grid(size, self._checked(view), self.covariance)

    def levels(self, probabilities: ArrayLike | None = None, view: Viewport | None = None) -> Floats:
        """The densities whose contours enclose these probabilities; NaN for one that the view does not hold.

        >>> joint_density([[0, 0]], bandwidth=1).levels([0.5]).round(2)
        array([0.08])
        """
        packed, limits, _ = self._packed(view)
        return enclosing_levels(packed._picture(limits), self._or_usual(probabilities))

    def contours(self, probabilities: ArrayLike | None = None, view: Viewport | None = None) -> tuple[Contour, ...]:
        """The smallest regions that enclose these probabilities, for those that the view holds. Needs contourpy.

        By default they are 25%, 50%, 75% and 95%; with ``coordinates``, 95% and then 50%.

        >>> (half,) = joint_density([[0, 0]], bandwidth=1).contours([0.5])
        >>> round(half.area), half.inside
        (4, 1.0)
        """
        packed, limits, packing = self._packed(view)
        grid, probabilities = packed._picture(limits), self._or_usual(probabilities)
        rows = subset(self.n, MOST_COUNTED)
        levels, heights = enclosing_levels(grid, probabilities), grid.at(*packed.points[rows].T)
        shares, levels = np.ravel(probabilities)[levels > 0].tolist(), levels[levels > 0]
        found, blurred = rings_above(grid.x, grid.y, grid.density, levels), packed._resolution(limits)[1].any()
        outlines = [tuple(self._in_unit(packing.unpacked(ring)) for ring in rings) for rings in found]
        areas = [np.nan if blurred else enclosed_area(rings) for rings in found]
        weights = None if self.weights is None else self.weights[rows]
        inside = [float(np.average(heights >= level, weights=weights)) for level in levels]
        hectares = [self.plane.metres and area * self.plane.metres**2 / HECTARE for area in areas]
        return tuple(map(Contour, shares, levels.tolist(), outlines, areas, inside, hectares))

    def _or_usual(self, probabilities: ArrayLike | None) -> ArrayLike:
        usual = RANGES if self.plane.coordinates else PROBABILITIES
        return usual if probabilities is None else probabilities

    def _in_unit(self, ring: Floats) -> Floats:
        """A ring in the data's units. With the latitude first it is mirrored, and so turned to wind as before."""
        ring = self.plane.from_analysis(ring[::-1] if self.plane.coordinates == "lat-lon" else ring)
        ring.flags.writeable = False
        return ring

    def nodes(self) -> tuple[Floats, Floats]:
        """The nodes of the default grid in the data's units, as (m, 2), and the density at each.

        >>> [array.shape for array in joint_density([[0, 0]], bandwidth=1).nodes()]
        [(16384, 2), (16384,)]
        """
        grid = self.grid()
        nodes = np.column_stack([array.ravel() for array in np.meshgrid(grid.x, grid.y, indexing="ij")])
        return self.plane.from_analysis(nodes), grid.density.ravel()

    def to_frame(self, at: ArrayLike | None = None) -> "DataFrame":
        """Positions with their density, as a data frame: by default the grid's nodes in 2-D, and else the points.

        >>> joint_density([[0, 0]], bandwidth=1, names=["east", "north"]).to_frame([[0, 1]]).round(3)
           east  north  density
        0   0.0    1.0    0.097
        """
        if at is None and len(self.names) == 2:
            positions, heights = self.nodes()
        else:
            positions = self.plane.from_analysis(self.points) if at is None else as_queries(at, self.names).T
            heights = self.evaluate(positions)
        return data_frame((*self.names, "density"), [*positions.T, heights])

    def _packed(self, view: Viewport | None) -> tuple["JointDensity", Floats, Packing]:
        """The density as contours are taken from it, their limits, and the way back."""
        if view is not None or len(self.names) != 2:
            return self, self._checked(view), Packing()
        return self._packed_whole

    @cached_property
    def _packed_whole(self) -> tuple["JointDensity", Floats, Packing]:
        """The same with no view. Far points then count too, unless they are more than a grid can resolve."""
        packing = Packing(float(self.covariance[0, 1] / self.covariance[0, 0]))
        covariance = np.diag(self.bandwidth**2 * [1, 1 - self.tilt**2])
        packed = replace(self, points=packing.packed(self.points), covariance=covariance)
        # Finding the gaps sorts the points, which pays if a grid would have more cells than that.
        if NODES_PER_WIDTH * packed._extent.max() > np.clip(self.n**0.5, *CONTOUR_NODES):
            closing = packing.closing(packed.points, packed.bandwidth)
            closed = replace(packed, points=closing.packed(self.points))
            if not closed.blurred(closed.view):  # A widened kernel would reach across the cuts.
                packed, packing = closed, closing
        if packed._extent.max() > CONTOUR_NODES[1] / 2:
            return packed, packed._checked(None), packing
        room = MARGIN * packed.bandwidth
        limits = [[x.min() - by, x.max() + by] for x, by in zip(packed.points.T, room, strict=True)]
        return packed, np.array(limits), packing

    @cached_property
    def _extent(self) -> Floats:
        """The range of the points along each axis, in kernel widths."""
        return np.asarray([np.ptp(column) for column in self.points.T] / self.bandwidth)

    def _checked(self, view: Viewport | None) -> Floats:
        limits = as_columns(self.view if view is None or len(self.names) != 2 else view, "view's limits").T
        if limits.shape != (2, 2) or not np.isfinite(limits).all() or (limits[:, 0] >= limits[:, 1]).any():
            raise InputError("A view is two finite, ascending ranges: ((x0, x1), (y0, y1)).")
        return limits

    def blurred(self, view: Viewport | None = None) -> bool:
        """Whether the kernel is so narrow beside the view that levels and contours are those of a wider one.

        >>> joint_density([[0, 0]], bandwidth=1).blurred(((-5000, 5000), (-5000, 5000)))
        True
        """
        packed, limits, _ = self._packed(view)
        return bool(packed._resolution(limits)[1].any())

    def _resolution(self, limits: Floats) -> tuple[tuple[int, int], Floats]:
        """Nodes that resolve the kernel, and the variance to add to one that is too narrow for the finest grid."""
        spans = limits[:, 1] - limits[:, 0]
        narrowest = 1 / np.linalg.norm(whitening(self.covariance)[0], axis=0)
        across, up = nodes = np.clip(NODES_PER_WIDTH * spans / narrowest, *CONTOUR_NODES).astype(int)
        return (int(across), int(up)), np.maximum((0.6 * spans / nodes) ** 2 - narrowest**2, 0)

    def _picture(self, limits: Floats) -> Grid:
        size, widening = self._resolution(limits)
        return self._grid(size, limits, self.covariance + np.diag(widening))

    def _grid(self, size: int | tuple[int, int], limits: Floats, covariance: Floats) -> Grid:
        nodes = np.ravel(size)
        if nodes.dtype.kind not in "iu" or len(nodes) not in (1, 2) or nodes.min() < 2 or nodes.max() > MOST_NODES:
            raise InputError(f"A grid's size is one or two whole numbers from 2 to {MOST_NODES}, not {size!r}.")
        x, y = (np.linspace(limits[axis, 0], limits[axis, 1], nodes[-axis]) for axis in range(2))
        sums = kernel_grid(self.points.T, self.weights, covariance, x, y)
        return Grid(x, y, sums * (np.exp(whitening(covariance)[1]) / self.n))

    def __repr__(self) -> str:
        widths = ", ".join(f"{width:.4g}" for width in self.bandwidth[:6]) + (", ..." if len(self.names) > 6 else "")
        widths = f"({widths}) {self.plane.width_unit}".strip()
        return f"JointDensity(n={self.n}, bandwidth={widths}, method={self.method!r}, notes={len(self.notes)})"


def bulk(values: Floats) -> tuple[float, float]:
    """The range of the values, without those that lie further from the middle 90% than that is wide."""
    ordered = ascending(values[:: 1 + 2 * (len(values) // 2000)])
    return range_without_outliers(values, ordered[len(ordered) // 20], ordered[-1 - len(ordered) // 20])


def joint_density(
    points: ArrayLike,
    *,
    bandwidth: str | ArrayLike = "shimazaki",
    shape: str = "auto",
    same_unit: bool | None = None,
    weights: ArrayLike | None = None,
    names: Sequence[str] | None = None,
    asinh: Any = None,
    coordinates: str | None = None,
    centre: ArrayLike | None = None,
) -> JointDensity:
    """Estimate the density of points with a Gauss kernel.

    Args:
        points: One row per observation, (n, d). Rows with a missing cell are left out.
        bandwidth: "shimazaki" minimises the cost of Eq. 10; "scott" and "silverman" are SciPy's multiples of the
            data's covariance. Or the kernel's standard deviation in the data's units, one for all axes or one for
            each, or its (d, d) covariance.
        shape: The kernels among which "shimazaki" chooses: "per-axis" has a width for each axis, "scaled" one width
            on axes that it standardises, "round" one width on the axes as they are given (on a map, or after scaling
            them yourself, say to [0, 1]), and "full" may also tilt. "auto" tilts if two columns have a correlation
            beyond 0.8, and is otherwise "per-axis"; on a map it is round, unless the points call for a tilt.
        same_unit: Whether two columns are in one unit, as on a map. The result then does not depend on which way is
            north, and is drawn at equal scales. By default their names tell: "x (m)" and "y (m)", for one.
        weights: An importance weight for each row, (n,).
        names: The columns' names, for notes and plots; by default a data frame's.
        asinh: Estimate on asinh(x / cofactor). Give the cofactor, or True to choose one for each column; or a list
            with either for each column, and None where one stays linear.
        coordinates: Says that two columns are places on the ground, so that contours have ``hectares``: "m", "km", or
            degrees as "lon-lat" or "lat-lon". Degrees are projected to kilometres east and north, keeping areas.
        centre: The (longitude, latitude) of that projection; by default the middle of the points.

    >>> joint = joint_density(np.random.default_rng(0).normal(size=(500, 2)) * [1, 100])
    >>> (joint.bandwidth / [1, 100]).round(1), joint.grid(64).density.shape
    (array([0.4, 0.4]), (64, 64))
    """
    method = _method(bandwidth, shape)
    columns = as_columns(points)
    dimensions, count = columns.shape
    if dimensions > MOST_DIMENSIONS:
        raise InputError(
            f"There are {dimensions:,} columns, over the limit of {MOST_DIMENSIONS:,}; rows are observations."
        )
    if names is None and method is not TYPED and 1 < count < FEW_ROWS and dimensions >= max(10, 3 * count):
        raise InputError(
            f"There are only {count} rows of {dimensions:,} columns. Rows are observations, unlike in SciPy: "
            "pass the transpose, or np.column_stack([x, y]). If the table is as meant, type a bandwidth."
        )
    columns, masses, notes = _usable_rows(columns, aligned(weights, points))
    names = column_names(points, names, dimensions)
    if same_unit not in (None, True, False) or (same_unit and dimensions != 2):
        raise InputError("same_unit is True or False, for two columns. With more in one unit, take shape='round'.")
    plane = plane_for(columns.T, names, masses, asinh=asinh, coordinates=coordinates, centre=centre)
    given, columns = columns, np.ascontiguousarray(plane.to_analysis(columns.T).T)
    if same_unit is None:
        same_unit = bool(coordinates) or (plane.is_plain and is_map(columns, names))
    if method is TYPED:
        choice = KernelChoice(typed_covariance(bandwidth, names))
    else:
        kernels = "map" if same_unit and shape == "auto" else shape
        select = partial(choose, method=method, shape=kernels, names=plane.analysed(names))
        is_direct = plane.is_plain or method.factor
        choice = select(columns, masses) if is_direct else _untied_first(select, given, masses, names, plane)
    if method.name != "shimazaki" and shape not in ("auto", "per-axis"):
        text = f"The shape {shape!r} had no effect: only bandwidth='shimazaki' chooses among shapes."
        notes += (Note("idle-option", text),)
    notes += (*choice.notes, *(_stretch_notes(columns) if plane.projection else ()))
    kernel, surface, search = choice.covariance, choice.surface, choice.search
    return JointDensity(columns.T, masses, kernel, names, method.name, surface, notes, search, bool(same_unit), plane)


def _untied_first(
    select: Callable[[Floats, Floats | None], KernelChoice],
    columns: Floats,
    weights: Floats | None,
    names: tuple[str, ...],
    plane: Plane,
) -> KernelChoice:
    """The kernel on a plane that bends the lattice of rounded values, whose ties are explained in the data's units."""
    ties = untie(columns, names)
    points, cell = plane.unrounded(columns.T[ties.rows], ties.steps)
    choice = select(np.ascontiguousarray(points.T), None if weights is None else weights[ties.rows])
    # A kernel narrower than half a cell would show the lattice.
    growth = np.maximum(cell / 2 / np.sqrt(choice.covariance.diagonal()), 1)
    if choice.search and choice.search.shape != "per-axis":
        growth[:] = growth.max()
    notes = [*ties.notes, *choice.notes]
    if ties.steps.any():
        rounded = listing([f"{name} to {number(step)}" for name, step in zip(names, ties.steps, strict=True) if step])
        text = f"Tied values were taken as rounded ({rounded}), so the kernel is at least half as wide as such a step."
        notes.append(Note("rounding", text, paper=f"{text} It was chosen with the values spread over their steps."))
    return choice._replace(covariance=choice.covariance * np.outer(growth, growth), notes=tuple(notes))


def _stretch_notes(kilometres: Floats) -> list[Note]:
    """A caution if projected points lie so far from the centre that a round kernel is far from round on the ground."""
    # At the chord r, the map is shortened outwards, and lengthened across, by the root of 1 - (r / 2R)^2.
    squeeze = 1 - (kilometres**2).sum(axis=0) / (2 * RADIUS_KM) ** 2
    if not (far := np.count_nonzero(squeeze < 1 / _MOST_STRETCH)):
        return []
    text = (
        f"For {count_of(far, 'row')} far from the map's centre, the kernel is over {_MOST_STRETCH:g} times as long as "
        "wide on the ground. Areas are kept, but shapes are not; estimate distant regions apart."
    )
    return [Note("axis", text, weight="caution")]


def _method(bandwidth: object, shape: object) -> Method:
    """The method of these arguments. The two are easily confused, so a mistake in either lists the shapes."""
    if not isinstance(shape, str) or shape not in SHAPES:
        raise InputError(f"Unknown kernel shape {shape!r}: {SHAPE_HELP}.")
    try:
        return method_among(JOINT_METHODS, bandwidth, "bandwidth for a joint density")
    except InputError as error:
        raise InputError(f"{error} The kernel's form is a separate option: {SHAPE_HELP}.") from None


def _usable_rows(columns: Floats, weights: ArrayLike | None) -> tuple[Floats, Floats | None, tuple[Note, ...]]:
    """The rows that are complete and carry weight, their weights with mean 1, and a note on the other rows."""
    rows, count = complete_rows(columns), columns.shape[1]
    masses, cause = None, "a missing cell"
    if weights is not None:
        given = as_weights(weights, count)
        if not given.any():
            raise InputError("There is no weight but zero; give some rows a positive one.")
        weighty = np.flatnonzero(given > np.nan_to_num(given).max() / LARGEST)
        rows = weighty if rows is None else np.intersect1d(rows, weighty, assume_unique=True)
        masses, cause = given[rows], "a missing cell or no weight"
    if rows is not None and not len(rows):
        raise InputError(f"Every row has {cause}; choose columns that have values in the same rows.")
    if masses is not None:
        masses /= masses.max()
        masses /= masses.mean()
    if rows is None or len(rows) == count:
        return columns, masses, ()
    note = left_out("missing", f"{count_of(count - len(rows), 'row')} with {cause}")
    return np.ascontiguousarray(columns[:, rows]), masses, (note,)
