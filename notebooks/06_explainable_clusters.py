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
# By the end of this lesson you can
#
# - derive the proximal step, and use it to make a GEMINI drop the features that it does not need;
# - write the k-means objective without centres, and grow a decision tree on it;
# - derive soft bins, and train the thresholds of a tree by gradient ascent.
#
# You need [lesson 4](04_gemini.ipynb), and the section on kernels in
# [lesson 5](05_gemini_geometry.ipynb). Allow two and a half hours with the exercises. The code runs
# in under a minute.

# %% jupyter={"source_hidden": true} tags=["setup"]
# On Google Colab, this cell installs the course's library. Elsewhere it has nothing to do.
import importlib.util
import subprocess
import sys

repository = ""  # the course's website fills in this address
if importlib.util.find_spec("infoclust") is None:
    repository = repository or input("Paste the address of the course's repository: ")
    package = f"infoclust[course] @ git+{repository}"
    subprocess.check_call([sys.executable, "-m", "pip", "install", "--quiet", package])
    importlib.invalidate_caches()

# %% tags=["parameters"]
seed = 0
n_noise = 20  # meaningless columns added to the wines

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import torch
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.tree import DecisionTreeClassifier

from infoclust import (
    DouglasTree,
    GeminiClustering,
    KauriTree,
    SparseGeminiClustering,
    gemini_objective,
    load_dataset,
    plots,
    record,
)
from infoclust.course.exercises import after_prediction, checker, expect, require
from infoclust.gemini.proximal import shrink

plots.use_style()
plt.rcParams["figure.dpi"] = 80
rng = np.random.default_rng(seed)

# %% [markdown]
# ## Wines, and some useless measurements
#
# A laboratory measured 13 properties of 178 Italian wines, made from three kinds of grape. Each
# measurement is a column of the table, also called a **feature**. We want to cluster the wines, and
# to tell the laboratory what distinguishes the clusters. The grapes only judge the results; no
# method sees them.

# %%
data = load_dataset("wine")
wines = pd.DataFrame(data.data, columns=data.feature_names)
wines = wines.rename(columns={"od280/od315_of_diluted_wines": "uv_ratio"})
wines[["alcohol", "flavanoids", "color_intensity", "hue", "proline"]].head(3)

# %% [markdown]
# We add columns of pure noise, to see whether a method can tell them from chemistry. Then we
# **standardise** every column: we subtract its mean, and divide by its standard deviation.

# %%
noise = pd.DataFrame(rng.normal(size=(len(wines), n_noise))).add_prefix("noise_")
table = wines.join(noise)
table = (table - table.mean()) / table.std()
is_noise = table.columns.isin(noise.columns)
X = torch.tensor(table.to_numpy())

# %% [markdown]
# ## Selecting features: Sparse GEMINI
#
# A linear classifier has one weight for each feature and each cluster. Write $x_j$ for feature $j$
# of a wine, and $v_j$ for the vector of that feature's three weights. The three logits are then
# $\sum_j x_j\, v_j$. (To keep the code short, we leave out the constant term.) With $F$ for the
# one-vs-one MMD of lesson 4, and $\eta$ for the step size, a step of gradient ascent is
#
# $$u_j = v_j + \eta\, \nabla_{v_j} F.$$


# %%
def objective(weights):  # weights has a row for each cluster, and its column j is v_j
    return gemini_objective((X @ weights.T).softmax(1), "mmd", "ovo", features=X)


def gradient_step(weights, eta=1.0):
    weights = weights.detach().requires_grad_()
    objective(weights).backward()
    return weights.detach() + eta * weights.grad


# %% [markdown]
# The obvious way to explain the classifier is to train it, and to read the length
# $\lVert v_j \rVert$ as the importance of feature $j$.

# %%
dense = torch.tensor(rng.normal(0, 0.1, (3, X.shape[1])))
for _ in range(300):
    dense = gradient_step(dense)
importance = pd.Series(dense.norm(dim=0), index=table.columns)

# %% jupyter={"source_hidden": true}
# This cell draws the lengths.
ax = plt.subplots(figsize=(9, 3.4))[1]
ax.bar(table.columns[~is_noise], importance[~is_noise], label="chemistry")
ax.bar(table.columns[is_noise], importance[is_noise], label="noise", color="0.6")
ax.tick_params(axis="x", rotation=90)
ax.set(ylabel="length of the weights", title="An ordinary fit uses every column")
ax.legend()
plots.show(
    "A bar for each feature. The chemical features have the longest bars, but no bar is zero."
)

