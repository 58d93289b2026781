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
# # Reproducing generative clustering
#
# Du and Tanaka-Ishii, *Information-Theoretic Generative Clustering of Documents*, AAAI 2025.
# Lessons [2](../02_importance_sampling.ipynb) and [3](../03_generative_clustering.ipynb) teach the
# method, GC for short.
#
# ```sh
# infoclust run reproductions/generative_clustering -p scale full
# infoclust run reproductions/generative_clustering -p scale full -p alpha 0.5 -p dataset mine.csv
# ```
#
# The quick scale takes under a minute, on 400 Reuters stories, and leaves out the larger models.

# %% tags=["parameters"]
scale = "quick"  # or "full"
dataset = None  # a name, a labelled file, or a list; None is r2, r5 and agnews at full scale
text_column = None
label_column = "label"
seeds = None  # of the clustering: how many, or a list; None is 3 when quick, and 5 when full
seed = 0  # draws the queries and the samples

model = "google/flan-t5-small"
prompt = "Generate a question about this text: {}"
n_queries = 300
max_query_tokens = 4
max_doc_tokens = 64
max_sampling_tokens = 512
precision = "auto"
alpha = 0.25
clip = 5.0
sbert = "sentence-transformers/all-MiniLM-L6-v2"
with_defaults = True  # at full scale, also score everything with this package's default scorer

# %%
import time

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import transformers
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import StandardScaler, normalize

from infoclust import (
    GenerativeClustering,
    KLClustering,
    QueryScorer,
    SentenceEmbedder,
    WordCounter,
    clustering_accuracy,
    plots,
    record,
)
from infoclust.course.results import cell_text
from infoclust.generative.prompts import DEFAULT_PROMPTS
from infoclust.studies.claims import Claims, beats
from infoclust.studies.data import choose_datasets
from infoclust.studies.stored_scores import SAMPLES, exact_scores
from infoclust.studies.study import Study
from infoclust.studies.tables import grouped, percent_scores, quote, show, spread, summarise

plots.use_style()
study = Study(scale, seeds, quick_seeds=3, full_seeds=5)
reading = {"texts": True, "text_column": text_column, "label_column": label_column}
sources = dataset or study.pick("reuters8", ["r2", "r5", "agnews"])
sample = study.pick({"n_samples": 400} if dataset else SAMPLES["reuters8"], {})
corpora = choose_datasets(sources, **reading, **sample, random_state=seed)
labelled = {name: "agnews (test split)" if name == "agnews" else name for name in corpora}
print(", ".join(f"{labelled[name]}: {len(data.data):,} texts" for name, data in corpora.items()))

# %% [markdown]
# ## The claims
#
# Scores are in per cent, as mean ± standard deviation over seeds; those in this table are NMI.
# **Every verdict uses exact scores**, never landmarks. One method *beats* another if its mean is
# higher by half a point, and by twice the standard error of the gap. There is one check for each
# data set.

# %%
claims = Claims(study)

# %% [markdown]
# ## How the set-up differs from the paper's
#
# | | The authors | Here, by default |
# |:--|:--|:--|
# | Language model | doc2query, a T5-base trained to write search queries | flan-t5-small, a third of its size, asked to write a question |
# | Queries | 1,024, of up to 64 tokens | 300, of up to 4 tokens: only how a question starts |
# | Tokens read | 64 to score and 512 to sample, the prompt included | the same, with the prompt on top |
# | Arithmetic | a GPU | bfloat16 where the processor has it; stored scores are rounded to 1/32 nat |
# | AG News | all 127,600 stories | the 7,600 of the test split. flan-t5 was tuned on a collection that includes AG News |
# | Yahoo! Answers | used | not available |
# | SBERT | the best of several models | all-MiniLM-L6-v2 |
# | BERT, GPT-2 | details not at hand | the mean last state over the same 64 tokens as GC, standardised, at unit length |
# | Seeds | | change the clustering's starts; each corpus has one draw of queries |
# | Left out | recursive clustering, for retrieval | |
#
# Clipping, the proposal, alpha, the solver and its ten restarts are the paper's.
# **A claim that fails here fails for this small stand-in**, and may well hold for doc2query. To show
# how much the scorer matters, one row has this package's defaults instead: three prompts, queries
# chosen to share prefixes, and another solver. Those were tuned on these very corpora.
#
# The next command uses the authors' model and settings, and is the way to their numbers. It needs a
# GPU in practice, and **has not been run here**. To use all of AG News, add `-p dataset FILE`.
#
# ```sh
# infoclust run reproductions/generative_clustering --timeout 0 -p scale full \
#   -p model doc2query/all-with_prefix-t5-base-v1 -p prompt "text2query: {}" \
#   -p n_queries 1024 -p max_query_tokens 64 -p precision float32
# ```
#
# ## The scores
#
# The package ships the matrices for the default parameters. Any other model, setting or text is
# scored afresh; at full scale that resumes if it is interrupted.

