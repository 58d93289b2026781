"""A question on a large corpus: the student against asking about every document.

These corpora are small enough to be read whole, so the first sample is cut to 600 texts.
"""

import re
import warnings
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pandas as pd
from sklearn.metrics import normalized_mutual_info_score as nmi

from benchmarks.corpora import sample
from infoclust import cluster_documents
from infoclust.documents.questions import clustering, recipe

TASKS = {  # the question, the number of texts, and the size of the first sample
    "reviews:sentiment": ("What is the sentiment of this text?", 2000, 600),
    "stackoverflow": ("Which technology is the question about?", 2000, 600),
}


def measure(task, cache):
    question, size, first = TASKS[task]
    texts, classes = sample(task, size)

    def cluster():
        return cluster_documents(texts, len(set(classes)), by=question, cache_dir=cache)

    with patch.object(clustering, "SAMPLE", first), patch.object(recipe, "EXACT_UP_TO", first):
        result = cluster()
    n_read = re.search(r"answered for ([\d,]+)", " ".join(result.notes))[1].replace(",", "")
    with patch.object(recipe, "EXACT_UP_TO", size):
        exact = cluster()
    return {
        "texts": size,
        "read by the model": int(n_read),
        "NMI with the student": 100 * nmi(classes, result.labels),
        "NMI without": 100 * nmi(classes, exact.labels),
    }


def run():
    with TemporaryDirectory() as cache, warnings.catch_warnings(action="ignore"):
        return pd.DataFrame({task: measure(task, cache) for task in TASKS}).T.rename_axis("task")
