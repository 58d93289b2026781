import itertools

import numpy as np
import pytest
from scipy.cluster.hierarchy import is_valid_linkage
from sklearn.metrics import adjusted_rand_score

from infoclust import cluster_documents
from infoclust.documents.tree import cut_groups, merge_tree
from infoclust.kl.information import cluster_joint, mutual_information


@pytest.mark.parametrize("seed", range(5))
def test_each_merger_loses_the_least_information(seed):
    rng = np.random.default_rng(seed)
    table, sizes = rng.dirichlet(np.full(12, 0.3), 7), rng.integers(1, 30, 7)
    joint, tree = table * sizes[:, None] / sizes.sum(), merge_tree(table, sizes)

    def kept(groups):
        return mutual_information(cluster_joint(joint, groups, 13))

    assert is_valid_linkage(tree) and tree[-1, 3] == 7
    for step in range(6):
        before, after = cut_groups(tree, 7 - step), cut_groups(tree, 6 - step)
        pairs = itertools.combinations(set(before), 2)
        assert kept(after) == pytest.approx(
            max(kept(np.where(before == s, t, before)) for s, t in pairs)
        )
        assert tree[step, 2] == pytest.approx(kept(np.arange(7)) - kept(after))


@pytest.mark.parametrize("method", [pytest.param("best", marks=pytest.mark.download), "kl", "fast"])
def test_a_cut_finds_the_subjects_above_the_clusters(method, messages):
    texts, subjects = messages
    fine = cluster_documents([*texts, None], 6, method)
    before, coarse = fine.labels.copy(), fine.cut(3)
    assert adjusted_rand_score(subjects, coarse.labels[:-1]) > 0.8 and coarse.labels[-1] == -1
    assert (
        coarse.sizes.tolist() == sorted(coarse.sizes, reverse=True) and len(set(coarse.names)) == 3
    )
    assert (coarse.predict([*texts, None]) == coarse.labels).all() and (fine.labels == before).all()
    for t, typical in enumerate(coarse.typical_documents):
        assert {coarse.labels[texts.index(text)] for text in typical} == {t}


def test_cuts_nest_and_keep_the_names_of_untouched_clusters(messages):
    fine = cluster_documents(messages[0], 6, "kl")
    assert fine.cut(6).names == fine.names and len(set(fine.cut(5).names) & set(fine.names)) == 4
    for k in range(1, 5):
        direct, in_steps = fine.cut(k), fine.cut(5).cut(k)
        assert (direct.labels == in_steps.labels).all() and np.allclose(direct.tree, in_steps.tree)
        assert direct.tree.shape == (k - 1, 4) and (k == 1 or is_valid_linkage(direct.tree))
    for k, message in ((7, "6 clusters into 7"), (0, "at least 1")):
        with pytest.raises(ValueError, match=message):
            fine.cut(k)
