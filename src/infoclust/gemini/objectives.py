"""The twelve GEMINIs: one rule, two modes and six distances.

Here a distribution over the N rows of a batch is held as N times its probabilities, so that the
data's own is all ones. Tensors are (..., clusters, rows); the leading axes are restarts.
"""

from collections.abc import Callable
from functools import partial

import torch
from numpy.typing import ArrayLike
from torch import Tensor

from infoclust._utils.validation import check_choice
from infoclust.gemini.rows import Batch
from infoclust.gemini.transport import exact_wasserstein

# From distributions p, (..., K, N), and q, to the (..., K, L) distances between them.
# q is either p itself or the data, (1, N).
type Distance = Callable[[Tensor, Tensor], Tensor]

type Numbers = Tensor | ArrayLike

# One-vs-one KL and chi-square are infinite at a probability of 0. Only this end is clipped:
# 1 - FLOOR is 1 in float32.
FLOOR = 1e-12


def gemini(probs: Tensor, distance: Distance, mode: str) -> Tensor:
    """Average the `distance` from each cluster to the data ("ova") or to each other ("ovo")."""
    probs = probs.clamp_min(FLOOR)
    shares = probs.mean(-1, keepdim=True)
    clusters = probs / shares  # Bayes' rule
    if mode == "ova":
        return (shares * distance(clusters, probs.new_ones(1, probs.shape[-1]))).sum((-2, -1))
    return (shares * shares.mT * distance(clusters, clusters)).sum((-2, -1))


def kl(p: Tensor, q: Tensor) -> Tensor:
    """sum p log(p / q)"""
    log_p = p.log()
    own = (p * log_p).mean(-1, keepdim=True)
    return own - p @ log_p.mT / p.shape[-1] if q is p else own


def total_variation(p: Tensor, q: Tensor) -> Tensor:
    """sum |p - q| / 2"""
    return torch.cdist(p.contiguous(), q.contiguous(), p=1) / (2 * p.shape[-1])


def hellinger(p: Tensor, q: Tensor) -> Tensor:
    """1 - sum sqrt(p q)"""
    root = p.sqrt()
    return 1 - root @ (root if q is p else q).mT / p.shape[-1]


def chi_square(p: Tensor, q: Tensor) -> Tensor:
    """sum (p - q)^2 / q"""
    return (p * p) @ q.reciprocal().mT / p.shape[-1] - 1


def mmd(inner: Callable[[Tensor], Tensor], p: Tensor, q: Tensor) -> Tensor:
    """sqrt((p - q)' G (p - q)), where `inner` maps the rows c of a tensor to c G c'."""
    products = inner(p - 1)  # each cluster's departure from the data
    squares = products.diagonal(dim1=-2, dim2=-1).unsqueeze(-1)
    if q is p:
        squares = squares + squares.mT - 2 * products
    return squares.clamp_min(torch.finfo(p.dtype).tiny).sqrt() / p.shape[-1]


def mmd_from_gram(gram: Tensor) -> Distance:
    """Return the MMD under an (N, N) Gram matrix."""
    return partial(mmd, lambda c: c @ gram @ c.mT)


def mmd_from_features(features: Batch) -> Distance:
    """Return the MMD under the linear kernel of (N, d) features: the distance between means."""

    def inner(c: Tensor) -> Tensor:
        means: Tensor = c @ features
        return means @ means.mT

    return partial(mmd, inner)


BLIND: dict[str, Distance] = {  # these see the predictions alone, and not where the rows lie
    "kl": kl,
    "tv": total_variation,
    "hellinger": hellinger,
    "chi2": chi_square,
}
DIVERGENCES = (*BLIND, "mmd", "wasserstein")
MODES = ("ova", "ovo")


def gemini_objective(
    probs: Numbers,
    divergence: str = "mmd",
    mode: str = "ovo",
    affinity: Numbers | None = None,
    *,
    features: Numbers | None = None,
) -> Tensor:
    """Return a GEMINI of soft cluster assignments, to be maximised. It is differentiable.

    With pi_k the mean of column k, w_k that column scaled to sum to 1, and u uniform over the rows,

        "ova" (one-vs-all) = sum_k pi_k D(w_k, u)
        "ovo" (one-vs-one) = sum_kl pi_k pi_l D(w_k, w_l)

    (Ohl et al., "Generalised Mutual Information for Discriminative Clustering", NeurIPS 2022).
    "kl" with "ova" is mutual information, in nats. Probabilities are raised to at least 1e-12.

    Parameters
    ----------
    probs : (rows, clusters), each row summing to 1. Leading axes, if any, are kept in the result.
    divergence : D; "kl", "tv", "hellinger", "chi2", "mmd" or "wasserstein" (exact transport).
    mode : "ova" or "ovo".
    affinity : (rows, rows); the Gram matrix for "mmd", the cost matrix for "wasserstein".
        The other divergences do not use it.
    features : (rows, d), in place of `affinity`: their linear kernel, or Euclidean distances.
        The MMD then needs no (rows, rows) matrix.

    Examples
    --------
    >>> halves = torch.tensor([[1.0, 0], [1, 0], [0, 1], [0, 1]])
    >>> gemini_objective(halves, "kl", "ova")  # log 2
    tensor(0.6931)
    >>> gemini_objective(halves, "mmd", "ova", features=[[0], [0], [6], [6]])
    tensor(3.)
    """
    check_choice("divergence", divergence, DIVERGENCES)
    check_choice("mode", mode, MODES)
    probs = torch.as_tensor(probs)
    if probs.ndim < 2 or 0 in probs.shape:
        raise ValueError(f"probs must be (rows, clusters), got shape {tuple(probs.shape)}.")
    probs = probs.to(torch.promote_types(probs.dtype, torch.float32))  # halves cannot hold FLOOR
    if not ((probs >= 0).all() and ((probs.sum(-1) - 1).abs() < 0.02).all()):
        raise ValueError("Each row of probs must be non-negative and sum to 1: apply a softmax.")
    distance = BLIND.get(divergence) or _geometric(divergence, probs, affinity, features)
    return gemini(probs.mT, distance, mode)


def _geometric(
    divergence: str,
    probs: Tensor,
    affinity: Numbers | None,
    features: Numbers | None,
) -> Distance:
    if (affinity is None) == (features is None):
        raise ValueError(f"divergence={divergence!r} needs either affinity or features.")
    name, given = ("affinity", affinity) if features is None else ("features", features)
    own = given.dtype if isinstance(given, Tensor) else torch.float64
    matrix, n = torch.as_tensor(given, dtype=torch.promote_types(own, probs.dtype)), probs.shape[-2]
    if matrix.ndim != 2 or len(matrix) != n or (features is None and matrix.shape[1] != n):
        raise ValueError(f"{name} has shape {tuple(matrix.shape)}, but probs has {n} rows.")
    if not matrix.isfinite().all():
        raise ValueError(f"{name} holds NaN or infinity.")
    if features is None:
        matrix = matrix.to(probs)
    else:
        matrix = (matrix - matrix.mean(0)).to(probs)  # centred first, or an offset costs digits
        if divergence == "mmd":
            return mmd_from_features(matrix)
        matrix = torch.cdist(matrix, matrix, compute_mode="donot_use_mm_for_euclid_dist")
    if divergence == "mmd":
        return mmd_from_gram(matrix)
    return partial(exact_wasserstein, matrix)
