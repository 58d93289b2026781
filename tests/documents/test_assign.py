import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from infoclust import cluster_documents

OLD = ["Please refund the charge on my invoice", "The courier lost my parcel", "Reset my password"]
RECIPES = [
    f"How long do I {verb} the {food}"
    for verb in ("bake", "boil")
    for food in ("rice", "fish", "eggs")
]


@pytest.mark.parametrize("method", ["best", "kl"])
def test_a_new_subject_is_left_unassigned(method, messages):
    result = cluster_documents(messages[0], 3, method)
    texts = pd.Series([*OLD, *RECIPES, None], index=range(20, 10, -1))
    table = result.assign(texts)
    assert table.columns.tolist() == ["cluster", "name", "confidence"]
    assert table["cluster"].tolist() == [*result.labels[::12], *[-1] * 7]
    assert table["name"].tolist() == [*result.label_names[::12], *["unassigned"] * 7]
    assert (table["confidence"] > 0).tolist() == [True] * 3 + [False] * 7
    assert table.index.equals(texts.index) and result.new_themes(texts) is None
    assert result.assign(["", None])["cluster"].tolist() == [-1, -1] and result.assign([]).empty


@pytest.fixture
def blobs():
    """Return functions that cluster four blobs, and that draw texts and embeddings from six."""
    rng = np.random.default_rng(0)
    centers = rng.normal(size=(6, 60))

    def draw(subjects, noise=1.0):
        texts = [f"text {rng.integers(10**9)}" for _ in subjects]
        return texts, centers[subjects] + noise * rng.normal(size=(len(subjects), 60))

    def fit(noise):
        texts, vectors = draw(np.arange(600) % 4, noise)
        return cluster_documents(texts, 4, embeddings=vectors)

    return fit, draw


@pytest.mark.parametrize("subjects", [np.arange(400) % 4, np.zeros(400, int), np.arange(3000) % 4])
def test_few_false_alarms_even_if_one_subject_floods_in(subjects, blobs):
    fit, draw = blobs
    texts, vectors = draw(subjects)
    assert np.mean(fit(1).assign(texts, embeddings=vectors)["cluster"] < 0) < 0.06


def test_new_documents_that_resemble_each_other_are_flagged_sooner(blobs):
    (fit, draw), subjects = blobs, np.arange(300) % 5
    result, (texts, vectors) = fit(1.8), draw(subjects, 1.8)
    together = result.assign(texts, embeddings=vectors)["cluster"].to_numpy() < 0
    alone = [result.assign(texts[i : i + 1], embeddings=vectors[[i]]) for i in range(4, 300, 5)]
    assert together[subjects == 4].mean() > np.mean(pd.concat(alone)["cluster"] < 0) + 0.1
    assert together[subjects < 4].mean() < 0.06
    backwards = result.assign(texts[::-1], embeddings=vectors[::-1])["cluster"].to_numpy() < 0
    assert (backwards[::-1] == together).all()


def test_new_themes_are_the_clusters_of_what_was_flagged(blobs):
    (fit, draw), subjects = blobs, np.arange(180) % 6
    result, (texts, vectors) = fit(1), draw(subjects)
    texts[0] = ""
    (rows,) = np.nonzero(result.assign(texts, embeddings=vectors)["cluster"] < 0)
    themes = result.new_themes(iter(texts), embeddings=vectors)
    assert themes.texts == [texts[row] for row in rows] and themes.labels[0] == -1
    assert adjusted_rand_score(subjects[subjects > 3], themes.labels[subjects[rows] > 3]) > 0.9


def test_new_themes_by_words_are_named_by_the_new_words(planted):
    texts = planted(5, 0)
    themes = cluster_documents(texts[:120], 3, "fast").new_themes(texts[120:])
    assert sorted(name[:2] for name in themes.names) == ["s3", "s4"] and min(themes.sizes) > 35


def test_unreadable_texts_make_no_themes(messages):
    result = cluster_documents(messages[0], 3, "kl")
    assert result.new_themes([f"the {'of ' * i}" for i in range(12)]) is None
    assert result.new_themes([""] * 12) is None
