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
# The quick scale takes a minute or two, on 400 Reuters stories, and leaves out the larger models.
#
# | Parameter | What it changes |
# |:--|:--|
# | `model`, `prompt`, `precision` | GC and the scorer's states, except in the section on the gap to the paper |
# | `n_queries`, `max_query_tokens`, `max_sampling_tokens` | GC, except in that section, which has its own settings |
# | `max_doc_tokens` | the same runs of GC, and BERT, GPT-2 and the scorer's states |
# | `alpha`, `clip` | every run of GC but the one with this package's defaults, and no baseline |
# | `sbert` | only k-means on SBERT |
# | `n_documents` | only the size of the samples in the section on the gap to the paper |
# | `seeds`, `dataset`, `text_column`, `label_column` | every experiment |
# | `seed` | the queries and the samples. Any but 0 needs fresh scores |

# %% tags=["parameters"]
scale = "quick"  # or "full"
dataset = None  # a name, a labelled file, or a list; None is r2, r5 and agnews at full scale
text_column = None
label_column = "label"
seeds = None  # how many, or a list; None is 3 when quick, and 5 when full
seed = 0  # draws the queries and the samples

model = None  # a name or a folder; None is the model of the stored scores
prompt = "Generate a question about this text: {}"
n_queries = 300
max_query_tokens = 4
max_doc_tokens = 64
max_sampling_tokens = 512
precision = "auto"
alpha = 0.25
clip = 5.0
sbert = "sentence-transformers/all-MiniLM-L6-v2"
n_documents = None  # from each corpus, to study the gap; None is 40 when quick, and 250 when full

# %% tags=["verdicts"]
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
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
    load_scores,
    plots,
    record,
)
from infoclust.generative.prompts import DEFAULT_PROMPTS
from infoclust.studies.contestants import timed_scores
from infoclust.studies.data import choose_datasets
from infoclust.studies.stored_scores import SAMPLES, exact_scores
from infoclust.studies.study import Study
from infoclust.studies.tables import Tables, percent_scores, summarise
from infoclust.studies.verdicts import MATCHES, OURS, PAPER, Verdicts

plots.use_style()
study = Study(scale, seeds, quick_seeds=3, full_seeds=5)
draws = [2 * each + i for each in study.seeds for i in range(2)]
model = model or load_scores(study.pick("reuters8", "r2")).settings["model"]
tables = Tables()

# %%
reading = {"texts": True, "text_column": text_column, "label_column": label_column}
sources = dataset or study.pick("reuters8", ["r2", "r5", "agnews"])
sample = study.pick({"n_samples": 400} if dataset else SAMPLES["reuters8"], {})
corpora = choose_datasets(sources, **reading, **sample, random_state=seed)
labelled = {name: "agnews (test split)" if name == "agnews" else name for name in corpora}
print(", ".join(f"{labelled[name]}: {len(data.data):,} texts" for name, data in corpora.items()))

# %% [markdown]
# ## The claims
#
# Scores are in per cent, as mean ± standard deviation. Effects are in points of NMI, and a case is
# one corpus. The paper's model is replaced by another, so **these verdicts are on the method
# with a stand-in**, and none of them confirms or refutes the paper's numbers. Every verdict uses
# exact scores, never landmarks, and every interval allows for the luck of the draw of queries.
#
# Each verdict rests on an *effect*, such as the gap between two methods averaged over the cases,
# and on its 95% interval. A claim holds if the whole interval is past the *bar*, and is inconclusive
# if the interval includes the bar. The bars are ours, even where the claim is the paper's.
# [How claims are judged](../../docs/reproductions.md#how-claims-are-judged) has the details.

# %% tags=["verdicts"]
verdicts = Verdicts(study)

