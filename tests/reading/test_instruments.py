"""Small files in the layouts that instruments and loggers write give their right values."""

import numpy as np
import pytest

import kde_core as kc
from kde_core.notes import Question
from kde_core.units import split_unit
from tests.reading.writers import saved, xlsx

VALUES = np.random.default_rng(0).normal(20, 3, (12, 12)).round(2)


def written(rows, mark=","):
    return "".join(mark.join(map(str, row)) + "\n" for row in rows)


def questions(result):
    return [note for note in result.notes if isinstance(note, Question)]


def names(table):
    return [column.name for column in table.columns]


def sizes(source, **options):
    return {name: own.size for name, own in kc.read_table(source).samples(**options).values.items()}


@pytest.mark.parametrize("as_workbook", [False, True])
def test_a_row_of_units_may_be_mostly_empty(as_workbook):
    header = ["Trial time", "Area", "Elongation", "Direction", "In zone", "Walking", "Rearing"]
    rows = [["Header lines", 4], [], header, ["s", "cm²", "", "deg"], *VALUES[:, :7].tolist()]
    table = kc.read_table(xlsx(Track=rows) if as_workbook else written(rows))
    assert names(table) == ["Trial time (s)", "Area (cm²)", "Elongation", "Direction (deg)", *header[4:]]
    assert table["Area"].tolist() == VALUES[:, 1].tolist()


def test_titles_of_groups_above_the_names_only_tell_repeated_names_apart():
    header = ["E", "A", "Ca", "Ci", "gsw", "gbw", "Tleaf", "Tair", "Flow", "Fan", "Qin", "Flow"]
    settings = [["Const", "Oxygen", "Area"], ["", 21, 6], ["Leak", "fan_a"], ["", 6.6]]
    units = ["mol m⁻² s⁻¹", "µmol m⁻² s⁻¹", "", "", "", "", "°C", "°C", "", "rpm"]
    table = kc.read_table(xlsx(Log=[*settings, ["Gas"] * 9 + ["Status"] * 3, header, units, *VALUES.tolist()]))
    assert names(table)[:3] == ["E (mol m⁻² s⁻¹)", "A (µmol m⁻² s⁻¹)", "Ca"]
    assert names(table)[8:] == ["Gas Flow", "Fan (rpm)", "Qin", "Status Flow"]
    assert table["A"].tolist() == VALUES[:, 1].tolist()


def test_a_logger_s_units_are_kept_and_its_code_for_no_value_is_not():
    head = [
        ["TOA5", "Mast", "CR1000", 1234, "Std.3", "CPU:mast.CR1", 2438, "Hourly"],
        ["TIMESTAMP", "RECORD", "Batt", "AirT", "Wind"],
        ["TS", "RN", "Volts", "Deg C", "meters/second"],
        ["", "", "Min", "Avg", "Avg"],
    ]
    air = [*VALUES[:11, 1], 7999]
    rows = [[f"2021-06-19 {hour:02}:00:00", hour, VALUES[hour, 0], air[hour], VALUES[hour, 2]] for hour in range(12)]
    samples = kc.read_table(written(head + rows)).samples(column="AirT")
    assert (samples.unit, samples.values["AirT (Deg C)"].tolist()) == ("Deg C", air[:11])


def test_a_row_of_formats_is_no_part_of_the_names():
    header = ["agency", "date", "flow", "flow_cd", "height", "height_cd"]
    rows = [["USGS", f"20{year:02}-03-22", VALUES[year, 0], "", "", ""] for year in range(12)]
    table = kc.read_table(written([["# Peaks"], header, ["5s", "10d", "8s", "33s", "8s", "27s"], *rows], "\t"))
    assert (names(table), table["flow"].tolist()) == (header, VALUES[:, 0].tolist())


def keyed_blocks(key, titles):
    rows = [["Program", "Reader"], ["Samples", 96, "Min Events", 100], []]
    for place, title in enumerate(titles):
        body = ([f"A{row}", *VALUES[row, 2 * place : 2 * place + 2]] for row in range(12))
        rows += [[key, title], ["Location", "alpha", "beta"], *body, []]
    return rows


@pytest.mark.parametrize("is_padded", [False, True])
def test_blocks_under_a_key_and_its_value_are_named_tables(is_padded):
    rows = keyed_blocks("DataType:", ["Median", "Count"])
    rows += [["DataType:", "Dilution"], ["Location", "Factor"], ["A0", 10], ["A1", 20], ["A2", 40]]
    text = written([*row, *[""] * (6 - len(row)) * is_padded] for row in rows)
    table = kc.read_table(text)
    (question,) = questions(table)
    assert table["alpha"].tolist() == VALUES[:, 0].tolist()
    assert kc.read_table(text, **question.answers["Count"])["alpha"].tolist() == VALUES[:, 2].tolist()
    assert kc.read_table(text, sheet="Dilution")["Factor"].tolist() == [10, 20, 40]


