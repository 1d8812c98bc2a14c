"""What leaves the page: sheets, pictures, code and links."""

import csv
import io
import json
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader

import kde_core as kc
from tests.browser.controls import (
    click,
    download,
    facts,
    open_example,
    open_lesson,
    paste_values,
    revealed,
    rows_of,
    set_option,
    start_over,
    state,
)
from tests.browser.driving import TIMEOUT_MILLISECONDS, bandwidth, paste, wait_ready, wait_settled

VALUES = np.random.default_rng(4).gamma(9, size=200)
TEXT = "=secret <b>&</b>\n" + "\n".join(map(repr, VALUES.tolist()))


@pytest.fixture
def pasted(page):
    start_over(page)
    paste(page, TEXT)
    yield page
    page.keyboard.press("Escape")


def open_export(page):
    page.click("#export-open")
    page.wait_for_selector("#python-text:not(:empty)")


def test_the_sheet_turns_pages_and_its_csv_is_the_librarys_curve(pasted):
    pasted.click("#sheet-open")
    pasted.wait_for_selector("#sheet-range:has-text('Rows 1 to 100')")
    pasted.click("#sheet-next")
    pasted.wait_for_selector("#sheet-range:has-text('Rows 101 to')")
    header, *rows = csv.reader(io.StringIO(download(pasted, "#sheet-csv").decode("utf-8-sig")))
    assert not any(name.startswith("=") for name in header)
    x, y = np.array(rows, dtype=float).T[:2]
    assert y == pytest.approx(kc.density(VALUES).evaluate(x), abs=1e-3 * y.max())
    assert float(rows_of(pasted, "#sheet-table")[1][0]) == pytest.approx(x[100], rel=1e-3)


def test_copying_gives_the_whole_sheet_and_the_paragraph(open_page):
    page = open_page(permissions=["clipboard-read", "clipboard-write"])
    page.click("#sheet-open")
    page.click("#sheet-copy")
    page.wait_for_selector("#sheet-status:has-text('Copied')")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.replace("\t", ",") == download(page, "#sheet-csv").decode()
    page.keyboard.press("Escape")
    open_export(page)
    page.click("[data-copy=methods-text]")
    page.wait_for_selector("#export-status:has-text('Copied')")
    assert "Shimazaki" in page.evaluate("navigator.clipboard.readText()")


def test_the_svg_has_its_size_in_millimetres_and_real_text(pasted):
    open_export(pasted)
    for field, text in {"width": "85", "height": "60", "title": "<script>A & B</script>", "y": "Per gram"}.items():
        pasted.fill(f"#export-{field}", text)
    svg = ElementTree.fromstring(download(pasted, "#export-svg"))
    assert (svg.get("width"), svg.get("height")) == ("85mm", "60mm")
    texts = {text.text for text in svg.findall(".//{*}text")}
    assert {"<script>A & B</script>", "Per gram", "=secret <b>&</b>", "10"} <= texts
    assert not svg.findall(".//{*}script") + svg.findall(".//{*}image") + svg.findall(".//{*}b")


def test_the_pdf_has_its_size_in_millimetres_and_real_text(pasted):
    open_export(pasted)
    for field, text in {"width": "127", "height": "76.2", "title": "Somata (µm²), Δ"}.items():
        pasted.fill(f"#export-{field}", text)
    (sheet,) = PdfReader(io.BytesIO(download(pasted, "#export-pdf"))).pages
    assert [sheet.mediabox.width, sheet.mediabox.height] == pytest.approx([5 * 72, 3 * 72], abs=0.01)
    assert {"Somata (µm²), Δ", "=secret <b>&</b>"} <= {line.strip() for line in sheet.extract_text().splitlines()}
    assert not sheet.images


def test_a_groups_colour_name_and_place_reach_the_sentence_and_the_export(page):
    start_over(page)
    open_example(page, "penguins")
    click(page, "[aria-label='Move Gentoo earlier']")
    revealed(page.get_by_label("Name of Adelie")).fill("Adélie")
    page.get_by_label("Colour of Gentoo").fill("#aa00aa")
    wait_ready(page)
    assert page.inner_text("#findings").startswith("Gentoo is higher than Adélie by 1,375 g")
    open_export(page)
    page.fill("#export-width", "85")
    svg = ElementTree.fromstring(download(page, "#export-svg"))
    page.keyboard.press("Escape")
    words = [text.text for text in svg.findall(".//{*}text")]
    assert [word.split()[0] for word in words if "(n = " in word] == ["Gentoo", "Adélie", "Chinstrap"]
    assert sum(word.startswith("More") for word in words) == 3
    assert svg.findall(".//{*}path[@stroke='#aa00aa']")


def test_a_title_ends_with_its_column(page):
    start_over(page)
    open_export(page)
    page.fill("#export-title", "Eruptions")
    page.keyboard.press("Escape")
    set_option(page, "column", ["waiting (min)"])
    open_export(page)
    assert page.input_value("#export-title") == ""
    page.keyboard.press("Escape")


def test_the_png_has_the_resolution_asked_for(pasted):
    open_export(pasted)
    for field, text in {"width": "127", "height": "76.2", "dpi": "200"}.items():
        pasted.fill(f"#export-{field}", text)
    image = Image.open(io.BytesIO(download(pasted, "#export-png")))
    assert image.size == (1000, 600)
    assert image.info["dpi"] == pytest.approx((200, 200), abs=0.1)
    pixels = np.asarray(image.convert("RGB"), dtype=int)
    assert (pixels[..., 2] - pixels[..., 0] > 100).sum() > 1000
    pasted.fill("#export-dpi", "99999")
    pasted.click("#export-png")
    pasted.wait_for_selector("#export-status:has-text('1200')")
    pasted.fill("#export-dpi", "300")


