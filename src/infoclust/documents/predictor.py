"""The way from a new text to its cluster, through the fitted model and every later edit."""

import hashlib
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import normalize

from infoclust._migrations import upgrade_predictor
from infoclust._utils.arrays import UNASSIGNED, by_size, positions, rename, sample_rows
from infoclust._utils.types import Floats, Ints
from infoclust.documents.label_classifier import LabelClassifier
from infoclust.kl.information import cluster_joint
from infoclust.text.boilerplate import remove_boilerplate
from infoclust.text.cleaning import plain_text
from infoclust.text.corpus import Corpus, Vectorizer
from infoclust.text.embedders import check_embeddings

_SPELLING_SAMPLE, _SPELLING_CHARACTERS = 5000, 300


@dataclass(frozen=True)
class Fit:
    """A fitted model, and what it says of each text of its corpus.

    Attributes
    ----------
    model : estimator
        It has `classify(corpus)`, which returns labels and confidences, or else `predict(texts)`.
    labels : ndarray of shape (texts,)
        The model's labels; -1 where it could not read a text.
    confidence : ndarray of shape (texts,) or None
        What `classify` gives. If there is none, a classifier on the words supplies it.
    names : dict or None
        Names for some or all of the labels, if the model has its own.
    """

    model: BaseEstimator
    labels: Ints
    confidence: Floats | None = None
    names: dict[int, str] | None = None


@dataclass(frozen=True)
class Split:
    """Sends the texts of `cluster` on to `parts`, and then numbers all clusters by `clusters`."""

    cluster: int
    parts: "Predictor"
    clusters: Ints


@dataclass(frozen=True)
class Predictor:
    """The way from a new text to its cluster.

    Attributes
    ----------
    model : estimator
        The fitted estimator or pipeline.
    clusters : ndarray
        The cluster that each of the model's labels stands for.
    passages : list of str or None
        The boilerplate to take out of a cleaned text; None if texts are not to be cleaned.
    exceptions : dict
        By `digest`, the label of each fitted text to which the model would give another, or none.
    judge : LabelClassifier or None
        The source of confidences, for a model that has none.
    splits : tuple of Split
        What follows the model, in order.
    """

    model: BaseEstimator
    clusters: Ints
    passages: list[str] | None = None
    exceptions: dict[bytes, int] = field(default_factory=dict)
    judge: LabelClassifier | None = None
    splits: tuple[Split, ...] = ()

    @classmethod
    def of(
        cls, corpus: Corpus, fit: Fit, labels: Ints | None = None
    ) -> tuple["Predictor", Ints, Floats]:
        """Return a predictor that gives the corpus these `labels`, or else the model's own.

        With it come each text's cluster, numbered from the largest, and its confidence.
        """
        judge, confidence = None, fit.confidence
        if confidence is None:
            judge = LabelClassifier.of(corpus, fit.labels)
            confidence = judge.support(corpus, fit.labels)
        labels = _with_nearest_by_spelling(corpus.texts, fit.labels) if labels is None else labels
        agrees = labels == fit.labels
        settled = {corpus.texts[row] for row in np.flatnonzero(agrees)}  # one text, two labels
        exceptions = {
            digest(corpus.texts[row]): int(labels[row])
            for row in np.flatnonzero(~agrees)
            if corpus.texts[row] not in settled
        }
        clusters = positions(by_size(corpus.expand(labels)), int(labels.max()) + 1)
        predictor = cls(fit.model, clusters, None, exceptions, judge)
        return predictor, rename(labels, clusters), confidence * agrees

    def read(
        self, texts: list[str], vectorizer: Vectorizer, embeddings: ArrayLike | None
    ) -> Corpus:
        """Clean `texts` as the fitted ones were cleaned."""
        if self.passages is not None:
            texts = [remove_boilerplate(plain_text(text), self.passages) for text in texts]
        vectors = None if embeddings is None else check_embeddings(embeddings, len(texts))
        return Corpus.read(texts, vectorizer, vectors)

    def classify(self, corpus: Corpus) -> tuple[Ints, Floats]:
        """Return the cluster and the confidence of each text; -1 if the model cannot read it."""
        if not corpus.texts:
            return np.arange(0), np.zeros(0)
        labels, confidence = self.ask_model(corpus)
        for row, text in enumerate(corpus.texts if self.exceptions else []):
            if (label := self.exceptions.get(digest(text), labels[row])) != labels[row]:
                labels[row], confidence[row] = label, 0
        labels = rename(labels, self.clusters)
        for split in self.splits:
            (rows,) = np.nonzero(labels == split.cluster)
            parts, part_confidence = split.parts.classify(corpus.rows(rows))
            labels[rows] = np.where(parts == UNASSIGNED, split.cluster, parts)
            confidence[rows] = np.minimum(confidence[rows], part_confidence)
            labels = rename(labels, split.clusters)
        return labels, confidence

    def ask_model(self, corpus: Corpus) -> tuple[Ints, Floats]:
        """Return the model's own labels, and their confidence."""
        if hasattr(self.model, "classify"):
            labels, confidence = self.model.classify(corpus)
            return np.array(labels), np.array(confidence, dtype=float)
        if isinstance(self.model, Pipeline) and "geminiclustering" in self.model.named_steps:
            labels = self.model[-1].predict(corpus.embeddings)
        else:
            labels = np.array(self.model.predict(corpus.texts))
        return labels, self.judge.support(corpus, labels) if self.judge else np.zeros(len(labels))

    def cluster_names(self, fit: Fit) -> dict[int, str]:
        """Return the names that `fit` has for its labels, by cluster, in the clusters' order."""
        names = fit.names or {}
        pairs = sorted((t, label) for label, t in enumerate(self.clusters.tolist()))
        return {t: names[label] for t, label in pairs if t != UNASSIGNED and label in names}

    def renumbered(self, numbers: Ints) -> "Predictor":
        """Return the predictor that says numbers[t] where this one says t."""
        if not self.splits:
            return replace(self, clusters=rename(self.clusters, numbers))
        *earlier, last = self.splits
        last = replace(last, clusters=rename(last.clusters, numbers))
        return replace(self, splits=(*earlier, last))

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(upgrade_predictor(state))


def digest(text: str) -> bytes:
    """Return a short key by which `text` is recognised without being stored."""
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()


def _with_nearest_by_spelling(texts: list[str], labels: Ints) -> Ints:
    """Find clusters for the texts that have none, since all their words are rare or stop words."""
    (lacking,), (known,) = np.nonzero(labels == UNASSIGNED), np.nonzero(labels != UNASSIGNED)
    if len(lacking) == 0:
        return labels
    known = known[sample_rows(len(known), _SPELLING_SAMPLE, np.random.default_rng(0))]
    letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), max_features=20_000)
    rows = letters.fit_transform([texts[row][:_SPELLING_CHARACTERS] for row in known])
    centers = normalize(cluster_joint(rows, labels[known], int(labels.max()) + 1))
    labels = labels.copy()
    labels[lacking] = (letters.transform([texts[row] for row in lacking]) @ centers.T).argmax(1)
    return labels