# %% [markdown]
# No length is zero, and the longest for noise is close to the shortest for chemistry. To label a
# new wine, this classifier needs every column. We would like a **sparse** one, in which most $v_j$
# are exactly zero. **Sparse GEMINI** therefore subtracts a penalty for each feature, and maximises
#
# $$F - \lambda \sum_j \lVert v_j \rVert.$$
#
# This is the **group lasso** penalty, and the number $\lambda \ge 0$ sets its strength.
#
# ### The proximal step
#
# Gradient ascent cannot handle this penalty well. The length $\lVert v_j \rVert$ has a sharp corner
# at zero, as the absolute value has, and gradient steps would jump back and forth over it. So we
# take a gradient step on $F$ alone, which gives $u_j$. Then we look for weights that stay close to
# $u_j$ but pay less penalty. This is the **proximal step**:
#
# $$v_j \leftarrow \operatorname*{argmin}_v\; \tfrac12 \lVert v - u_j \rVert^2 +
# \eta \lambda\, \lVert v \rVert.$$
#
# We can solve it exactly, in two stages.
#
# 1. **The direction.** All vectors of the same length $r$ pay the same penalty. The one among them
#    that is closest to $u_j$ points in the direction of $u_j$.
# 2. **The length.** What remains is to minimise
#    $\frac12 (r - \lVert u_j \rVert)^2 + \eta \lambda r$ over $r \ge 0$. The derivative of this
#    parabola is zero at $r = \lVert u_j \rVert - \eta \lambda$. If that is negative, the best
#    length allowed is $r = 0$.
#
# So the step shortens every vector by $\eta \lambda$, and a shorter vector becomes exactly zero:
#
# $$v_j \leftarrow u_j \cdot \max\Big(0,\; 1 - \frac{\eta \lambda}{\lVert u_j \rVert}\Big).$$


# %%
def proximal_step(weights, amount):  # amount is eta times lambda
    lengths = weights.norm(dim=0).clamp_min(1e-12)  # this avoids 0 / 0
    return weights * (1 - amount / lengths).clamp_min(0)


# %% [markdown]
# Try it on three features whose lengths are 5, 0.5 and 2. The library's step must agree.

# %%
example = torch.tensor([[3.0, 0.3, 1.2], [4.0, 0.4, 1.6]])
shortened = proximal_step(example, amount=1.0)

shrink(example, None, groups=torch.arange(3), amount=1.0)  # changes example in place
assert torch.allclose(shortened, example)
shortened.norm(dim=0)

# %% [markdown]
# ### The path
#
# Which $\lambda$ should we use? We try many. Start from the ordinary fit, set a small $\lambda$,
# and alternate the two steps for a while. Then raise $\lambda$, and carry on from the current
# weights. The resulting sequence of classifiers is the **regularisation path**.

# %% jupyter={"source_hidden": true}
# This cell draws the diagram.
plots.diagram(
    [
        [
            "Ordinary fit\n$\\lambda = 0$",
            "Gradient step\nraises the GEMINI",
            "Proximal step\nshortens each $v_j$",
            "Choose\none point of the path",
        ],
        ["", "Raise the penalty\nafter many steps", "", ""],
    ],
    [
        "Ordinary fit -> Gradient step -> Proximal step -> Choose",
        "Proximal step -> Gradient step",
        "Proximal step -> Raise the penalty -> Gradient step",
    ],
    key=["Proximal step"],
)
plots.show(
    "A diagram of Sparse GEMINI. After an ordinary fit, gradient steps and proximal steps "
    "alternate, while the penalty is raised from time to time. Then one classifier is chosen."
)

# %%
weights, path = dense, {}
for penalty in np.geomspace(0.005, 0.6, 36):
    for _ in range(80):
        weights = proximal_step(gradient_step(weights, eta=0.5), amount=0.5 * penalty)
    path[penalty] = weights

# %% [markdown]
# To choose among them without labels, we use the objective. Of the classifiers that keep at least
# 90% of the ordinary fit's $F$, we take the one with the fewest features.

# %%
lengths = pd.DataFrame({p: w.norm(dim=0) for p, w in path.items()}, index=table.columns).T
kept = pd.Series({p: (objective(w) / objective(dense)).item() for p, w in path.items()})
n_features = (lengths > 0).sum(axis=1)
chosen = n_features[kept >= 0.9].idxmin()
selected = table.columns[lengths.loc[chosen] > 0]
print(f"{len(selected)} features:", ", ".join(selected))

# %% jupyter={"source_hidden": true}
# This cell draws the path.
left, right = plt.subplots(1, 2, figsize=(11, 4.2), width_ratios=[2.2, 1])[1]
left.plot(lengths.loc[:, is_noise], "-", color="0.7", linewidth=0.8)[0].set_label("noise")
first = lengths.loc[:, ~is_noise].iloc[0].sort_values()
for place, name in enumerate(first.index):
    color = plots.COLORS[place % 7]
    left.plot(lengths[name], "-" if name in selected else "--", color=color)
    leader = {"arrowstyle": "-", "color": color, "linewidth": 0.5, "relpos": (1, 0.5)}
    spot = {"xytext": (0.24, (place + 0.8) / 13.6), "textcoords": "axes fraction"}
    font = {"ha": "right", "va": "center", "size": 9}
    left.annotate(name, (lengths.index[0], first[name]), arrowprops=leader, **spot, **font)
