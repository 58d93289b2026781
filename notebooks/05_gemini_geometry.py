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
# By the end of this lesson you can
#
# - derive the MMD for any kernel, and use it to find clusters that have the same mean;
# - build a transport cost that follows the shape of the data;
# - explain why training leaves some clusters empty, and how far to trust the number that remain.
#
# You need [lesson 4](04_gemini.ipynb), above all its MMD and its Wasserstein distance. Allow two
# hours with the exercises. The code runs in under a minute.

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
n_images = 600  # handwritten digits in each sample

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
import torch
from scipy.sparse.csgraph import shortest_path
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score, pairwise_distances
from sklearn.neighbors import kneighbors_graph

from infoclust import (
    GeminiClustering,
    gemini_objective,
    geodesic_distances,
    load_dataset,
    plots,
    record,
)
from infoclust.course.exercises import after_prediction, checker, expect

plots.use_style()
plt.rcParams["figure.dpi"] = 75
rng = np.random.default_rng(seed)

# %% [markdown]
# ## Two choices: the geometry and the classifier
#
# In lesson 4, GEMINI gained little over k-means. But we left two choices at their simplest. The
# **geometry** is the way in which the objective compares points, and it decides which clustering
# scores best. The classifier decides which boundaries can be drawn at all.

# %% jupyter={"source_hidden": true}
# This cell draws the diagram.
plots.diagram(
    [
        ["", "Geometry\na kernel, or a\ntransport cost", "GEMINI\nMMD, or\nWasserstein"],
        [
            "Points\n$x$",
            "Classifier\nlinear, kernel\nor neural network",
            "Predictions\n$p(t \\mid x)$",
        ],
    ],
    ["Points -> Geometry -> GEMINI", "Points -> Classifier -> Predictions -> GEMINI"],
    key=["Geometry", "Classifier"],
)
plots.show(
    "A diagram in which the points reach the objective by two routes: through the geometry, "
    "and through the classifier and its predictions."
)

# %% [markdown]
# We will meet two shapes for which both choices matter. The next cell defines `compare`, which
# draws several clusterings side by side. It gives each one's ARI with the true groups, which is 1
# for a perfect match and about 0 for random labels.


# %% jupyter={"source_hidden": true}
# This cell defines the plotting function compare.
def compare(points, truth, found):
    """Draw each labelling in the dictionary `found`, and return their scores."""
    scores = {name: adjusted_rand_score(truth, labels) for name, labels in found.items()}
    width, height = np.ptp(points, axis=0)
    size = (3.3 * len(found), 0.7 + 2.6 * height / width)
    axes = plt.subplots(1, len(found), figsize=size, squeeze=False)[1][0]
    for ax, (name, labels) in zip(axes, found.items(), strict=True):
        plots.plot_groups(points, labels, ax=ax, like=truth)
        ax.set(title=f"{name}\nARI {scores[name]:z.2f}", aspect="equal", xticks=[], yticks=[])
    return scores


# %% [markdown]
# ## Kernels
#
# Two circles with the same centre have the same mean. Lesson 4's MMD is the distance between the
# means, so it sees almost no difference between them.
#
# One remedy is to describe each point by more numbers. A **feature map** $\psi$ turns a point into
# a longer vector. Here we add the squared distance from the centre, as a third coordinate:
#
# $$\psi(x) = (x_1,\ x_2,\ x_1^2 + x_2^2).$$

# %%
circles, ring = make_circles(300, noise=0.05, factor=0.3, random_state=seed)
mapped = np.column_stack([circles, (circles**2).sum(axis=1)])

# %% jupyter={"source_hidden": true}
# This cell draws the circles before and after the feature map.
left, right = plt.subplots(1, 2, figsize=(8.5, 3))[1]
for ax, view in ((left, circles), (right, mapped[:, [0, 2]])):
    plots.plot_groups(view, ring, ax=ax)
    means = np.array([view[ring == t].mean(axis=0) for t in (0, 1)])
    ax.plot(*means.T, "kX", markersize=10, label="the means of the two circles")
