"""KLClustering against sib-clustering: the same counts, 10 restarts, every core, 3 seeds."""

import numpy as np
import pandas as pd
from scipy import sparse
from sib import SIB
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from benchmarks.common import timed
from infoclust import KLClustering, clustering_scores, load_dataset
from infoclust.kl.information import cluster_joint, mutual_information

SIZES = {
    "sib:eng_Latn": None,
    "reviews": None,
    "biomedical": 4000,
    "googlenews": 4000,
    "r5": 4000,
    "gnad": 2000,
    "clinc": None,
}


def measure(estimator, counts, classes):
    joint, k, runs = sparse.csr_array(normalize(counts, "l1")), len(set(classes)), []
    estimator(2, n_init=10, n_jobs=-1).fit(counts[:200])  # compiles, or starts the workers
    for seed in range(3):
        model, seconds = timed(estimator(k, n_init=10, n_jobs=-1, random_state=seed).fit, counts)
        information = mutual_information(cluster_joint(joint / joint.sum(), model.labels_, k))
        runs.append((seconds, information, 100 * clustering_scores(classes, model.labels_)["NMI"]))
    return np.mean(runs, axis=0)


def run():
    rows = {}
    for name, size in SIZES.items():
        data = load_dataset(name, n_samples=size)
        counts = CountVectorizer(max_features=10_000, stop_words="english").fit_transform(data.data)
        task = counts[has_words := counts.getnnz(axis=1) > 0], data.target[has_words]
        ours, theirs = measure(KLClustering, *task), measure(SIB, *task)
        rows[name] = {
            "documents": has_words.sum(),
            "clusters": len(set(task[1])),
            "seconds": ours[0],
            "speed ratio": theirs[0] / ours[0],
            "I(T;Y) above sIB's, %": 100 * (ours[1] / theirs[1] - 1),
            "NMI": ours[2],
            "sIB's NMI": theirs[2],
        }
    return pd.DataFrame(rows).T.rename_axis("corpus")
