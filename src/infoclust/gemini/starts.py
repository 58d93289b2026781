"""Initialisation from softened k-means boundaries, which differ from restart to restart."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from infoclust._utils.arrays import sample_rows
from infoclust._utils.threads import ignoring
from infoclust._utils.types import Floats, Ints, Matrix
from infoclust.gemini.columns import offsets, shifted

# The median gap between a row's two highest logits. A smaller margin loses small clusters, and a
# larger one saturates the softmax.
_MARGIN = 4
_K_MEANS_RUNS = 5  # at least, over all the restarts


@dataclass(frozen=True)
class Initializer:
    """Draws initial weights or logits for a `shape` of (restarts, clusters)."""

    shape: tuple[int, int]
    rng: np.random.Generator

    def rows(self, n_rows: int) -> Ints:
        """Return the indices of a sample of the rows that is large enough to initialise from."""
        return sample_rows(n_rows, max(2000, 20 * self.shape[1]), self.rng)

    def boundaries(self, X: Matrix, origin: Floats) -> tuple[Floats, Floats]:
        """Return weights and biases: weights @ (x - origin) + bias favours the nearest centre."""
        shift = offsets(X) if sparse.issparse(X) else origin
        X, origin = shifted(X, shift), origin - shift
        weights, biases = np.empty((*self.shape, X.shape[1])), np.empty(self.shape)
        tries = max(1, _K_MEANS_RUNS // self.shape[0])
        for restart in range(self.shape[0]):
            seeding = "random" if restart % 2 else "k-means++"  # k-means++ is drawn to outliers
            k_means = KMeans(self.shape[1], init=seeding, n_init=tries, max_iter=10)
            with ignoring(ConvergenceWarning):
                k_means.set_params(random_state=self.rng.integers(2**31)).fit(X)
            centers = k_means.cluster_centers_ - origin
            bias = -0.5 * (centers**2).sum(1)
            logits = np.sort(X @ centers.T - centers @ origin + bias)
            leads = logits[:, -1] - logits[:, -min(2, self.shape[1])]
            sharpness = _MARGIN / (max(np.median(leads), 1e-3 * leads.mean()) or 1)
            weights[restart], biases[restart] = sharpness * centers, sharpness * bias
        return weights, biases

    def logits(self, X: Matrix) -> Floats:
        """Return those boundaries' (restarts, clusters, rows) logits."""
        origin = X.mean(0)
        weights, biases = self.boundaries(X[self.rows(X.shape[0])], origin)
        products = np.stack([w @ X.T for w in weights])
        return np.asarray(products + (biases - weights @ origin)[..., None])