left.set(title="The points", xlabel="$x_1$", ylabel="$x_2$", aspect="equal")
right.set(title="After the feature map", xlabel="$x_1$", ylabel="$x_1^2 + x_2^2$")
right.legend(loc="center")
plots.show(
    "Left: two concentric circles, whose means coincide. Right: with the squared radius as the "
    "height, the outer circle lies above the inner one, and their means are far apart."
)

# %% [markdown]
# ### The MMD needs only dot products
#
# After the map, the two means are far apart. So let the MMD compare the means of $\psi(x)$ instead
# of the means of $x$. As in lesson 4, $p$ and $q$ are two distributions over the points:
#
# $$\mathrm{MMD}(p, q) = \Big\lVert \sum_x \big(p(x) - q(x)\big)\, \psi(x) \Big\rVert.$$
#
# The squared length of a vector is its dot product with itself. Multiplying out the two sums gives
#
# $$\mathrm{MMD}(p, q)^2 = \sum_{x, x'} \big(p(x) - q(x)\big) \big(p(x') - q(x')\big)\;
# \psi(x) \cdot \psi(x').$$
#
# The feature map appears only in the dot products $G(x, x') = \psi(x) \cdot \psi(x')$. The function
# $G$ is called a **kernel**, and its table of values for all pairs of points is the **Gram
# matrix**. In matrix notation,
#
# $$\mathrm{MMD}(p, q) = \sqrt{(p - q)^\top G\, (p - q)}.$$


# %%
def mmd(p, q, gram):
    return np.sqrt((p - q) @ gram @ (p - q))


outer, inner = ((ring == t) / np.sum(ring == t) for t in (0, 1))  # two distributions
between_means = np.linalg.norm(outer @ mapped - inner @ mapped)
assert np.isclose(mmd(outer, inner, mapped @ mapped.T), between_means)

# %% [markdown]
# ### The Gaussian kernel
#
# We invented $\psi$ by looking at the picture, which is impossible with many columns. But the
# formula lets us choose a kernel directly, and never compute its feature map. This is the **kernel
# trick**. The **linear kernel**, $x \cdot x'$, gives lesson 4's MMD. The most common other choice
# is the **Gaussian kernel**, which is called `"rbf"` (radial basis function) in code:
#
# $$G(x, x') = \exp(-\gamma\, \lVert x - x' \rVert^2).$$
#
# It is 1 for equal points, and falls towards 0 with their distance. The larger $\gamma$ is, the
# faster it falls. Its feature map has infinitely many coordinates, and it can be shown that its
# MMD is zero only when the two distributions are the same.

# %%
grams = {
    "linear kernel": circles @ circles.T,
    "our feature map": mapped @ mapped.T,
    "Gaussian kernel": np.exp(-2 * pairwise_distances(circles) ** 2),  # gamma is 2
}
ring_mmd = pd.Series({name: mmd(outer, inner, gram) for name, gram in grams.items()})
ring_mmd.round(3).to_frame("MMD between the circles")

# %% [markdown]
# The Gaussian kernel tells the circles apart, without any help from us. The library computes the
# same values. Its one-vs-one GEMINI is half of the MMD here, because each of the two ordered pairs
# of clusters has the weight $\frac12 \cdot \frac12$.

# %%
for name, gram in grams.items():
    library = gemini_objective(np.eye(2)[ring], "mmd", "ovo", affinity=gram).item()
    assert np.isclose(library, ring_mmd[name] / 2)

# %% [markdown]
# ### The classifier must be able to draw the boundary
#
# No straight line separates the circles, whatever the objective. So we also need a **kernel
# classifier**, `model="kernel"`. Its logits are weighted sums of the similarities to the training
# points $x'$, and training adjusts the weights $w$ and the constants $c$:
#
# $$\text{logit}_t(x) = c_t + \sum_{x'} w_{t x'}\, G(x, x').$$


# %%
def cluster(points, n_clusters=2, **settings):
    return GeminiClustering(n_clusters, random_state=seed, **settings).fit_predict(points)


