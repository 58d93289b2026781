"""cluster_documents beside BERTopic and EVoC, when none is told the number of clusters.

The peers get the embeddings of the model that cluster_documents chooses, and their outliers join
the nearest cluster. Times are from embeddings to clusters, once everything has been compiled.
"""

from pathlib import Path

import pandas as pd
from bertopic import BERTopic
from evoc import EVoC
from sklearn.metrics import adjusted_mutual_info_score

from benchmarks.common import timed, with_mean
from benchmarks.corpora import sample
from infoclust import SentenceEmbedder, cluster_documents
from infoclust.studies.peers import umap, without_outliers
from infoclust.text.embedders import choose_embedder

CACHE = Path("results/bench/cache")
GROUPS = {
    "English": [
        *["dbpedia", "biomedical", "googlenews", "clinc", "clinc:domain", "sib:eng_Latn"],
        *["reviews", "agnews", "stackoverflow", "reuters8", "20newsgroups", "banking77"],
        *["r2", "r5"],
    ],
    "other languages": [
        *["gnad", "sib:deu_Latn", "sib:rus_Cyrl", "sib:zho_Hans", "sib:hin_Deva", "sib:jpn_Jpan"],
        *["sib:arb_Arab", "sib:eng_Latn+deu_Latn+spa_Latn"],
    ],
    "not tuned on": ["switchboard", "syn:topic", "sib:spa_Latn"],
}


def bertopic(texts, embeddings):
    """Run it at its defaults, without a seed."""
    return BERTopic(umap_model=umap(None), language="multilingual").fit(texts, embeddings)


def measure(task):
    texts, classes = sample(task)
    model = choose_embedder(None, texts).model
    embeddings = SentenceEmbedder(model, cache_dir=CACHE).transform(texts)
    peer, peer_seconds = timed(bertopic, texts, embeddings)
    ours, seconds = timed(lambda: cluster_documents(texts, embeddings=embeddings))
    evoc, evoc_seconds = timed(EVoC(random_state=0).fit_predict, embeddings)
    found = {
        "here": ours.labels,
        "BERTopic": without_outliers(peer.topics_, embeddings),
        "EVoC": without_outliers(evoc, embeddings),
    }
    row = {f"AMI: {n}": 100 * adjusted_mutual_info_score(classes, t) for n, t in found.items()}
    row["classes"] = len(set(classes))
    row |= {f"clusters: {name}": labels.max() + 1 for name, labels in found.items()}
    row |= {"seconds": seconds, "ratio: BERTopic": peer_seconds / seconds}
    return row | {"ratio: EVoC": evoc_seconds / seconds}


def run():
    measure("sib:eng_Latn")  # compiles
    rows = {group: {task: measure(task) for task in tasks} for group, tasks in GROUPS.items()}
    tables = (with_mean(own, f"mean, {group}") for group, own in rows.items())
    return pd.concat(tables).rename_axis("corpus")
