import json
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path

import pytest

import kde_core as kc
from kde_core.examples import EXAMPLES
from tests.report.making import NORMAL, column

cli = pytest.importorskip("kde_core.cli")
pytestmark = pytest.mark.native
PACKAGE = {**os.environ, "PYTHONPATH": str(Path(kc.__file__).parents[1])}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("z.txt").write_text(column(NORMAL))
    Path("trials.txt").write_text("-0.11 0.35\n\n0.12 0.31 0.8\n")
    for name in ("penguins", "iris", "faithful"):
        Path(f"{name}.csv").write_text(EXAMPLES[name].text)
    return lambda words: (cli.main(shlex.split(words)), *capsys.readouterr())


def test_density_as_json(run):
    status, out, err = run("density z.txt --json")
    (series,) = json.loads(out)["series"]
    assert (status, err, series["n"]) == (0, "", 1000)
    assert series["bandwidth"] == pytest.approx(0.29618, rel=0.005)
    assert {"name", "x", "y", "notes"} <= set(series)


def test_rate_as_json_with_a_negative_window(run):
    (series,) = json.loads(run("rate trials.txt --window -5e-1 1 --json")[1])["series"]
    assert (series["n"], series["trials"], series["window"]) == (5, 3, [-0.5, 1])


def test_the_summary_has_the_groups_and_what_was_left_out(run):
    out = run("density --column 'body mass' --group species penguins.csv")[1]
    rows = [line.split()[:2] for line in out.splitlines()]
    assert all(row in rows for row in (["Adelie", "151"], ["Chinstrap", "68"], ["Gentoo", "123"]))
    assert "Notes" in out


def test_advice_can_be_typed_back(run):
    Path("waits.txt").write_text(column(NORMAL**2))
    assert "--bounds none none" in " ".join(run("density waits.txt")[1].split())
    assert json.loads(run("density waits.txt --json")[1])["series"][0]["x"][0] == 0
    assert json.loads(run("density waits.txt --bounds none none --json")[1])["series"][0]["x"][0] < 0


def test_several_files_are_groups(run):
    Path("w.txt").write_text(column(NORMAL[:40]))
    assert [series["n"] for series in json.loads(run("density z.txt w.txt --json")[1])["series"]] == [1000, 40]


def test_bandwidth_takes_a_method(run):
    assert json.loads(run("density z.txt --bandwidth scott --json")[1])["series"][0]["method"] == "scott"


def test_csv_keeps_notes_off_standard_output(run):
    _, out, err = run("histogram penguins.csv --column 'body mass' --csv")
    assert sum(float(line.split(",")[2]) for line in out.splitlines()[1:]) == 342
    assert err.startswith("Note: ")


def test_an_option_without_effect_is_pointed_out(run):
    assert "--stiffness has no effect" in run("density z.txt --stiffness 0.5")[2]
    assert not run("density z.txt --serial")[2]


@pytest.mark.parametrize("words", ["joint faithful.csv", "classify iris.csv --group species"])
def test_the_other_commands(run, words):
    status, out, _ = run(f"{words} --json")
    assert (status, json.loads(out)["view"]) == (0, words.split()[0])
    assert "Read as" in run(words)[1]


def test_plot_writes_a_pdf(run):
    pytest.importorskip("matplotlib")
    assert run("density z.txt --plot cost.PDF --figure cost --size 90")[0] == 0
    assert Path("cost.PDF").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("density missing.txt", "missing.txt"),
        ("density .", "."),
        ("density", "FILE"),
        ("densty z.txt", "density"),
        ("density z.txt --bandwith 1", "--bandwith"),
        ("density z.txt --bandwidth -1", "above 0"),
        ("density z.txt --bandwidth best", "shimazaki"),
        ("density z.txt --log", "log"),
        ("density penguins.csv --column wing", "wing"),
        ("density z.txt --plot out.gif", ".svg"),
        ("density z.txt --table nothing", "curve"),
        ("rate trials.txt --window 1 0", "below"),
        ("serve --port 99999", "65,535"),
    ],
)
def test_bad_input_exits_with_2_and_one_line(run, words, cause):
    status, out, err = run(words)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


