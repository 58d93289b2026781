"""Every precision must give the right numbers on any processor, and with any build of torch."""

import os
import pickle
import platform
import subprocess
import sys

import pytest
import torch
from torch.nn import functional

from infoclust import QueryScorer, SentenceEmbedder
from infoclust._nn import ENGLISH_MODEL, layers
from infoclust._nn.devices import has_fast_bfloat16
from infoclust._nn.layers import PackedLinear
from infoclust._nn.minilm import MiniLM
from infoclust._nn.precision import Arithmetic

SCRIPT = """
import pickle, sys, torch
from infoclust._nn import ENGLISH_MODEL
from infoclust._nn.minilm import MiniLM
from infoclust._nn.precision import Arithmetic

scorer, texts = pickle.load(sys.stdin.buffer)
found = {"capability": torch.backends.cpu.get_cpu_capability()}
for precision in ("float32", "bfloat16", "int8"):
    arithmetic = Arithmetic.choose(precision, torch.device("cpu"))
    found[precision] = (
        arithmetic.linear(torch.eye(2)).weight.is_mkldnn,
        torch.from_numpy(scorer.set_params(precision=precision).transform(texts)),
        MiniLM(ENGLISH_MODEL, arithmetic).encode(texts),
    )
torch.save(found, sys.argv[1])
"""
# The settings by which torch, oneDNN and MKL are held to fewer instructions than the processor has.
HELD_TO = {
    "AVX2": {
        "ATEN_CPU_CAPABILITY": "avx2",
        "ONEDNN_MAX_CPU_ISA": "AVX2",
        "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    },
    "DEFAULT": {"ATEN_CPU_CAPABILITY": "default"},
}


@pytest.mark.parametrize("capability", HELD_TO)
def test_a_saved_scorer_and_the_embedder_on_a_lesser_processor(capability, documents, tmp_path):
    if capability == "AVX2" and not torch.backends.cpu.get_cpu_capability().startswith("AVX"):
        pytest.skip(f"this {platform.machine()} processor has no AVX2")
    texts = documents[2:4]
    scorer = QueryScorer(queries=["cats", "the stock market"], precision="float32", device="cpu")
    scores = torch.from_numpy(scorer.fit_transform(texts))
    vectors = MiniLM(ENGLISH_MODEL, Arithmetic("float32", torch.device("cpu"))).encode(texts)
    subprocess.run(
        [sys.executable, "-c", SCRIPT, tmp_path / "found.pt"],
        input=pickle.dumps((scorer, texts)),
        env=os.environ | HELD_TO[capability],
        check=True,
    )
    found = torch.load(tmp_path / "found.pt")
    assert found["capability"] == capability
    limits = {"float32": (1e-3, 1e-5), "bfloat16": (0.3, 2e-3), "int8": (0.7, 3e-3)}
    for precision, (nats, distance) in limits.items():
        is_packed, their_scores, their_vectors = found[precision]
        assert is_packed == (capability == "AVX2")
        torch.testing.assert_close(their_scores, scores, atol=nats, rtol=0)
        assert functional.cosine_similarity(their_vectors, vectors).min() > 1 - distance


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("operators", ["as they are", "missing", "failing", "wrong"])
def test_a_layer_is_right_whatever_becomes_of_the_private_operators(operators, dtype, monkeypatch):
    def fail(*_):
        raise RuntimeError("mkldnn_reorder_linear_weight: bf16 path needs the cpu support avx512")

    monkeypatch.setattr(layers, "_onednn_works", layers._onednn_works.__wrapped__)
    if operators == "missing":
        monkeypatch.setattr(torch.ops, "mkldnn", object())
    elif operators != "as they are":
        reorder = fail if operators == "failing" else lambda weight, _: 0 * weight
        monkeypatch.setattr(torch.ops.mkldnn, "_reorder_linear_weight", reorder, raising=False)

    generator = torch.Generator().manual_seed(0)
    weight, bias, x, gate = (
        torch.randn(shape, generator=generator).to(dtype)
        for shape in [(6, 8), (6,), (3, 401, 8), (3, 401, 6)]
    )
    exact = functional.linear(x.float(), weight.float(), bias.float())
    gated, activated = PackedLinear(weight, x, bias=bias), PackedLinear(weight, x, "gelu", bias)
    assert operators == "as they are" or not gated.weight.is_mkldnn
    close = {"atol": 0.03, "rtol": 0.03} if dtype == torch.bfloat16 else {}
    torch.testing.assert_close(gated(x, gate), (exact * gate).to(dtype), **close)
    torch.testing.assert_close(activated(x), functional.gelu(exact).to(dtype), **close)


def test_batches_on_two_threads_give_the_results_of_one(tiny_model, documents, two_torch_threads):
    texts = [f"{n} {text}" for n, text in enumerate(documents * 18)]  # enough for several batches
    scorer = QueryScorer(tiny_model("t5"), queries=["cats", "shares"], precision="float32")
    models = scorer.fit(texts), SentenceEmbedder(precision="float32")
    on_two = [model.transform(texts) for model in models]
    torch.set_num_threads(1)
    for model, found in zip(models, on_two, strict=True):
        torch.testing.assert_close(found, model.transform(texts), atol=1e-4, rtol=0)


def test_bfloat16_is_not_chosen_if_torch_cannot_say_that_it_is_fast(monkeypatch):
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "AVX512")
    monkeypatch.delattr(torch.cpu, "_is_avx512_bf16_supported", raising=False)
    assert not has_fast_bfloat16(torch.device("cpu"))


def test_onednn_meets_few_shapes_so_its_kernels_take_little_memory(monkeypatch):
    layer, shapes = PackedLinear(torch.eye(2), torch.empty(0)), set()
    if not layer.weight.is_mkldnn:
        pytest.skip("oneDNN is not used here")
    multiply = torch.ops.mkldnn._linear_pointwise

    def watched(rows, *others):
        shapes.add(rows.shape)
        return multiply(rows, *others)

    monkeypatch.setattr(torch.ops.mkldnn, "_linear_pointwise", watched)
    for n in range(1, 3000, 7):
        x = torch.arange(2.0 * n).view(n, 2)
        assert torch.equal(layer(x), x)
    assert len(shapes) <= 17


def test_importing_leaves_the_environment_as_it_was():
    script = (
        "import os, sklearn, torch\n"  # these set variables of their own
        "before = dict(os.environ)\n"
        "import infoclust._nn.minilm, infoclust.generative.scorer\n"
        "print(set(os.environ.items()) ^ set(before.items()))"
    )
    clean = {name: value for name, value in os.environ.items() if "CACHE_CAPACITY" not in name}
    printed = subprocess.check_output([sys.executable, "-c", script], env=clean, text=True)
    assert printed.strip() == "set()"
