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
    """Cluster `texts`, and describe the clusters.

    Markup, links and recurring greetings or footers are ignored. A blank, a missing value,
    punctuation alone or a stock non-answer such as "n/a" is left unassigned, with the label -1.

    Parameters
    ----------
    n_clusters : how many clusters to make, or "auto" for what `suggest_n_clusters` finds.
    method : "best" is `NeighborClustering`, which downloads a sentence model. "fast" needs no
        model. The others are the course's methods at their defaults: "kl", "generative", "gemini"
        (on sentence embeddings) and "consensus" (the paper's LSA, LDA and RCNN).
    random_state : the seed.
    by : a question, such as "Is the customer pleased?". A language model answers it for each
        document, and the clusters are made of those answers and named by them.
    answers : with `by`, the categories to choose from. They are then the clusters.
    model : with `by`, the language model's name or folder. None is google/flan-t5-base.
    embedder : for "best" and "gemini": a sentence model's name or folder, or an object with
        `encode` or `transform`. None takes an English or a multilingual model, as the texts need.
    embeddings : for the same methods, a (texts, width) array of your own to use instead.
    stop_words : words to ignore. "auto" takes the function words of the languages that it finds,
        and "english" those of English. Or give a list of your own, or None.
    cache_dir : where embeddings and scores are kept as they come, so that a stopped run can resume.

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
