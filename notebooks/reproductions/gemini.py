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
# # Reproducing GEMINI
#
# Ohl et al., *Generalised Mutual Information for Discriminative Clustering*, NeurIPS 2022. Lessons
# [4](../04_gemini.ipynb) and [5](../05_gemini_geometry.ipynb) teach the method.
#
# ```sh
# infoclust run reproductions/gemini -p scale full
# infoclust run reproductions/gemini -p scale full -p learning_rate 0.01 -p dataset mine.csv
# ```
#
# The quick scale takes under a minute, and trains too briefly to test some of the claims.
#
# | Parameter | What it changes |
# |:--|:--|
# | `alpha`, `epochs`, `batch_size` | only the four simulated groups. The digits and the moons have settings of their own |
# | `learning_rate` | the simulated groups and the wide network |
# | `dataset`, `label_column` | the two experiments on digits: clusters used, and the wide network |
# | `seeds` | every experiment; those on digits take the first three |
# | `seed` | the simulated groups, the moons, and at quick scale the sample of digits |

# %% tags=["parameters"]
scale = "quick"  # or "full"
dataset = None  # in place of usps and mnist5k: a name, or a file of numbers with a label column
label_column = "label"
seeds = None  # how many runs, or a list of seeds; None is 2 when quick, and 20 when full
seed = 0  # draws the simulated data
alpha = 5.0  # how far apart the four simulated groups lie
epochs = None  # on those groups; None is 25 when quick, and 100 when full
batch_size = 100
learning_rate = 0.001

# %% tags=["verdicts"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import torch
from scipy.sparse.csgraph import shortest_path
from sklearn.cluster import KMeans
from sklearn.datasets import make_moons
from sklearn.metrics import adjusted_rand_score, pairwise_distances
from sklearn.mixture import GaussianMixture
from torch import nn

from infoclust import GeminiClustering, gemini_objective, gstm, plots
from infoclust.studies.data import choose_datasets
from infoclust.studies.estimates import Estimate, average, highest
from infoclust.studies.study import Study
from infoclust.studies.tables import Tables, summarise
from infoclust.studies.verdicts import OURS, PAPER, Verdicts

plots.use_style()
study = Study(scale, seeds, quick_seeds=2, full_seeds=20)
few_seeds, tables = study.seeds[:3], Tables()

# %%
sample = {"n_samples": study.pick(600, None), "random_state": seed}
digits, images = (
    choose_datasets(dataset or name, texts=False, label_column=label_column, **sample)
    for name in study.pick(["digits", "digits"], ["usps", "mnist5k"])
)

# %% [markdown]
# ## The claims
#
# Scores are ARI times 100, as mean ± standard deviation over runs. OvA is one-vs-all and OvO
# one-vs-one; KL OvA is plain mutual information. The *geometric* GEMINIs are those with MMD or
# Wasserstein. Runs differ in their first weights, and share one sample of the data.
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
# | | The authors | Here, at full scale |
# |:--|:--|:--|
# | Simulated data | one fixed sample, with groups of random size | another, with groups of equal size |
# | Runs | independent | each has its own first weights; all see the batches in one order |
# | Wasserstein | exact transport, in float64 | Sinkhorn's entropic transport, in float32, which caps a cost at three times the batch's mean |
# | USPS | a plot in a talk, whose values and settings are not at hand | a linear model from random weights, the library's own optimiser, 3 runs |
# | MNIST | 60,000 images, 500 epochs, one run, scored on the test set | 5,000 images, 30 epochs, 3 runs, scored on those images |
# | Moons | random places along each moon | evenly spaced ones |
# | Left out | LeNet-5, CIFAR-10, adversarial regularisation | |
#
# The network, optimiser, batch size and epochs of the first and last experiments are the
# authors'. As there, every run counts: there are no restarts and no early stop.

# %%
DIVERGENCES = {"KL": "kl", "Hellinger": "hellinger", "TV": "tv", "MMD": "mmd"}
DIVERGENCES["Wasserstein"] = "wasserstein"
OBJECTIVES = {
    f"{name} {mode}": {"divergence": divergence, "mode": mode.lower()}
    for name, divergence in DIVERGENCES.items()
    for mode in ("OvA", "OvO")
}
GEOMETRIC = [name for name in OBJECTIVES if name.startswith(("MMD", "Wasserstein"))]


