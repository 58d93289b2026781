import os
import shutil
import sys
from pathlib import Path

import pytest

from infoclust import clustering_accuracy

# What `pytest --quick` runs, less the tests that use `tiny_model` or are marked `download`.
QUICK = """
    cli/test_table.py consensus/test_agreement.py documents/test_describe.py documents/test_edits.py
    documents/test_names.py documents/test_tree.py files/test_folders.py files/test_reading.py
    files/test_workbooks.py files/test_writing.py gemini/test_objectives.py gemini/test_trees.py
    generative/test_clustering.py kl nn/test_int8.py report/test_groups.py report/test_page.py
    tables test_install.py test_metrics.py text/test_cleaning.py text/test_language.py
    text/test_words.py
"""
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


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="only fast tests that need no download")


def pytest_configure(config):
    if config.option.quick:
        config.args = [str(Path(__file__).parent / path) for path in QUICK.split()]
        # With no caches to read from, a test that needs a download fails on every machine.
        os.environ.update(HF_HUB_OFFLINE="1", HF_HUB_CACHE=os.devnull, INFOCLUST_DATA=os.devnull)
    if n_workers := config.getoption("numprocesses", None):
        # The workers inherit this. With more threads than cores, they would wait for each other.
        os.environ.setdefault("OMP_NUM_THREADS", str(max(1, os.process_cpu_count() // n_workers)))


@pytest.hookimpl(tryfirst=True)  # before pytest-xdist reads the groups
def pytest_collection_modifyitems(config, items):
    """Start the notebooks first, one by one, and keep each other file's tests on one worker.

    The long tests are then shared evenly, and a file's models and fixtures are loaded only once.
    """
    items.sort(key=lambda item: not item.get_closest_marker("lesson"))
    if config.option.quick:
        items[:] = [item for item in items if not _downloads(item)]
    for item in items:
        if not item.get_closest_marker("lesson"):
            item.add_marker(pytest.mark.xdist_group(f"{item.path.parent.name}.{item.path.stem}"))


def _downloads(item):
    return item.get_closest_marker("download") or "tiny_model" in item.fixturenames


@pytest.fixture(autouse=True)
def quick_tests_do_not_import_transformers(request):
    yield
    assert not (request.config.option.quick and "transformers" in sys.modules)


@pytest.fixture
def two_torch_threads():
    """Give torch two threads, since a worker of pytest-xdist may have only one."""
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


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
    from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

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
