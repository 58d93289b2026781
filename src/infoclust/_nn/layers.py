"""The parts of a transformer that the tuned forward passes share."""

import os
from functools import partial
from typing import Any, cast

import torch
from torch import Tensor
from torch.nn import functional

# oneDNN and torch's wrapper of it each keep a compiled kernel for the last 1,024 shapes of matrix,
# which comes to half a gigabyte. Batches arrive sorted by length, so a few are as good.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "96")
os.environ.setdefault("LRU_CACHE_CAPACITY", "96")

# transformers' name -> (the function, oneDNN's description of it)
ACTIVATIONS: dict[str, tuple[Any, tuple[str, list[float], str]]] = {
    "relu": (functional.relu, ("relu", [], "")),
    "gelu": (functional.gelu, ("gelu", [], "none")),
    "gelu_new": (partial(functional.gelu, approximate="tanh"), ("gelu", [], "tanh")),
}


class PackedLinear:
    """x -> activation(x W' + b), or (x W' + b) * gate, with the type and device of `like`.

    oneDNN does either in one pass over memory, from weights that are laid out for it once.
    """

    def __init__(
        self, weight: Tensor, like: Tensor, activation: str = "", bias: Tensor | None = None
    ) -> None:
        self.weight = weight.to(like, copy=True)
        self.bias = None if bias is None else bias.to(like, copy=True)
        self.activation, self.fused = ACTIVATIONS.get(activation, (None, ("none", [], "")))
        if like.is_cpu and torch.backends.cpu.get_cpu_capability().startswith("AVX"):
            self.weight = torch.ops.mkldnn._reorder_linear_weight(self.weight, 512)

    def __call__(self, x: Tensor, gate: Tensor | None = None) -> Tensor:
        if not self.weight.is_mkldnn:
            y: Any = functional.linear(x, self.weight, self.bias)
            y = self.activation(y) if self.activation else y
            y = y if gate is None else y.mul_(gate)
        elif gate is None:
            y = torch.ops.mkldnn._linear_pointwise(x, self.weight, self.bias, *self.fused)
        else:
            y = torch.ops.mkldnn._linear_pointwise.binary(x, gate, self.weight, self.bias, "mul")
        return cast(Tensor, y)


def split_heads(x: Tensor, parts: int, n_heads: int) -> tuple[Tensor, ...]:
    """Split (batch, positions, parts * width) into parts of (batch, heads, positions, size)."""
    split: Tensor = x.unflatten(2, (parts, n_heads, -1))
    return split.permute(2, 0, 3, 1, 4).contiguous().unbind()


def attend(query: Tensor, key: Tensor, value: Tensor, bias: Tensor | None = None) -> Tensor:
    """Return softmax(q k' + bias) v, unscaled. On short texts this beats torch's fused kernel."""
    scores = query @ key.mT
    weights = (scores if bias is None else scores.add_(bias)).softmax(-1)
    return (weights @ value).transpose(1, 2).flatten(2)
