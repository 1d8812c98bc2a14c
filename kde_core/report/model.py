"""The report that the page and the command line both show."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from kde_core.errors import InputError
from kde_core.figure import Figure
from kde_core.figure.json import figure_json
from kde_core.notes import Finding, Note, Question
from kde_core.reading.cells.accounts import Choice
from kde_core.report.sheet import Sheet
from kde_core.wording import typeset


class OpenChoiceError(InputError):
    """Bad input that another of the ``choices`` may mend, so that the form still offers them."""

    def __init__(self, message: str, choices: tuple[Choice, ...] = ()) -> None:
        super().__init__(message)
        self.choices = choices


@dataclass(frozen=True)
class Fact:
    """One labelled figure of the answer. The page sets "minor" ones small, and its slider moves the "bandwidth"."""

    label: str
    text: str
    role: Literal["bandwidth", "major", "minor"] = "major"


@dataclass(frozen=True)
class DrawnGroup:
    """A group's name in the data, the label under which it is drawn, and the number of its colour in the palette."""

    name: str
    label: str
    color: int


@dataclass(frozen=True)
class Slider:
    """The bandwidth in use, the one that the selector chose, and a range worth exploring on a log scale.

    Attributes:
        unit: The unit in which the page shows a bandwidth, and takes a typed one.
        unit_size: Its length in the data's unit, which all the numbers here are in: 60 for minutes among seconds.
    """

    value: float
    optimal: float | None
    low: float
    high: float
    unit: str = ""
    unit_size: float = 1.0


@dataclass(frozen=True)
class Download:
    """A sheet that is made only when it is asked for."""

    title: str
    make: Callable[[], Sheet]


@dataclass(frozen=True, eq=False)
class Detail:
    """What is shown about one row of a table of units. Its figures' keys differ from those of the report."""

    name: str
    heading: str
    findings: tuple[str, ...]
    figures: tuple[Figure, ...]

    def to_json(self) -> dict[str, Any]:
        """All of it, for the page."""
        findings = [typeset(finding) for finding in self.findings]
        return {**vars(self), "findings": findings, "figures": [figure_json(figure) for figure in self.figures]}


@dataclass(frozen=True, eq=False)
class UnitTable:
    """A sortable table of units, one of which is shown in detail.

    Attributes:
        sheet: Its first column names the rows. Those of an image in the main figure bear the same names.
        option: The option that holds the name of the ``chosen`` row. Nothing but the detail may depend on it.
        detail: Makes the detail of the row with a name.
    """

    sheet: Sheet
    option: str
    chosen: str
    detail: Callable[[str], Detail]

    def to_json(self) -> dict[str, Any]:
        """Every row, with what sorts them."""
        return {**self.sheet.to_json(count=len(self.sheet)), "ranks": self.sheet.ranks(), "option": self.option}


@dataclass(frozen=True, eq=False)
class Report:
    """Everything that is shown about one analysis.

    Attributes:
        headline: The answer in one sentence.
        findings: What the data support, in plain sentences.
        conclusion: The same as plain values without their numbers, to tell whether two readings agree. It is None if
            nothing was concluded.
        notes: Their remedies are changes to ``options``.
        figures: The main figure first.
        groups: Those that the main figure draws, in its order.
        tables: Small tables that are always shown.
        sheets: Large tables by key, the data sheet first.
        automatic: The values taken for options that were left open.
        choices: The corrections that the reader offers for this view.
        methods: A paragraph for a paper, with its references.
        code: Makes Python code that reproduces the result, in which ``kc`` and ``table`` are already defined.
        results: Makes the view's part of the exported JSON; arrays may stand in it.
        arrays: Makes the arrays of an .npz file, if the view has one.
        provisional: Whether a slow part was left out, so that the rest can be shown while it is made.
        options: The value of every option of the ``view``. The reporter fills in both.
    """

    headline: str
    facts: tuple[Fact, ...]
    notes: tuple[Note, ...]
    figures: tuple[Figure, ...]
    methods: str
    code: Callable[[], str]
    results: Callable[[], dict[str, Any]]
    findings: tuple[Finding, ...] = ()
    groups: tuple[DrawnGroup, ...] = ()
    conclusion: object = None
    tables: tuple[Sheet, ...] = ()
    sheets: Mapping[str, Download] = field(default_factory=dict)
    slider: Slider | None = None
    automatic: Mapping[str, Any] = field(default_factory=dict)
    choices: tuple[Choice, ...] = ()
    unit_table: UnitTable | None = None
    arrays: Callable[[], dict[str, Any]] | None = None
    provisional: bool = False
    view: str = ""
    options: Mapping[str, Any] = field(default_factory=dict)

    def sheet(self, key: str) -> Sheet:
        """One of ``tables`` or ``sheets``, whole."""
        return self.sheets[key].make() if key in self.sheets else {table.key: table for table in self.tables}[key]

    @property
    def questions(self) -> list[Question]:
        """The notes that are open questions."""
        return [note for note in self.notes if isinstance(note, Question)]

    @property
    def detail(self) -> Detail | None:
        """That of the table of units's chosen row."""
        return self.unit_table.detail(self.unit_table.chosen) if self.unit_table else None

    def to_json(self) -> dict[str, Any]:
        """What the page shows at once. It stays small however large the data are."""
        return {
            "view": self.view,
            "headline": self.headline,
            "findings": [typeset(finding) for finding in self.findings],
            "topics": [finding.topic for finding in self.findings],
            "groups": [asdict(group) for group in self.groups],
            "facts": [{**vars(fact), "text": typeset(fact.text)} for fact in self.facts],
            "slider": self.slider and asdict(self.slider),
            "questions": [{"text": str(note), **vars(note)} for note in self.questions],
            "notes": [{"text": str(note), **vars(note)} for note in self.notes if not isinstance(note, Question)],
            "figures": [figure_json(figure) for figure in self.figures],
            "tables": [table.to_json(count=50) for table in self.tables],
            "sheets": [{"key": key, "title": sheet.title} for key, sheet in self.sheets.items()],
            "unit_table": self.unit_table and self.unit_table.to_json(),
            "detail": (detail := self.detail) and detail.to_json(),
            "arrays": self.arrays is not None,
            "provisional": self.provisional,
            "automatic": dict(self.automatic),
            "methods": self.methods,
        }