found = {
    "linear kernel,\nlinear classifier": cluster(circles),
    "Gaussian kernel,\nlinear classifier": cluster(circles, kernel="rbf"),
    "Gaussian kernel,\nkernel classifier": cluster(circles, kernel="rbf", model="kernel"),
}
on_circles = compare(circles, ring, found)
plots.show(
    "Three clusterings of the circles. The two linear classifiers cut both circles in half. "
    "The kernel classifier separates the inner circle from the outer one."
)

# %% [markdown]
# ### Where kernels lose
#
# The library guessed $\gamma$ from the spread of the data, and the guess was good. Here is what
# other values do.

# %%
gaussian = {"kernel": "rbf", "model": "kernel"}
found = {
    f"gamma = {gamma}": cluster(circles, kernel_params={"gamma": gamma}, **gaussian)
    for gamma in (0.1, 3, 1000)
}
by_gamma = compare(circles, ring, found)
plots.show(
    "The circles under three values of gamma. The smallest cuts them in half, the middle one "
    "separates them, and the largest breaks them into patches."
)

# %% [markdown]
# With a small $\gamma$, the kernel falls so slowly that it acts like the linear kernel. With a
# large one, each point is similar only to its closest neighbours, and nothing holds a whole circle
# together. Without labels, it is hard to know that you have chosen well.
#
# ## Transport costs
#
# The Wasserstein distance gets its geometry from the **transport cost** $C(x, x')$, the price of
# carrying one unit of sand from $x$ to $x'$. With $\Gamma$ for a transport plan, as in lesson 4,
#
# $$\mathrm{Wasserstein}(p, q) = \min_\Gamma \sum_{x, x'} \Gamma(x, x')\, C(x, x').$$
#
# So far the cost was the straight-line, or Euclidean, distance. That is a poor choice for two
# interlocking moons, where the tip of one moon is closer to the other moon than to its own far end.
#
# We can instead make the sand travel through the data. Link each point to its ten nearest
# neighbours, which gives the **neighbour graph**. The **geodesic distance** is the length of the
# shortest path $x_0, x_1, \ldots$ along those links, starting at $x$ and ending at $x'$:
#
# $$C(x, x') = \min_{\text{paths}} \sum_i \lVert x_{i+1} - x_i \rVert.$$

# %%
moons, moon = make_moons(400, noise=0.05, random_state=seed)
links = kneighbors_graph(moons, n_neighbors=10, mode="distance")
paths = shortest_path(links, directed=False)

# %% [markdown]
# Where no path exists, this distance is infinite. The library's version uses a large finite cost
# there: twice the longest path, plus the Euclidean distance. Everywhere else the two agree.

# %%
costs = {"Euclidean": pairwise_distances(moons), "geodesic": geodesic_distances(moons, 10)}
connected = np.isfinite(paths)
assert np.allclose(paths[connected], costs["geodesic"][connected])

# %% jupyter={"source_hidden": true}
# This cell draws both costs, from the tip of the upper moon.
tip = np.argmax(np.where(moon == 0, moons[:, 0], -np.inf))
axes = plt.subplots(1, 2, figsize=(10, 2.6))[1]
for ax, (name, cost) in zip(axes, costs.items(), strict=True):
    plt.colorbar(ax.scatter(*moons.T, c=cost[tip], s=14), label="cost")
    ax.plot(*moons[tip], "*", color=plots.COLORS[5], markersize=16)
    ax.set(title=f"The {name} cost from the star", aspect="equal", xticks=[], yticks=[])
plots.show(
    "Two moons, shaded by the cost from the tip of the upper one. By the Euclidean cost, much of "
    "the lower moon is near. By the geodesic cost, all of it is further than the whole upper moon."
)

# %% [markdown]
# Does the new cost change which clustering scores best? Before we train anything, score two
# partitions under each cost: the true moons, and the straight cut that k-means makes.

# %%
partitions = {
    "the two moons": moon,
    "a straight cut": KMeans(2, n_init=10, random_state=seed).fit_predict(moons),
}
preferences = pd.DataFrame(index=list(partitions))
for name, cost in costs.items():
    preferences[f"{name} cost"] = [
        gemini_objective(np.eye(2)[labels], "wasserstein", "ovo", affinity=cost).item()
        for labels in partitions.values()
    ]
preferences.round(2)