# %%
scorer = QueryScorer(
    model,
    prompt=prompt,
    n_queries=n_queries,
    n_prefixes=None,  # keep the queries as they were drawn
    max_query_tokens=max_query_tokens,
    max_doc_tokens=max_doc_tokens,
    max_sampling_tokens=max_sampling_tokens,
    precision=precision,
    cache_dir=study.cache_dir,
    random_state=seed,
)
log_probs, is_stored = {}, {}
for name, data in corpora.items():
    log_probs[name], is_stored[name] = exact_scores(scorer, data.data)
    print(f"{name}: {log_probs[name].shape}, {'stored' if is_stored[name] else 'computed now'}")

PAPER = {"alpha": alpha, "clip": clip, "solver": "batch", "weighting": "mass", "focus": False}


def gc(scores, k, seed, **changes):
    model = GenerativeClustering(k, scorer="precomputed", random_state=seed, **PAPER | changes)
    return model.fit_predict(scores)


def k_means(rows, k, seed):
    return KMeans(k, n_init=10, random_state=seed).fit_predict(rows)


# %% [markdown]
# ## GC against the baselines
#
# "GC" is the paper's procedure. Its baselines are k-means on a bag of words, on BERT and on SBERT. Four are added. GPT-2
# and the scorer's own states test whether a generative model's *probabilities* beat its
# *embeddings*. TF-IDF and KL clustering show what words can do when they are handled with care.

# %%
ENCODERS = {"SBERT": sbert} | study.pick(
    {}, {"BERT": "google-bert/bert-base-uncased", "GPT-2": "openai-community/gpt2"}
)
OWN = "the scorer's states"
distinct = list(dict.fromkeys(text for data in corpora.values() for text in data.data))


def embed(encoder, start):
    texts = distinct[start : start + 1000]
    if encoder == OWN:
        return {"rows": clone(scorer).set_params(cache_dir=None).pooled_states(texts)}
    transformers.logging.set_verbosity_error()  # or BERT lists the output layers that go unused
    limit = None if encoder == "SBERT" else max_doc_tokens
    return {"rows": SentenceEmbedder(ENCODERS[encoder], max_tokens=limit).transform(texts)}


parts = study.run(embed, encoder=[*ENCODERS, OWN], start=range(0, len(distinct), 1000))
vectors = {name: np.vstack(part["rows"].tolist()) for name, part in parts.groupby("encoder")}


def features(name, kind):
    texts = corpora[name].data
    if kind == "bag of words":
        return CountVectorizer().fit_transform(texts)
    if kind == "TF-IDF":
        return TfidfTransformer(sublinear_tf=True).fit_transform(WordCounter().fit_transform(texts))
    rows = vectors[kind][pd.Index(distinct).get_indexer(texts)]
    return rows if kind == "SBERT" else normalize(StandardScaler().fit_transform(rows))


TUNED = "GC, this package's defaults"
tuned_scores = {
    name: QueryScorer(cache_dir=study.cache_dir, random_state=seed).fit_transform(data.data)
    for name, data in corpora.items()
    if with_defaults and study.is_full
}


