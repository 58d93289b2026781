"""Kauri's search: the leaves, the clusters' kernel sums, and the best split at each step."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from infoclust._utils.arrays import sample_rows
from infoclust._utils.types import Bools, Floats, Ints, Matrix
from infoclust.gemini import kauri_scans as scans
from infoclust.gemini.affinity import Affinity
from infoclust.gemini.columns import column
from infoclust.gemini.rules import Node, Tree, round_between


@dataclass
class Leaf:
    """A leaf's rows and entries (see `kauri_scans`), and its sums, which no other split changes."""

    node: int
    depth: int
    members: Ints
    columns: Ints
    rows: Ints  # positions in `members`
    values: Floats
    sums: tuple[Bools, Floats, Floats] | None = None  # allowed cuts, S(head), each row's S with it


class Growth:
    """A tree that grows by the split that adds most to sum_k S(C_k) / |C_k|.

    Without a `kernel`, it is the linear kernel of the dense `X`, and no Gram matrix is computed.
    """

    def __init__(
        self,
        X: Matrix,
        kernel: Affinity | None,
        names: list[str],
        min_samples_leaf: int,
        max_features: int,
        rng: np.random.Generator,
    ) -> None:
        n = X.shape[0]
        self.X, self.kernel, self.rng = X, kernel, rng
        self.min_samples_leaf, self.max_features = min_samples_leaf, max_features
        self.centered = X - X.mean(0) if kernel is None else X  # adds a constant, keeps digits
        self.tree, self.labels = Tree(names, [Node(n)]), np.zeros(n, dtype=int)
        self.leaves = [Leaf(0, 0, np.arange(n), *_entries(X))]
        self.to_clusters = self._sums_with(np.arange(n))[:, None]  # (rows, clusters)

    def clusters(self) -> tuple[Floats, Floats]:
        """Return each cluster's S and size."""
        own = self.to_clusters[np.arange(len(self.labels)), self.labels]
        return np.bincount(self.labels, own).astype(float), np.bincount(self.labels).astype(float)

    def best_split(self, n_clusters: int, max_depth: float) -> tuple[float, tuple[int, ...]]:
        """Return the best gain, and the arguments of `split` that bring it."""
        best: tuple[float, tuple[int, ...]] = 0.0, ()
        sums, sizes = self.clusters()
        for position, leaf in enumerate(self.leaves):
            if leaf.depth >= max_depth or len(leaf.members) < 2 * self.min_samples_leaf:
                continue
            leaf.sums = leaf.sums or self._prepare(leaf)
            gain, *how = scans.best_cut(
                leaf.columns,
                leaf.rows,
                *leaf.sums,
                self.to_clusters[leaf.members],
                sums,
                sizes,
                self.tree.nodes[leaf.node].cluster,
                n_clusters,
            )
            if gain > best[0]:
                best = gain, (position, *how)
        return best

    def split(self, position: int, entry: int, head_to: int, rest_to: int) -> None:
        """Cut a leaf after one of its entries, and send the two parts to their clusters."""
        leaf = self.leaves.pop(position)
        leaf.sums = None  # frees them before the entries are copied
        node, in_head = self.tree.nodes[leaf.node], np.zeros(len(leaf.members), dtype=bool)
        in_head[leaf.rows[np.searchsorted(leaf.columns, leaf.columns[entry]) : entry + 1]] = True
        is_negated, node.feature = divmod(int(leaf.columns[entry]), self.X.shape[1])
        low, high = [(~in_head, rest_to), (in_head, head_to)][:: -1 if is_negated else 1]
        values = column(self.X, node.feature)[leaf.members]
        node.threshold = round_between(float(values[low[0]].max()), float(values[high[0]].min()))

        missing = max(head_to + 1, rest_to + 1, self.to_clusters.shape[1])
        self.to_clusters = np.pad(
            self.to_clusters, [(0, 0), (0, missing - self.to_clusters.shape[1])]
        )
        for inside, cluster in (low, high):
            members, kept = leaf.members[inside], inside[leaf.rows]
            if cluster != scans.STAY:
                moved = self._sums_with(members)
                self.to_clusters[:, node.cluster] -= moved
                self.to_clusters[:, cluster] += moved
                self.labels[members] = cluster
            rows = (np.cumsum(inside, dtype=np.int32) - 1)[leaf.rows[kept]]
            entries = leaf.columns[kept], rows, leaf.values[kept]
            self.leaves.append(Leaf(len(self.tree.nodes), leaf.depth + 1, members, *entries))
            node.children += (len(self.tree.nodes),)
            self.tree.nodes.append(Node(len(members), int(self.labels[members[0]])))

    def _sums_with(self, members: Ints) -> Floats:
        """Return every row's S with these rows."""
        if self.kernel is None:
            return np.asarray(self.centered @ self.centered[members].sum(0))
        return self.kernel.times(np.ones(len(members)), members)

    def _prepare(self, leaf: Leaf) -> tuple[Bools, Floats, Floats]:
        n, columns = len(leaf.members), leaf.columns
        if self.kernel is None:
            points = self.centered[leaf.members]
            head_sums = scans.linear_head_sums(columns, leaf.rows, points)
            to_leaf = points @ points.sum(0)
        else:
            head_sums, to_leaf = np.zeros(len(columns)), np.empty(n)
            for part, strip in self.kernel.strips(leaf.members, leaf.members):
                strip = np.ascontiguousarray(strip)
                scans.add_head_sums(columns, leaf.rows, strip, part.start, head_sums)
                to_leaf[part] = strip.sum(1)

        fewest = int(self.min_samples_leaf)
        allowed = scans.allowed_cuts(columns, leaf.values, fewest, n - fewest)
        if self.max_features < (d := self.X.shape[1]):
            usable = np.unique(columns[allowed] % d)
            drawn = usable[sample_rows(len(usable), self.max_features, self.rng)]
            allowed &= np.isin(columns % d, drawn)
        return allowed, head_sums, to_leaf


def _entries(X: Matrix) -> tuple[Ints, Ints, Floats]:
    """Return the root's columns, rows and values.

    A dense column's floor is its minimum. A sparse one's is 0, and its negative values are listed
    as the positive ones of a second column, d further on.
    """
    if sparse.issparse(X):
        above = sparse.hstack([X, -X]).maximum(0).tocoo()
        above.eliminate_zeros()
        order = np.lexsort((-above.data, above.col))
        columns, rows = (part[order].astype(np.int32) for part in (above.col, above.row))
        return columns, rows, above.data[order]
    counts = np.greater(X, X.min(0)).sum(0)
    rows, values = np.empty(counts.sum(), np.int32), np.empty(counts.sum())
    for j, end in enumerate(counts.cumsum()):  # one at a time, since sorting makes three copies
        part, own = slice(end - counts[j], end), X[:, j].copy()
        rows[part] = np.argsort(-own)[: counts[j]]
        values[part] = own[rows[part]]
    return np.repeat(np.arange(X.shape[1], dtype=np.int32), counts), rows, values
