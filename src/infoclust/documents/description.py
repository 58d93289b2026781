"""What a result says of its clusters, and how it shows them."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from infoclust._utils.arrays import UNASSIGNED, UNASSIGNED_NAME
from infoclust._utils.atomic import replacing
from infoclust._utils.threads import keeping_settings
from infoclust._utils.types import Floats, Ints
from infoclust.documents.predictor import Predictor
from infoclust.documents.preparation import PRIVATE, Prepared
from infoclust.documents.profiles import Profiles
from infoclust.documents.space import Space

if TYPE_CHECKING:
    from infoclust.documents.cluster_count import Suggestion
    from infoclust.documents.result import DocumentClusters

_SHOWN_CHARACTERS = 200


@dataclass(frozen=True, eq=False, repr=False)
class Description:
    """The fields of `DocumentClusters`, and its methods that only read them.

    Results of earlier releases lack the fields that have a default.
    """

    labels: Ints
    confidence: Floats
    names: list[str]
    top_words: list[list[str]]
    typical_documents: list[list[str]]
    tree: Floats
    suggestion: "Suggestion | None"
    _profiles: Profiles
    _predictor: Predictor
    given_labels: list[list[str]] | None = None
    _titles: list[str] | None = None  # the part of each name that was not made from words, or ""
    _warnings: tuple[str, ...] = ()
    _remarks: tuple[str, ...] = ()
    _space: Space | None = None
    _texts_digest: bytes | None = None
    _documents: Prepared | None = None  # never saved

    @property
    def sizes(self) -> Ints:
        """The number of documents in each cluster."""
        return np.bincount(self.labels[self.labels != UNASSIGNED])

    @property
    def label_names(self) -> list[str]:
        """The name of each document's cluster; "unassigned" for the label -1."""
        return self._names_of(self.labels)

    @property
    def n_unassigned(self) -> int:
        """The number of documents that are in no cluster."""
        return int(np.sum(self.labels == UNASSIGNED))

    @property
    def model(self) -> BaseEstimator:
        """The fitted estimator or pipeline. It does not clean texts, and edits do not change it."""
        return self._predictor.model

    @property
    def boilerplate(self) -> list[str]:
        """The recurring passages, such as footers, that were ignored."""
        return list(self._predictor.passages or [])

    @property
    def texts(self) -> list[str] | None:
        """The original documents, with "" for a missing one. It is None after loading."""
        return self._documents.texts if self._documents else None

    @property
    def notes(self) -> list[str]:
        """The caveats of the run: its warnings, and counts of what was ignored."""
        lack = "nothing to read" if self.given_labels is None else "no label or nothing to read"
        counts = {
            "Recurring passages, such as greetings and footers, were ignored": len(
                self.boilerplate
            ),
            f"Documents with {lack} were left unassigned (cluster -1)": self.n_unassigned,
        }
        counted = (f"{text}: {n:,}." for text, n in counts.items() if n)
        return [*self._warnings, *self._remarks, *counted]

    @keeping_settings()
    def points(self) -> Floats | None:
        """Return a vector for each document, such that similar documents are close together.

        Returns
        -------
        ndarray of shape (n_documents, n_dimensions) or None
            Unit vectors: the embeddings, or the LSA vectors for a method that uses only words. The
            row of an unassigned document is zero, and so is the LSA vector of one without a known
            word. A loaded result returns None until `with_texts` is called.
        """
        if self._documents is None or self._space is None:
            return None
        return self._documents.corpus.expand(self._space.points(self._documents.corpus), 0)

    def summary(self) -> pd.DataFrame:
        """Return a table of the clusters.

        Returns
        -------
        DataFrame
            A row for each cluster, with its name, size, mean confidence, top words and the start of
            a typical document. After `describe_clusters` it also has the given labels.
        """
        starts = (" ".join(texts[0].split()) if texts else "" for texts in self.typical_documents)
        totals = np.bincount(self.labels - UNASSIGNED, self.confidence)[1:]
        columns = {
            "name": self.names,
            "size": self.sizes,
            "confidence": (totals / self.sizes).round(2),
            "top words": [", ".join(words) for words in self.top_words],
            "typical document": [_shortened(text) for text in starts],
        }
        if self.given_labels is not None:
            columns["given label"] = [", ".join(labels) for labels in self.given_labels]
        return pd.DataFrame(columns).rename_axis("cluster")

    def report(
        self,
        path: str | Path,
        *,
        group_by: "pd.DataFrame | pd.Series | Mapping[str, ArrayLike] | None" = None,
        title: str | None = None,
        notes: Iterable[str] = (),
    ) -> None:
        """Write a self-contained HTML page for exploring the clusters. The page contains the texts.

        Parameters
        ----------
        path : str or Path
            The HTML file to write.
        group_by : DataFrame, Series or dict of array-like, default=None
            Columns, such as dates or ratings, by which to break the clusters down. Each needs a
            value for every document, in order.
        title : str, default=None
            The heading of the page. None gives "Clusters".
        notes : iterable of str, default=()
            Further caveats to show beside those of the result.
        """
        from infoclust.documents.page import result_page

        page = result_page(
            cast("DocumentClusters", self), group_by=group_by, title=title, notes=notes
        )
        with self._writing(path) as unfinished:
            unfinished.write_text(page, "utf-8")

    @contextmanager
    def _writing(self, path: str | Path) -> Iterator[Path]:
        """Write a file atomically, with no more permissions than the texts' own file has."""
        with replacing(Path(path).expanduser()) as unfinished:
            yield unfinished
            (self._documents.origin if self._documents else PRIVATE).restrict(unfinished)

    def _names_of(self, labels: Ints) -> list[str]:
        return [UNASSIGNED_NAME if t == UNASSIGNED else self.names[t] for t in labels]

    def __repr__(self) -> str:
        table = self.summary().drop(columns=["top words", "typical document"]).to_string()
        return "\n".join([table, *self.notes[len(self._warnings) :]])

    def _repr_html_(self) -> str:
        from infoclust.documents.page import result_frame

        return result_frame(cast("DocumentClusters", self))

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_documents": None}


def _shortened(text: str) -> str:
    return text if len(text) <= _SHOWN_CHARACTERS else text[: _SHOWN_CHARACTERS - 1] + "…"
