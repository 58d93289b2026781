"""The estimator behind `cluster_documents(method="best")`."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import gen_batches
from sklearn.utils.validation import check_is_fitted

from infoclust._utils.arrays import by_size, number_by_size, positions, sample_rows
from infoclust._utils.k_means import k_means
from infoclust._utils.threads import ignoring, in_threads, keeping_settings, one_blas_thread
from infoclust._utils.types import Floats, Ints, Seed, Sparse
from infoclust._utils.validation import (
    check_enough_rows,
    check_texts,
    draw_seed,
    warn_if_fewer_clusters,
)
from infoclust.consensus.agreement import reliability, trusted
from infoclust.documents.cluster_count import check_n_clusters, choose_n_clusters
from infoclust.documents.graph import Graph, WardStarts
from infoclust.documents.refinement import Classifier, refine
from infoclust.kl.clustering import KLClustering
from infoclust.kl.information import mutual_information
from infoclust.text.corpus import Corpus
from infoclust.text.embedders import EmbedderChoice, check_embeddings, may_not_read
from infoclust.text.language import StopWords

MAX_FITTED = 15_000  # documents; the others are assigned as new ones are, which keeps time linear
_LEAST_RELIABILITY = 1 / 3  # of that of KL clustering
_WARD_ROWS = 4000
_MOST_FOR_K_MEANS = 40  # clusters; with more, its starts take long and Ward's is better anyway
_FEWEST_NEIGHBORS, _MOST_NEIGHBORS = 8, 30


@dataclass(eq=False, repr=False)
class NeighborClustering(ClusterMixin, BaseEstimator):
    """Cluster documents by their sentence embeddings, their nearest neighbours and their words.

    This is the default method of `cluster_documents`. It has five steps:

    1. Build the nearest-neighbour graph of the sentence embeddings.
    2. Concatenate each embedding with the document's LSA vector, shrink the directions in which
       neighbours differ, and average the result over the graph.
    3. Make initial clusterings with Ward's method and, for up to 40 clusters, with k-means.
    4. Refine each by expectation-maximisation, with linear discriminant analysis on the features
       and naive Bayes on the words.
    5. Keep the run with the highest mutual information between the clusters of neighbours.

    For a language on which the multilingual model was not trained, the words alone are used if they
    give far more reliable clusters. Duplicate documents count once. A blank document, or a
    placeholder such as "n/a", gets the label -1 and has no effect on the fit. The model is fitted
    on a sample if there are over 15,000 documents. It stores their embeddings, but no text.

    Parameters
    ----------
    n_clusters : int or "auto", default="auto"
        The number of clusters. "auto" chooses it as `suggest_n_clusters` does.
    embedder : str, Path or object, default=None
        The name or folder of a sentence model, or an object with an `encode` or `transform` method.
        None takes an English or a multilingual model, according to the languages of the texts.
    stop_words : {"auto", "english"}, list of str or None, default="auto"
        The words to ignore. "auto" detects the languages of the texts and takes their stop words,
        "english" takes those of English, and None ignores no word.
    cache_dir : str or Path, default=None
        A folder in which embeddings are cached, so that an interrupted run resumes.
    random_state : int, Generator, RandomState or None, default=0
        The seed of the LSA, of k-means, and of the samples that large corpora need.

    Attributes
    ----------
    labels_ : ndarray of shape (n_documents,)
        The cluster of each document, or -1. Clusters are numbered from the largest.
    confidence_ : ndarray of shape (n_documents,)
        A score from 0 to 1 that ranks the documents. It is not a calibrated probability.
    n_clusters_ : int
        The number of clusters found.
    suggestion_ : Suggestion or None
        With "auto", the scores from which the number of clusters was chosen.

    Examples
    --------
    >>> texts = ["cat purrs", "a kitten naps", "my cat hunts", "shares rose", "stocks fell", ""]
    >>> NeighborClustering(2).fit_predict(texts).tolist()
    [0, 0, 0, 1, 1, -1]
    """

    n_clusters: int | str = "auto"
    _: KW_ONLY
    embedder: EmbedderChoice = None
    stop_words: StopWords = "auto"
    cache_dir: str | Path | None = None
    random_state: Seed = 0

    @keeping_settings()
    def fit(
        self, texts: Iterable[str], y: None = None, *, embeddings: ArrayLike | None = None
    ) -> Self:
        """Embed and cluster the documents.

        Parameters
        ----------
        texts : iterable of str
            The documents.
        y : None, default=None
            Ignored. It is there so that the estimator fits into pipelines.
        embeddings : array-like of shape (n_documents, n_dimensions), default=None
            Your own embeddings, so that no model is run.

        Returns
        -------
        Self
            The fitted estimator.
        """
        check_n_clusters(self.n_clusters)
        texts, seed = check_texts(texts), draw_seed(self.random_state)
        check_enough_rows(len(texts), 1 if isinstance(self.n_clusters, str) else self.n_clusters)
        vectors = None if embeddings is None else check_embeddings(embeddings, len(texts))
        corpus = Corpus.fit(texts, seed, self.stop_words, vectors)
        corpus.use_embedder(self.embedder, self.cache_dir)
        return self.fit_corpus(corpus)

    @one_blas_thread()
    def fit_corpus(self, corpus: Corpus) -> Self:
        """Fit on a prepared corpus, so that `cluster_documents` need not embed the texts twice.

        Parameters
        ----------
        corpus : Corpus
            The counted and embedded documents.

        Returns
        -------
        Self
            The fitted estimator.
        """
        self.suggestion_, wanted = None, self.n_clusters
        if isinstance(wanted, str):
            self.suggestion_ = choose_n_clusters(corpus, "embeddings")
            wanted = self.suggestion_.n_clusters
        n, rng = len(corpus.texts), np.random.default_rng(corpus.seed)
        k = min(wanted, n)
        fitted = corpus.rows(sample_rows(n, max(MAX_FITTED, 10 * k), rng))

        # A third of a typical cluster: more neighbours than that would wash the clusters out.
        size = len(fitted.texts) / k
        n_neighbors = int(min(np.clip(size / 3, _FEWEST_NEIGHBORS, _MOST_NEIGHBORS), size - 1))
        graph = Graph.of([fitted.embeddings, fitted.lsa], n_neighbors)
        self._classifier, labels = _best_run(graph, fitted.counts, k, corpus.seed)
        if may_not_read(corpus.vectorizer.embedder, fitted.texts):
            self._classifier = (
                _by_words_if_far_better(fitted, labels, n_neighbors) or self._classifier
            )
        self._vectorizer = corpus.vectorizer

        # The labels come from the rule that `predict` uses.
        found, confidence = self._classify(corpus, np.arange(len(self._classifier.centers)))
        self._used = by_size(corpus.expand(found))
        self.labels_ = corpus.expand(positions(self._used, k)[found])
        self.confidence_, self.n_clusters_ = corpus.expand(confidence, 0), len(self._used)
        warn_if_fewer_clusters(
            self.n_clusters_, wanted, f"the {n} distinct documents part no further"
        )
        return self

    @keeping_settings()
    def predict(self, texts: Iterable[str], *, embeddings: ArrayLike | None = None) -> Ints:
        """Assign new documents to the fitted clusters, each independently of the others.

        Parameters
        ----------
        texts : iterable of str
            The documents.
        embeddings : array-like of shape (n_documents, n_dimensions), default=None
            Their embeddings. They are required if `fit` had embeddings and no embedder.

        Returns
        -------
        ndarray of shape (n_documents,)
            The cluster of each document, or -1 if it has nothing to read.
        """
        check_is_fitted(self, "labels_")
        texts = check_texts(texts)
        vectors = None if embeddings is None else check_embeddings(embeddings, len(texts))
        corpus = Corpus.read(texts, self._vectorizer, vectors)
        return corpus.expand(self.classify(corpus)[0]) if corpus.texts else corpus.inverse_indices

    def classify(self, corpus: Corpus) -> tuple[Ints, Floats]:
        """Assign the documents of a prepared corpus, as a result of `cluster_documents` does.

        Parameters
        ----------
        corpus : Corpus
            The distinct documents.

        Returns
        -------
        labels : ndarray of shape (n_documents,)
            The cluster of each document.
        confidence : ndarray of shape (n_documents,)
            From 0 to 1, how far the best cluster's score is ahead of the second best.
        """
        return self._classify(corpus.read_by(self._vectorizer), self._used)

    @property
    def uses_embeddings_(self) -> bool:
        """Whether the fitted model uses embeddings. It is False if it fell back on words alone."""
        return len(self._classifier.projection.centers) > 1

    def _classify(self, corpus: Corpus, clusters: Ints) -> tuple[Ints, Floats]:
        """Return the position among `clusters` of each text's best, and its confidence."""
        labels, confidence = [], []
        for rows in gen_batches(len(corpus.texts), 8192):
            part = corpus.rows(np.arange(rows.start, rows.stop))
            scores = self._classifier.scores(part)[:, clusters]
            labels.append(scores.argmax(1))
            confidence.append(self._classifier.confidence(scores))
        return np.concatenate(labels), np.concatenate(confidence).astype(float)


