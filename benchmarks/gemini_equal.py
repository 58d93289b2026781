"""The closest contests, at equal quality: the f-divergences on 500 rows of usps, five seeds.

gemclus, at the tuned learning rate, gets twice the epochs until it comes within 1% of the
objective of one start of `GeminiClustering`, or has had 1,600.
"""

import itertools
import warnings

import pandas as pd
from gemclus.linear import LinearModel

from benchmarks.gemini import compare, measure
from infoclust import GeminiClustering, load_dataset
from infoclust.gemini.objectives import F_DIVERGENCES, MODES


def mean(models, *task):
    return pd.DataFrame(measure(model, *task) for model in models).mean()


def run():
    warnings.simplefilter("ignore", RuntimeWarning)  # gemclus divides by empty clusters
    data, table = load_dataset("usps", n_samples=500), {}
    X = data.data - data.data.mean(0)
    GeminiClustering(10).fit(X)  # imports
    for divergence, mode in itertools.product(F_DIVERGENCES, MODES):
        task, name = (X, data.target, divergence, mode), f"{divergence}_{mode}"
        settings = {"divergence": divergence, "mode": mode, "n_init": 1}
        ours = mean((GeminiClustering(10, random_state=s, **settings) for s in range(5)), *task)
        for epochs in (50, 100, 200, 400, 800, 1600):
            peers = (
                LinearModel(10, name, max_iter=epochs, learning_rate=0.01, random_state=s)
                for s in range(5)
            )
            if (theirs := mean(peers, *task))["objective"] >= 0.99 * ours["objective"]:
                break
        table[name] = {"gemclus's epochs": epochs} | compare(ours, theirs).to_dict()
    return pd.DataFrame(table).T.rename_axis("objective")
