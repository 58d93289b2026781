"""Label a large corpus by active learning, with a linear student of the language model."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge

from infoclust._utils.arrays import UNASSIGNED
from infoclust._utils.threads import ignoring
from infoclust._utils.types import Bools, Floats, Ints, Sparse
from infoclust.text.tokens import tokenize

TOLERANCE = 0.015  # the share of all documents that may get another label than the model's
ALWAYS_AFFORDABLE, _MOST_ASKED = 20_000, 0.4  # documents, and beyond that a share of them
_HELD_OUT = 3  # one in so many of the sample only tests the student
_MOST_TERMS, _MOST_CHARACTERS = 50_000, 1000


def student_inputs(texts: list[str], embeddings: Floats) -> Sparse:
    """Return sentence embeddings beside the TF-IDF of words and pairs, "not" and "why" included."""
    terms = TfidfVectorizer(analyzer=_terms, max_features=_MOST_TERMS, sublinear_tf=True)
    parts = [terms.fit_transform(texts), sparse.csr_array(2 * embeddings)]
    return sparse.csr_array(sparse.hstack(parts, "csr", np.float32))


def label_the_rest(
    inputs: Sparse, labels: Ints, ask: Callable[[Ints], Ints]
) -> tuple[Ints, Floats, Bools]:
    """Fill in the `labels` that are -1. The others are the language model's, for a random sample.

    In each round the student is trained on all labelled documents except a held-out part of the
    sample. That part sets the confidence threshold above which the student's errors stay within
    `TOLERANCE`. The model then labels the documents below the threshold, the least confident first.
    It reads at most 20,000 documents, or 40% of the corpus if that is more.

    Returns
    -------
    labels, confidence, is_asked : ndarray of shape (n_documents,)
        The labels, the student's confidence, and whether the model read each document.
    """
    labels, held_out = labels.copy(), np.flatnonzero(labels != UNASSIGNED)[::_HELD_OUT]
    budget = max(ALWAYS_AFFORDABLE, int(_MOST_ASKED * len(labels)))
    while True:
        is_asked = labels != UNASSIGNED
        train = np.setdiff1d(np.flatnonzero(is_asked), held_out)
        guesses, confidence = _student(inputs[train], labels[train], inputs)
        ranked = held_out[np.argsort(-confidence[held_out], kind="stable")]
        mistakes = ranked[guesses[ranked] != labels[ranked]]
        allowed = int(TOLERANCE * len(held_out))
        needed = confidence[mistakes[allowed]] if len(mistakes) > allowed else 0
        (uncertain,) = np.nonzero(~is_asked & (confidence <= needed))
        left = budget - is_asked.sum()
        if left <= 0 or len(uncertain) <= TOLERANCE * len(labels) / 10:
            return np.where(is_asked, labels, guesses), confidence, is_asked
        # Half of them at a time, since each round's answers settle some of the other half.
        count = min(left, max(len(held_out), min(len(uncertain) // 2, is_asked.sum())))
        rows = np.sort(uncertain[np.argsort(confidence[uncertain], kind="stable")[:count]])
        labels[rows] = ask(rows)


def guess_vectors(vectors: Floats, embeddings: Floats, labels: Ints, is_asked: Bools) -> None:
    """Fill in the `vectors` of the documents that were not asked, for the map and for `split`."""
    inputs = np.c_[embeddings, np.eye(labels.max() + 1, dtype=np.float32)[labels]]
    guessed = Ridge().fit(inputs[is_asked], vectors[is_asked]).predict(inputs[~is_asked])
    guessed = guessed.reshape(-1, vectors.shape[1]).clip(vectors[is_asked].min(0))
    vectors[~is_asked] = guessed / np.linalg.norm(guessed, axis=1, keepdims=True)


def _student(inputs: Sparse, labels: Ints, others: Sparse) -> tuple[Ints, Floats]:
    """Learn `labels`, and return the likeliest label of the `others`, with its probability."""
    if np.ptp(labels) == 0:
        return np.full(others.shape[0], labels[0]), np.ones(others.shape[0])
    with ignoring(ConvergenceWarning):
        # The weight divides the L2 penalty by 3. That parameter's own name varies with the version.
        model = LogisticRegression(max_iter=60).fit(inputs, labels, sample_weight=3)
    probs = model.predict_proba(others)
    return model.classes_[probs.argmax(1)], probs.max(1).astype(float)


def _terms(text: str) -> list[str]:
    words = ["", *tokenize(text[:_MOST_CHARACTERS])]  # so a text's first word is also a pair
    return [*words, *map(" ".join, pairwise(words))]
