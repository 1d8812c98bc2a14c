"""Workbooks of each kind: types of cells, other sheets, hidden rows, formulas and repeats."""

import datetime
import io
import sys
import tracemalloc
import zipfile

import openpyxl
import pytest
import xlwt

from kde_core import InputError, read_table
from tests.reading.writers import ods, ods_cell, ods_row, saved, unzipped, xls, xlsx, zipped

each_kind = pytest.mark.parametrize("write", [xlsx, xls, ods])
CONTROL, TREATED = ([["mass"], *([start + n] for n in range(5))] for start in (3.5, 4.25))


@each_kind
def test_cells_keep_their_types_and_their_row_numbers(write):
    def row(n):
        times = datetime.datetime(2024, 1, 1 + 2 * n, 12), datetime.time(13, 5, n), datetime.timedelta(hours=23 + n)
        return [None, 1 + n % 2, *times, "n/a" if n == 3 else n + 0.125]

    table = read_table(write(a=[[], [], [None, "group", "day", "clock", "took", "mass"], *map(row, range(4))]))
    assert table["day"].tolist() == [0.5, 2.5, 4.5, 6.5]
    assert table["clock"].tolist() == [47100, 47101, 47102, 47103]
    assert table["took"].tolist() == [82800, 86400, 90000, 93600]
    values = table.samples(column="mass", group="group").values
    assert [sample.tolist() for sample in values.values()] == [[0.125, 2.125], [1.125]]
    assert table.left_out[-1].lines.tolist() == [7]


def formatted_xlsx(cells, from_1904=False, merged=None):
    """A column of values, each with its number format. `merged` holds the first and the last row of one cell."""
    book = openpyxl.Workbook()
    if from_1904:
        book.epoch = datetime.datetime(1904, 1, 1)
    for row, (value, style) in enumerate(cells, 1):
        book.active.cell(row, 1, value).number_format = style
    if merged:
        book.active.merge_cells("A{}:A{}".format(*merged))
    return saved(book.save)


def formatted_xls(cells, from_1904=False, merged=None):
    book = xlwt.Workbook()
    book.dates_1904 = from_1904
    sheet = book.add_sheet("a")
    for row, (value, style) in enumerate(cells):
        if value == "#DIV/0!":
            sheet.row(row).set_cell_error(0, value)
        elif value is not None:
            sheet.write(row, 0, value, xlwt.easyxf(num_format_str=style))
    if merged:
        sheet.merge(merged[0] - 1, merged[1] - 1, 0, 0)
    return saved(book.save)


each_excel = pytest.mark.parametrize("write", [formatted_xlsx, formatted_xls])


def column(style, *values):
    return [("x", "General"), *((value, style) for value in values)]


@each_excel
@pytest.mark.parametrize(
    ("style", "values", "read"),
    [
        ("0%", [0.12, 1.5], [0.12, 1.5]),
        ("[$-409][h]:mm", [0.5, 1.25, -0.25], [43_200, 108_000, -21_600]),
        ("h:mm", [0, 0.25], [0, 21_600]),
    ],
)
def test_number_formats_give_shares_durations_and_clock_times(write, style, values, read):
    assert read_table(write(column(style, *values)))["x"].tolist() == read


@each_excel
@pytest.mark.parametrize(("from_1904", "first"), [(False, "1899-12-20"), (True, "1903-12-22")])
def test_dates_before_the_first_day_of_excel_stay_dates(write, from_1904, first):
    table = read_table(write(column("yyyy-mm-dd hh:mm", -10, -4.75, 100), from_1904))
    assert table["x"].tolist() == [0, 5.25, 110]
    assert str(table.samples().origin).startswith(first)


@each_excel
def test_merged_cells_errors_and_booleans_add_no_numbers(write):
    table = read_table(write(column("General", 2.5, None, None, "#DIV/0!", True, 3.5, 4.75, 1.25), merged=(2, 4)))
    assert table.samples().values["x"].tolist() == [2.5, 3.5, 4.75, 1.25]
    assert {5, 6} <= {line for omission in table.left_out for line in omission.lines.tolist()}


def test_an_xlsx_whose_two_lists_of_members_differ_in_a_date_is_read():
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in unzipped(xlsx(a=CONTROL)).items():
            archive.writestr(name, content)
            archive.getinfo(name).date_time = (1980, 1, 1, 0, 0, 0)
    assert read_table(stream.getvalue())["mass"][0] == 3.5


def test_a_long_sheet_is_read_whole_and_one_past_the_limit_only_stops_itself():
    book = openpyxl.load_workbook(io.BytesIO(xlsx(long=[[n + 0.5] for n in range(700)], sparse=CONTROL)))
    book["sparse"]["XFD2000"] = 1
    data = saved(book.save)
    assert read_table(data)["value"].tolist() == [n + 0.5 for n in range(700)]
    with pytest.raises(InputError, match="20,000,000 cells"):
        read_table(data, sheet="sparse")


