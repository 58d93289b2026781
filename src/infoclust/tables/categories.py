"""A column of words or codes that recur."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
import pandas as pd

from infoclust._utils.types import Floats, Ints

_MOST_LEVELS, _RAREST_SHARE = 50, 0.005
# Fewer than in a column of numbers: "none", "unknown" and "-" can be answers here.
_NO_ANSWER = re.compile(r"\??|#?n/?a|nan|null", re.I)


@dataclass(frozen=True)
class Categories:
    """The common values of a column. Case, spaces and a final point make no difference.

    >>> form = Categories.of(["Yes", "yes ", "no", "maybe"], np.array([5, 1, 3, 1]))
    >>> form.levels, form.read(["NO", "maybe", "n/a"]).tolist()
    (('Yes', 'no'), [1.0, 2.0, nan])
    """

    levels: tuple[str, ...]

    @classmethod
    def of(cls, cells: list[object], counts: Ints) -> "Categories":
        """Keep the values that recur among distinct `cells`, each in its commonest spelling."""
        table = pd.DataFrame({"text": list(map(_text, cells)), "n": counts}).dropna()
        table = table.sort_values("n", ascending=False, kind="stable")
        groups = table.groupby([_key(text) for text in table["text"]], sort=False)
        levels = groups.agg({"text": "first", "n": "sum"}).nlargest(_MOST_LEVELS, "n")
        return cls(tuple(levels["text"][levels["n"] >= max(2, _RAREST_SHARE * table["n"].sum())]))

    def read(self, cells: list[object]) -> Floats:
        """Return each cell's position in `levels`, one more for any other value, or NaN."""
        codes = {_key(level): code for code, level in enumerate(self.levels)}
        found = [text and codes.get(_key(text), len(codes)) for text in map(_text, cells)]
        return np.array(found, dtype=float)

    def show(self, value: float) -> str:
        """Write the value that has this position."""
        return (*self.levels, "a rare value")[int(value)]


def _key(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().removesuffix(".")


def _text(cell: object) -> str | None:
    text = str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
    text = " ".join(text.split())
    return None if _NO_ANSWER.fullmatch(text) else text
