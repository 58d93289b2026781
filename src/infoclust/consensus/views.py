"""The views: ways to cluster a corpus, each giving one label for each text.

Those that need torch import it themselves: it takes longer to load than the others take to run.
"""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize

from infoclust._utils.arrays import by_size
from infoclust._utils.types import Floats, Ints
from infoclust._utils.validation import check_choice
from infoclust.consensus.agreement import NONE, rename
from infoclust.generative.clustering import GenerativeClustering
from infoclust.kl.clustering import KLClustering
from infoclust.text.corpus import Corpus, main_axes
from infoclust.text.neighbors import joint_points, smoothed
from infoclust.text.related import generality


def _k_means(rows: Any, k: int, corpus: Corpus, n_init: int = 10) -> Ints:
    """Cluster by direction: on rows of length 1, distance is a function of the cosine."""

    def seeds(X: Any, k: int, random_state: Any) -> Any:
        # On float32, scikit-learn's seeding converts all the rows again for every centre.
        return kmeans_plusplus(X.astype(np.float64), k, random_state=random_state)[0]

    k_means = KMeans(k, init=seeds, n_init=n_init, random_state=corpus.seed)
    return np.asarray(k_means.fit_predict(normalize(rows)))


def lsa_view(corpus: Corpus, k: int, n_init: int = 10) -> Ints:
    """Cluster the leading directions of latent semantic analysis."""
    return _k_means(corpus.lsa[:, : max(50, 2 * k)], k, corpus, n_init)


def _centered(rows: Floats) -> Floats:
    return np.asarray(rows - rows.mean(0))


def _topical(corpus: Corpus, k: int) -> Any:
    """Mark the words to model. One like "yeah", too widespread for any cluster, is a stop word."""
    is_rare = corpus.spread <= max(0.25, 1.5 / k, 50 / len(corpus.texts))
    return is_rare if is_rare.any() else ~is_rare


def _lda(corpus: Corpus, k: int) -> Ints:
    """Latent Dirichlet allocation. Gibbs sampling finds far better topics than scikit-learn's."""
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        import tomotopy

    model = tomotopy.LDAModel(k=2 * k, seed=corpus.seed)
    keep, shares = _topical(corpus, k), np.ones((len(corpus.texts), 2 * k)) / (2 * k)
    documents = [corpus.words[words[keep[words]]] for words in corpus.sequences]
    rows = [row for row, words in enumerate(documents) if len(words)]
    for row in rows:
        model.add_doc(documents[row].tolist())
    model.train(300, workers=1)  # more workers would not repeat a seed's result
    shares[rows] = [document.get_topic_dist() for document in model.docs]
    return _k_means(_centered(np.sqrt(shares)), k, corpus)


def _docnade(corpus: Corpus, k: int) -> Ints:
    from infoclust.consensus.docnade import docnade

    keep = _topical(corpus, k)
    common = np.argsort(-corpus.spread * keep, kind="stable")[:5000]
    counts = corpus.counts[:, common[keep[common]]]
    return _k_means(_centered(docnade(counts, corpus.seed)), k, corpus)


def _lda2vec(corpus: Corpus, k: int) -> Ints:
    from infoclust.consensus import lda2vec

    keep = _topical(corpus, k)
    sequences = [words[keep[words]] for words in corpus.sequences]
    start = normalize(corpus.word_vectors(lda2vec.SIZE))
    vectors = lda2vec.lda2vec(sequences, start, max(50, 2 * k), corpus.seed)
    return _k_means(_centered(vectors), k, corpus)


def _gemini(corpus: Corpus, k: int) -> Ints:
    from infoclust.gemini.clustering import GeminiClustering

    return np.asarray(GeminiClustering(k, random_state=corpus.seed).fit_predict(corpus.embeddings))


