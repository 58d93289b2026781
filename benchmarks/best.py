"""cluster_documents against MiniLM + k-means and sIB on whole corpora: NMI, mean of three seeds.

Seconds are those of the first seed, with models loaded. MiniLM's are sentence-transformers' in
float32, on every eighth document, times eight. Other uses of the embeddings share one copy.
"""

from unittest.mock import patch

import numpy as np
import pandas as pd
from sentence_transformers import SentenceTransformer
from sib import SIB
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.common import MINILM, k_means, timed
from infoclust import SentenceEmbedder, cluster_documents, clustering_scores, load_dataset

CORPORA = ("r2", "r5", "agnews", "20newsgroups", "stackoverflow", "banking77")


def remembering(transform):
    kept = {}

    def remembered(embedder, texts):
        if missing := [text for text in texts if text not in kept]:
            kept.update(zip(missing, transform(embedder, missing), strict=True))
        return np.array([kept[text] for text in texts])

    return remembered


def measure(name, peer):
    data = load_dataset(name)
    texts, k, rows = data.data, len(data.target_names), []
    counts = CountVectorizer(max_features=10_000, stop_words="english").fit_transform(texts)
    methods = {
        "best": lambda seed: cluster_documents(texts, k, "best", seed).labels,
        "fast": lambda seed: cluster_documents(texts, k, "fast", seed).labels,
        "MiniLM + k-means": lambda seed: k_means(SentenceEmbedder().transform(texts), k, seed),
        "sIB": lambda seed: SIB(k, n_init=10, n_jobs=-1, random_state=seed).fit(counts).labels_,
    }
    with patch.object(SentenceEmbedder, "transform", remembering(SentenceEmbedder.transform)):
        for method, cluster in methods.items():
            for seed in range(3):
                labels, seconds = timed(cluster, seed)
                rows.append((method, 100 * clustering_scores(data.target, labels)["NMI"], seconds))
    runs = pd.DataFrame(rows, columns=["method", "NMI", "s"]).groupby("method", sort=False)
    nmi, seconds = runs["NMI"].mean(), runs["s"].first()
    seconds["MiniLM + k-means"] += 8 * timed(peer.encode, texts[::8])[1]
    extra = {
        "best's range over seeds": np.ptp(runs.get_group("best")["NMI"]),
        "best's lead": nmi["best"] - nmi[["MiniLM + k-means", "sIB"]].max(),
        "best's time over MiniLM's": seconds["best"] / seconds["MiniLM + k-means"],
    }
    column = pd.concat([nmi, seconds.add_suffix(": s"), pd.Series(extra)])
    print(name, column.round(1).to_dict(), flush=True)
    return column


def run():
    peer = SentenceTransformer(MINILM)
    SentenceEmbedder().transform(["loads the model"])
    table = pd.DataFrame({name: measure(name, peer) for name in CORPORA})
    return table.assign(**{"mean of the first five": table.iloc[:, :5].mean(axis=1)})