def test_blocks_under_a_key_that_names_groups_are_groups():
    assert sizes(written(keyed_blocks("Treatment:", ["Saline", "Drug"]))) == {"Saline": 12, "Drug": 12}


def test_a_logger_s_dates_may_begin_with_the_year_and_its_serial_number_is_no_unit():
    dates = ["21.04.29", "21.04.30", "21.05.01", "21.05.02"]
    rows = [[row + 1, f"{date} 23:00:00", f"1{row}.771"] for row, date in enumerate(dates)]
    table = kc.read_table(written([['"Plot 7"'], ['"#"', '"Date Time"', '"Temp, °C (LGR S/N: 2002)"'], *rows]))
    assert (table.columns[1].origin, table.samples().unit, questions(table)) == ("2021-04-29", "°C", [])
    assert np.diff(table["Date Time"]) == pytest.approx([1, 1, 1])


@pytest.mark.parametrize(
    ("dates", "origins"),
    [
        ("21.04.08 21.04.09 21.04.10", ["2021-04-08", "2008-04-21"]),
        ("98.04.08 99.04.09", ["1998-04-08"]),
        ("21.04.08 22.04.08 23.04.08", ["2008-04-21"]),
        ("13.01.05 13.07.05 13.01.06 13.07.07", ["2005-01-13"]),
    ],
)
def test_a_year_of_two_digits_comes_first_only_where_the_dates_suggest_it(dates, origins):
    text = "\n".join(["day", *dates.split()])
    answers = [answer for question in questions(kc.read_table(text)) for answer in question.answers.values()]
    assert [kc.read_table(text, **answer).samples().origin for answer in answers or [{}]] == origins
    assert kc.read_table(text).samples().origin == origins[0]


@pytest.mark.parametrize(
    ("cells", "clock", "seconds"),
    [
        ("25:00.3 12:10.5", None, [1500.3, 730.5]),
        ("25:00.3 12:10", "minutes", [1500.3, 730]),
        ("22:00.3 12:10", None, [1320.3, 730]),
        ("59:30 1:02:03", None, [3570, 3723]),
    ],
)
def test_a_stopwatch_counts_from_its_start(cells, clock, seconds):
    samples = kc.read_table("\n".join(["time", *cells.split()]), clock=clock).samples()
    assert (samples.origin, samples.values["time"].tolist()) == ("start", seconds)


@pytest.mark.parametrize("unit", ["µm²", "μm³", "mol m⁻² s⁻¹", "per 1000", "hh:mm"])
def test_a_unit_stays_as_it_is_written(unit):
    assert split_unit(f"area ({unit})") == ("area", unit)


@pytest.mark.parametrize("name", ["group", "build"])
def test_labels_that_differ_in_a_final_zero_are_two_groups(name):
    labels = np.repeat(["1.1", "1.2", "1.10"], 48)
    text = written([[name, "mass"], *zip(labels, VALUES.ravel(), strict=True)])
    assert sizes(text, column="mass", group=name) == {"1.1": 48, "1.2": 48, "1.10": 48}


def test_doses_that_differ_in_a_final_zero_are_one_group():
    doses = np.repeat(["0.1", "0.10", "2.5", "2.50"], 36)
    text = written([["group", "mass"], *zip(doses, VALUES.ravel(), strict=True)])
    assert sizes(text, column="mass", group="group") == {"0.1": 72, "2.5": 72}


def test_a_table_beside_a_plate_is_not_skipped_without_a_word():
    plate = [["", *range(1, 13)], *([letter, *row] for letter, row in zip("ABCDEFGH", VALUES[:8], strict=True))]
    standards = [[], ["standard", "dose", "mean"], [1, 0.5, 0.21], [2, 1.0, 0.43]]
    table = kc.read_table(written([*plate, *standards]))
    assert [(each.reason, each.lines.tolist()) for each in table.parts[0].raw.left_out] == [
        ("numbers outside the plate", [12, 13])
    ]


def test_measured_values_may_differ_in_a_final_zero():
    text = written([["site", "mass"], *[["a", "1.1"], ["a", "1.10"], ["a", "2.5"]] * 4])
    assert kc.read_table(text).samples().values["mass"].tolist() == [1.1, 1.1, 2.5] * 4


