"""The user's own labelled file, as a data set."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from infoclust.datasets import Dataset, make_dataset
from infoclust.files.columns import find_texts
from infoclust.files.reading import read_table


def load_labelled(
    path: Path, label_column: str, text_column: str | None, *, texts: bool, **sample: Any
) -> Dataset:
    """Read one column of `texts`, or else all the other columns as numbers, and their classes.

    In a folder of text files, each class is a sub-folder. `sample` is as in `load_dataset`.
    """
    table = read_table(path, has_column=label_column)
    if path.is_dir():
        table[label_column] = table.pop("file").str.extract("^([^/]*)/", expand=False)
    labels = find_texts(table, label_column, all_rows=True).str.strip()
    if (labels == "").any():
        raise ValueError(f"Row {(labels == '').argmax() + 1} of {path.name} has no label.")
    rest = table.drop(columns=labels.name)
    rows = find_texts(rest, text_column, all_rows=True).tolist() if texts else _numbers(rest)
    return make_dataset(rows, labels, f"Your own data, from {path.name}.", **sample)


def _numbers(table: pd.DataFrame) -> pd.DataFrame:
    numbers = table.astype(object).apply(pd.to_numeric, errors="coerce").astype(float)
    for row, place in np.argwhere(~np.isfinite(numbers.to_numpy()))[:1]:
        raise ValueError(
            f"Row {row + 1} has {table.iat[row, place]!r:.40} in column {table.columns[place]!r}. "
            "Every column but the labels must hold numbers, written with a decimal point."
        )
    for name in table:
        if str(name).strip().lower() in ("", "id", "index"):
            raise ValueError(f"The column {name!r} looks like row numbers: remove or rename it.")
    return numbers
