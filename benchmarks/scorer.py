"""Exact scoring against the plain transformers loop, on r2 stories.

The plain loop is slow, so its rate and the errors come from the first few stories.
"""

from functools import partial
from unittest.mock import patch

import numpy as np
import pandas as pd
import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from benchmarks.calls import steady
from benchmarks.common import timed
from infoclust import GenerativeClustering, QueryScorer, clustering_accuracy, load_dataset
from infoclust._nn.layers import PackedLinear
from infoclust.datasets import files
from infoclust.generative.language_model import load_language_model
from infoclust.generative.prompts import apply_prompt

N_STORIES, N_PLAIN = 200, 8


@torch.inference_mode()
def plain_loop(model, pad_id, inputs, queries):
    """Encoder once per document, padded queries as `labels`, a full log-softmax."""
    labels = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, queries)), True, pad_id)
    real = torch.arange(labels.shape[1]) < torch.tensor(list(map(len, queries)))[:, None]
    rows = []
    for ids in inputs:
        encoded = model.encoder(input_ids=torch.tensor([ids])).last_hidden_state
        logits = model(encoder_outputs=(encoded.expand(len(labels), -1, -1),), labels=labels).logits
        rows.append((logits.log_softmax(-1).gather(2, labels[..., None])[..., 0] * real).sum(1))
    return torch.stack(rows).numpy()


def plain_scores(scorer, texts):
    """Return the plain loop's version of `scorer.transform(texts)`, and its seconds."""
    model = AutoModelForSeq2SeqLM.from_pretrained(scorer.model)
    pad_id = AutoTokenizer.from_pretrained(scorer.model).pad_token_id
    reader = load_language_model(scorer.model, "float32", "cpu")
    columns, seconds = [], 0.0
    for prompt in dict.fromkeys(scorer.query_prompts_):
        pairs = zip(scorer.query_ids_, scorer.query_prompts_, strict=True)
        queries = [ids for ids, own_prompt in pairs if own_prompt == prompt]
        inputs = apply_prompt(reader, prompt, texts, scorer.max_doc_tokens, 0).inputs
        plain_loop(model, pad_id, inputs[:1], queries)  # warm up
        scores, taken = timed(plain_loop, model, pad_id, inputs, queries)
        columns.append(scores)
        seconds += taken
    return np.hstack(columns), seconds


def best_rate(dtype):
    """Return the most operations a second that a bare matrix product reaches, on any path."""
    rates = []
    for rows, width in (768, 512), (2048, 1024):
        x, weight = torch.randn(rows, width).to(dtype), torch.randn(2 * width, width).to(dtype)
        packed = PackedLinear(weight, x)
        for product in partial(packed, x), partial(torch.matmul, x, weight.T):
            rates.append(2 * rows * weight.numel() / steady(product))
    return max(rates)


def use_of_the_machine(scorer, texts, seconds):
    """Count the operations in the scorer's products with weights, and time those products."""
    spent, call = {"operations": 0, "seconds": 0.0}, PackedLinear.__call__

    def counted(linear, x, gate=None):
        y, taken = timed(call, linear, x, gate)
        spent["operations"] += 2 * y.numel() * x.shape[-1]
        spent["seconds"] += taken
        return y

    with patch.object(PackedLinear, "__call__", counted):
        _, whole = timed(scorer.transform, texts)
    peak = best_rate(load_language_model(scorer.model, scorer.precision, "cpu").backend.dtype)
    return {
        "machine's GFLOP/s": peak / 1e9,
        "share of that reached": spent["operations"] / seconds / peak,
        "share of the time in products": spent["seconds"] / whole,
    }


def run():
    texts = load_dataset("r2", n_samples=N_STORIES).data
    headlines = pd.read_csv(files.R2.fetch(), sep="\t")["query"].dropna()
    settings = {"150 headlines": headlines.sample(150, random_state=0).tolist(), "default": None}
    rows = {}
    for name, queries in settings.items():
        scorer = QueryScorer(queries=queries, n_landmarks=None, device="cpu", random_state=0)
        plain, seconds = plain_scores(scorer.fit(texts), texts[:N_PLAIN])
        plain_rate = plain.size / seconds
        row = rows[name] = {"plain: pairs/s": plain_rate}
        labels = []
        for precision in ("float32", "auto"):
            scorer.set_params(precision=precision).transform(texts[:2])  # load and warm up
            scores, seconds = timed(scorer.transform, texts)
            row[f"{precision}: pairs/s"] = scores.size / seconds
            row[f"{precision}: speed ratio"] = scores.size / seconds / plain_rate
            row[f"{precision}: largest error"] = np.abs(scores[:N_PLAIN] - plain).max()
            row[f"{precision}: mean error"] = np.abs(scores[:N_PLAIN] - plain).mean()
            for measure, value in use_of_the_machine(scorer, texts, seconds).items():
                row[f"{precision}: {measure}"] = value
            clustering = GenerativeClustering(2, scorer="precomputed", random_state=0)
            labels.append(clustering.fit_predict(scores))
        row["same clusters, %"] = 100 * clustering_accuracy(*labels)
    return pd.DataFrame(rows)
