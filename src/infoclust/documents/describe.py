"""A result for labels that came from elsewhere."""

import re
from collections.abc import Hashable, Iterable, Mapping, Set
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from infoclust._utils.arrays import UNASSIGNED, UNASSIGNED_NAME, by_size
from infoclust._utils.threads import keeping_settings
from infoclust._utils.types import Ints
from infoclust._utils.validation import noting_warnings, warn_caller
from infoclust.documents.building import build_result
from infoclust.documents.label_classifier import LabelClassifier
from infoclust.documents.predictor import Fit
from infoclust.documents.preparation import Prepared
from infoclust.documents.result import DocumentClusters
from infoclust.text.embedders import EmbedderChoice
from infoclust.text.language import StopWords

MOST_CLUSTERS = 1000
_NO_LABEL = ("", str(UNASSIGNED), UNASSIGNED_NAME)
_NUMBER = re.compile(r"-?\d+(\.\d+)?")


@keeping_settings()
def describe_clusters(
    texts: Iterable[str | None],
    labels: Iterable[Hashable],
    *,
    embedder: EmbedderChoice = None,
    embeddings: ArrayLike | None = None,
    stop_words: StopWords = "auto",
    cache_dir: str | Path | None = None,
) -> DocumentClusters:
    """Build the result of `cluster_documents` for cluster labels from any other estimator or tool.

    The clusters get names, a tree, a report, and a classifier that assigns new documents.

    Parameters
    ----------
    texts : iterable of str
        The documents. One with nothing to read is left unassigned, whatever its label.
    labels : iterable
        A label for each text, with at most 1,000 different values. A missing value, -1, "" and
        "unassigned" all mean no cluster. Unless all the labels are numbers, they become the
        clusters' names.
    embedder : str, Path or object, default=None
        A sentence model, as in `cluster_documents`. Without this or `embeddings`, only words are
        used, and nothing is downloaded.
    embeddings : array-like of shape (n_documents, n_dimensions), default=None
        Your own embeddings of the texts.
    stop_words : {"auto", "english"}, list of str or None, default="auto"
        The words to ignore. "auto" detects the languages of the texts and takes their stop words,
        "english" takes those of English, and None ignores no word.
    cache_dir : str or Path, default=None
        A folder in which embeddings are cached, so that an interrupted run resumes.

    Returns
    -------
    DocumentClusters
        The clusters, renumbered from the largest. `given_labels` maps them back to your labels.

    Examples
    --------
    >>> texts = ["shares rose", "cat purrs", "cat naps", "a cat hunts", "shares fell", "hello"]
    >>> result = describe_clusters(texts, [3, 7, 7, 7, 3, -1])
    >>> result.labels.tolist(), result.given_labels, result.predict(["my cat"]).tolist()
    ([1, 0, 0, 0, 1, -1], [['7'], ['3']], [0])
    """
    codes, titles = _coded(labels)
    method = "fast" if embedder is None and embeddings is None else "best"
    prepared = Prepared.of(texts, method, 0, embedder, embeddings, stop_words)
    if len(codes) != len(prepared.texts):
        raise ValueError(f"Got {len(codes)} labels for {len(prepared.texts)} texts.")
    corpus, given = prepared.corpus.labeled(codes)
    if not corpus.texts:
        raise ValueError("No document has both a label and something to read.")
    if method == "best":
        corpus.use_embedder(embedder, cache_dir)
    with noting_warnings() as warnings:
        if lost := [titles[code] for code in np.setdiff1d(np.arange(len(titles)), given)]:
            warn_caller(f"No document with these labels has anything to read: {', '.join(lost)}.")
    model = LabelClassifier.of(corpus, given, uses_embeddings=method == "best")
    are_numbers = all(map(_NUMBER.fullmatch, titles))
    result = build_result(
        replace(prepared, corpus=corpus),
        Fit(model, *model.classify(corpus), None if are_numbers else dict(enumerate(titles))),
        method,
        labels=given,
        warnings=warnings,
    )
    return replace(result, given_labels=[[titles[code]] for code in by_size(corpus.expand(given))])


def _coded(labels: Iterable[Hashable]) -> tuple[Ints, list[str]]:
    """Return a number from 0 for each label, or -1 for none, and each number's label as text."""
    is_column = isinstance(labels, Iterable) and getattr(labels, "ndim", 1) == 1
    if not is_column or isinstance(labels, str | bytes | Mapping | Set):
        raise ValueError(f"labels must be one ordered column, got a {type(labels).__name__}.")
    values = labels.tolist() if hasattr(labels, "tolist") else list(labels)
    written = pd.Series(list(map(_written, values)), dtype=object)
    codes, titles = pd.factorize(written.mask(written.isin(_NO_LABEL)))
    if len(titles) > MOST_CLUSTERS:
        raise ValueError(
            f"There are {len(titles):,} different labels; {MOST_CLUSTERS:,} is the most."
        )
    return codes, list(titles)


def _written(label: object) -> str:
    """Return a label as text. A column of whole numbers with gaps holds them as 1.0 and NaN."""
    if not pd.api.types.is_scalar(label):
        raise ValueError(f"A label must be one number or string, got {label!r:.40}.")
    if pd.isna(label):
        return ""
    is_whole = isinstance(label, float | np.floating) and label.is_integer()
    return str(int(label) if is_whole else label).strip()  # type: ignore[call-overload]
