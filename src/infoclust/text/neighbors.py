"""Averaging over each document's nearest neighbours."""

import numba
import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils import gen_batches
from sklearn.utils.extmath import safe_sparse_dot

from infoclust._utils.arrays import sample_rows
from infoclust._utils.threads import in_threads
from infoclust._utils.types import Floats, Ints, Matrix, Sparse
from infoclust._utils.validation import check_positive_int

MAX_ANCHORS = 20_000  # neighbours are sought among so many documents, which keeps time linear
NEIGHBORS = 20
_POINTS_AT_ONCE = 256


def joint_points(lsa: Floats, embeddings: Floats) -> Floats:
    """Place documents by their sentence embeddings and, a little less, by their words."""
    return np.hstack([embeddings, 0.7 * lsa])


def nearest(points: Matrix, anchors: Matrix, count: int) -> tuple[Floats, Ints]:
    """Return each point's `count` highest dot products with the anchors, and those anchors."""
    check_positive_int(count=count)  # the compiled loop checks no bounds
    shape, across = (points.shape[0], count), anchors.T
    products = np.empty(shape, np.result_type(points.dtype, anchors.dtype))
    columns = np.zeros(shape, np.int32)

    def fill(rows: slice) -> None:
        values = safe_sparse_dot(points[rows], across, dense_output=True)
        _keep_highest(values, products[rows], columns[rows])

    in_threads(fill, gen_batches(shape[0], _POINTS_AT_ONCE))
    return products, columns


@numba.njit(nogil=True, cache=True)
def _keep_highest(values: Floats, highest: Floats, columns: Ints) -> None:
    """Fill each row of `highest` in falling order. One pass is far quicker than a partition."""
    for i in range(len(values)):
        highest[i] = least = -np.inf
        for j in range(values.shape[1]):
            if values[i, j] > least:
                slot = highest.shape[1] - 1
                while slot > 0 and highest[i, slot - 1] < values[i, j]:
                    highest[i, slot] = highest[i, slot - 1]
                    columns[i, slot] = columns[i, slot - 1]
                    slot -= 1
                highest[i, slot], columns[i, slot] = values[i, j], j
                least = highest[i, -1]


def shares_at(weights: Floats, columns: Ints, width: int) -> Sparse:
    """Return a sparse matrix whose rows hold `weights` at `columns`, scaled to sum to 1."""
    starts = np.arange(0, weights.size + 1, weights.shape[1])
    matrix = sparse.csr_array((weights.ravel(), columns.ravel(), starts), (len(weights), width))
    matrix.eliminate_zeros()
    return normalize(matrix, "l1")


class Neighbors:
    """Finds, for any point, the nearest of the given `points` by the cosine about their mean."""

    def __init__(self, points: Floats, n_clusters: int, seed: int) -> None:
        self.rows = sample_rows(len(points), MAX_ANCHORS, np.random.default_rng(seed))
        self.center = points.mean(0)
        self.anchors = self._directions(points[self.rows])
        # No more than a fraction of a typical cluster, or averaging would wash clusters out.
        self.count = int(np.clip(len(self.rows) // (4 * n_clusters), 1, NEIGHBORS))

    def averager(self, points: Floats) -> Sparse:
        """Return the sparse (points, anchors) matrix that averages over each one's neighbours."""
        _, columns = nearest(self._directions(points), self.anchors, self.count)
        return shares_at(np.ones(columns.shape, np.float32), columns, len(self.rows))

    def _directions(self, points: Floats) -> Floats:
        return np.asarray(normalize(points - self.center), dtype=np.float32)


def smoothed(points: Floats, n_clusters: int, seed: int) -> Floats:
    """Replace each point by the mean of its neighbours' neighbours."""
    neighbors = Neighbors(points, n_clusters, seed)
    average = neighbors.averager(points)
    return np.asarray(average @ (average @ points[neighbors.rows])[neighbors.rows])
