"""The views: ways to cluster a corpus, each giving one label for each text.

Those that need torch import it themselves: it takes longer to load than the others take to run.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize

from infoclust._utils.arrays import UNASSIGNED, number_by_size
from infoclust._utils.k_means import k_means
from infoclust._utils.threads import ignoring
from infoclust._utils.types import Bools, Floats, Ints, Matrix
from infoclust._utils.validation import check_choice
from infoclust.consensus.related import generality, related_words
from infoclust.generative.clustering import GenerativeClustering
from infoclust.kl.clustering import KLClustering
from infoclust.text.corpus import Corpus, main_axes
from infoclust.text.neighbors import joint_points, smoothed

# A name, anything with `fit_predict`, or a label for each text: no type says all that.
type View = Any


def _k_means(rows: Matrix, k: int, corpus: Corpus) -> Ints:
    """Cluster by direction: on rows of length 1, distance is a function of the cosine."""
    return k_means(normalize(rows), k, corpus.seed, n_init=10)


def _centered(rows: Floats) -> Floats:
    return np.asarray(rows - rows.mean(0))


def _topical(corpus: Corpus, k: int) -> Bools:
    """Mark the words to model, leaving out those like "yeah" that occur in too many documents."""
    is_rare = corpus.spread <= max(0.25, 1.5 / k, 50 / len(corpus.texts))
    return is_rare if is_rare.any() else ~is_rare


def _lda(corpus: Corpus, k: int) -> Ints:
    """Latent Dirichlet allocation. Gibbs sampling finds far better topics than scikit-learn's."""
    with ignoring(DeprecationWarning):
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
    rows = sparse.hstack([normalize(corpus.counts, "l1"), generality(k) * related_words(corpus)])
    return np.asarray(KLClustering(k, random_state=corpus.seed).fit_predict(rows))


def _related_neighbors(corpus: Corpus, k: int) -> Ints:
    related = TfidfTransformer().fit_transform(related_words(corpus) > 0)
    rows = sparse.hstack([corpus.tfidf, generality(k) * related], "csr", np.float32)
    points = joint_points(normalize(rows @ main_axes(rows, corpus.seed)), corpus.embeddings)
    return _k_means(smoothed(points, k, corpus.seed), k, corpus)


VIEWS: dict[str, Callable[[Corpus, int], Ints]] = {
    "tfidf": lambda corpus, k: _k_means(corpus.tfidf, k, corpus),
    "lsa": lambda corpus, k: _k_means(corpus.lsa[:, : max(50, 2 * k)], k, corpus),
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


def check_views(given: View | Iterable[View], n_texts: int) -> list[View]:
    """Return the views as a list, refusing a bad one before any is run."""
    views = [given] if isinstance(given, str) or hasattr(given, "fit_predict") else list(given)
    if not views:
        raise ValueError("views is empty: name at least one.")
    for view in views:
        if isinstance(view, str):
            check_choice("Each named view", view, VIEWS)
        elif not hasattr(view, "fit_predict") and np.asarray(view).shape != (n_texts,):
            raise ValueError(
                f"A view is a name, a clusterer, or a label for each of the {n_texts} texts; "
                f"got {view!r:.60}."
            )
    return views


def view_name(view: View) -> str:
    """Return a view's name, or the class of its last step."""
    if isinstance(view, str):
        return view
    last = view[-1] if hasattr(view, "steps") else view
    return type(last).__name__ if hasattr(view, "fit_predict") else "given labels"


def reads_embeddings(view: View) -> bool:
    """Say whether a view is one of those that embed the corpus."""
    return view_name(view) in ("gemini", "embedding", "related-kl", "related-neighbors")


def view_labels(view: View, corpus: Corpus, k: int) -> Ints:
    """Return a view's clusters of the corpus, numbered from the largest."""
    if isinstance(view, str):
        labels = VIEWS[view](corpus, k)
    elif hasattr(view, "fit_predict"):
        from infoclust._nn.seeding import seeded

        with seeded(corpus.seed):
            labels = _seeded_copy(view, corpus.seed).fit_predict(_input_for(view, corpus))
    else:  # labels for the caller's texts
        labels = np.asarray(view)[corpus.first_indices]
    codes = pd.factorize(pd.Series(labels).mask(lambda column: column == UNASSIGNED))[0]
    if (codes == UNASSIGNED).all():
        raise ValueError(f"The view {view_name(view)!r} put no document in any cluster.")
    return number_by_size(codes)


def _seeded_copy(view: View, seed: int) -> View:
    copy = clone(view, safe=False)
    for name, value in getattr(copy, "get_params", dict)().items():
        if name.endswith("random_state") and value is None:
            copy.set_params(**{name: seed})
    return copy


def _input_for(view: View, corpus: Corpus) -> Matrix | list[str]:
    """Give the texts, except to the clusterers that are known to need numbers."""
    if isinstance(view, KLClustering):
        return corpus.counts
    homes = "sklearn.cluster", "sklearn.mixture", "infoclust.gemini"
    needs_numbers = any(kind.__module__.startswith(homes) for kind in type(view).__mro__)
    return corpus.lsa if needs_numbers else corpus.texts
