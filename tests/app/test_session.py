"""The requests that the page makes, without a browser."""

import json

import numpy as np
import pytest

import kde_core as kc
from app import Session, source
from app.prerender import MARK, opening, render
from app.session import NO_DATA
from kde_core.examples import EXAMPLES

VALUES = np.random.default_rng(3).gamma(4, size=300)
TEXT = "\n".join(map(repr, VALUES.tolist()))


def ask(session, action="analyse", attachments=None, view="density", options=None, **details):
    return session.handle({"action": action, "view": view, "options": options or {}, **details}, attachments)


@pytest.fixture
def session():
    session = Session()
    ask(session, attachments={"text": TEXT})
    return session


def test_the_answer_is_the_librarys(session):
    assert ask(session)["report"]["slider"]["value"] == kc.select_bandwidth(VALUES).value


def test_new_input_replaces_the_old_even_when_it_is_empty(session):
    doubled = ask(session, attachments={"text": " ".join(map(repr, (2 * VALUES).tolist()))})
    assert doubled["report"]["slider"]["value"] == pytest.approx(2 * kc.select_bandwidth(VALUES).value)
    assert "report" not in ask(session, attachments={"text": ""})
    assert "report" not in ask(session)


def test_the_input_is_read_again_only_for_a_correction(session, monkeypatch):
    calls, read = [], source.read_table
    monkeypatch.setattr(source, "read_table", lambda **keywords: calls.append(keywords) or read(**keywords))
    ask(session, options={"kernel": "boxcar", "bandwidth": 0.4})
    assert calls == []
    assert {"label": "N", "text": "290", "role": "major"} in ask(session, options={"skip": "10"})["report"]["facts"]
    assert len(calls) == 1


def test_an_error_comes_with_the_form_and_what_was_typed(session):
    answer = ask(session, options={"bandwidth": "wide"})
    assert "wide" in answer["error"]
    assert {field["name"]: field["value"] for field in answer["fields"]}["bandwidth"] == "wide"
    assert answer["reading"]["summary"]


def test_files_of_one_name_are_both_read():
    answer = ask(Session(), attachments={"text": "", "file:0:a:b.txt": b"1 2 4 8", "file:1:a:b.txt": b"3 5 9"})
    facts = {fact["label"]: fact["text"] for fact in answer["report"]["facts"]}
    assert (facts["N"], facts["Groups"]) == ("7", "2")


def test_pasted_text_is_never_taken_for_a_path(tmp_path):
    (tmp_path / "numbers.txt").write_text("1 2 4 8")
    assert "error" in ask(Session(), attachments={"text": str(tmp_path / "numbers.txt")})


def test_pages_of_the_sheet_follow_the_settings_and_add_up_to_the_csv(session):
    lines = ask(session, "sheet", key="curve", delimiter=",")["text"].splitlines()
    second = ask(session, "sheet", key="curve", page=1)["sheet"]
    assert second["total"] == len(lines) - 1
    assert float(second["rows"][0][1]) == pytest.approx(float(lines[1 + second["start"]].split(",")[1]), rel=1e-3)
    assert ask(session, "sheet", key="curve", page=1, options={"bandwidth": 3})["sheet"]["rows"] != second["rows"]


def test_a_link_restores_the_settings(session):
    options = {"kernel": "boxcar", "bounds": [0.0, None]}
    link = ask(session, "link", fragment=ask(session, options=options)["link"])
    assert link == {"view": "density", "example": None, "options": options, "notice": NO_DATA}
    assert "error" in ask(session, "link", fragment="v=99&view=density")


@pytest.mark.parametrize("example", EXAMPLES.values(), ids=list(EXAMPLES))
def test_each_example_gives_figures_with_summaries_and_a_link_to_itself(example):
    session = Session()
    answer = ask(session, "analyse", {"text": example.text}, example.view, dict(example.options), example=example.name)
    assert all(figure["summary"] for figure in answer["report"]["figures"])
    link = ask(session, "link", fragment=answer["link"])
    assert (link["example"], link["options"]) == (example.name, example.options)


def test_the_opening_answer_cannot_close_its_script_element(monkeypatch):
    monkeypatch.setattr("app.prerender.opening", lambda: {"text": "</script><!--"})
    inner = render(MARK).partition(">")[2].removesuffix("</script>")
    assert "<" not in inner
    assert json.loads(inner) == {"text": "</script><!--"}


@pytest.mark.parametrize(
    ("owner", "options"),
    [
        ("column", ["bandwidth", "bounds", "bin_width", "title", "zoom"]),
        ("data", ["column", "group", "window"]),
        ("input", ["decimal"]),
        ("view", ["kernel", "method", "band", "level"]),
    ],
)
def test_each_option_has_the_owner_with_which_it_loses_its_meaning(owner, options):
    owners = opening()["owners"]
    assert {option: owners[option] for option in options} == dict.fromkeys(options, owner)
