# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: kernelspec,jupytext,-jupytext.text_representation.jupytext_version
#     text_representation:
#       extension: .py
#       format_name: percent
#       format_version: '1.3'
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The scoreboard
#
# Every method of the course, at its one set of defaults, on every text set: how good, and how slow?
#
# ```sh
# infoclust run reproductions/scoreboard -p scale full
# infoclust run reproductions/scoreboard -p scale full -p dataset mine.csv -p n_documents 20000
# ```
#
# The quick scale takes under a minute, on 120 Reuters stories.

# %% tags=["parameters"]
scale = "quick"  # or "full"
dataset = None  # a name, a labelled file, or a list; None is all eight text sets at full scale
text_column = None
label_column = "label"
seeds = None  # how many, or a list; None is 1 when quick, and 2 when full
seed = 0  # draws the samples
n_documents = None  # the most from each corpus; None is 120 when quick, and 1,500 when full
methods = None  # a list of the names below; None is all

# %%
import time
import warnings

import matplotlib.pyplot as plt
import numpy as np
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.pipeline import make_pipeline

from infoclust import (
    GenerativeClustering,
    QueryScorer,
    WordCounter,
    cluster_documents,
    plots,
)
from infoclust.studies.claims import Claims, beats
from infoclust.studies.data import choose_datasets
from infoclust.studies.study import Study
from infoclust.studies.tables import grouped, percent_scores, quote, show, summarise
from infoclust.text.cleaning import plain_text
from infoclust.text.embedders import choose_embedder

plots.use_style()
study = Study(scale, seeds, quick_seeds=1, full_seeds=2)
TEXT_SETS = ["reuters8", "r2", "r5", "agnews", "20newsgroups", "switchboard", "stackoverflow"]
TEXT_SETS += ["banking77"]
sample = {"n_samples": n_documents or study.pick(120, 1500), "random_state": seed}
if not (dataset or study.is_full):
    sample |= {"classes": ["acq", "crude", "earn", "trade"], "balanced": True}
sources = dataset or study.pick("reuters8", TEXT_SETS)
reading = {"texts": True, "text_column": text_column, "label_column": label_column}
corpora = choose_datasets(sources, **reading, **sample)
for name, data in corpora.items():
    print(f"{name}: {len(data.data):,} texts in {len(data.target_names)} classes")

# %% [markdown]
# ## The claims
#
# These are the course's claims rather than a paper's. Scores are NMI in per cent, as mean ±
# standard deviation over seeds. One method *beats* another if its mean is higher by half a point,
# and by twice the standard error of the gap. There is one check for each corpus.

# %%
claims = Claims(study)

# %% [markdown]
# ## The set-up
#
# - **Every one of these corpora was tuned on.** `"best"` was tuned on all but switchboard, and the
#   other methods on all but banking77. The model of `"generative"`, flan-t5, was trained on AG News,
#   which flatters its score on agnews. Trust the untuned cell of each row most, and see the
#   [benchmarks](../../docs/benchmarks.md#topics) for more corpora and other languages.
# - Each corpus is cut to a random sample, so that the slowest method fits. Methods that count words
#   gain more from a larger corpus than pretrained models do.
# - Each method is told the true number of classes. Labels play no other part until the scoring.
# - The course's methods run through `cluster_documents`, which also names the clusters. `"gemini"`
#   reads MiniLM's embeddings, and `"consensus"` is the paper's LSA, LDA and RCNN.
# - The baselines get the same care: ten restarts, the same words, and the same arithmetic.
# - Seconds are the first seed's, from texts to labels, with models loaded. Each corpus is embedded
#   once, and that time is added to each method that reads the embeddings. Those cover up to three
#   passages of a text, for k-means too. Later seeds of `"generative"` reuse its queries and scores,
#   so its spread is that of the solver alone.

# %%
TF_IDF, MINILM = "TF-IDF + k-means", "MiniLM + k-means"
ALL = [TF_IDF, "kl", "fast", "consensus", MINILM, "gemini", "best", "generative"]
EMBEDDED = {MINILM, "gemini", "best"}
chosen = [methods] if isinstance(methods, str) else methods or ALL
if unknown := set(chosen) - set(ALL):
    raise ValueError(f"methods names {unknown}; choose from {ALL}.")


