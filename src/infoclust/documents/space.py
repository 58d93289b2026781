"""The space in which a result compares documents: that of an embedder, or that of the words."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from infoclust._utils.arrays import sample_rows
from infoclust._utils.types import Bools, Floats, Matrix, Sparse
from infoclust.documents.novelty import KnownDocuments
from infoclust.text.corpus import Corpus, Vectorizer

_MOST_ANCHORS = 10_000


@dataclass(frozen=True, eq=False)
class Space:
    """How texts become vectors, and where the fitted documents lie.

    Attributes
    ----------
    vectorizer : Vectorizer
        The words and, unless `method` is "fast", the embedder.
    method : str
        The method that finds further clusters here: "fast" reads words, "best" reads embeddings
        and words, "gemini" reads embeddings alone, and "question" reads a model's answers.
    anchors : array or sparse array of shape (documents, width)
        A sample of the fitted documents: their embeddings in half precision, or their word counts.
    """

    vectorizer: Vectorizer
    method: str
    anchors: Matrix

    @classmethod
    def of(cls, corpus: Corpus, method: str) -> "Space":
        rows = sample_rows(len(corpus.texts), _MOST_ANCHORS, np.random.default_rng(0))
        if method != "fast":
            return cls(corpus.vectorizer, method, corpus.embeddings[rows].astype(np.float16))
        # Words outside the vocabulary are kept, since they are the main sign of a new topic.
        counts = corpus.vectorizer.counter.count_all(corpus.texts[row] for row in rows)
        return cls(corpus.vectorizer, method, sparse.csr_array(counts, dtype=np.float32))

    @property
    def uses_embeddings(self) -> bool:
        return self.method != "fast"

    def points(self, corpus: Corpus) -> Floats:
        """Return dense unit vectors for the texts of `corpus`."""
        return corpus.embeddings if self.uses_embeddings else corpus.lsa

    def find_new(self, corpus: Corpus) -> Bools:
        """Say which texts of `corpus` are unlike the fitted ones, whatever their order."""
        order = np.array(sorted(range(len(corpus.texts)), key=corpus.texts.__getitem__))
        count = self.vectorizer.counter.count_all
        points = corpus.embeddings if self.uses_embeddings else self._tfidf(count(corpus.texts))
        return self._known.find_new(points[order])[np.argsort(order)]

    @cached_property
    def _known(self) -> KnownDocuments:
        if isinstance(self.anchors, np.ndarray):
            return KnownDocuments(normalize(self.anchors.astype(np.float32)))
        return KnownDocuments(self._tfidf(self.anchors))

    def _tfidf(self, counts: Sparse) -> Sparse:
        """Weigh words by how few of the anchors have them; the unseen ones weigh most."""
        rows = sparse.csr_array(counts, dtype=np.float32, copy=True)
        holders = np.bincount(sparse.csr_array(self.anchors).indices, minlength=rows.shape[1])
        rarity = 1 + np.log((1 + self.anchors.shape[0]) / (1 + holders))
        rows.data[:] = (1 + np.log(rows.data)) * rarity[rows.indices]
        return sparse.csr_array(normalize(rows))

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_known"}
