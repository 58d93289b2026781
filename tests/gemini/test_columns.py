"""Columns with a large offset, with a wild value, or with no numbers in them."""

import warnings
from datetime import date
from functools import partial

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse
from sklearn.datasets import load_breast_cancer, load_digits, load_wine, make_blobs
from sklearn.metrics import adjusted_rand_score as ari

from infoclust import (
    DouglasTree,
    GeminiClustering,
    KauriTree,
    SparseGeminiClustering,
    gemini_objective,
    geodesic_distances,
    gstm,
)
from infoclust.gemini import affinity
from infoclust.gemini.columns import warn_of_outliers

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

X, y = make_blobs([40, 30, 20], centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
TABLE = pd.DataFrame(X, columns=["width", "height"])
OFFSET = 1.7e9
ESTIMATORS = {
    "gemini": partial(GeminiClustering, 3, n_init=2, random_state=0),
    "sparse": partial(SparseGeminiClustering, 3, n_init=2, growth=1.5, random_state=0),
    "douglas": partial(DouglasTree, 3, n_init=2, max_iter=40, random_state=0),
    "kauri": partial(KauriTree, 3),
}
every = pytest.mark.parametrize("name", ESTIMATORS)
TRANSPORT = {"divergence": "wasserstein"}


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    ("name", "settings"),
    [
        *((name, {"kernel": kernel}) for name in ESTIMATORS for kernel in ("linear", "rbf")),
        *(("gemini", {"model": "kernel", "kernel": k}) for k in ("linear", "rbf", "laplacian")),
        *(("gemini", TRANSPORT | {"metric": m}) for m in ("euclidean", "l2", "l1", "geodesic")),
        ("gemini", {"model": "mlp", "kernel": "rbf", "batch_size": 30}),
        ("gemini", {"model": "categorical"}),
        ("douglas", TRANSPORT),
    ],
    ids=str,
)
def test_an_offset_changes_nothing(name, settings, form):
    near, far = form(X), form(X + np.array([OFFSET, 0]))
    plain, shifted = (ESTIMATORS[name](**settings).fit(rows) for rows in (near, far))
    assert ari(y, plain.labels_) == 1
    assert (shifted.labels_ == plain.labels_).all() and (shifted.predict(far) == y).all()
    if (name, settings) == ("kauri", {"kernel": "linear"}):  # by definition, a sum of squares
        assert shifted.score(far) == pytest.approx(len(X) * OFFSET**2)
    else:
        assert shifted.score(far) == pytest.approx(plain.score(near), rel=1e-3)


def test_an_offset_changes_no_geodesic(monkeypatch):
    wide = np.tile(X, 10)  # with many columns, neighbours are found from products of rows
    np.testing.assert_allclose(geodesic_distances(wide + OFFSET), geodesic_distances(wide), 1e-4)
    monkeypatch.setattr(affinity, "GRAPH_NODES", 50)
    near, far = (affinity.cost_affinity("geodesic", None, rows) for rows in (X, X + OFFSET))
    rows = np.arange(len(X))
    np.testing.assert_allclose(far.block(rows, rows), near.block(rows, rows), atol=1e-4)


@pytest.mark.parametrize("divergence", ["mmd", "wasserstein"])
@pytest.mark.parametrize("form", [np.asarray, np.ndarray.tolist, torch.tensor])
def test_an_offset_changes_no_objective_in_single_precision(divergence, form):
    probs = torch.eye(3)[y]
    value = gemini_objective(probs, divergence, features=form(X + OFFSET))
    assert value.dtype == torch.float32
    torch.testing.assert_close(value, gemini_objective(probs, divergence, features=X))


def test_an_offset_is_pointed_out_to_your_own_module():
    model = ESTIMATORS["gemini"](model=torch.nn.Linear, max_iter=1)
    with pytest.warns(UserWarning, match="Column 'height' varies little"):
        model.fit(TABLE.assign(width=5.0, height=TABLE.height + OFFSET))


