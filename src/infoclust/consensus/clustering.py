"""The estimator: views, alignment, consensus samples, a network, and clusters of its features."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import compress
from typing import TYPE_CHECKING, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin, TransformerMixin
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import pairwise_distances_argmin
from sklearn.preprocessing import normalize
from sklearn.utils.validation import check_is_fitted

from infoclust._migrations import upgrade_consensus
from infoclust._utils.arrays import UNASSIGNED, by_size, positions, rename
from infoclust._utils.threads import ignoring, keeping_settings
from infoclust._utils.types import Bools, Floats, Ints, Seed
from infoclust._utils.validation import (
    check_choice,
    check_enough_rows,
    check_non_negative_real,
    check_positive_int,
    check_texts,
    draw_seed,
    warn_caller,
    warn_if_fewer_clusters,
)
from infoclust.consensus.agreement import (
    align,
    in_majority,
    majority,
    pseudo_labels,
    reliability,
    trusted,
)
from infoclust.consensus.linear import LinearNetwork
from infoclust.consensus.views import View, check_views, reads_embeddings, view_labels, view_name
from infoclust.text.corpus import Corpus
from infoclust.text.language import StopWords

if TYPE_CHECKING:
    from infoclust.consensus.rcnn import RecurrentNetwork


class ViewSetAsideWarning(UserWarning):
    """A view was far less reliable than another, and did not vote."""


@dataclass(eq=False, repr=False)
class ConsensusClustering(ClusterMixin, TransformerMixin, BaseEstimator):
    """Cluster documents in several ways, and train a network on those where the results agree.

    Each base clustering is called a view. The views' clusters are aligned by the Hungarian
    algorithm. The documents that a majority of views put in the same cluster are the consensus
    samples, and their clusters are the pseudo-labels on which a classifier is trained. k-means on
    the classifier's features then clusters all the documents.

    Duplicate documents count once. A document with nothing to read gets the label -1 and the
    confidence 0, and has no effect on the fit.

    Parameters
    ----------
    n_clusters : int, default=8
        The number of clusters.
    views : sequence of str, clusterer or array-like, default=("lsa", "lda")
        The base clusterings. The paper's are named "tfidf", "lsa", "lda", "docnade" and "lda2vec".
        Further names are "kl", "generative", "gemini", "embedding", "related-kl" and
        "related-neighbors". A view may also be an array with a label for each text (-1 for none),
        or any object with `fit_predict`. Such an object receives the texts, except that
        `KLClustering` receives word counts, and the GEMINI estimators and scikit-learn's clusterers
        and mixtures receive LSA vectors.
    network : {"rcnn", "linear"}, default="rcnn"
        The classifier: the paper's recurrent convolutional network, or logistic regression on fixed
        features, which is much faster.
    min_reliability : float, default=0.8
        A view is excluded from the vote, with a warning, if its reliability is clearly below this
        fraction of the best one and most views do not resemble it. With 0 every view votes, as in
        the paper.
    stop_words : {"auto", "english"}, list of str or None, default="auto"
        The words to ignore. "auto" detects the languages of the texts and takes their stop words,
        "english" takes those of English, and None ignores no word.
    random_state : int, Generator, RandomState or None, default=None
        The seed of the network, and of the views that have none of their own.

    Attributes
    ----------
    labels_ : ndarray of shape (n_documents,)
        The cluster of each document, or -1. Clusters are numbered from the largest.
    confidence_ : ndarray of shape (n_documents,)
        The network's probability for that cluster.
    view_names_ : list of str
        The name of each view.
    raw_view_labels_ : ndarray of shape (n_views, n_documents)
        Each view's own labels, with -1 where it has none.
    alignment_ : list of ndarray
        For each view, the final cluster to which each of its own clusters was matched, or -1.
    view_labels_ : ndarray of shape (n_views, n_documents)
        The views' labels after that alignment.
    reliabilities_ : ndarray of shape (n_views,)
        The split-half reliability of each view: the mutual information, in nats, between the
        clusters predicted from two random halves of a document's words.
    trusted_views_ : ndarray of shape (n_views,)
        Whether each view took part in the vote.
    consensus_mask_ : ndarray of shape (n_documents,)
        Whether a majority of the voting views agree on each document.
    consensus_share_ : float
        The fraction of the readable documents on which they agree.
    rescued_clusters_ : list of int
        The clusters that had too few consensus samples, and took their pseudo-labels from one view.
    features_ : ndarray of shape (n_documents, n_features)
        The output of `transform` for the fitted documents.
    network_ : object
        The trained classifier. That of "rcnn" keeps its validation losses in `history`.
    n_clusters_ : int
        The number of clusters found.

    References
    ----------
    Chen, Guo, Dai and Ling, "Pseudo-supervised approach for text clustering based on consensus
    analysis", ICASSP, 2018.

    Examples
    --------
    >>> texts = ["cat purrs", "cat naps", "a cat hunts", "shares rose", "shares fell"]
    >>> model = ConsensusClustering(2, views=["lsa", "kl"], network="linear", random_state=0)
    >>> model.fit(texts).labels_.tolist(), model.consensus_share_
    ([0, 0, 0, 1, 1], 1.0)
    """

    n_clusters: int = 8
    _: KW_ONLY
    views: Sequence[View] = ("lsa", "lda")
    network: str = "rcnn"
    min_reliability: float = 0.8
    stop_words: StopWords = "auto"
    random_state: Seed = None

    @keeping_settings()
    def fit(self, texts: Iterable[str], y: None = None) -> Self:
        """Run the views, train the network on their consensus, and cluster its features.

        Parameters
        ----------
        texts : iterable of str
            The documents.
        y : None, default=None
            Ignored. It is there so that the estimator fits into pipelines.

        Returns
        -------
        Self
            The fitted estimator.
        """
        check_positive_int(n_clusters=self.n_clusters)
        check_choice("network", self.network, ("rcnn", "linear"))
        check_non_negative_real(min_reliability=self.min_reliability)
        if self.min_reliability > 1:
            raise ValueError(f"min_reliability must be at most 1, got {self.min_reliability!r}.")
        texts = check_texts(texts)
        check_enough_rows(len(texts), self.n_clusters)
        views, seed = check_views(self.views, len(texts)), draw_seed(self.random_state)
        return self.fit_corpus(Corpus.fit(texts, seed, self.stop_words), views)

    def fit_corpus(self, corpus: Corpus, views: Sequence[View]) -> Self:
        """Fit on a prepared corpus, so that `cluster_documents` need not count the words twice.

        Parameters
        ----------
        corpus : Corpus
            The validated and counted documents.
        views : sequence
            The validated views.

        Returns
        -------
        Self
            The fitted estimator.
        """
        embeds = any(map(reads_embeddings, views))
        corpus = corpus if embeds and self.network == "linear" else corpus.with_words()
        if embeds:
            corpus.use_embedder(None)
        k, self.view_names_ = min(self.n_clusters, len(corpus.texts)), list(map(view_name, views))
        with ignoring(ConvergenceWarning):
            raw = np.array([view_labels(view, corpus, k) for view in views])
            targets, agreed, rescued = self._pseudo_labels(corpus, raw, k)
            self.network_ = self._network(views).fit(corpus, targets, int(targets.max()) + 1)
            features, probs = self.network_.read(corpus)
            self._cluster(features, targets)

        # Number the clusters by size, and give each of the caller's texts its row.
        self._vectorizer = corpus.vectorizer
        (rows,) = np.nonzero(self.network_.uses_embeddings | (corpus.counts.sum(1) > 0))
        read, features, probs = corpus.rows(rows), features[rows], probs[rows]
        found = pairwise_distances_argmin(self._directions(features), self._centers)
        self._used = by_size(read.expand(found))
        numbers = positions(self._used, len(self._centers))
        labels = numbers[found]
        self.labels_, self.features_ = read.expand(labels), read.expand(features, 0)
        self.confidence_ = read.expand(probs[np.arange(len(found)), found].astype(float), 0)
        self.raw_view_labels_ = corpus.expand(raw.T).T
        self.alignment_: list[Ints] = [rename(partners, numbers) for partners in self.alignment_]
        self.view_labels_ = np.array(list(map(rename, self.raw_view_labels_, self.alignment_)))
        self.consensus_mask_ = corpus.expand(agreed, False)
        is_voted_on = corpus.inverse_indices != UNASSIGNED
        self.consensus_share_ = float(self.consensus_mask_[is_voted_on].mean())
        self.rescued_clusters_ = sorted(int(t) for t in numbers[rescued] if t != UNASSIGNED)
        self.n_clusters_ = len(self._used)
        self._warn(len(corpus.texts))
        return self

    @keeping_settings()
    def predict(self, texts: Iterable[str]) -> Ints:
        """Assign new documents to the fitted clusters. The views are not run again.

        Parameters
        ----------
        texts : iterable of str
            The documents.

        Returns
        -------
        ndarray of shape (n_documents,)
            The cluster of each document, or -1 if the network has nothing to read in it.
        """
        corpus = self._read(texts)
        return corpus.expand(self.classify(corpus)[0])

    def classify(self, corpus: Corpus) -> tuple[Ints, Floats]:
        """Assign the documents of a prepared corpus, as a result of `cluster_documents` does.

        Parameters
        ----------
        corpus : Corpus
            The distinct documents.

        Returns
        -------
        labels : ndarray of shape (n_documents,)
            The cluster of each document, or -1 if the network has nothing to read in it.
        confidence : ndarray of shape (n_documents,)
            The network's probability for that cluster.
        """
        whole = corpus.read_by(self._vectorizer)
        (rows,) = np.nonzero(self.network_.uses_embeddings | (whole.counts.sum(1) > 0))
        labels, confidence = np.full(len(whole.texts), UNASSIGNED), np.zeros(len(whole.texts))
        if len(rows):
            features, probs = self.network_.read(whole.rows(rows))
            centers = self._centers[self._used]
            labels[rows] = pairwise_distances_argmin(self._directions(features), centers)
            confidence[rows] = probs[np.arange(len(rows)), self._used[labels[rows]]]
        return labels, confidence

    @keeping_settings()
    def transform(self, texts: Iterable[str]) -> Floats:
        """Return the network's features for new documents.

        Parameters
        ----------
        texts : iterable of str
            The documents.

        Returns
        -------
        ndarray of shape (n_documents, n_features)
            The pooled hidden layer of "rcnn", or the class probabilities of "linear". The row of a
            document with nothing to read is zero.
        """
        corpus = self._read(texts)
        corpus = corpus if self.network_.uses_embeddings else corpus.with_words()
        features = self.network_.read(corpus)[0] if corpus.texts else self.features_[:0]
        return corpus.expand(features, 0)

    def fit_transform(self, texts: Iterable[str], y: None = None) -> Floats:
        """Fit the model, and return the network's features for the same documents.

        Parameters
        ----------
        texts : iterable of str
            The documents. They are iterated over once, so a generator will do.
        y : None, default=None
            Ignored. It is there so that the estimator fits into pipelines.

        Returns
        -------
        ndarray of shape (n_documents, n_features)
            The value of `features_`.
        """
        return np.asarray(self.fit(texts).features_)

    def _pseudo_labels(self, corpus: Corpus, raw: Ints, k: int) -> tuple[Ints, Bools, Bools]:
        """Return the network's targets, where the views agree, and which clusters were rescued."""
        self.reliabilities_ = np.array([reliability(corpus.counts, v, corpus.seed) for v in raw])
        self.trusted_views_ = trusted(self.reliabilities_, self.min_reliability, raw.shape[1])
        # Reliability judges by words, which may follow the language rather than the subject.
        is_backed = np.zeros(len(raw), bool) if self.trusted_views_.all() else in_majority(raw)
        self.trusted_views_ |= is_backed
        # The others are aligned to the lead view, so above all it must have enough clusters.
        lead = np.lexsort((-self.reliabilities_, ~is_backed, -np.minimum(raw.max(1) + 1, k)))[0]
        self.trusted_views_[lead] = True
        reference = np.where(raw[lead] < k, raw[lead], UNASSIGNED)
        self.alignment_ = [align(labels, reference) for labels in raw]
        votes = np.array(list(map(rename, raw, self.alignment_)))[self.trusted_views_]
        targets, rescued = pseudo_labels(corpus.counts, votes, reference)
        return targets, majority(votes) != UNASSIGNED, rescued

    def _network(self, views: Sequence[View]) -> "LinearNetwork | RecurrentNetwork":
        if self.network == "linear":
            return LinearNetwork(any(map(reads_embeddings, compress(views, self.trusted_views_))))
        from infoclust.consensus.rcnn import RecurrentNetwork  # deferred: torch is slow to import

        return RecurrentNetwork()

    def _cluster(self, features: Floats, targets: Ints) -> None:
        """Run k-means on the features' directions, starting from the mean of each target."""
        means = np.array([features[targets == t].mean(0) for t in range(targets.max() + 1)])
        self._origin = means.mean(0)
        k_means = KMeans(len(means), init=self._directions(means), n_init=1)
        self._centers = k_means.fit(self._directions(features)).cluster_centers_

    def _directions(self, features: Floats) -> Floats:
        return np.asarray(normalize(features - self._origin), dtype=np.float64)

    def _read(self, texts: Iterable[str]) -> Corpus:
        check_is_fitted(self, "labels_")
        if not (texts := check_texts(texts)):
            raise ValueError("There are no documents.")
        return Corpus.read(texts, self._vectorizer)

    def _warn(self, n_distinct: int) -> None:
        cause = f"the views part the {n_distinct} distinct, readable documents no further"
        warn_if_fewer_clusters(self.n_clusters_, self.n_clusters, cause)
        for view in np.flatnonzero(~self.trusted_views_):
            warn_caller(
                f"View {view} ({self.view_names_[view]}) did not vote: its reliability is "
                f"{self.reliabilities_[view]:.2f}, against {self.reliabilities_.max():.2f}. "
                "With min_reliability=0 every view votes.",
                ViewSetAsideWarning,
            )
        chance = 1 / self.n_clusters_
        if self.consensus_share_ < chance + 0.2 * (1 - chance):
            warn_caller(
                f"The views agree on only {self.consensus_share_:.0%} of the documents, little "
                "better than chance, so these clusters are doubtful. Try another n_clusters."
            )
        elif missed := [t for t in self.rescued_clusters_ if not self._has_consensus(t)]:
            warn_caller(
                f"The views agree on no document of clusters {missed}: each rests on one view."
            )

    def _has_consensus(self, cluster: int) -> bool:
        return cluster in majority(self.view_labels_[self.trusted_views_])

    def __setstate__(self, state: dict[str, object]) -> None:
        super().__setstate__(upgrade_consensus(state))
