"""The models: from a batch of rows to logits of shape (restarts, clusters, rows).

Every restart is a slice of the same parameters, so that one call to torch serves them all.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from scipy import sparse
from sklearn.utils.extmath import row_norms
from torch import Tensor, nn

from infoclust._utils.arrays import sample_rows
from infoclust._utils.types import Floats, Ints, Matrix
from infoclust.gemini.affinity import Pairwise, evaluate, nystroem_basis
from infoclust.gemini.columns import moments, offsets, shifted
from infoclust.gemini.rows import Batch, Positions, Reader, read_once, standardise
from infoclust.gemini.starts import Initializer

LANDMARKS = 500
_BIAS = 0.5  # the constant input that the biases multiply; a typical row has length 1


class Model(nn.Module):
    """What the training loop asks of a model."""

    step = 1.0  # the scale of the step size for one restart's parameters

    def read(self, X: Matrix, rows: Positions) -> Batch:
        """Turn those rows of the data into the input of `forward`."""
        raise NotImplementedError

    def reader(self, X: Matrix) -> Reader:
        """Return `read` for one data set, whose rows will be asked for many times."""
        return partial(self.read, X)

    def keep(self, restart: int) -> None:
        """Drop the other restarts."""
        for tensor in self.parameters():
            tensor.data, tensor.grad = tensor.data[restart, None].clone(), None

    def for_prediction(self) -> "Model":
        """Move to the CPU and to float64, where a row's label does not depend on its batch."""
        return self.cpu().double().eval()

    def like(self) -> Tensor:
        """Return a tensor of the model's type, on its device."""
        return next(self.parameters())


class Network(Model):
    """Softmax regression, plus one hidden ReLU layer if `hidden` is not 0.

    It standardises its own inputs. No column is scaled up by more than the median column is,
    because amplifying a nearly constant column would let the model memorise single rows.
    """

    def __init__(self, X: Matrix, hidden: int, init: str, start: Initializer) -> None:
        super().__init__()
        (restarts, k), d, rng = start.shape, X.shape[1], start.rng
        columns = moments(X)
        varies = (columns.scale_ != 1) | (columns.var_ == 1)  # constant columns get scale 1
        floor = np.quantile(columns.scale_[varies], 0.5, method="lower") if varies.any() else 1
        self.center, self.factor = columns.mean_, varies / np.maximum(columns.scale_, floor)
        sample = X[start.rows(X.shape[0])]
        self.factor /= _typical_length(sample, self.center, self.factor)

        if init == "k-means":
            weight, bias = start.boundaries(sample, self.center)
            weight /= np.where(varies, self.factor, 1)
        else:
            weight = 0.3 * rng.standard_normal((restarts, k, d), dtype=np.float32)
            bias = np.zeros((restarts, k))
        self.weight, self.bias = parameter(weight * varies), parameter(bias[..., None] / _BIAS)
        self.step, self.hidden = k**0.5, hidden
        self.gain = 5 / max(hidden, 1) ** 0.5  # lets the hidden layer learn as fast as the rest
        if hidden:
            self.first = parameter(rng.standard_normal((restarts, hidden, d)) * varies)
            self.first_bias = parameter(rng.standard_normal((restarts, hidden, 1)))
            self.second = parameter(0.1 * rng.standard_normal((restarts, k, hidden)))

    def read(self, X: Matrix, rows: Positions) -> Batch:
        return standardise(X[rows], self.center, self.factor, self.like()).T

    def reader(self, X: Matrix) -> Reader:
        read = read_once(lambda rows: self.read(X, rows).T, X.shape[0])
        return lambda rows: read(rows).T

    def forward(self, x: Batch) -> Tensor:
        logits: Tensor = (self.weight @ x).add(self.bias, alpha=_BIAS)
        if self.hidden:
            logits = logits.baddbmm(self.second, self._units(x), alpha=self.gain)
        return logits

    @torch.no_grad()
    def initialize_from(self, x: Batch, logits: Floats) -> None:
        """Fit the output layer to the probabilities of `logits`, by ridge regression."""
        units = self._units(x).double()
        means = units.mean(-1, keepdim=True)
        units -= means
        targets = 8 * torch.from_numpy(logits).softmax(1)
        ridge = 1e-3 * units.shape[-1] * torch.eye(self.hidden, dtype=torch.float32)
        second = torch.linalg.solve(units @ units.mT + ridge, units @ targets.mT).mT
        self.second.copy_(second / self.gain)
        self.bias.copy_((targets.mean(-1, keepdim=True) - second @ means) / _BIAS)

    def _units(self, x: Batch) -> Tensor:
        units: Tensor = (self.first @ x).add(self.first_bias, alpha=_BIAS).relu()
        return units

    def squared_weights(self) -> Tensor:
        """Return each restart's sum of squared weights, in the units of the data."""
        factor = torch.from_numpy(self.factor).to(self.weight)
        layers = [self.weight * factor]
        if self.hidden:
            layers += [self.first * factor, self.second * self.gain]
        return torch.stack([layer.square().sum((1, 2)) for layer in layers]).sum(0)