# %% [markdown]
# ## How the set-up differs from the paper's
#
# | | The authors | Here, by default |
# |:--|:--|:--|
# | Language model | doc2query, a T5-base trained to write search queries | flan-t5-base, which has the same size and architecture, asked to write a question. The quick scale takes flan-t5-small |
# | Queries | 1,024, of up to 64 tokens | 300, of up to 4 tokens: only how a question starts |
# | Tokens read | 64 to score and 512 to sample, the prompt included | the same, with the prompt on top |
# | Arithmetic | a GPU | int8 or bfloat16, to suit the processor; stored scores are rounded to 1/32 nat |
# | AG News | all 127,600 stories | the 7,600 of the test split. flan-t5 was tuned on a collection that includes AG News |
# | Yahoo! Answers | used | not available |
# | SBERT | the best of several models | all-MiniLM-L6-v2 |
# | BERT, GPT-2 | details not at hand | the mean last state over the same 64 tokens as GC, standardised, at unit length |
# | Repeated runs | | each corpus has one draw of queries; its luck is estimated by resampling those queries |
# | Recursive clustering | an index for generative retrieval | two levels, scored by their purity; no retrieval |
#
# Clipping, the proposal, alpha, the solver and its ten restarts are the paper's.
# **A claim that fails here fails for this stand-in**, and may well hold for doc2query. The last
# experiment measures how much the model, the prompt and the queries matter.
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

AS_PUBLISHED = {
    "alpha": alpha,
    "clip": clip,
    "solver": "batch",
    "weighting": "mass",
    "focus": False,
}


def gc(scores, k, seed, **changes):
    settings = AS_PUBLISHED | changes
    model = GenerativeClustering(k, scorer="precomputed", random_state=seed, **settings)
    return model.fit_predict(scores)


def k_means(rows, k, seed):
    return KMeans(k, n_init=10, random_state=seed).fit_predict(rows)


def scored(name, labels):
    return {"corpus": labelled[name]} | percent_scores(corpora[name].target, labels)


# %% [markdown]
# ## GC against the baselines
#
# The paper's baselines are k-means on a bag of words, on BERT and on SBERT. Four more are added here.
# GPT-2 and the scorer's own states test whether a generative model's *probabilities* beat its
# *embeddings*. TF-IDF and KL clustering show what words can do when they are handled with care.
# The embeddings come first.

# %%
ENCODERS = {"SBERT": sbert} | study.pick(
    {}, {"BERT": "google-bert/bert-base-uncased", "GPT-2": "openai-community/gpt2"}
)
OWN = "the scorer's states"
distinct = list(dict.fromkeys(text for data in corpora.values() for text in data.data))


def embed(encoder, start):
    texts = distinct[start : start + 1000]
    if encoder == OWN:
        return {"rows": clone(scorer).pooled_states(texts)}
    transformers.logging.set_verbosity_error()  # or BERT lists the output layers that go unused
    limit = None if encoder == "SBERT" else max_doc_tokens
    return {"rows": SentenceEmbedder(ENCODERS[encoder], max_tokens=limit).transform(texts)}


parts = study.run(embed, encoder=[*ENCODERS, OWN], start=range(0, len(distinct), 1000))
vectors = {name: np.vstack(part["rows"].tolist()) for name, part in parts.groupby("encoder")}


def on_embeddings(name, encoder, seeds):
    rows = vectors[encoder][pd.Index(distinct).get_indexer(corpora[name].data)]
    rows = rows if encoder == "SBERT" else normalize(StandardScaler().fit_transform(rows))
    k, method = len(corpora[name].target_names), {"method": f"k-means on {encoder}"}
    return [method | scored(name, k_means(rows, k, seed)) for seed in seeds]


runs = study.run(on_embeddings, name=corpora, encoder=[*ENCODERS, OWN], seeds=[study.seeds])
tables.show("embeddings", summarise(runs, ["ACC", "NMI", "ARI"], "method", "corpus"))

# %% [markdown]
# Next come GC, with the paper's procedure, and the methods that count words. The seeds change only
# the clustering's starts here, so GC's spread is far too small: it leaves out the draw of the
# queries. The next section measures that.


# %%
def contest(name, method, seeds):
    texts, k = corpora[name].data, len(corpora[name].target_names)
    if method == "GC":
        return [scored(name, gc(log_probs[name], k, seed)) for seed in seeds]
    rows = (CountVectorizer() if "bag of words" in method else WordCounter()).fit_transform(texts)
    if method == "KL clustering":
        return [scored(name, KLClustering(k, random_state=s).fit_predict(rows)) for s in seeds]
    if "TF-IDF" in method:
        rows = TfidfTransformer(sublinear_tf=True).fit_transform(rows)
    return [scored(name, k_means(rows, k, seed)) for seed in seeds]


methods = ["GC", "KL clustering", "k-means on bag of words", "k-means on TF-IDF"]
runs = study.run(contest, name=corpora, method=methods, seeds=[study.seeds])
tables.show("methods", summarise(runs, ["ACC", "NMI", "ARI"], "method", "corpus"))

