"""Put dates into days, weeks, months, quarters or years."""

import pandas as pd

_MOST_PERIODS = 36
# For each period: its name, how it is written, and the most of them that are worth showing.
_PERIODS = {
    "D": ("day", "%d %b %Y", 21),
    "W": ("week, which starts on the Monday named", "%d %b %Y", 10),
    "M": ("month", "%b %Y", _MOST_PERIODS),
    "Q": ("quarter", "Q%q %Y", _MOST_PERIODS),
    "Y": ("year", "%Y", _MOST_PERIODS),
}


def into_periods(days: pd.Series) -> tuple[pd.Categorical, str]:
    """Return each day's period, and the name of the finest period that keeps them few enough.

    Periods without documents stay. A few days far from all others, such as a placeholder in 1900,
    do not coarsen the rest: they are gathered at either end.
    """
    known = days.dropna().sort_values()
    n_outliers = len(known) // 50
    for code, (_, _, most) in _PERIODS.items():
        periods = known.dt.to_period(code)
        first, last = periods.iloc[n_outliers], periods.iloc[-1 - n_outliers]
        if (last - first).n < most:
            break
    name, form, most = _PERIODS[code]
    first = max(first, last - (most - 1))
    room = most - 1 - (last - first).n
    last = periods[periods <= last + room].iloc[-1]
    first = periods[periods >= last - (most - 1)].iloc[0]

    span = pd.period_range(first, last)
    names = ["Earlier", *(span.start_time if code == "W" else span).strftime(form), "Later"]
    codes = (periods.astype("int64") - first.ordinal + 1).clip(0, len(span) + 1)
    groups = pd.Categorical.from_codes(codes.reindex(days.index, fill_value=-1), names)
    return groups.set_categories(names[codes.min() : codes.max() + 1]), name
