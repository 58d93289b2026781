"""The benchmarks' samples of the public corpora."""

import random

from infoclust import load_dataset

_SIZES = {"reuters8": 2000, "20newsgroups": 2000, "r2": 1500, "r5": 1500, "switchboard": 300}


def sample(task, size=None):
    """Return shuffled texts of one of the data sets, and their classes."""
    data = load_dataset(task)
    pairs = list(zip(data.data, data.target, strict=True))
    random.Random(0).shuffle(pairs)
    texts, classes = zip(*pairs[: size or _SIZES.get(task, 3000)], strict=True)
    return list(texts), list(classes)
