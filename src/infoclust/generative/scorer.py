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
from infoclust._utils.types import Floats, Seed
from infoclust._utils.validation import check_counts, check_texts, draw_seed, warn_caller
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
_HELD_ASIDE = 200  # the most documents that are scored exactly to test the landmarks
_TEXTS_AT_ONCE = 4096


@dataclass
class _Block:
    """One prompt's columns of the score matrix."""

    prompt: str
    queries: tuple[Tokens, ...]
    landmarks: LandmarkScores | None = None


class QueryScorer(TransformerMixin, BaseEstimator):
    """Describe each document by how likely a language model is to write each of some short texts.

    `fit` samples those texts, the queries y_j, from the documents; `transform` returns
    L[x, j] = log p(y_j | x). A fitted scorer holds the model's name, never its weights.

    Parameters
    ----------
    model : a sequence-to-sequence or causal model, on the Hugging Face hub or in a folder.
    prompt : a text with `{}` where the document goes, `{lower}` for it in lower case, or
        `{keywords}` for the keywords of all of it; or a list of prompts, which share the queries
        equally. None means `DEFAULT_PROMPTS`, or `LONG_PROMPTS` if most documents are longer than
        `max_doc_tokens`. If `queries` are given, it means the first of them.
    n_queries : how many queries to sample, which is the number of columns.
    n_prefixes : decoder steps per document, over all prompts; see `common_queries`. None keeps
        the samples whole and as drawn, as the paper does, at up to one step per query token.
    queries : your own strings instead of samples, each scored whole, end token included, under
        each prompt.
    max_doc_tokens : how much of a document is scored. The prompt around it is never cut.
    max_sampling_tokens : how much of a document is read when sampling; None means the same.
    max_query_tokens : where sampling stops.
    precision : "float32", "bfloat16", "int8", or "auto" for the fastest on this machine.
    n_landmarks : score this many documents exactly and *approximate* all scores from them. None
        is always exact, and "auto" is exact up to 20,000 documents, then takes 2,000 landmarks.
    device : a torch device, or "auto" for CUDA if there is one.
    cache_dir : a folder in which to keep results, so that a repeated or interrupted run goes on
        from there. With it, `random_state=None` means 0, so that the queries recur.
    n_jobs : worker processes, through joblib. By default torch's own threads use every core.
    verbose : whether to show progress bars.
    random_state : the seed for sampling and for the choice of landmarks.

    Attributes
    ----------
    queries_ : each column's query, as text.
    query_ids_ : each column's query, as the token ids that are scored.
    query_prompts_ : each column's prompt.
    n_cut_, cut_share_ : how many documents go on after their opening, and the share of all
        characters that lie there. Only a prompt with `{keywords}` draws on those.
    n_landmarks_ : how many landmarks are used, or None if scores are exact.
    fidelity_ : with landmarks, "r2" and "mean_error" (nats) on documents held aside; else None.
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
        """Choose the queries, and fit landmarks if there are to be any. Blank texts are ignored."""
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
        """Return log p(query | document) in nats, as float32 of shape (documents, queries)."""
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
        """Fit on `texts` and score them. They are read once, so a generator will do."""
        texts = check_texts(texts)
        return self.fit(texts).transform(texts)

    def pooled_states(self, texts: Iterable[str], writing: bool = False) -> Floats:
        """Return the mean hidden state over each prompted document, the prompts side by side.

        This usual kind of embedding is the baseline for generative clustering. It needs no `fit`,
        but after one it reads the prompts that were chosen there.
        With `writing`, each mean is followed by the state from which the answer starts.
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
                both = self._runner.map(jobs.glance, inputs, (), bar.update)
                parts.append(both if writing else np.hsplit(both, 2)[0])
        return np.hstack(parts)

    def get_feature_names_out(self, input_features: None = None) -> Any:
        """Return `queries_`, under the name that pipelines use."""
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
        check_counts(**{name: getattr(self, name) for name in given})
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
        chosen = [texts[i] for i in rng.permutation(len(texts))[: n + min(n + 1, _HELD_ASIDE)]]
        predicted, true = [], []
        with self._bar("Scoring landmarks", 2 * len(chosen) * len(blocks)) as bar:
            for block in blocks:
                inputs = self._read_for(block, chosen).inputs
                exact, glances = self._scores(block, inputs, bar), self._glances(block, inputs, bar)
                block.landmarks = LandmarkScores(glances[:n], exact[:n])
                predicted.append(block.landmarks.predict(glances[n:]))
                true.append(exact[n:])
        self.n_landmarks_, self.fidelity_ = n, fidelity(np.hstack(predicted), np.hstack(true))
        if self.verbose:
            tqdm.write(
                f"Scores are approximated from {n} landmarks (n_landmarks=None is exact). On "
                f"{len(chosen) - n} documents held aside, R² is {self.fidelity_['r2']:.3f}."
            )

    def _scores(self, block: _Block, inputs: list[Tokens], bar: Any) -> Floats:
        if block.landmarks is None:
            return self._runner.map(jobs.score, inputs, block.queries, bar.update)
        return block.landmarks.predict(self._glances(block, inputs, bar))

    def _glances(self, block: _Block, inputs: list[Tokens], bar: Any) -> Floats:
        first_tokens = tuple(query[0] for query in block.queries)
        return self._runner.map(jobs.glance, inputs, first_tokens, bar.update)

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
