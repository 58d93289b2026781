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
# # 6. Explainable clusters
#
# **Which features and which rules make a cluster?**
#
# You need [lesson 4](04_gemini.ipynb), and the first two sections of
# [lesson 5](05_gemini_geometry.ipynb). The notebook runs in under half a minute.

# %% tags=["parameters"]
seed = 0
n_noise = 20  # meaningless columns added to the wines

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import torch
from scipy.special import softmax
from sklearn.cluster import KMeans
from sklearn.datasets import load_breast_cancer
from sklearn.metrics import adjusted_rand_score
from sklearn.tree import DecisionTreeClassifier

from infoclust import (
    DouglasTree,
    GeminiClustering,
    KauriTree,
    SparseGeminiClustering,
    load_dataset,
    plots,
    record,
)
from infoclust.gemini.proximal import shrink

plots.use_style()
rng = np.random.default_rng(seed)

# %% [markdown]
# ## Wines, and some useless measurements
#
# A laboratory measured 13 things about 178 Italian wines from three kinds of grape. We hide the
# grapes. We also add columns of pure noise, to see whether a method can tell them from chemistry.
# As the units differ, every column is *standardised*: shifted and scaled to mean 0 and variance 1.

# %%
data = load_dataset("wine")
wines = pd.DataFrame(data.data, columns=data.feature_names)
wines = wines.rename(columns={"od280/od315_of_diluted_wines": "uv_ratio"})
noise = pd.DataFrame(rng.normal(size=(len(wines), n_noise))).add_prefix("noise_")


def standardised(table):
    return (table - table.mean()) / table.std()


def ari(labels):
    return adjusted_rand_score(data.target, labels)


X = standardised(wines.join(noise))
wines.head(3)

# %% [markdown]
# The obvious way to explain a linear model is to read its weights. Each feature $j$ has one weight
# for each cluster. Call those together $v_j$, and take their length $\lVert v_j \rVert$ as the
# feature's importance. `SparseGeminiClustering` begins with an ordinary GEMINI fit, and keeps those
# lengths as the first row of `path_weights_`.

# %%
model = SparseGeminiClustering(3, random_state=seed).fit(X)
dense = model.path_weights_.iloc[0]

is_noise = X.columns.str.startswith("noise")
ax = plt.subplots(figsize=(9, 3.4))[1]
ax.bar(X.columns[~is_noise], dense[~is_noise], label="chemistry")
ax.bar(X.columns[is_noise], dense[is_noise], label="noise", color="0.6")
ax.tick_params(axis="x", rotation=90)
ax.set(ylabel="length of the weights", title="An ordinary fit uses every column")
ax.legend()
plt.show()

# %% [markdown]
# No weight is zero, and some noise outweighs some chemistry. There is no line to draw between the
# features that matter and the rest.
#
# ## A price on every feature
#
# So charge for each feature. **Sparse GEMINI** maximises
#
# $$\text{GEMINI} - \lambda \sum_j \lVert v_j \rVert .$$
#
# After each gradient step of size $\eta$, it pays the charge by shortening every $v_j$ by the same
# amount, $\eta \lambda$. Weights that are shorter than that become *exactly* zero:
#
# $$v_j \leftarrow v_j \cdot \max\Big(0,\; 1 - \frac{\eta \lambda}{\lVert v_j \rVert}\Big).$$

# %%
weights = np.array([[3.0, 0.3, -1.2], [4.0, -0.4, 1.6]])  # two clusters by three features
shortened = weights * np.maximum(0, 1 - 1.0 / np.linalg.norm(weights, axis=0))

by_library = torch.tensor(weights)
shrink(by_library, None, groups=torch.arange(3), amount=1.0)
assert np.allclose(shortened, by_library)
shortened

# %% [markdown]
# Which $\lambda$? Try them all. Start from the ordinary fit, raise $\lambda$ a little, train on,
# and repeat until the features are gone. This is the **path**, and the fit above has already
# followed it. It keeps the model with the fewest features that still has 90% of the objective.

