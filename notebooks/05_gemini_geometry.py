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
# # 5. GEMINI and geometry
#
# **What do kernels and transport costs add, and how does the number of clusters choose itself?**
#
# You need [lesson 4](04_gemini.ipynb). The notebook runs in under a minute.

# %% tags=["parameters"]
seed = 0

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.sparse.csgraph import shortest_path
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score, pairwise_distances
from sklearn.neighbors import kneighbors_graph
from torch import nn

from infoclust import (
    GeminiClustering,
    gemini_objective,
    geodesic_distances,
    load_dataset,
    plots,
    record,
)

plots.use_style()
plt.rcParams["figure.dpi"] = 75
rng = np.random.default_rng(seed)
ari = {}  # each experiment's adjusted Rand index with the truth: 1 is perfect, 0 is chance


def compare(experiment, points, truth, found):
    """Draw several clusterings of the same points side by side, and keep their scores."""
    axes = plt.subplots(1, len(found), figsize=(3.5 * len(found), 3.2))[1]
    for ax, (name, labels) in zip(axes, found.items(), strict=True):
        score = ari.setdefault(experiment, {})[name] = adjusted_rand_score(truth, labels)
        plots.plot_groups(points, labels, ax=ax)
        ax.set(title=f"{name}\nARI {score:z.2f}", aspect="equal", xticks=[], yticks=[])
    return axes


# %% [markdown]
# ## k-means is a special case
#
# A GEMINI has two parts to choose: the *geometry*, which says what a good cluster is, and the
# *model*, which says what boundaries are possible. Start with the plainest of each.
#
# Lesson 4's MMD from a cluster to the data is the distance between their means, $\mu_t$ and $\mu$.
# Square it, and the one-vs-all objective is the variance that the clusters explain. What they leave
# unexplained is just what k-means minimises:
#
# $$\sum_t p(t)\, \lVert \mu_t - \mu \rVert^2 = \text{total variance}
# - \operatorname*{mean}_x \lVert x - \mu_{t(x)} \rVert^2.$$

# %%
blobs, truth = make_blobs(300, centers=[[0, 0], [5, 0], [2, 4]], random_state=seed)
k_means = KMeans(3, n_init=10, tol=0, random_state=seed).fit(blobs)

shares = np.bincount(k_means.labels_) / len(blobs)
mmds = np.linalg.norm(k_means.cluster_centers_ - blobs.mean(axis=0), axis=1)
assert np.isclose(shares @ mmds**2, blobs.var(axis=0).sum() - k_means.inertia_ / len(blobs))
hard = np.eye(3)[k_means.labels_]
assert np.isclose(shares @ mmds, gemini_objective(hard, "mmd", "ova", features=blobs).item())

# %% [markdown]
# So the two differ only by that square. The plainest model is no model: `"categorical"` gives every
# point its own free probabilities, as k-means gives every point its own label.

# %%
free = GeminiClustering(3, mode="ova", model="categorical", init="random", random_state=seed)
compare("blobs", blobs, truth, {"k-means": k_means.labels_, "free MMD": free.fit_predict(blobs)})
agreement = adjusted_rand_score(k_means.labels_, free.labels_)

# %% [markdown]
# ## Kernels: two circles
#
# Two circles round one centre have the same mean, so neither method can tell them apart.
#
# A **kernel** $G(x, x')$ says how alike two points are. It stands for the dot product in some
# richer space, and we can compare the clusters' means *there*, without ever going there. With $G$
# the matrix of all pairs,
#
# $$\mathrm{MMD}(p, q) = \sqrt{(p - q)^\top G\, (p - q)}, \qquad
# G(x, x') = \exp(-\gamma \lVert x - x' \rVert^2).$$
#
# The left side sums $G(x, x')$ over all pairs, each weighted by $p - q$ at both points. This $G$ is
# the Gaussian kernel, `"rbf"`: it is 1 for equal points, and fades with distance at the rate
# $\gamma$. The *linear* kernel, $x \cdot x'$, gives lesson 4's MMD.

