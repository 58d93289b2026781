"""Write a table whole or not at all, so that its text stays text."""

import json
import re
from datetime import datetime, time
from pathlib import Path
from typing import Any

import pandas as pd

from infoclust._utils.atomic import replacing

SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".parquet")
_SHEET_ROWS, _CELL_CHARACTERS = 2**20 - 1, 32_767
_FORMULA = re.compile(r"\s*(=|[-+@](?![\d.,]*(?:[eE][-+]?\d+)?%?$))")  # a signed number is none


def check_fits(table: Any, path: Path) -> None:
    """Refuse a format that would lose part of `table`."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise ValueError(f"Cannot write {path}: expected {', '.join(SUFFIXES)}.")
    if suffix in (".jsonl", ".parquet") and table.columns.has_duplicates:
        raise ValueError(f"Two columns have one name, which {suffix} cannot hold. Write .csv.")
    if suffix == ".xlsx" and (
        len(table) > _SHEET_ROWS
        or _cells(table, lambda cell: len(_as_text(cell)) > _CELL_CHARACTERS).any(axis=None)
    ):
        raise ValueError(
            f"A sheet holds {_SHEET_ROWS:,} rows, and {_CELL_CHARACTERS:,} characters in a cell. "
            "This table needs more: write .csv."
        )
    if suffix == ".parquet":
        try:
            table.to_parquet(compression=None)
        except (ArithmeticError, TypeError, ValueError, NotImplementedError) as error:
            raise ValueError(f"Parquet needs one type in each column: {error}") from error


def write_table(table: Any, path: str | Path) -> int:
    """Write a DataFrame as .csv, .tsv, .xlsx, .jsonl or .parquet, and count the marked cells.

    A spreadsheet program runs any cell of a .csv or .tsv that starts like a formula, so there such
    a cell is marked with a leading apostrophe. The other formats need no mark.
    """
    path = Path(path).expanduser()
    check_fits(table, path)
    suffix = path.suffix.lower()
    with replacing(path) as unfinished:
        if suffix == ".parquet":
            table.to_parquet(unfinished, index=False)
        elif suffix == ".xlsx":
            _write_sheet(table, unfinished)
        elif suffix == ".jsonl":
            rows = table.astype(object).where(table.notna(), None).to_dict("records")
            unfinished.write_text("".join(f"{_as_json(row)}\n" for row in rows), "utf-8")
        else:
            return _write_delimited(table, unfinished, "\t" if suffix == ".tsv" else ",")
    return 0


def _write_delimited(table: Any, path: Path, delimiter: str) -> int:
    plain = pd.DataFrame([list(map(str, table)), *_cells(table, _as_text).to_numpy()], dtype=object)
    marked = plain.map(lambda text: f"'{text}" if _FORMULA.match(text) else text)
    # Without the byte-order mark, Excel would garble all but ASCII.
    encoding = "utf-8" if plain.map(str.isascii).all(axis=None) else "utf-8-sig"
    layout = {"sep": delimiter, "lineterminator": "\r\n", "header": False, "index": False}
    marked.to_csv(path, encoding=encoding, **layout)
    return int((marked != plain).sum(axis=None))


def _write_sheet(table: Any, path: Path) -> None:
    def storable(cell: Any) -> Any:
        if isinstance(cell, datetime) and cell.tzinfo is None:
            return cell
        return cell if isinstance(cell, int | float) and abs(cell) < 1e15 else _as_text(cell)

    with pd.ExcelWriter(path, engine="xlsxwriter") as writer:
        sheet = writer.book.add_worksheet("clusters")
        sheet.add_write_handler(str, type(sheet).write_string)  # never a formula or a link
        _cells(table, storable).to_excel(writer, sheet_name="clusters", index=False)


def _cells(table: Any, function: Any) -> Any:
    """Map each cell; unlike DataFrame.map, this leaves whole numbers beside gaps whole."""
    rows = [list(map(function, row)) for row in table.astype(object).to_numpy()]
    return pd.DataFrame(rows, columns=table.columns, dtype=object)


def _as_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if pd.api.types.is_list_like(cell):
        return _as_json(cell)
    if pd.isna(cell):
        return ""
    is_day = isinstance(cell, datetime) and cell.time() == time() and cell.tzinfo is None
    return str(cell.date() if is_day else cell)


def _as_json(value: Any) -> str:
    def plain(item: Any) -> Any:
        return item.tolist() if hasattr(item, "tolist") else _as_text(item)

    return json.dumps(value, ensure_ascii=False, default=plain)