@pytest.mark.parametrize("command", ["density", "rate", "histogram", "joint", "classify", "serve"])
def test_every_example_in_the_help_parses(command, capsys):
    with pytest.raises(SystemExit):
        cli.main([command, "--help"])
    examples = capsys.readouterr().out.partition("examples:\n")[2].splitlines()
    assert {cli.parse(shlex.split(line)[1:]).command for line in examples} == {command}


def test_slow_work_shows_progress(monkeypatch, capsys):
    from kde_core.cli import progress

    monkeypatch.setattr(progress, "PATIENCE_IN_LOGS", 0.01)
    said = ""
    with progress.progress() as (announce, _):
        announce("Working")
        for _ in range(1000):
            time.sleep(0.01)
            if "Working" in (said := said + capsys.readouterr().err):
                break
    assert said.endswith("Working...\n")


def test_standard_input_and_a_closed_pipe():
    words = [sys.executable, "-m", "kde_core", "density", "-", "--sample", "200000", "--csv"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(words, env=PACKAGE, **pipes) as process:
        process.stdin.write(column(NORMAL).encode())
        process.stdin.close()
        assert process.stdout.readline().strip() == b"x"
        process.stdout.close()
        assert b"Error" not in process.stderr.read()


def test_a_summary_loads_no_optional_package(run):
    code = "import sys; from kde_core.cli import main; main(['density', 'z.txt']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], env=PACKAGE, capture_output=True, text=True, check=True)
    unwanted = {
        "matplotlib",
        "scipy",
        "numpy.ma",
        "python_calamine",
        "contourpy",
        "kde_core.joint",
        "kde_core.classify",
    }
    assert unwanted.isdisjoint(loaded.stdout.split())


def test_a_question_comes_first_and_names_its_arguments(run):
    out = run("rate trials.txt --window -0.5 1")[1]
    assert out.split("\n\n")[1].startswith("Questions\n  ? Which unit")
    assert "--unit ms" in " ".join(out.split())
    _, out, err = run("rate trials.txt --window -0.5 1 --json")
    assert json.loads(out)["y_label"] == "Rate (events per unit of time)"
    assert err.startswith("Question: Which unit")
    assert run("rate trials.txt --window -0.5 1 --unit s --json")[2] == ""


def test_one_file_takes_its_own_options_as_its_note_words_them(run):
    Path("late.txt").write_text("0.1 0.2\n0.3\n\n\n")
    assert "--for late.txt trial-count=2" in run("rate trials.txt late.txt --csv")[2]
    words = "rate trials.txt late.txt --for late.txt trial-count=19 skip=1 layout=trials"
    assert [(one["n"], one["trials"]) for one in json.loads(run(f"{words} --json")[1])["series"]] == [(5, 3), (1, 19)]
    made = {}
    exec(run(f"{words} --code")[1], made)
    assert [curve.trials for curve in made["curves"].values()] == [3, 19]
    assert run("rate trials.txt late.txt --for other.txt skip=1")[0] == run(f"{words} kernel=boxcar")[0] == 2


def test_a_guessed_column_can_be_turned_off(run):
    Path("tally.csv").write_text("value,count\n1.5,10\n2.5,30\n4,5")
    assert json.loads(run("density tally.csv --no-counts --json")[1])["series"][0]["n"] == 3


def test_one_file_can_turn_its_conditions_off(run):
    for name in "ab":
        Path(f"{name}.csv").write_text("condition,trial,time (s)\nl,1,0.1\nl,2,0.2\nr,3,0.3\nr,4,0.4\nr,4,0.6")
    series = json.loads(run("rate a.csv b.csv --for a.csv group=no --json")[1])["series"]
    assert [(each["name"], each["trials"]) for each in series] == [("a", 4), ("b: l", 2), ("b: r", 2)]


def test_an_answer_for_one_file_can_name_two_columns(run):
    for name, values in zip("ab", NORMAL.reshape(2, -1, 2), strict=True):
        Path(f"{name}.csv").write_text("mass,length\n" + "".join(f"{x:.4f},{y:.4f}\n" for x, y in values))
    answers = [line.partition("them: ")[2] for line in run("density a.csv b.csv")[1].splitlines() if "them: " in line]
    document = json.loads(run(f"density a.csv b.csv {' '.join(answers)} --json")[1])
    assert (len(answers), len(document["series"]), document["questions"]) == (2, 4, [])