# %% [markdown]
# Compare the values within each column. The Euclidean cost prefers the straight cut, so no amount
# of training would make it choose the moons. The geodesic cost prefers the moons.
#
# Again the classifier must be able to follow. This time we use `model="mlp"`, a **multilayer
# perceptron**, which is a small neural network like the one that we trained in lesson 4.

# %%
euclidean = {"divergence": "wasserstein", "metric": "euclidean"}
geodesic = {"divergence": "wasserstein", "metric": "geodesic"}
found = {
    "Euclidean cost, network": cluster(moons, model="mlp", **euclidean),
    "geodesic cost, linear classifier": cluster(moons, model="linear", **geodesic),
    "geodesic cost, network": cluster(moons, model="mlp", **geodesic),
}
on_moons = compare(moons, moon, found)
plots.show(
    "Three clusterings of the moons. The first two give the tips to the wrong cluster. Only the "
    "network with the geodesic cost separates the moons."
)

# %% [markdown]
# Only the combination works. The graph is needed only during training: afterwards, the network
# labels a new point from its coordinates alone.
#
# ### On real data
#
# Two images of the same digit can differ in many pixels, yet be joined by a chain of similar
# images. So the geodesic cost may help with lesson 4's digits. We compare it with the Euclidean
# cost and with k-means, on five random samples of the images. We use the one-vs-all mode, which
# is faster: it solves one transport problem for each cluster, not one for each pair.

# %%
network = {"model": "mlp", "mode": "ova", "n_init": 3}
rows = []
for sample in range(5 * seed, 5 * seed + 5):
    digits = load_dataset("digits", n_samples=n_images, random_state=sample)
    found = {
        "k-means": KMeans(10, n_init=10, random_state=seed).fit_predict(digits.data),
        "Euclidean cost": cluster(digits.data, 10, **network, **euclidean),
        "geodesic cost": cluster(digits.data, 10, **network, **geodesic),
    }
    rows.append({name: adjusted_rand_score(digits.target, t) for name, t in found.items()})
on_digits = pd.DataFrame(rows).rename_axis(index="sample", columns="ARI")
pd.concat([on_digits, on_digits.agg(["mean"])]).round(2)

# %% [markdown]
# With the Euclidean cost, the network stays close to k-means. With the geodesic cost, the same
# network wins on some samples and loses on others. It is a little ahead on average, but five
# samples are too few to be sure. Real classes are seldom separated by a clean gap as the moons are,
# and exercise 4 shows why that matters.
#
# ## The number of clusters
#
# k-means uses every cluster that you allow it. A classifier need not. If one of its outputs is not
# the most probable for any point, that cluster is **empty**. So for a GEMINI, the number of outputs
# is only an upper limit.
#
# ### The objective does not choose
#
# You might expect the objective to be highest at the right number of clusters. Test that on four
# clear groups, by scoring the partitions that k-means makes with 1 to 10 clusters.

# %%
blobs, _ = make_blobs(300, centers=[[-4, -4], [-4, 4], [4, -4], [4, 4]], random_state=seed)
by_count = pd.Series(index=range(1, 11), dtype=float)
for k in by_count.index:
    labels = KMeans(k, n_init=3, random_state=seed).fit_predict(blobs)
    by_count[k] = gemini_objective(np.eye(k)[labels], "mmd", "ova", features=blobs).item()

by_count.plot(marker="o", xlabel="clusters", ylabel="one-vs-all MMD", figsize=(6, 2.6))
plots.show("The objective rises steeply up to four clusters, and is almost flat from there to ten.")

# %% [markdown]
# There is no peak at four. The objective rises steeply until every group has its own cluster, and
# then becomes almost flat. Splitting a compact group gains very little, because both halves are
# about as far from the mean of the data as the whole group was.
#
# ### Training does
#
# Now train a linear classifier with ten outputs on these points, by plain gradient ascent from
# small random weights. At each step, note the share $p(t)$ of every output.

# %%
points = torch.tensor(blobs / blobs.std()).float()
torch.manual_seed(seed)
classifier = torch.nn.Linear(2, 10)
optimizer = torch.optim.SGD(classifier.parameters(), lr=3, maximize=True)
shares = []
for _ in range(1000):
    probs = classifier(points).softmax(1)
    shares.append(probs.mean(0).tolist())
    optimizer.zero_grad()
    gemini_objective(probs, "mmd", "ovo", features=points).backward()
    optimizer.step()
