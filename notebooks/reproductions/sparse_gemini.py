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
#
# | Parameter | What it changes |
# |:--|:--|
# | `keep`, `growth`, `dynamic` | Sparse GEMINI on the simulated and the real data, and not the trees |
# | `leaves_per_cluster` | Kauri and its rivals, and not Douglas or its rival |
# | `dataset`, `label_column` | the real data and the trees |
# | `seeds` | every experiment |
# | `seed` | only the simulated data |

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

# %% tags=["verdicts"]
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
from infoclust.studies.data import choose_datasets
from infoclust.studies.estimates import Estimate, average
from infoclust.studies.study import Study
from infoclust.studies.tables import Tables, summarise
from infoclust.studies.verdicts import BEATS, MATCHES, OURS, PAPER, Verdicts

plots.use_style()
study = Study(scale, seeds, quick_seeds=2, full_seeds=5)
tables = Tables()

# %%
reading = {"texts": False, "label_column": label_column, "n_samples": study.pick(500, None)}
real = choose_datasets(dataset or study.pick("wine", ["congress", "heart"]), **reading)
for_trees = real if dataset else real | choose_datasets(["wine", "iris"], **reading)

# %% [markdown]
# ## The claims
#
# The papers' result tables are **not at hand**, so only the claims of their abstracts are marked as
# theirs. A claim of ours that fails says where the method stops working, and does not contradict the
# papers. [Benchmarks](../../docs/benchmarks.md) compares the same methods with the authors' package,
# GemClus.
#
# Scores are in per cent, as mean ± standard deviation over seeds. *VSER* is the share of all
# columns that are wrongly kept or dropped, and *CVR* the share of informative columns kept. One
# method *matches* another if it is less than 3 points behind.
#
# Each verdict rests on an *effect*, such as the gap between two methods averaged over the cases,
# and on its 95% interval. A claim holds if the whole interval is past the *bar*, and is inconclusive
# if the interval includes the bar. The bars are ours, even where the claim is the paper's.
# [How claims are judged](../../docs/reproductions.md#how-claims-are-judged) has the details.

# %% tags=["verdicts"]
verdicts = Verdicts(study)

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
# | Trees | their own data sets and sizes | four small sets, of which each run draws 80%; two leaves for each cluster, and one cut for each feature |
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
tables.show("ARI", summarise(runs, "ARI", "method", "scenario"))

# %% [markdown]
# The middle group of scenarios 1 to 5 lies at the mean of all the data, where one-vs-all MMD cannot
# see it (lesson 4). Next come VSER, where lower is better, and CVR. k-means keeps every column.

