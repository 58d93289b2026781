"""Each estimator beside its fastest peer, on small inputs and on large ones not used in tuning.

Each side runs in a new process. The first fit includes its imports and the loading of any model.
"""

import warnings
from functools import cache

import numpy as np
import pandas as pd
from joblib.externals.loky import get_reusable_executor

import infoclust
from benchmarks.common import MINILM, in_new_process, timed

N_PREDICTED = 1000


@cache
def texts(name):
    """Return the documents, their classes and the number of clusters."""
    if name == "long":  # 100 documents of about 30,000 words
        data, rng = infoclust.load_dataset("switchboard"), np.random.default_rng(0)
        calls, classes = np.array(data.data, dtype=object), np.arange(100) % 10
        return [" ".join(rng.choice(calls[data.target == t], 50)) for t in classes], classes, 10
    data = infoclust.load_dataset("banking77")
    if name == "small":
        data = infoclust.load_dataset("banking77", classes=data.target_names[::8], n_samples=300)
    return data.data, data.target, 300 if name == "many" else len(data.target_names)


def counts(name):
    documents, classes, k = texts(name)
    return infoclust.WordCounter().fit_transform(documents), classes, k


def numbers(name):
    if name == "wine":  # six columns, for the trees
        data = infoclust.load_dataset("wine")
        rows = data.data[:, :6]
        return (rows - rows.mean(0)) / rows.std(0), data.target, 3
    documents, classes, k = texts(name)
    rows = infoclust.SentenceEmbedder().transform(documents[::4] if k > 10 else documents)
    return 20 * (rows - rows.mean(0)).astype(float), classes[::4] if k > 10 else classes, k


class OneCall:
    def __init__(self, k, method):
        self.k, self.method = k, method

    def fit(self, documents):
        self.result = infoclust.cluster_documents(documents, self.k, self.method)
        self.labels_, self.predict = self.result.labels, self.result.predict
        return self


def with_k_means(embedder, k):
    from sklearn.cluster import KMeans
    from sklearn.pipeline import make_pipeline

    return make_pipeline(embedder, KMeans(k, n_init=10, random_state=0))


def sentence_transformers(k, dtype="float32"):
    from sklearn.preprocessing import FunctionTransformer

    return with_k_means(FunctionTransformer(_encoder(dtype).encode), k)


@cache
def _encoder(dtype):
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(MINILM, model_kwargs={"dtype": dtype})


def count_vectorizer(k):
    from sklearn.feature_extraction.text import CountVectorizer

    return CountVectorizer(max_features=10_000, stop_words="english")


def sib(k):
    from sib import SIB

    return SIB(k, n_init=10, n_jobs=-1, random_state=0)


def gemclus(name, k, **settings):
    import gemclus.linear
    import gemclus.sparse
    import gemclus.tree

    known = vars(gemclus.linear) | vars(gemclus.sparse) | vars(gemclus.tree)
    model = known[name](k, random_state=0, **settings)
    if name.startswith("Sparse"):  # here `fit` follows the whole path
        model.follow = model.path
    return model


MODELS = {
    "WordCounter": lambda k: infoclust.WordCounter(),
    "CountVectorizer": count_vectorizer,
    "KLClustering": lambda k: infoclust.KLClustering(k, random_state=0),
    "sIB": sib,
    "SentenceEmbedder + k-means": lambda k: with_k_means(infoclust.SentenceEmbedder(), k),
    "sentence-transformers + k-means": sentence_transformers,
    "the same in bfloat16": lambda k: sentence_transformers(k, "bfloat16"),
    "GeminiClustering": lambda k: infoclust.GeminiClustering(k, n_init=1, random_state=0),
    "gemclus": lambda k: gemclus("LinearMMD", k, ovo=True, learning_rate=0.01, max_iter=100),
    "SparseGeminiClustering": lambda k: infoclust.SparseGeminiClustering(k, random_state=0),
    "gemclus's path": lambda k: gemclus("SparseLinearMMD", k, ovo=True, alpha=1),
    "KauriTree": lambda k: infoclust.KauriTree(k, max_leaves=20),
    "gemclus's Kauri": lambda k: gemclus("Kauri", k, max_leaves=20),
    "DouglasTree": lambda k: infoclust.DouglasTree(k, n_init=1, random_state=0),
    "gemclus's Douglas": lambda k: gemclus("Douglas", k, gemini="mmd_ovo"),
} | {
    method: lambda k, method=method: OneCall(k, method)
    for method in ("best", "fast", "kl", "consensus", "gemini", "generative")
}
PEER = "sentence-transformers + k-means"
CASES = [
    ("WordCounter", "CountVectorizer", texts, ["small", "banking77", "long"]),
    ("KLClustering", "sIB", counts, ["small", "banking77", "many", "long"]),
    ("SentenceEmbedder + k-means", PEER, texts, ["small", "banking77", "long"]),
    ("SentenceEmbedder + k-means", "the same in bfloat16", texts, ["small", "banking77"]),
    ("GeminiClustering", "gemclus", numbers, ["small", "banking77", "many"]),
    ("SparseGeminiClustering", "gemclus's path", numbers, ["wine"]),
    ("KauriTree", "gemclus's Kauri", numbers, ["small"]),
    ("DouglasTree", "gemclus's Douglas", numbers, ["wine"]),
    ("best", PEER, texts, ["small", "banking77", "long"]),
    ("gemini", PEER, texts, ["small", "banking77"]),
    ("fast", None, texts, ["small", "banking77", "many", "long"]),
    ("kl", None, texts, ["small", "banking77", "many", "long"]),
    ("consensus", None, texts, ["small", "long"]),
    ("generative", None, texts, ["small"]),
]


def steady(function):
    """Return the median seconds of as many calls as fit into half a second."""
    seconds = [timed(function)[1]]
    while sum(seconds) < 0.5:
        seconds.append(timed(function)[1])
    return np.median(seconds)


def measure(name, rows, classes, k):
    def fit():
        model = MODELS[name](k)
        getattr(model, "follow", model.fit)(rows)
        return model

    warnings.simplefilter("ignore")
    model, first = timed(fit)
    apply = getattr(model, "predict", None) or model.transform
    row = {"first": first, "fit": steady(fit), "predict": steady(lambda: apply(rows[:N_PREDICTED]))}
    if hasattr(model, "predict"):
        last = model[-1] if hasattr(model, "steps") else model
        labels = apply(rows) if hasattr(model, "follow") else last.labels_
        row["NMI"] = 100 * infoclust.clustering_scores(classes, labels)["NMI"]
    get_reusable_executor().shutdown()  # sib's workers would keep this process alive
    return row


@cache
def measured(name, make, size):
    return pd.Series(in_new_process(measure, name, *make(size))[0])


def run(cases=CASES):
    table = {}
    for ours, peer, make, sizes in cases:
        for size in sizes:
            row = measured(ours, make, size)
            if peer:
                theirs = measured(peer, make, size)
                ratios = (theirs / row)[["first", "fit", "predict"]].add_suffix(" ratio")
                row = pd.concat([row, ratios, theirs.filter(["NMI"]).add_prefix("peer's ")])
            table[ours, peer or "", size] = row
            print(ours, size, row.round(3).to_dict(), flush=True)
    columns = ["first", "fit", "predict", "first ratio", "fit ratio", "predict ratio", "NMI"]
    table = pd.DataFrame(table).T.reindex(columns=[*columns, "peer's NMI"])
    return table.rename_axis(["call", "peer", "input"])
