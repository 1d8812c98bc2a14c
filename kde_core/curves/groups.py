"""Several groups or conditions, estimated together."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from kde_core.bandwidth.sharing import Chosen, mean_width, moved_to, suits_all
from kde_core.checks import Bounds, as_choice, as_fraction, as_window
from kde_core.curves.bounds import is_automatic, proven_bounds, within
from kde_core.curves.curve import Curve, Scale, fit_curve, fit_result
from kde_core.curves.difference import Difference as Difference, difference_of
from kde_core.curves.shares import check_level_count
from kde_core.display import Shown
from kde_core.errors import InputError
from kde_core.estimators.estimate import Fit
from kde_core.estimators.methods import Bandwidth, Method, smoother
from kde_core.groups import each_group, failure_notes
from kde_core.notes import Note
from kde_core.numerics.kernels import kernel_named
from kde_core.objects import VectorTable, aligned, named_parts, ordinary, unit_of
from kde_core.objects.frames import stacked_frames
from kde_core.observations.dataset import (
    Dataset,
    SampleInput,
    UnmeasuredError,
    axis_and_boundary,
    sample_dataset,
    shared_cofactor,
    trial_dataset,
)
from kde_core.observations.prepare import Observations, level_count
from kde_core.observations.scales import MOST_LEVELS
from kde_core.units import in_seconds
from kde_core.wording import listing

if TYPE_CHECKING:
    from pandas import DataFrame

    from kde_core.evidence.comparison import Comparison


@dataclass(frozen=True, eq=False, repr=False)
class Groups(Shown, Mapping[Any, Curve | Scale]):
    """A mapping from the name of each group that has a curve to that curve, and the reason for each that has none.

    Either all are a ``Curve`` or all are a ``Scale``, so that they can be drawn and compared.

    Attributes:
        shared: Whether all were given the geometric mean of their own bandwidths.
    """

    _curves: dict[str, Curve | Scale]
    _failures: dict[str, str]
    notes: tuple[Note, ...]
    shared: bool = False
    _undrawn: dict[str, Dataset] = field(default_factory=dict)

    __eq__, __hash__ = object.__eq__, object.__hash__

    def __getitem__(self, name: Any) -> Curve | Scale:
        if name in self._failures:
            raise KeyError(f"{name} has no curve. {self._failures[name]}")
        return self._curves[name]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._curves)

    def __len__(self) -> int:
        return len(self._curves)

    def to_frame(self) -> "DataFrame":
        """The curves one under another as a pandas data frame, with the group in the first column.

        >>> densities({"a": [0, 1, 3], "b": [2, 5, 6]}).to_frame().groupby("group")["x"].size().index.tolist()
        ['a', 'b']
        """
        frames = [curve.to_frame() for curve in self.values()]
        for name, frame in zip(self, frames, strict=True):
            frame.insert(0, "group", [name] * len(frame), allow_duplicates=True)
        return stacked_frames(frames)

    @property
    def curves(self) -> Mapping[str, Curve | Scale]:
        """The curves by name, in the order given."""
        return MappingProxyType(self._curves)

    @property
    def failures(self) -> Mapping[str, str]:
        """Why each other group has no curve."""
        return MappingProxyType(self._failures)

    def with_bandwidth(self, bandwidth: "Bandwidth | Mapping[Any, Bandwidth]") -> "Groups":
        """The same curves at another bandwidth, or each at its own from a dictionary by name.

        >>> densities({"a": [0, 1, 3], "b": [1, 2, 5]}).with_bandwidth({"a": 0.5, "b": 2})["b"].width
        2.0
        """
        widths = bandwidth if isinstance(bandwidth, Mapping) else dict.fromkeys(self, bandwidth)
        _by_name(self, {"bandwidth": widths})
        among = [curve.dataset for curve in self.values()]
        curves = {name: fit_result(curve.dataset, widths[name], curve.kernel, among) for name, curve in self.items()}
        if len(set(map(type, curves.values()))) > 1:
            raise InputError('Groups are either all shares or all curves. Give each a width, or "shimazaki".')
        return replace(self, _curves=curves, notes=tuple(failure_notes(self._failures)), shared=False)

    @property
    def comparable(self) -> tuple[str, ...]:
        """The groups that ``compare`` takes: also those without a curve, if they are constant or beyond limits."""
        return *self._curves, *self._undrawn

    def compare(self, level: float = 0.95, rng: Any = 0) -> "Comparison":
        """Test whether the groups differ, and find where and by how much.

        The unit of evidence is the value, the subject, the block of a series or the trial. The p-values, shifts and
        stretches depend on neither the bandwidth nor ``rng``, which seeds the interval of the overlap.

        >>> early, late = np.linspace(0, 2, 40), np.linspace(1, 3, 40)
        >>> comparison = densities({"early": early, "late": late}).compare()
        >>> comparison.p_value < 0.001, comparison.pairs[0].higher
        (True, ('early', 'late'))
        """
        from kde_core.evidence.comparison import compare_groups

        result = compare_groups(*datasets_and_fits(self), self._undrawn, level, rng)
        lost = {name: reason for name, reason in self._failures.items() if name not in self._undrawn}
        return replace(result, notes=(*result.notes, *failure_notes(lost)))

    def difference(self, level: float = 0.95, simultaneous: bool = True) -> Difference:
        """The first of exactly two curves less the second, with a band.

        A ``simultaneous`` band holds the whole true difference, so wherever it excludes 0 the groups differ. A
        pointwise one is narrower, but excludes 0 somewhere for most groups that do not differ at all.

        >>> difference = densities({"a": np.linspace(0, 2, 200), "b": np.linspace(1, 3, 200)}).difference()
        >>> bool(np.interp(0.5, difference.x, difference.low) > 0)
        True
        """
        if len(self.curves) != 2:
            raise InputError(f"A difference needs exactly two curves, not {len(self.curves)}. Choose two groups.")
        return difference_of(self.curves, as_fraction(level, "level"), bool(simultaneous))

    def __repr__(self) -> str:
        lines = [f"  {name}: {repr(curve).splitlines()[0]}" for name, curve in self.curves.items()]
        return self._with_notes("\n".join(["Groups", *lines]))


def datasets_and_fits(groups: Groups) -> tuple[dict[str, Dataset], dict[str, Fit]]:
    """The data of each group, and the fit of each that has a curve."""
    fits = {name: curve.fit for name, curve in groups.items() if isinstance(curve, Curve)}
    return {name: curve.dataset for name, curve in groups.items()}, fits


def densities(
    groups: Any,
    *,
    shared: bool | Literal["auto"] = "auto",
    bandwidth: Bandwidth = "auto",
    kernel: str = "gaussian",
    bounds: Bounds | str | None = "auto",
    weights: Any = None,
    counts: Any = None,
    log: bool = False,
    asinh: float | bool | None = None,
    period: Any = None,
    censored: Any = None,
    subjects: Any = None,
    serial: bool = False,
) -> Groups:
    """A density of area 1 for each named group of values; a group that has none does not stop the others.

    ``groups`` is a dictionary, a data frame with a column for each, or a pandas ``groupby`` of one column. With
    ``shared``, all use the geometric mean of their own bandwidths; by default they do where their scales are alike.
    The other arguments are those of ``density``.

    ``weights``, ``counts``, ``censored`` and ``subjects`` are by name too or, beside a ``groupby``, columns of the same
    frame. A subject that occurs in two groups pairs them. Beside a frame with a column for each group, ``subjects`` is
    one label for each of its rows. With ``asinh=True``, one cofactor is chosen for all groups.

    >>> result = densities({"a": [0, 1, 3], "b": [2.5] * 6})
    >>> list(result.curves), list(result.failures)
    (['a'], ['b'])
    """
    inferred = is_automatic(bounds)
    given = None if inferred else bounds
    companions = {"weights": weights, "counts": counts, "censored": censored, "subjects": subjects}
    groups, companions = _by_name(*_from_pandas(groups, companions))
    if len(units := set(map(unit_of, map(ordinary, groups.values()))) - {""}) > 1:
        raise InputError(f"The groups are in different units: {listing(sorted(units))}. Convert them to one.")
    own = {name: {key: each[name] for key, each in companions.items() if each is not None} for name in groups}
    inputs = {name: SampleInput(x, log=log, period=period, serial=serial, **own[name]) for name, x in groups.items()}
    cofactor = shared_cofactor(inputs.values(), asinh)
    inputs = {name: replace(each, asinh=cofactor) for name, each in inputs.items()}
    axis, boundary = axis_and_boundary(next(iter(inputs.values())), given)
    bandwidth = axis.numbers(bandwidth)
    method, shape = smoother(bandwidth, kernel, rate=False, bounded=bool(boundary.ends))

    def prepare(name: str, limits: Any = given) -> Dataset:
        try:
            return sample_dataset(inputs[name], limits)
        except UnmeasuredError as error:
            unmeasured.update({name: error.dataset} if error.dataset.n else {})
            raise

    unmeasured: dict[str, Dataset] = {}
    datasets, failures = each_group(groups, lambda name, _: prepare(name))
    # The groups hold one variable, so what one of them shows about it holds for all that it fits.
    observed = [dataset.observations for dataset in datasets.values() if dataset.observations]
    if method.shares:
        check_level_count(observed)
    if _one_scale(observed):
        datasets = {name: dataset.as_scale() for name, dataset in datasets.items()}
    if inferred and not shape.causal:
        limits = proven_bounds(*datasets.values())
        datasets = {name: within(dataset, limits, partial(prepare, name)) for name, dataset in datasets.items()}
    fitted = _fit_all(groups, datasets, failures, shared, bandwidth, kernel, method)
    undrawn = {name: dataset for name, dataset in (datasets | unmeasured).items() if name in fitted.failures}
    return replace(fitted, _undrawn=undrawn)


def _from_pandas(groups: Any, companions: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """A ``groupby`` as a dictionary of Series. A companion column is split in the same way."""
    if not hasattr(groups, "ngroups"):
        return groups, companions
    named = {name: part.squeeze(axis=1) if part.ndim > 1 else part for name, part in groups}
    if any(part.ndim > 1 for part in named.values()):
        raise InputError('Take one column of the groupby, as in frame.groupby("species")["mass"].')

    def by_name(column: Any) -> Any:
        if hasattr(column, "ngroups"):
            return dict(iter(column))
        is_column = isinstance(column, np.ndarray | list) and len(column) == len(whole)
        return {name: np.asarray(column)[groups.indices[name]] for name in named} if is_column else column

    whole = groups.obj
    return named, {
        key: by_name(each if hasattr(each, "ngroups") else aligned(each, whole)) for key, each in companions.items()
    }


def _by_name(groups: Any, companions: dict[str, Any]) -> tuple[dict[Any, Any], dict[str, Any]]:
    """The groups and their companions as dictionaries by name. One column beside a frame goes with all of its own."""
    if not (named := named_parts(groups)):
        raise InputError("Give the groups as a dictionary from each name to its data, with at least one.")
    found = dict.fromkeys(companions)
    for keyword, given in companions.items():
        if given is None:
            continue
        column = ordinary(given)
        is_for_all = isinstance(ordinary(groups), VectorTable) and isinstance(column, list | np.ndarray)
        found[keyword] = each = dict.fromkeys(named, column) if is_for_all else named_parts(given)
        if each is None or not all(name in each for name in named):
            raise InputError(f"Give {keyword} as a dictionary with an entry for each of {listing([*map(str, named)])}.")
    return named, found


def _one_scale(groups: list[Observations]) -> bool:
    """Whether some group is a scale, and all have a few levels between them. Others are too small to show it."""
    return any(data.levels for data in groups) and level_count(groups) <= MOST_LEVELS


def rates(
    conditions: Mapping[str, Any],
    *,
    window: tuple[float, float],
    shared: bool | Literal["auto"] = False,
    bandwidth: Bandwidth = "auto",
    kernel: str = "gaussian",
    recorded: Mapping[str, Any] | None = None,
    blocks: Mapping[str, Any] | None = None,
) -> Groups:
    """A rate for each named list of trials. ``shared`` is as for ``densities``; ``recorded`` and ``blocks`` go by name.

    >>> result = rates({"left": [[0.1, 0.2], [0.15]], "right": [[0.7], []]}, window=(0, 1), bandwidth=0.1)
    >>> result.difference().names
    ('left', 'right')
    """
    window, bandwidth = as_window(in_seconds(window, "the window")), in_seconds(bandwidth, "the bandwidth")
    method = smoother(bandwidth, kernel, rate=True, bounded=True)[0]
    conditions, companions = _by_name(conditions, {"recorded": recorded, "blocks": blocks})

    def dataset(name: str, trials: Any) -> Dataset:
        own_recorded, own_blocks = (None if each is None else each[name] for each in companions.values())
        return trial_dataset(trials, window, own_recorded, own_blocks)

    datasets, failures = each_group(conditions, dataset)
    return _fit_all(conditions, datasets, failures, shared, bandwidth, kernel, method)


def _fit_all(
    names: Iterable[str],
    datasets: dict[str, Dataset],
    failures: dict[str, str],
    shared: bool | Literal["auto"],
    bandwidth: Bandwidth,
    kernel: str,
    method: Method,
) -> Groups:
    is_open = isinstance(shared, str) and bool(as_choice(shared, ["auto"], "word for shared"))
    if shared and not is_open and method.vary:
        raise InputError(
            f'"{method.name}" widths follow each group\'s own data. Use separate bandwidths, or "shimazaki".'
        )
    among = list(datasets.values())
    may_share = not (method.width or method.vary or method.gives_shares(among))
    if is_open:
        may_share = may_share and len(among) > 1 and method.cost == "squared error"
    own: dict[str, Chosen] = {}

    def choose(name: str, dataset: Dataset) -> Dataset:
        if data := dataset.observations:
            own[name] = data, method.select(data, kernel_named(kernel))
        return dataset

    if shared and may_share:
        datasets, unchosen = each_group(datasets, choose)
        failures = failures | unchosen
    chosen = list(own.values())
    width = mean_width(chosen)
    if width and is_open and not suits_all(width, chosen):
        width = None

    def fit(name: str, dataset: Dataset) -> Curve | Scale:
        if name in own:
            selection = own[name][1]
            return fit_curve(dataset, bandwidth, kernel, moved_to(width, selection) if width else selection)
        return fit_result(dataset, width or bandwidth, kernel, among)

    curves, unfitted = each_group(datasets, fit)
    failures = {name: reason for name in names if (reason := failures.get(name) or unfitted.get(name))}
    notes = [_shared_note(is_open)] if width else []
    return Groups(curves, failures, (*notes, *failure_notes(failures)), shared=bool(width))


def _shared_note(is_open: bool) -> Note:
    subject = "The groups have like scales, so they" if is_open else "All groups"
    note = Note("bandwidth", f"{subject} share one bandwidth, the geometric mean of their own.")
    return note.offering("Give each its own", {"shared": False}) if is_open else note
