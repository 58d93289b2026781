"""From .xlsx to .xlsx, the workbook stays as it was."""

import zipfile
from datetime import datetime

import openpyxl
import pandas as pd
import pytest
import xlsxwriter

from infoclust import read_table, write_table
from infoclust.files.notices import FileNotice

pytestmark = pytest.mark.filterwarnings("ignore:Passed over")


@pytest.fixture
def source(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        book.add_worksheet("Notes").write("A1", "a second sheet")
        sheet = book.add_worksheet("Tom's answers")
        sheet.write("B1", "Survey of 2026")
        sheet.write_row("B3", ["text", "value"])
        sheet.write_column("B4", [f"answer number {n}" for n in range(6)])
        sheet.write("C4", 501, book.add_format({"num_format": "00000"}))
        sheet.write("C5", 1.5, book.add_format({"num_format": "[h]:mm"}))
        sheet.write_formula("C6", "=NA()", None, "#N/A")
        sheet.write_url("C7", "https://example.org", string="a link")
        sheet.write("C8", datetime(1850, 1, 2), book.add_format({"num_format": "yyyy-mm-dd"}))
        sheet.write_formula("C9", "=C4+1", None, 502)
        for empty in ("E4", "H4"):
            sheet.write_blank(empty, None, book.add_format({"bold": True}))
        sheet.insert_textbox("J2", "a shape")
    return tmp_path / "in.xlsx"


def cells(path, **options):
    sheet = openpyxl.load_workbook(path, **options)["Tom's answers"]
    return [[(cell.value, cell.number_format) for cell in row] for row in sheet.iter_rows()]


def test_only_the_new_columns_differ(source):
    table, out = read_table(source, sheet="Tom's answers"), source.with_name("out.xlsx")
    assert [table["value"][i] for i in (0, 2, 5)] == [501, "#N/A", 502]
    names = ["=1+1", " <b>&", "a\x01_x0041_", "d", "e", "f"]
    write_table(table.assign(cluster=range(-1, 5), name=names), out)

    with zipfile.ZipFile(source) as old, zipfile.ZipFile(out) as new:
        assert old.namelist() == new.namelist()
        changed = [name for name in old.namelist() if old.read(name) != new.read(name)]
    assert changed == ["xl/worksheets/sheet2.xml"]
    for data_only in (True, False):
        before, after = (cells(path, data_only=data_only) for path in (source, out))
        assert [row[:3] for row in after] == [row[:3] for row in before]
    sheet = openpyxl.load_workbook(out)["Tom's answers"]
    assert sheet["C7"].hyperlink.target == "https://example.org" and sheet["H4"].font.bold
    assert [cell.value for cell in sheet["D"]] == [None, None, "cluster", *range(-1, 5)]
    assert sheet["E4"].data_type == "s"
    assert read_table(out, sheet="Tom's answers")["name"].tolist() == names


def test_a_table_that_was_reordered_is_not_put_beside_the_old_rows(source):
    table = read_table(source, sheet="Tom's answers")[::-1].reset_index(drop=True)
    with pytest.warns(FileNotice, match="only its values"):
        write_table(table.assign(cluster=range(6)), out := source.with_name("out.xlsx"))
    assert read_table(out).iloc[0].tolist() == ["answer number 5", 502, 0]


def test_a_summary_is_one_more_sheet_of_plain_text(source):
    table, out = read_table(source, sheet="Tom's answers"), source.with_name("out.xlsx")
    summary = pd.DataFrame({"name": ["=1+1", "<b>&"], "share": [0.5, None]}).rename_axis("cluster")
    write_table(table.assign(cluster=0), out, summary=[summary, pd.DataFrame({"notes": ["@a"]})])
    book = openpyxl.load_workbook(out)
    assert book.sheetnames == ["Notes", "Tom's answers", "cluster summary"]
    assert [row[:3] for row in cells(out)] == [row[:3] for row in cells(source)]
    assert [[value or None for value in row] for row in book["cluster summary"].values] == [
        ["cluster", "name", "share"],
        [None, "=1+1", 0.5],
        [1, "<b>&", None],
        [None] * 3,
        ["notes", None, None],
        ["@a", None, None],
    ]
    assert book["cluster summary"]["B2"].data_type == "s"


def test_an_output_is_read_again_without_naming_its_sheet(tmp_path):
    table = pd.DataFrame({"text": ["a cat", "a dog"]}, dtype=object)
    summary = pd.DataFrame({"size": [2]}).rename_axis("cluster")
    for name in ("first", "second", "third"):
        write_table(table.assign(**{name: 0}), path := tmp_path / f"{name}.xlsx", summary=summary)
        table = read_table(path)
    assert list(table) == ["text", "first", "second", "third"]
    assert openpyxl.load_workbook(path).sheetnames[2:] == ["cluster summary 2", "cluster summary 3"]
    assert read_table(path, sheet="cluster summary")["size"].tolist() == [2]


def test_your_own_sheet_of_that_name_is_not_passed_over(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        for name in ("answers", "cluster summary"):
            book.add_worksheet(name).write_column("A1", ["text", "a cat"])
    with pytest.raises(ValueError, match="--sheet"):
        read_table(tmp_path / "in.xlsx")
