"""Describe each document by a language model's answer to one question about it."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import normalize
from sklearn.utils import gen_batches
from sklearn.utils.validation import check_is_fitted

from infoclust._utils.arrays import sample_rows
from infoclust._utils.progress import progress_bar
from infoclust._utils.types import Floats, Ints
from infoclust._utils.validation import check_texts, warn_caller
from infoclust.documents.questions import QUESTION_MODEL
from infoclust.documents.questions.answers import (
    as_name,
    complete_answer,
    likeliest_answers,
    unique_prefixes,
)
from infoclust.generative import jobs
from infoclust.generative.prompts import (
    Prompted,
    apply_prompt,
    as_plain_text,
    encode_queries,
    unreadable,
)
from infoclust.generative.queries import sample
from infoclust.text.cleaning import name_emoji

_COLUMNS = 512  # answers that describe a corpus
_POWER = 0.25  # flattens the probabilities, so that a second-best answer counts too
_OPENING, _CLOSING, _MOST_TOKENS = 700, 300, 384  # characters, characters, tokens
_EMPTY_TEXTS = ["", "N/A", "..."]
_HINT, _TEXTS_TRIED, _SHORT_ANSWER = " Give a general category in one word.", 24, 5  # tokens
_TEXTS_AT_ONCE = 4096


class AnswerEmbedder(TransformerMixin, BaseEstimator):
    """Turn each text into the unit vector along p(answer | text, question) ** 0.25.

    Parameters
    ----------
    question : str
    answers : list of str, optional
        The answers to choose from. Without them, `fit` takes the 512 that the texts favour most.
    model : str or Path
        A model that follows instructions, on the Hugging Face hub or in a folder.
    cache_dir : str or Path, optional
        A folder that keeps the answers as they come.

    Attributes
    ----------
    columns_ : ndarray of shape (answers,)
        Without `answers`, the token with which each column's answer starts.
    log_prior_ : ndarray of shape (answers,)
        With `answers`, the model's bias towards each, which is subtracted from its scores.
    hint_ : str
        What is added to the question, if the model would otherwise answer in sentences.
    """

    hint_ = ""

    def __init__(
        self,
        question: str,
        answers: Sequence[str] | None = None,
        *,
        model: str | Path = QUESTION_MODEL,
        cache_dir: str | Path | None = None,
    ) -> None:
        self.question = question
        self.answers = answers
        self.model = model
        self.cache_dir = cache_dir

    def fit(self, texts: Iterable[str], y: None = None) -> Self:
        """Choose the columns, or estimate the model's bias towards each of `answers`."""
        self.fit_transform(texts)
        return self

    def fit_transform(self, texts: Iterable[str], y: None = None) -> Floats:
        """Fit on `texts`, and return their vectors. The model reads each text once."""
        if apply_prompt(self._runner.model, "{}", [self.question], _MOST_TOKENS, 0).n_unreadable:
            raise ValueError(f"{self.model} cannot read the question's script. Ask it in English.")
        texts, self.hint_ = check_texts(texts), ""
        if self.answers is None and self._answers_in_sentences(texts):
            self.hint_ = _HINT
        read = self._read(texts)
        if read.n_unreadable > len(texts) / 2:
            raise ValueError(unreadable(self.model, read.n_unreadable, len(texts)))
        replies = self._ask(read)
        if self.answers is None:
            tokens, probs = replies[:, 0].astype(int).ravel(), replies[:, 1].ravel()
            totals = np.bincount(tokens, np.sqrt(probs) + 1e-12)
            ranked = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]
            self.columns_ = ranked[:_COLUMNS]
        else:
            self.log_prior_ = log_answer_prior(replies, self._ask(self._read(_EMPTY_TEXTS)))
        return self._vectors(replies)

    def transform(self, texts: Iterable[str]) -> Floats:
        """Return the (texts, answers) vectors."""
        check_is_fitted(self)
        texts = check_texts(texts)
        parts = gen_batches(len(texts), _TEXTS_AT_ONCE)
        return np.vstack([self._vectors(self._ask(self._read(texts[part]))) for part in parts])

    def spell(self, texts: list[str], columns: Ints) -> list[str]:
        """Return in words the answer of each column, as the model finishes it for one text each."""
        tokens, runner = self.columns_[columns].tolist(), self._runner
        rows = runner.map(complete_answer, self._read(texts).inputs, (), lambda _: None, tokens)
        return [as_name(runner.model, row) for row in rows.tolist()]

    def _answers_in_sentences(self, texts: list[str]) -> bool:
        """Say whether most answers run long. Their first words, as in "I ordered", say little."""
        rows = sample_rows(len(texts), _TEXTS_TRIED, np.random.default_rng(0))
        inputs, runner = self._read([texts[row] for row in rows]).inputs, self._runner
        written = runner.map(sample, inputs, _SHORT_ANSWER, lambda _: None, rows.tolist())
        return bool(np.isin(written, runner.model.endings).any(1).mean() < 0.5)

    def _read(self, texts: list[str]) -> Prompted:
        model = self._runner.model
        options = "".join(f"\n- {answer}" for answer in self.answers or [])
        asked = f"{self.question}\nOPTIONS:{options}" if options else self.question + self.hint_
        if model.is_causal:  # such a model would otherwise write whole sentences
            asked += "\nAnswer with one or two words.\nAnswer:"
        # The text comes first, so a "{}" in the question is never taken for its place.
        prompt = 'Text: "{}" ' + as_plain_text(model.tokenizer, [asked])[0]
        return apply_prompt(model, prompt, [name_emoji(_ends(t)) for t in texts], _MOST_TOKENS, 8)

    def _ask(self, read: Prompted) -> NDArray[np.float32]:
        """Return the likeliest answers to each text, or else the log-probability of each option."""
        runner = self._runner
        if read.n_unreadable:
            warn_caller(unreadable(self.model, read.n_unreadable, len(read.inputs)))
        with progress_bar("Asking the question", len(read.inputs)) as bar:
            if self.answers is None:
                return runner.map(likeliest_answers, read.inputs, (), bar.update)
            options = encode_queries(runner.model, list(self.answers))
            for answer, tokens in zip(self.answers, options, strict=True):
                if options.count(tokens) > 1:
                    raise ValueError(
                        f"{self.model} cannot tell the answer {answer!r} from another: it has no "
                        "tokens for their characters. Give the answers in English."
                    )
            return runner.map(
                jobs.score, read.inputs, unique_prefixes(runner.model, options), bar.update
            )

    def _vectors(self, replies: NDArray[np.float32]) -> Floats:
        if self.answers is not None:
            probs = softmax(replies - self.log_prior_, axis=1)
        else:
            # An answer that is not among a text's likeliest gets half of the last one's chance.
            probs = np.repeat(replies[:, 1, -1:] / 2, len(self.columns_), axis=1)
            order = np.argsort(self.columns_)
            columns = order[np.searchsorted(self.columns_[order], replies[:, 0]) % len(order)]
            rows, ranks = np.nonzero(self.columns_[columns] == replies[:, 0])
            probs[rows, columns[rows, ranks]] = replies[rows, 1, ranks]
        return np.asarray(normalize(probs.clip(1e-30) ** _POWER), dtype=np.float32)

    @property
    def _runner(self) -> jobs.Runner:
        return jobs.Runner(str(self.model), "auto", "auto", self.cache_dir, n_jobs=None)


def probabilities(vectors: Floats) -> Floats:
    """Return p(answer | text) from the vectors of an `AnswerEmbedder`."""
    return np.asarray(normalize(vectors.astype(float).clip(1e-8) ** (1 / _POWER), "l1"))


def log_answer_prior(of_texts: Floats, of_empty_texts: Floats) -> Floats:
    """Return the model's bias towards each answer, as a centred log-probability.

    An answer may be likely across the corpus because it is often true, and likely for empty texts
    by accident. The bias is therefore the smaller of these two estimates if they agree in sign, and
    zero otherwise. Contextual calibration (Zhao et al. 2021) uses the second alone.
    """
    logs = [np.log(softmax(rows, axis=1).mean(0) + 1e-30) for rows in (of_texts, of_empty_texts)]
    first, second = (each - each.mean() for each in logs)
    return np.asarray(np.median([first, second, np.zeros_like(first)], axis=0))


def is_read_in_part(text: str) -> bool:
    """Say whether the model is given only the opening and the closing of `text`."""
    return len(text) > _OPENING + _CLOSING


def _ends(text: str) -> str:
    return f"{text[:_OPENING]} ... {text[-_CLOSING:]}" if is_read_in_part(text) else text
