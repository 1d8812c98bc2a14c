"""How groups differ, in sentences and in a table: first by how much and which way, and then how surely."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from kde_core.axis import axis_title
from kde_core.report.sheet import Sheet, chances
from kde_core.views.curves.chart import Chart
from kde_core.views.curves.findings.phrases import (
    EVERYWHERE,
    MOST_SENTENCES,
    NOT_RULED_OUT,
    stretch_text,
    stretches_text,
)
from kde_core.views.curves.findings.times import with_times
from kde_core.wording import count_of, estimate_texts, p_text

if TYPE_CHECKING:
    from kde_core.evidence.comparison import Comparison, Pair


def comparison_sentences(chart: Chart, comparison: "Comparison") -> list[str]:
    """A sentence for each pair if they are few; else one for the largest difference and one for all."""
    pairs, limit, evidence = comparison.pairs, 1 - comparison.level, p_text(comparison.p_value)
    groups, differing = count_of(len(comparison.names), chart.quantity.group), [p for p in pairs if p.p_value < limit]
    if len(pairs) == 1 or (differing and len(pairs) <= MOST_SENTENCES):
        return [_pair(chart, comparison, pair) for pair in sorted(pairs, key=lambda pair: pair.p_value >= limit)]
    if comparison.p_value >= limit:
        return [f"No difference is established among the {groups} ({evidence}), {NOT_RULED_OUT}."]
    shown = f"{len(differing):,} of their {len(pairs):,} pairs" if differing else "no single pair"
    largest = sorted(differing, key=lambda pair: abs(pair.shift or 0))[-1:]
    return [
        *(f"The largest difference: {_pair(chart, comparison, pair)}" for pair in largest),
        f"The {groups} differ ({evidence}); that is established for {shown}.",
    ]


def _pair(chart: Chart, comparison: "Comparison", pair: "Pair") -> str:
    first, second = pair.names
    evidence = p_text(pair.p_value) + _from_units(comparison, pair)
    evidence += "" if pair.overlap is None or chart.trial_count else f"; overlap {pair.overlap:.0%}"
    less = f"{first} less {second} is {size}" if (size := _size(chart, pair, first)) else ""
    if pair.p_value >= 1 - comparison.level:
        # An interval for the shift alone may exclude 0 where the test, which looks for more, finds nothing.
        alone = " The test also allows for having looked at spread and shape." if _excludes_zero(pair) else ""
        claim = f"No difference is established between {first} and {second}, {NOT_RULED_OUT}"
        return f"{claim}: {_join(less, evidence)}.{alone}"
    where = f", {_where(chart, pair.intervals)}" if chart.trial_count and pair.intervals else ""
    if pair.above is not None:
        lower, size = second if pair.above == first else first, _size(chart, pair, pair.above)
        verb = (
            "has a higher mean rate" if chart.trial_count else "is higher" if _excludes_zero(pair) else "ranks higher"
        )
        wider = "" if pair.wider is None else f", and {pair.wider} is more spread out"
        claim = f"{pair.above} {verb} than {lower}" + (f" by {size}" if size else "") + wider
        return f"{claim}{where and f', and they differ{where[1:]}'}; {evidence}."
    if pair.wider is not None:
        claim = f"{pair.wider} is more spread out than {second if pair.wider == first else first}"
    else:
        claim = f"{first} and {second} differ in {'timing' if chart.trial_count else 'shape'}{where}"
    unmoved = (
        f", with no established difference in {'mean rate' if chart.trial_count else 'position'}: " if less else "; "
    )
    return f"{claim}{unmoved}{_join(less, evidence)}."


def _join(*parts: str) -> str:
    return "; ".join(filter(None, parts))


def _excludes_zero(pair: "Pair") -> bool:
    return pair.shift_interval is not None and not pair.shift_interval[0] <= 0 <= pair.shift_interval[1]


def _from_units(comparison: "Comparison", pair: "Pair") -> str:
    """The units of evidence, unless they are the values or trials that the headline counts."""
    first, second = (comparison.units[name] for name in pair.names)
    if comparison.unit not in ("subject", "block"):
        return ""
    if comparison.unit == "subject" and first == second == pair.paired:
        return f" from {count_of(first, 'pair')}"
    both = f", {pair.paired:,} of them in both" if comparison.unit == "subject" and pair.paired else ""
    return f" from {first:,} and {second:,} {comparison.unit}s{both}"


def _size(chart: Chart, pair: "Pair", minuend: str) -> str:
    """The shift of one of the two groups over the other, with its unit and its interval; empty if there is none."""
    if pair.shift is None or pair.shift_interval is None:
        return ""
    factor = shift_scale(chart) * (1 if minuend == pair.names[0] else -1)
    shift, (least, most) = pair.shift * factor, sorted(end * factor for end in pair.shift_interval)
    if chart.axis.counts_seconds and not chart.trial_count:
        value, low, high = estimate_texts(shift, least, most, chart.axis.width_text)
    else:
        value, low, high = estimate_texts(shift, least, most)
        value = f"{value} {_unit(chart)}".strip()
    mean = " on average" if pair.shift_kind == "mean" and not chart.trial_count else ""
    return f"{value}{mean} ({chart.settings.percent}: {low} to {high})"


def shift_scale(chart: Chart) -> float:
    """The factor on a shift: a difference of rates is given per second, as the rates are."""
    return chart.series[0].scale if chart.trial_count else 1.0


def _unit(chart: Chart) -> str:
    return chart.y_unit if chart.trial_count else chart.axis.unit


def _where(chart: Chart, stretches: Sequence[tuple[float, float]]) -> str:
    texts = [stretch_text(chart, *each) for each in stretches[:MOST_SENTENCES]]
    parts = [text if text == EVERYWHERE else chart.axis.with_unit(text) for text in texts]
    return ", and ".join(parts + ["elsewhere"] * (len(stretches) > len(parts)))


def comparison_table(chart: Chart, comparison: "Comparison") -> Sheet:
    """A row for each pair of groups, the strongest evidence first."""
    pairs = sorted(comparison.pairs, key=lambda pair: pair.p_value)
    percent, unit, scale = chart.settings.percent, axis_title("", chart.axis.unit), shift_scale(chart)
    shifts = [(pair.shift, *(pair.shift_interval or (None, None))) for pair in pairs]
    shift, low, high = ([None if size is None else size * scale for size in part] for part in zip(*shifts, strict=True))
    overlap_low, overlap_high = zip(*(pair.overlap_interval or (None, None) for pair in pairs), strict=True)

    def where(side: int) -> list[str]:
        found = (zip(pair.intervals, pair.higher, strict=True) for pair in pairs)
        own = (
            [ends for ends, name in each if name == pair.names[side]] for pair, each in zip(pairs, found, strict=True)
        )
        return [stretches_text(chart, stretches) for stretches in own]

    columns: dict[str, Any] = {
        "first": [pair.names[0] for pair in pairs],
        "second": [pair.names[1] for pair in pairs],
        axis_title("first less second", _unit(chart)): shift,
        f"{percent} from": low,
        f"{percent} to": high,
        "adjusted p" if len(pairs) > 1 else "p": chances(pair.p_value for pair in pairs),
        "overlap": [pair.overlap for pair in pairs],
        f"{percent} low": overlap_low,
        f"{percent} high": overlap_high,
        f"first is higher{unit}": where(0),
        f"second is higher{unit}": where(1),
    }
    sheet = Sheet("comparison", "Comparison", tuple(columns), tuple(columns.values()))
    sizes = () if chart.trial_count else (f"first less second{unit}", f"{percent} from", f"{percent} to")
    return with_times(chart, sheet, positions=(f"first is higher{unit}", f"second is higher{unit}"), lengths=sizes)
