"""Which arithmetic a model runs in."""

from dataclasses import dataclass

import torch
from torch import Tensor

from infoclust._nn.devices import has_fast_bfloat16
from infoclust._nn.int8 import Int8Linear, has_fast_int8
from infoclust._nn.layers import PackedLinear
from infoclust._utils.validation import check_choice

PRECISIONS = ("auto", "float32", "bfloat16", "int8")
type Linear = PackedLinear | Int8Linear


@dataclass(frozen=True)
class Arithmetic:
    """A precision other than "auto", and the device on which it runs."""

    precision: str
    device: torch.device

    @classmethod
    def choose(cls, precision: str, device: torch.device, is_tuned: bool = True) -> "Arithmetic":
        """Return the fastest for "auto". Only a forward pass of this package's can run in int8.

        Where int8 cannot run, float32 stands in for it, so that a saved model opens anywhere.
        """
        check_choice("precision", precision, PRECISIONS)
        if precision == "auto":
            precision = "bfloat16" if has_fast_bfloat16(device) else "int8"
        if precision == "int8" and not (is_tuned and device.type == "cpu" and has_fast_int8()):
            precision = "float32"
        return cls(precision, device)

    @property
    def dtype(self) -> torch.dtype:
        """The type of the states between two layers."""
        return torch.bfloat16 if self.precision == "bfloat16" else torch.float32

    @property
    def like(self) -> Tensor:
        """An empty tensor of that type on the device, to pass to `Tensor.to`."""
        return torch.empty(0, dtype=self.dtype, device=self.device)

    def linear(self, weight: Tensor, activation: str = "", bias: Tensor | None = None) -> Linear:
        """Return the layer x -> activation(x W' + b)."""
        has_halves = weight.shape[1] % 2 == 0  # the Hadamard transform needs them
        kind = Int8Linear if self.precision == "int8" and has_halves else PackedLinear
        return kind(weight, self.like, activation, bias)
