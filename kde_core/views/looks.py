"""How the user wants groups to look: their colours, their names and their order. No number depends on these."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from kde_core.errors import InputError
from kde_core.figure import Figure
from kde_core.notes import Note
from kde_core.reading.cells.accounts import quoted
from kde_core.report.model import DrawnGroup
from kde_core.report.option import option
from kde_core.report.settings import ViewSettings
from kde_core.wording import listing

Member = TypeVar("Member")
_COLOR = re.compile(r"#[0-9a-fA-F]{6}")
_look = partial(option, kind="choices", section="hidden", private=True)


class LookSettings(ViewSettings):
    """The looks of groups, each by the name that it has in the data."""

    colors: list[str] | None = _look(
        "Colours of groups", "A group's colour, as NAME=#rrggbb. Repeat it for each group.", repeated="color"
    )
    rename: list[str] | None = _look(
        "Names of groups", "Another name for a group, as OLD=NEW. Repeat it for each group.", repeated="rename"
    )
    group_order: list[str] | None = _look(
        "Order of groups", "The groups to draw first, by their names in the data. The others follow."
    )


@dataclass(frozen=True)
class Looks:
    """The looks of the groups of one report.

    Attributes:
        groups: In the order in which they are drawn.
        chosen_colors: The colours that replace those of the palette, by their number there.
        notes: What was asked for in vain.
    """

    groups: tuple[DrawnGroup, ...]
    chosen_colors: Mapping[int, str]
    notes: tuple[Note, ...]

    @property
    def labels(self) -> dict[str, str]:
        """Each group's name as it is drawn, by its name in the data."""
        return {group.name: group.label for group in self.groups}

    def arranged(self, members: Mapping[str, Member]) -> dict[str, Member]:
        """What belongs to each group, in the drawn order and under the drawn names."""
        return {group.label: members[group.name] for group in self.groups}

    def painted(self, figure: Figure) -> Figure:
        """A figure whose colours stand for the groups, with the chosen ones."""
        return replace(figure, colors=self.chosen_colors)

    def explained(self, methods: str) -> str:
        """A methods paragraph, which names groups as the data do, with a last sentence on their new names."""
        renamed = [f"{group.name} as {quoted(group.label)}" for group in self.groups if group.label != group.name]
        if not renamed:
            return methods
        paragraph, gap, references = methods.partition("\n\n")
        return f"{paragraph} The figure shows {listing(renamed, len(renamed))}.{gap}{references}"


def looks_of(colors: Mapping[str, int], settings: LookSettings, undrawn: Collection[str] = ()) -> Looks:
    """The looks of the groups that have these colours of the palette, and this order unless another was chosen.

    >>> looks = looks_of({"a": 0, "b=1": 1}, LookSettings({"rename": "b=1=Sham", "group_order": "b=1"}))
    >>> looks.arranged({"a": 10, "b=1": 20})
    {'Sham': 20, 'a': 10}
    """
    known = [*colors, *undrawn]
    first = settings.group_order or []
    chosen = _colors_by_group(settings.colors or ())
    wanted = _labels_by_group(settings.rename or (), known)
    labels, clashing = _distinct_labels(known, {name: wanted[name] for name in colors if name in wanted})
    notes = []
    if absent := [name for name in dict.fromkeys([*chosen, *wanted, *first]) if name not in known]:
        text = f"No group is called {_listed(absent)}, so the colour, name or place given for that had no effect."
        notes.append(Note("idle-option", text))
    if clashing:
        text = f"Two groups cannot share a name, so renaming {_listed(clashing)} had no effect."
        notes.append(Note("idle-option", text))
    order = dict.fromkeys([*(name for name in first if name in colors), *colors])
    return Looks(
        groups=tuple(DrawnGroup(name, labels[name], colors[name]) for name in order),
        chosen_colors={colors[name]: color for name, color in chosen.items() if name in colors},
        notes=tuple(notes),
    )


def _listed(names: Sequence[str]) -> str:
    return listing([quoted(name) for name in names])


def _colors_by_group(entries: Sequence[str]) -> dict[str, str]:
    """A colour holds no equals sign, so the last one ends the name."""
    colors = {}
    for entry in entries:
        name, sign, color = entry.rpartition("=")
        if not sign or not _COLOR.fullmatch(color):
            raise InputError(f"Write a group's colour like control=#0072b2, not {entry[:40]!r}.")
        colors[name] = color.lower()
    return colors


def _labels_by_group(entries: Sequence[str], known: Collection[str]) -> dict[str, str]:
    """Both names may hold equals signs, so the longest known name with which an entry begins is the old one."""
    labels = {}
    for entry in entries:
        if "=" not in entry:
            raise InputError(f"Write a group's new name like ctl=Control, not {entry[:40]!r}.")
        fitting = (name for name in known if entry.startswith(f"{name}="))
        name = max(fitting, key=len, default=entry.partition("=")[0])
        labels[name] = entry[len(name) + 1 :].strip() or name
    return labels


def _distinct_labels(known: Sequence[str], wanted: Mapping[str, str]) -> tuple[dict[str, str], list[str]]:
    """Each group's label, and the groups that keep their name because they would share the new one."""
    labels = {name: wanted.get(name, name) for name in known}
    refused: list[str] = []
    while True:
        uses = Counter(labels.values())
        clashing = [name for name, label in labels.items() if label != name and uses[label] > 1]
        if not clashing:
            return labels, refused
        refused += clashing
        labels |= {name: name for name in clashing}
