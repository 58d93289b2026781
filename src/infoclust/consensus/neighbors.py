"""Averaging over each document's nearest neighbours."""

from typing import Any

import numpy as np
import torch
from scipy import sparse
from sklearn.preprocessing import normalize

from infoclust._arrays import sample_rows
from infoclust._types import Floats

MAX_ANCHORS = 20_000  # neighbours are sought among so many documents, which keeps time linear
NEIGHBORS = 20


def joint_points(lsa: Floats, embeddings: Floats) -> Floats:
    """Place documents by their sentence embeddings and, a little less, by their words."""
    return np.hstack([embeddings, 0.7 * lsa])


class Neighbors:
    """Finds, for any point, the nearest of the given `points` by the cosine about their mean."""

    def __init__(self, points: Floats, n_clusters: int, seed: int) -> None:
        self.rows = sample_rows(len(points), MAX_ANCHORS, np.random.default_rng(seed))
        self.center = points.mean(0)
        self.anchors = self._directions(points[self.rows])
        # No more than a fraction of a typical cluster, or averaging would wash clusters out.
        self.count = int(np.clip(len(self.rows) // (4 * n_clusters), 1, NEIGHBORS))

    def averager(self, points: Floats) -> Any:
        """Return the sparse (points, anchors) matrix that averages over each one's neighbours."""
        anchors = torch.tensor(self.anchors).T
        parts = torch.from_numpy(self._directions(points)).split(1024)
        nearest = torch.cat([(part @ anchors).topk(self.count).indices for part in parts]).numpy()
        weights = np.full(nearest.size, 1 / self.count, dtype=np.float32)
        starts = np.arange(0, nearest.size + 1, self.count)
        return sparse.csr_array((weights, nearest.ravel(), starts), (len(points), len(self.rows)))

    def _directions(self, points: Floats) -> Floats:
        return np.asarray(normalize(points - self.center), dtype=np.float32)


def smoothed(points: Floats, n_clusters: int, seed: int) -> Floats:
    """Replace each point by the mean of its neighbours' neighbours."""
    neighbors = Neighbors(points, n_clusters, seed)
    average = neighbors.averager(points)
    return np.asarray(average @ (average @ points[neighbors.rows])[neighbors.rows])
