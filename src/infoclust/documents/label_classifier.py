"""A classifier that learns clusters from their labels, wherever those came from."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from infoclust._utils.arrays import UNASSIGNED, by_size, positions, rename
from infoclust._utils.threads import keeping_settings
from infoclust._utils.types import Floats, Ints
from infoclust._utils.validation import check_texts
from infoclust.consensus.linear import LinearNetwork
from infoclust.text.corpus import Corpus, Vectorizer


@dataclass(frozen=True, eq=False, repr=False)
class LabelClassifier:
    """Logistic regression on the words and perhaps the embeddings.

    It is the model of `describe_clusters`, and gives a confidence to the methods that have none.
    `classes` holds the label of each of the network's outputs.
    """

    vectorizer: Vectorizer
    network: LinearNetwork
    classes: Ints

    @classmethod
    def of(cls, corpus: Corpus, labels: Ints, uses_embeddings: bool = False) -> "LabelClassifier":
        """Learn those `labels` of the corpus's texts that are not -1."""
        classes = np.sort(by_size(labels))
        targets = rename(labels, positions(classes, labels.max() + 1))
        network = LinearNetwork(uses_embeddings).fit(corpus, targets, len(classes))
        return cls(corpus.vectorizer, network, classes)

    @keeping_settings()
    def predict(self, texts: Iterable[str]) -> Ints:
        """Return the likeliest label of each text, or -1 if it has nothing that can be read."""
        corpus = Corpus.read(check_texts(texts), self.vectorizer)
        return corpus.expand(self.classify(corpus)[0]) if corpus.texts else corpus.inverse_indices

    def classify(self, corpus: Corpus) -> tuple[Ints, Floats]:
        """Return the likeliest label of each text, and its probability."""
        corpus = corpus.read_by(self.vectorizer)
        probs = self.network.read(corpus)[1].astype(float)
        is_read = self.network.uses_embeddings | (corpus.counts.sum(1) > 0)
        return np.where(is_read, self.classes[probs.argmax(1)], UNASSIGNED), is_read * probs.max(1)

    def support(self, corpus: Corpus, labels: Ints) -> Floats:
        """Return the probability of each text's label: 0 for -1, and for one that it never saw."""
        probs = self.network.read(corpus.read_by(self.vectorizer))[1]
        return np.asarray((probs * (labels[:, None] == self.classes)).sum(1), dtype=float)
