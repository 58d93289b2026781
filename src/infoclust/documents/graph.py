"""The graph of nearest neighbours, and the features that are averaged over it."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import ward
from scipy.spatial.distance import squareform
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from infoclust._utils.types import Floats, Ints, Sparse
from infoclust.documents.tree import cut_groups
from infoclust.text.neighbors import nearest, shares_at

_WIDTH = 128  # principal components
_LSA_WEIGHT = 0.4
_FEW_DOCUMENTS = 2500  # with fewer, the directions in which neighbours differ are mostly noise
OWN_SHARE = 0.4  # of a document's smoothed features; the rest comes from its neighbours


@dataclass(frozen=True)
class Projection:
    """Turns blocks of columns, the embeddings and the LSA or only the LSA, into features."""

    centers: list[Floats]
    axes: Floats

    def points(self, blocks: list[Floats]) -> Floats:
        """Return the unit vectors by which neighbours are found: those of the first block."""
        return np.asarray(normalize(blocks[0] - self.centers[0]))

    def features(self, blocks: list[Floats]) -> Floats:
        return np.asarray(normalize(_joined(blocks, self.centers) @ self.axes))


@dataclass(frozen=True)
class Graph:
    """The nearest-neighbour graph of a corpus.

    Attributes
    ----------
    points : ndarray of shape (n_documents, n_dimensions)
        The unit vectors by which neighbours are found.
    links : sparse array of shape (n_documents, n_documents)
        The symmetric edge weights, to which each end adds in proportion to 1 / sqrt(rank).
    features : ndarray of shape (n_documents, n_components)
        Unit vectors, whitened by the covariance of the differences between neighbours.
    """

    points: Floats
    links: Sparse
    features: Floats
    projection: Projection
    n_neighbors: int

    @classmethod
    def of(cls, blocks: list[Floats], n_neighbors: int) -> "Graph":
        centers = [rows.mean(0) for rows in blocks]
        points, rows = _joined(blocks[:1], centers[:1]), _joined(blocks, centers)
        n, count = len(points), min(n_neighbors + 1, len(points))  # each is its own nearest
        links = shares_at(rank_weights(n, count), nearest(points, points, count)[1], n)
        links = sparse.csr_array(links + links.T)

        axes = randomized_svd(
            rows,
            min(_WIDTH, *rows.shape),
            n_iter=2,
            power_iteration_normalizer="none",
            random_state=0,
        )[2].T
        rows = rows @ axes
        gaps = rows - normalize(links, "l1") @ rows
        stretch = whitening(gaps.T @ gaps, _FEW_DOCUMENTS / n)
        projection = Projection(centers, axes @ stretch)
        return cls(points, links, normalize(rows @ stretch), projection, n_neighbors)

    def step(self, values: Floats) -> Floats:
        """Return for each document the mean of its neighbours' `values`."""
        return np.asarray(self.links @ values / self.links.sum(1)[:, None])

    def smoothed(self, values: Floats) -> Floats:
        """Mix each document's `values` with those found two steps away."""
        return mix(values, self.step(self.step(values)))

    def flows(self, labels: Ints) -> Floats:
        """Return p(s, t): the share of the links that run from cluster s to cluster t."""
        links, k = self.links.tocoo(), labels.max() + 1
        weights = links.data * (links.row != links.col)  # each is its own nearest neighbour
        table = np.bincount(labels[links.row] * k + labels[links.col], weights + 1e-12, k * k)
        return np.asarray(table.reshape(k, k) / table.sum())


class WardStarts:
    """Clusters of unit `rows`, for any number of clusters, from one run of Ward's method.

    That takes quadratic time and memory, so it sees only the rows at the positions `sample`. The
    others join the nearest mean.
    """

    def __init__(self, rows: Floats, sample: Ints) -> None:
        self.rows, self.sample = rows, rows[sample]
        squares = 2 - 2 * squareform(self.sample @ self.sample.T, checks=False)
        self.tree = ward(np.sqrt(squares.clip(0))) if len(sample) > 1 else np.empty((0, 4))

    def labels(self, k: int) -> Ints:
        labels = np.unique(cut_groups(self.tree, k), return_inverse=True)[1]
        if len(self.sample) == len(self.rows):
            return labels
        return nearest_mean(self.rows, cluster_means(self.sample, labels))


def closeness(rows: Floats, means: Floats) -> Floats:
    """Return minus half the squared distance to each mean, up to a constant for each row."""
    return np.asarray(rows @ means.T - 0.5 * (means**2).sum(1))


def nearest_mean(rows: Floats, means: Floats) -> Ints:
    return np.asarray(closeness(rows, means).argmax(1))


def cluster_means(rows: Floats, labels: Ints) -> Floats:
    """Return the mean row of each cluster."""
    members = sparse.csr_array((np.ones(len(labels), rows.dtype), (labels, np.arange(len(labels)))))
    return np.asarray(members @ rows / members.sum(1).clip(1)[:, None])


def mix(own: Floats, neighbors: Floats) -> Floats:
    """Return unit vectors between each document's `own` features and its `neighbors`' mean."""
    return np.asarray(normalize(OWN_SHARE * own + (1 - OWN_SHARE) * neighbors))


def rank_weights(n_rows: int, count: int) -> Floats:
    """Return the weights of each row's `count` nearest neighbours: 1 / sqrt(rank)."""
    return np.tile(np.arange(1, count + 1, dtype=np.float32) ** -0.5, (n_rows, 1))


def whitening(scatter: Floats, shrinkage: float) -> Floats:
    """Return the whitening matrix of a `scatter` matrix.

    `shrinkage` times the mean eigenvalue is added to every eigenvalue, so that directions of low
    variance are not amplified without bound.
    """
    values, vectors = np.linalg.eigh(scatter.astype(np.float64))
    values = values.clip(0)  # rounding can leave a small negative one
    return np.asarray(vectors / np.sqrt(values / (values.mean() + 1e-4) + shrinkage), np.float32)


def _joined(blocks: list[Floats], centers: list[Floats]) -> Floats:
    """Put the blocks side by side, as unit vectors about their centres; the second weighs less."""
    first, *rest = (normalize(rows - center) for rows, center in zip(blocks, centers, strict=True))
    return np.hstack([first, *(_LSA_WEIGHT * rows for rows in rest)])
