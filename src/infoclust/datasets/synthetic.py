"""The simulated data of the GEMINI papers. Each generator returns the rows and their classes."""

import numpy as np
from scipy.linalg import block_diag

from infoclust._utils.types import Floats, Ints, Seed
from infoclust._utils.validation import check_amounts, check_counts, draw_seed


def gstm(
    n: int = 500, alpha: float = 5.0, df: float = 1.0, *, random_state: Seed = None
) -> tuple[Floats, Ints]:
    """Draw from three unit Gaussians and one Student-t, at the corners of a square.

    They lie at `alpha` times (1, 1), (1, -1), (-1, 1) and (-1, -1). The last has `df` degrees of
    freedom, so the lower `df`, the farther its outliers (Ohl et al. 2022).

    >>> X, y = gstm(100, random_state=0)
    >>> X.shape, np.bincount(y).tolist()
    ((100, 2), [25, 25, 25, 25])
    """
    check_amounts(alpha=alpha, df=df)
    if df == 0:
        raise ValueError("df must be above 0.")
    rng, y = _equal_classes(n, 4, random_state)
    noise = rng.standard_normal((n, 2))
    noise[y == 3] /= np.sqrt(rng.chisquare(df, (np.sum(y == 3), 1)) / df)
    return alpha * np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])[y] + noise, y


def celeux_one(
    n: int = 300, p: int = 20, mu: float = 1.7, *, random_state: Seed = None
) -> tuple[Floats, Ints]:
    """Draw three unit Gaussians with means mu, -mu and 0 in 5 columns, then `p` columns of noise.

    From Celeux, Martin-Magniette, Maugis-Rabusseau and Raftery (2014).
    """
    check_amounts(p=p, mu=mu)
    rng, y = _equal_classes(n, 3, random_state)
    X = rng.standard_normal((n, 5 + p))
    X[:, :5] += np.array([mu, -mu, 0])[y, None]
    return X, y


def celeux_two(n: int = 2000, *, random_state: Seed = None) -> tuple[Floats, Ints]:
    """Draw four Gaussians in 2 columns, 9 noisy linear functions of those, and 3 columns of noise.

    From the same paper as `celeux_one`.
    """
    rng, y = _equal_classes(n, 4, random_state)
    informative = np.array([[0, 0], [4, 0], [0, 2], [4, 2]])[y] + rng.standard_normal((n, 2))
    offsets = [0, 0, 0.4, 0.8, 1.2, 1.6, 2, 2.4, 2.8]
    slopes = np.array([[0.5, 2, 0, -1, 2, 0.5, 4, 3, 2], [1, 0, 3, 2, -4, 0, 0.5, 0, 1]])
    covariance = block_diag(
        np.eye(3), 0.5 * np.eye(2), _turned([1, 3], np.pi / 3), _turned([2, 6], np.pi / 6)
    )
    errors = rng.multivariate_normal(np.zeros(9), covariance, n, method="cholesky")
    noise = rng.normal([3.2, 3.6, 4], 1, (n, 3))
    return np.hstack([informative, offsets + informative @ slopes + errors, noise]), y


def _equal_classes(n: int, k: int, random_state: Seed) -> tuple[np.random.Generator, Ints]:
    check_counts(n=n)
    rng = np.random.default_rng(draw_seed(random_state))
    return rng, rng.permutation(np.arange(n) % k)


def _turned(variances: list[float], angle: float) -> Floats:
    rotation = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    return np.asarray(rotation.T @ np.diag(variances) @ rotation)