def small_network(d, k):
    return nn.Sequential(nn.Linear(d, 20), nn.Tanh(), nn.Linear(20, 20), nn.Linear(20, k))


def train(X, k, network, seeds, affinity=None, **settings):
    """Train one network for each seed, side by side, and return the labels of every one."""
    networks = []
    for seed in seeds:
        torch.manual_seed(seed)
        networks.append(network(X.shape[1], k))
    waiting = iter(networks)
    settings = {"n_init": len(seeds), "tol": None, "learning_rate": learning_rate} | settings
    model = GeminiClustering(k, model=lambda d, k: next(waiting), random_state=seeds[0], **settings)
    model.fit(X, affinity=affinity)
    return [each.cpu()(torch.tensor(X).float()).argmax(1).numpy() for each in networks]


def judge(truth, labels):
    return {"ARI": 100 * adjusted_rand_score(truth, labels), "used": len(set(labels))}


# %% [markdown]
# ## Three Gaussians and a Student-t
#
# Four groups lie at the corners of a square. One has heavy tails, the heavier the lower its degrees
# of freedom, *df*. The network may use 4 clusters or 8.

# %%
n_rows, n_epochs = study.pick(1000, 5000), epochs or study.pick(25, 100)


def on_gstm(method, df, k, seeds):
    X, y = gstm(n_rows, alpha, df, random_state=seed)
    if method == "k-means":
        found = [KMeans(k, n_init=10, random_state=s).fit_predict(X) for s in seeds]
    elif method == "Gaussian mixture":
        found = [GaussianMixture(k, n_init=3, random_state=s).fit_predict(X) for s in seeds]
    else:
        settings = OBJECTIVES[method] | {"max_iter": n_epochs, "batch_size": batch_size}
        found = train(X, k, small_network, seeds, **settings)
    return [{"case": f"df {df}, K {k}"} | judge(y, labels) for labels in found]


BASELINES = ["k-means", "Gaussian mixture"]
corners = study.run(
    on_gstm, method=[*OBJECTIVES, *BASELINES], df=[2, 1], k=[4, 8], seeds=[study.seeds]
)

# %% [markdown]
# The published means and standard deviations are over 20 runs, from the result files in the
# authors' repository. In the figure, a cell *agrees* if our mean is within 5 points of theirs, or
# within their standard deviation if that is more.

# %%
CASES = ["df 2, K 4", "df 2, K 8", "df 1, K 4", "df 1, K 8"]
PUBLISHED = {
    "KL OvA": [(88.3, 18.2), (76.1, 10.1), (93.9, 0.6), (74.2, 9.2)],
    "KL OvO": [(73.1, 14.0), (89.1, 12.9), (72.3, 11.4), (75.5, 16.3)],
    "Hellinger OvA": [(92.3, 12.5), (95.9, 4.3), (90.6, 10.3), (86.8, 8.7)],
    "Hellinger OvO": [(92.6, 11.2), (95.1, 5.9), (85.8, 14.3), (88.7, 7.4)],
    "TV OvA": [(94.0, 9.7), (97.3, 0.4), (90.4, 10.4), (92.5, 3.1)],
    "TV OvO": [(97.1, 0.5), (62.0, 5.3), (93.8, 0.5), (59.5, 5.5)],
    "MMD OvA": [(95.3, 6.0), (94.0, 3.3), (92.2, 0.4), (90.8, 1.6)],
    "MMD OvO": [(96.8, 0.1), (77.1, 7.1), (92.1, 0.7), (84.9, 4.8)],
    "Wasserstein OvA": [(91.5, 13.1), (88.9, 5.1), (89.7, 9.6), (89.6, 2.1)],
    "Wasserstein OvO": [(97.0, 0.2), (80.3, 6.7), (92.2, 0.6), (81.7, 4.2)],
}
cells = pd.DataFrame(
    {"method": method, "case": case, "mean": mean, "sd": sd}
    for method, row in PUBLISHED.items()
    for case, (mean, sd) in zip(CASES, row, strict=True)
).set_index(["method", "case"])
cells["here"] = corners.groupby(["method", "case"])["ARI"].mean()
cells["tolerance"] = cells["sd"].clip(lower=5)
cells["agrees"] = (cells["here"] - cells["mean"]).abs() <= cells["tolerance"]

table = summarise(corners, "ARI", "method", "case")
for case in CASES:
    theirs = cells.xs(case, level="case")[["mean", "sd"]].to_dict("index")
    table.insert(table.columns.get_loc(case) + 1, f"{case}: published", pd.Series(theirs))
