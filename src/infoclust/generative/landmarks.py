"""An approximation: score a few documents exactly, and predict the scores of the rest.

One glance at a document gives two states of the model and the exact log-probability of every
query's first token. Kernel ridge regression on the states supplies the remaining tokens.
"""

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from infoclust._utils.types import Floats


class LandmarkScores:
    """Learns log p(query | document) from the landmarks' glances and their exact scores."""

    def __init__(self, glances: Floats, exact: Floats) -> None:
        self.n_queries = exact.shape[1]
        first, states = self._split(glances)
        # Standardised states lie about 2 * width apart, in squared distance.
        ridge = KernelRidge(alpha=0.01, kernel="rbf", gamma=0.25 / states.shape[1])
        self.regression = TransformedTargetRegressor(
            make_pipeline(StandardScaler(), ridge), transformer=StandardScaler(with_std=False)
        ).fit(states, exact - first)

    def predict(self, glances: Floats) -> Floats:
        first, states = self._split(glances)
        rest = self.regression.predict(states).reshape(first.shape)
        return np.asarray(first + np.minimum(rest, 0), dtype=np.float32)

    def _split(self, glances: Floats) -> list[Floats]:
        return np.hsplit(glances.astype(np.float64), [self.n_queries])


def fidelity(predicted: Floats, exact: Floats) -> dict[str, float]:
    """Return the share of the variance across documents that is explained, and the mean error."""
    errors = predicted - exact
    explained = 1 - np.mean(errors**2) / max(float(exact.var(0).mean()), 1e-12)
    return {"r2": float(explained), "mean_error": float(np.abs(errors).mean())}
