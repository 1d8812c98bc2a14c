"""Valid CSV comes back as it was written, and the tables within a file can be picked or compared."""

import csv
import io

import numpy as np
import pytest

import kde_core as kc
from kde_core.notes import Question
from tests.reading.writers import saved, xlsx

PIECES = [
    *"abcXYZé語",
    "word",
    "two words",
    " ",
    ",",
    ";",
    "\t",
    '"',
    "'",
    "\n",
    "\n\n",
    "#",
    "# ",
    "%",
    "//",
    "---",
    "|",
]
PIECES += ["...", "[", "]", "(", ")", "c(", ":", "=", "\\", "1", "2.5", "3,5", " - ", "5'10", "```", "$"]


def any_text(rng):
    """Some pieces with a word among them, so that the text is no number."""
    pieces = [*rng.choice(PIECES, rng.integers(0, 6)), "textually"]
    return "".join(pieces[place] for place in rng.permutation(len(pieces)))


def any_table(rng):
    height, kinds = rng.choice([2, 5, 40, 400, 3000]), rng.permutation([0, 1, *rng.integers(0, 2, rng.integers(0, 5))])
    words = [any_text(rng) for _ in range(min(height, 50))]
    columns = [rng.choice(words, height) if kind else rng.normal(50, 9, height).round(3) for kind in kinds]
    return {f"{any_text(rng)}{chr(97 + place)}": column.tolist() for place, column in enumerate(columns)}


def assert_read_back(text, columns):
    """White space in text is tidied, and nothing else."""

    def tidied(cell):
        return " ".join(cell.split()) if isinstance(cell, str) else cell

    found = {column.name: column.values.tolist() for column in kc.read_table(text.encode()).columns}
    assert found == {tidied(name): list(map(tidied, cells)) for name, cells in columns.items()}, text[:600]


@pytest.mark.parametrize("seed", range(200))
def test_what_the_csv_module_writes_is_read_back(seed):
    rng, stream = np.random.default_rng(seed), io.StringIO()
    columns = any_table(rng)
    quoting = (csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC)[seed % 3]
    writer = csv.writer(stream, delimiter=",\t;"[seed // 3 % 3], quoting=quoting)
    writer.writerows([list(columns), *zip(*columns.values(), strict=True)])
    assert_read_back(stream.getvalue(), columns)


@pytest.mark.parametrize("seed", range(200, 240))
def test_what_pandas_writes_is_read_back(seed):
    columns = any_table(np.random.default_rng(seed))
    assert_read_back(pytest.importorskip("pandas").DataFrame(columns).to_csv(index=False), columns)


def questions(result):
    return [note for note in result.notes if isinstance(note, Question)]


def sizes(text, **options):
    return {name: own.size for name, own in kc.read_table(text, **options).samples().values.items()}


def test_na_among_codes_is_asked_about_and_among_words_is_missing():
    def table(*labels):
        return "region,sales\n" + "".join(f"{label},{row}.5\n" for row, label in enumerate(labels * 20))

    (question,) = questions(kc.read_table(table("NA", "EU", "APAC")).samples())
    found = [sizes(table("NA", "EU", "APAC"), **answer) for answer in question.answers.values()]
    assert found == [{"NA": 20, "EU": 20, "APAC": 20}, {"EU": 20, "APAC": 20}]
    assert not questions(kc.read_table(table("NA", "north", "south")).samples())


@pytest.mark.parametrize("form", ["{} - {}", "{} = {}", "{} ({})", "{}. {}"])
def test_labelled_ratings_are_one_sample(form):
    ratings, words = np.random.default_rng(0).integers(1, 5, 40), ["", "Very poor", "Poor", "Good", "Very good"]
    text = "\n".join(["answer", *(form.format(rating, words[rating]) for rating in ratings)])
    assert kc.read_table(text).samples().values["answer"].tolist() == ratings.tolist()


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (["Q1,Q2,Q3", '"How old,\nin years?",How tall?,How heavy?', "{a},{b},{c}"], ["Q1", "Q2", "Q3"]),
        (["ID,X,Y", "Spot ID,Position X,Position Y", "Spot,x,y", ",(um),(um)"], ["ID", "X (um)", "Y (um)"]),
        (["net,net,net", "nose,nose,tail", "x,y,x"], ["nose x", "nose y", "tail x"]),
    ],
)
def test_further_rows_of_a_header_describe_the_columns(header, names):
    table = kc.read_table("\n".join([*header, *(f"{row}.5,2.5,{row * row}.1" for row in range(9))]))
    assert ([column.name for column in table.columns], len(table.columns[0].values)) == (names, 9)


BLOCKS = {"Control": [10.7, 10.3, 10.9, 9.5], "0.5 mg dose": [12.6, 13.5, 12.0], "High": [16.6, 14.2, 14.7, 15.1, 14]}


