"""The Population view's report, its exports and its command."""

import csv
import io
import json
import re

import numpy as np
import pytest

import kde_core as kc
from app.session import Session
from kde_core.examples import EXAMPLES
from kde_core.figure import Area, Image, Line, Segments
from kde_core.report.export import python_code, to_json, to_npz
from kde_core.views.links import to_link
from kde_core.views.reporter import Reporter
from tests.report.making import facts, figure, layers, recording_files

FILES = recording_files()
TABLE = kc.read_table(FILES)
REPORTER = Reporter()
ONSETS = 1.0 + 2 * np.arange(60)


def report(table=TABLE, **options):
    return REPORTER.report(table, "population", options)


def spikes_of(unit):
    rows = csv.reader(FILES[0][1].decode().splitlines())
    return np.array([float(time) for name, time in rows if name == unit])


def answer(files, action="analyse", session=None, **options):
    attachments = {f"file:{place}:{name}": content for place, (name, content) in enumerate(files)}
    request = {"action": action, "view": "population", "options": options}
    return json.loads(json.dumps((session or Session()).handle(request, attachments), allow_nan=False))


def fields(answered):
    return {field["name"]: field for field in answered["fields"]}


def column(sheet, heading):
    return list(sheet.columns[sheet.header.index(heading)])


def tracked(units=3, unit="cm", turn=100):
    """Files of a position that goes round and round, and of units that fire at 20%, 40%, ... of the way."""
    random, times = np.random.default_rng(1), np.arange(0, 300, 0.02)
    share = times / 7.3 % 1
    rates = 30 * np.exp(-0.5 * ((share - 0.2 * np.arange(1, units + 1)[:, None]) / 0.04) ** 2)
    spikes = [f"p{row},{times[at]:.3f}" for row, at in np.argwhere(random.random(rates.shape) < 0.02 * rates)]
    samples = [f"{time:.2f},{value:.3f}" for time, value in zip(times, turn * share, strict=True)]
    tables = {"spikes.csv": ["unit,time (s)", *spikes], "track.csv": [f"time (s),place ({unit})", *samples]}
    return [(name, "\n".join(rows).encode()) for name, rows in tables.items()]


def test_the_findings_and_the_table_name_the_units_that_were_made_to_respond():
    made = report()
    assert made.findings == (
        "5 of 10 units respond (false discovery rate 5%).",
        "1 of 10 units differs between conditions (false discovery rate 5%).",
    )
    sheet = made.unit_table.sheet
    assert column(sheet, "Responds") == ["Yes"] * 5 + ["Not detected"] * 5
    assert column(sheet, "Conditions differ") == ["Yes"] + ["Not detected"] * 9
    assert column(sheet, "Latency (s)")[:5] == pytest.approx(0.05 + 0.02 * np.arange(5), abs=0.01)
    assert column(sheet, "Baseline (spikes/s)") == pytest.approx([8] * 10, abs=2)
    assert (facts(made)["Trials"], facts(made)["Window"]) == ("60", "-0.5 to 1 s")


def test_no_finding_is_worded_as_an_absence():
    made = report(window=[0.6, 1.4], show="u1")
    assert [finding.split(" in ")[0] for finding in made.findings] == [
        "No response was detected",
        "No difference between conditions was detected",
    ]
    assert "No response was detected" in " ".join(made.detail.findings)


@pytest.mark.parametrize(("sort", "trials"), [("unit", slice(None)), ("latency", slice(1, None, 2))])
def test_a_row_of_the_heat_map_is_the_rate_of_the_unit_that_it_names(sort, trials):
    image = layers(figure(report(heights="rate", bandwidth=0.03, sort=sort, conditions=False)), Image)[0]
    edges = np.linspace(*image.x, image.values.shape[1] + 1)
    times = (edges[1:] + edges[:-1]) / 2
    inner = (times > -0.35) & (times < 0.85)
    for unit in ("u1", "u7"):
        lags = (spikes_of(unit)[:, None] - ONSETS[trials]).ravel()
        lags = lags[np.abs(lags) < 2]
        sums = np.exp(-0.5 * ((times[inner, None] - lags) / 0.03) ** 2).sum(axis=1)
        expected = sums / (0.03 * np.sqrt(2 * np.pi) * len(ONSETS[trials]))
        assert image.values[image.rows.index(unit), inner] == pytest.approx(expected, abs=1.2)


