"""Put new texts into a result's clusters, and set apart those that suit none."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from infoclust._migrations import earlier_space
from infoclust._utils.arrays import UNASSIGNED
from infoclust._utils.types import Floats, Ints
from infoclust.documents.cluster_count import CANDIDATES
from infoclust.documents.description import Description
from infoclust.documents.label_classifier import LabelClassifier
from infoclust.documents.preparation import PRIVATE, Prepared, texts_digest
from infoclust.documents.space import Space
from infoclust.files.origin import Origin
from infoclust.text.cleaning import check_documents
from infoclust.text.corpus import Corpus, Vectorizer
from infoclust.text.words import WordCounter

if TYPE_CHECKING:
    from infoclust.documents.result import DocumentClusters

_FEWEST_FOR_THEMES, _THEME_SIZE = 8, 10  # distinct documents: in all, and in an average theme


def read(result: Description, texts: list[str], embeddings: ArrayLike | None) -> Corpus:
    """Return the corpus of new `texts`, in the result's space."""
    if space := result._space:
        method, vectorizer = space.method, space.vectorizer
    else:
        method, embedder = earlier_space(result.model)
        vectorizer = Vectorizer(WordCounter(), embedder)
    if embeddings is not None and method == "fast" and vectorizer.embedder is None:
        raise ValueError("Only the methods 'best' and 'gemini' take embeddings.")
    return result._predictor.read(texts, vectorizer, embeddings)


def assigned(result: Description, corpus: Corpus) -> tuple[Ints, Floats]:
    """Return the cluster and the confidence of each text; -1 and 0 if it is unlike them all."""
    if result._space is None:
        raise ValueError(
            "This result is from an earlier release, which did not keep where its documents lie. "
            "Give it the texts that were clustered, with result.with_texts(texts), or use predict."
        )
    if corpus.texts and result._space.uses_embeddings:
        result._space.points(corpus)  # embedded now, and once for all the steps below
    labels, confidence = result._predictor.classify(corpus)
    if corpus.texts:
        labels[result._space.find_new(corpus)] = UNASSIGNED
    return labels, confidence * (labels != UNASSIGNED)


def as_table(result: Description, corpus: Corpus, labels: Ints, confidence: Floats) -> pd.DataFrame:
    """Return what `assigned` found, with a row for each of the caller's texts."""
    labels, confidence = corpus.expand(labels), corpus.expand(confidence, 0)
    columns = {"cluster": labels, "name": result._names_of(labels), "confidence": confidence}
    return pd.DataFrame(columns)


def new_themes(
    result: Description, texts: Iterable[str | None], embeddings: ArrayLike | None
) -> "DocumentClusters | None":
    """Do the work of `DocumentClusters.new_themes`."""
    documents = check_documents(texts)
    corpus = read(result, documents, embeddings)
    labels, _ = assigned(result, corpus)
    return themes_of_unassigned(result, documents, corpus, labels, Origin.marked_on(texts))


def themes_of_unassigned(
    result: Description, documents: list[str], corpus: Corpus, labels: Ints, origin: Origin | None
) -> "DocumentClusters | None":
    """Cluster those `documents` to whose rows of `corpus` the function `assigned` gave -1."""
    from infoclust.documents.recipes import cluster_prepared

    flagged = corpus.rows(np.flatnonzero(labels < 0))
    rows = np.flatnonzero(corpus.expand(labels) < 0)
    old, space = corpus.vectorizer, result._space
    if space is None or len(flagged.texts) < _FEWEST_FOR_THEMES:
        return None
    method = "fast" if space.method == "question" else space.method  # a theme is a subject
    has_word, by_words = np.diff(old.counter.count_all(flagged.texts).indptr) > 0, method == "fast"
    n_read = has_word.sum() if by_words else len(has_word)
    if has_word.sum() < (_FEWEST_FOR_THEMES if by_words else 1):
        return None
    cleaned = flagged.expand(np.array(flagged.texts, dtype=object), "")[rows].tolist()
    vectors = None if by_words else flagged.expand(flagged.embeddings, 0)[rows]
    own = Corpus.fit(cleaned, 0, getattr(old.counter, "stop_words_", "auto"), vectors)
    own.vectorizer.embedder = None if by_words else old.embedder
    unassigned = [documents[row] for row in rows]
    prepared = Prepared(unassigned, result.boilerplate, own, origin or PRIVATE)
    candidates = [k for k in CANDIDATES if k * _THEME_SIZE <= n_read]
    return cluster_prepared(prepared, "auto" if candidates else 1, method, None, candidates)


def with_texts(
    result: "DocumentClusters", texts: Iterable[str | None], embeddings: ArrayLike | None
) -> "DocumentClusters":
    """Do the work of `DocumentClusters.with_texts`."""
    documents = check_documents(texts)
    if len(documents) != len(result.labels):
        raise ValueError(f"The result has {len(result.labels)} documents, not {len(documents)}.")
    pairs, found = set(zip(result.labels.tolist(), documents, strict=True)), texts_digest(documents)
    typical = {(t, text) for t, some in enumerate(result.typical_documents) for text in some}
    if result._texts_digest not in (found, None) or not typical <= pairs:
        raise ValueError("These are not the texts that were clustered, whole and in their order.")

    corpus, _ = read(result, documents, embeddings).labeled(result.labels)
    space, predictor = result._space, result._predictor
    if space is None:
        corpus.vectorizer.counter.fit(corpus.texts)
        space = Space.of(corpus, earlier_space(result.model)[0])
        if not hasattr(predictor.model, "classify"):
            judge = LabelClassifier.of(corpus, predictor.ask_model(corpus)[0])
            predictor = replace(predictor, judge=judge)
    if space.uses_embeddings:
        space.points(corpus)  # embedded now, and once for all edits
    prepared = Prepared(documents, result.boilerplate, corpus, Origin.marked_on(texts) or PRIVATE)
    return replace(
        result, _predictor=predictor, _space=space, _texts_digest=found, _documents=prepared
    )
