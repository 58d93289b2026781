"""The rows of a table that are no data: further rows of the header, units and totals."""

import re
from collections.abc import Sequence

import pandas as pd

from infoclust.files.cells import SAMPLE_ROWS, is_blank, is_missing, is_number, is_total
from infoclust.files.notices import counted, notify

_EDGE_ROWS = 3
_SURVEY_MARK = re.compile(r'\{"ImportId":.*|Open-Ended Response')  # Qualtrics, SurveyMonkey


def find_extra_rows(table: pd.DataFrame) -> list[int]:
    """Return their positions. Most are known by a word in a column that otherwise holds numbers."""
    rows = table.astype(object).where(table.notna(), "").to_numpy().tolist()
    middle = rows[_EDGE_ROWS:-1][:SAMPLE_ROWS]
    filled = [[cell for cell in cells if not is_blank(cell)] for cells in zip(*middle, strict=True)]
    numeric = [j for j, cells in enumerate(filled) if len(cells) > 1 and all(map(is_number, cells))]

    def has_only_words(row: Sequence[object], columns: list[int]) -> bool:
        cells = [row[j] for j in columns if not is_missing(row[j])]
        return bool(cells) and not any(map(is_number, cells))

    n_top = 0
    for i, row in enumerate(rows[:_EDGE_ROWS]):
        is_marked = any(_SURVEY_MARK.fullmatch(str(cell)) for cell in row)
        if is_marked or (i == n_top and has_only_words(row, numeric)):
            n_top = i + 1
    header = list(table.columns) if table.shape[1] > 1 else None  # joined files repeat it
    extra = {*range(n_top), *(i for i, row in enumerate(rows) if is_total(row) or row == header)}
    if 0 in numeric and has_only_words(rows[-1], [0]) and any(map(is_number, rows[-1])):
        extra.add(len(rows) - 1)  # a total or an average, under any name
    return sorted(extra)


def announce_extra_rows(extra: list[int], column: pd.Series) -> None:
    """Tell of these rows, if there are any, by their cells in `column`."""
    if extra:
        shown = [f"row {i + 1}: {str(column.iloc[i])[:30]!r}" for i in extra]
        notify(
            f"Left {counted(shown, 'row')} of headings, units or totals unassigned. "
            "Use --all-rows to cluster every row."
        )
