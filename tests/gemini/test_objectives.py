import itertools

import numpy as np
import pytest
import torch
from gemclus import gemini as peer
from scipy.optimize import linprog
from sklearn.metrics import mutual_info_score, pairwise_distances, pairwise_kernels

from infoclust import gemini_objective
from infoclust.gemini.objectives import DIVERGENCES, MODES, gemini
from infoclust.gemini.transport import EntropicWasserstein

twelve = pytest.mark.parametrize(
    ("divergence", "mode"), list(itertools.product(DIVERGENCES, MODES))
)


def problem(divergence, seed=0, n=9, k=3):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 2))
    affinity = pairwise_kernels(X, metric="rbf") if divergence == "mmd" else pairwise_distances(X)
    return rng.dirichlet(np.ones(k), n), affinity


def transport(p, q, cost):
    eye, ones = np.eye(len(p)), np.ones(len(p))
    margins = np.vstack([np.kron(eye, ones), np.kron(ones, eye)])
    return linprog(cost.ravel(), A_eq=margins, b_eq=np.r_[p, q]).fun


def by_definition(probs, divergence, mode, affinity):
    distance = {
        "kl": lambda p, q: np.sum(p * np.log(p / q)),
        "tv": lambda p, q: np.abs(p - q).sum() / 2,
        "hellinger": lambda p, q: 1 - np.sqrt(p * q).sum(),
        "chi2": lambda p, q: np.sum((p - q) ** 2 / q),
        "mmd": lambda p, q: np.sqrt((p - q) @ affinity @ (p - q)),
        "wasserstein": lambda p, q: transport(p, q, affinity),
    }[divergence]
    clusters = list(zip(probs.mean(0), (probs / probs.sum(0)).T, strict=True))
    others = clusters if mode == "ovo" else [(1, np.full(len(probs), 1 / len(probs)))]
    return sum(a * b * distance(p, q) for a, p in clusters for b, q in others)


@twelve
@pytest.mark.parametrize("seed", range(3))
def test_values_match_the_definition(divergence, mode, seed):
    probs, affinity = problem(divergence, seed, k=2 + seed)
    value = gemini_objective(probs, divergence, mode, affinity).item()
    assert value == pytest.approx(by_definition(probs, divergence, mode, affinity), rel=1e-8)


@twelve
def test_values_match_gemclus(divergence, mode):
    probs, affinity = problem(divergence, n=40)
    names = {"kl": "KL", "tv": "TV", "chi2": "ChiSquare", "mmd": "MMD"}
    theirs = getattr(peer, names.get(divergence, divergence.title()) + "GEMINI")(ovo=mode == "ovo")
    expected = theirs(probs, affinity)
    expected = 2 * expected - 1 if divergence == "chi2" else expected
    assert gemini_objective(probs, divergence, mode, affinity).item() == pytest.approx(expected)


@twelve
def test_gradients(divergence, mode):
    probs, affinity = problem(divergence)
    logits = torch.tensor(np.log(probs), requires_grad=True)
    assert torch.autograd.gradcheck(
        lambda z: gemini_objective(z.softmax(1), divergence, mode, affinity), logits
    )


@pytest.mark.parametrize("divergence", ["mmd", "wasserstein"])
@pytest.mark.parametrize("mode", MODES)
def test_features_stand_for_their_affinity_and_get_gradients(divergence, mode):
    probs, X = problem(divergence)[0], np.random.default_rng(1).normal(size=(9, 3))
    affinity = X @ X.T if divergence == "mmd" else pairwise_distances(X)

    def objective(features):
        return gemini_objective(probs, divergence, mode, features=features)

    expected = gemini_objective(probs, divergence, mode, affinity).item()
    assert objective(X).item() == pytest.approx(expected)
    assert torch.autograd.gradcheck(objective, torch.tensor(X, requires_grad=True))


