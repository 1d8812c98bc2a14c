"""Paths, streams, several files, workbooks and array files; and what is refused."""

import datetime
import io
import pickle
import struct
import zipfile
import zlib

import numpy as np
import openpyxl
import pytest

from kde_core import InputError, read_table
from kde_core.reading import limits
from tests.reading.writers import mat, saved, xlsx


def test_every_kind_of_source(tmp_path):
    path = tmp_path / "données (1).CSV"
    path.write_bytes("\ufeffµ\n1.5\n2\n".encode())
    data = path.read_bytes()
    for source in (path, str(path), data, io.BytesIO(data), io.StringIO("µ\n1.5\n2"), ("name", data), [path]):
        assert read_table(source)["µ"].tolist() == [1.5, 2]
    with pytest.raises(InputError, match="Cannot open"):
        read_table("absent 2.csv")
    with pytest.raises(InputError, match="text"):
        read_table(text=str(path))


def test_several_files_are_groups_conditions_and_classes():
    table = read_table([("a.txt", b"0.1 0.2\n0.15\n"), ("b.txt", b"0.3\nNA\n0.4 0.5 0.6\n")])
    samples = table.samples()
    assert {name: len(sample) for name, sample in samples.values.items()} == {"a": 3, "b": 4}
    assert samples.notes[0].startswith("b.txt: Left out 1 cell")
    assert {name: len(trials) for name, trials in table.trials().conditions.items()} == {"a": 2, "b": 3}
    rows = read_table([("a.csv", "x,y\n1.5,2"), ("b.csv", "y,x\n4,3.5")]).rows()
    assert (rows.points.tolist(), rows.labels.tolist()) == ([[1.5, 2], [3.5, 4]], ["a", "b"])
    with pytest.raises(InputError, match=r"^b\.txt: "):
        read_table([("a.txt", b"1 2"), ("b.txt", b"")])


def test_dates_of_several_files_share_an_origin():
    values = read_table([("a", "2024-01-05\n2024-01-06"), ("b", "2024-01-01\n2024-01-02")]).samples().values
    assert (values["a"].tolist(), values["b"].tolist()) == ([4, 5], [0, 1])


def test_a_workbook_opens_on_the_first_sheet_with_numbers():
    rows = [[None, site, datetime.date(2024, 1, 1 + n), n + 0.125] for n, site in enumerate('aa""')]
    data = xlsx(
        notes=[["Version", 2]], ages=[["Survey 7"], [], [None, "site", "day", "age"], *rows, [None, "a", None, "n/a"]]
    )
    table = read_table(data)
    assert (table.sheets, table.choices[0].value) == (("notes", "ages"), "ages")
    assert {name: sample.tolist() for name, sample in table.samples().values.items()} == {
        "a": [0.125, 1.125],
        '"': [2.125, 3.125],
    }
    assert table["day"][:4].tolist() == [0, 1, 2, 3]
    assert table.left_out[-1].lines.tolist() == [8]
    assert [(note.kind, note.remedy) for note in table.notes] == [("sheets", {"sheet": "notes"})]
    with pytest.raises(InputError, match="Choose one of “notes”, “ages”"):
        read_table(data, sheet="masses")


def test_a_sparse_sheet_costs_only_its_cells(monkeypatch):
    book = openpyxl.Workbook()
    for row in range(1, 9):
        book.active.cell(row, 1, row + 0.5)
    book.active.cell(50_000, 16_384).number_format = "0.00"
    assert len(read_table(saved(book.save)).samples().values["value"]) == 8
    for row in range(1, 9):
        book.active.cell(row, 16_384, 1)
    monkeypatch.setattr(limits, "MAX_VALUES", 50_000)
    with pytest.raises(InputError, match="limit"):
        read_table(saved(book.save))


def test_archives_are_refused_by_their_unpacked_size(monkeypatch):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", bytes(2_000_000))
    packed = zlib.compress(struct.pack("<II", 14, 2_000_000) + bytes(2_000_000))
    matlab = mat(x=[1])[:128] + struct.pack("<II", 15, len(packed)) + packed
    monkeypatch.setattr(limits, "MAX_BYTES", 10**6)
    for data in (stream.getvalue(), matlab):
        with pytest.raises(InputError, match="Unpacked"):
            read_table(data)


@pytest.mark.parametrize("separator", ["\n", " ", ",", " \n"])
def test_the_limit_on_values_counts_cells(monkeypatch, separator):
    monkeypatch.setattr(limits, "MAX_VALUES", 1000)
    assert len(read_table(separator.join(["1.5"] * 1000))["value"]) == 1000
    with pytest.raises(InputError, match="more than 1,000 cells"):
        read_table(separator.join(["1.5"] * 1002))


def test_a_mat_file_with_a_spike_matrix_and_its_vectors():
    train = np.zeros((4, 30), int)
    train[[0, 1, 1, 3], [0, 5, 29, 7]] = 1
    data = mat(side=[0, 1, 0, 1], train=train.tolist(), t=list(range(-10, 20)))
    table = read_table(data)
    trials = table.trials()
    found = {name: [trial.tolist() for trial in condition] for name, condition in trials.conditions.items()}
    assert found == {"side 0": [[-10], []], "side 1": [[-5, 19], [-3]]}
    assert (trials.window, set(table.sheets)) == ((-10, 20), {"side", "train", "t"})
    assert read_table(data, sheet="t").samples().values["t"].tolist() == list(range(-10, 20))


def test_mat_cells_are_trials_and_unsupported_variables_are_named():
    savemat = pytest.importorskip("scipy.io").savemat
    cells = np.array([np.array([0.1, 0.2]), np.empty(0), np.array([0.3])], dtype=object)
    table = read_table(saved(savemat, {"cube": np.ones((2, 2, 2)), "unit": {"spikes": cells}}, do_compression=True))
    assert [trial.tolist() for trial in table.trials().conditions["unit.spikes"]] == [[0.1, 0.2], [], [0.3]]
    assert "“cube” cannot be read" in table.notes[0]


def test_numpy_files():
    points = np.random.default_rng(0).normal(size=(20, 2))
    assert read_table(saved(np.save, points[:, 0])).samples().values["value"].tolist() == points[:, 0].tolist()
    assert read_table(saved(np.save, np.asfortranarray(points))).rows().points.tolist() == points.tolist()
    rows = read_table(saved(np.savez, X=points, y=np.repeat(["a", "b"], 10))).rows()
    assert (rows.points.tolist(), rows.label) == (points.tolist(), "y")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (saved(np.save, np.array([{}], dtype=object)), "never loaded"),
        (pickle.dumps([1.5]), "never loaded"),
        (saved(np.save, np.ones(3)).replace(b"(3,), }" + b" " * 9, b"(3000000000,), }"), "limit"),
        (saved(np.save, np.ones(30))[:-8], "damaged"),
        (saved(np.save, np.ones((2, 2, 2))), "vectors and matrices"),
        (b"MATLAB 7.3 MAT-file" + bytes(600), "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), r"\.xls"),
        (xlsx(a=[[1]])[:-40], "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_that_cannot_be_read_say_why(data, cause):
    with pytest.raises(InputError, match=cause):
        read_table(data)