def test_a_png_too_large_for_a_phone_is_drawn_coarser_and_says_so(open_page):
    page = open_page()
    open_export(page)
    for field, text in {"width": "254", "height": "127", "dpi": "1200"}.items():
        page.fill(f"#export-{field}", text)
    image = Image.open(io.BytesIO(download(page, "#export-png")))
    assert 16.5e6 < image.width * image.height <= 4096**2
    assert image.width / image.info["dpi"][0] == pytest.approx(10, rel=1e-3)
    page.wait_for_selector(f"#export-status:has-text('{image.width // 10} dpi')")


def test_a_typed_title_goes_with_every_figure_and_a_typed_label_with_its_own(pasted):
    open_export(pasted)
    pasted.fill("#export-title", "Mine")
    pasted.fill("#export-x", "Grams")
    pasted.select_option("#export-figure", index=1)
    assert pasted.input_value("#export-title") == "Mine"
    assert pasted.input_value("#export-x") != "Grams"
    pasted.select_option("#export-figure", index=0)
    assert [pasted.input_value(f"#export-{field}") for field in ("title", "x")] == ["Mine", "Grams"]
    start_over(pasted)
    open_export(pasted)
    assert pasted.input_value("#export-title") != "Mine"


def test_copying_the_code_waits_for_python_and_passes_on_its_failure(open_page, site_url):
    page = open_page(site_url + "licenses.txt", wait=False, permissions=["clipboard-read", "clipboard-write"])
    held = []
    page.route("**/interpreter.*", lambda route: held.append(route))
    for finish, words in [
        (lambda route: route.abort(), "could not start"),
        (lambda route: route.continue_(), "Copied."),
    ]:
        page.goto(site_url)
        page.wait_for_selector("canvas")
        page.click("#export-open")
        page.click("[data-copy=python-text]")
        assert page.inner_text("#export-status") == "Working…"
        finish(held.pop())
        page.wait_for_selector(f"#export-status:has-text('{words}')", timeout=TIMEOUT_MILLISECONDS)
    assert "import kde_core" in page.evaluate("navigator.clipboard.readText()")


@pytest.mark.parametrize(
    ("name", "content", "words"), [("export", "#methods-text", "oxcar"), ("sheet", "#sheet-range", "Rows")]
)
def test_a_dialog_opened_during_work_waits_for_its_result(pasted, name, content, words):
    hold = "() => { const own = onmessage; onmessage = (event) => { onmessage = own; self.go = () => own(event) } }"
    pasted.workers[-1].evaluate(hold)
    pasted.locator("[name=kernel]").select_option("boxcar", force=True)
    pasted.click(f"#{name}-open")
    assert "Waiting" in pasted.inner_text(f"#{name}-status")
    assert not pasted.is_visible(content)
    pasted.workers[-1].evaluate("go()")
    pasted.wait_for_selector(f"{content}:has-text('{words}')")


def test_the_json_and_the_code_give_the_numbers_on_the_page(pasted, tmp_path, monkeypatch):
    set_option(pasted, "kernel", "boxcar")
    open_export(pasted)
    (series,) = json.loads(download(pasted, "#export-json"))["series"]
    assert series["bandwidth"] == bandwidth(pasted)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    (tmp_path / "data.txt").write_text(TEXT)
    names = {}
    exec(pasted.text_content("#python-text"), names)
    (curve,) = names["curves"].values()
    assert curve.selection.value == pytest.approx(bandwidth(pasted), rel=1e-6)


def test_a_link_restores_an_example_with_its_settings(page, open_page):
    start_over(page)
    open_example(page, "penguins")
    set_option(page, "shared", True)
    set_option(page, "kernel", "boxcar")
    other = open_page(page.text_content("#link-text"))
    assert (facts(other), bandwidth(other)) == (facts(page), bandwidth(page))
    assert other.is_checked("[name=shared]")


def test_a_link_holds_none_of_the_users_data_and_its_settings_wait_for_theirs(pasted, open_page):
    set_option(pasted, "bandwidth", 0.75)
    set_option(pasted, "title", "secret")
    link = pasted.text_content("#link-text")
    assert link.partition("#")[2] == "v=2&view=density&bandwidth=0.75&without=title"
    other = open_page(link, wait=False)
    wait_settled(other)
    assert other.input_value("#data") == ""
    paste_values(other, VALUES[:50])
    assert bandwidth(other) == 0.75


def test_following_a_link_never_replaces_the_users_data(pasted):
    pasted.evaluate("location.hash = 'v=1&view=density&example=ages&kernel=boxcar'")
    pasted.wait_for_selector("#numbers :text('Boxcar')")
    assert pasted.input_value("#data") == TEXT


def test_a_broken_link_says_so_and_leads_on(pasted):
    pasted.evaluate("location.hash = 'v=7&view=density'")
    pasted.wait_for_selector("#problem-text:has-text('newer')")
    pasted.click("#problem-actions button")
    wait_ready(pasted)
    assert (state(pasted), facts(pasted)["N"]) == ("ready", "200")


def test_a_lessons_link_restores_its_sample_and_its_table_can_be_saved(page, open_page):
    start_over(page)
    open_lesson(page, "cross-validation")
    first = facts(page)
    page.click("#resample")
    wait_ready(page)
    assert facts(page) != first
    page.wait_for_url("**seed=2**")
    other = open_page(page.url)
    assert facts(other) == facts(page)
    other.click("#sheet-open")
    assert len(download(other, "#sheet-csv").splitlines()) > 2
