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
# By the end of this lesson you can
#
# - train a classifier without labels, and explain why its likelihood is of no use for that;
# - say why f-divergences ignore where the points lie, and integral probability metrics do not;
# - compute a GEMINI in both modes, and describe a case in which each of them fails.
#
# You need entropy, the KL divergence and mutual information from the [primer](primer.ipynb), and
# Bayes' rule. You do not need lessons 2 and 3. Allow two and a half hours with the exercises. The
# code runs in under a minute.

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
n_images = 600  # handwritten digits to cluster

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
from sklearn.mixture import GaussianMixture

from infoclust import GeminiClustering, gemini_objective, load_dataset, plots, record
from infoclust.course.exercises import after_prediction, checker, expect

plots.use_style()
plt.rcParams["figure.dpi"] = 80
rng = np.random.default_rng(seed)

# %% [markdown]
# ## Generative and discriminative clustering
#
# In this lesson a row $x$ is a point with numerical coordinates, not a document. We start with
# $n = 200$ points in two obvious groups.

# %%
X, truth = make_blobs(200, centers=[[-3, 0], [3, 0]], cluster_std=0.9, random_state=seed)
X -= X.mean(axis=0)

# %% [markdown]
# A **generative model** describes how the points were made: first pick a cluster $t$, and then
# draw a point from that cluster's distribution. Its parameters $\theta$ are fitted by maximising
# the **likelihood**, which is the probability that the model gives to the observed points:
#
# $$p_\theta(x) = \sum_t p_\theta(t)\, p_\theta(x \mid t).$$
#
# The best known example is the Gaussian mixture, in which every cluster is a Gaussian. The price
# is that you must say what a cluster looks like, and that is hard for images or texts. (Lesson 3's
# method has "generative" in its name for another reason: its language model generates text.)
#
# A **discriminative model**, or classifier, describes only the boundaries between the clusters.
# It computes a score for each cluster, called a **logit**. The **softmax** function turns the
# logits into probabilities:
#
# $$p_\theta(t \mid x) = \frac{\exp(\text{logit}_t(x))}{\sum_s \exp(\text{logit}_s(x))}.$$
#
# Here is a classifier with a straight boundary. Its two parameters are the angle of the boundary
# and its *sharpness*, which says how quickly the probabilities approach 0 and 1.


# %%
def boundary(degrees, sharpness=100, points=X):
    """Return p(t|x), with a row for each point. At 0 degrees the boundary is vertical."""
    side = points @ [np.cos(np.radians(degrees)), np.sin(np.radians(degrees))]
    logits = np.column_stack([np.zeros(len(points)), sharpness * side])
    return softmax(logits, axis=1)


# %% jupyter={"source_hidden": true}
# This cell draws what each kind of model describes.
across, up = np.meshgrid(np.linspace(-6, 6, 80), np.linspace(-3, 3, 40))
grid = np.column_stack([across.ravel(), up.ravel()])
mixture = GaussianMixture(2, random_state=seed).fit(X)
surfaces = {
    "Generative: a Gaussian mixture": (np.exp(mixture.score_samples(grid)), "density $p(x)$"),
    "Discriminative: a classifier": (boundary(0, 1.5, grid)[:, 1], "$p(t = 1 \\mid x)$"),
}
axes = plt.subplots(1, 2, figsize=(10, 2.4))[1]
for ax, (title, (surface, label)) in zip(axes, surfaces.items(), strict=True):
    shading = ax.contourf(across, up, surface.reshape(up.shape), 5, cmap="Blues", alpha=0.7)
    plt.colorbar(shading, label=label)
    ax.scatter(*X.T, s=4, color="black")
    ax.set(title=title, aspect="equal")
plots.show(
    "Two groups of points, drawn twice. The generative model puts a hill of density on each "
    "group. The classifier only has a probability that rises from left to right between them."
)

# %% [markdown]
# Can we fit the classifier by maximum likelihood too? Minka (2005) pointed out that a
# discriminative model is a joint distribution $p(x)\, p_\theta(t \mid x)$ in which $p(x)$ does not
# depend on $\theta$. We have no labels, so we must sum over the unknown $t$, and then $\theta$
# disappears:
#
# $$\sum_t p(x)\, p_\theta(t \mid x) = p(x) \sum_t p_\theta(t \mid x) = p(x).$$
#
# **Without labels, every classifier has the same likelihood.** We need another objective.
#
# ## Mutual information as the objective
#
# Bridle, Heading and MacKay (1991) proposed to maximise the mutual information between a point
# $X$, picked at random from the data, and its cluster $T$. With $H$ for entropy, and leaving out
# $\theta$ from now on,
#
# $$I(X;T) = H[\,p(T)\,] - \operatorname*{mean}_x H[\,p(T \mid x)\,],
# \qquad p(t) = \operatorname*{mean}_x\, p(t \mid x).$$
#
# They called this criterion "firm but fair". The first term is largest when the clusters have
# equal sizes, which is fair. The second is zero when every prediction is certain, which is firm.


