"""A tree over clusters, built by merging the two whose merger loses least information."""

import numpy as np
from scipy.special import entr, softmax
from sklearn.preprocessing import normalize

from infoclust._utils.arrays import sample_rows
from infoclust._utils.types import Floats, Ints
from infoclust.kl.information import cluster_joint

_MOST_COLUMNS = 2000  # rarer ones are pooled, which keeps a tree of hundreds of clusters quick
_TEMPERATURE = 0.35


def merge_tree(table: Floats, sizes: Ints | Floats) -> Floats:
    """Return the agglomerative information bottleneck of p(t, y), as a SciPy linkage matrix.

    Merging s and t loses (p(s) + p(t)) JS[p(Y|s), p(Y|t)] of I(T;Y) (Slonim and Tishby 1999). Each
    row holds the two nodes merged, the nats lost so far, and the clusters under the new node.
    `table` gives each cluster's distribution, and `sizes` its weight.

    >>> merge_tree(np.array([[9, 1], [0, 9], [8, 2]]), np.ones(3))[:, :2].tolist()
    [[0.0, 2.0], [1.0, 3.0]]
    """
    k, order = len(table), np.argsort(-table.sum(0), kind="stable")
    joint = np.c_[table[:, order[:_MOST_COLUMNS]], table[:, order[_MOST_COLUMNS:]].sum(1)] + 1e-12
    joint *= (sizes / sizes.sum() / joint.sum(1))[:, None]
    entropies = _weighted_entropy(joint)

    def losses(t: int, others: Ints) -> Floats:
        merged = _weighted_entropy(joint[others] + joint[t])
        return np.asarray(merged - entropies[others] - entropies[t]).clip(0)

    costs = np.full((k, k), np.inf)
    for t in range(k):
        costs[t, :t] = costs[:t, t] = losses(t, np.arange(t))
    nodes, leaves, tree, lost = np.arange(k), np.ones(k), np.empty((k - 1, 4)), 0.0
    for step in range(k - 1):
        s, t = divmod(int(costs.argmin()), k)
        lost += costs[s, t]
        joint[s], leaves[s] = joint[s] + joint[t], leaves[s] + leaves[t]
        tree[step] = *sorted(nodes[[s, t]]), lost, leaves[s]
        nodes[s], entropies[s] = k + step, _weighted_entropy(joint[s])
        costs[t] = costs[:, t] = np.inf
        (others,) = np.nonzero(np.isfinite(costs[s]))
        costs[s, others] = costs[others, s] = losses(s, others)
    return tree


def nearby_documents(embeddings: Floats, labels: Ints) -> Floats:
    """Return each cluster as a distribution over documents: p(x|t) ~ exp(cos(t, x) / 0.35).

    Related clusters of short texts share few words, but they do lie near the same documents.
    """
    points = normalize(embeddings - embeddings.mean(0))
    centers = normalize(cluster_joint(points, labels, int(labels.max()) + 1))
    some = points[sample_rows(len(points), _MOST_COLUMNS, np.random.default_rng(0))]
    return np.asarray(softmax(centers @ some.T / _TEMPERATURE, axis=1))


def cut_groups(tree: Floats, n_groups: int) -> Ints:
    """Return, for each leaf of a linkage matrix, the node above it when `n_groups` remain."""
    n = len(tree) + 1
    tops = np.arange(2 * n - n_groups)  # first each node's parent, then its grandparent, and so on
    tops[tree[: n - n_groups, :2].astype(int)] = tops[n:, None].copy()
    while not np.array_equal(above := tops[tops], tops):
        tops = above
    return tops[:n]


def upper_part(tree: Floats, tops: Ints) -> Floats:
    """Return the tree above a cut. Its leaves are the nodes `tops`, in their order."""
    n, k = len(tree) + 1, len(tops)
    numbers, leaves = np.zeros(2 * n - 1, dtype=int), [1] * k
    numbers[np.r_[tops, 2 * n - k : 2 * n - 1]] = range(2 * k - 1)
    part = tree[n - k :].copy()
    part[:, :2] = np.sort(numbers[part[:, :2].astype(int)])
    for s, t in part[:, :2].astype(int):
        leaves.append(leaves[s] + leaves[t])
    part[:, 2] -= tree[n - k - 1, 2] if k < n else 0
    part[:, 3] = leaves[k:]
    return part


def _weighted_entropy(joint: Floats) -> Floats:
    """Return p(t) H(Y|t) for each row of p(t, y)."""
    return np.asarray(entr(joint).sum(-1) - entr(joint.sum(-1)))
