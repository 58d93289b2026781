"""The steps of `cluster_documents(by=...)`."""

from pathlib import Path

import numpy as np

from infoclust._utils.arrays import UNASSIGNED, sample_rows
from infoclust._utils.types import Floats, Ints
from infoclust._utils.validation import noting_warnings, warn_caller
from infoclust.documents.building import build_result
from infoclust.documents.cluster_count import Suggestion, choose_n_clusters
from infoclust.documents.predictor import Fit
from infoclust.documents.preparation import Prepared
from infoclust.documents.questions import QUESTION_MODEL, clustering, student
from infoclust.documents.questions.clustering import fit_answers
from infoclust.documents.questions.doubts import warn_if_unanswered
from infoclust.documents.questions.embedder import AnswerEmbedder, is_read_in_part
from infoclust.documents.result import DocumentClusters
from infoclust.text.corpus import Corpus
from infoclust.text.embedders import choose_embedder, embed

EXACT_UP_TO = 5000  # distinct documents; beyond that a student helps


def cluster_by_question(
    prepared: Prepared,
    n_clusters: int | str,
    question: str,
    answers: list[str] | None,
    model: str | Path | None,
    cache_dir: str | Path | None,
) -> DocumentClusters:
    """Do the work of `cluster_documents(by=question)`, once its arguments are checked."""
    model = QUESTION_MODEL if model is None else model
    embedder = AnswerEmbedder(question, answers, model=model, cache_dir=cache_dir)
    with noting_warnings() as warnings:
        fit, suggestion, remarks = _fit(prepared.corpus, embedder, n_clusters)
    embedder.cache_dir = None  # a saved result writes nowhere
    return build_result(
        prepared, fit, "question", warnings=warnings, suggestion=suggestion, remarks=remarks
    )


def _fit(
    corpus: Corpus, embedder: AnswerEmbedder, n_clusters: int | str
) -> tuple[Fit, Suggestion | None, list[str]]:
    """Make the answers the embeddings of `corpus`, cluster them, and remark on how that went."""
    n, suggestion = len(corpus.texts), None
    size = n if n <= EXACT_UP_TO else clustering.SAMPLE
    sample = corpus.rows(rows := sample_rows(n, size, np.random.default_rng(corpus.seed)))
    corpus.vectorizer.embedder = embedder
    sample.embeddings = embedder.fit_transform(sample.texts)
    warn_if_unanswered(embedder, sample.texts, sample.embeddings)
    if embedder.answers is not None:
        n_clusters = len(embedder.answers)
    elif isinstance(n_clusters, str):
        suggestion = choose_n_clusters(sample, "answers")
        n_clusters = suggestion.n_clusters
    fit = fit_answers(sample, n_clusters)
    notes = [f"Clustered by the question: {embedder.question}"]
    if sample is not corpus:
        fit, n_asked = _extended(fit, corpus, rows, sample.embeddings)
        notes.append(
            f"The language model answered for {n_asked:,} of the {n:,} distinct documents. A "
            "linear classifier, trained on those answers, labelled the rest."
        )
    if n_long := sum(map(is_read_in_part, corpus.texts)):
        notes.append(f"Long documents were read by their opening and closing only: {n_long:,}.")
    if unused := [a for t, a in enumerate(embedder.answers or []) if t not in fit.labels]:
        warn_caller(f"These answers suit no document, and have no cluster: {', '.join(unused)}.")
    return fit, suggestion, notes


def _extended(fit: Fit, corpus: Corpus, rows: Ints, known: Floats) -> tuple[Fit, int]:
    """Extend to `corpus` the fit of its `rows`. Also return how many texts the model read."""
    model, n = fit.model, len(corpus.texts)
    labels, confidence = np.full(n, UNASSIGNED), np.zeros(n)
    vectors = np.zeros((n, known.shape[1]), np.float32)
    labels[rows], confidence[rows], vectors[rows] = fit.labels, fit.confidence, known

    def ask(some: Ints) -> Ints:
        vectors[some] = model.embedder.transform([corpus.texts[row] for row in some])
        found, confidence[some] = model.read(vectors[some])
        return np.asarray(found)

    sentences = embed(choose_embedder(None, corpus.texts), corpus.texts, model.embedder.cache_dir)
    inputs = student.student_inputs(corpus.texts, sentences)
    labels, student_confidence, is_asked = student.label_the_rest(inputs, labels, ask)
    if not is_asked.all():
        student.guess_vectors(vectors, sentences, labels, is_asked)
    corpus.embeddings = vectors
    confidence = np.where(is_asked, confidence, student_confidence)
    return Fit(model, labels, confidence, fit.names), int(is_asked.sum())
