"""Words that a document is about, whether or not it uses them.

Counts and embeddings both tell a table of earnings from a story on earnings, so views made of them
share that mistake. The words nearest a document's embedding name its subject and not its form.
"""

from typing import Any

import numpy as np
import torch
from scipy import sparse
from sklearn.preprocessing import normalize

from infoclust._types import Floats
from infoclust.embeddings import SentenceEmbedder

_CANDIDATES, _PER_DOCUMENT = 2000, 50


def related_words(embeddings: Floats, words: Any, spread: Floats) -> Any:
    """Return a sparse (texts, common words) matrix of shares, highest for the nearest words."""
    is_word = np.array([not any(map(str.isdigit, word)) for word in words])
    common = np.lexsort((-spread, ~is_word))[: np.clip(is_word.sum(), 1, _CANDIDATES)]
    vectors = torch.from_numpy(SentenceEmbedder().transform(words[common])).T
    count = min(_PER_DOCUMENT, len(common) // 4) + 1
    parts = [(part @ vectors).topk(count) for part in torch.tensor(embeddings).split(4096)]
    closeness, columns = (torch.cat(side).numpy() for side in zip(*parts, strict=True))
    leads = closeness - closeness[:, -1:]
    starts = np.arange(0, leads.size + 1, count)
    shares = sparse.csr_array((leads.ravel(), columns.ravel(), starts), (len(leads), len(common)))
    shares.eliminate_zeros()
    return normalize(shares, "l1")


def generality(n_clusters: int) -> float:
    """Return the weight of related words beside a document's own.

    A few broad clusters are told apart by subject. Many narrow ones need the very words used.
    """
    return min(1.0, 5 / n_clusters)
