"""Reading text beside np.loadtxt, each from a file on disk."""

import tempfile
from pathlib import Path

import numpy as np

from kde_core.reading.read import read_table
from tests.benchmarks.harness import Row, best_times, peak_memory

TITLE = "Reading beside np.loadtxt (ratio: our time over its time)"
WASM = True
TARGET = 1.1  # For a clean column of 10,000 rows or more.


def lines(*columns, separator=","):
    return "".join(f"{separator.join(row)}\n" for row in zip(*columns, strict=True))


def cases(size):
    """Name, our text, a clean text of the same numbers for loadtxt, its options, and the target."""
    rng = np.random.default_rng(size)
    first, second, third = ([f"{value:.6f}" for value in rng.normal(50, 10, size).tolist()] for _ in range(3))
    column = lines(first)
    yield "clean column", column, column, {}, TARGET if size >= 10**4 else None
    if size < 10**6:
        return
    exact = lines(map(repr, rng.lognormal(size=size).tolist()))
    yield "clean column, 17 digits", exact, exact, {}, TARGET
    windows = "mass (g)\r\n" + column.replace("\n", "\r\n")
    yield "header and CRLF", windows, windows, {"skiprows": 1}, TARGET
    holed = list(first)
    for row in rng.integers(size, size=20):
        holed[row] = "NA"
    yield "20 NAs (loadtxt: none)", lines(holed), column, {}, None
    yield "decimal commas (loadtxt: points)", column.replace(".", ","), column, {}, None
    yield "all on one line", " ".join(first), " ".join(first), {}, None
    table = "a,b,c\n" + lines(first, second, third)
    yield "three columns", table, table, {"delimiter": ",", "skiprows": 1}, None
    labels = rng.choice(["control", "treated", "sham"], size).tolist()
    long = "group,a,b\n" + lines(labels, first, second)
    typed = {"delimiter": ",", "skiprows": 1, "dtype": "U8,f8,f8"}
    yield "a label and two columns", long, long, typed, None


def run():
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = Path(folder, "ours.txt"), Path(folder, "theirs.txt")
        for size in (10**3, 10**4, 10**5, 10**6):
            for name, text, clean, options, target in cases(size):
                ours.write_bytes(text.encode())
                theirs.write_bytes(clean.encode())
                mine, peer = best_times(lambda: read_table(ours), lambda: np.loadtxt(theirs, **options))  # noqa: B023
                yield Row(f"{size:,} rows, {name}", ours=mine, peer=peer, ratio=mine / peer, at_most=target)
        used, stored = peak_memory(lambda: read_table(ours)), ours.stat().st_size
        yield Row("peak memory over the last file's size", ours=used, peer=stored, ratio=used / stored, unit="B")
        ours.write_bytes(b"".join([lines(f"{value:.6f}" for value in np.arange(10**5) / 7).encode()] * 50))
        mine, peer = best_times(lambda: read_table(ours).samples(), lambda: np.loadtxt(ours))
        yield Row("5,000,000 rows, clean column, as a sample", ours=mine, peer=peer, ratio=mine / peer, at_most=TARGET)
