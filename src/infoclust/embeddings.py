"""Sentence embeddings, as a step in a pipeline."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, Self

import numpy as np
import torch
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from infoclust._devices import has_fast_bfloat16, pick_device
from infoclust._types import Floats
from infoclust._validation import check_texts

_CHARACTERS_PER_TOKEN = 32  # far more than any text averages; spares tokenising what is not read


class SentenceEmbedder(TransformerMixin, BaseEstimator):
    """Turn each text into a unit vector, with a sentence-transformers model. It learns nothing.

    The default model reads English, and the first 256 tokens of a text. It runs in bfloat16 where
    the hardware has it. A saved embedder holds the model's name and no weights.

    Parameters
    ----------
    model : a name on the Hugging Face hub, or a folder.
    device : a torch device; "auto" is a CUDA GPU if there is one.
    """

    def __init__(
        self, model: str = "sentence-transformers/all-MiniLM-L6-v2", *, device: str = "auto"
    ) -> None:
        self.model = model
        self.device = device

    def fit(self, texts: Iterable[str], y: None = None) -> Self:
        """Do nothing."""
        return self

    def transform(self, texts: Iterable[str]) -> Floats:
        """Return the (texts, width) embeddings. Equal texts get equal rows."""
        encoder, documents, limit = self._prepare(texts)
        positions: dict[str, int] = {}
        rows = [positions.setdefault(text[:limit], len(positions)) for text in documents]
        vectors = encoder.encode(list(positions), convert_to_tensor=True, show_progress_bar=False)
        return np.asarray(torch.nn.functional.normalize(vectors.float()).cpu().numpy()[rows])

    def cut_share(self, texts: Iterable[str]) -> float:
        """Return the share of the texts' characters that lie beyond what the model reads."""
        encoder, documents, limit = self._prepare(texts)
        tokens = encoder.tokenizer(
            [text[:limit] for text in documents],
            truncation=True,
            max_length=encoder.max_seq_length,
            return_offsets_mapping=True,
        )
        read = sum(max(end for _, end in offsets) for offsets in tokens["offset_mapping"])
        total = sum(map(len, documents))
        return float((total - read) / max(total, 1))

    def _prepare(self, texts: Iterable[str]) -> tuple[Any, list[str], int]:
        """Return the model, the texts with single spaces, and the most characters worth reading."""
        documents = [" ".join(text.split()) for text in check_texts(texts)]
        if not documents:
            raise ValueError("There are no documents.")
        encoder = _load(str(self.model), pick_device(self.device))
        return encoder, documents, _CHARACTERS_PER_TOKEN * encoder.max_seq_length

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit, tags.input_tags.string = False, True
        return tags


@lru_cache(maxsize=1)
def _load(name: str, device: torch.device) -> Any:
    from sentence_transformers import SentenceTransformer

    dtype = torch.bfloat16 if has_fast_bfloat16(device) else torch.float32
    encoder = SentenceTransformer(name, device=str(device), model_kwargs={"dtype": dtype})
    encoder.tokenizer.split_special_tokens = True  # "[SEP]" in a document is text
    return encoder
