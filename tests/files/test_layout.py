"""No row is lost, merged or changed without a message."""

import csv
import random
import warnings

import pandas as pd
import pytest
import xlsxwriter

from infoclust import find_texts, read_table, write_table
from infoclust.files.notices import FileNotice

pytestmark = pytest.mark.filterwarnings("error::infoclust.files.notices.FileNotice")

ANSWERS = [
    *("Reviews", "Comment", "text", "id", "No comment", "Yes, fine", "No, too slow", "Why?", "42"),
    *("How do I get my card?", 'cat 5"', '"Great cat food', "two\nlines", "a;b|c", "  indented"),
    *("The café's cat naps all day", "Shares fell as investors sold", "猫が寝ている", "1,000"),
]
COLUMNS = {
    "id": lambda rng, n: f"{n:03}",
    "ticket": lambda rng, n: f"T-{n + 100}",
    "type": lambda rng, n: rng.choice(["Bug", "Comment", "Review"]),
    "rating": lambda rng, n: rng.choice(["1", "2", "5", ""]),
    "Team name": lambda rng, n: rng.choice(["red", "blue", ""]),
}


def save(path, rows, delimiter=","):
    if path.suffix == ".xlsx":
        with xlsxwriter.Workbook(path) as book:
            sheet = book.add_worksheet()
            for line, row in enumerate(rows):
                sheet.write_row(line, 0, row)
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter="\t" if path.suffix == ".tsv" else delimiter).writerows(rows)
    return path


def heard(path, **options):
    """Return the rows that are read, or None after an error, and all that the user is told."""
    with warnings.catch_warnings(record=True, action="always") as notices:
        try:
            rows = read_table(path, **options).to_numpy().tolist()
        except ValueError as error:
            return None, str(error)
    return rows, " ".join(str(notice.message) for notice in notices)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
def test_rows_in_equal_rows_out(tmp_path, suffix):
    n_headed = n_read = 0
    for seed in range(100 if suffix == ".xlsx" else 300):
        rng = random.Random(seed)
        header = rng.sample(list(COLUMNS), rng.randrange(4))
        header.insert(rng.randint(0, len(header)), rng.choice(["text", "story", "Why us?"]))
        makers = [COLUMNS.get(name, lambda rng, n: rng.choice(ANSWERS)) for name in header]
        rows = [[make(rng, n) for make in makers] for n in range(rng.randint(6, 30))]
        for name in set(header) & {"rating", "Team name"}:
            rows[-1][header.index(name)] = "3" if name == "rating" else "red"
        top = rng.choice([[header], [header], [["Survey, 2026"], [], header], []])
        delimiter = "\t" if suffix == ".tsv" else rng.choice(",;\t|")
        path = save(tmp_path / f"in{suffix}", [*top, *rows], delimiter)

        found, told = heard(path)
        # Only a first row of data that reads exactly like a header can pass for one unannounced.
        is_disguised = not top and {"Reviews", "Review", "Comment", "text", "id"} & set(rows[0])
        assert found == rows or "--" in told or is_disguised, seed
        n_headed, n_read = n_headed + bool(top), n_read + (bool(top) and found == rows)

        options = {"header_row": len(top)} if top else {"no_header": True}
        with warnings.catch_warnings(action="ignore", category=FileNotice):
            table = read_table(path, delimiter=delimiter, quotes=True, **options)
            write_table(table.assign(cluster=range(len(table))), out := tmp_path / f"out{suffix}")
        with_cluster = {"header_row": 1} if suffix != ".xlsx" else options
        back, _ = heard(
            out, quotes=True, delimiter="tab" if suffix == ".tsv" else ",", **with_cluster
        )
        assert [row[:-1] for row in back] == rows, seed
        assert [int(row[-1]) for row in back] == list(range(len(rows))), seed
    assert n_read > 0.8 * n_headed  # most files with a header need no option


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
@pytest.mark.parametrize(
    "header", [["id", "Why did you choose us?"], ["ticket", "type", "subject"]]
)
@pytest.mark.parametrize("answer", ["Reviews", "Comment"])
def test_an_answer_is_never_taken_for_the_header(tmp_path, name, header, answer):
    rows = [[str(n), *["the cat naps"] * (len(header) - 1)] for n in range(20)]
    rows[12][1] = answer
    assert heard(save(tmp_path / name, [header, *rows])) == (rows, "")


@pytest.mark.parametrize("heading", ["feedback", "What went wrong?"])
def test_the_unnamed_index_of_pandas(tmp_path, heading):
    pd.DataFrame({heading: ["Too slow", "Too dear", "Fine"]}).to_csv(tmp_path / "a.csv")
    assert heard(tmp_path / "a.csv")[0] == [["0", "Too slow"], ["1", "Too dear"], ["2", "Fine"]]


