"""cluster_documents on 20,000 and 200,000 short texts whose embeddings exist, in a new process.

A text is two StackOverflow titles of one tag, and its embedding is the mean of theirs. The number
of clusters is not given. Memory includes the texts and the embeddings.
"""

import numpy as np
import pandas as pd

from benchmarks.common import in_new_process, timed
from infoclust import SentenceEmbedder, cluster_documents, clustering_scores, load_dataset


def cluster(n, titles, tags, vectors):
    rng = np.random.default_rng(0)
    first = rng.integers(len(tags), size=n)
    alike = [np.flatnonzero(tags == tag) for tag in range(tags.max() + 1)]
    second = [rng.choice(alike[tag]) for tag in tags[first]]
    texts = [f"{titles[i]} {titles[j]}" for i, j in zip(first, second, strict=True)]
    embeddings = vectors[first] + vectors[second]
    result, seconds = timed(lambda: cluster_documents(texts, embeddings=embeddings))
    nmi = 100 * clustering_scores(tags[first], result.labels)["NMI"]
    return {"seconds": seconds, "clusters": len(result.names), "NMI": nmi}


def run():
    data, table = load_dataset("stackoverflow", n_samples=5000), {}
    vectors = SentenceEmbedder().transform(data.data)
    for n in (20_000, 200_000):
        row, memory = in_new_process(cluster, n, data.data, data.target, vectors)
        table[f"{n:,}"] = row | {"peak GB": memory}
    return pd.DataFrame(table).T.rename_axis("documents")
