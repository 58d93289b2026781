"""Where the table lies among the rows of a sheet or a delimited file."""

from itertools import takewhile
from statistics import mode

import pandas as pd

from infoclust.files.cells import SAMPLE_ROWS, Row, is_blank, is_heading, is_number
from infoclust.files.headers import is_evident_header, is_likely_header
from infoclust.files.notices import counted, notify

_TITLE_ROWS = 10


def count_titles(rows: list[Row]) -> int:
    """Count the rows of an evident title: narrower than the table, or set off by a blank line."""
    rows = rows[:SAMPLE_ROWS]
    last = mode([row.filled[-1] for row in rows if len(row.filled) > 1] or [0])
    narrow = list(takewhile(lambda row: row.filled[-1] < last, rows))
    if 0 < (n := len(narrow)) <= _TITLE_ROWS:
        wordy = [row for row in narrow if len(row.filled) > 1]
        if is_evident_header(rows[n:]):
            return 0 if any(is_heading(cell) for row in wordy for cell in row.cells) else n
        is_table = 2 * sum(len(row.filled) > 1 for row in rows[n:]) > len(rows) - n
        return n if is_table and not wordy else 0
    if len(rows) < 3 or any(is_heading(c) or str(c).endswith("?") for c in rows[0].cells):
        return 0
    return int(rows[1].line > rows[0].line + 1 and is_evident_header(rows[1:]))


def split_header(
    rows: list[Row], header_row: int | None, has_column: str | None = None
) -> tuple[Row | None, list[Row]]:
    """Return the header and the rows under it. `header_row` is its line, 0 for none, or unknown."""
    if header_row == 0:
        return None, rows
    lines = [row.line for row in rows]
    if header_row and header_row not in lines:
        raise ValueError(f"line {header_row} is blank or starts no row: check --header-row.")
    start = lines.index(header_row) if header_row else count_titles(rows)
    is_named = has_column in rows[start].cells and not is_number(has_column)
    if not (header_row or is_named or is_evident_header(rows[start:])):
        options = "Use --header-row N if the header is on line N, or --no-header if there is none."
        if not is_likely_header(rows[start:]):
            raise ValueError(f"{rows[start]} could be the header or a row of data. {options}")
        notify(f"Took {rows[start]} for the header. {options}")
    if start:
        above = ", ".join(map(str, rows[: min(start, 3)])) + f" and {start - 3} more" * (start > 3)
        notify(f"Passed over {above}, above the header on line {lines[start]} (see --header-row).")
    return rows[start], rows[start + 1 :]


def as_table(header: Row | None, body: list[Row]) -> pd.DataFrame:
    """Return `body` as a DataFrame, without the columns that have neither a name nor a value."""
    names = header.cells if header else [""] * max(len(row.cells) for row in body)
    padded = [[*row.cells, *[""] * (len(names) - len(row.cells))][: len(names)] for row in body]
    table = pd.DataFrame(padded, columns=range(len(names)), dtype=object)
    empty = [j for j, name in enumerate(names) if is_blank(name) and all(map(is_blank, table[j]))]
    if empty:
        notify(f"Passed over {counted([j + 1 for j in empty], 'empty column')}.")
    kept = [j for j in range(len(names)) if j not in empty]
    return table[kept].set_axis([str(names[j]) if header else str(j + 1) for j in kept], axis=1)


def without_blanks(rows: list[Row]) -> list[Row]:
    """Leave out the blank rows, and tell of those that lie between others."""
    kept = [row for row in rows if not all(map(is_blank, row.cells))]
    if not kept:
        raise ValueError("it holds no rows of data.")
    lines = {row.line for row in kept}
    inner = (row.line for row in rows if kept[0].line < row.line < kept[-1].line)
    if blank := [line for line in inner if line not in lines]:
        notify(f"Passed over {counted(blank, 'blank line')}.")
    return kept