# %%
circles, ring = make_circles(400, noise=0.05, factor=0.3, random_state=seed)
inner, outer = ((ring == t) / np.sum(ring == t) for t in (1, 0))
grams = {"linear": circles @ circles.T, "rbf": np.exp(-2 * pairwise_distances(circles) ** 2)}
ring_mmd = {name: np.sqrt((inner - outer) @ G @ (inner - outer)) for name, G in grams.items()}

for name, G in grams.items():  # two equal clusters: the pairs (1, 2) and (2, 1) weigh 1/4 each
    assert np.isclose(ring_mmd[name] / 2, gemini_objective(np.eye(2)[ring], affinity=G).item())
pd.Series(ring_mmd).round(3).to_frame("MMD between the circles")

# %% [markdown]
# The Gaussian kernel sees the difference. But the model must be able to draw it too. `"kernel"` is
# a model that is linear in the richer space.


# %%
def clusters(points, k=2, **settings):
    return GeminiClustering(k, random_state=seed, **settings).fit_predict(points)


found = {
    "linear kernel, linear model": clusters(circles),
    "rbf kernel, linear model": clusters(circles, kernel="rbf"),
    "rbf kernel, kernel model": clusters(circles, kernel="rbf", model="kernel"),
}
compare("circles", circles, ring, found)
plt.show()

# %% [markdown]
# The library sets $\gamma$ from the spread of the data. It is only a guess, and this is where
# kernels lose: too small, and the kernel acts like the linear one; too large, and every point is
# alike only to itself.


# %%
def with_gamma(gamma):
    labels = clusters(circles, kernel="rbf", kernel_params={"gamma": gamma}, model="kernel")
    plots.plot_groups(circles, labels).set(title=f"gamma = {gamma}", aspect="equal")


plots.slider(with_gamma, gamma=[0.1, 0.5, 2, 10, 50, 1000])

# %% [markdown]
# ## Costs: two moons
#
# The Wasserstein distance takes its geometry as a **cost**: the price of carrying mass from one
# point to another. By the straight line, the tip of one moon is nearer the other moon than its own
# far end. So allow only short hops, between neighbours. The *geodesic* cost is the length of the
# shortest such path:
#
# $$\text{cost}(x, x') = \min_{x = x_0,\, x_1,\, \ldots,\, x'} \;\sum_i \lVert x_{i+1} - x_i
# \rVert, \qquad \text{each } x_{i+1} \text{ a neighbour of } x_i.$$

# %%
moons, moon = make_moons(400, noise=0.05, random_state=seed)
paths = shortest_path(kneighbors_graph(moons, 10, mode="distance"), directed=False)

geodesic = geodesic_distances(moons, n_neighbors=10)  # a high price, not infinity, where no path is
assert np.allclose(paths[np.isfinite(paths)], geodesic[np.isfinite(paths)])

tip = np.argmax(np.where(moon == 0, moons[:, 0], -np.inf))
fig, axes = plt.subplots(1, 2, figsize=(10, 2.8))
for ax, name, costs in zip(
    axes, ["Straight", "Geodesic"], [pairwise_distances(moons), geodesic], strict=True
):
    fig.colorbar(ax.scatter(*moons.T, c=costs[tip], s=14), label="cost")
    ax.plot(*moons[tip], "*", color=plots.COLORS[5], markersize=16)
    ax.set(title=f"{name} cost from the star", aspect="equal", xticks=[], yticks=[])
plt.show()

# %% [markdown]
# Again both parts matter. `"mlp"` is a small neural network, which can bend its boundary.

# %%
transport = {"divergence": "wasserstein"}
found = {
    "straight cost, mlp": clusters(moons, model="mlp", **transport),
    "geodesic cost, linear model": clusters(moons, metric="geodesic", **transport),
    "geodesic cost, mlp": clusters(moons, metric="geodesic", model="mlp", **transport),
}
compare("moons", moons, moon, found)
plt.show()

# %% [markdown]
# The paths were needed only for training. What is left is a *model*, which can label a new point
# without them.
#
# ## No coordinates at all: a graph
#
# Free probabilities need no features, so a matrix of costs is enough. Here are 90 people in three
# circles of friends. Two people know each other often within a circle, and seldom across. The cost
# is the number of handshakes between them. A graph is drawn here as its table of links.