# %%
path = model.path_.iloc[1:]  # the first step has no penalty, which a log scale cannot show
chosen = path[path["chosen"]].iloc[0]

fig, (left, right) = plt.subplots(1, 2, figsize=(11, 3.8))
for kind, columns, color in [("noise", is_noise, "0.6"), ("chemistry", ~is_noise, plots.COLORS[0])]:
    lines = left.plot(path["penalty"], model.path_weights_.iloc[1:, columns], "-", c=color, lw=1)
    lines[0].set_label(kind)
left.axvline(chosen["penalty"], color="black", linestyle=":", label="chosen")
left.set(xscale="log", xlabel="penalty λ", ylabel="length of the weights", title="Each feature")
left.legend()

kept = path["objective"] / model.path_["objective"][0]
right.plot(path["n_features"], kept, "o", markersize=3)
right.axhline(0.9, color="0.6", linestyle="--", label="90%")
right.axvline(chosen["n_features"], color="black", linestyle=":", label="chosen")
right.set(xlabel="features left", ylabel="share of the objective", title="Each step of the path")
right.legend()
plt.show()

# %%
selected = model.get_feature_names_out()
wine_ari = {
    f"all {X.shape[1]} columns": ari(GeminiClustering(3, random_state=seed).fit_predict(X)),
    f"the {len(selected)} selected": ari(model.labels_),
}
print("ARI with the grapes:", {name: round(value, 2) for name, value in wine_ari.items()})
wines.join(noise)[selected].groupby(model.labels_).mean().rename_axis("cluster").round(1)

# %% [markdown]
# The noise is gone, and so is some chemistry, at no real cost to the clusters. The table of means
# is now short enough to read. A dropped feature is not always useless, though: it may only repeat
# one that was kept.
#
# ## Features that come together
#
# Sometimes one measurement yields several columns, and nothing is saved unless all of them go. In
# these 569 breast biopsies, ten properties of the cell nuclei were each summarised three ways: by
# their mean, their standard error and their worst value. With `groups`, one $v_j$ holds the weights
# of a whole group.

# %%
biopsies = load_breast_cancer(as_frame=True)
cells = standardised(biopsies.data)
properties = [name.removeprefix("mean ") for name in cells.columns[:10]]
groups = [[f"mean {name}", f"{name} error", f"worst {name}"] for name in properties]

supports = {}
fig, axes = plt.subplots(1, 2, figsize=(8, 3.6), sharey=True)
for ax, (title, grouping) in zip(
    axes, {"Single columns": None, "Groups": groups}.items(), strict=True
):
    fitted = SparseGeminiClustering(2, groups=grouping, random_state=seed).fit(cells)
    supports[title] = fitted.get_support().reshape(3, 10).T
    ax.imshow(supports[title], cmap="Blues", vmax=1.3, aspect="auto")
    ax.set_xticks(range(3), ["mean", "error", "worst"])
    ax.set_yticks(range(10), properties)
    ax.set(title=f"{title}: {supports[title].any(axis=1).sum()} properties kept (dark)")
plt.show()

# %% [markdown]
# With groups, each property is used whole or not measured at all.
#
# ## Rules: Kauri
#
# Better than a short list of features is a rule that you can apply by hand. **Kauri** grows a
# decision tree with no labels. Such a tree asks whether a feature is above a threshold, then asks
# again on each side, until it reaches a *leaf*, which names a cluster. With $G$ a kernel and $n_t$
# the size of cluster $t$, each step takes the threshold, on any feature in any leaf, that adds most
# to
#
# $$\sum_t \frac{1}{n_t} \sum_{x,\, x' \text{ in } t} G(x, x').$$
#
# Under the linear kernel, on standardised columns, this is lesson 5's explained variance times the
# number of rows. So it is k-means' objective, written without centres. Here is the first step, by
# trying everything.

# %%
chemistry = standardised(wines).to_numpy()
gram = chemistry @ chemistry.T


def objective(labels):
    return sum(gram[labels == t][:, labels == t].sum() / np.sum(labels == t) for t in set(labels))


