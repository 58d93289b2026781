"""The step that sets whole features, or groups of them, to exactly zero."""

import torch
from torch import Tensor

from infoclust.gemini.models import Network
from infoclust.gemini.training import Ascent

HIERARCHY = 10.0  # LassoNet's M


def group_norms(weight: Tensor, groups: Tensor) -> Tensor:
    """Return the length of each group's columns of a (clusters, features) matrix."""
    squares = weight.square().sum(0)
    return torch.zeros_like(squares).index_add_(0, groups, squares).sqrt()


def shrink(weight: Tensor, first: Tensor | None, groups: Tensor, amount: float) -> None:
    """Apply, in place, the proximal map of `amount` times the sum of the groups' lengths.

    The (hidden, features) layer `first`, if there is one, is moved too, so that none of a group's
    entries exceeds M times the length b of its weights (Lemhadri et al. 2021). That b minimises

        (b - length)^2 / 2 + amount b + sum over the entries u of max(|u| - M b, 0)^2 / 2.
    """
    lengths = group_norms(weight, groups)
    wanted = lengths - amount
    new = wanted.clamp_min(0)
    if first is not None:
        sizes = first.abs()
        while True:  # Newton's method, which rises to the root of a piecewise linear function
            excess = (sizes - HIERARCHY * new[groups]).clamp_min(0)
            sums = torch.stack([excess.sum(0), excess.sign().sum(0)])
            total, count = torch.zeros_like(sums).index_add_(1, groups, sums)
            rise = (wanted - new + HIERARCHY * total).clamp_min(0) / (1 + HIERARCHY**2 * count)
            new += rise
            if not (rise > 1e-3 * new).any():
                break
        bound = HIERARCHY * new[groups]
        first.clamp_(-bound, bound)
    weight *= (new / lengths.clamp_min(1e-30))[groups]


class ProximalAscent(Ascent):
    """Ascent on a network with one restart, under a group-lasso penalty of some `strength`."""

    def __init__(self, network: Network, groups: Tensor) -> None:
        super().__init__(network)
        self.weight = network.weight.detach()[0]
        self.first = network.first.detach()[0] if network.hidden else None
        self.groups, self.strength = groups, 0.0

    def set_strength(self, strength: float) -> None:
        """Change the penalty. Its gradient counts in the length of a step, like the objective's."""
        self.strength = strength
        self.pull = strength**2 * int(group_norms(self.weight, self.groups).count_nonzero())
        self.boost = self.boost.clip(0.1, 1)

    def penalty(self) -> Tensor:
        return self.strength * group_norms(self.weight, self.groups).sum()

    def step(self) -> None:
        super().step()
        shrink(self.weight, self.first, self.groups, self.strength * self.rates.item())
