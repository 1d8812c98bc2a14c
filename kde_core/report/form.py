"""The fields of the page's form, as they stand for one table and one choice of options."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from kde_core.reading.cells.accounts import Choice
from kde_core.reading.table import Table
from kde_core.report.model import OpenChoiceError, Report
from kde_core.report.option import CHOOSING, FOR_FILE, Option, Options, Settings

DESCRIBING = ("name", "label", "help", "kind", "section", "private", "joins", "rare", "amount", "buttons")
"""The parts of an option's declaration that the page needs."""


def form(
    kind: type[Settings], table: Table | None, options: Options, report: Report | OpenChoiceError | None = None
) -> list[dict[str, Any]]:
    """The fields to show, in order. While one of several files is chosen, those that can be its own are."""
    fields = _fields(kind, table, options, report)
    file = options.get("file")
    if not file:
        return fields
    suffix = f"{FOR_FILE}{file}"
    own = {name.removesuffix(suffix): value for name, value in options.items() if name.endswith(suffix)}
    single = table.only(file) if table and file in [part.name for part in table.parts] else None
    per_file = {each.name for each in kind.declared if each.per_file}
    owned = {
        field["name"]: {**field, "name": field["name"] + suffix, "label": f"{field['label']} (this file)", "keep": {}}
        for field in _fields(kind, single, {**options, **own}, None)
        if field["name"] in per_file
    }
    shared = {field["name"]: field for field in fields if field["name"] not in per_file}
    return [field for each in kind.declared if (field := owned.get(each.name) or shared.get(each.name))]


def _fields(
    kind: type[Settings], table: Table | None, options: Options, report: Report | OpenChoiceError | None
) -> list[dict[str, Any]]:
    """Values that cannot be read stay as they were typed."""
    offers = _offers(kind, table, report)
    automatic = {name: choice.value for name, choice in offers.items()}
    automatic |= report.automatic if isinstance(report, Report) else {}
    settings = kind(options, lenient=True)
    in_force = settings.in_force(automatic)
    # Naming a column stops the reader from guessing these, so a change of it pins them as they are.
    guessed = {each.name: value for each in kind.declared if each.guessed and (value := getattr(in_force, each.name))}
    fields = []
    for each in kind.declared:
        given = options.get(each.name) not in (None, "", [], each.default)
        offer, wrong = offers.get(each.name), each.name in settings.faults
        # Without a report it is not known what applies, so whatever may have caused that is shown.
        blamed = not isinstance(report, Report) and (wrong or (each.section == "roles" and _pairs(each, table)[1:]))
        if each.section == "hidden" or not (offer or blamed or _shown(each, table, in_force, given)):
            continue
        field = form_field(each, options[each.name] if given else each.default, automatic.get(each.name))
        clears = () if _ticks_groups(each, table, in_force) else each.clears
        clears += tuple(name for name in each.brings if given and name in settings.faults)
        pinned = (
            guessed if each.name == "column" else {name: automatic[name] for name in each.pins if name in automatic}
        )
        field |= {"wrong": wrong, "keep": dict.fromkeys(clears) | _held_by_groups(each, table, options) | pinned}
        if offer and each.kind in ("choice", "choices", "flag", "text"):
            choices = _choices(each, offer.alternatives, settings, field["automatic"])
            kind_of_field = "choices" if each.kind == "choices" else "choice"
            field |= {"kind": kind_of_field, "label": offer.label or each.label, "choices": choices}
        elif each.kind in ("choice", "choices"):
            field["choices"] = _choices(each, _pairs(each, table), settings, field["automatic"])
        elif each.conflict and not given:
            field["disabled"] = each.conflict(settings.changed({each.name: True})) or ""
        fields.append(field)
    return fields


def _offers(kind: type[Settings], table: Table | None, report: Report | OpenChoiceError | None) -> dict[str, Choice]:
    """What the reader offers for each option. Of two offers for one, the later says what was taken."""
    offers: dict[str, Choice] = {}
    for choice in (choice for source in (table, report) if source is not None for choice in source.choices):
        name = kind.name_for(choice.option)
        earlier = offers[name].alternatives if name in offers else ()
        offers[name] = replace(choice, alternatives=tuple(dict.fromkeys((*choice.alternatives, *earlier))))
    return offers


def _ticks_groups(option: Option, table: Table | None, settings: Settings) -> bool:
    """Whether a tick only adds or drops a group, and leaves the quantity on the axis what it is."""
    ticked = getattr(settings, option.name) if option.kind == "choices" else None
    return bool(ticked and table and (len(ticked) > 1 or table.layout == "groups"))


def _held_by_groups(option: Option, table: Table | None, options: Options) -> dict[str, Any]:
    """The options that would end with a column, but stay because every column is a group of one quantity."""
    if option.kind != "choices" or not table or table.layout != "groups":
        return {}
    return {name: options[name] for name in option.clears if options.get(name) is not None}


def _shown(option: Option, table: Table | None, settings: Settings, given: bool) -> bool:
    """A field that steers the reading stays while it is set, so that a wrong value can be taken back."""
    if given and (option.section in CHOOSING or callable(option.choices)):
        return True
    if table is None:
        return (option.section == "reading" and option.name not in ("file", "keep")) or (
            option.shown is None and not callable(option.choices)
        )
    return option.shown is None or bool(option.shown(table, settings))


def form_field(option: Option, value: Any, automatic: Any) -> dict[str, Any]:
    """One field, with its value and what is taken if that is left open."""
    ends = (
        ["none" if end is None else end for end in automatic] if option.kind == "range" and automatic else [None, None]
    )
    return {
        **{name: getattr(option, name) for name in DESCRIBING},
        "value": ["none", "none"] if value == [None, None] else value,
        "automatic": automatic,
        "placeholder": [_words(end, option) for end in ends] if option.kind == "range" else _words(automatic, option),
        "hint": option.hints.get(str(value), ""),
        "choices": [],
        "keep": {},
        "disabled": "",
    }


def _words(value: Any, option: Option) -> str:
    if isinstance(value, list | tuple):
        return " ".join(_words(item, option) for item in value[:20])
    return option.blank if value is None or value is False else f"{value:.10g}" if type(value) is float else str(value)


def _pairs(option: Option, table: Table | None) -> Sequence[tuple[Any, str]]:
    if not callable(option.choices):
        return option.choices
    return [] if table is None else option.choices(table)


def _choices(
    option: Option, pairs: Sequence[tuple[Any, str]], settings: Settings, automatic: Any
) -> list[dict[str, Any]]:
    def reason(value: Any) -> str:
        if option.conflict is None or value == getattr(settings, option.name):
            return ""
        return option.conflict(settings.changed({**dict.fromkeys(option.clears), option.name: value})) or ""

    pairs = [(False, "None"), *pairs] if option.guessed or option.optional else pairs
    choices = [{"value": value, "label": label, "disabled": reason(value)} for value, label in pairs]
    if option.default is not None or option.kind == "choices":
        return choices
    taken = next((label for value, label in pairs if value == automatic and value is not None), "")
    is_role = option.section.endswith("roles")  # Its picker shows the proposed column itself.
    is_open = getattr(settings, option.name) is None  # Once it is set, the value taken is only that choice again.
    guessed = taken and is_open and not is_role and (option.blank == "automatic" or automatic)
    label = f"{taken} (automatic)" if guessed else option.blank.capitalize()
    return [{"value": None, "label": label, "disabled": ""}, *(c for c in choices if c["value"] is not None)]
