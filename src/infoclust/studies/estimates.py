"""Means over seeds, their sums and differences, and the 95% interval of each."""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import stats


@dataclass(frozen=True)
class Estimate:
    """A number and its sources of error, which count as independent.

    `errors` gives each source's signed standard error and its degrees of freedom. So a baseline
    that appears in many differences is still one source of error in their mean.

    >>> a, b = (Estimate.of({"mean": mean, "sd": 1.0}, 5) for mean in (63.0, 60.0))
    >>> [round(end, 2) for end in (a - b).interval()]
    [1.54, 4.46]
    """

    value: float
    errors: Mapping[Hashable, tuple[float, float]] = field(default_factory=dict)

    @classmethod
    def of(cls, cell: Mapping[str, Any], n: int, *, bootstrap: bool = False) -> "Estimate":
        """Read a table's {"mean", "sd"} of `n` runs.

        If the runs are `bootstrap` resamples of one sample, their standard deviation is itself
        the standard error: more resamples bring no more data.
        """
        sd = math.nan if cell["sd"] is None or n < 2 else cell["sd"]
        return cls(cell["mean"], {object(): (sd if bootstrap else sd / math.sqrt(n), n - 1)})

    def interval(self) -> tuple[float, float]:
        """Return Welch's 95% interval. It is unbounded if a single run leaves an error unknown."""
        variance = sum(error**2 for error, _ in self.errors.values())
        if math.isnan(variance):
            return -math.inf, math.inf
        if variance == 0:
            return self.value, self.value
        freedom = variance**2 / sum(error**4 / df for error, df in self.errors.values())
        reach = float(stats.t.ppf(0.975, freedom)) * math.sqrt(variance)
        return self.value - reach, self.value + reach

    def __add__(self, other: "Estimate | float") -> "Estimate":
        other = other if isinstance(other, Estimate) else Estimate(other)
        errors = dict(self.errors)
        for source, (error, df) in other.errors.items():
            errors[source] = errors.get(source, (0.0, df))[0] + error, df
        return Estimate(self.value + other.value, errors)

    def __sub__(self, other: "Estimate | float") -> "Estimate":
        return self + other * -1

    def __mul__(self, factor: float) -> "Estimate":
        errors = {source: (factor * error, df) for source, (error, df) in self.errors.items()}
        return Estimate(factor * self.value, errors)

    def __abs__(self) -> "Estimate":
        return self * math.copysign(1, self.value)


def average(estimates: Iterable[Estimate]) -> Estimate:
    """Return the mean of these very cases. Its error is that of their seeds."""
    cases = list(estimates)
    return sum(cases, Estimate(0.0)) * (1 / len(cases))


def average_of_sample(estimates: Iterable[Estimate]) -> Estimate:
    """Return the mean of cases that stand for others like them. Its error is their spread."""
    cases = list(estimates)
    if len(cases) == 1:
        return cases[0]
    values = np.array([case.value for case in cases])
    return Estimate.of({"mean": float(values.mean()), "sd": float(values.std(ddof=1))}, len(cases))


def highest(estimates: Iterable[Estimate]) -> Estimate:
    """Return the one with the highest value."""
    return max(estimates, key=lambda estimate: estimate.value)
