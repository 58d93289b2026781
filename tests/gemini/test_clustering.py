import itertools
import tracemalloc

import numpy as np
import pytest
import torch
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.metrics import pairwise_distances, pairwise_kernels
from sklearn.metrics.pairwise import kernel_metrics, rbf_kernel
from torch import nn

from infoclust import GeminiClustering, gemini_objective, geodesic_distances, gstm, load_dataset
from infoclust.gemini import affinity, geometry
from infoclust.gemini.objectives import DIVERGENCES, MODES
from infoclust.gemini.transport import exact_wasserstein

X, y = make_blobs([50, 40, 30], centers=[[0, 0], [8, 0], [0, 8]], random_state=0)
SQUARE = make_blobs([30] * 4, centers=[[0, 0], [0, 9], [10, 0], [10, 9]], random_state=0)


def fit(k, rows=X, given=None, **settings):
    return GeminiClustering(k, **{"random_state": 0} | settings).fit(rows, **given or {})


def small_network(n_features, n_clusters):
    layers = nn.Linear(n_features, 8), nn.BatchNorm1d(8), nn.Dropout(0.1), nn.Linear(8, n_clusters)
    return nn.Sequential(*layers)


@pytest.mark.parametrize(("divergence", "mode"), list(itertools.product(DIVERGENCES, MODES)))
@pytest.mark.parametrize("batch_size", [None, 40])
def test_every_objective_finds_blobs_and_scores_exactly(divergence, mode, batch_size):
    model = fit(3, divergence=divergence, mode=mode, batch_size=batch_size)
    matrix = X @ X.T if divergence == "mmd" else pairwise_distances(X)
    expected = gemini_objective(model.predict_proba(X), divergence, mode, matrix).item()
    assert ari(y, model.labels_) > 0.97
    assert model.score(X) == pytest.approx(expected)


@pytest.mark.parametrize("model", ["linear", "mlp", "kernel", "categorical", small_network])
@pytest.mark.parametrize("batch_size", [None, 40])
def test_every_model_learns_from_random_weights(model, batch_size):
    fitted = fit(3, model=model, init="random", batch_size=batch_size)
    assert ari(y, fitted.labels_) > 0.97
    assert fitted.history_[-1] > 1.2 * fitted.history_[0] and len(fitted.history_) == fitted.n_iter_


@pytest.mark.parametrize("name", ["digits", "usps"])
def test_the_defaults_match_k_means_on_unscaled_digits(name, request):
    if name == "usps":
        request.getfixturevalue("mirror")
    data = load_dataset(name)
    baseline = KMeans(10, n_init=10, random_state=0).fit_predict(data.data)
    assert ari(data.target, fit(10, data.data).labels_) >= ari(data.target, baseline)


def test_outliers_do_not_get_clusters_of_their_own():
    rows, classes = gstm(1000, df=1, random_state=0)
    assert ari(classes, fit(4, rows).labels_) > 0.9


@pytest.mark.parametrize(
    "settings", [{}, {"kernel": "rbf"}, {"divergence": "wasserstein"}, {"divergence": "kl"}]
)
@pytest.mark.parametrize(("scale", "offset"), [(1e-20, 0), (1e20, 0), (1, 1e6)])
def test_units_do_not_matter(settings, scale, offset):
    assert (fit(3, X * scale + offset, **settings).labels_ == y).all()


def test_a_column_in_small_units_is_within_reach():
    rows = np.column_stack([np.random.default_rng(0).normal(0, 1e4, 120), X * 1e-3])
    model = fit(3, rows, {"affinity": X @ X.T}, init="random")
    assert ari(y, model.labels_) > 0.97


@pytest.mark.parametrize("model", ["kernel", "mlp", "categorical"])
def test_circles_need_a_kernel_and_moons_a_geodesic(model):
    rows, classes = make_circles(200, noise=0.05, factor=0.3, random_state=0)
    assert ari(classes, fit(2, rows, model=model, kernel="rbf").labels_) == 1
    assert ari(classes, fit(2, rows, model=model).labels_) < 0.1
    rows, classes = make_moons(400, noise=0.05, random_state=0)
    settings = {"divergence": "wasserstein", "metric": "geodesic"}
    settings |= {"kernel": "rbf", "kernel_params": {"gamma": 5}} if model == "kernel" else {}
    assert ari(classes, fit(2, rows, model=model, **settings).labels_) == 1


