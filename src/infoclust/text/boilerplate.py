"""Greetings, signatures and legal footers: passages that recur from document to document."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from statistics import median

import numpy as np
import regex
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import roc_auc_score

from infoclust._utils.arrays import sample_rows
from infoclust.text.cleaning import has_content
from infoclust.text.tokens import tokenize

_SAMPLE, _HEAD, _TAIL = 400, 400, 1500  # documents, and characters at the two ends of each
_RUN = 8  # words: a run so long may recur anywhere, and a shorter one only as a whole sentence
_GREETING = 5  # the most words before the comma of "Dear Sir or Madam,"
_LEAST_DOCUMENTS, _LEAST_SHARE = 4, 0.1
_LONG, _LEAST_SHARE_IF_LONG = 15, 0.02  # nobody repeats fifteen words by chance
_OWN_WORDS = 3  # what a document must typically keep, or else the passage was its content
_TOPICAL_AUC = 0.9  # the area under the ROC curve from which a passage goes with a subject
_MOST_PASSAGES = 100
# In scripts without spaces, each character stands for a word.
_WORD = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}]\p{P}*|[^\s\p{Han}\p{Hiragana}\p{Katakana}]+"
)
_STOPS, _COMMAS = tuple(".!?。！？؟।"), tuple(",:，、：،")
_LETTER = re.compile(r"[^\W\d_]")


def find_boilerplate(texts: Sequence[str]) -> list[str]:
    """Return the passages that many different texts add to what they have to say.

    A passage is kept as content if it is often a whole text, as "Too expensive." is in a survey; if
    it goes with a subject, as "Billing issue:" does; or if the texts that hold it say little else.

    >>> notes = ["my bill is wrong", "the box came late", "I cannot log in", "it was torn open"]
    >>> find_boilerplate([f"Dear team, {note}.\\nSent from my phone" for note in notes])
    ['Sent from my phone', 'Dear team,']
    """
    repeats = Counter(texts)
    distinct = [text for text in repeats if text]
    sample = [
        distinct[row] for row in sample_rows(len(distinct), _SAMPLE, np.random.default_rng(0))
    ]
    ends = [t if len(t) < _HEAD + _TAIL else f"{t[:_HEAD]}\n{t[-_TAIL:]}" for t in sample]
    runs = [list(_runs(text)) for text in ends]
    spread = Counter(words for found in runs for words in {words for words, _, _ in found})
    least = max(_LEAST_DOCUMENTS, _LEAST_SHARE_IF_LONG * len(sample))
    candidates = Counter(
        passage
        for text, found in zip(ends, runs, strict=True)
        for passage in _passages(text, found, spread, least)
    )

    rests, holders = [" ".join(text.split()) for text in ends], {}
    for passage, _ in candidates.most_common(_MOST_PASSAGES):
        search = _pattern(passage).search
        holders[passage] = [
            row for row, text in enumerate(rests) if passage in text and search(text)
        ]

    own = [remove_boilerplate(text, list(holders)) for text in rests]
    passages = []
    for passage in sorted(holders, key=lambda passage: (-len(holders[passage]), -len(passage))):
        rows, n_words = holders[passage], len(_WORD.findall(passage))
        if len(rows) < max(least, 0 if n_words >= _LONG else _LEAST_SHARE * len(sample)):
            continue
        alone = sum(repeats[text] for text in {passage, passage.rstrip("".join(_STOPS))})
        is_an_answer = alone > 0.1 * sum(repeats[sample[row]] for row in rows)
        if n_words < _LONG and (is_an_answer or _marks_a_subject(rows, own)):
            continue
        shortened = {row: _pattern(passage).sub(" ", rests[row]) for row in rows}
        is_there = any(text != rests[row] for row, text in shortened.items())
        if is_there and median(map(_count_words, shortened.values())) >= _OWN_WORDS:
            passages.append(passage)
            rests = [shortened.get(row, text) for row, text in enumerate(rests)]
    return passages


def remove_boilerplate(text: str, passages: Sequence[str]) -> str:
    """Return `text` without the `passages`.

    If nothing is left, a long footer was all that it had. But a text made of short passages alone,
    such as "Thank you.", stays whole.
    """
    if not passages:
        return text
    rest, had_footer = " ".join(text.split()), False
    for passage in passages:
        if passage in rest:
            rest = _pattern(passage).sub(" ", rest)
            had_footer = had_footer or _count_words(passage) >= _LONG
    if has_content(rest):
        return " ".join(rest.split())
    return "" if had_footer or _LETTER.search(rest) else text


def _marks_a_subject(holders: list[int], texts: list[str]) -> bool:
    """Say whether the other words of the `texts` tell which of them hold a passage."""
    if not 2 <= len(holders) <= len(texts) - 2:
        return False
    rows = TfidfVectorizer(analyzer=lambda text: ["", *tokenize(text)]).fit_transform(texts)
    cosines, holds = (rows @ rows.T).toarray(), np.isin(range(len(texts)), holders)
    np.fill_diagonal(cosines, np.nan)
    leads = np.nanmean(cosines[:, holds], 1) - np.nanmean(cosines[:, ~holds], 1)
    return bool(roc_auc_score(holds, leads.round(9)) > _TOPICAL_AUC)


def _runs(text: str) -> Iterator[tuple[str, int, int]]:
    """Yield the words, start and end of every long run, short sentence and opening greeting."""
    words, first, line = list(_WORD.finditer(text)), 0, 0  # where the sentence and the line begin
    for last, word in enumerate(words):
        gap = text[word.end() : words[last + 1].start()] if last + 1 < len(words) else "\n"
        starts = [last + 1 - _RUN] if last + 1 - line >= _RUN else []
        line = last + 1 if "\n" in gap else line
        is_greeting = first == 0 and last < _GREETING and word[0].endswith(_COMMAS)
        if is_greeting or "\n" in gap or word[0].endswith(_STOPS):
            starts += [first] if last + 1 - first < _RUN else []
            first = last + 1
        for start in (words[i].start() for i in starts):
            yield text[start : word.end()], start, word.end()


def _passages(
    text: str, runs: list[tuple[str, int, int]], spread: Counter[str], least: float
) -> list[str]:
    """Join the recurring runs that touch and recur about equally often."""
    spans: list[list[int]] = []
    for words, start, end in runs:
        if (count := spread[words]) < least:
            continue
        if spans and not text[spans[-1][1] : start].strip() and 0.8 < count / spans[-1][2] < 1.25:
            spans[-1][:2] = min(start, spans[-1][0]), end
        else:
            spans.append([start, end, count])
    return sorted({" ".join(text[start:end].split()) for start, end, _ in spans})


@lru_cache(maxsize=_MOST_PASSAGES)
def _pattern(passage: str) -> re.Pattern[str]:
    """Match `passage`, but not inside a longer word of a script that has spaces."""
    # Looking back only after the literal part lets the search skip ahead quickly.
    return re.compile(rf"{re.escape(passage)}(?<![A-Za-zÀ-ӿ].{{{len(passage)}}})(?![a-zß-ӿ])")


@lru_cache(maxsize=_MOST_PASSAGES)
def _count_words(text: str) -> int:
    return sum(_LETTER.search(word) is not None for word in _WORD.findall(text))
