"""The twelve GEMINIs: one formula, with two modes and six distances.

Here a distribution over the N rows of a batch is stored as N times its probabilities, so that the
uniform distribution of the data is all ones. Tensors have the shape (..., clusters, rows), and the
leading axes index the restarts.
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

type TensorLike = Tensor | ArrayLike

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
    """Return the Kullback-Leibler divergence, sum p log(p / q)."""
    log_p = p.log()
    own = (p * log_p).mean(-1, keepdim=True)
    return own - p @ log_p.mT / p.shape[-1] if q is p else own


def total_variation(p: Tensor, q: Tensor) -> Tensor:
    """Return the total variation distance, sum |p - q| / 2."""
    return torch.cdist(p.contiguous(), q.contiguous(), p=1) / (2 * p.shape[-1])


def hellinger(p: Tensor, q: Tensor) -> Tensor:
    """Return the squared Hellinger distance, 1 - sum sqrt(p q)."""
    root = p.sqrt()
    return 1 - root @ (root if q is p else q).mT / p.shape[-1]


def chi_square(p: Tensor, q: Tensor) -> Tensor:
    """Return the chi-square divergence, sum (p - q)^2 / q."""
    return (p * p) @ q.reciprocal().mT / p.shape[-1] - 1


def mmd(inner: Callable[[Tensor], Tensor], p: Tensor, q: Tensor) -> Tensor:
    """Return the MMD, sqrt((p - q)' G (p - q)). `inner` maps a tensor of rows c to c G c'."""
    products = inner(p - 1)  # p - 1 is each cluster's difference from the data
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


F_DIVERGENCES: dict[str, Distance] = {  # these need no kernel or cost
    "kl": kl,
    "tv": total_variation,
    "hellinger": hellinger,
    "chi2": chi_square,
}
DIVERGENCES = (*F_DIVERGENCES, "mmd", "wasserstein")
MODES = ("ova", "ovo")


def gemini_objective(
    probs: TensorLike,
    divergence: str = "mmd",
    mode: str = "ovo",
    affinity: TensorLike | None = None,
    *,
    features: TensorLike | None = None,
) -> Tensor:
    """Return the generalised mutual information (GEMINI) of soft cluster assignments.

    The result is differentiable, so its negative can be the loss of any torch training loop. Let
    pi_k be the mean of column k of `probs`, w_k that column scaled to sum to 1, and u the uniform
    distribution over the samples. For a distance D between distributions::

        one-vs-all = sum_k pi_k D(w_k, u)
        one-vs-one = sum_k sum_l pi_k pi_l D(w_k, w_l)

    One-vs-all with the KL divergence is the mutual information, in nats.

    Parameters
    ----------
    probs : Tensor or array-like of shape (..., n_samples, n_clusters)
        The probabilities p(cluster | sample). Each row must sum to 1. Entries below 1e-12 are
        raised to that value.
    divergence : {"mmd", "wasserstein", "kl", "tv", "hellinger", "chi2"}, default="mmd"
        The distance D: the maximum mean discrepancy, the exact Wasserstein distance, or one of the
        f-divergences Kullback-Leibler, total variation, squared Hellinger and chi-square.
    mode : {"ovo", "ova"}, default="ovo"
        One-vs-one or one-vs-all.
    affinity : Tensor or array-like of shape (n_samples, n_samples), default=None
        The Gram matrix for "mmd", or the cost matrix for "wasserstein". These two need either
        `affinity` or `features`, and the f-divergences ignore both.
    features : Tensor or array-like of shape (n_samples, n_features), default=None
        The samples themselves, which stand for their linear kernel or their Euclidean distances.
        The MMD is then computed without a Gram matrix.

    Returns
    -------
    Tensor
        The objective, to be maximised. It is a scalar, or has the leading axes of `probs`.

    References
    ----------
    L. Ohl et al., "Generalised mutual information for discriminative clustering", NeurIPS, 2022.
    https://arxiv.org/abs/2210.06300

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
    probs = probs.to(torch.promote_types(probs.dtype, torch.float32))  # FLOOR is 0 in float16
    if not ((probs >= 0).all() and ((probs.sum(-1) - 1).abs() < 0.02).all()):
        raise ValueError("Each row of probs must be non-negative and sum to 1: apply a softmax.")
    distance = F_DIVERGENCES.get(divergence) or _geometric(divergence, probs, affinity, features)
    return gemini(probs.mT, distance, mode)


def _geometric(
    divergence: str,
    probs: Tensor,
    affinity: TensorLike | None,
    features: TensorLike | None,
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
