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
    """Named clusters of documents, as `cluster_documents` returns them.

    A result is immutable: each edit returns a new one.

    Attributes
    ----------
    labels : ndarray of shape (n_documents,)
        The cluster of each document. Clusters are numbered from the largest. A document with
        nothing to read has the label -1, and counts in no cluster's size.
    confidence : ndarray of shape (n_documents,)
        A score from 0 to 1 that ranks the documents. It is not a calibrated probability.
    names : list of str
        A unique name for each cluster.
    top_words : list of list of str
        For each cluster, up to ten words that are frequent in it and less frequent elsewhere.
    typical_documents : list of list of str
        For each cluster, up to three documents that are near its centre.
    tree : ndarray of shape (n_clusters - 1, 4)
        The hierarchy of the clusters, as a SciPy linkage matrix. Its heights are the information
        lost by merging, in nats: about the words or, for a method with embeddings, about the
        documents near each cluster.
    suggestion : Suggestion or None
        With `n_clusters="auto"`, the scores from which the number was chosen.
    given_labels : list of list of str, or None
        After `describe_clusters`, those of your labels from which each cluster came.

    Examples
    --------
    >>> from infoclust import cluster_documents
    >>> texts = ["cat purrs", "cat naps", "my cat purrs", "shares rose", "shares fell"]
    >>> result = cluster_documents(texts, 2, method="fast").rename({0: "Cats", 1: "Markets"})
    >>> result.names, result.sizes.tolist(), result.predict(["shares again"]).tolist()
    (['Cats', 'Markets'], [3, 2], [1])
    """

    def merge(
        self, clusters: Iterable[Cluster] | Iterable[Iterable[Cluster]]
    ) -> "DocumentClusters":
        """Merge clusters. Each document keeps its confidence.

        Parameters
        ----------
        clusters : list of int or str, or list of such lists
            The numbers or names of the clusters to merge. Several lists make several merges at
            once.

        Returns
        -------
        DocumentClusters
            A new result, with its clusters renumbered from the largest.
        """
        return edits.merged(self, clusters)

    @keeping_settings()
    def split(self, cluster: Cluster, n_parts: int = 2) -> "DocumentClusters":
        """Split one cluster by clustering its documents again.

        This needs the texts, so call `with_texts` first on a loaded result.

        Parameters
        ----------
        cluster : int or str
            The number or name of the cluster.
        n_parts : int, default=2
            The number of clusters to make from it.

        Returns
        -------
        DocumentClusters
            A new result, with its clusters renumbered from the largest.
        """
        if self._documents is None or self._space is None:
            raise ValueError(
                "split needs the texts that were clustered, and a saved result does not hold them. "
                "Call result.with_texts(texts).split(...)."
            )
        return edits.split(self, self._documents, self._space, cluster, n_parts)

    def rename(self, names: Mapping[Cluster, str]) -> "DocumentClusters":
        """Rename clusters.

        Parameters
        ----------
        names : dict
            A mapping from a cluster's number or name to its new name, which must be unique.

        Returns
        -------
        DocumentClusters
            A new result with the same labels.
        """
        return edits.renamed(self, names)

    def cut(self, n_clusters: int) -> "DocumentClusters":
        """Reduce the number of clusters by cutting `tree`, which merges the most similar ones.

        Parameters
        ----------
        n_clusters : int
            The number of clusters that are to remain.

        Returns
        -------
        DocumentClusters
            A new result, with its clusters renumbered from the largest.
        """
        return edits.cut(self, n_clusters)

    @keeping_settings()
    def predict(self, texts: Iterable[str | None], *, embeddings: ArrayLike | None = None) -> Ints:
        """Return the nearest cluster of each new document, however far away it is.

        Parameters
        ----------
        texts : iterable of str
            The new documents. None and NaN count as blank.
        embeddings : array-like of shape (n_documents, n_dimensions), default=None
            Their embeddings. They are required if the clusters were fitted on your own embeddings
            and no embedder.

        Returns
        -------
        ndarray of shape (n_documents,)
            The cluster of each document, or -1 if it has nothing to read.
        """
        corpus = assignment.read(self, check_documents(texts), embeddings)
        return corpus.expand(self._predictor.classify(corpus)[0])

    @keeping_settings()
    def assign(
        self, texts: Iterable[str | None], *, embeddings: ArrayLike | None = None
    ) -> pd.DataFrame:
        """Assign new documents as `predict` does, but leave out those unlike every cluster.

        New documents that resemble each other more than the fitted ones are evidence of a new
        topic. Whether a document gets -1 therefore depends on the others, so pass them all in one
        call.

        Parameters
        ----------
        texts : iterable of str
            The new documents. None and NaN count as blank.
        embeddings : array-like of shape (n_documents, n_dimensions), default=None
            Their embeddings, as in `predict`.

        Returns
        -------
        DataFrame
            The columns "cluster", "name" and "confidence", with a row for each document. If `texts`
            is a Series, its index is kept.
        """
        corpus = assignment.read(self, check_documents(texts), embeddings)
        table = assignment.as_table(self, corpus, *assignment.assigned(self, corpus))
        return table.set_axis(texts.index) if isinstance(texts, pd.Series) else table

    @keeping_settings()
    def new_themes(
        self, texts: Iterable[str | None], *, embeddings: ArrayLike | None = None
    ) -> "DocumentClusters | None":
        """Cluster the documents that `assign` leaves unassigned, to reveal possible new topics.

        Parameters
        ----------
        texts : iterable of str
            The new documents. None and NaN count as blank.
        embeddings : array-like of shape (n_documents, n_dimensions), default=None
            Their embeddings, as in `predict`.

        Returns
        -------
        DocumentClusters or None
            A result over those documents alone, in their order. It is None if fewer than eight
            distinct ones can be read.
        """
        return assignment.new_themes(self, texts, embeddings)

    def save(self, path: str | Path) -> None:
        """Write the result to a file of JSON and arrays, which `load` opens without running code.

        The file contains the typical documents, and the embeddings or word counts of many others,
        so protect it as you do the texts.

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
        """Attach the texts to a loaded result, as `split`, `points` and a full report require.

        Parameters
        ----------
        texts : iterable of str
            The documents that were clustered, in the same order. They are embedded again if the
            method needs embeddings and none are given.
        embeddings : array-like of shape (n_documents, n_dimensions), default=None
            Their embeddings, if you have them.

        Returns
        -------
        DocumentClusters
            A new result with the same clusters.
        """
        return assignment.with_texts(self, texts, embeddings)
