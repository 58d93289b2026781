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
# # Reproducing Sparse GEMINI, Kauri and Douglas
#
# Ohl et al., *Sparse and geometry-aware generalisation of the mutual information for joint
# discriminative clustering and feature selection* (2024), and the unsupervised trees of arXiv
# 2402.12232. [Lesson 6](../06_explainable_clusters.ipynb) teaches them.
#
# ```sh
# infoclust run reproductions/sparse_gemini -p scale full
# infoclust run reproductions/sparse_gemini -p scale full -p keep 0.8 -p dataset mine.csv
# ```
#
# The quick scale takes under a minute, with the one-vs-one MMD alone, and wine as its real data.

# %% tags=["parameters"]
scale = "quick"  # or "full"
dataset = None  # in place of the real data: a name, a file of numbers with labels, or a list
label_column = "label"
seeds = None  # how many, or a list; None is 2 when quick, and 5 when full
seed = 0  # added to each of them, to draw the simulated data
keep = 0.9  # the share of the dense objective that the chosen model must keep
growth = None  # of the penalty at each step; None is the paper's 1.05, or 1.1 on real data
dynamic = False  # recompute the affinity on the features that are left
leaves_per_cluster = 2  # the size of Kauri's tree, and of its rival

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.kernel_approximation import Nystroem
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from infoclust import DouglasTree, KauriTree, SparseGeminiClustering, celeux_one, celeux_two, plots
from infoclust.gemini.douglas import MAX_CELLS
from infoclust.studies.claims import Claims, beats
from infoclust.studies.data import choose_datasets
from infoclust.studies.study import Study
from infoclust.studies.tables import grouped, quote, show, summarise

plots.use_style()
study = Study(scale, seeds, quick_seeds=2, full_seeds=5)
reading = {"texts": False, "label_column": label_column, "n_samples": study.pick(500, None)}
real = choose_datasets(dataset or study.pick("wine", ["congress", "heart"]), **reading)
for_trees = real if dataset else real | choose_datasets(["wine", "iris"], **reading)

# %% [markdown]
# ## The claims
#
# The papers' result tables are **not at hand**. So the claims are those of their abstracts, and the
# thresholds that test them are this notebook's. [Benchmarks](../../docs/benchmarks.md) compares the
# same methods with the authors' package, GemClus.
#
# Scores are in per cent, as mean ± standard deviation over seeds. *VSER* is the share of all
# columns that are wrongly kept or dropped, and *CVR* the share of informative columns kept. One
# method *beats* another if its mean is higher by half a point, and by twice the standard error of
# the gap; it *matches* the other if that does not beat it by 3 points.

# %%
claims = Claims(study)

# %% [markdown]
# ## How the set-up differs from the papers'
#
# | | The authors | Here, at full scale |
# |:--|:--|:--|
# | Runs | 20 | 5, each on newly simulated data with groups of equal size |
# | Start of the path | one dense model, from random weights | the best of ten by the objective, from k-means boundaries |
# | Optimiser | Adam, then SGD with momentum, in batches of 30 to 200 | the library's own, on all rows; Wasserstein on over 1,000 rows in batches of 300 |
# | First penalty | 1 | 2% of the objective, on scaled features |
# | Each step | up to 200 epochs, with a patience of 10 | up to 300, until the objective stalls |
# | Wasserstein | exact transport | Sinkhorn's entropic transport |
# | Rivals | other methods of feature selection | k-means on all columns |
# | Trees | their own data sets and sizes | four small sets; two leaves for each cluster, and one cut for each feature |
# | Left out | noisy MNIST, the prostate data | |
#
# The scenarios, hidden units, the penalty's growth and the 90% rule are the paper's. So is the
# affinity: on one-hot votes for congress, and on standardised columns for heart.
#
# ## Simulated data
#
# In scenarios 1 to 5, five columns carry three groups whose means lie *mu* apart, and the other
# columns are noise. In `celeux_two`, two columns carry four groups, nine are noisy copies of those
# two, and three are noise.

# %%
SCENARIOS = {  # rows, noise columns, mu, hidden units
    "1: 30 rows, mu 0.6": (30, 20, 0.6, 10),
    "2: 30 rows, mu 1.7": (30, 20, 1.7, 10),
    "3: 300 rows, mu 0.6": (300, 20, 0.6, 10),
    "4: 300 rows, mu 1.7": (300, 20, 1.7, 10),
    "5: as 4, 95 noise columns": (300, 95, 1.7, 15),
}
MODELS = {
    f"{model} {name} {mode}": {"model": model, "divergence": name.lower(), "mode": mode.lower()}
    for model in ("linear", "mlp")
    for name in study.pick(["MMD"], ["MMD", "Wasserstein"])
    for mode in study.pick(["OvO"], ["OvA", "OvO"])
}
two_rows = study.pick(500, 2000)


