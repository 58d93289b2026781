"""From a fitted model to a result. Every way of clustering documents ends here."""

from collections.abc import Sequence
from dataclasses import replace

from infoclust._utils.types import Ints
from infoclust.documents.cluster_count import Suggestion
from infoclust.documents.predictor import Fit, Predictor
from infoclust.documents.preparation import Prepared, texts_digest
from infoclust.documents.profiles import Profiles, typical_documents
from infoclust.documents.result import DocumentClusters
from infoclust.documents.space import Space


def build_result(
    prepared: Prepared,
    fit: Fit,
    space_method: str,
    *,
    labels: Ints | None = None,
    warnings: Sequence[str] = (),
    suggestion: Suggestion | None = None,
    remarks: Sequence[str] = (),
) -> DocumentClusters:
    """Describe the clusters of `fit`, and number them from the largest.

    Parameters
    ----------
    prepared : Prepared
        The documents. Unless `space_method` is "fast", its corpus has embeddings and an embedder,
        which may be the model itself.
    fit : Fit
        The model, and its label for each text of that corpus. A label that it does not name is
        named by its words.
    space_method : {"fast", "best", "gemini", "question"}
        What the result's `Space` reads.
    labels : ndarray of shape (texts,), optional
        The clusters, where they are not the model's own.
    warnings : sequence of str
        The caveats of the run.
    suggestion : Suggestion, optional
    remarks : sequence of str
        What else a reader should know of the run.
    """
    corpus, space = prepared.corpus, Space.of(prepared.corpus, space_method)
    predictor, labels, confidence = Predictor.of(corpus, fit, labels)
    profiles = Profiles.of(corpus, labels, space.uses_embeddings)
    given = predictor.cluster_names(fit)
    all_names = profiles.names(given)
    return DocumentClusters(
        labels=corpus.expand(labels),
        confidence=corpus.expand(confidence, 0),
        names=all_names,
        top_words=profiles.top_words(),
        typical_documents=typical_documents(prepared, labels),
        tree=profiles.tree(),
        suggestion=suggestion,
        _profiles=profiles,
        _predictor=replace(predictor, passages=prepared.boilerplate),
        _titles=[name if t in given else "" for t, name in enumerate(all_names)],
        _warnings=tuple(dict.fromkeys(warnings)),
        _remarks=tuple(remarks),
        _space=space,
        _texts_digest=texts_digest(prepared.texts),
        _documents=prepared,
    )
