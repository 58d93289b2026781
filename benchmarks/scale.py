"""`infoclust cluster -k 20` on a CSV file, at one size and at ten times it, in a new process.

A document is three random AG News stories of one class, about 115 words. No two are the same.
"""

import contextlib
import io
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import in_new_process, timed
from infoclust import load_dataset
from infoclust.cli import main

SIZES = {
    "fast": 20_000,
    "kl": 20_000,
    "consensus": 2000,
    "best": 1000,
    "gemini": 1000,
    "generative": 300,
}


def documents(n):
    data, rng = load_dataset("agnews"), np.random.default_rng(0)
    stories = [np.array(data.data, dtype=object)[data.target == t] for t in range(4)]
    return [" ".join(rng.choice(stories[row % 4], 3)) for row in range(n)]


def cluster(source, method):
    words = [source, "-k", "20", "--method", method, "-o", source.with_name("out.csv")]
    with contextlib.redirect_stdout(io.StringIO()):
        status, seconds = timed(main, ["cluster", *map(str, words)])
    assert status == 0
    return seconds


def run(sizes=SIZES):
    table = {}
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "in.csv")
        for method, n in sizes.items():
            row = table[method] = {"documents": n}
            for times, suffix in (1, ""), (10, ", ten times as many"):
                pd.DataFrame({"text": documents(times * n)}).to_csv(source, index_label="id")
                row[f"seconds{suffix}"], row[f"GB{suffix}"] = in_new_process(
                    cluster, source, method
                )
            print(method, row, flush=True)
    return pd.DataFrame(table).T.rename_axis("method")
