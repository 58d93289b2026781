"""The data's columns: their spread, large offsets, and values far from all the others."""

from itertools import pairwise

import numpy as np
from scipy import sparse
from sklearn.preprocessing import StandardScaler

from infoclust._utils.types import Floats, Matrix
from infoclust._utils.validation import warn_caller

_FAR = 100  # times its own range from zero, and a column has an offset
# Heavy tails often put one value 50 times as far out as the next, but seldom in one column alone.
_WILD_IN_TABLE, _WILD_IN_COLUMN = 50, 1000
_MOST_WILD_VALUES = 3  # distinct ones; more are a cluster


def offsets(X: Matrix) -> Floats:
    """Return the middle of each column that lies far from zero, as times do, and 0 for the rest.

    Sums of squares lose such a column's spread to rounding, unless it is first moved to zero.

    >>> offsets(np.array([[1.0, 5000], [9, 5002]])).tolist()
    [0.0, 5001.0]
    """
    origin, full = np.zeros(X.shape[1]), np.arange(X.shape[1])
    if sparse.issparse(X):  # a column that holds a zero is not far from it
        full = full[np.bincount(sparse.csr_array(X).indices, minlength=len(full)) == X.shape[0]]
        if not len(full):
            return origin
        X = dense(X[:, full])
    low, high = X.min(0), X.max(0)
    origin[full] = np.where(np.abs(low) > _FAR * (high - low), low / 2 + high / 2, 0)
    return origin


def moved(X: Matrix, origin: Floats) -> Matrix:
    """Return X - origin. If `X` is sparse, so are the columns whose origin is 0."""
    if not origin.any():
        return X
    if sparse.issparse(X):
        return X - sparse.csr_array(np.ones((X.shape[0], 1))) @ sparse.csr_array(origin[None])
    return X - origin


def moments(X: Matrix) -> StandardScaler:
    """Return the columns' `mean_`, `var_` and `scale_`, which is 1 for a constant one."""
    origin = offsets(X)
    columns = StandardScaler(with_mean=False).fit(moved(X, origin))
    columns.mean_ += origin
    return columns


def dense(matrix: Matrix) -> Floats:
    """Return a dense or sparse matrix as a dense one of float64."""
    if isinstance(matrix, sparse.sparray | sparse.spmatrix):
        matrix = matrix.toarray()
    return np.asarray(matrix, dtype=np.float64)


def column(X: Matrix, j: int) -> Floats:
    """Return one column of a dense or sparse matrix as a vector."""
    return dense(X[:, [j]]).ravel()


def warn_of_wild_values(X: Matrix, names: list[str]) -> None:
    """Warn if the widest column owes its width to a few values, such as -999 for "missing"."""
    ranges = dense(X.max(0) - X.min(0)).ravel()
    j = int(ranges.argmax())
    values, elsewhere = column(X, j), np.delete(ranges, j).max(initial=0) / 2
    distances = np.abs(values - np.median(values))
    levels = np.unique(distances)[::-1][: _MOST_WILD_VALUES + 1]
    for level, rest in pairwise(levels):
        limit = _WILD_IN_TABLE * max(rest, elsewhere)
        limit = min(limit, _WILD_IN_COLUMN * rest) if rest else limit
        if 0 < limit < level and np.sum(distances >= level) <= max(1, len(values) / 4):
            row = int(distances.argmax())
            warn_caller(
                f"Column {names[j]!r} holds {values[row]:.10g} at position {row}, so far from its "
                "other values that it can decide the clusters. If that is a mistake, or a code "
                "for a missing value, replace it or drop the row."
            )
            return


def warn_of_offsets(X: Matrix, names: list[str]) -> None:
    """Warn of a column whose spread is too small beside its offset for a network to see it."""
    if len(far := np.flatnonzero((offsets(X) != 0) & (moments(X).var_ > 0))):
        warn_caller(
            f"Column {names[far[0]]!r} varies little beside its distance from zero, and your own "
            "module gets the rows as they are. Subtract the column's mean first."
        )