left.plot([], "k-", label="chemistry, selected")
left.plot([], "k--", label="chemistry, dropped")
left.set(xscale="log", xlim=(0.0006, 0.7), xlabel="penalty λ", ylabel="length of the weights")
left.set_xticks([0.01, 0.1], ["0.01", "0.1"])
right.plot(kept, "o-", markersize=3, label="objective kept")
right.axhline(0.9, color="0.5", linestyle="--", label="90%")
right.set(xscale="log", xlabel="penalty λ", ylabel="share of the ordinary fit's objective")
for ax, corner in ((left, "upper right"), (right, "lower left")):
    ax.axvline(chosen, color="black", linestyle=":", label="chosen")
    ax.legend(loc=corner, frameon=True, framealpha=1)
plots.show(
    "Left: the length of each named feature's weights as the penalty grows. The noise columns "
    "reach zero early, and the chemical features follow. Right: the objective falls slowly at "
    "first and then steeply. The chosen penalty lies before it falls below 90%."
)

# %% [markdown]
# All the noise has reached zero by the chosen penalty, and so has some of the chemistry. A dropped
# feature need not be useless: it may only repeat what a selected one says.
#
# The library's `SparseGeminiClustering` follows such a path too. It uses restarts and smaller steps
# in $\lambda$, so its selection can differ a little from ours. Did dropping features harm the
# clusters? We compare their ARI with the grapes.

# %%
sparse = SparseGeminiClustering(3, random_state=seed).fit(table)
print("The library selects:", ", ".join(sparse.get_feature_names_out()))

fits = {
    "ordinary fit": (X.shape[1], (X @ dense.T).argmax(1)),
    "our path": (len(selected), (X @ path[chosen].T).argmax(1)),
    "the library's path": (sparse.get_support().sum(), sparse.labels_),
}
selection = pd.DataFrame(
    [{"features": n, "ARI": adjusted_rand_score(data.target, t)} for n, t in fits.values()],
    index=list(fits),
)
selection.round(2)

# %% [markdown]
# With a fraction of the columns, the clusters match the grapes about as well as before.
#
# ## Growing rules: Kauri
#
# A weighted sum of several features is still hard to read. A **decision tree** is easier. It asks
# whether one feature is above a threshold, and then asks a further question on each side. Each
# chain of answers ends in a **leaf**, which names a cluster. **Kauri** grows such a tree without
# labels. From here on we leave out the noise columns.
#
# ### The k-means objective without centres
#
# Kauri needs a score for any partition. Start from the loss of k-means, for one cluster $t$ with
# $n_t$ points and the mean $\mu_t$. Multiply out the square, and use $\sum x = n_t\, \mu_t$:
#
# $$\sum_{x \text{ in } t} \lVert x - \mu_t \rVert^2
# = \sum_{x \text{ in } t} \lVert x \rVert^2 - n_t\, \lVert \mu_t \rVert^2.$$
#
# Summed over the clusters, the first term on the right is the same for every partition. So k-means
# maximises the sum of the second terms. Each of them can be written with dot products alone:
#
# $$n_t\, \lVert \mu_t \rVert^2 = \frac{1}{n_t} \Big\lVert \sum_{x \text{ in } t} x \Big\rVert^2
# = \frac{1}{n_t} \sum_{x,\, x' \text{ in } t} x \cdot x'.$$
#
# As in lesson 5, any kernel $G$ can replace the dot product. This gives the objective of **kernel
# k-means**, which Kauri maximises:
#
# $$\text{score} = \sum_t \frac{1}{n_t} \sum_{x,\, x' \text{ in } t} G(x, x').$$

# %%
chemistry = table[wines.columns].to_numpy()
gram = chemistry @ chemistry.T  # the linear kernel


def score(labels):
    members = (labels == np.unique(labels)[:, None]).astype(float)  # a row for each cluster
    return (((members @ gram) * members).sum(axis=1) / members.sum(axis=1)).sum()


k_means = KMeans(3, n_init=10, tol=0, random_state=seed).fit(chemistry)
assert np.isclose(k_means.inertia_, (chemistry**2).sum() - score(k_means.labels_))

# %% [markdown]
# Our data has the mean 0, so $\lVert \mu_t \rVert$ is the MMD from cluster $t$ to the data. The
# score is thus $n$ times a one-vs-all GEMINI in which each MMD is squared.
#
# ### The greedy split
#
# The tree starts as one leaf that holds every wine. A **split** cuts a leaf in two at a threshold
# on one feature. For the first split, we can simply score every threshold on every feature.

# %%
first_splits = {
    name: pd.Series({cut: score(values.to_numpy() > cut) for cut in np.unique(values)})
    for name, values in table[wines.columns].items()
}
ranking = sorted(first_splits, key=lambda name: -first_splits[name].max())

ax = plt.subplots(figsize=(6.5, 3))[1]
for name in [ranking[0], ranking[6], ranking[-1]]:
    ax.plot(first_splits[name], label=name)
