"""Estimates gathered for showing: what figures, tables and exports are made from."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from kde_core.arrays import Floats, distinct_values
from kde_core.axis import DataAxis, axis_title
from kde_core.bandwidth.selection import Selection
from kde_core.curves.bands import Band
from kde_core.curves.curve import Curve, Scale
from kde_core.curves.groups import Difference
from kde_core.curves.histogram import Histogram
from kde_core.curves.peaks import Peak, Peaks
from kde_core.curves.summary import unseen_share
from kde_core.figure import Axis
from kde_core.figure.palette import dash_of
from kde_core.notes import Finding
from kde_core.observations.censoring import CensoredShare
from kde_core.observations.dataset import Dataset
from kde_core.observations.replicates import Replicates
from kde_core.views.curves.data.groups import Quantity
from kde_core.views.curves.settings import CurveSettings
from kde_core.views.looks import Looks
from kde_core.views.ranges import place_on
from kde_core.wording import count_of

if TYPE_CHECKING:
    from kde_core.evidence.comparison import Comparison, Pair
    from kde_core.evidence.response import Response

MOST_OVERLAID = 4
_BOX_WIDTHS = (0.04, 0.3)  # Of the first view.


@dataclass(frozen=True, eq=False)
class Series:
    """One group, with whatever has been estimated for it.

    Attributes:
        scale: The factor on every height: to events per second, or to an area by n.
        result: Its curve, or its shares; None if it has only a histogram.
        chosen: The curve at the selector's bandwidth; ``curve`` differs from it when a bandwidth is typed.
        fixed: The curve at the fixed optimal bandwidth, where something is compared with it.
        selection: A choice of width that comes without its curve.
        selections: Each selector's choice, or the reason why it has none.
        values: The observations, ascending, for a rug.
        trials: The events of each trial, for a raster.
        quartiles: Those of the observations, with the median between them.
    """

    name: str
    color: int = 0
    scale: float = 1.0
    result: Curve | Scale | None = None
    chosen: Curve | None = None
    fixed: Curve | None = None
    selection: Selection | None = None
    histogram: Histogram | None = None
    band: Band | None = None
    peaks: Sequence[Peak] = ()
    selections: Mapping[str, Selection | str] = field(default_factory=dict)
    values: Floats | None = None
    trials: Sequence[Floats] | None = None
    quartiles: Floats | None = None
    truth: Callable[[Floats], Floats] | None = None

    @cached_property
    def curve(self) -> Curve | None:
        """The result, if it is a curve."""
        return self.result if isinstance(self.result, Curve) else None

    @cached_property
    def shares(self) -> Scale | None:
        """The result, if it is the shares of a scale."""
        return self.result if isinstance(self.result, Scale) else None

    @property
    def dataset(self) -> Dataset:
        """The data as they were prepared."""
        source = self.result or self.histogram
        assert source is not None
        return source.dataset

    @property
    def trial_count(self) -> int:
        """The number of trials; 0 for a density."""
        return self.dataset.trials or 0

    @property
    def n(self) -> int:
        """The number of observations or events."""
        return self.dataset.n

    @property
    def subjects(self) -> Replicates | None:
        """The subjects of its values, if they have any."""
        replicates = self.dataset.replicates
        return replicates if replicates and replicates.kind == "subject" else None

    @property
    def size(self) -> str:
        """How much data there is, in words."""
        if self.subjects and self.subjects.count < self.n:
            return f"n = {self.n:,} from {self.subjects.count:,}"
        return count_of(self.trial_count, "trial") if self.trial_count else f"n = {self.n:,}"

    @cached_property
    def varying(self) -> bool:
        """Whether the bandwidth varies along the axis."""
        return self.curve is not None and bool(self.curve.bandwidth.max() > self.curve.bandwidth.min())

    @property
    def bandwidth(self) -> float:
        """The bandwidth; of one that varies, the median over the data."""
        assert self.curve is not None
        return self.curve.width

    @property
    def stiffness(self) -> float:
        """That of an adaptive curve; 0 for any other."""
        selection = self.curve and self.curve.selection
        return float((selection and selection.stiffness) or 0)

    @cached_property
    def step(self) -> float:
        """The step to which the values were rounded; at least 1 if the first thousand are whole numbers."""
        if (data := self.dataset.observations) is None:
            return 0.0
        whole = not (data.values[:1000] % 1).any()
        return max(data.ties.step, float(whole))

    @property
    def extent(self) -> tuple[float, float]:
        """The range that holds the whole estimate."""
        x = self.result.x if self.result else self.histogram.edges if self.histogram else np.arange(2.0)
        ends = [end for _, *box in self.boxes for end in box[:2]]
        return float(min([x[0], *ends])), float(max([x[-1], *ends]))

    @cached_property
    def boxes(self) -> list[tuple[CensoredShare, float, float, float]]:
        """Each censored share as a box beside the curve, of that area: its two ends and its height."""
        if self.curve is None or not self.curve.censored:
            return []
        axis, boxes = self.dataset.axis, []
        first, last = axis.to_analysis(np.array(self.curve.view)).tolist()
        for each in self.curve.censored:
            # As tall as the curve if there is room, but never past 0 for values that cannot be negative.
            width = float(np.clip(each.share / self.curve.y.max(), *(share * (last - first) for share in _BOX_WIDTHS)))
            if each.side == "below" and each.limit > 0 > axis.lowest:
                width = min(width, float(axis.to_analysis(np.array(each.limit))))
            edge = first - 0.02 * (last - first) if each.side == "at" else float(axis.to_analysis(np.array(each.limit)))
            ends = np.array([edge, edge + width] if each.side == "above" else [edge - width, edge])
            start, end = axis.from_analysis(ends).tolist()
            boxes.append((each, start, end, each.share / width))
        return boxes


@dataclass(frozen=True, eq=False)
class Findings:
    """What the tests found, whatever bandwidth is typed; ``refusals`` says why any could not be made.

    While they are ``pending``, or ``waiting`` for the answer to a question, the curves are shown without them.
    They are ``bumpy`` if they show bumps that the data do not support.
    """

    peaks: Mapping[str, Peaks] = field(default_factory=dict)
    comparison: "Comparison | None" = None
    responses: "Mapping[str, Response]" = field(default_factory=dict)
    refusals: Sequence[Finding] = ()
    pending: bool = False
    waiting: bool = False
    bumpy: bool = False

    def renamed(self, labels: Mapping[str, str]) -> "Findings":
        """The same findings with other names for the groups."""
        comparison = self.comparison and replace(
            self.comparison,
            names=tuple(labels[name] for name in self.comparison.names),
            pairs=tuple(_renamed(pair, labels) for pair in self.comparison.pairs),
            units={labels[name]: count for name, count in self.comparison.units.items()},
        )
        peaks = {labels[name]: found for name, found in self.peaks.items()}
        responses = {labels[name]: found for name, found in self.responses.items()}
        return replace(self, comparison=comparison, peaks=peaks, responses=responses)

    def conclusion(self, level: float) -> object:
        """Which series have several peaks, which differ and which respond; None if no test was tried."""
        pairs = self.comparison.pairs if self.comparison else ()
        verdicts = (
            {name: len(peaks) for name, peaks in self.peaks.items() if len(peaks) > 1},
            [pair.names for pair in pairs if pair.p_value < 1 - level],
            [name for name, response in self.responses.items() if response.responds],
        )
        return verdicts if self.peaks or pairs or self.responses or self.refusals else None


@dataclass(frozen=True, eq=False)
class Chart:
    """Series on one axis, and how to show them. Either none of them are shares or all are.

    Attributes:
        by_size: Whether each curve's area is its group's share of the observations.
        stimulus: The times to mark; none at all for None, and 0 for an empty list if the window spans it.
        shared_trials: The number of trials, if several units were recorded in the same ones.
        shared_width: Whether the groups were given one chosen bandwidth.
        view_start: On a circle, where the first view begins, if not at the beginning of the turn.
    """

    series: Sequence[Series]
    quantity: Quantity
    axis: DataAxis
    settings: CurveSettings
    y_unit: str = ""
    by_size: bool = False
    stimulus: Sequence[float] | None = None
    difference: Difference | None = None
    failures: Mapping[str, str] = field(default_factory=dict)
    findings: Findings = field(default_factory=Findings)
    shared_trials: int = 0
    shared_width: bool = False
    view_start: float | None = None

    @property
    def results(self) -> list[tuple[Series, Curve | Scale]]:
        """The series that have a curve or shares, each with that."""
        return [(series, series.result) for series in self.series if series.result]

    @property
    def curves(self) -> list[tuple[Series, Curve]]:
        """The series that have a curve, each with it."""
        return [(series, series.curve) for series in self.series if series.curve]

    @property
    def shares(self) -> list[tuple[Series, Scale]]:
        """The series that are shares of levels, each with them."""
        return [(series, series.shares) for series in self.series if series.shares]

    @cached_property
    def levels(self) -> Floats:
        """The levels that any of the shares have, ascending."""
        return distinct_values(np.concatenate([scale.x for _, scale in self.shares]))

    @property
    def y_label(self) -> str:
        """What the heights are."""
        if self.shares:
            return "Share of all groups (%)" if self.by_size else "Share (%)"
        name = "Density \N{MULTIPLICATION SIGN} share of n" if self.by_size else self.quantity.heading
        return axis_title(name, self.y_unit)

    @property
    def trial_count(self) -> int:
        """The number of trials in all; 0 for densities."""
        return self.shared_trials or sum(series.trial_count for series in self.series)

    @property
    def grouped(self) -> bool:
        """Whether series need their names."""
        return len(self.series) + len(self.failures) > 1

    @property
    def arrangement(self) -> str:
        """A key of ``ARRANGEMENTS``."""
        usual = "stack" if len(self.series) > MOST_OVERLAID else "overlay"
        # Only lanes show each subject. Shares and histograms alone have none.
        shows_design = len(self.curves) > 1 and any(series.subjects for series in self.series)
        arrange = self.settings.arrange or ("violin" if shows_design else usual)
        return "overlay" if arrange == "stack" and len(self.series) == 1 else arrange

    @property
    def apart(self) -> bool:
        """Whether each series has a panel or a lane of its own."""
        return self.arrangement != "overlay"

    @cached_property
    def x(self) -> Axis:
        """The axis along which layers are made: the one shown, or the whole turn if that passes its ends."""
        if not self.passes_turn:
            return self.shown_x
        turn = self.series[0].dataset.boundary
        ends = turn.low, turn.high
        return replace(self.shown_x, low=turn.low, high=turn.high, ticks=self.axis.ticks(*ends), limits=ends)

    @property
    def passes_turn(self) -> bool:
        """Whether the range shown runs through the place at which a circle's numbers begin again."""
        if not self.axis.period or self.shares or not (self.settings.zoom or self.view_start is not None):
            return False
        turn = self.series[0].dataset.boundary
        return self.shown_x.low < turn.low or self.shown_x.high > turn.high

    @cached_property
    def shown_x(self) -> Axis:
        """The horizontal axis of the figures: the range asked for, or else the first view, on the bulk of the data."""
        extents = [series.extent for series in self.series]
        views = [curve.view for s in self.series for curve in (s.result, s.chosen) if curve] or extents
        views += [(start, end) for series in self.series for _, start, end, _ in series.boxes]
        first = min(low for low, _ in views), max(high for _, high in views)
        limits = min(first[0], *(low for low, _ in extents)), max(first[1], *(high for _, high in extents))
        if self.view_start is not None and self.axis.period and not self.shares:
            limits = self.view_start, self.view_start + self.axis.period
            first = first if self.settings.zoom else limits
        axis = Axis(self.axis.label, *first, self.axis.log, limits=limits, data=self.axis)
        return self.settings.ranged(axis, "x")

    @property
    def interval(self) -> tuple[float | None, ...]:
        """The ends between which a share was asked for, on the data axis; empty if none was."""
        ends = self.settings.interval or ()
        return tuple(place_on(self.x, end, "Share between") if isinstance(end, str) else end for end in ends)

    def with_looks(self, looks: Looks) -> "Chart":
        """The chart as it is shown: with its series in the chosen order, and under the chosen names throughout."""
        if list(looks.labels.items()) == [(series.name, series.name) for series in self.series]:
            return self
        labels = {name: name for name in self.failures} | looks.labels
        arranged = looks.arranged({series.name: series for series in self.series})
        series = [replace(one, name=label) for label, one in arranged.items()]
        difference = self.difference
        if difference is not None:
            difference = replace(difference, names=(labels[difference.names[0]], labels[difference.names[1]]))
        return replace(self, series=series, difference=difference, findings=self.findings.renamed(labels))

    def legend(self, series: Series) -> str:
        """A series' name with its size, or nothing where it is alone."""
        return f"{series.name} ({series.size})" if self.grouped else ""

    def pen(self, series: Series) -> dict[str, Any]:
        """The colour and the dash of a series' line on a panel that all share."""
        return {"color": series.color, "dash": dash_of(series.color) if self.grouped else "solid"}

    def width_axis(self, name: str, low: float, high: float) -> Axis:
        """A log axis of bandwidths. Their unit stands in the label, unless the ticks are times."""
        ticks = self.axis.width_ticks(low, high)
        return Axis(name if ticks else axis_title(name, self.axis.width_unit), low, high, log=True, ticks=ticks)

    def ends(self, low: float, high: float, digits: int = 4) -> list[str]:
        """The two ends of a range on the data axis."""
        return list(_ends(self.axis, low, high, digits))

    def own_position(self, series: Series, value: float) -> str:
        """A quantile of the data themselves: in full, or by the limit that it lies beyond."""
        if math.isinf(value):
            return unseen_share(series.dataset.rows, value).text
        return self.axis.text(value, 4, float(np.ptp(series.extent)) / 10, series.step)

    def position(self, series: Series, value: float, digits: int = 3) -> str:
        """A place on the data axis, to the digits that the series resolves."""
        span = 10 * series.bandwidth if series.curve else 0
        return self.axis.text(value, 6 if series.shares else digits, span, series.step)


def _renamed(pair: "Pair", labels: Mapping[str, str]) -> "Pair":
    return replace(
        pair,
        names=(labels[pair.names[0]], labels[pair.names[1]]),
        higher=tuple(labels[name] for name in pair.higher),
        above=None if pair.above is None else labels[pair.above],
        wider=None if pair.wider is None else labels[pair.wider],
    )


@lru_cache(maxsize=4096)  # The stretches of every pair of groups are written again at each step of the slider.
def _ends(axis: DataAxis, low: float, high: float, digits: int) -> tuple[str, ...]:
    return tuple(axis.text(end, digits, abs(high - low)) for end in (low, high))
