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
# # 4. GEMINI
#
# **Why is mutual information not enough, and how do one-vs-all and one-vs-one differ?**
#
# You need the KL divergence and mutual information from [lesson 1](01_kl_clustering.ipynb). The
# notebook runs in under a minute.

# %% tags=["parameters"]
seed = 0

# %%
import matplotlib.pyplot as plt
import numpy as np
import ot
import pandas as pd
import torch
from scipy.special import entr, rel_entr, softmax
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score, pairwise_distances

from infoclust import GeminiClustering, gemini_objective, load_dataset, plots, record

plots.use_style()

# %% [markdown]
# ## A classifier without labels
#
# So far a cluster kept information about words. Now the rows $x$ are just points, and there is
# nothing else for a cluster $t$ to keep information about. So let it be about *the point itself*.
#
# A *classifier* gives each point a probability $p(t \mid x)$ of being in each cluster. Let us
# choose the one with the most mutual information between a point and its cluster. That can be
# written with the *entropy* $H[p] = -\sum p \log p$, which is 0 for a sure thing and highest for
# even odds:
#
# $$I(X;T) = H[\,p(T)\,] - \operatorname*{mean}_x H[\,p(T \mid x)\,],
# \qquad p(t) = \operatorname*{mean}_x\, p(t \mid x).$$
#
# The first term asks for clusters of equal size, and the second for confident predictions.


# %%
def mutual_information(probs):  # probs has a row for each point, and a column for each cluster
    return entr(probs.mean(axis=0)).sum() - entr(probs).sum(axis=1).mean()


# %% [markdown]
# That sounds like all one could wish for. Try it on two obvious groups, with two classifiers. Each
# has a sharp, straight boundary through the middle. They score each cluster, and *softmax* turns
# the scores into probabilities: it takes their exponentials, and scales those to sum to 1.

# %%
X, truth = make_blobs(200, centers=[[-3, 0], [3, 0]], cluster_std=0.9, random_state=seed)
X -= X.mean(axis=0)


def boundary(degrees, sharpness=100):
    """Predictions that split the plane along a line, turned this far from upright."""
    side = X @ [np.cos(np.radians(degrees)), np.sin(np.radians(degrees))]
    return softmax(np.column_stack([0 * side, sharpness * side]), axis=1)


splits = {"right": boundary(0), "senseless": boundary(90)}
fig, axes = plt.subplots(1, 2, figsize=(9, 2.6))
for ax, (name, probs) in zip(axes, splits.items(), strict=True):
    title = f"The {name} boundary: I(X;T) = {mutual_information(probs):.2f}"
    plots.plot_groups(X, probs.argmax(axis=1), ax=ax).set(title=title, aspect="equal")
plt.show()

# %% [markdown]
# Both are balanced and confident, so both score about $\log 2$, the most that two clusters can.
# Look at the function again: it was never given `X`. It cannot know where the points lie.
#
# ## One rule, twelve objectives
#
# To mend it, write it another way. By Bayes' rule, each cluster is a *distribution over the $n$
# points*, $p(x \mid t)$. The data as a whole is the uniform one, $p(x)$:
#
# $$p(x \mid t) = \frac{p(t \mid x)\, p(x)}{p(t)}, \qquad p(x) = \frac1n, \qquad
# I(X;T) = \sum_t p(t)\, \mathrm{KL}[\,p(X \mid t) \,\|\, p(X)\,].$$
#
# So mutual information is *the average distance from a cluster to the data*, measured by KL. Ohl
# and colleagues saw that any distance $D$ will do, and that two clusters $s$ and $t$ can also be
# compared with each other. They call the result a **generalised mutual information**, or GEMINI:
#
# $$\text{one-vs-all} = \sum_t p(t)\, D\big(p(X \mid t),\ p(X)\big),$$
#
# $$\text{one-vs-one} = \sum_{s,t} p(s)\, p(t)\, D\big(p(X \mid s),\ p(X \mid t)\big).$$
#
# In code, these two *modes* are `"ova"` and `"ovo"`.