# %% tags=["verdicts"]
PUBLISHED = pd.DataFrame(
    [[77.8, 71.5, 64.2], [65.6, 68.9, 56.7], [31.1, 27.3, 38.2], [3.3, 20.0, 1.7]],
    index=["GC", "k-means on SBERT", "k-means on BERT", "k-means on bag of words"],
    columns=["r2", "r5", "agnews"],
)

# %%
everything = tables["methods"] | tables["embeddings"]
methods = list(everything)

fig, axes = plt.subplots(1, len(corpora), figsize=(10, 3.2), sharey=True, squeeze=False)
for ax, name in zip(axes[0], corpora, strict=True):
    means = [row[f"{labelled[name]} NMI"]["mean"] for row in everything.values()]
    bars = ax.barh(methods, means, 0.6, color="C4", label="here")
    theirs = PUBLISHED.reindex(index=methods, columns=[name])[name]
    (marks,) = ax.plot(theirs, methods, "C5D", label="published")
    ax.set(xlim=(0, 100), xlabel="NMI")
    ax.set_title(labelled[name], parse_math=False)
axes[0, 0].invert_yaxis()
fig.legend(handles=[bars, marks], loc="outside right center")
plots.show(
    "A bar chart for each corpus of the NMI of generative clustering and of each baseline. "
    "Diamonds mark the published figures, where there are any."
)

# %% [markdown]
# ## One change at a time
#
# Another draw of queries would give other scores. Scoring a corpus many times is too slow, so each
# run below *resamples* the queries: it draws columns of the score matrix with replacement, and also
# takes new starts for the clustering. This is the bootstrap. The standard deviation of these runs
# estimates how much a fresh draw would change the result. A resample repeats some queries and
# misses others, so its scores tend to be a little lower than those above.
#
# Each seed gives two resamples, and every setting gets the same ones. For fewer queries, a run takes
# the first columns of its resample.


# %%
def resampled(name, draw):
    scores = log_probs[name]
    return scores[:, np.random.default_rng(draw).integers(scores.shape[1], size=scores.shape[1])]


def changed(name, setting, value, draw):
    scores, changes = resampled(name, draw), {setting: value}
    if setting == "queries":
        scores, changes = scores[:, :value], {}
    return scored(name, gc(scores, len(corpora[name].target_names), draw, **changes))


def vary(setting, values):
    return study.run(changed, name=corpora, setting=[setting], value=values, draw=draws)


counts = sorted({n for n in (3, 10, 30, 100, 200) if n < n_queries} | {n_queries})
by_alpha = vary("alpha", sorted({0.05, 0.1, 0.25, 0.5, 0.75, 1.0, alpha}))
by_count = vary("queries", counts)

axes = plt.subplots(1, 2, figsize=(10, 3.3), sharey=True)[1]
for ax, runs in zip(axes, [by_alpha, by_count], strict=True):
    lines = {"hue": "corpus", "style": "corpus", "markers": True, "legend": ax is axes[1]}
    sns.lineplot(runs, x="value", y="NMI", errorbar="sd", err_style="bars", ax=ax, **lines)
axes[0].set(xlabel="alpha (1 is unbiased)", ylabel="NMI")
axes[1].set(xlabel="number of queries", xscale="log", xticks=counts, xticklabels=counts)
for text in axes[1].legend().get_texts():
    text.set_parse_math(False)
plots.show(
    "Two line charts of NMI, with a line and error bars for each corpus: against alpha on the "
    "left, and against the number of queries on the right."
)
tables.show("alpha", summarise(by_alpha, "NMI", "corpus", "value").add_prefix("alpha "))
tables.show("queries", summarise(by_count, "NMI", "corpus", "value").add_suffix(" queries"))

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
tables.show("switches", summarise(switched, "NMI", "change", "corpus"))

# %% [markdown]
# Two settings that share a resample share much of its luck, so they are compared run by run. These
# are the gains in NMI from each part of the method.


# %%
def of(runs, column, value):
    return runs[runs[column] == value].set_index(["corpus", "draw"])["NMI"]


as_published = of(switched, "change", "as in the paper")
fewer = max(n for n in counts if n <= max(counts[0], 2 * n_queries / 3))
without = {
    "the biased alpha": of(by_alpha, "value", 1),
    "clipping": of(switched, "change", "no clipping"),
    "the paper's proposal": of(switched, "change", "the mean as proposal"),
} | ({"the last queries": of(by_count, "value", fewer)} if fewer < n_queries else {})
gains = pd.concat(
    (as_published - rest).reset_index().assign(part=part) for part, rest in without.items()
)
tables.show("gains", summarise(gains, "NMI", "part", "corpus"))
print(f"The last queries are those after the first {fewer}.")

