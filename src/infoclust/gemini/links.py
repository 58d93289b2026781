"""Must-link and cannot-link constraints."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from torch import Tensor

from infoclust._utils.arrays import sample_rows
from infoclust._utils.types import Ints, Matrix
from infoclust.gemini.models import Model

type Pairs = Iterable[Sequence[int]] | Ints | None

_PAIRS_PER_STEP = 500


class Links:
    """Checked must-link and cannot-link pairs of positions among `n_rows` rows."""

    def __init__(self, must_link: Pairs, cannot_link: Pairs, n_rows: int) -> None:
        must = _check_pairs("must_link", must_link, n_rows)
        cannot = _check_pairs("cannot_link", cannot_link, n_rows)
        self.pairs = np.concatenate([must, cannot])
        self.together = np.arange(len(self.pairs)) < len(must)
        if len(cannot):
            graph = sparse.coo_array((np.ones(len(must)), tuple(must.T)), shape=(n_rows, n_rows))
            ends = connected_components(graph, directed=False)[1][cannot]
            if len(clashes := cannot[ends[:, 0] == ends[:, 1]]):
                raise ValueError(
                    f"cannot_link holds {tuple(clashes[0].tolist())}, which is one row twice, "
                    "or two rows that a chain of must_link pairs joins."
                )

    def violation(self, model: Model, X: Matrix, rng: np.random.Generator) -> Tensor:
        """Return each restart's mean violation: 0 if all constraints hold, 1 if none does.

        The constrained rows get a forward pass of their own, because a mini-batch seldom contains
        both rows of a pair.
        """
        chosen = sample_rows(len(self.pairs), _PAIRS_PER_STEP, rng)
        probs = model(model.read(X, self.pairs[chosen].T.ravel())).softmax(1)
        first, second = probs.chunk(2, -1)
        gaps = (first - second).square().sum(1) / 2
        together = torch.tensor(self.together[chosen], device=gaps.device)
        return torch.where(together, gaps, 1 - gaps).mean(-1)


def _check_pairs(name: str, pairs: Pairs, n_rows: int) -> Ints:
    array = np.array([] if pairs is None else pairs if hasattr(pairs, "shape") else list(pairs))
    if array.size == 0:
        return np.empty((0, 2), dtype=int)
    if array.ndim != 2 or array.shape[1] != 2 or array.dtype.kind not in "iu":
        raise ValueError(f"{name} must be pairs of row positions, such as [(0, 5), (2, 7)].")
    if len(outside := array[(array < 0) | (array >= n_rows)]):
        raise ValueError(f"{name} names row {outside[0]}, but the rows are 0 to {n_rows - 1}.")
    return array.astype(int)