def test_variables_that_are_not_used_are_named():
    data = saved(np.savez, time=np.arange(30.0), fast=VALUES[:5].ravel(), slow=VALUES[5:9].ravel())
    (question,) = questions(kc.read_table(data))
    assert list(question.answers)[:3] == ["fast", "time", "slow"]
    (note,) = kc.read_table(saved(np.savez, fast=VALUES[:5].ravel(), slow=VALUES[5, :7])).notes
    assert note.remedy == {"sheet": "slow"}


def unlettered(first, grids):
    """Grids side by side, after two cells that only the first row fills."""
    rows = [[cell for grid in grids for cell in (*grid[row], "")] for row in range(8)]
    return [[*(first if row == 0 else ["", ""]), *cells] for row, cells in enumerate(rows)]


def test_grids_without_row_letters_are_plates():
    one, other = VALUES[:8], VALUES[4:]
    head = [["Plate:", "First", 1.3, "Endpoint"], ["", "Temperature", *range(1, 13), "", *range(1, 13)]]
    text = written([*head, *unlettered(["", 35], [one, other]), [], ["~End"]], "\t")
    assert kc.read_table(text)["value"].tolist() == one.ravel().tolist()
    assert kc.read_table(text, sheet="First (2)")["value"].tolist() == other.ravel().tolist()


@pytest.mark.parametrize(("first", "second"), [("0:00", "0:30"), ("525", "526")])
def test_scans_without_row_letters_are_named_by_their_times_or_wavelengths(first, second):
    rows = [["Scan", "Temperature", *range(1, 13)], *unlettered([first, 35], [VALUES[:8]]), []]
    text = written([*rows, *unlettered([second, 35], [VALUES[4:]])], "\t")
    assert kc.read_table(text, sheet=second)["value"].tolist() == VALUES[4:].ravel().tolist()


def test_unnamed_lines_below_each_row_letter_are_further_readings():
    rows = [["Spots"], ["", *range(1, 13)]]
    for place, letter in enumerate("ABCDEFGH"):
        rows += [[letter, *VALUES[place]], [], ["", *VALUES[place + 4]]]
    text = written([*rows, ["", *range(12)]], "\t")
    assert kc.read_table(text).sheets == ("Spots", "reading 3")
    assert kc.read_table(text, sheet="reading 3")["value"].tolist() == VALUES[4:].ravel().tolist()


def test_a_plate_s_layout_is_not_its_first_reading():
    rows = [["Layout"], ["", *range(1, 13)]]
    for letter in "ABCDEFGH":
        rows += [[letter, *["STD1"] * 12, "Well ID"], ["", *[2000] * 12, "Conc/Dil"]]
    rows += [[], ["Results"], ["", *range(1, 13)]]
    rows += [[letter, *row] for letter, row in zip("ABCDEFGH", VALUES, strict=False)]
    table = kc.read_table(written(rows, "\t"))
    assert (table.sheets, table["value"].tolist()) == (("Results", "Conc/Dil"), VALUES[:8].ravel().tolist())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_an_e_prime_log_is_refused_by_name(encoding):
    with pytest.raises(kc.InputError, match=r"E-Prime log.*E-DataAid"):
        kc.read_table("*** Header Start ***\r\nVersionPersist: 1\r\nLevelName: Session\r\n".encode(encoding))


def test_wavelengths_among_several_names_raise_no_question():
    header = ["Sample", "ng/µL", "A260", "A280", 220.0, 220.5]
    table = kc.read_table(written([header, *([f"S{row}", *VALUES[row, :5]] for row in range(12))], "\t"))
    assert (names(table), questions(table)) == (list(map(str, header)), [])


def test_a_second_table_with_mostly_empty_rows_is_no_part_of_the_first():
    rows = [["Well", "conc", "ratio"], *([f"A{row}", *VALUES[row, :2]] for row in range(12)), []]
    rows += [["Sample", "Curve", "Std 1", "Std 2", "Std 3"], *[[8, "Interp", "", "", ""]] * 4]
    assert kc.read_table(written(rows, "\t"))["conc"].tolist() == VALUES[:, 0].tolist()


def test_a_column_named_count_among_many_makes_no_tally():
    header = ["time", *(f"signal {letter}" for letter in "abcdefghijklm"), "count"]
    rows = [[row * row + 0.5, *VALUES[row], VALUES[0, row], 3] for row in range(12)]
    assert kc.read_table(written([header, *rows])).samples().counts is None


