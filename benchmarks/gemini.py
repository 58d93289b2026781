"""One start of the linear model on usps, against gemclus at equal quality.

gemclus has no stopping rule. At its tuned learning rate it gets twice the epochs, until its
objective is within 1% of ours or a run takes four times as long.
"""

import itertools
import warnings

import pandas as pd
from gemclus.linear import LinearModel
from sklearn.metrics import adjusted_rand_score

from benchmarks.common import timed
from infoclust import GeminiClustering, gemini_objective, load_dataset
from infoclust.gemini.objectives import DIVERGENCES, F_DIVERGENCES, MODES

SIZES = 500, 9298


def usps(n):
    data = load_dataset("usps", n_samples=n)
    return data.data - data.data.mean(0), data.target  # gemclus gains by centring


def measure(models, X, classes, divergence, mode):
    runs, rows = [], X[:500] if divergence == "wasserstein" else X  # exact transport is slow
    for model in models:
        seconds = timed(model.fit, X)[1]
        value = gemini_objective(model.predict_proba(rows), divergence, mode, features=rows).item()
        runs.append((seconds, value, 100 * adjusted_rand_score(classes, model.labels_)))
    return pd.DataFrame(runs, columns=["seconds", "objective", "ARI"]).mean()


def compare(ours, theirs):
    return {
        "seconds": ours["seconds"],
        "speed ratio": theirs["seconds"] / ours["seconds"],
        "objective ratio": ours["objective"] / theirs["objective"],
        "ARI": ours["ARI"],
        "gemclus's ARI": theirs["ARI"],
    }


def contest(X, classes, divergence, mode):
    task, is_quick = (X, classes, divergence, mode), divergence in F_DIVERGENCES
    seeds, epochs = range(3 if is_quick and len(X) <= 500 else 1), 25 if is_quick else 2
    settings = {"divergence": divergence, "mode": mode, "n_init": 1}
    ours = measure((GeminiClustering(10, random_state=s, **settings) for s in seeds), *task)
    tuned = {"learning_rate": 0.01}
    if not is_quick and len(X) > 500:  # its Gram or cost matrix of all rows is too slow
        tuned["batch_size"] = 250
    while True:
        name = f"{divergence}_{mode}"
        peers = (LinearModel(10, name, max_iter=epochs, random_state=s, **tuned) for s in seeds)
        row = compare(ours, measure(peers, *task))
        if row["objective ratio"] <= 1.01 or row["speed ratio"] >= 4:
            return row
        epochs *= 2


def run():
    warnings.simplefilter("ignore", RuntimeWarning)  # gemclus divides by empty clusters
    table = {}
    for n in SIZES:
        data = usps(n)
        GeminiClustering(2, divergence="wasserstein", n_init=1).fit(data[0][:50])  # imports
        for divergence, mode in itertools.product(DIVERGENCES, MODES):
            row = table[f"{n:,} rows, {divergence}, {mode}"] = contest(*data, divergence, mode)
            print(
                n, divergence, mode, f"{row['seconds']:.2f} s, {row['speed ratio']:.1f}", flush=True
            )
    return pd.DataFrame(table).T.rename_axis("task")