def test_geodesics_beyond_the_graph_go_through_its_nodes(monkeypatch):
    rows, classes = make_moons(600, noise=0.04, random_state=0)
    exact = geodesic_distances(rows)
    monkeypatch.setattr(affinity, "GRAPH_NODES", 300)
    rough = affinity.cost_affinity("geodesic", None, rows).block(slice(None), slice(None))
    assert np.corrcoef(exact.ravel(), rough.ravel())[0, 1] > 0.99 and not rough.diagonal().any()
    settings = {"divergence": "wasserstein", "metric": "geodesic", "batch_size": 60}
    assert ari(classes, fit(2, rows, model="mlp", **settings).labels_) == 1


def test_geodesics_join_repeats_and_separate_islands():
    paths = geodesic_distances([[0], [0], [1], [50], [51]], n_neighbors=1)
    assert paths[0].tolist() == [0, 0, 1, 52, 53]


@pytest.mark.parametrize("kernel", sorted(kernel_metrics()))
def test_every_kernel_of_scikit_learn(kernel):
    rows = X - X.min()
    settings = {"gamma": 0.01} if kernel not in ("linear", "cosine", "additive_chi2") else {}
    model = fit(3, rows, kernel=kernel, kernel_params=settings)
    gram = pairwise_kernels(rows, metric=kernel, **settings)
    expected = gemini_objective(model.predict_proba(rows), affinity=gram).item()
    assert model.score(rows) == pytest.approx(expected) and expected > 0


@pytest.mark.parametrize("metric", ["cosine", "manhattan", "sqeuclidean", "mahalanobis"])
def test_other_metrics(metric):
    rows = X - X.mean(0)
    model = fit(3, rows, divergence="wasserstein", metric=metric, batch_size=60)
    cost = pairwise_distances(rows, metric=metric)
    expected = gemini_objective(model.predict_proba(rows), "wasserstein", affinity=cost).item()
    assert model.score(rows) == pytest.approx(expected) and ari(y, model.labels_) > 0.9


@pytest.mark.parametrize("batch_size", [None, 40])
def test_a_name_a_callable_and_a_matrix_agree(batch_size):
    gram, shared = rbf_kernel(X, gamma=0.1), {"batch_size": batch_size, "init": "random"}
    named = fit(3, kernel="rbf", kernel_params={"gamma": 0.1}, **shared)
    called = fit(3, kernel=lambda a, b: rbf_kernel(a, b, 0.1), **shared)
    given = fit(3, X, {"affinity": gram}, kernel="precomputed", **shared)
    assert named.score(X) == pytest.approx(called.score(X), rel=1e-4)
    assert named.score(X) == pytest.approx(given.score(X, affinity=gram), rel=1e-4)
    with pytest.raises(ValueError, match="pass it to score too"):
        given.score(X)


@pytest.mark.parametrize("model", ["linear", "kernel", "categorical"])
def test_the_matrix_may_stand_for_the_data(model):
    gram = rbf_kernel(X, gamma=0.1)
    fitted = fit(3, gram, kernel="precomputed", model=model)
    assert (fitted.labels_ == y).all()
    if model != "categorical":
        assert fitted.predict(rbf_kernel([[8, 1]], X, gamma=0.1)).tolist() == [1]


def test_nodes_without_features_are_clustered_by_their_costs():
    given = {"affinity": pairwise_distances(X)}
    model = fit(3, np.zeros((120, 1)), given, model="categorical", divergence="wasserstein")
    assert (model.labels_ == y).all()


def test_free_logits_know_only_their_own_rows():
    model = fit(3, model="categorical")
    assert (model.predict(X.tolist()) == model.labels_).all()
    with pytest.raises(ValueError, match="only the rows that it was fitted on"):
        model.predict(X[::-1])


@pytest.mark.parametrize("mode", MODES)
def test_training_on_exact_transport_reaches_the_same_clusters(mode, monkeypatch):
    rows = load_dataset("digits", classes=list("0347"), n_samples=120).data
    settings = {"divergence": "wasserstein", "mode": mode, "n_init": 1}
    quick = fit(4, rows, **settings)
    monkeypatch.setattr(
        geometry, "EntropicWasserstein", lambda cost: lambda p, q: exact_wasserstein(cost, p, q)
    )
    exact = fit(4, rows, **settings)
    assert ari(quick.labels_, exact.labels_) > 0.95
    assert quick.score(rows) == pytest.approx(exact.score(rows), rel=0.01)


def test_the_best_restart_is_kept():
    rows = load_dataset("digits", n_samples=300).data
    model = fit(10, rows, init="random")
    assert np.ptp(model.restart_scores_) > 0.05
    assert model.score(rows) == pytest.approx(model.restart_scores_.max(), rel=1e-4)


def test_stopping():
    assert fit(3).n_iter_ < 50
    assert fit(3, tol=None, max_iter=70).n_iter_ == 70


