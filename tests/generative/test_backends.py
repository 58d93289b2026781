"""Every path must give the log-probabilities that transformers gives, on every device."""

import numpy as np
import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

from infoclust import QueryScorer
from infoclust._nn.general import GeneralBackend
from infoclust._nn.prefix_tree import prefix_trees
from infoclust._nn.t5 import T5Backend
from infoclust.generative import jobs
from infoclust.generative.language_model import load_language_model
from infoclust.generative.prompts import apply_prompt
from infoclust.generative.queries import TOP_K, sample

DEVICES = ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]
TEXTS = ["Oil fell.", "The bank raised its dividend after a year of record profit, it said.", "Go"]
QUERIES = ["oil", "oil price", "oil price falls again today", "bank profit", "oil", ""]
PROMPT = "Summarize: {} Topic:"


def reference(name, texts, query_ids):
    """One document and one query at a time, with nothing shared and nothing padded."""
    tokenizer, seq2seq = AutoTokenizer.from_pretrained(name), is_seq2seq(name)
    auto = AutoModelForSeq2SeqLM if seq2seq else AutoModelForCausalLM
    model = auto.from_pretrained(name, dtype=torch.float32).requires_grad_(False)
    scores = np.empty((len(texts), len(query_ids)))
    for x, j in np.ndindex(scores.shape):
        prompt, query = PROMPT.format(texts[x]), query_ids[j]
        if seq2seq:
            ids, labels = tokenizer(prompt).input_ids, query
        else:
            chat = [{"role": "user", "content": prompt}]
            ids = tokenizer.apply_chat_template(chat, add_generation_prompt=True)["input_ids"]
            ids, labels = ids + query, [-100] * len(ids) + query
        loss = model(input_ids=torch.tensor([ids]), labels=torch.tensor([labels])).loss
        scores[x, j] = -loss.item() * len(query)
    return scores


def is_seq2seq(name):
    return AutoConfig.from_pretrained(name).is_encoder_decoder


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    ("name", "backend"),
    [
        ("google/flan-t5-small", T5Backend),  # gated, with a head of its own
        ("google-t5/t5-small", T5Backend),  # a tied head, rescaled output
        ("HuggingFaceTB/SmolLM2-135M-Instruct", GeneralBackend),
        ("bart", GeneralBackend),
        ("llama", GeneralBackend),
    ],
)
def test_float32_scores_are_those_of_transformers(name, backend, device, tiny_model):
    name = name if "/" in name else tiny_model(name)
    scorer = QueryScorer(name, prompt=PROMPT, queries=QUERIES, precision="float32", device=device)
    scores = scorer.fit_transform(TEXTS[:2])
    model = load_language_model(name, "float32", device)
    assert isinstance(model.backend, backend)
    assert all(ids[-1] == model.tokenizer.eos_token_id for ids in scorer.query_ids_)
    np.testing.assert_allclose(scores, reference(name, TEXTS[:2], scorer.query_ids_), atol=1e-3)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("kind", ["t5", "bart", "llama"])
def test_sampling_and_the_first_step_agree_with_scoring(kind, device, tiny_model):
    model = load_language_model(tiny_model(kind), "float32", device)
    inputs = apply_prompt(model, PROMPT, TEXTS[:1], 64, 0).inputs
    with torch.inference_mode():
        written = sample(model, inputs * 3, [0, 1, 2], 4)
        queries = tuple(map(tuple, written.tolist()))
        assert len(set(queries)) == 3
        assert all(query[: len(model.opening)] == model.opening for query in queries)

        # Replayed step by step, the samples cost what scoring says, and stay within the top k.
        next_logits, total = model.backend.start_decoding(inputs * 3), 0
        for step in range(written.shape[1]):
            log_probs = next_logits(written[:, :step]).log_softmax(1)
            picked = log_probs.gather(1, written[:, step, None])
            total += picked[:, 0]
            assert step < len(model.opening) or ((log_probs > picked).sum(1) < TOP_K).all()
        torch.testing.assert_close(total, model.backend.log_probs(inputs, queries)[0])

        firsts = jobs.first_step(model, inputs, None, (5, 9))[:, :2]
        torch.testing.assert_close(firsts, model.backend.log_probs(inputs, ((5,), (9,))))


def test_long_inputs_and_many_trees(tiny_model):
    """Past the reach of T5's position buckets, with more prefixes than one tree holds."""
    rng = np.random.default_rng(0)
    words = ["oil", "bank", "price", "cat", "share"]
    queries = [" ".join(rng.choice(words, n)) for n in (150, *rng.integers(1, 12, 30))]
    texts = [" ".join(rng.choice(words, 300))]
    name = tiny_model("t5")
    scorer = QueryScorer(
        name, prompt=PROMPT, queries=queries, max_doc_tokens=400, precision="float32"
    )
    scores = scorer.fit_transform(texts)
    np.testing.assert_allclose(scores, reference(name, texts, scorer.query_ids_), rtol=1e-5)


@pytest.mark.parametrize("device", DEVICES)
def test_precision_and_batching_barely_change_the_scores(device):
    scorer = QueryScorer(queries=QUERIES, device=device, precision="float32").fit(TEXTS)
    exact = scorer.transform(TEXTS)
    for precision, tolerance in {"float32": 1e-4, "bfloat16": 0.15, "int8": 0.3}.items():
        together = scorer.set_params(precision=precision).transform(TEXTS)
        alone = np.vstack([scorer.transform([text]) for text in TEXTS])
        np.testing.assert_allclose(alone, together, atol=tolerance)
        assert np.abs(together - exact).mean() < tolerance


@pytest.mark.parametrize("kind", ["bart", "llama"])
def test_the_general_path_runs_in_bfloat16(kind, tiny_model):
    scorer = QueryScorer(tiny_model(kind), queries=QUERIES, precision="float32")
    exact = scorer.fit_transform(TEXTS)
    rounded = scorer.set_params(precision="bfloat16").transform(TEXTS)
    np.testing.assert_allclose(rounded, exact, rtol=0.05)


@pytest.mark.parametrize("seed", range(5))
def test_trees_hold_each_query_once_along_one_path(seed):
    rng = np.random.default_rng(seed)
    queries = [tuple(rng.integers(1, 4, n).tolist()) for n in rng.integers(1, 7, 60)]
    rebuilt = dict.fromkeys(range(len(queries)), ())
    for tree in prefix_trees(queries, 0, torch.device("cpu"), max_nodes=10):
        for j, node, token in tree.edges.T.tolist():
            assert tree.tokens[tree.visible[node]].tolist() == [0, *rebuilt[j]]
            assert tree.depths[node] == len(rebuilt[j])
            rebuilt[j] += (token,)
    assert list(rebuilt.values()) == queries
