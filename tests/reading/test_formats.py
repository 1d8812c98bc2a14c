"""Every format gives back what was written; encodings, gzip, JSON; and what is refused by name."""

import bz2
import gzip
import json
import pickle
import random
import tarfile

import numpy as np
import pytest

from kde_core import InputError, read_table
from kde_core.reading import limits
from tests.fuzzing import share_accepted
from tests.reading.writers import WRITERS, mat, saved, unzipped, zipped

POINTS = np.random.default_rng(3).normal(size=(30, 2)).round(9).tolist()
ROWS = [["größe (µm)", "b"], *POINTS]


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("ending", WRITERS)
def test_each_format_gives_the_numbers_back_also_from_gzip(ending, packed):
    data = WRITERS[ending](ROWS)
    data = gzip.compress(data) if packed and not ending.endswith(".gz") else data
    assert read_table(data).rows().points.tolist() == POINTS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16-le", "utf-16-be", "utf-32-le"])
def test_text_is_decoded_as_spreadsheets_save_it(encoding):
    mark = "\ufeff" if encoding.endswith("e") else ""
    table = read_table(f"{mark}espèce;coût (€)\r\nœ;1\xa0234,5\r\nœ;–4,25\r\n".encode(encoding))
    assert (table["espèce"].tolist(), table["coût (€)"].tolist()) == (["œ", "œ"], [1234.5, -4.25])
    assert ("windows-1252" in table.summary) == (encoding == "cp1252")


def test_a_named_encoding_is_honoured_or_refused():
    assert read_table("масса\n1.5".encode("cp1251"), encoding="cp1251")["масса"].tolist() == [1.5]
    with pytest.raises(InputError, match="Line 3 is not utf-8"):
        read_table("mass\n1.5\n2 µg".encode("cp1252"), encoding="utf-8")
    with pytest.raises(InputError, match="not a text encoding"):
        read_table(b"1.5", encoding="zip")


def test_gzip_is_unpacked_only_up_to_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 10**6)
    with pytest.raises(InputError, match="Unpacked, the file is larger than 1 MB"):
        read_table(gzip.compress(b"1\n" * 10**6) * 100 + b"damage that is never reached")


def test_gzip_in_several_members_is_read_whole_and_a_cut_one_not_at_all():
    data = gzip.compress(b"1.5\n2.5\n") + gzip.compress(b"4.5\n")
    assert read_table(data)["value"].tolist() == [1.5, 2.5, 4.5]
    with pytest.raises(InputError, match=r"\.gz file is damaged"):
        read_table(data[:-6])


RECORDS = [{"t": 1.2}, {"t": 3.4}, {"t": 2.2}]


@pytest.mark.parametrize(
    ("document", "name"),
    [
        (RECORDS, "t"),
        ({"meta": {"site": "A", "n": 3}, "data": RECORDS}, "t"),
        ({"a": {"b": {"results": RECORDS}}, "errors": []}, "t"),
        ([{"page": 1, "pages": 1}, RECORDS], "t"),
        ({"features": [{"type": "Feature", "properties": record} for record in RECORDS]}, "properties.t"),
        ({"units": {"t": "s"}, "hourly": {"t": [1.2, 3.4, 2.2]}}, "t"),
        ({"title": "A", "authors": ["B", "C"], "t": [1.2, 3.4, 2.2]}, "t"),
        ({"columns": ["t"], "index": [0, 1, 2], "data": [[1.2], [3.4], [2.2]]}, "t"),
        ({"t": {"0": 1.2, "3": 3.4, "7": 2.2}}, "t"),
        (dict(zip("abc", RECORDS, strict=True)), "t"),
        ({"data": [{"t": "1.2"}, {"t": "3.4"}, {"t": "2.2"}]}, "t"),
        ({"a": 1.2, "b": 3.4, "c": 2.2}, "value"),
    ],
)
def test_json_tables_are_found_at_any_depth(document, name):
    for text in (json.dumps(document), f"```json\n{json.dumps(document, indent=2)}\n```\n", repr(document)):
        for source in (text, text.encode()):
            samples = read_table(("", source)).samples()
            assert {key: values.tolist() for key, values in samples.values.items()} == {name: [1.2, 3.4, 2.2]}


def test_json_rows_may_start_with_their_names():
    assert read_table('// export\n[["site", "t"], ["a", 1.5], ["b", 2.5]]')["t"].tolist() == [1.5, 2.5]


def test_json_lines_with_absent_values():
    table = read_table(b'{"t": 1.5}\r\n{"t": null, "u": 1}\r\n{"u": 2, "t": 4.5}\r\n')
    np.testing.assert_array_equal([table["t"], table["u"]], [[1.5, np.nan, 4.5], [np.nan, 1, 2]])


def test_json_records_within_records_keep_their_parents_values():
    groups = [{"group": name, "trials": [{"rt": rt + n} for n in range(3)]} for name, rt in (("a", 0.5), ("b", 0.25))]
    values = read_table(json.dumps({"study": groups})).samples().values
    assert {name: sample.tolist() for name, sample in values.items()} == {"a": [0.5, 1.5, 2.5], "b": [0.25, 1.25, 2.25]}


