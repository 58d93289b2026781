"""The representations of a set of texts, each computed once, however many views ask for it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from infoclust._utils.types import Floats, Ints
from infoclust.text.related import embed, related_words
from infoclust.text.words import WordCounter

LSA_SIZE = 100


@dataclass
class Corpus:
    """Texts, and what was `learnt` to represent them: with that, new texts are read alike.

    `places` gives each of the caller's texts its row here, or -1 if it was left out.
    """

    texts: list[str]
    seed: int
    learnt: dict[str, Any]
    places: Ints = field(default_factory=lambda: np.arange(0))

    @classmethod
    def of_distinct(cls, texts: list[str], seed: int, stop_words: Any) -> "Corpus":
        """Count the words of the distinct `texts`."""
        rows: dict[str, int] = {}
        places = np.array([rows.setdefault(text, len(rows)) for text in texts], dtype=int)
        counter = WordCounter(stop_words=stop_words)
        corpus = cls(list(rows), seed, {"counter": counter}, places)
        corpus.counts = sparse.csr_array(counter.fit_transform(corpus.texts))
        return corpus

    def readable_part(self, keep_wordless: bool = False) -> "Corpus":
        """Return the corpus of those texts that `readable` marks."""
        if (keep := self.readable(keep_wordless)).all():
            return self
        (rows,), places = np.nonzero(keep), np.where(keep, keep.cumsum() - 1, -1)[self.places]
        part = Corpus([self.texts[row] for row in rows], self.seed, self.learnt, places)
        part.counts = self.counts[rows]
        return part

    @cached_property
    def counts(self) -> Any:
        """(texts, words), sparse."""
        return sparse.csr_array(self.learnt["counter"].transform(self.texts))

    @property
    def words(self) -> Any:
        """The names of the columns of `counts`."""
        return self.learnt["counter"].words_

    @cached_property
    def sequences(self) -> list[Ints]:
        """Each text's words in order, as columns of `counts`."""
        return list(self.learnt["counter"].sequences(self.texts))

    @cached_property
    def spread(self) -> Floats:
        """The share of the texts that hold each word."""
        return np.asarray((self.counts > 0).mean(0))

    @cached_property
    def tfidf(self) -> Any:
        """(texts, words), sparse, with logarithmic counts and rows of length 1."""
        if "tfidf" not in self.learnt:
            self.learnt["tfidf"] = TfidfTransformer(sublinear_tf=True).fit(self.counts)
        return sparse.csr_array(self.learnt["tfidf"].transform(self.counts), dtype=np.float32)

    @cached_property
    def lsa(self) -> Floats:
        """(texts, LSA_SIZE) latent semantic analysis: `tfidf` on its main axes, of length 1."""
        if "axes" not in self.learnt:
            self.learnt["axes"] = main_axes(self.tfidf, self.seed)
        return np.asarray(normalize(self.tfidf @ self.learnt["axes"]))

    @cached_property
    def embeddings(self) -> Floats:
        """(texts, 384) from the default sentence embedder."""
        return embed(self.texts)

    @cached_property
    def related(self) -> Any:
        """(texts, common words), sparse: the shares of each text's related words."""
        return related_words(self.embeddings, self.words, self.spread)

    def word_vectors(self, size: int) -> Floats:
        """Return (words, size) vectors of typical length 1: the mean `lsa` of each word's texts.

        Words found everywhere come out short, and rare ones are shrunk, so as to count for less.
        """
        has_word = (self.counts > 0).astype(np.float32)
        sums = has_word.T @ (self.lsa - self.lsa.mean(0))[:, :size]
        vectors = np.pad(sums / (has_word.sum(0) + 5)[:, None], [(0, 0), (0, size - sums.shape[1])])
        return np.asarray(vectors / (np.sqrt((vectors**2).sum(1).mean()) or 1))

    def readable(self, keep_wordless: bool) -> Any:
        """Mark the texts that have a known word or, if `keep_wordless`, that are not blank."""
        if keep_wordless:
            return np.array([bool(text.strip()) for text in self.texts])
        return np.diff(self.counts.indptr) > 0


def main_axes(rows: Any, seed: int) -> Floats:
    """Return the leading right singular vectors of a sparse matrix, as columns."""
    _, values, axes = randomized_svd(rows, min(LSA_SIZE, *rows.shape), n_iter=5, random_state=seed)
    return np.ascontiguousarray(axes[values > 1e-4 * values[0]].T)
