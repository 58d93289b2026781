"""One reader for every kind of file. Each cell stays as it was saved."""

import json
from pathlib import Path

import pandas as pd

from infoclust.files.cells import Row
from infoclust.files.decoding import announce_guesses, decode, split_lines, without_half_characters
from infoclust.files.delimited import read_delimited
from infoclust.files.folders import read_folder
from infoclust.files.layout import without_blanks
from infoclust.files.limits import check_parquet, check_size
from infoclust.files.notices import counted, notify
from infoclust.files.origin import Origin
from infoclust.files.workbooks import read_workbook

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
JSON_LINES = (".jsonl", ".ndjson")
SUFFIXES = (".csv", ".tsv", *WORKBOOKS, *JSON_LINES, ".parquet", ".txt")


def read_table(
    path: str | Path,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
    no_header: bool = False,
    delimiter: str | None = None,
    quotes: bool | None = None,
    has_column: str | None = None,
) -> pd.DataFrame:
    """Read a file or a folder as a DataFrame, keeping each cell as it was saved.

    Parameters
    ----------
    path : str or Path
        A CSV or TSV file, whose cells all stay text; an Excel or ODS workbook; a JSON Lines or
        Parquet file; a .txt file, which gives a row with a "text" for each line; or a folder, which
        gives a row with a "file" and a "text" for each .txt, .md, .html, .pdf or .docx file at any
        depth. It may hold at most 500 MB once unpacked.
    sheet : str, default=None
        The sheet to read. It is needed if several sheets of a workbook hold data.
    encoding : str, default=None
        The encoding of text files. None detects it.
    header_row : int, default=None
        The line of the header in a CSV file, a TSV file or a sheet, counted from 1. None detects
        it.
    no_header : bool, default=False
        Whether the table has no header. The columns are then named "1", "2" and so on.
    delimiter : str, default=None
        The character between cells, or "tab", or "none" if each line is one text. None detects it.
    quotes : bool, default=None
        True if quotation marks enclose cells, and False if they are ordinary characters. None
        assumes that they enclose cells, but checks for stray ones that join rows.
    has_column : str, default=None
        The name of a column that is known to exist. If the first row contains it, that row is taken
        as the header.

    Returns
    -------
    DataFrame
        The table. Its `attrs` record the input's permissions, which `write_table` respects.

    Raises
    ------
    ValueError
        If the file is damaged, too large or ambiguous. The message names the command's option
        that settles an ambiguity: `--header-row 3` there is `header_row=3` here.

    Warns
    -----
    FileNotice
        For everything that was skipped or guessed, such as a title or a blank line.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = Path(folder, "notes.csv")
    ...     _ = path.write_text("id;text\\n007;The cat purrs\\n008;Shares fell\\n")
    ...     table = read_table(path)
    >>> table.to_dict("list")
    {'id': ['007', '008'], 'text': ['The cat purrs', 'Shares fell']}
    """
    path = Path(path).expanduser()
    suffix = path.suffix.lower()
    if not path.exists():
        raise FileNotFoundError(f"There is no file or folder {path}.")
    if not path.is_dir() and suffix not in SUFFIXES:
        raise ValueError(f"Cannot read {path}: expected a folder, or {', '.join(SUFFIXES)}.")
    if header_row is not None and (no_header or header_row < 1):
        raise ValueError("--header-row counts from 1, and does not go with --no-header.")
    header_row = 0 if no_header else header_row
    try:
        check_size(path.stat().st_size)
        if path.is_dir():
            table = read_folder(path, encoding)
        elif suffix in WORKBOOKS:
            table = read_workbook(path, sheet, header_row, has_column)
        elif suffix == ".parquet":
            table = _parquet(path)
        elif suffix in JSON_LINES:
            table = _json_lines(_lines(path, encoding))
        elif suffix == ".txt" and not (header_row or delimiter):
            texts = [row.cells for row in _lines(path, encoding)]
            table = pd.DataFrame(texts, columns=["text"], dtype=object)
        else:
            text = _text(path, encoding)
            delimiter = delimiter or ("\t" if suffix == ".tsv" and "\t" in text else None)
            table = read_delimited(text, header_row, delimiter, quotes, has_column)
        if table.empty:
            raise ValueError("it holds no rows of data.")
    except (MemoryError, Warning):
        raise
    except Exception as error:  # each format's library has its own kinds
        raise ValueError(f"Cannot read {path}: {error}") from error
    return table if Origin.marked_on(table) else Origin.of([path]).mark(table)


def _text(path: Path, encoding: str | None) -> str:
    text, guess = decode(path, encoding)
    announce_guesses([(path.name, text, guess)] if guess else [])
    return text


def _lines(path: Path, encoding: str | None) -> list[Row]:
    lines = enumerate(split_lines(_text(path, encoding)), 1)
    return without_blanks([Row(number, [line]) for number, line in lines])


def _parquet(path: Path) -> pd.DataFrame:
    check_parquet(path)
    table = pd.read_parquet(path, dtype_backend="pyarrow")  # whole numbers with gaps stay whole
    table.attrs.clear()  # pandas may have saved the origin of an earlier table in it
    return table.reset_index(drop=not any(table.index.names))


def _json_lines(rows: list[Row]) -> pd.DataFrame:
    records, repaired = [], []
    for number, (line,) in rows:
        try:
            value = json.loads(str(line))
        except json.JSONDecodeError as error:
            raise ValueError(f"line {number} is not JSON ({error.msg}).") from None
        if not isinstance(value, dict | str):
            raise ValueError(f"line {number} is neither an object nor a string.")
        written = json.dumps(value, ensure_ascii=False)
        if (whole := without_half_characters(written)) != written:
            value = json.loads(whole)
            repaired.append(number)
        records.append(value if isinstance(value, dict) else {"text": value})
    if repaired:
        notify(
            f"Put \ufffd for half a character, such as a cut emoji, in {counted(repaired, 'line')}."
        )
    check_size(0, cells=len(records) * len({key for record in records for key in record}))
    return pd.DataFrame(records, dtype=object)
