"""The main job: paste, read the answer, try another bandwidth."""

import numpy as np
import pytest

import kde_core as kc
from tests.browser.controls import facts, notes, open_example, paste_values, revealed, set_option, start_over, state
from tests.browser.driving import bandwidth, paste, wait_ready

VALUES = np.random.default_rng(11).normal(50, 4, 400)
SET_DATA = """(text) => {
  const box = document.getElementById("data");
  box.value = text;
  box.dispatchEvent(new Event("input", { bubbles: true }));
  const output = document.getElementById("bandwidth");
  return [document.body.dataset.state, output.textContent, output.dataset.value ?? null];
}"""


@pytest.fixture(autouse=True)
def fresh(page):
    start_over(page)


def optimum(values):
    return pytest.approx(kc.select_bandwidth(values).value, rel=1e-6)


def picture(page):
    return page.locator("figure[data-key=main] canvas").evaluate("(canvas) => canvas.toDataURL()")


def read_out(page):
    """The position and the height under the figure's cursor."""
    return [float(part.split()[-1].replace("−", "-")) for part in page.inner_text("#main-figure .readout").split(" · ")]


@pytest.mark.parametrize("separator", ["\n", " ", ", ", ";", "\t"])
def test_a_paste_gives_the_librarys_bandwidth(page, separator):
    paste(page, separator.join(map(repr, VALUES.tolist())))
    assert bandwidth(page) == optimum(VALUES)
    assert facts(page)["N"] == "400"


def test_new_data_takes_the_old_answer_down_at_once(page):
    assert page.evaluate(SET_DATA, "1 2 4 8 9") == ["busy", "", None]
    wait_ready(page)
    assert bandwidth(page) == optimum([1, 2, 4, 8, 9])


def test_only_the_last_of_many_quick_edits_is_answered(page):
    for count in range(100, 400, 30):
        page.evaluate(SET_DATA, " ".join(map(repr, VALUES[:count].tolist())))
    wait_ready(page)
    assert bandwidth(page) == optimum(VALUES[:370])


def test_the_example_shows_before_python_and_a_paste_meanwhile_is_answered(open_page):
    page = open_page(wait=False)
    page.wait_for_selector("figure[data-key=main] canvas")
    assert state(page) == "loading"
    assert facts(page)["N"] == "272"
    paste_values(page, VALUES)
    assert bandwidth(page) == optimum(VALUES)


@pytest.mark.parametrize("text", ["", "no numbers here", "5 5 5 5"])
def test_bad_input_shows_a_message_and_no_answer_and_is_kept(page, text):
    paste(page, text)
    assert state(page) == "error"
    assert len(page.inner_text("#problem-text")) > 20
    assert not page.is_visible("figure[data-key=main]")
    assert page.get_attribute("#bandwidth", "data-value") is None
    assert page.input_value("#data") == text


def test_a_typed_bandwidth_mends_a_single_value(page):
    paste(page, "5")
    set_option(page, "bandwidth", "0,5")
    assert (state(page), bandwidth(page)) == ("ready", 0.5)


def test_a_real_paste_replaces_the_example_and_then_joins_the_users_data(open_page):
    page = open_page(permissions=["clipboard-read", "clipboard-write"])
    page.evaluate("navigator.clipboard.writeText('1\\n2\\n4\\n')")
    page.click("#data")
    for count in ("3", "6"):
        page.keyboard.press("Control+V")
        wait_ready(page)
        assert facts(page)["N"] == count


@pytest.mark.parametrize("way", ["insert", "assign"])
def test_a_large_paste_stays_out_of_the_box(page, way):
    values = np.random.default_rng(2).normal(size=30_000)
    text = "\n".join(map(repr, values.tolist()))
    paste(page, text) if way == "insert" else page.evaluate(SET_DATA, text)
    wait_ready(page)
    assert page.input_value("#data") == ""
    assert "Large paste" in page.inner_text("#held")
    assert bandwidth(page) == optimum(values)
    paste(page, "1 2 4")
    assert facts(page)["N"] == "3"
    assert not page.is_visible("#held")


def test_the_slider_moves_the_bandwidth_and_the_button_brings_it_back(page):
    paste_values(page, VALUES)
    before = picture(page)
    page.focus("#slider")
    for _ in range(30):
        page.keyboard.press("ArrowRight")
    wait_ready(page)
    assert bandwidth(page) == pytest.approx(2 * kc.select_bandwidth(VALUES).value, rel=0.02)
    assert float(page.input_value("#typed")) == bandwidth(page)
    assert picture(page) != before
    page.click("#switch [value=auto]")
    wait_ready(page)
    assert bandwidth(page) == optimum(VALUES)
    assert page.input_value("#typed") == ""


