"""A linear layer that multiplies 8-bit integers, which AVX2 does twice as fast as float32.

The product itself is oneDNN's. Three steps around it keep the rounding error near bfloat16's:

1. Each input column gives part of its scale to the weights (SmoothQuant; Xiao et al. 2023).
2. A Hadamard transform of both sides spreads a few huge activations over many columns, and leaves
   their product as it was (QuaRot; Ashkboos et al. 2024).
3. Each row of activations is rounded to its own range, so it does not depend on its batch.
"""

from functools import cache

import numba
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from infoclust._nn.layers import ACTIVATIONS, MOST_ROWS, padded_rows

# AVX2 adds pairs of products in 16 bits. 2 * 255 * 63 fits in them, so weights get seven bits.
_LARGEST_WEIGHT = 63
_MIDDLE = 127.5  # activations run from 0 to 255, and this stands for zero
_HADAMARD_STEPS = 6  # so each column is spread over 64

_compiled = numba.njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
type Rows = NDArray[np.float32]


class Int8Linear:
    """`PackedLinear`'s function, from and to float32 on a CPU, in integer arithmetic."""

    def __init__(
        self, weight: Tensor, like: Tensor, activation: str = "", bias: Tensor | None = None
    ) -> None:
        weight = weight.to(like)
        # The two forms of GELU differ by far less than the rounding, and torch's other one is slow.
        self.activation = ACTIVATIONS[activation.removesuffix("_new")][0] if activation else None
        self.bias = np.zeros(len(weight), np.float32) if bias is None else bias.to(like).numpy()
        column_scales = torch.linalg.vector_norm(weight, dim=0).sqrt_().clamp_(1e-6)
        self.column_scales = column_scales.numpy()
        rotated = torch.from_numpy(_rotate(weight.numpy(), 1 / self.column_scales))
        steps = rotated.abs().amax(1, keepdim=True).clamp_(1e-20) / _LARGEST_WEIGHT
        integers = rotated.div_(steps).round_()
        self.steps = steps[:, 0] / 2**_HADAMARD_STEPS  # the transform lengthens both sides
        self.offsets = (_MIDDLE * integers.sum(1) * self.steps).numpy()
        self.zeros = torch.zeros(len(weight), dtype=torch.long)
        self.weight = torch.ops.onednn.qlinear_prepack(integers.to(torch.int8), None)

    def __call__(self, x: Tensor, gate: Tensor | None = None) -> Tensor:
        parts = [self._product(rows) for rows in x.flatten(0, -2).split(MOST_ROWS)]
        y = (parts[0] if len(parts) == 1 else torch.cat(parts)).view(*x.shape[:-1], -1)
        y = y if self.activation is None else self.activation(y)
        return y if gate is None else y.mul_(gate)

    def _product(self, rows: Tensor) -> Tensor:
        integers = np.empty((padded_rows(len(rows)), rows.shape[1]), np.uint8)
        steps = _quantize(rows.contiguous().numpy(), self.column_scales, integers)
        y: Tensor = torch.ops.onednn.qlinear_pointwise(
            *(torch.from_numpy(integers), 1.0, 0),
            *(self.weight, self.steps, self.zeros, None),
            *(1.0, 0, torch.float32, "none", [], ""),
        )[: len(rows)]
        _dequantize(y.numpy(), steps, self.offsets, self.bias)
        return y


@cache
def has_fast_int8() -> bool:
    """Say whether this processor has AVX2, and torch's operators for oneDNN give a right answer."""
    if not torch.backends.cpu.get_cpu_capability().startswith("AVX"):
        return False
    x = torch.eye(64)
    try:
        return torch.allclose(Int8Linear(x, x)(x), x, atol=0.02)
    except (AttributeError, RuntimeError, TypeError):  # the operators are not in every build
        return False


@_compiled
def _hadamard(row: Rows, scales: Rows, result: Rows, spare: Rows) -> None:
    """Write the transform of row * scales into `result`: sums and differences of the halves."""
    half = len(row) // 2
    for j in range(len(row)):
        result[j] = row[j] * scales[j]
    for _ in range(_HADAMARD_STEPS // 2):
        for source, target in ((result, spare), (spare, result)):
            first, second = source[:half], source[half:]
            for j in range(half):
                target[2 * j], target[2 * j + 1] = first[j] + second[j], first[j] - second[j]


@_compiled
def _rotate(rows: Rows, scales: Rows) -> Rows:
    rotated, spare = np.empty_like(rows), np.empty_like(scales)
    for i in range(len(rows)):
        _hadamard(rows[i], scales, rotated[i], spare)
    return rotated


@_compiled
def _quantize(rows: Rows, scales: Rows, integers: NDArray[np.uint8]) -> Rows:
    """Fill `integers`, so that each transformed row is about (integers - 127.5) * its step."""
    steps = np.empty(len(rows), np.float32)
    row, spare = np.empty_like(scales), np.empty_like(scales)
    for i in range(len(rows)):
        _hadamard(rows[i], scales, row, spare)
        # Without its sign, a float's bits order as an integer's do, and that loop is vectorised.
        bits, largest = row.view(np.int32), np.float32(1e-20).view(np.int32)
        for j in range(len(row)):
            largest = np.int32(max(largest, np.int32(bits[j] & 0x7FFFFFFF)))
        steps[i] = np.int32(largest).view(np.float32) / _MIDDLE
        inverse, rounded = np.float32(1) / steps[i], integers[i]
        for j in range(len(row)):
            rounded[j] = np.int32(row[j] * inverse + np.float32(_MIDDLE + 0.5))
    return steps


@_compiled
def _dequantize(products: Rows, steps: Rows, offsets: Rows, bias: Rows) -> None:
    for i in range(len(products)):
        row, step = products[i], steps[i]
        for j in range(len(row)):
            row[j] = (row[j] - offsets[j]) * step + bias[j]
