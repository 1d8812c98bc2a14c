"""The command line's arguments, made from the declared options."""

import argparse
import re
from collections.abc import Sequence
from typing import Any, NoReturn

from kde_core import __version__
from kde_core.cli.help import COMMANDS, EXAMPLES, OVERVIEW
from kde_core.errors import InputError
from kde_core.report.option import Option
from kde_core.views.registry import declared

SECTIONS = {
    "data": "which data",
    "common": "common options",
    "more": "more options",
    "figure": "figure",
    "hidden": "figure",
    "reading": "correcting how the file is read",
}
METAVARS = {"number": "X", "integer": "N", "range": ("A", "B"), "numbers": "X", "text": "TEXT"}
ALIASES = {"density": {"bounds": "--window"}, "classify": {"label": "--group"}}
OUTPUTS = {
    "json": "Print every result as JSON.",
    "csv": "Print the data sheet as CSV.",
    "methods": "Print a methods paragraph with its references.",
    "code": "Print Python code that reproduces the result.",
}


class Parser(argparse.ArgumentParser):
    """Reports a mistake in one line, and takes -1e-3 and -inf for numbers."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False, **settings)
        self._negative_number_matcher = re.compile(r"-(\d|\.\d|inf$)")

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")


class _Joined(argparse.Action):
    """Stores several words as the one text that the form's field would hold."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: Any = None) -> None:
        setattr(namespace, self.dest, " ".join(values))


def parse(words: Sequence[str]) -> argparse.Namespace:
    """The command and its arguments. ``options`` holds the declared options that were given."""
    name, *rest = words or ["--help"]
    if name not in COMMANDS:
        parser = Parser(prog="kde-core", description=OVERVIEW, epilog=EXAMPLES[""])
        parser.add_argument("--version", action="version", version=f"kde-core {__version__}")
        commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
        for command, purpose in COMMANDS.items():
            commands.add_parser(command, help=purpose)
        parser.parse_args([name])
    parser = Parser(prog=f"kde-core {name}", description=COMMANDS[name], epilog=EXAMPLES[name])
    if name == "serve":
        parser.add_argument("--port", default=8000, metavar="N", help="The port; 0 takes any free one.")
        parser.add_argument("--no-open", action="store_true", help="Do not open a browser.")
        arguments = parser.parse_args(rest, argparse.Namespace(command=name))
        arguments.port = Option("port", "--port", "", "integer", low=0, high=65535).parse(arguments.port)
        return arguments

    parser.usage = "%(prog)s FILE [FILE ...] [options]"
    parser.add_argument("files", nargs="+", metavar="FILE", help="Text, .xlsx, .mat or .npy; - is standard input.")
    _add_outputs(parser.add_argument_group("output (by default, a summary)"))
    groups = {title: parser.add_argument_group(title) for title in dict.fromkeys(SECTIONS.values())}
    for option in declared(name):
        _add(groups[SECTIONS[option.section]], option, name)
    arguments = parser.parse_args(rest, argparse.Namespace(command=name))
    options = {option.name: getattr(arguments, option.name) for option in declared(name)}
    arguments.options = _with_named_bandwidth({name: value for name, value in options.items() if value is not None})
    return arguments


def flag(name: str) -> str:
    """An option's name on the command line."""
    return "--" + name.replace("_", "-")


def _add_outputs(group: Any) -> None:
    printed = group.add_mutually_exclusive_group()
    for name, purpose in OUTPUTS.items():
        printed.add_argument(flag(name), dest="output", action="store_const", const=name, help=purpose)
    printed.add_argument("--table", metavar="NAME", help="Print another table as CSV, such as cost or peaks.")
    group.add_argument("--plot", metavar="F", help="Also write the figure to a .pdf, .svg or .png file.")
    group.add_argument("--figure", default="main", metavar="NAME", help="The figure to write, such as cost.")
    group.add_argument("--size", nargs="+", metavar="MM", help="Its width, and its height if wanted. Default: 160.")
    group.add_argument("--dpi", metavar="N", help="The resolution of a PNG. Default: 300.")


def _add(group: Any, option: Option, view: str) -> None:
    names = [flag(option.name), *filter(None, [ALIASES.get(view, {}).get(option.name)])]
    settings: dict[str, Any] = {"dest": option.name, "help": _help(option).replace("%", "%%")}
    if option.kind == "numbers":
        settings["action"] = _Joined
    if option.kind == "flag":
        action = "store_true" if option.default is False else argparse.BooleanOptionalAction
        group.add_argument(*names, action=action, default=None, **settings)
        return
    settings["metavar"] = METAVARS.get(option.kind, "NAME")
    if option.name == "column" and view in ("density", "histogram"):
        group.add_argument(*names, action="append", **settings)
        group.add_argument("--columns", action="extend", nargs="+", **settings | {"help": "Several columns."})
    elif option.kind == "choices":
        group.add_argument(*names, *["--columns"] * (option.name == "column"), action="extend", nargs="+", **settings)
    else:
        group.add_argument(*names, nargs={"range": 2, "numbers": "+"}.get(option.kind), **settings)
    if option.name in ("group", "trial"):
        purpose = f"Use no {option.name} column, even if there seems to be one."
        group.add_argument(f"--no-{option.name}", dest=option.name, action="store_const", const=False, help=purpose)


def _help(option: Option) -> str:
    sentences = [option.help]
    if option.choices and not callable(option.choices):
        sentences.append(f"One of: {', '.join(value for value, _ in option.choices)}.")
    if option.name == "bandwidth":
        sentences.append("A method's name also works.")
    if option.kind == "range" and option.blank == "none":
        sentences.append("Write none for an open end.")
    if option.default is not None and option.kind != "flag":
        sentences.append(f"Default: {option.default}.")
    return " ".join(sentences)


def _with_named_bandwidth(options: dict[str, Any]) -> dict[str, Any]:
    """As in the library, ``--bandwidth`` takes a selector's name too."""
    word = options.get("bandwidth") or ""
    if word[:1].isalpha() and word.lower() not in ("inf", "nan"):
        options["method"] = word
        del options["bandwidth"]
    return options
