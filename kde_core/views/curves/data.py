"""What a table holds for a density or a rate, behind one face."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import kde_core as kc
from kde_core.errors import InputError
from kde_core.reading import SECONDS, Choice, Table
from kde_core.report.cache import Cache
from kde_core.report.option import Options
from kde_core.wording import density_label

UNIT_SYMBOLS = {"us": "\N{MICRO SIGN}s"}


@dataclass(frozen=True, eq=False)
class Subject:
    """Named groups of values or of trials, with the keywords that every estimate of them takes.

    Attributes:
        key: Plain values that identify the data and the keywords, for caches.
        reading: The keywords of ``Table.samples`` or ``Table.trials`` that give these data again.
        keywords: The window of a rate, or the bounds and axis of a density.
        companions: Weights or counts, by keyword and then by group.
        scale: What turns events per unit of time into events per second; 1 for a density.
    """

    key: object
    rate: bool
    data: Mapping[str, Any]
    reading: Options
    keywords: Options
    unit: str
    x_label: str
    y_label: str
    notes: tuple[str, ...]
    choices: tuple[Choice, ...]
    automatic: Options
    companions: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    scale: float = 1.0

    @property
    def width_unit(self) -> str:
        """The unit of bandwidths and bin widths."""
        return "decades" if self.keywords.get("log") else self.unit

    def curve(self, name: str, **smoothing: Any) -> kc.Curve:
        """The estimate for one group."""
        estimate: Any = kc.rate if self.rate else kc.density
        curve: kc.Curve = estimate(self.data[name], **self._keywords_of(name), **smoothing)
        return curve

    def groups(self, **smoothing: Any) -> kc.Groups:
        """The estimates for all groups."""
        estimate: Any = kc.rates if self.rate else kc.densities
        groups: kc.Groups = estimate(self.data, **self.keywords, **self.companions, **smoothing)
        return groups

    def histogram(self, name: str, width: float | None) -> kc.Histogram:
        """The histogram of one group, at the optimal width unless one is given."""
        estimate: Any = kc.psth if self.rate else kc.histogram
        histogram: kc.Histogram = estimate(self.data[name], **self._keywords_of(name), width=width or "shimazaki")
        return histogram

    def _keywords_of(self, name: str) -> dict[str, Any]:
        return {**self.keywords, **{keyword: groups[name] for keyword, groups in self.companions.items()}}


def density_subject(table: Table, options: Options, cache: Cache) -> Subject:
    """The samples that the options pick from a table."""
    wanted = {name: options[name] for name in ("group", "weights", "counts")} | {"column": _only(options["column"])}
    samples = cache.get("samples", wanted, lambda: table.samples(**wanted), keep=1)
    keywords = {"bounds": options["bounds"] and tuple(options["bounds"]), "log": options["log"]}
    column = samples.options.get("column")
    return Subject(
        key=(wanted, keywords),
        rate=False,
        data=samples.values,
        reading=samples.options,
        keywords=keywords,
        companions={name: groups for name in ("weights", "counts") if (groups := getattr(samples, name))},
        unit=samples.unit,
        x_label=_sentence_case(samples.label or "value"),
        y_label=density_label(options["log"], samples.unit),
        notes=samples.notes,
        choices=samples.choices,
        automatic={**samples.options, "column": [column] if isinstance(column, str) else column},
    )


def rate_subject(table: Table, options: Options, cache: Cache) -> Subject:
    """The trials that the options pick from a table."""
    wanted = {name: options[name] for name in ("trial", "group", "period", "window")}
    wanted["unit"] = options["unit"] or ("samples" if options["sampling_rate"] else None)
    wanted |= {"column": _only(options["column"]), "onsets": options["onset_column"] or options["onsets"]}
    wanted["times"] = _number_or_name(options["times"])
    trials = cache.get("trials", (wanted, options["trial_count"]), lambda: _trials(table, wanted, options), keep=1)
    unit, notes = UNIT_SYMBOLS.get(trials.unit, trials.unit), list[str](trials.notes)
    seconds = SECONDS.get(trials.unit) or (options["sampling_rate"] and 1 / options["sampling_rate"])
    if not seconds:
        notes.append(f"Rates are per unit of the times ({unit}). For events per second, give a sampling rate.")
    window = tuple(map(float, trials.window))
    onsets = trials.options.get("onsets")
    return Subject(
        key=(wanted, options["trial_count"]),
        rate=True,
        data=trials.conditions,
        reading=trials.options,
        keywords={"window": window},
        unit=unit,
        x_label=_sentence_case(trials.label.replace("(us", f"({unit}")),
        y_label="Rate (events/s)" if seconds else f"Rate (events/{unit.removesuffix('s')})",
        notes=tuple(notes),
        choices=tuple(choice for choice in trials.choices if choice.option != "onsets"),
        automatic={
            **{name: value for name, value in trials.options.items() if name != "onsets"},
            "onset_column": onsets if isinstance(onsets, str) else None,
            "window": list(window),
            "unit": trials.unit,
            "trial_count": [len(condition) for condition in trials.conditions.values()],
        },
        scale=1 / (seconds or 1),
    )


def _trials(table: Table, wanted: dict[str, Any], options: Options) -> Any:
    """The trials, after filling in what needs a first reading: an open end of the window, a count per condition."""
    window, counts = wanted["window"], options["trial_count"]
    if counts and not all(float(count).is_integer() for count in counts):
        raise InputError("The trial count must be a whole number.")
    if window and None in window:
        suggested = table.trials(**wanted | {"window": None}).window
        window = [guess if end is None else end for end, guess in zip(window, suggested, strict=True)]
    wanted = wanted | {"window": window and tuple(window)}
    if not counts or len(counts) == 1:
        return table.trials(**wanted, trial_count=int(counts[0]) if counts else None)
    names = list(table.trials(**wanted).conditions)
    if len(names) != len(counts):
        raise InputError(f"Give one trial count, or one for each of the {len(names)} conditions, not {len(counts)}.")
    return table.trials(**wanted, trial_count=dict(zip(names, map(int, counts), strict=True)))


def _sentence_case(label: str) -> str:
    """The reader's own words for an unnamed column, as an axis title."""
    return label.capitalize()[0] + label[1:] if label.partition(" (")[0] in ("time", "value") else label


def _only(columns: Any) -> Any:
    return columns[0] if isinstance(columns, list) and len(columns) == 1 else columns


def _number_or_name(text: Any) -> Any:
    try:
        return float(text.replace(",", ".")) if text else text
    except ValueError:
        return text
