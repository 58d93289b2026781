"""A decision tree that clusters, grown greedily on the kernel k-means objective."""

from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from infoclust._utils.threads import keeping_settings
from infoclust._utils.types import Ints, Matrix, Seed
from infoclust._utils.validation import check_counts, check_enough_rows, draw_seed
from infoclust.gemini.affinity import (
    Affinity,
    Pairwise,
    Settings,
    kernel_function,
    precomputed_gram,
)
from infoclust.gemini.columns import warn_of_wild_values
from infoclust.gemini.kauri_growth import Growth
from infoclust.gemini.rows import Table, check_rows, column_names, warn_of_repeats

_SMALL_GAIN = 1e-3


@dataclass(eq=False, repr=False)
class KauriTree(ClusterMixin, BaseEstimator):
    """Grow a tree of thresholds, best split first, to maximise sum_k S(C_k) / |C_k|.

    S(C) is the sum of the kernel over all pairs in cluster C, so this is the objective of kernel
    k-means, and needs no centres (Ohl, Mattei, Leclercq, Droit and Precioso 2024). Several leaves
    may share a cluster. Time grows with the square of the rows, except under the linear kernel on
    dense data; memory does not.

    Parameters
    ----------
    n_clusters : the most clusters to make.
    max_leaves : the most leaves. With None, once the clusters are made, growth ends when a split
        would add less than 0.1% to what the earlier ones gained.
    max_depth : the most questions in one rule.
    min_samples_leaf : the fewest training rows in a leaf.
    max_features : how many features each leaf draws at random to choose from; all by default.
    kernel, kernel_params : as in `GeminiClustering`.
    random_state : the seed of those draws. Nothing else is random.

    Attributes
    ----------
    labels_ : (rows,) the cluster of each row, numbered from the largest.
    n_clusters_, n_leaves_ : how many were made.
    tree_ : the tree; `rules()` prints it and `plots.plot_tree` draws it.

    Examples
    --------
    >>> print(KauriTree(2).fit([[0, 5], [1, 4], [1, 6], [8, 5], [9, 5]]).rules())
    x0 <= 4: cluster 0 (3 rows)
    x0 > 4: cluster 1 (2 rows)
    """

    n_clusters: int = 8
    _: KW_ONLY
    max_leaves: int | None = None
    max_depth: int | None = None
    min_samples_leaf: int = 1
    max_features: int | None = None
    kernel: str | Pairwise = "linear"
    kernel_params: Settings = None
    random_state: Seed = None

    @keeping_settings()
    def fit(self, X: Table, y: None = None, *, affinity: Table | None = None) -> Self:
        """Grow the tree on `X`, dense or sparse. `affinity` is a Gram matrix, if you have one."""
        limits = {name: getattr(self, name) for name in ("max_leaves", "max_depth", "max_features")}
        check_counts(**{name: limit for name, limit in limits.items() if limit is not None})
        check_counts(n_clusters=self.n_clusters, min_samples_leaf=self.min_samples_leaf)
        X = check_rows(self, X, reset=True)
        check_enough_rows(X.shape[0], self.n_clusters)
        warn_of_wild_values(X, column_names(self))
        self._needs_affinity = affinity is not None or self.kernel == "precomputed"
        if not self._needs_affinity:
            self._kernel = kernel_function(self.kernel, self.kernel_params, X)
        growth = Growth(
            X,
            self._gram(X, affinity),
            column_names(self),
            self.min_samples_leaf,
            self.max_features or X.shape[1],
            np.random.default_rng(draw_seed(self.random_state)),
        )

        gained, rounding = 0.0, 1e-11 * abs(growth.clusters()[0].item()) / X.shape[0]
        while len(growth.leaves) < (self.max_leaves or np.inf):
            gain, how = growth.best_split(self.n_clusters, self.max_depth or np.inf)
            is_complete = self.max_leaves is None and growth.labels.max() + 1 == self.n_clusters
            if gain <= rounding + gained * (_SMALL_GAIN if is_complete else 1e-13):
                break
            growth.split(*how)
            gained += gain
        self.tree_, self.n_leaves_ = growth.tree, len(growth.leaves)
        self.labels_ = self.tree_.number_clusters(X)
        self.n_clusters_ = int(self.labels_.max()) + 1
        warn_of_repeats(X, self.n_clusters_, self.n_clusters)
        return self

    @keeping_settings()
    def predict(self, X: Table) -> Ints:
        """Return the cluster that the rules give each row."""
        check_is_fitted(self)
        return self.tree_.predict(check_rows(self, X, reset=False))

    @keeping_settings()
    def score(self, X: Table, y: None = None, *, affinity: Table | None = None) -> float:
        """Return sum_k S(C_k) / |C_k| for the clusters of the rows of `X`."""
        check_is_fitted(self)
        X = check_rows(self, X, reset=False)
        labels, gram = self.tree_.predict(X), self._gram(X, affinity)
        members = (labels == np.unique(labels)[:, None]).astype(float)
        if gram is None or (affinity is None and self.kernel == "linear"):
            sums = np.square(members @ X).sum(1)
        else:
            sums = (gram.times(members, np.arange(len(labels))) * members).sum(1)
        return float((sums / members.sum(1)).sum())

    def rules(self) -> str:
        """Return the tree as indented text. The thresholds shown are the exact ones."""
        check_is_fitted(self)
        return str(self.tree_)

    def _gram(self, X: Matrix, affinity: Table | None) -> Affinity | None:
        if affinity is not None:
            return precomputed_gram(affinity, X.shape[0])
        if self._needs_affinity:
            raise ValueError("Pass the Gram matrix beside the features: affinity=matrix.")
        is_plain = self.kernel == "linear" and not sparse.issparse(X)
        return None if is_plain else Affinity(X, self._kernel)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
