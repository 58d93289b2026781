"""Labelled public data sets, downloaded on first use, checked by hash and cached."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from infoclust._utils.types import Ints, Seed
from infoclust._utils.validation import check_choice, check_counts, draw_seed
from infoclust.datasets.catalogue import CATALOGUE

DATASETS = tuple(CATALOGUE)


@dataclass(frozen=True)
class Dataset:
    """Rows and their classes: row i of `data` belongs to `target_names[target[i]]`.

    Attributes
    ----------
    data : list of str, or ndarray of shape (n_rows, n_features)
        The texts, or the numbers.
    target : ndarray of shape (n_rows,)
        The number of each row's class.
    target_names : list of str
        The name of each class.
    feature_names : list of str or None
        The name of each column of numbers; None for texts.
    description : str
        What the data is, with its credit and terms.
    """

    data: Any = field(repr=False)
    target: Ints = field(repr=False)
    target_names: list[str]
    feature_names: list[str] | None = field(repr=False)
    description: str


def load_dataset(
    name: str,
    *,
    classes: Sequence[str] | None = None,
    n_samples: int | None = None,
    balanced: bool = False,
    random_state: Seed = 0,
) -> Dataset:
    """Load one of `DATASETS`, whole and in its file's order unless told otherwise.

    After a colon comes one of several labellings or languages, as in "reviews:sentiment".
    Files are kept in the user's cache folder, or in `INFOCLUST_DATA` if that is set, and are
    taken from the folder `INFOCLUST_MIRROR`, if it has them, rather than downloaded.

    Parameters
    ----------
    name : str
        The data set, such as "reuters8". A wrong name raises an error that lists them all.
    classes : list of str or None, default=None
        Keep only the rows of these classes.
    n_samples : int or None, default=None
        Then draw this many rows at random, or shuffle them all if there are fewer.
    balanced : bool, default=False
        In that draw, take from the classes in turn for as long as each has rows left.
    random_state : int, Generator, RandomState or None, default=0
        The seed of that draw.

    Returns
    -------
    Dataset
        The rows as `data`, their classes as `target` and `target_names`, and the credit and terms
        as `description`.

    Examples
    --------
    >>> iris = load_dataset("iris", classes=["setosa", "virginica"], n_samples=30)
    >>> iris.data.shape, iris.target_names
    ((30, 4), ['setosa', 'virginica'])
    """
    check_choice("name", name, DATASETS)
    read, description = CATALOGUE[name]
    sample: dict[str, Any] = {"classes": classes, "n_samples": n_samples, "balanced": balanced}
    return make_dataset(*read(), description, random_state=random_state, **sample)


def make_dataset(
    rows: Any,
    labels: Any,
    description: str,
    *,
    classes: Sequence[str] | None = None,
    n_samples: int | None = None,
    balanced: bool = False,
    random_state: Seed = 0,
) -> Dataset:
    """Number the classes of a list of texts or a DataFrame, and draw as `load_dataset` says."""
    labels = np.asarray(labels, dtype=str)
    keep = np.arange(len(labels))
    if classes is not None:
        for wanted in classes:
            check_choice("Each of classes", wanted, np.unique(labels).tolist())
        keep = keep[np.isin(labels, list(classes))]
    if n_samples is not None:
        check_counts(n_samples=n_samples)
        keep = np.random.default_rng(draw_seed(random_state)).permutation(keep)
        if balanced:
            turn = pd.Series(keep).groupby(labels[keep]).cumcount()
            keep = keep[np.argsort(turn.to_numpy(), kind="stable")]
        keep = keep[:n_samples]
    elif balanced:
        raise ValueError("balanced=True needs n_samples.")
    names, target = np.unique(labels[keep], return_inverse=True)
    if isinstance(rows, list):
        return Dataset([rows[i] for i in keep], target, names.tolist(), None, description)
    return Dataset(rows.to_numpy(float)[keep], target, names.tolist(), list(rows), description)
