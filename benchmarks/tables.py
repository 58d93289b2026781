"""cluster_table beside k-means on scaled and one-hot columns: mean ARI of five seeds, and time."""

import warnings

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks.common import in_new_process, k_means, timed
from infoclust import cluster_table, load_dataset
from infoclust.tables import METHODS
from infoclust.tables.result import TableNotice

SEEDS = range(5)
HEART_WORDS = {
    "sex": {0: "F", 1: "M"},
    "chest": {1: "typical", 2: "atypical", 3: "non-anginal", 4: "none"},
    "fasting_blood_sugar": {0: "normal", 1: "high"},
    "resting_electrocardiographic_results": {0: "normal", 1: "abnormal", 2: "hypertrophy"},
    "exercise_induced_angina": {0: "no", 1: "yes"},
    "slope": {1: "up", 2: "flat", 3: "down"},
    "thal": {3: "normal", 6: "fixed", 7: "reversible"},
}


def labelled_tables():
    """The defaults were chosen with all but the last two in view."""
    for name in ("heart", "congress", "wine", "digits", "iris", "usps", "mnist5k"):
        data = load_dataset(name, n_samples=2000 if name in ("usps", "mnist5k") else None)
        table = pd.DataFrame(data.data, columns=data.feature_names)
        yield name, table, data.target
        if name == "heart":
            words = {column: table[column].map(words) for column, words in HEART_WORDS.items()}
            yield "heart, in words", table.assign(**words), data.target
        if name == "congress":
            yield "congress, in words", table.map({1: "yes", -1: "no"}.get), data.target


def customers(n):
    """Return four kinds of customer in twelve columns, all text as a CSV file gives them."""
    rng = np.random.default_rng(0)
    kind = rng.choice(4, n, p=[0.5, 0.3, 0.15, 0.05])
    joined = pd.Timestamp("2015") + pd.to_timedelta(600 * kind + rng.integers(900, size=n), "D")
    table = {
        "customer": [f"C{i:07}" for i in range(n)],
        "spend": [f"${value:,.2f}" for value in rng.lognormal(4 + kind, 0.7)],
        "discount": [f"{value:.1f}%" for value in rng.normal(10 + 5 * (kind % 2), 2)],
        "joined": joined.strftime("%d/%m/%Y"),
        "plan": np.array(["free", "basic", "plus", "firm"])[(kind + (rng.random(n) < 0.2)) % 4],
        "region": rng.choice([f"region {letter}" for letter in "abcdefghijkl"], n),
    }
    for j in range(6):
        table[f"score_{j}"] = rng.normal(2.0 * (kind == j)).round(1).astype(str)
    return pd.DataFrame(table, dtype=object).mask(rng.random((n, 12)) < 0.03, ""), kind


def scaled(table):
    amounts = make_pipeline(SimpleImputer(), StandardScaler())
    steps = make_column_transformer(
        (amounts, make_column_selector(dtype_include="number")),
        remainder=OneHotEncoder(sparse_output=False),
    )
    return steps.fit_transform(table)


def quality(table, classes):
    k, row = len(set(classes)), {}
    runs = [k_means(scaled(table), k, seed) for seed in SEEDS]
    row["scaled k-means"] = np.mean([adjusted_rand_score(classes, labels) for labels in runs])
    for method in METHODS:
        seeds = SEEDS if method == METHODS[0] or table.shape[1] < 100 else SEEDS[:1]
        results = [cluster_table(table, k, method, seed) for seed in seeds]
        row[method] = np.mean([adjusted_rand_score(classes, result.labels) for result in results])
    default, seconds = timed(cluster_table, table, k)
    chosen = len(cluster_table(table).names)
    return row | {"fidelity": default.fidelity, "classes": k, "auto": chosen, "s": seconds}


def at_scale(n):
    warnings.simplefilter("ignore", TableNotice)
    table, kind = customers(n)
    result, seconds = timed(cluster_table, table, 4)
    ari = adjusted_rand_score(kind, result.labels)
    return {METHODS[0]: ari, "fidelity": result.fidelity, "s": seconds}


def run():
    warnings.simplefilter("ignore", TableNotice)
    rows = {name: quality(table, classes) for name, table, classes in labelled_tables()}
    for n in (10_000, 100_000, 500_000):
        row, memory = in_new_process(at_scale, n)
        rows[f"customers, {n:,}"] = row | {"GB": memory}
    return pd.DataFrame(rows).T
