"""A tree of thresholds: what both tree estimators learn, predict with and print."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from infoclust._utils.arrays import by_size
from infoclust._utils.types import Ints, Matrix
from infoclust.gemini.columns import column


@dataclass
class Node:
    """A leaf, or a split: rows with `feature` <= `threshold` go to the first of two children."""

    size: int  # of the training rows that reach it
    cluster: int = 0
    feature: int = -1
    threshold: float = 0.0
    children: tuple[int, ...] = ()  # positions in the tree's list of nodes


@dataclass
class Tree:
    """A list of nodes, the root first, and the names of the features."""

    names: list[str]
    nodes: list[Node] = field(default_factory=list)

    def leaves(self, X: Matrix) -> Ints:
        """Return the position of the leaf that each row reaches."""
        reached, pending = np.zeros(X.shape[0], dtype=int), [(0, np.arange(X.shape[0]))]
        X = sparse.csc_array(X) if sparse.issparse(X) else X
        while pending:
            position, rows = pending.pop()
            node, reached[rows] = self.nodes[position], position
            if node.children and len(rows):
                low = column(X, node.feature)[rows] <= node.threshold
                pending += zip(node.children, (rows[low], rows[~low]), strict=True)
        return reached

    def predict(self, X: Matrix) -> Ints:
        """Return the cluster of each row."""
        return np.array([node.cluster for node in self.nodes])[self.leaves(X)]

    def number_clusters(self, X: Matrix) -> Ints:
        """Renumber the clusters from the largest among the rows of `X`; return their labels."""
        rank = {int(old): new for new, old in enumerate(by_size(self.predict(X)))}
        for node in self.nodes:
            node.cluster = 0 if node.children else rank[node.cluster]
        return self.predict(X)

    def walk(self) -> Iterator[tuple[int, int, str]]:
        """Yield each node's position, depth and the condition that leads to it, parents first."""
        pending = [(0, 0, "")]
        while pending:
            position, depth, condition = pending.pop()
            yield position, depth, condition
            node = self.nodes[position]
            for child, sign in zip(node.children[::-1], (">", "<="), strict=False):
                pending.append((child, depth + 1, self.condition(node, sign)))

    def condition(self, node: Node, sign: str) -> str:
        """Return one side of a node's split as text."""
        return f"{self.names[node.feature]} {sign} {node.threshold!r}".removesuffix(".0")

    def __str__(self) -> str:
        lines = []
        for position, depth, condition in self.walk():
            node, line = self.nodes[position], "|   " * (depth - 1) + (condition or "always")
            if not node.children:
                rows = "1 row" if node.size == 1 else f"{node.size} rows"
                lines.append(f"{line}: cluster {node.cluster} ({rows})")
            elif depth:
                lines.append(line)
        return "\n".join(lines)


def round_between(low: float, high: float) -> float:
    """Return a number of few digits well inside [low, high), so that a printed rule is exact.

    >>> round_between(1.9, 3.0), round_between(0.1234, 0.1239)
    (2.5, 0.1236)
    """
    middle, room = low / 2 + high / 2, (high - low) / 4
    for digits in range(17):
        if abs((short := float(f"{middle:.{digits}e}")) - middle) <= room and low <= short < high:
            return short + 0.0
    return float(low)
