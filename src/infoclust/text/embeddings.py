"""Sentence embeddings, as a step in a pipeline."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, Self

import numpy as np
import torch
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from infoclust._nn import minilm
from infoclust._nn.devices import has_fast_bfloat16, pick_device
from infoclust._utils.types import Floats
from infoclust._utils.validation import check_counts, check_texts

_CHARACTERS_PER_TOKEN = 32  # far more than any text averages; spares tokenising what is not read


class SentenceEmbedder(TransformerMixin, BaseEstimator):
    """Turn each text into a unit vector, with a sentence-transformers model. It learns nothing.

    The default model reads English, and the first 256 tokens of a text. It runs in bfloat16 where
    the hardware has it. A saved embedder holds the model's name and no weights.

    Parameters
    ----------
    model : a name on the Hugging Face hub, or a folder.
        A plain language model, such as BERT or GPT-2, gives the mean of its last hidden states.
    max_tokens : how much of a text is read, if less than the model can.
    device : a torch device; "auto" is a CUDA GPU if there is one.
    """

    max_tokens: int | None = None  # what an embedder saved without this setting reads

    def __init__(
        self,
        model: str = minilm.NAME,
        *,
        max_tokens: int | None = None,
        device: str = "auto",
    ) -> None:
        self.model = model
        self.max_tokens = max_tokens
        self.device = device

    def fit(self, texts: Iterable[str], y: None = None) -> Self:
        """Do nothing."""
        return self

    def transform(self, texts: Iterable[str]) -> Floats:
        """Return the (texts, width) embeddings. Equal texts get equal rows."""
        encoder, documents, limit = self._prepare(texts)
        if self.max_tokens:  # cut here, since the model's own limit would count any chat template
            ends = self._ends(encoder, documents, limit)
            documents = [text[:end] for text, end in zip(documents, ends, strict=True)]
        positions: dict[str, int] = {}
        rows = [positions.setdefault(text[:limit], len(positions)) for text in documents]
        vectors = encoder.encode(list(positions))
        return np.asarray(torch.nn.functional.normalize(vectors.float()).cpu().numpy()[rows])

    def cut_share(self, texts: Iterable[str]) -> float:
        """Return the share of the texts' characters that lie beyond what the model reads."""
        encoder, documents, limit = self._prepare(texts)
        read, total = sum(self._ends(encoder, documents, limit)), sum(map(len, documents))
        return float((total - read) / max(total, 1))

    def _ends(self, encoder: Any, documents: list[str], limit: int) -> list[int]:
        """Return how many characters of each document are read."""
        most = min(encoder.max_tokens, self.max_tokens or encoder.max_tokens)
        found = encoder.spans([text[:limit] for text in documents], most)
        return [max((end for _, end in spans), default=0) for spans in found]

    def _prepare(self, texts: Iterable[str]) -> tuple[Any, list[str], int]:
        """Return the model, the texts with single spaces, and the most characters worth reading."""
        documents = [" ".join(text.split()) for text in check_texts(texts)]
        # Tokenizers refuse the lone surrogates that broken JSON leaves behind.
        documents = [text.encode(errors="replace").decode() for text in documents]
        if not documents:
            raise ValueError("There are no documents.")
        check_counts(max_tokens=1 if self.max_tokens is None else self.max_tokens)
        encoder = _load(str(self.model), pick_device(self.device))
        return encoder, documents, _CHARACTERS_PER_TOKEN * encoder.max_tokens

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit, tags.input_tags.string = False, True
        return tags


class _AnyModel:
    """Another model than the default, through sentence-transformers, with `MiniLM`'s methods."""

    def __init__(self, name: str, dtype: torch.dtype, device: torch.device) -> None:
        from sentence_transformers import SentenceTransformer

        self.model = SentenceTransformer(name, device=str(device), model_kwargs={"dtype": dtype})
        self.max_tokens, tokenizer = self.model.max_seq_length, self.model.tokenizer
        tokenizer.split_special_tokens = True  # "[SEP]" in a document is text
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token

    def spans(self, texts: list[str], max_tokens: int) -> Any:
        cut = {"truncation": True, "max_length": max_tokens}
        return self.model.tokenizer(texts, return_offsets_mapping=True, **cut)["offset_mapping"]

    def encode(self, texts: list[str]) -> Any:
        return self.model.encode(texts, convert_to_tensor=True, show_progress_bar=False)


@lru_cache(maxsize=1)
def _load(name: str, device: torch.device) -> minilm.MiniLM | _AnyModel:
    dtype = torch.bfloat16 if has_fast_bfloat16(device) else torch.float32
    return minilm.MiniLM(dtype, device) if name == minilm.NAME else _AnyModel(name, dtype, device)
