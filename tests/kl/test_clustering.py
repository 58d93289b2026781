import pickle
import subprocess
import sys
import tracemalloc

import joblib
import numpy as np
import pytest
from scipy import sparse
from scipy.special import rel_entr
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from infoclust import KLClustering, WordCounter, clustering_accuracy
from infoclust.kl.sequential import _xlogx

solvers = pytest.mark.parametrize("solver", ["sequential", "batch"])
seeds = pytest.mark.parametrize("seed", range(4))


def corpus(seed, n=90, n_words=40, k=3, length=25):
    rng = np.random.default_rng(seed)
    topics = rng.dirichlet(np.full(n_words, 0.3), k)
    classes = rng.integers(k, size=n)
    return rng.multinomial(length, topics[classes]), classes


def plain_information(counts, labels, weights=None):
    """I(X;Y) minus the weighted divergence of each row from its centre."""
    rows = counts / counts.sum(1, keepdims=True)
    p = np.ones(len(rows)) if weights is None else weights
    centers = {t: np.average(rows[labels == t], 0, p[labels == t]) for t in set(labels)}
    total = rel_entr(rows, np.average(rows, 0, p)).sum(1)
    lost = rel_entr(rows, [centers[t] for t in labels]).sum(1)
    return np.average(total - lost, weights=p)


@parametrize_with_checks(
    [KLClustering(3, n_init=2), KLClustering(3, n_init=2, solver="batch")],
    expected_failed_checks=lambda _: {"check_clustering": "it feeds negative values"},
)
@pytest.mark.filterwarnings("ignore:Found . clusters", "ignore:Can't check dok")
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_fast_logarithm():
    values = np.r_[0.0, 1.0, np.random.default_rng(0).random(200), np.logspace(-300, 3, 200)]
    expected = values * np.log(np.where(values > 0, values, 1))
    np.testing.assert_allclose([_xlogx(x) for x in values], expected, rtol=1e-12)


def test_fast_logarithm_in_float32():
    values = np.r_[0, 1, np.random.default_rng(0).random(200), np.logspace(-30, 0, 200)]
    exact = values.astype(np.float32).astype(float)
    expected = exact * np.log(np.where(exact > 0, exact, 1))
    np.testing.assert_allclose([_xlogx(np.float32(x)) for x in exact], expected, rtol=1e-6)


def test_clusters_too_faint_for_float32_are_found():
    rng, classes = np.random.default_rng(0), np.arange(300) % 3
    rows = 1 + 1e-3 * (np.eye(3, 12)[classes] + 0.1 * rng.normal(size=(300, 12)))
    model = KLClustering(3, random_state=0).fit(rows)
    assert len(set(zip(classes, model.labels_, strict=True))) == 3
    assert model.n_iter_ < 20


@solvers
@seeds
def test_finds_planted_topics_and_reports_their_information(solver, seed):
    counts, classes = corpus(seed)
    weights = np.random.default_rng(seed).uniform(0.5, 2, len(counts))
    model = KLClustering(3, solver=solver, random_state=seed).fit(counts, sample_weight=weights)
    assert clustering_accuracy(classes, model.labels_) > 0.97
    assert model.information_ == pytest.approx(plain_information(counts, model.labels_, weights))
    rows = counts / counts.sum(1, keepdims=True)
    for t, center in enumerate(model.cluster_centers_):
        own = model.labels_ == t
        np.testing.assert_allclose(center, np.average(rows[own], 0, weights[own]), atol=1e-12)
        np.testing.assert_allclose(model.divergences_[own], rel_entr(rows[own], center).sum(1))


@seeds
def test_no_single_move_improves_the_sequential_result(seed):
    counts = np.random.default_rng(seed).poisson(0.8, (24, 12)) + np.eye(24, 12)
    labels = KLClustering(4, n_init=1, random_state=seed).fit_predict(counts)
    best = plain_information(counts, labels)
    for x, t in np.ndindex(24, 4):
        moved = np.where(np.arange(24) == x, t, labels)
        assert plain_information(counts, moved) <= best + 1e-9


