"""A board of the scoreboard: some methods, each run on the same corpora."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from infoclust.datasets import Dataset
from infoclust.studies import contestants
from infoclust.studies.own_method import OwnMethod
from infoclust.studies.peers import PACKAGES, installed_peers
from infoclust.studies.study import Study
from infoclust.studies.tables import percent_scores


def choose_methods(methods: Any) -> dict[str, str | OwnMethod]:
    """Read `methods`: a name, "FILE.py:FUNCTION", a list of those, or None for all."""
    available = [n for n in contestants.NAMES if n not in PACKAGES or n in installed_peers()]
    names = methods if isinstance(methods, list | tuple) else [] if methods is None else [methods]
    chosen: dict[str, str | OwnMethod] = {}
    for name in map(str, names or available):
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


def run_board(
    study: Study,
    corpora: Mapping[str, Dataset],
    methods: Mapping[str, str | OwnMethod],
    slow_seeds: Sequence[int],
    questions: Mapping[str, str] | None = None,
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
                given["question"] = (questions or {})[corpus]
            for seed in slow_seeds if name in contestants.SLOW else study.seeds:
                labels, seconds = study.keep(contestants.timed_labels, **given, seed=seed)
                about = {"corpus": corpus, "method": name, "seconds": before + seconds}
                rows.append(about | percent_scores(data.target, labels))
    return pd.DataFrame(rows)
