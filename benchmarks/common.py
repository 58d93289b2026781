"""Clocks and peers that the benchmarks share."""

import re
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


def timed(function, *arguments):
    """Return the result of a call and its seconds."""
    started = time.perf_counter()
    result = function(*arguments)
    return result, time.perf_counter() - started


def in_new_process(function, *arguments):
    """Return the result of a call in a process of its own, and that process's peak memory in GB."""
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(_with_memory, function, *arguments).result()


def _with_memory(function, *arguments):
    result = function(*arguments)
    if sys.platform == "linux":  # where getrusage would count the parent's peak too
        peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
        return result, int(peak[1]) * 1024 / 1e9
    return result, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e9


def with_mean(rows, name):
    """Return a table of these rows, and a last one of their means."""
    import pandas as pd  # here, so that a process that times a first fit has not loaded it

    table = pd.DataFrame(rows).T
    return pd.concat([table, table.mean().to_frame(name).T])


def k_means(rows, n_clusters, seed):
    from sklearn.cluster import KMeans

    return KMeans(n_clusters, n_init=10, random_state=seed).fit_predict(rows)
