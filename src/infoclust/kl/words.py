"""From texts in any script to the word counts that KL clustering reads."""

import unicodedata
from collections.abc import Collection, Iterable
from functools import partial
from itertools import pairwise
from typing import Any, Self

import numpy as np
import regex
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer
from sklearn.utils.validation import check_is_fitted

from infoclust._types import Ints
from infoclust._validation import check_counts, check_texts

_UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]&&\w]"
_KATAKANA = r"[\p{Katakana}ー]"
_PIECES = regex.compile(
    rf"({_UNSPACED}+)|({_KATAKANA}+|\p{{Emoji_Presentation}}"
    rf"|[\w--{_UNSPACED}--{_KATAKANA}]{{2,}}|\p{{Hangul}})",
    regex.VERSION1,
)
_ASCII_WORD = regex.compile(r"\w\w+", regex.ASCII)
_GRAPHEME = regex.compile(r"\X")
_HAN = regex.compile(r"\p{Han}")


def tokenize(text: str, stop_words: Collection[str] = ()) -> list[str]:
    """Split `text` into lower-case words, keeping accents, vowel signs and emoji.

    Scripts written without spaces give every pair of neighbouring characters, and each Chinese
    character too, since most of their words are one or two characters long.

    >>> tokenize("Ça va? किताब 小猫")
    ['ça', 'va', 'किताब', '小', '猫', '小猫']
    """
    text = _normalize(text)
    if text.isascii():  # the same words as below, several times sooner
        words = _ASCII_WORD.findall(text)
    else:
        words = []
        for unspaced, word in _PIECES.findall(text):
            if word:
                words.append(word)
            else:
                words += _HAN.findall(unspaced)
                words += map("".join, pairwise(_GRAPHEME.findall(unspaced)))
    return [word for word in words if word not in stop_words]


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
        analyzer = partial(tokenize, stop_words=ignored)
        texts = check_texts(texts)
        if not any(map(analyzer, texts)):
            raise ValueError(
                "No words to count: the documents are empty or hold only stop words. "
                "To keep stop words, pass stop_words=None."
            )
        self._vectorizer = CountVectorizer(analyzer=analyzer, max_features=self.max_words)
        counts = self._vectorizer.fit_transform(texts)
        self.words_ = self._vectorizer.get_feature_names_out()
        return counts

    def transform(self, texts: Iterable[str]) -> Any:
        """Count the known words of new documents."""
        check_is_fitted(self)
        return self._vectorizer.transform(check_texts(texts))

    def sequences(self, texts: Iterable[str]) -> list[Ints]:
        """Return each document's known words in order, as column numbers."""
        check_is_fitted(self)
        split, known = self._vectorizer.analyzer, self._vectorizer.vocabulary_
        numbered = ([known[w] for w in split(text) if w in known] for text in check_texts(texts))
        return [np.array(words, dtype=np.int64) for words in numbered]

    def get_feature_names_out(self, input_features: None = None) -> Any:
        """Return `words_`, under the name that pipelines use."""
        check_is_fitted(self)
        return self.words_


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
