"""The data, dense or sparse: checking it, and handing it to torch."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import torch
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import gen_batches
from sklearn.utils.validation import validate_data
from torch import Tensor

from infoclust._utils.types import Floats, Ints, Matrix, MatrixLike, Sparse
from infoclust._utils.validation import check_not_texts, check_numeric, warn_if_fewer_clusters
from infoclust.gemini.columns import offsets, shifted

type Positions = Ints | slice  # of some rows
type Batch = Tensor | ShiftedSparse  # rows as torch gets them
type Reader = Callable[[Positions], Batch]

_MOST_KEPT = 2**27  # numbers, which are half a gigabyte


def check_rows(estimator: BaseEstimator, X: MatrixLike, reset: bool) -> Matrix:
    """Return `X` as finite floats: a NumPy array, or a canonical CSR array of its own."""
    check_not_texts(X, "Expected numbers, got texts: use SentenceEmbedder().transform(texts).")
    check_numeric(X)
    X = validate_data(estimator, X, accept_sparse="csr", dtype=np.float64, order="C", reset=reset)
    if not sparse.issparse(X):
        return np.asarray(X)
    rows = sparse.csr_array(X, copy=True)
    rows.sum_duplicates()
    rows.indices, rows.indptr = sparse.safely_cast_index_arrays(rows)
    return rows


def column_names(estimator: BaseEstimator) -> list[str]:
    """Return the names of the DataFrame's columns, or else x0, x1 and so on."""
    plain = [f"x{j}" for j in range(estimator.n_features_in_)]
    return list(getattr(estimator, "feature_names_in_", plain))


def distinct_rows(X: Matrix) -> Ints:
    """Number the rows so that equal rows, and only those, share a number."""
    if not sparse.issparse(X):
        X = np.ascontiguousarray(X + 0.0)  # -0.0 becomes 0.0
        keys = X.view(f"V{X.shape[1] * X.itemsize}").ravel()
    else:
        keys = X @ np.random.default_rng(0).standard_normal(X.shape[1])
    return np.asarray(np.unique(keys, return_inverse=True)[1])


def warn_of_repeats(X: Matrix, found: int, n_clusters: int) -> None:
    """Warn if clusters are missing because the data has too few distinct rows."""
    if found < n_clusters and (distinct := distinct_rows(X).max() + 1) < n_clusters:
        warn_if_fewer_clusters(found, n_clusters, f"the data has {distinct} distinct rows")


def standardise(X: Matrix, center: Floats, factor: Floats | float, like: Tensor) -> Batch:
    """Return (X - center) * factor with the type and device of `like`, sparse if `X` is."""
    if not sparse.issparse(X):
        centered = X - center
        return torch.from_numpy(np.multiply(centered, factor, out=centered)).to(like)
    origin = offsets(X)
    shift = torch.from_numpy((center - origin) * factor).to(like)
    scaled = sparse.csr_array(shifted(X, origin) * factor).astype(shift.cpu().numpy().dtype)
    return ShiftedSparse(scaled, torch.ones(X.shape[0]).to(like), shift)


def read_once(read: Reader, n_rows: int) -> Reader:
    """Return a reader that looks its rows up in one tensor, if they are dense and fit into one."""
    first = read(slice(1))
    if not isinstance(first, Tensor) or n_rows * first.shape[1] > _MOST_KEPT:
        return read
    kept = first.new_empty(n_rows, first.shape[1])
    for part in gen_batches(n_rows, 2000):
        kept[part] = cast(Tensor, read(part))

    def look_up(rows: Positions) -> Tensor:
        if isinstance(rows, slice):
            return kept[rows]
        return kept.index_select(0, torch.from_numpy(rows).to(kept.device))

    return look_up


@dataclass(frozen=True)
class ShiftedSparse:
    """matrix - outer(left, right), never formed. It can be transposed, and follow a tensor in @."""

    matrix: Sparse
    left: Tensor
    right: Tensor

    @property
    def T(self) -> "ShiftedSparse":
        return ShiftedSparse(self.matrix.T, self.right, self.left)

    def __rmatmul__(self, weights: Tensor) -> Tensor:
        product: Tensor = _SparseProduct.apply(weights, self.matrix)
        return product - (weights @ self.left).unsqueeze(-1) * self.right


class _SparseProduct(torch.autograd.Function):
    """A tensor times a SciPy matrix, which is several times as fast as torch's own sparse types."""

    @staticmethod
    def forward(ctx: Any, weights: Tensor, matrix: Sparse) -> Tensor:
        ctx.matrix = matrix
        product = weights.detach().flatten(0, -2).cpu().numpy() @ matrix
        return torch.from_numpy(product).to(weights).reshape(*weights.shape[:-1], -1).contiguous()

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return _SparseProduct.apply(gradient, ctx.matrix.T), None
