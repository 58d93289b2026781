"""A decision tree that clusters, trained by gradient on any GEMINI."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.validation import check_is_fitted
from torch import Tensor

from infoclust._utils.threads import keeping_settings
from infoclust._utils.types import Floats, Matrix
from infoclust._utils.validation import check_amounts, check_counts
from infoclust.gemini.base import GeminiEstimator
from infoclust.gemini.columns import dense, moments
from infoclust.gemini.models import Model, parameter
from infoclust.gemini.rows import (
    Positions,
    Table,
    column_names,
    warn_of_repeats,
)
from infoclust.gemini.rules import Node, Tree, round_between
from infoclust.gemini.starts import Start

MAX_CELLS = 2**16


class SoftGrid(Model):
    """Soft bins on every feature, and logits for each cell of the grid that they make."""

    def __init__(self, X: Floats, n_cuts: int, temperature: float, start: Start) -> None:
        super().__init__()
        columns, d, shape, rng = moments(X), X.shape[1], start.shape, start.rng
        self.center, self.scale, self.temperature = columns.mean_, columns.scale_, temperature
        # Each cut starts at a random place in its own slice of the feature's values.
        levels = (np.arange(n_cuts) + rng.uniform(0.5, 1.5, (shape[0], d, n_cuts))) / (n_cuts + 1)
        scaled = (X - self.center) / self.scale
        cuts = [np.quantile(x, levels[:, j]) for j, x in enumerate(scaled.T)]
        self.cuts = parameter(0.9 * np.stack(cuts, 1))  # off the values themselves, which may tie
        self.cells = parameter(np.zeros((*shape, (n_cuts + 1) ** d)))

    @torch.no_grad()
    def imitate(self, x: Tensor, logits: Floats) -> None:
        """Give each cell the mean prediction that other `logits` make for its rows."""
        first, second = self._halves(x)
        probs = torch.from_numpy(logits).to(x).softmax(1)
        totals = ((probs[:, :, None] * first[:, None]) @ second.mT[:, None]).flatten(2)
        self.cells.copy_(3 * totals / totals.sum(1, keepdim=True).clamp_min(1e-3))

    def read(self, X: Matrix, rows: Positions) -> Tensor:
        return torch.from_numpy((X[rows] - self.center) * (1 / self.scale)).to(self.like()).T

    def forward(self, x: Tensor) -> Tensor:
        first, second = self._halves(x)
        table = self.cells.view(len(self.cells), -1, second.shape[1])
        partial: Tensor = (table @ second).unflatten(1, (-1, first.shape[1]))
        return (partial * first[:, None]).sum(2)

    def _halves(self, x: Tensor) -> list[Tensor]:
        """Return the rows' shares in the cells of each half of the features.

        The share in a cell of the whole grid is a product of two of these, and is never stored.
        """
        beyond = x[:, None] - self.cuts.sort().values[..., None]  # (restarts, features, cuts, rows)
        logits = torch.nn.functional.pad(beyond.cumsum(2), (0, 0, 1, 0))
        bins = (logits / self.temperature).softmax(2).unbind(1)
        halves = []
        for features in (bins[: len(bins) // 2], bins[len(bins) // 2 :]):
            shares = torch.ones_like(bins[0][:, :1])
            for feature in features:
                shares = (shares[:, :, None] * feature[:, None]).flatten(1, 2)
            halves.append(shares)
        return halves


@dataclass(eq=False, repr=False, kw_only=True)
class DouglasTree(GeminiEstimator):
    """Learn cuts on every feature, and a cluster for each cell between them, to maximise a GEMINI.

    Bin j of a feature x with cuts b_1 <= ... <= b_T has the logit ((j + 1) x - b_1 - ... - b_j)
    / temperature, and a cell's share is the product of its bins' (Ohl, Mattei, Leclercq, Droit and
    Precioso 2024). After training the cuts are made hard, and the cells are merged into a small
    tree that gives the training rows the same clusters. That tree is what predicts.

    Parameters
    ----------
    n_cuts : cuts on each feature. There are (n_cuts + 1) ** features cells, 65,536 at most.
    temperature : the softness of a cut during training, in standard deviations of its feature.
    learning_rate : Adam's.

    The others are those of `GeminiClustering`.

    Attributes
    ----------
    cuts_ : (features, n_cuts) the learnt cuts, in the data's units.
    tree_ : the tree; `rules()` prints it and `plots.plot_tree` draws it.
    labels_, n_clusters_, history_, restart_scores_, n_iter_ : as in `GeminiClustering`.

    Examples
    --------
    >>> DouglasTree(2, random_state=0).fit([[0], [1], [1], [8], [9]]).labels_.tolist()
    [0, 0, 0, 1, 1]
    """

    n_cuts: int = 1
    temperature: float = 0.1
    learning_rate: float = 0.1

    @keeping_settings()
    def fit(self, X: Table, y: None = None, *, affinity: Table | None = None) -> Self:
        """Learn the tree on `X`; `affinity` is a matrix to use in place of the kernel or metric."""
        check_counts(n_cuts=self.n_cuts)
        check_amounts(temperature=self.temperature, learning_rate=self.learning_rate)
        if self.temperature == 0:
            raise ValueError("temperature must be above 0.")
        X = self._check(X, affinity)
        if (n_cells := (int(self.n_cuts) + 1) ** X.shape[1]) > MAX_CELLS:
            raise ValueError(
                f"n_cuts={self.n_cuts} on {X.shape[1]} features makes {self.n_cuts + 1}**"
                f"{X.shape[1]} cells; the limit is {MAX_CELLS}. Select features first, as with "
                "SparseGeminiClustering, or use KauriTree."
            )
        X = dense(X)  # of 16 columns at most

        with self._seeded() as rng:
            geometry, start = (
                self._geometry(X, affinity),
                Start((self.n_init, self.n_clusters), rng),
            )
            rows, points = start.rows(len(X)), geometry.coordinates()
            grid = SoftGrid(X[rows], self.n_cuts, self.temperature, start)
            grid.imitate(grid.read(X, rows), start.logits((X if points is None else points)[rows]))
            room = 2**24 // int(self.n_init * self.n_clusters * n_cells**0.5)  # bounds the memory
            training = self._training(grid, X, geometry, rng, room)
            adam = torch.optim.Adam(grid.parameters(), self.learning_rate, maximize=True)
            self._train_and_keep_best(training, adam)
        self._harden(grid, X)
        warn_of_repeats(X, self.n_clusters_, self.n_clusters)
        return self

    def rules(self) -> str:
        """Return the tree as indented text. The thresholds shown are the exact ones."""
        check_is_fitted(self)
        return str(self.tree_)

    def _harden(self, grid: SoftGrid, X: Floats) -> None:
        cuts = np.sort(grid.cuts[0].detach().cpu().double().numpy())
        self.cuts_ = grid.center[:, None] + grid.scale[:, None] * cuts
        bins = (X[..., None] > self.cuts_).sum(-1)
        cells = np.ravel_multi_index(tuple(bins.T), [self.n_cuts + 1] * X.shape[1])
        probs = grid.cells[0].detach().cpu().double().softmax(0).numpy().T[cells]
        clusters = probs.argmax(1)

        merged = DecisionTreeClassifier(random_state=0).fit(bins, clusters)
        found, paths = merged.tree_, merged.decision_path(bins).T.tocsr()
        members = np.split(paths.indices, paths.indptr[1:-1])
        self.tree_ = Tree(column_names(self))
        for position, rows in enumerate(members):
            node = Node(len(rows), int(clusters[rows[0]]))
            if (low := int(found.children_left[position])) >= 0:
                high, j = int(found.children_right[position]), int(found.feature[position])
                node.feature, node.children = j, (low, high)
                node.threshold = round_between(X[members[low], j].max(), X[members[high], j].min())
            self.tree_.nodes.append(node)
        self.labels_ = self.tree_.number_clusters(X)
        used = clusters[np.unique(self.labels_, return_index=True)[1]]
        means = paths @ probs[:, used]
        self._node_probs, self.n_clusters_ = means / means.sum(1, keepdims=True), len(used)

    def _probabilities(self, X: Matrix) -> Floats:
        return np.asarray(self._node_probs[self.tree_.leaves(X)])
