"""Cluster documents by their answers, and name each cluster by its own."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import rel_entr
from sklearn.utils import gen_batches

from infoclust._utils.arrays import UNASSIGNED, sample_rows
from infoclust._utils.threads import keeping_settings
from infoclust._utils.types import Floats, Ints
from infoclust._utils.validation import check_texts
from infoclust.documents.predictor import Fit
from infoclust.documents.questions.embedder import AnswerEmbedder, probabilities
from infoclust.generative.clustering import GenerativeClustering
from infoclust.kl.information import cluster_joint
from infoclust.text.corpus import Corpus, Vectorizer
from infoclust.text.words import WordCounter

SAMPLE = 3000  # the most documents on which the clusters are fitted
_CANDIDATES, _NAME_PARTS = 4, 2
_LEAST_SHARE = 0.4  # of the top answer's score, for another answer to join the name
_ROWS_AT_ONCE = 4096


@dataclass(frozen=True, eq=False, repr=False)
class AnswerClustering:
    """The model of a result that was clustered by a question.

    Attributes
    ----------
    embedder : AnswerEmbedder
        It holds the question, any answers to choose from, and the language model's name.
    clustering : GenerativeClustering or None
        Fitted to the answers' log-probabilities. It is None if the answers were given: a label is
        then the position of the likeliest one.
    shares : ndarray of shape (labels, answers)
        p(label | answer) in the fitted documents, from which a document's confidence comes.
    """

    embedder: AnswerEmbedder
    clustering: GenerativeClustering | None
    shares: Floats

    @classmethod
    def of(cls, embedder: AnswerEmbedder, vectors: Floats, n_clusters: int, seed: int) -> Self:
        """Fit `n_clusters` clusters to a sample of the embedder's `vectors`."""
        if embedder.answers is not None:
            is_chosen = np.isin(np.arange(vectors.shape[1]), vectors.argmax(1))
            return cls(embedder, None, np.diag(is_chosen.astype(float)))
        rows = sample_rows(len(vectors), max(SAMPLE, n_clusters), np.random.default_rng(seed))
        probs = probabilities(vectors[rows])
        clustering = GenerativeClustering(n_clusters, scorer="precomputed", random_state=seed)
        joint = cluster_joint(probs, clustering.fit_predict(np.log(probs)), clustering.n_clusters_)
        clustering.log_probs_ = np.empty((0, 0))  # a model holds no documents
        return cls(embedder, clustering, joint / joint.sum(0))

    @keeping_settings()
    def predict(self, texts: list[str]) -> Ints:
        """Ask the question of each text, and return its label; -1 if it has nothing to read."""
        corpus = Corpus.read(check_texts(texts), Vectorizer(WordCounter(), self.embedder))
        return corpus.expand(self.classify(corpus)[0]) if corpus.texts else corpus.inverse_indices

    def classify(self, corpus: Corpus) -> tuple[Ints, Floats]:
        """Return the label and the confidence of each text of a corpus that has this embedder."""
        return self.read(corpus.embeddings)

    def read(self, vectors: Floats) -> tuple[Ints, Floats]:
        """Return each vector's label, and the chance that its answer points to that label."""
        labels, confidence = np.full(len(vectors), UNASSIGNED), np.empty(len(vectors))
        for part in gen_batches(len(vectors), _ROWS_AT_ONCE):
            probs = probabilities(vectors[part])
            support = probs @ self.shares.T
            if self.clustering is None:
                labels[part] = support.argmax(1)
            else:
                labels[part] = self.clustering.predict(np.log(probs))
            confidence[part] = support[np.arange(len(probs)), labels[part]].clip(0, 1)
        return labels, confidence

    def names(self, texts: list[str], vectors: Floats, labels: Ints) -> dict[int, str]:
        """Name each label by the answers that are likely in its texts, and less so in others."""
        if self.embedder.answers is not None:
            return dict(enumerate(self.embedder.answers))
        present, labels = np.unique(labels, return_inverse=True)
        roots = np.square(vectors, dtype=float)  # of p, so that a few sure texts do not decide
        means = cluster_joint(roots, labels, len(present)) / np.bincount(labels)[:, None]
        # Clusters count alike here, or a very large one would have nothing to set it apart.
        contributions = rel_entr(means, means.mean(0)) if len(present) > 1 else means
        columns = np.argsort(-contributions, kind="stable")[:, :_CANDIDATES]
        sources = [
            texts[np.argmax(roots[:, column] * (labels == t))]
            for t, some in enumerate(columns)
            for column in some
        ]
        words = np.reshape(self.embedder.spell(sources, columns.ravel()), columns.shape).tolist()
        scores = np.take_along_axis(contributions, columns, 1)
        names: dict[int, str] = {}
        for label, own, score in zip(present.tolist(), words, scores, strict=True):
            names[label] = _name(own, score, set(names.values()))
        return {label: name for label, name in names.items() if name}


def fit_answers(corpus: Corpus, n_clusters: int) -> Fit:
    """Make and name clusters of a corpus whose embeddings are answers."""
    embedder = corpus.vectorizer.embedder
    assert isinstance(embedder, AnswerEmbedder)
    model = AnswerClustering.of(embedder, corpus.embeddings, n_clusters, corpus.seed)
    labels, confidence = model.classify(corpus)
    return Fit(model, labels, confidence, model.names(corpus.texts, corpus.embeddings, labels))


def _name(answers: list[str], scores: Floats, taken: set[str]) -> str:
    """Join the highest-scoring `answers`, and more of them if that name is `taken`."""
    parts: dict[str, str] = {}
    for answer, score in zip(answers, scores, strict=True):
        is_enough = len(parts) >= _NAME_PARTS or score < _LEAST_SHARE * scores[0]
        if parts and is_enough and ", ".join(parts.values()) not in taken:
            break
        if answer:
            parts.setdefault(answer[:3], answer)  # one of "sad" and "sadness", "angry" and "anger"
    return ", ".join(parts.values())
