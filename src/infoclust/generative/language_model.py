"""Load a language model once per process, on the right device and in the right precision."""

import hashlib
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

import torch

from infoclust._nn.backend import Backend, NextLogits, Tokens
from infoclust._nn.devices import pick_device
from infoclust._nn.general import GeneralBackend
from infoclust._nn.hub import LOADING, expand_home, load_cached_first
from infoclust._nn.precision import Arithmetic
from infoclust._nn.t5 import T5Backend, is_tunable

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase


@dataclass(frozen=True)
class LanguageModel:
    """A loaded model, with the few facts about it that the scorer needs."""

    backend: Backend
    tokenizer: Any
    device: torch.device
    precision: str
    is_causal: bool
    opening: Tokens  # what every output must start with, such as BART's <s>
    endings: Tokens  # the tokens that end an output
    max_length: int | None  # in tokens, for models with a fixed table of positions
    fingerprint: str  # changes with the weights, the configuration and the arithmetic
    # Hold this while encoding text, because each call rewrites the tokenizer's settings.
    encoding: threading.Lock = field(default_factory=threading.Lock)

    def start_decoding(self, inputs: Sequence[Tokens]) -> NextLogits:
        """Start the backend's decoding after `opening`, over the tokenizer's tokens only."""
        next_logits = self.backend.start_decoding(inputs)
        opening = torch.tensor([self.opening] * len(inputs), dtype=torch.long, device=self.device)
        for step in range(len(self.opening)):
            next_logits(opening[:, :step])

        def after_opening(written: torch.Tensor) -> torch.Tensor:
            logits = next_logits(torch.cat([opening, written.to(self.device)], dim=1))
            return logits[:, : len(self.tokenizer)].float()

        return after_opening


_in_use: WeakValueDictionary[object, LanguageModel] = WeakValueDictionary()
_last_used: list[LanguageModel] = []


def load_language_model(name: str, precision: str, device: str) -> LanguageModel:
    """Return the model `name`, from the Hugging Face hub or a folder.

    Threads share a model. It stays in memory while it is in use, or is the last one asked for.
    """
    name, wanted = expand_home(name), Arithmetic.choose(precision, pick_device(device))
    files = sorted(Path(name).iterdir()) if Path(name).is_dir() else []
    stamps = tuple((str(file.resolve()), file.stat().st_mtime_ns) for file in files)
    with LOADING:
        if (model := _in_use.get(key := (name, wanted, stamps))) is None:
            _last_used.clear()  # first, so that an idle model never shares memory with the new one
            model = _in_use[key] = _load(name, wanted)
            _in_use[name, Arithmetic(model.precision, model.device), stamps] = model
        _last_used[:] = [model]
    return model


def _load(name: str, wanted: Arithmetic) -> LanguageModel:
    import transformers as hf

    try:
        with _quiet(hf.logging):
            config = load_cached_first(hf.AutoConfig.from_pretrained, name, trust_remote_code=False)
            if not config.is_encoder_decoder and type(config) in hf.MODEL_FOR_MASKED_LM_MAPPING:
                # transformers would run BERT and its kin as causal models, and write nonsense.
                raise ValueError(f"a {config.model_type} model does not generate text")
            tuned = is_tunable(config)
            auto = (
                hf.AutoModelForSeq2SeqLM if config.is_encoder_decoder else hf.AutoModelForCausalLM
            )
            dtype = torch.float32 if tuned else wanted.dtype
            load = partial(load_cached_first, auto.from_pretrained, name, dtype=dtype)
            model, loading = load(output_loading_info=True)
            tokenizer = load_cached_first(_whole_tokenizer, name, trust_remote_code=False)
        if loading["missing_keys"]:
            raise ValueError(f"its files lack weights such as {min(loading['missing_keys'])}")
    except Exception as error:  # the hub, safetensors and tokenizers each have their own kinds
        raise OSError(
            f"Could not load the language model {name!r}. It must be a text-generating model on "
            "huggingface.co (which needs a connection the first time) or in a local folder. "
            f"The cause: {error}"
        ) from error

    model.requires_grad_(False)
    arithmetic = Arithmetic.choose(wanted.precision, wanted.device, tuned)
    precision, device = arithmetic.precision, arithmetic.device
    digest = hashlib.sha256(f"{precision} {device.type} {config.to_json_string()}".encode())
    # The tuned path keeps no model, so here too it saves memory by reading the file in parts.
    source = (lambda: load().requires_grad_(False)) if tuned else (lambda: model)
    backend: Backend
    with _quiet(hf.logging):
        middle = len(list(model.parameters())) // 2
        for half in (slice(middle), slice(middle, None)):
            for weight in list(source().parameters())[half]:
                digest.update(weight.contiguous().view(-1).view(torch.uint8).numpy().data)
            del weight
        backend = T5Backend(source, arithmetic) if tuned else GeneralBackend(model, device)
    opening, ending = (
        model.generation_config.forced_bos_token_id,
        model.generation_config.eos_token_id,
    )
    endings = {tokenizer.eos_token_id, *(ending if isinstance(ending, list) else [ending])}
    return LanguageModel(
        backend=backend,
        tokenizer=tokenizer,
        device=device,
        precision=precision,
        is_causal=not config.is_encoder_decoder,
        opening=() if opening is None else (opening,),
        endings=tuple(sorted(endings - {None})),
        max_length=getattr(config, "max_position_embeddings", None),
        fingerprint=digest.hexdigest(),
    )


def _whole_tokenizer(name: str, **options: object) -> "PreTrainedTokenizerBase":
    """Load a tokenizer. Given no files, transformers would make one that knows no words."""
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(name, **options)
    if len(tokenizer) <= len(tokenizer.added_tokens_decoder) + 1:  # T5's would know the space
        raise ValueError("its tokenizer's files are missing")
    return tokenizer


@contextmanager
def _quiet(logging: Any) -> Iterator[None]:
    """Hide transformers' note that flan-t5's embeddings are untied; missing weights raise above."""
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
