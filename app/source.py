"""The user's input, which the page sends once, and the table read from it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kde_core.errors import InputError
from kde_core.reading.read import read_table
from kde_core.reading.table import Table
from kde_core.report.cache import Cache
from kde_core.report.filters import from_position
from kde_core.report.option import FOR_FILE
from kde_core.report.settings import FilterSettings, ReadingSettings, reading_options
from kde_core.views.positions import SHEET, by_name, clauses_in, names_in

Attachments = Mapping[str, str | bytes | Path]


@dataclass(frozen=True)
class Input:
    """Pasted text, or files and folders as pairs of name and content."""

    text: str = ""
    files: tuple[tuple[str, bytes | Path], ...] = ()
    tables: Cache = field(default_factory=Cache)

    @classmethod
    def from_attachments(cls, attachments: Attachments) -> "Input":
        """The attachment ``text``, or files named ``file:<position>:<name>``: two files may share a name.

        A name with slashes stands for its first folder, which is taken once.

        >>> Input.from_attachments({"file:0:a.csv": b"1"}).files
        (('a.csv', b'1'),)
        >>> Input.from_attachments({f"file:{n}:run/{n}.txt": Path(f"run/{n}.txt") for n in (0, 1)}).names
        ('run',)
        """
        files: dict[object, tuple[str, bytes | Path]] = {}
        for key, content in attachments.items():
            name, *below = key.split(":", 2)[-1].split("/")
            if isinstance(content, Path) and below:
                files[name] = name, content.parents[len(below) - 1]
            elif not isinstance(content, str):
                files[key] = name, content
        return cls(str(attachments.get("text", "")), tuple(files.values()))

    @property
    def names(self) -> tuple[str, ...]:
        """The files' names; none for a paste."""
        return tuple(name for name, _ in self.files)

    def table(self, options: Mapping[str, Any]) -> Table:
        """The table under the reading options among ``options``; it is read again only when those change."""
        keywords = reading_options(options)
        given: dict[str, Any] = {"text": self.text}
        if self.files:
            given = {"source": list(self.files) if len(self.files) > 1 else self.files[0]}
        return self.tables.get("table", keywords, lambda: read_table(**given, **keywords), keep=1)

    def positions(self, view: str, options: Mapping[str, Any]) -> dict[str, str]:
        """The names in the table by position. Sheets count as before one was picked, which is how a link meets them."""
        names = {place: name for place, name in self._names(view, options).items() if not place.startswith(SHEET)}
        with suppress(InputError):
            names |= {at: name for at, name in self._names(view, _unpicked(options)).items() if at.startswith(SHEET)}
        return names | clauses_in(self.table(options), view, FilterSettings(options, lenient=True).where or ())

    def named(self, view: str, options: Mapping[str, Any]) -> dict[str, Any]:
        """A link's options with names for positions: files and sheets first, since the columns depend on them."""
        corrections = {key: value for key, value in options.items() if ReadingSettings.declaration(key)}
        corrections = by_name(corrections, lambda: self._names(view, _unpicked(options)))
        named = by_name(options, lambda: self.positions(view, corrections))
        if where := FilterSettings(options, lenient=True).where:
            named["where"] = [from_position(clause, self.table(corrections).filter_columns(view)) for clause in where]
        return named

    def _names(self, view: str, options: Mapping[str, Any]) -> dict[str, str]:
        key = [view, reading_options(options)]
        return self.tables.get("names", key, lambda: names_in(self.table(options).suited(view)), keep=16)

    def reading(self, view: str, options: Mapping[str, Any]) -> dict[str, Any]:
        """How a view reads the table, in a line and a preview, and the view that suits it best."""

        file = options.get("file", "")

        def describe() -> dict[str, Any]:
            table = self.table(options)
            suited = table.suited(view)
            shown = suited.only(file) if file and file in [part.name for part in table.parts] else suited
            return {"summary": suited.summary, "preview": shown.preview(), "view": table.view}

        return self.tables.get("reading", [view, file, reading_options(options)], describe)


def _unpicked(options: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in options.items() if key != SHEET and FOR_FILE not in key}
