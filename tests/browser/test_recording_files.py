"""Recordings in the real page: HDF5 through h5wasm, folders, and files far past the limit on what is copied."""

import numpy as np
import pytest

import kde_core as kc
from tests.browser.controls import facts, open_files, rows_of, start_over, state
from tests.browser.driving import wait_settled
from tests.reading.recording_files import EVENTS, ONSETS, UNITS, kilosort, mat73, nwb

h5py = pytest.importorskip("h5py")


@pytest.fixture(autouse=True)
def fresh(page):
    start_over(page)


def assert_read_as_natively(page, source):
    table = kc.read_table(source)
    assert page.get_attribute("body", "data-view") == "population"
    assert " ".join(table.summary.split()) in " ".join(page.text_content("#reading").split())
    assert rows_of(page, "#preview") == table.preview()


@pytest.mark.parametrize(
    "storage",
    [{}, {"compression": "gzip", "shuffle": True, "fletcher32": True, "libver": "latest"}, {"dtype": ">f4"}],
    ids=["plain", "packed", "big-endian"],
)
def test_nwb_is_read_as_natively(page, tmp_path, storage):
    path = nwb(tmp_path / "a.nwb", **storage)
    with h5py.File(path, "a") as file:
        file["units/depth"], file["units/sorted"] = np.array([-5, 70, 300], ">i2"), [True, False, True]
        file["units/quality"] = np.array([b"good", b"mua", b"good"])
        file["units"].create_dataset("area", data=["V1", "größe", ""], dtype=h5py.string_dtype())
        file["acquisition/far"], file["acquisition/lost"] = h5py.ExternalLink("b.nwb", "/x"), h5py.SoftLink("/none")
    open_files(page, path)
    assert_read_as_natively(page, path)


def test_version_7_3_gives_samples_and_units(page, tmp_path):
    (tmp_path / "a.mat").write_bytes(mat73(rt=ONSETS))
    open_files(page, tmp_path / "a.mat")
    assert facts(page)["N"] == "20"
    units = tuple({"id": float(name), "depth": own[7], "spikes": own} for name, own in UNITS.items())
    (tmp_path / "b.mat").write_bytes(mat73(units=units, onsets=ONSETS))
    open_files(page, tmp_path / "b.mat")
    assert_read_as_natively(page, tmp_path / "b.mat")


def test_an_unknown_compression_and_damage_give_errors_and_the_next_file_opens(page, tmp_path):
    whole = nwb(tmp_path / "a.nwb", compression="gzip").read_bytes()
    with h5py.File(tmp_path / "a.nwb") as file:
        start = file["units/spike_times"].id.get_chunk_info(0).byte_offset + 50
    (tmp_path / "short.nwb").write_bytes(whole[:-2000])
    (tmp_path / "spoiled.nwb").write_bytes(whole[:start] + bytes(100) + whole[start + 100 :])
    nwb(tmp_path / "lzf.nwb", compression="lzf")
    start = whole.index(b"GCOL") + 64
    (tmp_path / "texts.nwb").write_bytes(whole[:start] + bytes(512) + whole[start + 512 :])
    for name, words in {"lzf": "with LZF", "short": "damaged", "spoiled": "damaged", "texts": "damaged"}.items():
        open_files(page, tmp_path / f"{name}.nwb")
        assert (state(page), words in page.inner_text("#problem-text")) == ("error", True)
    open_files(page, tmp_path / "a.nwb")
    assert_read_as_natively(page, tmp_path / "a.nwb")


def test_units_beyond_five_gigabytes_of_voltages_are_found(page, tmp_path):
    path = tmp_path / "large.nwb"
    with h5py.File(nwb(tmp_path / "a.nwb")) as small, h5py.File(path, "w") as file:
        file.create_dataset("acquisition/raw/data", (7_000_000, 384), "i2")[-1] = 1  # The rest stays a hole on disk.
        for name in small:
            small.copy(name, file)
    try:
        assert path.stat().st_size > 5e9
        open_files(page, path)
        assert_read_as_natively(page, path)
    finally:
        path.unlink()


def test_another_file_past_the_limit_is_refused(page, tmp_path):
    with (tmp_path / "large.csv").open("wb") as stream:
        stream.truncate(401_000_000)
    open_files(page, tmp_path / "large.csv")
    (tmp_path / "large.csv").unlink()
    assert "400 MB" in page.inner_text("#problem-text")


@pytest.fixture
def folder(tmp_path):
    kilosort(tmp_path / "session" / "kilosort4", cluster_group="cluster_id\tgroup\n3\tgood\n8\tmua\n")
    (tmp_path / "session" / "events.csv").write_text(EVENTS)
    return tmp_path / "session"


def test_a_chosen_folder_is_one_source(page, folder):
    page.set_input_files("#folder", folder)
    page.locator("#held", has_text="session/").wait_for()
    wait_settled(page)
    assert_read_as_natively(page, folder)
    page.click("[aria-label='Remove session/']")
    assert page.locator("#held li").count() == 0


def test_a_dropped_folder(page, folder):
    data = {"items": [], "files": [str(folder)], "dragOperationsMask": 1}
    session = page.context.new_cdp_session(page)
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": kind, "x": 600, "y": 300, "data": data})
    page.locator("#held", has_text="session/").wait_for()
    wait_settled(page)
    assert_read_as_natively(page, folder)


@pytest.mark.parametrize("name", ["sub4.nwb", "ExampleDataZetaTest.mat", "kilosort/*"])
def test_real_recordings(page, shared_data, name):
    files = sorted(shared_data.glob(name))
    open_files(page, *files)
    assert_read_as_natively(page, files)
