"""Dates and durations, as seconds."""

import math
import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd

from infoclust._utils.threads import ignoring
from infoclust._utils.types import Floats

_ISO, _EPOCH, _GUESSES, _FIRST_TRIAL = "ISO8601", datetime(1970, 1, 1), 5, 200
# pandas guesses none of these.
_SHORT_YEARS = ("%m/%d/%y", "%d/%m/%y", "%m/%d/%y %H:%M", "%d/%m/%y %H:%M", "%d.%m.%y", "%d-%b-%y")
_LIKE_A_DATE = re.compile(r"(?=.*\d\d)\w+[-/., ]+\w.{0,40}")
_CLOCK = re.compile(r"(-?\d+ days?,? \+?)?\d+:\d\d(?P<seconds>:\d\d(\.\d+)?)?")


@dataclass(frozen=True)
class Durations:
    """A column of durations or times of day, such as 1:30 or 08:15:00."""

    def read(self, cells: list[object]) -> Floats:
        """Return the seconds of each cell, or NaN if it is no duration."""
        found = (_CLOCK.fullmatch(str(cell).strip()) for cell in cells)
        texts = [clock and clock[0] + ":00" * (not clock["seconds"]) for clock in found]
        return np.asarray(pd.to_timedelta(texts, errors="coerce").total_seconds(), dtype=float)

    def show(self, value: float) -> str:
        """Write seconds as hours, minutes and seconds."""
        return ("-" if value < 0 else "") + str(timedelta(seconds=abs(value)))

    def threshold(self, low: float, high: float) -> float:
        """Return a value in [low, high): a whole day or minute, if there is one."""
        middles = (float(math.floor((low + high) / 2 / step) * step) for step in (86_400, 60, 1))
        return next((middle for middle in middles if low <= middle), low)


@dataclass(frozen=True)
class Dates(Durations):
    """A column of dates in one `pattern`, or as ISO 8601 has them. A time zone becomes UTC.

    >>> form = Dates.of(["01/02/2024", "25/02/2024"], dayfirst=False)
    >>> [form.show(value) for value in form.read(["01/02/2024", "2024-03-04 08:30"])]
    ['2024-02-01', '2024-03-04 08:30:00']
    """

    pattern: str = _ISO

    @classmethod
    def of(cls, cells: list[object], dayfirst: bool) -> "Dates":
        """Find the pattern that reads most cells. `dayfirst` settles a tie."""
        texts = [cell.strip() for cell in cells if isinstance(cell, str) and _is_like_a_date(cell)]
        examples = texts[:: 1 + len(texts) // _GUESSES]
        guess = pd.tseries.api.guess_datetime_format
        with ignoring(UserWarning):  # pandas warns when a cell rules out one of the two orders
            guesses = {guess(text, first) for text in examples for first in (False, True)}
        known = [p for p in guesses if p and "%Y" in p and not re.match(r"%Y.?%d", p)]
        patterns = sorted([*known, *_SHORT_YEARS] if texts else [])
        patterns.sort(key=lambda pattern: pattern.startswith("%d") != dayfirst)
        forms = list(map(cls, [_ISO, *patterns]))
        for trial in (texts[:: 1 + len(texts) // _FIRST_TRIAL], texts):
            failures = [int(np.isnan(form.read(list(trial))).sum()) for form in forms]
            forms = [f for f, n in zip(forms, failures, strict=True) if n == min(failures)]
            if len(forms) == 1 or forms[0].pattern == _ISO:
                break
        return forms[0]

    def read(self, cells: list[object]) -> Floats:
        """Return the seconds since 1970 of each cell, or NaN if it is no date."""
        texts = pd.Series([str(c).strip() if _is_like_a_date(c) else None for c in cells])
        seconds = np.full(len(cells), np.nan)
        for pattern in (self.pattern, _ISO):
            rest = np.isnan(seconds)
            dates = pd.to_datetime(texts[rest], format=pattern, errors="coerce", utc=True)
            seconds[rest] = (dates - pd.Timestamp(_EPOCH, tz="UTC")).dt.total_seconds()
        return seconds

    def show(self, value: float) -> str:
        """Write the year first, and the time unless it is midnight."""
        return str(_EPOCH + timedelta(seconds=value)).removesuffix(" 00:00:00")


def _is_like_a_date(cell: object) -> bool:
    return isinstance(cell, date) or bool(_LIKE_A_DATE.fullmatch(str(cell).strip()))
