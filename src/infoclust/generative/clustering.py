"""The estimator: scores, then importance weights, then the KL solver."""

from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin, clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from infoclust._utils.arrays import positions, rename
from infoclust._utils.threads import ignoring, keeping_settings
from infoclust._utils.types import Bools, Floats, Ints, Seed
from infoclust._utils.validation import (
    check_choice,
    check_counts,
    check_enough_rows,
    check_texts,
    draw_seed,
    refuse_non_numbers,
)
from infoclust.generative.weights import clip_limits, importance_weights, log_proposal, query_focus
from infoclust.kl.clustering import KLClustering
from infoclust.text.cleaning import has_content
from infoclust.text.tokens import varied


class GenerativeClustering(ClusterMixin, BaseEstimator):
    """Cluster documents by the texts that a language model would write from them.

    This is KL clustering of the distributions p(Y|x) over all texts, with the divergence
    estimated on sampled queries y_j (Du and Tanaka-Ishii, AAAI 2025):

        W[x, j] = (p(y_j|x) / phi_j)^alpha,    d(x, t) = mean_j W[x, j] log(p(y_j|x) / c[t, j]).

    Clusters are numbered from the largest. A blank document or a stock non-answer gets label -1,
    and has no effect on the fit. The paper's settings are
    `alpha=0.25, solver="batch", weighting="mass", focus=False`.

    Parameters
    ----------
    n_clusters : how many clusters to make. Fewer result only if there are fewer distinct documents.
    alpha : in (0, 1]. Lower values flatten the weights, trading variance for bias. The default
        suits the default scorer's short queries; longer ones need less.
    scorer : a `QueryScorer`, which is cloned and fitted; None for the default one; or
        "precomputed", to pass (documents, queries) log-probabilities in place of texts.
    clip : cap each query's log-probabilities this many standard deviations above their mean;
        None does not.
    proposal : phi_j is the power mean of p(y_j|x) of order 2 alpha ("optimal") or 1 ("mean").
    weighting : p(x) is the same for all documents ("uniform") or the sum of their W ("mass").
    focus : cluster once, scale each query by the share of its information that those clusters
        keep, and cluster again. This mutes queries that describe single documents.
    solver, n_init, max_iter : as in `KLClustering`.
    random_state : the seed, also for a scorer that has none of its own.

    Attributes
    ----------
    labels_ : (documents,) the cluster of each document.
    log_probs_ : (documents, queries) the scores. Refit on them, as "precomputed", in a moment.
    embedding_ : (documents, queries) W for the fitted documents.
    queries_ : the name of each column.
    focus_ : (queries,) the factor on each column of W when it is clustered; 1 without `focus`.
    cluster_centers_ : (clusters, queries) c, each row summing to 1.
    information_ : I(T;Y) over the sampled queries, in nats.
    scorer_ : the fitted scorer, or None.
    n_clusters_, n_iter_ : as in `KLClustering`.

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
        scorer: Any = None,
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
    def fit(self, texts: Iterable[str] | Floats, y: None = None) -> Self:
        """Score and cluster `texts`."""
        solver = self._checked_solver()
        self.scorer_ = self._new_scorer()
        if self.scorer_ is not None:
            texts = check_texts(texts)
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
        return self._weights(self.log_probs_, self._has_text)

    @keeping_settings()
    def embed(self, texts: Iterable[str] | Floats) -> Floats:
        """Return W for new documents: column j says how well `queries_[j]` suits each one.

        The clipping and the proposal are those of `fit`. A blank document's row is zero.
        """
        check_is_fitted(self, "labels_")
        return self._weights(*self._scores(texts, reset=False))

    @keeping_settings()
    def predict(self, texts: Iterable[str] | Floats) -> Ints:
        """Assign new documents, each on its own."""
        weights = self.embed(texts) * self.focus_
        return self._renumber(self._solver.predict(weights))

    def top_queries(self, n: int = 10, queries: Sequence[str] | None = None) -> list[list[str]]:
        """Return for each cluster `n` of the queries that set it apart most.

        Among the most telling, those are preferred that have a real word and repeat none of an
        earlier one's. `queries` names the columns of precomputed scores.
        """
        check_is_fitted(self, "labels_")
        check_counts(n=n)
        ranked = self._solver.top_words(self.queries_ if queries is None else queries, 8 * n)
        return [varied(ranked[t], n) for t in self._order]

    def typical_documents(self, n: int = 3) -> list[list[int]]:
        """Return for each cluster the positions of its `n` most central distinct documents."""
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
        """Refuse bad settings now, before minutes go into scoring."""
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

    def _new_scorer(self) -> Any:
        if isinstance(self.scorer, str):
            check_choice("scorer, if it is a string,", self.scorer, ["precomputed"])
            return None
        from infoclust.generative.scorer import QueryScorer  # deferred: torch is slow to import

        scorer = QueryScorer() if self.scorer is None else clone(self.scorer)
        if self.random_state is not None and getattr(scorer, "random_state", 0) is None:
            scorer.set_params(random_state=draw_seed(self.random_state))
        return scorer

    def _scores(self, texts: Any, reset: bool) -> tuple[Floats, Bools]:
        """Return the log-probabilities, and which rows are not blank."""
        if self.scorer_ is not None:
            texts = check_texts(texts)
            return self.scorer_.transform(texts), np.array(list(map(has_content, texts)), bool)
        refuse_non_numbers(texts)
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