def select(method, X, y, seed, affinity=None, **settings):
    """Return a method's ARI, and which columns it keeps."""
    if method == "k-means":
        model, kept = KMeans(len(set(y)), n_init=10, random_state=seed).fit(X), [True] * X.shape[1]
    else:
        settings |= MODELS[method] | {"keep": keep, "dynamic": dynamic, "random_state": seed}
        model = SparseGeminiClustering(len(set(y)), **settings).fit(X, affinity=affinity)
        kept = model.get_support()
    ari = 100 * adjusted_rand_score(y, model.labels_)
    return {"ARI": ari, "kept": np.array(kept), "columns kept": sum(kept)}


def simulated(scenario, method, run):
    if scenario == "celeux_two":
        (X, y), informative, hidden = celeux_two(two_rows, random_state=seed + run), 2, 5
    else:
        *shape, hidden = SCENARIOS[scenario]
        (X, y), informative = celeux_one(*shape, random_state=seed + run), 5
    row = select(method, X, y, run, hidden=hidden, growth=growth or 1.05)
    truth = np.arange(X.shape[1]) < informative
    return row | {
        "VSER": 100 * np.mean(row["kept"] != truth),
        "CVR": 100 * row["kept"][truth].mean(),
    }


methods = [*MODELS, "k-means"]
runs = study.run(simulated, scenario=[*SCENARIOS, "celeux_two"], method=methods, run=study.seeds)
show("ARI", summarise(runs, "ARI", "method", "scenario"))

# %% [markdown]
# The middle group of scenarios 1 to 5 lies at the mean of all the data, where one-vs-all MMD cannot
# see it (lesson 4). Next come VSER, where lower is better, and CVR. k-means keeps every column.

# %%
show("VSER", summarise(runs, "VSER", "method", "scenario"))
show("CVR", summarise(runs, "CVR", "method", "scenario"))

# %%
sparse = runs[runs["method"] != "k-means"]
by_scenario = dict(list(sparse.groupby("scenario", sort=False)))
fig, axes = plt.subplots(2, 3, figsize=(10, 4.2), sharey=True)
for ax, (scenario, part) in zip(axes.flat, by_scenario.items(), strict=True):
    shares = 100 * np.mean(part["kept"].tolist(), axis=0)
    columns, informative = np.arange(1, len(shares) + 1), 2 if scenario == "celeux_two" else 5
    ax.bar(columns[:informative], shares[:informative], color="C0", label="informative")
    ax.bar(columns[informative:], shares[informative:], color="C1", label="noise, or a copy")
    ax.set(title=scenario, xticks=[1, informative, len(shares)] if len(shares) < 50 else [5, 100])
fig.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=2)
fig.supxlabel("column", size=10)
fig.supylabel("kept in this share of all runs (%)", size=10)
plt.show()

# %% [markdown]
# Each claim on these is checked once for each model and scenario that it covers.

# %%
cell = dict(list(runs.groupby(["scenario", "method"])))
first, second, third, fourth, fifth = SCENARIOS
for claim, scenarios in {
    "With 300 rows in distinct groups, Sparse GEMINI finds the informative columns": [
        fourth,
        fifth,
    ],
    "It finds them with only 30 rows, or with overlapping groups": [first, second, third],
    "It prefers the informative columns to their noisy copies": ["celeux_two"],
}.items():
    parts = [cell[scenario, method] for scenario in scenarios for method in MODELS]
    pooled = pd.concat(parts)
    claims.add(
        f"{claim} (CVR 80 or more, VSER 10 or less)",
        "selects relevant variables",
        quote({"CVR": pooled["CVR"], "VSER": pooled["VSER"]}),
        [part["CVR"].mean() >= 80 and part["VSER"].mean() <= 10 for part in parts],
    )
cases = [(scenario, method) for scenario in by_scenario for method in MODELS]
means = runs.groupby(runs["method"] == "k-means")["ARI"].mean()
claims.add(
    "On the simulated data it matches k-means on all columns",
    "competitive",
    f"mean ARI {means[False]:.1f}, against {means[True]:.1f}",
    [not beats(cell[s, "k-means"]["ARI"], cell[s, m]["ARI"], margin=3) for s, m in cases],
)

# %% [markdown]
# ## Real data
#
# Nobody knows the informative columns here, so the question is how few will do.


