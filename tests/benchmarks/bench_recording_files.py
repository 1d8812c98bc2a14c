"""Reading whole recordings, beside the way in which each file is usually read."""

import datetime
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pynwb
import scipy.io

from kde_core.reading.read import read_recording
from tests.benchmarks.harness import Row, peak_memory, race
from tests.reading.recording_files import RATE, mat5

TITLE = "Reading recordings of 1,000 units"
UNITS = 1000


def write(folder, count):
    rng = np.random.default_rng(count)
    samples, clusters = np.cumsum(rng.integers(1, 8, count), dtype=np.uint64), rng.integers(0, UNITS, count, np.int16)
    np.save(folder / "spike_times.npy", samples)
    np.save(folder / "spike_clusters.npy", clusters.astype(np.int32))
    (folder / "params.py").write_text(f"sample_rate = {RATE}")
    times, ends = samples[np.argsort(clusters, kind="stable")] / RATE, np.cumsum(np.bincount(clusters))
    (folder / "units.mat").write_bytes(mat5(units=np.split(times, ends[:-1])))
    data = pynwb.core.VectorData(name="spike_times", description="", data=times)
    index = pynwb.core.VectorIndex(name="spike_times_index", data=ends, target=data)
    file = pynwb.NWBFile("session", "id", datetime.datetime(2024, 1, 1, tzinfo=datetime.UTC))
    file.units = pynwb.misc.Units(name="units", id=np.arange(UNITS), columns=[data, index])
    with pynwb.NWBHDF5IO(folder / "units.nwb", "w") as stream:
        stream.write(file)


def by_pynwb(path):
    with pynwb.NWBHDF5IO(path) as stream:
        return stream.read().units["spike_times"][:]


def by_pandas(folder):
    times = pd.Series(np.load(folder / "spike_times.npy") / RATE)
    return {unit: own.to_numpy() for unit, own in times.groupby(np.load(folder / "spike_clusters.npy"))}


def run():
    for count in (3_000_000, 30_000_000):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            write(folder, count)
            for kind, path, peer in (
                ("NWB, beside pynwb", folder / "units.nwb", by_pynwb),
                ("Kilosort, beside NumPy and pandas", folder, by_pandas),
                (".mat, beside SciPy", folder / "units.mat", scipy.io.loadmat),
            ):
                case, ours = f"{count:,} spikes, {kind}", partial(read_recording, path)
                yield race(case, ours=ours, peer=partial(peer, path), budget=1)
                peak = peak_memory(ours)
                yield Row(
                    f"{case.rsplit(', b')[0]}: memory over the spikes'",
                    peak,
                    8 * count,
                    peak / 8 / count,
                    at_most=3,
                    unit="B",
                )
