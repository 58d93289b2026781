"""The one training loop."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor

from infoclust._utils.types import Bools, Floats, Matrix
from infoclust.gemini.geometry import EVERY, Geometry
from infoclust.gemini.models import Model
from infoclust.gemini.objectives import Distance, gemini
from infoclust.gemini.rows import Batch, Positions


class Optimizer(Protocol):
    def zero_grad(self) -> None:
        """Forget the gradients of the last step."""

    def step(self) -> None:
        """Move the parameters up their gradients."""


class Ascent:
    """Gradient ascent with momentum, and a step size that adapts separately for each restart.

    It is Adam with a single second moment for all the parameters of a restart. Unlike Adam's, its
    steps keep the direction of the gradient, so a proximal step can follow each of them.
    """

    def __init__(self, model: Model) -> None:
        self.parameters = list(model.parameters())
        self.momenta = [torch.zeros_like(parameter) for parameter in self.parameters]
        self.length = model.step
        self.step_scale = np.full(len(self.parameters[0]), 0.3)
        self.square: Floats | float = 0.0
        self.penalty_square = 0.0  # the squared gradient of a term that a subclass handles itself
        self.count = 0

    def zero_grad(self) -> None:
        for parameter in self.parameters:
            parameter.grad = None

    @torch.no_grad()
    def step(self) -> None:
        gradients: list[Any] = [parameter.grad for parameter in self.parameters]
        squares: Any = sum(g.flatten(1).norm(dim=1).square() for g in gradients)
        latest = squares.cpu().double().numpy() + self.penalty_square
        self.square = 0.9 * self.square + 0.1 * latest
        self.count += 1
        warmed = 1 - 0.9**self.count
        self.rates = self.length * self.step_scale / (np.sqrt(self.square / warmed) + 1e-12)
        scaled = torch.from_numpy(self.rates / warmed).to(gradients[0]).view(-1, 1, 1)
        for parameter, gradient, momentum in zip(
            self.parameters, gradients, self.momenta, strict=True
        ):
            parameter.addcmul_(momentum.lerp_(gradient, 0.1), scaled)

    def adapt(self, improved: Bools) -> None:
        """Lengthen the steps of the restarts whose last epoch improved, and shorten the others'."""
        self.step_scale = np.minimum(self.step_scale * np.where(improved, 1.15, 0.6), 10)


@dataclass
class Training:
    """A model, its data and its objective. `penalty` maps the GEMINIs to a term to subtract."""

    model: Model
    X: Matrix
    geometry: Geometry
    mode: str
    batch_size: int
    rng: np.random.Generator
    penalty: Callable[[Tensor], Tensor] | None = None

    def __post_init__(self) -> None:
        self._read = self.model.reader(self.X)
        self._distance = self.geometry.for_training(self.model.like())

    def run(self, optimizer: Optimizer, max_iter: int, tol: float | None, patience: int) -> Floats:
        """Train until `patience` steps gain little; return the GEMINI by (epoch, restart)."""
        patience = max(patience // self.n_batches, 2 if self.n_batches < 20 else 1)  # in epochs
        values: list[Floats] = []
        totals: list[Floats] = []
        self.model.train()
        for _ in range(max_iter):
            value, total = self._epoch(optimizer)
            if totals and isinstance(optimizer, Ascent):
                optimizer.adapt(total > totals[-1])
            values.append(value)
            totals.append(total)
            if tol is not None and _has_stalled(totals, patience, tol * value.mean()):
                break
        return np.asarray(self.geometry.unit * np.array(values))

    def evaluate(self) -> tuple[Floats, Floats]:
        """Return each restart's GEMINI over the batches of one epoch, and that less the penalty."""
        self.model.eval()
        value, total = self.geometry.unit * self._epoch(None)
        return value, total

    @property
    def n_batches(self) -> int:
        return int(-(-self.X.shape[0] // self.batch_size))

    def _epoch(self, optimizer: Optimizer | None) -> Floats:
        sums = np.float64(0)
        with torch.set_grad_enabled(optimizer is not None):
            for inputs, distance in self._batches():
                value = gemini(self.model(inputs).softmax(1), distance, self.mode)
                total = value - self.penalty(value) if self.penalty else value
                if optimizer is not None:
                    optimizer.zero_grad()
                    total.sum().backward()
                    optimizer.step()
                sums = sums + np.array([value.tolist(), total.tolist()])
        if not np.isfinite(sums).all():
            raise ValueError("The objective became NaN or infinite: try a lower learning_rate.")
        return np.asarray(sums / self.n_batches)

    def _batches(self) -> Iterator[tuple[Batch, Distance]]:
        if self.n_batches == 1:
            yield self._whole
        else:  # of equal size, as a small last batch would give a poor estimate
            for rows in np.array_split(self.rng.permutation(self.X.shape[0]), self.n_batches):
                yield self._prepare(rows)

    @cached_property
    def _whole(self) -> tuple[Batch, Distance]:
        return self._prepare(EVERY)

    def _prepare(self, rows: Positions) -> tuple[Batch, Distance]:
        return self._read(rows), self._distance(rows)


def _has_stalled(totals: list[Floats], patience: int, small: float) -> bool:
    """Say whether the last epochs gained little on the earlier ones, and end near their best."""
    if len(totals) <= 2 * patience:
        return False
    before, lately = np.max(totals[-2 * patience : -patience], 0), np.max(totals[-patience:], 0)
    gain = np.maximum(lately - before, 0).mean()
    return bool(gain <= small and np.mean(lately - totals[-1]) <= 10 * small)
