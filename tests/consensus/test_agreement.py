import itertools
from collections import Counter

import numpy as np
import pytest
from scipy import sparse

from infoclust._utils.arrays import UNASSIGNED, rename
from infoclust.consensus.agreement import (
    align,
    majority,
    pseudo_labels,
    reliability,
    trusted,
)


@pytest.mark.parametrize("seed", range(10))
def test_no_pairing_agrees_more(seed):
    labels, reference = np.random.default_rng(seed).integers(UNASSIGNED, 4, (2, 60))

    def agreed(partners):
        return np.sum((rename(labels, partners) == reference) & (reference != UNASSIGNED))

    best = max(agreed(np.array(p)) for p in itertools.permutations(range(4)))
    partners = align(labels, reference)
    assert agreed(partners) == best and sorted(partners) == [0, 1, 2, 3]


def test_a_spare_cluster_has_no_partner():
    assert align(np.array([0, 0, 1, 2, 2]), np.array([1, 1, 1, 0, 0])).tolist() == [
        1,
        UNASSIGNED,
        0,
    ]


@pytest.mark.parametrize("n_views", range(1, 6))
def test_majority(n_views):
    aligned = np.random.default_rng(0).integers(UNASSIGNED, 3, (n_views, 300))
    for votes, found in zip(aligned.T, majority(aligned), strict=True):
        ((label, count),) = Counter(votes).most_common(1)
        assert found == (label if count > n_views / 2 else UNASSIGNED)


def test_a_disputed_cluster_comes_from_the_view_that_found_a_subject():
    topic = np.repeat([0, 1, 2], [40, 30, 20])
    counts = sparse.csr_array(np.eye(3)[topic])
    muddled = np.minimum(topic, 1)  # it merges two subjects, and splits the other
    muddled[:10] = 2
    for lead in (muddled, topic):
        targets, rescued = pseudo_labels(counts, np.array([muddled, topic]), lead)
        assert rescued.tolist() == [False, False, True]
        assert (targets[:10] == UNASSIGNED).all() and (targets[10:] == topic[10:]).all()


def test_reliability_tells_subjects_from_arbitrary_clusters():
    rng, topic = np.random.default_rng(0), np.arange(1200) % 3
    counts = rng.poisson(0.02 + 0.3 * (np.arange(150) % 3 == topic[:, None]))
    tag = rng.integers(3, size=1200)  # one repeated word, such as the name of a news agency
    counts = sparse.csr_array(np.hstack([counts, 5 * np.eye(3)[tag]]))
    views = topic, np.minimum(topic, 1), tag, rng.integers(3, size=1200)
    true, merged, by_tag, _ = values = [reliability(counts, labels, 0) for labels in views]
    assert 0.9 < true <= np.log(3) and 0.5 < merged < 0.75 and by_tag < 0.2
    assert trusted(np.array(values), 0.8, 1200).tolist() == [True, False, False, False]


def test_a_few_documents_cannot_condemn_a_view():
    assert trusted(np.array([0.5, 0.1]), 0.8, 20).all()
