"""How the clusters of a table differ: the columns that matter, names, and typical values."""

from collections import Counter

import numpy as np
import pandas as pd

from infoclust._utils.types import Floats, Ints
from infoclust.tables.categories import Categories
from infoclust.tables.cells import Form, in_a_sentence
from infoclust.tables.times import Dates

_TRAITS = 2  # in a name, unless more are needed to tell it from another
_FAINT = 0.25  # standard deviations from the mean, below which a cluster is not "high" or "low"


def cluster_means(rows: Floats, labels: Ints) -> Floats:
    """Return the (clusters, features) means."""
    return np.asarray(pd.DataFrame(rows, copy=False).groupby(labels).mean(), dtype=float)


def importance(blocks: dict[str, Floats], labels: Ints) -> pd.Series:
    """Return the share of each column's variance that lies between the clusters, largest first."""
    shares, weights = {}, np.bincount(labels) / len(labels)
    for name, block in blocks.items():
        between = weights @ np.square(cluster_means(block, labels) - block.mean(0)).sum(1)
        shares[name] = between / (block.var(0).sum() or 1)
    return pd.Series(shares, name="importance").sort_values(ascending=False, kind="stable")


def cluster_names(forms: dict[str, Form], blocks: dict[str, Floats], labels: Ints) -> list[str]:
    """Name each cluster after the columns in which it is furthest from the whole table."""
    gaps = {name: cluster_means(block, labels) - block.mean(0) for name, block in blocks.items()}
    traits = []
    for cluster in range(labels.max() + 1):
        sizes = {name: float(np.linalg.norm(gap[cluster])) for name, gap in gaps.items()}
        order = [n for n in sorted(sizes, key=lambda n: -sizes[n]) if sizes[n] >= _FAINT]
        traits.append(
            [_trait(in_a_sentence(n), forms[n], gaps[n][cluster]) for n in order] or ["average"]
        )
    names = [", ".join(found[:_TRAITS]) for found in traits]
    for n_traits in (_TRAITS + 1, _TRAITS + 2):
        uses = Counter(names)
        longer = (", ".join(found[:n_traits]) for found in traits)
        names = [new if uses[old] > 1 else old for old, new in zip(names, longer, strict=True)]
    return [f"{name} ({t})" if names.count(name) > 1 else name for t, name in enumerate(names)]


def typical_values(form: Form, values: Floats, labels: Ints) -> list[str]:
    """Return each cluster's median, or its commonest category and that category's share."""
    typical = []
    for _, column in pd.Series(values).groupby(labels):
        if isinstance(form, Categories):
            shares = column.value_counts(normalize=True, dropna=False)
            value, share = shares.index[0], f" ({shares.iloc[0]:.0%})"
        else:
            value, share = column.quantile(interpolation="lower"), ""
            value = float(f"{value:.7g}") if abs(value) < 1e5 else value
        typical.append(("missing" if np.isnan(value) else form.show(float(value))) + share)
    return typical


def _trait(name: str, form: Form, gap: Floats) -> str:
    if not isinstance(form, Categories):
        low, high = ("early", "late") if isinstance(form, Dates) else ("low", "high")
        return f"{high if gap[0] > 0 else low} {name}"
    level = int(gap.argmax() if gap.max() > -gap.min() / 2 else gap.argmin())
    return f"{name}: {'' if gap[level] > 0 else 'not '}{form.show(level)}"
