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
from infoclust._utils.validation import check_counts, check_texts
from infoclust.text.cleaning import plain_text
from infoclust.text.language import StopWords, choose_stop_words
from infoclust.text.tokens import as_word, normalize_text, pieces

HASHED_COLUMNS = 2**18


class WordCounter(TransformerMixin, BaseEstimator):
    """Turn documents into a sparse (documents, words) matrix of counts.

    Markup and links are not counted. A stock non-answer, such as "n/a", gives a row of zeros.

    Parameters
    ----------
    max_words : how many of the most frequent words to keep; None keeps all.
    stop_words : words to leave out. "auto" takes the function words of the languages that it finds,
        and "english" those of English. Or give a list of your own, or None.

    Attributes
    ----------
    words_ : (words,) the name of each column.
    stop_words_ : the set of words that were left out.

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
        """Learn the vocabulary."""
        self.fit_transform(texts)
        return self

    def fit_transform(self, texts: Iterable[str], y: None = None) -> Sparse:
        """Learn the vocabulary and count its words."""
        if self.max_words is not None:
            check_counts(max_words=self.max_words)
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
        """Count the known words of new documents."""
        return _counted(*self._columns(texts), len(self.words_))

    def count_all(self, texts: Iterable[str]) -> Sparse:
        """Count as `transform` does, and the unknown words too, hashed into 2**18 more columns."""
        found, numbers, ends = self._read(check_texts(texts))
        columns, ignored = _look_up(found, self.words_), {"", *getattr(self, "stop_words_", ())}
        for i in np.flatnonzero(columns < 0):
            if found[i] not in ignored:
                code = crc32(found[i].encode(errors="replace")) % HASHED_COLUMNS
                columns[i] = len(self.words_) + code
        return _counted(columns[numbers], ends, len(self.words_) + HASHED_COLUMNS)

    def sequences(self, texts: Iterable[str]) -> list[Ints]:
        """Return each document's known words in order, as column numbers."""
        columns, ends = self._columns(texts)
        return [words[words >= 0].astype(np.int64) for words in np.split(columns, ends)[:-1]]

    def get_feature_names_out(self, input_features: None = None) -> Strings:
        """Return `words_`, under the name that pipelines use."""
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