tables.show("gstm", table)

# %%
fig, axes = plt.subplots(1, 4, figsize=(10, 3.6), sharey=True, sharex=True)
for ax, case in zip(axes, CASES, strict=True):
    part, rows = cells.xs(case, level="case"), np.arange(len(PUBLISHED))
    ax.barh(rows, 2 * part["tolerance"], 0.6, part["mean"] - part["tolerance"], color="0.85")
    for agrees, style in {True: "C0o", False: "C5X"}.items():
        ax.plot(part["here"][part["agrees"] == agrees], rows[part["agrees"] == agrees], style)
    ax.set(title=case, xlabel="ARI", yticks=rows, yticklabels=list(PUBLISHED))
axes[0].invert_yaxis()
axes[0].set_xlim(min(50, cells["here"].min() - 3), 100)
fig.suptitle("Our means (dots; crosses if outside) and the tolerance around the published ones")
plots.show(
    "Four panels, one for each weight of the tails and number of clusters. For each of ten "
    "objectives, a grey bar spans the tolerance around the published ARI, and a dot marks our "
    "mean, or a cross if that lies outside the bar."
)

# %% [markdown]
# ### If a Wasserstein cell lies outside
#
# There, our training differs from the authors' in one known way: it blurs the transport. A blur
# about as wide as one Gaussian hides most of the reward for cutting that Gaussian in two, so fewer
# spare clusters should be used, and the ARI should be *higher*. To test that, this cell trains the
# first four networks again with exact transport, which is over ten times slower.


# %%
def with_exact_transport(cell, run):
    method, df, k = cell
    X, y = gstm(n_rows, alpha, df, random_state=seed)
    X = torch.tensor(X).float()
    torch.manual_seed(run)
    network = small_network(2, k)
    optimizer = torch.optim.Adam(network.parameters(), learning_rate, maximize=True)
    for _ in range(n_epochs):
        for batch in X[torch.randperm(len(X))].split(batch_size):
            optimizer.zero_grad()
            probs = network(batch).softmax(1)
            gemini_objective(probs, features=batch, **OBJECTIVES[method]).backward()
            optimizer.step()
    labels = network(X).argmax(1).numpy()
    return {"method": method, "case": f"df {df}, K {k}"} | judge(y, labels)


outside = cells.index[~cells["agrees"]]
marked = corners.set_index(["method", "case"])
blurred = marked[marked.index.isin(outside)].filter(like="Wasserstein", axis=0).reset_index()
if study.is_full and len(blurred):
    suspects = blurred[["method", "df", "k"]].drop_duplicates().to_numpy().tolist()
    exact = study.run(with_exact_transport, cell=suspects, run=study.seeds[:4])
    both = pd.concat([blurred.assign(transport="entropic"), exact.assign(transport="exact")])
    tables.show("transport", summarise(both, ["ARI", "used"], ["method", "case", "transport"]))
else:
    print("There is nothing to look into." if study.is_full else "This needs the full scale.")

# %% [markdown]
# ## Clusters used against clusters allowed
#
# `n_clusters` is only an upper bound. Does a GEMINI stop by itself, and near the true number?


# %%
def with_room(name, method, allowed, seed):
    data = digits[name]
    if method == "k-means":
        model = KMeans(allowed, n_init=1)
    else:
        model = GeminiClustering(allowed, init="random", n_init=1, **OBJECTIVES[method])
    return judge(data.target, model.set_params(random_state=seed).fit_predict(data.data))


room = []
for name, data in digits.items():
    true_k = len(data.target_names)
    counts = sorted({max(2, round(true_k * f)) for f in study.pick([1, 2], [0.5, 1, 1.5, 2])})
    methods = ["KL OvA", *GEOMETRIC[: study.pick(3, 4)], "k-means"]
    room.append(study.run(with_room, name=[name], method=methods, allowed=counts, seed=few_seeds))

    fig, axes = plt.subplots(1, 2, figsize=(10, 3.3))
    for ax, value in zip(axes, ["used", "ARI"], strict=True):
        curves = room[-1].pivot_table(value, "allowed", "method", sort=False)
        curves.plot(ax=ax, marker="o", xticks=counts, xlabel="clusters allowed", legend=False)
    axes[0].set_ylabel("clusters used")
    axes[1].set_ylabel("ARI")
    fig.legend(axes[0].lines, curves.columns, loc="outside right center")
    fig.suptitle(f"{name}, which has {true_k} classes", parse_math=False)
    plots.show(
        "Two line charts against the number of clusters allowed, with a line for mutual "
        "information, each geometric GEMINI and k-means. The left shows how many clusters each "
        "uses, and the right its ARI."
    )
