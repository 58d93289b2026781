"""What is worth reading in one text: not its markup, its links or a stock non-answer."""

import html
import re
import unicodedata
from collections.abc import Iterable, Mapping, Set
from html.entities import html5

import pandas as pd
import regex
import turbohtml

from infoclust._utils.validation import check_texts

# What people type when they have nothing to say, in lower case and without punctuation or spaces.
_NON_ANSWERS = frozenset(
    phrase.replace(" ", "")
    for phrases in (
        "na, nan, nil, null, none, no, nope, nothing, blank, empty, x, xx, xxx, idk, dk, unknown",
        "no comment, no comments, no answer, no response, no opinion, no idea, no thanks",
        "not applicable, not sure, not really, dont know, i dont know, none at all",
        "nothing to add, nothing to say, nothing else, nothing really, no further comments",
        "ka, keine, keine angabe, kein kommentar, nein, nichts, weiß nicht",
        "non, rien, ras, aucun, aucune, sans commentaire, pas de commentaire, néant",
        "nada, ninguno, ninguna, sin comentarios, no aplica, nsnc, não, nenhum, sem comentários",
        "niente, nessuno, nessun commento, nvt, geen, nee, нет, ничего, без комментариев",
        "无, 没有, 暂无, 無, なし, 無し, 特になし, ありません, 없음, 없습니다, لا, لا يوجد, नहीं",
    )
    for phrase in phrases.split(", ")
)
_LONGEST_NON_ANSWER = 40  # characters, with its punctuation
EMOJI = r"[\p{Emoji}--\p{ASCII}--\p{Emoji_Modifier}--[©®™]]"
_EMOJI = regex.compile(rf"[{EMOJI}--\p{{Regional_Indicator}}]", regex.VERSION1)
_CONTENT = regex.compile(rf"[\p{{L}}\p{{N}}{EMOJI}]", regex.VERSION1)
_FILLER = regex.compile(rf"[^\p{{L}}\p{{M}}\p{{N}}{EMOJI}]+", regex.VERSION1)
_ASCII_FILLER = bytes(c for c in range(128) if not chr(c).isalnum())
# A text that merely mentions <div> is not HTML. One that closes a tag or breaks a line is.
_HTML = re.compile(r"</[a-z]\w{0,12}>|<(?:br|hr) ?/?>|<(?:img|a|p|div|span|font) [\w-]+=", re.I)
_ENTITY = re.compile(r"&#?\w{1,31};")
_CUT_ENTITY = re.compile(r" (#\d{2,4};|quot;|amp;)")  # some feeds lose the ampersand
_LINK = re.compile(r"(?:\b(?:https?|ftp)://|\bwww\.|\bmailto:)[!#-;=?-~]+", re.I | re.ASCII)
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}\.[\w.-]{2,200}", re.ASCII)


def check_documents(texts: Iterable[str | None]) -> list[str]:
    """Return `texts` as a list of strings, in which a missing value is a blank."""
    if isinstance(texts, str | bytes | Mapping | Set) or getattr(texts, "ndim", 1) != 1:
        return check_texts(texts)  # type: ignore[arg-type]  # it says why these are refused
    return check_texts("" if text is None or pd.isna(text) is True else text for text in texts)


def plain_text(text: str) -> str:
    """Return `text` without markup, links and e-mail addresses, or "" if that leaves nothing.

    Punctuation alone counts as nothing, and so does a stock non-answer.

    >>> [plain_text(text) for text in ("<p>Tom &amp; I</p>", "see https://a.org/b", "N/A", "?!")]
    ['Tom & I', 'see', '', '']
    """
    if ";" in text:
        text = _CUT_ENTITY.sub(r"&\1", f" {text}")
        for _ in range(2):  # feeds often escape a text that was escaped already
            text = _ENTITY.sub(_character, text)
    if "<" in text and _HTML.search(text):
        text = turbohtml.parse(text.encode(errors="replace").decode()).to_text()
    if "://" in text or "ww." in text or "mailto:" in text:
        text = _LINK.sub(" ", text)
    if "@" in text:
        text = _ADDRESS.sub(" ", text)
    return text.strip() if has_content(text) else ""


def name_emoji(text: str) -> str:
    """Replace each emoji by its name.

    >>> name_emoji("So good👍")
    'So good thumbs up sign '
    """
    return text if text.isascii() else str(_EMOJI.sub(_emoji_name, text))


def _emoji_name(emoji: re.Match[str]) -> str:
    return f" {unicodedata.name(emoji[0], '').lower()} "


def _character(entity: re.Match[str]) -> str:
    """Decode a whole entity only: html.unescape alone would find "&not" in "&notes;"."""
    return html.unescape(entity[0]) if entity[0][1] == "#" else html5.get(entity[0][1:], entity[0])


def has_content(text: str) -> bool:
    """Say whether `text` has a letter, a digit or an emoji, and is not a stock non-answer."""
    if len(text := text.strip()) > _LONGEST_NON_ANSWER:
        return text[0].isalnum() or _CONTENT.search(text) is not None
    if text.isascii():  # the same as below, several times sooner
        bare = text.lower().encode().translate(None, _ASCII_FILLER).decode()
        return bool(bare) and bare not in _NON_ANSWERS
    bare = _FILLER.sub("", text.lower())
    return bare not in _NON_ANSWERS and _CONTENT.search(bare) is not None