def contest(name, method, seeds):
    data, k = corpora[name], len(corpora[name].target_names)
    if method == "GC":
        found = [gc(log_probs[name], k, seed) for seed in seeds]
    elif method == TUNED:
        models = (GenerativeClustering(k, scorer="precomputed", random_state=s) for s in seeds)
        found = [model.fit_predict(tuned_scores[name]) for model in models]
    elif method == "KL clustering":
        counts = WordCounter().fit_transform(data.data)
        found = [KLClustering(k, random_state=seed).fit_predict(counts) for seed in seeds]
    else:
        rows = features(name, method.removeprefix("k-means on "))
        found = [k_means(rows, k, seed) for seed in seeds]
    return [{"corpus": labelled[name]} | percent_scores(data.target, labels) for labels in found]


kinds = ["bag of words", "TF-IDF", *ENCODERS, OWN]
methods = ["GC", *[TUNED] * bool(tuned_scores), "KL clustering"]
methods += [f"k-means on {kind}" for kind in kinds]
main = study.run(contest, name=corpora, method=methods, seeds=[study.seeds])
show("methods", summarise(main, ["ACC", "NMI", "ARI"], "method", "corpus"))

# %%
PUBLISHED = pd.DataFrame(
    [[77.8, 71.5, 64.2], [65.6, 68.9, 56.7], [31.1, 27.3, 38.2], [3.3, 20.0, 1.7]],
    index=["GC", "k-means on SBERT", "k-means on BERT", "k-means on bag of words"],
    columns=["r2", "r5", "agnews"],
)
nmi = grouped(main, ["name", "method"], "NMI")

fig, axes = plt.subplots(1, len(corpora), figsize=(10, 3.2), sharey=True, squeeze=False)
for ax, name in zip(axes[0], corpora, strict=True):
    means, sds = ([f(nmi[name, method]) for method in methods] for f in (np.mean, np.std))
    bars = ax.barh(methods, means, 0.6, xerr=sds, color="C4", label="here")
    theirs = PUBLISHED.reindex(index=methods, columns=[name])[name]
    (marks,) = ax.plot(theirs, methods, "C5D", label="published")
    ax.set(xlim=(0, 100), xlabel="NMI")
    ax.set_title(labelled[name], parse_math=False)
axes[0, 0].invert_yaxis()
fig.legend(handles=[bars, marks], loc="outside right center")
plt.show()


# %%
def published(*methods):
    return "; ".join(
        f"{name} {' against '.join(map(str, PUBLISHED.loc[list(methods), name]))}"
        for name in PUBLISHED
    )


def against(ours, theirs):
    """Quote two sets of scores, each by corpus, side by side."""
    return "; ".join(
        f"{quote({corpus: ours[corpus]})} against {cell_text(spread(scores))}"
        for corpus, scores in theirs.items()
        if corpus in ours
    )


def here(method):
    return {labelled[name]: nmi[name, method] for name in corpora if method in methods}


comparable = [name for name in corpora if name in PUBLISHED and study.is_full]
claims.add(
    "GC comes within 3 points of its published NMI",
    published("GC") + " (all of AG News)",
    quote(here("GC")),
    [nmi[name, "GC"].mean() >= PUBLISHED.loc["GC", name] - 3 for name in comparable],
)
for method, source in {
    "k-means on bag of words": None,
    "k-means on BERT": None,
    "k-means on SBERT": None,
    "k-means on GPT-2": "argued: a generative model's states make poor embeddings",
    f"k-means on {OWN}": "argued likewise",
    "KL clustering": "not in the paper",
}.items():
    checks = [beats(nmi[name, "GC"], nmi[name, method]) for name in corpora if method in methods]
    measured = against(here("GC"), here(method))
    claims.add(f"GC beats {method}", source or published("GC", method), measured, checks)
