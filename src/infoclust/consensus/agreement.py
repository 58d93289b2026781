"""Which views to trust, how their clusters correspond, and where they agree."""

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_mutual_info_score, mutual_info_score
from sklearn.preprocessing import normalize

from infoclust._utils.arrays import UNASSIGNED, sample_rows
from infoclust._utils.types import Bools, Floats, Ints, Sparse
from infoclust.kl.information import cluster_joint, mutual_information

_LEAST_AGREED = 0.25  # of a cluster's documents
_ALIKE = 0.5  # the adjusted mutual information from which two views count as agreeing
_FOLDS, _MAX_SAMPLE = 5, 20_000


def align(labels: Ints, reference: Ints) -> Ints:
    """Return for each cluster of `labels` its partner in `reference`, or UNASSIGNED.

    The Kuhn-Munkres algorithm finds the one-to-one pairing under which most documents agree.

    >>> align(np.array([0, 0, 1, 1, 2]), np.array([1, 1, 2, 0, 2])).tolist()
    [1, 0, 2]
    """
    both = (labels != UNASSIGNED) & (reference != UNASSIGNED)
    table = np.zeros((labels.max() + 1, reference.max() + 1))
    np.add.at(table, (labels[both], reference[both]), 1)
    partners = np.full(len(table), UNASSIGNED)
    ours, theirs = linear_sum_assignment(table, maximize=True)
    partners[ours] = theirs
    return partners


def majority(aligned: Ints) -> Ints:
    """Return the label that over half of the (views, documents) labels give, or else UNASSIGNED.

    >>> majority(np.array([[0, 1, 2], [0, 1, 0], [0, 2, 1]])).tolist()
    [0, 1, -1]
    """
    middle = np.sort(aligned, axis=0)[len(aligned) // 2]  # a majority always covers the middle
    return np.where(2 * (aligned == middle).sum(0) > len(aligned), middle, UNASSIGNED)


def pseudo_labels(counts: Sparse, aligned: Ints, lead: Ints) -> tuple[Ints, Bools]:
    """Return the training targets, with UNASSIGNED for disputed rows, and the rescued clusters.

    A cluster of the reference view `lead` may have too few consensus samples to represent it, often
    because one view has split a topic while another has merged two. Such a cluster is rescued: it
    is taken whole from the view whose version keeps most information about the words.
    """
    consensus, sizes = majority(aligned), np.bincount(lead[lead != UNASSIGNED])
    rescued = (
        np.bincount(consensus[consensus != UNASSIGNED], minlength=len(sizes))
        < _LEAST_AGREED * sizes
    )
    rows = normalize(counts, "l1")

    def information(labels: Ints) -> float:
        table = cluster_joint(rows, labels - UNASSIGNED, len(sizes) + 1)
        is_whole = np.isin(range(len(sizes)), labels).all()
        return mutual_information(table / table.sum()) if is_whole else -1

    for t in np.flatnonzero(rescued):
        versions = (np.where((view == t) | (lead == t), view, lead) for view in aligned)
        lead = max([lead, *versions], key=information)
    while True:  # a rescued cluster takes its documents back, which may leave another with none
        targets = np.where(np.append(rescued, False)[lead], lead, consensus)
        if (present := np.isin(range(len(sizes)), targets)).all():
            return targets, rescued
        rescued |= ~present


def reliability(counts: Sparse, labels: Ints, seed: int) -> float:
    """Return the split-half reliability of a clustering, in nats. It needs no true labels.

    Each document's distinct words are split at random into two halves, and cross-validated naive
    Bayes assigns each half to a cluster. The result is the mutual information between the two
    assignments, less its value by chance. It is high for clusters that follow real topics, and low
    for those that are arbitrary or rest on a single word.
    """
    rng = np.random.default_rng(seed)
    rows = sample_rows(len(labels), _MAX_SAMPLE, rng)
    rows = rows[labels[rows] != UNASSIGNED]
    words, labels = sparse.csr_array(counts[rows] > 0, dtype=float), labels[rows]
    side = rng.random(words.nnz) < 0.5
    halves = [
        sparse.csr_array((1.0 * half, words.indices, words.indptr), words.shape)
        for half in (side, ~side)
    ]
    folds, guesses = rng.integers(_FOLDS, size=len(rows)), np.zeros((2, len(rows)), dtype=int)
    for fold in range(_FOLDS):
        table = cluster_joint(words, labels, labels.max() + 1, 1.0 * (folds != fold))
        table = table + 0.2 * table.mean(0) + 0.02
        log_probs = np.log(table / table.sum(1, keepdims=True))
        for guess, half in zip(guesses, halves, strict=True):
            guess[folds == fold] = (half[folds == fold] @ log_probs.T).argmax(1)
    by_chance = mutual_info_score(guesses[0], rng.permutation(guesses[1]))
    return max(0.0, float(mutual_info_score(*guesses) - by_chance))


def trusted(reliabilities: Floats, share: float, n_documents: int) -> Bools:
    """Mark the views that have this `share` of the best reliability, or are within noise of it."""
    best = reliabilities.max()
    return np.asarray(reliabilities >= min(share * best, best - 3 / np.sqrt(n_documents)))


def in_majority(views: Ints) -> Bools:
    """Mark the (views, documents) labelings that resemble over half of all, themselves included.

    >>> in_majority(np.array([[0, 0, 1, 1], [1, 1, 0, 0], [0, 1, 0, 1]])).tolist()
    [True, True, False]
    """
    alike = [[adjusted_mutual_info_score(a, b) > _ALIKE for b in views] for a in views]
    return np.asarray(2 * np.sum(alike, axis=1) > len(views))
