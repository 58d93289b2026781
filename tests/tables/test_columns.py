"""How each kind of column is read, or left out."""

from datetime import datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from infoclust import cluster_table
from infoclust.tables.columns import Survey
from infoclust.tables.result import TableNotice

pytestmark = pytest.mark.filterwarnings("ignore::infoclust.tables.result.TableNotice")


def read(cells, decimal=None, dayfirst=None, **others):
    """Return the column's values as a rule would show them, and the notes."""
    survey = Survey.of(pd.DataFrame({"x": cells, **others}), False, decimal, dayfirst)
    shown = [None if np.isnan(v) else survey.forms["x"].show(v) for v in survey.values["x"]]
    return shown, " ".join(survey.all_notes())


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", " 7 ", "-2e3", "n/a", "", "-"], ["1234.5", "7", "-2000", None, None, None]),
        (["1.234,5", "1.234", "0,125", "−3"], ["1234.5", "1234", "0.125", "-3"]),
        (["1\u202f234,5", "1 000 000", "1'234.5"], ["1234.5", "1000000", "1234.5"]),
        (["12,34,567.5", ".5", "'7", "8-"], ["1234567.5", "0.5", "7", "-8"]),
        (["$1,200.50", "($30)", "-$4", "$-5", "6"], ["$1200.5", "-$30", "-$4", "-$5", "$6"]),
        (["12,50 €", "€3", "EUR 1", "4 €", "5€"], ["12.5 €", "3 €", None, "4 €", "5 €"]),
        (["12.5%", "7 %", "0"], ["12.5%", "7%", "0%"]),
        (["70 kg", "81.5kg", "?"], ["70 kg", "81.5 kg", None]),
        ([1.234, "2,5", Decimal("3.5"), None, np.inf], ["1.234", "2.5", "3.5", None, None]),
        (pd.array([1, None, 30], "int64[pyarrow]"), ["1", None, "30"]),
        (["31/01/2024", "01/02/2024", ""], ["2024-01-31", "2024-02-01", None]),
        (["1/31/24", "2/1/24"], ["2024-01-31", "2024-02-01"]),
        (["01.02.2024", "03.02.2024"], ["2024-02-01", "2024-02-03"]),
        (["Jan 5, 2024", "Mar 17, 2023"], ["2024-01-05", "2023-03-17"]),
        (["2024-01-02T03:00+01:00", datetime(2024, 5, 6)], ["2024-01-02 02:00:00", "2024-05-06"]),
        (pd.to_datetime(["2024-01-02", None, "1850-01-02"]), ["2024-01-02", None, "1850-01-02"]),
        (["8:30", time(9, 5), timedelta(hours=36)], ["8:30:00", "9:05:00", "1 day, 12:00:00"]),
        (pd.to_timedelta(["90s", "2D"]), ["0:01:30", "2 days, 0:00:00"]),
        ([True, False, None, True, False], ["True", "False", None, "True", "False"]),
        (["Yes", "yes ", "Yes", "None", "none", "N/A"], ["Yes"] * 3 + ["None"] * 2 + [None]),
        (["café", "café", "cafe\u0301", "Café.", "tea", "tea"], ["café"] * 4 + ["tea"] * 2),
        (["－１２．５", "3"], ["-12.5", "3"]),
        (["0", "1", "3+"] * 3, ["0", "1", "3+"] * 3),
        (["00501", "10115"] * 2, ["00501", "10115"] * 2),
    ],
)
def test_cells_are_read_as_people_write_them(cells, expected):
    assert read(cells)[0] == expected


def test_a_doubtful_decimal_mark_is_settled_by_another_column_or_the_user_or_told():
    cells = ["1,234", "950", "12"]
    assert read(cells, other=["0,5", "1,5", "2"]) == (["1.234", "950", "12"], "")
    assert read(cells, decimal=",") == (["1.234", "950", "12"], "")
    assert read(cells, decimal=".") == (["1234", "950", "12"], "")
    assert "'1,234' was read as 1234" in read(cells)[1] and "--decimal" in read(cells)[1]


