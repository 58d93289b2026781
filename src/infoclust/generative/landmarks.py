"""An approximation: score a few documents exactly, and predict the scores of the rest.

The first decoding step on a document gives two hidden states, and the exact log-probability of
every query's first token. Kernel ridge regression on the states predicts that of the remaining
tokens.
"""

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from infoclust._utils.types import Floats


class LandmarkScores:
    """Predicts log p(query | document) from the output of `jobs.first_step`."""

    def __init__(self, first_steps: Floats, exact: Floats) -> None:
        self.n_queries = exact.shape[1]
        first, states = self._split(first_steps)
        # Standardised states lie about 2 * width apart, in squared distance.
        ridge = KernelRidge(alpha=0.01, kernel="rbf", gamma=0.25 / states.shape[1])
        self.regression = TransformedTargetRegressor(
            make_pipeline(StandardScaler(), ridge), transformer=StandardScaler(with_std=False)
        ).fit(states, exact - first)

    def predict(self, first_steps: Floats) -> Floats:
        first, states = self._split(first_steps)
        rest = self.regression.predict(states).reshape(first.shape)
        return np.asarray(first + np.minimum(rest, 0), dtype=np.float32)

    def _split(self, first_steps: Floats) -> list[Floats]:
        return np.hsplit(first_steps.astype(np.float64), [self.n_queries])


def fidelity(predicted: Floats, exact: Floats) -> dict[str, float]:
    """Return the share of the variance across documents that is explained, and the mean error."""
    errors = predicted - exact
    explained = 1 - np.mean(errors**2) / max(float(exact.var(0).mean()), 1e-12)
    return {"r2": float(explained), "mean_error": float(np.abs(errors).mean())}