ax.set(xlabel="threshold, in standard deviations from the mean", ylabel="score")
ax.legend(title="best, middle and worst feature")
plots.show(
    "The score of the first split against its threshold, for three features. The curve for "
    "flavanoids has the highest peak, near the mean of that feature."
)

# %% [markdown]
# The highest peak gives the first question. Kauri then repeats the search in every leaf, and always
# makes the split that raises the score most. It is **greedy**: it never undoes a split.
#
# One side of a split stays in its cluster. The other side moves, either to a new cluster or to one
# that exists already. So several leaves can share a cluster, and the tree can go on improving after
# all three clusters exist.

# %% jupyter={"source_hidden": true}
# This cell draws the diagram.
plots.diagram(
    [
        [
            "One leaf\nwith all the points",
            "List the splits\nby leaf, feature,\nthreshold and cluster",
            "Score each\nby kernel k-means",
            "Make the best\nwhich adds a leaf",
        ],
        ["", "", "Repeat\nuntil there are\nenough leaves", ""],
    ],
    ["One leaf -> List the splits -> Score each -> Make the best -> Repeat -> List the splits"],
    key=["Score each"],
)
plots.show(
    "A diagram of Kauri. Starting from one leaf, it lists all possible splits, scores them, makes "
    "the best one, and repeats."
)

# %% [markdown]
# In code, `leaves` holds the leaf of each wine, and `labels` its cluster. The first function lists
# every group of wines that one split could move.


# %%
def possible_sides(leaves):
    for leaf in np.unique(leaves):
        inside = leaves == leaf
        for name in wines:
            values = wines[name].to_numpy()
            for cut in np.unique(values[inside])[:-1]:
                yield inside & (values <= cut), f"{name} <= {cut:g}"
                yield inside & (values > cut), f"{name} > {cut:g}"


# %% [markdown]
# The second tries each of those groups in each cluster, and returns the best move.


# %%
def best_split(leaves, labels, n_clusters=3):
    targets = range(min(labels.max() + 2, n_clusters))  # those in use, and a new one if allowed
    moves = [(side, t, rule) for side, rule in possible_sides(leaves) for t in targets]
    return max(moves, key=lambda move: score(np.where(move[0], move[1], labels)))


leaves, labels = np.zeros(len(wines), int), np.zeros(len(wines), int)
growth = []
for new_leaf in range(1, 5):
    side, target, rule = best_split(leaves, labels)
    leaves[side], labels[side] = new_leaf, target
    growth.append((new_leaf + 1, rule, side.sum(), score(labels) / score(k_means.labels_)))
growth = pd.DataFrame(growth, columns=["leaves", "rule", "wines moved", "score / k-means' score"])
growth.set_index("leaves").round(3)

# %% [markdown]
# With four leaves, the tree has nearly the score of k-means, and the fifth adds little. Notice that
# the kernel uses the standardised columns, while the thresholds use the original ones. So the rules
# are in the laboratory's own units.
#
# The library's `KauriTree` is much faster (see exercise 2), and can also move both sides of a split
# at once. Here it finds the same clusters. It puts each threshold midway between two wines.

# %%
kauri = KauriTree(3, max_leaves=5).fit(wines, affinity=gram)
assert adjusted_rand_score(kauri.labels_, labels) == 1
plots.plot_tree(kauri)
plots.show(
    "A decision tree with five leaves. It asks first about flavanoids, and then about colour "
    "intensity on one side and proline on the other."
)

# %% [markdown]
# ## Learning rules by gradient: Douglas
#
# Kauri's search is made for one objective. To train a tree on any GEMINI, we need gradients. But a
# small change to a threshold usually moves no wine at all, so its gradient is zero. **Douglas**
# solves this by making the thresholds soft.
#
# ### Soft bins
#
# Let $z$ be the value of one feature. The **cuts** $b_1 < b_2 < \dots$ divide its range into
# **bins**: bin 0 lies below $b_1$, bin 1 between $b_1$ and $b_2$, and so on. We want a logit for
# each bin, such that the bin that contains $z$ has the largest.
#
# Compare two neighbouring bins. Bin $i$ should beat bin $i - 1$ exactly when $z > b_i$. The
# simplest way to arrange that is to set
#
# $$\text{logit}_i - \text{logit}_{i-1} = \frac{z - b_i}{\tau},$$
#
# where $\tau > 0$ is called the **temperature**. Start from $\text{logit}_0 = 0$, and add up these
# differences:
#
# $$\text{logit}_i = \frac{(z - b_1) + \dots + (z - b_i)}{\tau}
# = \frac{i\, z - b_1 - \dots - b_i}{\tau}.$$
#
# The cuts are sorted, so the differences are positive for the cuts below $z$, and negative for all
# later ones. The logits therefore rise until they reach the bin that contains $z$, and then fall.
# A softmax turns them into the **soft bins** $p(\text{bin } i \mid z)$. (The paper has $(i + 1) z$
# in place of $i z$. That adds the same amount to every logit, which does not change a softmax.)