# %%
tables.show("VSER", summarise(runs, "VSER", "method", "scenario"))
tables.show("CVR", summarise(runs, "CVR", "method", "scenario"))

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
plots.show(
    "Six bar charts, one for each simulated scenario, of how often each column is kept. The "
    "informative columns come first, in one colour, and the noise or the copies follow in "
    "another."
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
tables.show("real_data", summarise(chosen, ["ARI", "columns kept"], "method", "name"))

# %% [markdown]
# ## Trees
#
# The usual way to explain clusters is to run k-means, and fit a decision tree to its labels. Kauri
# and Douglas need no such teacher. *Explained* is the share of the variance that lies between the
# clusters, which k-means and Kauri both try to raise; in the rbf rows, it is the variance of that
# kernel's features.
#
# A tree with more leaves can follow the clusters more closely, so each tree has a rival of its own
# size. Kauri and its rivals have `leaves_per_cluster` leaves for each cluster. Douglas cuts every
# feature, and its cells are then merged into a small tree that gives the same clusters;
# its rival is allowed as many leaves as that tree has. Douglas is left out where there are more than
# 16 features. Each seed draws its own 80% of the rows, which all the methods share.

# %%
TWO_STEPS, RBF_STEPS = "k-means, then a tree", "rbf k-means, then a tree"
LARGE_STEPS = "k-means, then a tree of Douglas's size"
RIVALS = {"Kauri": TWO_STEPS, "Kauri, rbf": RBF_STEPS, "Douglas": LARGE_STEPS}


def grow(name, run):
    data = for_trees[name]
    rows = np.random.default_rng(run).permutation(len(data.target))[: round(0.8 * len(data.target))]
    X, y, k = columns_of(name, data)[rows], data.target[rows], len(data.target_names)
    gamma = 1 / X.var(0).sum()  # as in KauriTree
    rbf = Nystroem(gamma=gamma, n_components=min(len(X), 500), random_state=0).fit_transform(X)

    def scored(method, labels, space, leaves=np.nan):
        centres = pd.DataFrame(space).groupby(labels).transform("mean").to_numpy()
        explained = 100 * centres.var(0).sum() / space.var(0).sum()
        ari = 100 * adjusted_rand_score(y, labels)
        return {"method": method, "ARI": ari, "explained": explained, "leaves": leaves}

    def with_rival(method, model, space, most_leaves=None):
        leaves = sum(not node.children for node in model.fit(X).tree_.nodes)
        teacher = KMeans(k, n_init=10, random_state=run).fit_predict(space)
        size = max(2, most_leaves or leaves)
        rival = DecisionTreeClassifier(max_leaf_nodes=size, random_state=run).fit(X, teacher)
        return [
            scored(RIVALS[method], rival.predict(X), space, rival.get_n_leaves()),
            scored(method, model.labels_, space, leaves),
        ]

    found = [scored("k-means", KMeans(k, n_init=10, random_state=run).fit_predict(X), X)]
    most = leaves_per_cluster * k
    found += with_rival("Kauri", KauriTree(k, max_leaves=most), X, most)
    found += with_rival("Kauri, rbf", KauriTree(k, max_leaves=most, kernel="rbf"), rbf, most)
    if 2 ** X.shape[1] <= MAX_CELLS:
        found += with_rival("Douglas", DouglasTree(k, random_state=run), X)
    return found


trees = study.run(grow, name=for_trees, run=study.seeds)
tables.show("trees", summarise(trees, ["ARI", "explained"], "method", "name"))
tables.show("leaves", summarise(trees[trees["method"] != "k-means"], "leaves", "method", "name"))

# %% [markdown]
# The next table is each tree's ARI less that of its rival on the same rows.

# %%
ari = dict(list(trees.set_index(["name", "run"]).groupby("method")["ARI"]))
leads = pd.concat(
    (ari[method] - ari[rival]).reset_index().assign(method=method)
    for method, rival in RIVALS.items()
    if method in ari
)
tables.show("tree_gains", summarise(leads, "ARI", "method", "name"))

# %% [markdown]
# ## The verdicts
#
# These cells read nothing but the tables above. The second table that they print gives the
# published figure and the effect in each case.
#
# The share of the other columns that a model keeps follows from its VSER and CVR. Its spread does
# not, so the largest possible one is used. Each case is the mean of all the sparse models.

# %% tags=["verdicts"]
n = len(study.seeds)
ari, vser, on_real_data = (tables.estimates(name, n) for name in ("ARI", "VSER", "real_data"))
models = [method for method in tables["ARI"] if method != "k-means"]
first, second, third, fourth, fifth, copies = scenarios = list(tables["ARI"]["k-means"])


def over_models(table, column):
    return average(table[model, column] for model in models)


def preference(scenario):
    """Return the share of the informative columns kept, less the share of the others kept."""
    other = vser["k-means", scenario].value / 100  # k-means keeps them all, so this is its VSER
    a, b, found = 1 - (1 - other) / other, -1 / other, []
    for model in models:
        cvr, errors = (tables[name][model][scenario] for name in ("CVR", "VSER"))
        mean = a * cvr["mean"] + b * errors["mean"] + 100 * (1 - a)
        sd = abs(a) * cvr["sd"] + abs(b) * errors["sd"] if n > 1 else None
        found.append(Estimate.of({"mean": mean, "sd": sd}, n))
    return average(found)


verdicts.add(
    "Sparse GEMINI keeps informative columns more often than noise",
    PAPER,
    {scenario: preference(scenario) for scenario in scenarios if scenario != copies},
    published="selects relevant variables",
)
verdicts.add(
    "It is competitive with other methods of feature selection",
    PAPER,
    {},
    published="competitive",
    note="Those methods were not run, and the papers' tables are not at hand",
)
for claim, covered in {
    "With 300 rows in distinct groups, its VSER is under 10": [fourth, fifth],
    "With only 30 rows, or with overlapping groups, its VSER is under 10": [first, second, third],
}.items():
    verdicts.add(claim, OURS, {each: over_models(vser, each) for each in covered}, below=10)
verdicts.add(
    "It prefers the informative columns to noisy copies of them", OURS, {copies: preference(copies)}
)
verdicts.add(
    "On the simulated data, its ARI matches that of k-means on all columns",
    OURS,
    {each: over_models(ari, each) - ari["k-means", each] for each in scenarios},
    above=MATCHES,
)
verdicts.add(
    "On real data, its ARI matches that of k-means on all columns",
    OURS,
    {
        column.removesuffix(" ARI"): over_models(on_real_data, column) - baseline
        for (method, column), baseline in on_real_data.items()
        if method == "k-means" and column.endswith(" ARI")
    },
    above=MATCHES,
)

gains = tables.estimates("tree_gains", n)
for claim, whose, method, bar, published in [
    ("Kauri matches", PAPER, "Kauri", MATCHES, "level, under a linear kernel"),
    ("Under an rbf kernel, Kauri beats", PAPER, "Kauri, rbf", BEATS, "often, under other kernels"),
    ("Douglas matches", OURS, "Douglas", MATCHES, ""),
]:
    verdicts.add(
        f"{claim} k-means followed by a tree with as many leaves",
        whose,
        {name: gain for (each, name), gain in gains.items() if each == method},
        above=bar,
        published=published,
    )
verdicts.record(tables)

# %% [markdown]
# ## Conclusion
#
# This describes the published run, at full scale with the default parameters.
# [Results](../../docs/results.md#where-these-figures-come-from) says when each experiment was run.
#
# - **Sparse GEMINI selects relevant columns, as its paper says.** With 300 rows in distinct groups it
#   finds them almost without error, even among 95 columns of noise. Whether it is competitive with
#   other methods of feature selection was not tested.
# - **It has limits, by bars that are ours and not the paper's.** With 30 rows, or with overlapping
#   groups, it keeps many columns of noise too. It prefers noisy copies of the informative columns to the
#   originals. On the two real data sets, its few columns give clearly worse clusters than k-means on
#   all of them.
# - **Kauri is as good as k-means followed by a tree**, and needs only one step. Under an rbf kernel it
#   may be slightly better, but these small data sets cannot settle that.
# - **Douglas gains nothing once its rival may have as many leaves.** It is level or behind on all four
#   data sets, and its trees are often too large to read at a glance.
