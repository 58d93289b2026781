"""The methods that the reproductions compare, and how each is run and timed."""

import time
import warnings
from functools import cache
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.pipeline import make_pipeline

from infoclust._utils.types import Floats, Ints
from infoclust.documents.recipes import cluster_documents
from infoclust.studies.own_method import OwnMethod
from infoclust.studies.peers import PACKAGES, cluster_with_peer
from infoclust.text.cleaning import plain_text
from infoclust.text.embedders import choose_embedder, embed
from infoclust.text.words import WordCounter

TF_IDF, MINILM, QUESTION = "TF-IDF + k-means", "MiniLM + k-means", "question"
EMBEDDED = (MINILM, *PACKAGES, "gemini", "best")
SLOW = ("consensus", "generative", QUESTION)
NAMES = (TF_IDF, "kl", "fast", *EMBEDDED, *SLOW)


def timed_embeddings(texts: list[str]) -> tuple[Floats, float]:
    """Return the embeddings that `cluster_documents` would make, and the seconds that they took."""
    plain = [plain_text(text) for text in texts]
    embedder = choose_embedder(None, plain)
    embed(embedder, ["Cats purr.", "Shares rose."])  # loads the model
    started = time.perf_counter()
    return embed(embedder, plain), time.perf_counter() - started


def timed_scores(texts: list[str], settings: dict[str, Any]) -> tuple[Floats, float]:
    """Return a `QueryScorer`'s matrix, and the seconds that it took once its model loaded."""
    from infoclust.generative.scorer import QueryScorer

    scorer = QueryScorer(**settings)
    scorer.pooled_states(["Cats purr."])  # loads the model
    started = time.perf_counter()
    return scorer.fit_transform(texts), time.perf_counter() - started


def timed_labels(
    method: str | OwnMethod,
    texts: list[str],
    k: int,
    seed: int,
    embeddings: Floats | None = None,
    question: str | None = None,
) -> tuple[Ints, float]:
    """Return a method's labels, and the seconds that they took once its code and model loaded."""
    with warnings.catch_warnings():  # a method's doubts about its clusters show in its score
        warnings.filterwarnings("ignore", "The views agree on|View . .* did not vote")
        warnings.filterwarnings("ignore", "The model's answers")
        warnings.filterwarnings("ignore", "compatibility_layout was not set")  # UMAP's, since 0.6
        if isinstance(method, str):
            _warm_up(method)
        started = time.perf_counter()
        labels = _labels(method, texts, k, seed, embeddings, question)
    return labels, time.perf_counter() - started


def _labels(
    method: str | OwnMethod, texts: list[str], k: int, seed: int, embeddings: Any, question: Any
) -> Ints:
    if isinstance(method, OwnMethod):
        return method(texts, k, seed)
    if method in PACKAGES:
        return cluster_with_peer(method, texts, embeddings, k, seed)
    k_means = KMeans(k, n_init=10, random_state=seed)
    if method == MINILM:
        return np.asarray(k_means.fit_predict(embeddings))
    if method == TF_IDF:
        model = make_pipeline(WordCounter(), TfidfTransformer(sublinear_tf=True), k_means)
        return np.asarray(model.fit_predict(texts))
    if method == QUESTION:
        return cluster_documents(texts, k, random_state=seed, by=question).labels
    return cluster_documents(texts, k, method, seed, embeddings=embeddings).labels


@cache
def _warm_up(method: str) -> None:
    """Import, compile and load what a method needs, on made-up texts."""
    if method == "generative":
        from infoclust.generative.scorer import QueryScorer

        QueryScorer().pooled_states(["Cats purr."])
        return
    rng, n = np.random.default_rng(0), 4 if method in SLOW else 60
    words = ["cats purr nap hunt mice", "shares rose fell bank rates"]
    texts = [" ".join(rng.choice(words[i % 2].split(), 5)) for i in range(n)]
    vectors = (rng.normal(size=(n, 32)) + 3 * np.eye(32)[np.arange(n) % 2]).astype(np.float32)
    with warnings.catch_warnings(action="ignore"):
        _labels(method, texts, 2, 0, vectors if method in EMBEDDED else None, "What is it about?")