def test_rows_longer_than_the_solvers_block():
    counts, classes = corpus(0, n=40, n_words=3000, length=6000)
    assert (counts > 0).sum(1).min() > 2048 // 3
    assert clustering_accuracy(classes, KLClustering(3, random_state=0).fit_predict(counts)) == 1


def test_batch_escapes_its_start_on_very_sparse_rows():
    counts, classes = corpus(0, n=600, n_words=1500, length=40)
    labels = KLClustering(3, solver="batch", random_state=0).fit_predict(counts)
    assert clustering_accuracy(classes, labels) > 0.95


@solvers
@seeds
@pytest.mark.parametrize("max_iter", [1, 100])
def test_labels_are_ordered_and_predicted_again(solver, seed, max_iter):
    counts, _ = corpus(seed, length=6)
    model = KLClustering(5, solver=solver, max_iter=max_iter, random_state=seed).fit(counts)
    sizes = np.bincount(model.labels_)
    assert sizes.min() > 0 and (np.diff(sizes) <= 0).all()
    assert (pickle.loads(pickle.dumps(model)).predict(counts) == model.labels_).all()
    assert [model.predict([row])[0] for row in counts[:15]] == model.labels_[:15].tolist()


@solvers
def test_order_of_rows_and_threads_do_not_matter(solver):
    counts, _ = corpus(0, n=900, n_words=200)
    order = np.random.default_rng(0).permutation(len(counts))
    one = KLClustering(6, solver=solver, n_jobs=1, random_state=0).fit_predict(counts)
    two = KLClustering(6, solver=solver, n_jobs=2, random_state=0).fit_predict(counts[order])
    assert (one[order] == two).all()


@solvers
def test_wide_sparse_input_stays_sparse_in_every_format(solver):
    rng = np.random.default_rng(0)
    rows = np.repeat(np.arange(2000), 30)
    columns = rng.integers(500, size=len(rows)) * 200 + rows % 2 * 100_000
    coo = sparse.coo_array((np.ones(len(rows)), (rows, columns)), shape=(2000, 200_000))
    wide = coo.tocsr()
    wide.indices, wide.indptr = wide.indices.astype(np.int64), wide.indptr.astype(np.int64)
    model = KLClustering(2, solver=solver, n_init=3, random_state=0)
    expected = model.fit_predict(sparse.csr_matrix(coo))
    assert clustering_accuracy(np.arange(2000) % 2, expected) == 1
    tracemalloc.start()
    for matrix in (coo, wide, coo.tocsc()):
        before = matrix.copy()
        assert (model.fit_predict(matrix) == expected).all()
        assert (matrix != before).nnz == 0
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200e6  # dense, it would take 3.2 GB


@solvers
def test_blank_and_unknown_documents_are_unassigned(solver, documents, finds_both_topics):
    pipeline = make_pipeline(WordCounter(), KLClustering(2, solver=solver, random_state=0))
    clean = pipeline.fit_predict(documents).tolist()
    information = pipeline[-1].information_
    assert finds_both_topics(clean)
    assert pipeline.fit_predict([*documents, "", "  "]).tolist() == [*clean, -1, -1]
    assert pipeline[-1].information_ == pytest.approx(information)
    assert np.isfinite(pipeline[-1].divergences_).all()
    assert pipeline.predict(["zebra xylophone", "kitten", "stock"]).tolist() == [-1, *clean[::3]]


@solvers
def test_a_column_unused_in_fit_is_ignored(solver):
    model = KLClustering(2, solver=solver).fit([[3, 0, 0], [4, 1, 0], [0, 5, 0]])
    assert model.predict([[0, 0, 9], [0, 1, 9]]).tolist() == [-1, 1]


@solvers
def test_too_few_distinct_rows(solver):
    with pytest.warns(ConvergenceWarning, match="Found 2 clusters"):
        model = KLClustering(3, solver=solver).fit([[1, 0], [0, 2], [0, 1], [0, 1], [1, 0]])
    assert model.labels_.tolist() == [1, 0, 0, 0, 1]
    assert model.typical_documents() == [[1], [0]]


