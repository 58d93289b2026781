"""Default GenerativeClustering(2).fit on all of r2, against all-MiniLM-L6-v2 plus k-means.

Each runs in a new process with nothing cached but the model files. Imports and loading count.
"""

import pandas as pd

from benchmarks.common import in_new_process, k_means, minilm_embeddings, timed
from infoclust import GenerativeClustering, clustering_scores, load_dataset


def generative(texts):
    return GenerativeClustering(2, random_state=0).fit_predict(texts)


def minilm(texts):
    return k_means(minilm_embeddings(texts), 2, 0)


def run():
    data = load_dataset("r2")
    rows = {}
    for method in (minilm, generative):
        (labels, seconds), memory = in_new_process(timed, method, data.data)
        nmi = 100 * clustering_scores(data.target, labels)["NMI"]
        rows[method.__name__] = {"seconds": seconds, "peak GB": memory, "NMI": nmi}
    table = pd.DataFrame(rows).T
    return table.assign(**{"time ratio": table["seconds"] / rows["minilm"]["seconds"]})
