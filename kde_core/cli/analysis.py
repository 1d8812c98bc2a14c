"""One analysis, from files to standard output."""

import io
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from kde_core.cli.arguments import flag
from kde_core.cli.progress import progress
from kde_core.cli.summary import summary, with_advice
from kde_core.errors import InputError
from kde_core.figure import Figure
from kde_core.notes import Note, Question
from kde_core.reading.read import read_table
from kde_core.reading.table import Table
from kde_core.report.export import python_code, to_json, to_npz
from kde_core.report.model import Report
from kde_core.report.option import Option, Options, Settings
from kde_core.report.settings import never, reading_options
from kde_core.views.plots import require_matplotlib
from kde_core.views.registry import VIEWS
from kde_core.views.reporter import Reporter
from kde_core.wording import listing, printable

if TYPE_CHECKING:
    from concurrent.futures import Executor

SIZE = Option("size", "--size", "", "numbers", default=[160], low=30, high=1000)
DPI = Option("dpi", "--dpi", "", "number", default=300, low=30, high=2400)
JOBS = Option("jobs", "--jobs", "", "integer", default=1, low=1, high=61)  # Windows allows no more.
MOST_PIXELS = 2e8


def run(arguments: Namespace) -> None:
    """Check the arguments, read the files, and write what was asked for."""
    settings = VIEWS[arguments.command].settings(arguments.options)
    picture = _target(arguments.plot, "--plot", ".pdf", ".svg", ".png")
    plot = _plotter(arguments, picture) if picture else None
    pages, npz = _target(arguments.pages, "--pages", ".pdf"), _target(arguments.npz, "--npz", ".npz")
    if pages:
        require_matplotlib()
    with _executor(JOBS.parse(arguments.jobs)) as executor, progress() as (announce, advance):
        announce("Reading")
        sources = [sys.stdin.buffer if name == "-" else Path(name) for name in arguments.files]
        table = read_table(sources if len(sources) > 1 else sources[0], **reading_options(arguments.options))
        report = Reporter(executor).report(table, arguments.command, arguments.options, announce, advance)
        announce("Writing")
        text = _text(arguments, report, table)
        if plot:
            plot(report)
        if npz:
            npz.write_bytes(to_npz(report))
        if pages:
            announce("Drawing the pages")
            _write_pages(report, pages, advance)
    notes = _idle(arguments.options, settings.in_force(report.automatic), table)
    if arguments.table or arguments.output:  # The summary shows all notes, and JSON holds them out of sight.
        notes += [note for note in report.notes if arguments.output != "json" or note.weight == "caution"]
    for note in notes:
        heading = "Question" if isinstance(note, Question) else "Caution" if note.weight == "caution" else "Note"
        print(f"{heading}: {printable(with_advice(note))}", file=sys.stderr)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    # In pieces, so that a long text is never copied whole.
    sys.stdout.writelines(text[start : start + (1 << 20)] for start in range(0, len(text), 1 << 20))
    sys.stdout.write("\n" * (arguments.output == "json"))
    sys.stdout.flush()


def _executor(jobs: int) -> "AbstractContextManager[Executor | None]":
    if jobs == 1:
        return nullcontext()
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    # A fork would copy the locks of the thread that shows progress.
    return ProcessPoolExecutor(jobs, get_context("spawn"))


def _target(name: str | None, argument: str, *endings: str) -> Path | None:
    """The file that an argument names, checked before the work and not after it."""
    if name is None:
        return None
    target = Path(name)
    if target.suffix.lower() not in endings:
        kinds = " or ".join(filter(None, [", ".join(endings[:-1]), endings[-1]]))
        raise InputError(f"{argument} needs a file name that ends in {kinds}, not {target.name!r}.")
    target.parent.resolve(strict=True)
    return target


def _write_pages(report: Report, target: Path, advance: Callable[[float], None]) -> None:
    """The report's own figures on the first page, and then each row of its table of units."""
    from kde_core.figure.matplotlib import save_pages

    def pages() -> Iterator[tuple[str, str, Sequence[Figure]]]:
        assert report.unit_table is not None
        yield report.figures[0].heading, " ".join((report.headline, *report.findings)), report.figures
        names = report.unit_table.sheet.columns[0]
        for done, detail in enumerate(map(report.unit_table.detail, names)):
            advance(done / len(names))
            yield detail.heading, " ".join(detail.findings), detail.figures

    save_pages(pages(), target)


def _text(arguments: Namespace, report: Report, table: Table) -> str:
    if arguments.output == "json":
        return to_json(report)
    if arguments.output == "code":
        return python_code(report, [] if "-" in arguments.files else arguments.files)
    if arguments.output == "methods":
        return report.methods + "\n"
    if arguments.output == "csv" or arguments.table:
        keys = list(dict.fromkeys([*report.sheets, *(sheet.key for sheet in report.tables)]))
        key = arguments.table or ("sample" if "sample" in keys else keys[0])
        if key not in keys:
            waiting = "".join(f" It may wait for an answer: {question}" for question in report.questions[-1:])
            raise InputError(f"This result has no table {key!r}; it has {listing(keys, 20)}.{waiting}")
        return report.sheet(key).to_csv()
    return summary(report, table.suited(arguments.command).summary)


def _plotter(arguments: Namespace, target: Path) -> Callable[[Report], None]:
    """What writes the figure, once everything that can be checked beforehand has been."""
    size, dpi = SIZE.parse(arguments.size), DPI.parse(arguments.dpi)
    if len(size) > 2:
        raise InputError("--size takes a width, or a width and a height, in millimetres.")
    if target.suffix.lower() == ".png" and size[0] * size[-1] * (dpi / 25.4) ** 2 > MOST_PIXELS:
        raise InputError("The PNG would have over 200 million pixels; lower --dpi or --size.")
    require_matplotlib()
    from kde_core.figure.matplotlib import save

    def plot(report: Report) -> None:
        detail = report.detail
        figures = {figure.key: figure for figure in (*report.figures, *(detail.figures if detail else ()))}
        if arguments.figure not in figures:
            raise InputError(f"This result has no figure {arguments.figure!r}; it has {listing(list(figures))}.")
        save(figures[arguments.figure], target, **dict(zip(("width", "height"), size, strict=False)), dpi=dpi)

    return plot


def _idle(given: Options, settings: Settings, table: Table) -> list[Note]:
    """A note for each given option that the other settings leave without effect."""
    return [
        Note("idle-option", f"{flag(each.name)} has no effect with these data and settings.")
        for each in settings.declared
        if each.name in given and each.shown is not never and not each.private and each.section != "reading"
        if each.shown and not each.shown(table, settings)
    ]
