"""The trees and the path of feature selection against gemclus's, with the same objective."""

import warnings

import pandas as pd
from gemclus.sparse import SparseLinearMMD, SparseMLPMMD
from gemclus.tree import Douglas, Kauri
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

from benchmarks.common import timed
from benchmarks.gemini import compare, usps
from infoclust import (
    DouglasTree,
    KauriTree,
    SparseGeminiClustering,
    celeux_one,
    gemini_objective,
    load_dataset,
)


def measure(model, fit, X, classes):
    """Score the hard clusters, by the one-vs-one MMD, whichever model made them."""
    seconds, labels = timed(fit, X)[1], model.predict(X)
    value = gemini_objective(pd.get_dummies(labels, dtype=float).to_numpy(copy=True), features=X)
    ari = 100 * adjusted_rand_score(classes, labels)
    return {"seconds": seconds, "objective": value.item(), "ARI": ari}


def trees(ours, theirs, data):
    return compare(measure(ours, ours.fit, *data), measure(theirs, theirs.fit, *data))


def paths(model, peer, data, **settings):
    k = data[1].max() + 1
    ours = SparseGeminiClustering(k, model=model, min_features=2, random_state=0)
    theirs = peer(k, ovo=True, random_state=0, **settings)
    row = compare(measure(ours, ours.fit, *data), measure(theirs, theirs.path, *data))
    return row | {"features": ours.get_support().sum(), "gemclus's": len(theirs.get_selection())}


def run():
    warnings.simplefilter("ignore", RuntimeWarning)  # gemclus divides by empty clusters
    wine, table = load_dataset("wine"), {}
    six = scale(wine.data[:, :6]), wine.target
    KauriTree(2).fit(six[0]), DouglasTree(2, max_iter=2).fit(six[0])  # compiles and imports
    for n in (500, 2000):
        models = KauriTree(10, max_leaves=20), Kauri(10, max_leaves=20)
        table[f"Kauri, {n:,} of usps"] = trees(*models, usps(n))
    for epochs in (100, 1000):
        peer = Douglas(3, gemini="mmd_ovo", max_iter=epochs, random_state=0)
        ours = DouglasTree(3, n_init=1, random_state=0)
        table[f"Douglas, wine; gemclus has {epochs:,} epochs"] = trees(ours, peer, six)
    for columns in (25, 100):
        data = celeux_one(300, columns - 5, random_state=0)
        table[f"linear path, {columns} columns"] = paths("linear", SparseLinearMMD, data, alpha=1)
        table[f"LassoNet path, {columns} columns"] = paths("mlp", SparseMLPMMD, data, alpha=1)
    table["linear path, 500 of usps"] = paths("linear", SparseLinearMMD, usps(500))
    return pd.DataFrame(table).T.rename_axis("task")