is_used = np.isin(range(10), probs.argmax(1))
print(f"{is_used.sum()} of the 10 clusters have points.")

# %% jupyter={"source_hidden": true}
# This cell draws the shares.
ax = plt.subplots(figsize=(6.5, 3))[1]
steps, shares = np.arange(1, len(shares) + 1), np.array(shares)
ax.plot(steps, shares[:, is_used], "-", color=plots.COLORS[0])[0].set_label("ends with points")
ax.plot(steps, shares[:, ~is_used], "--", color=plots.COLORS[1])[0].set_label("ends empty")
ax.set(xscale="log", xlabel="step", ylabel="share p(t) of each output")
ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
plots.show("The shares of ten outputs during training. Some grow, and the others fall towards 0.")

# %% [markdown]
# Several outputs fall towards zero, and do not come back. The softmax explains why. For one point,
# write $p_t$ for $p(t \mid x)$, and $g_t$ for the derivative of the objective with respect to
# $p_t$. The softmax has $\partial p_s / \partial\, \text{logit}_t = p_t\, (1 - p_t)$ if $s = t$,
# and $-p_s\, p_t$ otherwise. So by the chain rule,
#
# $$\frac{\partial\, \text{objective}}{\partial\, \text{logit}_t}
# = p_t\, \Big(g_t - \sum_s p_s\, g_s\Big).$$

# %%
logits = classifier(points).detach().double().requires_grad_()
p = logits.softmax(1)
g, by_torch = torch.autograd.grad(gemini_objective(p, features=blobs), [p, logits])
assert torch.allclose(by_torch, p * (g - (p * g).sum(1, keepdim=True)))

# %% [markdown]
# Look at the two factors. The bracket is what output $t$ would gain by taking the point from its
# present owners. It is small once every group has a cluster, as the flat curve showed. The factor
# $p_t$ is small for an output that has fallen behind. So such an output gets almost no gradient,
# and stays empty. **The number of clusters is an effect of the training, not an optimum of the
# objective.**
#
# ### How far can you trust it?
#
# Return to the last sample of digits, which has ten true classes, and allow up to 40 clusters. We
# need `init="random"`, because the k-means start would give every output some points.

# %%
methods = {
    "k-means": KMeans(n_init=1),
    "one-vs-one MMD": GeminiClustering(mode="ovo", init="random", n_init=1),
    "one-vs-all MMD": GeminiClustering(mode="ova", init="random", n_init=1),
}
rows = []
for name, model in methods.items():
    for k in (5, 10, 15, 25, 40):
        for start in range(5 * seed, 5 * seed + 5):
            labels = model.set_params(n_clusters=k, random_state=start).fit_predict(digits.data)
            rows.append((name, k, len(set(labels)), adjusted_rand_score(digits.target, labels)))
runs = pd.DataFrame(rows, columns=["method", "clusters allowed", "clusters used", "ARI"])

# %% jupyter={"source_hidden": true}
# This cell draws the mean and the range of the five runs.
axes = plt.subplots(1, 2, figsize=(10, 3.3))[1]
for ax, measure in zip(axes, ["clusters used", "ARI"], strict=True):
    lines = {"hue": "method", "style": "method", "markers": True, "legend": ax is axes[0]}
    sns.lineplot(runs, x="clusters allowed", y=measure, errorbar=("pi", 100), ax=ax, **lines)
axes[0].axhline(10, color="0.4", linestyle=":", label="true classes")
axes[0].legend()
plots.show(
    "Left: k-means uses every cluster allowed, while the GEMINIs use far fewer, though more than "
    "ten. Right: with many clusters allowed, the ARI of k-means falls but the GEMINIs' holds."
)

