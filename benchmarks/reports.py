"""From a CSV file to a labelled file and a page, against BERTopic. Each runs in a new process.

Neither is told the number of clusters. BERTopic has its defaults, and draws only a bar chart of
its topics' words. Its outliers join the nearest cluster before they are scored.
"""

import tempfile
from pathlib import Path

import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score

from benchmarks.commands import seconds
from benchmarks.corpora import sample

TASKS = [("stackoverflow", 500), ("stackoverflow", 10_000), ("agnews", 2000), ("r5", 500)]
BERTOPIC = """
import pandas as pd
from bertopic import BERTopic
from sentence_transformers import SentenceTransformer
from infoclust.studies.peers import without_outliers

table = pd.read_csv("in.csv")
texts = table["text"].tolist()
embeddings = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2").encode(texts)
model = BERTopic().fit(texts, embeddings)
table.assign(cluster=without_outliers(model.topics_, embeddings)).to_csv("out.csv")
model.visualize_barchart().write_html("page.html")
"""
OURS = ["infoclust", "cluster", "in.csv", "-o", "out.csv", "--report", "page.html"]
FAST = [*OURS, "--method", "fast"]
THEIRS = ["python", "-c", BERTOPIC]


def measure(command, texts, classes):
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame({"text": texts}).to_csv(Path(folder, "in.csv"), index_label="id")
        taken = seconds(*command, cwd=folder)
        labels = pd.read_csv(Path(folder, "out.csv"))["cluster"]
    return taken, 100 * adjusted_mutual_info_score(classes, labels)


def run():
    rows = {}
    for command in (OURS, FAST, THEIRS):  # fills their caches of compiled code
        measure(command, *sample("biomedical", 300))
    for task, size in TASKS:
        data = sample(task, size)
        ours, theirs = measure(OURS, *data), measure(THEIRS, *data)
        by_words = measure(FAST, *data)
        rows[f"{size:,} of {task}"] = {
            "seconds": ours[0],
            "speed ratio": theirs[0] / ours[0],
            "AMI": ours[1],
            "BERTopic's AMI": theirs[1],
            "fast: speed ratio": theirs[0] / by_words[0],
            "fast: AMI": by_words[1],
        }
    return pd.DataFrame(rows).T.rename_axis("texts")