@solvers
@pytest.mark.parametrize("k", [1, 6])
def test_one_cluster_or_one_per_row(solver, k, documents):
    counter = WordCounter()
    model = KLClustering(k, solver=solver).fit(counter.fit_transform(documents))
    assert sorted(set(model.labels_)) == list(range(k))
    assert [len(words) for words in model.top_words(counter.words_, 2)] == [2] * k
    assert all(model.typical_documents())


def test_summaries(documents):
    counter, texts = WordCounter(), documents * 3 + documents[:1]
    model = KLClustering(2, random_state=0).fit(counter.fit_transform(texts))
    tops = model.top_words(counter.words_, 2)
    assert set(tops[0]) == {"cat", "kitten"} and set(tops[1]) < {"shares", "stock", "investors"}
    typical = model.typical_documents(5)
    assert [sorted(texts[i] for i in rows) for rows in typical] == [
        sorted(documents[:3]),
        sorted(documents[3:]),
    ]
    assert all((np.diff(model.divergences_[rows]) >= 0).all() for rows in typical)


@pytest.mark.parametrize(
    ("settings", "counts", "message"),
    [
        ({"n_clusters": 3}, [[1, 0], [0, 1]], "n_samples=2 .* n_clusters=3"),
        ({"n_clusters": 1}, [[0, 0], [0, 0]], "all zeros"),
        ({"n_clusters": 1}, [[1, -1]], "Negative"),
        ({"n_clusters": 1}, ["a cat", "a share"], "WordCounter"),
        ({"n_clusters": 1.5}, [[1, 1]], "n_clusters must be a whole number"),
        ({"solver": "sib"}, [[1, 1]], "'sequential', 'batch'"),
    ],
)
def test_refusals(settings, counts, message):
    with pytest.raises(ValueError, match=message):
        KLClustering(**settings).fit(counts)


def test_global_random_state_is_untouched():
    before = pickle.dumps(np.random.get_state())  # noqa: NPY002
    KLClustering(3).fit(corpus(0)[0])
    assert pickle.dumps(np.random.get_state()) == before  # noqa: NPY002


def test_another_process_predicts_and_refits_the_same(tmp_path):
    texts = [" ".join(f"w{y}" for y in np.repeat(range(40), row)) for row in corpus(0, length=6)[0]]
    pipeline = make_pipeline(WordCounter(), KLClustering(5, random_state=3))
    labels = pipeline.fit_predict(texts).tolist()
    joblib.dump((pipeline, texts), tmp_path / "saved")
    script = (
        "import joblib, sys; model, texts = joblib.load(sys.argv[1]);"
        "print(model.predict(texts).tolist(), model.fit_predict(texts).tolist());"
        "assert not {'torch', 'transformers', 'matplotlib'} & set(sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "saved"], text=True)
    assert printed.strip() == f"{labels} {labels}"


@pytest.mark.parametrize("seed", range(5))
def test_many_distinct_subjects_are_all_found(seed):
    rng, subjects = np.random.default_rng(seed), np.arange(160) % 16
    counts = rng.multinomial(5000, rng.dirichlet(np.ones(300), 16)[subjects])
    assert (
        clustering_accuracy(subjects, KLClustering(16, random_state=seed).fit_predict(counts)) == 1
    )


def test_restarts_on_a_sample_lose_next_to_nothing(monkeypatch):
    rng = np.random.default_rng(0)
    counts = rng.multinomial(20, rng.dirichlet(np.ones(100) / 2, 5)[np.arange(5000) % 5])
    whole = KLClustering(5, random_state=0).fit(counts)
    monkeypatch.setattr("infoclust.kl.clustering._RESTART_ROWS", 500)
    sampled = KLClustering(5, random_state=0).fit(counts)
    assert sampled.information_ == pytest.approx(whole.information_, rel=1e-3)
    assert (sampled.predict(counts) == sampled.labels_).all()
