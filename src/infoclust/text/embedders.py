"""Which embedder a corpus gets, and how one of any kind is called."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError
from sklearn.preprocessing import normalize
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from infoclust._nn import MULTILINGUAL_MODEL
from infoclust._utils.types import Floats
from infoclust.text.embeddings import SentenceEmbedder
from infoclust.text.language import find_languages

_PASSAGES = 3  # of a long document
_WIDEST = 10_000
# The languages on which the multilingual model was trained.
_ITS_LANGUAGES = """ar bg bs ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko
ku lt lv mk mn mr ms my nb nl nn no pl pt ro ru sk sl sq sr sv th tr uk ur vi zh"""


@runtime_checkable
class Encodes(Protocol):
    def encode(self, texts: list[str], /) -> ArrayLike: ...


@runtime_checkable
class Transforms(Protocol):
    def transform(self, texts: list[str], /) -> ArrayLike: ...


type Embedder = Encodes | Transforms
type EmbedderChoice = str | Path | Embedder | None


def choose_embedder(choice: EmbedderChoice, texts: Sequence[str]) -> Embedder:
    """Return the embedder that the parameter `embedder` stands for, ready for `texts`."""
    if isinstance(choice, str | os.PathLike):
        return SentenceEmbedder(choice, max_passages=_PASSAGES)
    if choice is None:
        if (languages := find_languages(texts)) == ["en"]:
            return SentenceEmbedder(max_passages=_PASSAGES, spell_emoji=True)
        logging.getLogger("infoclust").warning(
            f"Languages found: {', '.join(languages)}. Embedding with {MULTILINGUAL_MODEL}."
        )
        return SentenceEmbedder(MULTILINGUAL_MODEL, max_passages=_PASSAGES)
    if not isinstance(choice, Encodes | Transforms):
        raise ValueError(
            "embedder must be a model's name, a folder, or an object with encode or transform; "
            f"got a {type(choice).__name__}. An array of vectors goes in embeddings."
        )
    if isinstance(choice, BaseEstimator) and hasattr(choice, "fit"):
        try:
            check_is_fitted(choice)
        except NotFittedError:
            fitted: Embedder = clone(choice).fit(texts)
            return fitted
    return choice


def may_not_read(embedder: Embedder | None, texts: Sequence[str]) -> bool:
    """Say whether this is the multilingual model, on a language that it was not trained on."""
    is_default = isinstance(embedder, SentenceEmbedder) and embedder.model == MULTILINGUAL_MODEL
    return is_default and find_languages(texts)[0] not in _ITS_LANGUAGES.split()


def embed(
    embedder: Embedder | None, texts: Sequence[str], cache_dir: str | Path | None = None
) -> Floats:
    """Return a unit vector for each text."""
    if embedder is None:
        raise ValueError(
            "These clusters were fitted on embeddings of your own, or with an embedder that was "
            "not saved. Pass those of the new texts too, as embeddings=..., or give embedder=... "
            "when you fit or load them."
        )
    if cache_dir is not None and isinstance(embedder, SentenceEmbedder):
        embedder = clone(embedder).set_params(cache_dir=cache_dir)  # a saved one writes nowhere
    call = embedder.encode if isinstance(embedder, Encodes) else embedder.transform
    return unit_rows(check_embeddings(call(list(texts)), len(texts)))


def check_embeddings(vectors: ArrayLike, n_texts: int) -> Floats:
    """Return `vectors` as a dense array with a row for each text."""
    options = {"accept_sparse": True, "ensure_all_finite": False, "ensure_2d": False}
    rows = check_array(vectors, dtype=[np.float32, np.float64], input_name="embeddings", **options)
    if rows.ndim != 2 or rows.shape[0] != n_texts:
        raise ValueError(
            f"Expected one embedding for each of the {n_texts} texts, got shape {rows.shape}."
        )
    if rows.shape[1] > _WIDEST:
        raise ValueError(
            f"Embeddings may have {_WIDEST:,} columns, got {rows.shape[1]:,}. "
            "Reduce them first, for example with scikit-learn's TruncatedSVD."
        )
    return np.asarray(rows.toarray() if sparse.issparse(rows) else rows)


def unit_rows(vectors: Floats) -> Floats:
    """Return the rows scaled to length 1, in single precision."""
    if not np.isfinite(vectors).all():
        raise ValueError("The embedding of a document that is not blank holds NaN or infinity.")
    return np.asarray(normalize(vectors), dtype=np.float32)
