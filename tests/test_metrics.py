from itertools import permutations

import numpy as np
import pytest

from infoclust import clustering_accuracy


@pytest.mark.parametrize("seed", range(5))
def test_accuracy_is_the_best_of_all_matchings(seed):
    rng = np.random.default_rng(seed)
    classes, clusters = rng.integers(3, size=30), rng.integers(5, size=30)
    best = max(np.mean(np.array(names)[clusters] == classes) for names in permutations(range(5)))
    assert clustering_accuracy(classes, clusters) == clustering_accuracy(clusters, classes) == best


@pytest.mark.parametrize(("classes", "clusters"), [([], []), ([0, 1], [0])])
def test_empty_or_unequal_labels_are_refused(classes, clusters):
    with pytest.raises(ValueError):
        clustering_accuracy(classes, clusters)
