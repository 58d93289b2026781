"""The quantities that both solvers are built on.

`joint` is always the matrix p(x, y): rows are documents, and all its entries sum to 1.
"""

import numba
import numpy as np
from scipy import sparse
from scipy.special import entr

from infoclust._utils.types import Floats, Ints, Matrix, Sparse

# Stands in for a probability of zero, so that a missing word costs very much but not infinity.
FLOOR = 1e-100


def cluster_joint(
    joint: Matrix, labels: Ints, n_clusters: int, weights: Floats | None = None
) -> Floats:
    """Return p(t, y), of shape (clusters, words): the sum of each cluster's rows of p(x, y).

    With `weights` p(x), the rows are p(y|x) instead.
    """
    weights = np.ones(len(labels)) if weights is None else np.asarray(weights, dtype=float)
    if isinstance(joint, np.ndarray):
        members = weights, labels, np.arange(len(labels) + 1)
        return np.asarray(sparse.csc_array(members, (n_clusters, len(labels))) @ joint)
    table = np.zeros((n_clusters, joint.shape[1]))
    _add_rows(*csr_parts(joint.tocsr()), labels.astype(np.int64), weights, table)
    return table


def csr_parts(rows: Sparse) -> tuple[Ints, Ints, Floats]:
    """Take a CSR array apart, in one set of types so that each loop is compiled only once."""
    words = rows.indices.astype(np.int32, copy=False).view(np.uint32)
    return rows.indptr.astype(np.int64), words, rows.data.astype(float, copy=False)


@numba.njit(nogil=True, cache=True, boundscheck=True)
def _add_rows(
    starts: Ints, words: Ints, masses: Floats, labels: Ints, weights: Floats, table: Floats
) -> None:
    for x in range(len(labels)):
        for i in range(starts[x], starts[x + 1]):
            table[labels[x], words[i]] += weights[x] * masses[i]


def mutual_information(table: Floats) -> float:
    """Return I(T;Y) = sum p(t, y) log(p(t, y) / (p(t) p(y))), in nats, for a dense p(t, y).

    >>> round(mutual_information(np.array([[0.5, 0.0], [0.0, 0.5]])), 4)  # log 2
    0.6931
    """
    return max(0.0, float(_information(table, table.sum(1), table.sum(0))))


@numba.njit(nogil=True, cache=True)
def _information(table: Floats, clusters: Floats, words: Floats) -> float:
    total = 0.0
    for t in range(len(clusters)):
        for y in range(len(words)):
            if table[t, y] > 0:
                total += table[t, y] * np.log(table[t, y] / clusters[t] / words[y])
    return total


def cross_entropy(rows: Matrix, centers: Floats) -> Floats:
    """Return -sum_y rows[x, y] log centers[t, y]: KL[row || centre] plus the row's entropy."""
    logs = np.maximum(centers.T, FLOOR, order="C")
    return np.asarray(-(rows @ np.log(logs, out=logs)))


def row_entropies(rows: Matrix) -> Floats:
    """Return -sum_y u log u over each row of a dense or CSR matrix."""
    if not isinstance(rows, np.ndarray):
        terms = sparse.csr_array((entr(rows.data), rows.indices, rows.indptr), shape=rows.shape)
        return np.asarray(terms.sum(1))
    return np.asarray(entr(rows).sum(1))


def distinctive_columns(table: Floats, n: int) -> list[Ints]:
    """Return for each row of p(t, y) the `n` words that add most to KL[p(Y|t) || p(Y)]."""
    overall = table.sum(0) / table.sum()
    tops: list[Ints] = []
    for row in table:
        (own,) = np.nonzero(row)
        center = row[own] / row.sum()
        contributions = center * np.log(center / overall[own])
        # Rounded, so that frequency breaks ties, as when there is one cluster and all are zero.
        tops.append(own[np.lexsort((-center, -contributions.round(12)))[:n]])
    return tops
