"""Claims, each judged by the size of an effect and its interval."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from infoclust.studies.estimates import Estimate, average
from infoclust.studies.study import Study
from infoclust.studies.tables import Tables, markdown

PAPER, OURS = "the paper's", "ours"
BEATS, MATCHES = 0.5, -3.0  # the bars, in points, for a difference between two methods
_LISTED = 6  # the most cases that are quoted one by one


def side(estimate: Estimate, bar: float) -> int:
    """Return 1 if the whole interval lies above `bar`, -1 if none of it does, and otherwise 0."""
    low, high = estimate.interval()
    return 1 if low > bar else -1 if high <= bar else 0


def verdict(overall: int, cases: list[int]) -> str:
    """Judge a claim by the `side` of its mean effect, and of each of its cases.

    >>> verdict(1, [1, 0]), verdict(1, [1, 1, 1, -1]), verdict(1, [1, -1]), verdict(0, [1, 0])
    ('holds', 'holds with exceptions', 'mixed', 'inconclusive')
    """
    if min(cases.count(1), cases.count(-1)) > len(cases) / 4:
        return "mixed"
    if overall > 0:
        return "holds with exceptions" if -1 in cases else "holds"
    return "does not hold" if overall < 0 else "inconclusive"


class Verdicts:
    """A table that appears where it is made, and fills when a later cell calls `record`."""

    def __init__(self, study: Study) -> None:
        from IPython.display import display

        self.rows: dict[str, dict[str, Any]] = {}
        self.evidence: dict[str, dict[str, str]] = {}
        self._caption = "Scale: full.\n\n"
        if not study.is_full:
            self._caption = "**Quick scale: these verdicts are on a small run only.**\n\n"
        waiting = {"text/markdown": "*The verdicts appear here when the last cell has run.*"}
        self._place = display(waiting, raw=True, display_id="claims")

    def add(
        self,
        claim: str,
        whose: str,
        cases: Mapping[str, Estimate],
        *,
        above: float = BEATS,
        below: float | None = None,
        published: str = "",
        note: str = "",
        combine: Callable[[Iterable[Estimate]], Estimate] = average,
    ) -> None:
        """Judge the claim that the effect in the `cases` lies `above` a bar, or else `below` one.

        Parameters
        ----------
        claim : str
            The claim, as a sentence.
        whose : str
            Who makes it: `PAPER`, `OURS`, or any other text.
        cases : mapping of str to Estimate
            The effect in each case, such as each corpus. With none, the claim cannot be tested.
        above : float, default=0.5
            The bar that the effect must exceed.
        below : float or None, default=None
            If given, the effect must stay under this bar instead.
        published : str, default=""
            What the paper reports.
        note : str, default=""
            A remark for the table of evidence, such as why the claim cannot be tested.
        combine : callable, default=average
            The function that makes one estimate of the cases.
        """
        sign, bar = (1, above) if below is None else (-1, below)
        row: dict[str, Any] = {"whose": whose, "effect": None, "95% interval": "", "bar": ""}
        row |= {"cases past the bar": "", "verdict": "cannot be tested"}
        measured = [note or "not in this run"]
        if cases:
            effect = combine(cases.values())
            sides = {name: side(case * sign, sign * bar) for name, case in cases.items()}
            low, high = effect.interval()
            n_past = sum(sign * case.value > sign * bar for case in cases.values())
            row |= {
                "effect": round(effect.value, 3),
                "95% interval": f"{low:z.1f} to {high:z.1f}" if high < math.inf else "needs seeds",
                "bar": f"{'above' if sign > 0 else 'below'} {bar:g}",
                "cases past the bar": f"{n_past} of {len(cases)}",
                "verdict": verdict(side(effect * sign, sign * bar), list(sides.values())),
            }
            measured = [_quoted(cases), _exceptions(sides), note]
        self.rows[claim] = row
        self.evidence[claim] = {
            "published": published,
            "measured here": ". ".join(filter(None, measured)),
        }

    def record(self, tables: Tables) -> None:
        """Show and store the verdicts, the paper's claims first, and the evidence for each."""
        order = sorted(self.rows, key=lambda claim: self.rows[claim]["whose"] != PAPER)
        tables.show("claims", {claim: self.rows[claim] for claim in order})
        tables.show("evidence", {claim: self.evidence[claim] for claim in order})
        if self._place:  # outside a notebook there is none
            table = self._caption + markdown(tables["claims"], "claim")
            self._place.update({"text/markdown": table}, raw=True)


def _quoted(cases: Mapping[str, Estimate]) -> str:
    if len(cases) <= _LISTED:
        return "; ".join(f"{name}: {case.value:z.1f}" for name, case in cases.items())
    least, *_, most = sorted(cases, key=lambda name: cases[name].value)
    return f"from {cases[least].value:z.1f} ({least}) to {cases[most].value:z.1f} ({most})"


def _exceptions(sides: Mapping[str, int]) -> str:
    against = [name for name, found in sides.items() if found < 0]
    if not against or len(against) == len(sides):
        return ""
    named = "; ".join(against) if len(against) <= _LISTED else f"{len(against)} cases"
    return f"Clearly short of the bar: {named}"
