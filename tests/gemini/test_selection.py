import numpy as np
import pandas as pd
import pytest
import torch
from scipy.optimize import minimize_scalar
from sklearn.metrics import adjusted_rand_score as ari

from infoclust import SparseGeminiClustering, celeux_one
from infoclust.gemini.objectives import DIVERGENCES
from infoclust.gemini.proximal import HIERARCHY, shrink

X, y = celeux_one(300, p=10, random_state=0)


def fit(rows=X, **settings):
    return SparseGeminiClustering(3, **{"random_state": 0, "growth": 1.15} | settings).fit(rows)


@pytest.mark.parametrize("seed", range(10))
def test_the_proximal_step_solves_its_problem(seed):
    rng = np.random.default_rng(seed)
    weight, first, amount = rng.normal(size=(3, 4)), 20 * rng.normal(size=(5, 4)), 10 ** (seed / 3)
    groups = np.array([0, 0, 2, 3])
    moved = torch.tensor(weight), torch.tensor(first)
    shrink(*moved, torch.tensor(groups), amount)
    for columns in (groups == group for group in (0, 2, 3)):
        v, u, length = weight[:, columns], first[:, columns], np.linalg.norm(weight[:, columns])

        def cost(b, u=u, length=length):
            excess = np.maximum(np.abs(u) - HIERARCHY * b, 0)
            return (b - length) ** 2 / 2 + amount * b + (excess**2).sum() / 2

        b = minimize_scalar(cost, bounds=(0, 20), options={"xatol": 1e-9}).x
        assert np.allclose(moved[0][:, columns], v * b / length, atol=1e-3)
        assert np.allclose(moved[1][:, columns], u.clip(-HIERARCHY * b, HIERARCHY * b), atol=1e-2)


@pytest.mark.parametrize("settings", [{}, {"model": "mlp"}, {"dynamic": True}, {"batch_size": 100}])
def test_noise_is_dropped_and_then_has_no_effect(settings):
    model = fit(**settings)
    assert model.get_support(indices=True).tolist() == [0, 1, 2, 3, 4]
    assert ari(y, model.labels_) > 0.8
    changed = np.column_stack([X[:, :5], 100 * X[::-1, 5:]])
    assert np.array_equal(model.predict_proba(changed), model.predict_proba(X))


@pytest.mark.parametrize("divergence", DIVERGENCES)
@pytest.mark.parametrize("mode", ["ova", "ovo"])
def test_any_objective_prefers_the_telling_features(divergence, mode):
    rows = celeux_one(150, p=5, mu=3, random_state=0)[0]
    support = fit(rows, divergence=divergence, mode=mode, growth=1.4, n_init=2).get_support()
    if (divergence, mode) == ("chi2", "ovo"):  # so steep that rounding decides which features go
        assert support[:5].sum() > support[5:].sum()
    else:
        assert support.tolist() == [True] * 5 + [False] * 5


def test_the_path_and_the_choice_from_it():
    model = fit(keep=0.8, min_features=2)
    path = model.path_
    assert path.penalty[0] == 0 and np.allclose(path.penalty[1:].pct_change()[1:], 0.15)
    assert path.n_features.iloc[0] == 15 and path.n_features.iloc[-1] <= 2
    assert (path.n_features == (model.path_weights_ > 0).sum(axis=1)).all()
    good = path[path.objective >= 0.8 * path.objective[0]]
    assert path.n_features[path.chosen].item() == good.n_features.min() == model.get_support().sum()
    assert model.score(X) == pytest.approx(path.objective[path.chosen].item(), rel=1e-4)


@pytest.mark.parametrize("model", ["linear", "mlp"])
def test_groups_go_together_and_names_carry_through(model):
    table = pd.DataFrame(X, columns=list("abcdefghijklmno"))
    fitted = fit(table, groups=[["a", "o"], [5, 6, 7]], model=model)
    used = fitted.path_weights_ > 0
    assert (used["a"] == used["o"]).all() and (used["f"] == used["h"]).all()
    assert "".join(fitted.get_feature_names_out()) == "abcdeo"
    assert np.array_equal(fitted.transform(table), table[list("abcdeo")])


def test_one_hot_columns_with_numbers_for_names_go_by_position():
    assert fit(pd.DataFrame(X), groups=[np.arange(5, 15)]).get_support().sum() == 5


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"groups": [0, 1]}, "lists of columns"),
        ({"groups": [[0, 1], [1, 2]]}, "'x1' twice"),
        ({"groups": [["age"]]}, "'age', which is not"),
        ({"groups": [[15]]}, "15, which is not"),
        ({"growth": 1}, "growth above 1"),
        ({"dynamic": True, "kernel": "precomputed"}, "cannot recompute"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(ValueError, match=message):
        fit(**settings)