trials = {
    (name, cut): objective(wines[name].to_numpy() > cut)
    for name in wines
    for cut in set(wines[name])
}
name, cut = max(trials, key=trials.get)

stump = KauriTree(2, max_leaves=2).fit(wines, affinity=gram)
assert adjusted_rand_score(stump.labels_, wines[name] > cut) == 1
print(stump.rules())

# %% [markdown]
# Note the trick: the *kernel* comes from the standardised columns, but the *thresholds* are on the
# original ones, so the rules are in the laboratory's units. Now let it grow. Once the three
# clusters exist, a further split moves some wines from one cluster to another.

# %%
kauri = KauriTree(3, max_leaves=5).fit(wines, affinity=gram)
plots.plot_tree(kauri)
plt.show()

# %% [markdown]
# The usual way to get such rules takes two steps: run k-means, then train a tree to imitate it.
# That tree counts its mistakes, but not how much each matters. Kauri pursues the objective itself.

# %%
k_means = KMeans(3, n_init=10, random_state=seed).fit_predict(chemistry)


def explained(n_leaves):
    imitation = DecisionTreeClassifier(max_leaf_nodes=n_leaves, random_state=seed)
    found = {
        "Kauri": KauriTree(3, max_leaves=n_leaves).fit_predict(wines, affinity=gram),
        "k-means, then a tree": imitation.fit(wines, k_means).predict(wines),
    }
    return {name: objective(labels) / objective(k_means) for name, labels in found.items()}


by_leaves = pd.DataFrame({n: explained(n) for n in range(3, 11)}).T
by_leaves.plot(marker="o", xlabel="leaves", ylabel="objective, relative to k-means")
plt.show()

# %% [markdown]
# With four leaves Kauri explains nearly all that k-means does; the imitation needs more. This is
# not guaranteed, since a greedy tree never undoes a split. Kauri's surer advantage is that it needs
# no centres, so it takes any kernel.
#
# ## Rules by gradient: Douglas
#
# **Douglas** makes a tree smooth, so that the gradient of any of the twelve GEMINIs can train it.
# A feature gets cuts $b_1 \le b_2 \le \dots$, and a value $z$ falls *softly* into the bins between:
#
# $$p(\text{bin } i \mid z) = \operatorname*{softmax}_i \frac{(i + 1) z - b_1 - \dots - b_i}{\tau},
# \qquad i = 0, 1, \ldots$$
#
# The lower the *temperature* $\tau$, the sharper the edges.


# %%
def soft_bins(temperature):
    z, cuts = np.linspace(-3, 3, 300), [-1, 0.5]
    shares = softmax((np.outer(z, [1, 2, 3]) - np.cumsum([0, *cuts])) / temperature, axis=1)
    assert (shares.argmax(axis=1) == np.digitize(z, cuts)).all()
    pd.DataFrame(shares, index=z).add_prefix("bin ").plot(
        figsize=(6.5, 2.4), xlabel="z", ylabel="share", title=f"Cuts at {cuts}, τ = {temperature}"
    )


soft_bins(temperature=0.1)

# %%
plots.slider(soft_bins, temperature=[0.01, 0.03, 0.1, 0.3, 1])

# %% [markdown]
# The bins of all the features form a grid, and each cell of it learns a cluster. Each feature at
# least doubles the cells, so Douglas is for few features. We give it the three that lasted
# longest on the path, and the distances between whole wines as its cost.
# Afterwards the library hardens the cuts, and merges cells that agree.

# %%
longest = (model.path_weights_ > 0).sum().nlargest(3).index
douglas = DouglasTree(3, divergence="wasserstein", random_state=seed)
douglas.fit(wines[longest], affinity=np.linalg.norm(chemistry[:, None] - chemistry, axis=2))
print(douglas.rules())

tree_ari = {"k-means": ari(k_means), "Kauri": ari(kauri.labels_), "Douglas": ari(douglas.labels_)}
plots.plot_scores(tree_ari, "ARI with the grapes")
plt.show()

