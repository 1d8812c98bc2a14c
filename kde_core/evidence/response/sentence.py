"""A response in words, for the Rate and Population views alike."""

from collections.abc import Sequence

from kde_core.wording import number

FIRST_CHANGES = {1: "Rise", -1: "Fall"}
_VERBS = {1: "rises", -1: "falls"}


def change_text(baseline: float, changes: Sequence[tuple[int, float]], unit: str, when: str) -> str:
    """The size and direction of the first change, and of the first one the other way if there is any.

    Args:
        changes: The sign and the mean rate of each stretch that differs from the baseline, in order.

    >>> change_text(20, [(-1, 2.04), (1, 41.5)], "spikes/s", "after 0.05 s")
    'rate falls from 20 to 2.04 spikes/s after 0.05 s, then rises to 41.5'
    """
    sign, rate = changes[0]
    text = f"rate {_VERBS[sign]} from {number(baseline, 3)} to {number(rate, 3)} {unit} {when}"
    if (later := next((own for side, own in changes if side != sign), None)) is not None:
        text += f", then {_VERBS[-sign]} to {number(later, 3)}"
    return text


def latency_text(latency: float | None, limits: tuple[float, float], level: float, unit: str) -> str:
    """When a response begins; without a latency, only that this is not clear.

    >>> latency_text(0.0512, (0.0431, 0.0555), 0.95, "s")
    'after 0.0512 s (95%: 0.0431 to 0.0555)'
    """
    if latency is None:
        return "with no clear latency"
    time = f"{number(latency, 3)} {unit}".strip()
    return f"after {time} ({number(100 * level)}%: {number(limits[0], 3)} to {number(limits[1], 3)})"
