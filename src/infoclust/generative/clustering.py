"""The estimator: scores, then importance weights, then the KL solver."""

from collections.abc import Iterable, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Self, cast

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin, clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from infoclust._utils.arrays import positions, rename
from infoclust._utils.threads import ignoring, keeping_settings
from infoclust._utils.types import Bools, Floats, Ints, MatrixLike, Seed
from infoclust._utils.validation import (
    check_choice,
    check_enough_rows,
    check_numeric,
    check_positive_int,
    check_texts,
    draw_seed,
)
from infoclust.generative.weights import clip_limits, importance_weights, log_proposal, query_focus
from infoclust.kl.clustering import KLClustering
from infoclust.text.cleaning import has_content
from infoclust.text.tokens import varied

if TYPE_CHECKING:
    from infoclust.generative.scorer import QueryScorer


class GenerativeClustering(ClusterMixin, BaseEstimator):
    """Cluster documents by the texts that a language model would generate from them.

    This is KL clustering of the distributions p(Y|x) over all possible texts. The divergence is
    estimated by regularised importance sampling, on queries y_j with the proposal phi::

        W[x, j] = (p(y_j|x) / phi_j) ** alpha
        d(x, t) = mean_j W[x, j] * log(p(y_j|x) / c[t, j])

    Here c[t] is the centre of cluster t. Clusters are numbered from the largest. A blank document,
    or a placeholder such as "n/a", gets the label -1 and has no effect on the fit.

    Parameters
    ----------
    n_clusters : int, default=8
        The number of clusters. If fewer are found, as when there are fewer distinct documents,
        `fit` warns.
    alpha : float, default=0.5
        The exponent of the importance weights, in (0, 1]. Lower values reduce their variance and
        add bias. The default suits the default scorer's short queries; longer ones need less.
    scorer : QueryScorer, "precomputed" or None, default=None
        The source of the log-probabilities. A scorer is cloned and fitted, and None stands for
        `QueryScorer()`. With "precomputed", every method takes a matrix of log-probabilities in
        place of texts.
    clip : float or None, default=5.0
        Each query's log-probabilities are capped at this many standard deviations above their mean.
        None does not clip.
    proposal : {"optimal", "mean"}, default="optimal"
        The proposal phi_j is the power mean of p(y_j|x) over the documents, of order `2 * alpha`
        for "optimal" and of order 1 for "mean".
    weighting : {"uniform", "mass"}, default="uniform"
        Whether the weight p(x) is equal for all documents, or proportional to their row sums of W.
    focus : bool, default=True
        Whether to cluster twice. Before the second run, each query is scaled by the fraction of its
        information that the first clusters keep, which down-weights queries that describe single
        documents.
    solver : {"sequential", "batch"}, default="sequential"
        The solver of `KLClustering`.
    n_init : int, default=10
        The number of restarts of the solver.
    max_iter : int, default=100
        The maximum number of passes over the documents in one run.
    random_state : int, Generator, RandomState or None, default=None
        The seed of the solver, and of a scorer that has none of its own.

    Attributes
    ----------
    labels_ : ndarray of shape (n_documents,)
        The cluster of each document, or -1.
    log_probs_ : ndarray of shape (n_documents, n_queries)
        The scores log p(y_j|x). Pass them to a model with `scorer="precomputed"` to try other
        settings without scoring again.
    queries_ : list of str
        The query of each column. For precomputed scores these are the column names, or else "query
        0", "query 1" and so on.
    focus_ : ndarray of shape (n_queries,)
        The factor on each column of W when it is clustered. It is 1 without `focus`.
    cluster_centers_ : ndarray of shape (n_clusters, n_queries)
        The centres c. Each row sums to 1.
    information_ : float
        The mutual information I(T;Y) over the sampled queries, in nats.
    scorer_ : QueryScorer or None
        The fitted scorer. It is None for precomputed scores.
    n_clusters_ : int
        The number of clusters found.
    n_iter_ : int
        The number of passes made by the run that was kept.

    Notes
    -----
    The defaults are tuned for a small language model. The paper's settings are `alpha=0.25,
    solver="batch", weighting="mass", focus=False`.

    References
    ----------
    X. Du and K. Tanaka-Ishii, "Information-theoretic generative clustering of documents", AAAI,
    2025. https://arxiv.org/abs/2412.13534

    Examples
    --------
    >>> log_probs = [[-1, -9, -8], [-2, -8, -9], [-1, -8, -8], [-9, -1, -2], [-8, -2, -1]]
    >>> GenerativeClustering(2, scorer="precomputed").fit_predict(log_probs).tolist()
    [0, 0, 0, 1, 1]
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        alpha: float = 0.5,
        scorer: "QueryScorer | str | None" = None,
        clip: float | None = 5.0,
        proposal: str = "optimal",
        weighting: str = "uniform",
        focus: bool = True,
        solver: str = "sequential",
        n_init: int = 10,
        max_iter: int = 100,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.alpha = alpha
        self.scorer = scorer
        self.clip = clip
        self.proposal = proposal
        self.weighting = weighting
        self.focus = focus
        self.solver = solver
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state

    @keeping_settings()
    def fit(self, texts: Iterable[str] | MatrixLike, y: None = None) -> Self:
        """Score the documents with the language model, and cluster them.

        Parameters
        ----------
        texts : iterable of str, or array-like of shape (n_documents, n_queries)
            The documents, or their log-probabilities if `scorer` is "precomputed".
        y : None, default=None
            Ignored. It is there so that the estimator fits into pipelines.

        Returns
        -------
        Self
            The fitted estimator.
        """
        solver = self._checked_solver()
        self.scorer_ = self._new_scorer()
        if self.scorer_ is not None:
            texts = check_texts(cast(Iterable[str], texts))
            check_enough_rows(len(texts), self.n_clusters)
            self.scorer_.fit([text if has_content(text) else "" for text in texts])
        self.log_probs_, self._has_text = self._scores(texts, reset=True)
        if self.scorer_ is not None:
            self.queries_ = list(self.scorer_.get_feature_names_out())
        else:
            numbered = (f"query {j}" for j in range(self.n_features_in_))
            self.queries_ = list(getattr(self, "feature_names_in_", numbered))

        self._fit_weights(self.log_probs_[self._has_text].astype(np.float64))
        self._solver = self._cluster(self.embedding_, solver)

        # The solver numbers clusters by weight; here they are numbered by their documents.
        self._order = np.argsort(-np.bincount(solver.labels_[self._has_text]), kind="stable")
        self.labels_ = self._renumber(solver.labels_)
        self.cluster_centers_ = solver.cluster_centers_[self._order]
        self.information_ = solver.information_
        self.n_clusters_, self.n_iter_ = solver.n_clusters_, solver.n_iter_
        return self

    @property
    def embedding_(self) -> Floats:
        """The importance weights W of the fitted documents, of shape (n_documents, n_queries)."""
        return self._weights(self.log_probs_, self._has_text)

    @keeping_settings()
    def embed(self, texts: Iterable[str] | MatrixLike) -> Floats:
        """Return the importance weights W of new documents, under the fitted proposal.

        Parameters
        ----------
        texts : iterable of str, or array-like of shape (n_documents, n_queries)
            The documents, or their log-probabilities if `scorer` is "precomputed".

        Returns
        -------
        ndarray of shape (n_documents, n_queries)
            Column j measures how well `queries_[j]` suits each document. The row of a blank
            document is zero.
        """
        check_is_fitted(self, "labels_")
        return self._weights(*self._scores(texts, reset=False))

    @keeping_settings()
    def predict(self, texts: Iterable[str] | MatrixLike) -> Ints:
        """Assign new documents to the fitted clusters, each independently of the others.

        Parameters
        ----------
        texts : iterable of str, or array-like of shape (n_documents, n_queries)
            The documents, or their log-probabilities if `scorer` is "precomputed".

        Returns
        -------
        ndarray of shape (n_documents,)
            The cluster of each document, or -1 for a blank one.
        """
        weights = self.embed(texts) * self.focus_
        return self._renumber(self._solver.predict(weights))

    def top_queries(self, n: int = 10, queries: Sequence[str] | None = None) -> list[list[str]]:
        """Return the queries that best characterise each cluster.

        They are ranked as in `KLClustering.top_words`. Among the highest, a query is preferred if
        it has a content word and shares none with an earlier query.

        Parameters
        ----------
        n : int, default=10
            The maximum number of queries for each cluster.
        queries : sequence of str, default=None
            The names of the columns, for precomputed scores. None takes `queries_`.

        Returns
        -------
        list of list of str
            The queries of each cluster.
        """
        check_is_fitted(self, "labels_")
        check_positive_int(n=n)
        ranked = self._solver.top_words(self.queries_ if queries is None else queries, 8 * n)
        return [varied(ranked[t], n) for t in self._order]

    def typical_documents(self, n: int = 3) -> list[list[int]]:
        """Return the fitted documents that are nearest to each cluster's centre.

        Parameters
        ----------
        n : int, default=3
            The maximum number of documents for each cluster. Duplicates count once.

        Returns
        -------
        list of list of int
            The indices of the documents for each cluster, the nearest first.
        """
        check_is_fitted(self, "labels_")
        typical = self._solver.typical_documents(n)
        return [typical[t] for t in self._order]

    def _cluster(self, weights: Floats, solver: KLClustering) -> KLClustering:
        """Fit `solver` to W, which is overwritten, and set `focus_`."""
        masses = weights.sum(1)
        shares = masses if self.weighting == "mass" else self._has_text.astype(float)
        self.focus_: Floats = np.ones(weights.shape[1])
        if self.focus:
            with ignoring(ConvergenceWarning):  # the second fit will warn
                rough = clone(solver).set_params(n_init=min(self.n_init, 3))
                rough.fit(weights, sample_weight=shares)
            joint = weights * (shares / shares.sum() / np.where(masses > 0, masses, 1))[:, None]
            self.focus_ = query_focus(joint, rough.cluster_centers_, rough.cluster_weights_)
            del joint
            weights *= self.focus_
        return solver.fit(weights, sample_weight=shares)

    def _checked_solver(self) -> KLClustering:
        """Validate the parameters before the slow scoring starts, and return the solver."""
        if not isinstance(self.alpha, Real) or not 0 < self.alpha <= 1:
            raise ValueError(f"alpha must be above 0 and at most 1, got {self.alpha!r}.")
        if self.clip is not None and not (isinstance(self.clip, Real) and 0 < self.clip < np.inf):
            raise ValueError(f"clip must be a positive number or None, got {self.clip!r}.")
        check_choice("proposal", self.proposal, ("optimal", "mean"))
        check_choice("weighting", self.weighting, ("uniform", "mass"))
        solver = KLClustering(
            self.n_clusters,
            solver=self.solver,
            n_init=self.n_init,
            max_iter=self.max_iter,
            random_state=self.random_state,
        )
        solver.check_parameters()
        return solver

    def _new_scorer(self) -> "QueryScorer | None":
        if isinstance(self.scorer, str):
            check_choice("scorer, if it is a string,", self.scorer, ["precomputed"])
            return None
        from infoclust.generative.scorer import QueryScorer  # deferred: torch is slow to import

        scorer = QueryScorer() if self.scorer is None else clone(self.scorer)
        if self.random_state is not None and getattr(scorer, "random_state", 0) is None:
            scorer.set_params(random_state=draw_seed(self.random_state))
        return scorer

    def _scores(self, texts: Iterable[str] | MatrixLike, reset: bool) -> tuple[Floats, Bools]:
        """Return the log-probabilities, and which rows are not blank."""
        if self.scorer_ is not None:
            texts = check_texts(cast(Iterable[str], texts))
            return self.scorer_.transform(texts), np.array(list(map(has_content, texts)), bool)
        check_numeric(texts)
        scores = validate_data(self, texts, dtype=[np.float64, np.float32], reset=reset, copy=reset)
        if reset and scores.min() >= 0:
            raise ValueError("Expected log-probabilities, but none of these scores is negative.")
        return scores, np.ones(len(scores), dtype=bool)

    def _fit_weights(self, log_probs: Floats) -> None:
        """Set the clipping limits and the proposal from `log_probs`, which is overwritten."""
        self._limits = clip_limits(log_probs, self.clip)
        power = 2 * self.alpha if self.proposal == "optimal" else 1
        self._log_phi = log_proposal(np.minimum(log_probs, self._limits, out=log_probs), power)

    def _weights(self, log_probs: Floats, has_text: Bools) -> Floats:
        weights = importance_weights(np.minimum(log_probs, self._limits), self._log_phi, self.alpha)
        weights[~has_text] = 0
        return weights

    def _renumber(self, labels: Ints) -> Ints:
        return rename(labels, positions(self._order, len(self._order)))
