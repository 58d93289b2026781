"""The result of `cluster_documents`: named clusters to edit, to save, and to add texts to."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd
from numpy.typing import ArrayLike

from infoclust._utils.threads import keeping_settings
from infoclust._utils.types import Ints
from infoclust.documents import assignment, edits
from infoclust.documents.description import Description
from infoclust.documents.edits import Cluster
from infoclust.documents.predictor import Predictor as Predictor  # where earlier pickles look
from infoclust.text.cleaning import check_documents


class DocumentClusters(Description):
    """Named clusters of documents. No method changes them: each edit returns a new result.

    Attributes
    ----------
    labels : ndarray of shape (documents,)
        The cluster of each document, numbered from the largest. A document with nothing to read is
        unassigned: its label is -1, and it is in no cluster's size.
    confidence : ndarray of shape (documents,)
        From 0 to 1. It ranks documents; it is not a calibrated probability.
    names : list of str
        A different name for each cluster.
    top_words, typical_documents : list of list of str
        For each cluster, its ten most telling words, and up to three texts from its centre.
    tree : ndarray of shape (clusters - 1, 4)
        How the clusters merge, as a SciPy linkage matrix. Its heights are the nats lost about the
        words or, where the method has embeddings, about the documents near each cluster.
    suggestion : Suggestion or None
        With n_clusters="auto", the evidence for the number chosen.
    given_labels : list of list of str, or None
        After `describe_clusters`, those of your labels that each cluster came from.
    """

    def merge(
        self, clusters: Iterable[Cluster] | Iterable[Iterable[Cluster]]
    ) -> "DocumentClusters":
        """Return a result in which `clusters` are one. Each document keeps its confidence.

        Parameters
        ----------
        clusters : list of int or str, or list of such lists
            Their numbers or names. Several lists make several mergers at once.
        """
        return edits.merged(self, clusters)

    @keeping_settings()
    def split(self, cluster: Cluster, n_parts: int = 2) -> "DocumentClusters":
        """Return a result in which one cluster's documents are clustered again. It needs `texts`.

        Parameters
        ----------
        cluster : int or str
            Its number or name.
        n_parts : int, default 2
        """
        if self._documents is None or self._space is None:
            raise ValueError(
                "split needs the texts that were clustered, and a saved result does not hold them. "
                "Call result.with_texts(texts).split(...)."
            )
        return edits.split(self, self._documents, self._space, cluster, n_parts)

    def rename(self, names: Mapping[Cluster, str]) -> "DocumentClusters":
        """Return a result with other names.

        Parameters
        ----------
        names : dict
            From a cluster's number or name to its new name, which no other cluster may have.
        """
        return edits.renamed(self, names)

    def cut(self, n_clusters: int) -> "DocumentClusters":
        """Return a result with fewer clusters, merged as `tree` says.

        Parameters
        ----------
        n_clusters : int
            How many are to remain.
        """
        return edits.cut(self, n_clusters)

    @keeping_settings()
    def predict(self, texts: Iterable[str | None], *, embeddings: ArrayLike | None = None) -> Ints:
        """Return the nearest cluster of each new document, or -1 if it has nothing to read.

        Parameters
        ----------
        texts : iterable of str
        embeddings : array of shape (texts, width), optional
            Those of `texts`, if the clusters were fitted on embeddings of your own.
        """
        corpus = assignment.read(self, check_documents(texts), embeddings)
        return corpus.expand(self._predictor.classify(corpus)[0])

    @keeping_settings()
    def assign(
        self, texts: Iterable[str | None], *, embeddings: ArrayLike | None = None
    ) -> pd.DataFrame:
        """Do as `predict` does, but leave unassigned a document that is unlike every cluster.

        New documents that resemble each other more than the fitted ones are evidence of a new
        subject. So whether a document gets -1 depends on the others: pass them all in one call.

        Parameters
        ----------
        texts, embeddings
            As in `predict`.

        Returns
        -------
        DataFrame
            The `cluster`, its `name` and the `confidence` of each text. A Series keeps its index.
        """
        corpus = assignment.read(self, check_documents(texts), embeddings)
        labels, confidence = assignment.assigned(self, corpus)
        labels, confidence = corpus.expand(labels), corpus.expand(confidence, 0)
        columns = {"cluster": labels, "name": self._names_of(labels), "confidence": confidence}
        return pd.DataFrame(columns, texts.index if isinstance(texts, pd.Series) else None)

    @keeping_settings()
    def new_themes(
        self, texts: Iterable[str | None], *, embeddings: ArrayLike | None = None
    ) -> "DocumentClusters | None":
        """Cluster those of `texts` that `assign` leaves unassigned, to show possible new themes.

        Parameters
        ----------
        texts, embeddings
            As in `predict`.

        Returns
        -------
        DocumentClusters or None
            A result over just those texts, in their order; None if fewer than eight distinct ones
            can be read.
        """
        return assignment.new_themes(self, texts, embeddings)

    def save(self, path: str | Path) -> None:
        """Write a file of JSON and arrays, which `infoclust.load` opens without running code.

        It holds the typical documents, and the embeddings or the word counts of many others, so
        treat it as you treat the texts.

        Parameters
        ----------
        path : str or Path
            Any name that does not end in .joblib, such as "requests.infoclust".
        """
        from infoclust.documents.saving.file import to_bytes

        content = to_bytes(self, Path(path))
        with self._writing(path) as unfinished:
            unfinished.write_bytes(content)

    @keeping_settings()
    def with_texts(
        self, texts: Iterable[str | None], *, embeddings: ArrayLike | None = None
    ) -> "DocumentClusters":
        """Return a loaded result with its texts again, for `split`, `points` and a full report.

        Parameters
        ----------
        texts : iterable of str
            Those that were clustered, in their order. They are embedded again if need be.
        embeddings : array of shape (texts, width), optional
            Theirs, if you have them.
        """
        return assignment.with_texts(self, texts, embeddings)
