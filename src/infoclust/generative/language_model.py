"""Load a language model once per process, on the right device and in the right precision."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from infoclust._nn.backend import Backend, Tokens
from infoclust._nn.devices import has_fast_bfloat16, pick_device
from infoclust._nn.general import GeneralBackend
from infoclust._nn.t5 import T5Backend, is_tunable
from infoclust._utils.validation import check_choice

PRECISIONS = ("auto", "float32", "bfloat16")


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


_kept: dict[object, LanguageModel] = {}


def load_language_model(name: str, precision: str, device: str) -> LanguageModel:
    """Return the model `name`, from the Hugging Face hub or a folder. The last one used is kept."""
    check_choice("precision", precision, PRECISIONS)
    place = pick_device(device)
    if precision == "auto":
        precision = "bfloat16" if has_fast_bfloat16(place) else "float32"
    files = sorted(Path(name).iterdir()) if Path(name).is_dir() else []
    stamps = tuple((str(file.resolve()), file.stat().st_mtime_ns) for file in files)
    if (model := _kept.get(key := (name, precision, place, stamps))) is None:
        _kept.clear()  # first, so that two models are never in memory together
        model = _kept[key] = _load(name, precision, place)
    return model


def _load(name: str, precision: str, device: torch.device) -> LanguageModel:
    import transformers as hf

    dtype = getattr(torch, precision)
    try:
        with _quiet(hf.logging), torch.random.fork_rng(devices=[]):
            config = hf.AutoConfig.from_pretrained(name, trust_remote_code=False)
            tuned = is_tunable(config)
            auto = (
                hf.AutoModelForSeq2SeqLM if config.is_encoder_decoder else hf.AutoModelForCausalLM
            )
            if config.is_encoder_decoder or type(config) not in hf.MODEL_FOR_MASKED_LM_MAPPING:
                model, loading = auto.from_pretrained(
                    name, dtype=torch.float32 if tuned else dtype, output_loading_info=True
                )
            else:  # transformers would run BERT and its kin as causal models, and write nonsense
                raise ValueError(f"a {config.model_type} model does not generate text")
            tokenizer = hf.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        if loading["missing_keys"]:
            raise ValueError(f"its files lack weights such as {min(loading['missing_keys'])}")
    except Exception as error:  # the hub, safetensors and tokenizers each have their own kinds
        raise OSError(
            f"Could not load the language model {name!r}. It must be a text-generating model on "
            "huggingface.co (which needs a connection the first time) or in a local folder. "
            f"The cause: {error}"
        ) from error

    model.requires_grad_(False)
    digest = hashlib.sha256(f"{precision} {device.type} {config.to_json_string()}".encode())
    for weight in model.parameters():
        digest.update(weight.contiguous().view(-1).view(torch.uint8).numpy().data)
    opening, ending = (
        model.generation_config.forced_bos_token_id,
        model.generation_config.eos_token_id,
    )
    endings = {tokenizer.eos_token_id, *(ending if isinstance(ending, list) else [ending])}
    return LanguageModel(
        backend=T5Backend(model, dtype, device) if tuned else GeneralBackend(model, device),
        tokenizer=tokenizer,
        device=device,
        precision=precision,
        is_causal=not config.is_encoder_decoder,
        opening=() if opening is None else (opening,),
        endings=tuple(sorted(endings - {None})),
        max_length=getattr(config, "max_position_embeddings", None),
        fingerprint=digest.hexdigest(),
    )


@contextmanager
def _quiet(logging: Any) -> Iterator[None]:
    """Hide transformers' note that flan-t5's embeddings are untied; missing weights raise above."""
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
