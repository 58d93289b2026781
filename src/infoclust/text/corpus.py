"""The representations of a set of texts, each computed once, however many methods ask for it."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from infoclust._utils.arrays import UNASSIGNED, distinct_texts, positions, rename
from infoclust._utils.types import Floats, Ints, Sparse, Strings
from infoclust.text.cleaning import has_content
from infoclust.text.embedders import Embedder, EmbedderChoice, choose_embedder, embed, unit_rows
from infoclust.text.language import StopWords
from infoclust.text.words import WordCounter

LSA_SIZE = 100


@dataclass
class Vectorizer:
    """What was fitted to represent one corpus, so that new texts are read alike. It holds no text.

    A part stays None until the corpus is asked for the representation that needs it.
    """

    counter: WordCounter
    embedder: Embedder | None = None
    tfidf: TfidfTransformer | None = None
    lsa_axes: Floats | None = None


@dataclass(eq=False)
class Corpus:
    """Distinct texts, and their rows of numbers.

    `inverse_indices` gives each of the caller's texts its row here, or -1 if it was left out.
    """

    texts: list[str]
    vectorizer: Vectorizer
    inverse_indices: Ints = field(default_factory=lambda: np.arange(0))
    seed: int = 0

    @classmethod
    def fit(
        cls, texts: list[str], seed: int, stop_words: StopWords, embeddings: Floats | None = None
    ) -> "Corpus":
        """Learn the words of those `texts` that have content. Any `embeddings` are theirs."""
        corpus = cls.read(texts, Vectorizer(WordCounter(stop_words=stop_words)), embeddings)
        corpus.seed = seed
        corpus.counts = sparse.csr_array(corpus.vectorizer.counter.fit_transform(corpus.texts))
        return corpus

    @classmethod
    def read(
        cls, texts: list[str], vectorizer: Vectorizer, embeddings: Floats | None = None
    ) -> "Corpus":
        """Take those `texts` that have content, to be represented by `vectorizer`."""
        if embeddings is None:
            distinct, inverse_indices = distinct_texts(texts)
            whole = cls(distinct, vectorizer, inverse_indices)
            return whole.rows(np.flatnonzero(list(map(has_content, distinct))))
        # One text may come with two embeddings, as two messages may have one subject line.
        keys = (
            f"{hash(row.tobytes())} {text}" for text, row in zip(texts, embeddings, strict=True)
        )
        inverse_indices = distinct_texts(keys)[1]
        first = np.unique(inverse_indices, return_index=True)[1]
        keep = np.flatnonzero([has_content(texts[row]) for row in first])
        corpus = cls([texts[row] for row in first], vectorizer, inverse_indices).rows(keep)
        if len(keep):
            corpus.embeddings = unit_rows(embeddings[first[keep]])
        return corpus

    def rows(self, rows: Ints) -> "Corpus":
        """Return the corpus of the texts at these sorted positions, with what is known of them."""
        if len(rows) == len(self.texts):
            return self
        return self._taken(rows, rename(self.inverse_indices, positions(rows, len(self.texts))))

    def read_by(self, vectorizer: Vectorizer) -> "Corpus":
        """Return these texts, with any embeddings, as another `vectorizer` represents them."""
        if vectorizer is self.vectorizer:
            return self
        other = Corpus(self.texts, vectorizer, self.inverse_indices, self.seed)
        if "embeddings" in vars(self):
            other.embeddings = self.embeddings
        if "counts" in vars(self) and vectorizer.counter is self.vectorizer.counter:
            other.counts = self.counts
        return other

    def labeled(self, labels: Ints) -> tuple["Corpus", Ints]:
        """Return the corpus of the caller's texts that have one of `labels`, and each row's label.

        A text with two labels gets two rows.
        """
        pairs = np.c_[self.inverse_indices, labels]
        is_kept, inverse_indices = (pairs != UNASSIGNED).all(1), np.full(len(pairs), UNASSIGNED)
        distinct, inverse = np.unique(pairs[is_kept], axis=0, return_inverse=True)
        inverse_indices[is_kept] = inverse.ravel()
        return self._taken(distinct[:, 0], inverse_indices), distinct[:, 1]

    def _taken(self, rows: Ints, inverse_indices: Ints) -> "Corpus":
        texts = [self.texts[row] for row in rows]
        part = Corpus(texts, self.vectorizer, inverse_indices, self.seed)
        for name in {"counts", "embeddings"} & vars(self).keys():
            setattr(part, name, getattr(self, name)[rows])
        return part

    def with_words(self) -> "Corpus":
        """Return the corpus of the texts that have a word of the vocabulary."""
        return self.rows(np.flatnonzero(np.diff(self.counts.indptr)))

    def use_embedder(self, choice: EmbedderChoice, cache_dir: str | Path | None = None) -> None:
        """Choose the embedder, and embed the texts unless their embeddings were given."""
        is_given = "embeddings" in vars(self)
        if choice is not None or not is_given:
            self.vectorizer.embedder = embedder = choose_embedder(choice, self.texts)
            if not is_given:
                self.embeddings = embed(embedder, self.texts, cache_dir)

    def expand[Scalar: np.generic](
        self, values: NDArray[Scalar], fill: object = UNASSIGNED
    ) -> NDArray[Scalar]:
        """Return the row of `values` for each of the caller's texts; `fill` for those left out."""
        filler = np.full((1, *values.shape[1:]), fill, dtype=values.dtype)
        return np.concatenate([values, filler])[self.inverse_indices]

    @cached_property
    def first_indices(self) -> Ints:
        """Where each text first stands among the caller's."""
        rows, first = np.unique(self.inverse_indices, return_index=True)
        return np.asarray(first[rows != UNASSIGNED])

    @cached_property
    def counts(self) -> Sparse:
        """(texts, words)."""
        return sparse.csr_array(self.vectorizer.counter.transform(self.texts))

    @property
    def words(self) -> Strings:
        """The names of the columns of `counts`."""
        return self.vectorizer.counter.words_

    @cached_property
    def sequences(self) -> list[Ints]:
        """Each text's words in order, as columns of `counts`."""
        return self.vectorizer.counter.sequences(self.texts)

    @cached_property
    def spread(self) -> Floats:
        """The share of the texts that hold each word."""
        return np.asarray((self.counts > 0).mean(0))

    @cached_property
    def tfidf(self) -> Sparse:
        """(texts, words), with logarithmic counts and rows of length 1."""
        if self.vectorizer.tfidf is None:
            self.vectorizer.tfidf = TfidfTransformer(sublinear_tf=True).fit(self.counts)
        return sparse.csr_array(self.vectorizer.tfidf.transform(self.counts), dtype=np.float32)

    @cached_property
    def lsa(self) -> Floats:
        """(texts, LSA_SIZE) latent semantic analysis: `tfidf` on its main axes, of length 1."""
        if self.vectorizer.lsa_axes is None:
            self.vectorizer.lsa_axes = main_axes(self.tfidf, self.seed)
        return np.asarray(normalize(self.tfidf @ self.vectorizer.lsa_axes))

    @cached_property
    def embeddings(self) -> Floats:
        """(texts, width) unit vectors from the embedder."""
        return embed(self.vectorizer.embedder, self.texts)

    def word_vectors(self, size: int) -> Floats:
        """Return (words, size) vectors of typical length 1: the mean `lsa` of each word's texts.

        Words found everywhere come out short, and rare ones are shrunk, so as to count for less.
        """
        has_word = (self.counts > 0).astype(np.float32)
        sums = has_word.T @ (self.lsa - self.lsa.mean(0))[:, :size]
        vectors = np.pad(sums / (has_word.sum(0) + 5)[:, None], [(0, 0), (0, size - sums.shape[1])])
        return np.asarray(vectors / (np.sqrt((vectors**2).sum(1).mean()) or 1))


def main_axes(rows: Sparse, seed: int) -> Floats:
    """Return the leading right singular vectors of a sparse matrix, as columns."""
    _, values, axes = randomized_svd(rows, min(LSA_SIZE, *rows.shape), n_iter=5, random_state=seed)
    return np.ascontiguousarray(axes[values > 1e-4 * values[0]].T)
