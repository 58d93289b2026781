"""The cells of one column, and their values under a given form."""

from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np
import pandas as pd
from scipy import sparse

from infoclust._utils.types import Bools, Floats, Ints
from infoclust.files.cells import is_missing
from infoclust.tables.categories import Categories
from infoclust.tables.numbers import Numbers
from infoclust.tables.times import Durations

type Form = Numbers | Durations | Categories  # dates are durations since 1970

_SAMPLE_CELLS, _KINDS_OF_GAP = 1000, 10


@dataclass
class Cells:
    """A column as its distinct cells, so that each is read once. `rows` is -1 for a gap."""

    distinct: list[object]
    rows: Ints
    is_categorical: bool
    numbers: Floats | None  # the distinct cells, if the column's own type is numeric

    @classmethod
    def of(cls, column: pd.Series) -> "Cells":
        if pd.api.types.is_any_real_numeric_dtype(column):
            rows, numbers = pd.factorize(column.to_numpy(float, na_value=np.nan))
            return cls(numbers.tolist(), rows, False, numbers)
        cells = column.astype(object)
        if pd.api.types.infer_dtype(cells).startswith("mixed"):  # lists cannot be factorized
            cells = cells.mask(cells.map(pd.api.types.is_list_like), cells.map(str))
        rows, distinct = pd.factorize(cells.to_numpy())
        return cls(list(distinct), rows, isinstance(column.dtype, pd.CategoricalDtype), None)

    @property
    def counts(self) -> Ints:
        """How often each distinct cell occurs."""
        return np.bincount(self.rows + 1, minlength=len(self.distinct) + 1)[1:]

    @cached_property
    def sample(self) -> list[object]:
        """Some cells that are not missing, in the proportions of the rows."""
        rows = self.rows[~np.isin(self.rows, [-1, *self._common_gaps()])]
        cells = (self.distinct[i] for i in rows[:: 1 + len(rows) // _SAMPLE_CELLS])
        return [cell for cell in cells if not is_missing(cell)]

    @property
    def texts(self) -> list[str]:
        """Those of the sample that are text."""
        return [] if self.numbers is not None else [c for c in self.sample if isinstance(c, str)]

    def read(self, form: Form) -> tuple[Floats, Bools]:
        """Return each row's value, and whether it is NaN although its cell is not missing."""
        is_ready = self.numbers is not None and isinstance(form, Numbers)
        values = np.array(self.numbers if is_ready else form.read(self.distinct), dtype=float)
        values[np.isinf(values)] = np.nan
        failed = np.isnan(values) & (not isinstance(form, Categories))
        failed[failed] = [not is_missing(self.distinct[i]) for i in np.flatnonzero(failed)]
        return np.append(values, np.nan)[self.rows], np.append(failed, False)[self.rows]

    def describe_unread(self, name: str, failed: Bools) -> str:
        """Say how many cells could not be read, and which is the first."""
        row = int(failed.argmax())
        return (
            f"Could not read {failed.sum():,} of the cells of {name!r}, such as "
            f"{str(self.distinct[self.rows[row]])[:40]!r} in row {row + 1}"
        )

    def _common_gaps(self) -> list[int]:
        return [
            int(i) for i in np.argsort(-self.counts)[:_KINDS_OF_GAP] if is_missing(self.distinct[i])
        ]


def as_table(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a DataFrame whose columns have distinct names, which are strings.

    >>> list(as_table(pd.DataFrame([[1, 2, 3]], columns=["a", "a", 7])))
    ['a', 'a (2)', '7']
    """
    if not pd.api.types.is_list_like(frame) or sparse.issparse(frame):
        raise ValueError(
            f"Expected a DataFrame, got a {type(frame).__name__}. read_table reads one from a file."
        )
    table, names = pd.DataFrame(frame), dict[str, None]()
    for heading in map(str, table.columns):
        choices = (heading if n == 1 else f"{heading} ({n})" for n in count(1))
        names[next(name for name in choices if name not in names)] = None
    return table.set_axis(list(names), axis=1)


def in_a_sentence(name: str) -> str:
    """Return a column's name so that it cannot be taken for a value, as "3" in "3 > 1" would."""
    return f"column {name}" if name.isdecimal() else name.strip() or "the unnamed column"


def filled_rows(values: dict[str, Floats]) -> tuple[Ints, dict[str, Floats]]:
    """Return the positions of the rows that have any value, and the values of those rows."""
    rows = np.flatnonzero(~np.all([np.isnan(column) for column in values.values()], axis=0))
    return rows, {name: column[rows] for name, column in values.items()}
