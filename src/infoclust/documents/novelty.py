"""Novelty detection: which new documents are unlike those that were clustered."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from infoclust._utils.arrays import sample_rows
from infoclust._utils.types import Bools, Floats, Ints, Matrix
from infoclust.text.neighbors import nearest

_NEAREST = 5  # known documents, from which a document's distance is taken
_VOTERS = 10  # its nearest documents, known or new; the new ones among them add evidence
_VOTES_WEIGHT, _ORDINARY = 3, 0.3  # a voter whose novelty is below _ORDINARY votes against
_THRESHOLD = 1.1
_SAME = 0.999  # the cosine of a document with itself, after rounding
_LEAST_SPREAD = 0.01


@dataclass(frozen=True, eq=False)
class KnownDocuments:
    """Scores new documents against the fitted ones, which are the unit rows of `points`.

    A document's novelty is its mean cosine distance to its nearest known documents, divided by the
    square root of the same distance for those documents. Leave-one-out scores of the known
    documents set the scale: their median is 0, and their 95th percentile is 1.
    """

    points: Matrix

    def find_new(self, points: Matrix) -> Bools:
        """Mark the distinct `points` that are novel, or that lie among other novel ones."""
        n_known, n_new = self.points.shape[0], points.shape[0]
        if n_known < 2:
            return np.zeros(n_new, dtype=bool)
        cosines, columns = nearest(points, self.points, min(_VOTERS, n_known))
        median, spread = self._scale
        novelty = ((self._novelty(cosines, columns) - median) / spread).clip(-1, 2)

        # A batch larger than the known documents would crowd them out of every neighbourhood.
        some = sample_rows(n_new, n_known, np.random.default_rng(0))
        to_new, rows = nearest(points, points[some], min(_VOTERS + 1, len(some)))
        rows = some[rows]
        to_new[rows == np.arange(n_new)[:, None]] = -np.inf
        closest = np.argsort(-np.c_[cosines, to_new], kind="stable")[:, :_VOTERS]
        votes = np.c_[np.zeros_like(cosines), np.isfinite(to_new) * (novelty[rows] - _ORDINARY)]
        support = np.take_along_axis(votes, closest, 1).sum(1) / _VOTERS
        is_novel = novelty + _VOTES_WEIGHT * support > _THRESHOLD
        return np.asarray(is_novel & (cosines[:, 0] < _SAME))

    def _novelty(self, cosines: Floats, columns: Ints) -> Floats:
        usual = _distances(self._own_neighbors[0])
        nearby = usual[columns[:, :_NEAREST]].mean(1) + 0.1 * usual.mean() + 1e-6
        return np.asarray(_distances(cosines) / np.sqrt(nearby))

    @cached_property
    def _own_neighbors(self) -> tuple[Floats, Ints]:
        count = min(_NEAREST + 1, self.points.shape[0])
        cosines, columns = nearest(self.points, self.points, count)
        return cosines[:, 1:], columns[:, 1:]

    @cached_property
    def _scale(self) -> tuple[float, float]:
        median, high = np.quantile(self._novelty(*self._own_neighbors), [0.5, 0.95])
        return median, max(high - median, _LEAST_SPREAD)


def _distances(cosines: Floats) -> Floats:
    return np.asarray(1 - cosines[:, :_NEAREST].mean(1)).clip(0)