# %%
def mutual_information(probs):  # probs has a row for each point and a column for each cluster
    fairness = entr(probs.mean(axis=0)).sum()  # entr(p) is -p log p
    uncertainty = entr(probs).sum(axis=1).mean()
    return fairness - uncertainty


# %% [markdown]
# Try it on two sharp boundaries. One passes between the groups, and the other cuts through both.

# %%
splits = {"good": boundary(0), "bad": boundary(90)}
information = {name: mutual_information(probs) for name, probs in splits.items()}

axes = plt.subplots(1, 2, figsize=(9, 2.4))[1]
for ax, (name, probs) in zip(axes, splits.items(), strict=True):
    plots.plot_groups(X, probs.argmax(axis=1), ax=ax, like=truth)
    ax.set(title=f"The {name} boundary: I(X;T) = {information[name]:.2f}", aspect="equal")
plots.show(
    "The points split into left and right, and then into top and bottom. "
    "The two splits have almost the same mutual information."
)

# %% [markdown]
# Both are fair and firm, so both score about $\log 2$, the maximum for two clusters. Look at the
# function again: it is never given the coordinates `X`. It cannot know where the points lie.
#
# ## From mutual information to GEMINI
#
# To repair it, we first write it in another way. Give each point the weight $p(x) = 1/n$. By
# Bayes' rule, each cluster is then a distribution over the $n$ points:
#
# $$p(x \mid t) = \frac{p(t \mid x)\, p(x)}{p(t)}
# = \frac{p(t \mid x)}{\sum_{x'} p(t \mid x')}.$$
#
# This is column $t$ of the predictions, scaled to sum to 1. We did not have to assume any shape
# for the cluster. Mutual information is symmetric in its two variables, so it also equals
#
# $$I(X;T) = \sum_t p(t)\, \mathrm{KL}[\,p(X \mid t) \,\|\, p(X)\,].$$
#
# In words, it is the average KL divergence from a cluster to the whole data. Ohl and colleagues
# (2022) generalised this in two ways. The KL divergence can be replaced by any measure $D$ of the
# distance between two distributions. And a cluster can be compared with each cluster $s$, instead
# of with all the data. The result is a **generalised mutual information (GEMINI)**, in one of two
# *modes*:
#
# $$\text{one-vs-all} = \sum_t p(t)\, D\big(p(X \mid t),\ p(X)\big),$$
#
# $$\text{one-vs-one} = \sum_{s,t} p(s)\, p(t)\, D\big(p(X \mid s),\ p(X \mid t)\big).$$
#
# In code, **one-vs-all** is `"ova"` and **one-vs-one** is `"ovo"`.


# %%
def gemini(probs, distance, mode):
    shares = probs.mean(axis=0)  # p(t)
    clusters = (probs / probs.sum(axis=0)).T  # row t is p(X|t)
    data = np.full(len(probs), 1 / len(probs))  # p(X)
    if mode == "ova":
        return shares @ [distance(p, data) for p in clusters]
    return shares @ [[distance(p, q) for q in clusters] for p in clusters] @ shares


# %% jupyter={"source_hidden": true}
# This cell draws the diagram.
plots.diagram(
    [
        [
            "Points\n$x$",
            "Classifier\n$p(t \\mid x)$",
            "Bayes' rule\n$p(x \\mid t)$",
            "GEMINI\nthe mean distance $D$",
        ],
        ["", "", "Gradient step\nchanges the classifier", ""],
    ],
    ["Points -> Classifier -> Bayes' rule -> GEMINI -> Gradient step -> Classifier"],
    key=["GEMINI"],
)
plots.show(
    "A diagram of GEMINI. A classifier predicts clusters for the points. Bayes' rule turns the "
    "predictions into distributions, whose distances give the objective. A gradient step then "
    "changes the classifier, and the loop repeats."
)

# %% [markdown]
# It remains to choose $D$. There are two large families.
#
# ## The first family: f-divergences
#
# An **f-divergence** compares two distributions by the ratio of their probabilities at each point:
#
# $$D_f(p, q) = \sum_x q(x)\, f\!\left(\frac{p(x)}{q(x)}\right).$$
#
# Here $f$ is any convex function with $f(1) = 0$. Under $q$, the mean of the ratio is 1. So
# Jensen's inequality gives $D_f \ge f(1) = 0$, as it did for the KL divergence. These are the four
# usual choices:
#
# | Name | In code | $f(u)$ | $D_f(p, q)$ |
# |:--|:--|:--|:--|
# | KL divergence | `kl` | $u \log u$ | $\sum p \log (p / q)$ |
# | **total variation** | `tv` | $\lvert u - 1 \rvert / 2$ | $\sum \lvert p - q \rvert / 2$ |
# | **squared Hellinger distance** | `hellinger` | $1 - \sqrt{u}$ | $1 - \sum \sqrt{p q}$ |
# | **chi-square divergence** | `chi2` | $(u - 1)^2$ | $\sum (p - q)^2 / q$ |

