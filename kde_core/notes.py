"""Notes: the sentences in which a result says what was decided for the user."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, Self, SupportsFloat

from kde_core.wording import count_of

Weight = Literal["remark", "caution"]


class Note(str):
    """A sentence for people, with its facts for programs. Nothing but the screen ever reads its words.

    Attributes:
        kind: What it is about, such as "missing" or "point-mass".
        weight: "caution" if the result is not to be used before it has been read; else "remark".
        remedy: Options that would mend the matter; ``action`` says in a few words what they do.
        answers: For a question, the options that each answer sets, by the answer's words.
        paper: What was done to the data, as a sentence for the methods paragraph; empty if nothing was.

    >>> note = Note("bound", "No value is negative.", action="Bound at 0", remedy={"bounds": (0, None)})
    >>> note.about("left"), note.about("left").remedy
    ('left: No value is negative.', {'bounds': (0, None)})
    """

    kind: str
    weight: Weight
    action: str
    remedy: Mapping[str, object]
    answers: Mapping[str, Mapping[str, object]]
    paper: str

    def __new__(
        cls,
        kind: str,
        text: str,
        *,
        weight: Weight = "remark",
        action: str = "",
        remedy: Mapping[str, object] | None = None,
        answers: Mapping[str, Mapping[str, object]] | None = None,
        paper: str = "",
    ) -> Self:
        note = super().__new__(cls, text)
        note.kind, note.weight, note.action, note.remedy = kind, weight, action, dict(remedy or {})
        note.answers, note.paper = dict(answers or {}), paper
        return note

    def __getnewargs__(self) -> tuple[str, str]:  # type: ignore[override]
        return self.kind, str(self)

    def about(self, name: str) -> "Note":
        """The same note, after the name of the group or file that it concerns."""
        return self._with(text=f"{name}: {self}", paper=self.paper and f"{name}: {self.paper}")

    def offering(self, action: str = "", remedy: Mapping[str, object] | None = None) -> "Note":
        """The same note with another remedy, or with none."""
        return self._with(action=action if remedy else "", remedy=remedy)

    def translated(self, change: Callable[[Mapping[str, Any]], Mapping[str, object]]) -> "Note":
        """The same note with its remedy and each answer changed. Those that become empty are dropped."""
        answers = {words: changed for words, options in self.answers.items() if (changed := change(options))}
        return self.offering(self.action, self.remedy and change(self.remedy))._with(answers=answers)

    def _with(self, **changes: Any) -> "Note":
        return Note(**{"text": str(self), **vars(self), **changes})


def left_out(kind: str, what: str, weight: Weight = "remark") -> Note:
    """The note, for the screen and for a paper, that something was not used."""
    return Note(kind, f"Left out {what}.", weight=weight, paper=f"The analysis left out {what}.")


def missing_notes(count: SupportsFloat) -> list[Note]:
    """The note on values left out as missing; none if there were none."""
    what = count_of(count, "missing value")
    return [Note("missing", f"Left out {what} (NaN).", paper=f"The analysis left out {what}.")] if float(count) else []


def on_paper(notes: Iterable[Note]) -> list[str]:
    """The sentences that these notes add to a methods paragraph, each once."""
    return list(dict.fromkeys(note.paper for note in notes if note.paper))
