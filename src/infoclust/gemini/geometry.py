"""Each divergence on a given data set: its estimate on a batch, and its exact value."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor

from infoclust._utils.arrays import sample_rows
from infoclust._utils.types import Floats, Ints, Matrix
from infoclust.gemini import objectives
from infoclust.gemini.affinity import Affinity, nystroem_basis
from infoclust.gemini.columns import moments
from infoclust.gemini.objectives import Distance
from infoclust.gemini.rows import Batch, Positions, read_once, standardise
from infoclust.gemini.transport import EntropicWasserstein, exact_wasserstein

MAX_EXACT_ROWS = 10_000
EVERY = slice(None)


class Geometry:
    """A distance between distributions over the rows of one data set.

    Training sees distances divided by `unit`, so that no setting depends on the data's scale.
    """

    unit = 1.0
    full_batch_rows, batch_rows = 10_000, 2000  # for batch_size=None

    def on_batch(self, rows: Positions, like: Tensor) -> Distance:
        """Return the distance to train with, for tensors of the type and device of `like`."""
        raise NotImplementedError

    def for_training(self, like: Tensor) -> Callable[[Positions], Distance]:
        """Return `on_batch` for a run in which each row will be in many batches."""
        return partial(self.on_batch, like=like)

    def coordinates(self) -> Floats | None:
        """Return the rows as points for k-means, or None if the data's own columns will do."""
        return None

    def exact(self, probs: Floats, mode: str) -> float:
        """Return the GEMINI of (rows, clusters) probabilities for all rows."""
        tensor = torch.from_numpy(probs).double().T
        return float(objectives.gemini(tensor, self._exact_distance(tensor), mode))

    def _exact_distance(self, like: Tensor) -> Distance:
        distance = self.on_batch(EVERY, like)
        return lambda p, q: self.unit * distance(p, q)


class FDivergence(Geometry):
    """An f-divergence, which depends on the predictions alone and not on where the rows lie.

    One-vs-one chi-square is infinite at every hard partition, and its gradient leads to one huge
    cluster and some tiny ones. With `trains_on_log`, training maximises log(1 + D) for each pair of
    clusters, which avoids that.
    """

    def __init__(self, divergence: str, trains_on_log: bool) -> None:
        self.distance, self.trains_on_log = objectives.F_DIVERGENCES[divergence], trains_on_log

    def on_batch(self, rows: Positions, like: Tensor) -> Distance:
        return (lambda p, q: self.distance(p, q).log1p()) if self.trains_on_log else self.distance

    def _exact_distance(self, like: Tensor) -> Distance:
        return self.distance


class LinearMMD(Geometry):
    """The MMD under the linear kernel, which needs the clusters' means and no Gram matrix."""

    def __init__(self, X: Matrix) -> None:
        columns = moments(X)
        self.X, self.center = X, columns.mean_
        self.unit = float(np.sqrt(columns.var_.sum())) or 1.0

    def on_batch(self, rows: Positions, like: Tensor) -> Distance:
        return objectives.mmd_from_features(self._scaled(rows, like))

    def for_training(self, like: Tensor) -> Callable[[Positions], Distance]:
        read = read_once(partial(self._scaled, like=like), self.X.shape[0])
        return lambda rows: objectives.mmd_from_features(read(rows))

    def _scaled(self, rows: Positions, like: Tensor) -> Batch:
        return standardise(self.X[rows], self.center, 1 / self.unit, like)


class KernelMMD(Geometry):
    """The MMD under any kernel."""

    full_batch_rows, batch_rows = 3000, 500

    def __init__(self, kernel: Affinity) -> None:
        self.kernel = kernel
        self.unit = float(np.abs(self._centered(_sample_indices(kernel))).mean() ** 0.5) or 1.0

    def on_batch(self, rows: Positions, like: Tensor) -> Distance:
        gram = self._centered(rows)
        gram /= self.unit**2
        return objectives.mmd_from_gram(torch.from_numpy(gram).to(like))

    def coordinates(self) -> Floats:
        return _features(self.kernel, lambda gram: gram)

    def _centered(self, rows: Positions) -> Floats:
        """Centring changes no MMD, and keeps an offset in the data from swamping float32."""
        gram = self.kernel.block(rows, rows)
        centered: Floats = gram - gram.mean(0)
        centered -= centered.mean(1, keepdims=True)
        return centered

    def _exact_distance(self, like: Tensor) -> Distance:
        rows = np.arange(like.shape[-1])
        return partial(
            objectives.mmd, lambda c: torch.from_numpy(self.kernel.times(c.numpy(), rows)) @ c.T
        )


class Wasserstein(Geometry):
    """The Wasserstein distance under any cost."""

    full_batch_rows, batch_rows = 1000, 300

    def __init__(self, cost: Affinity, is_euclidean: bool = False) -> None:
        self.cost, self.is_euclidean = cost, is_euclidean
        rows = _sample_indices(cost)
        block = cost.block(rows, rows)
        self.unit = float(np.abs(block).mean()) or 1.0
        if block.min() < -1e-6 * self.unit or block.diagonal().mean() > 1.01 * self.unit:
            raise ValueError("Wasserstein needs costs from 0 up: distances, not similarities.")

    def on_batch(self, rows: Positions, like: Tensor) -> Distance:
        cost = self.cost.block(rows, rows) / self.unit
        return EntropicWasserstein(torch.from_numpy(cost).to(like))

    def coordinates(self) -> Floats | None:
        if self.is_euclidean:
            return None
        return _features(self.cost, lambda cost: np.exp(-cost / self.unit))

    def _exact_distance(self, like: Tensor) -> Distance:
        if (n := like.shape[-1]) > MAX_EXACT_ROWS:
            raise ValueError(
                f"The exact Wasserstein score takes at most {MAX_EXACT_ROWS} rows, got {n}. "
                "Score a sample."
            )
        return partial(exact_wasserstein, torch.tensor(self.cost.block(EVERY, EVERY)))


def _features(affinity: Affinity, as_kernel: Callable[[Floats], Floats]) -> Floats:
    """Return Nyström features for every row, with a sample of the rows as landmarks."""
    landmarks = _sample_indices(affinity)
    near = as_kernel(affinity.block(EVERY, landmarks))
    return np.asarray(near @ nystroem_basis(near[landmarks]))


def _sample_indices(affinity: Affinity) -> Ints:
    return sample_rows(affinity.data.shape[0], 300, np.random.default_rng(0))
