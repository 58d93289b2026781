"""What all four estimators promise."""

import io
import pickle
import subprocess
import sys
import tracemalloc
from functools import partial

import joblib
import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse
from sklearn.datasets import make_blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import parametrize_with_checks

from infoclust import DouglasTree, GeminiClustering, KauriTree, SparseGeminiClustering

X, y = make_blobs([20, 40, 30], centers=[[0, 0], [9, 0], [0, -9]], random_state=0)
BY_SIZE = np.array([2, 0, 1])[y]
MAKERS = {
    "linear": partial(GeminiClustering, n_init=2),
    "mlp": partial(GeminiClustering, n_init=2, model="mlp", divergence="wasserstein"),
    "kernel": partial(GeminiClustering, n_init=2, model="kernel", kernel="rbf"),
    "sparse": partial(SparseGeminiClustering, n_init=2, growth=1.5),
    "lassonet": partial(SparseGeminiClustering, n_init=2, growth=1.5, model="mlp"),
    "kauri": KauriTree,
    "douglas": partial(DouglasTree, n_init=2, max_iter=40),
}
every = pytest.mark.parametrize("name", MAKERS)


def make(name, k):
    return MAKERS[name](k, random_state=0)


def cannot_pass(estimator):
    reason = "on sparse input it takes whatever has predict_proba for a classifier"
    checks = ["check_estimator_sparse_array", "check_estimator_sparse_matrix"]
    return dict.fromkeys(checks if hasattr(estimator, "predict_proba") else [], reason)


@parametrize_with_checks(
    [make(name, 3) for name in ("linear", "kernel", "sparse", "kauri", "douglas")],
    expected_failed_checks=cannot_pass,
)
@pytest.mark.filterwarnings("ignore")
def test_scikit_learn(estimator, check):
    check(estimator)


@every
def test_labels_go_by_size_and_predict_agrees(name):
    model = make(name, 3).fit(X)
    assert (model.labels_ == BY_SIZE).all() and (model.predict(X) == BY_SIZE).all()
    assert [model.predict([row])[0] for row in X[:10]] == BY_SIZE[:10].tolist()
    if name != "kauri":
        assert (model.predict_proba(X).argmax(1) == BY_SIZE).all()


@every
@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.coo_array, sparse.csc_array, "int64"])
def test_sparse_input_gives_the_dense_result(name, form):
    dense = np.where(np.abs(X) < 2, 0, X)
    rows = sparse.csr_array(dense) if form == "int64" else form(dense)
    if form == "int64":
        rows.indices, rows.indptr = rows.indices.astype(np.int64), rows.indptr.astype(np.int64)
    model = make(name, 3).fit(rows)
    assert (model.labels_ == BY_SIZE).all() and (model.predict(rows) == BY_SIZE).all()
    assert model.score(rows) == pytest.approx(model.score(dense))


@pytest.mark.parametrize("name", ["linear", "sparse", "kauri"])
def test_a_wide_sparse_matrix_stays_sparse(name):
    topic = np.arange(2000) % 2
    noise = sparse.random_array((2000, 199_998), density=1e-4, rng=0)
    rows = sparse.hstack([sparse.coo_array(3 * np.eye(2)[topic]), noise])
    tracemalloc.start()
    labels = make(name, 2).fit_predict(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (labels == topic).all() and peak < 200e6  # dense, it is 3,200e6


@every
def test_two_distinct_rows_make_two_clusters(name):
    with pytest.warns(ConvergenceWarning, match="Found 2 clusters.*2 distinct rows"):
        model = make(name, 3).fit([[0, 0], [1, 2], [1, 2]] * 4)
    assert model.labels_.tolist() == [1, 0, 0] * 4 and model.n_clusters_ == 2


@every
@pytest.mark.parametrize("value", [0, 0.1])
def test_constant_data_makes_one_cluster(name, value):
    rows = np.full((12, 3), value)
    with pytest.warns(ConvergenceWarning, match="Found 1 clusters"):
        model = make(name, 3).fit(rows)
    assert not model.labels_.any() and np.isfinite(model.score(rows))


@every
def test_the_fewest_and_the_most_clusters(name):
    corners = [[0, 0], [0, 5], [5, 0], [5, 5]]
    assert not make(name, 1).fit_predict(X).any()
    assert make(name, 4).fit_predict(corners).tolist() == [0, 1, 2, 3]
    with pytest.raises(ValueError, match="n_samples=2 should be >= n_clusters=3"):
        make(name, 3).fit(corners[:2])


@every
def test_texts_are_refused_with_advice(name):
    with pytest.raises(ValueError, match="SentenceEmbedder"):
        make(name, 2).fit(["a cat", "a share"])


@every
def test_column_names_are_checked(name):
    table = pd.DataFrame(X, columns=["a", "b"], index=np.arange(90)[::-1])
    model = make(name, 3).fit(table)
    assert (model.labels_ == BY_SIZE).all()
    with pytest.raises(ValueError, match="same order"):
        model.predict(table[["b", "a"]])


def test_another_process_repeats_the_fit_and_the_predictions(tmp_path):
    rows = np.random.default_rng(0).normal(size=(80, 3))
    own = GeminiClustering(3, model=torch.nn.Linear, batch_size=20, max_iter=5, random_state=0)
    states = pickle.dumps(np.random.get_state()), torch.get_rng_state()  # noqa: NPY002
    models = [model.fit(rows) for model in [own, *(make(name, 4) for name in MAKERS)]]
    assert states[0] == pickle.dumps(np.random.get_state())  # noqa: NPY002
    assert (states[1] == torch.get_rng_state()).all()
    joblib.dump((rows, models), tmp_path / "saved")
    script = (
        "import sys, joblib, sklearn; X, models = joblib.load(sys.argv[1]);"
        "[print(*m.predict(X), *sklearn.clone(m).fit_predict(X)) for m in models]"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "saved"], text=True)
    assert (np.loadtxt(io.StringIO(printed)) == [np.tile(m.labels_, 2) for m in models]).all()


@pytest.mark.parametrize("name", [*MAKERS, "categorical"])
def test_only_the_kernel_model_keeps_training_rows(name):
    rows = np.random.default_rng(0).normal(size=(520, 2))
    free = GeminiClustering(2, model="categorical", n_init=1, random_state=0)
    model = free if name == "categorical" else make(name, 2)
    saved = pickle.dumps(model.set_params(**{} if name == "kauri" else {"max_iter": 2}).fit(rows))
    assert sum(value.tobytes() in saved for value in rows[:, 0]) == (500 if name == "kernel" else 0)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
@pytest.mark.parametrize("name", [name for name in MAKERS if name != "kauri"])
def test_a_model_trained_on_a_gpu_holds_nothing_there(name):
    model = make(name, 3).set_params(device="cuda").fit(X)
    saved = pickle.dumps(model.set_params(device="auto"))
    assert (model.labels_ == BY_SIZE).all() and b"cuda" not in saved
