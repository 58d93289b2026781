import csv
from datetime import datetime

import openpyxl
import pandas as pd
import pytest

from infoclust import read_table, write_table

RISKY = ["=1+1", " =A1", "@SUM(A1)", "-2+cmd|x", "+A1"]
SAFE = ["007", "-1.5", "+3e8", "-", "{=A1}", "a,b\r\nc\rd", "https://example.org", "é", "NA"]
TABLE = pd.DataFrame({"n": range(14), "text": RISKY + SAFE})


@pytest.mark.parametrize("suffix", [".jsonl", ".parquet"])
def test_typed_formats_come_back_exactly(tmp_path, suffix):
    table = TABLE.assign(big=pd.Series([2**60 + 1, None] * 7, dtype=object))
    assert write_table(table, tmp_path / f"a{suffix}") == 0
    back = read_table(tmp_path / f"a{suffix}")
    assert back["text"].tolist() == RISKY + SAFE and back["big"][0] == 2**60 + 1
    assert back["big"].isna().sum() == 7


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
