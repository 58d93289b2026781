"""`infoclust cluster --table`: the same table with each row's cluster, and rules for them."""

from argparse import Namespace

import numpy as np
import pandas as pd

from infoclust._utils.threads import ignoring
from infoclust.cli.files import announce_replacements, check_outputs, read_input, summary_sheet
from infoclust.files import writing
from infoclust.files.columns import add_clusters, named_column
from infoclust.files.extra_rows import announce_extra_rows, find_extra_rows
from infoclust.tables.cells import as_table
from infoclust.tables.clustering import cluster_table
from infoclust.tables.result import TableNotice


def cluster_file(arguments: Namespace, caveats: list[str]) -> None:
    """Check the columns and the output, then cluster."""
    named = arguments.columns or arguments.exclude or []
    table, out = read_input(arguments, named[0] if named else None)
    rows = as_table(table)
    named = _column_names(rows, named)
    check_outputs({"-o": out}, {"input": arguments.file})
    if extra := [] if arguments.all_rows else find_extra_rows(table):
        announce_extra_rows(extra, table.iloc[:, 0])
        rows = rows.drop(index=extra).reindex(np.arange(len(rows)))

    print(f"Read {len(table):,} rows of {table.shape[1]:,} columns.", flush=True)
    announce_replacements([out])
    with ignoring(TableNotice):  # the result prints them
        result = cluster_table(
            rows.drop(columns=named) if arguments.exclude else rows,
            arguments.k,
            arguments.method,
            arguments.seed,
            columns=named if arguments.columns else None,
            decimal=arguments.decimal,
            dayfirst=arguments.dayfirst,
        )
    columns = result.typical.T.add_prefix("typical in cluster ")
    columns = result.importance.round(2).to_frame().join(columns).rename_axis("column")
    tables = [result.summary()[["name", "size"]], result.rules.round(2), columns]
    summary = summary_sheet(tables, [*caveats, *result.notes])
    writing.write_table(add_clusters(table, result), out, summary=summary)
    print(result)
    print(f"Wrote {out}.")


def _column_names(table: pd.DataFrame, words: list[str]) -> list[str]:
    """Return the columns that these words name. A word may list several between commas."""
    names = [name for word in words for name in ([word] if word in table else word.split(","))]
    return [table.columns[named_column(table, name)] for name in names if name or name in table]