class KernelNetwork(Network):
    """Softmax regression on Nyström features of the kernel.

    Without a `kernel` function, each row already holds its kernel values with the training rows.
    """

    def __init__(self, X: Matrix, kernel: Pairwise | None, init: str, start: Initializer) -> None:
        chosen = sample_rows(X.shape[0], LANDMARKS, start.rng)
        self.kernel, self.landmarks = kernel, chosen if kernel is None else X[chosen]
        self.basis = nystroem_basis(self._compare(X[chosen]))
        sample = start.rows(X.shape[0])
        super().__init__(self._compare(X[sample]) @ self.basis, 0, init, start)

    def read(self, X: Matrix, rows: Positions) -> Batch:
        return super().read(self._compare(X[rows]) @ self.basis, slice(None))

    def _compare(self, X: Matrix) -> Floats:
        kernel = self.kernel or (lambda rows, chosen: rows[:, chosen])
        return evaluate(kernel, X, self.landmarks)


class Categorical(Model):
    """Free logits for each distinct row; `ids` numbers those."""

    def __init__(self, ids: Ints, logits: Floats) -> None:
        super().__init__()
        self.ids, self.step = ids, len(ids) ** 0.5
        self.logits = parameter(logits[..., np.unique(ids, return_index=True)[1]])

    def read(self, X: Matrix, rows: Positions) -> Tensor:
        return torch.tensor(self.ids[rows], device=self.logits.device)

    def forward(self, ids: Tensor) -> Tensor:
        return self.logits.index_select(-1, ids)


class Copies(Model):
    """The user's own module, made once for each restart. It gets the rows as they are."""

    def __init__(
        self, factory: Callable[[int, int], nn.Module], d: int, shape: tuple[int, int]
    ) -> None:
        super().__init__()
        made = [factory(d, shape[1]) for _ in range(shape[0])]
        if not all(isinstance(module, nn.Module) and list(module.parameters()) for module in made):
            raise ValueError("model(n_features, n_clusters) must return a trainable torch Module.")
        if len(set(map(id, made))) < len(made):
            raise ValueError("model(n_features, n_clusters) must make a new Module at each call.")
        self.copies, self.k = nn.ModuleList(made), shape[1]

    def read(self, X: Matrix, rows: Positions) -> Tensor:
        if not sparse.issparse(X):
            return torch.tensor(X[rows]).to(self.like())
        batch = sparse.coo_array(X[rows])
        entries = torch.from_numpy(np.stack(batch.coords)), torch.from_numpy(batch.data)
        return torch.sparse_coo_tensor(*entries, batch.shape, check_invariants=True).to(self.like())

    def forward(self, x: Tensor) -> Tensor:
        logits = torch.stack([module(x) for module in self.copies])
        if logits.shape[1:] != (len(x), self.k):
            raise ValueError(
                f"The model must return logits of shape {(len(x), self.k)}, "
                f"got {tuple(logits.shape[1:])}."
            )
        return logits.mT

    def keep(self, restart: int) -> None:
        self.copies = nn.ModuleList([self.copies[restart]])
        self.zero_grad()

    def for_prediction(self) -> Model:
        return self.cpu().eval()  # it may depend on its own precision


def parameter(values: Floats) -> nn.Parameter:
    """Return an array as a trainable float32 parameter."""
    return nn.Parameter(torch.as_tensor(values, dtype=torch.float32).contiguous())


def _typical_length(X: Matrix, center: Floats, factor: Floats) -> float:
    """Return the median length of the scaled rows, which outliers do not move."""
    if sparse.issparse(X):
        origin = offsets(X)
        shift, X = (center - origin) * factor, sparse.csr_array(shifted(X, origin) * factor)
        squares = row_norms(X, squared=True) - 2 * (X @ shift) + shift @ shift
    else:
        squares = row_norms((X - center) * factor, squared=True)
    return float(np.sqrt(max(np.median(squares), 1e-4 * squares.mean()))) or 1.0