def test_rim_reaches_the_optimum_of_its_penalised_objective():
    weights = torch.tensor([[0.0, 1, 0], [0, 0, 1], [3, -3, -3]], requires_grad=True)
    inputs = torch.tensor(np.column_stack([X, np.ones(120)])).float()
    solver = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def loss():
        solver.zero_grad()
        value = 0.1 * weights[:2].square().sum()
        value = value - gemini_objective((inputs @ weights).softmax(1), "kl", "ova")
        value.backward()
        return value.detach()

    solver.step(loss)
    model = fit(3, divergence="kl", mode="ova", l2=0.1, tol=1e-5)
    assert model.restart_scores_.max() == pytest.approx(-loss().item(), rel=0.001)


def test_unused_clusters_have_no_column():
    model = fit(12, mode="ova", init="random")
    probs = model.predict_proba(X)
    assert 3 <= model.n_clusters_ < 8 and probs.shape == (120, model.n_clusters_)
    assert (probs.argmax(1) == model.labels_).all() and np.allclose(probs.sum(1), 1)


@pytest.mark.parametrize(
    "settings", [{}, {"batch_size": 20}, {"divergence": "kl"}, {"model": "mlp"}]
)
def test_links_choose_between_two_good_splits(settings):
    rows, corner = SQUARE
    a, b, c, d = (np.flatnonzero(corner == k)[:3] for k in range(4))
    assert ari(corner // 2, fit(2, rows).labels_) == 1
    for links in (
        {"must_link": [*zip(a, c, strict=True), *zip(b, d, strict=True)]},
        {"cannot_link": [*zip(a, b, strict=True), *zip(c, d, strict=True)]},
    ):
        assert ari(corner % 2, fit(2, rows, links, **settings).labels_) > 0.95


def test_your_own_module_is_trained_on_the_rows_as_they_are():
    model = fit(3, model=nn.Linear, learning_rate=0.05)
    assert ari(model.module_(torch.tensor(X).float()).argmax(1), model.labels_) == 1
    assert ari(fit(3, sparse.csr_array(X), model=nn.Linear, learning_rate=0.05).labels_, y) > 0.97
    with torch.no_grad():
        assert ari(fit(3, init="random").labels_, y) == 1


@pytest.mark.parametrize(
    "settings", [{}, {"kernel": "rbf", "model": "kernel"}, {"divergence": "wasserstein"}]
)
def test_many_rows_never_make_a_square_matrix(settings):
    rows, classes = make_blobs(20_000, centers=[[0, 0], [9, 0]], random_state=0)
    tracemalloc.start()
    model = fit(2, rows, n_init=1, max_iter=1, **settings)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6 and ari(classes, model.labels_) > 0.99
    if "divergence" in settings:
        with pytest.raises(ValueError, match="at most 10000 rows, got 20000"):
            model.score(rows)


def test_a_setting_without_effect_is_pointed_out():
    with pytest.warns(UserWarning, match="metric has no effect"):
        fit(3, metric="geodesic")


@pytest.mark.parametrize(
    ("settings", "given", "message"),
    [
        ({"model": "tree"}, {}, "model must be one of"),
        ({"model": nn.Linear(2, 3)}, {}, "pass a function"),
        ({"model": lambda d, k: nn.Linear(d, 5)}, {}, "logits of shape"),
        ({"model": nn.Linear, "learning_rate": 3e37}, {}, "lower learning_rate"),
        ({"kernel": "gauss"}, {}, "kernel must be one of"),
        ({"kernel": np.eye(120)}, {}, "goes in affinity"),
        ({"kernel": lambda a, b: np.sum(a * b)}, {}, "expected shape"),
        ({"kernel": "precomputed"}, {}, "must be square"),
        ({"batch_size": 2}, {}, "cannot hold"),
        ({"l2": -1}, {}, "l2 must be"),
        ({}, {"affinity": np.tri(120)}, "symmetric"),
        ({"divergence": "wasserstein"}, {"affinity": X @ X.T}, "not similarities"),
        ({"divergence": "wasserstein"}, {"affinity": rbf_kernel(X)}, "not similarities"),
        ({}, {"affinity": pairwise_distances(X)}, "not distances"),
        ({}, {"must_link": [(0, 120)]}, "names row 120"),
        ({}, {"must_link": [0, 1]}, "pairs of row positions"),
        ({}, {"must_link": [(0, 1), (1, 2)], "cannot_link": [(0, 2)]}, "chain of must_link"),
    ],
)
def test_bad_input(settings, given, message):
    with pytest.raises(ValueError, match=message):
        fit(3, X, given, **settings)