# %% [markdown]
# Each line is the mean of five runs, and its band is their range. When far too many clusters are
# allowed, both GEMINIs leave many of them empty. So their ARI holds up, while that of k-means
# falls. When you know the right number, they have no such advantage.
#
# The number of clusters used is only a rough guide. It differs between runs, it grows with the
# number allowed, and it ends above ten. [Lesson 9](09_how_many_clusters.ipynb) is about choosing
# the number on purpose.
#
# ## Recap
#
# - The geometry decides which clustering scores best, and the classifier decides which can be
#   drawn. A curved shape needs a suitable choice of both.
# - With a kernel, the MMD compares means after a feature map that we never have to compute.
# - With a geodesic cost, the Wasserstein distance follows the shape of the data.
# - From a random start, training leaves spare clusters empty. The number that remain is a rough
#   guide, and no more.
#
# The library can also train a network of your own, and take pairs of points that must or must not
# share a cluster. The [GEMINI page](../docs/gemini.md) lists those options.
#
# ## Exercises
#
# Run the lesson first. Where an exercise has a check, run the collapsed cell that defines it, and
# then the cell with your answer.

# %% [markdown] tags=["exercise"]
# ### Exercise 1 (code): where do two clusters differ?
#
# The MMD is an integral probability metric, so some function $g$ attains its maximum. This is the
# **witness function**. At any point $z$, it is the dot product of $\psi(z)$ with the unit vector
# that points from the mean of $\psi$ under $q$ to its mean under $p$. Rewrite that using only the
# kernel, and then write `witness` for the Gaussian kernel. You may use `mmd` and
# `pairwise_distances`.


# %% jupyter={"source_hidden": true} tags=["check"]
# This cell defines the check for exercise 1.
@checker
def check_witness(function):
    known, new = np.array([[0.0], [2]]), np.array([[0.0], [1], [3]])
    result = function(np.array([1.0, 0]), np.array([0.0, 1]), known, new, 0.5)
    mistakes = [
        ([0.8647, 0, -0.5954], "The difference of the means must be scaled to length 1."),
        ([-0.6575, 0, 0.4528], "The witness should be positive near the points of p."),
        ([0.5622, 0, -0.3410], "The Gaussian kernel uses the squared distance."),
    ]
    expect(result, [0.6575, 0, -0.4528], "two points on a line", mistakes=mistakes)
    known = np.array([[0.0, 0], [1, 0], [0, 2]])
    p, q = np.array([0.5, 0.5, 0]), np.array([0.2, 0, 0.8])
    hint = "The mean of the witness under p, less its mean under q, should be the MMD."
    expect((p - q) @ function(p, q, known, known, 1.0), 1.0372, "three points in a plane", hint)


# %% tags=["exercise"]
def witness(p, q, points, new_points, gamma):
    """`p` and `q` are distributions over the rows of `points`. Return g at each new point."""
    raise NotImplementedError


check_witness(witness)

# %% [markdown] tags=["exercise"]
# ### Exercise 2 (code): shortest paths
#
# We let SciPy find the shortest paths. Now write `path_lengths` with NumPy alone. Start from the
# direct links. Then take each point in turn, and ask for every pair whether a detour through that
# point is shorter than the best path so far. This is the Floyd-Warshall algorithm.


# %% jupyter={"source_hidden": true} tags=["check"]
# This cell defines the check for exercise 2.
@checker
def check_path_lengths(function):
    no = np.inf
    triangle = np.array([[0, 1, 5], [1, 0, 2], [5, 2, 0.0]])
    mistakes = [(triangle, "A detour can be shorter than a direct link.")]
    wanted = [[0, 1, 3], [1, 0, 2], [3, 2, 0]]
    expect(function(triangle.copy()), wanted, "a triangle", mistakes=mistakes)
    chain = np.array([[0, no, no, 1], [no, 0, 4, no], [no, 4, 0, 2], [1, no, 2, 0]])
    hint = "A path may need several detours, so build on the paths found so far."
    expect(function(chain)[0], [0, 7, 3, 1], "the paths from one end of a chain", hint)
    apart = np.array([[0, no], [no, 0]])
    expect(function(apart.copy()), apart, "two points without a link", "No path joins them.")


# %% tags=["exercise"]
def path_lengths(lengths):
    """`lengths[i, j]` is the length of the link, np.inf if there is none, and 0 if i == j."""
    raise NotImplementedError


