import re

import numpy as np
import pandas as pd
import pytest
import torch
from gemclus.tree import Kauri
from scipy import sparse
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.metrics import pairwise_kernels

from infoclust import DouglasTree, KauriTree, load_dataset
from infoclust.gemini import affinity
from infoclust.gemini.douglas import SoftGrid
from infoclust.gemini.kauri_growth import Growth
from infoclust.gemini.objectives import DIVERGENCES
from infoclust.gemini.rules import round_between
from infoclust.gemini.starts import Initializer

IRIS = load_dataset("iris")


def objective(gram, labels):
    return sum(gram[labels == k][:, labels == k].sum() / np.sum(labels == k) for k in set(labels))


def best_by_trial(X, gram, growth, n_clusters):
    """Try every cut of every leaf, with every move that the method allows."""
    labels, best = growth.labels, 0
    used = int(labels.max()) + 1
    for leaf in growth.leaves:
        own = labels[leaf.members[0]]
        others = [k for k in range(used) if k != own]
        moves = [(own, k) for k in others + [used] * (used < n_clusters)]
        moves += [move[::-1] for move in moves]
        if np.sum(labels == own) > len(leaf.members):
            moves += [(a, b) for a in others for b in others if a != b]
            moves += [(used, used + 1)] * (used + 2 <= n_clusters)
        for values in X[leaf.members].T:
            for cut in np.unique(values)[:-1]:
                for move in moves:
                    trial = labels.copy()
                    trial[leaf.members] = np.where(values <= cut, *move)
                    best = max(best, objective(gram, trial) - objective(gram, labels))
    return best


@pytest.mark.parametrize("kind", ["linear", "rbf", "sparse"])
@pytest.mark.parametrize("seed", range(4))
def test_each_split_is_the_best_one(kind, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(24, 3)).round(1) * (rng.random((24, 3)) < 0.7)
    gram = pairwise_kernels(X, metric="rbf" if kind == "rbf" else "linear")
    kernel = None if kind == "linear" else affinity.Affinity(gram, None)
    growth = Growth(sparse.csr_array(X) if kind == "sparse" else X, kernel, list("abc"), 1, 3, rng)
    for _ in range(7):
        gain, how = growth.best_split(3 + seed % 2, np.inf)
        assert gain == pytest.approx(best_by_trial(X, gram, growth, 3 + seed % 2), abs=1e-9)
        if gain < 1e-9:
            break
        before = objective(gram, growth.labels)
        growth.split(*how)
        assert objective(gram, growth.labels) == pytest.approx(before + gain)
        assert (growth.tree.predict(X) == growth.labels).all()


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_kauri_reaches_the_objective_of_gemclus(kernel):
    X = np.random.default_rng(0).normal(size=(200, 5))
    X = (X - X.mean(0)) / X.std(0)  # where both take the same gamma
    theirs = Kauri(4, max_leaves=12, kernel=kernel).fit(X).score(X)
    assert KauriTree(4, max_leaves=12, kernel=kernel).fit(X).score(X) == pytest.approx(theirs)


def test_strips_and_matrices_give_one_tree(monkeypatch):
    X = np.random.default_rng(0).normal(size=(400, 3))
    expected = KauriTree(4).fit(X).rules()
    assert KauriTree(4).fit(X, affinity=X @ X.T).rules() == expected
    assert (KauriTree(4).fit_predict(X + 1e9) == KauriTree(4).fit_predict(X)).all()
    monkeypatch.setattr(affinity, "_BLOCK_ENTRIES", 1)
    assert KauriTree(4, kernel=lambda a, b: a @ b.T).fit(X).rules() == expected


def test_the_limits_of_a_kauri_tree():
    X = load_dataset("digits", n_samples=400).data
    assert KauriTree(10, max_leaves=13).fit(X).n_leaves_ == 13
    assert max(depth for _, depth, _ in KauriTree(10, max_depth=3).fit(X).tree_.walk()) == 3
    nodes = KauriTree(10, min_samples_leaf=25).fit(X).tree_.nodes
    assert min(node.size for node in nodes) >= 25
    assert 10 < KauriTree(10).fit(X).n_leaves_ < KauriTree(10, max_leaves=400).fit(X).n_leaves_
    drawn = [KauriTree(10, max_features=3, random_state=s).fit(X).rules() for s in (0, 0, 1)]
    assert drawn[0] == drawn[1] != drawn[2]


@pytest.mark.parametrize("model", [KauriTree(3), DouglasTree(3, n_cuts=2, random_state=0)])
def test_the_printed_rules_are_the_model(model):
    table = pd.DataFrame(IRIS.data, columns=["sl", "sw", "pl", "pw"])
    new = table + np.random.default_rng(0).normal(0, 0.5, table.shape)
    text, conditions, by_text = model.fit(table).rules(), [], np.full(150, -1)
    for bars, condition, cluster, size in re.findall(
        r"^([| ]*)([^:\n]+)(?:: cluster (\d) \((\d+) rows?\))?$", text, re.MULTILINE
    ):
        conditions[len(bars) // 4 :] = [condition]
        if cluster:
            by_text[new.eval(" and ".join(conditions))] = int(cluster)
            assert table.eval(" and ".join(conditions)).sum() == int(size)
    assert (by_text == model.predict(new)).all() and ari(IRIS.target, model.labels_) > 0.6


def test_thresholds_lie_between_their_neighbours():
    rng = np.random.default_rng(0)
    for low in rng.normal(size=200) * 10.0 ** rng.integers(-20, 20, 200):
        for high in (np.nextafter(low, np.inf), low + abs(low) * rng.random() * 3):
            assert low <= round_between(low, high) < high


@pytest.mark.parametrize("d", [1, 2, 3])
def test_the_soft_grid_follows_its_formula(d):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(7, d))
    grid = SoftGrid(X, 2, 0.5, Initializer((1, 2), rng))
    grid.cells.data = torch.tensor(rng.normal(size=grid.cells.shape)).float()
    x, cuts = grid.read(X, slice(None)), grid.cuts[0].detach().sort().values
    for row, found in zip(x.T, grid(x)[0].T, strict=True):
        shares = torch.ones(1)
        for value, b in zip(row, cuts, strict=True):
            logits = torch.stack([(j + 1) * value - b[:j].sum() for j in range(3)])
            shares = torch.kron(shares, (logits / 0.5).softmax(0))
        assert torch.allclose(found, grid.cells[0] @ shares, atol=1e-5)


@pytest.mark.parametrize("divergence", DIVERGENCES)
def test_douglas_moves_its_cuts_into_the_gaps(divergence):
    X, y = make_blobs([40, 40, 40], centers=[[0, 0], [10, 0], [0, 10]], random_state=0)
    model = DouglasTree(3, divergence=divergence, random_state=0).fit(X)
    assert ari(y, model.labels_) == 1 and len(model.tree_.nodes) == 5
    assert (np.abs(model.cuts_ - 5) < 3).all()


def test_douglas_refuses_too_many_cells():
    with pytest.raises(ValueError, match=r"2\*\*64 cells; the limit is 65536"):
        DouglasTree(3).fit(load_dataset("digits").data)
