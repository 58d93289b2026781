"""A row of cells, and what a cell looks like: a blank, a number, or the usual name of a column."""

import re
from collections.abc import Sequence
from typing import NamedTuple

SAMPLE_ROWS = 200
_TEXT_HEADINGS = "text|document|doc|content|body|message|comment|review|feedback|answer|response"
_OTHER_HEADINGS = (
    "id|name|date|timestamp|type|label|category|title|subject|description|note|question|sentence"
)
_TOTAL = re.compile(r"(grand |sub-?)?(totals?|totaal|totale|sum|summe|gesamt|合計|合计):?", re.I)


class Row(NamedTuple):
    """The cells of a row, and the number of the line on which it starts."""

    line: int
    cells: Sequence[object]

    @property
    def filled(self) -> list[int]:
        """The positions of the cells that are not blank."""
        return [j for j, cell in enumerate(self.cells) if not is_blank(cell)]

    def __str__(self) -> str:
        return f"line {self.line} ({', '.join(str(self.cells[j]) for j in self.filled)[:60]!r})"


def is_blank(cell: object) -> bool:
    """Say whether a cell holds nothing but spaces."""
    return not str(cell).strip()


def is_missing(cell: object) -> bool:
    """Say whether a cell stands for a missing value, as "n/a" and "-" do."""
    return bool(re.fullmatch(r"\W*|#?n/?a|nan|null|none|unknown", str(cell), re.I))


def is_number(cell: object) -> bool:
    """Say whether a cell is mostly digits, as a number, a date or a code such as T-17 is."""
    text = str(cell)
    return len(text) < 40 and sum(map(str.isdigit, text)) >= max(1, sum(map(str.isalpha, text)))


def are_numbers(cells: Sequence[object]) -> bool:
    """Say whether most of the filled cells are numbers."""
    return 2 * sum(map(is_number, cells)) > sum(not is_blank(cell) for cell in cells)


def is_heading(cell: object) -> bool:
    """Say whether a cell is a usual name for a column."""
    return bool(re.fullmatch(rf"\s*({_TEXT_HEADINGS}|{_OTHER_HEADINGS})s?\s*", str(cell), re.I))


def names_texts(heading: object) -> bool:
    """Say whether a heading, such as "Text" or "Customer comments", promises documents."""
    return bool(re.fullmatch(rf"\s*(\w+[ _])?({_TEXT_HEADINGS})s?\s*", str(heading), re.I))


def is_total(row: Sequence[object]) -> bool:
    """Say whether a row starts with a word such as "Total", and has a number."""
    first = next((str(cell).strip() for cell in row if not is_blank(cell)), "")
    return bool(_TOTAL.fullmatch(first)) and any(map(is_number, row))
