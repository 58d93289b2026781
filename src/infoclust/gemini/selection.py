"""Clusters that use few features."""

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
from infoclust._utils.types import Bools, Ints
from infoclust._utils.validation import check_amounts, check_choice, check_counts
from infoclust.gemini.base import GeminiEstimator
from infoclust.gemini.models import Network
from infoclust.gemini.proximal import ProximalAscent, group_norms
from infoclust.gemini.rows import Table, column_names, warn_of_repeats
from infoclust.gemini.starts import Start
from infoclust.gemini.training import Ascent, Training

_FIRST_SHARE = 0.02  # of the objective, taken by the first penalty on the path


@dataclass(eq=False, repr=False, kw_only=True)
class SparseGeminiClustering(SelectorMixin, GeminiEstimator):
    """Cluster by a GEMINI, and select the features that the clusters need.

    It maximises GEMINI - lambda sum_j ||v_j||, where v_j holds the weights of feature or group j
    (Ohl, Mattei, Bouveyron and Precioso 2024). The path starts from the best dense restart and
    raises lambda step by step. The sparsest model with enough of the dense objective is kept.

    Parameters
    ----------
    model : "linear", or "mlp" for LassoNet, whose hidden layer may use only the features that its
        linear part does.
    groups : lists of columns, by position or name, that stay or go together. Others stand alone.
    keep : the share of the dense objective that the chosen model must retain.
    growth : what lambda is multiplied by at each step.
    min_features : the path ends when no more than this many are left.
    dynamic : train each step on the affinity of the features that are left. Steps are still
        compared on the affinity of all.
    hidden : units in the mlp.

    The others are those of `GeminiClustering`; `max_iter` and `tol` apply to each step.

    Attributes
    ----------
    path_ : a DataFrame with a row for each step: penalty (lambda), n_features, objective, chosen.
    path_weights_ : a DataFrame of each feature's ||v_j|| at each step, on scaled features.
    labels_, n_clusters_ : those of the chosen model.
    history_, restart_scores_, n_iter_ : those of the dense fit.

    Examples
    --------
    >>> from infoclust import celeux_one
    >>> X, _ = celeux_one(300, p=20, random_state=0)  # 5 telling columns, then noise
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
    def fit(self, X: Table, y: None = None, *, affinity: Table | None = None) -> Self:
        """Follow the path on `X`; `affinity` is a matrix to replace the kernel or metric."""
        check_choice("model", self.model, ("linear", "mlp"))
        check_counts(hidden=self.hidden, min_features=self.min_features)
        check_amounts(keep=self.keep, growth=self.growth)
        if self.keep > 1 or self.growth <= 1:
            raise ValueError("keep must be at most 1, and growth above 1.")
        if self.dynamic and (affinity is not None or "precomputed" in (self.kernel, self.metric)):
            raise ValueError("dynamic=True cannot recompute a precomputed affinity.")
        X = self._check(X, affinity)
        groups = _number_groups(self.groups, column_names(self))

        with self._seeded() as rng:
            hidden = self.hidden if self.model == "mlp" else 0
            network = Network(X, hidden, "k-means", Start((self.n_init, self.n_clusters), rng))
            training = self._training(network, X, self._geometry(X, affinity), rng)
            self._train_and_keep_best(training, Ascent(network))
            self._follow_path(network, training, groups)
            self._number_clusters(network, X)
        warn_of_repeats(X, self.n_clusters_, self.n_clusters)
        return self

    @keeping_settings()
    def transform(self, X: Table) -> Table:
        """Return the selected columns of `X`."""
        return super().transform(X)

    def _follow_path(self, network: Network, whole: Training, groups: Ints) -> None:
        """Record the path, and leave the network at the chosen step."""
        optimizer = ProximalAscent(network, torch.tensor(groups, device=network.weight.device))
        training, unit = copy.copy(whole), whole.geometry.unit
        steps: list[tuple[float, int, float]] = []
        state: dict[str, torch.Tensor] = {}
        lengths, chosen = [], 0
        while True:
            lengths.append(optimizer.weight.norm(dim=0).cpu().numpy())
            left, value = int(np.count_nonzero(lengths[-1])), whole.evaluate()[0].item()
            steps.append((unit * optimizer.strength, left, value))
            if not state or (0 < left < steps[chosen][1] and value >= self.keep * steps[0][2]):
                chosen, state = len(steps) - 1, copy.deepcopy(network.state_dict())
            if left <= self.min_features or value <= 1e-6 * unit:
                break
            if self.dynamic and len(steps) > 1 and left != steps[-2][1]:
                geometry = self._geometry(whole.X[:, lengths[-1] > 0], None)
                training = self._training(network, whole.X, geometry, whole.rng)
            total = group_norms(optimizer.weight, optimizer.groups).sum().item()
            first = _FIRST_SHARE * value / unit / total
            optimizer.set_strength(self.growth * optimizer.strength or first)
            training.penalty = lambda _: optimizer.penalty()
            patience = 2 if len(steps) > 1 else 20  # the first step has far to go
            training.run(optimizer, self.max_iter, self.tol, patience)

        network.load_state_dict(state)
        self.path_ = pd.DataFrame(steps, columns=["penalty", "n_features", "objective"])
        self.path_["chosen"] = self.path_.index == chosen
        self.path_weights_ = pd.DataFrame(np.array(lengths), columns=column_names(self))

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