def test_groups_of_rows_at_even_times_that_resemble_their_neighbours_are_a_series():
    walk = np.random.default_rng(0).normal(size=200).cumsum().round(2)
    times = np.datetime64("2024-01-01T00:00") + 15 * np.arange(200)
    rows = zip(times, walk, np.repeat(["rest", "active"], 100), strict=True)
    samples = kc.read_table(written([["when", "activity", "state"], *rows])).samples()
    assert (samples.serial, questions(samples)) == (True, [])


def test_an_axis_in_nearly_even_steps_is_not_the_default_values():
    rng = np.random.default_rng(0)
    axis, signal = (180 + np.linspace(0.47, 0.3, 300).cumsum()).round(2), rng.normal(9, 1, 300).round(3)
    (values,) = kc.read_table(written(zip(axis, signal, strict=True), "\t")).samples().values.values()
    assert values.tolist() == signal.tolist()


def test_flags_are_not_the_default_groups():
    marked = ([*VALUES[row, :2] * [1, 100], ["V", "", "T", "", "V", "", "T"][row % 7]] for row in range(12))
    assert sizes(written([["area", "height", "mark"], *marked])) == {"area": 12}
    header = [*(f"signal {letter} (u{letter})" for letter in "abcdefghijklm"), "Wdir", "source", "rain"]
    rows = ([*VALUES[row], VALUES[0, row], 10 * (row % 3), "AE"[row % 2], row / 7] for row in range(12))
    assert sizes(written([header, *rows])) == {header[0]: 12}


@pytest.mark.parametrize(("numbers", "gap"), [(range(1, 13), [[" "]]), (np.arange(1.0, 13), [])])
def test_a_plate_may_have_a_blank_line_or_column_numbers_with_a_point(numbers, gap):
    rows = [[letter, *row] for letter, row in zip("ABCDEFGH", VALUES, strict=False)]
    table = kc.read_table(written([["", *numbers], *rows[:3], *gap, *rows[3:]], "\t"))
    assert table["value"].tolist() == VALUES[:8].ravel().tolist()


def test_labels_that_no_value_has_are_not_its_groups():
    rows = [["", 1.71, ""], ["", 1.84, ""], *(["pressure", "", 120 + row] for row in (3, 9, 1))]
    rows += [["laboratory", "", 130 + row] for row in (5, 2, 8)]
    assert sizes(written([["form", "height (m)", "result"], *rows])) == {"height (m)": 2}


def test_a_filter_reads_its_date_in_the_order_of_the_column():
    text = written([["day", "mass"], ["21.04.29", 1.5], ["21.04.30", 2.5], ["21.05.01", 3.5], ["21.05.02", 4.5]])
    assert kc.read_table(text).samples(where="day>=21.05.01").values["mass"].tolist() == [3.5, 4.5]


SETTINGS = [["Software Version", "3.1"], ["Reader Type:", "Hybrid"], ["Read", "Absorbance"], [], ["Results"]]


def part_of_a_plate(letters, columns, spelling=str):
    rows = ([letter, *map(spelling, VALUES[row, : len(columns)])] for row, letter in enumerate(letters))
    return [["", *map(spelling, columns)], *rows]


@pytest.mark.parametrize("as_workbook", [False, True])
@pytest.mark.parametrize(
    ("letters", "columns"),
    [("ABCDEFGH", range(1, 4)), ("ABCD", range(1, 13)), ("BCD", range(4, 7)), ("A", range(1, 3)), ("AGe", range(1, 9))],
)
def test_part_of_a_plate_amid_an_instrument_s_text_is_its_wells(letters, columns, as_workbook):
    rows = [*SETTINGS, *part_of_a_plate(letters, columns, float if as_workbook else str)]
    table = kc.read_table(xlsx(Plate=rows) if as_workbook else written(rows, "\t"))
    assert table["well"].tolist() == [f"{letter}{column}" for letter in letters for column in columns]
    assert table.samples().values["value"].tolist() == VALUES[: len(letters), : len(columns)].ravel().tolist()


@pytest.mark.parametrize("above", [[], [["Yield by variety"]]])
def test_a_small_table_of_letters_and_numbers_is_no_plate(above):
    table = kc.read_table(written([*above, *part_of_a_plate("ABC", range(1, 4))]))
    assert "well" not in names(table)


def test_a_table_whose_rows_go_on_past_its_letters_is_no_plate():
    table = kc.read_table(written([*SETTINGS, *part_of_a_plate(["A", "B", "Control", "Sham"], range(1, 4))]))
    assert "well" not in names(table)


def test_a_row_of_totals_below_part_of_a_plate_holds_no_wells():
    table = kc.read_table(written([*SETTINGS, *part_of_a_plate(["A", "B", "Total"], range(1, 4))]))
    assert table["value"].tolist() == VALUES[:2, :3].ravel().tolist()