def test_all_conditions_share_one_scale_and_one_order():
    drawn = figure(report(kc.read_table(recording_files(4, 96, 24)), conditions="condition"))
    images = layers(drawn, Image)
    assert len({(image.scale, image.rows) for image in images}) == 1
    assert [panel.title for panel in drawn.panels if panel.title] == [f"c{index}" for index in range(24)]
    assert (len(images), len(drawn.columns), len(layers(drawn, Area))) == (24, 6, 24)


def test_the_chosen_unit_has_its_raster_rates_and_intervals():
    detail, spikes = report(show="u3").detail, spikes_of("u3")
    rates, *_, intervals = detail.figures
    lags = (spikes[:, None] - ONSETS).ravel()
    drawn = np.concatenate([layer.x for layer in layers(rates, Segments)])
    assert np.sort(drawn) == pytest.approx(np.sort(lags[(lags >= -0.5) & (lags <= 1)]))
    assert [line.x[line.y.argmax()] for line in layers(rates, Line)] == pytest.approx([0.135, 0.135], abs=0.025)
    (bars,) = layers(intervals, Area)
    assert bars.high[::2].tolist() == np.histogram(1000 * np.diff(spikes), np.unique(bars.x))[0].tolist()
    assert f"{100 * np.mean(np.diff(spikes) < 0.002):.2g}% under 2 ms" in intervals.summary


def test_an_unknown_unit_is_named_in_a_caution():
    assert [note.weight for note in report(show="u99").notes if "u99" in note] == ["caution"]


def test_another_unit_is_answered_with_its_detail_alone_and_without_work():
    session, stages = Session(), []
    answer(FILES, session=session)
    request = {"action": "detail", "view": "population", "options": {"show": "u8"}}
    answered = session.handle(request, None, lambda stage, share: stages.append(stage))
    assert (set(answered), answered["detail"]["name"], stages) == ({"detail", "link", "unlinked"}, "u8", [])


def test_progress_gives_the_share_done():
    shares = []
    Reporter().report(TABLE, "population", {}, advance=shares.append)
    assert shares == sorted(shares)
    assert 0 < shares[0] <= shares[-1] == 1


@pytest.mark.parametrize(("gap", "window"), [(0.25, [-0.05, 0.1]), (1.499, [-0.5, 1]), (10, [-1, 2])])
def test_the_default_window_fits_between_onsets(gap, window):
    events = "onset (s)\n" + "\n".join(str(2 + gap * trial) for trial in range(11))
    assert report(kc.read_table([FILES[0], ("trials.csv", events)])).automatic["window"] == window


def test_the_pickers_offer_the_columns_and_stay_after_an_error():
    for options in ({}, {"window": [500, 600]}):
        answered = answer(FILES, **options)
        assert ("error" in answered) == bool(options)
        offered = {name: [each["value"] for each in field["choices"]] for name, field in fields(answered).items()}
        assert offered["align"] == [None, "onset (s)", "offset (s)"]
        assert offered["conditions"] == [None, False, "condition"]
        assert "depth" not in offered["sort"]


def test_a_sorters_files_have_no_corrections_of_text_to_offer():
    def saved(values):
        np.save(buffer := io.BytesIO(), values)
        return buffer.getvalue()

    arrays = [("spike_times.npy", saved(300 * np.arange(100))), ("spike_clusters.npy", saved(np.arange(100) % 2))]
    asked, told = answer(arrays), answer(arrays, sampling_rate=30000)
    assert ("error" in asked, "sampling_rate" in fields(asked), "error" in told) == (True, True, False)
    assert not {"layout", "delimiter", "skip", "encoding", "omit"} & set(fields(told))


def test_another_column_moves_time_zero():
    (line,) = layers(report(align="offset (s)", conditions=False, show="u1").detail.figures[0], Line)
    assert line.x[line.y.argmax()] == pytest.approx(0.095 - 0.5, abs=0.025)


def test_a_link_holds_no_name_from_the_data():
    options = {"align": "onset (s)", "conditions": "condition", "show": "u3", "quality": "good", "sort": "peak"}
    assert to_link("population", options) == "v=2&view=population&quality=good&sort=peak&without=align,conditions,show"