# %%
circle = rng.permutation(np.arange(90) % 3)
links = np.triu(rng.random((90, 90)) < np.where(circle[:, None] == circle, 0.35, 0.03), k=1)
links |= links.T
handshakes = shortest_path(links, unweighted=True)

friends = clusters(handshakes, 3, metric="precomputed", model="categorical", **transport)
ari["graph"] = adjusted_rand_score(circle, friends)

order = np.argsort(friends)
fig, (left, right) = plt.subplots(1, 2, figsize=(7, 3.5))
left.imshow(links, cmap="Greys")
right.imshow(links[order][:, order], cmap="Greys")
left.set(title="Who knows whom", xlabel="person", ylabel="person")
right.set(title=f"Sorted by cluster: ARI {ari['graph']:.2f}", xlabel="person")
plt.show()

# %% [markdown]
# ## How many clusters?
#
# k-means always uses every cluster that you allow. A classifier need not: an output that is never
# the likeliest is simply unused, and `n_clusters_` counts the others. The k-means start hands every
# output some points, so here we start at random. The data is ten kinds of handwritten digit.

# %%
digits = load_dataset("digits")
allowed = [5, 10, 15, 20, 30, 40]
makers = {
    "k-means": lambda k: KMeans(k, n_init=3),
    "mutual information": lambda k: GeminiClustering(k, divergence="kl", mode="ova", **at_random),
    "one-vs-one MMD": lambda k: GeminiClustering(k, mode="ovo", **at_random),
    "one-vs-all MMD": lambda k: GeminiClustering(k, mode="ova", **at_random),
}
at_random = {"init": "random", "n_init": 1}

rows = []
for name, make in makers.items():
    for k in allowed:
        for start in range(5):
            labels = make(k).set_params(random_state=5 * seed + start).fit_predict(digits.data)
            rows.append((name, k, len(set(labels)), adjusted_rand_score(digits.target, labels)))
runs = pd.DataFrame(rows, columns=["method", "clusters allowed", "clusters used", "ARI"])
means = runs.pivot_table(index="clusters allowed", columns="method", sort=False)

fig, axes = plt.subplots(1, 2, figsize=(10, 3.4))
for ax, measure in zip(axes, ["clusters used", "ARI"], strict=True):
    means[measure].plot(ax=ax, marker="o", ylabel=f"{measure}, mean of 5 starts", legend=False)
axes[0].legend()
plt.show()

# %% [markdown]
# All three GEMINIs leave many outputs unused. So the MMD holds its quality when you allow too many,
# while k-means falls away. Given about the right number, k-means beats these single random starts.
#
# Be clear about why. Splitting a cluster never *lowers* these objectives. But splitting a compact
# one gains so little that training does not get round to it: the outputs that lead early take all
# the points. So the count is a useful hint and not an estimate. It still grows with the allowance,
# and passes ten.
#
# ## Your own network
#
# `model` can be any function that makes a torch network. Here is a *convolutional* one, which looks
# for small strokes anywhere in the 8 by 8 image; you need not follow its layers. It gets the rows
# just as they are, so we scale the pixels ourselves.


# %%
def convolutional(n_features, n_clusters):
    return nn.Sequential(
        nn.Unflatten(1, (1, 8, 8)),
        nn.Conv2d(1, 16, kernel_size=3),
        nn.ReLU(),
        nn.Flatten(),
        nn.BatchNorm1d(16 * 6 * 6),
        nn.Linear(16 * 6 * 6, n_clusters),
    )


pixels = digits.data / 16
network = GeminiClustering(10, model=convolutional, batch_size=300, n_init=4, random_state=seed)
ari["digits"] = {
    "k-means": KMeans(10, n_init=10, random_state=seed).fit_predict(pixels),
    "network, linear kernel": network.fit_predict(pixels),
    "network, geodesic cost": network.set_params(metric="geodesic", **transport).fit_predict(
        pixels
    ),
}
ari["digits"] = {name: adjusted_rand_score(digits.target, t) for name, t in ari["digits"].items()}
plots.plot_scores(ari["digits"], "ARI with the true digits")