room = pd.concat(room)
tables.show("clusters_used", summarise(room, ["used", "ARI"], ["name", "method"], "allowed"))

# %% [markdown]
# ## A wide network on raw pixels
#
# One hidden layer of 1,200 rectifiers, in batches of 250, on pixels scaled to [-1, 1]. The
# Wasserstein cost is the squared distance.

# %%
ON_MNIST = [32.0, 34.8, 30.1, 28.7, 29.9, 42.2, 37.3, 36.1, 47.1, 45.0]
hidden, image_epochs = study.pick((100, 15), (1200, 30))


def wide_network(d, k):
    return nn.Sequential(nn.Linear(d, hidden), nn.ReLU(), nn.Linear(hidden, k))


def on_images(name, method, seed):
    X, k = images[name].data, len(images[name].target_names)
    X = 2 * (X - X.min()) / np.ptp(X) - 1
    if method == "k-means":
        return judge(images[name].target, KMeans(k, n_init=10, random_state=seed).fit_predict(X))
    settings = OBJECTIVES[method] | {"max_iter": image_epochs, "batch_size": max(250, k)}
    if method.startswith("Wasserstein"):
        settings["metric"] = lambda A, B: pairwise_distances(A, B) ** 2
    return judge(images[name].target, *train(X, k, wide_network, [seed], **settings))


wide = study.run(on_images, name=images, method=[*OBJECTIVES, "k-means"], seed=few_seeds)
table = summarise(wide, ["ARI", "used"], "method", "name")
table["published ARI, full MNIST"] = pd.Series(ON_MNIST, index=list(OBJECTIVES))
tables.show("wide_network", table)

# %% [markdown]
# ## Two moons
#
# Join the closest 5% of all pairs of points. The cost between two points is the number of hops from
# one to the other, or twice the number of points if no path exists. The network has one hidden
# layer of 10 units, and trains for 200 epochs at a learning rate of 0.01. *Purity* is the share of
# points that lie on their cluster's main moon.

# %%
moons, moon = make_moons(500, noise=0.025, random_state=seed)
moons = 2 * (moons - moons.mean(0))
distances = pairwise_distances(moons)
hops = shortest_path(distances < np.quantile(distances, 0.05), directed=False, unweighted=True)
hops[np.isinf(hops)] = 2 * len(moons)


def tiny_network(d, k):
    return nn.Sequential(nn.Linear(d, 10), nn.Tanh(), nn.Linear(10, k))


def on_moons(method, k, seeds):
    settings = OBJECTIVES[method] | {"max_iter": 200, "batch_size": 100, "learning_rate": 0.01}
    cost = hops if method.startswith("Wasserstein") else None
    found = train(moons, k, tiny_network, seeds, cost, **settings)
    return [judge(moon, labels) | {"labels": labels} for labels in found]


rivals = ["KL OvA", "Wasserstein OvO"]
arcs = study.run(on_moons, method=rivals, k=[2, 5], seeds=[study.seeds])
arcs["purity"] = [100 * pd.crosstab(t, moon).max(axis=1).sum() / len(t) for t in arcs["labels"]]
tables.show("moons", summarise(arcs, ["ARI", "purity", "used"], "method", "k").add_prefix("K "))

axes = plt.subplots(1, 4, figsize=(10, 2.1))[1]
for ax, ((method, k), part) in zip(axes, arcs.groupby(["method", "k"]), strict=True):
    plots.plot_groups(moons, part["labels"].iloc[0], ax=ax)
    ax.set(title=f"{method}, K {k}\n(first run)", aspect="equal", xticks=[], yticks=[])
plots.show(
    "Four scatter plots of two interlocking moons, coloured by cluster: mutual information and "
    "then Wasserstein, each with two and with five clusters allowed."
)

# %% [markdown]
# ## The verdicts
#
# These cells read nothing but the tables above. The second table that they print gives the
# published figure and the effect in each case.

# %% tags=["verdicts"]
ari, theirs = tables.estimates("gstm", len(study.seeds)), tables.estimates("gstm", 20)
geometric = [name for name in tables["gstm"] if name.startswith(("MMD", "Wasserstein"))]
cases = [case for case in tables["gstm"]["KL OvA"] if not case.endswith("published")]
too_brief = "" if study.is_full else "The quick scale trains too briefly"

