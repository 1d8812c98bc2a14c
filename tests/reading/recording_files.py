"""One simulated session, and the files in which labs keep such a thing."""

import io
import itertools

import numpy as np
import pytest

RATE = 30_000
_rng = np.random.default_rng(14)
SAMPLES = {name: np.unique(_rng.integers(0, 60 * RATE, count)) for name, count in ((3, 400), (8, 90), (21, 250))}
UNITS = {str(name): samples / RATE for name, samples in SAMPLES.items()}
ONSETS = np.round(np.cumsum(_rng.uniform(2, 3, 20)), 3)
SIDES = ["left", "right"] * 10
CLOCK = np.arange(3000) / 50
TRACK = np.column_stack([40 * np.sin(CLOCK / 3), 30 * np.cos(CLOCK / 7)])
EVENTS = "onset (s),side\n" + "".join(f"{onset},{side}\n" for onset, side in zip(ONSETS, SIDES, strict=True))


def assert_units(recording, expected=UNITS, names=None):
    assert list(recording.units) == (names or list(expected))
    for found, times in zip(recording.units.values(), expected.values(), strict=True):
        np.testing.assert_allclose(found, times, rtol=1e-14)


def text(header, *columns):
    rows = itertools.zip_longest(*(np.asarray(column).tolist() for column in columns), fillvalue="")
    return "\n".join([*filter(None, [header]), *(",".join(map(str, row)) for row in rows)])


def interleaved(trains=SAMPLES):
    """The time and the cluster of each spike, in the order of time."""
    times = np.concatenate(list(trains.values()))
    clusters = np.repeat(list(trains), list(map(len, trains.values())))
    order = np.argsort(times, kind="stable")
    return times[order], clusters[order]


def kilosort(folder, trains=SAMPLES, **texts):
    folder.mkdir(parents=True, exist_ok=True)
    times, clusters = interleaved(trains)
    np.save(folder / "spike_times.npy", times.astype(np.uint64)[:, None])
    np.save(folder / "spike_clusters.npy", clusters.astype(np.int32))
    (folder / "params.py").write_text(f"dat_path = 'a.dat'\nsample_rate = {RATE}.\nraise SystemExit\n")
    for name, text in texts.items():
        (folder / f"{name}.tsv").write_text(text)
    return folder


def nwb(target, units=UNITS, onsets=ONSETS, libver=None, **storage):
    """The parts of NWB that matter here, written with h5py so that their storage can be chosen."""
    h5py = pytest.importorskip("h5py")
    with h5py.File(target, "w", libver=libver) as file:
        file.attrs["nwb_version"] = "2.7.0"
        file["units/id"] = list(map(int, units))
        file.create_dataset("units/spike_times", data=np.concatenate(list(units.values())), **storage)
        file["units/spike_times_index"] = np.cumsum(list(map(len, units.values()))).astype(np.uint32)
        trials = file.create_group("intervals/trials")
        trials["id"], trials["start_time"], trials["stop_time"] = np.arange(len(onsets)), onsets, onsets + 1.5
        trials.create_dataset("side", data=(SIDES * len(onsets))[: len(onsets)], dtype=h5py.string_dtype())
    return target


def mat73(**variables):
    """As MATLAB writes version 7.3. A list is a cell array, a dictionary a structure, and a tuple an array of them."""
    h5py = pytest.importorskip("h5py")
    buffer = io.BytesIO()

    def references(items):
        refs = file.require_group("#refs#")
        return np.array([[write(refs, f"r{next(counter)}", item).ref] for item in items], h5py.ref_dtype)

    def write(group, name, value):
        if isinstance(value, dict | tuple):
            node, kind = group.create_group(name), "struct"
            for field in value if isinstance(value, dict) else ():
                write(node, field, value[field])
            for field in value[0] if isinstance(value, tuple) else ():
                node[field] = references(item[field] for item in value)
        elif isinstance(value, list):
            node, kind = group.create_dataset(name, data=references(value)), "cell"
        elif isinstance(value, str):
            node, kind = group.create_dataset(name, data=np.array([[ord(letter)] for letter in value], "u2")), "char"
        elif np.size(value):
            node, kind = group.create_dataset(name, data=np.atleast_2d(value).T, compression="gzip"), "double"
        else:
            node, kind = group.create_dataset(name, data=np.zeros(2, "u8")), "double"
            node.attrs["MATLAB_empty"] = np.uint8(1)
        node.attrs["MATLAB_class"] = np.bytes_(kind)
        return node

    counter = iter(range(10**9))
    with h5py.File(buffer, "w", userblock_size=512) as file:
        for name, value in variables.items():
            write(file, name, value)
    return b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM" + buffer.getvalue()[128:]


def mat5(**variables):
    """The same through SciPy."""

    def plain(value):
        if isinstance(value, dict):
            return {field: plain(item) for field, item in value.items()}
        if isinstance(value, tuple):
            return np.array(
                [tuple(map(plain, item.values())) for item in value], [(field, object) for field in value[0]]
            )
        if isinstance(value, list):
            cells = np.empty(len(value), object)
            for place, item in enumerate(value):
                cells[place] = plain(item)
            return cells
        return value

    buffer = io.BytesIO()
    pytest.importorskip("scipy.io").savemat(buffer, plain(variables))
    return buffer.getvalue()


def offered(recording, option):
    return tuple(value for choice in recording.choices if choice.option == option for value, _ in choice.alternatives)
