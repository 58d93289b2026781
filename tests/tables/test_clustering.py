import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

from infoclust import cluster_table, load_dataset
from infoclust.tables import METHODS, clustering
from infoclust.tables.result import TableNotice

pytestmark = pytest.mark.filterwarnings("ignore::infoclust.tables.result.TableNotice")


def test_the_result_is_in_the_tables_own_terms(people, finds_owners):
    before = people.copy()
    result = cluster_table(people.set_axis(range(60, 0, -1)), 2)
    assert finds_owners(result) and not result.notes and people.equals(before)
    assert result.importance.index[-1] == "height" and result.importance["home"] == pytest.approx(1)
    assert result.names == ["home: rents, low income", "home: owns, high income"]
    owners = result.summary().loc[1]
    assert owners["size"] == 20 and owners["typical home"] == "owns (100%)"
    assert float(owners["typical income"]) == sorted(people["income"][40:])[9]
    assert ((result.confidence > 0) & (result.confidence <= 1)).all()


@pytest.mark.parametrize("method", METHODS)
def test_each_method_takes_mixed_columns_with_gaps(people, finds_owners, method):
    people.loc[[3, 50], "age"], people.loc[[4, 51], "height"] = np.nan, np.nan
    result = cluster_table(people, 2, method)
    assert finds_owners(result) and (result.predict(people) == result.labels).all()


@pytest.mark.parametrize(
    "name",
    [
        *(pytest.param(n, marks=pytest.mark.download) for n in ("heart", "congress")),
        "wine",
        "digits",
    ],
)
def test_it_matches_scaled_k_means(name, request):
    if name in ("heart", "congress"):
        request.getfixturevalue("mirror")
    data = load_dataset(name)
    k = len(data.target_names)
    peer = KMeans(k, n_init=10, random_state=0).fit_predict(scale(data.data))
    ours = cluster_table(pd.DataFrame(data.data, columns=data.feature_names), k).labels
    assert adjusted_rand_score(data.target, ours) > adjusted_rand_score(data.target, peer) - 0.01


def test_units_offsets_and_text_change_nothing():
    table = pd.DataFrame(load_dataset("wine").data)
    other = (table * np.logspace(-9, 9, 13)).assign(**{"12": table[12] + 1.7e9}).drop(columns=12)
    written = table.map(lambda value: f"{value:,.4f} €".translate({44: ".", 46: ","}))
    expected = cluster_table(table, 3).labels
    assert all((cluster_table(t, 3).labels == expected).all() for t in (other, written))


def test_a_wild_value_decides_nothing_and_is_told(people, finds_owners):
    people.loc[5, "income"] = -999999
    with pytest.warns(TableNotice, match="'income' that lie far from the others, such as -999999"):
        assert finds_owners(cluster_table(people[["income", "age"]], 2))


def test_a_skewed_amount_counts_by_its_logarithm():
    rng, kind = np.random.default_rng(0), np.arange(600) % 3
    result = cluster_table(pd.DataFrame({"spend": rng.lognormal(3 * kind, 0.7)}), 3)
    assert adjusted_rand_score(kind, result.labels) > 0.8


def test_a_small_group_is_kept_and_auto_finds_it():
    X, classes = make_blobs([400, 100, 25], 6, random_state=1)
    result = cluster_table(X)
    assert (result.labels == classes).all() and "3, is a guess" in result.notes[-1]
    noise = np.random.default_rng(0).normal(size=(200, 8))
    assert "overlap" in cluster_table(noise).notes[-1] and "overlap" not in result.notes[-1]


def test_a_long_table_is_fitted_on_a_sample_and_counted_whole(monkeypatch):
    monkeypatch.setattr(clustering, "_FITTED_ROWS", 300)
    X, classes = make_blobs([3000, 2000], 6, random_state=1)
    result = cluster_table(X, 2)
    assert len(result.model.labels_) == 300 and (result.labels == classes).all()
    assert result.rules["rows"].sum() == 5000


def test_an_empty_row_is_unassigned(people):
    result = cluster_table(people.reindex(range(61)), 2)
    assert result.labels[-1] == -1 and result.label_names[-1] == "unassigned"
    assert result.sizes.tolist() == [40, 20] and result.confidence[-1] == 0


def test_new_rows_are_read_as_the_old_ones_were(people):
    result = cluster_table(people, 2)
    new = {
        "other": [1, 2, 3],
        "home": ["OWNS", "a boat", None],
        "income": ["5,100.00", "1900", ""],
        "height": None,
        "age": [61, "young", None],
    }
    with pytest.warns(TableNotice, match="such as 'young' in row 2"):
        assert result.predict(pd.DataFrame(new)).tolist() == [1, 0, -1]
    assert [result.predict(people[i : i + 1])[0] for i in (0, 59)] == [0, 1]
    assert len(result.predict(people[:0])) == 0
    with pytest.raises(ValueError, match="lack the columns 'age'"):
        result.predict(people.drop(columns="age"))
    with pytest.raises(ValueError, match="60 of the cells of 'age'"):
        result.predict(people.assign(age="old"))


@pytest.mark.parametrize(("k", "n_found"), [(1, 1), (2, 2), (4, 2), ("auto", 2)])
def test_two_distinct_rows(k, n_found):
    result = cluster_table(pd.DataFrame({"a": [1.5, 9, 1.5, 9], "b": list("xyxy")}), k)
    assert len(result.summary()) == len(set(result.names)) == n_found and result.fidelity == 1
    assert ("only 2 clusters, not 4" in repr(result)) == (k == 4)


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        ("file.csv", {}, "Expected a DataFrame, got a str"),
        (pd.DataFrame(), {}, "no column to cluster by"),
        ({"id": [1, 2, 3], "a": 5}, {}, "no column to cluster by.*'id'.*'a'"),
        ({"a": [1, 5]}, {"n_clusters": 3}, "Only 2 rows.*n_clusters=3"),
        ({"a": [1, 5]}, {"n_clusters": "many"}, "whole number"),
        ({"a": [1, 5]}, {"method": "fast"}, "method must be one of"),
        ({"a": [1, 5]}, {"decimal": ";"}, "decimal must be one of"),
    ],
)
def test_bad_input_is_refused(frame, options, message):
    with pytest.raises(ValueError, match=message):
        cluster_table(frame, **options)


def test_text_stays_text_in_a_notebook(people):
    table = people.rename(columns={"home": "<b>"}).assign(**{"<script>": 1})
    page = cluster_table(table, 2)._repr_html_()
    assert "&lt;b&gt;" in page and "&lt;script&gt;" in page
    assert "<b>" not in page and "<script>" not in page