@every
def test_a_wild_value_is_pointed_out(name):
    table = TABLE.copy()
    table.loc[7, "height"] = -999999
    with pytest.warns(UserWarning, match="Column 'height' holds -999999 at position 7") as caught:
        ESTIMATORS[name]().fit(table)
    assert [warning.filename for warning in caught] == [__file__]


def spoiled(rows, where, value):
    rows = np.array(rows)
    rows[where] = value
    return rows


WILD = spoiled(X, (7, 1), -999999)


@pytest.mark.parametrize(
    "rows",
    [
        pytest.param(spoiled(X, (7, 1), -999), id="a smaller code"),
        pytest.param(spoiled(X, np.s_[::6, 1], -999999), id="repeated"),
        pytest.param(spoiled(WILD, (9, 1), 888888), id="two codes"),
        pytest.param(spoiled(X, 7, [-99999, -999999]), id="a whole row"),
        pytest.param(WILD * [10_000, 1], id="beside large units"),
        pytest.param((WILD - WILD.mean(0)) / WILD.std(0), id="standardised since"),
        pytest.param(spoiled(X + OFFSET, (7, 1), 0), id="a missing time"),
        pytest.param(sparse.csr_array(spoiled(X * [1, 0], (7, 1), -999999)), id="sparse"),
    ],
)
def test_wild_values_of_other_kinds(rows):
    with pytest.warns(UserWarning, match="Column 'height'"):
        warn_of_outliers(rows, ["width", "height"])


def test_ordinary_data_raises_no_alarm():
    rng = np.random.default_rng(0)
    counts = sparse.random_array((300, 2000), density=0.01, format="csr", rng=rng)
    counts.data = rng.zipf(2.5, counts.nnz).astype(float)
    tables = [load().data for load in (load_digits, load_wine, load_breast_cancer)]
    tables += [gstm(n, random_state=seed)[0] for n in (100, 1000) for seed in range(20)]
    tables += [counts, rng.normal(size=(200, 384)), rng.lognormal(0, 2, (500, 3)), np.eye(30)]
    with warnings.catch_warnings(record=True, action="always") as caught:
        for rows in tables:
            warn_of_outliers(rows, [f"x{j}" for j in range(rows.shape[1])])
    assert not caught


POSTCODES = np.array([10115, 40210, 80331])[y]
DAYS = pd.date_range("2020-01-01", periods=len(y))


@every
@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (pd.Categorical(POSTCODES), "categories"),
        (pd.array(POSTCODES.astype(str), dtype="string"), "text"),
        (pd.Series([*POSTCODES[1:], "10115"], dtype=object), "text"),
        (DAYS, "dates"),
        (DAYS.tz_localize("UTC"), "dates"),
        ([date(2020, 1, 1)] * len(y), "dates"),
        (DAYS - DAYS[0], "durations"),
    ],
)
def test_a_column_without_numbers_is_named(name, values, kind):
    with pytest.raises(ValueError, match=f"Column 'extra' holds {kind}"):
        ESTIMATORS[name]().fit(TABLE.assign(extra=values))


def test_new_rows_and_plain_lists_are_checked_too():
    model = KauriTree(3).fit(TABLE.assign(zip=POSTCODES))
    with pytest.raises(ValueError, match="Column 'zip' holds categories"):
        model.predict(TABLE.assign(zip=pd.Categorical(POSTCODES)))
    with pytest.raises(ValueError, match="Column 'x1' holds text"):
        KauriTree(2).fit([[1.5, "10115"], [2.5, "80331"]])


def test_numbers_of_any_type_are_accepted():
    table = TABLE.astype({"width": object, "height": "Float64"})
    table = table.assign(flag=y == 0, count=pd.array(y, dtype="Int8"))
    assert (KauriTree(3).fit_predict(table) == y).all()
