"""From a text in any script to its words."""

import re
import unicodedata
from collections.abc import Collection

import regex
from icu4py.breakers import WordBreaker

from infoclust.text.cleaning import EMOJI
from infoclust.text.language import function_words

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_PIECES = regex.compile(
    rf"([{UNSPACED}&&\w]+)|(\p{{Regional_Indicator}}{{2}}|{EMOJI}|[[\w']--{UNSPACED}]+)",
    regex.VERSION1,
)
_INVISIBLE = re.compile("[\u00ad\u200d\ufe0e\ufe0f\u20e3]")  # they only change how a word looks
_ASCII_BREAKS = bytes(c if chr(c).isalnum() or chr(c) in "_'" else 32 for c in range(256))
# The English possessive, and articles that French and Italian join to the next word.
_CLITICS = re.compile(r"'s$|^(?:[cdjlmnst]|qu|jusqu|lorsqu|puisqu|un|[a-z]{1,2}ll)'(?=..)")
_WHOLE_ALONE = regex.compile(rf"[\p{{Han}}\p{{Hangul}}{EMOJI}]", regex.VERSION1)


def tokenize(text: str, stop_words: Collection[str] = ()) -> list[str]:
    """Split `text` into lower-case words, keeping accents, vowel signs, contractions and emoji.

    Scripts that are written without spaces are split by the dictionaries of ICU.

    >>> tokenize("L'été? I don't know Ann's किताब, 股票市场")
    ['été', "don't", 'know', 'ann', 'किताब', '股票', '市场']
    """
    return [word for word in map(as_word, pieces(text)) if word and word not in stop_words]


def pieces(text: str) -> list[str]:
    """Split `text` at spaces and punctuation. `as_word` judges each piece."""
    text = normalize_text(text)
    if text.isascii():  # the same pieces as below, several times sooner
        return text.encode().translate(_ASCII_BREAKS).decode().split()
    found: list[str] = []
    for unspaced, piece in _PIECES.findall(text):
        found += WordBreaker(unspaced, "und") if unspaced else [piece]
    return found


def as_word(piece: str) -> str:
    """Return the word in `piece`, or "" if it is a single letter."""
    if "'" in piece:
        piece = _CLITICS.sub("", piece.strip("'"))
    return piece if len(piece) > 1 or _WHOLE_ALONE.match(piece) else ""


def normalize_text(text: str) -> str:
    """Return `text` in lower case, with one way of writing each character."""
    if text.isascii():
        return text.lower()
    text = _INVISIBLE.sub("", text).replace("’", "'").replace("´", "'")
    return unicodedata.normalize("NFKC", text).lower()


def varied(ranked: list[str], n: int) -> list[str]:
    """Pick `n` of the `ranked` phrases, passing over fragments and rewordings while others last."""
    fresh, seen, stop_words = [], set[str](), function_words(["en"])
    for phrase in ranked:
        stems = {word[:5] for word in tokenize(phrase, stop_words) if len(word.encode()) > 2}
        if stems and not stems & seen:
            fresh.append(phrase)
            seen |= stems
    return list(dict.fromkeys(fresh + ranked))[:n]
