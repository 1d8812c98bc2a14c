"""Which spikes belong to one unit, and which trains are events and no units."""

import re
from collections.abc import Sequence

import numpy as np

from kde_core.groups import name_of
from kde_core.notes import Note
from kde_core.reading.cells.accounts import listed, quoted
from kde_core.reading.cells.columns import Column, label_column, stem_of
from kde_core.reading.cells.raw_table import encoded
from kde_core.reading.recordings.holdings import check_units

SESSION = re.compile(r"(?:session|subject|participant|animal|mouse|rat|monkey|recording|file) ?(?:id|no|num\w*|name)?")
SITE = re.compile(
    rf"(?:ch|chan|channel|electrode|tetrode|tt|shank|probe|array|site|well) ?(?:id|no|num\w*|name|index|group)?"
    rf"|{SESSION.pattern}"
)
UNIT_WORD = re.compile(r"neuron|unit|cell|channel|clu|spike|spk|\bsig ?\d|\b[ms]ua?\b")
EVENT_WORD = re.compile(r"event|evt|stim|onset|trig|ttl|strobe|reward|lick|\b(?:cue|start|stop|tone|flash|laser)")


def with_sites(names: Column, columns: Sequence[Column]) -> tuple[Column, bool] | None:
    """The units' column joined with those of electrodes or sessions that part them, and whether that is called for.

    It is if the units' numbers start again in each. They do not where a column gives each spike's peak channel.
    """
    labels, places = names.levels()
    parting, start_again = list[str](), False
    for column in (each for each in columns if each is not names and SITE.fullmatch(each.stem)):
        sites, own = column.levels()
        known = (places >= 0) & (own >= 0)
        pairs, joined = np.unique(own[known].astype(np.int64) * len(labels) + places[known], return_inverse=True)
        site, unit = np.divmod(pairs, len(labels) or 1)
        if (shared := np.bincount(unit).max(initial=0)) > 1:
            check_units(len(pairs))
            labels = [name_of((sites[one], labels[other])) for one, other in zip(site, unit, strict=True)]
            places = np.full(len(places), -1)
            places[known] = joined
            parting.insert(0, column.name)
            start_again |= bool(2 * shared > len(sites))
    if not parting:
        return None
    cells = encoded(np.array([*labels, ""]))
    name = name_of((*parting, names.name))
    return label_column(name, cells.numbers[places], cells.codes[places], cells.words), start_again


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
