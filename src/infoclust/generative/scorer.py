"""QueryScorer: from documents to the matrix of log p(query | document)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted
from tqdm.auto import tqdm

from infoclust._nn.backend import Tokens
from infoclust._utils.progress import progress_bar
from infoclust._utils.types import Floats, Seed, Strings
from infoclust._utils.validation import check_positive_int, check_texts, draw_seed, warn_caller
from infoclust.generative import jobs
from infoclust.generative.keywords import fit_keywords, keywords
from infoclust.generative.landmarks import LandmarkScores, fidelity
from infoclust.generative.prompts import (
    DEFAULT_PROMPTS,
    LONG_PROMPTS,
    Prompted,
    apply_prompt,
    check_prompts,
    encode_queries,
    unreadable,
)
from infoclust.generative.queries import common_queries, sample
from infoclust.text.corpus import Vectorizer

_SAMPLES_PER_QUERY = 4  # how many are drawn for each that `common_queries` keeps
_EXACT_UP_TO, _AUTO_LANDMARKS = 20_000, 2_000  # what n_landmarks="auto" means
_HELD_OUT = 200  # the most documents that are scored exactly to test the landmarks
_TEXTS_AT_ONCE = 4096


@dataclass
class _Block:
    """One prompt's columns of the score matrix."""

    prompt: str
    queries: tuple[Tokens, ...]
    landmarks: LandmarkScores | None = None


