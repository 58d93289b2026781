"""One call from texts to named clusters."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from infoclust._utils.arrays import UNASSIGNED
from infoclust._utils.threads import keeping_settings
from infoclust._utils.types import Seed
from infoclust._utils.validation import check_choice, check_enough_rows, noting_warnings
from infoclust.documents import EMBEDDING_METHODS, METHODS
from infoclust.documents.building import build_result
from infoclust.documents.cluster_count import check_n_clusters, choose_n_clusters, evidence_of
from infoclust.documents.fitting import fit_method
from infoclust.documents.preparation import Prepared
from infoclust.documents.questions.checks import check_other_arguments, check_question
from infoclust.documents.result import DocumentClusters
from infoclust.text.embedders import EmbedderChoice
from infoclust.text.language import StopWords


@keeping_settings()
def cluster_documents(
    texts: Iterable[str | None],
    n_clusters: int | str = "auto",
    method: str = "best",
    random_state: Seed = 0,
    *,
    by: str | None = None,
    answers: Iterable[str] | None = None,
    model: str | Path | None = None,
    embedder: EmbedderChoice = None,
    embeddings: ArrayLike | None = None,
    stop_words: StopWords = "auto",
    cache_dir: str | Path | None = None,
) -> DocumentClusters:
    """Cluster documents, and name and describe the clusters.

    Markup and links are ignored, and so are recurring greetings and footers unless `by` is given. A
    document with nothing to read is left unassigned, with the label -1: that is a blank, a missing
    value, punctuation alone, or a placeholder such as "n/a".

    Parameters
    ----------
    texts : iterable of str
        The documents. None and NaN count as blank.
    n_clusters : int or "auto", default="auto"
        The number of clusters. "auto" chooses it from the data; see `suggest_n_clusters`.
    method : {"best", "fast", "consensus", "kl", "generative", "gemini"}, default="best"
        The algorithm. "best" is `NeighborClustering`, which downloads a sentence model. "fast" is a
        consensus of KL clustering and LSA, and needs no model. The others are the methods of the
        course at their defaults: `ConsensusClustering`, `KLClustering`, `GenerativeClustering`, and
        `GeminiClustering` on sentence embeddings.
    random_state : int, Generator, RandomState or None, default=0
        The seed.
    by : str, default=None
        A question, such as "Is the customer pleased?". A language model answers it for each
        document, and the documents are clustered and named by those answers.
    answers : list of str, default=None
        With `by`, the answers to choose from. Each one that the model chooses becomes a cluster.
    model : str or Path, default=None
        With `by`, the name or folder of the language model. None takes "google/flan-t5-base".
    embedder : str, Path or object, default=None
        For "best" and "gemini", the name or folder of a sentence model, or an object with an
        `encode` or `transform` method. None takes an English or a multilingual model, according to
        the languages of the texts.
    embeddings : array-like of shape (n_documents, n_dimensions), default=None
        For the same two methods, your own embeddings, so that no model is run.
    stop_words : {"auto", "english"}, list of str or None, default="auto"
        The words to ignore. "auto" detects the languages of the texts and takes their stop words,
        "english" takes those of English, and None ignores no word.
    cache_dir : str or Path, default=None
        A folder in which embeddings and scores are cached, so that an interrupted run resumes.

    Returns
    -------
    DocumentClusters
        The `labels`, `names` and `sizes` of the clusters, with methods to summarise, edit and save
        them, and to assign new documents.

    Examples
    --------
    >>> texts = ["cat purrs", "cat naps", "my cat purrs", "shares rose", "shares fell", "n/a"]
    >>> result = cluster_documents(texts, 2, method="fast")
    >>> result.labels.tolist(), result.names[0]
    ([0, 0, 0, 1, 1, -1], 'cat purrs, naps')
    """
    check_choice("method", method, METHODS)
    check_n_clusters(n_clusters)
    if by is not None:
        by, answers = check_question(by, answers)
        check_other_arguments(n_clusters, method, answers, embedder, embeddings)
        n_clusters = "auto" if answers else n_clusters
    elif answers is not None or model is not None:
        raise ValueError("answers and model go with a question: give it as by='...'.")
    keep_all = by is not None  # a sentence that recurs may be the very answer to a question
    prepared = Prepared.of(texts, method, random_state, embedder, embeddings, stop_words, keep_all)
    corpus = prepared.corpus
    if not isinstance(n_clusters, str):
        check_enough_rows(len(prepared.texts), n_clusters)
        if (n_read := np.sum(corpus.inverse_indices != UNASSIGNED)) < n_clusters:
            raise ValueError(
                f"Only {n_read} of the {len(prepared.texts)} documents have something to read, "
                f"which is fewer than n_clusters={n_clusters}."
            )
    if by is not None:
        from infoclust.documents.questions.recipe import cluster_by_question  # it loads torch

        return cluster_by_question(prepared, n_clusters, by, answers, model, cache_dir)
    if method in EMBEDDING_METHODS:
        corpus.use_embedder(embedder, cache_dir)
    return cluster_prepared(prepared, n_clusters, method, cache_dir)


def cluster_prepared(
    prepared: Prepared,
    n_clusters: int | str,
    method: str,
    cache_dir: str | Path | None = None,
    candidates: list[int] | None = None,
) -> DocumentClusters:
    """Do the work of `cluster_documents`, on texts that are already counted and embedded."""
    suggestion = None
    with noting_warnings() as warnings:
        if isinstance(n_clusters, str):
            suggestion = choose_n_clusters(prepared.corpus, evidence_of(method), candidates)
            n_clusters = suggestion.n_clusters
        fit = fit_method(method, prepared.corpus, n_clusters, cache_dir)
    uses_embeddings = getattr(fit.model, "uses_embeddings_", method in EMBEDDING_METHODS)
    space_method = method if uses_embeddings else "fast"
    return build_result(prepared, fit, space_method, warnings=warnings, suggestion=suggestion)
