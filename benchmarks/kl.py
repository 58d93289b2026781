"""KLClustering against sib-clustering: the same counts, 10 restarts, every core, 5 seeds."""

import os
import tempfile
from unittest.mock import patch

import numpy as np
import pandas as pd
from joblib.externals.loky import get_reusable_executor
from scipy import sparse
from sib import SIB
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from benchmarks.common import in_new_process, timed
from infoclust import KLClustering, clustering_scores, load_dataset
from infoclust.kl.information import cluster_joint, mutual_information

ESTIMATORS = {"infoclust": KLClustering, "sib": SIB}


def fit(method, counts, k, seed):
    return timed(ESTIMATORS[method](k, n_init=10, n_jobs=-1, random_state=seed).fit, counts)


def first_call(method, counts, k):
    seconds = fit(method, counts, k, 0)[1]
    get_reusable_executor().shutdown()  # sib's workers would keep this process alive
    return seconds


def run():
    rows = {}
    for name in ("20newsgroups", "stackoverflow"):
        data = load_dataset(name)
        k = len(data.target_names)
        counts = CountVectorizer(max_features=10_000, stop_words="english").fit_transform(data.data)
        joint = sparse.csr_array(normalize(counts, "l1"))
        joint /= joint.sum()
        row = rows[name] = {}
        with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, NUMBA_CACHE_DIR=empty):
            row["infoclust: first call ever, s"] = in_new_process(
                first_call, "infoclust", counts, k
            )[0]
        for method in ESTIMATORS:
            fit(method, counts, k, 0)  # compiles, or starts the workers
            row[f"{method}: first call in a process, s"] = in_new_process(
                first_call, method, counts, k
            )[0]
            models, seconds = zip(*(fit(method, counts, k, s) for s in range(5)), strict=True)
            labels = [model.labels_ for model in models]
            row[f"{method}: s"] = np.median(seconds)
            row[f"{method}: I(T;Y)"] = np.mean(
                [mutual_information(cluster_joint(joint, found, k)) for found in labels]
            )
            row[f"{method}: NMI"] = np.mean(
                [100 * clustering_scores(data.target, found)["NMI"] for found in labels]
            )
        row["speed ratio"] = row["sib: s"] / row["infoclust: s"]
        row["I(T;Y) above sib, %"] = 100 * (row["infoclust: I(T;Y)"] / row["sib: I(T;Y)"] - 1)
    return pd.DataFrame(rows)
