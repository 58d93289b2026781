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
from infoclust._utils.validation import check_choice, check_counts, warn_caller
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
    """The result of `suggest_n_clusters`.

    Attributes
    ----------
    n_clusters : the candidate with the highest score.
    levels : up to three good numbers of clusters that lie far apart, from coarse to fine.
    agreement : a Series of each candidate's score.
    by_chance : the score at `n_clusters` after the documents' features were shuffled.
    measures : a DataFrame of what each candidate's score is made of.
    """

    n_clusters: int
    levels: list[int]
    agreement: pd.Series
    by_chance: float
    measures: pd.DataFrame | None = None

    @property
    def other_levels(self) -> list[int]:
        """The good numbers of clusters that were not chosen."""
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
    """Find the numbers of clusters at which a sample of 4,000 distinct texts parts most clearly.

    Each candidate is scored by modularity * sqrt(stability * silhouette). Modularity is high if
    neighbours share a cluster more often than by chance. Stability is high if random halves of the
    documents give the same clusters. The silhouette is high if documents lie far nearer their own
    cluster than the next. Several peaks mean subjects within subjects.

    Parameters
    ----------
    candidates : the numbers to try; by default 2 to 500, while a cluster averages four texts.
    method : "best" and "gemini" judge as above. The others load no model: they ask how far two
        halves of a document's words point to the same cluster.
    random_state, embedder, embeddings, stop_words : as in `cluster_documents`.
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
        check_counts(n_clusters=n_clusters)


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
        check_counts(candidate=k)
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
