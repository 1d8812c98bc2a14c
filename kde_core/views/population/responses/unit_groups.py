"""Groups of units, in sentences and in a table."""

from kde_core.axis import axis_title
from kde_core.recordings.population.unit_groups import UnitGroups, UnitPair
from kde_core.report.sheet import Sheet, chances
from kde_core.wording import estimate_texts, p_text

_MOST_SENTENCES = 3


def group_findings(groups: UnitGroups, rate_unit: str) -> list[str]:
    """A sentence for each of the clearest pairs."""
    if not groups.pairs:
        return ["The groups of units were not compared: two of them must have at least two units each."]
    clearest = sorted(groups.pairs, key=lambda pair: pair.p_value)[:_MOST_SENTENCES]
    return [_sentence(pair, groups.level, rate_unit) for pair in clearest]


def _sentence(pair: UnitPair, level: float, rate_unit: str) -> str:
    (first, second), (low, high) = pair.names, pair.shift_interval
    if pair.shift < 0:
        first, second, low, high = second, first, -high, -low
    shift, *ends = estimate_texts(abs(pair.shift), low, high)
    size = f"{shift} {rate_unit} ({100 * level:g}%: {ends[0]} to {ends[1]})"
    evidence = f"{p_text(pair.p_value)}, across {pair.unit}s"
    if pair.p_value <= 1 - level:
        return f"The mean evoked rate is higher in {first} than in {second} by {size}; {evidence}."
    return f"No difference in mean evoked rate is established: {first} less {second} is {size}; {evidence}."


def group_sheets(groups: UnitGroups, title: str, unit: str, rate_unit: str, *, tested: bool) -> tuple[Sheet, ...]:
    """What each group is like, and once they are ``tested``, how each two differ."""
    headings = {
        "group": title,
        "units": "Units",
        **({"responsive": "Responsive"} if tested else {}),
        "baseline": axis_title("Mean baseline", rate_unit),
        "evoked_rate": axis_title("Mean evoked rate", rate_unit),
        "latency": axis_title("Median latency", unit),
        "selectivity": "Median selectivity",
    }
    columns = tuple(groups.table[name] for name in headings)
    summary = Sheet("unit_groups", "Groups of units", tuple(headings.values()), columns)
    if not (tested and groups.pairs):
        return (summary,)
    header = ("First", "Second", axis_title("Difference in evoked rate", rate_unit), "Low", "High", "p", "Across")
    p_values = chances(pair.p_value for pair in groups.pairs)
    rows = [
        (*pair.names, pair.shift, *pair.shift_interval, p_value, f"{pair.unit}s")
        for pair, p_value in zip(groups.pairs, p_values, strict=True)
    ]
    return summary, Sheet.from_rows("unit_pairs", "Differences between groups of units", header, rows)
