"""`infoclust assign`: put new documents into saved clusters, and show what suits none of them."""

from argparse import Namespace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from infoclust._utils.arrays import UNASSIGNED
from infoclust._utils.threads import ignoring
from infoclust.cli.caveats import printing_caveats
from infoclust.cli.files import announce_documents, check_outputs, read_input, summary_sheet
from infoclust.files import writing
from infoclust.files.columns import add_labels, find_texts

if TYPE_CHECKING:
    from infoclust.documents.result import DocumentClusters

_QUOTED_CHARACTERS = 70


def main(arguments: Namespace) -> None:
    """Refuse a model that cannot be opened safely, and then assign the file."""
    if not arguments.model.is_file():
        raise FileNotFoundError(f"There is no model file {arguments.model}.")
    if arguments.model.suffix.lower() == ".joblib":
        raise ValueError(
            "Opening a .joblib file can run code, so this command does not. If you trust the file, "
            "open it with infoclust.load in Python, and save it under another ending."
        )
    with printing_caveats() as caveats:
        _assign_file(arguments, caveats)


def _assign_file(arguments: Namespace, caveats: list[str]) -> None:
    table, out = read_input(arguments, arguments.text_column)
    texts = find_texts(table, arguments.text_column, all_rows=arguments.all_rows)
    check_outputs({"-o": out}, {"input": arguments.file, "model": arguments.model})
    from infoclust import load  # loaded late, so that the errors above are quick
    from infoclust.documents import assignment
    from infoclust.documents.saving.models import ModelNotAtHandError

    try:
        result = load(arguments.model, embedder=arguments.embedder)
    except ModelNotAtHandError as error:
        raise ValueError(f"{error} The option is --embedder.") from error
    announce_documents(texts, [out])
    documents = texts.tolist()
    corpus = assignment.read(result, documents, None)
    labels, confidence = assignment.assigned(result, corpus)
    rows = assignment.as_table(result, corpus, labels, confidence)
    with ignoring(UserWarning):  # a doubt about the themes would read as one about the clusters
        themes = assignment.themes_of_unassigned(result, documents, corpus, labels, None)

    n_blank = int(np.sum(corpus.inverse_indices == UNASSIGNED))
    notes = _notes(len(rows), int(np.sum(rows["cluster"] == UNASSIGNED)) - n_blank, n_blank, themes)
    tables = [_counts(result, rows)]
    if themes is not None:
        tables.append(themes.summary().drop(columns="confidence").rename_axis("possible new theme"))
    labeled = add_labels(
        table, rows["cluster"].to_numpy(), rows["name"].tolist(), rows["confidence"].to_numpy()
    )
    writing.write_table(labeled, out, summary=summary_sheet(tables, [*caveats, *notes]))
    print(tables[0].to_string(), *notes, sep="\n")
    for theme in (row for found in tables[1:] for row in found.to_dict("records")):
        example = theme["typical document"][:_QUOTED_CHARACTERS]
        print(f"  {theme['size']:,} on {theme['name']}, such as {example!r}")
    print(f"Wrote {out}.")


def _counts(result: "DocumentClusters", rows: pd.DataFrame) -> pd.DataFrame:
    """Return how many of the new rows each cluster got, beside its share of the fitted ones."""
    sizes = np.bincount(rows["cluster"] - UNASSIGNED, minlength=len(result.names) + 1)[1:]
    columns = {
        "name": result.names,
        "size": sizes,
        "share": (sizes / len(rows)).round(3),
        "share before": (result.sizes / len(result.labels)).round(3),
    }
    return pd.DataFrame(columns).rename_axis("cluster")


def _notes(
    n_rows: int, n_unlike: int, n_blank: int, themes: "DocumentClusters | None"
) -> list[str]:
    notes = [f"Rows with nothing to read, left unassigned (cluster -1): {n_blank:,}."] * bool(
        n_blank
    )
    unlike = f"Rows unlike every cluster, left unassigned (cluster -1): {n_unlike:,} of {n_rows:,}."
    if themes is not None:
        return [*notes, f"{unlike} They suggest these new themes."]
    return [*notes, unlike + " They are too few to show new themes." * bool(n_unlike)]