@twelve
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32, torch.float64])
def test_one_hot_with_an_unused_column_is_finite(divergence, mode, dtype):
    probs = torch.eye(3, dtype=dtype)[torch.arange(9) % 2].requires_grad_()
    value = gemini_objective(probs, divergence, mode, problem(divergence)[1])
    value.backward()
    assert 0 < value < torch.inf and probs.grad.isfinite().all()


@twelve
@pytest.mark.parametrize("row", [[0.2, 0.3, 0.5], [1.0]])
def test_predictions_that_ignore_the_row_score_zero(divergence, mode, row):
    probs = torch.tensor([row] * 9, dtype=torch.float64, requires_grad=True)
    value = gemini_objective(probs, divergence, mode, problem(divergence)[1])
    value.backward()
    assert value.item() == pytest.approx(0, abs=1e-7) and probs.grad.isfinite().all()


@twelve
def test_leading_axes_are_separate_problems(divergence, mode):
    affinity = problem(divergence)[1]
    stack = np.stack([problem(divergence, seed)[0] for seed in range(3)])
    each = [gemini_objective(probs, divergence, mode, affinity).item() for probs in stack]
    assert gemini_objective(stack, divergence, mode, affinity).tolist() == pytest.approx(each)


@pytest.mark.parametrize("divergence", ["tv", "mmd", "wasserstein"])
def test_the_modes_of_a_norm_coincide_for_two_clusters(divergence):
    probs, affinity = problem(divergence, k=2)
    ova, ovo = (gemini_objective(probs, divergence, mode, affinity).item() for mode in MODES)
    assert ova == pytest.approx(ovo)


def test_kl_ova_is_mutual_information():
    labels = np.random.default_rng(0).integers(3, size=50)
    value = gemini_objective(np.eye(3)[labels], "kl", "ova").item()
    assert value == pytest.approx(mutual_info_score(labels, np.arange(50)))


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
def test_wasserstein_is_exact_for_any_cost(scale):
    probs, cost = problem("wasserstein")[0], np.random.default_rng(0).random((9, 9))
    value = gemini_objective(probs, "wasserstein", "ovo", scale * cost).item() / scale
    assert value == pytest.approx(by_definition(probs, "wasserstein", "ovo", cost))


@pytest.mark.parametrize("mode", MODES)
def test_the_entropic_solver_follows_the_exact_one(mode):
    X = np.random.default_rng(0).normal(size=(150, 2))
    cost = torch.tensor(pairwise_distances(X))
    logits = torch.tensor(X @ [[2, 0, -2], [0, 2, -1]], requires_grad=True)
    exact = gemini_objective(logits.softmax(1), "wasserstein", mode, cost)
    quick = gemini(logits.softmax(1).T, EntropicWasserstein(cost), mode)
    slopes = [torch.autograd.grad(value, logits)[0].ravel() for value in (exact, quick)]
    assert exact / 2 < quick < exact
    assert torch.cosine_similarity(*slopes, dim=0) > 0.95


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[2.0, -1.0]], "kl"), "softmax"),
        (([[np.nan, 1.0]], "kl"), "softmax"),
        (([0.5, 0.5], "kl"), "rows, clusters"),
        (([[0.5, 0.5]], "js"), "divergence must be"),
        (([[0.5, 0.5]], "mmd"), "affinity or features"),
        (([[0.5, 0.5]], "mmd", "ovo", np.eye(2)), "probs has 1 rows"),
        (([[0.5, 0.5]], "wasserstein", "ovo", [[np.inf]]), "infinity"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(ValueError, match=message):
        gemini_objective(*arguments)


@pytest.mark.parametrize("seed", range(5))
def test_one_vs_one_chi_square_of_a_hard_partition_only_measures_its_imbalance(seed):
    rng = np.random.default_rng(seed)
    labels = np.r_[range(4), rng.choice(4, 50, p=rng.dirichlet(np.ones(4)))]
    probs = np.eye(4)[labels]
    expected = (4 - 1) * np.sum(probs.mean(0) ** 2) / 1e-12
    assert gemini_objective(probs, "chi2", "ovo").item() == pytest.approx(expected)
