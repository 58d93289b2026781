"""The proximal step of the group lasso, which sets whole features or groups to exactly zero."""

import torch
from torch import Tensor

from infoclust.gemini.models import Network
from infoclust.gemini.training import Ascent

HIERARCHY = 10.0  # LassoNet's M


def group_norms(weight: Tensor, groups: Tensor) -> Tensor:
    """Return the Euclidean norm of each group's columns in a (clusters, features) matrix."""
    squares = weight.square().sum(0)
    return torch.zeros_like(squares).index_add_(0, groups, squares).sqrt()


def shrink(weight: Tensor, first: Tensor | None, groups: Tensor, amount: float) -> None:
    """Apply, in place, the proximal operator of `amount` times the sum of the groups' norms.

    If there is a hidden layer, its (hidden, features) weights `first` are projected too, so that
    none of a group's entries exceeds M times the norm b of the group's linear weights. This is
    LassoNet's hierarchy constraint (Lemhadri et al. 2021). The new norm b minimises

        (b - norm)^2 / 2 + amount b + sum over the entries u of max(|u| - M b, 0)^2 / 2.
    """
    norms = group_norms(weight, groups)
    wanted = norms - amount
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
    weight *= (new / norms.clamp_min(1e-30))[groups]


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
        self.penalty_square = strength**2 * int(
            group_norms(self.weight, self.groups).count_nonzero()
        )
        self.step_scale = self.step_scale.clip(0.1, 1)

    def penalty(self) -> Tensor:
        return self.strength * group_norms(self.weight, self.groups).sum()

    def step(self) -> None:
        super().step()
        shrink(self.weight, self.first, self.groups, self.strength * self.rates.item())
