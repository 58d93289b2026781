import pickle

import numpy as np
import pytest

from infoclust import cluster_documents, suggest_n_clusters
from infoclust.documents import cluster_count


def planted(k, seed, n=40):
    """Return texts on k subjects, each with twenty words of its own and twenty that all share."""
    rng = np.random.default_rng(seed)
    words = [[f"{c}x{w}" for c in ("all", f"s{t}") for w in range(20)] for t in range(k)]
    return [" ".join(rng.choice(own, 25)) for own in words for _ in range(n)]


@pytest.mark.parametrize("k", [2, 3, 6])
def test_it_finds_planted_subjects(k):
    found = suggest_n_clusters(iter(planted(k, seed=k)), range(2, 9))
    assert found.by_chance < 0.6
    assert found.n_clusters == k and found.agreement[k] == pytest.approx(1)
    assert list(found.agreement.index) == list(range(2, 9)) and found.agreement[8] < 0.97
    assert [line.split()[0] for line in repr(found).splitlines() if "<" in line] == [str(k)]


@pytest.mark.filterwarnings("ignore:Shuffled words")
@pytest.mark.parametrize(("at_ten", "chosen"), [(0.75, 10), (0.65, 2)])
def test_a_near_tie_goes_to_more_clusters(at_ten, chosen, monkeypatch):
    def trial(_, k):
        return {"agreement": {2: 0.8, 10: at_ten}[k], "information": 1}

    monkeypatch.setattr(cluster_count, "_trial", trial)
    assert suggest_n_clusters(planted(2, 0), [2, 10]).n_clusters == chosen


def test_it_says_when_there_is_nothing_to_find():
    with pytest.warns(UserWarning, match="this is a guess") as caught:
        for seed in range(6):
            suggest_n_clusters(planted(1, seed, n=200), [2, 3, 4])
    assert len(caught) == 6


@pytest.mark.filterwarnings("ignore:Shuffled words")
def test_auto_clusters_with_the_suggestion(documents, finds_both_topics):
    result = cluster_documents([*documents, "", documents[0]], "auto", "kl")
    assert finds_both_topics(result.labels) and result.suggestion.n_clusters == 2


def test_a_result_saved_without_a_suggestion_still_opens(documents):
    result = cluster_documents(documents, 2, "kl")
    del vars(result)["suggestion"]
    assert pickle.loads(pickle.dumps(result)).suggestion is None


@pytest.mark.parametrize("candidates", [[], [1, 2], [6], [2.5]])
def test_bad_candidates_are_refused(documents, candidates):
    with pytest.raises(ValueError, match="candidate"):
        suggest_n_clusters(documents, candidates)


@pytest.mark.parametrize("texts", [[], ["", " "], ["cat", "cat", "dog"], ["the", "and"]])
def test_too_little_text_is_refused(texts):
    with pytest.raises(ValueError, match=r"documents|words"):
        suggest_n_clusters(texts)
