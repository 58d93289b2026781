"""Sparse GEMINI: clustering with feature selection."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Self

import numpy as np
import pandas as pd
import torch
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from infoclust._utils.threads import keeping_settings
from infoclust._utils.types import Bools, Ints, MatrixLike
from infoclust._utils.validation import check_choice, check_non_negative_real, check_positive_int
from infoclust.gemini.base import GeminiEstimator
from infoclust.gemini.models import Network
from infoclust.gemini.proximal import ProximalAscent, group_norms
from infoclust.gemini.rows import column_names, warn_of_repeats
from infoclust.gemini.starts import Initializer
from infoclust.gemini.training import Ascent, Training

_FIRST_SHARE = 0.02  # of the objective, taken by the first penalty on the path


@dataclass(eq=False, repr=False, kw_only=True)
class SparseGeminiClustering(SelectorMixin, GeminiEstimator):
    """Cluster by maximising a GEMINI, and select the features that the clusters need.

    A group-lasso penalty on the weights v_j of each feature or group j sets whole features to
    zero::

        maximise  GEMINI - lambda * sum_j norm(v_j)

    The regularisation path starts from the best unpenalised model and raises lambda step by step.
    The sparsest model that retains enough of the unpenalised objective is kept.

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
        The number of restarts of the unpenalised fit. The path follows only the best one.
    max_iter : int, default=300
        The maximum number of epochs in the unpenalised fit, and in each step of the path.
    tol : float or None, default=1e-3
        Each of those stops once its last few epochs have gained less than this fraction of the
        objective. None runs all `max_iter` epochs.
    device : str, default="auto"
        The torch device to compute on. "auto" takes a CUDA GPU if there is one.
    random_state : int, Generator, RandomState or None, default=None
        The seed of the initialisation and of the mini-batches.
    model : {"linear", "mlp"}, default="linear"
        Softmax regression, or LassoNet: a network whose hidden layer may use only the features that
        its linear skip connection uses.
    groups : list of list of int or str, default=None
        Columns, by index or name, that are kept or dropped together. Any other column is a group of
        its own.
    keep : float, default=0.9
        The fraction of the unpenalised objective that the chosen model must retain.
    growth : float, default=1.05
        The factor by which lambda grows at each step. It must exceed 1.
    min_features : int, default=1
        The path ends when at most this many features are left.
    dynamic : bool, default=False
        Whether each step trains on the affinity of the remaining features alone. The steps are
        still compared on the affinity of all features.
    hidden : int, default=20
        The number of hidden units of "mlp".

    Attributes
    ----------
    path_ : DataFrame
        A row for each step, with the columns "penalty" (lambda), "n_features", "objective" and
        "chosen".
    path_weights_ : DataFrame of shape (n_steps, n_features)
        The norm of each feature's linear weights at each step, on scaled features.
    labels_ : ndarray of shape (n_samples,)
        The cluster of each sample under the chosen model. Clusters are numbered from the largest.
    n_clusters_ : int
        The number of clusters that are not empty.
    history_ : ndarray of shape (n_epochs,)
        The objective in each epoch of the unpenalised fit.
    restart_scores_ : ndarray of shape (n_init,)
        The final objective of each restart of that fit.
    n_iter_ : int
        The number of epochs of that fit.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names. It exists only if `X` had column names that are all strings.

    References
    ----------
    L. Ohl, P.-A. Mattei, C. Bouveyron and F. Precioso, "Sparse and geometry-aware generalisation of
    the mutual information for joint discriminative clustering and feature selection", 2024.
    https://arxiv.org/abs/2302.03391

    Examples
    --------
    >>> from infoclust import celeux_one
    >>> X, _ = celeux_one(300, p=20, random_state=0)  # 5 informative columns, then noise
    >>> SparseGeminiClustering(3, random_state=0).fit(X).get_support(indices=True).tolist()
    [0, 1, 2, 3, 4]
    """

    model: str = "linear"
    groups: Sequence[Sequence[int | str]] | None = None
    keep: float = 0.9
    growth: float = 1.05
    min_features: int = 1
    dynamic: bool = False
    hidden: int = 20

    @keeping_settings()
    def fit(self, X: MatrixLike, y: None = None, *, affinity: MatrixLike | None = None) -> Self:
        """Follow the regularisation path, and keep the chosen model.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The samples.
        y : None, default=None
            Ignored. It is there so that the estimator fits into pipelines.
        affinity : array-like or sparse matrix of shape (n_samples, n_samples), default=None
            A symmetric Gram or cost matrix to use in place of the kernel or the metric. It cannot
            be combined with `dynamic`.

        Returns
        -------
        Self
            The fitted estimator.
        """
        check_choice("model", self.model, ("linear", "mlp"))
        check_positive_int(hidden=self.hidden, min_features=self.min_features)
        check_non_negative_real(keep=self.keep, growth=self.growth)
        if self.keep > 1 or self.growth <= 1:
            raise ValueError("keep must be at most 1, and growth above 1.")
        if self.dynamic and (affinity is not None or "precomputed" in (self.kernel, self.metric)):
            raise ValueError("dynamic=True cannot recompute a precomputed affinity.")
        X = self._check(X, affinity)
        groups = _number_groups(self.groups, column_names(self))

        with self._seeded() as rng:
            hidden = self.hidden if self.model == "mlp" else 0
            network = Network(
                X, hidden, "k-means", Initializer((self.n_init, self.n_clusters), rng)
            )
            training = self._training(network, X, self._geometry(X, affinity), rng)
            self._train_and_keep_best(training, Ascent(network))
            self._follow_path(network, training, groups)
            self._number_clusters(network, X)
        warn_of_repeats(X, self.n_clusters_, self.n_clusters)
        return self

    @keeping_settings()
    def transform(self, X: MatrixLike) -> MatrixLike:
        """Reduce the samples to the selected features.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The samples, with the same features as in `fit`.

        Returns
        -------
        ndarray or sparse matrix of shape (n_samples, n_selected_features)
            The selected columns, unscaled.
        """
        return super().transform(X)

    def _follow_path(self, network: Network, whole: Training, groups: Ints) -> None:
        """Record the path, and leave the network at the chosen step."""
        optimizer = ProximalAscent(network, torch.tensor(groups, device=network.weight.device))
        training, unit = copy.copy(whole), whole.geometry.unit
        steps: list[tuple[float, int, float]] = []
        state: dict[str, torch.Tensor] = {}
        norms, chosen = [], 0
        while True:
            norms.append(optimizer.weight.norm(dim=0).cpu().numpy())
            left, value = int(np.count_nonzero(norms[-1])), whole.evaluate()[0].item()
            steps.append((unit * optimizer.strength, left, value))
            if not state or (0 < left < steps[chosen][1] and value >= self.keep * steps[0][2]):
                chosen, state = len(steps) - 1, copy.deepcopy(network.state_dict())
            if left <= self.min_features or value <= 1e-6 * unit:
                break
            if self.dynamic and len(steps) > 1 and left != steps[-2][1]:
                geometry = self._geometry(whole.X[:, norms[-1] > 0], None)
                training = self._training(network, whole.X, geometry, whole.rng)
            total = group_norms(optimizer.weight, optimizer.groups).sum().item()
            first = _FIRST_SHARE * value / unit / total
            optimizer.set_strength(self.growth * optimizer.strength or first)
            training.penalty = lambda _: optimizer.penalty()
            patience = 2 if len(steps) > 1 else 20  # the first step changes the model most
            training.run(optimizer, self.max_iter, self.tol, patience)

        network.load_state_dict(state)
        self.path_ = pd.DataFrame(steps, columns=["penalty", "n_features", "objective"])
        self.path_["chosen"] = self.path_.index == chosen
        self.path_weights_ = pd.DataFrame(np.array(norms), columns=column_names(self))

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        return np.asarray(self.path_weights_.iloc[self.path_["chosen"].argmax()]) > 0

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _number_groups(groups: Sequence[Sequence[int | str]] | None, names: list[str]) -> Ints:
    """Give each column the position of one column of its group."""
    numbers, seen = np.arange(len(names)), set[int]()
    positions: dict[int | str, int | str] = {name: j for j, name in enumerate(names)}
    for group in () if groups is None else groups:
        if isinstance(group, str | Integral):
            raise ValueError("groups must be lists of columns, such as [[0, 1], [2, 3, 4]].")
        columns = [positions.get(column, column) for column in group]
        for column in columns:
            if not isinstance(column, Integral) or not 0 <= int(column) < len(names):
                raise ValueError(f"groups names {column!r}, which is not one of X's columns.")
            if column in seen:
                raise ValueError(f"groups holds column {names[column]!r} twice.")
            seen.add(column)
            numbers[column] = columns[0]
    return numbers
