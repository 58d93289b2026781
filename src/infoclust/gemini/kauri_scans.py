"""Kauri's inner loops, compiled by numba.

A leaf is held as *entries*: for each column, its rows above the column's floor, highest first.
Cutting after an entry parts the rows so far, the *head*, from the rest of the leaf. S(A, B) is the
sum of the kernel over the pairs in A x B, and S(A) = S(A, A).
"""

import numpy as np
from numba import njit

from infoclust._utils.types import Bools, Floats, Ints

type Cut = tuple[float, int, int, int]  # see `best_cut`

STAY = -1  # as a destination: the part keeps the leaf's cluster


@njit(cache=True, nogil=True)
def allowed_cuts(columns: Ints, values: Floats, fewest: int, most: int) -> Bools:
    """Mark the entries that end a head of a permitted size, and that no equal value follows."""
    allowed, count = np.empty(len(columns), np.bool_), 0
    for e in range(len(columns)):
        count += 1
        is_last = e + 1 == len(columns) or columns[e + 1] != columns[e]
        allowed[e] = fewest <= count <= most and (is_last or values[e + 1] != values[e])
        if is_last:
            count = 0
    return allowed


@njit(cache=True, nogil=True, fastmath=True)
def linear_head_sums(columns: Ints, rows: Ints, X: Floats) -> Floats:
    """Return S(head) at each entry under the linear kernel: the squared length of a running sum."""
    sums, running = np.empty(len(rows)), np.zeros(X.shape[1])
    for e in range(len(rows)):
        if e and columns[e] != columns[e - 1]:
            running[:] = 0
        square, x = 0.0, X[rows[e]]
        for j in range(len(x)):
            running[j] += x[j]
            square += running[j] * running[j]
        sums[e] = square
    return sums


@njit(cache=True, nogil=True, fastmath=True)
def add_head_sums(columns: Ints, rows: Ints, strip: Floats, offset: int, sums: Floats) -> None:
    """Add to `sums` the share of S(head) that lies in a strip of the leaf's Gram matrix.

    `rows` are positions in the leaf, and the strip holds those from `offset` on.
    """
    start, running = 0, 0.0
    for e in range(len(rows)):
        if columns[e] != columns[start]:
            start, running = e, 0.0
        if 0 <= rows[e] - offset < len(strip):
            line, earlier, cross = strip[rows[e] - offset], rows[start:e], 0.0
            for i in range(len(earlier)):
                cross += line[np.uint32(earlier[i])]
            running += 2 * cross + line[rows[e]]
        sums[e] += running


@njit(cache=True, nogil=True, error_model="numpy")
def best_cut(
    columns: Ints,
    rows: Ints,
    allowed: Bools,
    head_sums: Floats,
    to_leaf: Floats,
    to_clusters: Floats,
    sums: Floats,
    sizes: Floats,
    own: int,
    n_clusters: int,
) -> Cut:
    """Return a leaf's best gain, the entry to cut after, and where the head and the rest go.

    `to_leaf` and `to_clusters` give each of its rows' S with the leaf and with each cluster.
    `sums` and `sizes` are the clusters' S and sizes; `own` is the leaf's cluster.
    """
    used, n = len(sizes), len(to_leaf)
    leaf_sum, leaf_cross, values = to_leaf.sum(), to_clusters.sum(0), sums / sizes
    # Both parts may leave only if the cluster has other leaves to keep it alive.
    leaving = -np.inf
    if sizes[own] > n:
        leaving = (sums[own] - 2 * leaf_cross[own] + leaf_sum) / (sizes[own] - n) - values[own]

    best = (0.0, -1, STAY, STAY)
    cross, gains = np.zeros(used), np.empty((2, used))
    count, with_leaf = 0, 0.0
    for e in range(len(rows)):
        if e and columns[e] != columns[e - 1]:
            count, with_leaf, cross[:] = 0, 0.0, 0.0
        count, with_leaf = count + 1, with_leaf + to_leaf[rows[e]]
        for k in range(used):
            cross[k] += to_clusters[rows[e], k]
        if not allowed[e]:
            continue
        head, rest = head_sums[e], leaf_sum - 2 * with_leaf + head_sums[e]
        for k in range(used):  # what cluster k gains by taking in either part
            gains[0, k] = (sums[k] + 2 * cross[k] + head) / (sizes[k] + count) - values[k]
            joined = sums[k] + 2 * (leaf_cross[k] - cross[k]) + rest
            gains[1, k] = joined / (sizes[k] + n - count) - values[k]
        gains[0, own] = gains[1, own] = -np.inf
        head_to, head_gain, head_next, head_second = _two_best(gains, 0)
        rest_to, rest_gain, rest_next, rest_second = _two_best(gains, 1)

        if head_to != rest_to:  # both go to other clusters, and not to the same one
            best = _better(best, leaving + head_gain + rest_gain, e, head_to, rest_to)
        else:
            best = _better(best, leaving + head_gain + rest_second, e, head_to, rest_next)
            best = _better(best, leaving + head_second + rest_gain, e, head_next, rest_to)
        if used + 2 <= n_clusters:  # each part starts a new cluster
            best = _better(best, leaving + head / count + rest / (n - count), e, used, used + 1)
        if used < n_clusters and head / count > head_gain:
            head_to, head_gain = used, head / count
        if used < n_clusters and rest / (n - count) > rest_gain:
            rest_to, rest_gain = used, rest / (n - count)
        left = (sums[own] - 2 * cross[own] + head) / (sizes[own] - count)  # one goes, one stays
        best = _better(best, left - values[own] + head_gain, e, head_to, STAY)
        left = (sums[own] - 2 * (leaf_cross[own] - cross[own]) + rest) / (sizes[own] - n + count)
        best = _better(best, left - values[own] + rest_gain, e, STAY, rest_to)
    return best


@njit(inline="always")
def _two_best(gains: Floats, part: int) -> tuple[int, float, int, float]:
    first, top, second, runner_up = 0, -np.inf, 0, -np.inf
    for k in range(gains.shape[1]):
        if gains[part, k] > top:
            first, top, second, runner_up = k, gains[part, k], first, top
        elif gains[part, k] > runner_up:
            second, runner_up = k, gains[part, k]
    return first, top, second, runner_up


@njit(inline="always")
def _better(best: Cut, gain: float, e: int, head_to: int, rest_to: int) -> Cut:
    return (gain, e, head_to, rest_to) if gain > best[0] else best
