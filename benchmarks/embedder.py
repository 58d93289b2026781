"""SentenceEmbedder against sentence-transformers in float32: seconds, and k-means's NMI on each."""

import numpy as np
import pandas as pd
from sentence_transformers import SentenceTransformer
from sklearn.metrics import normalized_mutual_info_score

from benchmarks.common import k_means, timed
from benchmarks.corpora import sample
from infoclust import SentenceEmbedder
from infoclust._nn import ENGLISH_MODEL, MULTILINGUAL_MODEL

TASKS = {  # and the number of texts from each
    ENGLISH_MODEL: {"banking77": 2000, "stackoverflow": 2000, "agnews": 1000, "20newsgroups": 400},
    MULTILINGUAL_MODEL: {"sib:rus_Cyrl": 700, "sib:zho_Hans": 700, "gnad": 300},
}


def score(vectors, classes):
    runs = (k_means(vectors, len(set(classes)), seed) for seed in range(3))
    return 100 * np.mean([normalized_mutual_info_score(classes, labels) for labels in runs])


def run():
    rows = {}
    for model, tasks in TASKS.items():
        embedder, peer = SentenceEmbedder(model), SentenceTransformer(model, device="cpu")
        for task, size in tasks.items():
            texts, classes = sample(task, size)
            embedder.transform(texts[:40]), peer.encode(texts[:40])  # warm up
            ours, seconds = timed(embedder.transform, texts)
            theirs, peer_seconds = timed(peer.encode, texts)
            theirs /= np.linalg.norm(theirs, axis=1, keepdims=True)
            rows[task] = {
                "seconds": seconds,
                "ratio": peer_seconds / seconds,
                "mean cosine": (ours * theirs).sum(1).mean(),
                "NMI": score(ours, classes),
                "the peer's NMI": score(theirs, classes),
            }
    table = pd.DataFrame(rows).T
    return pd.concat([table, table.mean().to_frame("mean").T])
