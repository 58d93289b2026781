"""Numbering clusters and texts, and sampling rows, as several methods do."""

from collections.abc import Iterable

import numpy as np

from infoclust._utils.types import Ints

UNASSIGNED = -1  # the label of a row that is in no cluster
UNASSIGNED_NAME = "unassigned"


def by_size(labels: Ints) -> Ints:
    """Return the labels that occur, the commonest first. UNASSIGNED is not among them."""
    present, first, sizes = np.unique(
        labels[labels != UNASSIGNED], return_index=True, return_counts=True
    )
    return present[np.lexsort((first, -sizes))]


def rename(labels: Ints, names: Ints) -> Ints:
    """Return names[labels], in which UNASSIGNED stays UNASSIGNED."""
    return np.append(names, UNASSIGNED)[labels]


def positions(order: Ints, size: int) -> Ints:
    """Return where each number below `size` stands in `order`, or UNASSIGNED if it is absent.

    >>> positions(np.array([2, 0]), 3).tolist()
    [1, -1, 0]
    """
    found = np.full(size, UNASSIGNED)
    found[order] = np.arange(len(order))
    return found


def number_by_size(labels: Ints) -> Ints:
    """Number the clusters from 0 without gaps, the largest first."""
    return rename(labels, positions(by_size(labels), labels.max() + 1))


def distinct_texts(texts: Iterable[str]) -> tuple[list[str], Ints]:
    """Return the different texts in their order, and the position of each of `texts` among them."""
    rows: dict[str, int] = {}
    inverse_indices = np.array([rows.setdefault(text, len(rows)) for text in texts], dtype=int)
    return list(rows), inverse_indices


def sample_rows(n_rows: int, size: int, rng: np.random.Generator) -> Ints:
    """Return the sorted positions of `size` random rows, or of all if there are no more."""
    return np.arange(n_rows) if n_rows <= size else np.sort(rng.choice(n_rows, size, replace=False))
