"""Exact scoring against the plain transformers loop, on r2 stories.

The plain loop is slow, so its rate and the errors come from the first two stories.
"""

import numpy as np
import pandas as pd
import torch
from transformers import AutoModelForSeq2SeqLM

from benchmarks.common import timed
from infoclust import QueryScorer, load_dataset
from infoclust._nn.hub import load_cached_first
from infoclust.datasets.sources import fetch

N_STORIES, N_PLAIN = 10, 2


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
    model = load_cached_first(AutoModelForSeq2SeqLM.from_pretrained, scorer.model)
    pad_id = model.config.pad_token_id
    columns, seconds = [], 0.0
    for prompt in dict.fromkeys(scorer.query_prompts_):
        pairs = zip(scorer.query_ids_, scorer.query_prompts_, strict=True)
        queries = [ids for ids, own_prompt in pairs if own_prompt == prompt]
        inputs = scorer._read(prompt, texts, scorer.max_doc_tokens, 0).inputs
        plain_loop(model, pad_id, inputs[:1], queries[:20])  # warm up
        scores, taken = timed(plain_loop, model, pad_id, inputs, queries)
        columns.append(scores)
        seconds += taken
    return np.hstack(columns), seconds


def run():
    texts = load_dataset("r2", n_samples=N_STORIES).data
    headlines = pd.read_csv(fetch("r2/docs.tsv"), sep="\t")["query"].dropna()
    own = headlines.sample(150, random_state=0).tolist()
    rows = {}
    for name, queries in {"150 headlines": own, "the default 1,200": None}.items():
        scorer = QueryScorer(queries=queries, device="cpu", random_state=0).fit(texts)
        plain, seconds = plain_scores(scorer, texts[:N_PLAIN])
        for precision in ("float32", "auto"):
            scorer.set_params(precision=precision).transform(texts[:2])  # load and warm up
            scores, taken = timed(scorer.transform, texts)
            errors = np.abs(scores[:N_PLAIN] - plain)
            rows[f"{name}, {precision}"] = {
                "pairs a second": scores.size / taken,
                "speed ratio": (scores.size / taken) / (plain.size / seconds),
                "mean error": errors.mean(),
                "largest error": errors.max(),
            }
    return pd.DataFrame(rows).T.rename_axis("queries, precision")
