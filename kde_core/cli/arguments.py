"""The command line's arguments, made from the declared options."""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from kde_core.errors import InputError
from kde_core.report.option import FOR_FILE, Option
from kde_core.report.view import View
from kde_core.version import __version__
from kde_core.views.registry import VIEWS

OVERVIEW = "Kernel densities and firing rates at the Shimazaki-Shinomoto optimal bandwidth."
COMMANDS = {name: view.help for name, view in VIEWS.items()} | {
    "serve": "Build the web page and serve it on this computer."
}
USAGE = {name: [f"{name} {line}" for line in view.usage] for name, view in VIEWS.items()} | {
    "": [
        "density values.txt",
        "density penguins.csv --column mass --group species --plot mass.pdf",
        "rate spikes.txt --window -0.5 1 --band --json",
        "density --help",
    ],
    "serve": ["serve", "serve --port 0 --no-open"],
}
NEGATIVE = re.compile(r"-(\d|\.\d|inf$)")
SECTIONS = {
    "roles": "roles of the columns",
    "other roles": "roles of the columns",
    "data": "which data",
    "common": "what is shown",
    "more": "how it is estimated",
    "figure": "figure",
    "hidden": "figure",
    "reading": "correcting how the file is read",
}
METAVARS = {"number": "X", "integer": "N", "range": ("A", "B"), "numbers": "X", "text": "TEXT", "filter": "CLAUSE"}
OUTPUTS = {
    "json": "Print every result as JSON.",
    "csv": "Print the data sheet as CSV.",
    "methods": "Print a methods paragraph with its references.",
    "code": "Print Python code that reproduces the result.",
}


class ArgumentReader(argparse.ArgumentParser):
    """Reports a mistake in one line."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False, **settings)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")


class _Joined(argparse.Action):
    """Stores several words as the one text that the form's field would hold."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: Any = None) -> None:
        setattr(namespace, self.dest, " ".join(values))


def parse(words: Sequence[str]) -> argparse.Namespace:
    """The command and its arguments. ``options`` holds the declared options that were given."""
    name, *rest = words or ["--help"]
    # argparse takes -1e-3 and -inf for options, unless a space stands before them.
    rest = [f" {word}" if NEGATIVE.match(word) else word for word in rest]
    if name not in COMMANDS:
        parser = ArgumentReader(prog="kde-core", description=OVERVIEW, epilog=_examples(""))
        parser.add_argument("--version", action="version", version=f"kde-core {__version__}")
        commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
        for command, purpose in COMMANDS.items():
            commands.add_parser(command, help=purpose)
        parser.parse_args([name])
    parser = ArgumentReader(prog=f"kde-core {name}", description=COMMANDS[name], epilog=_examples(name))
    if name == "serve":
        parser.add_argument("--port", default=8000, metavar="N", help="The port; 0 takes any free one.")
        parser.add_argument("--no-open", action="store_true", help="Do not open a browser.")
        arguments = parser.parse_args(rest, argparse.Namespace(command=name))
        arguments.port = Option("port", "--port", "", "integer", low=0, high=65535).parse(arguments.port)
        return arguments

    parser.usage = "%(prog)s FILE [FILE ...] [options]"
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="Text, JSON, a workbook, .mat, .npy, NWB or a Kilosort folder; - is standard input.",
    )
    view = VIEWS[name]
    _add_outputs(parser.add_argument_group("output (by default, a summary)"), view.each)
    groups = {title: parser.add_argument_group(title) for title in dict.fromkeys(SECTIONS.values())}
    declared = [option for option in view.settings.declared if option.name != "file"]
    for option in declared:
        _add(groups[SECTIONS[option.section]], option, view)
    groups[SECTIONS["reading"]].add_argument(
        "--for",
        dest="own",
        action="append",
        nargs="+",
        metavar=("FILE", "OPTION=VALUE"),
        help="Options for one of several files, as in --for b.csv skip=2 trial-count=19.",
    )
    given = vars(parser.parse_args(rest, argparse.Namespace(command=name, pages=None, npz=None, jobs=None)))
    arguments = argparse.Namespace(**{key: _unspaced(value) for key, value in given.items()})
    options = {option.name: getattr(arguments, option.name) for option in declared}
    for file, *pairs in arguments.own or ():
        options |= _own_options(file, pairs, view)
    if events := options.get("events"):
        # The option names one of the files, which need not be listed twice.
        if Path(events).exists() and Path(events).resolve() not in [Path(name).resolve() for name in arguments.files]:
            arguments.files.append(events)
        options["events"] = Path(events).name
    options = {name: value for name, value in options.items() if value is not None}
    arguments.options = _with_named_bandwidth(options) if view.settings.declaration("method") else options
    return arguments


