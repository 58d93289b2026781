"""Rules in the table's own units and words that follow given clusters, from a small tree."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.stats import entropy, rankdata
from sklearn.tree import DecisionTreeClassifier

from infoclust._utils.types import Bools, Floats, Ints
from infoclust.tables.categories import Categories
from infoclust.tables.cells import Form, in_a_sentence
from infoclust.tables.scaling import indicators
from infoclust.tables.times import Dates

_LEAVES_PER_CLUSTER = 3
_SMALLEST_GAIN = 0.01  # the share of the clusters' entropy that a question must remove


@dataclass(frozen=True)
class Condition:
    """What a rule asks of one column: a value in (low, high], and none of the `excluded` levels."""

    low: float = -np.inf
    high: float = np.inf
    excluded: frozenset[int] = frozenset()

    def words(self, name: str, form: Form, values: Floats) -> str:
        """Word the condition, given the `values` that meet it, of which some may be missing."""
        name, is_missing = in_a_sentence(name), np.isnan(values)
        if is_missing.all():
            return f"{name} is missing"
        text = f"{name} is not missing"
        if isinstance(form, Categories):
            levels = sorted(set(values[~is_missing]))
            if self.excluded and (len(levels) > len(self.excluded) or len(form.levels) in levels):
                listed = " nor ".join(map(form.show, sorted(self.excluded)))
                text = f"{name} is {'neither' if len(self.excluded) > 1 else 'not'} {listed}"
            elif self.excluded or (len(levels) == 1 and levels[0] < len(form.levels)):
                text = f"{name} is {' or '.join(map(form.show, levels))}"
        elif self.low > -np.inf and self.high < np.inf:
            text = f"{form.show(self.low)} < {name} <= {form.show(self.high)}"
        elif self.low > -np.inf:
            text = f"{name} {'is after' if isinstance(form, Dates) else '>'} {form.show(self.low)}"
        elif self.high < np.inf:
            text = (
                f"{name} {'is up to' if isinstance(form, Dates) else '<='} {form.show(self.high)}"
            )
        return f"({text} or missing)" if is_missing.any() else text


@dataclass(frozen=True)
class Leaf:
    """The rows that meet some conditions, and the cluster that most of them are in."""

    conditions: dict[str, Condition]
    rows: Ints
    cluster: int


def find_rules(
    forms: dict[str, Form], values: dict[str, Floats], labels: Ints, sample: Ints
) -> pd.DataFrame:
    """Return rules of which every row meets one. They are fitted on `sample`, and counted on all.

    >>> from infoclust.tables.numbers import Numbers
    >>> age, labels = np.array([30, 54, 55, 70, np.nan]), np.array([1, 1, 0, 0, 0])
    >>> find_rules({"age": Numbers()}, {"age": age}, labels, np.arange(5))["rule"].tolist()
    ['(age > 54 or missing)', 'age <= 54']
    """
    sizes, table = np.bincount(labels), []
    for leaf in _Tree(forms, values, labels, sample).leaves(0, np.arange(len(labels)), {}):
        parts = [c.words(n, forms[n], values[n][leaf.rows]) for n, c in leaf.conditions.items()]
        n_right = np.sum(labels[leaf.rows] == leaf.cluster)
        shares = n_right / len(leaf.rows), n_right / sizes[leaf.cluster]
        table.append((leaf.cluster, " and ".join(parts) or "always", len(leaf.rows), *shares))
    rules = pd.DataFrame(table, columns=["cluster", "rule", "rows", "precision", "coverage"])
    return rules.sort_values(["cluster", "coverage"], ascending=[True, False], ignore_index=True)


class _Tree:
    """scikit-learn's tree on ranks and indicators, with its questions put in the columns' terms."""

    def __init__(
        self, forms: dict[str, Form], values: dict[str, Floats], labels: Ints, sample: Ints
    ) -> None:
        self.forms, self.values, self.labels, self.sample = forms, values, labels, sample
        blocks = {  # ranks, because the tree would round the values themselves to float32
            name: indicators(values[name][sample, None], len(form.levels))
            if isinstance(form, Categories)
            else rankdata(values[name][sample, None], axis=0, nan_policy="omit")
            for name, form in forms.items()
        }
        self.features = [
            (n, level) for n, block in blocks.items() for level in range(block.shape[1])
        ]
        self.matrix = np.hstack(list(blocks.values()), dtype=np.float32)
        sizes = np.bincount(labels)
        model = DecisionTreeClassifier(
            criterion="entropy",
            max_leaf_nodes=_LEAVES_PER_CLUSTER * len(sizes),
            min_impurity_decrease=_SMALLEST_GAIN * entropy(sizes, base=2) / max(1, len(sizes) / 4),
            random_state=0,
        )
        self.tree = model.fit(self.matrix, labels[sample]).tree_

    def leaves(self, node: int, rows: Ints, conditions: dict[str, Condition]) -> list[Leaf]:
        """Return the leaves under a node, without the questions whose answers change nothing."""
        whole = [Leaf(conditions, rows, int(np.bincount(self.labels[rows]).argmax()))]
        if (left := self.tree.children_left[node]) < 0:
            return whole
        name = self.features[self.tree.feature[node]][0]
        goes_left, below, above = self._ask(node, rows, conditions.get(name, Condition()))
        found = [
            *self.leaves(left, rows[goes_left], conditions | {name: below}),
            *self.leaves(
                self.tree.children_right[node], rows[~goes_left], conditions | {name: above}
            ),
        ]
        return found if len({leaf.cluster for leaf in found}) > 1 else whole

    def _ask(self, node: int, rows: Ints, so_far: Condition) -> tuple[Bools, Condition, Condition]:
        """Return which rows go left, and the conditions on the left and on the right."""
        feature, threshold = self.tree.feature[node], self.tree.threshold[node]
        name, level = self.features[feature]
        form, values = self.forms[name], self.values[name][rows]
        if np.isinf(threshold):  # the question is only whether there is a value
            return ~np.isnan(values), so_far, so_far
        if isinstance(form, Categories):
            goes_left, above = values != level, so_far
            below = replace(so_far, excluded=so_far.excluded | {level})
        else:
            is_here = np.isin(self.sample, rows)
            ranks, seen = self.matrix[is_here, feature], self.values[name][self.sample[is_here]]
            cut = form.threshold(seen[ranks <= threshold].max(), seen[ranks > threshold].min())
            goes_left, below, above = (
                values <= cut,
                replace(so_far, high=cut),
                replace(so_far, low=cut),
            )
        goes_left[np.isnan(values)] = self.tree.missing_go_to_left[node]
        return goes_left, below, above