# %%
f_divergences = {
    "kl": lambda p, q: rel_entr(p, q).sum(),
    "tv": lambda p, q: np.abs(p - q).sum() / 2,
    "hellinger": lambda p, q: 1 - np.sqrt(p * q).sum(),
    "chi2": lambda p, q: ((p - q)[p != q] ** 2 / q[p != q]).sum(),  # this avoids 0 / 0
}
soft = boundary(30, sharpness=1)
assert np.isclose(gemini(soft, f_divergences["kl"], "ova"), mutual_information(soft))

# %% [markdown]
# The formula uses the probabilities of the points, but never their coordinates. If we moved the
# points anywhere else and kept the predictions, $D_f$ would not change. So every f-divergence has
# the same weakness as mutual information.
#
# ### Two of them can be infinite
#
# In a **hard partition**, every $p(t \mid x)$ is 0 or 1. Two different clusters then have no point
# in common, so $q(x) = 0$ wherever $p(x) > 0$. The KL and chi-square divergences divide by that
# zero. To watch it happen, give each point the probability $\varepsilon$ of being in the other
# cluster, and let $\varepsilon$ fall to 0.


# %%
def one_vs_one(labels, epsilon):
    probs = np.where(np.eye(2)[labels] == 1, 1 - epsilon, epsilon)
    with np.errstate(divide="ignore"):
        return {name: gemini(probs, D, "ovo") for name, D in f_divergences.items()}


hardening = pd.DataFrame(
    {
        (name, f"{epsilon:g}"): one_vs_one(probs.argmax(axis=1), epsilon)
        for name, probs in splits.items()
        for epsilon in (0.1, 0.001, 0.00001, 0)
    }
).T
hardening.rename_axis(["boundary", "epsilon"]).round(2)

# %% [markdown]
# Total variation and the Hellinger distance level off. But **the one-vs-one KL and chi-square
# objectives are infinite on a hard partition**, for the bad boundary as well as the good one. A
# classifier can raise them without limit just by becoming more confident. To keep them finite, the
# library raises every probability to at least $10^{-12}$. One-vs-all does not have this problem,
# because its $q(x) = 1/n$ is never zero.
#
# ## The second family: integral probability metrics
#
# Another way to tell two distributions apart is to find a function $g(x)$ whose mean differs
# between them. An **integral probability metric (IPM)** is the largest such difference, over a
# chosen set of functions $\mathcal{G}$:
#
# $$D_{\mathcal{G}}(p, q) = \max_{g \in \mathcal{G}}\;
# \Big(\sum_x p(x)\, g(x) - \sum_x q(x)\, g(x)\Big).$$
#
# If the functions in $\mathcal{G}$ can only change slowly with $x$, then a large difference needs
# $p$ and $q$ to lie far apart. This is how the coordinates come in. We use two such sets.
#
# ### The maximum mean discrepancy
#
# Take the linear functions $g(x) = w \cdot x$ with $\lVert w \rVert \le 1$. The difference is then
# $w \cdot (\mu_p - \mu_q)$, where $\mu_p = \sum_x p(x)\, x$ is the mean of $p$. It is largest when
# $w$ has length 1 and points along $\mu_p - \mu_q$. The result is the simplest **maximum mean
# discrepancy (MMD)**, the distance between the two means:
#
# $$\mathrm{MMD}(p, q) = \lVert \mu_p - \mu_q \rVert.$$


# %%
def mmd(p, q, points=X):
    return np.linalg.norm(p @ points - q @ points)


# %% [markdown]
# ### The Wasserstein distance
#
# Now allow every function whose slope is at most 1, so that
# $g(x) - g(x') \le \lVert x - x' \rVert$. This IPM is the **Wasserstein distance**. A theorem of
# Kantorovich and Rubinstein, which we do not prove, gives it a second form that is easier to
# picture.
#
# Think of $p$ as piles of sand on the points, which must be rearranged into the piles $q$. A
# **transport plan** $\Gamma(x, x') \ge 0$ says how much sand goes from $x$ to $x'$. Each move costs
# its amount times its distance. The Wasserstein distance is the cost of the cheapest plan:
#
# $$\mathrm{Wasserstein}(p, q) = \min_\Gamma \sum_{x, x'} \Gamma(x, x')\, \lVert x - x' \rVert.$$
#
# The plan must take away exactly $p$, and deliver exactly $q$:
#
# $$\sum_{x'} \Gamma(x, x') = p(x), \qquad \sum_x \Gamma(x, x') = q(x').$$
#
# This is a linear programme. The function `ot.emd`, from the library POT, solves it.


# %%
def cheapest_plan(p, q, points):
    return ot.emd(p.copy(), q.copy(), pairwise_distances(points))


def wasserstein(p, q, points=X):
    return (cheapest_plan(p, q, points) * pairwise_distances(points)).sum()


