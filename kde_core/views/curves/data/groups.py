"""Groups of values or of trials behind one face, and what their options share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from kde_core.axis import DataAxis
from kde_core.curves.groups import Groups, densities, rates
from kde_core.curves.histogram import Histogram, histogram, psth
from kde_core.groups import check_group_count
from kde_core.notes import Note
from kde_core.reading.cells.accounts import Choice
from kde_core.report.option import Options

MOST_GROUPS = 200
SCALED = ("bandwidth", "proportional", "bin_width", "zoom", "y_zoom")
"""These lose their meaning when the axis changes."""


@dataclass(frozen=True)
class Quantity:
    """A density or a rate: its words, its functions, and the table's method and member for its data."""

    heading: str
    in_a_paper: str
    item: str
    total: str
    group: str
    binned: str
    curves: Callable[..., Groups]
    histogram: Callable[..., Histogram]
    source: str
    member: str


DENSITY = Quantity(
    "Density", "probability density", "value", "N", "group", "Histogram", densities, histogram, "samples", "values"
)
RATE = Quantity("Rate", "event rate", "event", "Events", "condition", "PSTH", rates, psth, "trials", "conditions")


@dataclass(frozen=True, eq=False)
class GroupData:
    """Named groups of values or of trials, with the keywords that every estimate of them takes.

    Attributes:
        key: Plain values that identify the data and the keywords, for caches.
        reading: The keywords of ``Table.samples`` or ``Table.trials`` that give these data again.
        keywords: The window of a rate, or the bounds and axis of a density.
        colors: The number of each group's colour in the palette.
        companions: Weights, counts, limits, subjects or recorded stretches, by keyword and then by group.
        scale: What turns events per unit of time into events per second; 1 for a density.
        shared_trials: The number of trials, if several units were recorded in the same ones.
        view_start: On a circle, where the first view begins, if the turn's own ends would cut through the data.
    """

    quantity: Quantity
    key: object
    groups: Mapping[str, Any]
    reading: Options
    keywords: Options
    axis: DataAxis
    y_unit: str
    notes: tuple[Note, ...]
    choices: tuple[Choice, ...]
    automatic: Options
    colors: Mapping[str, int]
    companions: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    scale: float = 1.0
    shared_trials: int = 0
    view_start: float | None = None

    def __post_init__(self) -> None:
        check_group_count(len(self.groups), MOST_GROUPS)

    def curves(self, **smoothing: Any) -> Groups:
        """The estimates for all groups."""
        return self.quantity.curves(self.groups, **self.keywords, **self.companions, **smoothing)

    @property
    def of_histograms(self) -> list[str]:
        """The companions that a histogram takes. It tests nothing, so blocks are none of them."""
        return [keyword for keyword in self.companions if keyword != "blocks"]

    def histogram(self, name: str, width: float | str) -> Histogram:
        """The histogram of one group."""
        own = {keyword: self.companions[keyword][name] for keyword in self.of_histograms}
        return self.quantity.histogram(self.groups[name], **self.keywords, **own, width=width)


def sentence_case(label: str) -> str:
    """The reader's own words for an unnamed column, as an axis title."""
    return label.capitalize()[0] + label[1:] if label.partition(" (")[0] in ("time", "value") else label
