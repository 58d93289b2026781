"""A decision tree that clusters, trained by gradient on any GEMINI."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.validation import check_is_fitted
from torch import Tensor

from infoclust._utils.threads import keeping_settings
from infoclust._utils.types import Floats, Matrix, MatrixLike
from infoclust._utils.validation import check_non_negative_real, check_positive_int
from infoclust.gemini.base import GeminiEstimator
from infoclust.gemini.columns import dense, moments
from infoclust.gemini.models import Model, parameter
from infoclust.gemini.rows import (
    Positions,
    column_names,
    warn_of_repeats,
)
from infoclust.gemini.rules import Node, Tree, round_between
from infoclust.gemini.starts import Initializer

MAX_CELLS = 2**16


class SoftGrid(Model):
    """Soft bins on every feature, and logits for each cell of the grid that they make."""

    def __init__(self, X: Floats, n_cuts: int, temperature: float, start: Initializer) -> None:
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
    def initialize_from(self, x: Tensor, logits: Floats) -> None:
        """Set each cell's logits from the mean probabilities that `logits` give to its rows."""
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
        """Return the rows' memberships of the cells of each half of the features.

        The membership of a cell of the whole grid is a product of two of these, and is never
        stored.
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
    """Cluster with a differentiable decision tree that is trained to maximise a GEMINI.

    The model learns cuts on every feature, and a cluster for each cell of the grid that they form.
    During training the cuts are soft: for a feature x with cuts b_1 <= ... <= b_T, bin j has the
    logit::

        ((j + 1) * x - b_1 - ... - b_j) / temperature

    A sample's membership of a cell is the product of its memberships of the cell's bins. After
    training the cuts are made hard, and the cells are merged into a small tree that gives the
    training samples the same clusters. That tree makes all predictions.

    Parameters
    ----------
    n_clusters : int, default=8
        The maximum number of clusters. Training may leave some of them empty.
    divergence : {"mmd", "wasserstein", "kl", "tv", "hellinger", "chi2"}, default="mmd"
        The distance between distributions; see `gemini_objective`.
    mode : {"ovo", "ova"}, default="ovo"
        Whether each cluster is compared with each other one (one-vs-one) or with the whole data
        (one-vs-all).
    kernel : str or callable, default="linear"
        The kernel of "mmd", as in `GeminiClustering`.
    kernel_params : dict, default=None
        Keyword arguments for the kernel.
    metric : str or callable, default="euclidean"
        The transport cost of "wasserstein", as in `GeminiClustering`.
    metric_params : dict, default=None
        Keyword arguments for the metric.
    batch_size : int, default=None
        The number of samples in a training step. None chooses it from the size of the problem.
    n_init : int, default=10
        The number of restarts. They are trained together, and the best one is kept.
    max_iter : int, default=300
        The maximum number of epochs.
    tol : float or None, default=1e-3
        Training stops once the last few epochs have gained less than this fraction of the
        objective. None runs all `max_iter` epochs.
    device : str, default="auto"
        The torch device to compute on. "auto" takes a CUDA GPU if there is one.
    random_state : int, Generator, RandomState or None, default=None
        The seed of the initialisation and of the mini-batches.
    n_cuts : int, default=1
        The number of cuts on each feature. The grid has `(n_cuts + 1) ** n_features` cells, and may
        have at most 65,536.
    temperature : float, default=0.1
        The softness of a cut during training, in standard deviations of its feature.
    learning_rate : float, default=0.1
        The learning rate of Adam.

    Attributes
    ----------
    cuts_ : ndarray of shape (n_features, n_cuts)
        The fitted cuts, in the units of the data.
    tree_ : Tree
        The fitted tree. `rules` returns it as text, and `plots.plot_tree` draws it.
    labels_ : ndarray of shape (n_samples,)
        The cluster of each sample. Clusters are numbered from the largest.
    n_clusters_ : int
        The number of clusters that are not empty.
    history_ : ndarray of shape (n_epochs,)
        The training objective of the best restart in each epoch.
    restart_scores_ : ndarray of shape (n_init,)
        The final objective of each restart, with soft cuts.
    n_iter_ : int
        The number of epochs run.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names. It exists only if `X` had column names that are all strings.

    References
    ----------
    L. Ohl et al., "Kernel KMeans clustering splits for end-to-end unsupervised decision trees",
    2024. https://arxiv.org/abs/2402.12232

    Examples
    --------
    >>> DouglasTree(2, random_state=0).fit([[0], [1], [1], [8], [9]]).labels_.tolist()
    [0, 0, 0, 1, 1]
    """

    n_cuts: int = 1
    temperature: float = 0.1
    learning_rate: float = 0.1

    @keeping_settings()
    def fit(self, X: MatrixLike, y: None = None, *, affinity: MatrixLike | None = None) -> Self:
        """Train the cuts, and build the tree.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The samples. The tree's thresholds are on these features.
        y : None, default=None
            Ignored. It is there so that the estimator fits into pipelines.
        affinity : array-like or sparse matrix of shape (n_samples, n_samples), default=None
            A symmetric Gram or cost matrix to use in place of the kernel or the metric.

        Returns
        -------
        Self
            The fitted estimator.
        """
        check_positive_int(n_cuts=self.n_cuts)
        check_non_negative_real(temperature=self.temperature, learning_rate=self.learning_rate)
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
                Initializer((self.n_init, self.n_clusters), rng),
            )
            rows, points = start.rows(len(X)), geometry.coordinates()
            grid = SoftGrid(X[rows], self.n_cuts, self.temperature, start)
            grid.initialize_from(
                grid.read(X, rows), start.logits((X if points is None else points)[rows])
            )
            max_batch_size = 2**24 // int(
                self.n_init * self.n_clusters * n_cells**0.5
            )  # bounds the memory
            training = self._training(grid, X, geometry, rng, max_batch_size)
            adam = torch.optim.Adam(
                grid.parameters(), self.learning_rate, maximize=True, fused=True
            )
            self._train_and_keep_best(training, adam)
        self._harden(grid, X)
        warn_of_repeats(X, self.n_clusters_, self.n_clusters)
        return self

    def rules(self) -> str:
        """Return the tree as text.

        Returns
        -------
        str
            One indented line for each branch. The thresholds are exactly those that `predict` uses.
        """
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