# %% [markdown]
# Here are the cheapest plans for two small examples on a line. Both have the same $p$. In the
# second, the piles of $q$ are further from those of $p$.

# %% jupyter={"source_hidden": true}
# This cell draws the two transport plans.
line = np.arange(9.0)[:, None]
source = np.array([0.7, 0, 0, 0, 0, 0, 0, 0, 0.3])
near, far = np.eye(9)[[1, 7]].mean(axis=0), np.eye(9)[[3, 5]].mean(axis=0)
on_a_line = {}
axes = plt.subplots(1, 2, figsize=(10, 3.2), sharey=True)[1]
for ax, name, target in zip(axes, ["near", "far"], [near, far], strict=True):
    plan = cheapest_plan(source, target, line)
    ax.bar(range(9), source, bottom=1.4, label="$p$")
    ax.bar(range(9), -target, bottom=0.6, label="$q$")
    moves = list(zip(*np.nonzero(plan > 1e-9), strict=True))
    for start, end in moves:
        arrow = {"arrowstyle": "-|>", "linewidth": 8 * plan[start, end], "color": "0.35"}
        ax.annotate("", (end, 0.6), (start, 1.4), arrowprops=arrow)
    cost, tv = wasserstein(source, target, line), f_divergences["tv"](source, target)
    on_a_line[name] = {"wasserstein": cost, "tv": tv}
    terms = " + ".join(f"{plan[a, b]:.1f} $\\times$ {abs(b - a)}" for a, b in moves)
    ax.set(title=f"Wasserstein = {terms} = {cost:.1f}\ntotal variation = {tv:.1f}")
    ax.set(xticks=range(9), yticks=[], xlabel="position", ylim=(0, 2.2))
    ax.spines["left"].set_visible(False)
    ax.legend(loc="upper center", ncols=2)
plots.show(
    "Bars for p above, bars for q below, and arrows that carry the mass from p to q. When q "
    "is further from p, the Wasserstein distance is larger, while the total "
    "variation stays at 1."
)

# %% [markdown]
# A thicker arrow carries more sand, and each term of the sum is one arrow's amount times its
# distance. The Wasserstein distance grows as $q$ moves away. The total variation only notices that
# $p$ and $q$ do not overlap, so it is the same in both pictures.
#
# ## Twelve objectives
#
# Six distances in two modes make twelve objectives. The library's `gemini_objective` computes all
# of them, and must agree with our plain code.

# %%
distances = f_divergences | {"mmd": mmd, "wasserstein": wasserstein}
for name, distance in distances.items():
    for mode in ("ova", "ovo"):
        library = gemini_objective(soft, name, mode, features=X).item()
        assert np.isclose(gemini(soft, distance, mode), library)

# %% [markdown]
# Which of them can tell the good boundary from the bad one? Turn the boundary through half a
# circle, and divide each objective by its value at the good boundary.


# %%
def turn_boundary(sharpness):
    angles = np.arange(0, 181, 10)
    probs = np.stack([boundary(angle, sharpness) for angle in angles])
    values = {name: gemini_objective(probs, name, "ova", features=X).numpy() for name in distances}
    relative = pd.DataFrame(values, index=angles)
    relative /= relative.iloc[0]
    ax = relative.plot(ylim=(0, 1.1), title=f"One-vs-all, at sharpness {sharpness}")
    ax.set_xticks([0, 45, 90, 135, 180], ["0°\ngood", "45°", "90°\nbad", "135°", "180°\ngood"])
    ax.set(xlabel="angle of the boundary", ylabel="relative objective")
    return relative


by_angle = turn_boundary(sharpness=100)
plots.show(
    "Six objectives against the angle of a sharp boundary. The four f-divergences stay flat. "
    "The MMD and the Wasserstein distance fall steeply at the bad boundary."
)

# %% [markdown]
# The four f-divergences lie on top of each other, and are nearly flat. The two IPMs fall steeply
# at the bad boundary. Now lower the sharpness.

# %%
plots.slider(
    turn_boundary,
    "The same six curves at the chosen sharpness. With a soft boundary, all of them dip.",
    sharpness=[100, 10, 3, 1, 0.3],
)

# %% [markdown]
# With a soft boundary the f-divergences dip too, because the many points near the bad boundary get
# uncertain predictions. So mutual information can find the gap between two groups, but only while
# something keeps the classifier soft. Exercise 5 follows up this idea.
#
# ## Training a network
#
# Instead of turning a line by hand, let the classifier be a **neural network**: a flexible function
# with many parameters, called weights. We train it by **gradient ascent**. The gradient is the
# direction in which a small change of the weights raises the objective most. The library `torch`
# computes it, and the optimiser Adam takes a step based on it.
#
# Real data has many columns, which give a network many ways to split it. To imitate that, we add
# 30 columns of noise to our two.

# %%
noisy = torch.tensor(np.hstack([X, rng.normal(size=(len(X), 30))])).float()


