"""Results as tables. A cell is a text, a number, or a {"mean", "sd"} over seeds."""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from infoclust.course.results import cell_text, result_bundle
from infoclust.metrics import clustering_scores
from infoclust.studies.estimates import Estimate


def percent_scores(classes: Any, labels: Any) -> dict[str, float]:
    """Return ACC, NMI and ARI, each times 100."""
    return {name: 100 * value for name, value in clustering_scores(classes, labels).items()}


def spread(values: Any) -> dict[str, float]:
    """Return the mean and the standard deviation; that of a single value is NaN."""
    column = pd.Series(values, dtype=float)
    return {"mean": round(column.mean(), 3), "sd": round(column.std(), 3)}


def summarise(runs: Any, values: str | list[str], rows: Any, columns: Any = None) -> Any:
    """Pivot `runs` into the `spread` of its `values`, keeping the order of first appearance.

    >>> runs = pd.DataFrame({"method": ["b", "b", "a"], "NMI": [1, 3, 5]})
    >>> summarise(runs, "NMI", "method").map(cell_text)["NMI"].to_dict()
    {'b': '2.0 ± 1.4', 'a': '5.0'}
    """
    table: dict[str, dict[str, Any]] = {}
    for row, part in runs.groupby(rows, sort=False):
        for column, cell in part.groupby(columns, sort=False) if columns else [((), part)]:
            for value in [values] if isinstance(values, str) else values:
                named = columns and isinstance(values, str)
                heading = _joined(column) if named else f"{_joined(column)} {value}".strip()
                table.setdefault(_joined(row), {})[heading] = spread(cell[value])
    return pd.DataFrame(list(table.values()), index=list(table))


class Tables(dict[str, Any]):
    """The tables that a notebook has shown, by name and then by row, just as its JSON has them."""

    def show(self, name: str, table: Any, *, transposed: bool = False) -> None:
        """Display a table, record it among the notebook's results, and keep it for the verdicts.

        Parameters
        ----------
        name : str
            The name under which it is recorded. It also stands in the table's corner.
        table : DataFrame or dict of dicts
            The table, by rows.
        transposed : bool, default=False
            Whether to display the rows as columns. The record is the same either way.
        """
        from IPython.display import display

        bundle = result_bundle({name: table})
        (self[name],) = (data[name] for data in bundle.values() if isinstance(data, dict))
        rows = pd.DataFrame(self[name]).to_dict("index") if transposed else self[name]
        display(bundle | {"text/markdown": markdown(rows, name.replace("_", " "))}, raw=True)

    def estimates(self, name: str, n: int, *, bootstrap: bool = False) -> dict[Any, Estimate]:
        """Return each `spread` in a table, which is over `n` runs, by its row and column."""
        return {
            (row, column): Estimate.of(cell, n, bootstrap=bootstrap)
            for row, cells in self[name].items()
            for column, cell in cells.items()
            if isinstance(cell, dict)
        }


def markdown(table: Mapping[str, Mapping[str, Any]], corner: str = "") -> str:
    """Lay out a table, given by rows. Its text stays text.

    >>> print(markdown({"a|b": {"NMI": {"mean": 51.26, "sd": 0.4}, "seconds": 2.0}}))
    |  | NMI | seconds |
    |:--|:--|:--|
    | a&#124;b | 51.3 ± 0.4 | 2.0 |
    """
    columns = list(next(iter(table.values())))
    body = [[name, *(row[column] for column in columns)] for name, row in table.items()]
    lines = [f"| {' | '.join(map(_escaped, cells))} |" for cells in [[corner, *columns], *body]]
    return "\n".join([lines[0], "|:--" * (len(columns) + 1) + "|", *lines[1:]])


def _escaped(value: Any) -> str:
    text = " ".join(cell_text(value).split()).replace("\\", "\\\\")
    text = re.sub(r"[|<>&*`[]|(?<!\w)_", lambda found: f"&#{ord(found[0])};", text)
    return text.replace("$", "<span>&#36;</span>")  # MathJax pairs none across elements


def _joined(key: Any) -> str:
    return ", ".join(map(str, key)) if isinstance(key, tuple) else str(key)
