"""Which column of a table holds the documents, and the columns that their clusters add."""

from typing import Any

import pandas as pd

_HEADINGS = {"text", "document", "doc", "content", "body", "message", "comment", "review"}
_ADDED = ("cluster", "cluster_name", "cluster_confidence")


def is_text_heading(heading: str) -> bool:
    """Say whether this is a usual name for a column of documents."""
    return heading.strip().lower().removesuffix("s") in _HEADINGS


def _column(table: Any, name: str) -> Any:
    """Return the one column of that name; case and outer spaces count only if they must."""
    headings = [str(heading) for heading in table.columns]
    exact = [j for j, heading in enumerate(headings) if heading == name]
    loose = [j for j, h in enumerate(headings) if h.strip().lower() == str(name).strip().lower()]
    if len(found := exact or loose) != 1:
        problem = f"{len(found)} columns are" if found else "No column is"
        raise ValueError(f"{problem} called {name!r}. The columns: {_listed(headings)}.")
    return table.iloc[:, found[0]]


def find_texts(table: Any, text_column: str | None = None) -> Any:
    """Return the documents as a named Series of strings, in which an empty cell is "".

    Without `text_column` the choice must be evident: a column that has three times the words of any
    other, or one with a name such as "text" that no other outdoes in that way.

    >>> find_texts(pd.DataFrame({"id": [1, 2], "note": ["a cat naps here all day", None]})).tolist()
    ['a cat naps here all day', '']
    """
    if text_column is not None:
        return _as_texts(_column(table, text_column))
    headings = [str(heading) for heading in table.columns]
    sample = table.iloc[:: max(1, len(table) // 2000)]
    sizes = [_amount_of_text(sample.iloc[:, j]) for j in range(len(headings))]
    rivals = [j for j, size in enumerate(sizes) if 3 * size > max(sizes)]
    named = [j for j in rivals if is_text_heading(headings[j])]
    wordy = [j for j in rivals if len(headings) == 1 or any(map(_has_words, sample.iloc[:, j]))]
    if len(chosen := named or wordy) != 1:
        raise ValueError(f"Say which column holds the text. The columns: {_listed(headings)}.")
    if len((heading := headings[chosen[0]]).split()) > 3 and not heading.endswith(("?", ":")):
        raise ValueError(
            f"The first row, {heading!r:.60}, looks like a document rather than a header. "
            "Add a header, or give that name as the text column."
        )
    return _as_texts(table.iloc[:, chosen[0]])


def add_clusters(table: Any, result: Any) -> Any:
    """Return `table` with each row's cluster, name and confidence, replacing none of its own."""
    taken = {str(heading).lower() for heading in table.columns}
    endings = ("" if n == 1 else f"_{n}" for n in range(1, len(taken) + 2))
    choices = ([name + ending for name in _ADDED] for ending in endings)
    free = next(names for names in choices if taken.isdisjoint(names))
    values = result.labels, [result.names[t] for t in result.labels], result.confidence.round(3)
    return table.assign(**dict(zip(free, values, strict=True)))


def _amount_of_text(cells: Any) -> int:
    """Count the letters of the distinct cells that have spaces or are not ASCII; others count less.

    So neither ids and addresses nor a few repeated categories are taken for documents.
    """
    texts = {cell.strip() for cell in cells if isinstance(cell, str)}
    letters = {text: sum(map(str.isalpha, text)) for text in texts}
    return sum(n * (20 if _has_words(text) else 1) for text, n in letters.items())


def _has_words(cell: Any) -> bool:
    return isinstance(cell, str) and (" " in cell.strip() or not cell.isascii())


def _as_texts(cells: Any) -> Any:
    cells = cells.astype(object)
    if cells.map(pd.api.types.is_list_like).any():
        raise ValueError(f"The column {cells.name!r} holds lists or objects, not texts.")
    return cells.where(cells.notna(), "").map(str).astype(object)


def _listed(headings: list[str]) -> str:
    return ", ".join(f"{heading!r:.60}" for heading in headings[:50])
