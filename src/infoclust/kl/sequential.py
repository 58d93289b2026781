"""The sequential solver (sIB): move one row at a time to where merging it loses least.

Write f(u) = u log u, and let a = p(x, .) be a row and b = p(t, .) a cluster. Their merge loses

    (p(x) + p(t)) JS = [f(sum a + sum b) - f(sum b)] - sum_y [f(a_y + b_y) - f(b_y)] + const(x)

of I(T;Y) (Slonim, Friedman and Tishby 2002). Only the row's own words enter the sum, and
f(b) is kept in a table, so a row costs one logarithm per word and cluster.
"""

import numba
import numpy as np

from infoclust._utils.types import Floats, Ints, Sparse
from infoclust.kl.information import cluster_joint, csr_parts

_compiled = numba.njit(nogil=True, cache=True, fastmath={"contract"}, error_model="numpy")


def sequential_run(
    joint: Sparse,
    labels: Ints,
    n_clusters: int,
    max_iter: int,
    tol: float,
    rng: np.random.Generator,
) -> tuple[Ints, int]:
    """Improve `labels` until a pass moves at most a share `tol` of the rows of the CSR `joint`.

    No cluster is ever emptied. Returns the new labels and the number of passes.
    """
    labels = labels.astype(np.int64)
    rows, table = _rows(joint), _table(cluster_joint(joint, labels, n_clusters))
    for step in range(1, max_iter + 1):  # noqa: B007 - the last value is returned
        sizes = np.bincount(labels, minlength=n_clusters)
        if _sweep(*rows, table, rng.permutation(len(labels)), labels, sizes) <= tol * len(labels):
            break
    return labels, step


def cheapest_merge(joint: Sparse, clusters: Floats) -> Ints:
    """Return for each row of the CSR `joint` the row of p(t, y) that it joins at least loss."""
    labels = np.full(joint.shape[0], -1, dtype=np.int64)
    _sweep(*_rows(joint), _table(clusters), np.arange(len(labels)), labels, labels[:0])
    return labels


def _rows(joint: Sparse) -> tuple[Ints, Ints, Floats, Floats]:
    """Return the rows as `_sweep` takes them: the parts of the CSR array, and their totals."""
    return *csr_parts(joint), joint.sum(1)


def _table(clusters: Floats) -> Floats:
    """Lay out b and f(b) as (words + 1, 2, clusters), the totals being the last word."""
    sums = np.vstack([clusters.T, clusters.sum(1)])
    logs = np.log(sums, out=np.zeros_like(sums), where=sums > 0)
    return np.ascontiguousarray(np.stack([sums, sums * logs], axis=1))


@_compiled
def _xlogx(x: float) -> float:
    """Return x log x to 13 digits, in arithmetic that the compiler can vectorise.

    A call to the C library's log is not vectorised, and would take most of the solver's time.
    Here x = 2^e m with m near 1, and log m = 2 artanh(s) with s = (m - 1) / (m + 1).
    """
    bits = np.float64(x).view(np.int64)
    e = (bits - 0x3FE6A09E667F3BCD) >> 52  # the constant is sqrt(1/2)
    m = np.int64(bits - (e << 52)).view(np.float64)
    s = (m - 1) / (m + 1)
    z = s * s
    tail = 2 / 9 + z * (2 / 11 + z * (2 / 13 + z * (2 / 15)))
    series = 2 + z * (2 / 3 + z * (2 / 5 + z * (2 / 7 + z * tail)))
    result: float = x * (np.int32(e) * 0.6931471805599453 + s * series)
    return result


@_compiled
def _sweep(
    starts: Ints,
    words: Ints,
    masses: Floats,
    totals: Floats,
    table: Floats,
    order: Ints,
    labels: Ints,
    sizes: Ints,
) -> int:
    """Visit the rows in `order`, updating `table`, `labels` and `sizes`; count the moves.

    A row's total is handled as one more word, after its last, and counts with the opposite sign.
    A row labelled -1 belongs to no cluster: it gets its label and changes nothing else.
    Unsigned indices spare numba its check for negative ones, which would stop vectorisation.
    """
    k, total_word = table.shape[2], np.uint32(len(table) - 1)
    block = max(1, 2048 // k)  # words handled together, so that `merged` stays in the cache
    merged = np.empty(block * k)
    gains = np.empty(k)
    moved = 0
    for x in order:
        old, first, end = labels[x], starts[x], starts[x + 1]
        if old >= 0 and sizes[old] == 1:
            continue
        gains[:] = 0.0
        for low in range(first, end + 1, block):
            high = min(low + block, end + 1)
            for i in range(low, high):
                y, mass = (words[i], masses[i]) if i < end else (total_word, totals[x])
                at = np.uint64((i - low) * k)
                for t in range(k):
                    merged[at + np.uint64(t)] = table[y, 0, t] + mass
                if old >= 0:  # its own cluster holds it already: take it out instead
                    merged[at + np.uint64(old)] = max(table[y, 0, old] - mass, 0.0)
            for i in range((high - low) * k):
                merged[i] = _xlogx(merged[i])
            for i in range(low, high):
                y, sign = (words[i], 1.0) if i < end else (total_word, -1.0)
                at = np.uint64((i - low) * k)
                for t in range(k):
                    gains[t] += sign * (merged[at + np.uint64(t)] - table[y, 1, t])
        if old >= 0:  # a tie, up to rounding, keeps the row where it is
            gains[old] = 1e-10 * totals[x] - gains[old]
        new = 0
        for t in range(k):
            if gains[t] > gains[new]:
                new = t
        labels[x] = new
        if old >= 0 and new != old:
            moved += 1
            sizes[old] -= 1
            sizes[new] += 1
            for i in range(first, end + 1):
                y, mass = (words[i], masses[i]) if i < end else (total_word, totals[x])
                table[y, 0, old] = max(table[y, 0, old] - mass, 0.0)
                table[y, 0, new] += mass
                table[y, 1, old] = _xlogx(table[y, 0, old])
                table[y, 1, new] = _xlogx(table[y, 0, new])
    return moved
