"""Suggest a number of clusters without labels."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from infoclust._utils.arrays import sample_rows
from infoclust._utils.threads import keeping_settings, one_blas_thread
from infoclust._utils.types import Seed, Sparse
from infoclust._utils.validation import check_choice, check_positive_int, warn_caller
from infoclust.documents import EMBEDDING_METHODS, METHODS
from infoclust.documents.count_scores import by_answers, by_neighbors, by_words
from infoclust.documents.preparation import Prepared
from infoclust.text.corpus import Corpus
from infoclust.text.embedders import EmbedderChoice
from infoclust.text.language import StopWords

CANDIDATES = (*range(2, 9), 10, 12, 14, 17, 20, 24, 29, 35, 42, 50, 60, 72, 86, 105, 125, 150, 180)
CANDIDATES += (220, 260, 320, 400, 500)
_SAMPLE, _SHUFFLED_SAMPLE, _SMALLEST_MEAN_SIZE = 4000, 600, 4
_LEVELS, _LEVELS_APART, _GOOD_LEVEL = 3, 2.5, 0.6  # how many, by what factor, and how good
_LEAST_LEAD, _LEAST_LEAD_BY_WORDS = 0.15, 0.04  # over the score of shuffled documents
_MOST_ANSWERS = 24  # the most clusters that are suggested for a question

type Evidence = Literal["words", "embeddings", "answers"]


@dataclass(frozen=True, eq=False)
class Suggestion:
    """The result of `suggest_n_clusters`. Printing it shows a bar chart of the scores.

    Attributes
    ----------
    n_clusters : int
        The candidate with the highest score.
    levels : list of int
        Up to three well-scoring numbers of clusters that lie far apart, from coarse to fine.
    agreement : Series
        The score of each candidate.
    by_chance : float
        The score at `n_clusters` after the documents' features were shuffled, as a baseline.
    measures : DataFrame or None
        The components of each candidate's score. It is None in results of the first release.
    """

    n_clusters: int
    levels: list[int]
    agreement: pd.Series
    by_chance: float
    measures: pd.DataFrame | None = None

    @property
    def other_levels(self) -> list[int]:
        """The numbers in `levels` other than `n_clusters`."""
        return [k for k in self.levels if k != self.n_clusters]

    def __repr__(self) -> str:
        marks = dict.fromkeys(self.levels, " also good") | {self.n_clusters: " <"}
        lines = [
            f"{k:4} {value:z5.2f} {'#' * round(40 * value)}{marks.get(k, '')}"
            for k, value in self.agreement.items()
        ]
        return "\n".join([self._caption, *lines, self._footnote.format(self.by_chance)])

    _caption = "Clusters, and how clearly the documents part into that many:"
    _footnote = "Shuffled documents reach {:z.2f}."


@keeping_settings()
def suggest_n_clusters(
    texts: Iterable[str | None],
    candidates: Iterable[int] | None = None,
    random_state: Seed = 0,
    *,
    method: str = "best",
    embedder: EmbedderChoice = None,
    embeddings: ArrayLike | None = None,
    stop_words: StopWords = "auto",
) -> Suggestion:
    """Estimate the number of clusters in a set of documents, without labels.

    Each candidate is tried on a sample of at most 4,000 distinct documents, and gets the score::

        modularity * sqrt(stability * silhouette)

    Modularity is high if nearest neighbours share a cluster more often than by chance. Stability is
    the adjusted Rand index with the clusters found from random halves of the documents. The
    silhouette is high if documents lie much nearer to their own cluster than to the next. Several
    peaks suggest topics with subtopics.

    Parameters
    ----------
    texts : iterable of str
        The documents. None and NaN count as blank.
    candidates : iterable of int, default=None
        The numbers of clusters to try. None tries a grid from 2 to 500, as far as the average
        cluster keeps four documents.
    random_state : int, Generator, RandomState or None, default=0
        The seed.
    method : {"best", "fast", "consensus", "kl", "generative", "gemini"}, default="best"
        The method of `cluster_documents` for which the number is meant. "best" and "gemini" use the
        score above. The others load no model, and score how often two random halves of a document's
        words point to the same cluster.
    embedder : str, Path or object, default=None
        The sentence model, as in `cluster_documents`.
    embeddings : array-like of shape (n_documents, n_dimensions), default=None
        Your own embeddings, as in `cluster_documents`.
    stop_words : {"auto", "english"}, list of str or None, default="auto"
        The words to ignore. "auto" detects the languages of the texts and takes their stop words,
        "english" takes those of English, and None ignores no word.

    Returns
    -------
    Suggestion
        The best candidate as `n_clusters`, other good ones as `levels`, and all the scores.

    Warns
    -----
    UserWarning
        If shuffled documents score nearly as well, so that the estimate means little.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> topics = ["cat dog fur paw pet vet", "bank loan debt cash fee tax", "rain sun fog ice wind"]
    >>> texts = [" ".join(rng.choice(words.split(), 12)) for words in topics * 30]
    >>> suggest_n_clusters(texts, method="fast").n_clusters
    3
    """
    check_choice("method", method, METHODS)
    corpus = Prepared.of(texts, method, random_state, embedder, embeddings, stop_words).corpus
    if method in EMBEDDING_METHODS:
        corpus = _sample(corpus)
        corpus.use_embedder(embedder)
    return choose_n_clusters(corpus, evidence_of(method), candidates)


def check_n_clusters(n_clusters: object) -> None:
    """Refuse anything but "auto" or a whole number from 1 up."""
    if isinstance(n_clusters, str):
        check_choice("n_clusters, if it is a string,", n_clusters, ["auto"])
    else:
        check_positive_int(n_clusters=n_clusters)


def evidence_of(method: str) -> Evidence:
    """Return what the number of clusters is judged by, for one of `METHODS`."""
    return "embeddings" if method in EMBEDDING_METHODS else "words"


@one_blas_thread()
def choose_n_clusters(
    corpus: Corpus, evidence: Evidence, candidates: Iterable[int] | None = None
) -> Suggestion:
    """Do the work of `suggest_n_clusters`, on texts that are already counted and embedded."""
    corpus = _sample(corpus)
    corpus = corpus.with_words() if evidence == "words" else corpus
    n, rng = len(corpus.texts), np.random.default_rng(corpus.seed)
    if n < 3:
        raise ValueError(
            f"{n} distinct, readable documents are too few to choose n_clusters: give a number."
        )
    if candidates is None:
        most = min(n / _SMALLEST_MEAN_SIZE, _MOST_ANSWERS if evidence == "answers" else n)
        candidates = [k for k in CANDIDATES if k <= max(2, most)]
    for k in (candidates := list(candidates)):
        check_positive_int(candidate=k)
    if not candidates or min(candidates) < 2 or max(candidates) >= n:
        raise ValueError(
            f"Each candidate must be at least 2, and below the {n} distinct, readable documents; "
            f"got {candidates}."
        )

    if evidence == "answers":
        measure, least_lead = partial(by_answers, corpus.embeddings), _LEAST_LEAD
        measure_chance = partial(by_answers, rng.permuted(corpus.embeddings, axis=0))
    elif evidence == "embeddings":
        blocks, least_lead = [corpus.embeddings, corpus.lsa], _LEAST_LEAD
        few = max(_SHUFFLED_SAMPLE, max(candidates) + 1)
        measure = partial(by_neighbors, blocks)
        measure_chance = partial(
            by_neighbors, [rng.permuted(rows, axis=0)[:few] for rows in blocks]
        )
    else:
        measure, least_lead = partial(by_words, corpus.counts), _LEAST_LEAD_BY_WORDS
        measure_chance = partial(by_words, _shuffled(corpus.counts, rng))
    measures = measure(sorted(set(candidates)), corpus.seed).rename_axis("clusters")
    scores = measures.pop("score")
    levels = _levels(scores)
    by_chance = float(measure_chance(levels[:1], corpus.seed)["score"].item())
    if scores.max() < by_chance + least_lead:
        warn_caller(
            "Shuffled documents cluster nearly as well, so the number of clusters is a guess."
        )
    return Suggestion(levels[0], sorted(levels), scores, by_chance, measures)


def _shuffled(counts: Sparse, rng: np.random.Generator) -> Sparse:
    """Return documents of the same lengths, with the same words dealt out at random."""
    entries = counts.tocoo()
    rows, words = (np.repeat(indices, entries.data.astype(int)) for indices in entries.coords)
    return sparse.csr_array((np.ones(len(words)), (rows, rng.permutation(words))), counts.shape)


def _sample(corpus: Corpus) -> Corpus:
    """Return a bounded sample. Its LSA is its own, and is not kept for the whole corpus."""
    rows = sample_rows(len(corpus.texts), _SAMPLE, np.random.default_rng(corpus.seed))
    if (sample := corpus.rows(rows)) is not corpus:
        sample.vectorizer = replace(corpus.vectorizer)
    return sample


def _levels(scores: pd.Series) -> list[int]:
    """Return the best candidate, then other good ones that are far from those before."""
    levels: list[int] = []
    for k, score in scores.sort_values(ascending=False, kind="stable").items():
        is_apart = all(max(k / level, level / k) >= _LEVELS_APART for level in levels)
        if is_apart and score >= _GOOD_LEVEL * scores.max():
            levels.append(int(k))
    return levels[:_LEVELS]
