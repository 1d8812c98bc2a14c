"""Published data files give their known readings by default."""

import pytest

from kde_core import InputError, read_table


@pytest.mark.parametrize(
    ("name", "column", "groups", "total"),
    [
        ("faithful_107.txt", "value", 1, 107),
        ("faithful.dat", "eruptions", 1, 272),
        ("nerve.dat", "value", 1, 799),
        ("galaxies.csv", "dat", 1, 82),
        ("strikes.csv", "duration", 1, 62),
        ("DZ.csv", "value", 16, 1534),
        ("Grand_Canyon_Data-dPy_input.xlsx", "BestAge", 25, 2565),
    ],
)
def test_samples(shared_data, name, column, groups, total):
    table = read_table(shared_data / name)
    samples = table.samples()
    assert (samples.label, len(samples.values), sum(map(len, samples.values.values()))) == (column, groups, total)
    assert (table.view, table.notes, table.left_out) == ("density", (), ())


def test_penguins(shared_data):
    table = read_table(shared_data / "penguins.csv")
    masses = table.samples(**{**table.samples().options, "column": "body_mass_g"}).values
    assert {name: len(mass) for name, mass in masses.items()} == {"Adelie": 151, "Chinstrap": 68, "Gentoo": 123}
    assert (table.rows().points.shape, table.rows().label) == ((342, 5), "species")


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("starling_st11_A8.txt", [(5, 103)]),
        ("starling_st11_B0.txt", [(5, 12)]),
        ("stn_10_spikes-1.mat", [(25, 2933), (25, 1763)]),
    ],
)
def test_trials(shared_data, name, counts):
    table = read_table(shared_data / name)
    trials = table.trials()
    assert [(len(condition), sum(map(len, condition))) for condition in trials.conditions.values()] == counts
    assert (table.view, trials.unit) == ("rate", "")


@pytest.mark.parametrize(
    ("name", "column", "first", "rows"), [("crabs.xls", "FL", 8.1, 156), ("starwars.ods", "height", 172, 10)]
)
def test_workbooks(shared_data, name, column, first, rows):
    values = read_table(shared_data / name)[column]
    assert (values[0], len(values)) == (first, rows)


def test_matlab_tables_are_named(shared_data):
    with pytest.raises(InputError, match=r"“table_numeric”.*a MATLAB table"):
        read_table(shared_data / "test_tables_v7.mat")
