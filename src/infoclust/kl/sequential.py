"""The sequential solver (sIB): move one row at a time to where merging it loses least.

Write f(u) = u log u, and let a = p(x, .) be a row and b = p(t, .) a cluster. Their merge loses

    (p(x) + p(t)) JS = [f(sum a + sum b) - f(sum b)] - sum_y [f(a_y + b_y) - f(b_y)] + const(x)

of I(T;Y) (Slonim, Friedman and Tishby 2002). Only the row's own words enter the sum, and
f(b) is kept in a table, so a row costs one logarithm per word and cluster.
"""

import numba
import numpy as np
from numpy.typing import DTypeLike

from infoclust._utils.types import Floats, Ints, Sparse
from infoclust.kl.information import cluster_joint, csr_parts

_compiled = numba.njit(nogil=True, cache=True, fastmath={"contract"}, error_model="numpy")

# Passes are in float32, which is over twice as fast, until one moves only this share of the rows.
_FLOAT32_TOLERANCE = 0.002
_VECTOR_BYTES = 32  # in one of AVX2's registers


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
    labels, n, passes = labels.astype(np.int64), len(labels), 0
    sizes = np.bincount(labels, minlength=n_clusters)
    for dtype, share in (np.float32, max(tol, _FLOAT32_TOLERANCE)), (np.float64, tol):
        rows, table = _rows(joint, dtype), _table(cluster_joint(joint, labels, n_clusters), dtype)
        moved = np.inf
        while passes < max_iter and moved > share * n:
            moved = _sweep(*rows, table, rng.permutation(n), labels, sizes)
            passes += 1
        if share == tol or passes == max_iter:
            break
    return labels, passes


def cheapest_merge(joint: Sparse, clusters: Floats) -> Ints:
    """Return for each row of the CSR `joint` the row of p(t, y) that it joins at least loss."""
    labels, sizes = np.full(joint.shape[0], -1, np.int64), np.zeros(len(clusters), np.int64)
    _sweep(*_rows(joint, float), _table(clusters, float), np.arange(len(labels)), labels, sizes)
    return labels


def _rows(joint: Sparse, dtype: DTypeLike) -> tuple[Ints, Ints, Floats, Floats]:
    """Return the rows as `_sweep` takes them: the parts of the CSR array, and their totals."""
    starts, words, masses = csr_parts(joint)
    return starts, words, masses.astype(dtype, copy=False), joint.sum(1).astype(dtype)


def _table(clusters: Floats, dtype: DTypeLike) -> Floats:
    """Lay out b and f(b) as (words + 1, 2, clusters), the totals being the last word.

    The last axis is padded to fill whole vector registers.
    """
    (k, n_words), lanes = clusters.shape, _VECTOR_BYTES // np.dtype(dtype).itemsize
    table = np.zeros((n_words + 1, 2, k + -k % lanes), dtype)
    table[:-1, 0, :k], table[-1, 0, :k] = clusters.T, clusters.sum(1)
    _tabulate_xlogx(table)
    return table


@_compiled
def _tabulate_xlogx(table: Floats) -> None:
    for y in range(len(table)):
        for t in range(table.shape[2]):
            table[y, 1, t] = _xlogx(table[y, 0, t])


@_compiled
def _xlogx(x: float) -> float:
    """Return x log x to 13 digits, or 6 in float32, in arithmetic that the compiler can vectorise.

    A call to the C library's log is not vectorised, and would take most of the solver's time.
    Here x = 2^e m with m near 1, and log m = 2 artanh(s) with s = (m - 1) / (m + 1). The
    hexadecimal constants are the bits of sqrt(1/2).
    """
    if isinstance(x, np.float32):
        f, i = np.float32, np.int32  # without these casts, numba would widen every value
        bits = f(x).view(i)
        e = i(i(bits - 0x3F3504F3) >> 23)
        m = i(bits - i(e << 23)).view(f)
        s = (m - f(1)) / (m + f(1))
        z = s * s
        return x * (f(e) * f(0.6931472) + s * (f(2) + z * (f(2 / 3) + z * (f(0.4) + z * f(2 / 7)))))
    bits = np.float64(x).view(np.int64)
    e = (bits - 0x3FE6A09E667F3BCD) >> 52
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
    width, total_word, moved = table.shape[2], np.uint32(len(table) - 1), 0
    gains, signs = np.empty(width, table.dtype), np.empty(width, table.dtype)
    zero, one, rounding = table.dtype.type(0), table.dtype.type(1), np.finfo(table.dtype).eps
    for x in order:
        old, first, end = labels[x], starts[x], starts[x + 1]
        if old >= 0 and sizes[old] == 1:
            continue
        gains[:], signs[:] = 0, 1
        if old >= 0:  # its own cluster holds it already: take it out instead
            signs[old] = -1
        for i in range(first, end + 1):
            y, mass, sign = (words[i], masses[i], one) if i < end else (total_word, totals[x], -one)
            for t in range(width):
                merged = max(table[y, 0, t] + signs[t] * mass, zero)
                gains[t] += sign * (_xlogx(merged) - table[y, 1, t])
        if old >= 0:  # a tie, up to rounding, keeps the row where it is
            gains[old] = max(1e-10 * totals[x], rounding) - gains[old]
        new = 0
        for t in range(len(sizes)):
            if gains[t] > gains[new]:
                new = t
        labels[x] = new
        if old >= 0 and new != old:
            moved += 1
            sizes[old] -= 1
            sizes[new] += 1
            for i in range(first, end + 1):
                y, mass = (words[i], masses[i]) if i < end else (total_word, totals[x])
                table[y, 0, old] = max(table[y, 0, old] - mass, zero)
                table[y, 0, new] += mass
                table[y, 1, old] = _xlogx(table[y, 0, old])
                table[y, 1, new] = _xlogx(table[y, 0, new])
    return moved
