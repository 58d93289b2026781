"""Numbers as people write them: 1,234.5 or 1.234,5, with a currency, a per-cent sign or a unit."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real

import numpy as np

from infoclust._utils.types import Floats
from infoclust.gemini.rules import round_between

_CURRENCY = r"[A-Z]{0,2}[$¢-¥\u20a0-\u20c0]"
_CELL = re.compile(
    rf"(?P<open>[-+(]?)\s*(?P<before>{_CURRENCY}|[A-Z]{{3}}(?=\s)|)\s*(?P<sign>[-+(]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,'’\s]*\d)?\.?)(?P<power>[eE][-+]?\d+|)(?P<end>[-)]?)"
    rf"\s*(?P<after>{_CURRENCY}|%|°?[^\W\d_]{{1,7}}\.?|)\)?"
)
_DIGITS = {  # for each decimal mark
    mark: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}([{other}'’\s]\d\d\d?)*[{other}'’\s]\d{{3}})(\{mark}\d*)?"
    )
    for mark, other in (".,", ",.")
}
_PLAIN = {ord("−"): "-"} | {code + 0xFEE0: chr(code) for code in range(33, 127)}  # full width
_LONGEST = 60


@dataclass(frozen=True)
class Numbers:
    """A column of amounts. `decimal` settles only the cells that can be read in two ways.

    >>> Numbers(",", "€").read(["1.234,50 €", "(12 €)", "1.234", "0.5", 1.234, "3 kg"]).tolist()
    [1234.5, -12.0, 1234.0, 0.5, 1.234, nan]
    """

    decimal: str = "."
    unit: str = ""

    @classmethod
    def of(cls, cells: list[object], decimal: str) -> "Numbers":
        """Find the unit of these cells: a currency, or whatever most of them have."""
        units = Counter(found["before"] + found["after"] for found in _matches(cells))
        for unit, count in units.most_common():
            if re.fullmatch(_CURRENCY, unit) or (unit and 2 * count > len(cells)):
                return cls(decimal, unit)
        return cls(decimal)

    def read(self, cells: list[object]) -> Floats:
        """Return the value of each cell, or NaN if it is no number in this unit."""
        return np.array([self._value(cell) for cell in cells], dtype=float)

    def show(self, value: float) -> str:
        """Write a value with its unit, and always with a decimal point."""
        digits = f"{value:.15g}"
        if self.unit.endswith(("$", "£", "¥")):
            return f"{'-' if value < 0 else ''}{self.unit}{digits.lstrip('-')}"
        return f"{digits}{' ' * (self.unit not in ('', '%'))}{self.unit}"

    def threshold(self, low: float, high: float) -> float:
        """Return a round value in [low, high), which is whole if they are."""
        middle = round_between(low, high)
        return float(math.floor(middle)) if low.is_integer() and high.is_integer() else middle

    def _value(self, cell: object) -> float:
        if isinstance(cell, Real | Decimal) and not isinstance(cell, bool):
            return float(Decimal(cell) if isinstance(cell, int) else cell)  # never an overflow
        if not (found := _match(cell)) or found["before"] + found["after"] not in ("", self.unit):
            return math.nan
        if not (marks := _marks(digits := found["digits"])):
            return math.nan
        whole, _, part = digits.partition(self.decimal if self.decimal in marks else marks[0])
        value = float(f"{''.join(filter(str.isdecimal, whole))}.{part}{found['power']}")
        return -value if (found["open"] + found["sign"] + found["end"]).strip("+") else value


def evident_decimal(cells: Iterable[object]) -> str | None:
    """Return the decimal mark of most of the cells that leave no doubt, if there are any.

    >>> evident_decimal(["1.234", "7"]), evident_decimal(["1.234", "7,5"])
    (None, ',')
    """
    votes = Counter(
        marks for found in _matches(cells) if len(marks := _marks(found["digits"])) == 1
    )
    return votes.most_common(1)[0][0] if votes else None


def _marks(digits: str) -> str:
    """Return the decimal marks under which these digits are a number."""
    if digits.isdecimal():
        return ".,"
    return "".join([mark for mark, pattern in _DIGITS.items() if pattern.fullmatch(digits)])


def _match(cell: object) -> re.Match[str] | None:
    if isinstance(cell, str) and len(cell) <= _LONGEST:
        return _CELL.fullmatch(cell.translate(_PLAIN).strip().lstrip("'"))
    return None


def _matches(cells: Iterable[object]) -> list[re.Match[str]]:
    return [found for found in map(_match, cells) if found]