@pytest.mark.parametrize("wrap", [lambda times: times, lambda times: {"spikes": times}])
def test_json_trials_keep_the_silent_ones(wrap):
    trials = [[0.1, 0.4], [], [0.2, 0.3, 0.9], []]
    (found,) = read_table(json.dumps({"trials": list(map(wrap, trials))})).trials().conditions.values()
    assert [trial.tolist() for trial in found] == trials


def test_json_names_are_the_header_whatever_the_first_records_hold():
    table = read_table('[{"colour": "#f00", "2019": "none"}, {"colour": "#0f0", "2019": 2.5}, {"2019": 4}]')
    np.testing.assert_array_equal(table["2019"], [np.nan, 2.5, 4])


def test_other_json_tables_are_named_and_can_be_picked():
    text = json.dumps({"before": RECORDS[:2], "after": RECORDS})
    (note,) = read_table(text).notes
    assert "“before”" in note
    assert read_table(text, **note.remedy)["t"].tolist() == [1.2, 3.4]
    with pytest.raises(InputError, match="Choose one of “after”, “before”"):
        read_table(text, sheet="during")


def tar(stream):
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("values.csv"))


REST = bytes(40) + b"1 2 3\n4 5 6\n"


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"$FL2@(#) IBM SPSS STATISTICS" + REST, "SPSS.*Export"),
        (b"<stata_dta><header><release>118" + REST, "Stata.*export delimited"),
        (b"\x72\x02\x01\x00\x02\x00" + REST, "Stata"),
        (gzip.compress(b"RDX3\nX\n" + REST), "R data.*write.csv"),
        (gzip.compress(b"X\n\0\0\0\3" + REST), "R data"),
        (b"ARROW1\0\0" + REST, "Arrow.*to_csv"),
        (b"PAR1\x15\x04" + REST, "Parquet.*to_csv"),
        (b'<?xml version="1.0"?>\n<GraphPadPrismFile>\n<d>1.5</d>', "Prism.*Export"),
        (zipped({"document.json": "{}", "data/sheets/1/sheet.json": "{}"}), "Prism"),
        (b"HEADER RECORD*******LIBRARY HEADER" + REST, "SAS"),
        (b"SQLite format 3\0" + REST, "SQLite"),
        (b"\x89HDF\r\n\x1a\n" + REST, "HDF5"),
        (b"ABF2\0\0\6\2" + REST, "Axon"),
        (zipped({"xl/workbook.bin": ""}), r"\.xlsb"),
        (zipped({"Index/Document.iwa": ""}), "Numbers"),
        (zipped({"word/document.xml": ""}), "document"),
        (zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": ""}), "document"),
        (b"{\\rtf1\\ansi 1.5\\\n2.5}", "document"),
        (zipped({"values.csv": "1"}), "zip archive"),
        (saved(tar), "tar archive"),
        (bz2.compress(b"1 2 3"), "bzip2"),
        (gzip.compress(pickle.dumps([1.5])), "pickle"),
        (gzip.compress(gzip.compress(b"1 2 3")), "twice"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        (b"<html><table><tr><td>1.5</td></tr></table></html>", "HTML"),
        (np.arange(50.0).tobytes(), "not text"),
        (random.Random(0).randbytes(500), "not text"),
        ("1.5\r\n2.5\r\n".encode("utf-16-le"), "utf-16-le"),
        (b'{"data": [{"t": 1.2}, {"t": 3', "JSON is not valid"),
        (b'{"data": [], "meta": {"site": "A"}}', "no list of numbers"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_formats_are_refused_by_name(data, words):
    with pytest.raises(InputError, match=words):
        read_table(data)


@pytest.mark.parametrize("name", ["PAR1", "X", "CDF", "ABF ratio", "PLEX", "FEA1", "BZh", "MM", "NEX1", "SIMPLE"])
def test_a_header_is_not_taken_for_a_signature(name):
    assert read_table(f"{name}\n1.5\n2.5\n".encode())[name].tolist() == [1.5, 2.5]


def mutated(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 5])):
        place = rng.randrange(len(data))
        data[place : place + rng.choice([1, 1, 1, 0, 8])] = [rng.choice([0, 1, 48, 57, 255, rng.randrange(256)])]
    return bytes(data[: rng.randrange(len(data))] if rng.random() < 0.1 else data)


def damaged(data, rng):
    """The file with a few bytes changed; in an archive, mostly within a member, so that its checksum holds."""
    if not data.startswith(b"PK") or rng.random() < 0.2:
        return mutated(data, rng)
    members = unzipped(data)
    name = rng.choice([name for name in members if "theme" not in name])
    return zipped(members | {name: mutated(members[name], rng)})


SEEDS = {ending: write(ROWS[:8]) for ending, write in WRITERS.items()} | {
    "struct": mat(unit={"name": "a", "spikes": [[0.1, 0.2], [0.3, 0.4, 0.5]], "depth": 3})
}


@pytest.mark.parametrize("kind", SEEDS)
def test_a_damaged_file_is_read_or_refused_and_nothing_else(kind):
    rng = random.Random(kind)
    assert read_table(SEEDS[kind]).samples().values
    assert 0 < share_accepted(lambda _: read_table(damaged(SEEDS[kind], rng)).samples(), range(100)) < 1