def test_other_data_keeps_the_kernel_but_not_a_typed_bandwidth(page):
    paste_values(page, VALUES)
    set_option(page, "kernel", "boxcar")
    set_option(page, "bandwidth", 3)
    paste_values(page, VALUES[:-1])
    assert bandwidth(page) == 3
    paste_values(page, VALUES / 1000)
    assert bandwidth(page) == pytest.approx(kc.select_bandwidth(VALUES / 1000, kernel="boxcar").value, rel=1e-6)


def test_undo_brings_back_replaced_data_with_its_options(page):
    paste_values(page, VALUES)
    set_option(page, "bandwidth", 3)
    open_example(page, "iris")
    page.click("#undo")
    wait_ready(page)
    assert (facts(page)["N"], bandwidth(page)) == ("400", 3)


def test_an_examples_options_do_not_reach_the_users_data(page):
    open_example(page, "ages")
    paste_values(page, VALUES - 50)
    assert bandwidth(page) == optimum(VALUES - 50)


def test_a_note_mends_the_bound_in_one_click(page):
    values = np.random.default_rng(0).lognormal(size=50)
    paste_values(page, values)
    before = notes(page)
    page.click("#answer button:text('Bound at 0')")
    wait_ready(page)
    assert page.locator("[name=bounds]").first.input_value() == "0"
    assert bandwidth(page) == pytest.approx(kc.select_bandwidth(values, bounds=(0, None)).value, rel=1e-6)
    assert notes(page) != before


def test_a_senseless_combination_is_disabled_with_its_reason(page):
    set_option(page, "method", "adaptive")
    assert page.is_disabled("[name=kernel] option[value=alpha]")
    assert revealed(page.locator("#reason-kernel")).inner_text() == "Why are some greyed out?"
    page.click("#reason-kernel summary")
    assert "kernel" in page.inner_text("#reason-kernel")


def test_zoom_brings_detail_from_python_and_the_read_out_is_the_curve(page):
    values = (np.arange(5, 6000, 10)[:, None] + np.random.default_rng(0).normal(0, 0.05, (600, 4))).ravel()
    paste_values(page, values)
    curve, whole = kc.density(values), picture(page)
    page.focus("#main-figure .surface")
    for _ in range(9):
        page.keyboard.press("+")
    wait_ready(page)
    readings = []
    for _ in range(49):
        page.keyboard.press("ArrowRight" if len(readings) < 24 else "ArrowLeft")
        readings.append(read_out(page))
    x, y = np.array(readings).T
    assert np.ptp(x) < 15
    assert y == pytest.approx(curve.evaluate(x), abs=0.1 * curve.y.max())
    assert bandwidth(page) == optimum(values)
    page.keyboard.press("0")
    wait_ready(page)
    assert picture(page) == whole


def test_dragging_zooms_to_the_range_dragged_over(page):
    paste_values(page, VALUES)
    box = page.locator("#main-figure .surface").bounding_box()
    ends = []
    for share, press in ((0.4, page.mouse.down), (0.7, page.mouse.up)):
        page.mouse.move(box["x"] + share * box["width"], box["y"] + 100, steps=2)
        ends.append(read_out(page)[0])
        press()
    wait_ready(page)
    for edge, end in zip((1, box["width"] - 1), ends, strict=True):
        page.mouse.move(box["x"] + edge, box["y"] + 100)
        assert read_out(page)[0] == pytest.approx(end, abs=0.05)


def test_the_switch_beside_the_figure_changes_the_method(page):
    paste_values(page, VALUES)
    for label, method in (("Blend", "blend"), ("Adaptive", "adaptive"), ("Optimal", "auto")):
        page.locator("#switch").get_by_role("button", name=label).click()
        wait_ready(page)
        assert page.locator("#switch [aria-pressed=true]").all_text_contents() == [label]
        assert bandwidth(page) == pytest.approx(kc.density(VALUES, bandwidth=method).width, rel=1e-3)
    set_option(page, "bandwidth", 1)
    assert not page.locator("#switch [aria-pressed=true]").count()


def test_a_width_of_clock_times_is_shown_typed_and_slid_in_minutes(page):
    minutes = (10 * VALUES).astype(int)
    paste(page, "wake\n" + "\n".join(f"{each // 60:02}:{each % 60:02}" for each in minutes))
    assert page.inner_text("#tuner-unit") == "min"
    assert float(page.get_attribute("#typed", "placeholder")) == pytest.approx(bandwidth(page) / 60, rel=1e-3)
    set_option(page, "bandwidth", "0")
    assert state(page) == "error"
    set_option(page, "bandwidth", "0,5")
    assert bandwidth(page) == 30
    set_option(page, "bandwidth", "20")
    assert facts(page)["Bandwidth"] == "20 min"
    page.press("#slider", "ArrowRight")
    wait_ready(page)
    assert bandwidth(page) > 1200
    assert float(page.input_value("#typed")) == pytest.approx(bandwidth(page) / 60, rel=1e-3)
