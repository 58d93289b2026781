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

SIZES = {"fast": 5000, "kl": 5000, "consensus": 500, "best": 500, "generative": 50}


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


def run():
    table = {}
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "in.csv")
        for method, n in SIZES.items():
            for size in (n, 10 * n):
                pd.DataFrame({"text": documents(size)}).to_csv(source, index_label="id")
                seconds, memory = in_new_process(cluster, source, method)
                table[f"{method}, {size:,}"] = {"seconds": seconds, "peak GB": memory}
    return pd.DataFrame(table).T.rename_axis("method, documents")
