import os
import shutil

import pytest
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

from infoclust import clustering_accuracy

T5_SIZES = {"d_model": 32, "d_kv": 8, "d_ff": 48, "num_layers": 2, "num_decoder_layers": 2}
BART_SIZES = {"d_model": 32, "init_std": 0.3} | {
    f"{side}_{size}": value
    for side in ("encoder", "decoder")
    for size, value in {"layers": 2, "ffn_dim": 48, "attention_heads": 4}.items()
}
LLAMA_SIZES = {"hidden_size": 36, "head_dim": 4, "intermediate_size": 48, "num_hidden_layers": 2}
TINY = {
    "t5": ("google/flan-t5-small", T5_SIZES),
    "bart": ("facebook/bart-large-cnn", BART_SIZES),
    "llama": ("HuggingFaceTB/SmolLM2-135M-Instruct", LLAMA_SIZES | {"initializer_range": 0.3}),
}


@pytest.fixture
def documents():
    """Three documents on cats, then three on shares."""
    return [
        "The cat purred and the kitten chased a mouse.",
        "My cat sleeps all day while her kitten plays.",
        "A kitten grows into a cat that hunts every mouse.",
        "Shares fell as investors sold bank stock.",
        "The stock market rallied and shares rose for investors.",
        "Investors bought shares when the stock price dropped.",
    ]


@pytest.fixture
def finds_both_topics():
    return lambda labels: clustering_accuracy([0, 0, 0, 1, 1, 1], labels[:6]) == 1


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """Return a function that saves a small random model of a real architecture."""
    import torch

    made = {}

    def make(kind, seed=0, folder=None):
        if folder is None and (kind, seed) in made:
            return made[kind, seed]
        name, sizes = TINY[kind]
        config = AutoConfig.from_pretrained(name, **sizes)
        auto = AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModelForCausalLM
        torch.manual_seed(seed)
        model = auto.from_config(config, dtype=torch.float32)
        if kind == "bart":
            model.generation_config.forced_bos_token_id = 0  # as the real model's file has it
        folder = folder or made.setdefault((kind, seed), str(tmp_path_factory.mktemp(kind)))
        model.save_pretrained(folder)
        AutoTokenizer.from_pretrained(name).save_pretrained(folder)
        return folder

    return make


@pytest.fixture
def mirror():
    if not os.environ.get("INFOCLUST_MIRROR"):
        pytest.skip("needs a download: set INFOCLUST_MIRROR to a folder of the data files")
    return os.environ["INFOCLUST_MIRROR"]


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium. CHROMIUM names the program; if it is set, nothing is skipped."""
    from playwright.sync_api import sync_playwright

    program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    if not program and "CHROMIUM" not in os.environ:
        pytest.skip("needs a browser: install Chromium, or set CHROMIUM to its path")
    assert program, "CHROMIUM names no program."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)