# %% [markdown]
# ## Clusters within clusters
#
# The paper also applies GC recursively. That gives each document a *code*, its path in a tree of
# clusters, which a retrieval model can learn to write. It needs no new scores: each cluster's rows
# are clustered again, with a proposal and clipping limits fitted to those rows alone.
#
# Below, the first level has a cluster for each class, and the next two split each cluster in three.
# Each level is compared with one flat clustering into as many parts. *Purity* is the share of
# documents that belong to the largest class of their part. Each seed gives one resample.


# %%
def codes(scores, branches, seed):
    """Return each document's path, where level i splits every cluster into `branches[i]`."""
    paths = np.zeros((len(scores), len(branches)), dtype=int)
    if branches and len(np.unique(scores, axis=0)) >= branches[0]:
        paths[:, 0] = gc(scores, branches[0], seed)
        for cluster in np.unique(paths[:, 0]):
            members = paths[:, 0] == cluster
            paths[members, 1:] = codes(scores[members], branches[1:], seed)
    return paths


def in_levels(name, draw):
    data, scores, rows = corpora[name], resampled(name, draw), []
    paths = codes(scores, [len(data.target_names), 3, 3], draw)
    for level in (1, 2, 3):
        parts = np.unique(paths[:, :level], axis=0, return_inverse=True)[1]
        flat = parts if level == 1 else gc(scores, parts.max() + 1, draw)
        nested, flat = (
            100 * pd.crosstab(labels, data.target).max(axis=1).sum() / len(labels)
            for labels in (parts, flat)
        )
        row = {"corpus": labelled[name], "level": f"level {level}", "parts": parts.max() + 1}
        rows.append(row | {"purity": nested, "flat purity": flat, "gain": nested - flat})
    return rows


nested = study.run(in_levels, name=corpora, draw=study.seeds)
tables.show("hierarchy", summarise(nested, list(nested.columns[-4:]), ["corpus", "level"]))

# %% [markdown]
# ## Exact scores against landmarks
#
# Landmarks are this package's shortcut, not the paper's: score some documents exactly, and predict
# the scores of the rest. *Same cluster* is the share of documents placed as the exact scores place
# them. (On another kind of processor the same seed may draw slightly different queries from the stored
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
tables.show("landmarks", summarise(near, list(near.columns[-3:]), "corpus"))

# %% [markdown]
# ## What explains the gap to the paper?
#
# Four things may matter: the model's size, what it was trained or asked to write, the number of
# queries, and their length. Scoring whole corpora in every way would
# take days on a processor, so each variant below scores the same sample of each corpus, in int8,
# and changes one thing from the variant that it starts from. Here queries are sampled from the first
# 64 tokens of a document. Every corpus gets the same settings.

# %%
n_sampled, n_fewer = n_documents or study.pick(40, 250), study.pick(20, 100)
print(f"{n_sampled} documents from each corpus, and {n_fewer} queries to start with.")
SMALL, BASE, DEFAULTS = "flan-t5-small", "flan-t5-base", "base, with this package's defaults"
COMMON = {"precision": "int8", "random_state": seed}
START = {"prompt": "Generate a question about this text: {}", "n_prefixes": None}
START |= {"model": "google/flan-t5-small", "n_queries": n_fewer, "max_query_tokens": 4}
CHANGES = {  # the variant that each one starts from, and what it changes
    "small, ten times the queries": (SMALL, {"n_queries": 10 * n_fewer}),
    "small, whole queries": (SMALL, {"max_query_tokens": 64}),
}
if study.is_full:
    KEYWORDS = {"prompt": DEFAULT_PROMPTS[1]}
    CHANGES |= {
        "small, asked for keywords": (SMALL, KEYWORDS),
        BASE: (SMALL, {"model": "google/flan-t5-base"}),
        "base, asked for a search query": (BASE, {"prompt": "Write a search query for: {}"}),
        "base, asked for keywords": (BASE, KEYWORDS),
        DEFAULTS: (BASE, None),
    }
variants = {SMALL: START}
for variant, (parent, change) in CHANGES.items():
    before = variants[parent]
    variants[variant] = before | change if change else {"model": before["model"]}

