import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from sklearn.preprocessing import normalize

from infoclust.report.content import Cluster, Content


@pytest.fixture(scope="session")
def content():
    """Return a function that makes up `n` documents in `k` clusters, and some unassigned ones."""

    def make(n=600, k=20, unassigned=0, **changes):
        rng = np.random.default_rng(0)
        labels, centers = np.r_[np.arange(n) % k, [-1] * unassigned], rng.normal(size=(k, 16))
        labels = labels.astype(int)
        fields = {
            "title": "Requests",
            "clusters": [
                Cluster(f"subject {t}, and more words", [f"word{t}"], [f"example {t}"])
                for t in range(k)
            ],
            "labels": labels,
            "confidence": rng.random(len(labels)),
            "tree": linkage(centers, "ward") if k > 1 else np.empty((0, 4)),
            "texts": [f"Request r{row}x on topic{t}." for row, t in enumerate(labels)],
            "points": normalize(centers[labels] + 0.3 * rng.normal(size=(len(labels), 16))),
        }
        return Content(**fields | changes)

    return make
