"""One call from texts to named clusters."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize

from infoclust._methods import METHODS
from infoclust._types import Floats, Ints, Seed
from infoclust._validation import (
    check_choice,
    check_counts,
    check_enough_rows,
    check_texts,
    draw_seed,
)
from infoclust.cluster_count import Suggestion, suggest_n_clusters
from infoclust.consensus.clustering import ConsensusClustering
from infoclust.consensus.corpus import Corpus
from infoclust.consensus.linear import LinearNetwork
from infoclust.embeddings import SentenceEmbedder
from infoclust.gemini.clustering import GeminiClustering
from infoclust.generative.clustering import GenerativeClustering
from infoclust.kl.clustering import KLClustering
from infoclust.kl.information import cluster_joint, telling_columns
from infoclust.kl.words import WordCounter, varied

RECIPES: dict[str, dict[str, Any]] = {
    # Plain "kl" takes over where the other two fail, as in a language that the embedder lacks.
    "best": {"views": ("related-kl", "related-neighbors", "kl"), "network": "linear"},
    "fast": {"views": ("kl", "lsa"), "network": "linear"},
    "consensus": {},
}
_TOP_WORDS, _TYPICAL, _NAME_WORDS, _SHOWN_CHARACTERS = 10, 3, 3, 200


@dataclass(frozen=True, eq=False, repr=False)
class DocumentClusters:
    """The result of `cluster_documents`. It shows as the table that `summary` returns.

    Attributes
    ----------
    labels : (documents,) the cluster of each document, numbered from the largest.
    confidence : (documents,) from 0 to 1. It ranks documents; it is not a calibrated probability.
    names, top_words : for each cluster, a name of its own, and its ten most telling words.
    typical_documents : for each cluster, up to three distinct texts from its centre.
    model : the fitted estimator or pipeline.
    suggestion : with n_clusters="auto", the evidence for the number chosen; else None.
    """

    labels: Ints
    confidence: Floats
    names: list[str]
    top_words: list[list[str]]
    typical_documents: list[list[str]]
    model: Any
    suggestion: Suggestion | None = None

    @property
    def sizes(self) -> Ints:
        """The number of documents in each cluster."""
        return np.bincount(self.labels)

    def predict(self, texts: Iterable[str]) -> Ints:
        """Assign new documents to these clusters. A blank one gets label 0."""
        texts = check_texts(texts)
        return np.where([bool(text.strip()) for text in texts], self.model.predict(texts), 0)

    def summary(self) -> pd.DataFrame:
        """Return one row for each cluster."""
        starts = (" ".join(texts[0].split()) if texts else "" for texts in self.typical_documents)
        columns = {
            "name": self.names,
            "size": self.sizes,
            "confidence": (np.bincount(self.labels, self.confidence) / self.sizes).round(2),
            "top words": [", ".join(words) for words in self.top_words],
            "typical document": [_shortened(text) for text in starts],
        }
        return pd.DataFrame(columns).rename_axis("cluster")

    def __repr__(self) -> str:
        return str(self.summary()[["name", "size", "confidence"]].to_string())

    def _repr_html_(self) -> str:
        with pd.option_context("display.html.use_mathjax", False):  # "$x$" stays text
            return str(self.summary().to_html())


def cluster_documents(
    texts: Iterable[str],
    n_clusters: int | str,
    method: str = "best",
    random_state: Seed = 0,
    *,
    stop_words: str | Collection[str] | None = "english",
) -> DocumentClusters:
    """Cluster `texts`, and describe the clusters.

    Parameters
    ----------
    n_clusters : how many clusters to make, or "auto" for what `suggest_n_clusters` finds.
    method : "best", the strongest recipe known here, which downloads all-MiniLM-L6-v2; "fast",
        which needs no model; or one of the course's methods at its defaults: "kl", "generative",
        "gemini" (on sentence embeddings) or "consensus" (the paper's LSA, LDA and RCNN).
    random_state : the seed.
    stop_words : words to ignore: "english", a list of your own, or None.

    Examples
    --------
    >>> texts = ["cat purrs", "cat naps", "my cat purrs", "shares rose", "shares fell"]
    >>> result = cluster_documents(texts, 2, method="fast")
    >>> result.labels.tolist(), result.names[0]
    ([0, 0, 0, 1, 1], 'cat, purrs, naps')
    """
    check_choice("method", method, METHODS)
    texts, seed, suggestion = check_texts(texts), draw_seed(random_state), None
    if isinstance(n_clusters, str):
        check_choice("n_clusters, if it is a string,", n_clusters, ["auto"])
        suggestion = suggest_n_clusters(texts, random_state=seed, stop_words=stop_words)
        n_clusters = suggestion.n_clusters
    check_counts(n_clusters=n_clusters)
    check_enough_rows(len(texts), n_clusters)
    corpus, places = Corpus.of_distinct(texts, seed, stop_words, keep_wordless=False)

    model = _estimator(method, n_clusters, seed, stop_words)
    # To GEMINI a blank would be a point like any other; the rest set blanks aside themselves.
    rows = [row for row, text in enumerate(texts) if text.strip() or method != "gemini"]
    labels = np.zeros(len(texts), dtype=int)
    labels[rows] = model.fit_predict([texts[row] for row in rows])
    k, found = int(labels.max()) + 1, np.zeros(len(corpus.texts), dtype=int)
    found[places[places >= 0]] = labels[places >= 0]
    if isinstance(model, ConsensusClustering):
        confidence = model.confidence_
    else:  # these give none, so a classifier on the words says how well each label is supported
        present, targets = np.unique(found, return_inverse=True)
        probs = LinearNetwork(False).fit(corpus, targets, len(present)).read(corpus)[1]
        confidence = np.append(probs[np.arange(len(found)), targets].astype(float), 0)[places]

    table = cluster_joint(normalize(corpus.counts, "l1"), found, k)
    ranked = [corpus.words[columns].tolist() for columns in telling_columns(table, 3 * _TOP_WORDS)]
    top_words = [words[:_TOP_WORDS] for words in ranked]
    typical = _typical(corpus, found, k)
    return DocumentClusters(
        labels, confidence, _names(ranked), top_words, typical, model, suggestion
    )


def _estimator(method: str, k: int, seed: int, stop_words: Any) -> Any:
    if method in RECIPES:
        return ConsensusClustering(k, stop_words=stop_words, random_state=seed, **RECIPES[method])
    if method == "kl":
        return make_pipeline(WordCounter(stop_words=stop_words), KLClustering(k, random_state=seed))
    if method == "gemini":
        return make_pipeline(SentenceEmbedder(), GeminiClustering(k, random_state=seed))
    return GenerativeClustering(k, random_state=seed)


def _typical(corpus: Corpus, labels: Ints, k: int) -> list[list[str]]:
    """Return the texts whose TF-IDF is nearest their cluster's mean."""
    typical = []
    for t, center in enumerate(cluster_joint(corpus.tfidf, labels, k)):
        (members,) = np.nonzero(labels == t)
        nearest = members[np.argsort(-(corpus.tfidf[members] @ center), kind="stable")]
        typical.append([corpus.texts[row] for row in nearest[:_TYPICAL]])
    return typical


def _names(ranked: list[list[str]]) -> list[str]:
    """Name each cluster by its most telling words, passing over numbers and forms of one word."""
    names: list[str] = []
    for t, words in enumerate(ranked):
        words = [word for word in words if not word.isdigit()] or words
        name = ", ".join(varied(words, _NAME_WORDS)) or "no words"
        names.append(f"{name} ({t})" if name in names else name)
    return names


def _shortened(text: str) -> str:
    return text if len(text) <= _SHOWN_CHARACTERS else text[: _SHOWN_CHARACTERS - 1] + "…"
