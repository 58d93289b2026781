"""Turn any column into a few groups, by which the clusters can be counted."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from infoclust._utils.types import Ints
from infoclust.report.content import Column
from infoclust.report.periods import into_periods

MISSING, OTHER = "(missing)", "(other)"
_MOST_VALUES, _RANGES = 20, 6


@dataclass(frozen=True)
class Grouping:
    """A column, sorted into `groups`. `codes` holds each document's position among those."""

    remark: str
    groups: list[str]
    codes: Ints


def group(column: Column) -> Grouping:
    """Group dates by period, many numbers by range, and all else by its commonest values.

    >>> group(Column("stars", ["5", "10", ""], pd.Series([5, 10, None]))).groups
    ['5', '10', '(missing)']
    """
    cells, values, remark = pd.Series(column.cells, dtype=object), column.values, ""
    if values is None or (
        isinstance(values.dtype, pd.CategoricalDtype) and values.nunique() > _MOST_VALUES
    ):
        groups, remark = _by_frequency(cells)
    elif isinstance(values.dtype, pd.CategoricalDtype):
        groups = values.cat.remove_unused_categories().array
    elif values.dtype.kind == "M":
        groups, period = into_periods(values)
        remark = f"The dates are grouped by {period}."
    else:
        groups, remark = _by_size(values)

    names, codes = [str(name) for name in groups.categories], groups.codes.astype(int)
    filled = (cells != "").to_numpy()
    for name, rows in {OTHER: (codes < 0) & filled, MISSING: (codes < 0) & ~filled}.items():
        if rows.any():
            codes[rows] = len(names)
            names.append(name)
    return Grouping(f"{remark} {column.remark}".strip(), names, codes)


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
