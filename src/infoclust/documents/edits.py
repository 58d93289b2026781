"""Merge, split, rename and cut. Each returns a new result, numbered from the largest cluster."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain, zip_longest
from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np

from infoclust._utils.arrays import UNASSIGNED, UNASSIGNED_NAME, by_size, positions, rename
from infoclust._utils.types import Ints
from infoclust._utils.validation import check_positive_int, noting_warnings
from infoclust.documents.fitting import fit_method
from infoclust.documents.predictor import Predictor, Split
from infoclust.documents.preparation import Prepared
from infoclust.documents.profiles import TYPICAL, Profiles, typical_documents
from infoclust.documents.space import Space
from infoclust.documents.tree import cut_groups, upper_part

if TYPE_CHECKING:
    from infoclust.documents.result import DocumentClusters as Result

type Cluster = int | str  # a number or a name
_NAMES_JOINED = 3


def merged(result: "Result", clusters: Iterable[Cluster] | Iterable[Iterable[Cluster]]) -> "Result":
    """Do the work of `DocumentClusters.merge`."""
    items = list(clusters) if _is_group(clusters) else []
    groups = items if items and all(map(_is_group, items)) else [items]
    nodes, seen = np.arange(len(result.names)), set[int]()
    for group in groups:
        numbers = {_number(result, cluster) for cluster in group}  # type: ignore[union-attr]
        if len(numbers) < 2:
            raise ValueError(
                f"merge takes a list of two or more different clusters, such as [0, 3], or a list "
                f"of such lists; got {items or clusters!r}."
            )
        if twice := seen & numbers:
            raise ValueError(f"Cluster {min(twice)} is in two of the groups to merge.")
        nodes[list(numbers)], seen = min(numbers), seen | numbers
    joined, _ = _regrouped(result, nodes)
    return replace(joined, tree=joined._profiles.tree())


def cut(result: "Result", n_clusters: int) -> "Result":
    """Do the work of `DocumentClusters.cut`."""
    check_positive_int(n_clusters=n_clusters)
    if n_clusters > len(result.names):
        raise ValueError(
            f"Cannot cut {len(result.names)} clusters into {n_clusters}: a cut only merges. "
            f"Use split, or call cluster_documents with n_clusters={n_clusters}."
        )
    joined, tops = _regrouped(result, cut_groups(result.tree, n_clusters))
    return replace(joined, tree=upper_part(result.tree, tops))


def renamed(result: "Result", new_names: Mapping[Cluster, str]) -> "Result":
    """Do the work of `DocumentClusters.rename`."""
    if not hasattr(new_names, "items"):
        raise ValueError(f"rename takes a dict, such as {{0: 'Refunds'}}; got {new_names!r}.")
    names, titles = list(result.names), _titles(result)
    for cluster, name in new_names.items():
        if not isinstance(name, str) or name.strip() in ("", UNASSIGNED_NAME):
            raise ValueError(f"A name must be text, not blank or 'unassigned'; got {name!r}.")
        t = _number(result, cluster)
        names[t] = titles[t] = str(name)
    if repeated := [name for name in dict(new_names).values() if names.count(name) > 1]:
        raise ValueError(f"Two clusters would be named {repeated[0]!r}. To join them, use merge.")
    return replace(result, names=names, _titles=titles)


def split(
    result: "Result", documents: Prepared, space: Space, cluster: Cluster, n_parts: int
) -> "Result":
    """Do the work of `DocumentClusters.split`. The largest part takes the cluster's place."""
    t, k, corpus = _number(result, cluster), len(result.names), documents.corpus
    if not isinstance(n_parts, Integral) or n_parts < 2:
        raise ValueError(f"n_parts must be a whole number of at least 2, got {n_parts!r}.")
    members = corpus.rows(np.flatnonzero(result.labels[corpus.first_indices] == t))
    members = members.read_by(replace(corpus.vectorizer, tfidf=None, lsa_axes=None))  # its own LSA
    if (n := len((members if space.uses_embeddings else members.with_words()).texts)) < n_parts:
        raise ValueError(f"Cluster {t} has {n} distinct documents, too few for {n_parts} parts.")
    with noting_warnings() as warnings:
        fit = fit_method(space.method, members, n_parts)
    parts, found, part_confidence = Predictor.of(members, fit)
    if found.max() == 0:
        raise ValueError(f"The documents of cluster {t} are too much alike to be split.")

    part_labels = np.r_[t, k : k + found.max()]
    is_moved = members.inverse_indices != UNASSIGNED
    labels = np.where(is_moved, members.expand(part_labels[found]), result.labels)
    order = by_size(labels)
    numbers, parents = positions(order, len(order)), np.where(order < k, order, t)
    labels = rename(labels, numbers)
    profiles = Profiles.of(corpus, labels[corpus.first_indices], space.uses_embeddings)
    kept = {new: result.names[old] for new, old in enumerate(parents) if old != t}
    own = {int(numbers[part_labels[part]]): name for part, name in parts.cluster_names(fit).items()}
    names, titles = profiles.names(kept | own), _titles(result)
    if titles[t]:
        own = {new: f"{titles[t]}: {names[new]}" for new in numbers[part_labels]}
        names = profiles.names(kept | own)
    step = Split(t, parts.renumbered(part_labels), numbers)
    return replace(
        result,
        labels=labels,
        confidence=np.minimum(result.confidence, members.expand(part_confidence, 1)),
        names=names,
        top_words=profiles.top_words(),
        typical_documents=typical_documents(documents, labels[corpus.first_indices]),
        tree=profiles.tree(),
        suggestion=None,
        given_labels=result.given_labels and [result.given_labels[old] for old in parents],
        _titles=[titles[old] for old in parents],
        _warnings=(
            *result._warnings,
            *(f"In splitting “{result.names[t]}”: {w}" for w in warnings),
        ),
        _profiles=profiles,
        _predictor=replace(result._predictor, splits=(*result._predictor.splits, step)),
    )


