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
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.pipeline import make_pipeline

from infoclust import (
    GenerativeClustering,
    QueryScorer,
    SentenceEmbedder,
    WordCounter,
    cluster_documents,
    plots,
)
from infoclust.studies.claims import Claims, beats
from infoclust.studies.data import choose_datasets
from infoclust.studies.study import Study
from infoclust.studies.tables import grouped, percent_scores, quote, show, summarise

plots.use_style()
study = Study(scale, seeds, quick_seeds=1, full_seeds=2)
TEXT_SETS = ["reuters8", "r2", "r5", "agnews", "20newsgroups", "switchboard", "stackoverflow"]
HELD_OUT = "banking77"
sample = {"n_samples": n_documents or study.pick(120, 1500), "random_state": seed}
if not (dataset or study.is_full):
    sample |= {"classes": ["acq", "crude", "earn", "trade"], "balanced": True}
sources = dataset or study.pick("reuters8", [*TEXT_SETS, HELD_OUT])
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
# - **The defaults were tuned on all of these corpora but banking77.** Trust that column most.
# - Each corpus is cut to a random sample, so that the slowest method fits. Methods that count words
#   gain more from a larger corpus than pretrained models do: [benchmarks](../../docs/benchmarks.md)
#   has some whole corpora.
# - Each method is told the true number of classes. Labels play no other part until the scoring.
# - The course's methods run through `cluster_documents`, which also names the clusters. `"gemini"`
#   reads MiniLM's embeddings, and `"consensus"` is the paper's LSA, LDA and RCNN.
# - The baselines get the same care: ten restarts, the same words, and bfloat16 where it is faster.
# - Seconds are the first seed's, from texts to labels, with models loaded and nothing cached. Later
#   seeds of `"generative"` reuse its queries and scores, so its spread is that of the solver alone.

# %%
TF_IDF, MINILM = "TF-IDF + k-means", "MiniLM + k-means"
ALL = [TF_IDF, "kl", "fast", "consensus", MINILM, "gemini", "best", "generative"]
chosen = [methods] if isinstance(methods, str) else methods or ALL
if unknown := set(chosen) - set(ALL):
    raise ValueError(f"methods names {unknown}; choose from {ALL}.")


def cluster(method, texts, k, seed):
    """Return the labels, and the fitted model."""
    k_means = KMeans(k, n_init=10, random_state=seed)
    if method == TF_IDF:
        model = make_pipeline(WordCounter(), TfidfTransformer(sublinear_tf=True), k_means)
    elif method == MINILM:
        model = make_pipeline(SentenceEmbedder(), k_means)
    else:
        result = cluster_documents(texts, k, method, seed)
        return result.labels, result.model
    return model.fit_predict(texts), model


def measure(method, name, seeds):
    data, k, first = corpora[name], len(corpora[name].target_names), seeds[0]
    load(method, data.data)
    started = time.perf_counter()
    labels, model = cluster(method, data.data, k, first)
    seconds, found = time.perf_counter() - started, [labels]
    for seed in seeds[1:]:
        if method == "generative":
            again = GenerativeClustering(k, scorer="precomputed", random_state=seed)
            found.append(again.fit_predict(model.log_probs_))
        else:
            found.append(cluster(method, data.data, k, seed)[0])
    return [{"seconds": seconds} | percent_scores(data.target, labels) for labels in found]


def load(method, texts):
    """Load the method's model, or compile its solver, before the clock starts."""
    if method == "generative":
        QueryScorer().pooled_states(texts[:1])
    elif method in (MINILM, "gemini", "best"):
        SentenceEmbedder().transform(texts[:1])
    cluster_documents(["cats purr", "cats nap", "shares rose", "shares fell"], 2, "fast")


with warnings.catch_warnings():  # with dozens of classes, a few clusters rest on one view
    warnings.filterwarnings("ignore", "The views agree on no document")
    runs = study.run(measure, n_jobs=1, method=chosen, name=corpora, seeds=[study.seeds])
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
