"""One call from texts to named clusters."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize

from infoclust._utils.types import Floats, Ints, Seed
from infoclust._utils.validation import (
    check_choice,
    check_counts,
    check_enough_rows,
    check_texts,
    draw_seed,
)
from infoclust.consensus.clustering import ConsensusClustering
from infoclust.consensus.linear import LinearNetwork
from infoclust.documents import METHODS
from infoclust.documents.cluster_count import Suggestion, suggest_n_clusters
from infoclust.generative.clustering import GenerativeClustering
from infoclust.kl.clustering import KLClustering
from infoclust.kl.information import cluster_joint, telling_columns
from infoclust.text.corpus import Corpus
from infoclust.text.words import varied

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
    cache_dir: str | Path | None = None,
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
    cache_dir : where "generative" keeps its scores as it goes, so that a stopped run can resume.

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
    whole = Corpus.of_distinct(texts, seed, stop_words)
    model, labels = _fit(method, whole, n_clusters, cache_dir)

    corpus = whole.readable_part()
    places = corpus.places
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


def _fit(method: str, corpus: Corpus, k: int, cache_dir: str | Path | None) -> tuple[Any, Ints]:
    """Return a fitted model that takes texts, and the labels of the caller's own."""
    model: Any
    seed, texts = corpus.seed, np.array(corpus.texts, dtype=object)[corpus.places]
    counter = corpus.learnt["counter"]
    if method in RECIPES:
        model = ConsensusClustering(k, stop_words=counter.stop_words, random_state=seed)
        model.set_params(**RECIPES[method])
        return model, model.fit_corpus(corpus, model.views).labels_
    if method == "kl":
        model = KLClustering(k, random_state=seed).fit(corpus.counts[corpus.places])
        return make_pipeline(counter, model), model.labels_
    from infoclust import GeminiClustering, QueryScorer, SentenceEmbedder  # torch is slow to load

    if method == "generative":
        model = GenerativeClustering(k, scorer=QueryScorer(cache_dir=cache_dir), random_state=seed)
        model.fit(texts).scorer_.set_params(cache_dir=None)  # a saved result writes nowhere
        return model, model.labels_
    model = make_pipeline(SentenceEmbedder(), GeminiClustering(k, random_state=seed))
    labels, has_text = np.zeros(len(texts), dtype=int), corpus.readable(True)[corpus.places]
    labels[has_text] = model.fit_predict(texts[has_text])  # a blank would be a point like any other
    return model, labels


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
