"""From the values of unlike columns to features in which each column weighs the same."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.stats import skew
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from infoclust._utils.types import Floats
from infoclust.tables.categories import Categories
from infoclust.tables.cells import Form

_FURTHEST = 4  # standard deviations; also how far apart two categories can be
_FENCE = 3  # times the range of the middle 90% of a column, beyond which a value is an outlier
_SKEWED, _MANY_VALUES = 2, 20


@dataclass(frozen=True)
class Scaling:
    """One fitted pipeline for each column. A missing value becomes the column's mean."""

    pipelines: dict[str, Pipeline]

    @classmethod
    def of(cls, forms: dict[str, Form], values: dict[str, Floats]) -> "Scaling":
        return cls({name: _fit(form, values[name]) for name, form in forms.items()})

    def blocks(self, values: dict[str, Floats]) -> list[Floats]:
        """Return the (rows, features) of each column: one for an amount, more for categories."""
        return [steps.transform(values[name][:, None]) for name, steps in self.pipelines.items()]


def indicators(codes: Floats, n_levels: int) -> Floats:
    """Return a column of 0 and 1 for each level, with NaN in the rows that have no value."""
    return np.where(np.isnan(codes), np.nan, codes == np.arange(n_levels))


def fences(values: Floats) -> tuple[float, float]:
    """Return the bounds at which outliers are clipped, so that they cannot set the scale."""
    known = values[~np.isnan(values)]
    low, high = np.quantile(known, 0.05, method="higher"), np.quantile(known, 0.95, method="lower")
    reach = _FENCE * (high - low) if high > low and len(known) >= 10 else np.inf
    return float(low - reach), float(high + reach)


def logarithm_unit(values: Floats) -> float | None:
    """Return the size from which a skewed amount counts by its logarithm; None if not skewed."""
    known = np.clip(values[~np.isnan(values)], *fences(values))
    if len(np.unique(known)) <= _MANY_VALUES or skew(known - known.min()) <= _SKEWED:
        return None
    return float(np.quantile(np.abs(known[known != 0]), 0.1))


def _fit(form: Form, values: Floats) -> Pipeline:
    if isinstance(form, Categories):
        encode = partial(indicators, n_levels=len(form.levels))
        if not np.nanmax(values):  # a tick box, where a blank is the other answer
            return make_pipeline(FunctionTransformer(np.isfinite), *_standard()).fit(
                values[:, None]
            )
        shares = np.bincount(values[~np.isnan(values)].astype(int))[: len(form.levels)]
        shares = shares / np.sum(~np.isnan(values))
        weight = min((shares @ (1 - shares)) ** -0.5, _FURTHEST / 2**0.5)
        steps = [FunctionTransformer(f) for f in (encode, partial(np.multiply, weight))]
        return make_pipeline(*steps, SimpleImputer()).fit(values[:, None])
    tame = partial(_tame, bounds=fences(values), unit=logarithm_unit(values))
    return make_pipeline(FunctionTransformer(tame), *_standard()).fit(values[:, None])


def _standard() -> tuple[StandardScaler, FunctionTransformer, SimpleImputer]:
    clip = FunctionTransformer(partial(np.clip, a_min=-_FURTHEST, a_max=_FURTHEST))
    return StandardScaler(), clip, SimpleImputer()


def _tame(values: Floats, bounds: tuple[float, float], unit: float | None) -> Floats:
    values = np.clip(values, *bounds)
    return np.arcsinh(values / unit) if unit else values  # a logarithm that takes 0 and below
