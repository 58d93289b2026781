"""CSV and TSV: finding the delimiter, and checking that each row fits the header."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice, pairwise

import pandas as pd

from infoclust.files.cells import SAMPLE_ROWS, Row, are_numbers, is_heading, is_total
from infoclust.files.headers import columns_of, is_evident_header
from infoclust.files.layout import as_table, count_titles, split_header, without_blanks
from infoclust.files.limits import check_size
from infoclust.files.notices import counted, notify

_ONE_COLUMN = "\ud800"  # half a character, which no decoded text holds
_NAMES = {"tab": "\t", r"\t": "\t", "none": _ONE_COLUMN}


def read_delimited(
    text: str,
    header_row: int | None,
    delimiter: str | None,
    quotes: bool | None,
    has_column: str | None = None,
) -> pd.DataFrame:
    """Read a text as a table of strings. An option that is None is worked out from the text.

    >>> read_delimited('id;text\\n01;"a;b"\\n02; c, d', None, None, None).to_numpy().tolist()
    [['01', 'a;b'], ['02', ' c, d']]
    """
    if hint := re.match(r'"?sep=(.)"?(?=[\r\n])', text):  # Excel's own
        text, delimiter = text[hint.end() :], delimiter or hint[1]
    delimiter = _NAMES.get(delimiter, delimiter) if delimiter else _find(text, header_row, quotes)
    if len(delimiter) != 1:
        raise ValueError(f"--delimiter takes one character, tab or none; got {delimiter!r}.")
    top = _top(text, delimiter, header_row, quotes)[1]
    if is_spaced := bool(top) and header_row != 0 and _is_spaced(top[0]):
        notify("Passed over the spaces after each delimiter, since the header has them too.")
    rows = list(_split(text, delimiter, quotes, skip_spaces=is_spaced))
    header, body = split_header(without_blanks(rows), header_row, has_column)
    _check_widths(header or body[0], body)
    if quotes is None:
        _check_joined_lines(body, delimiter)
    return as_table(header, body)


def _split(
    text: str, delimiter: str, quotes: bool | None, *, skip_spaces: bool, strict: bool = True
) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if quotes is False else csv.QUOTE_MINIMAL,
        skipinitialspace=skip_spaces,
        strict=strict,
    )
    line = 1
    try:
        for cells in reader:
            yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        raise ValueError(
            f"a quote in the row that starts on line {line} is not closed at the end of its cell. "
            "Close it, or use --no-quotes if quotes in this file are ordinary characters."
        ) from None


def _top(
    text: str, delimiter: str, header_row: int | None, quotes: bool | None
) -> tuple[list[Row], list[Row]]:
    """Return the title, and the first rows from the header on, as this delimiter would cut them."""
    rows = _split(text[:2_000_000], delimiter, quotes, skip_spaces=False, strict=False)
    sample = list(
        islice((r for r in rows if r.filled and r.line >= (header_row or 0)), SAMPLE_ROWS)
    )
    start = count_titles(sample) if header_row is None else 0
    return sample[:start], sample[start:]


def _find(text: str, header_row: int | None, quotes: bool | None) -> str:
    """Choose the delimiter that gives most rows the header's width, unless it is cutting prose."""
    fits, doubtful = {}, []
    for delimiter in "\t;,|":
        title, rows = _top(text, delimiter, header_row, quotes)
        if not rows or (width := len(rows[0].cells)) == 1:
            continue
        share = sum(len(row.cells) == width for row in rows) / len(rows)
        is_under_heading = any(len(row.cells) == 1 and is_heading(*row.cells) for row in title)
        is_prose = is_under_heading or _is_spaced(rows[0]) or share <= 0.5
        has_numbers = share > 0.5 and any(map(are_numbers, columns_of(rows)))
        if not is_prose or is_evident_header(rows) or (has_numbers and not title):
            fits[delimiter] = share, not _is_spaced(rows[0]), width
        elif share > 0.5:
            doubtful.append(delimiter)
    if doubtful and not fits:
        notify(f"Read each line whole. To cut it into columns, use --delimiter {doubtful[0]!r}.")
    return max(fits, key=fits.__getitem__, default=_ONE_COLUMN)


def _is_spaced(row: Row) -> bool:
    return len(row.cells) > 1 and all(str(cell).startswith(" ") for cell in row.cells[1:])


def _check_widths(first: Row, body: list[Row]) -> None:
    width, n_named, last_named = len(first.cells), len(first.filled), first.filled[-1]
    short = []
    for row in body:
        if len(row.cells) > width and row.filled[-1] >= width:
            raise ValueError(
                f"line {row.line} has {len(row.cells)} cells, but {first} has {width}. Put quotes "
                "around any text that holds the delimiter, or use --header-row or --delimiter."
            )
        if 2 * len(row.cells) <= n_named and not is_total(row.cells):
            raise ValueError(
                f"line {row.line} has only {len(row.cells)} of the {width} cells of {first}. Put "
                "quotes around any text that holds a line break, and remove notes under the table. "
                "If each line is one text, use --delimiter none."
            )
        if len(row.cells) <= last_named:
            short.append(row.line)
    check_size(0, cells=width * len(body))
    if short:
        notify(f"Filled out {counted(short, 'short line')} with empty cells.")


def _check_joined_lines(body: list[Row], delimiter: str) -> None:
    """Notice where two stray quotes may have made one cell of several rows."""
    tight = re.compile(re.escape(delimiter) + "(?! )")  # a comma in prose has a space after it
    last = Row(2**62, [])
    for row in (row for row, after in pairwise([*body, last]) if after.line > row.line + 1):
        for cell in map(str, row.cells):
            lines = [line for line in re.split("[\r\n]", cell) if line]
            if len(lines) < 2 or len(tight.findall(cell)) < (len(lines) - 1) * (len(row.cells) - 1):
                continue
            doubt = (
                f"quotes join line {row.line} and the next {len(lines) - 1} into one row. Use "
                "--no-quotes if each line is a row of its own, or --quotes if they are one."
            )
            if len(row.cells) > 1:
                raise ValueError(doubt)
            notify(f"The {doubt}")
            return