claims.add(
    "With this package's defaults, GC beats k-means on SBERT",
    "not in the paper",
    against(here(TUNED), here("k-means on SBERT")),
    [beats(nmi[name, TUNED], nmi[name, "k-means on SBERT"]) for name in tuned_scores],
)
claims.add("GC beats SBERT on Yahoo! Answers", "43.7 against 42.8", "the data is not available", [])

# %% [markdown]
# ## One change at a time
#
# All of these reuse the same scores. For fewer queries, each seed draws its own subset of columns.


# %%
def changed(name, setting, value, seeds):
    data, scores, rows = corpora[name], log_probs[name], []
    for seed in seeds:
        columns, changes = slice(None), {setting: value}
        if setting == "queries":
            columns, changes = np.random.default_rng(seed).permutation(scores.shape[1])[:value], {}
        labels = gc(scores[:, columns], len(data.target_names), seed, **changes)
        rows.append({"corpus": labelled[name]} | percent_scores(data.target, labels))
    return rows


def vary(setting, values):
    return study.run(changed, name=corpora, setting=[setting], value=values, seeds=[study.seeds])


counts = sorted({n for n in (3, 10, 30, 100, 200, 300) if n < n_queries} | {n_queries})
by_alpha = vary("alpha", sorted({0.05, 0.1, 0.25, 0.5, 0.75, 1.0, alpha}))
by_count = vary("queries", counts)

axes = plt.subplots(1, 2, figsize=(10, 3.3), sharey=True)[1]
for ax, runs in zip(axes, [by_alpha, by_count], strict=True):
    for corpus, part in runs.groupby("corpus", sort=False):
        curve = part.groupby("value")["NMI"].agg(["mean", "std"])
        ax.errorbar(curve.index, curve["mean"], curve["std"], marker="o", capsize=3, label=corpus)
axes[0].set(xlabel="alpha (1 is unbiased)", ylabel="NMI")
axes[1].set(xlabel="number of queries", xscale="log", xticks=counts, xticklabels=counts)
for text in axes[1].legend().get_texts():
    text.set_parse_math(False)
plt.show()
show("alpha", summarise(by_alpha, "NMI", "corpus", "value").add_prefix("alpha "))
show("queries", summarise(by_count, "NMI", "corpus", "value").add_suffix(" queries"))

# %% [markdown]
# Without the paper's proposal, each query is weighed against its plain mean probability. The last
# three rows are this package's own choices, switched on one at a time.

# %%
SWITCHES = {
    "as in the paper": ("alpha", alpha),
    "no clipping": ("clip", None),
    "the mean as proposal": ("proposal", "mean"),
    "documents weighted equally": ("weighting", "uniform"),
    "the sequential solver": ("solver", "sequential"),
    "focus": ("focus", True),
}
switched = pd.concat(
    vary(setting, [value]).assign(change=change) for change, (setting, value) in SWITCHES.items()
)
show("switches", summarise(switched, "NMI", "change", "corpus"))


# %%
def side(runs, column, value):
    return {c: part["NMI"] for c, part in runs[runs[column] == value].groupby("corpus", sort=False)}


for claim, rest in {
    f"A biased alpha ({alpha}) beats the unbiased one (1)": side(by_alpha, "value", 1),
    "Clipping helps": side(switched, "change", "no clipping"),
    "The paper's proposal beats the plain mean": side(switched, "change", "the mean as proposal"),
}.items():
    checks = [beats(ours, rest[corpus]) for corpus, ours in here("GC").items()]
    claims.add(claim, "part of the method", against(here("GC"), rest), checks)

fewer = max(n for n in counts if n <= max(counts[0], 2 * n_queries / 3))
most, rest = side(by_count, "value", n_queries), side(by_count, "value", fewer)
claims.add(
    "A few hundred queries suffice: the last ones add under a point",
    "about 300",
    f"{n_queries} against {fewer}: {against(most, rest)}",
    [most[c].mean() - rest[c].mean() < 1 for c in most if fewer < n_queries],
)
claims.record()

