"""`infoclust cluster` on documents: the table with each one's cluster, a model and a report."""

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from infoclust.cli import long_runs
from infoclust.cli.files import announce_documents, check_outputs, read_input, summary_sheet
from infoclust.documents.questions.checks import check_other_arguments, check_question
from infoclust.files import writing
from infoclust.files.columns import add_clusters, find_texts, named_column
from infoclust.files.reading import SUFFIXES, read_table

if TYPE_CHECKING:
    from infoclust.documents.result import DocumentClusters

_MODEL_HOLDS = (
    "It holds each cluster's typical documents, your vocabulary, and the embeddings or word counts "
    "of many documents, so share it with the same care as the texts."
)


def cluster_file(arguments: Namespace, caveats: list[str]) -> None:
    """Check all that can be checked, then cluster, and write the table before anything else."""
    source, report, model = arguments.file, arguments.report, arguments.save
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"Cannot write {report}: expected .html.")
    if model and model.suffix.lower() in (".joblib", ".html", *SUFFIXES):
        raise ValueError(f"A model is no {model.suffix} file: try --save {model.stem}.infoclust.")
    if arguments.by is not None:
        answers = check_question(arguments.by, arguments.answers)[1]
        check_other_arguments(arguments.k, arguments.method, answers)
    table, out = read_input(arguments, arguments.text_column)
    texts = find_texts(table, arguments.text_column, all_rows=arguments.all_rows)
    groups = [named_column(table, name) for name in arguments.group_by or []]
    stop_words = _stop_words("auto" if arguments.stop_words is None else arguments.stop_words)
    outputs = {"-o": out, "--report": report, "--save": model}
    check_outputs(outputs, {"input": source})

    announce_documents(texts, outputs.values())
    with long_runs.resumable(out, arguments.method) as folder:
        result = _cluster(texts, arguments, stop_words, folder)
        summary = summary_sheet([result.summary()], [*caveats, *result.notes])
        writing.write_table(add_clusters(table, result), out, summary=summary)
    if result.suggestion:
        others = list(map(str, result.suggestion.other_levels))
        advice = f" Also good: -k {' and -k '.join(others)}." if others else ""
        print(f"Chose {result.suggestion.n_clusters} clusters.{advice}")
    print(result)
    print(f"Wrote {out}.", flush=True)

    if model:
        result.save(model)
        print(f"Wrote {model}. {_MODEL_HOLDS}", flush=True)
    if report:
        group_by = table.iloc[:, list(dict.fromkeys(groups))]
        title = f"Clusters in {source.resolve().name}"
        result.report(report, group_by=group_by, title=title, notes=caveats)
        print(f"Wrote {report}. The page holds your texts, so take care who gets it.")


def _cluster(
    texts: pd.Series, arguments: Namespace, stop_words: str | list[str] | None, folder: Path | None
) -> "DocumentClusters":
    """Turn the options into the call of `cluster_documents`.

    The Series carries the permissions of its file, which the model and the report then keep to.
    """
    long_runs.announce_duration(texts.tolist(), "question" if arguments.by else arguments.method)
    from infoclust import cluster_documents  # loaded late, so that errors in the options are quick

    with long_runs.workers(arguments.scheduler):
        return cluster_documents(
            texts,
            arguments.k,
            arguments.method,
            arguments.seed,
            by=arguments.by,
            answers=arguments.answers,
            model=arguments.model,
            embedder=arguments.embedder,
            stop_words=stop_words,
            cache_dir=folder,
        )


def _stop_words(option: str) -> str | list[str] | None:
    """Read --stop-words: a setting, a file of words, or words between commas."""
    if option in ("auto", "english", "none"):
        return None if option == "none" else option
    if option.lower().endswith(".txt"):
        option = " ".join(read_table(option)["text"])
    elif "/" in option or "." in option:
        raise ValueError(
            f"--stop-words takes a .txt file, or words between commas; got {option!r}."
        )
    return option.replace(",", " ").split()