@pytest.mark.parametrize("options", [{}, {"bandwidth": 0.05, "conditions": False, "fdr": 0.2}, {"separate": True}])
def test_the_code_the_json_the_csv_and_the_npz_agree(options, tmp_path, monkeypatch):
    made, left = report(**options), {}
    for name, content in FILES:
        (tmp_path / name).write_bytes(content)
    monkeypatch.chdir(tmp_path)
    exec(python_code(made, [name for name, _ in FILES]), left)
    rates, arrays, document = left["population"].rates, np.load(io.BytesIO(to_npz(made))), json.loads(to_json(made))
    assert arrays["rates"].tolist() == document["rates"] == rates.tolist()
    assert arrays["q_value"].tolist() == document["table"]["q_value"] == left["population"].table["q_value"].tolist()
    assert all(arrays[name].size for name in arrays)
    rows = list(csv.reader(io.StringIO(made.sheet("rates").to_csv())))
    assert (rows[-1][0], list(map(float, rows[-1][2:]))) == ("u9", rates[-1, -1].tolist())
    assert all(len(made.sheet(key)) for key in made.sheets)


def test_the_paragraph_lists_exactly_the_works_that_it_cites():
    for options in ({}, {"bandwidth": 0.05}):
        text, *entries = report(**options).methods.split("\n\n")
        cited = set(re.findall(r"(\w+)(?:, \w+)? (?:and \w+|et al\.),? \(?(\d{4})", text))
        assert cited == {re.match(r"(\w+) .*?\((\d{4})\)", entry).groups() for entry in entries}
        assert "“onset (s)”" in text


def test_without_events_the_view_says_what_to_add_and_shows_the_activity():
    answered = answer(FILES[:1])
    assert [note["weight"] for note in answered["report"]["notes"] if "add a file" in note["text"]] == ["caution"]
    assert not {"window", "bandwidth", "sort"} & set(fields(answered))
    made = report(kc.read_table(FILES[0]))
    (image,) = layers(figure(made), Image)
    assert image.values[2].mean() * (image.x[1] - image.x[0]) == pytest.approx(len(spikes_of("u2")))
    assert column(made.unit_table.sheet, "Spikes")[2] == len(spikes_of("u2"))


def test_with_a_covariate_alone_each_unit_has_its_tuning():
    made = report(kc.read_table(tracked()))
    assert column(made.unit_table.sheet, "Peak at place (cm)") == pytest.approx([20, 40, 60], abs=3)
    assert [each.key for each in (*made.figures, *made.detail.figures)] == ["main", "activity", "tuning", "intervals"]
    assert set(column(made.sheet("tuning"), "unit")) == {"p0", "p1", "p2"}
    assert json.loads(to_json(made))["tuning_x"] == np.load(io.BytesIO(to_npz(made)))["tuning_x"].tolist()


def test_tracking_counts_only_while_the_recording_ran_in_the_script_too():
    (name, spikes), track = tracked()
    header, *rows = spikes.decode().splitlines()
    kept = [row for row in rows if not (60 < (time := float(row.split(",")[1])) < 130 or time > 200)]
    table = kc.read_table([(name, "\n".join([header, *kept])), track])
    made, scope = report(table), {"kc": kc, "table": table}
    peaks = column(made.unit_table.sheet, "Peak rate")
    assert peaks == pytest.approx([30] * 3, rel=0.2) and "exposure" in [note.kind for note in made.notes]
    assert column(made.unit_table.sheet, "Mean rate (spikes/s)") == pytest.approx([3] * 3, rel=0.15)
    exec(made.code(), scope)
    assert scope["tunings"].table["peak_rate"].tolist() == peaks


def test_with_a_position_in_a_plane_each_unit_has_a_map():
    times = np.arange(0, 400, 0.04)
    x, y = 50 + 48 * np.sin(times / 3.1), 30 + 28 * np.sin(times / 1.37)
    fields_at = {"a": (20, 40), "b": (70, 15)}
    spikes = [
        f"{name},{time:.2f}" for name, at in fields_at.items() for time in times[np.hypot(x - at[0], y - at[1]) < 6]
    ]
    samples = [",".join(map(str, row)) for row in np.column_stack([times, x, y]).round(2).tolist()]
    tables = {"spikes.csv": ["unit,time (s)", *spikes], "track.csv": ["time (s),x (cm),y (cm)", *samples]}
    made = report(kc.read_table([(name, "\n".join(rows)) for name, rows in tables.items()]))
    for panel, (name, at) in zip(figure(made).panels, fields_at.items(), strict=True):
        (image,) = panel.layers
        rows, columns = (np.nonzero(image.values > 0.5) + np.array(0.5)).mean(axis=1) / image.values.shape
        assert panel.title.startswith(name)
        assert (np.interp(columns, (0, 1), image.x), np.interp(rows, (0, 1), image.y)) == pytest.approx(at, abs=2)
    assert column(made.sheet("tuning_peaks"), "Peak at y (cm)") == pytest.approx([40, 15], abs=6)


