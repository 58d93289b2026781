"""NMI of each method's one default configuration on whole corpora: the mean of three seeds.

This takes about two hours on two cores. Scores are cached in results/, so it can be resumed.
"""

import pandas as pd
from sklearn.feature_extraction.text import TfidfTransformer

from benchmarks.common import k_means, minilm_embeddings
from infoclust import (
    GenerativeClustering,
    KLClustering,
    QueryScorer,
    WordCounter,
    clustering_scores,
    load_dataset,
)

CORPORA = ("r2", "r5", "agnews", "stackoverflow")
SEEDS = (0, 1, 2)
CACHE = "results/bench/cache"


def generative(texts, k, seed, **settings):
    scorer = QueryScorer(cache_dir=CACHE, **settings)
    return GenerativeClustering(k, scorer=scorer, random_state=seed).fit(texts)


def baselines(texts, k):
    """Yield (method, seed, labels) for the methods that generative clustering is compared with."""
    counts = WordCounter().fit_transform(texts)
    features = {
        "MiniLM + k-means": minilm_embeddings(texts),
        "TF-IDF + k-means": TfidfTransformer(sublinear_tf=True).fit_transform(counts),
    }
    for seed in SEEDS:
        yield "KL clustering", seed, KLClustering(k, random_state=seed).fit_predict(counts)
        for method, rows in features.items():
            yield method, seed, k_means(rows, k, seed)


def run():
    records = []
    for name in CORPORA:
        data = load_dataset(name)
        texts, k = data.data, len(data.target_names)
        found = list(baselines(texts, k))
        for seed in SEEDS:
            found.append(("GC", seed, generative(texts, k, seed).labels_))
            approximate = generative(texts, k, seed, n_landmarks=2000)
            found.append(("GC, 2,000 landmarks", seed, approximate.labels_))
        for method, seed, labels in found:
            records.append((method, name, seed, clustering_scores(data.target, labels)["NMI"]))
    scores = pd.DataFrame(records, columns=["method", "corpus", "seed", "NMI"])
    table = 100 * scores.pivot_table("NMI", "method", "corpus")[list(CORPORA)]
    by_seed = 100 * scores.pivot_table("NMI", "method", "seed")
    return table.assign(mean=table.mean(axis=1), sd=by_seed.std(axis=1))
