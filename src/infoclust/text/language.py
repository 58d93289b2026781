"""Which languages a corpus is written in, and their stop words."""

import re
import tomllib
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

import numpy as np

from infoclust._utils.arrays import sample_rows

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

type StopWords = str | Collection[str] | None

_SAMPLE, _CHARACTERS = 300, 300
_LEAST_SHARE = 0.05  # of the texts, for a language to count
# Varieties that the identifier often sees in headlines and other terse text of a larger language.
_PARENTS = {"pcm": "en", "sco": "en", "wuu": "zh", "yue": "zh", "ary": "ar", "arz": "ar"}
_PLAINLY_ENGLISH = re.compile(  # words that hardly occur in any other language
    r"\b(?:the|and|of|my|you|your|it|this|that|with|from|how|what|why|where|when|which|there|"
    r"have|does|would|should|please|can i|do i|i am|i'm|i need|i want|i was|is not)\b"
)


def find_languages(texts: Sequence[str]) -> list[str]:
    """Return the ISO 639 codes of the languages of at least 5% of `texts`, the commonest first.

    >>> find_languages(["Die Rechnung ist leider falsch.", "Mein Paket ist nicht angekommen."])
    ['de']
    """
    rows = sample_rows(len(texts), _SAMPLE, np.random.default_rng(0))
    sample = [start for row in rows if (start := texts[row][:_CHARACTERS]).strip()]
    if sum(not _PLAINLY_ENGLISH.search(text.lower()) for text in sample) <= _LEAST_SHARE * len(
        sample
    ):
        return ["en"]  # loading the identifier would take longer than counting most corpora
    guesses = map(_identifier().classify, [" ".join(sample), *sample])  # short texts tell little
    votes = Counter(_PARENTS.get(code, code) for code, probability in guesses if probability > 0.5)
    del votes["zxx"]  # codes and numbers, which are in no language
    ranked = [language for language, _ in votes.most_common()] or ["en"]
    least = max(2, _LEAST_SHARE * len(sample))
    return ranked[:1] + [language for language in ranked[1:] if votes[language] >= least]


def function_words(languages: Iterable[str]) -> set[str]:
    """Return the stop words of those languages: this package's own, or else Stopwords ISO's."""
    words: set[str] = set()
    for language in languages:
        if language in _own_lists():
            words.update(_own_lists()[language].split())
        else:
            from stopwordsiso import stopwords

            words.update(stopwords(language))
    return words


def choose_stop_words(stop_words: StopWords, texts: Sequence[str]) -> set[str]:
    """Return the words that the parameter `stop_words` stands for, given the `texts`."""
    if not isinstance(stop_words, str):
        words = set() if stop_words is None else set(stop_words)
        if odd := [word for word in words if not isinstance(word, str)]:
            raise ValueError(f"stop_words must hold only strings, but holds {odd[0]!r}.")
        return words
    if stop_words not in ("auto", "english"):
        raise ValueError(
            f"stop_words must be 'auto', 'english', a list of words or None, got {stop_words!r}."
        )
    return function_words(find_languages(texts) if stop_words == "auto" else ["en"])


@cache
def _own_lists() -> dict[str, str]:
    return tomllib.loads((files("infoclust.text") / "function_words.toml").read_text("utf-8"))


@cache
def _identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
