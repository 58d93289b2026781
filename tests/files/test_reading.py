import csv
import io
import json

import openpyxl
import pandas as pd
import pytest

from infoclust.files.columns import find_texts
from infoclust.files.reading import read_table

pytestmark = pytest.mark.filterwarnings("ignore::infoclust.files.notices.FileNotice")

HEADER = ["id", "story", "team"]
ROWS = [
    ["007", "The café’s cat naps, then purrs; it is “fine”", "NA"],
    ["1.50", 'Shares rose\nand "bonds" fell by £5', ""],
    ["", "=A1 stays <b>text</b> for Müller", "null"],
]


def delimited(rows, delimiter=",", ending="\n", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=ending, **options).writerows(rows)
    return text.getvalue()


def read(tmp_path, content, name="data.csv", encoding="utf-8"):
    (tmp_path / name).write_bytes(content.encode(encoding))
    table = read_table(tmp_path / name)
    return [list(table), *table.to_numpy().tolist()]


LAYOUTS = {
    "clean": [HEADER, *ROWS],
    "blank rows": [[], HEADER, [], ROWS[0], ["", "", ""], *ROWS[1:], []],
    "a title": [["Survey of 2026"], [], HEADER, *ROWS],
    "a padded title": [["Survey, of 2026", "", ""], ["", "", ""], HEADER, *ROWS],
    "a title of two cells": [["Exported", "2026-01-01"], HEADER, *ROWS],
    "empty columns": [["", *row, ""] for row in [HEADER, *ROWS]],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("delimiter", ",;\t|")
def test_any_layout_and_delimiter(tmp_path, layout, delimiter):
    assert read(tmp_path, delimited(LAYOUTS[layout], delimiter)) == [HEADER, *ROWS]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_any_encoding_and_line_end(tmp_path, encoding, ending):
    content = delimited([HEADER, *ROWS], ";", ending, quoting=csv.QUOTE_ALL)
    assert read(tmp_path, content, encoding=encoding) == [HEADER, *ROWS]


@pytest.mark.parametrize("delimiter", ",;")
def test_a_tsv_without_tabs(tmp_path, delimiter):
    assert read(tmp_path, delimited([HEADER, *ROWS], delimiter), "a.tsv") == [HEADER, *ROWS]


def test_the_hint_that_excel_reads(tmp_path):
    assert read(tmp_path, "sep=;\n" + delimited([HEADER, *ROWS], ";")) == [HEADER, *ROWS]


@pytest.mark.parametrize("heading", ["text", "answer"])
@pytest.mark.parametrize("quoted", [True, False])
def test_one_column_is_not_cut_at_its_commas(tmp_path, heading, quoted):
    lines = [[heading], ["Well, it naps"], ["Yes, shares rose"], ["No, they fell"]]
    content = delimited(lines, "," if quoted else ";")
    assert read(tmp_path, content) == lines


def test_one_column_keeps_what_follows_a_nul(tmp_path):
    (tmp_path / "a.csv").write_text("text\ncats\0nap\n\nshares rose\n")
    assert read_table(tmp_path / "a.csv", encoding="utf-8")["text"].tolist()[0] == "cats\0nap"


def test_a_very_long_cell(tmp_path):
    assert read(tmp_path, f"id,text\n1,{'word ' * 50_000}\n")[1][1] == "word " * 50_000


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_workbook(tmp_path, layout):
    book = openpyxl.Workbook()
    book.create_sheet("empty")
    for row in LAYOUTS[layout]:
        book.active.append(row)
    for cell in (cell for row in book.active for cell in row if cell.value):
        cell.data_type = "s"
    book.save(tmp_path / "data.xlsx")
    table = read_table(tmp_path / "data.xlsx")
    assert [list(table), *table.to_numpy().tolist()] == [HEADER, *ROWS]


def test_a_workbook_of_two_sheets_needs_a_choice(tmp_path):
    with pd.ExcelWriter(tmp_path / "data.xlsx") as book:
        for number, name in enumerate(["old", "new"]):
            pd.DataFrame({"id": [number], "text": [name]}).to_excel(
                book, sheet_name=name, index=False
            )
    with pytest.raises(ValueError, match="which sheet to read: 'old', 'new'"):
        read_table(tmp_path / "data.xlsx")
    assert repr(read_table(tmp_path / "data.xlsx", sheet="new").iloc[0].tolist()) == "[1, 'new']"


def test_typed_formats_keep_whole_numbers_beside_gaps(tmp_path):
    records = [{"n": 2**60 + 1, "text": "a\u2028b"}, {"n": None, "text": None}]
    lines = "\r\n\r\n".join(json.dumps(record, ensure_ascii=False) for record in records)
    (tmp_path / "data.jsonl").write_text(lines, "utf-8-sig")
    pd.DataFrame(records, dtype=object).to_parquet(tmp_path / "data.parquet")
    for name in ("data.jsonl", "data.parquet"):
        table = read_table(tmp_path / name)
        assert str(table["n"][0]) == str(2**60 + 1) and list(table) == ["n", "text"]
        assert find_texts(table).tolist() == ["a\u2028b", ""]


def test_lines_and_folders(tmp_path):
    assert read(tmp_path, 'a, "b\r\n\r\nc\fd\n', "b.txt") == [["text"], ['a, "b'], ["c\fd"]]
    (tmp_path / "a").mkdir()
    for name in ("a/x.MD", "a/._x.txt", "a/picture.png"):
        (tmp_path / name).write_bytes("café crème\r\n".encode("cp1252"))
    assert read_table(tmp_path).to_numpy().tolist() == [
        ["a/x.MD", "café crème\n"],
        ["b.txt", 'a, "b\n\nc\fd\n'],
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,text\n1,fine\n2,not, fine\n3,fine\n", "line 3 has 3 cells"),
        ("a.csv", "id,text\n1,not, fine\n2,not, fine\n", "line 2 has 3 cells"),
        ("a.csv", 'id,text\n1,fine\n2,"open\n3,fine\n', "starts on line 3 is not closed"),
        ("a.csv", "id,text\n1,broken\nin two\n2,fine\n", "line 3 has only 1"),
        ("a.csv", "Title\nid,note\n1,a\n2,b\n3,c\nThe end\n", "line 6 has only 1"),
        ("a.csv", "id,text\n", "no rows"),
        ("a.csv", "", "no rows"),
        ("a.csv", "PK\x03\x04\0\0\0\0\x01\x02" * 20, "not text"),
        ("a.xlsx", "id,text\n", "Cannot read .*a.xlsx"),
        ("a.parquet", "id,text\n", "Cannot read .*a.parquet"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', "line 2 is not JSON"),
        ("a.jsonl", "[1]", "line 1 is neither"),
        ("a.docx", "", "expected a folder, or .csv"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, name, content, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, content, name)


STORIES = ["the cat naps all day", "shares rose on the news"]
ADDRESSES = [f"{n} High Street, Leeds" for n in range(20)]


@pytest.mark.parametrize(
    ("columns", "found"),
    [
        ({"url": [f"https://example.org/{c * 40}" for c in "ab"], "story": STORIES}, "story"),
        ({"title": STORIES[::-1], "Text": STORIES}, "Text"),
        ({"id": ["a1", "b2"], "本文": ["猫が寝ている", "株価が上がった"]}, "本文"),
        ({"id": [1, 2], "What did you like most?": STORIES}, "What did you like most?"),
    ],
)
def test_an_evident_text_column_is_found(columns, found):
    assert find_texts(pd.DataFrame(columns)).name == found


@pytest.mark.parametrize(
    ("columns", "name", "message"),
    [
        ({"good": STORIES, "bad": STORIES}, None, "Say which column.*'good', 'bad'"),
        ({"story": ["", ""], "team": ["red", "blue"]}, None, "Say which column"),
        ({"x": [1, 2]}, None, "Say which column"),
        ({"address": ADDRESSES, "comment": ["too slow", *[""] * 19]}, None, "--text-column"),
        ({"address": ADDRESSES, "More?": [STORIES[1], *[""] * 19]}, None, "--text-column"),
        ({"story": STORIES}, "text", "No column is called 'text'.*'story'"),
        ({"text": [["a"], ["b"]]}, "text", "holds lists"),
    ],
)
def test_otherwise_the_user_is_asked(columns, name, message):
    with pytest.raises(ValueError, match=message):
        find_texts(pd.DataFrame(columns), name)
