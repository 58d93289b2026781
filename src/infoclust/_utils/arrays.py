"""Ordering clusters and sampling rows, as several methods do."""

import numpy as np

from infoclust._utils.types import Ints


def by_size(labels: Ints) -> Ints:
    """Return the labels that occur, the commonest first."""
    present, first, sizes = np.unique(labels, return_index=True, return_counts=True)
    return present[np.lexsort((first, -sizes))]


def sample_rows(n_rows: int, size: int, rng: np.random.Generator) -> Ints:
    """Return the sorted positions of `size` random rows, or of all if there are no more."""
    return np.arange(n_rows) if n_rows <= size else np.sort(rng.choice(n_rows, size, replace=False))
