"""What a page is made from, and how much of it the page can hold."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from infoclust._utils.types import Floats, Ints


@dataclass(frozen=True)
class Cluster:
    """What a cluster is about: its name, its top words, and texts from its centre."""

    name: str
    words: Sequence[str] = ()
    examples: Sequence[str] = ()


@dataclass(frozen=True)
class Column:
    """Something known of each document, by which the clusters are counted.

    Attributes
    ----------
    name : str
    cells : sequence of str
        Each document's value as it is to be shown, or "" if it is missing.
    values : Series, optional
        The same as numbers, dates or a Categorical, with the default index. Without them, the
        cells are the groups.
    remark : str
        A sentence on how the cells were read.
    """

    name: str
    cells: Sequence[str]
    values: pd.Series | None = None
    remark: str = ""


@dataclass(frozen=True)
class Content:
    """A clustering, as plain data.

    Attributes
    ----------
    title : str
    clusters : sequence of Cluster
    labels : ndarray of shape (documents,)
        Each document's position in `clusters`, or -1 if it is unassigned.
    confidence : ndarray of shape (documents,)
    tree : ndarray of shape (clusters - 1, 4)
        How the clusters merge, as a SciPy linkage matrix.
    texts : sequence of str, optional
    points : ndarray of shape (documents, width), optional
        Unit vectors in which near documents are alike. Without them there is no map.
    columns : sequence of Column
    notes : sequence of str
        Caveats, in whole sentences.
    """

    title: str
    clusters: Sequence[Cluster]
    labels: Ints
    confidence: Floats
    tree: Floats
    texts: Sequence[str] | None = None
    points: Floats | None = None
    columns: Sequence[Column] = ()
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Limits:
    """The most documents, characters of text and dots that a page holds.

    `advice` tells the reader of a page that has reached them where to find the rest.
    """

    documents: int = 100_000
    characters: int = 20_000_000
    dots: int = 4000
    advice: str = ""


def sample_of_each(labels: Ints, size: int) -> Ints:
    """Return the sorted positions of `size` random rows, with a few of even the rarest label.

    >>> labels = np.array([0] * 1000 + [1])
    >>> labels[sample_of_each(labels, 4)].tolist()
    [0, 0, 0, 1]
    """
    shuffled = np.random.default_rng(0).permutation(len(labels))
    by_label = pd.Series(shuffled).groupby(labels[shuffled])
    reserved = max(1, size // (3 * max(1, by_label.ngroups)))
    turns = by_label.cumcount().clip(upper=reserved).to_numpy()
    return np.sort(shuffled[np.argsort(turns, kind="stable")[:size]])


def longest_allowed(texts: Sequence[str], characters: int) -> int:
    """Return the greatest length to which `texts` can be cut, to have `characters` in all.

    >>> longest_allowed(["ab", "abcdefgh", "abcdefghij"], 12)
    5
    """
    lengths = np.array([len(text) for text in texts], dtype=int)
    candidates = range(1, lengths.max(initial=0) + 1)
    return bisect_right(candidates, characters, key=lambda n: int(lengths.clip(max=n).sum()))


def shortened(text: str, length: int) -> str:
    """Cut `text` to `length` characters, and mark the cut."""
    return text if len(text) <= length else text[:length] + "…"
