"""Notes: the sentences in which a result says what was decided for the user."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, Self, SupportsFloat

from kde_core.wording import count_of

NoteKind = Literal[
    # How a file was read.
    "dialect",  # Its separator, decimal mark or header.
    "layout",  # Where its table lies, and how that is arranged.
    "sheets",  # Its other sheets or variables, and what a sheet does not show.
    "roles",  # What its columns mean.
    "unit",
    "axis",  # The range of the values, and whether they are dates or go round a circle.
    "circle",  # They may go round a circle, and were taken as a line.
    # What was not used.
    "missing",
    "left-out",
    "failure",  # A group that allowed no estimate.
    # Trials.
    "trials",
    "uncounted-trials",  # Their number is not known.
    "clock",
    "window",
    "exposure",  # Times at which nothing was recorded.
    "overlap",  # Neighbouring trials hold the same events.
    "drift",
    # What the values are like.
    "few",
    "duplicates",
    "rounding",
    "point-mass",
    "shares",
    "censored",
    "weights",
    "outliers",
    "collinear",
    "bound",  # They may end at a bound that was not given.
    "jumps",
    # The estimate and its tests.
    "bandwidth",
    "flat",
    "rival",  # Another bandwidth is nearly as good.
    "band",
    "response",
    "untested",
    # Options.
    "offer",  # One that may help.
    "idle-option",  # One that had no effect.
]
"""All that a note can be about."""
Weight = Literal["remark", "caution"]
Stakes = Literal["findings", "perhaps", "labels"]
Topic = Literal["peaks", "comparison", "response", "population", "tuning"]
"""The pages of the manual that explain findings."""
Remedy = Mapping[str, Any]
"""Options by name, as the reader's functions or a view take them."""


class Note(str):
    """A sentence for people, with its facts for programs. Nothing but the screen ever reads its words.

    Attributes:
        kind: What it is about.
        weight: "caution" if the result is not to be used before it has been read; else "remark".
        remedy: Options that would mend the matter; ``action`` says in a few words what they do.
        answers: Where there are several ways on, the options of each, by its words.
        paper: What was done to the data, as a sentence for the methods paragraph; empty if nothing was.

    >>> note = Note("bound", "No value is negative.", action="Bound at 0", remedy={"bounds": (0, None)})
    >>> note.about("left"), note.about("left").remedy
    ('left: No value is negative.', {'bounds': (0, None)})
    """

    kind: NoteKind
    weight: Weight
    action: str
    remedy: Remedy
    answers: Mapping[str, Remedy]
    paper: str

    def __new__(
        cls,
        kind: NoteKind,
        text: str,
        *,
        weight: Weight = "remark",
        action: str = "",
        remedy: Remedy | None = None,
        answers: Mapping[str, Remedy] | None = None,
        paper: str = "",
    ) -> Self:
        note = super().__new__(cls, text)
        note.kind, note.weight, note.action, note.remedy = kind, weight, action, dict(remedy or {})
        note.answers, note.paper = dict(answers or {}), paper
        return note

    def __reduce__(self) -> tuple[Any, ...]:
        return str.__new__, (type(self), str(self)), vars(self)

    def about(self, name: str) -> Self:
        """The same note, after the name of the group or file that it concerns."""
        return self._with(f"{name}: {self}", paper=self.paper and f"{name}: {self.paper}")

    def offering(self, action: str = "", remedy: Remedy | None = None) -> Self:
        """The same note with another remedy, or with none."""
        return self._with(self, action=action if remedy else "", remedy=dict(remedy or {}))

    def translated(self, change: Callable[[Remedy], Remedy]) -> Self:
        """The same note with its remedy and each answer changed. Those that become empty are dropped."""
        answers = {words: changed for words, options in self.answers.items() if (changed := change(options))}
        return self.offering(self.action, self.remedy and change(self.remedy))._with(self, answers=answers)

    def _with(self, text: str, **changes: Any) -> Self:
        note = str.__new__(type(self), text)
        vars(note).update(vars(self), **changes)
        return note


class Question(Note):
    """A matter that the data leave open. Each of the ``answers`` settles it, and the first was taken meanwhile.

    Of two answers, the other is also the ``remedy``.

    Attributes:
        stakes: What rests on the answer. "findings" are held back until it is given. "perhaps" holds them back only
            if another answer leads to another conclusion, and otherwise nothing is asked. "labels" holds back
            nothing, since only the unit of the results is open.

    >>> Question("roles", "Does “n” count?", {"No": {"counts": False}, "Yes": {"counts": "n"}}).weight
    'caution'
    """

    stakes: Stakes

    def __new__(
        cls, kind: NoteKind, text: str, answers: Mapping[str, Any], stakes: Stakes = "findings", paper: str = ""
    ) -> Self:
        other = list(answers.values())[1] if len(answers) == 2 else None
        question = super().__new__(cls, kind, text, weight="caution", remedy=other, answers=answers, paper=paper)
        question.stakes = stakes
        return question

    def as_remark(self) -> Note:
        """The question as a remark that offers the other answers, once none of them changes the conclusion."""
        others = dict(list(self.answers.items())[1:])
        text = f"{self} The conclusion is the same either way."
        return Note(self.kind, text, remedy=self.remedy, answers=others, paper=self.paper)


class Finding(str):
    """A sentence on what the data support, with the ``topic`` of the manual that explains it."""

    topic: Topic

    def __new__(cls, topic: Topic, text: str) -> Self:
        finding = super().__new__(cls, text)
        finding.topic = topic
        return finding

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.topic, str(self))


def findings_on(topic: Topic, sentences: Iterable[str]) -> tuple[Finding, ...]:
    """Sentences as findings on one topic."""
    return tuple(Finding(topic, sentence) for sentence in sentences)


def left_out(kind: NoteKind, what: str, weight: Weight = "remark") -> Note:
    """The note, for the screen and for a paper, that something was not used."""
    return Note(kind, f"Left out {what}.", weight=weight, paper=f"The analysis left out {what}.")


def missing_notes(count: SupportsFloat) -> list[Note]:
    """The note on values left out as missing; none if there were none."""
    what = count_of(count, "missing value")
    return [Note("missing", f"Left out {what} (NaN).", paper=f"The analysis left out {what}.")] if float(count) else []


def on_paper(notes: Iterable[Note]) -> list[str]:
    """The sentences that these notes add to a methods paragraph, each once."""
    return list(dict.fromkeys(note.paper for note in notes if note.paper))
