"""cluster_documents beside k-means, UMAP + k-means, BERTopic and EVoC, in per cent and seconds.

With the true number of clusters the score is NMI, and without it AMI. The peers get the embeddings
of the model that cluster_documents chooses, and their outliers join the nearest cluster. Seconds
are from embeddings to named clusters, the number not given, once everything has been compiled.
"""

import json
from pathlib import Path

import pandas as pd
from bertopic import BERTopic
from evoc import EVoC
from sklearn.metrics import adjusted_mutual_info_score, normalized_mutual_info_score

from benchmarks.common import k_means, timed
from benchmarks.corpora import sample
from infoclust import SentenceEmbedder, cluster_documents
from infoclust.studies.peers import umap, without_outliers
from infoclust.text.embedders import choose_embedder

OUT = Path("results/bench")
GROUPS = {
    "English": [
        *["dbpedia", "biomedical", "googlenews", "clinc", "clinc:domain", "sib:eng_Latn"],
        *["reviews", "agnews", "stackoverflow", "reuters8", "20newsgroups", "banking77"],
    ],
    "other languages": [
        *["gnad", "sib:deu_Latn", "sib:rus_Cyrl", "sib:zho_Hans", "sib:hin_Deva", "sib:jpn_Jpan"],
        *["sib:arb_Arab", "sib:eng_Latn+deu_Latn+spa_Latn"],
    ],
    "Reuters": ["r2", "r5"],
    "not tuned on": ["switchboard", "syn:topic", "sib:spa_Latn"],
}


def bertopic(texts, embeddings):
    """Run it at its defaults, without a seed."""
    return BERTopic(umap_model=umap(None), language="multilingual").fit(texts, embeddings)


def measure(task, names):
    texts, classes = sample(task)
    k, cache = len(set(classes)), OUT / "cache"
    model = choose_embedder(None, texts).model
    embeddings = SentenceEmbedder(model, cache_dir=cache).transform(texts)
    peer, peer_seconds = timed(bertopic, texts, embeddings)
    seconds = timed(lambda: cluster_documents(texts, embeddings=embeddings))[1]
    evoc, evoc_seconds = timed(EVoC(random_state=0).fit_predict, embeddings)
    ours = cluster_documents(texts, cache_dir=cache)
    with_k = {
        "best": cluster_documents(texts, k, cache_dir=cache).labels,
        "k-means": k_means(embeddings, k, 0),
        "UMAP + k-means": k_means(peer.umap_model.embedding_, k, 0),
    }
    without_k = {
        "best": ours.labels,
        "BERTopic": without_outliers(peer.topics_, embeddings),
        "EVoC": without_outliers(evoc, embeddings),
    }
    names[task] = {"best": ours.names, "BERTopic": list(peer.topic_labels_.values())}
    row = {"classes": k}
    row |= {f"NMI {n}": 100 * normalized_mutual_info_score(classes, t) for n, t in with_k.items()}
    for name, labels in without_k.items():
        found = labels.max() + 1
        row[f"AMI {name}"] = 100 * adjusted_mutual_info_score(classes, labels)
        row[f"K {name}"], row[f"within 2x {name}"] = found, float(k / 2 <= found <= 2 * k)
    row |= {"s best": seconds, "s BERTopic": peer_seconds, "s EVoC": evoc_seconds}
    print(task, {name: round(float(value), 1) for name, value in row.items()}, flush=True)
    return row


def run():
    measure("sib:eng_Latn", names := {})  # compiles
    tables = {
        group: pd.DataFrame({task: measure(task, names) for task in tasks}).T
        for group, tasks in GROUPS.items()
    }
    (OUT / "topics_names.json").write_text(json.dumps(names, ensure_ascii=False), "utf-8")
    return pd.concat({g: pd.concat([t, t.mean().to_frame("mean").T]) for g, t in tables.items()})