def _regrouped(result: "Result", nodes: Ints) -> tuple["Result", Ints]:
    """Merge the clusters that share a node. Return that, with the old tree, and the nodes."""
    tops = by_size(rename(result.labels, nodes))
    groups = positions(tops, nodes.max() + 1)[nodes]
    members = [np.flatnonzero(groups == group) for group in range(len(tops))]
    old, profiles = _titles(result), result._profiles.merged(groups)
    titles = [
        _joined([old[t] or result.names[t] for t in own]) if any(old[t] for t in own) else ""
        for own in members
    ]
    kept = {group: result.names[own[0]] for group, own in enumerate(members) if len(own) == 1}
    joined = {group: title for group, title in enumerate(titles) if title and group not in kept}

    def pooled(lists: list[list[str]]) -> list[list[str]]:
        """Take from each member of a group in turn."""
        in_turn = (chain(*zip_longest(*(lists[t] for t in own))) for own in members)
        return [[item for item in dict.fromkeys(some) if item is not None] for some in in_turn]

    return replace(
        result,
        labels=rename(result.labels, groups),
        names=profiles.names(kept | joined),
        top_words=profiles.top_words(),
        typical_documents=[texts[:TYPICAL] for texts in pooled(result.typical_documents)],
        suggestion=None,
        given_labels=result.given_labels and pooled(result.given_labels),
        _titles=titles,
        _profiles=profiles,
        _predictor=result._predictor.renumbered(groups),
    ), tops


def _titles(result: "Result") -> list[str]:
    return list(result._titles or [""] * len(result.names))


def _joined(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    rest = [f"{len(names) - _NAMES_JOINED} more"] if len(names) > _NAMES_JOINED else []
    return " + ".join(names[:_NAMES_JOINED] + rest)


def _is_group(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _number(result: "Result", cluster: object) -> int:
    """Return the number of the cluster that the user means."""
    if isinstance(cluster, str) and cluster in result.names:
        return result.names.index(cluster)
    is_number = isinstance(cluster, int | np.integer) and not isinstance(cluster, bool)
    if is_number and cluster in (numbers := range(len(result.names))):
        return numbers.index(cluster)  # type: ignore[arg-type]
    raise ValueError(
        f"There is no cluster {cluster!r}. Give a number from 0 to {len(result.names) - 1}, or one "
        "of the result's names."
    )
