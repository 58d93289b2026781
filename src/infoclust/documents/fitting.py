"""Fit one of the methods to a corpus."""

from functools import partial
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from infoclust._utils.arrays import UNASSIGNED
from infoclust._utils.threads import ignoring
from infoclust.consensus.clustering import ConsensusClustering, ViewSetAsideWarning
from infoclust.documents.neighbor_clustering import NeighborClustering
from infoclust.documents.predictor import Fit
from infoclust.generative.clustering import GenerativeClustering
from infoclust.kl.clustering import KLClustering
from infoclust.text.corpus import Corpus
from infoclust.text.embedders import Embedder, embed
from infoclust.text.embeddings import SentenceEmbedder


def fit_method(method: str, corpus: Corpus, k: int, cache_dir: str | Path | None = None) -> Fit:
    """Make `k` clusters of `corpus`, with a model that takes texts."""
    if method == "question":
        from infoclust.documents.questions.clustering import fit_answers  # it loads torch

        # Given answers cannot be told further apart, so their clusters are split by words.
        if getattr(corpus.vectorizer.embedder, "answers", None) is None:
            return fit_answers(corpus, k)
        method = "fast"
    if method not in ("best", "fast", "consensus"):
        return _fit_with_repeats(method, corpus, k, cache_dir)
    model: BaseEstimator
    settings = {"stop_words": corpus.vectorizer.counter.stop_words, "random_state": corpus.seed}
    if method == "best":
        model = NeighborClustering(k, embedder=corpus.vectorizer.embedder).set_params(**settings)
        model.fit_corpus(corpus)
    elif method == "consensus":
        model = ConsensusClustering(k).set_params(**settings)
        model.fit_corpus(corpus, model.views)
    else:
        model = ConsensusClustering(k, views=("kl", "lsa"), network="linear").set_params(**settings)
        with ignoring(ViewSetAsideWarning):  # this recipe counts on it where LSA is weak
            model.fit_corpus(corpus, model.views)
    return Fit(model, model.labels_[corpus.first_indices], model.confidence_[corpus.first_indices])


def embedding_step(embedder: Embedder | None) -> FunctionTransformer:
    """Return a pipeline's step that calls any kind of embedder."""
    return FunctionTransformer(partial(embed, embedder))


def _fit_with_repeats(method: str, corpus: Corpus, k: int, cache_dir: str | Path | None) -> Fit:
    """Fit one of the methods that weigh a text by its number of duplicates."""
    model: BaseEstimator
    rows = corpus.inverse_indices[corpus.inverse_indices != UNASSIGNED]
    first, seed = np.unique(rows, return_index=True)[1], corpus.seed
    if method == "kl":
        model = KLClustering(k, random_state=seed).fit(corpus.counts[rows])
        return Fit(make_pipeline(corpus.vectorizer.counter, model), model.labels_[first])
    # These two are imported here because torch is slow to load.
    if method == "gemini":
        from infoclust.gemini.clustering import GeminiClustering

        model = GeminiClustering(k, random_state=seed).fit(corpus.embeddings[rows])
        embedder = corpus.vectorizer.embedder
        step = embedder if isinstance(embedder, SentenceEmbedder) else embedding_step(embedder)
        return Fit(make_pipeline(step, model), model.labels_[first])
    from infoclust.generative.scorer import QueryScorer

    model = GenerativeClustering(k, scorer=QueryScorer(cache_dir=cache_dir), random_state=seed)
    model.fit([corpus.texts[row] for row in rows])
    for scorer in (model.scorer, model.scorer_):
        scorer.set_params(cache_dir=None)  # a saved result writes nowhere
    return Fit(model, model.labels_[first])
