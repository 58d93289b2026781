"""A board of the scoreboard: some methods, each run on the same corpora."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from infoclust._utils.validation import check_choice
from infoclust.datasets import Dataset
from infoclust.studies import contestants
from infoclust.studies.own_method import OwnMethod
from infoclust.studies.peers import PACKAGES, installed_peers
from infoclust.studies.study import Study
from infoclust.studies.tables import Tables, percent_scores, summarise


def choose_methods(methods: Any) -> dict[str, str | OwnMethod]:
    """Read `methods`: a name, "FILE.py:FUNCTION", a list of those, or None for all."""
    available = [n for n in contestants.NAMES if n not in PACKAGES or n in installed_peers()]
    chosen: dict[str, str | OwnMethod] = {}
    for name in _names(methods) or available:
        if name in available:
            chosen[name] = name
        elif name in PACKAGES:
            raise ValueError(f"{name} is not installed: pip install bertopic evoc umap-learn.")
        elif ":" in name or name.endswith(".py"):
            chosen[name] = OwnMethod.load(name)
        else:
            raise ValueError(
                f"There is no method {name!r}. Choose from {available}, or name your own as in "
                "'mine.py:function'."
            )
    return chosen


def choose_boards(
    boards: Any, left_out: Mapping[str, Sequence[str]], methods: Mapping[str, str | OwnMethod]
) -> dict[str, dict[str, str | OwnMethod]]:
    """Read `boards`, and return the `methods` of each: all but those that it has `left_out`.

    Unless it is asked for by name, a board that exists for a slow method runs only with one.
    """
    chosen, named = {}, _names(boards)
    for board in named or left_out:
        check_choice("Each of boards, at this scale and on this data,", board, list(left_out))
        entered = {name: method for name, method in methods.items() if name not in left_out[board]}
        slow = set(contestants.SLOW) - set(left_out[board])
        if entered and (named or len(left_out) == 1 or not slow or slow & entered.keys()):
            chosen[board] = entered
    if not chosen:
        raise ValueError(
            f"None of the methods {list(methods)} takes part in {named or list(left_out)}. "
            'The method "question" needs the full scale, or a dataset and a question.'
        )
    return chosen


def run_board(
    study: Study,
    corpora: Mapping[str, Dataset],
    methods: Mapping[str, str | OwnMethod],
    slow_seeds: Sequence[int],
    questions: Mapping[str, str | None],
) -> pd.DataFrame:
    """Return the scores and seconds of each corpus, method and seed. Each is kept on its own.

    A corpus is embedded once, and that time is added to every method that reads the embeddings.
    """
    rows = []
    for corpus, data in corpora.items():
        embedded: Any = None
        for name, method in methods.items():
            given = {"texts": data.data, "k": len(data.target_names), "method": method}
            before = 0.0
            if name in contestants.EMBEDDED:
                embedded = embedded or study.keep(contestants.timed_embeddings, texts=data.data)
                given["embeddings"], before = embedded
            if name == contestants.QUESTION:
                given["question"] = questions[corpus]
            for seed in slow_seeds if name in contestants.SLOW else study.seeds:
                labels, seconds = study.keep(contestants.timed_labels, **given, seed=seed)
                about = {"corpus": corpus, "method": name, "seconds": before + seconds}
                about["clusters"] = len(set(labels))
                rows.append(about | percent_scores(data.target, labels))
    return pd.DataFrame(rows)


def show_board(
    tables: Tables, board: str, runs: pd.DataFrame, corpora: Mapping[str, Dataset]
) -> pd.DataFrame:
    """Show and record a board's corpora, NMI, seconds and means. Return the last.

    If a method did not always make a cluster for each class, a table says how many it made.
    """
    prefix = "" if board == "topics" else f"{board}_"
    sizes = {n: {"texts": len(d.data), "classes": len(d.target_names)} for n, d in corpora.items()}
    seconds = runs.pivot_table("seconds", "method", "corpus", "min", sort=False)
    scores = runs.groupby("method", sort=False)[["NMI", "ACC", "ARI"]].mean().round(3)
    quality = summarise(runs, "NMI", "method", "corpus").join(scores.add_prefix("mean "))
    overall = scores.assign(seconds=seconds.mean(axis=1).round(4))
    tables.show(f"{prefix}corpora", sizes)
    tables.show(f"{prefix}quality", quality, transposed=True)
    found = runs.pivot_table("clusters", "method", "corpus", "mean", sort=False)
    missed = found[found.ne([sizes[name]["classes"] for name in found]).any(axis=1)]
    if len(missed):
        tables.show(f"{prefix}clusters_found", missed, transposed=True)
    seconds = seconds.round(4).assign(mean=overall["seconds"])
    tables.show(f"{prefix}seconds", seconds, transposed=True)
    tables.show(board, overall)
    return overall


def _names(parameter: Any) -> list[str]:
    if isinstance(parameter, list | tuple):
        return list(map(str, parameter))
    return [] if parameter is None else [str(parameter)]
