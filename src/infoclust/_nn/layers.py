"""The parts of a transformer that the tuned forward passes share."""

from collections.abc import Callable
from functools import cache, partial
from typing import cast

import torch
from torch import Tensor
from torch.nn import functional

from infoclust._nn.backend import padded
from infoclust._nn.devices import has_fast_bfloat16

# A function, and oneDNN's description of it.
type Activation = tuple[Callable[[Tensor], Tensor], tuple[str, list[float], str]]
ACTIVATIONS: dict[str, Activation] = {  # under transformers' names
    "relu": (functional.relu, ("relu", [], "")),
    "gelu": (functional.gelu, ("gelu", [], "none")),
    "gelu_new": (partial(functional.gelu, approximate="tanh"), ("gelu", [], "tanh")),
}
_NO_ACTIVATION: Activation = (lambda x: x, ("none", [], ""))

# oneDNN keeps a compiled kernel, of over half a megabyte, for each shape that it has multiplied.
# So it is only ever given a few numbers of rows: the fewest, or a multiple of the step.
_FEWEST_ROWS, _ROW_STEP, MOST_ROWS = 16, 64, 1024


class PackedLinear:
    """x -> activation(x W' + b), or (x W' + b) * gate, with the type and device of `like`.

    oneDNN, where torch has it, does either in one pass over memory, from weights that are laid out
    for it once. A processor without bfloat16 multiplies in float32, which is far faster there.
    """

    def __init__(
        self, weight: Tensor, like: Tensor, activation: str = "", bias: Tensor | None = None
    ) -> None:
        dtype = torch.float32 if like.is_cpu and not has_fast_bfloat16(like.device) else like.dtype
        self.weight = weight.to(like).to(dtype, copy=True)
        self.bias = None if bias is None else bias.to(like).to(dtype, copy=True)
        self.activation, self.fused = ACTIVATIONS[activation] if activation else _NO_ACTIVATION
        has_avx = torch.backends.cpu.get_cpu_capability().startswith("AVX")
        if like.is_cpu and has_avx and _onednn_works(dtype):
            self.weight = torch.ops.mkldnn._reorder_linear_weight(self.weight, 512)

    def __call__(self, x: Tensor, gate: Tensor | None = None) -> Tensor:
        rows = x.flatten(0, -2).to(self.weight.dtype)
        gate = None if gate is None else gate.flatten(0, -2).to(rows.dtype)
        if self.weight.is_mkldnn:
            blocks = rows.split(MOST_ROWS)
            gates = [None] * len(blocks) if gate is None else gate.split(MOST_ROWS)
            parts = list(map(self._with_onednn, blocks, gates))
            y = parts[0] if len(parts) == 1 else torch.cat(parts)
        else:
            y = self.activation(functional.linear(rows, self.weight, self.bias))
            y = y if gate is None else y.mul_(gate)
        return y.to(x.dtype).view(*x.shape[:-1], y.shape[1])

    def _with_onednn(self, rows: Tensor, gate: Tensor | None) -> Tensor:
        multiply, n = torch.ops.mkldnn._linear_pointwise, len(rows)
        if gate is None:
            y = multiply(_with_spare_rows(rows), self.weight, self.bias, *self.fused)
        else:
            rows, gate = _with_spare_rows(rows), _with_spare_rows(gate)
            y = multiply.binary(rows, gate, self.weight, self.bias, "mul")
        return cast(Tensor, y[:n])


def padded_rows(n: int) -> int:
    """Return the number of rows that oneDNN is given in place of `n`."""
    return _FEWEST_ROWS if n <= _FEWEST_ROWS else padded(n, _ROW_STEP)


def _with_spare_rows(x: Tensor) -> Tensor:
    n = padded_rows(len(x))
    return x if n == len(x) else torch.cat([x, x.new_zeros(n - len(x), x.shape[1])])


@cache
def _onednn_works(dtype: torch.dtype) -> bool:
    """Try torch's operators for oneDNN: they are private, and not in every build or processor."""
    x = torch.eye(2, dtype=dtype)
    try:
        weight = torch.ops.mkldnn._reorder_linear_weight(2 * x, 512)
        multiply = torch.ops.mkldnn._linear_pointwise
        gate = multiply(x, weight, None, *_NO_ACTIVATION[1])
        return torch.equal(multiply.binary(x, gate, weight, None, "mul"), 4 * x)
    except (AttributeError, RuntimeError, TypeError):
        return False


def split_heads(x: Tensor, parts: int, n_heads: int) -> tuple[Tensor, ...]:
    """Split (batch, positions, parts * width) into parts of (batch, heads, positions, size)."""
    split: Tensor = x.unflatten(2, (parts, n_heads, -1))
    return split.permute(2, 0, 3, 1, 4).unbind()


def attend(query: Tensor, key: Tensor, value: Tensor, bias: Tensor | None = None) -> Tensor:
    """Return softmax(q k' + bias) v, unscaled."""
    dtype = query.dtype
    if query.is_cpu:  # in bfloat16, torch is either slow or keeps a kernel for each length of text
        query, key, value = query.float(), key.float(), value.float()
    query = query.expand(len(key), -1, -1, -1)  # one row of queries may serve every text
    if bias is not None:  # the fused kernel takes it with four axes
        bias = bias.to(query.dtype)[(None,) * (4 - bias.ndim)]
    fused = functional.scaled_dot_product_attention(query, key, value, bias, scale=1)
    return fused.to(dtype).transpose(1, 2).flatten(2)