def train(divergence, start):
    torch.manual_seed(start)
    network = torch.nn.Sequential(torch.nn.Linear(32, 64), torch.nn.ReLU(), torch.nn.Linear(64, 2))
    torch.nn.init.normal_(network[2].weight)  # large weights, so the first predictions are firm
    optimizer = torch.optim.Adam(network.parameters(), lr=0.01, maximize=True)
    for _ in range(150):
        objective = gemini_objective(network(noisy).softmax(1), divergence, "ova", features=noisy)
        optimizer.zero_grad()
        objective.backward()  # compute the gradient
        optimizer.step()  # change the weights
    return network(noisy).softmax(1).detach().numpy()


runs = {name: [train(name, 4 * seed + start) for start in range(4)] for name in ("kl", "mmd")}

# %% [markdown]
# We score each run by its **adjusted Rand index (ARI)** with the true groups. This counts the pairs
# of points that are correctly together or correctly apart. It is 1 for a perfect match, and about
# 0 for random labels. The true groups only judge the result; no method sees them.

# %% jupyter={"source_hidden": true}
# This cell draws the eight runs.
trained = {name: [] for name in runs}
axes = plt.subplots(2, 4, figsize=(11, 3.6), sharex=True, sharey=True)[1]
for row, name, title in zip(axes, runs, ["trained on I(X;T)", "trained on MMD"], strict=True):
    row[0].set(ylabel=title)
    for ax, probs in zip(row, runs[name], strict=True):
        nats, ari = mutual_information(probs), adjusted_rand_score(truth, probs.argmax(axis=1))
        plots.plot_groups(X, probs.argmax(axis=1), ax=ax, like=truth)
        ax.set(title=f"I(X;T) = {nats:.2f}, ARI = {ari:z.2f}")
        trained[name].append({"information": nats, "ARI": ari})
plots.show(
    "Four runs for each objective. Trained on mutual information, the two colours are mixed "
    "within the groups. Trained on the MMD, each group has one colour in every run."
)

# %% [markdown]
# The two runs in a column start from the same random weights. All eight come close to the highest
# possible mutual information. But the networks that were trained on it have split the points mostly
# by the noise, while those trained on the MMD have found the two groups.
#
# From here on we use the library's `GeminiClustering`. It is a loop like this one, with several
# restarts and a rule for when to stop. Its default classifier is **linear**: each logit is a
# weighted sum of the columns plus a constant, so the boundaries are straight.
#
# ## One-vs-all against one-vs-one
#
# Does the mode matter? Put three groups in a row, and ask for three clusters.

# %%
in_a_row, groups = make_blobs(450, centers=[[-7, 0], [0, 0], [7, 0]], random_state=seed)
modes = {"ova": "one-vs-all", "ovo": "one-vs-one"}
by_mode = {}
axes = plt.subplots(1, 2, figsize=(10, 2.1))[1]
for ax, mode in zip(axes, modes, strict=True):
    model = GeminiClustering(3, divergence="mmd", mode=mode, random_state=seed).fit(in_a_row)
    plots.plot_groups(in_a_row, model.labels_, ax=ax, like=groups)
    ax.set(title=f"MMD, {modes[mode]}", aspect="equal")
    by_mode[mode] = adjusted_rand_score(groups, model.labels_)
plots.show(
    "Three groups in a row. One-vs-all shares most of the middle group between the two outer "
    "clusters. One-vs-one gives each group its own cluster."
)

# %% [markdown]
# One-vs-all tears the middle group apart. Is that the fault of the training, or of the objective?
# To find out, score two partitions that we make by hand.

# %%
partitions = {"three groups": groups, "two halves": (in_a_row[:, 0] > 0).astype(int)}
preferences = pd.DataFrame(index=list(partitions))
for mode, title in modes.items():
    preferences[title] = [
        gemini_objective(np.eye(3)[labels], "mmd", mode, features=in_a_row).item()
        for labels in partitions.values()
    ]
preferences.round(2)

# %% [markdown]
# It is the fault of the objective: the one-vs-all MMD prefers the two halves. The middle group has
# the same mean as the whole data, so as a cluster it adds nothing to the sum. One-vs-one compares
# it with its two neighbours, from which it does differ. That is why the one-vs-one MMD is the
# library's default.
#
# ## Real data
#
# Now cluster images of handwritten digits. Each has 8 by 8 pixels, so it is a point with 64
# coordinates. We try all twelve objectives, three times each, from two kinds of start.
# `init="random"` shows what an objective finds on its own. The default, `init="k-means"`, starts
# from a softened copy of the boundaries that k-means finds.

# %%
digits = load_dataset("digits", n_samples=n_images, random_state=seed)


def ari_on_digits(model, n_runs=3):
    """Return the ARI of each of several runs."""
    seeds = range(n_runs * seed, n_runs * (seed + 1))
    found = [model.set_params(random_state=s).fit_predict(digits.data) for s in seeds]
    return [adjusted_rand_score(digits.target, labels) for labels in found]


