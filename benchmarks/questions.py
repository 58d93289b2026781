"""Clustering by a question, reworded, and without the number of clusters; 200 texts a task."""

import warnings
from tempfile import TemporaryDirectory

from sklearn.metrics import adjusted_mutual_info_score as ami

from benchmarks.common import timed, with_mean
from benchmarks.corpora import sample
from infoclust import cluster_documents

N_TEXTS = 200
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


def measure(task, cache):
    texts, classes = sample(task, N_TEXTS)
    k, (question, reworded) = len(set(classes)), QUESTIONS[task]

    def cluster(by, n_clusters):
        return cluster_documents(texts, n_clusters, by=by, cache_dir=cache)

    given, seconds = timed(cluster, question, k)
    chosen = cluster(question, "auto")
    return {
        "classes": k,
        "AMI": 100 * ami(classes, given.labels),
        "AMI, reworded": 100 * ami(classes, cluster(reworded, k).labels),
        "AMI, auto": 100 * ami(classes, chosen.labels),
        "clusters, auto": len(chosen.names),
        "seconds": seconds,
    }


def run():
    with TemporaryDirectory() as cache, warnings.catch_warnings(action="ignore"):
        cluster_documents(["Good.", "Bad."], 1, by="Is it good?")  # loads the model
        rows = {task: measure(task, cache) for task in QUESTIONS}
    return with_mean(rows, "mean").rename_axis("task")
