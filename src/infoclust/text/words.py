"""From texts to the word counts that KL clustering reads."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from typing import Self
from zlib import crc32

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from infoclust._utils.types import Ints, Sparse, Strings
from infoclust._utils.validation import check_positive_int, check_texts
from infoclust.text.cleaning import plain_text
from infoclust.text.language import StopWords, choose_stop_words
from infoclust.text.tokens import as_word, normalize_text, pieces

HASHED_COLUMNS = 2**18


class WordCounter(TransformerMixin, BaseEstimator):
    """Convert documents to a sparse matrix of word counts.

    Unlike scikit-learn's `CountVectorizer`, it segments scripts that are written without spaces,
    keeps emoji and contractions, and ignores markup and links. A placeholder such as "n/a" gives a
    row of zeros.

    Parameters
    ----------
    max_words : int or None, default=10000
        The number of most frequent words to keep. None keeps all of them.
    stop_words : {"auto", "english"}, list of str or None, default="auto"
        The words to ignore. "auto" detects the languages of the texts and takes their stop words,
        "english" takes those of English, and None ignores no word.

    Attributes
    ----------
    words_ : ndarray of shape (n_words,)
        The word of each column, in sorted order.
    stop_words_ : set of str
        The stop words that are ignored.

    Examples
    --------
    >>> counter = WordCounter()
    >>> counter.fit_transform(["The cat purrs.", "A cat, and a café"]).toarray().tolist()
    [[0, 1, 1], [1, 1, 0]]
    >>> counter.words_.tolist()
    ['café', 'cat', 'purrs']
    """

    def __init__(self, *, max_words: int | None = 10_000, stop_words: StopWords = "auto") -> None:
        self.max_words = max_words
        self.stop_words = stop_words

    def fit(self, texts: Iterable[str], y: None = None) -> Self:
        """Learn the vocabulary.

        Parameters
        ----------
        texts : iterable of str
            The documents.
        y : None, default=None
            Ignored. It is there so that the estimator fits into pipelines.

        Returns
        -------
        Self
            The fitted estimator.
        """
        self.fit_transform(texts)
        return self

    def fit_transform(self, texts: Iterable[str], y: None = None) -> Sparse:
        """Learn the vocabulary, and count its words in the same documents.

        Parameters
        ----------
        texts : iterable of str
            The documents.
        y : None, default=None
            Ignored. It is there so that the estimator fits into pipelines.

        Returns
        -------
        sparse matrix of shape (n_documents, n_words)
            The counts, in CSR format.
        """
        if self.max_words is not None:
            check_positive_int(max_words=self.max_words)
        texts = check_texts(texts)
        ignored = choose_stop_words(self.stop_words, texts)
        self.stop_words_ = {as_word(normalize_text(word.strip())) for word in ignored}

        found, numbers, ends = self._read(texts)
        words = np.array(sorted(set(found) - self.stop_words_ - {""}), dtype=object)
        if len(words) == 0:
            raise ValueError(
                "No words to count: the documents are empty or hold only stop words. "
                "To keep stop words, pass stop_words=None."
            )
        totals = np.bincount(_look_up(found, words) + 1, np.bincount(numbers))[1:].astype(int)
        self.words_: Strings = words[np.sort(np.argsort(-totals)[: self.max_words])]
        return _counted(_look_up(found, self.words_)[numbers], ends, len(self.words_))

    def transform(self, texts: Iterable[str]) -> Sparse:
        """Count the words of the vocabulary in new documents.

        Parameters
        ----------
        texts : iterable of str
            The documents.

        Returns
        -------
        sparse matrix of shape (n_documents, n_words)
            The counts, in CSR format.
        """
        return _counted(*self._columns(texts), len(self.words_))

    def count_all(self, texts: Iterable[str]) -> Sparse:
        """Count words as `transform` does, and hash the unknown ones into further columns.

        Parameters
        ----------
        texts : iterable of str
            The documents.

        Returns
        -------
        sparse matrix of shape (n_documents, n_words + 262144)
            The counts, in CSR format. Stop words are not counted.
        """
        found, numbers, ends = self._read(check_texts(texts))
        columns, ignored = _look_up(found, self.words_), {"", *getattr(self, "stop_words_", ())}
        for i in np.flatnonzero(columns < 0):
            if found[i] not in ignored:
                code = crc32(found[i].encode(errors="replace")) % HASHED_COLUMNS
                columns[i] = len(self.words_) + code
        return _counted(columns[numbers], ends, len(self.words_) + HASHED_COLUMNS)

    def sequences(self, texts: Iterable[str]) -> list[Ints]:
        """Return the words of each document in their order, as column indices.

        Parameters
        ----------
        texts : iterable of str
            The documents.

        Returns
        -------
        list of ndarray
            For each document, indices into `words_`. Words outside the vocabulary are left out.
        """
        columns, ends = self._columns(texts)
        return [words[words >= 0].astype(np.int64) for words in np.split(columns, ends)[:-1]]

    def get_feature_names_out(self, input_features: None = None) -> Strings:
        """Return the names of the output columns.

        Parameters
        ----------
        input_features : None, default=None
            Ignored. It is there so that the counter fits into pipelines.

        Returns
        -------
        ndarray of shape (n_words,)
            The value of `words_`.
        """
        check_is_fitted(self)
        return self.words_

    def _read(self, texts: list[str]) -> tuple[list[str], Ints, Ints]:
        """Return the word in each distinct piece, every piece's number, and where texts end."""
        known: dict[str, int] = defaultdict(count().__next__)
        numbers, ends = array("i"), []
        for text in texts:
            numbers.fromlist(list(map(known.__getitem__, self._pieces(text))))
            ends.append(len(numbers))
        return list(map(as_word, known)), np.asarray(numbers), np.array(ends, dtype=int)

    def _pieces(self, text: str) -> list[str]:
        return pieces(plain_text(text))

    def _columns(self, texts: Iterable[str]) -> tuple[Ints, Ints]:
        check_is_fitted(self, "words_")
        found, numbers, ends = self._read(check_texts(texts))
        return _look_up(found, self.words_)[numbers], ends


def _counted(columns: Ints, ends: Ints, width: int) -> Sparse:
    """Count the `columns` that are not -1, in documents that end at `ends`."""
    (kept,) = np.nonzero(columns >= 0)
    entries = np.ones(len(kept), int), columns[kept], np.searchsorted(kept, [0, *ends])
    counts = sparse.csr_matrix(entries, (len(ends), width))
    counts.sum_duplicates()
    return counts


def _look_up(found: list[str], words: Strings) -> Ints:
    """Return the position of each of `found` among `words`, or -1."""
    columns = dict(zip(words, count()))
    return np.array([columns.get(word, -1) for word in found], dtype=np.int32)
