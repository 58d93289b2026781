"""Escape a local optimum that single moves cannot: two topics merged, and another one split."""

import numpy as np
from scipy.special import entr

from infoclust._utils.types import Floats, Ints, Sparse
from infoclust.kl.information import cluster_joint, mutual_information, row_entropies
from infoclust.kl.sequential import sequential_run

_TRIED, _PASSES = 2, 5  # clusters to split, and passes over the rows of each
_MIN_GAIN = 0.01  # of I(T;Y): anything less is not worth another run


def split_and_merge(joint: Sparse, labels: Ints, k: int, rng: np.random.Generator) -> Ints | None:
    """Split a cluster of high loss and merge the closest pair; return the labels if they gain."""
    table = cluster_joint(joint, labels, k)
    in_rows = np.bincount(labels, row_entropies(joint) - entr(joint.sum(1)), k)
    losses = row_entropies(table) - entr(table.sum(1)) - in_rows  # each cluster's sum of p(x) KL
    wanted = (1 + _MIN_GAIN) * mutual_information(table) + 1e-12
    for loose in np.argsort(-losses)[:_TRIED]:
        if len(rows := np.flatnonzero(labels == loose)) < 2:
            continue
        halves, _ = sequential_run(joint[rows], rng.permutation(len(rows)) % 2, 2, _PASSES, 0, rng)
        trial = labels.copy()
        trial[rows[halves == 1]] = k
        kept, gone = _closest_pair(cluster_joint(joint, trial, k + 1))
        trial[trial == gone] = kept
        trial[trial == k] = gone
        if mutual_information(cluster_joint(joint, trial, k)) > wanted:
            return trial
    return None


def _closest_pair(table: Floats) -> list[int]:
    """Return the two rows of p(t, y) that merge most cheaply, as Hellinger's distance estimates."""
    shares = table.sum(1, keepdims=True)
    roots = np.sqrt(table / shares)
    costs = shares * shares.T / (shares + shares.T) * (1 - roots @ roots.T)
    np.fill_diagonal(costs, np.inf)
    return sorted(divmod(int(costs.argmin()), len(table)))
