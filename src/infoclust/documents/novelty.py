"""Which new documents are unlike those that were clustered."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from infoclust._utils.arrays import sample_rows
from infoclust._utils.types import Bools, Floats, Ints, Matrix
from infoclust.text.neighbors import nearest

_NEAREST = 5  # known documents, from which a document's distance is taken
_COMPANIONS = 10  # its nearest documents, known or new; the new ones among them add evidence
_COMPANIONS_WEIGHT, _ORDINARY = 3, 0.3  # a companion that is less remote than this counts against
_THRESHOLD = 1.1
_SAME = 0.999  # the cosine of a document with itself, after rounding
_LEAST_SPREAD = 0.01


@dataclass(frozen=True, eq=False)
class KnownDocuments:
    """Judges new documents by the fitted ones, which are the unit rows of `points`.

    A document's remoteness is its distance from its nearest known documents, over the root of how
    far those lie from their own. The known documents, each left out in turn, set the scale: their
    median is 0, and their 95th percentile is 1.
    """

    points: Matrix

    def find_new(self, points: Matrix) -> Bools:
        """Say which of the distinct `points` are remote, or lie among other remote ones."""
        n_known, n_new = self.points.shape[0], points.shape[0]
        if n_known < 2:
            return np.zeros(n_new, dtype=bool)
        cosines, columns = nearest(points, self.points, min(_COMPANIONS, n_known))
        median, spread = self._scale
        remoteness = ((self._remoteness(cosines, columns) - median) / spread).clip(-1, 2)

        # A batch larger than the known documents would crowd them out of every neighbourhood.
        some = sample_rows(n_new, n_known, np.random.default_rng(0))
        to_new, rows = nearest(points, points[some], min(_COMPANIONS + 1, len(some)))
        rows = some[rows]
        to_new[rows == np.arange(n_new)[:, None]] = -np.inf
        closest = np.argsort(-np.c_[cosines, to_new], kind="stable")[:, :_COMPANIONS]
        votes = np.c_[np.zeros_like(cosines), np.isfinite(to_new) * (remoteness[rows] - _ORDINARY)]
        support = np.take_along_axis(votes, closest, 1).sum(1) / _COMPANIONS
        is_remote = remoteness + _COMPANIONS_WEIGHT * support > _THRESHOLD
        return np.asarray(is_remote & (cosines[:, 0] < _SAME))

    def _remoteness(self, cosines: Floats, columns: Ints) -> Floats:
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
        median, high = np.quantile(self._remoteness(*self._own_neighbors), [0.5, 0.95])
        return median, max(high - median, _LEAST_SPREAD)


def _distances(cosines: Floats) -> Floats:
    return np.asarray(1 - cosines[:, :_NEAREST].mean(1)).clip(0)
