"""The fast alternative to the RCNN: logistic regression on fixed features."""

from typing import Self

import numpy as np
from scipy import sparse
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from infoclust._utils.threads import ignoring
from infoclust._utils.types import Floats, Ints, Sparse
from infoclust.text.corpus import Corpus
from infoclust.text.neighbors import Neighbors, joint_points

_OWN_SHARE = 0.25


class LinearNetwork:
    """Logistic regression on TF-IDF and optional embeddings. Its features are its probabilities.

    With embeddings, the probabilities are smoothed over each document's nearest neighbours, which
    usually share its cluster. Neighbours found from words alone are too unreliable for that.
    """

    def __init__(self, uses_embeddings: bool) -> None:
        self.uses_embeddings = uses_embeddings

    def fit(self, corpus: Corpus, targets: Ints, n_clusters: int) -> Self:
        """Learn the `targets` that are not -1; every cluster has some."""
        inputs = self._inputs(corpus)
        self.model = LogisticRegression(class_weight="balanced", max_iter=30)
        if n_clusters == 1:
            self.model = DummyClassifier()
        with ignoring(ConvergenceWarning):
            self.model.fit(inputs[targets >= 0], targets[targets >= 0])
        if self.uses_embeddings:
            points = joint_points(corpus.lsa, corpus.embeddings)
            self.neighbors = Neighbors(points, n_clusters, corpus.seed)
            self.anchor_probs = self.model.predict_proba(inputs[self.neighbors.rows])
        return self

    def read(self, corpus: Corpus) -> tuple[Floats, Floats]:
        """Return each text's features and its probabilities of the clusters: here, the same."""
        probs = self.model.predict_proba(self._inputs(corpus))
        if self.uses_embeddings:
            average = self.neighbors.averager(joint_points(corpus.lsa, corpus.embeddings))
            probs = _OWN_SHARE * probs + (1 - _OWN_SHARE) * (average @ self.anchor_probs)
        return probs, probs

    def _inputs(self, corpus: Corpus) -> Sparse:
        parts = [sparse.csr_array(corpus.embeddings)] if self.uses_embeddings else []
        return sparse.hstack([corpus.tfidf, *parts], "csr", np.float32)
