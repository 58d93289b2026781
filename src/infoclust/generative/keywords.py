"""Summarise a long document in keywords, so that a model with a short input can use all of it.

A word's score is its TF-IDF, times its reconstruction from the leading components of latent
semantic analysis. A name that is frequent in one document alone thus ranks below a word that the
document shares with related ones.
"""

from itertools import pairwise

import numpy as np

from infoclust._utils.arrays import sample_rows
from infoclust.text.corpus import Corpus, Vectorizer, main_axes

_SAMPLE, _THEMES = 5000, 30


def fit_keywords(texts: list[str], seed: int) -> Vectorizer | None:
    """Learn the words and the themes of a sample of `texts`; None if it has no word to count."""
    rows = sample_rows(len(texts), _SAMPLE, np.random.default_rng(seed))
    try:
        corpus = Corpus.fit([texts[row] for row in rows], seed, "auto")
    except ValueError:
        return None
    # The first axis is what all documents share.
    corpus.vectorizer.lsa_axes = main_axes(corpus.tfidf, seed)[:, 1 : _THEMES + 1].copy()
    return corpus.vectorizer


def keywords(vectorizer: Vectorizer | None, texts: list[str], n_words: int) -> list[str]:
    """Return each text's `n_words` best words between commas, or the text itself if it has none."""
    if vectorizer is None or vectorizer.lsa_axes is None:
        return texts
    corpus, axes, lists = Corpus(texts, vectorizer), vectorizer.lsa_axes, []
    tfidf = corpus.tfidf
    for text, themes, (low, high) in zip(texts, tfidf @ axes, pairwise(tfidf.indptr), strict=True):
        columns = tfidf.indices[low:high]
        scores = tfidf.data[low:high] * (axes[columns] @ themes).clip(1e-6)
        best = columns[np.argsort(-scores, kind="stable")[:n_words]]
        lists.append(", ".join(corpus.words[best]) or text)
    return lists
