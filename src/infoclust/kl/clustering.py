"""The estimator around the two solvers."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.preprocessing import normalize
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from infoclust._utils.arrays import UNASSIGNED, sample_rows
from infoclust._utils.threads import keeping_settings
from infoclust._utils.types import Floats, Ints, Matrix, MatrixLike, Seed, Sparse
from infoclust._utils.validation import (
    check_choice,
    check_enough_rows,
    check_not_texts,
    check_numeric,
    check_positive_int,
    check_seed,
    draw_seed,
    warn_if_fewer_clusters,
)
from infoclust.kl.batch import batch_run
from infoclust.kl.information import (
    cluster_joint,
    cross_entropy,
    distinctive_columns,
    mutual_information,
    row_entropies,
)
from infoclust.kl.repair import split_and_merge
from infoclust.kl.sequential import cheapest_merge, sequential_run

SOLVERS = ("sequential", "batch")

# Restarts are compared once a pass moves no more than this share; the winner then runs to the end.
_RESTART_TOLERANCE = 0.01
# More rows take more passes too. So beyond this many, restarts see a sample, and the winner stops
# at this share.
_RESTART_ROWS, _TOLERANCE = 30_000, 0.001


class KLClustering(ClusterMixin, BaseEstimator):
    """Cluster the rows of a non-negative matrix so as to keep information about its columns.

    Each row x is normalised to a distribution p(Y|x) over the columns, and has the weight p(x). The
    assignment t(x) of rows to clusters minimises the loss of mutual information::

        sum_x p(x) KL[p(Y|x) || p(Y|t(x))] = I(X;Y) - I(T;Y)

    Clusters are numbered from the largest, by `sample_weight` if that is given. A row of zeros gets
    the label -1 and has no effect on the fit.

    Parameters
    ----------
    n_clusters : int, default=8
        The number of clusters. If fewer are found, as when there are fewer distinct rows, `fit`
        warns.
    solver : {"sequential", "batch"}, default="sequential"
        The algorithm. "sequential" is the sequential information bottleneck of Slonim et al., which
        moves one row at a time and usually finds better optima. "batch" alternates between
        assignments and centroids as k-means does (Dhillon et al.).
    n_init : int, default=10
        The number of restarts. The one with the highest I(T;Y) is kept. The sequential solver
        compares them on a sample if there are over 30,000 rows. It then splits one cluster and
        merges two for as long as that raises I(T;Y) by 1%.
    max_iter : int, default=100
        The maximum number of passes over the rows in one run.
    n_jobs : int or None, default=-1
        The number of threads for the restarts; -1 uses every core. The result does not depend on
        it.
    random_state : int, Generator, RandomState or None, default=None
        The seed of the initialisations, and of the order in which rows are visited.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        The cluster of each row, or -1.
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
        The distribution p(y|t) of each cluster.
    cluster_weights_ : ndarray of shape (n_clusters,)
        The probability p(t) of each cluster.
    information_ : float
        The mutual information I(T;Y), in nats.
    divergences_ : ndarray of shape (n_samples,)
        The KL divergence from each row to its cluster's centre. It is 0 for a row of zeros.
    n_clusters_ : int
        The number of clusters found.
    n_iter_ : int
        The number of passes made by the run that was kept.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names. It exists only if `X` had column names that are all strings.

    References
    ----------
    N. Slonim, N. Friedman and N. Tishby, "Unsupervised document classification using sequential
    information maximization", SIGIR, 2002. https://doi.org/10.1145/564376.564401

    I. Dhillon, S. Mallela and R. Kumar, "A divisive information-theoretic feature clustering
    algorithm for text classification", JMLR, 2003. https://www.jmlr.org/papers/v3/dhillon03a.html

    Examples
    --------
    >>> counts = [[4, 1, 0, 0], [3, 2, 0, 0], [5, 1, 0, 0], [0, 0, 2, 3], [0, 0, 1, 4]]
    >>> model = KLClustering(2, random_state=0).fit(counts)
    >>> model.labels_.tolist()
    [0, 0, 0, 1, 1]
    >>> model.top_words(["cat", "purr", "bank", "share"], n=1)
    [['cat'], ['share']]
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        solver: str = "sequential",
        n_init: int = 10,
        max_iter: int = 100,
        n_jobs: int | None = -1,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.solver = solver
        self.n_init = n_init
        self.max_iter = max_iter
        self.n_jobs = n_jobs
        self.random_state = random_state

    @keeping_settings()
    def fit(self, X: MatrixLike, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of a matrix of counts.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            Non-negative values, such as the word counts from `WordCounter`.
        y : None, default=None
            Ignored. It is there so that the estimator fits into pipelines.
        sample_weight : array-like of shape (n_samples,), default=None
            Non-negative weights, which are normalised to give p(x). None weighs all rows equally.

        Returns
        -------
        Self
            The fitted estimator.
        """
        self.check_parameters()
        rows = self._distributions(X, reset=True)
        check_enough_rows(rows.shape[0], self.n_clusters)
        weights = _check_weights(sample_weight, rows.shape[0])
        distinct, masses = _merge_repeats(rows, weights)
        k = min(self.n_clusters, len(distinct))

        table, self.n_iter_ = self._best_run(_scale_rows(rows[distinct], masses), k)
        self._new_row_mass = masses.min()

        # Take the labels from the rule that `predict` uses, even if the run was cut short.
        labels = self._assign(rows, table)
        sizes = np.bincount(labels[distinct], masses, minlength=k)
        order = np.argsort(-sizes.round(12), kind="stable")[: np.count_nonzero(sizes)]
        self.n_clusters_ = len(order)
        self.cluster_weights_ = table[order].sum(1)
        self.cluster_centers_ = table[order] / self.cluster_weights_[:, None]
        self.labels_ = self._predict(rows)
        shares = np.zeros(len(labels))
        shares[distinct] = masses
        labels = self.labels_.clip(0)  # an unassigned row has no share, so any cluster will do
        self.information_ = mutual_information(cluster_joint(rows, labels, k, shares))

        costs = cross_entropy(rows, self.cluster_centers_)[np.arange(len(labels)), labels]
        self.divergences_ = np.maximum(costs - row_entropies(rows), 0)
        self._distinct = np.sort(distinct)
        cause = f"the data has {len(distinct)} distinct, non-empty rows"
        warn_if_fewer_clusters(self.n_clusters_, self.n_clusters, cause)
        return self

    @keeping_settings()
    def predict(self, X: MatrixLike) -> Ints:
        """Assign new rows to the fitted clusters, each independently of the others.

        The batch solver takes the nearest centre in KL divergence. The sequential solver takes the
        cluster with which a merge loses least information, giving the new row the smallest weight
        that a row had in `fit`.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            Counts over the same columns as in `fit`.

        Returns
        -------
        ndarray of shape (n_samples,)
            The cluster of each row. It is -1 if the row has none of the words that occurred in
            `fit`.
        """
        check_is_fitted(self)
        return self._predict(self._distributions(X, reset=False))

    def top_words(self, words: Sequence[str], n: int = 10) -> list[list[str]]:
        """Return the words that best characterise each cluster.

        These add most to KL[p(Y|t) || p(Y)], so they are both frequent in the cluster and less
        frequent outside it.

        Parameters
        ----------
        words : sequence of str
            The name of each column, such as `WordCounter.words_`.
        n : int, default=10
            The maximum number of words for each cluster.

        Returns
        -------
        list of list of str
            The words of each cluster, the most characteristic first.
        """
        check_is_fitted(self)
        check_positive_int(n=n)
        if len(words) != self.n_features_in_:
            raise ValueError(f"Got {len(words)} words for {self.n_features_in_} columns.")
        table, names = self.cluster_centers_ * self.cluster_weights_[:, None], list(words)
        return [[str(names[j]) for j in columns] for columns in distinctive_columns(table, n)]

    def typical_documents(self, n: int = 3) -> list[list[int]]:
        """Return the fitted rows that are nearest to each cluster's centre, in KL divergence.

        Parameters
        ----------
        n : int, default=3
            The maximum number of rows for each cluster. Duplicate rows count once.

        Returns
        -------
        list of list of int
            The row indices for each cluster, the nearest first.
        """
        check_is_fitted(self)
        check_positive_int(n=n)
        ranked = self._distinct[np.argsort(self.divergences_[self._distinct], kind="stable")]
        return [ranked[self.labels_[ranked] == t][:n].tolist() for t in range(self.n_clusters_)]

    def check_parameters(self) -> None:
        """Raise a ValueError if a parameter is invalid, without waiting for the data."""
        check_positive_int(n_clusters=self.n_clusters, n_init=self.n_init, max_iter=self.max_iter)
        check_choice("solver", self.solver, SOLVERS)
        check_seed(self.random_state)

    def _distributions(self, X: MatrixLike, reset: bool) -> Sparse:
        """Return p(y|x) as a canonical CSR array that shares no memory with `X`."""
        check_not_texts(X, "Expected counts, got texts: use WordCounter().fit_transform(texts).")
        check_numeric(X)
        X = validate_data(
            self, X, accept_sparse="csr", dtype=np.float64, ensure_non_negative=True, reset=reset
        )
        rows = sparse.csr_array(X, copy=True) if sparse.issparse(X) else _compress(X)
        rows.sum_duplicates()
        rows.eliminate_zeros()
        return sparse.csr_array(normalize(rows, "l1", copy=False))

    def _best_run(self, joint: Sparse, k: int) -> tuple[Floats, int]:
        """Return p(t, y) and the number of passes for the best of the restarts."""
        rng, n = np.random.default_rng(draw_seed(self.random_state)), joint.shape[0]
        if self.solver == "batch":
            joint = joint.toarray() if joint.nnz == np.prod(joint.shape) else joint
            labels, steps = self._restarts(joint, k, rng)
            return cluster_joint(joint, labels, k), steps

        sample, tol = sample_rows(n, max(_RESTART_ROWS, 100 * k), rng), 0.0
        if len(sample) == n:
            labels, steps = self._restarts(joint, k, rng)
        else:
            part = joint[sample]
            found, _ = self._restarts(part / part.sum(), k, rng)
            labels, steps, tol = cheapest_merge(joint, cluster_joint(part, found, k)), 0, _TOLERANCE
            labels[sample] = found
        if steps < self.max_iter:
            labels, more = sequential_run(joint, labels, k, self.max_iter - steps, tol, rng)
            steps += more
            for _ in range(k):
                if (repaired := split_and_merge(joint, labels, k, rng)) is None:
                    break
                labels, _ = sequential_run(joint, repaired, k, self.max_iter, tol, rng)
        return cluster_joint(joint, labels, k), steps

    def _restarts(self, joint: Matrix, k: int, rng: np.random.Generator) -> tuple[Ints, int]:
        def run(rng: np.random.Generator) -> tuple[float, Ints, int]:
            if self.solver == "batch":
                labels, steps = batch_run(joint, k, self.max_iter, rng)
            else:
                # Clusters grown from random rows end better than a random partition does, which
                # tends to pack two small topics into one cluster.
                start, _ = batch_run(joint, k, 2, rng)
                labels, steps = sequential_run(
                    joint, start, k, self.max_iter, _RESTART_TOLERANCE, rng
                )
            return mutual_information(cluster_joint(joint, labels, k)), labels, steps

        # Dense products use the threads of the BLAS already.
        worth_threads = not isinstance(joint, np.ndarray) and joint.nnz * k > 50_000
        runs = Parallel(n_jobs=self.n_jobs if worth_threads else 1, prefer="threads")(
            delayed(run)(child) for child in rng.spawn(self.n_init)
        )
        _, labels, steps = max(runs, key=lambda result: round(result[0], 12))
        return labels, steps

    def _predict(self, rows: Sparse) -> Ints:
        return self._assign(rows, self.cluster_centers_ * self.cluster_weights_[:, None])

    def _assign(self, rows: Sparse, table: Floats) -> Ints:
        """Label `rows` against the clusters p(t, y), ignoring words that no cluster has."""
        if not (seen := table.any(0)).all():
            rows, table = rows[:, seen], table[:, seen]
        totals = rows.sum(1)
        labels: Ints
        if self.solver == "batch":
            labels = cross_entropy(rows, table / table.sum(1, keepdims=True)).argmin(1)
        else:
            scale = self._new_row_mass / np.where(totals > 0, totals, 1)
            scaled = sparse.csr_array((rows.data.copy(), rows.indices, rows.indptr), rows.shape)
            labels = cheapest_merge(_scale_rows(scaled, scale), table)
        return np.where(totals > 0, labels, UNASSIGNED)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags


def _check_weights(sample_weight: ArrayLike | None, n_rows: int) -> Floats:
    if sample_weight is None:
        return np.ones(n_rows)
    weights: Floats = check_array(
        sample_weight,
        ensure_2d=False,
        dtype=np.float64,
        ensure_non_negative=True,
        input_name="sample_weight",
    )
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}, expected ({n_rows},).")
    return weights


def _merge_repeats(rows: Sparse, weights: Floats) -> tuple[Ints, Floats]:
    """Return the position and the total p(x) of each distinct row that has words and weight.

    Rows are told apart, and ordered, by one fixed random projection. So repeats always share
    a cluster, and shuffling the rows does not change the result.
    """
    (usable,) = np.nonzero((np.diff(rows.indptr) > 0) & (weights > 0))
    if len(usable) == 0:
        raise ValueError("Nothing to cluster: every row is all zeros or has zero sample weight.")
    keys = rows @ np.random.default_rng(0).standard_normal(rows.shape[1])
    _, first, group = np.unique(keys[usable], return_index=True, return_inverse=True)
    masses = np.bincount(group, weights[usable])
    return usable[first], masses / masses.sum()


def _compress(X: Floats) -> Sparse:
    """Convert to CSR directly: scipy's route through coordinates takes five times the memory."""
    present = X != 0
    index = np.int32 if X.size < 2**31 else np.int64
    columns = np.broadcast_to(np.arange(X.shape[1], dtype=index), X.shape)[present]
    starts = np.r_[0, present.sum(1).cumsum()].astype(index)
    return sparse.csr_array((X[present], columns, starts), shape=X.shape)


def _scale_rows(rows: Sparse, factors: Floats) -> Sparse:
    """Multiply each row of a CSR array in place, in slices so that no second copy is made."""
    for low in range(0, len(factors), 512):
        starts = rows.indptr[low : low + 513]
        rows.data[starts[0] : starts[-1]] *= np.repeat(factors[low : low + 512], np.diff(starts))
    return rows