# %%
def gemini(probs, distance, mode):
    clusters = list(zip(probs.mean(axis=0), (probs / probs.sum(axis=0)).T, strict=True))
    data = [(1, np.full(len(probs), 1 / len(probs)))]
    others = data if mode == "ova" else clusters
    return sum(a * b * distance(p, q) for a, p in clusters for b, q in others)


# %% [markdown]
# Here are six distances between two distributions $p$ and $q$ over the points.
#
# | Name | $D(p, q)$ | In words |
# |---|---|---|
# | `kl` | $\sum p \log (p / q)$ | the KL divergence |
# | `tv` | $\frac12 \sum \lvert p - q \rvert$ | total variation: the mass that they do not share |
# | `hellinger` | $1 - \sum \sqrt{p q}$ | squared Hellinger: one minus their overlap |
# | `chi2` | $\sum (p - q)^2 / q$ | Pearson's chi-square |
# | `mmd` | $\lVert \sum_x (p(x) - q(x))\, x \rVert$ | maximum mean discrepancy: between the means |
# | `wasserstein` | the cheapest transport | the least mass times distance that turns $p$ into $q$ |
#
# For the last, think of $p$ as heaps of sand on the points, to be shovelled into the heaps $q$.
#
# Six distances in two modes make twelve objectives. The library's `gemini_objective` has them all.

# %%
distances = {
    "kl": lambda p, q: rel_entr(p, q).sum(),
    "tv": lambda p, q: np.abs(p - q).sum() / 2,
    "hellinger": lambda p, q: 1 - np.sqrt(p * q).sum(),
    "chi2": lambda p, q: ((p - q) ** 2 / q).sum(),
    "mmd": lambda p, q: np.linalg.norm(p @ X - q @ X),
    "wasserstein": lambda p, q: ot.emd2(p.copy(), q.copy(), pairwise_distances(X)),
}

soft = boundary(30, sharpness=1)
assert np.isclose(gemini(soft, distances["kl"], "ova"), mutual_information(soft))
for name, distance in distances.items():
    for mode in ("ova", "ovo"):
        library = gemini_objective(soft, name, mode, features=X).item()
        assert np.isclose(gemini(soft, distance, mode), library)

# %% [markdown]
# Only the last two mention `X`. Turn the boundary through half a circle, and see which notice.

# %%
angles = np.arange(0, 181, 10)


def sweep(sharpness):
    probs = np.stack([boundary(angle, sharpness) for angle in angles])
    values = {name: gemini_objective(probs, name, "ova", features=X).numpy() for name in distances}
    relative = pd.DataFrame(values, index=angles)
    relative /= relative.iloc[0]
    ax = relative.plot(ylim=(0, 1.1), title=f"One-vs-all, at sharpness {sharpness}")
    ax.set_xticks([0, 45, 90, 135, 180], ["0°\nright", "45°", "90°\nsenseless", "135°", "180°"])
    ax.set(xlabel="angle of the boundary", ylabel="objective, relative to the right one")
    return relative


by_angle = sweep(sharpness=100)

# %% [markdown]
# The four blind distances lie on top of each other, and are nearly flat. Those two that know the
# *geometry* fall steeply at the senseless boundary.
#
# Lower the sharpness, and the blind ones dip too: a soft boundary cannot be confident where it runs
# through a crowd. Mutual information works only as long as something keeps the model soft.

# %%
plots.slider(sweep, sharpness=[100, 30, 10, 3, 1])

# %% [markdown]
# ## Training
#
# Instead of turning a line by hand, let a *neural network* be the classifier: a flexible function
# with many adjustable numbers, its weights. To *train* it is to nudge those again and again in the
# direction, the *gradient*, that raises the objective. The torch library works that direction out.
#
# We train on each of two objectives from the same random weights. To give mutual information the
# freedom that it has on real data, we add 30 columns of noise to the two that we draw.

# %%
noise = np.random.default_rng(seed).normal(0, 1, (len(X), 30))
noisy = torch.tensor(np.hstack([X, noise])).float()


