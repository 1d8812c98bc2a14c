"""Draws what a link to the page opens, with the page's own reports and the Matplotlib back end."""

import importlib
import io
import re
from dataclasses import dataclass
from functools import cache

from kde_core.examples import EXAMPLES
from kde_core.figure.matplotlib import save
from kde_core.reading.read import read_table
from kde_core.report.cache import Cache
from kde_core.report.model import Report
from kde_core.report.settings import reading_options
from kde_core.views.links import from_link, read_link
from kde_core.views.reporter import Reporter
from kde_core.wording import typeset

WIDTH, HEIGHT = 112, 84  # In millimetres. Letters have a fixed size, which this keeps legible on a phone.
IMAGE_DPI = 150  # Only heat maps and large rasters are pixels.
COORDINATES = re.compile(r' (?:d|x|y)="[^"]*"')


@dataclass(frozen=True)
class Drawing:
    """A figure as SVG, its description for those who cannot see it, and the finding that the page prints above it."""

    svg: bytes
    description: str
    finding: str


@cache
def drawn(fragment: str, key: str | None) -> Drawing:
    """The figure with that key, or else the first."""
    report = _report(fragment)
    detail = report.detail
    figures = {figure.key: figure for figure in (*report.figures, *(detail.figures if detail else ()))}
    figure = figures[key] if key else report.figures[0]
    text = io.StringIO()
    save(figure, text, width=WIDTH, height=HEIGHT, dpi=IMAGE_DPI)
    finding = typeset(report.findings[0]) if report.findings and not key else ""
    return Drawing(_shortened(text.getvalue()).encode(), figure.summary, finding)


@cache
def _report(fragment: str) -> Report:
    if read_link(fragment)["view"] == "learn":
        return _lesson_report(fragment)
    link = from_link(fragment)
    example = EXAMPLES[link["example"]]
    source = list(example.files) or (example.name, example.text.encode())
    table = read_table(source, **reading_options(link["options"]))
    return Reporter().report(table, link["view"], link["options"])


def _lesson_report(fragment: str) -> Report:
    # The lessons are among the page's sources, which only the build's own process can import.
    learn = importlib.import_module("app.learn")
    link = learn.from_link(fragment)
    report: Report = learn.report(link["lesson"], link["options"], Cache())
    return report


def _shortened(svg: str) -> str:
    """The same picture in about half the bytes, with fewer spaces, fonts and decimals."""
    svg = re.sub(r"\s*\n\s*", " ", svg)
    svg = re.sub(r"font-family: [^;\"]*", "font-family: 'DejaVu Sans', Verdana, sans-serif", svg)
    return COORDINATES.sub(lambda attribute: _shortened_coordinates(attribute[0]), svg)


def _shortened_coordinates(attribute: str) -> str:
    attribute = re.sub(r"(\.\d\d)\d+", r"\1", attribute)
    return re.sub(r" ?([MLC]) ", r"\1", attribute)
