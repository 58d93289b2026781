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
    """Read a file or a folder as a DataFrame.

    Whatever is passed over or guessed, such as a title or a blank line, is told in a `FileNotice`
    warning. A file that can be read in two ways raises a ValueError, which names the option of
    `infoclust cluster` that settles it: `--header-row 3` there is `header_row=3` here.

    Parameters
    ----------
    path : CSV or TSV, whose cells all stay text; a workbook; JSON Lines; Parquet; a .txt file,
        which gives a `text` for each line; or a folder, which gives a `file` and a `text` for each
        .txt, .md, .html, .pdf or .docx file at any depth. At most 500 MB, once unpacked.
    sheet : which sheet to read, if a workbook has several.
    encoding : that of text files, if it is not to be detected.
    header_row : the line of the header in a CSV, a TSV or a sheet, counted from 1.
    no_header : True if there is no header. The columns are then called "1", "2" and so on.
    delimiter : the character between cells, or "tab", or "none" if each line is one text.
    quotes : True if quotes enclose cells, and False if they are ordinary characters.
    has_column : the name of a column. If the first row holds it, that row is the header.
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
    records, mended = [], []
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
            mended.append(number)
        records.append(value if isinstance(value, dict) else {"text": value})
    if mended:
        notify(
            f"Put \ufffd for half a character, such as a cut emoji, in {counted(mended, 'line')}."
        )
    check_size(0, cells=len(records) * len({key for record in records for key in record}))
    return pd.DataFrame(records, dtype=object)