on_digits = {"random": {}, "k-means": {}}
for init, scores in on_digits.items():
    for name in distances:
        for mode in modes:
            model = GeminiClustering(10, divergence=name, mode=mode, init=init, n_init=1)
            scores[f"{name} {mode}"] = ari_on_digits(model)
k_means_ari = np.mean(ari_on_digits(KMeans(10, n_init=5)))

# %% jupyter={"source_hidden": true}
# This cell draws the scores.
axes = plt.subplots(1, 2, figsize=(10, 3.8), sharey=True)[1]
for ax, (init, scores) in zip(axes, on_digits.items(), strict=True):
    names = np.repeat(list(scores), 3)
    family = np.repeat([name.split()[0] not in f_divergences for name in scores], 3)
    values = np.concatenate(list(scores.values()))
    ax.plot(values[~family], names[~family], "o", alpha=0.7, label="f-divergence")
    ax.plot(values[family], names[family], "^", alpha=0.7, label="IPM")
    ax.axvline(k_means_ari, color="0.4", linestyle=":", label="k-means itself")
    ax.set(title=f"From a {init} start", xlabel="ARI with the true digits", xlim=(0, 1))
    ax.grid(axis="y", color="0.9")
axes[0].invert_yaxis()
axes[1].legend(loc="center left", frameon=True)
plots.show(
    "The ARI of three runs of each objective. From a random start the IPMs score higher than the "
    "f-divergences on the whole. From a k-means start most runs are close to k-means itself."
)

# %% [markdown]
# Each mark is one run. From a random start, the IPMs do better on average than the f-divergences.
# Runs of one objective differ too much for us to rank the objectives more finely than that. Most of
# these single runs lose to k-means, which keeps the best of five starts.
#
# From a k-means start, most runs end close to k-means itself. So GEMINI has gained little over
# k-means here. That is no surprise, since we have used straight boundaries and straight-line
# distances, as k-means does. The next lesson changes both.
#
# ## Where it loses
#
# Every term of a GEMINI is weighted by the shares of the clusters. A small cluster therefore adds
# little, even if it is well separated. Here are groups of 600, 60 and 15 points.

# %%
uneven, group = make_blobs([600, 60, 15], centers=[[0, 0], [8, 0], [0, 8]], random_state=seed)
rivals = {"k-means": KMeans(3, n_init=10), "GEMINI": GeminiClustering(3)}
on_uneven = {}
axes = plt.subplots(1, 2, figsize=(8, 3.4))[1]
for ax, (name, model) in zip(axes, rivals.items(), strict=True):
    labels = model.set_params(random_state=seed).fit_predict(uneven)
    value = gemini_objective(np.eye(3)[labels], "mmd", "ovo", features=uneven).item()
    plots.plot_groups(uneven, labels, ax=ax, like=group)
    ax.set(title=f"{name}: one-vs-one MMD = {value:.2f}", aspect="equal")
    on_uneven[name] = {"ARI": adjusted_rand_score(group, labels), "objective": value}
plots.show(
    "One large and two small groups. k-means finds all three. GEMINI cuts the large group into "
    "pieces, and joins the small groups to them."
)

# %% [markdown]
# k-means finds the three groups, while GEMINI cuts up the large one. The titles show that the
# objective is again to blame: it gives the wrong clustering the higher value.
#
# ## Recap
#
# - Discriminative clustering trains a classifier without labels. It needs an objective other than
#   the likelihood.
# - Mutual information rewards every balanced and confident split, whether it is sensible or not.
# - A GEMINI is the mean distance from each cluster to the data (one-vs-all), or between the
#   clusters (one-vs-one).
# - f-divergences ignore the coordinates. The MMD and the Wasserstein distance use them.
# - The one-vs-all MMD overlooks a cluster that has the mean of the whole data. Even the one-vs-one
#   MMD can overlook a very small cluster.
#
# ## Exercises
#
# Run the lesson first. Where an exercise has a check, run the collapsed cell that defines it, and
# then the cell with your answer.

# %% [markdown] tags=["exercise"]
# ### Exercise 1 (code): transport along a line
#
# On a line, the Wasserstein distance needs no solver. Look at the gap between two neighbouring
# points. If $p$ has more sand to the left of the gap than $q$ has, the surplus must cross the gap.
# If it has less, sand must cross the other way. Use this to write `line_wasserstein` with NumPy
# alone.


# %% jupyter={"source_hidden": true} tags=["check"]
# This cell defines the check for exercise 1.
@checker
def check_line_wasserstein(function):
    def on(positions, p, q):
        return function(np.array(positions, float), np.array(p, float), np.array(q, float))

    mistakes = [(2, "Is each gap weighted by its width?"), (-5, "A cost is never negative.")]
    result = on([0, 1, 5], [1, 0, 0], [0, 0, 1])
    expect(result, 5, "all the sand moving from 0 to 5", mistakes=mistakes)
    result = on([0, 2, 3], [0, 1, 0], [0.5, 0, 0.5])
    hint = "Moves to the left and to the right must not cancel."
    expect(result, 1.5, "one pile that spreads to both sides", hint)
    result = on([4, 0, 1, 7], [0.1, 0.5, 0.2, 0.2], [0.4, 0.1, 0.1, 0.4])
    expect(result, 2.5, "the positions 4, 0, 1, 7", "Which points are neighbours on the line?")


