"""Default fits of 256 columns and 10 clusters, each in a new process; memory includes the data."""

import pandas as pd
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from benchmarks.common import in_new_process, timed
from infoclust import DouglasTree, GeminiClustering, KauriTree, SparseGeminiClustering

MODELS = {
    "linear MMD": GeminiClustering(),
    "linear MMD, one batch": GeminiClustering(batch_size=50_000),
    "rbf MMD": GeminiClustering(kernel="rbf"),
    "rbf MMD, kernel model": GeminiClustering(kernel="rbf", model="kernel"),
    "Wasserstein": GeminiClustering(divergence="wasserstein"),
    "feature selection": SparseGeminiClustering(),
    "Kauri, 20 leaves": KauriTree(max_leaves=20),
    "Douglas, 8 columns": DouglasTree(),
}


def fit(n, model):
    columns, spread = (8, 2) if isinstance(model, DouglasTree) else (256, 20)
    X, classes = make_blobs(n, columns, centers=10, cluster_std=spread, random_state=0)
    _, seconds = timed(model.set_params(n_clusters=10, random_state=0).fit, X)
    return {"s": seconds, "ARI": 100 * adjusted_rand_score(classes, model.labels_)}


def run():
    table = {}
    KauriTree(2).fit([[0], [1]])  # fills the cache of compiled code
    for name, model in MODELS.items():
        (few, _), (many, memory) = (in_new_process(fit, n, model) for n in (5000, 50_000))
        table[name] = {
            "5,000 rows: seconds": few["s"],
            "50,000 rows: seconds": many["s"],
            "growth": many["s"] / few["s"],
            "peak GB": memory,
            "ARI": many["ARI"],
        }
    return pd.DataFrame(table).T.rename_axis("setting")