def test_a_doubtful_order_of_day_and_month_is_settled_by_the_user_or_told():
    cells = ["01/02/2024", "03/02/2024"]
    assert read(cells, dayfirst=True) == (["2024-02-01", "2024-02-03"], "")
    assert read(cells, dayfirst=False) == (["2024-01-02", "2024-03-02"], "")
    assert "'01/02/2024' was read as 2024-01-02" in read(cells)[1]
    assert not read(["01.02.2024", "03.02.2024"])[1]


def test_one_late_date_settles_the_order_for_a_long_column():
    cells = ["01/02/2024", "03/02/2024"] * 2000
    cells[1001] = "25/02/2024"
    shown, notes = read(cells)
    assert shown[0] == "2024-02-01" and shown[1001] == "2024-02-25" and "dayfirst" not in notes


def test_a_cell_that_cannot_be_read_is_told():
    shown, notes = read(["1.5", "2.5", "3.5", "4.5", "see note"])
    assert shown[-1] is None and "1 of the cells of 'x', such as 'see note' in row 5" in notes


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("row", range(60), "an identifier"),
        ("serial", np.random.default_rng(0).permutation(80)[:60], "an identifier"),
        ("account", np.random.default_rng(0).integers(10**9, 10**10, 60), "an identifier"),
        ("customerId", np.arange(60) ** 3, "an identifier"),
        ("ticket", [f"T-{n}" for n in range(60)], "an identifier"),
        ("remark", [f"this is what customer {n} wrote" for n in range(60)], "free text"),
        (
            "town",
            [*"aabb", *[f"town {n // 2}" for n in range(20)], *map(chr, range(900, 936))],
            "too many different values",
        ),
        ("year", 2024, "constant"),
        ("country", ["UK"] * 58 + [None] * 2, "constant"),
        ("nothing", "", "empty"),
        ("tags", [[n] for n in range(60)], "an identifier"),
        ("cluster_2", [0, 1] * 30, "an earlier clustering"),
    ],
)
def test_a_useless_column_is_left_out_aloud(people, name, cells, reason):
    with pytest.warns(TableNotice, match=f"Left out '{name}': {reason}"):
        result = cluster_table(people.assign(**{name: cells}), 2)
    assert result.left_out == {name: reason} and f"'{name}'" in repr(result)
    assert result.importance.equals(cluster_table(people, 2).importance)


def test_a_chosen_column_is_no_identifier(people):
    table = people.assign(year=range(1960, 2020))
    assert list(cluster_table(table, 2, columns=["YEAR"]).importance.index) == ["year"]
    with pytest.raises(ValueError, match=r"No column is called 'wage'.*'age'"):
        cluster_table(table, 2, columns=["wage"])


@pytest.mark.parametrize("name", ["zip", "typed"])
def test_codes_are_categories_and_not_amounts(name):
    codes = pd.Series([10115, 80331, 50667] * 4, dtype="category" if name == "typed" else int)
    rules = cluster_table(codes.to_frame(name), 3).rules["rule"]
    assert sorted(rules) == [f"{name} is {code}" for code in (10115, 50667, 80331)]


def test_a_blank_tick_box_is_an_answer(people, finds_owners):
    table = people[["height"]].assign(garden=[""] * 40 + ["x"] * 20, car=[None] * 40 + [1] * 20)
    result = cluster_table(table, 2)
    assert finds_owners(result) and result.names[1].count(": not") == 0
    assert result.rules["rule"][0].endswith("is missing") and result.fidelity == 1


def test_columns_of_one_name_are_both_used(people, finds_owners):
    result = cluster_table(table := people.set_axis(["a", "a", 7, "a"], axis=1), 2)
    assert finds_owners(result) and set(result.importance.index) == {"a", "a (2)", "a (3)", "7"}
    assert (result.predict(table) == result.labels).all()
