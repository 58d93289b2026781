"""Document expansion: the words whose embeddings are nearest to a document's own.

Both word counts and embeddings separate a table of earnings from an article on earnings, so views
built on them make the same mistake. The nearest words describe a document's topic and not its form,
whether or not it uses them.
"""

import numpy as np

from infoclust._utils.types import Sparse
from infoclust.text.corpus import Corpus
from infoclust.text.embedders import embed
from infoclust.text.neighbors import nearest, shares_at

_CANDIDATES, _PER_DOCUMENT = 2000, 50


def related_words(corpus: Corpus) -> Sparse:
    """Return a (texts, common words) matrix of shares, highest for the nearest words."""
    is_word = np.array([not any(map(str.isdigit, word)) for word in corpus.words])
    common = np.lexsort((-corpus.spread, ~is_word))[: np.clip(is_word.sum(), 1, _CANDIDATES)]
    count = min(_PER_DOCUMENT, len(common) // 4) + 1
    words = embed(corpus.vectorizer.embedder, corpus.words[common].tolist())
    closeness, columns = nearest(corpus.embeddings, words, count)
    return shares_at(closeness - closeness[:, -1:], columns, len(common))


def generality(n_clusters: int) -> float:
    """Return the weight of related words beside a document's own.

    A few broad clusters are told apart by subject. Many narrow ones need the very words used.
    """
    return min(1.0, 5 / n_clusters)