# %% tags=["exercise"]
def line_wasserstein(positions, p, q):
    """All three are arrays of the same length. The positions may be in any order."""
    raise NotImplementedError


check_line_wasserstein(line_wasserstein)

# %% [markdown] tags=["exercise"]
# ### Exercise 2 (code): the one-vs-one MMD from a summary
#
# Suppose that you are told only the size and the mean of each cluster. That is enough to compute
# the one-vs-one MMD. Write `one_vs_one_mmd`, without using `gemini` or the library.


# %% jupyter={"source_hidden": true} tags=["check"]
# This cell defines the check for exercise 2.
@checker
def check_one_vs_one_mmd(function):
    mistakes = [
        (0.9375, "The sum runs over ordered pairs: both (s, t) and (t, s)."),
        (9.375, "The MMD is a distance, not a squared distance."),
        (3000, "The weights are the clusters' shares of the points, not their sizes."),
        (2.5, "These two clusters do not have equal shares."),
    ]
    result = function(np.array([10, 30]), np.array([[0.0, 0], [3, 4]]))
    expect(result, 1.875, "two clusters that are 5 apart", mistakes=mistakes)
    result = function(np.array([5, 5, 5]), np.array([[-3.0], [0], [3]]))
    mistakes = [(2, "That is the one-vs-all objective.")]
    expect(result, 8 / 3, "three equal clusters in a row", mistakes=mistakes)


# %% tags=["exercise"]
def one_vs_one_mmd(sizes, means):
    """`sizes` counts the points in each cluster, and `means` has one row for each cluster."""
    raise NotImplementedError


check_one_vs_one_mmd(one_vs_one_mmd)

# %% [markdown] tags=["exercise"]
# ### Exercise 3 (derivation): f-divergences see only the sizes
#
# Take a hard partition into $k$ clusters, none of them empty. Show that the one-vs-all GEMINI of
# any f-divergence depends only on the shares $p(t)$. Then simplify your formula for the KL and the
# chi-square divergence. Which of the two prefers clusters of equal size? *Hint: the ratio
# $p(x \mid t) / p(x)$ takes only two values.*

# %% [markdown] tags=["exercise"]
# ### Exercise 4 (prediction): the middle group again
#
# The one-vs-all MMD lost the middle one of three groups. Keep the mode one-vs-all, but use the
# Wasserstein distance. Is the middle group now kept or torn apart? Commit to an answer before you
# run the experiment.


# %% tags=["exercise"]
def transport_in_a_row():
    model = GeminiClustering(3, divergence="wasserstein", mode="ova", random_state=seed)
    plots.plot_groups(in_a_row, model.fit_predict(in_a_row), like=groups)
    plt.gca().set(title="Wasserstein, one-vs-all", aspect="equal")
    plots.show("The three groups in a row, coloured by their one-vs-all Wasserstein clusters.")
    return {"ARI": adjusted_rand_score(groups, model.labels_)}


prediction = None  # "kept" or "torn apart"
after_prediction(prediction, ["kept", "torn apart"], transport_in_a_row)

# %% [markdown] tags=["exercise"]
# ### Exercise 5 (experiment): keep the classifier soft
#
# An older repair for mutual information is to subtract a multiple `l2` of the sum of the squared
# weights. Small weights give soft boundaries. This is **regularised information maximisation
# (RIM)**. Try `l2` = 0, 1 and 10 on the digits. Compare the differences between the settings with
# the differences between runs of one setting, and explain what you find.

# %% tags=["exercise"]
rim = GeminiClustering(10, divergence="kl", mode="ova", init="random", l2=0)
np.round(ari_on_digits(rim, n_runs=2), 2)  # Use more runs, and other values of l2.

