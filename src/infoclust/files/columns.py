"""Which column of a table holds the documents, and the columns that their clusters add."""

import re
from typing import Protocol

import pandas as pd

from infoclust._utils.types import Floats, Ints
from infoclust._utils.validation import check_lengths
from infoclust.files.cells import is_blank, names_texts
from infoclust.files.extra_rows import announce_extra_rows, find_extra_rows

_ADDED = ("cluster", "cluster_name", "cluster_confidence")
_SAMPLE_CELLS, _SAMPLE_CHARACTERS = 2000, 1_000_000


class Clustering(Protocol):
    """What this layer needs of a result of `cluster_documents` or `cluster_table`."""

    @property
    def labels(self) -> Ints: ...
    @property
    def confidence(self) -> Floats: ...
    @property
    def label_names(self) -> list[str]: ...


def find_texts(
    table: pd.DataFrame, text_column: str | None = None, *, all_rows: bool = False
) -> pd.Series:
    """Return the column of a table that holds the documents.

    Parameters
    ----------
    table : DataFrame
        The table, as from `read_table`.
    text_column : str, default=None
        The name of the column. With None it must be evident: one column has far more text than any
        other, or is alone in having a name such as "text".
    all_rows : bool, default=False
        Whether to treat every row as a document. By default, further header rows and rows of units
        or totals become blank, with a `FileNotice` warning.

    Returns
    -------
    Series
        A string for each row of `table`, with "" for an empty cell. It has the column's name.

    Raises
    ------
    ValueError
        If the column does not exist, is not named and not evident, or holds a text of over ten
        million characters.

    Examples
    --------
    >>> find_texts(pd.DataFrame({"id": [1, 2], "note": ["a cat naps here all day", None]})).tolist()
    ['a cat naps here all day', '']
    """
    extra = [] if all_rows else find_extra_rows(table)
    if text_column is None:
        texts = _as_texts(table.iloc[:, _evident_column(table.reset_index(drop=True).drop(extra))])
    else:
        texts = _as_texts(table.iloc[:, named_column(table, text_column)])
    check_lengths(texts, "The text in row {} of the data", start=1)
    announce_extra_rows(extra, texts)
    texts.iloc[extra] = ""
    texts.attrs = table.attrs
    return texts


def add_clusters(table: pd.DataFrame, result: Clustering) -> pd.DataFrame:
    """Return `table` with each row's cluster, name and confidence, replacing none of its own."""
    return add_labels(table, result.labels, result.label_names, result.confidence)


def add_labels(
    table: pd.DataFrame, labels: Ints, names: list[str], confidence: Floats
) -> pd.DataFrame:
    """Add those three columns. If any of their names is taken, all three end in a number."""
    taken = {str(heading).lower() for heading in table.columns}
    endings = ("" if n == 1 else f"_{n}" for n in range(1, len(taken) + 2))
    choices = ([name + ending for name in _ADDED] for ending in endings)
    free = next(names for names in choices if taken.isdisjoint(names))
    values = labels, names, confidence.round(3)
    return table.assign(**dict(zip(free, values, strict=True)))


def is_added(heading: str) -> bool:
    """Say whether a column has one of the names that `add_clusters` gives."""
    return re.sub(r"_\d+$", "", heading) in _ADDED


def named_column(table: pd.DataFrame, name: str) -> int:
    """Find the one column of that name; case and outer spaces count only if they must."""
    headings = [str(heading) for heading in table.columns]
    exact = [j for j, heading in enumerate(headings) if heading == name]
    loose = [j for j, h in enumerate(headings) if h.strip().lower() == str(name).strip().lower()]
    if len(found := exact or loose) != 1:
        problem = f"{len(found)} columns are" if found else "No column is"
        raise ValueError(f"{problem} called {name!r}. The columns: {_listed(table)}.")
    return found[0]


def _evident_column(table: pd.DataFrame) -> int:
    """Find the column with most text, unless a sparser one has longer texts or a fitting name."""
    texts = [
        [c for c in cells if isinstance(c, str) and not is_blank(c)] for _, cells in table.items()
    ]
    samples = [cells[:: 1 + len(cells) // _SAMPLE_CELLS] for cells in texts]
    means = [_amount_of_text(sample) / max(1, len(sample)) for sample in samples]
    sizes = [mean * len(cells) for mean, cells in zip(means, texts, strict=True)]
    large = [j for j, size in enumerate(sizes) if 3 * size > max(sizes)]
    named = [j for j, heading in enumerate(table.columns) if names_texts(heading)]
    rivals = [
        j
        for j, sample in enumerate(samples)
        if (j in large or j in named or means[j] > means[sizes.index(max(sizes))])
        and (any(map(_has_words, sample)) or (len(samples) == 1 and sample))
    ]
    if len(chosen := [j for j in large if j in named] or rivals) != 1:
        raise ValueError(
            "Say which column holds the text, with --text-column. If none does, cluster the rows "
            f"with --table. The columns: {_listed(table)}."
        )
    return chosen[0]


def _amount_of_text(cells: list[str]) -> int:
    """Count the letters of the distinct cells that have spaces or are not ASCII; others count less.

    So neither ids and links nor a few repeated categories are taken for documents.
    """
    texts = {cell[:_SAMPLE_CHARACTERS].strip() for cell in cells}
    return sum(sum(map(str.isalpha, text)) * (20 if _has_words(text) else 1) for text in texts)


def _has_words(cell: str) -> bool:
    return " " in cell.strip() or not cell.isascii()


def _as_texts(cells: pd.Series) -> pd.Series:
    cells = cells.astype(object)
    if cells.map(pd.api.types.is_list_like).any():
        raise ValueError(f"The column {cells.name!r} holds lists or objects, not texts.")
    return cells.where(cells.notna(), "").map(str).astype(object)


def _listed(table: pd.DataFrame) -> str:
    return ", ".join(f"{str(heading)!r:.60}" for heading in table.columns[:50])
