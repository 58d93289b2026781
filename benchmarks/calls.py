"""The first fit, a later fit and a prediction, beside the peer's. Each side has a new process."""

import warnings
from functools import cache

import numpy as np
import pandas as pd
from joblib.externals.loky import get_reusable_executor

import infoclust
from benchmarks.common import MINILM, in_new_process, timed

N_PREDICTED = 1000


@cache
def texts(size):
    """Return the documents and the number of clusters."""
    if size == "long":  # 100 documents of about 30,000 words
        data, rng = infoclust.load_dataset("switchboard"), np.random.default_rng(0)
        calls = np.array(data.data, dtype=object)
        return [" ".join(rng.choice(calls[data.target == t % 10], 50)) for t in range(100)], 10
    data = infoclust.load_dataset("banking77", n_samples=300 if size == "small" else None)
    return data.data, 10 if size == "small" else 77


def counts(size):
    documents, k = texts(size)
    return infoclust.WordCounter().fit_transform(documents), k


def numbers(size):
    rows = infoclust.load_dataset("mnist5k", n_samples=300 if size == "small" else 2000).data
    return (rows - rows.mean(0)) / rows.max(), 10


def count_vectorizer(k):
    from sklearn.feature_extraction.text import CountVectorizer

    return CountVectorizer(max_features=10_000, stop_words="english")


def sib(k):
    from sib import SIB

    return SIB(k, n_init=10, n_jobs=-1, random_state=0)


def sentence_transformers(k):
    from sklearn.preprocessing import FunctionTransformer

    return FunctionTransformer(_encoder().encode)


@cache
def _encoder():
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(MINILM)


def gemclus(k):
    from gemclus.linear import LinearMMD

    return LinearMMD(k, ovo=True, learning_rate=0.01, max_iter=100, random_state=0)


MODELS = {
    "WordCounter": lambda k: infoclust.WordCounter(),
    "CountVectorizer": count_vectorizer,
    "KLClustering": lambda k: infoclust.KLClustering(k, random_state=0),
    "sIB": sib,
    "SentenceEmbedder": lambda k: infoclust.SentenceEmbedder(),
    "sentence-transformers": sentence_transformers,
    "GeminiClustering": lambda k: infoclust.GeminiClustering(k, n_init=1, random_state=0),
    "gemclus": gemclus,
}
CASES = [
    ("WordCounter", "CountVectorizer", texts, ["small", "large", "long"]),
    ("KLClustering", "sIB", counts, ["small", "large", "long"]),
    ("SentenceEmbedder", "sentence-transformers", texts, ["small"]),
    ("GeminiClustering", "gemclus", numbers, ["small", "large"]),
]


def steady(function):
    """Return the median seconds of as many calls as fit into half a second."""
    seconds = [timed(function)[1]]
    while sum(seconds) < 0.5:
        seconds.append(timed(function)[1])
    return np.median(seconds)


def measure(name, rows, k):
    def fit():
        model = MODELS[name](k)
        (model.fit if hasattr(model, "predict") else model.fit_transform)(rows)
        return model

    warnings.simplefilter("ignore")
    model, first = timed(fit)
    apply = getattr(model, "predict", None) or model.transform
    seconds = first, steady(fit), steady(lambda: apply(rows[:N_PREDICTED]))
    get_reusable_executor().shutdown()  # sib's workers would keep this process alive
    return seconds


def run():
    table = {}
    infoclust.KLClustering(2).fit(counts("small")[0])  # fills the cache of compiled code
    for name, peer, make, sizes in CASES:
        for size in sizes:
            ours, theirs = (in_new_process(measure, side, *make(size))[0] for side in (name, peer))
            row = table[f"{name}, {size}"] = {}
            for call, a, b in zip(("first fit", "later fit", "predict"), ours, theirs, strict=True):
                row |= {f"{call}: seconds": a, f"{call}: ratio": b / a}
    return pd.DataFrame(table).T.rename_axis("estimator, input")