# %% [markdown]
# ## Test yourself
#
# **1.** A Gaussian mixture is fitted by maximum likelihood without labels. Why can a classifier
# not be?
#
# <details><summary>Answer</summary>
#
# A classifier's parameters appear only in $p(t \mid x)$, which sums to 1 over the unknown cluster.
# They therefore have no effect on the probability of the observed points.
#
# </details>
#
# **2.** You multiply all coordinates by 10, and keep the predictions as they were. Which of the
# twelve objectives change?
#
# <details><summary>Answer</summary>
#
# The four that use the MMD or the Wasserstein distance become ten times as large. The eight that
# use an f-divergence do not change.
#
# </details>
#
# **3.** The one-vs-one KL objective keeps rising during training, though no point changes its most
# probable cluster. What is happening?
#
# <details><summary>Answer</summary>
#
# The predictions are moving towards 0 and 1. This objective is infinite on a hard partition, so it
# can keep rising without any improvement in the clusters.
#
# </details>
#
# ## References
#
# - Bridle, Heading and MacKay (1991),
#   [*Unsupervised classifiers, mutual information and 'phantom targets'*](https://papers.nips.cc/paper/1991/hash/a8abb4bb284b5b27aa7cb790dc20f80b-Abstract.html).
#   Mutual information as an objective for a classifier.
# - Minka (2005),
#   [*Discriminative models, not discriminative training*](https://scholar.google.com/scholar?q=Minka+Discriminative+models+not+discriminative+training).
#   What makes a model discriminative.
# - Ohl and colleagues (2022),
#   [*Generalised mutual information for discriminative clustering*](https://arxiv.org/abs/2210.06300).
#   GEMINI.
# - Sriperumbudur and colleagues (2009),
#   [*On integral probability metrics, φ-divergences and binary classification*](https://arxiv.org/abs/0901.2698).
#   The two families of distances.
# - Gomes, Krause and Perona (2010),
#   [*Discriminative clustering by regularized information maximization*](https://scholar.google.com/scholar?q=Discriminative+clustering+by+regularized+information+maximization).
#   RIM.

# %% jupyter={"source_hidden": true} tags=["record"]
# This cell records the results behind the lesson's claims, for `infoclust run` and the tests.
softer = {
    name: [gemini(boundary(a, 3), D, "ova") for a in (0, 90)] for name, D in distances.items()
}
record(
    information=information,
    hardening={name: hardening.loc[name] for name in splits},
    infinite=np.isinf(hardening).sum(),
    on_a_line=on_a_line,
    bad_over_good=by_angle.loc[90],
    bad_over_good_when_soft={name: bad / good for name, (good, bad) in softer.items()},
    trained=trained,
    ari_by_mode=by_mode,
    preferences=preferences,
    on_digits=on_digits,
    k_means_on_digits=k_means_ari,
    on_uneven=on_uneven,
)

# %% [markdown] jp-MarkdownHeadingCollapsed=true tags=["solution"]
# ## Solutions

# %% [markdown] tags=["solution"]
# ### Solution 1
#
# The surplus to the left of each gap is a cumulative sum of $p - q$. Its absolute value is the
# amount that crosses the gap, and the width of the gap is the cost per unit.


# %% tags=["solution"]
def line_wasserstein(positions, p, q):
    order = np.argsort(positions)
    surplus = np.cumsum((p - q)[order])[:-1]
    return np.abs(surplus) @ np.diff(positions[order])


check_line_wasserstein(line_wasserstein)

# %% [markdown] tags=["solution"]
# ### Solution 2


# %% tags=["solution"]
def one_vs_one_mmd(sizes, means):
    shares = sizes / sizes.sum()
    gaps = np.linalg.norm(means[:, None] - means[None, :], axis=2)
    return shares @ gaps @ shares


check_one_vs_one_mmd(one_vs_one_mmd)

# %% [markdown] tags=["solution"]
# ### Solution 3
#
# By Bayes' rule the ratio is $p(t \mid x) / p(t)$. This is $1 / p(t)$ for the points in cluster
# $t$, whose total weight is $p(t)$. It is 0 for the others, whose total weight is $1 - p(t)$. So
#
# $$\text{one-vs-all} = \sum_t p(t) \Big[\, p(t)\, f\big(1 / p(t)\big) + (1 - p(t))\, f(0) \Big].$$
#
# For the KL divergence $f(0) = 0$, and the bracket is $-\log p(t)$. The objective is the entropy
# $H[\,p(T)\,]$, which is largest for equal sizes. For chi-square, the bracket is
# $(1 - p(t))^2 / p(t) + 1 - p(t) = (1 - p(t)) / p(t)$. The objective is
# $\sum_t (1 - p(t)) = k - 1$, so it gives every hard partition the same value.
#
# ### Solution 4
#
# It is kept. The middle group has the same mean as the whole data, but not the same spread. To
# turn it into the whole data, two thirds of its sand must be carried to the outer groups.

# %% tags=["solution"]
record(wasserstein_in_a_row=transport_in_a_row())

# %% [markdown] tags=["solution"]
# ### Solution 5
#
# A moderate penalty helps on average, because soft boundaries prefer to pass through gaps in the
# data. But runs of the same setting vary widely, so one run of each could mislead you. A large
# penalty is clearly harmful: it then matters more to have small weights than to have good clusters.

# %% tags=["solution"]
by_penalty = pd.DataFrame({l2: ari_on_digits(rim.set_params(l2=l2), 10) for l2 in (0, 1, 10)})
by_penalty = by_penalty.agg(["min", "mean", "max"]).T.rename_axis("l2")
record(rim=by_penalty)
by_penalty.round(2)

# %% [markdown]
# ## Next
#
# [Lesson 5, GEMINI and geometry](05_gemini_geometry.ipynb), finds clusters that are not round.
