"""Reading files beside pandas, and .mat files beside SciPy."""

import io
import json
from functools import partial

import numpy as np
import pandas as pd
import scipy.io

from kde_core.reading.read import read_table
from tests.benchmarks.harness import Row, best_times
from tests.reading.writers import WRITERS

TITLE = "Reading three columns beside pandas and SciPy (ratio: our time over theirs)"
PEERS = {
    ".csv": ("Windows-1252 text", partial(pd.read_csv, sep="\t", encoding="cp1252")),
    ".txt": ("UTF-16 text", partial(pd.read_csv, sep="\t", encoding="utf-16")),
    ".txt.gz": (".gz", partial(pd.read_csv, sep="\t", compression="gzip")),
    ".json": ("nested JSON", lambda stream: pd.DataFrame(json.load(stream)["data"])),
    ".xlsx": (".xlsx", pd.read_excel),
    ".xls": (".xls", pd.read_excel),
    ".ods": (".ods, pandas with calamine", partial(pd.read_excel, engine="calamine")),
    ".mat": (".mat", scipy.io.loadmat),
}


def run():
    for size in (100, 50_000):
        rows = [["a (µm)", "b", "c"], *np.random.default_rng(size).normal(50, 10, (size, 3)).round(6).tolist()]
        for ending, (name, read) in PEERS.items():
            data = WRITERS[ending](rows)
            mine, peer = best_times(partial(read_table, data), lambda: read(io.BytesIO(data)))  # noqa: B023
            yield Row(f"{size:,} rows, {name}", ours=mine, peer=peer, ratio=mine / peer)
