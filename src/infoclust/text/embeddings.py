"""Sentence embeddings, as a step in a pipeline. torch is imported only when a model is needed."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags, gen_batches

from infoclust._nn import ENGLISH_MODEL
from infoclust._utils.arrays import distinct_texts
from infoclust._utils.progress import progress_bar
from infoclust._utils.row_cache import EMBEDDINGS_FILE, RowCache
from infoclust._utils.types import Floats
from infoclust._utils.validation import check_counts, check_texts
from infoclust.text.cleaning import name_emoji

if TYPE_CHECKING:
    from infoclust._nn.minilm import MiniLM
    from infoclust._nn.sentence_models import AnyModel

_CHARACTERS_PER_TOKEN = 32  # far more than any text averages; spares tokenising what is not read
_TEXTS_AT_ONCE = 1024  # what a worker is sent, and the most that an interrupted run loses


class SentenceEmbedder(TransformerMixin, BaseEstimator):
    """Turn each text into a unit vector, with a sentence-transformers model. It learns nothing.

    The default model reads English, 256 tokens at a time. A saved embedder holds the model's
    name and no weights.

    Parameters
    ----------
    model : a name on the Hugging Face hub, or a folder.
        A plain language model, such as BERT or GPT-2, gives the mean of its last hidden states.
    max_tokens : the length of a passage, if it is to be shorter than the model allows.
    max_passages : how many passages of a long text are read. Their vectors are averaged.
    spell_emoji : replace each emoji by its English name. The default model has no tokens for them.
    precision : "float32", "bfloat16", "int8", or "auto" for the fastest on this machine.
    device : a torch device; "auto" is a CUDA GPU if there is one.
    cache_dir : a folder in which to keep vectors, so that a repeated or interrupted run goes on
        from there.
    n_jobs : worker processes, through joblib. By default torch's own threads use every core.
    verbose : whether to show a progress bar.
    """

    precision = "auto"  # for an embedder that was saved without one

    def __init__(
        self,
        model: str | Path = ENGLISH_MODEL,
        *,
        max_tokens: int | None = None,
        max_passages: int = 1,
        spell_emoji: bool = False,
        precision: str = "auto",
        device: str = "auto",
        cache_dir: str | Path | None = None,
        n_jobs: int | None = None,
        verbose: bool = True,
    ) -> None:
        self.model = model
        self.max_tokens = max_tokens
        self.max_passages = max_passages
        self.spell_emoji = spell_emoji
        self.precision = precision
        self.device = device
        self.cache_dir = cache_dir
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, texts: Iterable[str], y: None = None) -> Self:
        """Do nothing."""
        return self

    def transform(self, texts: Iterable[str]) -> Floats:
        """Return the (texts, width) embeddings. Equal texts get equal rows."""
        distinct, inverse_indices = distinct_texts(self._checked(texts))
        split = list(self._passages(distinct))
        passages, rows = distinct_texts(passage for some in split for passage in some)
        vectors = self._vectors(passages)[rows]
        if len(rows) > len(split):
            vectors *= np.array([len(passage) or 1 for passage in passages])[rows, None]
            vectors = np.add.reduceat(vectors, np.cumsum([0, *map(len, split[:-1])]))
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
        return vectors[inverse_indices]

    def cut_share(self, texts: Iterable[str]) -> float:
        """Return the share of the texts' characters that lie beyond what the model reads."""
        documents = self._checked(texts)
        read = sum(len(passage) for some in self._passages(documents) for passage in some)
        return 1 - read / total if (total := sum(map(len, documents))) else 0.0

    def _checked(self, texts: Iterable[str]) -> list[str]:
        """Return the texts with single spaces, and no lone surrogate, which tokenizers refuse."""
        documents = check_texts(texts)
        documents = list(map(name_emoji, documents)) if self.spell_emoji else documents
        documents = [" ".join(text.split()) for text in documents]
        if not documents:
            raise ValueError("There are no documents.")
        check_counts(max_tokens=1 if self.max_tokens is None else self.max_tokens)
        check_counts(max_passages=self.max_passages)
        return [text.encode(errors="replace").decode() for text in documents]

    def _passages(self, documents: list[str]) -> Iterator[list[str]]:
        """Yield for each document the passages that are read."""
        model = _model(str(self.model), self.precision, self.device)
        most = min(model.max_tokens, self.max_tokens or model.max_tokens)
        size = max(1, most - model.n_special_tokens)
        limit = _CHARACTERS_PER_TOKEN * size * self.max_passages
        for part in gen_batches(len(documents), _TEXTS_AT_ONCE):
            heads = [text[:limit] for text in documents[part]]
            long = [text for text in heads if len(text.encode()) > size]
            spans = dict(zip(long, model.spans(long) if long else [], strict=True))
            for text in heads:
                ends = [end for _, end in spans.get(text, [])[size - 1 : -1 : size]]
                cuts = [0, *ends, len(text)][: self.max_passages + 1]
                yield [text[start:end] for start, end in pairwise(cuts)]

    def _vectors(self, passages: list[str]) -> Floats:
        """Return each passage's vector: from the cache, or computed in batches of like length."""
        source, cache = (str(self.model), self.precision, self.device), None
        if self.cache_dir is not None:
            cache = RowCache(self.cache_dir, _model(*source).fingerprint, EMBEDDINGS_FILE)
        rows = cache.get(passages) if cache else {}
        missing = sorted((passage for passage in passages if passage not in rows), key=len)
        work = (
            delayed(_encode)(source, missing[low : low + _TEXTS_AT_ONCE])
            for low in range(0, len(missing), _TEXTS_AT_ONCE)
        )
        units = {"unit": " characters", "unit_scale": True}
        with progress_bar("Embedding", sum(map(len, missing)), self.verbose, **units) as bar:
            for done in Parallel(n_jobs=self.n_jobs, return_as="generator_unordered")(work):
                if cache:
                    cache.put(done)
                rows |= done
                bar.update(sum(map(len, done)))
        return np.stack([rows[passage] for passage in passages])

    def __setstate__(self, state: dict[str, object]) -> None:
        """Let an embedder that was saved for a GPU run on a machine that has none."""
        super().__setstate__(state)
        if self.device not in ("auto", "cpu"):
            from infoclust._nn.devices import pick_device

            try:
                pick_device(self.device)
            except ValueError:
                self.device = "auto"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit, tags.input_tags.string = False, True
        return tags


def _model(name: str, precision: str, device: str) -> "MiniLM | AnyModel":
    from infoclust._nn.sentence_models import load_sentence_model

    return load_sentence_model(name, precision, device)


def _encode(source: tuple[str, str, str], passages: list[str]) -> dict[str, Floats]:
    return dict(zip(passages, _model(*source).encode(passages).numpy(), strict=True))
