"""The short phrases of a text, with its filler left out: "card not arrived"."""

from collections.abc import Collection, Iterator

import regex

from infoclust.text.tokens import UNSPACED, as_word, pieces

type Phrase = tuple[str, ...]

_MOST_WORDS = 3
_CLAUSE_ENDS = regex.compile(r"[[\p{P}\p{S}\n]--['’\-]]|\s-+\s|--", regex.VERSION1)
# Stop words that a phrase keeps, since it would mean something else without them.
_NEGATIONS = {"not", "no", "never", "nicht", "kein", "keine", "pas", "non", "não", "niet", "не"}
_NEGATIONS |= {"不", "没", "没有", "不能", "नहीं", "لا", "لم"}
_LINKS = {"of", "de", "del", "du", "di", "da", "do", "van", "の"}
_PARTICLES = {"up", "out", "off", "down"}
_VERBS_WITH_IN = {"log", "logs", "logged", "logging", "sign", "signed", "signing", "check"}
_GAP_WITHOUT_SPACES = regex.compile(rf"(?<={UNSPACED}) (?={UNSPACED})")


def phrases(text: str, stop_words: Collection[str]) -> Iterator[Phrase]:
    """Yield the words of `text`, and its runs of up to three, skipping single stop words.

    >>> [" ".join(found) for found in phrases("My card hasn't arrived.", {"my", "hasn't"})]
    ['card', 'card not arrived', 'not arrived', 'arrived']
    """
    for run in _runs(text, stop_words):
        for start, (first, is_word) in enumerate(run):
            if not is_word and first not in _NEGATIONS:
                continue
            n_words = 0
            for end, (last, is_word) in enumerate(run[start : start + _MOST_WORDS + 1], start + 1):
                n_words += is_word
                if 0 < n_words <= _MOST_WORDS and (is_word or last in _PARTICLES or last == "in"):
                    yield tuple(word for word, _ in run[start:end])


def spell(phrase: Phrase) -> str:
    """Join the words of `phrase`, with spaces if their script has them."""
    return str(_GAP_WITHOUT_SPACES.sub("", " ".join(phrase)))


def _runs(text: str, stop_words: Collection[str]) -> Iterator[list[tuple[str, bool]]]:
    """Yield the stretches of words that belong together, each marked if it is no stop word."""
    for clause in _CLAUSE_ENDS.split(text):
        run: list[tuple[str, bool]] = []
        previous, skipped = "", 0
        for word in (as_word(piece) or piece for piece in pieces(clause)):
            is_word = word not in stop_words and bool(as_word(word))
            is_particle = word in _PARTICLES or (word == "in" and previous in _VERBS_WITH_IN)
            if word.endswith("n't") or word == "cannot":
                word, is_word = "not", False
            if word.isdigit():
                skipped = _MOST_WORDS
            elif is_word or word in _NEGATIONS or (not skipped and (is_particle or word in _LINKS)):
                if skipped > 1 + (word in _NEGATIONS):
                    yield run
                    run = []
                run.append((word, is_word))
                skipped = 0
            else:
                skipped += _MOST_WORDS if word in ("and", "or") else 1
            previous = word
        yield run
