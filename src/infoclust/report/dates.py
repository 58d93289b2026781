"""Recognise dates as people write them, and put them into periods."""

import pandas as pd

MOST_PERIODS = 36
_TIME = r"(?i)[T ]\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([AP]M)? ?(Z|UTC|GMT)?([+-]\d\d(:?\d\d)?)?"
_YEAR_LAST = r"^(\d\d?)([./-])(\d\d?)[./-](\d{4}|\d\d)$"
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATE = (
    r"\d{4}[./-]\d\d?[./-]\d\d?|\d{4}-\d\d|\d\d?/\d{4}|\d\d?[./-]\d\d?[./-]\d{4}"
    rf"|\d\d?/\d\d?/\d\d|\d\d[.-]\d\d[.-]\d\d|\d\d?-{_MONTH}-\d\d|.{{0,15}}{_MONTH}.{{0,12}}\d{{4}}"
)
# For each period: its name, how it is written, and the most of them that are worth showing.
_PERIODS = {
    "D": ("day", "%d %b %Y", 21),
    "W": ("week, which starts on the Monday named", "%d %b %Y", 10),
    "M": ("month", "%b %Y", MOST_PERIODS),
    "Q": ("quarter", "Q%q %Y", MOST_PERIODS),
    "Y": ("year", "%Y", MOST_PERIODS),
}


def read_dates(cells: pd.Series) -> tuple[pd.Series, str]:
    """Return the day that each text names, or NaT, and a remark if the order had to be guessed.

    Times and their zones are dropped, so a document keeps the day that was written on it.

    >>> days, _ = read_dates(pd.Series(["02/03/2025 23:30", "25/03/2025", "soon"]))
    >>> days.dt.month.tolist()
    [3.0, 3.0, nan]
    """
    cells = cells.str.replace(_TIME, "", regex=True).str.strip(" ,")
    cells = cells.where(cells.str.fullmatch(_DATE, case=False), "")
    parts, remark = cells.str.extract(_YEAR_LAST).dropna(), ""
    if len(parts):
        first, second = parts[0].astype(int), parts[2].astype(int)
        lead = (first > 12).sum() - (second > 12).sum()
        day_first = lead > 0 if lead else (parts[1] != "/").any()
        if not lead and (first != second).any():
            order = "day, month, year" if day_first else "month, day, year"
            remark = f" The dates can be read in two ways, and were taken as {order}."
        if day_first:
            cells = cells.str.replace(_YEAR_LAST, r"\3/\1/\4", regex=True)
    return pd.to_datetime(cells, format="mixed", errors="coerce"), remark


def into_periods(days: pd.Series) -> tuple[pd.Categorical, str]:
    """Return each day's period, and the name of the finest period that keeps them few enough.

    Periods without documents stay. A few days far from all others, such as a placeholder in 1900,
    do not coarsen the rest: they are gathered at either end.
    """
    known = days.dropna().sort_values()
    strays = len(known) // 50
    for code, (_, _, most) in _PERIODS.items():
        periods = known.dt.to_period(code)
        first, last = periods.iloc[strays], periods.iloc[-1 - strays]
        if (last - first).n < most:
            break
    name, form, most = _PERIODS[code]
    first = max(first, last - (most - 1))
    room = most - 1 - (last - first).n
    last = periods[periods <= last + room].iloc[-1]
    first = periods[periods >= last - (most - 1)].iloc[0]

    span = pd.period_range(first, last)
    names = ["Earlier", *(span.start_time if code == "W" else span).strftime(form), "Later"]
    places = (periods.astype("int64") - first.ordinal + 1).clip(0, len(span) + 1)
    groups = pd.Categorical.from_codes(places.reindex(days.index, fill_value=-1), names)
    return groups.set_categories(names[places.min() : places.max() + 1]), name