def _related_kl(corpus: Corpus, k: int) -> Ints:
    rows = sparse.hstack([normalize(corpus.counts, "l1"), generality(k) * corpus.related])
    return np.asarray(KLClustering(k, random_state=corpus.seed).fit_predict(rows))


def _related_neighbors(corpus: Corpus, k: int) -> Ints:
    related = TfidfTransformer().fit_transform(corpus.related > 0)
    rows = sparse.hstack([corpus.tfidf, generality(k) * related], "csr", np.float32)
    points = joint_points(normalize(rows @ main_axes(rows, corpus.seed)), corpus.embeddings)
    return _k_means(smoothed(points, k, corpus.seed), k, corpus)


VIEWS: dict[str, Callable[[Corpus, int], Ints]] = {
    "tfidf": lambda corpus, k: _k_means(corpus.tfidf, k, corpus),
    "lsa": lsa_view,
    "lda": _lda,
    "docnade": _docnade,
    "lda2vec": _lda2vec,
    "kl": lambda c, k: KLClustering(k, random_state=c.seed).fit_predict(c.counts),
    "generative": lambda c, k: GenerativeClustering(k, random_state=c.seed).fit_predict(c.texts),
    "gemini": _gemini,
    "embedding": lambda corpus, k: _k_means(corpus.embeddings, k, corpus),
    "related-kl": _related_kl,
    "related-neighbors": _related_neighbors,
}


def check_views(given: Any, n_texts: int) -> list[Any]:
    """Return the views as a list, refusing a bad one before any is run."""
    views = [given] if isinstance(given, str) or hasattr(given, "fit_predict") else list(given)
    if not views:
        raise ValueError("views is empty: name at least one.")
    for view in views:
        if isinstance(view, str):
            check_choice("Each named view", view, VIEWS)
        elif not hasattr(view, "fit_predict") and np.shape(view) != (n_texts,):
            raise ValueError(
                f"A view is a name, a clusterer, or a label for each of the {n_texts} texts; "
                f"got {view!r:.60}."
            )
    return views


def view_name(view: Any) -> str:
    """Return a view's name, or the class of its last step."""
    if isinstance(view, str):
        return view
    last = view[-1] if hasattr(view, "steps") else view
    return type(last).__name__ if hasattr(view, "fit_predict") else "given labels"


def reads_embeddings(view: Any) -> bool:
    """Say whether a view is one of those that embed the corpus."""
    return view_name(view) in ("gemini", "embedding", "related-kl", "related-neighbors")


def view_labels(view: Any, corpus: Corpus, k: int) -> Ints:
    """Return a view's clusters of the corpus, numbered from the largest."""
    if isinstance(view, str):
        labels = VIEWS[view](corpus, k)
    elif hasattr(view, "fit_predict"):
        from infoclust._nn.devices import seeded

        with seeded(corpus.seed):
            labels = _seeded_copy(view, corpus.seed).fit_predict(_input_for(view, corpus))
    else:  # labels for the caller's texts
        present, first = np.unique(corpus.places, return_index=True)
        labels = np.asarray(view)[first[present != NONE]]
    codes = pd.factorize(pd.Series(labels).mask(lambda column: column == NONE))[0]
    if (codes == NONE).all():
        raise ValueError(f"The view {view_name(view)!r} put no document in any cluster.")
    return rename(codes, np.argsort(by_size(codes[codes != NONE])))


def _seeded_copy(view: Any, seed: int) -> Any:
    copy = clone(view, safe=False)
    for name, value in getattr(copy, "get_params", dict)().items():
        if name.endswith("random_state") and value is None:
            copy.set_params(**{name: seed})
    return copy


def _input_for(view: Any, corpus: Corpus) -> Any:
    """Give the texts, except to the clusterers that are known to need numbers."""
    if isinstance(view, KLClustering):
        return corpus.counts
    homes = "sklearn.cluster", "sklearn.mixture", "infoclust.gemini"
    return corpus.lsa if type(view).__module__.startswith(homes) else corpus.texts
