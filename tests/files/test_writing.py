import csv
import os
from datetime import datetime

import openpyxl
import pandas as pd
import pytest

from infoclust import read_table, write_table
from infoclust.files.notices import FileNotice

RISKY = ["=1+1", " =A1", "@SUM(A1)", "-2+cmd|x", "+A1", "+1+\nSUM(1)"]
SAFE = ["007", "-1.5", "+3e8", "-", "{=A1}", "a,b\r\nc\rd", "https://example.org", "é", "NA"]
SAFE += ["+44 20 7946 0000", "-(1/2)", "  indented"]
TABLE = pd.DataFrame({"n": range(18), "text": RISKY + SAFE})


@pytest.mark.parametrize("suffix", [".jsonl", ".parquet"])
def test_typed_formats_come_back_exactly(tmp_path, suffix):
    table = TABLE.assign(big=pd.Series([2**60 + 1, None] * 9, dtype=object))
    assert write_table(table, tmp_path / f"a{suffix}") == 0
    back = read_table(tmp_path / f"a{suffix}")
    assert back["text"].tolist() == RISKY + SAFE and back["big"][0] == 2**60 + 1
    assert back["big"].isna().sum() == 9


def test_a_sheet_holds_text_and_no_formula(tmp_path):
    table = TABLE.assign(big=2**60 + 1, day=datetime(2026, 1, 2)).rename(columns={"n": "=n"})
    assert write_table(table, tmp_path / "a.xlsx") == 0
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "a.xlsx").active for cell in row]
    assert not [cell for cell in cells if cell.data_type == "f" or cell.hyperlink]
    back = read_table(tmp_path / "a.xlsx")
    assert back["text"].tolist() == RISKY + SAFE
    assert back.iloc[1].tolist() == [1, RISKY[1], str(2**60 + 1), datetime(2026, 1, 2)]


@pytest.mark.parametrize(("suffix", "delimiter"), [(".csv", ","), (".tsv", "\t")])
def test_delimited_text_marks_formulas_alone(tmp_path, suffix, delimiter):
    others = pd.Series([2**60 + 1, None, datetime(2026, 1, 2), {"a": [1]}], dtype=object)
    with pytest.warns(FileNotice, match="start like a formula .*: 6"):
        assert write_table(TABLE.assign(other=others), tmp_path / f"a{suffix}") == len(RISKY)
    with (tmp_path / f"a{suffix}").open(encoding="utf-8-sig", newline="") as file:
        _, texts, rest = zip(*csv.reader(file, delimiter=delimiter), strict=True)
    assert list(texts) == ["text", *(f"'{text}" for text in RISKY), *SAFE]
    assert rest[1:5] == (str(2**60 + 1), "", "2026-01-02", '{"a": [1]}')


@pytest.mark.parametrize(
    ("name", "table", "message"),
    [
        ("a.xlsx", pd.DataFrame({"text": ["a" * 40_000]}), "32,767 characters"),
        ("a.jsonl", pd.DataFrame([[1, 2]], columns=["a", "a"]), "Two columns"),
        ("a.parquet", pd.DataFrame({"id": [1, "a"]}), "one type"),
        ("a.doc", TABLE, "expected .csv"),
    ],
)
def test_a_format_that_would_lose_something_is_refused(tmp_path, name, table, message):
    with pytest.raises(ValueError, match=message):
        write_table(table, tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.filterwarnings("ignore:6 cells")
def test_a_failed_write_leaves_the_old_file_and_a_good_one_its_mode(tmp_path, monkeypatch):
    (path := tmp_path / "a.csv").write_text("old")
    path.chmod(0o600)

    def half(self, target, **_):
        target.write_text("half")
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(pd.DataFrame, "to_csv", half)
        write_table(TABLE, path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
    write_table(TABLE, path)
    assert path.stat().st_mode & 0o777 == 0o600 and len(read_table(path)) == len(TABLE)


def test_csv_to_csv_changes_no_cell(tmp_path):
    content = b"phone, name ,text\r\n+44 20 7946 0000,  Ann, the cat naps \r\n"
    (tmp_path / "in.csv").write_bytes(content)
    write_table(read_table(tmp_path / "in.csv"), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == content


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".jsonl", ".parquet"])
@pytest.mark.parametrize("private", ["notes", "notes/b.txt"])
def test_the_output_is_no_more_readable_than_any_part_of_the_input(tmp_path, suffix, private):
    (tmp_path / "notes").mkdir()
    for name in "ab":
        (tmp_path / f"notes/{name}.txt").write_text("the cat naps")
    (tmp_path / private).chmod(0o700)
    (out := tmp_path / f"out{suffix}").touch(0o644)
    write_table(read_table(tmp_path / "notes").assign(cluster=0), out)
    assert out.stat().st_mode & 0o777 == 0o600
