import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import make_pipeline

from infoclust import GenerativeClustering, KLClustering, QueryScorer, clustering_accuracy

PAPER = {"alpha": 0.25, "solver": "batch", "weighting": "mass", "focus": False}
seeds = pytest.mark.parametrize("seed", range(4))


def planted(seed, n=120, n_queries=30):
    rng = np.random.default_rng(seed)
    classes = rng.integers(3, size=n)
    scores = 2 * rng.normal(size=(3, n_queries))[classes] + rng.normal(size=(n, n_queries)) - 30
    scores[0, 0] += 29  # an outlier, for the clip
    return scores, classes


def precomputed(k=3, **settings):
    return GenerativeClustering(k, scorer="precomputed", random_state=0, **settings)


@pytest.fixture
def tiny(tiny_model):
    scorer = QueryScorer(tiny_model("t5"), n_queries=12, precision="float32")
    return lambda k=2: GenerativeClustering(k, scorer=scorer, random_state=0)


@seeds
def test_the_papers_procedure_step_by_step(seed):
    scores, _ = planted(seed)
    model = precomputed(4, **PAPER).fit(scores)
    clipped = np.minimum(scores, scores.mean(0) + 5 * scores.std(0))
    assert clipped[0, 0] < scores[0, 0]
    phi = np.mean(np.exp(clipped) ** 0.5, axis=0) ** 2
    weights = (np.exp(clipped) / phi) ** 0.25
    sums = np.array([weights[model.labels_ == t].sum(0) for t in range(4)])
    centers = sums / sums.sum(1, keepdims=True)
    distortion = [np.mean(weights * (clipped - np.log(center)), axis=1) for center in centers]
    np.testing.assert_allclose(model.embedding_, weights)
    np.testing.assert_allclose(model.cluster_centers_, centers)
    assert (np.argmin(distortion, axis=0) == model.labels_).all()


def test_clipping_and_the_proposal_can_be_switched_off():
    scores, _ = planted(0)
    model = precomputed(alpha=0.3, clip=None, proposal="mean").fit(scores)
    np.testing.assert_allclose(model.embedding_, (np.exp(scores) / np.exp(scores).mean(0)) ** 0.3)


@seeds
@pytest.mark.parametrize("settings", [{}, PAPER])
def test_finds_classes_and_treats_new_rows_as_it_did_the_old(seed, settings):
    scores, classes = planted(seed)
    model = precomputed(**settings).fit(scores)
    assert clustering_accuracy(classes, model.labels_) > 0.98
    assert (np.diff(np.bincount(model.labels_)) <= 0).all()
    assert (model.predict(scores) == model.labels_).all()
    assert (model.embed(scores[:1]) == model.embedding_[:1]).all()
    for t, rows in enumerate(model.typical_documents()):
        assert (model.labels_[rows] == t).all()


@seeds
def test_a_querys_overall_probability_does_not_matter(seed):
    scores, _ = planted(seed)
    shifted = scores - np.random.default_rng(seed).uniform(1900, 2100, scores.shape[1])
    np.testing.assert_allclose(
        precomputed().fit(shifted).embedding_, precomputed().fit(scores).embedding_
    )


@seeds
def test_focus_is_the_share_of_each_querys_information_that_is_kept(seed):
    scores, classes = planted(seed)
    scores[:, :10] = np.random.default_rng(seed).normal(-30, 2, (len(scores), 10))  # only noise
    model = precomputed().fit(scores)
    assert clustering_accuracy(classes, model.labels_) == 1
    rows = model.embedding_ / model.embedding_.sum(1, keepdims=True)
    rough = precomputed(focus=False, n_init=3).fit_predict(scores)
    centers = np.array([rows[rough == t].mean(0) for t in range(3)])[rough]
    kept, total = (np.mean(p * np.log(p / rows.mean(0)), axis=0) for p in (centers, rows))
    np.testing.assert_allclose(model.focus_, kept / total)
    assert np.median(model.focus_[:10]) < np.median(model.focus_[10:]) / 3
    focused = KLClustering(3, random_state=0).fit(rows * model.focus_)
    assert model.information_ == pytest.approx(focused.information_)


def test_wildly_unlikely_rows_keep_finite_weights():
    scores, _ = planted(0)
    scores[5] -= 5000
    model = precomputed(clip=None).fit(scores - 2000)
    for weights in (model.embedding_, model.embed(scores)):
        assert np.isfinite(weights).all() and (weights > 0).all()


