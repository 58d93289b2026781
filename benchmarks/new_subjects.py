"""The documents that result.assign flags, in per cent: of new subjects, and of old ones.

Two thirds of a sample are clustered, without every fifth class, into as many clusters as they have
classes. The last third is assigned: in one call, in calls of 100, and one document at a time.
"old only" is one call without the new subjects. "themes" is the share of the classes left out that
make up most of one of result.new_themes. "words" is the method "fast", in one call.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import with_mean
from benchmarks.corpora import sample
from infoclust import cluster_documents

CACHE = Path("results/bench/cache")
GROUPS = {
    "tuned on": [
        *["banking77", "dbpedia", "stackoverflow", "20newsgroups", "clinc", "clinc:domain"],
        *["biomedical", "googlenews", "agnews", "reuters8", "sib:eng_Latn"],
    ],
    "not tuned on": ["gnad", "syn:topic", "sib:deu_Latn"],
}


def measure(task):
    texts, classes = sample(task)
    texts, vectors = (
        np.array(texts, dtype=object),
        cluster_documents(texts, 1, cache_dir=CACHE).points(),
    )
    classes = np.unique(classes, return_inverse=True)[1]
    is_new, (early, late) = classes % 5 == 0, np.split(np.arange(len(texts)), [2 * len(texts) // 3])
    fitted = early[~is_new[early]]
    k = len(set(classes[fitted]))
    result = cluster_documents(texts[fitted], k, embeddings=vectors[fitted])
    late = late[result.predict(texts[late], embeddings=vectors[late]) >= 0]  # not the blanks

    def flagged(rows, size):
        calls = np.array_split(rows, max(1, len(rows) // size))
        found = pd.concat(result.assign(texts[some], embeddings=vectors[some]) for some in calls)
        return found["cluster"].to_numpy() < 0

    by_words = cluster_documents(texts[fitted], k, "fast").assign(texts[late])
    flags = {
        "one call": flagged(late, len(late)),
        "by 100": flagged(late, 100),
        "singly": flagged(late, 1),
        "words": by_words["cluster"].to_numpy() < 0,
    }
    row = {}
    for name, flag in flags.items():
        row[f"new, {name}"], row[f"old, {name}"] = (flag[is_new[late] == x].mean() for x in (1, 0))
    row["old only"] = flagged(late[~is_new[late]], len(late)).mean()

    themes = result.new_themes(texts[late], embeddings=vectors[late])
    shares = pd.crosstab(themes.labels, classes[late[flags["one call"]]], normalize="index")
    found = shares.columns[(shares > 0.5).any()]
    row["themes"] = np.isin(np.unique(classes[is_new]), found).mean()
    return {name: 100 * share for name, share in row.items()}


def run():
    rows = {group: {task: measure(task) for task in tasks} for group, tasks in GROUPS.items()}
    return pd.concat(with_mean(own, f"mean, {group}") for group, own in rows.items())
