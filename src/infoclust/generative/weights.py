"""From log-probabilities to regularised importance weights (Du and Tanaka-Ishii 2025).

`log_probs` is always L[x, j] = log p(y_j | x), of shape (documents, queries).
"""

import numpy as np
from scipy.special import rel_entr

from infoclust._utils.types import Floats


def clip_limits(log_probs: Floats, n_deviations: float | None) -> Floats:
    """Return each query's ceiling: its mean plus `n_deviations` standard deviations.

    A query is often far more likely under the document that it was drawn from than under any
    other, and would otherwise describe that document alone.
    """
    if n_deviations is None:
        return np.full(log_probs.shape[1], np.inf)
    return np.asarray(log_probs.mean(0) + n_deviations * log_probs.std(0))


def log_proposal(log_probs: Floats, power: float) -> Floats:
    """Return log phi, where phi_j = (mean_x p(y_j|x)^power)^(1 / power).

    The power 2 alpha gives the weights the least variance; the power 1 gives the plain mean.
    """
    log_sums = np.logaddexp.reduce(power * log_probs)  # scipy's logsumexp copies the matrix thrice
    return np.asarray((log_sums - np.log(len(log_probs))) / power)


def importance_weights(log_probs: Floats, log_phi: Floats, alpha: float) -> Floats:
    """Return W[x, j] = (p(y_j|x) / phi_j)^alpha.

    >>> importance_weights(np.log([[0.4, 0.1]]), np.log([0.1, 0.4]), 0.5).round(3).tolist()
    [[2.0, 0.5]]
    """
    # The bounds keep the weights of a very unusual new document positive, and their sum finite.
    exponents = alpha * (log_probs - log_phi)
    return np.asarray(np.exp(exponents.clip(-300, 300, out=exponents), out=exponents))


def query_focus(weights: Floats, centers: Floats, cluster_weights: Floats) -> Floats:
    """Return for each query the share of its information that a clustering keeps, in [0, 1].

    That is its term of I(T;Y) over its term of I(X;Y). It is near 0 for a query that suits a few
    scattered documents, such as a firm's name, and near 1 for one that marks out whole clusters.
    `weights` is W with each row scaled to sum to p(x).
    """
    overall = cluster_weights @ centers
    kept = cluster_weights @ rel_entr(centers, overall)
    expected = np.outer(weights.sum(1), weights.sum(0))
    total = rel_entr(weights, expected, out=expected).sum(0)
    # The floor keeps every query in play, and all alike if no cluster says anything.
    return np.asarray(np.clip(kept / np.maximum(total, 1e-12), 1e-6, 1))