def test_top_queries_follow_the_labels_and_skip_fragments_and_rewordings():
    scores = [[-1, -1.1, -1.2, -1.3, -9]] * 2 + [[-9, -9, -9, -9, -1]] * 3
    names = ["ct", "kitten", "Kittens,", "purr", "oil"]
    model = precomputed(2, **PAPER).fit(pd.DataFrame(scores, columns=names))
    assert model.labels_.tolist() == [1, 1, 0, 0, 0]
    assert model.top_queries(1) == [["oil"], ["kitten"]]
    assert model.top_queries(2)[1] == ["kitten", "purr"]
    assert sorted(model.top_queries(9)[1]) == sorted(names)


@pytest.mark.parametrize(
    ("scores", "message"),
    [([[-1, np.nan]] * 3, "NaN"), ([[-1, -np.inf]] * 3, "infinity"), ([[0.2, 3]] * 3, "negative")],
)
def test_bad_scores_are_refused(scores, message):
    with pytest.raises(ValueError, match=message):
        precomputed().fit(scores)


@pytest.mark.parametrize(
    ("settings", "texts", "message"),
    [
        ({"n_clusters": 3}, ["a", "b"], "n_samples=2 .* n_clusters=3"),
        ({}, ["a", np.nan], "position 1"),
        ({}, "ab", "single string"),
        ({"alpha": 0}, ["a", "b"], "alpha"),
        ({"clip": -1}, ["a", "b"], "clip"),
        ({"solver": "sib"}, ["a", "b"], "solver"),
        ({"n_init": 0}, ["a", "b"], "n_init"),
        ({"random_state": "x"}, ["a", "b"], "random_state"),
        ({"scorer": "google/flan-t5-small"}, ["a", "b"], "precomputed"),
    ],
)
def test_refusals_come_before_the_model_loads(settings, texts, message, tmp_path):
    settings = {"n_clusters": 2, "scorer": QueryScorer(tmp_path / "absent")} | settings
    with pytest.raises(ValueError, match=message):
        GenerativeClustering(**settings).fit(texts)


@pytest.mark.download
def test_the_default_model_end_to_end(documents, finds_both_topics, tmp_path):
    scorer = QueryScorer(n_queries=90)
    model = GenerativeClustering(2, scorer=scorer, random_state=0).fit(documents)
    assert finds_both_topics(model.labels_) and not hasattr(scorer, "queries_")
    cats, shares = model.labels_[[0, 3]]
    tops = [" ".join(queries).lower() for queries in model.top_queries(5)]
    assert "cat" in tops[cats] and "stock" in tops[shares]
    assert model.predict(["A tabby is meowing.", "Wall Street slumps."]).tolist() == [cats, shares]
    assert [model.predict([text])[0] for text in documents] == model.labels_.tolist()
    assert model.embed(["cat"]).shape == (1, len(model.queries_))

    joblib.dump((model, documents), tmp_path / "saved")
    assert (tmp_path / "saved").stat().st_size < 50_000
    script = (
        "import joblib, sys; model, texts = joblib.load(sys.argv[1]); old = model.queries_;"
        "print(model.predict(texts), model.fit_predict(texts), old == model.queries_)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "saved"], text=True)
    assert printed.strip() == f"{model.labels_} {model.labels_} True"


def test_blank_documents_change_nothing(tiny, documents):
    clean = tiny().fit(documents)
    model = tiny().fit(["", *documents, "  "])
    assert model.labels_.tolist() == [-1, *clean.labels_, -1]
    assert model.information_ == pytest.approx(clean.information_)
    assert np.isfinite(model.log_probs_).all() and model.predict([" ", "n/a"]).tolist() == [-1, -1]


def test_containers_clones_and_pipelines(tiny, documents):
    expected = tiny().fit_predict(documents)
    shuffled_index = pd.Series(documents, index=[4, 2, 0, 5, 1, 3])
    for texts in (tuple(documents), np.array(documents), iter(documents), shuffled_index):
        assert (clone(tiny()).fit_predict(texts) == expected).all()
    pipeline = make_pipeline(clone(tiny().scorer).set_params(random_state=0), precomputed(2))
    assert (pipeline.fit_predict(documents) == expected).all()
    assert (make_pipeline(tiny().scorer, precomputed(2)).fit_predict(iter(documents)) >= 0).all()


@pytest.mark.parametrize("k", [1, 6])
def test_one_cluster_or_one_per_document(k, tiny, documents):
    model = tiny(k).fit(documents)
    assert sorted(set(model.labels_)) == list(range(k))
    assert len(model.top_queries()) == k and all(model.top_queries())
    assert all(model.typical_documents())


def test_too_few_distinct_documents(tiny):
    with pytest.warns(ConvergenceWarning, match="Found 2 clusters"):
        model = tiny(3).fit(["cat", "oil", "oil", "cat", "oil"])
    assert model.labels_.tolist() == [1, 0, 0, 1, 0] and model.typical_documents() == [[1], [0]]
