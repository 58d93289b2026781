"""A paper's claims, each with a verdict that is computed from the results."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from infoclust.course.results import record
from infoclust.studies.study import Study
from infoclust.studies.tables import markdown


def verdict(checks: Iterable[Any]) -> str:
    """Judge a claim by its checks, such as one for each data set.

    >>> [verdict(checks) for checks in ([True], [True, False], [False], [])]
    ['holds', 'holds in part', 'does not hold', 'cannot be tested']
    """
    passed = [bool(check) for check in checks]
    if not passed:
        return "cannot be tested"
    return "holds" if all(passed) else "holds in part" if any(passed) else "does not hold"


def beats(ours: Any, theirs: Any, margin: float = 0.5) -> bool:
    """Say whether one mean passes another by `margin`, and by twice the gap's standard error.

    >>> beats([60, 61], [58, 59]), beats([50, 71], [58, 59]), beats([60.1], [60])
    (True, False, False)
    """
    a, b = np.asarray(ours, dtype=float), np.asarray(theirs, dtype=float)
    if not (a.size and b.size and np.isfinite([*a, *b]).all()):
        raise ValueError("Both sides of a comparison need scores.")
    variance = sum(x.var(ddof=1) / x.size for x in (a, b) if x.size > 1)
    return bool(a.mean() - b.mean() > max(margin, 2 * np.sqrt(variance)))


class Claims:
    """A table that appears where it is made, and fills as later cells `add` to it."""

    def __init__(self, study: Study) -> None:
        from IPython.display import display

        self.rows: dict[str, dict[str, str]] = {}
        self._caption = f"Scale: full. Seeds: {len(study.seeds)}.\n\n"
        if not study.is_full:
            self._caption = "**Quick scale: these verdicts are on a small run only.**\n\n"
        waiting = {"text/markdown": "*The claims appear here as the cells below run.*"}
        self._place = display(waiting, raw=True, display_id="claims")

    def add(self, claim: str, published: str, measured: str, checks: Iterable[Any]) -> None:
        """Judge a claim. The cell that does so shows the verdict too."""
        passed = [bool(check) for check in checks]
        row = {"published": published, "measured here": measured or "not in this run"}
        row["checks passed"] = f"{sum(passed)} of {len(passed)}" if passed else ""
        self.rows[claim] = row | {"verdict": verdict(passed)}
        table = self._caption + markdown(self.rows, "claim")
        self._place.update({"text/markdown": table}, raw=True)
        print(f"{claim}: {verdict(passed)}.")

    def record(self) -> None:
        """Store the table among the notebook's results."""
        record(claims=self.rows)
