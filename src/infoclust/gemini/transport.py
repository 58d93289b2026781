"""Wasserstein distances between clusters: exact for scoring, entropic for training.

Both find the dual potentials f and g without autograd. The distance is then <f, p> + <g, q>, and
as the potentials are optimal, holding them fixed gives the right gradient.
"""

import numpy as np
import torch
from joblib import Parallel, delayed
from torch import Tensor

REGULARIZATION = 0.1  # Sinkhorn's epsilon, as a fraction of the mean cost
SINKHORN_STEPS = 20


def exact_wasserstein(cost: Tensor, p: Tensor, q: Tensor) -> Tensor:
    """Solve each transport problem with POT's network simplex."""
    import ot  # deferred: slow to import

    n = p.shape[-1]
    matrix = np.ascontiguousarray(cost.detach().cpu().double())
    sources, targets = torch.broadcast_tensors(p.unsqueeze(-2), q.unsqueeze(-3))
    # A distance is zero from a cluster to itself and the same both ways, so half are solved.
    halved = q is p and not matrix.diagonal().any() and np.allclose(matrix, matrix.T, 1e-6, 0)
    halved = halved and matrix.min() >= 0
    wanted = torch.ones(sources.shape[:-1], dtype=torch.bool, device=p.device)
    wanted = wanted.triu(1) if halved else wanted

    def solve(source: Tensor, target: Tensor) -> Tensor:
        a, b = (side.detach().cpu().double().numpy() for side in (source, target))
        # The solver's tolerances are absolute, so it is given costs near 1.
        plan, log = ot.emd(a / a.sum(), b / b.sum(), scaled, numItermax=2**62, log=True)
        f, g = (torch.from_numpy(unit * log[side]).to(p) for side in "uv")
        value: Tensor = (f @ source + g @ target) / n
        if cost.requires_grad:  # the plan is the gradient in the cost
            value = value + (torch.from_numpy(plan).to(p) * (cost - cost.detach())).sum()
        return value

    unit = np.abs(matrix).max() or 1.0
    scaled = matrix / unit
    values = Parallel(n_jobs=-1 if 200 < n <= 5000 else 1, require="sharedmem")(
        delayed(solve)(*pair) for pair in zip(sources[wanted], targets[wanted], strict=True)
    )
    distances: Tensor = 0 * sources.sum(-1)
    if values:
        distances = distances.masked_scatter(wanted, torch.stack(values))
    return distances + distances.mT if halved else distances


class EntropicWasserstein:
    """Sinkhorn's algorithm, batched over all pairs of clusters and all restarts.

    Entropic regularisation makes transport fast, but biases the cost: a distribution is no longer
    at distance zero from itself. Subtracting those self-transport terms gives the Sinkhorn
    divergence (Feydy et al. 2019). The cost matrix must be symmetric.
    """

    def __init__(self, cost: Tensor) -> None:
        self.epsilon = REGULARIZATION * float(cost.mean()) or 1.0
        # Costs are clipped at 30 epsilon, or the scaling vectors would overflow float32.
        self.kernel = (-cost / self.epsilon).clamp_min(-30).exp()

    def __call__(self, p: Tensor, q: Tensor) -> Tensor:
        k = p.shape[-2]
        if q is p:
            every = p
            first, second = torch.triu_indices(k, k, 1, device=p.device)
        else:
            every = torch.cat([p, q.expand(*p.shape[:-2], 1, -1)], -2)
            first = torch.arange(k, device=p.device)
            second = torch.full_like(first, k)
        sources, targets = every[..., first, :], every[..., second, :]
        with torch.no_grad():
            own = torch.ones_like(every)
            for _ in range(8):  # the self-transport problem converges in a few steps
                own = (own / ((own * every) @ self.kernel)).sqrt()
            v = own[..., second, :]
            for _ in range(SINKHORN_STEPS):
                u = ((v * targets) @ self.kernel).reciprocal()
                v = ((u * sources) @ self.kernel).reciprocal()
            f, g = (u / own[..., first, :]).log(), (v / own[..., second, :]).log()
        values = self.epsilon * (f * sources + g * targets).mean(-1)
        if q is not p:
            return values.unsqueeze(-1)
        distances = values.new_zeros(*p.shape[:-1], k)
        distances[..., first, second] = values
        return distances + distances.mT
