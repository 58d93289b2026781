"""The linear model on usps against gemclus: whole fits, judged by gemini_objective and by ARI."""

import itertools
import warnings

import numpy as np
import pandas as pd
from gemclus.linear import LinearModel
from sklearn.metrics import adjusted_rand_score

from benchmarks.common import timed
from infoclust import GeminiClustering, gemini_objective, load_dataset
from infoclust.gemini.objectives import DIVERGENCES, MODES

TUNED = {"learning_rate": 0.01, "max_iter": 100}


def peer_settings(divergence, n_rows):
    """Return gemclus's defaults where they take under ten seconds, and a quicker setting always."""
    if divergence == "wasserstein":
        shorter = {"max_iter": 30} if n_rows <= 500 else {"max_iter": 10, "batch_size": 250}
        return {"tuned": TUNED | shorter}
    if divergence == "mmd" and n_rows > 500:
        return {"tuned": TUNED | {"max_iter": 30, "batch_size": 250}}
    return {"defaults": {}, "tuned": TUNED}


def measure(model, X, classes, divergence, mode):
    _, seconds = timed(model.fit, X)
    rows = X[:500] if divergence == "wasserstein" else X  # exact transport is slow
    value = gemini_objective(model.predict_proba(rows), divergence, mode, features=rows).item()
    return {"s": seconds, "objective": value, "ARI": adjusted_rand_score(classes, model.labels_)}


def compare(ours, theirs):
    return pd.Series(
        {
            "seconds": ours["s"],
            "speed ratio": theirs["s"] / ours["s"],
            "objective ratio": ours["objective"] / theirs["objective"],
            "ARI": ours["ARI"],
            "gemclus's ARI": theirs["ARI"],
        }
    )


def run():
    warnings.simplefilter("ignore", RuntimeWarning)  # gemclus divides by empty clusters
    table = {}
    for n, divergence, mode in itertools.product((500, 9298), DIVERGENCES, MODES):
        data = load_dataset("usps", n_samples=n)
        X, name = data.data - data.data.mean(0), f"{divergence}_{mode}"  # gemclus gains by centring
        task = X, data.target, divergence, mode

        def ours(task=task, **settings):
            return measure(
                GeminiClustering(10, divergence=task[2], mode=task[3], **settings), *task
            )

        def theirs(seeds, task=task, name=name, **settings):
            models = (LinearModel(10, name, random_state=s, **settings) for s in range(seeds))
            return pd.DataFrame(measure(model, *task) for model in models)

        ours(n_init=1, max_iter=2)  # imports
        single = pd.DataFrame(ours(n_init=1, random_state=seed) for seed in range(5)).mean()
        for peer, settings in peer_settings(divergence, n).items():
            is_slow = divergence == "wasserstein" or (n > 500 and peer == "defaults")
            runs = theirs(2 if is_slow else 10, **settings)
            table[n, name, peer, "one start"] = compare(single, runs.mean())
            if len(runs) == 10:
                best = runs.loc[runs["objective"].idxmax()].to_dict() | {"s": runs["s"].sum()}
                table[n, name, peer, "ten restarts"] = compare(ours(random_state=0), best)
            if name == "chi2_ovo" and peer == "defaults":
                plain = (ours(n_init=1, learning_rate=1, random_state=s) for s in range(5))
                row = compare(pd.DataFrame(plain).mean(), runs.mean())
                table[n, name, peer, "one start, learning_rate=1"] = row
        if n > 500 and divergence == "mmd":
            runs = theirs(1, **TUNED | {"max_iter": 3 if mode == "ova" else 50})
            table[n, name, "full batch", "one start"] = compare(single, runs.mean())
    names = ["rows", "objective", "gemclus", "starts"]
    return pd.DataFrame(table).T.rename_axis(names).astype(np.float64)
