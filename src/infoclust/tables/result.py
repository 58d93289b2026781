"""The result of `cluster_table`."""

import html
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from infoclust._utils.arrays import UNASSIGNED, UNASSIGNED_NAME, rename
from infoclust._utils.threads import keeping_settings
from infoclust._utils.types import Floats, Ints
from infoclust._utils.validation import warn_caller
from infoclust.tables.cells import Cells, Form, as_table, filled_rows
from infoclust.tables.scaling import Scaling

_SHOWN_COLUMNS, _SHOWN_RULES = 5, 3


class TableNotice(UserWarning):
    """A column of a table was left out, or something about it was guessed."""


@dataclass(frozen=True, eq=False, repr=False)
class TableClusters:
    """Clusters of the rows of a table, as `cluster_table` returns them.

    Attributes
    ----------
    labels : ndarray of shape (n_rows,)
        The cluster of each row. Clusters are numbered from the largest. The label is -1 for a row
        that has no value in any of the columns used.
    confidence : ndarray of shape (n_rows,)
        A score that is 1 at the centre of the row's cluster, and 0 if another centre is as near.
    names : list of str
        For each cluster, the ways in which it differs most from the whole table.
    importance : Series
        For each column used, the fraction of its variance that lies between the clusters, in
        descending order.
    rules : DataFrame
        The leaves of a decision tree that approximates the clusters. Every clustered row meets
        exactly one "rule", and "rows" counts those that do. "precision" is the fraction of them
        that are in the rule's "cluster", and "coverage" is the fraction of that cluster that meets
        the rule.
    typical : DataFrame
        For each cluster and column, the median or the most frequent category, as text.
    left_out : dict of str to str
        The reason for each column that was not used.
    notes : list of str
        The caveats of the run.
    model : estimator
        The fitted estimator. It takes scaled features, and has its own numbering of the clusters.

    Examples
    --------
    >>> from infoclust import cluster_table
    >>> result = cluster_table(pd.DataFrame({"age": [21, 25, 23, 64, 70]}), 2)
    >>> result.names, result.predict(pd.DataFrame({"age": [68]})).tolist()
    (['low age', 'high age'], [1])
    """

    labels: Ints
    confidence: Floats
    names: list[str]
    importance: pd.Series
    rules: pd.DataFrame
    typical: pd.DataFrame
    left_out: dict[str, str]
    notes: list[str]
    model: BaseEstimator
    _forms: dict[str, Form]
    _scaling: Scaling
    _clusters: Ints  # the cluster that each of the model's labels stands for

    @property
    def sizes(self) -> Ints:
        """The number of rows in each cluster."""
        return np.bincount(self.labels[self.labels != UNASSIGNED])

    @property
    def label_names(self) -> list[str]:
        """The name of each row's cluster; "unassigned" for the label -1."""
        return list(np.array([*self.names, UNASSIGNED_NAME], dtype=object)[self.labels])

    @property
    def fidelity(self) -> float:
        """The share of the clustered rows that the rules put in their own cluster."""
        return float(np.average(self.rules["precision"], weights=self.rules["rows"]))

    @keeping_settings()
    def predict(self, frame: pd.DataFrame) -> Ints:
        """Assign new rows to the fitted clusters.

        Parameters
        ----------
        frame : DataFrame
            Rows with the columns that were used, in any order. Other columns are ignored.

        Returns
        -------
        ndarray of shape (n_rows,)
            The cluster of each row, or -1 if it has no value in those columns.
        """
        table, values = as_table(frame), {}
        if absent := [name for name in self._forms if name not in table]:
            raise ValueError(f"The new rows lack the columns {', '.join(map(repr, absent))}.")
        for name, form in self._forms.items():
            values[name], failed = (cells := Cells.of(table[name])).read(form)
            if 2 * failed.sum() > len(failed):
                raise ValueError(f"{cells.describe_unread(name, failed)}. Write them as before.")
            if failed.any():
                unread = cells.describe_unread(name, failed)
                warn_caller(f"{unread}; they count as missing.", TableNotice)
        rows, values = filled_rows(values)
        labels = np.full(len(table), UNASSIGNED)
        if len(rows):
            labels[rows] = self.model.predict(np.hstack(self._scaling.blocks(values)))
        return rename(labels, self._clusters)

    def summary(self) -> pd.DataFrame:
        """Return a table of the clusters.

        Returns
        -------
        DataFrame
            A row for each cluster, with its name, its size, the rule that covers most of it, and
            its typical values in the five most important columns.
        """
        main = self.rules.drop_duplicates("cluster").set_index("cluster").drop(columns="rows")
        table = pd.DataFrame({"name": self.names, "size": self.sizes}).rename_axis("cluster")
        table = table.join(main.round(2)).fillna({"rule": "no short rule", "coverage": 0})
        return table.join(self.typical.iloc[:, :_SHOWN_COLUMNS].add_prefix("typical "))

    def __repr__(self) -> str:
        lines = []
        for cluster, (name, size) in enumerate(zip(self.names, self.sizes, strict=True)):
            lines.append(f"Cluster {cluster}, {size:,} {'row' if size == 1 else 'rows'}: {name}")
            rules = self.rules[self.rules["cluster"] == cluster]
            lines += [
                f"    {rule.rule}  [covers {rule.coverage:.0%}, {rule.precision:.0%} right]"
                for rule in rules.head(_SHOWN_RULES).itertuples()
            ]
            if len(rules) > _SHOWN_RULES:
                lines.append(f"    and {len(rules) - _SHOWN_RULES} more")
        return "\n".join([*lines, *self._remarks()])

    def _repr_html_(self) -> str:
        remarks = (f'<p class="tex2jax_ignore">{html.escape(r)}</p>' for r in self._remarks())
        with pd.option_context("display.html.use_mathjax", False):  # "$x$" stays text
            return "".join([self.summary().to_html(), *remarks])

    def _remarks(self) -> list[str]:
        top = self.importance.head(_SHOWN_COLUMNS).items()
        return [
            f"The rules put {self.fidelity:.1%} of the rows in their own cluster.",
            f"The columns that matter most: {', '.join(f'{n} ({s:.0%})' for n, s in top)}.",
            *self.notes,
        ]
