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

    Parameters
    ----------
    n : int, default=500
        The number of rows, which the classes share equally.
    alpha : float, default=5.0
        Half the side of the square.
    df : float, default=1.0
        The degrees of freedom of the Student-t.
    random_state : int, Generator, RandomState or None, default=None
        The seed of the draw.

    Returns
    -------
    X : ndarray of shape (n, 2)
        The rows.
    y : ndarray of shape (n,)
        The class of each row, from 0 to 3.

    Examples
    --------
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

    Parameters
    ----------
    n : int, default=300
        The number of rows, which the classes share equally.
    p : int, default=20
        The number of columns of noise.
    mu : float, default=1.7
        The gap between the means of neighbouring classes, in each informative column.
    random_state : int, Generator, RandomState or None, default=None
        The seed of the draw.

    Returns
    -------
    X : ndarray of shape (n, 5 + p)
        The rows.
    y : ndarray of shape (n,)
        The class of each row, from 0 to 2.

    Examples
    --------
    >>> X, y = celeux_one(30, p=2, random_state=0)
    >>> X.shape, np.bincount(y).tolist()
    ((30, 7), [10, 10, 10])
    """
    check_amounts(p=p, mu=mu)
    rng, y = _equal_classes(n, 3, random_state)
    X = rng.standard_normal((n, 5 + p))
    X[:, :5] += np.array([mu, -mu, 0])[y, None]
    return X, y


def celeux_two(n: int = 2000, *, random_state: Seed = None) -> tuple[Floats, Ints]:
    """Draw four Gaussians in 2 columns, 9 noisy linear functions of those, and 3 columns of noise.

    From the same paper as `celeux_one`.

    Parameters
    ----------
    n : int, default=2000
        The number of rows, which the classes share equally.
    random_state : int, Generator, RandomState or None, default=None
        The seed of the draw.

    Returns
    -------
    X : ndarray of shape (n, 14)
        The rows.
    y : ndarray of shape (n,)
        The class of each row, from 0 to 3.

    Examples
    --------
    >>> X, y = celeux_two(40, random_state=0)
    >>> X.shape, np.bincount(y).tolist()
    ((40, 14), [10, 10, 10, 10])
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