check_path_lengths(path_lengths)

# %% [markdown] tags=["exercise"]
# ### Exercise 3 (derivation): a split never lowers the objective
#
# With the linear kernel, cluster $t$ adds $p(t)\, \lVert \mu_t - \mu \rVert$ to the one-vs-all MMD.
# Here $\mu_t$ is its mean, and $\mu$ is the mean of the data. Show that splitting it into two
# clusters $a$ and $b$ cannot lower the objective. When is the gain exactly zero? *Hint: write
# $\mu_t$ in terms of $\mu_a$ and $\mu_b$.*

# %% [markdown] tags=["exercise"]
# ### Exercise 4 (prediction): noisier moons
#
# We triple the noise of the moons. You could still tell them apart by eye. Will the network with
# the geodesic cost still separate them? Commit to an answer before you run the experiment.


# %% tags=["exercise"]
def noisier_moons():
    points, truth = make_moons(400, noise=0.15, random_state=seed)
    found = {"the true moons": truth, "geodesic cost": cluster(points, model="mlp", **geodesic)}
    score = compare(points, truth, found)["geodesic cost"]
    plots.show("The noisier moons, coloured by the truth and by the clusters found.")
    starts, ends = kneighbors_graph(points, 10).nonzero()
    return {"ARI": score, "links between the moons": int((truth[starts] != truth[ends]).sum())}


prediction = None  # "yes" or "no"
after_prediction(prediction, ["yes", "no"], noisier_moons)

# %% [markdown] tags=["exercise"]
# ### Exercise 5 (experiment): data without coordinates
#
# A cost needs no coordinates. Below, 90 people belong to three clubs. Two members of one club are
# friends with probability 0.35, and two people from different clubs with probability `across`. The
# cost is the number of friendships in the shortest chain between two people. With
# `model="categorical"`, each person simply has their own free logits.
#
# Raise `across` towards 0.35, and average a few graphs for each value. Does the method fail only
# when the two probabilities are equal?


# %% tags=["exercise"]
def find_clubs(across):
    """Draw a new graph of friendships, cluster it, and return the ARI with the clubs."""
    club = np.arange(90) % 3
    chance = np.where(club[:, None] == club, 0.35, across)
    friends = np.triu(rng.random((90, 90)) < chance, k=1)
    steps = shortest_path(friends, directed=False, unweighted=True)
    labels = cluster(steps, 3, divergence="wasserstein", metric="precomputed", model="categorical")
    return adjusted_rand_score(club, labels)


find_clubs(across=0.03)

# %% [markdown]
# ## Test yourself
#
# **1.** A result is poor. How can you tell whether to change the geometry or the classifier, if you
# have a partition that you believe is better?
#
# <details><summary>Answer</summary>
#
# Compute the objective for both. If your partition scores lower, the geometry prefers the wrong
# answer. If it scores higher, then the classifier cannot draw it, or training did not find it.
#
# </details>
#
# **2.** What happens to the Gaussian Gram matrix as $\gamma$ grows without limit? Does the MMD
# still use the coordinates?
#
# <details><summary>Answer</summary>
#
# It becomes the identity matrix, so the squared MMD is $\sum_x (p(x) - q(x))^2$. The coordinates
# have dropped out, as they do in an f-divergence.
#
# </details>
#
# **3.** You allow 40 clusters, and 15 are used. Does the data have 15 groups?
#
# <details><summary>Answer</summary>
#
# Not necessarily. The number depends on the random start and on the number allowed. It says where
# training stalled, and is not an optimum of the objective.
#
# </details>
#
# ## References
#
# - Ohl and colleagues (2022),
#   [*Generalised mutual information for discriminative clustering*](https://arxiv.org/abs/2210.06300).
#   GEMINI, with its experiments on moons and on empty clusters.
# - Gretton and colleagues (2012),
#   [*A kernel two-sample test*](https://jmlr.org/papers/v13/gretton12a.html).
#   The MMD and its witness function.
# - Peyré and Cuturi (2019),
#   [*Computational optimal transport*](https://arxiv.org/abs/1803.00567).
#   The Wasserstein distance, and fast ways to approximate it.
# - Tenenbaum, de Silva and Langford (2000),
#   [*A global geometric framework for nonlinear dimensionality reduction*](https://doi.org/10.1126/science.290.5500.2319).
#   Geodesic distances from a neighbour graph.