# %%
def bin_logits(z, cuts, temperature):
    differences = (z[:, None] - cuts.sort().values) / temperature
    return torch.column_stack([torch.zeros_like(z), differences.cumsum(1)])


z, two_cuts = torch.linspace(-3, 3, 200), torch.tensor([-1.0, 0.5])
assert np.array_equal(bin_logits(z, two_cuts, 1).argmax(1), np.digitize(z, two_cuts))


# %% jupyter={"source_hidden": true}
# This cell draws the logits and the soft bins, with a slider for the temperature.
def draw_bins(temperature):
    logits = bin_logits(z, two_cuts, temperature)
    left, right = plt.subplots(1, 2, figsize=(9.5, 2.8))[1]
    for ax, values in ((left, logits), (right, logits.softmax(1))):
        ax.plot(z, values, label=["bin 0", "bin 1", "bin 2"])
        ax.vlines(two_cuts, values.min(), values.max(), "0.6", ":", label="cuts")
    left.set(xlabel="z", ylabel="logit", title="The logits are straight lines")
    right.set(xlabel="z", ylabel="p(bin | z)", title=f"Their softmax, at τ = {temperature}")
    right.legend(loc="center left", bbox_to_anchor=(1, 0.5))


plots.slider(
    draw_bins,
    "Left: three straight lines, of which the highest changes at each cut. Right: the three soft "
    "bins, each of which is the most probable in its own interval.",
    temperature=[0.01, 0.05, 0.2, 0.5, 1],
)

# %% [markdown]
# The highest line changes exactly at the cuts. A low temperature gives nearly hard bins. A higher
# one lets more points feel a small move of a cut, which is what gives the cut a gradient.
#
# ### From bins to a tree
#
# A leaf of Douglas's tree is a choice of one bin for each feature. With two features, a wine's
# probability of being in the leaf $(i, i')$ is the product
#
# $$p(\text{leaf } (i, i') \mid x) = p(\text{bin } i \mid x_1)\; p(\text{bin } i' \mid x_2).$$
#
# Each leaf has a learnable logit $w_{\text{leaf}, t}$ for each cluster. A wine gets the average of
# the leaves' logits, weighted by its probability of being in each:
#
# $$\text{logit}_t(x) = \sum_{\text{leaves}} p(\text{leaf} \mid x)\; w_{\text{leaf}, t}.$$


# %%
def soft_tree(features, cuts, leaf_logits, temperature=0.1):
    first, second = (bin_logits(features[:, j], cuts[j], temperature).softmax(1) for j in (0, 1))
    in_leaf = (first[:, :, None] * second[:, None, :]).flatten(1)  # every pair of bins
    return (in_leaf @ leaf_logits).softmax(1)


# %% jupyter={"source_hidden": true}
# This cell draws the diagram.
plots.diagram(
    [
        [
            "Features\n$x_1, x_2$",
            "Soft bins\nlearn the cuts $b$",
            "Leaves\nproducts of bins",
            "Predictions\nlearn the logits $w$",
            "GEMINI\nany of the twelve",
        ]
    ],
    ["Features -> Soft bins -> Leaves -> Predictions -> GEMINI"],
    key=["Soft bins", "Predictions"],
)
plots.show(
    "A diagram of Douglas. Features go into soft bins, whose products are the leaves. The leaves "
    "give the predictions, which a GEMINI scores. The cuts and the leaves' logits are learnt."
)

# %% [markdown]
# This is a classifier like any other, so lesson 4's training loop applies. We give it two features
# that both earlier methods used, with one cut on each. The objective still compares the wines on
# all 13 features.

# %%
pair = ["flavanoids", "proline"]
features = torch.tensor(table[pair].to_numpy())
cuts = torch.zeros((2, 1), dtype=torch.float64, requires_grad=True)  # both start at the mean
leaf_logits = torch.tensor(rng.normal(0, 0.1, (4, 3)), requires_grad=True)

optimizer = torch.optim.Adam([cuts, leaf_logits], lr=0.05, maximize=True)
for _ in range(200):
    optimizer.zero_grad()
    gemini_objective(soft_tree(features, cuts, leaf_logits), "mmd", "ovo", affinity=gram).backward()
    optimizer.step()

# %% [markdown]
# After training, we make the bins hard by lowering the temperature. The library's `DouglasTree`
# does that too, and merges the leaves that have the same cluster. It should put nearly every wine
# where we do.

# %%
hardened = soft_tree(features, cuts, leaf_logits, temperature=1e-6).argmax(1).numpy()
douglas = DouglasTree(3, random_state=seed).fit(wines[pair], affinity=gram)
assert adjusted_rand_score(douglas.labels_, hardened) > 0.85
print(douglas.rules())

