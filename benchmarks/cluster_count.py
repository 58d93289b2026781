"""suggest_n_clusters against the true number of classes, on whole corpora and random subsets."""

import numpy as np
import pandas as pd

from infoclust import load_dataset, suggest_n_clusters

CORPORA = ("reuters8", "r2", "r5", "agnews", "20newsgroups", "switchboard", "stackoverflow")
SUBSETS = (3, 5, 10)


def run():
    rng, rows = np.random.default_rng(1), {}
    for name in (*CORPORA, "banking77"):
        data = load_dataset(name)
        total = len(data.target_names)
        for k in (total, *(size for size in SUBSETS if size < total)):
            members = np.flatnonzero(np.isin(data.target, rng.permutation(total)[:k]))
            found = suggest_n_clusters([data.data[row] for row in members]).n_clusters
            rows[name, k] = {"suggested": found, "factor": max(found / k, k / found)}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["corpus", "classes"])
