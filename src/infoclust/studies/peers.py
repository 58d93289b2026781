"""Other packages' ways to cluster embeddings, each told the number of clusters."""

from importlib.util import find_spec
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

from infoclust._utils.types import Floats, Ints

PACKAGES = {"UMAP + k-means": "umap", "BERTopic": "bertopic", "EVoC": "evoc"}


def installed_peers() -> list[str]:
    """Return the names of the peers that can run here."""
    return [name for name, package in PACKAGES.items() if find_spec(package)]


def cluster_with_peer(name: str, texts: list[str], embeddings: Floats, k: int, seed: int) -> Ints:
    """Return a label for each text. The density methods may find fewer or more than `k` clusters.

    Their smallest cluster is their default, or half the mean size if that is less, so that `k`
    clusters are within their reach.
    """
    smallest = max(2, len(texts) // (2 * k))
    if name == "UMAP + k-means":
        points = umap(seed).fit_transform(embeddings)
        return np.asarray(KMeans(k, n_init=10, random_state=seed).fit_predict(points))
    if name == "EVoC":
        from evoc import EVoC

        model = EVoC(approx_n_clusters=k, min_samples=min(5, smallest), random_state=seed)
        return without_outliers(model.fit_predict(embeddings), embeddings)
    from bertopic import BERTopic

    model = BERTopic("multilingual", min_topic_size=min(10, smallest), umap_model=umap(seed))
    model.fit(texts, embeddings)
    model.reduce_topics(texts, k + (-1 in model.topics_))  # it counts the outliers as a topic
    return without_outliers(model.topics_, embeddings)


def umap(seed: int | None) -> Any:
    """Return UMAP with BERTopic's settings. A seed holds it to one core."""
    from umap import UMAP

    settings = {"n_neighbors": 15, "n_components": 5, "min_dist": 0.0, "metric": "cosine"}
    return UMAP(**settings, low_memory=False, random_state=seed, n_jobs=-1 if seed is None else 1)


def without_outliers(labels: Any, embeddings: Floats) -> Ints:
    """Put each outlier, labelled -1, into the cluster whose mean is nearest by cosine.

    >>> without_outliers([0, 1, -1], np.array([[1, 0], [0, 1], [0.1, 0.9]])).tolist()
    [0, 1, 1]
    """
    labels = np.asarray(labels)
    clusters = np.unique(labels[labels >= 0])
    if not clusters.size:
        return np.zeros(len(labels), dtype=int)
    means = normalize([embeddings[labels == t].mean(0) for t in clusters])
    nearest: Ints = clusters[(embeddings @ means.T).argmax(1)]
    nearest[labels >= 0] = labels[labels >= 0]
    return nearest