class QueryScorer(TransformerMixin, BaseEstimator):
    """Describe each document by the log-probabilities that a language model gives to short texts.

    `fit` samples those texts, called queries, from the model's responses to the documents.
    `transform` returns the matrix of log p(query | document), on which `GenerativeClustering`
    works. A fitted scorer stores the model's name, and never its weights.

    Parameters
    ----------
    model : str or Path, default="google/flan-t5-small"
        A sequence-to-sequence or causal language model, on the Hugging Face hub or in a folder.
    prompt : str or list of str, default=None
        A template with one slot for the document: `{}` for its text, `{lower}` for the text in
        lower case, or `{keywords}` for keywords drawn from the whole of it. Several prompts share
        the sampled queries equally. None takes `DEFAULT_PROMPTS` of `infoclust.generative.prompts`,
        or its `LONG_PROMPTS` if most documents exceed `max_doc_tokens`. If `queries` are given,
        None takes only the first default prompt.
    n_queries : int, default=1200
        The number of queries to sample, which is the number of columns.
    n_prefixes : int or None, default=144
        The budget of decoder steps for each document, over all prompts. The samples are cut to a
        prefix tree with this many inner nodes, and its most frequent leaves are the queries. None
        keeps the samples whole, as the paper does, at up to one step for each query token.
    queries : list of str, default=None
        Your own queries, in place of sampled ones. Each is scored whole, with its end token, under
        every prompt.
    max_doc_tokens : int, default=64
        The number of tokens of a document that are read for scoring. The prompt around them is
        never truncated.
    max_sampling_tokens : int, default=None
        The number of tokens of a document that are read for sampling. None takes `max_doc_tokens`.
    max_query_tokens : int, default=3
        The maximum number of tokens sampled for a query.
    precision : {"auto", "float32", "bfloat16", "int8"}, default="auto"
        The arithmetic of the model. "auto" takes the fastest that this machine supports.
    n_landmarks : int, "auto" or None, default=None
        If it is a number, only that many documents are scored exactly, and all scores are
        *approximated* by kernel ridge regression on them. None is always exact. "auto" is exact up
        to 20,000 distinct documents, and takes 2,000 landmarks beyond that.
    device : str, default="auto"
        The torch device to compute on. "auto" takes a CUDA GPU if there is one.
    cache_dir : str or Path, default=None
        A folder in which results are cached, so that a repeated or interrupted run resumes. With a
        cache, `random_state=None` acts as 0, so that the same queries are sampled again.
    n_jobs : int, default=None
        The number of joblib workers. None uses one process, in which torch's threads share the
        batches, unless `joblib.parallel_config` sets a number.
    verbose : bool, default=True
        Whether to show progress bars, and to report the error of the landmarks.
    random_state : int, Generator, RandomState or None, default=None
        The seed of the sampling and of the choice of landmarks.

    Attributes
    ----------
    queries_ : list of str
        The query of each column, as text.
    query_ids_ : list of list of int
        The query of each column, as the token ids that are scored.
    query_prompts_ : list of str
        The prompt of each column.
    n_cut_ : int
        The number of fitted documents that are longer than `max_doc_tokens`.
    cut_share_ : float
        The fraction of all characters that lie beyond that limit. Only a prompt with `{keywords}`
        draws on them.
    n_landmarks_ : int or None
        The number of landmarks, or None if the scores are exact.
    fidelity_ : dict or None
        With landmarks, "r2" and "mean_error" (in nats) of the approximation on held-out documents.

    References
    ----------
    X. Du and K. Tanaka-Ishii, "Information-theoretic generative clustering of documents", AAAI,
    2025. https://arxiv.org/abs/2412.13534

    Examples
    --------
    >>> scorer = QueryScorer(queries=["animals", "finance"])
    >>> scores = scorer.fit_transform(["The cat chased a mouse.", "The bank's shares fell."])
    >>> [scorer.queries_[column] for column in scores.argmax(axis=1)]
    ['animals', 'finance']
    """

    _keywords: Vectorizer | None = None

    def __init__(
        self,
        model: str | Path = "google/flan-t5-small",
        *,
        prompt: str | Sequence[str] | None = None,
        n_queries: int = 1200,
        n_prefixes: int | None = 144,
        queries: Sequence[str] | None = None,
        max_doc_tokens: int = 64,
        max_sampling_tokens: int | None = None,
        max_query_tokens: int = 3,
        precision: str = "auto",
        n_landmarks: int | str | None = None,
        device: str = "auto",
        cache_dir: str | Path | None = None,
        n_jobs: int | None = None,
        verbose: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.model = model
        self.prompt = prompt
        self.n_queries = n_queries
        self.n_prefixes = n_prefixes
        self.queries = queries
        self.max_doc_tokens = max_doc_tokens
        self.max_sampling_tokens = max_sampling_tokens
        self.max_query_tokens = max_query_tokens
        self.precision = precision
        self.n_landmarks = n_landmarks
        self.device = device
        self.cache_dir = cache_dir
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    def fit(self, texts: Iterable[str], y: None = None) -> Self:
        """Choose the queries, and fit the landmarks if there are any.

        Parameters
        ----------
        texts : iterable of str
            The documents. Blank ones are ignored.
        y : None, default=None
            Ignored. It is there so that the estimator fits into pipelines.

        Returns
        -------
        Self
            The fitted estimator.
        """
        texts = [text for text in check_texts(texts) if text.strip()]
        if not texts:
            raise ValueError("There is no text: every document is blank.")
        prompts, own = self._checked_settings()
        resumable = self.random_state is None and self.cache_dir is not None
        rng = np.random.default_rng(0 if resumable else draw_seed(self.random_state))

        read = self._read(prompts[0].replace("{keywords}", "{}"), texts, self.max_doc_tokens, 0)
        if read.n_unreadable > len(texts) / 2:
            raise ValueError(unreadable(self.model, read.n_unreadable, len(texts)))
        self.n_cut_, self.cut_share_ = read.n_cut, read.n_chars_cut / sum(map(len, texts))

        if self.prompt is None and own is None and read.n_cut > len(texts) / 2:
            prompts = list(LONG_PROMPTS)
        self._keywords = fit_keywords(texts, 0) if "{keywords}" in "".join(prompts) else None

        if own is None:
            blocks = self._sample_blocks(prompts, texts, rng)
        else:
            blocks = [_Block(prompt, encode_queries(self._runner.model, own)) for prompt in prompts]
        self._fit_landmarks(blocks, list(dict.fromkeys(texts)), rng)
        self._blocks = blocks
        self.query_ids_ = [list(query) for block in blocks for query in block.queries]
        self.query_prompts_ = [block.prompt for block in blocks for _ in block.queries]
        if own is None:
            tokenizer = self._runner.model.tokenizer
            self.queries_ = [  # one that is only a space or an end token is named by its tokens
                tokenizer.decode(ids, skip_special_tokens=True).strip()
                or "".join(tokenizer.convert_ids_to_tokens(ids))
                for ids in self.query_ids_
            ]
        else:
            self.queries_ = own * len(blocks)
        return self

    def transform(self, texts: Iterable[str]) -> Floats:
        """Score every query against every document.

        Parameters
        ----------
        texts : iterable of str
            The documents.

        Returns
        -------
        ndarray of shape (n_documents, n_queries)
            The values of log p(query | document), in nats and as float32.
        """
        check_is_fitted(self, "queries_")
        texts = check_texts(texts)
        scores = np.empty((len(texts), len(self.queries_)), dtype=np.float32)
        title = "Scoring" if self.n_landmarks_ is None else "Approximating scores from landmarks"
        n_unreadable = 0
        with self._bar(title, len(texts) * len(self._blocks)) as bar:
            for low in range(0, len(texts), _TEXTS_AT_ONCE):
                chunk = texts[low : low + _TEXTS_AT_ONCE]
                reads = [self._read_for(block, chunk) for block in self._blocks]
                n_unreadable += reads[0].n_unreadable
                scores[low : low + len(chunk)] = np.hstack(
                    [
                        self._scores(block, read.inputs, bar)
                        for block, read in zip(self._blocks, reads, strict=True)
                    ]
                )
        if n_unreadable:
            warn_caller(unreadable(self.model, n_unreadable, len(texts)))
        return scores

    def fit_transform(self, texts: Iterable[str], y: None = None) -> Floats:
        """Fit the scorer, and score the same documents.

        Parameters
        ----------
        texts : iterable of str
            The documents. They are iterated over once, so a generator will do.
        y : None, default=None
            Ignored. It is there so that the estimator fits into pipelines.

        Returns
        -------
        ndarray of shape (n_documents, n_queries)
            The values of log p(query | document), in nats and as float32.
        """
        texts = check_texts(texts)
        return self.fit(texts).transform(texts)

    def pooled_states(self, texts: Iterable[str], writing: bool = False) -> Floats:
        """Return the model's mean-pooled hidden states, the usual baseline for an embedding.

        This needs no `fit`, unless a prompt has `{keywords}`. After a fit it uses the prompts that
        were chosen there.

        Parameters
        ----------
        texts : iterable of str
            The documents.
        writing : bool, default=False
            Whether each mean is followed by the hidden state that predicts the first output token.

        Returns
        -------
        ndarray of shape (n_documents, n_dimensions)
            The states under each prompt, concatenated.
        """
        texts = check_texts(texts)
        prompts, parts = self._checked_settings()[0], []
        if hasattr(self, "query_prompts_"):
            prompts = list(dict.fromkeys(self.query_prompts_))
        elif "{keywords}" in "".join(prompts):
            raise ValueError("A prompt with {keywords} needs `fit`, which learns the words.")
        with self._bar("Embedding", len(texts) * len(prompts)) as bar:
            for prompt in prompts:
                inputs = self._read(prompt, texts, self.max_doc_tokens, 1).inputs
                both = self._runner.map(jobs.first_step, inputs, (), bar.update)
                parts.append(both if writing else np.hsplit(both, 2)[0])
        return np.hstack(parts)

    def get_feature_names_out(self, input_features: None = None) -> Strings:
        """Return the names of the output columns.

        Parameters
        ----------
        input_features : None, default=None
            Ignored. It is there so that the scorer fits into pipelines.

        Returns
        -------
        ndarray of shape (n_queries,)
            The strings of `queries_`.
        """
        check_is_fitted(self, "queries_")
        return np.asarray(self.queries_, dtype=object)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Let a scorer that was saved for a GPU run on a machine that has none."""
        super().__setstate__(state)
        if str(self.device).startswith("cuda") and not torch.cuda.is_available():
            self.device = "auto"

    def _checked_settings(self) -> tuple[list[str], list[str] | None]:
        """Refuse bad settings before any model loads; return the prompts and the user's queries."""
        needed = ["n_queries", "max_doc_tokens", "max_query_tokens"]
        optional = ["n_prefixes", "max_sampling_tokens"]
        optional += [] if self.n_landmarks == "auto" else ["n_landmarks"]
        given = needed + [name for name in optional if getattr(self, name) is not None]
        check_positive_int(**{name: getattr(self, name) for name in given})
        own = None if self.queries is None else check_texts(self.queries)
        if own == []:
            raise ValueError("queries is empty: give some, or None to sample them.")
        default = DEFAULT_PROMPTS[:1] if own else DEFAULT_PROMPTS
        return check_prompts(default if self.prompt is None else self.prompt), own

    def _sample_blocks(
        self, prompts: list[str], texts: list[str], rng: np.random.Generator
    ) -> list[_Block]:
        """Give each prompt its share of the queries, written from documents picked uniformly."""
        prompts = prompts[: self.n_queries]
        shares = [len(range(i, self.n_queries, len(prompts))) for i in range(len(prompts))]
        surplus = 1 if self.n_prefixes is None else _SAMPLES_PER_QUERY
        max_tokens = self.max_sampling_tokens or self.max_doc_tokens
        blocks = []
        with self._bar("Sampling queries", surplus * self.n_queries) as bar:
            for prompt, share in zip(prompts, shares, strict=True):
                picks = rng.integers(len(texts), size=surplus * share)
                distinct, repeats = np.unique(picks, return_inverse=True)
                sources = [texts[i] for i in distinct]
                read = self._read(prompt, sources, max_tokens, self.max_query_tokens + 1)
                inputs = [read.inputs[i] for i in repeats]
                seeds = rng.integers(2**63, size=len(inputs)).tolist()
                rows = self._runner.map(sample, inputs, self.max_query_tokens, bar.update, seeds)
                queries = [tuple(row[row >= 0].tolist()) for row in rows]
                if self.n_prefixes is not None:
                    queries = common_queries(queries, share, self.n_prefixes // len(prompts))
                blocks.append(_Block(prompt, tuple(queries)))
        return blocks

    def _fit_landmarks(
        self, blocks: list[_Block], texts: list[str], rng: np.random.Generator
    ) -> None:
        self.n_landmarks_: int | None = None
        self.fidelity_: dict[str, float] | None = None
        if self.n_landmarks is None or (self.n_landmarks == "auto" and len(texts) <= _EXACT_UP_TO):
            return
        n = _AUTO_LANDMARKS if self.n_landmarks == "auto" else int(self.n_landmarks)
        if len(texts) < n + 2:  # no saving, and nothing to test them on
            return
        chosen = [texts[i] for i in rng.permutation(len(texts))[: n + min(n + 1, _HELD_OUT)]]
        predicted, true = [], []
        with self._bar("Scoring landmarks", 2 * len(chosen) * len(blocks)) as bar:
            for block in blocks:
                inputs = self._read_for(block, chosen).inputs
                exact, first_steps = (
                    self._scores(block, inputs, bar),
                    self._first_steps(block, inputs, bar),
                )
                block.landmarks = LandmarkScores(first_steps[:n], exact[:n])
                predicted.append(block.landmarks.predict(first_steps[n:]))
                true.append(exact[n:])
        self.n_landmarks_, self.fidelity_ = n, fidelity(np.hstack(predicted), np.hstack(true))
        if self.verbose:
            tqdm.write(
                f"Scores are approximated from {n} landmarks (n_landmarks=None is exact). On "
                f"{len(chosen) - n} documents held aside, R² is {self.fidelity_['r2']:.3f}."
            )

    def _scores(self, block: _Block, inputs: list[Tokens], bar: tqdm) -> Floats:
        if block.landmarks is None:
            return self._runner.map(jobs.score, inputs, block.queries, bar.update)
        return block.landmarks.predict(self._first_steps(block, inputs, bar))

    def _first_steps(self, block: _Block, inputs: list[Tokens], bar: tqdm) -> Floats:
        first_tokens = tuple(query[0] for query in block.queries)
        return self._runner.map(jobs.first_step, inputs, first_tokens, bar.update)

    def _read_for(self, block: _Block, texts: list[str]) -> Prompted:
        return self._read(block.prompt, texts, self.max_doc_tokens, max(map(len, block.queries)))

    def _read(self, prompt: str, texts: list[str], max_tokens: int, room: int) -> Prompted:
        if "{keywords}" in prompt:
            texts = keywords(self._keywords, texts, max_tokens)
        return apply_prompt(self._runner.model, prompt, texts, max_tokens, room)

    @property
    def _runner(self) -> jobs.Runner:
        return jobs.Runner(
            str(self.model), self.precision, self.device, self.cache_dir, self.n_jobs
        )

    def _bar(self, title: str, total: int) -> tqdm:
        return progress_bar(title, total, self.verbose)
