import datetime

import numpy as np
import pandas as pd
import pytest

from infoclust.documents.page_columns import read_columns
from infoclust.report.groups import group

DAYS = pd.to_datetime(["2024-12-31", "2025-01-02", "2025-01-25", "2025-04-03"])
MONTHS = ["Dec 2024", "Jan 2025", "Feb 2025", "Mar 2025", "Apr 2025"]


def read(column):
    return read_columns(column, len(column))[0]


def grouped(column):
    return group(read(column))


def groups_of(values):
    grouping = grouped(pd.Series(values))
    return [grouping.groups[code] for code in grouping.codes]


FORMS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d %B %Y", "%b %d, %Y", "%d-%b-%y"]
FORMS += ["%Y-%m-%dT23:59:00-08:00", "%m/%d/%y 11:30 PM", "%a %b %d 10:00:00 +0000 %Y", "%Y/%m/%d"]


@pytest.mark.parametrize(
    "dates",
    [
        DAYS,
        DAYS.tz_localize("Asia/Tokyo"),
        DAYS.date,
        pd.Categorical(DAYS),
        [
            datetime.datetime(2024, 12, 31, 9),
            "2025-01-02",
            "25 Jan 2025",
            datetime.date(2025, 4, 3),
        ],
        *(DAYS.strftime(form) for form in FORMS),
    ],
)
def test_dates_fall_into_months_in_order_with_the_empty_ones_kept(dates):
    grouping = grouped(pd.Series(dates))
    assert grouping.groups == MONTHS and grouping.codes.tolist() == [0, 1, 1, 4]
    assert grouping.remark == "The dates are grouped by month."


@pytest.mark.parametrize(
    ("days", "first"),
    [(5, "01 Jan 2020"), (50, "30 Dec 2019"), (400, "Jan 2020"), (2000, "Q1 2020"), (9000, "2020")],
)
def test_the_period_suits_the_span(days, first):
    groups = grouped(pd.Series(pd.date_range("2020-01-01", periods=days))).groups
    assert groups[0] == first and 5 <= len(groups) <= 36


def test_stray_dates_do_not_coarsen_the_rest():
    days = [*pd.date_range("2025-01-01", "2025-06-30").astype(str), "1900-01-01", "2199-01-01"]
    found = groups_of([*days, "unknown", None])
    assert found[0] == "Jan 2025" and found[-4:] == ["Earlier", "Later", "(other)", "(missing)"]


def test_centuries_of_dates_stay_few_groups():
    assert len(grouped(pd.Series([f"{year}-06-01" for year in range(1700, 2000)])).groups) <= 38


def test_an_ambiguous_order_of_day_and_month_is_announced():
    assert "taken as month, day" in grouped(pd.Series(["01/02/2025", "03/04/2025"])).remark
    assert "taken as day, month" in grouped(pd.Series(["01.02.2025", "03.04.2025"])).remark


@pytest.mark.parametrize(
    "ratings", [[10, 2, np.nan, 2], ["10", "2", "", "2.0"], pd.array([10, 2, None, 2], "Int64")]
)
def test_ratings_keep_their_order_and_missing_ones_are_counted(ratings):
    grouping = grouped(pd.Series(ratings, index=[3, 3, 1, 0]))
    assert grouping.groups == ["2", "10", "(missing)"] and grouping.codes.tolist() == [1, 0, 2, 0]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,5", "1.200,25"], [1.5, 1200.25]),
        (["1,200", "3.5"], [1200, 3.5]),
        (["-$5", "$1e3"], [-5, 1000]),
    ],
)
def test_numbers_are_read_as_people_write_them(cells, numbers):
    assert read(pd.Series(cells)).values.tolist() == numbers


@pytest.mark.parametrize(
    "values",
    [np.linspace(-1, 1, 500), 1.7e9 + np.arange(500), np.r_[np.zeros(470), 1.5 ** np.arange(30)]],
)
def test_many_numbers_fall_into_ranges_that_hold_them(values):
    found = groups_of(values)
    assert 4 <= len(set(found)) <= 6
    for value, words in zip(values, map(str.split, found), strict=True):
        assert words[0] == "under" or float(words[0]) <= value
        assert words[-1] == "more" or value < float(words[-1])


def test_rare_values_are_pooled():
    grouping = grouped(pd.Series(["Leeds"] * 5 + [f"town {n}" for n in range(5000)] + [None]))
    assert grouping.groups[0] == "Leeds" and grouping.groups[20:] == ["(other)", "(missing)"]
    assert "5,001 different values" in grouping.remark


@pytest.mark.parametrize(
    "values",
    [["00501", "02134"], ["2.14.1", "3.0.12"], ["★", "★★"], ["May", "June"], ["True", "False"]],
)
def test_codes_and_words_are_neither_numbers_nor_dates(values):
    assert groups_of(values) == values


def test_an_ordered_category_keeps_its_order():
    values = pd.Categorical(["high", "low", "high", None], ["low", "mid", "high"], ordered=True)
    assert grouped(pd.Series(values)).groups == ["low", "high", "(missing)"]


@pytest.mark.parametrize("blank", [None, np.nan, pd.NaT, " "])
def test_an_empty_column(blank):
    assert groups_of([blank] * 3) == ["(missing)"] * 3