# %% [markdown]
# ## Exact scores against landmarks
#
# Landmarks are this package's shortcut, not the paper's: score some documents exactly, and predict
# the scores of the rest. *Same cluster* is the share of documents placed as the exact scores place
# them. (Stored queries were drawn in bfloat16. In float32 the same seed draws slightly different
# ones, which adds to the gap.)

# %%
n_landmarks = study.pick(30, 1000)


def with_landmarks(name, seeds):
    data, k, rows = corpora[name], len(corpora[name].target_names), []
    shortcut = clone(scorer).set_params(n_landmarks=n_landmarks, verbose=False)
    scores = shortcut.fit_transform(data.data)
    for seed in seeds:
        exact, near = gc(log_probs[name], k, seed), gc(scores, k, seed)
        rows.append(
            {
                "corpus": labelled[name],
                "NMI, exact": percent_scores(data.target, exact)["NMI"],
                f"NMI, {n_landmarks} landmarks": percent_scores(data.target, near)["NMI"],
                "same cluster": 100 * clustering_accuracy(exact, near),
            }
        )
    return rows


near = study.run(with_landmarks, n_jobs=1, name=corpora, seeds=[study.seeds])
show("landmarks", summarise(near, list(near.columns[-3:]), "corpus"))

# %% [markdown]
# ## The questions that the authors left open
#
# Which model, which prompt, and at what cost? Each variant below scores a sample of each corpus
# with fewer queries, and changes one thing. The last is this package's default scorer and
# clustering, with all its queries. Seconds cover sampling and scoring, with the model already loaded. The samples are
# small, and each has one draw of queries, so read gaps of a few points as noise.

# %%
n_sampled, n_fewer = study.pick((40, 20), (300, 100))
print(f"{n_sampled} documents from each corpus, {n_fewer} queries.")
base = clone(scorer).set_params(n_queries=n_fewer, max_sampling_tokens=None, cache_dir=None)
VARIANTS = {
    "as above": {},
    "queries half as long": {"max_query_tokens": max(1, max_query_tokens // 2)},
    "ask for the topic": {"prompt": DEFAULT_PROMPTS[0]},
} | study.pick(
    {},
    {
        "ask for a title": {"prompt": DEFAULT_PROMPTS[2]},
        "topic, keywords and title together": {"prompt": DEFAULT_PROMPTS},
        "flan-t5-base": {"model": "google/flan-t5-base"},
        "SmolLM2-135M, a causal model": {"model": "HuggingFaceTB/SmolLM2-135M-Instruct"},
        "the package's defaults": None,
    },
)


def explore(variant, name, seeds):
    data, changes = corpora[name], VARIANTS[variant]
    rows = np.random.default_rng(seed).permutation(len(data.data))[:n_sampled]
    texts, classes = [data.data[row] for row in rows], data.target[rows]
    tried = QueryScorer(random_state=seed) if changes is None else clone(base).set_params(**changes)
    tried.pooled_states(texts[:1])  # loads the model
    started = time.perf_counter()
    scores = tried.fit_transform(texts)
    seconds, k = time.perf_counter() - started, len(set(classes))
    settings = {} if changes is None else PAPER
    models = (GenerativeClustering(k, scorer="precomputed", random_state=s) for s in seeds)
    return [
        {"corpus": labelled[name], "seconds": seconds}
        | percent_scores(classes, model.set_params(**settings).fit_predict(scores))
        for model in models
    ]


tried = study.run(explore, n_jobs=1, variant=VARIANTS, name=corpora, seeds=[study.seeds])
overall = tried.groupby("variant", sort=False)[["NMI", "seconds"]].mean()
show("variants", summarise(tried, "NMI", "variant", "corpus").join(overall.add_prefix("mean ")))

ax = plots.plot_trade_off(overall["seconds"], overall["NMI"])
ax.set(xlabel=f"seconds for {n_sampled} documents", ylabel="mean NMI")
plt.show()
record(stored_scores=is_stored)
