"""Load a sentence model once per process: a default one, or any that sentence-transformers runs."""

import hashlib
import threading
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from infoclust._nn.devices import pick_device
from infoclust._nn.hub import load_cached_first
from infoclust._nn.minilm import SIZES, MiniLM
from infoclust._nn.precision import Arithmetic
from infoclust._nn.seeding import seeded

_loading = threading.Lock()


class AnyModel:
    """Another model than the default ones, with `MiniLM`'s methods."""

    def __init__(self, name: str, arithmetic: Arithmetic) -> None:
        device, dtype = arithmetic.device, arithmetic.dtype
        try:
            with seeded(0):  # building a model draws from torch's generator
                self.model = load_cached_first(
                    _open, name, device=str(device), model_kwargs={"dtype": dtype}
                )
        except Exception as error:  # the hub, safetensors and tokenizers each have their own kinds
            raise OSError(
                f"Could not load the sentence model {name!r}. It must be on huggingface.co (which "
                f"needs a connection the first time) or in a local folder. The cause: {error}"
            ) from error
        self.max_tokens, tokenizer = self.model.max_seq_length, self.model.tokenizer
        self.n_special_tokens = tokenizer.num_special_tokens_to_add()
        tokenizer.split_special_tokens = True  # "[SEP]" in a document is text
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        self._turn = threading.Lock()  # each call changes the settings of that one tokenizer

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(f"{self.model} {self.max_tokens} {self.model.device.type}".encode())
        for weight in self.model.parameters():
            digest.update(weight.detach().cpu().reshape(-1).view(torch.uint8).numpy().data)
        return digest.hexdigest()

    def spans(self, texts: list[str]) -> list[list[tuple[int, int]]]:
        options = {"add_special_tokens": False, "return_offsets_mapping": True, "verbose": False}
        with self._turn:
            return list(self.model.tokenizer(texts, **options)["offset_mapping"])

    def encode(self, texts: list[str]) -> Tensor:
        with self._turn:
            vectors: Tensor = self.model.encode(
                texts, convert_to_tensor=True, show_progress_bar=False
            )
        return vectors.float().cpu()


def _open(name: str, *, local_files_only: bool, **options: Any) -> Any:
    """Refuse a cache that lacks modules.json: the library would then silently pool by the mean."""
    from huggingface_hub import try_to_load_from_cache
    from sentence_transformers import SentenceTransformer

    if local_files_only and not Path(name).is_dir():
        names = [name] if "/" in name else [name, f"sentence-transformers/{name}"]
        if all(try_to_load_from_cache(each, "modules.json") is None for each in names):
            raise FileNotFoundError(f"The cache does not say whether {name} has a modules.json.")
    return SentenceTransformer(name, local_files_only=local_files_only, **options)


def load_sentence_model(name: str, precision: str, device: str) -> MiniLM | AnyModel:
    """Return the model `name`, from the Hugging Face hub or a folder. The last one used is kept."""
    with _loading:
        return _load(name, Arithmetic.choose(precision, pick_device(device), name in SIZES))


@lru_cache(maxsize=1)
def _load(name: str, arithmetic: Arithmetic) -> MiniLM | AnyModel:
    return (MiniLM if name in SIZES else AnyModel)(name, arithmetic)
