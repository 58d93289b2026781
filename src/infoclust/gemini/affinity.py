"""Kernels and costs between rows, computed a block at a time."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import shortest_path
from sklearn.metrics import pairwise_distances, pairwise_distances_argmin_min, pairwise_kernels
from sklearn.metrics.pairwise import kernel_metrics
from sklearn.neighbors import kneighbors_graph
from sklearn.utils import check_array, gen_batches

from infoclust._utils.arrays import sample_rows
from infoclust._utils.threads import keeping_settings
from infoclust._utils.types import Floats, Ints, Matrix, MatrixLike
from infoclust._utils.validation import check_choice, check_positive_int
from infoclust.gemini.columns import dense, moments, offsets, shifted
from infoclust.gemini.rows import Positions

type Pairwise = Callable[..., Matrix]  # from (m, d) and (n, d) rows to an (m, n) matrix
type Params = Mapping[str, Any] | None

GRAPH_NODES = 2000
_BLOCK_ENTRIES = 2**22
# Under these, translating the data changes no clustering. But scikit-learn computes them from dot
# products, in which a large offset cancels the significant digits.
_BY_PRODUCTS = ("linear", "rbf", "euclidean", "l2", "nan_euclidean")


@dataclass(frozen=True)
class Affinity:
    """A kernel or a cost between the rows of `data`; without a `function`, `data` is its matrix."""

    data: Matrix | Ints
    function: Pairwise | None

    def block(self, rows: Positions, columns: Positions) -> Floats:
        """Return the affinities between two sets of rows, each given by positions or a slice."""
        first = self.data[rows]
        if self.function is None:
            return dense(first[:, columns])
        return evaluate(self.function, first, first if columns is rows else self.data[columns])

    def strips(self, rows: Ints, columns: Positions) -> Iterator[tuple[slice, Floats]]:
        """Yield the block in strips of bounded size, each with its slice of `rows`."""
        for part in gen_batches(len(rows), max(128, _BLOCK_ENTRIES // self.data.shape[0])):
            yield part, self.block(rows[part], columns)

    def times(self, weights: Floats, rows: Ints) -> Floats:
        """Return (..., len(rows)) `weights` times those rows of the matrix."""
        strips = self.strips(rows, slice(None))
        return np.asarray(sum(weights[..., part] @ strip for part, strip in strips))


def evaluate(function: Pairwise, first: Matrix, second: Matrix) -> Floats:
    """Call a kernel or a cost, and check what it returns."""
    matrix, shape = dense(function(first, second)), (first.shape[0], second.shape[0])
    if matrix.shape != shape:
        raise ValueError(
            "A kernel or metric takes two arrays of rows and returns the matrix between them: "
            f"expected shape {shape}, got {matrix.shape}."
        )
    if not np.isfinite(matrix).all():
        raise ValueError("The kernel or metric gave NaN or infinity on this data.")
    return matrix


def precomputed(matrix: MatrixLike, n_rows: int) -> Affinity:
    """Check a matrix of affinities between `n_rows` rows."""
    matrix = check_array(matrix, accept_sparse="csr", dtype=np.float64, input_name="affinity")
    if matrix.shape != (n_rows, n_rows):
        raise ValueError(
            f"A precomputed affinity must be square, ({n_rows}, {n_rows}), got {matrix.shape}. "
            "Pass it as X, or beside the features: fit(X, affinity=matrix)."
        )
    probe = np.random.default_rng(0).random(n_rows)  # tests symmetry without a transposed copy
    product = matrix @ probe
    if np.abs(product - probe @ matrix).max() > 1e-5 * np.abs(product).max():
        raise ValueError("A precomputed affinity must be symmetric: use (M + M.T) / 2.")
    return Affinity(sparse.csr_array(matrix) if sparse.issparse(matrix) else matrix, None)


def precomputed_gram(matrix: MatrixLike, n_rows: int) -> Affinity:
    """Check a Gram matrix. One of distances would make every MMD zero."""
    gram = precomputed(matrix, n_rows)
    if not gram.data.diagonal().any() and gram.data.sum() > 0:
        raise ValueError(
            "This matrix has a zero diagonal, but a kernel needs similarities, not distances. "
            "Give distances, or a graph's shortest paths, to divergence='wasserstein'."
        )
    return gram


def kernel_function(kernel: str | Pairwise, settings: Params, X: Matrix) -> Pairwise:
    """Return a scikit-learn kernel, or a callable, with its settings.

    An unset gamma follows the spread of `X`. On standardised data it is scikit-learn's 1 / d.
    """
    settings = dict(settings or {})
    if callable(kernel):
        return partial(kernel, **settings)
    check_choice("kernel", kernel, [*sorted(kernel_metrics()), "precomputed"])
    if kernel in ("rbf", "laplacian", "poly", "polynomial", "sigmoid") and "gamma" not in settings:
        columns = moments(X)
        spreads = {"rbf": columns.var_, "laplacian": np.sqrt(columns.var_)}
        settings["gamma"] = 1 / (spreads.get(kernel, columns.var_ + columns.mean_**2).sum() or 1)
    return _without_offsets(kernel, partial(pairwise_kernels, metric=kernel, **settings), X)


def nystroem_basis(gram: Floats) -> Floats:
    """From some landmarks' Gram matrix, return B: x's features are kernel(x, landmarks) @ B."""
    values, vectors = np.linalg.eigh(gram)
    kept = values > max(1e-10 * values[-1], 0)
    return np.asarray(vectors[:, kept] / np.sqrt(values[kept]) if kept.any() else 0 * vectors)


def cost_affinity(metric: str | Pairwise, settings: Params, X: Matrix) -> Affinity:
    """Return the costs under a scikit-learn metric, a callable or "geodesic"."""
    settings = dict(settings or {})
    if callable(metric):
        return Affinity(X, partial(metric, **settings))
    if metric == "geodesic":
        return _geodesic(X, **settings)
    function = partial(pairwise_distances, metric=metric, **settings)
    return Affinity(X, _without_offsets(metric, function, X))


@keeping_settings()
def geodesic_distances(X: MatrixLike, n_neighbors: int = 10) -> Floats:
    """Return the lengths of the shortest paths between samples in their nearest-neighbour graph.

    Two samples are joined by an edge, of their Euclidean distance, if either is among the other's
    nearest neighbours. Samples that no path connects are given twice the longest path's length plus
    their Euclidean distance, so that every entry is finite.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
        The samples.
    n_neighbors : int, default=10
        The number of neighbours of each sample.

    Returns
    -------
    ndarray of shape (n_samples, n_samples)
        The symmetric matrix of distances.

    References
    ----------
    J. Tenenbaum, V. de Silva and J. Langford, "A global geometric framework for nonlinear
    dimensionality reduction", Science, 2000. https://doi.org/10.1126/science.290.5500.2319

    Examples
    --------
    >>> corner = [[0, 0], [3, 0], [3, 4]]
    >>> geodesic_distances(corner, n_neighbors=1)[0].tolist()
    [0.0, 3.0, 7.0]
    """
    check_positive_int(n_neighbors=n_neighbors)
    X = check_array(X, accept_sparse="csr", dtype=np.float64)
    if X.shape[0] == 1:
        return np.zeros((1, 1))
    X = shifted(X, offsets(X))
    graph = kneighbors_graph(X, min(n_neighbors, X.shape[0] - 1), mode="distance")
    paths: Floats = shortest_path(graph, method="D", directed=False)
    if (apart := np.isinf(paths)).any():
        paths[apart] = 2 * paths[~apart].max() + pairwise_distances(X)[apart]
    return paths


def _geodesic(X: Matrix, n_neighbors: int = 10) -> Affinity:
    """Build one graph for all batches. Rows beyond `GRAPH_NODES` join their nearest node."""
    n, X = X.shape[0], shifted(X, offsets(X))
    nodes = sample_rows(n, GRAPH_NODES, np.random.default_rng(0))
    paths = geodesic_distances(X[nodes], n_neighbors)
    if len(nodes) == n:
        return Affinity(paths, None)
    nearest, gaps = pairwise_distances_argmin_min(X, X[nodes])

    def between(first: Ints, second: Ints) -> Floats:
        lengths = paths[np.ix_(nearest[first], nearest[second])] + gaps[first, None] + gaps[second]
        return np.where(first[:, None] == second, 0, lengths)

    return Affinity(np.arange(n), between)


def _without_offsets(name: str, function: Pairwise, X: Matrix) -> Pairwise:
    """Subtract large column offsets before a kernel or metric that would lose precision to them."""
    if name in _BY_PRODUCTS and (origin := offsets(X)).any():
        return partial(_from_origin, function, origin)
    return function


def _from_origin(function: Pairwise, origin: Floats, first: Matrix, second: Matrix) -> Matrix:
    rows = shifted(
        first, origin
    )  # given the same array twice, scikit-learn makes the diagonal exact
    return function(rows, rows if second is first else shifted(second, origin))