# %% jupyter={"source_hidden": true}
# This cell draws our cuts, in the original units, beside the true grapes.
learnt = cuts.detach().numpy()[:, 0] * wines[pair].std() + wines[pair].mean()
left, right = plt.subplots(1, 2, figsize=(9, 3.3), sharey=True)[1]
plots.plot_groups(wines[pair], hardened, ax=left, like=data.target)
plots.plot_groups(wines[pair], data.target, ax=right)
for ax, title in ((left, "Our soft tree, made hard"), (right, "The true grapes")):
    ax.axvline(learnt["flavanoids"], color="0.3", linestyle=":", label="learnt cuts")
    ax.axhline(learnt["proline"], color="0.3", linestyle=":")
    ax.set(title=title, xlabel="flavanoids")
left.set(ylabel="proline")
left.legend(loc="upper left", frameon=True, framealpha=1)
plots.show(
    "The wines by flavanoids and proline. Two cuts make four leaves, and the two leaves with few "
    "flavanoids share a cluster. The true grapes follow these leaves, with some exceptions."
)

# %% [markdown]
# ## Where trees lose
#
# A short explanation can cost accuracy. Compare both trees with k-means, which uses all 13 features
# and gives no rules.

# %%
found = {"k-means": k_means, "Kauri, five leaves": kauri, "Douglas, two features": douglas}
tree_ari = {name: adjusted_rand_score(data.target, model.labels_) for name, model in found.items()}
plots.plot_scores(tree_ari, "ARI with the grapes")
plots.show("A bar chart of ARI. k-means and Kauri are about level, and Douglas is lower.")

# %% [markdown]
# Kauri is about level with k-means. Douglas, with only two features and one cut on each, is clearly
# worse. We could give it more features, but each one at least doubles the number of leaves. All 13
# would make over eight thousand.
#
# Both trees share another weakness. A threshold looks at one feature, so each piece of the boundary
# is parallel to an axis. Here are two groups with a slanted gap between them.

# %%
group = np.arange(400) % 2
along, across = rng.uniform(-2, 2, 400), (2 * group - 1) * rng.uniform(0.3, 2.5, 400)
slanted = np.column_stack([along + across, along - across])
rivals = {
    "a linear GEMINI": GeminiClustering(2, random_state=seed).fit(slanted),
    "Kauri, 2 leaves": KauriTree(2, max_leaves=2).fit(slanted),
    "Kauri, up to 12 leaves": KauriTree(2, max_leaves=12).fit(slanted),
}
slanted_ari = {name: adjusted_rand_score(group, model.labels_) for name, model in rivals.items()}

# %% jupyter={"source_hidden": true}
# This cell draws each model's boundary.
ticks = np.linspace(-5, 5, 250)
grid = np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2)
axes = plt.subplots(1, 3, figsize=(10, 3.6), sharey=True)[1]
for ax, (name, model) in zip(axes, rivals.items(), strict=True):
    regions = model.predict(grid).reshape(250, 250)
    ax.contour(ticks, ticks, regions, [0.5], colors="black", linewidths=1.5)
    plots.plot_groups(slanted, model.labels_, ax=ax, like=group)
    ax.set(title=f"The boundary of {name}\nARI {slanted_ari[name]:.2f}", aspect="equal")
plots.show(
    "Two groups with a diagonal gap. The linear boundary runs along the gap. A tree with two "
    "leaves cuts across both groups. A larger tree follows the gap with a staircase."
)

# %% [markdown]
# One straight line separates the groups, but one threshold does not. A larger tree follows the gap
# with a staircase. It is accurate, but its many rules hide the simple truth that one feature is
# larger than the other.
#
# ## Recap
#
# - The group lasso penalises the length of each feature's weights. Its proximal step sets short
#   ones to exactly zero.
# - The path tries many penalties. The objective chooses among them, without any labels.
# - The k-means objective can be written with a kernel and no centres. Kauri grows a tree on it, one
#   best split at a time.
# - Douglas makes thresholds soft, so that the gradient of any GEMINI can train them.
# - Short rules can cost accuracy, above all when the true boundary is slanted.
#
# The [GEMINI page](../docs/gemini.md) lists further options, such as selecting features for a
# neural network.
#
# ## Exercises
#
# Run the lesson first. Where an exercise has a check, run the collapsed cell that defines it, and
# then the cell with your answer.

# %% [markdown] tags=["exercise"]
# ### Exercise 1 (code): features that stay or go together
#
# Sometimes several columns belong together, such as the 0-or-1 columns that encode one category.
# We then want to keep all of them or none. So we let one $v_j$ hold all the weights of a whole
# group of columns. Write the proximal step for that, in NumPy.


