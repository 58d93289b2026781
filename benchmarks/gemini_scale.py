"""Default fits of 256 columns and 10 clusters, each in a new process; memory includes the data."""

import pandas as pd
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from benchmarks.common import in_new_process, timed
from infoclust import GeminiClustering

SETTINGS = {
    "linear MMD": {},
    "linear MMD, one batch": {"batch_size": 100_000},
    "rbf MMD": {"kernel": "rbf"},
    "rbf MMD, kernel model": {"kernel": "rbf", "model": "kernel"},
    "Wasserstein": {"divergence": "wasserstein"},
}


def fit(n, settings):
    X, classes = make_blobs(n, 256, centers=10, cluster_std=20, random_state=0)
    model, seconds = timed(GeminiClustering(10, random_state=0, **settings).fit, X)
    return {
        "s": seconds,
        "epochs": model.n_iter_,
        "ARI": adjusted_rand_score(classes, model.labels_),
    }


def run():
    table = {}
    for name, settings in SETTINGS.items():
        for n in (10_000, 100_000):
            row, memory = in_new_process(fit, n, settings)
            table[name, n] = row | {"GB": memory}
    return pd.DataFrame(table).T
