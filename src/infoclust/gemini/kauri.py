"""A decision tree that clusters, grown greedily on the kernel k-means objective."""

from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from infoclust._utils.threads import keeping_settings
from infoclust._utils.types import Ints, Matrix, MatrixLike, Seed
from infoclust._utils.validation import check_enough_rows, check_positive_int, draw_seed
from infoclust.gemini.affinity import (
    Affinity,
    Pairwise,
    Params,
    kernel_function,
    precomputed_gram,
)
from infoclust.gemini.columns import warn_of_outliers
from infoclust.gemini.kauri_growth import Growth
from infoclust.gemini.rows import check_rows, column_names, warn_of_repeats

_SMALL_GAIN = 1e-3


@dataclass(eq=False, repr=False)
class KauriTree(ClusterMixin, BaseEstimator):
    """Cluster with a decision tree that is grown greedily on the kernel k-means objective.

    Let S(C) be the sum of the kernel over all pairs of samples in the cluster C. The tree makes the
    best split first, so as to::

        maximise  sum_k S(C_k) / size(C_k)

    This form of kernel k-means needs no centroids. Several leaves may share a cluster. Time is
    quadratic in the number of samples, except under the linear kernel on dense data. The whole Gram
    matrix is never stored, unless you pass it.

    Parameters
    ----------
    n_clusters : int, default=8
        The maximum number of clusters.
    max_leaves : int, default=None
        The maximum number of leaves. With None, once there are `n_clusters` clusters, the tree
        stops growing when a split would add less than 0.1% to the gain so far.
    max_depth : int, default=None
        The maximum depth of the tree. None sets no limit.
    min_samples_leaf : int, default=1
        The minimum number of training samples in a leaf.
    max_features : int, default=None
        The number of features that each leaf draws at random as candidates for its split. None
        considers them all.
    kernel : str or callable, default="linear"
        The name of a scikit-learn kernel, or a function from two arrays of samples to the matrix
        between them. With "precomputed", pass the Gram matrix to `fit` as `affinity`.
    kernel_params : dict, default=None
        Keyword arguments for the kernel. If `gamma` is not given, it is scaled to the spread of the
        data.
    random_state : int, Generator, RandomState or None, default=None
        The seed of the draws for `max_features`. Nothing else is random.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        The cluster of each sample. Clusters are numbered from the largest.
    n_clusters_ : int
        The number of clusters found.
    n_leaves_ : int
        The number of leaves.
    tree_ : Tree
        The fitted tree. `rules` returns it as text, and `plots.plot_tree` draws it.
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
    kernel_params: Params = None
    random_state: Seed = None

    @keeping_settings()
    def fit(self, X: MatrixLike, y: None = None, *, affinity: MatrixLike | None = None) -> Self:
        """Grow the tree.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The samples. The tree's thresholds are on these features.
        y : None, default=None
            Ignored. It is there so that the estimator fits into pipelines.
        affinity : array-like or sparse matrix of shape (n_samples, n_samples), default=None
            A symmetric Gram matrix to use in place of the kernel.

        Returns
        -------
        Self
            The fitted estimator.
        """
        limits = {name: getattr(self, name) for name in ("max_leaves", "max_depth", "max_features")}
        check_positive_int(**{name: limit for name, limit in limits.items() if limit is not None})
        check_positive_int(n_clusters=self.n_clusters, min_samples_leaf=self.min_samples_leaf)
        X = check_rows(self, X, reset=True)
        check_enough_rows(X.shape[0], self.n_clusters)
        warn_of_outliers(X, column_names(self))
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
    def predict(self, X: MatrixLike) -> Ints:
        """Return the cluster of the leaf that each sample reaches.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The samples, with the same features as in `fit`.

        Returns
        -------
        ndarray of shape (n_samples,)
            The cluster labels.
        """
        check_is_fitted(self)
        return self.tree_.predict(check_rows(self, X, reset=False))

    @keeping_settings()
    def score(self, X: MatrixLike, y: None = None, *, affinity: MatrixLike | None = None) -> float:
        """Return the kernel k-means objective of the predicted clusters.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The samples, with the same features as in `fit`.
        y : None, default=None
            Ignored. It is there so that the estimator fits into pipelines.
        affinity : array-like or sparse matrix of shape (n_samples, n_samples), default=None
            The Gram matrix of these samples. It is required if `fit` used one.

        Returns
        -------
        float
            The sum over the clusters C of S(C) / size(C). Higher is better.
        """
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
        """Return the tree as text.

        Returns
        -------
        str
            One indented line for each branch. The thresholds are exactly those that `predict` uses.
        """
        check_is_fitted(self)
        return str(self.tree_)

    def _gram(self, X: Matrix, affinity: MatrixLike | None) -> Affinity | None:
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