# %% [markdown]
# Kauri's five rules match the grapes about as well as k-means. Douglas, held to three features with
# one cut each, gives up some accuracy.
#
# ## Where trees lose
#
# A threshold looks at one feature. If the true boundary is slanted, a tree must build a staircase.

# %%
side = rng.integers(2, size=400)
along, across = rng.uniform(-2, 2, 400), 3 * side + rng.normal(0, 0.25, 400)
slanted = np.column_stack([along + across, along - across])

rivals = {
    "linear GEMINI": GeminiClustering(2, random_state=seed),
    "Kauri, 2 leaves": KauriTree(2, max_leaves=2),
    "Kauri, up to 6 leaves": KauriTree(2, max_leaves=6),
}
slanted_ari = {}
fig, axes = plt.subplots(1, 3, figsize=(10, 3.3))
for ax, (title, rival) in zip(axes, rivals.items(), strict=True):
    plots.plot_groups(slanted, rival.fit_predict(slanted), ax=ax).set(title=title, aspect="equal")
    slanted_ari[title] = adjusted_rand_score(side, rival.labels_)
plt.show()

# %% [markdown]
# ## Recap
#
# - An ordinary model uses every feature. A charge on each one's weights drives most to zero.
# - The path tries every charge, and the objective, not any label, picks one.
# - Groups keep or drop related columns together.
# - Kauri grows rules greedily under any kernel. Douglas learns them by gradient under any GEMINI.
# - An explanation can cost accuracy, above all when boundaries are slanted.
#
# ## Exercises
#
# Each solution is in the collapsed cell below its question.
#
# **1.** We standardised the wines. Select features without doing so. What is kept, and why?

# %% jupyter={"outputs_hidden": true, "source_hidden": true} tags=["solution"]
unscaled = SparseGeminiClustering(3, random_state=seed).fit(wines).get_feature_names_out()
print("Kept:", *unscaled, "\nThe MMD is in the data's own units, so proline dwarfs the rest:")
wines.std().nlargest(3).round(1).to_frame("standard deviation")

# %% [markdown]
# **2.** `celeux_one` draws three groups that differ in their first five columns only. Hide those
# among 95 of noise, and try to find them with the MMD and with mutual information. Try
# `model="mlp"` too, which is *LassoNet*: its hidden layer may use only the features that are kept.

# %% jupyter={"outputs_hidden": true, "source_hidden": true} tags=["solution"]
from infoclust import celeux_one

haystack, _ = celeux_one(300, p=95, random_state=seed)
searches = {
    "MMD": {},
    "MMD, mlp": {"model": "mlp"},
    "mutual information": {"divergence": "kl", "mode": "ova"},
}
needles = {}
for title, settings in searches.items():
    support = SparseGeminiClustering(3, random_state=seed, **settings).fit(haystack).get_support()
    needles[title] = {"telling columns kept": support[:5].sum(), "noise kept": support[5:].sum()}
pd.DataFrame(needles)

# %% [markdown]
# ## Papers
#
# - Ohl et al. (2024), *Sparse and geometry-aware generalisation of the mutual information for joint
#   discriminative clustering and feature selection*: Sparse GEMINI.
# - Ohl et al. (2024), *Kernel KMeans clustering splits for end-to-end unsupervised decision trees*:
#   Kauri and Douglas.
# - Lemhadri et al. (2021), *LassoNet: a neural network with feature sparsity*.
#
# The wines are M. Forina's, and the biopsies W. Wolberg, W. Street and O. Mangasarian's, both from
# the UCI Machine Learning Repository by way of scikit-learn.
#
# Next: [lesson 7](07_consensus.ipynb) returns to text, and combines clusterings.
#
# The last cell records the results behind this lesson's claims, for `infoclust run` and the tests.

# %%
record(
    dense_weights={"noise": dense[is_noise].to_numpy(), "chemistry": dense[~is_noise].to_numpy()},
    selected=selected,
    wine_ari=list(wine_ari.values()),
    supports=supports,
    by_leaves=by_leaves,
    tree_ari=tree_ari,
    slanted_ari=slanted_ari,
    unscaled=unscaled,
    needles=needles,
)
