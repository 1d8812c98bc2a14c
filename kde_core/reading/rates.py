"""`kc.rate` and `kc.rates`, which also take a table of spikes."""

from dataclasses import replace
from functools import wraps
from typing import TYPE_CHECKING, Any

from kde_core.checks import as_window
from kde_core.curves import density, groups
from kde_core.curves.curve import Curve
from kde_core.errors import InputError
from kde_core.notes import Note, Question
from kde_core.objects import VectorTable, ordinary
from kde_core.units import in_seconds

if TYPE_CHECKING:
    from kde_core.reading.spikes.trials import Trials


@wraps(density.rate, assigned=("__doc__",))
def rate(trials: Any, **keywords: Any) -> Curve:
    if not (read := _read(ordinary(trials), keywords.get("window"))):
        return density.rate(trials, **keywords)
    name, *others = read.conditions
    if others:
        count = len(read.conditions)
        raise InputError(f"The data frame holds {count} conditions or units. Use rates, or choose its rows.")
    own = {"recorded": read.recorded and read.recorded[name], "blocks": read.blocks and read.blocks[name]}
    curve = density.rate(read.conditions[name], **{**own, **keywords, "window": read.window})
    dataset = replace(curve.dataset, notes=_after_reading(read, curve.dataset.notes))  # For another bandwidth.
    return replace(curve, dataset=dataset, notes=_after_reading(read, curve.notes))


@wraps(groups.rates, assigned=("__doc__",))
def rates(conditions: Any, **keywords: Any) -> groups.Groups:
    if not (read := _read(ordinary(conditions), keywords.get("window"))):
        return groups.rates(conditions, **keywords)
    own = {"recorded": read.recorded, "blocks": read.blocks}
    curves = groups.rates(read.conditions, **{**own, **keywords, "window": read.window})
    return replace(curves, notes=_after_reading(read, curves.notes))


def _after_reading(read: "Trials", notes: tuple[Note, ...]) -> tuple[Note, ...]:
    """The reader's notes and then a result's own. A rate takes none of the reader's options, so none is offered.

    A question becomes a caution. One about the unit of time is dropped, since a rate is in the data's own.
    """
    bearing = [note for note in read.notes if not (isinstance(note, Question) and note.stakes == "labels")]
    plain = [Note(note.kind, str(note), weight=note.weight, paper=note.paper) for note in bearing]
    return tuple(dict.fromkeys([*plain, *notes]))


def _read(frame: Any, window: Any) -> "Trials | None":
    """The trials of a data frame that has a row for each spike; None for anything else, such as a matrix."""
    if not isinstance(frame, VectorTable) or not all(isinstance(name, str) for name in frame.columns):
        return None
    from kde_core.reading.read import read_table

    window = as_window(in_seconds(window, "the window"))  # The reader would guess an end that is left open.
    table = read_table(frame)
    return table.trials(window=window) if table.layout == "long" else None
