"""The table on one sheet of a workbook."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time
from functools import partial
from pathlib import Path

import pandas as pd
from python_calamine import CalamineWorkbook, CellError

from infoclust._utils.threads import ignoring
from infoclust.files.cells import Row
from infoclust.files.layout import as_table, split_header, without_blanks
from infoclust.files.limits import check_archive
from infoclust.files.notices import FileNotice
from infoclust.files.origin import Origin
from infoclust.files.sheet_xml import SUMMARY_SHEET


def read_workbook(
    path: Path, sheet: str | None, header_row: int | None, has_column: str | None = None
) -> pd.DataFrame:
    """Read the named sheet, or the only one that holds anything but a summary of clusters."""
    sheet, rows = _read_sheet(path, sheet)
    header, body = split_header(without_blanks(rows), header_row, has_column)
    origin = Origin.of([path])
    if path.suffix.lower() == ".xlsx":
        line = header.line if header else 0
        origin = replace(origin, workbook=str(path.resolve()), sheet=sheet, header_row=line)
    return origin.mark(as_table(header, body))


def lines_in_workbook(table: pd.DataFrame, origin: Origin) -> tuple[list[int], int] | None:
    """Return the line of each row of `table`, and how many columns came from the workbook.

    Return None unless `table` is still what the workbook holds, with new columns after it.
    """
    if origin.workbook is None or not (path := Path(origin.workbook)).is_file():
        return None
    with ignoring(FileNotice):  # heard once already
        try:
            rows = without_blanks(_read_sheet(path, origin.sheet)[1])
            header, body = split_header(rows, origin.header_row)
        except ValueError:
            return None
        saved = as_table(header, body)
    width = saved.shape[1]
    return ([row.line for row in body], width) if table.iloc[:, :width].equals(saved) else None


def _read_sheet(path: Path, sheet: str | None) -> tuple[str, list[Row]]:
    check_archive(path)
    with CalamineWorkbook.from_path(path) as book:
        load = partial(book.get_sheet_by_name, load_merged_cells=False)
        names = book.sheet_names
        if sheet not in names:
            filled = [name for name in names if load(name).height] or names[:1]
            summaries = [
                name
                for name in filled[1:]
                if re.fullmatch(rf"{SUMMARY_SHEET}( \d+)?", name)
                and load(name).to_python(nrows=1)[0][0] == "cluster"
            ]
            filled = [name for name in filled if name not in summaries]
            if sheet is not None or len(filled) > 1:
                listed = ", ".join(map(repr, filled))
                raise ValueError(f"use --sheet to say which sheet to read: {listed}.")
            sheet = filled[0]
        rows: Sequence[Sequence[object]] = load(sheet).to_python(
            skip_empty_area=False, preserve_errors=True
        )
    return sheet, [Row(line, list(map(_value, cells))) for line, cells in enumerate(rows, 1)]


def _value(cell: object) -> object:
    if isinstance(cell, float) and cell.is_integer():  # a sheet stores 7 as 7.0
        return int(cell)
    if type(cell) is date:
        return datetime.combine(cell, time())
    return cell.value if isinstance(cell, CellError) else cell
