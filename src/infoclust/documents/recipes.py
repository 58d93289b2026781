"""One call from texts to named clusters."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, normalize

from infoclust._utils.arrays import UNASSIGNED, by_size, positions, rename, sample_rows
from infoclust._utils.threads import ignoring, keeping_settings
from infoclust._utils.types import Floats, Ints, Seed
from infoclust._utils.validation import check_choice, check_enough_rows, noting_warnings
from infoclust.consensus.clustering import ConsensusClustering, ViewSetAsideWarning
from infoclust.consensus.linear import LinearNetwork
from infoclust.documents import EMBEDDING_METHODS, METHODS
from infoclust.documents.cluster_count import check_n_clusters, choose_n_clusters
from infoclust.documents.neighbor_clustering import NeighborClustering
from infoclust.documents.preparation import Prepared
from infoclust.documents.profiles import Profiles, typical_rows
from infoclust.documents.result import DocumentClusters, Predictor, digest
from infoclust.documents.tree import merge_tree, nearby_documents
from infoclust.generative.clustering import GenerativeClustering
from infoclust.kl.clustering import KLClustering
from infoclust.kl.information import cluster_joint
from infoclust.text.corpus import Corpus
from infoclust.text.embedders import EmbedderChoice, embed
from infoclust.text.embeddings import SentenceEmbedder
from infoclust.text.language import StopWords

_SPELLING_SAMPLE, _SPELLING_CHARACTERS = 5000, 300


@keeping_settings()
def cluster_documents(
    texts: Iterable[str | None],
    n_clusters: int | str = "auto",
    method: str = "best",
    random_state: Seed = 0,
    *,
    embedder: EmbedderChoice = None,
    embeddings: ArrayLike | None = None,
    stop_words: StopWords = "auto",
    cache_dir: str | Path | None = None,
) -> DocumentClusters:
    """Cluster `texts`, and describe the clusters.

    Markup, links and recurring greetings or footers are ignored. A blank, a missing value,
    punctuation alone or a stock non-answer such as "n/a" is left unassigned, with the label -1.

    Parameters
    ----------
    n_clusters : how many clusters to make, or "auto" for what `suggest_n_clusters` finds.
    method : "best" is `NeighborClustering`, which downloads a sentence model. "fast" needs no
        model. The others are the course's methods at their defaults: "kl", "generative", "gemini"
        (on sentence embeddings) and "consensus" (the paper's LSA, LDA and RCNN).
    random_state : the seed.
    embedder : for "best" and "gemini": a sentence model's name or folder, or an object with
        `encode` or `transform`. None takes an English or a multilingual model, as the texts need.
    embeddings : for the same methods, a (texts, width) array of your own to use instead.
    stop_words : words to ignore. "auto" takes the function words of the languages that it finds,
        and "english" those of English. Or give a list of your own, or None.
    cache_dir : where embeddings and scores are kept as they come, so that a stopped run can resume.

    Examples
    --------
    >>> texts = ["cat purrs", "cat naps", "my cat purrs", "shares rose", "shares fell", "n/a"]
    >>> result = cluster_documents(texts, 2, method="fast")
    >>> result.labels.tolist(), result.names[0]
    ([0, 0, 0, 1, 1, -1], 'cat purrs, naps')
    """
    check_choice("method", method, METHODS)
    check_n_clusters(n_clusters)
    prepared = Prepared.of(texts, method, random_state, embedder, embeddings, stop_words)
    corpus, suggestion = prepared.corpus, None
    if not isinstance(n_clusters, str):
        check_enough_rows(len(prepared.texts), n_clusters)
        if (n_read := np.sum(corpus.inverse_indices != UNASSIGNED)) < n_clusters:
            raise ValueError(
                f"Only {n_read} of the {len(prepared.texts)} documents have something to read, "
                f"which is fewer than n_clusters={n_clusters}."
            )
    if method in EMBEDDING_METHODS:
        corpus.use_embedder(embedder, cache_dir)
    with noting_warnings() as warnings:
        if isinstance(n_clusters, str):
            suggestion = choose_n_clusters(corpus, method in EMBEDDING_METHODS)
            n_clusters = suggestion.n_clusters
        model, by_model = _fit(method, corpus, n_clusters, cache_dir)
    found = by_model[corpus.first_indices]
    confidence = getattr(model, "confidence_", None)
    if confidence is None:
        confidence = corpus.expand(_support_of_words(corpus, found), 0)
    (wordless,) = np.nonzero(found == UNASSIGNED)
    found[wordless] = _nearest_by_spelling(corpus.texts, found)
    clusters = positions(by_size(corpus.expand(found)), int(found.max()) + 1)
    placed = {digest(corpus.texts[row]): int(found[row]) for row in wordless}

    labels = rename(found, clusters)
    profiles = Profiles.of(corpus, labels)
    if method in EMBEDDING_METHODS:
        table = nearby_documents(corpus.embeddings, labels)
    else:
        table = profiles.table.toarray()
    return DocumentClusters(
        labels=corpus.expand(labels),
        confidence=confidence,
        names=profiles.names(),
        top_words=profiles.top_words(),
        typical_documents=[
            [prepared.texts[position] for position in corpus.first_indices[rows]]
            for rows in typical_rows(corpus, labels)
        ],
        tree=merge_tree(table, np.bincount(labels)),
        suggestion=suggestion,
        _profiles=profiles,
        _predictor=Predictor(model, clusters, prepared.boilerplate, placed),
        _warnings=tuple(warnings),
        _documents=prepared,
    )


def _fit(
    method: str, corpus: Corpus, k: int, cache_dir: str | Path | None
) -> tuple[BaseEstimator, Ints]:
    """Return a fitted model that takes texts, and its label for each of the caller's."""
    model: BaseEstimator
    seed, counter, embedder = corpus.seed, corpus.vectorizer.counter, corpus.vectorizer.embedder
    if method == "best":
        model = NeighborClustering(
            k, embedder=embedder, stop_words=counter.stop_words, random_state=seed
        )
        return model, model.fit_corpus(corpus).labels_
    if method in ("consensus", "fast"):
        model = ConsensusClustering(k, stop_words=counter.stop_words, random_state=seed)
        if method == "consensus":
            return model, model.fit_corpus(corpus, model.views).labels_
        model.set_params(views=("kl", "lsa"), network="linear")
        with ignoring(ViewSetAsideWarning):  # this recipe counts on it where LSA is weak
            return model, model.fit_corpus(corpus, model.views).labels_

    labels = np.full(len(corpus.inverse_indices), UNASSIGNED)
    is_read = corpus.inverse_indices != UNASSIGNED
    rows = corpus.inverse_indices[is_read]  # to these methods, a repeated text weighs more
    if method == "kl":
        model = KLClustering(k, random_state=seed)
        labels[is_read] = model.fit_predict(corpus.counts[rows])
        return make_pipeline(counter, model), labels
    # These two are imported here because torch is slow to load.
    if method == "gemini":
        from infoclust.gemini.clustering import GeminiClustering

        model = GeminiClustering(k, random_state=seed)
        labels[is_read] = model.fit_predict(corpus.embeddings[rows])
        if not isinstance(embedder, SentenceEmbedder):
            embedder = FunctionTransformer(partial(embed, embedder))
        return make_pipeline(embedder, model), labels
    from infoclust.generative.scorer import QueryScorer

    model = GenerativeClustering(k, scorer=QueryScorer(cache_dir=cache_dir), random_state=seed)
    labels[is_read] = model.fit_predict([corpus.texts[row] for row in rows])
    for scorer in (model.scorer, model.scorer_):
        scorer.set_params(cache_dir=None)  # a saved result writes nowhere
    return model, labels


def _support_of_words(corpus: Corpus, labels: Ints) -> Floats:
    """Return the probability that a classifier on the words gives to each text's label."""
    network = LinearNetwork(False).fit(corpus, labels, int(labels.max()) + 1)
    probs = network.read(corpus)[1][np.arange(len(labels)), labels]
    return np.asarray(probs * (labels != UNASSIGNED), dtype=float)


def _nearest_by_spelling(texts: list[str], labels: Ints) -> Ints:
    """Find clusters for the texts that have none, since all their words are rare or stop words."""
    (lacking,), (known,) = np.nonzero(labels == UNASSIGNED), np.nonzero(labels != UNASSIGNED)
    if len(lacking) == 0:
        return lacking
    known = known[sample_rows(len(known), _SPELLING_SAMPLE, np.random.default_rng(0))]
    letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), max_features=20_000)
    rows = letters.fit_transform([texts[row][:_SPELLING_CHARACTERS] for row in known])
    centers = normalize(cluster_joint(rows, labels[known], int(labels.max()) + 1))
    return np.asarray((letters.transform([texts[row] for row in lacking]) @ centers.T).argmax(1))
