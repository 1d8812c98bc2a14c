"""A link made on one input gives the same analysis of another of the same shape, whose names all differ."""

import json

import numpy as np
import pytest

from app.session import NO_DATA, Session
from kde_core.report.export import python_code
from tests.reading.writers import ods
from tests.report.making import recording_files, report_of

RANDOM = np.random.default_rng(3)
ROWS = [f"{a:.4f},{b:.4f},{'pq'[row % 2]}" for row, (a, b) in enumerate(RANDOM.normal(size=(80, 2)) * [[1, 9]])]
SPREAD = np.repeat([1, 30], 60)[:, None] * RANDOM.normal(size=(120, 2))
GROUPED = "x,y,kind\n" + "\n".join(f"{x:.5f},{y:.5f},{'pq'[row // 60]}" for row, (x, y) in enumerate(SPREAD))


def table(word):
    return [(f"{word}.csv", "\n".join([f"{word}a,{word}b,{word}c", *ROWS]))]


def levels(word):
    rows = [f"{x:.5f},{y:.5f},{word}{'pqr'[row // 40]},{word}{row % 3}" for row, (x, y) in enumerate(SPREAD)]
    return [(f"{word}.csv", "\n".join([f"{word}a,{word}b,{word}c,{word}d", *rows]))]


def two_files(word):
    return [(f"{word}{place}.txt", "0.1 0.2 0.5\n0.3\n0.2 0.4") for place in (1, 2)]


def with_onsets(word):
    return [(f"{word}.txt", "time (s)\n1.25\n2.5\n3.25\n3.5\n4.75"), (f"{word}.csv", f"{word}\n1\n2\n3\n4")]


def workbook(word):
    sheets = {f"{word}{n}": [[f"{word}{n}", f"{word}{n}b"], *SPREAD[n : 40 * n].tolist()] for n in (1, 2)}
    return [(f"{word}.ods", ods(**sheets))]


def recording(word):
    spikes, (name, trials) = recording_files(units=3)
    return [spikes, (name, trials.decode().replace("offset", f"{word} offset").replace("condition", word))]


def answer(view, files, options):
    attachments = {
        f"file:{place}:{name}": content.encode() if isinstance(content, str) else content
        for place, (name, content) in enumerate(files)
    }
    return Session().handle({"action": "analyse", "view": view, "options": options}, attachments)


def opened(link):
    return Session().handle({"action": "link", "fragment": link})


def heights(answered):
    layers = [layer for panel in answered["report"]["figures"][0]["panels"] for layer in panel["layers"]]
    kept = [{key: layer.get(key) for key in ("x", "y", "values")} for layer in layers]
    return json.dumps(kept, default=np.ndarray.tolist)


@pytest.mark.parametrize(
    ("view", "files", "options"),
    [
        ("density", table, {"column": ["secretb"], "group": "secretc", "omit": [3]}),
        ("density", table, {"column": ["secretb", "secreta"], "group": False}),
        pytest.param("density", workbook, {"sheet": "secret2", "column": ["secret2b"]}, marks=pytest.mark.native),
        ("density", levels, {"group": ["secretc", "secretd"], "where": ["secretc!=secretq", "secreta>-1"]}),
        ("joint", levels, {"group": ["secretd", "secretc"], "where": ["secretd=secret0,secret2"]}),
        ("population", recording, {"where": ["secret=c1", "unit=u0,u2"]}),
        ("joint", table, {"x": "secretb", "y": "secreta"}),
        ("rate", two_files, {"trial_count@secret2.txt": [9], "stimulus": [0.2]}),
        ("rate", with_onsets, {"onset_column": "secret.csv", "window": [0, 0.8]}),
        ("rate", lambda word: [(f"{word}.txt", "0 1 0 0 1 1\n1 0 0 1 0 1\n0 0 1 1 0 0")], {"times": "0.002"}),
        ("population", recording, {"align": "secret offset (s)", "conditions": "secret", "heights": "rate"}),
    ],
)
def test_a_link_carries_every_choice_but_no_name(view, files, options):
    sent = answer(view, files("secret"), options)
    assert "secret" not in sent["link"]
    assert (sent["unlinked"], opened(sent["link"])["notice"]) == ("", NO_DATA)
    received = answer(view, files("other"), opened(sent["link"])["options"])
    plain = answer(view, files("other"), {})
    assert heights(received) == heights(sent) != ("report" in plain and heights(plain))
    assert received["link"] == sent["link"]


def test_both_people_are_told_what_stayed_out():
    sent = answer("rate", with_onsets("a")[:1], {"onsets": "1 2 3", "title": "Ward 4"})
    assert sent["unlinked"] == opened(sent["link"])["notice"]
    assert "“Onset times” and “Title”" in sent["unlinked"]


def test_a_position_that_the_data_lack_is_refused_and_its_field_offered():
    answered = answer("density", table("a"), {"column": ["column:9"]})
    assert "no column" in answered["error"]
    assert "column" in [field["name"] for field in answered["fields"]]


@pytest.mark.parametrize(
    ("options", "wrong"),
    [
        ({"level": "95", "findings": False, "band": True}, ["level"]),
        ({"level": "95", "findings": False}, []),
        ({"shared": True, "method": "adaptive", "group": "ac"}, ["shared"]),
        ({"shared": True, "method": "adaptive", "group": False}, []),
    ],
)
def test_a_wrong_value_is_an_error_only_while_its_field_is_shown(options, wrong):
    answered = answer("density", table("a"), {"column": ["aa"], **options})
    assert [field["name"] for field in answered["fields"] if field["wrong"]] == wrong
    assert ("error" in answered) == bool(wrong)


@pytest.mark.parametrize(("view", "made"), [("density", "curves"), ("joint", "joints")])
def test_a_bandwidth_in_proportion_scales_each_groups_own(view, made, tmp_path, monkeypatch):
    def widths(**options):
        left = {}
        exec(python_code(report_of(GROUPED, view, group="kind", **options)), left)
        return np.array([np.ravel(each.bandwidth)[0] for each in left[made].values()])

    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.txt").write_text(GROUPED)
    own = widths()
    assert own[1] > 10 * own[0]
    assert widths(bandwidth=2 * own[0], proportional=True) == pytest.approx(2 * own)
    assert widths(bandwidth=0.5) == pytest.approx([0.5, 0.5])


def test_files_keep_their_roles_in_whatever_order_they_are_opened():
    files, options = with_onsets("a"), {"onset_column": "a.csv", "window": [0, 0.8]}
    sent = answer("rate", files, options)
    assert heights(answer("rate", files[::-1], opened(sent["link"])["options"])) == heights(sent)
    earlier = opened("v=2&view=rate&onset_column=file:2&window=[0,0.8]")
    assert heights(answer("rate", files, earlier["options"])) == heights(sent)