def test_wells_that_count_upwards_begin_no_grid():
    rows = [["", 1, 2, 3], ["A", 7, 9, 8, "Raw"], ["", 1, 2, 3, "Blanked"], ["B", 6, 6, 9, "Raw"]]
    table = kc.read_table(written([*SETTINGS, *rows, ["", 0, "?????", 4, "Blanked"]], "\t"), sheet="Blanked")
    assert (table.sheets, table.samples().values["value"].tolist()) == (("Raw", "Blanked"), [1, 2, 3, 0, 4])


def full_width(number):
    return str(number).translate({digit: 0xFF10 + digit - ord("0") for digit in b"0123456789"})


@pytest.mark.parametrize("spelling", ["{:.3E}".format, lambda number: f"{number:.3e}".replace(".", ","), full_width])
@pytest.mark.parametrize(("above", "letters"), [([], "ABCDEFGH"), (SETTINGS, "ABC")])
def test_a_plate_s_numbers_may_be_spelled_in_any_way(spelling, above, letters):
    table = kc.read_table(written([*above, *part_of_a_plate(letters, range(1, 13), spelling)], "\t"))
    assert table["value"].tolist() == VALUES[: len(letters)].ravel().tolist()


def test_a_plate_s_column_numbers_are_groups_and_no_measurement():
    table = kc.read_table(written(part_of_a_plate("ABCDEFGH", range(1, 13))))
    assert [column.name for column in table.columns if column.kind == "number"] == ["value"]
    assert table.samples(group="column number").values["3"].tolist() == VALUES[:8, 2].tolist()


@pytest.mark.parametrize(("colon", "details"), [("", 12), (":", 1)])
def test_a_report_of_keys_and_values_is_refused_as_that(colon, details):
    above = [["Operator", "Kim"], ["Instrument", "Counter"]]
    results = [["Live (cells/ml)", "1.5E6"], ["Viability (%)", 92.8], ["Diameter (um)", 13.2], ["Dilution", 10]]
    below = [[f"Setting {letter}", "enabled"] for letter in "abcdefghijkl"[:details]]
    with pytest.raises(kc.InputError, match="report of keys and values"):
        kc.read_table(written(([key + colon, value] for key, value in [*above, *results, *below]), ";"))


def test_names_with_remarks_in_brackets_are_no_report():
    assert sizes("city,rain\nParis (FR),63.5\nBonn (DE),70.5\nGraz (AT),88.5\n") == {"rain": 3}


def test_a_nearly_empty_column_is_not_the_default_values():
    glucose = VALUES[:5].ravel().tolist()
    rows = [["patient info", "glucose"], [7654321, ""], *(["", value] for value in glucose)]
    assert kc.read_table(written(rows)).samples().values["glucose"].tolist() == glucose


def test_a_device_s_battery_is_not_the_default_values():
    rows = [[4.2 - row**2 / 1000, VALUES[row, 0]] for row in range(12)]
    assert sizes(written([["Battery_Voltage", "Retrieval"], *rows])) == {"Retrieval": 12}
    assert sizes(written([["Battery life", "Price"], *rows])) == {"Battery life": 12}


def test_a_column_of_times_is_no_group_beside_a_measure_of_the_same_range():
    speeds = VALUES[:3].ravel()
    samples = kc.read_table(written([["Speed", "Time"], *zip(speeds, np.arange(36) // 3 + 15, strict=True)])).samples()
    assert (list(samples.values), samples.values["Speed"].tolist()) == (["Speed"], speeds.tolist())


def test_lines_that_continue_a_label_are_not_mixed_into_its_times():
    rows = [line for start in range(6) for line in ([start + 0.25, start + 0.75, "call"], ["\\", 6441.5, 9296.25])]
    table = kc.read_table(written(rows, "\t"))
    assert table[2].tolist() == [start + 0.75 for start in range(6)]
    assert table.left_out[0].lines.tolist() == [2, 4, 6, 8, 10, 12]


def test_the_electrodes_of_a_spike_list_beside_its_settings_are_units():
    times = VALUES[0].cumsum().round(2).tolist()
    settings = [["Sampling Frequency", "12500 Hz"], *[["", ""]] * 11]
    rows = [[*settings[row], times[row], f"B{row % 2}_22", VALUES[1, row]] for row in range(12)]
    units = kc.read_recording(written([["Investigator", "", "Time (s)", "Electrode", "Amplitude(mV)"], *rows])).units
    assert {name: own.tolist() for name, own in units.items()} == {"B0_22": times[::2], "B1_22": times[1::2]}