# %%
def columns_of(name, data):
    return data.data if name == "congress" else StandardScaler().fit_transform(data.data)


def on_real(name, method, run):
    X, affinity = columns_of(name, real[name]), None
    if name == "congress" and not dynamic:
        votes = OneHotEncoder(sparse_output=False).fit_transform(X)
        affinity = votes @ votes.T
        if "Wasserstein" in method:
            affinity = np.sqrt(2 * (X.shape[1] - affinity))
    hidden = 10 if name == "congress" else 20
    return select(method, X, real[name].target, run, affinity, hidden=hidden, growth=growth or 1.1)


chosen = study.run(on_real, name=real, method=methods, run=study.seeds)
show("real_data", summarise(chosen, ["ARI", "columns kept"], "method", "name"))

cell = dict(list(chosen.groupby(["name", "method"])))
pooled = dict(list(chosen[chosen["method"] != "k-means"].groupby("name", sort=False)))
claims.add(
    "On real data it matches k-means with at most two thirds of the columns",
    "competitive",
    quote({(name, v): part[v] for name, part in pooled.items() for v in ("ARI", "columns kept")})
    + ". k-means' ARI: "
    + quote({name: cell[name, "k-means"]["ARI"] for name in real}),
    [
        not beats(cell[name, "k-means"]["ARI"], cell[name, method]["ARI"], margin=3)
        and cell[name, method]["columns kept"].mean() <= 2 / 3 * real[name].data.shape[1]
        for name in real
        for method in MODELS
    ],
)

# %% [markdown]
# ## Trees
#
# The usual way to explain clusters is to run k-means, and fit a decision tree to its labels. Kauri
# and Douglas need no such teacher. *Explained* is the share of the variance that lies between the
# clusters, which k-means and Kauri both try to raise; in the rbf rows, it is the variance of that
# kernel's features. Douglas cuts every feature, so it has far more leaves, and is left out where
# there are more than 16 features.


# %%
def grow(name, method, run):
    data = for_trees[name]
    X, k = columns_of(name, data), len(data.target_names)
    kernel, leaves = "rbf" if "rbf" in method else "linear", leaves_per_cluster * k
    space = X  # in which distances are the kernel's
    if kernel == "rbf":
        gamma = 1 / X.var(0).sum()  # as in KauriTree
        space = Nystroem(gamma=gamma, n_components=min(len(X), 500), random_state=0).fit_transform(
            X
        )

    if method.startswith("Kauri"):
        labels = KauriTree(k, max_leaves=leaves, kernel=kernel).fit_predict(X)
    elif method == "Douglas":
        if 2 ** X.shape[1] > MAX_CELLS:
            return []
        labels = DouglasTree(k, random_state=run).fit_predict(X)
    else:
        labels = KMeans(k, n_init=10, random_state=run).fit_predict(space)
    if method.endswith("then a tree"):
        tree = DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=run)
        labels = tree.fit(X, labels).predict(X)
    centres = pd.DataFrame(space).groupby(labels).transform("mean").to_numpy()
    explained = 100 * centres.var(0).sum() / space.var(0).sum()
    return {"ARI": 100 * adjusted_rand_score(data.target, labels), "explained": explained}


TWO_STEPS, RBF_STEPS = "k-means, then a tree", "rbf k-means, then a tree"
growers = ["k-means", TWO_STEPS, "Kauri", "Douglas", RBF_STEPS, "Kauri, rbf"]
trees = study.run(grow, name=for_trees, method=growers, run=study.seeds)
show("trees", summarise(trees, ["ARI", "explained"], "method", "name"))

# %%
ari = grouped(trees, ["name", "method"], "ARI")
for subject, method, verb, rival, source in [
    ("Kauri", "Kauri", "matches", TWO_STEPS, "level, under a linear kernel"),
    ("Under an rbf kernel, Kauri", "Kauri, rbf", "beats", RBF_STEPS, "often, under other kernels"),
    ("Douglas", "Douglas", "matches", TWO_STEPS, "not at hand"),
]:
    pairs = {n: (ari[n, method], ari[n, rival]) for n in for_trees if (n, method) in ari}
    ours, theirs = (quote({name: pair[side] for name, pair in pairs.items()}) for side in (0, 1))
    claims.add(
        f"{subject} {verb} k-means followed by a tree, in ARI",
        source,
        ours and f"{ours}. The rival: {theirs}",
        [beats(a, b) if verb == "beats" else not beats(b, a, margin=3) for a, b in pairs.values()],
    )
claims.record()
