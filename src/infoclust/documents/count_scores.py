"""Scores for each candidate number of clusters, computed without labels."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize

from infoclust._utils.arrays import number_by_size, sample_rows
from infoclust._utils.threads import ignoring, in_threads
from infoclust._utils.types import Floats, Ints, Sparse
from infoclust.consensus.agreement import reliability
from infoclust.documents.graph import Graph, WardStarts, cluster_means, nearest_mean
from infoclust.kl.clustering import KLClustering

_NEIGHBORS, _HALVES, _K_MEANS_STEPS = 14, 3, 2
_SPLITS = 3  # random splits of each document's words into two halves
_PAST_THE_PEAK = 0.6  # of the best score so far


def by_neighbors(blocks: list[Floats], candidates: list[int], seed: int) -> pd.DataFrame:
    """Score each candidate by modularity * sqrt(stability * silhouette).

    `blocks` are the embeddings and the LSA. The clusters are quick ones, from Ward's method and a
    few steps of k-means.
    """
    n, rng = len(blocks[0]), np.random.default_rng(seed)
    graph = Graph.of(blocks, min(int(0.9 * np.sqrt(n)), _NEIGHBORS))
    rows = graph.smoothed(graph.features)
    size = max(n // 2, *candidates)
    samples = [np.arange(n), *(sample_rows(n, size, rng) for _ in range(_HALVES))]
    whole, *halves = in_threads(partial(WardStarts, rows), samples)

    def measure(k: int) -> dict[str, float]:
        labels = whole.labels(k)
        for _ in range(_K_MEANS_STEPS):
            labels = number_by_size(nearest_mean(rows, cluster_means(rows, labels)))
        flows = graph.flows(labels)
        return {
            "modularity": np.trace(flows) - flows.sum(0) @ flows.sum(1),
            "stability": float(np.mean([adjusted_rand(labels, half.labels(k)) for half in halves])),
            "silhouette": silhouette(rows, labels),
        }

    found = dict(zip(candidates, in_threads(measure, candidates), strict=True))
    measures = pd.DataFrame(found, dtype=float).T.clip(lower=0)
    return measures.assign(score=measures.eval("modularity * (stability * silhouette) ** 0.5"))


def by_words(counts: Sparse, candidates: list[int], seed: int) -> pd.DataFrame:
    """Score each candidate by the reliability of KL clustering's clusters, over log(k) ** 0.75.

    Neighbours by words alone mostly share one word, so `by_neighbors` would count those words.
    The search stops once it is well past its peak, since more clusters take longer.
    """
    found = {}
    for k in candidates:
        with ignoring(ConvergenceWarning):
            labels = KLClustering(k, n_init=2, max_iter=10, random_state=seed).fit_predict(counts)
        kept = np.mean([reliability(counts, labels, seed + split) for split in range(_SPLITS)])
        found[k] = {"reliability": kept, "score": kept / np.log(k) ** 0.75}
        if k >= 50 and found[k]["score"] < _PAST_THE_PEAK * max(f["score"] for f in found.values()):
            break
    return pd.DataFrame(found, dtype=float).T


def by_answers(vectors: Floats, candidates: list[int], seed: int) -> pd.DataFrame:
    """Score each candidate by the silhouette of k-means on a language model's answers.

    Answers such as "negative" and "positive" lie along one line. `by_neighbors` would cut it into
    many pieces, since each piece holds its own neighbours.
    """
    rows = normalize(vectors - vectors.mean(0))
    with ignoring(ConvergenceWarning):
        found = {k: KMeans(k, n_init=3, random_state=seed).fit_predict(rows) for k in candidates}
    scores = pd.Series({k: silhouette(rows, number_by_size(labels)) for k, labels in found.items()})
    return pd.DataFrame({"silhouette": scores, "score": scores.clip(lower=0)})


def adjusted_rand(first: Ints, second: Ints) -> float:
    """Return the adjusted Rand index. It skips scikit-learn's input checks, which dominate here."""
    together, in_first, in_second, pairs = (
        np.square(np.bincount(labels), dtype=float).sum() - len(labels)
        for labels in (first * (second.max() + 1) + second, first, second, 0 * first)
    )
    by_chance, most = in_first * in_second / pairs, (in_first + in_second) / 2
    return float((together - by_chance) / (most - by_chance)) if most > by_chance else 1.0


def silhouette(rows: Floats, labels: Ints) -> float:
    """Return the mean silhouette under the cosine distance, from the clusters' means alone."""
    distances, own = 1 - rows @ cluster_means(rows, labels).T, (np.arange(len(rows)), labels)
    sizes = np.bincount(labels)[labels]
    inside = distances[own] * sizes / np.maximum(sizes - 1, 1)
    distances[own] = 2
    outside = distances.min(1)
    return float(np.mean((sizes > 1) * (outside - inside) / np.maximum(inside, outside).clip(1e-9)))
