"""Scores of a clustering against known classes. They evaluate a result and never guide a fit."""

from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.utils import check_consistent_length, column_or_1d


def clustering_accuracy(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Return the accuracy under the best one-to-one matching of clusters to classes.

    The Hungarian algorithm finds the matching. If there are more clusters than classes, the samples
    of the unmatched clusters count as wrong. The label -1 is treated as one more cluster.

    Parameters
    ----------
    y_true : array-like of shape (n_samples,)
        The true classes, as numbers or strings.
    y_pred : array-like of shape (n_samples,)
        The cluster labels.

    Returns
    -------
    float
        The fraction of samples whose cluster is matched to their class, from 0 to 1.

    References
    ----------
    H. W. Kuhn, "The Hungarian method for the assignment problem", 1955.
    https://doi.org/10.1002/nav.3800020109

    Examples
    --------
    >>> clustering_accuracy(["a", "a", "b", "b"], [1, 1, 0, 1])
    0.75
    """
    classes, clusters = column_or_1d(y_true), column_or_1d(y_pred)
    check_consistent_length(classes, clusters)
    if len(classes) == 0:
        raise ValueError("There are no labels to compare.")
    table = contingency_matrix(classes, clusters)
    return float(table[linear_sum_assignment(table, maximize=True)].sum() / len(classes))


def clustering_scores(y_true: ArrayLike, y_pred: ArrayLike) -> dict[str, float]:
    """Return the three usual scores of a clustering against known classes.

    Parameters
    ----------
    y_true : array-like of shape (n_samples,)
        The true classes, as numbers or strings.
    y_pred : array-like of shape (n_samples,)
        The cluster labels.

    Returns
    -------
    dict of str to float
        "ACC" is `clustering_accuracy`, "NMI" is the normalised mutual information, and "ARI" is the
        adjusted Rand index. Each is 1 for a perfect clustering.

    Examples
    --------
    >>> clustering_scores([0, 0, 1, 1], [1, 1, 0, 0])
    {'ACC': 1.0, 'NMI': 1.0, 'ARI': 1.0}
    """
    return {
        "ACC": clustering_accuracy(y_true, y_pred),
        "NMI": float(normalized_mutual_info_score(y_true, y_pred)),
        "ARI": float(adjusted_rand_score(y_true, y_pred)),
    }
