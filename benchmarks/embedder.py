"""SentenceEmbedder against sentence-transformers once both have loaded.

The peer computes in float32, its default, and also in bfloat16 where the processor has that.
"""

from copy import deepcopy

import pandas as pd
from sentence_transformers import SentenceTransformer

from benchmarks.common import timed
from benchmarks.corpora import sample
from benchmarks.records import has_bfloat16
from infoclust import SentenceEmbedder
from infoclust._nn import ENGLISH_MODEL, MULTILINGUAL_MODEL

TASKS = {  # and the number of texts from each
    ENGLISH_MODEL: {"stackoverflow": 1000, "agnews": 500, "20newsgroups": 150},
    MULTILINGUAL_MODEL: {"sib:rus_Cyrl": 300, "sib:zho_Hans": 300, "gnad": 100},
}


def encoded(peer, texts):
    peer.encode(texts[:20])  # warm up
    return timed(lambda: peer.encode(texts, normalize_embeddings=True))


def run():
    rows = {}
    for model, tasks in TASKS.items():
        embedder, peer = SentenceEmbedder(model), SentenceTransformer(model, device="cpu")
        for task, size in tasks.items():
            texts, _ = sample(task, size)
            embedder.transform(texts[:20])  # warm up
            ours, seconds = timed(embedder.transform, texts)
            theirs, peer_seconds = encoded(peer, texts)
            row = rows[f"{size:,} of {task}"] = {
                "seconds": seconds,
                "speed ratio": peer_seconds / seconds,
                "1 - mean cosine": 1 - (ours * theirs).sum(1).mean(),
            }
            if has_bfloat16():
                row["ratio to its bfloat16"] = (
                    encoded(deepcopy(peer).bfloat16(), texts)[1] / seconds
                )
    return pd.DataFrame(rows).T.rename_axis("texts")