# %% jupyter={"source_hidden": true} tags=["check"]
# This cell defines the check for exercise 1.
@checker
def check_shrink_groups(function):
    weights = np.array([[3.0, 0, 0], [0, 2, 4]])
    mistakes = [
        ([[2, 0, 0], [0, 1, 3]], "Each column was shortened alone. A group has one length."),
        ([[18 / 7, 0, 0], [0, 1, 24 / 7]], "A group's length is not the sum of its columns'."),
    ]
    result = function(weights.copy(), np.array([0, 1, 0]), 1.0)
    wanted = [[2.4, 0, 0], [0, 1, 3.2]]
    expect(result, wanted, "the groups 0, 1, 0 and amount 1", mistakes=mistakes)
    result = function(weights.copy(), np.array([0, 1, 0]), 2.5)
    hint = "What should happen to a group that is shorter than the amount?"
    expect(result, [[1.5, 0, 0], [0, 0, 2]], "amount 2.5", hint)
    with np.errstate(all="ignore"):
        result = function(np.zeros((2, 2)), np.array([0, 0]), 0.5)
    expect(result, np.zeros((2, 2)), "a group that is already zero")


# %% tags=["exercise"]
def shrink_groups(weights, groups, amount):
    """`weights` is (clusters, features), and `groups[j]` is the group of column j."""
    raise NotImplementedError


check_shrink_groups(shrink_groups)

# %% [markdown] tags=["exercise"]
# ### Exercise 2 (code): all thresholds in one pass
#
# Our search computed each score from nothing. With the linear kernel there is a faster way, since
# a cluster's term depends only on its size and on the sum of its points. Write `threshold_scores`.
# It returns the score of each of the $n - 1$ ways to split the points by one feature, from the
# lowest threshold to the highest. Do not use `score` or a Gram matrix. *Hint: `np.cumsum`.*


# %% jupyter={"source_hidden": true} tags=["check"]
# This cell defines the check for exercise 2.
@checker
def check_threshold_scores(function):
    result = function(np.array([[1.0], [2], [6]]), 0)
    require(np.shape(result) == (2,), "Three points can be split in two ways. Return two scores.")
    mistakes = [
        ([65, 45], "Divide each side's term by its number of points."),
        ([1, 4.5], "Both sides of the threshold add to the score."),
        ([40.5, 33], "Start with the lowest threshold."),
    ]
    expect(result, [33, 40.5], "the points 1, 2 and 6", mistakes=mistakes)
    points = np.array([[1.0, 3], [2, 0], [-1, 2], [0, 1]])
    hint = "Sort the points by the given feature, but score them on all their features."
    expect(function(points, 1), [16, 15, 13.333], "four unsorted points", hint)


# %% tags=["exercise"]
def threshold_scores(points, feature):
    """`feature` is a column number. You may assume that its values are all different."""
    raise NotImplementedError


check_threshold_scores(threshold_scores)

# %% [markdown] tags=["exercise"]
# ### Exercise 3 (derivation): why not the squared length?
#
# RIM, in lesson 4, penalised the squared weights. Derive the proximal step for the penalty
# $\lambda \lVert v_j \rVert^2$, and show that it never removes a feature. Then return to the group
# lasso, and take a feature with $v_j = 0$. How large must its gradient be to bring it back?

# %% [markdown] tags=["exercise"]
# ### Exercise 4 (prediction): without standardising
#
# We run Sparse GEMINI on the 13 chemical features in their original units. Will it select more
# features than before, about as many, or fewer? Look at the first table of the lesson, and commit
# to an answer before you run the experiment.


# %% tags=["exercise"]
def select_in_original_units():
    """Return the standard deviation of each feature, and whether it is selected."""
    model = SparseGeminiClustering(3, random_state=seed).fit(wines)
    result = pd.DataFrame({"deviation": wines.std().round(1), "selected": model.get_support()})
    return result.sort_values("deviation", ascending=False)


prediction = None  # "more", "about as many" or "fewer"
after_prediction(prediction, ["more", "about as many", "fewer"], select_in_original_units)

# %% [markdown] tags=["exercise"]
# ### Exercise 5 (experiment): cluster first, explain afterwards
#
# A common way to get rules is to run k-means, and then to train a supervised tree to imitate its
# labels. Compare the score of that tree with Kauri's, for 3 to 10 leaves. Which needs fewer leaves
# to come close to k-means, and why?

# %% tags=["exercise"]
imitation = DecisionTreeClassifier(max_leaf_nodes=3, random_state=seed).fit(wines, k_means.labels_)
print(f"{score(imitation.predict(wines)) / score(k_means.labels_):.3f} of k-means' score")
# Do the same for KauriTree, and for more leaves.