sampled, texts, sample_scores, seconds = {}, {}, {}, {}
for name, data in corpora.items():
    sampled[name] = np.random.default_rng(seed).permutation(len(data.data))[:n_sampled]
    texts[name] = [data.data[row] for row in sampled[name]]
for variant, settings in variants.items():
    for name in corpora:
        found = study.keep(timed_scores, texts=texts[name], settings=settings | COMMON)
        sample_scores[variant, name], seconds[variant, name] = found

# %% [markdown]
# Two rows of reference show how a sample differs from its corpus: the sample's rows of the scores
# used so far, and SBERT. Each score is the mean over the seeds. Its ± is the standard deviation over
# resamples of both the documents and the queries, so it says how far another sample and another draw
# might move it. Seconds cover sampling and scoring one corpus's sample, with the model loaded. The
# published run used one core of a shared AMD EPYC, so they are rough.

# %%
SO_FAR, SBERT = "the scores used so far", "k-means on SBERT"
for name in corpora:
    sample_scores[SO_FAR, name] = log_probs[name][sampled[name]]
    sample_scores[SBERT, name] = SentenceEmbedder(sbert).transform(texts[name])


def on_sample(variant, name, draw, resample):
    scores, classes = sample_scores[variant, name], corpora[name].target[sampled[name]]
    k, rng = len(set(classes)), np.random.default_rng(draw)
    if resample:
        rows, columns = (rng.integers(size, size=size) for size in scores.shape)
        scores = scores[rows] if variant == SBERT else scores[rows][:, columns]
        classes = classes[rows]
    if variant == DEFAULTS:
        model = GenerativeClustering(k, scorer="precomputed", random_state=draw)
        labels = model.fit_predict(scores)
    else:
        labels = (k_means if variant == SBERT else gc)(scores, k, draw)
    return percent_scores(classes, labels)["NMI"]


def with_error(variant, less=None):
    """Return the NMI of a variant on each corpus, or its gain over another on the same runs."""
    row = {}
    for name in corpora:
        plain, resamples = (nmi[variant, name, r] - nmi.get((less, name, r), 0) for r in (0, 1))
        row[labelled[name]] = {
            "mean": round(plain.mean(), 3),
            "sd": round(resamples.std(ddof=1), 3),
        }
    return row


nmi = {
    (variant, name, resample): np.array([on_sample(variant, name, d, resample) for d in each])
    for variant, name in sample_scores
    for resample, each in enumerate([study.seeds, draws])
}
table = pd.DataFrame.from_dict({v: with_error(v) for v in [SO_FAR, SBERT, *variants]}, "index")
table["mean NMI"] = table.map(lambda cell: cell["mean"]).mean(axis=1).round(3)
table["seconds"] = pd.Series(seconds).groupby(level=0).mean().round(1)
tables.show("variants", table)

ax = plots.plot_trade_off(table["seconds"].dropna(), table["mean NMI"][list(variants)])
ax.set(xlabel=f"seconds for {n_sampled} documents", ylabel="mean NMI")
plots.show(
    "A scatter plot of mean NMI against seconds, on a logarithmic axis, with a point for each "
    "model and prompt. Grey steps join the variants that are better than every faster one."
)
record(stored_scores=is_stored)

# %% [markdown]
# The next table is each variant's gain in NMI over the one that it starts from.

# %%
pairs = [(variant, parent) for variant, (parent, _) in CHANGES.items()]
pairs += [(variant, SBERT) for variant in (BASE, DEFAULTS) if variant in variants]
tables.show("variant_gains", {f"{a}, against {b}": with_error(a, b) for a, b in pairs})

# %% [markdown]
# ## The verdicts
#
# These cells read nothing but the tables above. GC's score is the one with all its
# queries, and its error is the spread of the resamples. The headline table puts the two together.

# %% tags=["verdicts"]
n = len(study.seeds)
scores = tables.estimates("methods", n) | tables.estimates("embeddings", n)
luck, gains = (tables.estimates(name, len(draws), bootstrap=True) for name in ("switches", "gains"))
nested = tables.estimates("hierarchy", n, bootstrap=True)
names = list(tables["alpha"])
ours = {
    name: replace(luck["as in the paper", name], value=scores["GC", f"{name} NMI"].value)
    for name in names
}
headline = {
    method: {name: row[f"{name} NMI"] for name in names}
    for method, row in (tables["methods"] | tables["embeddings"]).items()
}
for name in names:
    headline["GC"][name] = tables["switches"]["as in the paper"][name] | {"mean": ours[name].value}
