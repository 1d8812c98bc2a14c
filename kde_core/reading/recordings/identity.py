"""Which trains are events and no units, and notes on how units were told apart."""

import re
from collections.abc import Sequence

from kde_core.notes import Note
from kde_core.reading.cells.accounts import listed, quoted
from kde_core.reading.cells.columns import Column, stem_of

UNIT_WORD = re.compile(r"neuron|unit|cell|channel|clu|spike|spk|\bsig ?\d|\b[ms]ua?\b")
EVENT_WORD = re.compile(r"event|evt|stim|onset|trig|ttl|strobe|reward|lick|\b(?:cue|start|stop|tone|flash|laser)")


def sites_note(taken: Column, other: Column) -> Note:
    """Says which of two ways to name the units was taken, and offers the other."""
    text = f"Units were told apart by {quoted(taken.name)}. Check that each is one neuron."
    return Note("units", text, weight="caution").offering(f"Use {quoted(other.name)}", {"neuron": other.name})


def event_names(names: Sequence[str]) -> list[str]:
    """The trains that are named as events are; and if most are named as units, all the others."""
    others = [name for name in names if not UNIT_WORD.search(stem_of(name))]
    events = [name for name in others if 2 * len(others) < len(names) or EVENT_WORD.search(stem_of(name))]
    return events if len(events) < len(names) else []


def events_note(names: Sequence[str]) -> list[Note]:
    """Says which trains were taken for events."""
    return [Note("units", f"Read as events, not as units: {listed(names)}.")] if names else []