fig, axes = plt.subplots(1, network.n_clusters_, figsize=(9, 1.5))
for t, ax in enumerate(axes):
    ax.imshow(pixels[network.labels_ == t].mean(axis=0).reshape(8, 8), cmap="Greys")
    ax.set_axis_off()
fig.suptitle("The mean image of each cluster, under the geodesic cost", size=11)
plt.show()

# %% [markdown]
# A better model does not help while the objective still compares plain means. A better *geometry*
# does: two images are close if a chain of similar images joins them.
#
# ## Telling it what you know
#
# Four groups can be paired off in two good ways, and no objective knows which you want. Name a few
# pairs of rows that *must* be together, or *cannot* be. The objective then pays for the squared
# distance between their predictions: a fine for a must-link, a reward for a cannot-link.

# %%
four, corner = make_blobs(200, centers=[[0, 0], [0, 6], [8, 0], [8, 6]], random_state=seed)
a, b, c, d = (np.flatnonzero(corner == t)[0] for t in range(4))  # one row from each corner
hints = {"must_link": [(a, c), (b, d)], "cannot_link": [(a, b)]}

model = GeminiClustering(2, random_state=seed)
found = {"no links": model.fit_predict(four), "three links": model.fit_predict(four, **hints)}
ax = compare("links", four, corner % 2, found)[1]
for (kind, pairs), line in zip(hints.items(), ["-", ":"], strict=True):
    ax.plot(*four[np.array(pairs)].T, line, color="black")[0].set_label(kind)
ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
plt.show()

# %% [markdown]
# ## Recap
#
# - Free probabilities under the linear MMD are nearly k-means. Everything else is a change of
#   geometry, or of model, and a hard shape needs both.
# - The MMD takes a kernel, which says what is alike. Wasserstein takes a cost, which says what is
#   far. Either can be a matrix, so the data need have no coordinates.
# - From a random start, training leaves spare clusters empty. Take their number as a hint.
# - A few links can choose between clusterings that are equally good.
#
# ## Exercises
#
# Each solution is in the collapsed cell below its question.
#
# **1.** A geodesic is only as good as its graph. Raise the moons' noise from 0.05 to 0.15. What
# happens, and why?

# %% jupyter={"outputs_hidden": true, "source_hidden": true} tags=["solution"]
blurred, moon = make_moons(400, noise=0.15, random_state=seed)
labels = clusters(blurred, metric="geodesic", model="mlp", **transport)
ari["noisy moons"] = adjusted_rand_score(moon, labels)
plots.plot_groups(blurred, labels).set(title="Stray points bridge the gap", aspect="equal")
plt.show()

# %% [markdown]
# **2.** Add one stray point at (60, 0) to the three blobs that we began with. Cluster them with
# k-means and with GEMINI, and count the points in each cluster. Which formula above explains it?

# %% jupyter={"outputs_hidden": true, "source_hidden": true} tags=["solution"]
wild = np.vstack([blobs, [60, 0]])
found = {
    "k-means": KMeans(3, n_init=10, random_state=seed).fit_predict(wild),
    "GEMINI": clusters(wild, 3),
}
sizes = pd.DataFrame({name: sorted(np.bincount(t, minlength=3)) for name, t in found.items()})
print("k-means squares each cluster's distance, so one far point can be worth a cluster.")
sizes

# %% [markdown]
# ## Papers
#
# - Ohl et al. (2022), *Generalised mutual information for discriminative clustering*: GEMINI.
# - Gretton et al. (2012), *A kernel two-sample test*: the MMD.
# - Peyré and Cuturi (2019), *Computational optimal transport*: the Wasserstein distance.
#
# Next: [lesson 6](06_explainable_clusters.ipynb) asks the clusters to explain themselves.
#
# The last cell records the results behind this lesson's claims, for `infoclust run` and the tests.

# %%
record(
    ari=ari,
    agreement_with_k_means=agreement,
    ring_mmd=ring_mmd,
    clusters_used=means["clusters used"],
    ari_by_allowance=means["ARI"],
    smallest_cluster=sizes.min(),
)