for method, row in headline.items():
    known = PUBLISHED.loc[method].items() if method in PUBLISHED.index else []
    row["published"] = "; ".join(f"{name} {value}" for name, value in known)
tables.show("headline", headline)

is_theirs = study.is_full and model == "doc2query/all-with_prefix-t5-base-v1"
verdicts.add(
    "GC comes within 3 points of its published NMI",
    PAPER,
    {n: ours[n] - PUBLISHED.loc["GC", n] for n in names if is_theirs and n in PUBLISHED},
    above=MATCHES,
    published=headline["GC"]["published"],
    note="" if is_theirs else "This needs the authors' model, at full scale",
)
for method, (whose, published) in {
    "k-means on bag of words": (PAPER, "by 51.5 to 74.5"),
    "k-means on BERT": (PAPER, "by 26.0 to 46.7"),
    "k-means on SBERT": (PAPER, "by 2.6 to 12.2"),
    "k-means on GPT-2": (OURS, ""),
    "k-means on the scorer's states": (OURS, ""),
    "KL clustering": (OURS, ""),
}.items():
    cases = {n: ours[n] - scores[method, f"{n} NMI"] for n in names if method in headline}
    verdicts.add(f"GC beats {method}", whose, cases, published=published)
for claim, part, bar in [
    ("The biased alpha beats the unbiased one", "the biased alpha", {}),
    ("Clipping helps", "clipping", {}),
    ("The paper's proposal beats the plain mean", "the paper's proposal", {}),
    ("A few hundred queries suffice: the last ones add little", "the last queries", {"below": 1}),
]:
    cases = {name: gain for (each, name), gain in gains.items() if each == part}
    verdicts.add(claim, PAPER, cases, published="part of the method", **bar)
verdicts.add(
    "GC beats SBERT on Yahoo! Answers",
    PAPER,
    {},
    published="by 0.9",
    note="The data is not at hand",
)
verdicts.add(
    "Recursive GC improves generative retrieval", PAPER, {}, note="No retrieval model was trained"
)
verdicts.add(
    "Recursive GC is within 3 points of the purity of as many flat clusters",
    OURS,
    {row: gain for (row, column), gain in nested.items() if column == "gain" and row[-1] != "1"},
    above=MATCHES,
)
on_samples = tables.estimates("variant_gains", len(draws), bootstrap=True)
for claim, pair in {
    "ten times the queries help": "small, ten times the queries, against flan-t5-small",
    "whole queries beat their first four tokens": "small, whole queries, against flan-t5-small",
    "flan-t5-base beats flan-t5-small": "flan-t5-base, against flan-t5-small",
    "GC with flan-t5-base beats SBERT": "flan-t5-base, against k-means on SBERT",
}.items():
    cases = {name: gain for (each, name), gain in on_samples.items() if each == pair}
    verdicts.add(f"On samples, {claim}", OURS, cases)
verdicts.record(tables)

# %% [markdown]
# ## Conclusion
#
# This describes the published run, at full scale with the default parameters.
#
# - **The central idea points the right way, but this run does not settle it.** The biased weights give
#   better clusters than the unbiased ones on every corpus, yet the interval of the mean gain includes
#   zero. Neither the paper's proposal nor clipping makes a visible difference with queries this short.
# - **The paper's figures are not reached, and are not refuted either.** With flan-t5-base, GC is 6 to
#   19 points below them. It is ahead of SBERT and KL clustering on r2, and behind both on r5. On agnews
#   it is level with SBERT, and behind KL clustering. So the model's size does not explain the gap.
# - **No single change closes the gap.** On samples, ten times the queries gain about five points, the
#   larger model about two, and longer queries nothing. The prompt moves the score most, by up to about
#   twenty points, but in different directions on different corpora. The samples are small, so none of
#   these mean gains is certain. What we could not vary is doc2query's training to write search queries.
# - **This package's own defaults come closest.** They pool several prompts, and with flan-t5-base they
#   come within about two points of the published figure on r2, and within about seven on the others.
#   That is on samples, with defaults that were tuned on these corpora, and is not the paper's procedure.
# - **Recursive clustering costs little.** Its parts are nearly as pure as those of one flat clustering.