# %% [markdown]
# ## Test yourself
#
# **1.** Sparse GEMINI has dropped a feature. May you conclude that the feature does not differ
# between the clusters?
#
# <details><summary>Answer</summary>
#
# No. It may be strongly correlated with a selected feature, so that the classifier does not need
# both.
#
# </details>
#
# **2.** How can a Kauri tree have five leaves, but only three clusters?
#
# <details><summary>Answer</summary>
#
# A split may move one of its sides into a cluster that exists already. That cluster then has
# several leaves, and its rule is "this leaf or that leaf".
#
# </details>
#
# **3.** Why not train Douglas at a temperature very close to zero?
#
# <details><summary>Answer</summary>
#
# The bins would be almost hard. A small move of a cut would then change almost no prediction, so
# the cuts would get almost no gradient, and would stay where they started.
#
# </details>
#
# ## References
#
# - Ohl, Mattei, Bouveyron and Precioso (2024),
#   [*Sparse and geometry-aware generalisation of the mutual information for joint discriminative
#   clustering and feature selection*](https://arxiv.org/abs/2302.03391).
#   Sparse GEMINI.
# - Ohl and colleagues (2024),
#   [*Kernel KMeans clustering splits for end-to-end unsupervised decision trees*](https://arxiv.org/abs/2402.12232).
#   Kauri and Douglas.
# - Parikh and Boyd (2014),
#   [*Proximal algorithms*](https://doi.org/10.1561/2400000003).
#   The proximal step in general.
# - Yang, Garcia Morillo and Hospedales (2018),
#   [*Deep neural decision trees*](https://arxiv.org/abs/1806.06988).
#   The soft bins.
#
# The wines are M. Forina's data, from the UCI Machine Learning Repository by way of scikit-learn.

# %% jupyter={"source_hidden": true} tags=["record"]
# This cell records the results behind the lesson's claims, for `infoclust run` and the tests.
record(
    importance={"noise": importance[is_noise], "chemistry": importance[~is_noise]},
    selected={"ours": selected, "library": sparse.get_feature_names_out()},
    selection=selection,
    best_first_feature=ranking[0],
    growth=growth,
    tree_ari=tree_ari,
    slanted_ari=slanted_ari,
    staircase_leaves=rivals["Kauri, up to 12 leaves"].n_leaves_,
)

# %% [markdown] jp-MarkdownHeadingCollapsed=true tags=["solution"]
# ## Solutions

# %% [markdown] tags=["solution"]
# ### Solution 1


# %% tags=["solution"]
def shrink_groups(weights, groups, amount):
    result = np.zeros_like(weights)
    for number in np.unique(groups):
        columns = groups == number
        length = np.linalg.norm(weights[:, columns])
        if length > amount:
            result[:, columns] = weights[:, columns] * (1 - amount / length)
    return result


check_shrink_groups(shrink_groups)

# %% [markdown] tags=["solution"]
# ### Solution 2
#
# After sorting, the sums of the points below each threshold are cumulative sums. The sums above it
# are the total less those.


# %% tags=["solution"]
def threshold_scores(points, feature):
    ordered = points[np.argsort(points[:, feature])]
    below = np.cumsum(ordered, axis=0)[:-1]
    above = ordered.sum(axis=0) - below
    sizes = np.arange(1, len(points))
    return (below**2).sum(axis=1) / sizes + (above**2).sum(axis=1) / (len(points) - sizes)


check_threshold_scores(threshold_scores)

# %% [markdown] tags=["solution"]
# ### Solution 3
#
# The function $\frac12 \lVert v - u_j \rVert^2 + \eta \lambda \lVert v \rVert^2$ is smooth. Its
# gradient is $v - u_j + 2 \eta \lambda v$, which is zero at
#
# $$v = \frac{u_j}{1 + 2 \eta \lambda}.$$
#
# This step multiplies the weights by a positive factor, so it never turns them into zero.
#
# Under the group lasso, a feature with $v_j = 0$ has $u_j = \eta\, \nabla_{v_j} F$. It survives the
# proximal step only if $\lVert u_j \rVert > \eta \lambda$, that is, if
# $\lVert \nabla_{v_j} F \rVert > \lambda$. So $\lambda$ is the least rate at which a feature must
# raise the objective in order to be used.
#
# ### Solution 4
#
# Fewer. The MMD measures distances in the units of the data, and proline varies far more than
# anything else. The objective is then almost entirely about proline, so the classifier needs little
# else.

# %% tags=["solution"]
in_original_units = select_in_original_units()
record(in_original_units=in_original_units)
in_original_units

# %% [markdown] tags=["solution"]
# ### Solution 5
#
# On these wines, Kauri needs fewer leaves. The imitating tree treats every wrong label as equally
# bad. Kauri works on the score itself, in which a wine between two clusters matters little. This is
# no guarantee for other data, since both trees are greedy.

# %% tags=["solution"]
by_leaves = pd.DataFrame(index=range(3, 11), columns=["Kauri", "imitation"], dtype=float)
for n in by_leaves.index:
    grown = KauriTree(3, max_leaves=n).fit_predict(wines, affinity=gram)
    imitated = imitation.set_params(max_leaf_nodes=n).fit(wines, k_means.labels_).predict(wines)
    by_leaves.loc[n] = np.array([score(grown), score(imitated)]) / score(k_means.labels_)
record(by_leaves=by_leaves)
by_leaves.plot(marker="o", xlabel="leaves", ylabel="score / k-means' score", figsize=(6, 2.8))
plots.show(
    "The score against the number of leaves. Kauri is close to k-means from four leaves on. The "
    "imitating tree approaches it more slowly."
)

# %% [markdown]
# ## Next
#
# [Lesson 7, consensus](07_consensus.ipynb), returns to text, and combines two clusterings into a
# better one.