def train(divergence, start):
    torch.manual_seed(start)
    network = torch.nn.Sequential(torch.nn.Linear(32, 64), torch.nn.ReLU(), torch.nn.Linear(64, 2))
    torch.nn.init.normal_(network[2].weight)
    optimizer = torch.optim.Adam(network.parameters(), lr=0.01, maximize=True)
    for _ in range(150):
        optimizer.zero_grad()
        gemini_objective(network(noisy).softmax(1), divergence, "ova", features=noisy).backward()
        optimizer.step()
    return network(noisy).softmax(1).detach().numpy()


trained = {}
fig, axes = plt.subplots(2, 4, figsize=(11, 3.6), sharex=True, sharey=True)
for row, (divergence, title) in zip(
    axes, {"kl": "mutual information", "mmd": "MMD"}.items(), strict=True
):
    row[0].set(ylabel=title)
    for start, ax in enumerate(row):
        probs = train(divergence, 4 * seed + start)
        information = mutual_information(probs)
        plots.plot_groups(X, probs.argmax(axis=1), ax=ax).set(title=f"I(X;T) = {information:.2f}")
        ari = adjusted_rand_score(truth, probs.argmax(axis=1))
        trained.setdefault(divergence, []).append({"information": information, "ARI": ari})
plt.show()

# %% [markdown]
# Each column is another random start. Mutual information comes close to its maximum every time, and
# is content with whatever split it first hardens into. The MMD finds the two groups.
#
# From here on we use `GeminiClustering`. It is this loop, with restarts and a stopping rule.
#
# ## One-vs-all against one-vs-one
#
# Does the mode matter? Put three groups in a row, and allow three clusters.

# %%
row_of_three, groups = make_blobs(450, centers=[[-7, 0], [0, 0], [7, 0]], random_state=seed)
modes = {"ova": "One-vs-all", "ovo": "One-vs-one"}
by_mode = {}
fig, axes = plt.subplots(1, 2, figsize=(10, 2.4))
for ax, (mode, title) in zip(axes, modes.items(), strict=True):
    model = GeminiClustering(3, divergence="mmd", mode=mode, random_state=seed).fit(row_of_three)
    plots.plot_groups(row_of_three, model.labels_, ax=ax).set(title=title, aspect="equal")
    by_mode[mode] = adjusted_rand_score(groups, model.labels_)
plt.show()

# %% [markdown]
# One-vs-all tears the middle group apart. That is no accident of training. The middle group has the
# *same mean as all the data*, so as a cluster it earns nothing, and its points are worth more when
# handed to the two sides. One-vs-one pays it for differing from its neighbours:

# %%
partitions = {"three groups": groups, "two halves": (row_of_three[:, 0] > 0).astype(int)}
preferences = pd.DataFrame(
    {
        title: {
            name: gemini_objective(np.eye(3)[labels], "mmd", mode, features=row_of_three).item()
            for name, labels in partitions.items()
        }
        for mode, title in modes.items()
    }
)
preferences.round(2)

# %% [markdown]
# That is why the library's default is the one-vs-one MMD.
#
# ## Real data
#
# Now 1,797 handwritten digits of 8 by 8 pixels, with each of the twelve objectives and a
# *linear* model, one whose boundaries are straight. By default training starts from softened
# k-means boundaries, which lends every objective some geometry. `init="random"` shows what each
# finds on its own. The adjusted Rand index (ARI) is 1 for the true classes and 0 for chance.

# %%
digits = load_dataset("digits")


def ari_on_digits(model):
    return adjusted_rand_score(digits.target, model.fit_predict(digits.data))


on_digits = pd.DataFrame(
    {
        f"{init} start": {
            f"{name} {mode}": ari_on_digits(
                GeminiClustering(
                    10, divergence=name, mode=mode, init=init, n_init=4, random_state=seed
                )
            )
            for name in distances
            for mode in modes
        }
        for init in ("random", "k-means")
    }
)
k_means = ari_on_digits(KMeans(10, n_init=10, random_state=seed))

ax = plt.subplots(figsize=(7, 4.2))[1]
for (start, values), marker in zip(on_digits.items(), "o^", strict=True):
    ax.plot(values, values.index, marker, label=start)
