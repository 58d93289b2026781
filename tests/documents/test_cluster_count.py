import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.preprocessing import normalize

from infoclust import cluster_documents, suggest_n_clusters
from infoclust._nn import sentence_models
from infoclust.documents.cluster_count import _levels
from infoclust.documents.count_scores import adjusted_rand, silhouette


def nested(n_groups, n_each, size, seed=0):
    """Return texts and embeddings of `n_groups` subjects that hold `n_each` finer ones."""
    rng, fine = np.random.default_rng(seed), np.arange(n_groups * n_each).repeat(size)
    centers = (
        rng.normal(0, 1.5, (n_groups, 64))[fine // n_each] + rng.normal(size=(len(fine), 64))[fine]
    )
    return [f"note n{row}" for row in range(len(fine))], centers + 0.8 * rng.normal(
        size=centers.shape
    )


@pytest.mark.parametrize("k", [2, 3, 6])
def test_words_alone_find_planted_subjects(k, planted, monkeypatch):
    monkeypatch.delattr(sentence_models, "_load")
    found = suggest_n_clusters(iter(planted(k, seed=k)), range(2, 9), method="fast")
    assert found.n_clusters == k and found.by_chance < 0.1 < found.agreement[k]
    assert list(found.agreement.index) == list(range(2, 9))
    assert [line.split()[0] for line in repr(found).splitlines() if "<" in line] == [str(k)]


def test_there_is_no_ceiling_near_fifty_and_the_seed_hardly_matters():
    texts, vectors = nested(105, 1, 10)
    found = [suggest_n_clusters(texts, None, seed, embeddings=vectors) for seed in range(3)]
    assert [each.n_clusters for each in found] == [105] * 3
    assert list(found[0].measures) == ["modularity", "stability", "silhouette"]


def test_subjects_within_subjects_give_two_levels():
    texts, vectors = nested(7, 5, 25)
    found = suggest_n_clusters(texts, embeddings=vectors)
    assert {7, 35} <= set(found.levels) and "also good" in repr(found)


def test_levels_are_good_and_far_apart():
    scores = pd.Series({2: 0.3, 5: 0.8, 10: 0.9, 20: 0.95, 30: 1.0, 200: 0.5})
    assert _levels(scores) == [30, 10]


@pytest.mark.parametrize("seed", range(5))
def test_the_silhouette_and_the_rand_index_are_those_of_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    labels = np.r_[rng.integers(4, size=60), 4]  # the last cluster has one row
    for other in (labels, labels % 2, rng.integers(7, size=61), 0 * labels):
        assert adjusted_rand(labels, other) == pytest.approx(adjusted_rand_score(labels, other))
    rows = normalize(rng.normal(size=(61, 5)) + np.eye(5)[labels])
    assert silhouette(rows, labels) == pytest.approx(
        silhouette_score(rows, labels, metric="cosine")
    )


@pytest.mark.parametrize("seed", range(3))
def test_it_says_when_there_is_nothing_to_find(seed, planted):
    texts, noise = planted(1, seed, n=200), np.random.default_rng(seed).normal(size=(200, 64))
    for options in ({"method": "kl"}, {"embeddings": noise}):
        with pytest.warns(UserWarning, match="is a guess"):
            suggest_n_clusters(texts, random_state=seed, **options)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", ["best", "fast"])
def test_the_number_is_optional(method, messages):
    result = cluster_documents([*messages[0], "", messages[0][0]], method=method)
    assert result.sizes.tolist() == [13, 12, 12] and result.suggestion.n_clusters == 3
    assert suggest_n_clusters(messages[0], method=method).agreement.equals(
        result.suggestion.agreement
    )


@pytest.mark.parametrize("candidates", [[], [1, 2], [6], [2.5]])
def test_bad_candidates_are_refused(documents, candidates):
    with pytest.raises(ValueError, match="candidate"):
        suggest_n_clusters(documents, candidates, method="kl")


@pytest.mark.parametrize("texts", [[], ["", " "], ["cat", "cat", "dog"], ["the", "and"]])
def test_too_little_text_is_refused(texts):
    with pytest.raises(ValueError, match=r"documents|words"):
        suggest_n_clusters(texts, method="kl")
