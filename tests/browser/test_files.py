"""Files in the real page: made here, and as their owners published them."""

import io

import numpy as np
import openpyxl
import pytest

import kde_core as kc
from tests.browser.controls import drop_files, facts, notes, open_files, rows_of, set_option, start_over, state, table
from tests.browser.driving import bandwidth, paste, wait_ready
from tests.reading.writers import ods

VALUES = np.random.default_rng(8).normal(size=120)


@pytest.fixture(autouse=True)
def fresh(page):
    start_over(page)


def upload(name, write):
    buffer = io.BytesIO()
    write(buffer)
    return {"name": name, "mimeType": "application/octet-stream", "buffer": buffer.getvalue()}


def group_sizes(page, column="n"):
    header, *rows = table(page, "groups")
    return {row[0]: int(row[header.index(column)].replace(",", "")) for row in rows}


def test_a_numpy_file_gives_the_librarys_bandwidth(page):
    open_files(page, upload("values.npy", lambda buffer: np.save(buffer, VALUES)))
    assert bandwidth(page) == pytest.approx(kc.select_bandwidth(VALUES).value, rel=1e-6)
    assert "values.npy" in page.inner_text("#held")


def test_a_workbook_opens_on_its_first_numbers_and_another_sheet_can_be_picked(page):
    book = openpyxl.Workbook()
    book.active.append(["Only words here"])
    for name, values in (("first", VALUES), ("second", VALUES[:50])):
        sheet = book.create_sheet(name)
        for value in [name, *values.tolist()]:
            sheet.append([value])
    open_files(page, upload("book.xlsx", book.save))
    assert facts(page)["N"] == "120"
    set_option(page, "sheet", "second")
    assert facts(page)["N"] == "50"


def test_a_note_names_the_other_sheet_and_its_button_reads_it(page):
    data = ods(first=[[value] for value in VALUES.tolist()], second=[[value] for value in VALUES[:50].tolist()])
    open_files(page, upload("book.ods", lambda buffer: buffer.write(data)))
    assert facts(page)["N"] == "120"
    page.get_by_role("button", name="Read “second”").click()
    wait_ready(page)
    assert facts(page)["N"] == "50"


def test_dropped_files_become_groups_and_one_can_be_removed(page):
    drop_files(page, ("left.txt", "1 2 4 8"), ("right.txt", "3 5 9"))
    assert list(group_sizes(page).values()) == [4, 3]
    page.click("[aria-label='Remove left.txt']")
    wait_ready(page)
    assert facts(page)["N"] == "3"


def test_a_file_of_trials_opens_in_rate_and_the_next_sample_comes_back(page):
    spikes = np.random.default_rng(1).random((8, 500)) < 0.05
    open_files(page, upload("spikes.npy", lambda buffer: np.save(buffer, spikes)))
    assert (facts(page)["Trials"], facts(page)["Events"]) == ("8", str(spikes.sum()))
    open_files(page, upload("values.npy", lambda buffer: np.save(buffer, VALUES)))
    assert (page.get_attribute("body", "data-view"), facts(page)["N"]) == ("density", "120")


def test_a_file_of_noise_gets_a_message(page):
    open_files(page, upload("noise.bin", lambda buffer: buffer.write(np.random.default_rng(0).bytes(500))))
    assert state(page) == "error"
    assert "failed" not in page.inner_text("#problem-text")


def test_a_cell_left_out_is_named_with_its_line(page):
    paste(page, "mass\n1.5\n2.5\noops\n4.5\n3.25")
    assert facts(page)["N"] == "4"
    assert any("line 4" in note for note in notes(page))


def test_a_guess_can_be_corrected_and_the_preview_follows(page):
    paste(page, "1,5\n2,25\n4,75\n3,5")
    set_option(page, "delimiter", "comma")
    assert [len(row) for row in rows_of(page, "#preview")] == [2] * 5
    set_option(page, "delimiter", "none")
    set_option(page, "decimal", "comma")
    assert rows_of(page, "#preview")[1] == ["1.5"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("faithful_107.txt", {"N": "107"}),
        ("faithful.dat", {"N": "272"}),
        ("nerve.dat", {"N": "799"}),
        ("galaxies.csv", {"N": "82"}),
        ("strikes.csv", {"N": "62"}),
        ("DZ.csv", {"N": "1,534", "Groups": "16"}),
        ("Grand_Canyon_Data-dPy_input.xlsx", {"N": "2,565", "Groups": "25"}),
    ],
)
def test_real_samples(page, shared_data, name, expected):
    open_files(page, shared_data / name)
    assert expected.items() <= facts(page).items()


def test_real_long_table(page, shared_data):
    open_files(page, shared_data / "penguins.csv")
    set_option(page, "column", ["body_mass_g"])
    assert group_sizes(page) == {"Adelie": 151, "Chinstrap": 68, "Gentoo": 123}


@pytest.mark.parametrize(("name", "events"), [("starling_st11_A8.txt", "103"), ("starling_st11_B0.txt", "12")])
def test_real_trials(page, shared_data, name, events):
    open_files(page, shared_data / name)
    assert (facts(page)["Trials"], facts(page)["Events"]) == ("5", events)


def test_real_spike_matrix(page, shared_data):
    open_files(page, shared_data / "stn_10_spikes-1.mat")
    assert list(group_sizes(page, "trials").values()) == [25, 25]
    assert list(group_sizes(page, "events").values()) == [2933, 1763]
