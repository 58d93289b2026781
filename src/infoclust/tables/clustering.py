"""One call from a table of mixed columns to clusters with names and rules."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import euclidean_distances, silhouette_score

from infoclust._utils.arrays import UNASSIGNED, by_size, positions, sample_rows
from infoclust._utils.threads import ignoring, keeping_settings
from infoclust._utils.types import Floats, Ints, Seed
from infoclust._utils.validation import check_choice, check_positive_int, draw_seed, warn_caller
from infoclust.files.columns import named_column
from infoclust.tables import METHODS, profiles
from infoclust.tables.cells import as_table, filled_rows
from infoclust.tables.columns import Survey
from infoclust.tables.result import TableClusters, TableNotice
from infoclust.tables.rules import find_rules
from infoclust.tables.scaling import Scaling

_FITTED_ROWS, _SILHOUETTE_ROWS = 50_000, 2000
_MOST_CLUSTERS, _WEAK_SILHOUETTE = 10, 0.25


@keeping_settings()
def cluster_table(
    frame: pd.DataFrame,
    n_clusters: int | str = "auto",
    method: str = "k-means",
    random_state: Seed = 0,
    *,
    columns: Sequence[str] | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
) -> TableClusters:
    """Cluster the rows of a table, and describe the clusters in the table's own units and words.

    Columns may hold numbers, categories, dates or durations, also written as text, and may have
    missing values. They are scaled so that each weighs about the same. Identifiers, free text and
    constant columns are left out.

    Parameters
    ----------
    frame : DataFrame
        One row for each item to cluster. The index is not used.
    n_clusters : int or "auto", default="auto"
        The number of clusters. "auto" takes the number from 2 to 10 at which k-means has the
        highest silhouette.
    method : {"k-means", "gemini", "sparse", "kauri"}, default="k-means"
        The estimator for the scaled columns: scikit-learn's `KMeans`, `GeminiClustering`,
        `SparseGeminiClustering`, which also selects columns, or `KauriTree`.
    random_state : int, Generator, RandomState or None, default=0
        The seed.
    columns : list of str, default=None
        The columns to use; None considers all. A column of numbers that is named here is never
        taken for an identifier.
    decimal : {".", ","}, default=None
        The decimal mark, for cells such as "1,234". None infers it from the other cells.
    dayfirst : bool, default=None
        Whether "01/02/2024" is in February, if no other cell settles that.

    Returns
    -------
    TableClusters
        The `labels`, `names` and `rules` of the clusters and the `importance` of the columns, with
        the methods `summary` and `predict`.

    Warns
    -----
    TableNotice
        For everything that was left out or guessed. The result keeps these messages in `notes`.

    Examples
    --------
    >>> rent = ["$610", "$580", "$650", "$1,900.00", "$2,100.00"]
    >>> lift = ["no", "no", "yes", None, "yes"]
    >>> result = cluster_table(pd.DataFrame({"rent": rent, "lift": lift}), 2)
    >>> result.labels.tolist(), result.rules["rule"].tolist()
    ([0, 0, 0, 1, 1], ['rent <= $1000', 'rent > $1000'])
    """
    check_choice("method", method, METHODS)
    if n_clusters != "auto":
        check_positive_int(n_clusters=n_clusters)
    if decimal is not None:
        check_choice("decimal", decimal, ".,")
    table, seed = as_table(frame), draw_seed(random_state)
    if columns is not None:
        names = [columns] if isinstance(columns, str) else columns
        table = table.iloc[:, sorted({named_column(table, str(name)) for name in names})]
    survey = Survey.of(table, columns is not None, decimal, dayfirst)
    notes = survey.all_notes()
    if not survey.forms:
        raise ValueError(" ".join(["The table has no column to cluster by.", *notes]))
    rows, values = filled_rows(survey.values)
    if len(rows) < len(table):
        notes.append(
            f"Rows with no value, left unassigned (cluster -1): {len(table) - len(rows):,}."
        )
    if n_clusters != "auto" and len(rows) < int(n_clusters):
        raise ValueError(f"Only {len(rows)} rows have values: fewer than n_clusters={n_clusters}.")

    scaling = Scaling.of(survey.forms, values)
    blocks = dict(zip(survey.forms, scaling.blocks(values), strict=True))
    X = np.hstack(list(blocks.values()))
    if isinstance(n_clusters, str):
        n_clusters, note = _choose_n_clusters(X, seed)
        notes.append(note)
    size = max(_FITTED_ROWS, 100 * n_clusters)
    sample = sample_rows(len(X), size, np.random.default_rng(seed))
    with ignoring(ConvergenceWarning):  # the note below says it
        model = _model(method, n_clusters, seed, blocks).fit(X[sample])
    found = model.predict(X)
    clusters = positions(by_size(found), n_clusters)
    found = clusters[found]
    if found.max() + 1 < n_clusters:
        notes.append(f"The rows gave only {found.max() + 1} clusters, not {n_clusters}.")
    for note in notes:
        warn_caller(note, TableNotice)

    labels, confidence = np.full(len(table), UNASSIGNED), np.zeros(len(table))
    labels[rows], confidence[rows] = found, _confidence(X, found)
    importance = profiles.importance(blocks, found)
    typical = {
        n: profiles.typical_values(survey.forms[n], values[n], found) for n in importance.index
    }
    return TableClusters(
        labels=labels,
        confidence=confidence,
        names=profiles.cluster_names(survey.forms, blocks, found),
        importance=importance,
        rules=find_rules(survey.forms, values, found, sample),
        typical=pd.DataFrame(typical).rename_axis("cluster"),
        left_out=survey.left_out,
        notes=notes,
        model=model,
        _forms=survey.forms,
        _scaling=scaling,
        _clusters=clusters,
    )


def _model(method: str, n_clusters: int, seed: int, blocks: dict[str, Floats]) -> BaseEstimator:
    if method == "k-means":
        return KMeans(n_clusters, n_init=10, random_state=seed)
    # These are imported here because torch is slow to load.
    from infoclust.gemini import clustering, kauri, selection

    if method == "sparse":  # the features of one column are kept or dropped together
        widths = [block.shape[1] for block in blocks.values()]
        groups = [g.tolist() for g in np.split(np.arange(sum(widths)), np.cumsum(widths)[:-1])]
        return selection.SparseGeminiClustering(n_clusters, groups=groups, random_state=seed)
    estimator = kauri.KauriTree if method == "kauri" else clustering.GeminiClustering
    return estimator(n_clusters, random_state=seed)


def _choose_n_clusters(X: Floats, seed: int) -> tuple[int, str]:
    """Return the number of k-means clusters with the highest silhouette, and a note on it."""
    X = X[sample_rows(len(X), _SILHOUETTE_ROWS, np.random.default_rng(seed))]
    most = min(_MOST_CLUSTERS, len(X) - 1, len(np.unique(X.round(6), axis=0)))
    if most < 2:
        return 1, "Too few rows differ to choose a number of clusters, so there is one."
    distances = euclidean_distances(X)
    scores = {
        k: silhouette_score(
            distances, _model("k-means", k, seed, {}).fit_predict(X), metric="precomputed"
        )
        for k in range(2, most + 1)
    }
    best = max(scores, key=scores.__getitem__)
    return best, (
        f"The number of clusters, {best}, is a guess: it has the highest silhouette "
        f"({scores[best]:.2f}) from 2 to {most}."
        + " That is low, so the clusters overlap."
        * bool(scores[best] < _WEAK_SILHOUETTE)
    )


def _confidence(X: Floats, labels: Ints) -> Floats:
    """Return 1 - a / b, for distances a to a row's own centre and b to the nearest other one."""
    distances = euclidean_distances(X, profiles.cluster_means(X, labels))
    own = distances[np.arange(len(X)), labels]
    distances[np.arange(len(X)), labels] = np.inf
    return np.asarray(np.clip(1 - own / np.maximum(distances.min(1), 1e-12), 0, 1))
