"""The fields of the page's form, as they stand for one table and one choice of options."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Protocol

from kde_core.errors import InputError
from kde_core.report.option import Option, Options
from kde_core.views.registry import declared

if TYPE_CHECKING:
    from kde_core.reading import Choice, Table


# Naming one of these stops the reader from guessing the others, so a change pins them as they are.
GUESSED_TOGETHER = ("group", "trial", "label")


class Outcome(Protocol):
    """What the form needs from a report."""

    @property
    def automatic(self) -> Options:
        """The values taken for options that were left open."""

    @property
    def choices(self) -> "Sequence[Choice]":
        """The corrections that the reader offers."""


def form(view: str, table: "Table | None", options: Options, report: Outcome | None = None) -> list[dict[str, Any]]:
    """The fields to show, in order. Values that cannot be read stay as they were typed."""
    offers = {choice.option: choice for source in (table, report) if source is not None for choice in source.choices}
    automatic = {name: choice.value for name, choice in offers.items()} | dict(report.automatic if report else {})
    values = {option.name: option.default for option in declared(view)}
    for option in declared(view):
        with suppress(InputError):
            values[option.name] = option.parse(options.get(option.name))
    in_force = automatic | {name: value for name, value in values.items() if value is not None or name not in automatic}

    fields = []
    for option in declared(view):
        given = options.get(option.name) not in (None, "", [], option.default)
        offer = offers.get(option.name)
        if option.section == "hidden" or not (offer or _shown(option, table, in_force, given)):
            continue
        field = _field(option, options[option.name] if given else option.default, automatic.get(option.name))
        field["keep"] = dict.fromkeys(option.clears)
        if option.name == "column":
            field["keep"] |= {name: in_force[name] for name in GUESSED_TOGETHER if name in values and in_force[name]}
        if offer and option.kind in ("choice", "flag", "text"):
            field |= {
                "kind": "choice",
                "label": offer.label,
                "choices": _choices(option, offer.alternatives, values, field["automatic"]),
            }
        elif option.kind in ("choice", "choices"):
            field["choices"] = _choices(option, _pairs(option, table, values), values, field["automatic"])
        elif option.conflict and not given:
            field["disabled"] = option.conflict({**values, option.name: True}) or ""
        fields.append(field)
    return fields


def _shown(option: Option, table: "Table | None", options: Options, given: bool) -> bool:
    """A field that steers the reading stays while it is set, so that a wrong value can be taken back."""
    if given and (option.section in ("reading", "data") or callable(option.choices)):
        return True
    if table is None:
        return option.section == "reading" or (option.shown is None and not callable(option.choices))
    return option.shown is None or bool(option.shown(table, options))


def _field(option: Option, value: Any, automatic: Any) -> dict[str, Any]:
    ends = automatic or (None, None)
    return {
        **{name: getattr(option, name) for name in ("name", "label", "help", "kind", "section", "private")},
        "value": value,
        "automatic": automatic,
        "placeholder": [_words(end, option) for end in ends] if option.kind == "range" else _words(automatic, option),
        "hint": option.hints.get(str(value), ""),
        "choices": [],
        "disabled": "",
    }


def _words(value: Any, option: Option) -> str:
    if isinstance(value, list | tuple):
        return " ".join(_words(item, option) for item in value[:20])
    return option.blank if value is None or value is False else f"{value:.10g}" if type(value) is float else str(value)


def _pairs(option: Option, table: "Table | None", values: Options) -> Sequence[tuple[Any, str]]:
    if not callable(option.choices):
        return option.choices
    pairs = [] if table is None else option.choices(table, values)
    return [(False, "None"), *pairs] if option.name in GUESSED_TOGETHER else pairs


def _choices(option: Option, pairs: Sequence[tuple[Any, str]], values: Options, automatic: Any) -> list[dict[str, Any]]:
    def reason(value: Any) -> str:
        if option.conflict is None or value == values[option.name]:
            return ""
        return option.conflict({**values, **dict.fromkeys(option.clears), option.name: value}) or ""

    choices = [{"value": value, "label": label, "disabled": reason(value)} for value, label in pairs]
    if option.default is not None or option.kind == "choices":
        return choices
    taken = next((label for value, label in pairs if value == automatic and value is not None), "")
    label = (
        f"Automatic ({taken if automatic else taken.lower()})"
        if taken and option.blank == "automatic"
        else option.blank.capitalize()
    )
    return [{"value": None, "label": label, "disabled": ""}, *(c for c in choices if c["value"] is not None)]