def test_rows_past_the_last_of_a_spreadsheet_are_not_dropped():
    with pytest.raises(InputError, match="row past 1,048,576"):
        read_table(ods(a=[[1.5], ods_row(ods_cell(None), 1_048_576), [2.5]]))


def test_a_password_is_named():
    second_record, password_record = b"\xe1\0\x02\0", b"\x2f\0\x02\0"
    locked_ods = zipped(unzipped(ods(a=CONTROL)) | {"META-INF/manifest.xml": "<manifest:encryption-data/>"})
    for data in (xls(a=CONTROL).replace(second_record, password_record, 1), locked_ods):
        with pytest.raises(InputError, match="has a password"):
            read_table(data)


@each_kind
def test_other_sheets_are_named_and_one_click_reads_the_next(write):
    data = write(control=CONTROL, empty=[], treated=TREATED)
    (note,) = read_table(data).notes
    assert note == "Only the sheet “control” was read. There are numbers in “treated” too."
    table = read_table(data, **note.remedy)
    assert (table["mass"][0], table.notes) == (4.25, ())


@each_kind
def test_a_hidden_sheet_is_read_only_if_asked_for_or_alone_with_numbers(write):
    data = write(["old"], old=CONTROL, new=TREATED[:3])
    table = read_table(data)
    assert table["mass"].tolist() == [4.25, 5.25]
    assert "hidden: “old”" in table.notes[0]
    assert read_table(data, sheet="old")["mass"][0] == 3.5
    (note,) = read_table(write(["old"], about=[["Words"]], old=CONTROL)).notes
    assert (note, note.weight) == ("The sheet “old” is hidden in the workbook.", "caution")


@pytest.mark.parametrize("write", [xlsx, ods])
def test_filtered_rows_are_read_and_named(write):
    table = read_table(write([3, 4, 6, 7], a=[*CONTROL, []]))
    (note,) = table.notes
    assert (len(table["mass"]), note.weight) == (5, "caution")
    assert "3 rows that the sheet hides or filters out: lines 3–4, 6." in note


def test_an_xls_with_filtered_rows_says_so():
    table = read_table(xls([3, 4], a=CONTROL))
    (note,) = table.notes
    assert (len(table["mass"]), note.kind, note.weight) == (5, "sheets", "caution")


@pytest.mark.parametrize("write", [xlsx, ods])
def test_formulas_with_no_saved_value_are_named(write):
    table = read_table(write(a=[*CONTROL, ["=1+2"], ["=2+3"]]))
    (note,) = table.notes
    assert note.startswith("Left out 2 formulas with no saved value: lines 7–8.")
    assert (note.weight, note.paper) == ("caution", "The analysis left out 2 formulas with no saved value.")
    with pytest.raises(InputError, match="1 formula with no saved value"):
        read_table(write(a=[["mass"], ["=1+2"]]))


def with_formulas(*cells):
    members, name = unzipped(xlsx(a=CONTROL)), "xl/worksheets/sheet1.xml"
    rows = "".join(f'<row r="{n}"><c r="A{n}"{cell}</c></row>' for n, cell in enumerate(cells, 7))
    return zipped(members | {name: members[name].replace(b"</sheetData>", f"{rows}</sheetData>".encode())})


def test_saved_values_of_formulas_are_data_but_zeros_that_await_calculation_are_not():
    zero, shared, blank = "><f>A2*2</f><v>0</v>", '><f t="shared" si="0"/><v>7</v>', ' t="str"><f>""</f><v></v>'
    table = read_table(with_formulas(zero, shared, blank))
    assert (table["mass"][5:].tolist(), table.notes) == ([0, 7], ())
    table = read_table(with_formulas(zero, zero))
    assert (len(table["mass"]), table.notes[0].kind) == (5, "sheets")


def test_repeated_cells_of_an_ods_are_data_and_repeated_empty_ones_cost_nothing():
    rest = ods_cell(None, 16_000)
    data = ods(a=[["mass"], ods_row(ods_cell(1.5) + rest, 3), [2.5], ods_row(rest, 1_048_000, hidden=True), []])
    read_table(ods(a=CONTROL))  # Imports are not to be counted.
    tracemalloc.start()
    table = read_table(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (table["mass"].tolist(), table.notes) == ([1.5, 1.5, 1.5, 2.5], ())
    assert peak < 10**6


@pytest.mark.parametrize(
    "rows",
    [
        [ods_row(ods_cell(1.5, 50), 10**6)],
        [[1.5], ods_row(ods_cell(None), 10**6), ods_row(ods_cell(None, 50) + ods_cell(2.5))],
    ],
)
def test_an_ods_that_expands_past_the_limit_is_refused_unopened(rows, monkeypatch):
    monkeypatch.setattr("python_calamine.load_workbook", None)
    with pytest.raises(InputError, match="20,000,000 cells"):
        read_table(ods(a=rows))


@each_kind
def test_a_missing_package_is_named(write, monkeypatch):
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    with pytest.raises(InputError, match="pip install python-calamine"):
        read_table(write(a=CONTROL))