def test_degrees_that_go_round_are_an_angle_unless_the_user_says_not():
    table = kc.read_table(tracked(unit="degrees", turn=360))
    assert "period 360" in report(table).methods
    assert "period 360" not in report(table, period=0).methods


def test_the_example_is_labelled_simulated_and_its_code_runs_anywhere():
    example, session, left = EXAMPLES["population"], Session(), {}
    request = {"view": "population", "example": "population", "options": {}}
    shown = session.handle({**request, "action": "analyse"}, {"text": ""})["report"]
    assert "simulated" in example.title
    assert 44 <= int(shown["findings"][0].split()[0]) <= 53
    assert not [note for note in shown["notes"] if note["weight"] == "caution"]
    exec(session.handle({**request, "action": "export", "format": "python"})["text"], left)
    assert len(left["population"]) == len(left["tunings"]) == 80


@pytest.mark.parametrize("seed", range(12))
def test_awkward_recordings_give_a_whole_report_or_an_input_error(seed):
    random = np.random.default_rng(seed)
    counts = random.choice([1, 2, 40], random.integers(1, 4))
    spikes = [f"u{unit},{time}" for unit, count in enumerate(counts) for time in random.uniform(0, 20, count).round(1)]
    events = [
        f"{time},{random.choice(['a', 'b'])}" for time in np.sort(random.uniform(0, 20, random.choice([1, 3, 9])))
    ]
    tables = {"spikes.csv": ["unit,time (s)", *spikes], "events.csv": ["onset (s),condition", *events]}
    files = [(name, "\n".join(rows).encode()) for name, rows in tables.items()][: 1 + (seed % 4 > 0)]
    options = {"window": [None, [0, 1], [-2, -1]][seed % 3], "separate": seed % 5 == 0, "band": True}
    answered = answer(files, **options)
    if "error" not in answered:
        made = report(kc.read_table(files), **options)
        assert all(made.unit_table.detail(name).to_json()["figures"] for name in made.unit_table.sheet.columns[0])
        assert to_json(made)
        assert "nan" not in " ".join((made.headline, *made.findings, *made.detail.findings, made.methods))
    assert answered["fields"]


def test_a_population_draws_itself():
    pytest.importorskip("matplotlib").use("agg")
    result = kc.population({"a": spikes_of("u1"), "b": spikes_of("u8")}, onsets=ONSETS, window=(-0.5, 1))
    assert kc.plot(result).images[0].get_array().shape[0] == 2
    assert "<img" in result._repr_html_()


@pytest.mark.native
def test_the_command_writes_the_matrix_and_a_page_for_each_unit_whatever_the_jobs(tmp_path, monkeypatch, capsys):
    from kde_core.cli import main

    for name, content in recording_files(units=3):
        (tmp_path / name).write_bytes(content)
    monkeypatch.chdir(tmp_path)
    command = ["population", "spikes.csv", "--events", "trials.csv"]
    assert main([*command, "--npz", "one.npz", "--pages", "units.pdf"]) == 0
    assert "1 of 3 units responds" in capsys.readouterr().out
    assert len(re.findall(rb"/Type /Page\b", (tmp_path / "units.pdf").read_bytes())) == 1 + 3
    assert main([*command, "--npz", "two.npz", "--jobs", "2", "--csv"]) == 0
    assert capsys.readouterr().out.startswith("unit,spikes,")
    one, two = np.load("one.npz"), np.load("two.npz")
    for name in one:
        np.testing.assert_array_equal(one[name], two[name])
    for wrong in (["--pages", "units.png"], ["--jobs", "0"], ["--npz", "missing/a.npz"], ["--bandwidth", "wide"]):
        assert main([*command, *wrong]) == 2


def test_many_units_are_first_shown_without_their_tests_and_only_to_the_hasty():
    table, reporter = kc.read_table(recording_files(units=101, trials=12)), Reporter()
    first, whole, again = (reporter.report(table, "population", {}, hasty=hasty) for hasty in (True, False, True))
    assert [each.provisional for each in (first, whole, again)] == [True, False, False]
    assert set(column(first.unit_table.sheet, "Responds")) == {""}
    assert first.findings[0].startswith("Testing")
    assert first.arrays()["rates"].tolist() == whole.arrays()["rates"].tolist()