@pytest.mark.parametrize("gap", [[], [[]]])
@pytest.mark.parametrize("has_one_header", [False, True])
@pytest.mark.parametrize("as_workbook", [False, True])
def test_stacked_blocks_are_groups_and_each_can_be_picked(gap, has_one_header, as_workbook):
    rows = [["cell", "area"]] * has_one_header
    for name, values in BLOCKS.items():
        rows += [[name, ""], *[["cell", "area"]] * (not has_one_header), *map(list, enumerate(values, 1)), *gap]
    source = xlsx(Sheet1=rows) if as_workbook else "\n".join(",".join(map(str, row)) for row in rows)
    samples = kc.read_table(source).samples()
    assert {name: own.tolist() for name, own in samples.values.items()} == BLOCKS and samples.subjects is None
    assert kc.read_table(source, sheet="Sheet1: " * as_workbook + "High")["area"].tolist() == BLOCKS["High"]


def test_the_sheets_of_a_workbook_are_compared_as_groups():
    sheets = {name: [["area"], *([value] for value in values)] for name, values in BLOCKS.items()}
    book = xlsx(notes=[["By hand"]], **sheets)
    assert {name: own.tolist() for name, own in kc.read_table(book, sheet="*").samples().values.items()} == BLOCKS


def plate(title, values, mark="\t"):
    rows = [
        [title],
        ["", *range(1, 13)],
        *([letter, *row, title] for letter, row in zip("ABCDEFGH", values, strict=True)),
    ]
    return "".join(mark.join(map(str, row)) + "\n" for row in rows) + "\n"


@pytest.mark.parametrize("mark", "\t,;")
def test_a_plate_is_its_wells_and_several_are_a_question(mark):
    first, second = np.random.default_rng(0).random((2, 8, 12)).round(3)
    table = kc.read_table(plate("562", first, mark))
    assert table.samples().values["value"].tolist() == first.ravel().tolist() and table["well"][13] == "B2"
    both = "Reader 3\n\n" + plate("OD 450", first, mark) + plate("OD 570", second, mark)
    (question,) = questions(kc.read_table(both))
    assert kc.read_table(both, **question.answers["OD 570"])["value"].tolist() == second.ravel().tolist()
    assert sizes(both, sheet="*") == {"OD 450": 96, "OD 570": 96}


def test_wrapped_lists_are_each_one_list_without_their_padding():
    def wrapped(name, values):
        rows = (f"{at:6}:" + "".join(f"{x:13.3f}" for x in values[at : at + 5]) for at in range(0, len(values), 5))
        return "\n".join([f"{name}:", *rows])

    presses = np.arange(1, 24) * 1.5
    text = "\n".join(["Subject: 7", "C:   3.000", wrapped("A", [*presses, *[0] * 27]), wrapped("B", presses[:7])])
    (question,) = questions(kc.read_table(text))
    assert kc.read_table(text, **question.answers["A"]).samples().values["list A"].tolist() == presses.tolist()


def test_a_second_paste_under_another_header_is_asked_about():
    text = "\n".join(["morning", *map(str, np.arange(6) + 0.5), "evening", *map(str, np.arange(8) + 0.25)])
    (question,) = questions(kc.read_table(text))
    assert [sizes(text, **answer) for answer in question.answers.values()] == [
        {"morning": 14},
        {"morning": 6, "evening": 8},
    ]


@pytest.mark.parametrize("header", ["a,b,c\n", ""])
def test_columns_that_are_padded_with_na_are_groups(header):
    values = np.random.default_rng(0).normal(5, 1, (20, 3)).round(2).astype(str)
    values[8:, 0], values[14:, 2] = "NA", "NA"
    samples = kc.read_table(header + "\n".join(map(",".join, values))).samples()
    assert [own.size for own in samples.values.values()] == [8, 20, 14]
    assert not [note for note in samples.notes if note.kind == "left-out"]


@pytest.mark.parametrize("text", ["x\n1.5\n2.5\n" + "\0" * 5000, "x\0\0\0\0\n1.5\0\0\0\0\n2.5\0\0\0\0\n"])
def test_text_that_is_padded_with_nul(text):
    assert kc.read_table(text.encode())["x"].tolist() == [1.5, 2.5]


def test_variables_whose_names_say_nothing_are_asked_about():
    archive = saved(np.savez, var1=np.arange(50) ** 0.5, var2=np.arange(80) ** 0.7, k=[3])
    (question,) = questions(kc.read_table(archive))
    found = [sizes(archive, **answer) for answer in question.answers.values()]
    assert found == [{"var2": 80}, {"var1": 50}, {"var1": 50, "var2": 80}]


def test_real_files(shared_data):
    with open(shared_data / "iat_rt_28.csv", newline="", encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream))
    times = [float(row["requiredResponse.rt"] or "nan") for row in rows]
    np.testing.assert_equal(kc.read_table(shared_data / "iat_rt_28.csv")["requiredResponse.rt"], times)
    assert sizes(shared_data / "plate_bca_562.txt") == {"value": 96}
    assert sizes(shared_data / "medpc_session.txt", sheet="A") == {"list A": 2036}  # As its counter Y says.
