"""Where the table lies in a sheet or a delimited file: its delimiter, its header and its rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any, TypeAlias

import pandas as pd

from infoclust.files.columns import is_text_heading

Rows: TypeAlias = list[tuple[int, list[Any]]]  # each with its line number
_DELIMITERS = ",;\t|"
_SAMPLE, _TITLE_ROWS = 200, 20


def split_delimited(text: str, is_tsv: bool = False) -> Rows:
    """Split a text at the delimiter that gives its rows one width; without any, it is one column.

    >>> split_delimited('id;text\\n1;"a;b"\\n2;c, d')
    [(1, ['id', 'text']), (2, ['1', 'a;b']), (3, ['2', 'c, d'])]
    """
    if hint := re.match(r'"?sep=(.)"?(?=[\r\n])', text):  # Excel's own
        return list(_split(text[hint.end() :], hint[1]))
    fits = {delimiter: _fit(text, delimiter) for delimiter in ("\t" if is_tsv else _DELIMITERS)}
    delimiter = max(fits, key=lambda each: fits[each])
    if fits[delimiter][0]:
        return list(_split(text, delimiter))
    return [(line, ["\0".join(cells)]) for line, cells in _split(text, "\0")]


def with_header(rows: Rows) -> Any:
    """Return the rows under the header as a DataFrame. Blank rows and a title are passed over."""
    rows = [(line, cells) for line, cells in rows if _filled(cells)]
    if not rows:
        return pd.DataFrame()
    start = _header_position([cells for _, cells in rows[:_SAMPLE]])
    header, body = [str(cell).strip() for cell in rows[start][1]], rows[start + 1 :]
    n_named = _filled(header)
    for line, cells in body:
        if _filled(cells[len(header) :]):
            raise ValueError(
                f"line {line} has {len(cells)} cells, but the header on line {rows[start][0]} has "
                f"{len(header)}. Put quotes around any text that holds the delimiter."
            )
        if 2 * len(cells) <= n_named:
            raise ValueError(
                f"line {line} has only {len(cells)} of the header's {len(header)} cells. Put "
                "quotes around any text that holds a line break, and remove notes under the table."
            )
    if 2 * sum(_reach(cells) > _reach(header) for _, cells in body[:_SAMPLE]) > len(body[:_SAMPLE]):
        raise ValueError(
            f"line {rows[start][0]} was taken for the header, but the rows below are wider. "
            "Name every column, and remove any notes above the table."
        )
    padded = [(cells + [""] * len(header))[: len(header)] for _, cells in body]
    table = pd.DataFrame(padded, columns=header, dtype=object)
    return table.loc[:, (table.columns != "") | (table != "").any().to_numpy()]


def _split(text: str, delimiter: str, strict: bool = True) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise ValueError(
            f"a quote in the row that starts on line {line} is not closed at the end of its cell. "
            'Put the whole cell in quotes, and write any quote inside it twice ("").'
        ) from None


def _fit(text: str, delimiter: str) -> tuple[float, int]:
    """Return the share of the first rows that are as wide as the header, and that width."""
    sample = islice(_split(text[:2_000_000], delimiter, strict=False), _SAMPLE)
    rows = [cells for _, cells in sample if _filled(cells)]
    if not rows:
        return 0, 0
    start = _header_position(rows)
    header, rows = rows[start], rows[start:]
    share = sum(len(cells) == len(header) for cells in rows) / len(rows)
    # Under one heading, sentences that are cut at their commas can pass for a table with a title.
    is_prose = (share < 0.9 or len(rows) < 10) and f"{header[0]}{delimiter} " in text
    if len(header) == 1 or (start and is_prose and not any(map(is_text_heading, header))):
        return 0, 0
    return share, len(header)


def _header_position(rows: list[list[Any]]) -> int:
    """Find the first row that is no title. A title is one cell, or a few with a date or number."""
    usual = Counter(map(_reach, rows)).most_common(1)[0][0]
    is_one_column = Counter(map(_filled, rows)).most_common(1)[0][0] == 1
    top = [[str(cell) for cell in cells] for cells in rows[:_TITLE_ROWS]]
    for position, cells in enumerate(top):
        if any(map(is_text_heading, cells)) and (is_one_column or _filled(cells) > 1):
            return position
    if is_one_column and len(top[0]) == 1:
        return 0
    for position, cells in enumerate(top):
        has_number = any(cell.strip() and not any(map(str.isalpha, cell)) for cell in cells)
        is_title = _filled(cells) == 1 or (has_number and _reach(cells) < usual)
        if not is_title or (_filled(cells) == 1 and any(map(is_text_heading, cells))):
            return position
    return 0


def _reach(cells: list[Any]) -> int:
    """Return how many cells there are up to the last filled one."""
    return max((j for j, cell in enumerate(cells, 1) if str(cell).strip()), default=0)


def _filled(cells: list[Any]) -> int:
    return sum(bool(str(cell).strip()) for cell in cells)