ax.axvline(k_means, color="0.5", linestyle=":", label="k-means itself")
ax.set(xlabel="ARI with the true digits", xlim=(0, 1))
ax.invert_yaxis()
ax.grid(axis="y", color="0.9")
ax.legend(loc="center left", frameon=True)
plt.show()

# %% [markdown]
# From a random start, the geometric objectives do better on average than the blind ones. From a
# good start there is less to choose between them, and most of them land near k-means. A
# linear model under straight-line distances is, after all, close kin to k-means.
#
# ## Where it loses
#
# Every term of the rule is weighted by the clusters' shares, so a small cluster earns little
# however distinct it is. Cutting a large group in two can pay better.

# %%
uneven, sizes = make_blobs([600, 60, 15], centers=[[0, 0], [8, 0], [0, 8]], random_state=seed)
rivals = {
    "k-means": KMeans(3, n_init=10, random_state=seed),
    "GEMINI, one-vs-one MMD": GeminiClustering(3, random_state=seed),
}
on_uneven = {}
fig, axes = plt.subplots(1, 2, figsize=(8, 3.4))
for ax, (name, model) in zip(axes, rivals.items(), strict=True):
    plots.plot_groups(uneven, model.fit_predict(uneven), ax=ax).set(title=name, aspect="equal")
    on_uneven[name] = adjusted_rand_score(sizes, model.labels_)
plt.show()

# %% [markdown]
# ## Recap
#
# - Mutual information rewards any balanced, confident split, sensible or not.
# - It is the average KL from each cluster to the data. Put another distance in, or compare the
#   clusters with each other, and you have a GEMINI.
# - The MMD and Wasserstein distances know where the points lie, and so can tell good from bad.
# - One-vs-all cannot see a cluster that resembles the whole. One-vs-one can.
# - GEMINIs favour clusters of similar size, and can overlook a very small group.
#
# ## Exercises
#
# Each solution is in the collapsed cell below its question.
#
# **1.** The middle group has the mean of the whole, but not its spread. Does the one-vs-all
# *Wasserstein* objective keep it?

# %% jupyter={"outputs_hidden": true, "source_hidden": true} tags=["solution"]
model = GeminiClustering(3, divergence="wasserstein", mode="ova", random_state=seed)
by_mode["wasserstein ova"] = adjusted_rand_score(groups, model.fit_predict(row_of_three))
ax = plots.plot_groups(row_of_three, model.labels_)
ax.set(title="It does: transport compares whole distributions", aspect="equal")
plt.show()

# %% [markdown]
# **2.** The older cure for mutual information is to keep the model soft, by subtracting a multiple
# `l2` of its squared weights. This is *regularised information maximisation*, or RIM. Try it on
# the digits from a random start, with a few values of `l2`. One run is partly luck, so average
# several.

# %% jupyter={"outputs_hidden": true, "source_hidden": true} tags=["solution"]
rim = GeminiClustering(10, divergence="kl", mode="ova", init="random")
starts = range(12 * seed, 12 * seed + 12)
by_penalty = pd.DataFrame(
    {
        l2: [ari_on_digits(rim.set_params(l2=l2, random_state=start)) for start in starts]
        for l2 in (0, 1, 10)
    }
)
print("On average a penalty helps, until it crushes the model. The ARI over twelve runs:")
by_penalty.agg(["min", "mean", "max"]).T.rename_axis("l2").round(2)

# %% [markdown]
# ## Papers
#
# - Ohl et al. (2022), *Generalised mutual information for discriminative clustering*: GEMINI.
# - Gomes, Krause and Perona (2010), *Discriminative clustering by regularized information
#   maximization*: RIM.
#
# Next: [lesson 5](05_gemini_geometry.ipynb) bends the geometry.
#
# The last cell records the results behind this lesson's claims, for `infoclust run` and the tests.

# %%
record(
    information={name: mutual_information(probs) for name, probs in splits.items()},
    senseless_share=by_angle.loc[90],
    trained=trained,
    ari_by_mode=by_mode,
    preferences=preferences,
    on_digits=on_digits,
    k_means_on_digits=k_means,
    on_uneven=on_uneven,
    rim=by_penalty.mean(),
)
