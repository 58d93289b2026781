"""Write a table atomically, and so that spreadsheets do not run its text as formulas."""

import io
import json
import re
from collections.abc import Callable, Sequence
from datetime import datetime, time
from pathlib import Path

import pandas as pd

from infoclust._utils.atomic import replacing
from infoclust.files.notices import notify
from infoclust.files.origin import Origin
from infoclust.files.sheet_xml import extend_workbook
from infoclust.files.workbooks import lines_in_workbook

SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".parquet")
_SHEET_ROWS, _CELL_CHARACTERS = 2**20 - 1, 32_767
# After a sign, only a letter can call anything: +44 20 7946 0000 is safe, and so is -3e8.
_FORMULA = re.compile(r"\s*(=|[-+@](?![\d.,]+[eE][-+]?\d+\Z)[\W\d_]*[^\W\d_])")


def check_fits(table: pd.DataFrame, path: Path) -> None:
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


def write_table(
    table: pd.DataFrame, path: str | Path, *, summary: pd.DataFrame | Sequence[pd.DataFrame] = ()
) -> int:
    """Write a DataFrame to a file, in the format that the file's extension names.

    A spreadsheet program runs any cell of a CSV or TSV file that starts like a formula, so such a
    cell is escaped with a leading apostrophe. The other formats need no escape.

    If `table` came from `read_table`, the file gets no more permissions than that input has. If it
    came from an .xlsx file and has only gained columns, an .xlsx output is a copy of that workbook
    with the new columns added.

    Parameters
    ----------
    table : DataFrame
        The table to write. Its index is not written.
    path : str or Path
        A .csv, .tsv, .xlsx, .jsonl or .parquet file. An existing file is replaced only once the new
        one is complete.
    summary : DataFrame or list of DataFrame, default=()
        Tables such as `result.summary()`. An .xlsx file gets them, one under another, on a further
        sheet named "cluster summary". The other formats ignore them.

    Returns
    -------
    int
        The number of cells that were escaped.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = Path(folder, "out.csv")
    ...     n_escaped = write_table(pd.DataFrame({"id": ["007"], "cluster": [0]}), path)
    ...     print(n_escaped, path.read_text().split())
    0 ['id,cluster', '007,0']
    """
    path = Path(path).expanduser()
    check_fits(table, path)
    suffix, origin, marked = path.suffix.lower(), Origin.marked_on(table), 0
    with replacing(path) as unfinished:
        if suffix == ".parquet":
            bare = table.copy(deep=False)
            bare.attrs = {}  # pandas would save them, with the path of the input
            bare.to_parquet(unfinished, index=False)
        elif suffix == ".xlsx":
            _write_workbook(table, unfinished, origin or Origin(), _stacked(summary))
        elif suffix == ".jsonl":
            rows = table.astype(object).where(table.notna(), None).to_dict("records")
            unfinished.write_text("".join(f"{_as_json(row)}\n" for row in rows), "utf-8")
        else:
            marked = _write_delimited(table, unfinished, "\t" if suffix == ".tsv" else ",")
        if origin:
            origin.restrict(unfinished)
    if marked:
        notify(
            f"Cells that start like a formula got a leading ' to keep them text: {marked:,}. "
            "An .xlsx file needs none."
        )
    return marked


def _write_delimited(table: pd.DataFrame, path: Path, delimiter: str) -> int:
    plain = pd.DataFrame([list(map(str, table)), *_cells(table, _as_text).to_numpy()], dtype=object)
    marked = plain.map(lambda text: f"'{text}" if _FORMULA.match(text) else text)
    # Without the byte-order mark, Excel would garble all but ASCII.
    encoding = "utf-8" if plain.map(str.isascii).all(axis=None) else "utf-8-sig"
    layout = {"sep": delimiter, "lineterminator": "\r\n", "header": False, "index": False}
    marked.to_csv(path, encoding=encoding, **layout)
    return int((marked != plain).to_numpy().sum())


def _write_workbook(
    table: pd.DataFrame, path: Path, origin: Origin, summary: list[list[object]]
) -> None:
    if found := lines_in_workbook(table, origin):
        lines, width = found
        added = _cells(table.iloc[:, width:], _storable)
        cells = dict(zip(lines, added.to_numpy().tolist(), strict=True))
        if origin.header_row:
            cells[origin.header_row] = list(map(str, added))
        extend_workbook(Path(str(origin.workbook)), path, str(origin.sheet), cells, summary)
        return
    if origin.workbook:
        notify("The table is no longer the one in its workbook, so only its values are written.")
    # In memory, because XlsxWriter does not recover from a full disk.
    content, options = io.BytesIO(), {"options": {"in_memory": True}}
    with pd.ExcelWriter(content, engine="xlsxwriter", engine_kwargs=options) as writer:
        sheet = writer.book.add_worksheet("clusters")
        sheet.add_write_handler(str, type(sheet).write_string)  # never a formula or a link
        _cells(table, _storable).to_excel(writer, sheet_name="clusters", index=False)
    extend_workbook(content, path, "clusters", {}, summary)


def _stacked(tables: pd.DataFrame | Sequence[pd.DataFrame]) -> list[list[object]]:
    """Return the rows of these tables, with a blank one after each. A named index is a column."""
    rows: list[list[object]] = []
    for table in [tables] if isinstance(tables, pd.DataFrame) else tables:
        flat = table.reset_index(drop=table.index.name is None, allow_duplicates=True)
        rows += [list(map(str, flat)), *_cells(flat, _storable).to_numpy().tolist(), []]
    return rows


def _storable(cell: object) -> object:
    """Keep the numbers and dates that a sheet can hold exactly, and make text of the rest."""
    if isinstance(cell, datetime) and cell.tzinfo is None and cell.year >= 1900:
        return cell
    return cell if isinstance(cell, int | float) and abs(cell) < 1e15 else _as_text(cell)


def _cells(table: pd.DataFrame, function: Callable[[object], object]) -> pd.DataFrame:
    """Map each cell; unlike DataFrame.map, this leaves whole numbers beside gaps whole."""
    rows = [list(map(function, row)) for row in table.astype(object).to_numpy()]
    return pd.DataFrame(rows, columns=table.columns, dtype=object)


def _as_text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if pd.api.types.is_list_like(cell):
        return _as_json(cell)
    if pd.isna(cell):
        return ""
    if isinstance(cell, datetime) and cell.time() == time() and cell.tzinfo is None:
        return str(cell.date())
    return str(cell)


def _as_json(value: object) -> str:
    def plain(item: object) -> object:
        return item.tolist() if hasattr(item, "tolist") else _as_text(item)

    return json.dumps(value, ensure_ascii=False, default=plain)
