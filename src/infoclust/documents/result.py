"""The result of `cluster_documents`: named clusters that can be cut, and can take in new texts."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from infoclust._utils.arrays import UNASSIGNED, by_size, positions, rename
from infoclust._utils.atomic import replacing
from infoclust._utils.threads import keeping_settings
from infoclust._utils.types import Floats, Ints
from infoclust._utils.validation import check_counts
from infoclust.documents.neighbor_clustering import NeighborClustering
from infoclust.documents.preparation import Prepared
from infoclust.documents.profiles import TYPICAL, Profiles
from infoclust.documents.tree import cut_groups, upper_part
from infoclust.text.boilerplate import remove_boilerplate
from infoclust.text.cleaning import check_documents, has_content, plain_text
from infoclust.text.embedders import check_embeddings, unit_rows

if TYPE_CHECKING:
    from infoclust.documents.cluster_count import Suggestion

UNASSIGNED_NAME = "unassigned"
_SHOWN_CHARACTERS = 200


@dataclass(frozen=True)
class Predictor:
    """The way from a new text to its cluster.

    Attributes
    ----------
    model : the fitted estimator or pipeline.
    clusters : the cluster that each of the model's labels stands for.
    passages : the boilerplate to take out of a cleaned text; None if texts are not to be cleaned.
    wordless : the model's label for each fitted text that had none of its words, by `digest`.
    """

    model: BaseEstimator
    clusters: Ints
    passages: list[str] | None
    wordless: dict[bytes, int] = field(default_factory=dict)

    def predict(self, texts: list[str], embeddings: ArrayLike | None) -> Ints:
        if self.passages is not None:
            texts = [remove_boilerplate(plain_text(text), self.passages) for text in texts]
        labels = np.full(len(texts), UNASSIGNED)
        rows = np.flatnonzero(list(map(has_content, texts)))
        vectors = None if embeddings is None else check_embeddings(embeddings, len(texts))[rows]
        if len(rows):
            labels[rows] = self._ask_model([texts[row] for row in rows], vectors)
        for row in rows[labels[rows] == UNASSIGNED]:
            labels[row] = self.wordless.get(digest(texts[row]), UNASSIGNED)
        return rename(labels, self.clusters)

    def _ask_model(self, texts: list[str], embeddings: Floats | None) -> Ints:
        if embeddings is None:
            return np.asarray(self.model.predict(texts))
        if isinstance(self.model, NeighborClustering):
            return self.model.predict(texts, embeddings=embeddings)
        if isinstance(self.model, Pipeline) and "geminiclustering" in self.model.named_steps:
            return np.asarray(self.model[-1].predict(unit_rows(embeddings)))
        raise ValueError("Only the methods 'best' and 'gemini' take embeddings.")


@dataclass(frozen=True, eq=False, repr=False)
class DocumentClusters:
    """The result of `cluster_documents`. It shows as the table that `summary` returns.

    Attributes
    ----------
    labels : (documents,) the cluster of each document, numbered from the largest. A document with
        nothing to read is unassigned: its label is -1, and it is in no cluster's size.
    confidence : (documents,) from 0 to 1. It ranks documents; it is not a calibrated probability.
    names, top_words : for each cluster, a name of its own, and its ten most telling words.
    typical_documents : for each cluster, up to three distinct texts from its centre.
    tree : how the clusters merge, as a SciPy linkage matrix. Its heights are the nats lost about
        the words or, where the method has embeddings, about the documents near each cluster.
    suggestion : with n_clusters="auto", the evidence for the number chosen; else None.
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
    _warnings: tuple[str, ...] = ()
    _documents: Prepared | None = None

    @property
    def texts(self) -> list[str] | None:
        """The documents as they came, a missing one as ""; None if they were not saved."""
        return self._documents.texts if self._documents else None

    @property
    def notes(self) -> list[str]:
        """The caveats of the run: its warnings, and what it did not read."""
        counts = {
            "Recurring passages, such as greetings and footers, were ignored": len(
                self.boilerplate
            ),
            "Documents with nothing to read were left unassigned (cluster -1)": self.n_unassigned,
        }
        return [*self._warnings, *(f"{text}: {n:,}." for text, n in counts.items() if n)]

    def points(self) -> Floats | None:
        """Return a unit vector for each document, or None if the texts are not at hand."""
        if self._documents is None:
            return None
        corpus = self._documents.corpus
        return corpus.expand(corpus.embeddings if "embeddings" in vars(corpus) else corpus.lsa, 0)

    @property
    def sizes(self) -> Ints:
        """The number of documents in each cluster."""
        return np.bincount(self.labels[self.labels != UNASSIGNED])

    @property
    def label_names(self) -> list[str]:
        """The name of each document's cluster; "unassigned" for the label -1."""
        return [UNASSIGNED_NAME if t == UNASSIGNED else self.names[t] for t in self.labels]

    @property
    def n_unassigned(self) -> int:
        """The number of documents that had nothing to read."""
        return int(np.sum(self.labels == UNASSIGNED))

    @property
    def model(self) -> BaseEstimator:
        """The fitted estimator or pipeline. It neither cleans texts nor knows of a `cut`."""
        return self._predictor.model

    @property
    def boilerplate(self) -> list[str]:
        """The recurring passages, such as footers, that were ignored."""
        return list(self._predictor.passages or [])

    @keeping_settings()
    def predict(self, texts: Iterable[str | None], *, embeddings: ArrayLike | None = None) -> Ints:
        """Return the nearest cluster of each new document, or -1 if it has nothing to read.

        Pass `embeddings` if the clusters were fitted on embeddings of your own.
        """
        return self._predictor.predict(check_documents(texts), embeddings)

    def cut(self, n_clusters: int) -> "DocumentClusters":
        """Return a new result with fewer clusters, merged as `tree` says.

        A cluster that is not merged keeps its name. Each document keeps its confidence.
        """
        check_counts(n_clusters=n_clusters)
        if n_clusters > len(self.names):
            raise ValueError(
                f"Cannot cut {len(self.names)} clusters into {n_clusters}: a cut only merges. "
                f"Call cluster_documents with n_clusters={n_clusters}."
            )
        nodes = cut_groups(self.tree, n_clusters)
        tops = by_size(rename(self.labels, nodes))
        groups = positions(tops, 2 * len(nodes))[nodes]
        profiles, typical = self._profiles.merged(groups), []
        for members in (np.flatnonzero(groups == group) for group in range(n_clusters)):
            in_turn = chain(*zip_longest(*(self.typical_documents[t] for t in members)))
            typical.append([text for text in in_turn if text is not None][:TYPICAL])
        kept = {group: self.names[node] for group, node in enumerate(tops) if node < len(nodes)}
        return replace(
            self,
            labels=rename(self.labels, groups),
            names=profiles.names(kept),
            top_words=profiles.top_words(),
            typical_documents=typical,
            tree=upper_part(self.tree, tops),
            suggestion=None,
            _profiles=profiles,
            _predictor=replace(self._predictor, clusters=rename(self._predictor.clusters, groups)),
        )

    def summary(self) -> pd.DataFrame:
        """Return one row for each cluster."""
        starts = (" ".join(texts[0].split()) if texts else "" for texts in self.typical_documents)
        totals = np.bincount(self.labels - UNASSIGNED, self.confidence)[1:]
        columns = {
            "name": self.names,
            "size": self.sizes,
            "confidence": (totals / self.sizes).round(2),
            "top words": [", ".join(words) for words in self.top_words],
            "typical document": [_shortened(text) for text in starts],
        }
        return pd.DataFrame(columns).rename_axis("cluster")

    def report(
        self,
        path: str | Path,
        *,
        group_by: "pd.DataFrame | pd.Series | Mapping[str, ArrayLike] | None" = None,
        title: str | None = None,
        notes: Iterable[str] = (),
    ) -> None:
        """Write one self-contained page on the clusters. It holds the texts."""
        from infoclust.documents.page import result_page

        page = result_page(self, group_by=group_by, title=title, notes=list(notes))
        with replacing(Path(path).expanduser()) as unfinished:
            unfinished.write_text(page, "utf-8", errors="replace")

    def __repr__(self) -> str:
        table = self.summary()[["name", "size", "confidence"]].to_string()
        return "\n".join([table, *self.notes[len(self._warnings) :]])

    def _repr_html_(self) -> str:
        from infoclust.documents.page import result_frame

        return result_frame(self)

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_documents": None}


def digest(text: str) -> bytes:
    """Return a short key by which `text` is recognised without being stored."""
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()


def _shortened(text: str) -> str:
    return text if len(text) <= _SHOWN_CHARACTERS else text[: _SHOWN_CHARACTERS - 1] + "…"
