"""A comparison of groups, as users get it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from kde_core.evidence.comparison.overlap import OverlapLimits
from kde_core.notes import Note
from kde_core.objects.frames import frame_of_rows
from kde_core.wording import estimate_texts, listing, number, p_text

if TYPE_CHECKING:
    from pandas import DataFrame

Interval = tuple[float, float]


@dataclass(frozen=True, repr=False)
class Pair:
    """Two of the groups that were compared.

    Attributes:
        shift: The first group less the second, in the data's unit; for rates, in their mean over the window. None if
            detection limits hide it, or if the data go all round a circle.
        shift_interval: A confidence interval for it, which is not adjusted for the number of pairs.
        shift_kind: "median" for the median of all differences between the groups' values; else "mean".
        above: If the groups differ in position or in mean rate, the name of the higher one; else None.
        wider: If they differ mainly in spread, the name of the one that is spread more; else None.
        paired: How many subjects are in both groups.
        p_value: Adjusted for the number of pairs, and never below the p-value of all groups together.
        intervals: The stretches in which the data support a difference, from left to right.
        higher: The name of the group that has the greater share, or the higher rate, in each of them.
        overlap: The area that their curves share, from 0 to 1. Rates are scaled to unit area first, so it describes
            their timing; it is None if either has no events or no curve.
        overlap_interval: A confidence interval for it, which is not adjusted for the number of pairs.
    """

    names: tuple[str, str]
    p_value: float
    intervals: tuple[Interval, ...]
    higher: tuple[str, ...]
    overlap: float | None
    overlap_interval: Interval | None
    shift: float | None
    shift_interval: Interval | None
    shift_kind: Literal["median", "mean", None]
    above: str | None
    wider: str | None
    paired: int

    def __repr__(self) -> str:
        head = f"{self.names[0]} and {self.names[1]}:"
        if self.shift is not None and self.shift_interval:
            sizes = estimate_texts(self.shift, *self.shift_interval)
            head = "{} less {}: {} ({} to {});".format(*self.names, *sizes)
        parts = [f"{head} {p_text(self.p_value)}", *[f"{self.wider} is spread more"] * (self.wider is not None)]
        for name, (start, end) in zip(self.higher, self.intervals, strict=True):
            ends = [number(at, within=end - start) if isinstance(at, float) else str(at)[:16] for at in (start, end)]
            parts.append(f"{name} is higher " + (f"at {ends[0]}" if start == end else "from {} to {}".format(*ends)))
        if self.overlap is not None and self.overlap_interval:
            parts.append("overlap {:.0%} ({:.0%} to {:.0%})".format(self.overlap, *self.overlap_interval))
        return "; ".join(parts)


@dataclass(frozen=True, repr=False)
class Comparison:
    """The evidence that groups differ. A large p-value does not show that they are alike: see ``overlap_interval``.

    Attributes:
        names: The groups that were compared.
        p_value: The chance of differences as large as these if all groups came from one distribution.
        intervals: The stretches, in the data's unit, where some two groups differ. The chance that any is false is at
            most 1 - ``level``. There are none unless the p-value is below that, and may be none for a slight and
            diffuse difference. On a circle, one that starts after its end runs through the end of the turn. One
            that reaches past a detection limit has an infinite end.
        overlap: That of the one pair; None for more than two groups. So is ``overlap_interval``.
        pairs: Every two groups, in the order of ``names``.
        unit: The unit of evidence: "value", "weighted value", "subject", "block" or "trial".
        units: How many of those each group has.
        methods: Sentences for a paper's methods.
    """

    names: tuple[str, ...]
    p_value: float
    intervals: tuple[Interval, ...]
    overlap: float | None
    overlap_interval: Interval | None
    pairs: tuple[Pair, ...]
    level: float
    unit: str
    units: Mapping[str, int]
    methods: str
    notes: tuple[Note, ...]
    _limits: Mapping[tuple[str, str], OverlapLimits]

    def to_frame(self) -> "DataFrame":
        """The pairs as a pandas data frame.

        >>> import kde_core as kc
        >>> kc.densities({"a": range(20), "b": range(15, 35)}).compare().to_frame()[["first", "second"]].values.tolist()
        [['a', 'b']]
        """
        header = "first", "second", "p_value", "overlap", "overlap_low", "overlap_high", "intervals", "higher"
        shifts = "shift", "shift_low", "shift_high"
        rows = [
            (
                *pair.names,
                pair.p_value,
                pair.overlap,
                *(pair.overlap_interval or (None, None)),
                pair.intervals,
                pair.higher,
                pair.shift,
                *(pair.shift_interval or (None, None)),
            )
            for pair in self.pairs
        ]
        return frame_of_rows((*header, *shifts), rows)

    def __repr__(self) -> str:
        head = f"Comparison({listing([*map(str, self.names)])}, p_value={self.p_value:.2g}, level={self.level:g})"
        return "\n  ".join([head, *map(repr, self.pairs), *(f"Note: {note}" for note in self.notes)])

    def _repr_html_(self) -> str:
        from html import escape

        return f"<pre>{escape(repr(self))}</pre>"
