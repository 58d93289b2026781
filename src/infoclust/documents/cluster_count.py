"""Suggest a number of clusters without labels."""

import warnings
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_mutual_info_score

from infoclust._utils.arrays import sample_rows
from infoclust._utils.types import Seed
from infoclust._utils.validation import check_counts, check_texts, draw_seed
from infoclust.consensus.views import lsa_view
from infoclust.kl.clustering import KLClustering
from infoclust.text.corpus import Corpus

CANDIDATES = (*range(2, 11), 12, 15, 20, 25, 30, 40, 50)
_SAMPLE, _SMALLEST_MEAN_SIZE, _SHUFFLES = 3000, 8, 4
_TILT = 0.1  # a few clusters can agree by luck, and many cannot: of near equals, take the most
# What real words must gain over shuffled ones: a lead in agreement, and a factor in information.
_LEAST_LEAD, _LEAST_GAIN = 0.15, 1.05


@dataclass(frozen=True, eq=False)
class Suggestion:
    """The result of `suggest_n_clusters`.

    Attributes
    ----------
    n_clusters : the candidate k with the highest agreement * log(k) ** 0.1.
    agreement : a Series of each candidate's.
    by_chance : the highest agreement at `n_clusters` over four shuffles of all the words.
    """

    n_clusters: int
    agreement: pd.Series
    by_chance: float

    def __repr__(self) -> str:
        lines = [
            f"{k:4} {value:z5.2f} {'#' * round(40 * value)}{' <' * (k == self.n_clusters)}"
            for k, value in self.agreement.items()
        ]
        lines.append(f"On shuffled words they reach {self.by_chance:z.2f}.")
        return "\n".join(["Clusters, and how far two different methods agree on them:", *lines])


def suggest_n_clusters(
    texts: Iterable[str],
    candidates: Iterable[int] | None = None,
    random_state: Seed = 0,
    *,
    stop_words: str | Collection[str] | None = "english",
) -> Suggestion:
    """Find the number of clusters at which KL clustering and LSA with k-means agree best.

    With too few clusters the two merge different subjects, and with too many they split different
    ones. Agreement is their adjusted mutual information: 1 is the same partition, 0 is chance.
    Several peaks mean subjects within subjects. It reads a sample of 3,000 distinct texts.

    Parameters
    ----------
    candidates : the numbers to try; by default 2 to 50, while a cluster averages 8 texts or more.
    random_state, stop_words : as in `cluster_documents`.
    """
    distinct, seed = list(dict.fromkeys(check_texts(texts))), draw_seed(random_state)
    distinct = [text for text in distinct if text.strip()]
    rng = np.random.default_rng(seed)
    sample = [distinct[row] for row in sample_rows(len(distinct), _SAMPLE, rng)]
    corpus = Corpus.of_distinct(sample, seed, stop_words).readable_part()
    n = len(corpus.texts)
    if candidates is None:
        candidates = [k for k in CANDIDATES if k <= max(2, n / _SMALLEST_MEAN_SIZE)]
    for k in (candidates := list(candidates)):
        check_counts(candidate=k)
    if not candidates or min(candidates) < 2 or max(candidates) >= n:
        raise ValueError(
            f"Each candidate must be at least 2, and below the {n} distinct, readable documents; "
            f"got {candidates}."
        )

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        real = pd.DataFrame({k: _trial(corpus, k) for k in sorted(candidates)}).T
        agreement = real["agreement"]
        best = int((agreement * np.log(agreement.index) ** _TILT).idxmax())
        luck = pd.DataFrame(_trial(_shuffled(corpus, rng), best) for _ in range(_SHUFFLES)).max()
    by_chance = float(luck["agreement"])
    # Agreement on noise varies widely, so it can be high by luck. The information kept does not.
    is_empty = real["information"][best] < _LEAST_GAIN * luck["information"]
    if is_empty or agreement[best] < by_chance + _LEAST_LEAD:
        warnings.warn("Shuffled words cluster nearly as well, so this is a guess.", stacklevel=2)
    return Suggestion(best, agreement.rename_axis("clusters"), by_chance)


def _trial(corpus: Corpus, k: int) -> dict[str, float]:
    """Return how far the two methods agree on `k` clusters, and KL clustering's I(T;Y)."""
    by_words = KLClustering(k, n_init=3, random_state=corpus.seed).fit(corpus.counts)
    agreement = adjusted_mutual_info_score(by_words.labels_, lsa_view(corpus, k, n_init=3))
    return {"agreement": agreement, "information": by_words.information_}


def _shuffled(corpus: Corpus, rng: np.random.Generator) -> Corpus:
    """Return documents of the same lengths, with the same words dealt out at random."""
    counts, shuffled = corpus.counts.tocoo(), Corpus(corpus.texts, corpus.seed, {})
    rows, words = (np.repeat(places, counts.data.astype(int)) for places in counts.coords)
    words = rng.permutation(words)
    shuffled.counts = sparse.csr_array((np.ones(len(words)), (rows, words)), counts.shape)
    return shuffled
