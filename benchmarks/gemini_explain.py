"""Kauri and the selection path against gemclus's, with the same objective and limits."""

import warnings

import pandas as pd
from gemclus.sparse import SparseLinearMMD, SparseMLPMMD
from gemclus.tree import Kauri
from sklearn.metrics import adjusted_rand_score

from benchmarks.common import timed
from benchmarks.gemini import compare
from infoclust import KauriTree, SparseGeminiClustering, celeux_one, gemini_objective, load_dataset


def usps(n):
    data = load_dataset("usps", n_samples=n)
    return data.data - data.data.mean(0), data.target


def tree(model, X, classes):
    _, seconds = timed(model.fit, X)
    ari = adjusted_rand_score(classes, model.labels_)
    return {"s": seconds, "objective": model.score(X), "ARI": ari}


def path(model, follow, X, classes):
    _, seconds = timed(follow, X)
    probs = model.predict_proba(X)
    value = gemini_objective(probs, features=X).item()
    return {"s": seconds, "objective": value, "ARI": adjusted_rand_score(classes, probs.argmax(1))}


def run():
    warnings.simplefilter("ignore", RuntimeWarning)  # gemclus divides by empty clusters
    table = {}
    KauriTree(2).fit(usps(20)[0])  # compiles
    for n in (500, 3000, 9298):
        ours = tree(KauriTree(10, max_leaves=20), *usps(n))
        table["Kauri", f"usps, {n}"] = compare(ours, tree(Kauri(10, max_leaves=20), *usps(n)))

    tasks = {
        "celeux_one, 300 x 25": (celeux_one(300, 20, random_state=0), {"alpha": 1}),
        "celeux_one, 300 x 100": (celeux_one(300, 95, random_state=0), {"alpha": 1}),
        "usps, 500": (usps(500), {}),
        "usps, 9298": (usps(9298), {"batch_size": 250, "max_iter": 10, "learning_rate": 0.01}),
    }
    for name, ((X, classes), settings) in tasks.items():
        for model, peer in (("linear", SparseLinearMMD), ("mlp", SparseMLPMMD)):
            if model == "mlp" and name.startswith("usps"):
                continue
            k = classes.max() + 1
            ours = SparseGeminiClustering(k, model=model, min_features=2, random_state=0)
            theirs = peer(k, ovo=True, random_state=0, **settings)
            row = compare(path(ours, ours.fit, X, classes), path(theirs, theirs.path, X, classes))
            row["features"] = ours.get_support().sum()
            row["gemclus features"] = len(theirs.get_selection())
            table[f"{model} path", name] = row
    return pd.DataFrame(table).T
