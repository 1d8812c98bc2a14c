"""The examples in the README and docs/ run, and their links lead somewhere."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

from kde_core.examples import EXAMPLES

ROOT = Path(__file__).resolve().parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
}
EXAMPLE = re.compile(r"^```(python|pycon)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMANDS = [line for text in PAGES.values() for line in re.findall(r"^kde-core ((?:.*\\\n)*[^>\n]*)", text, re.M)]


@pytest.mark.parametrize("name", [name for name, text in PAGES.items() if EXAMPLE.search(text)])
def test_examples_run_from_top_to_bottom(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    scope = {"__name__": "__main__"}
    for example in EXAMPLE.finditer(PAGES[name]):
        line = PAGES[name].count("\n", 0, example.start(2))
        if example[1] == "python":
            exec(compile("\n" * line + example[2], ROOT / name, "exec"), scope)
        else:
            test = doctest.DocTestParser().get_doctest(example[2], scope, name, name, line)
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
            assert runner.run(test, clear_globs=False).failed == 0
            scope = test.globs


@pytest.mark.parametrize("name", PAGES)
def test_links_within_the_project_lead_to_files(name):
    prose = re.sub(r"```.*?```|`.*?`", "", PAGES[name], flags=re.DOTALL)
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]+)", prose)
    assert [target for target in targets if not ((ROOT / name).parent / target).exists()] == []


@pytest.mark.native
@pytest.mark.parametrize("command", COMMANDS)
def test_commands_are_understood_and_those_on_built_in_data_run(command, tmp_path, monkeypatch):
    from kde_core.cli.analysis import run
    from kde_core.cli.arguments import parse

    monkeypatch.chdir(tmp_path)
    arguments = parse(shlex.split(command.replace("\\\n", "")))
    file = Path(arguments.files[0])
    if file.stem in EXAMPLES:
        file.write_text(EXAMPLES[file.stem].text, encoding="utf-8")
        run(arguments)
