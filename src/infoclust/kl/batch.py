"""The batch solver: k-means' two steps, with KL divergence in place of squared distance."""

import numpy as np
from scipy.special import entr

from infoclust._utils.types import Ints, Matrix
from infoclust.kl.information import cluster_joint, cross_entropy, row_entropies


def batch_run(
    joint: Matrix, n_clusters: int, max_iter: int, rng: np.random.Generator
) -> tuple[Ints, int]:
    """Alternate assignments and centroids from random rows; return labels and the steps taken.

    A word missing from a centroid makes the divergence infinite, which would pin every sparse
    row to its first cluster. So the centroids are mixed with the uniform distribution, by a share
    that starts higher the sparser `joint` is and is annealed to zero (Dhillon and Guan 2003).
    """
    n_rows, n_words = joint.shape
    seeds = rng.choice(n_rows, n_clusters, replace=False)
    table = cluster_joint(joint[seeds], np.arange(n_clusters), n_clusters)
    prior = 0.9 * (1 - joint.size / (n_rows * n_words))  # a sparse array's size omits its zeros
    labels = np.full(n_rows, -1)
    for step in range(1, max_iter + 1):  # noqa: B007 - the last value is returned
        centers = (1 - prior) * table / table.sum(1, keepdims=True) + prior / n_words
        costs = cross_entropy(joint, centers)
        previous, labels = labels, costs.argmin(1)

        # An empty cluster is reseeded with the row of highest loss that is not alone in its own.
        empties = np.flatnonzero(np.bincount(labels, minlength=n_clusters) == 0)
        if len(empties):
            losses = costs.min(1) - row_entropies(joint) + entr(joint.sum(1))  # p(x) KL
        for empty in empties:
            can_move = np.bincount(labels)[labels] > 1
            labels[np.where(can_move, losses, -np.inf).argmax()] = empty

        table = cluster_joint(joint, labels, n_clusters)
        moved = np.mean(labels != previous)
        if prior == 0 and moved == 0:
            break
        if moved < 0.01:  # settled at this prior, so lower it
            prior = prior / 2 if prior > 1e-3 else 0.0
    return labels, step
