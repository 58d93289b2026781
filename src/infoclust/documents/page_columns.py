"""The columns by which a report counts the clusters, with their numbers and dates recognised."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from infoclust._utils.types import Floats
from infoclust.report.content import Column
from infoclust.tables.cells import Cells
from infoclust.tables.numbers import Numbers, evident_decimal
from infoclust.tables.times import Dates

_MOSTLY = 0.9  # of the filled cells must be numbers, or dates, for the column to count as such
_BLANKS = ("-", "n/a", "#n/a", "nan", "null")  # "none" and "★★" may well be answers
_NEEDLESS = re.compile(r"^(-?\d+)\.0$|^([\d-]{10}) 00:00:00$")
# Without its time and zone, a date stays on the day that was written.
_TIME = re.compile(r"(?i),?[T ]\d\d?:\d\d[\d:.]*( ?[AP]M)?( ?(Z|UTC|GMT))?( ?[+-][\d:]+)?")
_CODE = re.compile(r"0\d+")


def read_columns(group_by: object, n_documents: int) -> list[Column]:
    """Read a DataFrame, a Series or a dict of columns. Values count by position, not by index."""
    if isinstance(group_by, pd.Series):
        group_by = {"group" if group_by.name is None else group_by.name: group_by}
    if not isinstance(group_by, pd.DataFrame | Mapping):
        raise TypeError(
            "group_by takes the columns themselves, as a DataFrame, a Series or a dict, such as "
            f"table[['date', 'rating']]; got {type(group_by).__name__}."
        )
    columns = []
    for name, values in group_by.items():
        column = pd.Series(values).reset_index(drop=True)
        if len(column) != n_documents:
            raise ValueError(
                f"The column {name!r} has {len(column):,} values, but there are "
                f"{n_documents:,} documents. Give one value for each document."
            )
        cells = [str(cell).strip() for cell in column.astype(object).where(column.notna(), "")]
        cells = ["" if c.lower() in _BLANKS else _NEEDLESS.sub(r"\1\2", c) for c in cells]
        columns.append(Column(str(name), cells, *_values(column, cells)))
    return columns


def _values(column: pd.Series, cells: list[str]) -> tuple[pd.Series | None, str]:
    """Return the dates, categories or numbers of a column, and what had to be guessed."""

    def are_enough(values: Floats) -> bool:
        return bool(np.isfinite(values).sum() >= max(1, _MOSTLY * sum(map(bool, cells))))

    days = Cells.of(pd.Series([_TIME.sub("", cell) for cell in cells], dtype=object))
    day_first = any(re.match(r"\d+\.", str(cell)) for cell in days.sample)  # as in 01.02.2025
    form = Dates.of(days.distinct, day_first)
    if are_enough(seconds := days.read(form)[0]):
        otherwise = days.read(Dates.of(days.distinct, not day_first))[0]
        order = "day, month, year" if day_first else "month, day, year"
        is_sure = np.array_equal(seconds, otherwise, equal_nan=True)
        remark = "" if is_sure else f"They can be read in two ways, and were taken as {order}."
        return pd.Series(seconds.astype("datetime64[s]")), remark
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column, ""
    amounts = Cells.of(column)
    numbers = amounts.read(Numbers.of(amounts.sample, evident_decimal(amounts.sample) or "."))[0]
    is_amount = are_enough(numbers) and not any(map(_CODE.fullmatch, cells))
    return pd.Series(numbers) if is_amount else None, ""