verdicts.add(
    "The published ARI on the simulated groups is reproduced to within 5 points",
    PAPER,
    {
        f"{name} at {case}": abs(ari[name, case] - theirs[name, f"{case}: published"])
        for name, case in ari
        if study.is_full and (name, f"{case}: published") in theirs
    },
    below=5,
    published="40 cells",
    note=too_brief,
)
verdicts.add(
    "With clusters to spare, one-vs-all MMD and Wasserstein beat mutual information",
    PAPER,
    {
        f"{name} at {case}": ari[name, case] - ari["KL OvA", case]
        for name in ("MMD OvA", "Wasserstein OvA")
        for case in cases
        if study.is_full and case.endswith("K 8")
    },
    published="by 12.8 to 17.9",
    note=too_brief,
)
verdicts.add(
    "On the simulated groups, the geometric GEMINIs beat both k-means and a Gaussian mixture",
    OURS,
    {
        case: average(ari[name, case] for name in geometric)
        - highest([ari["k-means", case], ari["Gaussian mixture", case]])
        for case in cases
    },
    published="the authors' figures for these baselines are not at hand",
    note="Each case is the mean of the four GEMINIs less the better baseline",
)

room = tables.estimates("clusters_used", len(few_seeds))
empty, surplus, beyond_control = {}, {}, {}
for row in tables["clusters_used"]:
    name, method = row.rsplit(", ", 1)
    allowed = max(int(column.split()[0]) for each, column in room if each == row)
    used = room[row, f"{allowed} used"]
    if method in geometric:
        empty[row] = Estimate(allowed) - used
        surplus[row] = used - allowed / 2
        beyond_control[row] = room[f"{name}, KL OvA", f"{allowed} used"] - used
control = average(empty.values()) - average(beyond_control.values())
verdicts.add(
    "Allowed twice as many clusters as there are classes, a geometric GEMINI leaves some empty",
    PAPER,
    empty,
    above=1,
    published="shown for USPS in a plot",
    note=f"The control, mutual information, leaves {control.value:.1f} empty",
)
verdicts.add("It leaves more clusters empty than mutual information does", OURS, beyond_control)
verdicts.add("It uses at most two clusters more than there are classes", OURS, surplus, below=2)

wide = tables.estimates("wide_network", len(few_seeds))
verdicts.add(
    "With a wide network on raw pixels, the geometric GEMINIs beat mutual information",
    PAPER,
    {
        f"{name} on {column.removesuffix(' ARI')}": wide[name, column] - wide["KL OvA", column]
        for name, column in wide
        if study.is_full and name in geometric and column.endswith(" ARI")
    },
    published="on full MNIST: MMD by 5.3 and 4.1, Wasserstein by 15.1 and 13.0",
    note=too_brief,
)

arcs = tables.estimates("moons", len(study.seeds))
verdicts.add(
    "Wasserstein with a cost in hops separates the moons better than mutual information",
    PAPER,
    {
        column: arcs["Wasserstein OvO", column] - arcs["KL OvA", column]
        for column in ("K 2 purity", "K 5 purity")
    },
    published="shown in a figure, with 2 and 5 clusters allowed",
)
verdicts.record(tables)

# %% [markdown]
# ## Conclusion
#
# This describes the published run, at full scale with the default parameters.
# [Results](../../docs/results.md#where-these-figures-come-from) says when each experiment was run.
#
# - **The paper's results reproduce.** Most cells of its main table come out within 5 points. The one
#   that clearly does not is explained by this package's blurred transport. The geometric GEMINIs beat
#   mutual information on the simulated groups, on the moons and on raw pixels, although on our small
#   sample of MNIST Wasserstein gains far less than in the paper.
# - **GEMINI does not simply beat the classical methods.** It wins by a wide margin where far outliers
#   break k-means and the Gaussian mixture, and where those must cut mild groups into too many clusters.
#   In the other two settings the better baseline is ahead. With the heaviest tails and 8 clusters, both
#   baselines beat all ten GEMINIs.
# - **Do not rely on it to choose the number of clusters.** It does leave spare clusters empty, as the
#   paper says. But plain mutual information left at least as many empty here, and the geometric
#   GEMINIs still used about four more clusters than there are digits.
