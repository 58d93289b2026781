"""Place documents in the plane, so that neighbours lie close."""

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.extmath import randomized_svd

from infoclust._utils.types import Floats, Ints
from infoclust.text.neighbors import nearest

_NEIGHBORS, _NEGATIVE_SAMPLES, _STEPS = 10, 12, 300
_MARGIN = 0.04


def place(points: Floats, labels: Ints) -> Floats:
    """Return a position in the unit square for each of the unit vectors `points`.

    As in LargeVis and UMAP, each document is pulled towards its nearest neighbours and pushed from
    a few random others, which takes a small part of the time of t-SNE. The `labels` set only where
    a document starts, so clusters that are alike still mingle.
    """
    n, rng = len(points), np.random.default_rng(0)
    count = min(_NEIGHBORS, max(1, n // 4)) + 1  # each document is its own nearest neighbour
    heads, tails = np.repeat(np.arange(n), count), nearest(points, points, count)[1].ravel()
    ends = np.r_[heads, tails]

    spots = _start(points, labels) + 0.1 * (rng.normal(size=(n, 2)) @ [1, 1j])  # x + iy
    for rate in np.linspace(1, 0, _STEPS, endpoint=False):
        gaps = spots[tails] - spots[heads]
        pulls = gaps / (1 + gaps.real**2 + gaps.imag**2)
        pulls = np.r_[pulls, -pulls]
        pull = np.bincount(ends, pulls.real, n) + 1j * np.bincount(ends, pulls.imag, n)
        gaps = spots - spots[rng.integers(n, size=(_NEGATIVE_SAMPLES, n))]
        squares = gaps.real**2 + gaps.imag**2
        push = (gaps / ((0.1 + squares) * (1 + squares))).sum(0)
        spots += rate * 2 * (pull / count + push)

    plane = np.c_[spots.real, spots.imag]
    # Each coordinate is averaged with its rank, so that outliers leave room for the rest.
    ranks = plane.argsort(0).argsort(0) / (n - 1)
    plane = ((plane - plane.min(0)) / np.ptp(plane, axis=0) + ranks) / 2
    return np.asarray(_MARGIN + (1 - 2 * _MARGIN) * plane)


def _start(points: Floats, labels: Ints) -> NDArray[np.complex128]:
    """Put each document near its cluster's mean, on the first two principal components."""
    axes = randomized_svd(points - points.mean(0), 2, random_state=0)[0]
    own = axes[:, 0] + 1j * axes[:, -1]
    sums = np.bincount(labels, own.real) + 1j * np.bincount(labels, own.imag)
    start = sums[labels] / np.bincount(labels)[labels] + 0.1 * own
    return np.asarray(5 * start / (start.std() + 1e-9))