# %% jupyter={"source_hidden": true} tags=["record"]
# This cell records the results behind the lesson's claims, for `infoclust run` and the tests.
by_allowance = runs.pivot_table(index="clusters allowed", columns="method", sort=False)
most_allowed = runs[runs["clusters allowed"] == 40].groupby("method")["clusters used"]
record(
    ring_mmd=ring_mmd,
    on_circles=on_circles,
    by_gamma=by_gamma,
    other_moon_is_further={
        name: cost[tip, moon == 1].min() > cost[tip, moon == 0].max()
        for name, cost in costs.items()
    },
    preferences=preferences,
    on_moons=on_moons,
    on_digits=on_digits.mean(),
    objective_by_count=by_count,
    shares_of_empty=shares[-1, ~is_used],
    clusters_used=by_allowance["clusters used"],
    different_counts=most_allowed.nunique(),
    ari_by_allowance=by_allowance["ARI"],
)

# %% [markdown] jp-MarkdownHeadingCollapsed=true tags=["solution"]
# ## Solutions

# %% [markdown] tags=["solution"]
# ### Solution 1
#
# The difference of the means is $\sum_x (p(x) - q(x))\, \psi(x)$, and its length is the MMD. So
#
# $$g(z) = \frac{\sum_x \big(p(x) - q(x)\big)\, G(z, x)}{\mathrm{MMD}(p, q)}.$$


# %% tags=["solution"]
def witness(p, q, points, new_points, gamma):
    gram = np.exp(-gamma * pairwise_distances(points) ** 2)
    similarities = np.exp(-gamma * pairwise_distances(new_points, points) ** 2)
    return similarities @ (p - q) / mmd(p, q, gram)


check_witness(witness)

# %% [markdown] tags=["solution"]
# ### Solution 2


# %% tags=["solution"]
def path_lengths(lengths):
    best = lengths
    for via in range(len(best)):
        detours = best[:, [via]] + best[[via], :]
        best = np.minimum(best, detours)
    return best


check_path_lengths(path_lengths)

# %% [markdown] tags=["solution"]
# ### Solution 3
#
# We have $p(t) = p(a) + p(b)$, and $p(t)\, \mu_t = p(a)\, \mu_a + p(b)\, \mu_b$. Therefore
#
# $$p(t)\, (\mu_t - \mu) = p(a)\, (\mu_a - \mu) + p(b)\, (\mu_b - \mu).$$
#
# By the triangle inequality, the length of a sum is at most the sum of the lengths:
#
# $$p(t)\, \lVert \mu_t - \mu \rVert \le p(a)\, \lVert \mu_a - \mu \rVert +
# p(b)\, \lVert \mu_b - \mu \rVert.$$
#
# The two sides are equal when $\mu_a$ and $\mu_b$ lie in the same direction from $\mu$. That is
# nearly true for the halves of a compact group far from $\mu$, which explains the flat curve.
#
# ### Solution 4
#
# No. A few stray points now link the two moons in the neighbour graph. A single such link gives a
# short cut to every path from one moon to the other, so the geodesic cost is sensitive to noise.

# %% tags=["solution"]
noisier = noisier_moons()
record(noisier_moons=noisier)
noisier

# %% [markdown] tags=["solution"]
# ### Solution 5
#
# It fails well before the probabilities are equal. Each person has about twice as many people
# outside their club as inside it. So at `across` = 0.2, most of a person's friends are already
# outsiders, and nearly everybody is within two steps of everybody else.

# %% tags=["solution"]
by_across = {p: np.mean([find_clubs(p) for _ in range(3)]) for p in (0.03, 0.1, 0.2, 0.35)}
record(ari_by_across=by_across)
pd.Series(by_across, name="mean ARI").rename_axis("across").round(2)

# %% [markdown]
# ## Next
#
# [Lesson 6, explainable clusters](06_explainable_clusters.ipynb), asks which features and which
# rules make a cluster.
