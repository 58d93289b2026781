"""What generative clustering asks of a language model."""

from collections.abc import Callable, Sequence
from typing import Protocol

from torch import Tensor

type Tokens = tuple[int, ...]
type NextLogits = Callable[[Tensor], Tensor]


def padded(length: int, step: int) -> int:
    """Round `length` up to a multiple of `step`."""
    return -(-length // step) * step


class Backend(Protocol):
    """Runs a model on a batch of prompted documents, given as token ids.

    The inputs of a batch have the same length once rounded up to a multiple of `pad_to`.
    How much an input is padded thus never depends on which others it comes with.
    """

    pad_to: int

    def log_probs(self, inputs: Sequence[Tokens], queries: tuple[Tokens, ...]) -> Tensor:
        """Return log p(query | input), of shape (inputs, queries)."""

    def first_step(self, inputs: Sequence[Tokens]) -> tuple[Tensor, Tensor]:
        """Return two hidden states and the logits of the first decoding step.

        The states, of shape (inputs, 2, width), are the mean over the input's tokens and the state
        that predicts the first output token.
        """

    def start_decoding(self, inputs: Sequence[Tokens]) -> NextLogits:
        """Return a function from the (inputs, t) tokens generated so far to the next logits.

        It must be called with t = 0, 1, 2 and so on, in turn.
        """
