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
from infoclust._utils.types import Floats, Ints, Matrix, Seed, Sparse
from infoclust._utils.validation import (
    check_choice,
    check_counts,
    check_enough_rows,
    check_seed,
    draw_seed,
    refuse_non_numbers,
    refuse_texts,
    warn_of_fewer,
)
from infoclust.kl.batch import batch_run
from infoclust.kl.information import (
    cluster_joint,
    cross_entropy,
    mutual_information,
    row_entropies,
    telling_columns,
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

    Each row is a distribution p(Y|x) with weight p(x). The clusters t minimise

        sum_x p(x) KL[p(Y|x) || p(Y|t(x))] = I(X;Y) - I(T;Y).

    Clusters are numbered from the largest (by `sample_weight`, if given). A row of zeros, or a
    new row with only unseen words, says nothing: it gets label -1 and has no effect on the fit.

    Parameters
    ----------
    n_clusters : how many clusters to make. Fewer result only if there are fewer distinct rows.
    solver : "sequential" moves one row at a time and finds better optima (Slonim, Friedman and
        Tishby 2002). "batch" alternates like k-means (Dhillon, Mallela and Kumar 2003).
    n_init : restarts; the one with the highest I(T;Y) is kept. The sequential solver compares them
        on about 30,000 rows at most, then splits one cluster and merges two while that gains 1%.
    max_iter : the most passes over the rows in one run.
    n_jobs : threads for the restarts; -1 uses every core. The result does not depend on it.
    random_state : the seed.

    Attributes
    ----------
    labels_ : (rows,) the cluster of each row, or -1.
    cluster_centers_ : (clusters, words) p(y|t).
    cluster_weights_ : (clusters,) p(t).
    information_ : I(T;Y), in nats.
    divergences_ : (rows,) KL from each row to its centre; 0 for a row of zeros.
    n_clusters_ : the number of clusters found.
    n_iter_ : passes made by the run that was kept.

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
    def fit(
        self, X: ArrayLike | Sparse, y: None = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Cluster the counts `X`, dense or sparse; `sample_weight` is p(x), uniform by default."""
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
        warn_of_fewer(self.n_clusters_, self.n_clusters, cause)
        return self

    @keeping_settings()
    def predict(self, X: ArrayLike | Sparse) -> Ints:
        """Assign new rows of counts, each on its own, by the solver's rule.

        That is the nearest centre in KL for "batch". For "sequential" it is the cheapest merge,
        the new row weighing as much as the lightest row seen in `fit`.
        """
        check_is_fitted(self)
        return self._predict(self._distributions(X, reset=False))

    def top_words(self, words: Sequence[str], n: int = 10) -> list[list[str]]:
        """Return for each cluster the `n` words that add most to KL[p(Y|t) || p(Y)].

        Such a word is both frequent in the cluster and rarer outside it. `words` names the columns.
        """
        check_is_fitted(self)
        check_counts(n=n)
        if len(words) != self.n_features_in_:
            raise ValueError(f"Got {len(words)} words for {self.n_features_in_} columns.")
        table, names = self.cluster_centers_ * self.cluster_weights_[:, None], list(words)
        return [[str(names[j]) for j in columns] for columns in telling_columns(table, n)]

    def typical_documents(self, n: int = 3) -> list[list[int]]:
        """Return for each cluster the positions of the `n` distinct rows nearest its centre."""
        check_is_fitted(self)
        check_counts(n=n)
        ranked = self._distinct[np.argsort(self.divergences_[self._distinct], kind="stable")]
        return [ranked[self.labels_[ranked] == t][:n].tolist() for t in range(self.n_clusters_)]

    def check_parameters(self) -> None:
        """Refuse invalid settings; a caller can do this before it prepares costly input."""
        check_counts(n_clusters=self.n_clusters, n_init=self.n_init, max_iter=self.max_iter)
        check_choice("solver", self.solver, SOLVERS)
        check_seed(self.random_state)

    def _distributions(self, X: ArrayLike | Sparse, reset: bool) -> Sparse:
        """Return p(y|x) as a canonical CSR array that shares no memory with `X`."""
        refuse_texts(X, "Expected counts, got texts: use WordCounter().fit_transform(texts).")
        refuse_non_numbers(X)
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
                if (mended := split_and_merge(joint, labels, k, rng)) is None:
                    break
                labels, _ = sequential_run(joint, mended, k, self.max_iter, tol, rng)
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