def _best_run(graph: Graph, counts: Sparse, k: int, seed: int) -> tuple[Classifier, Ints]:
    """Refine several initialisations; keep the one whose labels best predict the neighbours'."""
    smooth = graph.smoothed(graph.features)
    sample = sample_rows(len(smooth), max(_WARD_ROWS, 2 * k), np.random.default_rng(seed))

    def run(rows: Floats | None) -> tuple[Classifier, Ints]:
        with ignoring(ConvergenceWarning):
            start = (
                WardStarts(smooth, sample).labels(k) if rows is None else k_means(rows, k, seed, 2)
            )
        return refine(graph, counts, number_by_size(start))

    runs = in_threads(run, [None, graph.points, smooth] if k <= _MOST_FOR_K_MEANS else [None])
    return max(runs, key=lambda run: round(mutual_information(graph.flows(run[1])), 6))


def _by_words_if_far_better(corpus: Corpus, labels: Ints, n_neighbors: int) -> Classifier | None:
    """Cluster without embeddings, if the words show `labels` to be little better than chance."""
    with ignoring(ConvergenceWarning):
        start = KLClustering(labels.max() + 1, random_state=corpus.seed).fit_predict(corpus.counts)
    both = np.array([reliability(corpus.counts, each, corpus.seed) for each in (labels, start)])
    if trusted(both, _LEAST_RELIABILITY, len(labels))[0]:
        return None
    return refine(Graph.of([corpus.lsa], n_neighbors), corpus.counts, start.clip(0))[0]
