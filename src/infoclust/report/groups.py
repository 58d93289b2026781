"""Turn any column into a few groups, by which the clusters can be counted."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from infoclust._utils.types import Floats, Ints
from infoclust.report.dates import into_periods, read_dates

MISSING, OTHER = "(missing)", "(other)"
_MOST_VALUES, _RANGES = 20, 6
_MOSTLY = 0.9  # of the filled cells must be numbers, or dates, for the column to count as such
_BLANKS = ("", "-", "n/a", "#n/a", "nan", "null")
_NUMBER = r"[+-]?(?!0\d)(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"  # 00501 is a code
_THOUSANDS, _DECIMAL_COMMA = r"[+-]?\d{1,3}(,\d{3})+(\.\d+)?", r"[+-]?(\d+|\d{1,3}(\.\d{3})+),\d+"


@dataclass(frozen=True)
class Grouping:
    """A column, sorted into groups.

    Attributes
    ----------
    name, remark : str
        The column's name, and a sentence on how it was read, which may be empty.
    groups : list of str
    codes : ndarray of shape (documents,)
        Each document's position in `groups`.
    cells : list of str
        Each document's own value, or "" if it is missing.
    numbers : ndarray of shape (documents,), optional
        The same as numbers, with NaN for the others, if this is a column of numbers.
    """

    name: str
    remark: str
    groups: list[str]
    codes: Ints
    cells: list[str]
    numbers: Floats | None


def group(column: pd.Series) -> Grouping:
    """Group dates by period, many numbers by range, and all else by its commonest values.

    >>> group(pd.Series(["5", "10", "", "5"], name="stars")).groups
    ['5', '10', '(missing)']
    """
    column = column.reset_index(drop=True)
    written = (str(cell).strip().encode(errors="replace").decode() for cell in column)
    cells = pd.Series(written, dtype=object)
    cells = cells.where(column.notna() & ~cells.str.lower().isin(_BLANKS), "")
    cells = cells.str.replace(r"^(-?\d+)\.0$|^([\d-]{10}) 00:00:00$", r"\1\2", regex=True)
    filled = cells != ""
    enough, numbers = max(1, _MOSTLY * filled.sum()), None

    is_category = isinstance(column.dtype, pd.CategoricalDtype)  # its numbers are codes
    if (dates := read_dates(cells))[0].count() >= enough:
        groups, period = into_periods(dates[0])
        remark = f"The dates are grouped by {period}.{dates[1]}"
    elif is_category and column.nunique() <= _MOST_VALUES:
        groups, remark = column.cat.remove_unused_categories().array, ""
    elif not is_category and (values := _read_numbers(cells)).count() >= enough:
        (groups, remark), numbers = _by_size(values), values.to_numpy()
    else:
        groups, remark = _by_frequency(cells)

    names, codes = [str(name) for name in groups.categories], groups.codes.astype(int)
    for name, rows in {OTHER: (codes < 0) & filled, MISSING: (codes < 0) & ~filled}.items():
        if rows.any():
            codes[rows] = len(names)
            names.append(name)
    return Grouping(str(column.name), remark, names, codes, cells.tolist(), numbers)


def _read_numbers(cells: pd.Series) -> pd.Series:
    """Return the numbers among `cells`, written with a decimal point or a decimal comma."""
    if (cells.str.fullmatch(_DECIMAL_COMMA) & ~cells.str.fullmatch(_THOUSANDS)).any():
        with_comma = cells.str.replace(r"\.(?=\d{3}\b)", "", regex=True)
        cells = with_comma.str.replace(",", ".")
    else:
        cells = cells.mask(cells.str.fullmatch(_THOUSANDS), cells.str.replace(",", ""))
    values = pd.to_numeric(cells.where(cells.str.fullmatch(_NUMBER)), errors="coerce")
    return values.astype(float).where(np.isfinite)


def _by_size(values: pd.Series) -> tuple[pd.Categorical, str]:
    """Give each number a group if they are few; else cut them at round numbers near quantiles."""
    if values.nunique() <= _MOST_VALUES:
        return pd.Categorical(values).rename_categories(_written), ""
    above = values[values > values.min()]  # a column may be nearly all zeros
    quantiles = above.quantile(np.arange(1, _RANGES) / _RANGES, interpolation="higher").unique()
    for digits in range(2, 18):
        edges = np.unique([float(f"{edge:.{digits}g}") for edge in quantiles])
        if len(edges) == len(quantiles) and values.min() < edges[0] <= edges[-1] <= values.max():
            break
    ends = [_written(edge) for edge in edges]
    between = (f"{low} to under {high}" for low, high in pairwise(ends))
    names = [f"under {ends[0]}", *between, f"{ends[-1]} or more"]
    ranges = pd.cut(values, [-np.inf, *edges, np.inf], right=False, labels=names)
    return ranges.array, "The numbers are grouped into ranges."


def _by_frequency(cells: pd.Series) -> tuple[pd.Categorical, str]:
    counts = cells[cells != ""].value_counts()
    common = counts.index[:_MOST_VALUES]
    remark = f"Of {len(counts):,} different values, the {len(common)} commonest are shown."
    groups = pd.Categorical.from_codes(common.get_indexer(cells), common)
    return groups, remark if len(counts) > len(common) else ""


def _written(number: float) -> str:
    return repr(float(number)).removesuffix(".0")
