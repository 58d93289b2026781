"""Describe each cluster by its top words, a name, typical documents and its place in a tree."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import regex
from scipy import sparse
from sklearn.preprocessing import normalize

from infoclust._utils.arrays import UNASSIGNED_NAME, sample_rows
from infoclust._utils.types import Floats, Ints, Sparse, Strings
from infoclust.documents.preparation import Prepared
from infoclust.documents.tree import merge_tree, nearby_documents
from infoclust.kl.information import cluster_joint, distinctive_columns
from infoclust.text.corpus import Corpus
from infoclust.text.phrases import Phrase, phrases, spell

TOP_WORDS, TYPICAL = 10, 3
_CANDIDATES = 30  # top words from which a name is built
_NAME_WORDS = 3  # a name stops growing once it has so many
_TEXTS_READ, _CHARACTERS_READ, _PHRASES_KEPT = 80, 400, 400  # for the phrases of one cluster
_LEAST_SHARE = 0.25  # of the texts that hold a word, for a longer phrase to stand in for it
_WEAK = regex.compile(r"\d+|\p{Han}|\p{Hiragana}+")  # numbers, and what is seldom a whole word


@dataclass(frozen=True)
class Profiles:
    """The words of each cluster, in a form that adds up when clusters are merged.

    `table` is (clusters, words), the sum of the documents' word shares. `phrases` holds, for each
    cluster, about how many of its documents have each of its commonest words and phrases. `sizes`
    counts its distinct texts. With embeddings, `nearby` is that count, spread over the documents
    that lie near the cluster.
    """

    words: Strings
    table: Sparse
    phrases: list[dict[Phrase, float]]
    sizes: Floats | None = None  # None in the results of earlier releases
    nearby: Floats | None = None

    @classmethod
    def of(cls, corpus: Corpus, labels: Ints, uses_embeddings: bool) -> "Profiles":
        """Describe the clusters of `corpus`, given a label for each of its distinct texts."""
        k, rng = int(labels.max()) + 1, np.random.default_rng(0)
        table = cluster_joint(normalize(corpus.counts, "l1"), labels, k)
        stop_words, counted = corpus.vectorizer.counter.stop_words_, []
        for members in (np.flatnonzero(labels == t) for t in range(k)):
            rows = members[sample_rows(len(members), _TEXTS_READ, rng)]
            texts = (_opening(corpus.texts[row]) for row in rows)
            counts = Counter(p for text in texts for p in dict.fromkeys(phrases(text, stop_words)))
            scale = len(members) / len(rows)
            counted.append({p: scale * n for p, n in counts.most_common(_PHRASES_KEPT) if n > 1})
        sizes = np.bincount(labels).astype(float)
        nearby = (
            sizes[:, None] * nearby_documents(corpus.embeddings, labels)
            if uses_embeddings
            else None
        )
        return cls(corpus.words, sparse.csr_array(table), counted, sizes, nearby)

    def merged(self, groups: Ints) -> "Profiles":
        """Return the profiles after each cluster t has joined the cluster groups[t]."""
        counted: list[Counter[Phrase]] = [Counter() for _ in range(groups.max() + 1)]
        for group, own in zip(groups, self.phrases, strict=True):
            counted[group].update(own)
        table = sparse.csr_array(cluster_joint(self.table, groups, len(counted)))
        sizes = None if self.sizes is None else np.bincount(groups, self.sizes).astype(float)
        nearby = None if self.nearby is None else cluster_joint(self.nearby, groups, len(counted))
        return Profiles(self.words, table, list(map(dict, counted)), sizes, nearby)

    def tree(self) -> Floats:
        """Return the order in which the clusters merge, as a SciPy linkage matrix."""
        table = self.table.toarray() if self.nearby is None else self.nearby
        return merge_tree(table, table.sum(1) + 1e-9 if self.sizes is None else self.sizes)

    def top_words(self) -> list[list[str]]:
        """Return the words that are frequent in each cluster and less frequent outside it."""
        tops = distinctive_columns(self.table.toarray(), TOP_WORDS)
        return [self.words[columns].tolist() for columns in tops]

    def names(self, fixed: dict[int, str] | None = None) -> list[str]:
        """Return a different name for each cluster. The clusters in `fixed` keep theirs.

        If two of those are the same, the later one gains its number.
        """
        names: dict[int, str] = {}
        for t, name in (fixed or {}).items():
            names[t] = _unused(name, t, names.values())
        taken = {frozenset(name.split(", ")) for name in names.values()}
        vocabulary, totals = set(self.words), self.table.sum(0)
        for t in (t for t in range(len(self.phrases)) if t not in names):
            ranked = self.words[_distinctive(self.table[[t]].toarray()[0], totals)].tolist()
            parts, size = list[str](), 0
            for phrase in _name_phrases(ranked, self.phrases[t], vocabulary):
                if size >= _NAME_WORDS and frozenset(parts) not in taken:
                    break
                parts.append(spell(phrase))
                size += len(phrase)
            parts = parts or ["no words"]
            name = ", ".join(parts) + (f" ({t})" if frozenset(parts) in taken else "")
            names[t] = _unused(name, t, names.values())
            taken.add(frozenset(parts))
        return [names[t] for t in range(len(names))]


def typical_documents(prepared: Prepared, labels: Ints) -> list[list[str]]:
    """Return for each cluster the texts, as they came, whose TF-IDF is nearest its mean."""
    corpus, typical = prepared.corpus, []
    for t, center in enumerate(cluster_joint(corpus.tfidf, labels, int(labels.max()) + 1)):
        (members,) = np.nonzero(labels == t)
        nearest = members[np.argsort(-(corpus.tfidf[members] @ center), kind="stable")]
        typical.append([prepared.texts[i] for i in corpus.first_indices[nearest[:TYPICAL]]])
    return typical


def _unused(name: str, cluster: int, taken: Collection[str]) -> str:
    while name in taken or name == UNASSIGNED_NAME:
        name += f" ({cluster})"
    return name


def _distinctive(own: Floats, totals: Floats) -> Ints:
    """Rank a cluster's words for its name. Being rare elsewhere counts more than for top words."""
    (columns,) = np.nonzero(own)
    inside, outside = own[columns] / own.sum(), totals[columns] / totals.sum()
    scores = inside * np.log(inside / outside).clip(0) ** 2
    return columns[np.lexsort((-inside, -scores.round(12)))[:_CANDIDATES]]


def _name_phrases(
    ranked: list[str], counts: dict[Phrase, float], vocabulary: set[str]
) -> list[Phrase]:
    """Extend each ranked word to a phrase in which it often occurs. No word is used twice."""
    found, used, dull = list[Phrase](), set[str](), vocabulary.difference(ranked)
    for word in [word for word in ranked if not _WEAK.fullmatch(word)] or ranked:
        least = _LEAST_SHARE * counts.get((word,), np.inf)
        options = [(word,), *(p for p, count in counts.items() if word in p and count >= least)]
        if options := [p for p in options if used.isdisjoint(map(_stem, p)) and dull.isdisjoint(p)]:
            found.append(max(options, key=lambda p: (len(p), counts.get(p, 0))))
            used.update(map(_stem, found[-1]))
    return found


def _stem(word: str) -> str:
    """Return what the forms of a word mostly share, in any language."""
    return word.removesuffix("s")[:5]


def _opening(text: str) -> str:
    return text if len(text) <= _CHARACTERS_READ else text[:_CHARACTERS_READ].rsplit(" ", 1)[0]
