"""From texts in any script to the word counts that KL clustering reads."""

import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import count, pairwise, repeat
from typing import Any, Self

import numpy as np
import regex
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.utils.validation import check_is_fitted

from infoclust._utils.types import Ints
from infoclust._utils.validation import check_counts, check_texts

_UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]&&\w]"
_KATAKANA = r"[\p{Katakana}ー]"
_PIECES = regex.compile(
    rf"({_UNSPACED}+)|({_KATAKANA}+|\p{{Emoji_Presentation}}"
    rf"|[\w--{_UNSPACED}--{_KATAKANA}]{{2,}}|\p{{Hangul}})",
    regex.VERSION1,
)
_ASCII_BREAKS = bytes(c if chr(c).isalnum() or chr(c) == "_" else 32 for c in range(256))
_GRAPHEME = regex.compile(r"\X")
_HAN = regex.compile(r"\p{Han}")


def tokenize(text: str, stop_words: Collection[str] = ()) -> list[str]:
    """Split `text` into lower-case words, keeping accents, vowel signs and emoji.

    Scripts written without spaces give every pair of neighbouring characters, and each Chinese
    character too, since most of their words are one or two characters long.

    >>> tokenize("Ça va? किताब 小猫")
    ['ça', 'va', 'किताब', '小', '猫', '小猫']
    """
    return [word for word in _pieces(text) if _is_word(word, stop_words)]


def _pieces(text: str) -> list[str]:
    """Return the words, stop words included, and perhaps some single ASCII characters."""
    text = _normalize(text)
    if text.isascii():  # the same words as below, several times sooner
        return text.encode().translate(_ASCII_BREAKS).decode().split()
    words = []
    for unspaced, word in _PIECES.findall(text):
        if word:
            words.append(word)
        else:
            words += _HAN.findall(unspaced)
            words += map("".join, pairwise(_GRAPHEME.findall(unspaced)))
    return words


def _is_word(piece: str, stop_words: Collection[str]) -> bool:
    return piece not in stop_words and (len(piece) > 1 or not piece.isascii())


def _normalize(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


class WordCounter(TransformerMixin, BaseEstimator):
    """Turn documents into a sparse (documents, words) matrix of counts.

    Parameters
    ----------
    max_words : how many of the most frequent words to keep; None keeps all.
    stop_words : words to leave out: "english", a list of your own, or None.

    Attributes
    ----------
    words_ : (words,) the name of each column.

    Examples
    --------
    >>> counter = WordCounter()
    >>> counter.fit_transform(["The cat purrs.", "A cat, a café"]).toarray().tolist()
    [[0, 1, 1], [1, 1, 0]]
    >>> counter.words_.tolist()
    ['café', 'cat', 'purrs']
    """

    def __init__(
        self,
        *,
        max_words: int | None = 10_000,
        stop_words: str | Collection[str] | None = "english",
    ) -> None:
        self.max_words = max_words
        self.stop_words = stop_words

    def fit(self, texts: Iterable[str], y: None = None) -> Self:
        """Learn the vocabulary."""
        self.fit_transform(texts)
        return self

    def fit_transform(self, texts: Iterable[str], y: None = None) -> Any:
        """Learn the vocabulary and count its words."""
        if self.max_words is not None:
            check_counts(max_words=self.max_words)
        stop_words = ENGLISH_STOP_WORDS if self.stop_words == "english" else self.stop_words
        if isinstance(stop_words, str):
            raise ValueError(f"stop_words must be 'english', a list or None, got {stop_words!r}.")
        ignored = frozenset(map(_normalize, () if stop_words is None else stop_words))

        # Number every piece as it first comes, and judge each distinct one only afterwards.
        numbers: dict[str, int] = defaultdict(count().__next__)
        pieces, ends = _joined(map(numbers.__getitem__, _pieces(t)) for t in check_texts(texts))
        words = np.array(sorted(word for word in numbers if _is_word(word, ignored)), dtype=object)
        if len(words) == 0:
            raise ValueError(
                "No words to count: the documents are empty or hold only stop words. "
                "To keep stop words, pass stop_words=None."
            )
        found = np.array([numbers[word] for word in words])
        kept = np.sort(np.argsort(-np.bincount(pieces)[found])[: self.max_words])
        self.words_, columns = words[kept], np.full(len(numbers), -1, dtype=np.int32)
        columns[found[kept]] = range(len(kept))
        return self._counted(columns[pieces], ends)

    def transform(self, texts: Iterable[str]) -> Any:
        """Count the known words of new documents."""
        return self._counted(*self._columns(texts))

    def sequences(self, texts: Iterable[str]) -> list[Ints]:
        """Return each document's known words in order, as column numbers."""
        columns, ends = self._columns(texts)
        return [words[words >= 0].astype(np.int64) for words in np.split(columns, ends)[:-1]]

    def _columns(self, texts: Iterable[str]) -> tuple[Ints, Ints]:
        check_is_fitted(self)
        known = dict(zip(self.words_, count()))
        return _joined(map(known.get, _pieces(text), repeat(-1)) for text in check_texts(texts))

    def _counted(self, columns: Ints, ends: Ints) -> Any:
        """Count the `columns` that are not -1, in documents that end at `ends`."""
        (places,) = np.nonzero(columns >= 0)
        entries = np.ones(len(places), int), columns[places], np.searchsorted(places, [0, *ends])
        counts = sparse.csr_matrix(entries, (len(ends), len(self.words_)))
        counts.sum_duplicates()
        return counts

    def get_feature_names_out(self, input_features: None = None) -> Any:
        """Return `words_`, under the name that pipelines use."""
        check_is_fitted(self)
        return self.words_


def _joined(documents: Iterator[Iterable[int]]) -> tuple[Ints, Ints]:
    """Return all the documents' numbers in one array, and where each document ends."""
    numbers, ends = array("i"), []
    for document in documents:
        numbers.fromlist(list(document))
        ends.append(len(numbers))
    return np.asarray(numbers), np.array(ends, dtype=int)


def varied(ranked: list[str], n: int) -> list[str]:
    """Pick `n` of the `ranked` phrases, passing over fragments and rewordings while others last."""
    fresh, seen = [], set[str]()
    for phrase in ranked:
        words = [word for word in tokenize(phrase, ENGLISH_STOP_WORDS) if len(word.encode()) > 2]
        stems = {word[:5] for word in words}
        if stems and not stems & seen:
            fresh.append(phrase)
            seen |= stems
    return list(dict.fromkeys(fresh + ranked))[:n]
