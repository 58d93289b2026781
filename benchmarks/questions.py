"""Clustering by a question, on 400 texts of each task: NMI in per cent, and seconds.

The number of classes is given, except under "auto", where the score is AMI.
"""

import warnings
from tempfile import TemporaryDirectory

import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score, normalized_mutual_info_score

from benchmarks.common import k_means, timed
from benchmarks.corpora import sample
from infoclust import SentenceEmbedder, cluster_documents

N_TEXTS = 400
QUESTIONS = {  # each task's question, and the same in other words
    "reviews:sentiment": ("What is the sentiment of this text?", "Is the customer pleased?"),
    "reviews": ("What kind of thing is being reviewed?", "What is the person writing about?"),
    "emotion": ("What emotion does the writer express?", "How is this person feeling?"),
    "trec": ("What kind of thing would the answer be?", "What type of information is asked for?"),
    "syn:language": ("What language is this text written in?", "Which language is used here?"),
    "syn:style": (
        "What is the writing style or genre of this text?",
        "What form of writing is it?",
    ),
    "syn:topic": ("What is the topic of this text?", "What does it talk about?"),
}


def measure(task, column, cache):
    texts, classes = sample(task, N_TEXTS)
    k, question = len(set(classes)), QUESTIONS[task][column == "reworded"]
    if column == "MiniLM + k-means":
        labels = k_means(SentenceEmbedder().transform(texts), k, 0)
        return {column: 100 * normalized_mutual_info_score(classes, labels)}
    options = {"by": question, "model": "google/flan-t5-small" if column == "small" else None}
    cluster_documents(["Good.", "Bad."], 1, **options)  # loads the model
    result, seconds = timed(lambda: cluster_documents(texts, k, **options, cache_dir=cache))
    print(task, column, result.names, [note[:50] for note in result.notes], flush=True)
    row = {column: 100 * normalized_mutual_info_score(classes, result.labels)}
    if column == "default":
        chosen = cluster_documents(texts, **options, cache_dir=cache)
        row["auto"] = 100 * adjusted_mutual_info_score(classes, chosen.labels)
        row |= {"K chosen": len(chosen.names), "classes": k, "seconds": seconds}
    return row


def run():
    rows = {task: {} for task in QUESTIONS}
    with TemporaryDirectory() as cache, warnings.catch_warnings(action="ignore"):
        for column in ("default", "reworded", "small", "MiniLM + k-means"):
            for task, row in rows.items():
                row |= measure(task, column, cache)
    table = pd.DataFrame(rows).T
    return pd.concat([table, table.mean().to_frame("mean").T])
