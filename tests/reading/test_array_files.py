"""MATLAB and NumPy files with more in them than plain arrays. SciPy writes most of them."""

import struct

import numpy as np
import pytest

from kde_core import InputError, read_table
from tests.reading.writers import mat, mat4, saved, zipped

TIMES = [0.41, 0.52, 0.38]


def by_scipy(variables, **options):
    return saved(pytest.importorskip("scipy.io").savemat, variables, **options)


def cells(*items):
    array = np.empty(len(items), object)
    array[:] = list(items)
    return array


def element(kind, content, order="<"):
    return struct.pack(f"{order}II", kind, len(content)) + content + bytes(-len(content) % 8)


def array(kind, name, stored, content, count, order="<"):
    parts = [(6, struct.pack(f"{order}II", kind, 0)), (5, struct.pack(f"{order}II", 1, count)), (1, name)]
    return element(14, b"".join(element(*part, order) for part in [*parts, (stored, content)]), order)


def test_the_inner_state_of_objects_is_never_data():
    state = array(9, b"", 2, bytes(range(64)), 64)
    names = b"".join(element(1, name) for name in (b"results", b"MCOS", b"table"))
    objects = element(14, element(6, struct.pack("<II", 17, 0)) + names + state) + state
    data = mat(rt=TIMES)
    table = read_table(data + objects)
    assert (table.sheets, table["rt"].tolist()) == (("rt",), TIMES)
    assert table.notes[0].startswith("“results” cannot be read (a MATLAB table).")
    for source, sheet in ((data[:128] + objects, None), (data + objects, "results")):
        with pytest.raises(InputError, match="writetable"):
            read_table(source, sheet=sheet)


def test_a_big_endian_file_with_doubles_stored_as_small_integers():
    data = b"MATLAB 5.0".ljust(124) + b"\1\0MI" + array(6, b"x", 3, struct.pack(">3h", -300, 2, 7), 3, ">")
    assert read_table(data)["x"].tolist() == [-300, 2, 7]


@pytest.mark.parametrize("packed", [False, True])
def test_odd_fields_are_named_and_hide_no_other(packed):
    sparse = pytest.importorskip("scipy.sparse").eye(4).tocsc()
    unit = {"shape": np.ones((2, 3, 4)), "phase": [1j, 2], "links": sparse, "note": "größe", "a": {"times": TIMES}}
    table = read_table(by_scipy({"unit": unit}, do_compression=packed))
    assert table["unit.a.times"].tolist() == TIMES
    assert [note.split()[0] for note in table.notes] == ["“unit.shape”", "“unit.phase”", "“unit.links”"]


@pytest.mark.parametrize("kind", ["f8", "f4", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"])
@pytest.mark.parametrize("version", ["4", "5"])
def test_matrices_of_every_type_keep_their_rows(kind, version):
    points = np.array([[10, 120], [35, 7], [21, 64]], kind)
    data = by_scipy({"title": "words", "m": points}, format=version)
    assert read_table(data).rows().points.tolist() == points.tolist()


@pytest.mark.parametrize("order", "<>")
def test_version_4_in_either_byte_order(order):
    assert read_table(mat4(order, rate=[[30.0]], rt=[TIMES]))["rt"].tolist() == TIMES


def test_an_array_of_structures_gives_columns_and_trials():
    rows = [(0.5, "left", TIMES), (0.75, "right", []), (0.25, "left", [0.1, 0.2])]
    data = by_scipy({"trial": np.array(rows, [("rt", object), ("side", object), ("spikes", object)])})
    trials = read_table(data).trials(group=False).conditions["trial.spikes"]
    assert [trial.tolist() for trial in trials] == [TIMES, [], [0.1, 0.2]]
    table = read_table(data, sheet="trial.rt")
    assert (table["trial.rt"].tolist(), table["trial.side"].tolist()) == ([0.5, 0.75, 0.25], ["left", "right", "left"])


def test_cells_that_do_not_go_together_are_separate_variables():
    table = read_table(by_scipy({"c": cells("words", np.array(TIMES), {"depth": 2.5})}))
    assert (table.sheets, table["c{2}"].tolist()) == (("c{2}", "c{3}.depth"), TIMES)


def test_a_matrix_in_a_cell_keeps_its_name():
    table = read_table(by_scipy({"c": cells("words", np.array([[1.5, 200], [2.5, 300], [2, 250]]))}), layout="columns")
    assert table.columns[0].name == "c{2}"


@pytest.mark.filterwarnings("ignore:Stored array in format 3.0")
def test_a_npy_of_version_3_keeps_the_names_of_its_fields():
    data = saved(np.save, np.array([(time,) for time in TIMES], [("Δt", "f8")]))
    assert (data[6], read_table(data)["Δt"].tolist()) == (3, TIMES)


def test_what_else_an_archive_of_arrays_holds_hides_none():
    members = {
        "rt.npy": saved(np.save, TIMES),
        "about.npy": saved(np.save, np.array({})),
        "params.py": "rate = 3",
        "__function_workspace__.npy": saved(np.save, np.arange(64, dtype="u1")),
    }
    table = read_table(zipped(members))
    assert (table.sheets, table["rt"].tolist()) == (("rt",), TIMES)
    assert table.notes[0].startswith("“about” cannot be read (pickled")