@pytest.mark.parametrize("first", ["Too slow", "Where is my card?", "Slow", "Yes, fine"])
def test_a_first_text_is_not_lost_in_silence(tmp_path, first):
    texts = [first, "No, too slow", "Well, the cat naps"]
    (path := tmp_path / "a.csv").write_text("\n".join(texts))
    assert "--no-header" in heard(path)[1]
    assert heard(path, no_header=True)[0] == [[text] for text in texts]


@pytest.mark.parametrize(
    "column", [["n/a", *"12345"], ["fade9b", *["12a456"] * 5], ["Comment", "Bug"] * 3]
)
def test_an_odd_value_in_the_first_row_does_not_prove_a_header(tmp_path, documents, column):
    assert "--no-header" in heard(save(tmp_path / "a.csv", zip(column, documents, strict=True)))[1]


@pytest.mark.parametrize("heading", ["feedback", "Kommentar"])
def test_commas_in_one_column_are_prose(tmp_path, heading):
    (path := tmp_path / "a.csv").write_text(f"{heading}\n" + "Yes, fine\nNo, too slow\n" * 10)
    assert heard(path)[0] == [["Yes, fine"], ["No, too slow"]] * 10


def test_spaces_after_the_delimiter_go_only_if_the_header_has_them(tmp_path):
    (path := tmp_path / "a.csv").write_text('id, text\n1, "Yes, fine"\n2, slow\n')
    rows, told = heard(path)
    assert rows == [["1", "Yes, fine"], ["2", "slow"]] and "spaces" in told


@pytest.mark.parametrize(("name", "gap"), [("a.tsv", "\t"), ("a.csv", ","), ("a.tsv", "")])
def test_stray_quotes_do_not_merge_rows_in_silence(tmp_path, name, gap):
    rows = [["id", "text"], ["1", '"Great cat food'], ["2", "fine"], ["3", 'cat 5"']]
    rows = [row if gap else row[1:] for row in rows]
    (path := tmp_path / name).write_text("\n".join(map(gap.join, rows)))
    assert "--no-quotes" in heard(path)[1]
    assert heard(path, quotes=False) == (rows[1:], "")
    assert len(heard(path, quotes=True)[0]) == 1


def test_an_evident_title_needs_no_option(tmp_path):
    (path := tmp_path / "a.csv").write_text(
        "Dépêches, 1987\n\nn°;story\n01;a, b\n02;c, d\n", "cp1252"
    )
    rows, told = heard(path)
    assert rows == [["01", "a, b"], ["02", "c, d"]] and "'Dépêches, 1987'" in told
    assert "Took" not in told


def test_whatever_is_passed_over_is_announced(tmp_path):
    (path := tmp_path / "a.csv").write_text("Survey\n\nid,,text,team\n1,,a,x\n,,,\n2,,b\n")
    rows, told = heard(path)
    assert rows == [["1", "a", "x"], ["2", "b", ""]]
    for part in ("line 1 ('Survey')", "blank lines (2, 5)", "empty column (2)", "short line (6)"):
        assert part in told


QUESTIONS, IMPORT_IDS = ["Response ID", "Why did you choose us?"], ['{"ImportId":"a"}'] * 2


@pytest.mark.parametrize(
    ("above", "below"),
    [
        ([QUESTIONS, IMPORT_IDS], []),
        ([QUESTIONS], []),
        ([["", "Open-Ended Response"]], []),
        ([["kg", "free text"]], []),
        ([], [["Total", "21"]]),
        ([], [["weight", "text"]]),
        ([], [["Moyenne", "3.5"]]),
    ],
)
def test_headings_units_and_totals_are_rows_but_no_documents(tmp_path, documents, above, below):
    rows = [*above, *([str(n), text] for n, text in enumerate(documents)), *below]
    table = read_table(save(tmp_path / "a.csv", [["weight", "text"], *rows]))
    with pytest.warns(FileNotice, match="--all-rows"):
        assert find_texts(table).tolist() == [""] * len(above) + documents + [""] * len(below)
    assert table.to_numpy().tolist() == rows
    assert find_texts(table, all_rows=True).tolist() == [text for _, text in rows]


@pytest.mark.parametrize("rating", ["n/a", "", "-"])
def test_a_missing_number_does_not_make_a_row_of_units(documents, rating):
    texts = [*documents, "Total"]
    table = pd.DataFrame({"rating": [rating, *"12345", rating], "text": texts})
    assert find_texts(table).tolist() == texts
