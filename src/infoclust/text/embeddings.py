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
from infoclust._utils.validation import check_positive_int, check_texts
from infoclust.text.cleaning import name_emoji

if TYPE_CHECKING:
    from infoclust._nn.minilm import MiniLM
    from infoclust._nn.sentence_models import AnyModel

_CHARACTERS_PER_TOKEN = 32  # far more than any text averages; spares tokenising what is not read
_TEXTS_AT_ONCE = 1024  # what a worker is sent, and the most that an interrupted run loses


class SentenceEmbedder(TransformerMixin, BaseEstimator):
    """Convert each text to a unit vector with a pretrained sentence-transformers model.

    The transformer is stateless, so it needs no `fit`. The default model reads English, up to 256
    tokens at a time. A saved embedder stores the model's name, and never its weights.

    Parameters
    ----------
    model : str or Path, default="sentence-transformers/all-MiniLM-L6-v2"
        A name on the Hugging Face hub, or a folder. A plain language model, such as BERT or GPT-2,
        gives the mean of its last hidden states.
    max_tokens : int, default=None
        The maximum number of tokens in a passage. None takes the model's own limit, which is never
        exceeded.
    max_passages : int, default=1
        The number of consecutive passages of a long text that are read. Their vectors are averaged,
        weighted by length.
    spell_emoji : bool, default=False
        Whether to replace each emoji by its English name. The default model has no tokens for
        emoji.
    precision : {"auto", "float32", "bfloat16", "int8"}, default="auto"
        The arithmetic of the model. "auto" takes the fastest that this machine supports.
    device : str, default="auto"
        The torch device to compute on. "auto" takes a CUDA GPU if there is one.
    cache_dir : str or Path, default=None
        A folder in which vectors are cached, so that a repeated or interrupted run resumes.
    n_jobs : int, default=None
        The number of joblib workers. None uses one process, in which torch's threads share the
        batches, unless `joblib.parallel_config` sets a number.
    verbose : bool, default=True
        Whether to show a progress bar.

    References
    ----------
    N. Reimers and I. Gurevych, "Sentence-BERT: sentence embeddings using Siamese BERT-networks",
    EMNLP, 2019. https://arxiv.org/abs/1908.10084

    Examples
    --------
    >>> cat, kitten, shares = SentenceEmbedder().transform(["a cat", "a kitten", "shares fell"])
    >>> cat.shape, bool(cat @ kitten > cat @ shares)
    ((384,), True)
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
        """Do nothing, since the model is pretrained.

        Parameters
        ----------
        texts : iterable of str
            Ignored.
        y : None, default=None
            Ignored. It is there so that the estimator fits into pipelines.

        Returns
        -------
        Self
            The embedder, unchanged.
        """
        return self

    def transform(self, texts: Iterable[str]) -> Floats:
        """Embed the texts.

        Parameters
        ----------
        texts : iterable of str
            The documents. Equal texts get equal vectors.

        Returns
        -------
        ndarray of shape (n_documents, n_dimensions)
            A vector of length 1 for each text.
        """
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
        """Return how much of the texts is lost to truncation.

        Parameters
        ----------
        texts : iterable of str
            The documents.

        Returns
        -------
        float
            The fraction of all characters that lie beyond the passages that the model reads.
        """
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
        check_positive_int(max_tokens=1 if self.max_tokens is None else self.max_tokens)
        check_positive_int(max_passages=self.max_passages)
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
