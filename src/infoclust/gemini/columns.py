"""Column statistics that are robust to large offsets, and warnings about extreme values."""

from itertools import pairwise

import numpy as np
from scipy import sparse
from sklearn.preprocessing import StandardScaler

from infoclust._utils.types import Floats, Matrix
from infoclust._utils.validation import warn_caller

_FAR = 100  # a column has an offset if it lies this many times its own range from zero
# A value is an outlier if it lies this many times further out than anything else in the table, or
# in its column. Heavy tails often give a ratio of 50 within one column, so that limit is higher.
_OUTLIER_IN_TABLE, _OUTLIER_IN_COLUMN = 50, 1000
_MAX_OUTLIERS = 3  # distinct values; any more could be a real cluster


def offsets(X: Matrix) -> Floats:
    """Return the midrange of each column that lies far from zero, as timestamps do; else 0.

    The variance of such a column is lost to rounding in sums of squares, unless it is centred
    first.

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


def shifted(X: Matrix, origin: Floats) -> Matrix:
    """Return X - origin. If `X` is sparse, the columns whose origin is 0 stay sparse."""
    if not origin.any():
        return X
    if sparse.issparse(X):
        return X - sparse.csr_array(np.ones((X.shape[0], 1))) @ sparse.csr_array(origin[None])
    return X - origin


def moments(X: Matrix) -> StandardScaler:
    """Return the columns' `mean_`, `var_` and `scale_`, which is 1 for a constant one."""
    origin = offsets(X)
    columns = StandardScaler(with_mean=False).fit(shifted(X, origin))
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


def warn_of_outliers(X: Matrix, names: list[str]) -> None:
    """Warn if a few extreme values, such as -999 for "missing", dominate the widest column."""
    ranges = dense(X.max(0) - X.min(0)).ravel()
    j = int(ranges.argmax())
    values, elsewhere = column(X, j), np.delete(ranges, j).max(initial=0) / 2
    distances = np.abs(values - np.median(values))
    levels = np.unique(distances)[::-1][: _MAX_OUTLIERS + 1]
    for level, rest in pairwise(levels):
        limit = _OUTLIER_IN_TABLE * max(rest, elsewhere)
        limit = min(limit, _OUTLIER_IN_COLUMN * rest) if rest else limit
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
