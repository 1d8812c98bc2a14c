import contextlib
import itertools
import json
import math
import random

import pytest

import kde_core as kc
from kde_core.examples import EXAMPLES
from kde_core.reading.options import ReadOptions
from kde_core.report.settings import reading_options
from kde_core.views.registry import TABS
from kde_core.views.reporter import Reporter
from tests.fuzzing import share_accepted
from tests.report.making import declared, form_of, resolve


def fields(name, **options):
    chosen = EXAMPLES[name]
    table, options, report = kc.read_table(list(chosen.files) or chosen.text), {**chosen.options, **options}, None
    with contextlib.suppress(kc.InputError):
        report = Reporter().report(table, chosen.view, options)
    return {field["name"]: field for field in json.loads(json.dumps(form_of(chosen.view, table, options, report)))}


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("bandwidth", "0,25", 0.25),
        ("bandwidth", "", None),
        ("bounds", ["\N{MINUS SIGN}1", ""], [-1, None]),
        ("bounds", ["", ""], None),
        ("bounds", ["", "inf"], [None, None]),
        ("interval", ["", "inf"], None),
        ("quantiles", "0.1,0.5", [0.1, 0.5]),
        ("quantiles", "0.1, 0.5", [0.1, 0.5]),
        ("quantiles", "0,1; 0,5", [0.1, 0.5]),
        ("quantiles", "0,5", [0.5]),
        ("column", "a b", ["a b"]),
        ("group", False, False),
    ],
)
def test_typed_values(name, typed, value):
    assert resolve("density", {name: typed})[name] == value


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bandwidth": 0}, "Bandwidth must be above 0"),
        ({"bandwidth": "nan"}, "finite"),
        ({"bandwidth": "1,500"}, "1500 or 1.500"),
        ({"holdout_widths": "1,5"}, "1.5"),
        ({"kernel": "round"}, "one of gaussian"),
        ({"bounds": [2, 1]}, "below"),
        ({"seed": 1.5}, "whole"),
        ({"method": "adaptive", "kernel": "boxcar"}, "gaussian"),
        ({"difference": True, "area": "n"}, "area"),
    ],
)
def test_bad_values_name_the_cause(options, message):
    with pytest.raises(kc.InputError, match=message):
        resolve("density", options)


@pytest.mark.parametrize("view", TABS)
def test_any_value_is_refused_or_reads_back_as_itself(view):
    draw = random.Random(view)
    scalars = [None, True, False, 0, 2.5, math.inf, math.nan, {}, []]
    scalars += ["".join(draw.choices("01,.- e;", k=draw.randrange(6))) for _ in range(40)]
    values = [*scalars, *(draw.choices(scalars, k=draw.randrange(4)) for _ in range(40))]

    def check(case):
        option, value = case
        parsed = option.parse(value)
        try:
            assert option.parse(json.loads(json.dumps(parsed, allow_nan=False))) == parsed
        except kc.InputError:
            pytest.fail(f"{option.name} refuses its own value {parsed!r}")

    assert share_accepted(check, itertools.product(declared(view), values)) > 0.25


def test_every_correction_of_the_reader_is_declared():
    reading = {option.name: option for option in declared("density") if option.section == "reading"}
    assert set(reading) == {"file", *vars(ReadOptions())}
    assert reading_options({"header": False, "skip": "2", "log": True}) == {"header": False, "skip": 2}


@pytest.mark.parametrize("view", TABS)
def test_every_view_has_a_form_with_and_without_a_table(view):
    names = [option.name for option in declared(view)]
    assert len(names) == len(set(names))
    assert form_of(view, None, {})
    assert "title" in fields(TABS[view].example)


def test_senseless_choices_are_disabled_with_the_reason():
    choices = {
        choice["value"]: choice["disabled"] for choice in fields("faithful", kernel="alpha")["method"]["choices"]
    }
    assert "gaussian" in choices["adaptive"]
    assert not choices["shimazaki"]
    assert "causal" in fields("faithful", kernel="alpha")["bounds"]["disabled"]


def test_fields_appear_when_they_apply():
    assert {"stiffness", "shared", "difference"}.isdisjoint(fields("faithful"))
    assert "stiffness" in fields("mixture")
    assert {"shared", "difference"} <= set(fields("spikes"))
    assert fields("spikes")["trial_count"]["placeholder"] == "25 25"


def test_the_form_survives_an_error_and_keeps_what_was_typed():
    shown = fields("penguins", bandwidth="abc")
    assert shown["bandwidth"]["value"] == "abc"
    assert "body mass (g)" in [choice["value"] for choice in shown["column"]["choices"]]


def test_picking_a_column_keeps_the_grouping():
    assert fields("ages")["column"]["keep"].items() >= {"group": "sample", "bandwidth": None}.items()


@pytest.mark.parametrize("name", ["penguins", "spikes"])
def test_every_offered_choice_is_a_valid_value(name):
    for field in fields(name).values():
        for choice in field["choices"]:
            if not choice["disabled"]:
                assert field["name"] in resolve(EXAMPLES[name].view, {field["name"]: choice["value"]})


def test_a_choice_that_was_made_is_not_called_the_automatic_one():
    assert fields("mice")["arrange"]["choices"][0]["label"] == "Violins (automatic)"
    assert fields("mice", arrange="raincloud")["arrange"]["choices"][0]["label"] == "Automatic"


def test_the_stimulus_is_set_beside_the_window():
    shown = fields("spikes")
    assert shown["stimulus"]["section"] == shown["window"]["section"]
