"""One reader for every kind of file. Each cell stays as it was saved."""

import json
import zipfile
from pathlib import Path
from typing import Any

import chardet
import pandas as pd

from infoclust.files.layout import split_delimited, with_header

MAX_BYTES = 500_000_000
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
JSON_LINES = (".jsonl", ".ndjson")
TEXT_FILES = (".txt", ".md")
SUFFIXES = (".csv", ".tsv", *WORKBOOKS, *JSON_LINES, ".parquet", ".txt")


def read_table(path: str | Path, *, sheet: str | None = None, encoding: str | None = None) -> Any:
    """Read a file or a folder as a DataFrame, without its blank rows or a title above the header.

    Parameters
    ----------
    path : CSV or TSV with a header, whose cells all stay text; a workbook; JSON Lines; Parquet;
        a .txt file, which gives a `text` for each line; or a folder, which gives a `file` and a
        `text` for each .txt or .md file at any depth. At most 500 MB, once unpacked.
    sheet : which sheet to read, if a workbook has several.
    encoding : that of text files, if it is not to be detected.
    """
    path = Path(path).expanduser()
    suffix = path.suffix.lower()
    if not path.exists():
        raise FileNotFoundError(f"There is no file or folder {path}.")
    if not path.is_dir() and suffix not in SUFFIXES:
        raise ValueError(f"Cannot read {path}: expected a folder, or {', '.join(SUFFIXES)}.")
    try:
        _check_size(path.stat().st_size)
        if path.is_dir():
            table = _folder(path, encoding)
        elif suffix in WORKBOOKS:
            table = _workbook(path, sheet)
        elif suffix == ".parquet":
            table = _parquet(path)
        elif suffix in JSON_LINES:
            table = _json_lines(_text(path, encoding))
        elif suffix == ".txt":
            lines = _lines(_text(path, encoding))
            table = pd.DataFrame({"text": [line for line in lines if line.strip()]}, dtype=object)
        else:
            table = with_header(split_delimited(_text(path, encoding), suffix == ".tsv"))
        if table.empty:
            raise ValueError("it holds no rows of data.")
    except MemoryError:
        raise
    except Exception as error:  # each format's library has its own kinds
        raise ValueError(f"Cannot read {path}: {error}") from error
    return table


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"it holds {size / 1e6:.0f} MB, and the limit is {MAX_BYTES / 1e6:.0f}.")


def _text(path: Path, encoding: str | None) -> str:
    raw = path.read_bytes()
    encoding = (
        encoding or chardet.detect(raw, max_bytes=MAX_BYTES, prefer_superset=True)["encoding"]
    )
    if encoding is None:
        raise ValueError(f"{path.name} is not text. Does its name have the right ending?")
    return raw.decode(encoding).removeprefix("\ufeff")


def _lines(text: str) -> list[str]:
    """Unlike str.splitlines, this leaves form feeds and Unicode's separators inside a line."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def _folder(folder: Path, encoding: str | None) -> Any:
    names = sorted(file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    names = [
        name
        for name in names
        if name.suffix.lower() in TEXT_FILES and not any(p.startswith(".") for p in name.parts)
    ]
    if not names:
        raise ValueError(f"it has no {' or '.join(TEXT_FILES)} files.")
    _check_size(sum((folder / name).stat().st_size for name in names))
    texts = ["\n".join(_lines(_text(folder / name, encoding))) for name in names]
    return pd.DataFrame({"file": [name.as_posix() for name in names], "text": texts}, dtype=object)


def _workbook(path: Path, sheet: str | None) -> Any:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            _check_size(sum(part.file_size for part in archive.infolist()))
    as_saved: dict[str, Any] = {"header": None, "dtype": object, "na_filter": False}
    sheets = pd.read_excel(path, sheet_name=None, engine="calamine", **as_saved)
    filled = [name for name, cells in sheets.items() if not cells.empty] or list(sheets)[:1]
    if sheet is None and len(filled) == 1:
        sheet = filled[0]
    if sheet not in sheets:
        raise ValueError(f"say which sheet to read: {', '.join(map(repr, filled))}.")
    return with_header(list(enumerate(sheets[sheet].to_numpy().tolist(), 1)))


def _parquet(path: Path) -> Any:
    from pyarrow import parquet

    about = parquet.read_metadata(path)
    _check_size(sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups)))
    table = pd.read_parquet(path, dtype_backend="pyarrow")  # whole numbers with gaps stay whole
    return table.reset_index(drop=not any(table.index.names))


def _json_lines(text: str) -> Any:
    records = []
    for number, line in enumerate(_lines(text), 1):
        if line.strip():
            try:
                value = json.loads(line)
            except json.JSONDecodeError as error:
                raise ValueError(f"line {number} is not JSON ({error.msg}).") from None
            if not isinstance(value, dict | str):
                raise ValueError(f"line {number} is neither an object nor a string.")
            records.append(value if isinstance(value, dict) else {"text": value})
    return pd.DataFrame(records, dtype=object)