def _own_options(file: str, pairs: Sequence[str], view: View[Any]) -> dict[str, Any]:
    """The options that follow ``--for FILE``. A column's may be repeated, and "no" turns a column or a flag off."""
    options: dict[str, Any] = {}
    for pair in pairs or [""]:
        name, _, value = pair.partition("=")
        key = f"{name.replace('-', '_')}{FOR_FILE}{Path(file).name}"
        option = view.settings.declaration(key)
        if not option or not value:
            known = ", ".join(flag(each.name)[2:] for each in view.settings.declared if each.per_file)
            raise InputError(f"After --for and a file, write OPTION=VALUE with one of {known}; not {pair!r}.")
        words = value.split() if option.kind == "choices" and not callable(option.choices) else value
        can_be_off = option.kind == "flag" or callable(option.choices) or option.guessed or option.optional
        parsed = {"yes": True, "no": False}.get(value, value) if can_be_off else words
        earlier = options.get(key, [])
        options[key] = [*([earlier] if isinstance(earlier, str) else earlier), parsed] if earlier else parsed
    return options


def flag(name: str) -> str:
    """An option's name on the command line."""
    return "--" + name.replace("_", "-")


def _examples(command: str) -> str:
    return "\n  kde-core ".join(["examples:", *USAGE[command]])


def _unspaced(value: Any) -> Any:
    if isinstance(value, list):
        return [_unspaced(item) for item in value]
    return value[1:] if isinstance(value, str) and NEGATIVE.match(value, 1) and value[0] == " " else value


def _add_outputs(group: Any, each: str) -> None:
    printed = group.add_mutually_exclusive_group()
    for name, purpose in OUTPUTS.items():
        printed.add_argument(flag(name), dest="output", action="store_const", const=name, help=purpose)
    printed.add_argument("--table", metavar="NAME", help="Print another table as CSV, such as cost or peaks.")
    group.add_argument("--plot", metavar="F", help="Also write the figure to a .pdf, .svg or .png file.")
    group.add_argument("--figure", default="main", metavar="NAME", help="The figure to write, such as cost.")
    group.add_argument("--size", nargs="+", metavar="MM", help="Its width, and its height if wanted. Default: 160.")
    group.add_argument("--dpi", metavar="N", help="The resolution of a PNG. Default: 300.")
    if each:
        group.add_argument("--pages", metavar="F", help=f"Also write a .pdf file with a page for each {each}.")
        group.add_argument("--npz", metavar="F", help="Also write the matrix to an .npz file.")
        group.add_argument("--jobs", metavar="N", help=f"The number of processes that share the {each}s. Default: 1.")


def _add(group: Any, option: Option, view: View[Any]) -> None:
    names = [flag(option.repeated or option.name), *filter(None, [view.aliases.get(option.name)])]
    settings: dict[str, Any] = {"dest": option.name, "help": _help(option, view).replace("%", "%%")}
    if option.kind == "numbers":
        settings["action"] = _Joined
    if option.kind == "flag":
        action = "store_true" if option.default is False else argparse.BooleanOptionalAction
        group.add_argument(*names, action=action, default=None, **settings)
        return
    settings["metavar"] = "FILE" if option.name == "events" else METAVARS.get(option.kind, "NAME")
    if option.kind == "flag or number":
        group.add_argument(*names, nargs="?", const=True, **settings | {"metavar": "X"})
    elif option.singly:
        group.add_argument(*names, action="append", **settings)
        group.add_argument("--columns", action="extend", nargs="+", **settings | {"help": "Several columns."})
    elif option.repeated:
        group.add_argument(*names, action="append", **settings | {"metavar": "NAME=VALUE"})
    elif option.joins or option.kind == "filter":
        group.add_argument(*names, action="append", **settings)
    elif option.kind == "choices":
        group.add_argument(
            *names, *(["--columns"] if option.name == "column" else []), action="extend", nargs="+", **settings
        )
    else:
        group.add_argument(*names, nargs={"range": 2, "numbers": "+"}.get(option.kind), **settings)
    if option.guessed or option.optional:
        purpose = "Use no such column, even if there seems to be one."
        group.add_argument(flag(f"no_{option.name}"), dest=option.name, action="store_const", const=False, help=purpose)


def _help(option: Option, view: View[Any]) -> str:
    sentences = [option.help]
    if option.choices and not callable(option.choices):
        sentences.append(f"One of: {', '.join(value for value, _ in option.choices)}.")
    if option.name == "bandwidth" and view.settings.declaration("method"):
        sentences.append("A method's name also works.")
    if option.name in ("bounds", "interval"):
        sentences.append("Write none for an open end.")
    if option.default is not None and not option.kind.startswith("flag"):
        sentences.append(f"Default: {option.default}.")
    return " ".join(sentences)


def _with_named_bandwidth(options: dict[str, Any]) -> dict[str, Any]:
    """As in the library, ``--bandwidth`` takes a selector's name too."""
    word = options.get("bandwidth") or ""
    if word[:1].isalpha() and word.lower() not in ("inf", "nan"):
        options["method"] = word
        del options["bandwidth"]
    return options
