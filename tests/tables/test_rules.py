"""A rule is read here as a person would read it, and must select the rows that it claims."""

import re

import numpy as np
import pandas as pd
import pytest

from infoclust import cluster_table
from infoclust.tables import clustering

pytestmark = pytest.mark.filterwarnings("ignore::infoclust.tables.result.TableNotice")


def meets(table, condition):
    if found := re.fullmatch(r"\((.*) or missing\)", condition):
        name = next(word for word in found[1].split() if word in table)
        return meets(table, found[1]) | table[name].isna()
    if not (found := re.fullmatch(r"(\w+) is (not |neither |after |up to |)(.*)", condition)):
        return table.eval(condition, engine="python")
    column, way, rest = table[found[1]], found[2].strip(), found[3]
    if way in ("after", "up to"):
        return column > rest if way == "after" else column <= rest
    listed = column.isna() if rest == "missing" else column.isin(re.split(" n?or ", rest))
    return column.notna() & ~listed if way else listed


@pytest.mark.parametrize("seed", range(8))
def test_each_row_meets_one_rule_and_the_shares_are_true(seed, monkeypatch):
    monkeypatch.setattr(clustering, "_FITTED_ROWS", 1)  # then 100 rows for each cluster
    rng, n = np.random.default_rng(seed), 900
    table = pd.DataFrame(
        {
            "age": rng.integers(18, 90, n),
            "dose": rng.lognormal(-18, 1.5, n),
            "offset": 1.7e9 + rng.random(n),
            "thal": rng.choice(["normal", "fixed", "reversible"], n, p=[0.5, 0.2, 0.3]),
            "shop": [f"s{value}" for value in rng.zipf(2, n)],
        }
    ).mask(rng.random((n, 5)) < 0.15)
    result = cluster_table(table, 3 + seed)
    labels, met = result.labels, np.zeros(n, dtype=int)
    for rule in result.rules.itertuples():
        rows = np.all([meets(table, part) for part in rule.rule.split(" and ")], axis=0)
        rows &= labels != -1
        right = np.sum(labels[rows] == rule.cluster)
        assert rows.sum() == rule.rows and right / rule.rows == rule.precision
        assert right / result.sizes[rule.cluster] == rule.coverage
        met += rows
    assert (met == (labels != -1)).all() and result.fidelity > 0.7


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([50, 52, 54, 54, 70, 71], ["x <= 60", "x > 60"]),
        (["1.5%", "2%", "2.5%", "2%", "41%", "40%"], ["x <= 20%", "x > 20%"]),
        (
            ["2024-01-01", "2024-01-02", "2024-01-03", "2024-01-03", "2024-01-23", "2024-01-24"],
            ["x is up to 2024-01-13", "x is after 2024-01-13"],
        ),
        (["normal"] * 8 + ["fixed", "reversible"] * 2, ["x is normal", "x is not normal"]),
    ],
)
def test_rules_are_in_the_users_units_and_words(cells, expected):
    assert cluster_table(pd.DataFrame({"x": cells}), 2).rules["rule"].tolist() == expected


def test_a_numbered_column_is_called_a_column():
    result = cluster_table([[1.0], [1.5], [9.0]], 2)
    assert result.rules["rule"][0] == "column 0 <= 5" and result.names[0] == "low column 0"
