"""Results as tables. A cell is a text, a number, or a {"mean", "sd"} over seeds."""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from infoclust.course.results import cell_text, result_bundle
from infoclust.metrics import clustering_scores


def percent_scores(classes: Any, labels: Any) -> dict[str, float]:
    """Return ACC, NMI and ARI, each times 100."""
    return {name: 100 * value for name, value in clustering_scores(classes, labels).items()}


def spread(values: Any) -> dict[str, float]:
    """Return the mean and the standard deviation; that of a single value is NaN."""
    column = pd.Series(values, dtype=float)
    return {"mean": round(column.mean(), 3), "sd": round(column.std(), 3)}


def grouped(runs: Any, keys: list[str], value: str) -> dict[Any, Any]:
    """Return the `value`s of the runs under each combination of the `keys`."""
    return dict(list(runs.groupby(keys, sort=False)[value]))


def quote(scores: Mapping[Any, Any]) -> str:
    """Write the `spread` of each named list of scores.

    >>> quote({"r2": [1, 3], ("r5", "GC"): [5]})
    'r2 2.0 ± 1.4; r5, GC 5.0'
    """
    return "; ".join(f"{_joined(key)} {cell_text(spread(each))}" for key, each in scores.items())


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


def show(name: str, table: Any) -> None:
    """Display a DataFrame with `name` in its corner, and record it under that name."""
    from IPython.display import display

    shown = {"text/markdown": markdown(table.to_dict("index"), name.replace("_", " "))}
    display(result_bundle({name: table}) | shown, raw=True)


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
