"""Labelled public data sets, downloaded on first use, checked by hash and cached."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from infoclust._utils.types import Ints, Seed
from infoclust._utils.validation import check_choice, check_counts, draw_seed
from infoclust.datasets import files, readers

_REUTERS = (
    "From Reuters-21578, labelled by Reuters and Carnegie Group staff and distributed by "
    "D. Lewis; for research use."
)
_CATALOGUE: dict[str, tuple[Callable[[], readers.Labelled], str]] = {
    "reuters8": (
        partial(readers.orange_text, "reuters-r8"),
        "7,674 news stories from 1987 on 8 topics of very unequal size, reduced to lower-case "
        f"letters by A. Cardoso-Cachopo. {_REUTERS}",
    ),
    "20newsgroups": (
        partial(readers.orange_text, "20newsgroups"),
        "18,821 posts to 20 newsgroups, collected by K. Lang and reduced to lower-case letters by "
        "A. Cardoso-Cachopo. No licence is stated; the posts belong to their writers.",
    ),
    "r2": (
        partial(readers.reuters, files.R2),
        f"6,397 news stories on 2 topics, as prepared by Du and Tanaka-Ishii (2025). {_REUTERS}",
    ),
    "r5": (
        partial(readers.reuters, files.R5),
        f"8,194 news stories on 5 topics, as prepared by Du and Tanaka-Ishii (2025). {_REUTERS}",
    ),
    "agnews": (
        readers.agnews,
        "The 7,600 test stories of AG News (127,600 in all), title and description, on 4 topics. "
        "Collected by A. Gulli, prepared by Zhang, Zhao and LeCun (2015); non-commercial use.",
    ),
    "stackoverflow": (
        readers.stackoverflow,
        "20,000 question titles under 20 tags, which the askers chose. Prepared by Xu et al. "
        "(2015) from Kaggle's dump of Stack Overflow, whose posts are CC BY-SA.",
    ),
    "banking77": (
        readers.banking77,
        "13,083 requests to a bank, with 77 intents. Casanueva et al. (2020); CC BY 4.0.",
    ),
    "switchboard": (
        readers.switchboard,
        "1,546 sides of telephone calls on 28 assigned topics (those with 20 calls or more), "
        "without the transcribers' marks. Godfrey et al.; Jurafsky et al. (1997); merged by "
        "C. Potts; treat as non-commercial.",
    ),
    "usps": (
        readers.usps,
        "9,298 handwritten digits of 16 x 16 pixels in [0, 1]. LeCun et al. (1989); Hull (1994). "
        "No licence is stated.",
    ),
    "mnist5k": (
        readers.mnist5k,
        "5,000 handwritten digits of 28 x 28 pixels in [0, 255]. From MNIST by LeCun, Cortes and "
        "Burges; subset by S. Raschka. No licence is stated in the file.",
    ),
    "congress": (
        readers.congress,
        "16 votes of the 435 members of the 1984 US House (yes 1, no -1, neither 0), by party. "
        "J. Schlimmer (1987); UCI Machine Learning Repository, which asks for a citation.",
    ),
    "heart": (
        readers.heart,
        "13 unscaled measurements of 270 patients, with or without heart disease. Statlog; "
        "UCI Machine Learning Repository, which asks for a citation.",
    ),
    "digits": (
        partial(readers.scikit_learn, "digits"),
        "1,797 handwritten digits of 8 x 8 pixels. E. Alpaydin, UCI; shipped with scikit-learn.",
    ),
    "iris": (
        partial(readers.scikit_learn, "iris"),
        "4 measurements of 150 irises of 3 species. R. A. Fisher; shipped with scikit-learn.",
    ),
    "wine": (
        partial(readers.scikit_learn, "wine"),
        "13 measurements of 178 wines of 3 cultivars. M. Forina, UCI; shipped with scikit-learn.",
    ),
}
DATASETS = tuple(_CATALOGUE)


@dataclass(frozen=True)
class Dataset:
    """Rows and their classes: row i of `data` belongs to `target_names[target[i]]`.

    `data` is a list of texts, or a float array whose columns are `feature_names`.
    `description` gives the credit and terms.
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

    Files are kept in the user's cache folder, or in `INFOCLUST_DATA` if that is set, and are
    taken from the folder `INFOCLUST_MIRROR`, if it has them, rather than downloaded.

    Parameters
    ----------
    classes : keep only the rows of these classes.
    n_samples : then draw this many rows at random, or shuffle them all if there are fewer.
    balanced : in that draw, take from the classes in turn for as long as each has rows left.
    random_state : the seed of that draw.

    Examples
    --------
    >>> iris = load_dataset("iris", classes=["setosa", "virginica"], n_samples=30)
    >>> iris.data.shape, iris.target_names
    ((30, 4), ['setosa', 'virginica'])
    """
    check_choice("name", name, DATASETS)
    read, description = _CATALOGUE[name]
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
