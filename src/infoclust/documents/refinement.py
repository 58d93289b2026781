"""Refine clusters by alternating between fitting a classifier and reassigning the documents."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.preprocessing import normalize

from infoclust._utils.types import Floats, Ints, Sparse
from infoclust.documents.graph import Graph, Projection, closeness, mix, rank_weights, whitening
from infoclust.kl.information import cluster_joint
from infoclust.text.corpus import Corpus
from infoclust.text.neighbors import nearest, shares_at

_ROUNDS = 20
_WORD_WEIGHT = 0.08  # of the words' log-likelihood, beside the squared distance
_PRIOR_WORDS = 3000  # drawn from the whole corpus, and added to each cluster's own
_TEMPERATURE = 0.08  # times the spread of the centres; much softer, and clusters would run together


@dataclass(frozen=True)
class Classifier:
    """Scores any document for each cluster.

    Attributes
    ----------
    points : ndarray of shape (n_documents, n_dimensions)
        The unit vectors of the fitted documents, among which neighbours are found.
    neighborhoods : ndarray of shape (n_documents, n_components)
        The mean features of each fitted document's neighbours.
    stretch : ndarray of shape (n_components, n_components)
        The whitening matrix of the within-cluster covariance.
    centers : ndarray of shape (n_clusters, n_components)
        The mean smoothed features of each cluster.
    log_probs : ndarray of shape (n_words, n_clusters)
        The values of log p(word | cluster).
    """

    projection: Projection
    points: Floats
    neighborhoods: Floats
    n_neighbors: int
    stretch: Floats
    centers: Floats
    log_probs: Floats

    def scores(self, corpus: Corpus) -> Floats:
        blocks = (
            [corpus.embeddings, corpus.lsa] if len(self.projection.centers) > 1 else [corpus.lsa]
        )
        n, width = self.points.shape
        if blocks[0].shape[1] != width:
            raise ValueError(f"Expected embeddings of width {width}, got {blocks[0].shape[1]}.")
        columns = nearest(
            self.projection.points(blocks), self.points, min(self.n_neighbors + 1, n)
        )[1]
        average = shares_at(rank_weights(*columns.shape), columns, n)
        own = normalize(self.projection.features(blocks) @ self.stretch)
        by_features = closeness(mix(own, average @ self.neighborhoods), self.centers)
        return np.asarray(by_features + _WORD_WEIGHT * (_word_rows(corpus.counts) @ self.log_probs))

    def confidence(self, scores: Floats) -> Floats:
        """Return, from 0 to 1, how far each document's best score is ahead of its second."""
        if scores.shape[1] == 1:
            return np.ones(len(scores))
        second, best = np.partition(scores, -2)[:, -2:].T.astype(float)
        return np.asarray(np.tanh(2 * (best - second) / _spread(self.centers)))


def refine(graph: Graph, counts: Sparse, labels: Ints) -> tuple[Classifier, Ints]:
    """Run expectation-maximisation from `labels`, with linear discriminants and naive Bayes."""
    k, rows = int(labels.max()) + 1, np.arange(len(labels))
    has_word, words = sparse.csr_array(counts > 0, dtype=float), _word_rows(counts)
    prior = _PRIOR_WORDS * (has_word.sum(0) + 1e-3) / (has_word.nnz + 1)
    owners = np.repeat(rows, np.diff(words.indptr))
    total, shares = graph.features.T @ graph.features, np.eye(k, dtype=np.float32)[labels]
    for step in range(_ROUNDS):
        sizes = shares.sum(0)[:, None]
        if step % 2 == 0:
            sums = shares.T @ graph.features
            stretch = whitening(total - sums.T @ (sums / sizes), 1)
            own = normalize(graph.features @ stretch)
            neighborhoods = graph.step(own)
            smooth = mix(own, graph.step(neighborhoods))
        centers = shares.T @ smooth / sizes

        table = cluster_joint(has_word, labels, k) + prior
        log_probs = np.log(table / table.sum(1, keepdims=True)).T.astype(np.float32, order="C")
        evidence = words @ log_probs
        # Leave one out: a document's own words are removed from its cluster's counts.
        loss = words.data * np.log1p(-1 / table[labels[owners], words.indices])
        evidence[rows, labels] += np.bincount(owners, loss, len(rows))

        scores = closeness(smooth, centers) + _WORD_WEIGHT * evidence
        if len(np.unique(best := scores.argmax(1))) < k:
            break  # a further round would lose a cluster
        labels, shares = best, softmax(scores / (_TEMPERATURE * _spread(centers)), axis=1)
    about_neighbors = graph.projection, graph.points, neighborhoods, graph.n_neighbors
    return Classifier(*about_neighbors, stretch, centers, log_probs), labels


def _spread(centers: Floats) -> float:
    return float(centers.var(0).sum()) + 1e-6


def _word_rows(counts: Sparse) -> Sparse:
    """Mark each document's words, scaled so that its evidence grows as the root of its length."""
    return sparse.csr_array(normalize((counts > 0).astype(np.float32)))
