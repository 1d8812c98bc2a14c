"""Seeded tables and trials, written in a random layout with random clutter, come back whole or with a question."""

from itertools import zip_longest

import numpy as np
import pytest

from kde_core import read_table

DIALECTS = [(",", "."), (";", ","), (";", "."), ("\t", "."), ("\t", ","), (" ", ".")]
ABOVE = [[], [], ["Run 12 of 3 May"], ["# gain 2.5", "# filter 300 Hz"], ["Site: 4.5", "key|level", "1|20", "2|35", ""]]
BELOW = [
    [],
    [],
    ["", "Divide by 10 for mm."],
    ["", "Made on 3 May, 2 copies", "Example 40"],
    ["", "by|age|room", "Al|31|7"],
]


def pick(rng, options):
    return options[rng.integers(len(options))]


def written(rng, rows, above, below):
    """Rows in a random dialect, between lines of clutter in which | stands for the separator."""
    separator, mark = pick(rng, DIALECTS[: 6 if all(cell != "" for row in rows for cell in row) else 5])
    cells = [[repr(cell).replace(".", mark) if isinstance(cell, float) else str(cell) for cell in row] for row in rows]
    above, below = ([line.replace("|", separator) for line in pick(rng, lines)] for lines in (above, below))
    ending = pick(rng, ["\n", "\r\n"])
    return "".join(line + ending for line in [*above, *map(separator.join, cells), *below])


def side_by_side(columns):
    return [list(columns), *zip_longest(*columns.values(), fillvalue="")]


def asks(result):
    return any(note.weight == "caution" and note.kind in ("dialect", "uncounted-trials") for note in result.notes)


@pytest.mark.parametrize("seed", range(150))
def test_groups_come_back(seed):
    rng = np.random.default_rng(seed)
    scale, digits = 10.0 ** rng.integers(0, 4), pick(rng, [1, 2, 4])
    sizes = dict(zip(["nord", "sud", "est"], rng.permutation([8, 12, 17]), strict=True))
    groups = {name: (scale * rng.normal(5, 1, size)).round(digits).tolist() for name, size in sizes.items()}
    pairs = [(name, value) for name, values in groups.items() for value in values]
    layouts = [
        side_by_side(groups),
        [("lieu", "taille"), *pairs],
        [("taille", "lieu"), *(pair[::-1] for pair in pairs)],
        [("no", "annee", "lieu", "taille"), *((n + 1, 2001 + n % 3, *pair) for n, pair in enumerate(pairs))],
    ]
    text = written(rng, pick(rng, layouts), ABOVE, BELOW)
    found = read_table(text.encode()).samples()
    assert {name: values.tolist() for name, values in found.values.items()} == groups or asks(found), text


@pytest.mark.parametrize("seed", range(150))
def test_trials_come_back(seed):
    rng = np.random.default_rng(seed)
    sizes = [3, *rng.integers(0, 7, rng.integers(5, 12)), 4]
    trials = [np.sort(rng.choice(np.arange(1, 128), size, replace=False) / 128).tolist() for size in sizes]
    events = [(number, time) for number, trial in enumerate(trials, 1) for time in trial]
    onsets = [10.0 * number for number in range(1, len(trials) + 1)]
    with_header = [
        [("trial", "time"), *events],
        [("trial", "delay", "spike_time"), *((number, number * 7 % 5 / 8, time) for number, time in events)],
        [("trial", "onset", "spike"), *((number, 10.0 * number, 10 * number + time) for number, time in events)],
        side_by_side({"spike": [10 * number + time for number, time in events], "onset": onsets}),
        side_by_side({f"trial{number}": trial for number, trial in enumerate(trials, 1)}),
    ]
    if rng.random() < 0.3:
        text = written(rng, trials, ABOVE[:4], [[]])
    else:
        text = written(rng, pick(rng, with_header), ABOVE, BELOW)
    found = read_table(text.encode()).trials(window=(0, 1))
    assert [[trial.tolist() for trial in own] for own in found.conditions.values()] == [trials] or asks(found), text
    assert found.unit == ""
