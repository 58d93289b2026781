"""What each column of a table holds, and whether it can say anything about clusters."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from infoclust._utils.types import Floats
from infoclust.files.columns import is_added
from infoclust.tables.categories import Categories
from infoclust.tables.cells import Cells, Form
from infoclust.tables.numbers import Numbers, evident_decimal
from infoclust.tables.scaling import fences, logarithm_unit
from infoclust.tables.times import Dates, Durations

_READABLE_SHARE, _FEW_VALUES, _TICK_BOX_BLANKS = 0.8, 10, 0.1
_CODE_NAME = re.compile(
    r"|(?i:index|unnamed: \d+|#|no\.?|nr\.?)|.*[a-z](Id|ID)"
    r"|(?i:(.*[\W_])?(id|uuid|guid|key|code|zip|zipcode|postcode|phone))"
)
_PADDED = re.compile(r"\s*0\d+\s*")


@dataclass
class Survey:
    """The usable columns of a table, how each is read, and what the user should know of that."""

    forms: dict[str, Form] = field(default_factory=dict)
    values: dict[str, Floats] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(
        cls, table: pd.DataFrame, are_chosen: bool, decimal: str | None, dayfirst: bool | None
    ) -> "Survey":
        """Read every column. If the user chose them, none is taken for an identifier."""
        survey, columns = cls(), {name: Cells.of(column) for name, column in table.items()}
        marks = {name: decimal or evident_decimal(c.texts) for name, c in columns.items()}
        usual = set(marks.values()) - {None}
        for name, cells in columns.items():
            mark = marks[name] or (next(iter(usual)) if len(usual) == 1 else None)
            form, doubt = _amounts(cells, mark, dayfirst)
            is_code = not are_chosen and _is_code(name, cells.texts)
            if is_added(name) and not are_chosen:
                survey.left_out[name] = "an earlier clustering"
            elif form is None or is_code or cells.is_categorical:
                survey._add_categories(name, cells)
            else:
                survey._add_amounts(name, cells, form, doubt, are_chosen)
        return survey

    def all_notes(self) -> list[str]:
        """Return one sentence for each reason to leave columns out, and then the other notes."""
        groups: dict[str, list[str]] = {}
        for name, reason in self.left_out.items():
            groups.setdefault(reason, []).append(f"{name!r:.60}")
        for names in groups.values():
            if len(names) > _FEW_VALUES + 1:
                names[_FEW_VALUES:] = [f"and {len(names) - _FEW_VALUES:,} more"]
        return [
            f"Left out {', '.join(names)}: {why}." for why, names in groups.items()
        ] + self.notes

    def _add_amounts(
        self, name: str, cells: Cells, form: Form, doubt: str, is_chosen: bool
    ) -> None:
        values, failed = cells.read(form)
        known = values[~np.isnan(values)]
        has_few = len(cells.distinct) <= min(_FEW_VALUES, len(values) / 2)
        if (failed.any() and has_few) or len(np.unique(known)) < 2:  # such as 0, 1, 2 and "3+"
            self._add_categories(name, cells)
        elif not is_chosen and isinstance(form, Numbers) and _numbers_the_rows(known):
            self.left_out[name] = "an identifier"
        else:
            self.forms[name], self.values[name] = form, values
            if doubt:
                self.notes.append(f"In {name!r}, {doubt}")
            if failed.any():
                self.notes.append(f"{cells.describe_unread(name, failed)}; they count as missing.")
            low, high = fences(known)
            outliers = known[(known < low) | (known > high)]
            if len(outliers) and logarithm_unit(known) is None:
                example = form.show(outliers[np.abs(outliers - np.median(known)).argmax()])
                self.notes.append(
                    f"Values of {name!r} that lie far from the others, such as {example}, were "
                    f"drawn in so that they cannot decide the clusters: {len(outliers):,}."
                )

    def _add_categories(self, name: str, cells: Cells) -> None:
        form = Categories.of(cells.distinct, cells.counts)
        values = cells.read(form)[0]
        known = values[~np.isnan(values)]
        is_tick_box = len(known) <= (1 - _TICK_BOX_BLANKS) * len(values)
        if len(known) < 2:
            self.left_out[name] = "empty" if len(known) == 0 else "only one value"
        elif np.mean(known == len(form.levels)) > 0.5:
            self.left_out[name] = _why_too_varied(cells.sample)
        elif not known.any() and not is_tick_box:
            self.left_out[name] = "constant"
        else:
            self.forms[name], self.values[name] = form, values


def _amounts(cells: Cells, decimal: str | None, dayfirst: bool | None) -> tuple[Form | None, str]:
    """Return the form that reads most of the cells, if any, and what had to be guessed for it."""
    if cells.numbers is not None:
        return Numbers(), ""
    sample = cells.sample

    def reads(form: Form) -> bool:
        return bool(sample and np.mean(~np.isnan(form.read(sample))) >= _READABLE_SHARE)

    def doubt(form: Form, rival: Form, advice: str) -> str:
        ours, theirs = form.read(sample), rival.read(sample)
        differs = np.flatnonzero(np.isfinite(ours) & np.isfinite(theirs) & (ours != theirs))
        if not len(differs):
            return ""
        return f"{sample[differs[0]]!r} was read as {form.show(ours[differs[0]])}. {advice}"

    if reads(numbers := Numbers.of(sample, decimal or ".")):
        advice = "If the decimal mark is a comma, use --decimal , (decimal=',' in Python)."
        return numbers, doubt(numbers, Numbers(decimal or ",", numbers.unit), advice)
    if reads(Durations()):
        return Durations(), ""
    if dayfirst is None and any(re.match(r"\d+\.", str(cell)) for cell in sample):
        dayfirst = True  # dates with points always start with the day
    if not reads(Dates.of(sample, bool(dayfirst))):
        return None, ""
    # One date such as 25/02 settles the order, so all the cells have a say.
    dates, rival = (
        Dates.of(cells.distinct, first) for first in (bool(dayfirst), dayfirst is not False)
    )
    advice = "If the day comes first, use --dayfirst (dayfirst=True in Python)."
    return dates, doubt(dates, rival, advice)


def _is_code(name: str, sample: list[str]) -> bool:
    """Say whether digits are labels, by a name such as "zip" or by leading zeros."""
    n_padded = sum(bool(_PADDED.fullmatch(cell)) for cell in sample)
    return bool(_CODE_NAME.fullmatch(name.strip())) or 50 * n_padded > len(sample)


def _numbers_the_rows(values: Floats) -> bool:
    """Say whether whole numbers are nearly all different, and count up or look like serials."""
    n, steps = len(values), np.diff(values)
    if np.any(values % 1) or values.min() < 0 or len(np.unique(values)) < 0.95 * n:
        return False
    if n < 20:  # so few amounts may well be all different and close together
        return n > 3 and bool(np.all(steps == 1))
    shortest, longest = (len(f"{value:.0f}") for value in (values.min(), values.max()))
    is_serial = shortest == longest and (longest >= 8 or np.all(steps > 0))
    return bool(np.ptp(values) < 1.5 * n or is_serial)


def _why_too_varied(sample: Sequence[object]) -> str:
    texts = [str(cell) for cell in sample] or [""]
    if np.mean([len(text.split()) for text in texts]) >= 4:
        return "free text"
    return "an identifier" if len(set(texts)) >= 0.95 * len(texts) else "too many different values"