def cluster(method, texts, k, seed, embeddings):
    """Return the labels, and the fitted model."""
    k_means = KMeans(k, n_init=10, random_state=seed)
    if method == TF_IDF:
        model = make_pipeline(WordCounter(), TfidfTransformer(sublinear_tf=True), k_means)
        return model.fit_predict(texts), model
    if method == MINILM:
        return k_means.fit_predict(embeddings), k_means
    result = cluster_documents(texts, k, method, seed, embeddings=embeddings)
    return result.labels, result.model


def measure(name, seeds):
    data, k, rows = corpora[name], len(corpora[name].target_names), []
    cluster_documents(
        ["cats purr", "cats nap", "shares rose", "shares fell"], 2, "fast"
    )  # compiles
    vectors, embedding_seconds = embed(data.data) if EMBEDDED & set(chosen) else (None, 0)
    for method in chosen:
        if method == "generative":
            QueryScorer().pooled_states(data.data[:1])  # loads the model before the clock starts
        given, started = vectors if method in EMBEDDED else None, time.perf_counter()
        labels, model = cluster(method, data.data, k, seeds[0], given)
        seconds = time.perf_counter() - started + embedding_seconds * (method in EMBEDDED)
        found = [labels]
        for seed in seeds[1:]:
            if method == "generative":
                again = GenerativeClustering(k, scorer="precomputed", random_state=seed)
                found.append(np.full(len(labels), -1))
                found[-1][labels >= 0] = again.fit_predict(model.log_probs_)
            else:
                found.append(cluster(method, data.data, k, seed, given)[0])
        about = {"method": method, "seconds": seconds}
        rows += [about | percent_scores(data.target, labels) for labels in found]
    return rows


def embed(texts):
    """Return the embeddings that `cluster_documents` would make, and the seconds that they took."""
    plain = [plain_text(text) for text in texts]
    embedder = choose_embedder(None, plain)
    cluster_documents(["cats purr", "shares rose"], 2, embedder=embedder)  # loads and compiles
    started = time.perf_counter()
    return embedder.transform(plain), time.perf_counter() - started


with warnings.catch_warnings():  # on some corpora, all or part of a consensus rests on one view
    warnings.filterwarnings("ignore", "The views agree on no document|View . .* did not vote")
    runs = study.run(measure, n_jobs=1, name=corpora, seeds=[study.seeds])
overall = runs.groupby("method", sort=False)[["ACC", "NMI", "ARI", "seconds"]].mean()

# %% [markdown]
# ## Quality
#
# NMI on each corpus, and then the means over the corpora of all three scores.

# %%
quality = summarise(runs, "NMI", "method", "name")
show("quality", quality.join(overall[["NMI", "ACC", "ARI"]].add_prefix("mean ")))

# %% [markdown]
# ## Seconds

# %%
seconds = runs.pivot_table("seconds", "method", "name", sort=False)
show("seconds", seconds.assign(mean=overall["seconds"]).round(3))

# %% [markdown]
# ## The trade-off
#
# A method on the grey steps is better than every faster one.

# %%
ax = plots.plot_trade_off(overall["seconds"], overall["NMI"])
ax.set(xlabel="mean seconds for a corpus", ylabel="mean NMI")
plt.show()

# %%
nmi = grouped(runs, ["name", "method"], "NMI")
for method, rival, source in [
    ("kl", TF_IDF, "lesson 1"),
    ("generative", MINILM, "its paper, with a larger model"),
    ("gemini", MINILM, "measured on digits"),
    ("consensus", TF_IDF, "its paper, on Fisher"),
    ("fast", TF_IDF, "the recipe's purpose"),
    ("best", MINILM, "the recipe's purpose"),
    ("best", "kl", "the recipe's purpose"),
]:
    names = list(corpora) if {method, rival} <= set(chosen) else []
    wins = {name: beats(nmi[name, method], nmi[name, rival]) for name in names}
    means = quote({each: overall.loc[[each], "NMI"] for each in (method, rival) if names})
    others = ", ".join(name for name, won in wins.items() if not won)
    measured = means + (f". Not on {others}" if others else "")
    claims.add(f"{method} beats {rival}", source, measured, wins.values())
claims.record()
