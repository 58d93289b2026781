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
# # 9. How many clusters?
#
# **How does the default work, and how many clusters are there?**
#
# By the end of this lesson you can
#
# - explain how the default method uses a graph of nearest neighbours to reduce noise;
# - define and compute modularity, stability and the silhouette, which need no labels;
# - choose a number of clusters, and read a tree of clusters when several numbers are right.
#
# You need sentence embeddings and k-means from the [tour](00_tour.ipynb), mutual information from
# the [primer](primer.ipynb), and the merge cost from [lesson 1](01_kl_clustering.ipynb). Allow two
# and a half hours with the exercises. The code runs in about a minute.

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
n_documents = 1600

# %%
import warnings
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import dendrogram
from scipy.special import rel_entr
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score, silhouette_score
from sklearn.metrics import normalized_mutual_info_score as nmi
from sklearn.preprocessing import normalize

from infoclust import (
    NeighborClustering,
    SentenceEmbedder,
    cluster_documents,
    load_dataset,
    plots,
    record,
    suggest_n_clusters,
)
from infoclust.course.exercises import after_prediction, checker, expect, require
from infoclust.documents.count_scores import silhouette
from infoclust.documents.graph import Graph

plots.use_style()
rng = np.random.default_rng(seed)

# %% [markdown]
# ## The obvious way
#
# Here are the openings of posts to eight newsgroups. The groups come in four families: two on
# computers, two on vehicles, two on sport and two on politics. We use the true groups only to judge
# what we find.
#
# We turn each post $x$ into a sentence embedding $e_x$, a vector of length 1. The dot product of
# two such vectors is the *cosine* of the angle between them. It is high if the posts are similar.

# %%
groups = ["comp.graphics", "comp.sys.ibm.pc.hardware", "rec.autos", "rec.motorcycles"]
groups += ["rec.sport.baseball", "rec.sport.hockey", "talk.politics.guns", "talk.politics.mideast"]
posts = load_dataset("20newsgroups", classes=groups, n_samples=n_documents, random_state=seed)
texts = [" ".join(text.split()[:70]) for text in posts.data]
group, family = posts.target, posts.target // 2
embeddings = SentenceEmbedder().transform(texts)

# %% [markdown]
# The textbook way to choose the number of clusters $k$ is the **elbow method**. Run k-means for
# each $k$, and plot the mean squared distance from the points to their centres. That distance tends
# to fall with every added cluster, so we look for a sharp bend, after which it falls only slowly.

# %%
tried = range(1, 21)
spread = [KMeans(k, random_state=seed).fit(embeddings).inertia_ / len(texts) for k in tried]
ax = pd.Series(spread, tried).plot(marker="o", xticks=[1, 4, 8, 12, 16, 20])
ax.set(xlabel="number of clusters", ylabel="mean squared distance to the centre")
plots.show(
    "A line chart of squared distance against the number of clusters. It falls quickly at first, "
    "and then flattens gradually, with no sharp bend."
)

# %% [markdown]
# The curve flattens gradually. You might see a bend near the four families, but nothing clearly
# marks the eight groups. Notice the vertical scale too: even twenty clusters remove only a small
# part of the distance. Most of an embedding describes what is particular to one post, such as its
# names and its wording. For clustering that is noise, and the default method begins by reducing it.
#
# ## The default method
#
# `cluster_documents` uses `NeighborClustering` unless you ask for another method. We build its two
# highlighted steps ourselves, and then describe the others.

# %% jupyter={"source_hidden": true}
# This cell draws the diagram.
plots.diagram(
    [
        [
            "Documents",
            "Embeddings\n$e_x$, from a\nsentence model",
            "Graph\nlink each document\nto its neighbours",
            "",
            "Clusters\nthe best of\nthree starts",
        ],
        [
            "",
            "Words\ncounts, and their\nLSA vectors",
            "Smooth\naverage the vectors\nover neighbours",
            "First clusters\nby k-means or\nWard's method",
            "Refine\nlearn a classifier,\nreassign, repeat",
        ],
    ],
    [
        "Documents -> Embeddings -> Graph -> Smooth -> First clusters -> Refine -> Clusters",
        "Documents -> Words -> Smooth",
        "Embeddings -> Smooth",
    ],
    key=["Graph", "Smooth"],
)
plots.show(
    "A diagram of the default method. Embeddings give a graph of neighbours, over which the "
    "embeddings and LSA vectors are smoothed. First clusters are refined, and the best run is kept."
)

# %% [markdown]
# ### The graph of nearest neighbours
#
# A post's **nearest neighbours** are the posts whose embeddings have the highest cosine with its
# own. They mostly share its subject, while their noise differs. We first subtract the mean
# embedding, which all the posts have in common, and scale the vectors to length 1 again.

# %%
n_nearest = 15  # each post counts as its own first neighbour
points = normalize(embeddings - embeddings.mean(axis=0))
nearest = np.argsort(-points @ points.T, axis=1)[:, :n_nearest]
same_group = np.mean(group[nearest[:, 1:]] == group[:, None])
print(f"{same_group:.0%} of a post's neighbours are from its own group.")

# %% [markdown]
# Now link each post to its neighbours, which gives a **nearest-neighbour graph**. Nearer neighbours
# should count for more. So the link to the $i$-th nearest gets the weight $1 / \sqrt{i}$, and each
# post's weights are scaled to sum to 1. Let $A_{xx'}$ be the weight from $x$ to $x'$ plus the
# weight from $x'$ to $x$, so that the matrix $A$ is symmetric.
#
# A **random walk** on the graph moves from post to post. At each step it picks one of the current
# post's links, with a probability in proportion to the link's weight:
#
# $$p(x' \mid x) = \frac{A_{xx'}}{\sum_{x''} A_{xx''}}.$$

# %%
weights = 1 / np.sqrt(np.arange(1, n_nearest + 1))
links = np.zeros((len(texts), len(texts)))
np.put_along_axis(links, nearest, weights / weights.sum(), axis=1)
links = links + links.T
step = links / links.sum(axis=1, keepdims=True)

graph = Graph.of([embeddings], n_neighbors=n_nearest - 1)
assert np.abs(links - graph.links).sum() < 0.01 * links.sum()  # ties may fall either way

# %% [markdown]
# ### Smoothing
#
# Averaging keeps what neighbours share, and weakens what differs among them. Start the walk at post
# $x$, take two steps, and find the mean embedding of the posts at which it may arrive. The
# **smoothed embedding** $\tilde e_x$ mixes that mean with the post's own embedding:
#
# $$\tilde e_x \propto 0.4\, e_x + 0.6 \sum_{x', x''} p(x' \mid x)\, p(x'' \mid x')\, e_{x''}.$$
#
# The sign $\propto$ means that we scale the result to length 1. The two weights are the library's
# choice, and follow from no theory.

# %%
smooth = normalize(0.4 * points + 0.6 * step @ (step @ points))
assert np.mean(np.sum(smooth * graph.smoothed(points), axis=1)) > 0.999

# %% [markdown]
# To see the effect, we draw the cosine between every two of 100 posts, sorted by their true group.

# %% jupyter={"source_hidden": true}
# This cell draws the heat maps.
shown = np.argsort(group[:100], kind="stable")
middles = np.bincount(group[shown]).cumsum() - np.bincount(group[shown]) / 2
fig, axes = plt.subplots(1, 2, figsize=(10, 3.8), sharey=True)
for ax, title, rows in zip(axes, ["As embedded", "Smoothed"], [points, smooth], strict=True):
    image = ax.imshow(rows[shown] @ rows[shown].T, vmin=0, vmax=0.6, interpolation="nearest")
    ax.set(title=title, xticks=[], xlabel="the same posts")
axes[0].set_yticks(middles, groups)
fig.colorbar(image, ax=axes, label="cosine", extend="both")
plots.show(
    "Two heat maps of cosines between posts. As embedded, faint blocks lie along the diagonal. "
    "After smoothing, the blocks are much brighter."
)

# %% [markdown]
# Each bright square on the diagonal is a set of similar posts. The squares were faint, and now they
# stand out. In some families, such as sport, two small squares lie inside a larger one.
#
# ### The other steps
#
# 1. **Words.** Before smoothing, each embedding is extended by the post's LSA vector, a compressed
#    TF-IDF vector that [lesson 7](07_consensus.ipynb) describes. Directions in which neighbours
#    differ much are probably noise, so they are scaled down.
# 2. **First clusters.** The method makes three starts: two with k-means, and one with **Ward's
#    method**. That begins with one cluster for each post, and always merges the two clusters whose
#    merger adds least to the k-means loss.
# 3. **Refinement.** A classifier learns which directions and which words tell the current clusters
#    apart. Every post moves to the cluster that the classifier prefers, and the two steps repeat.
# 4. **The best start.** The method keeps the run with the highest mutual information between a
#    post's cluster and its neighbour's cluster. That needs no labels.
#
# How much does this gain? We ask for eight clusters, with three seeds, and score them by their NMI
# with the true groups.

# %%
stages = {}
for run in range(seed, seed + 3):
    k_means = KMeans(8, n_init=10, random_state=run)
    default = NeighborClustering(8, random_state=run).fit(texts, embeddings=embeddings)
    stages[run] = {
        "k-means on embeddings": nmi(group, k_means.fit_predict(embeddings)),
        "k-means after smoothing": nmi(group, k_means.fit_predict(smooth)),
        "NeighborClustering": nmi(group, default.labels_),
    }
stages = pd.DataFrame(stages).rename_axis(columns="seed")
stages.round(2)

# %% [markdown]
# Smoothing alone makes little difference to k-means, although it changed the picture so much. The
# whole method is ahead of plain k-means with every seed. The
# [scoreboard](reproductions/scoreboard.ipynb) compares the two on other corpora.
#
# ## Judging clusters without labels
#
# So far we have told the method how many clusters to make. To choose that number from the data, we
# need measures of a good clustering that use no labels. The library combines three.
#
# ### Modularity: do neighbours share a cluster?
#
# Pick a link between two different posts at random, with a probability in proportion to its weight.
# Let $p(s, t)$ be the probability that it runs from cluster $s$ to cluster $t$:
#
# $$p(s, t) \propto \sum_{x \text{ in } s} \; \sum_{x' \text{ in } t,\; x' \ne x} A_{xx'}.$$
#
# The share of links that stay inside a cluster is then $\sum_t p(t, t)$. Good clusters make that
# share high. But so does one cluster that holds everything, so we must compare it with chance.
#
# Let $p(t) = \sum_s p(s, t)$ be the probability that a link ends in cluster $t$. If the two ends of
# a link were drawn independently, both would be in $t$ with the probability $p(t)^2$. The
# **modularity** $Q$ is the share of links inside clusters, less the share expected by chance:
#
# $$Q = \sum_t \big(p(t, t) - p(t)^2\big).$$
#
# It is 0 for a single cluster, near 0 for random labels, and always below 1.


# %%
def link_shares(labels):
    members = np.eye(labels.max() + 1)[labels]  # one row for each post, with a 1 for its cluster
    table = members.T @ (links - np.diag(np.diag(links))) @ members
    return table / table.sum()


def modularity(labels):
    shares = link_shares(labels)
    return np.sum(np.diag(shares) - shares.sum(axis=0) ** 2)


assert np.allclose(link_shares(default.labels_), graph.flows(default.labels_), atol=1e-3)
modularities = {
    "one cluster": modularity(np.zeros(len(texts), dtype=int)),
    "eight random clusters": modularity(rng.integers(8, size=len(texts))),
    "the eight clusters found": modularity(default.labels_),
}
pd.Series(modularities, name="modularity").round(2)

# %% [markdown]
# ### Stability: would other data give the same clusters?
#
# If the clusters are real, a random half of the posts will show them too. If we ask for too many,
# some real group has to be divided, and each half divides it in a different place.
#
# To measure that, we need to compare two clusterings whose clusters are numbered differently. So we
# count *pairs* of posts. Let $B_1$ pairs share a cluster in the first clustering, $B_2$ in the
# second, and $B$ in both. There are $n(n - 1)/2$ pairs in all. If the clusterings were independent,
# we would expect $B$ to be
#
# $$B_0 = \frac{B_1 B_2}{n(n - 1)/2}.$$
#
# The **adjusted Rand index (ARI)** rescales $B$, so that chance gives 0 and identical clusterings
# give 1:
#
# $$\mathrm{ARI} = \frac{B - B_0}{(B_1 + B_2)/2 - B_0}.$$
#
# Now let $T$ be the clustering of all the posts into $k$ clusters. For $T_{\text{half}}$, cluster a
# random half of them, and then assign *every* post to the nearest of that half's centres. The
# **stability** of $k$ is the mean agreement over several random halves:
#
# $$\text{stability} = \operatorname*{mean}_{\text{halves}}\; \mathrm{ARI}(T, T_{\text{half}}).$$


# %%
def stability(k):
    whole = KMeans(k, n_init=3, random_state=seed).fit_predict(smooth)
    halves = [smooth[rng.permutation(len(smooth))[::2]] for _ in range(4)]
    others = [KMeans(k, n_init=3, random_state=seed).fit(half).predict(smooth) for half in halves]
    return np.mean([adjusted_rand_score(whole, other) for other in others])


by_halves = pd.Series({k: stability(k) for k in (4, 8, 16, 32)}, name="stability")
by_halves.rename_axis("clusters").round(2)

# %% [markdown]
# Stability is high up to the number of true groups, and falls beyond it.
#
# ### The silhouette: are the clusters well separated?
#
# Let $\text{own}(x)$ be the mean distance from post $x$ to the *other* posts in its cluster. Find
# its mean distance to the posts of each other cluster too, and let $\text{next}(x)$ be the smallest
# of those. We take 1 minus the cosine as the distance. The **silhouette** of the post is
#
# $$\text{silhouette}(x) =
# \frac{\text{next}(x) - \text{own}(x)}{\max\big(\text{next}(x), \text{own}(x)\big)}.$$
#
# It is near 1 inside a tight and isolated cluster, near 0 on a border, and negative if another
# cluster is nearer. The silhouette of a clustering is the mean over its posts. You will write it in
# exercise 1. Here we use scikit-learn's.

# %%
separation = silhouette_score(smooth, default.labels_, metric="cosine")
assert np.isclose(separation, silhouette(smooth, default.labels_), atol=1e-3)  # the library's
print(f"Silhouette of the eight clusters: {separation:.2f}")

# %% [markdown]
# ### One score
#
# `suggest_n_clusters` makes a quick clustering for each $k$, and computes all three measures. It
# multiplies them, so that a good $k$ must do well on each, and takes the $k$ with the highest
#
# $$\text{score} = Q \cdot \sqrt{\text{stability} \cdot \text{silhouette}}.$$
#
# The square root gives modularity the largest say. This formula is a rule of thumb, not a theorem.

# %%
suggestion = suggest_n_clusters(texts, random_state=seed, embeddings=embeddings)
measures = suggestion.measures
score = measures["modularity"] * np.sqrt(measures["stability"] * measures["silhouette"])
assert np.allclose(score, suggestion.agreement) and score.idxmax() == suggestion.n_clusters
print(f"Chosen: {suggestion.n_clusters}. Good levels: {suggestion.levels}.")

# %% jupyter={"source_hidden": true}
# This cell draws the measures and the score.
fig, (left, right) = plt.subplots(1, 2, figsize=(10, 3.4))
measures.plot(ax=left, logx=True, title="The three measures", ylim=(0, 1.05))
score.plot(ax=right, logx=True, title="Their score", color="black", marker="o", label="score")
right.axvline(suggestion.n_clusters, color="0.6", linestyle=":", label="the number chosen")
right.set_ylim(0)
right.legend()
for ax in (left, right):
    ax.set_xticks(ticks := [2, 4, 8, 20, 50, 150, 400], ticks)
    ax.minorticks_off()
plots.show(
    "Two line charts against the number of clusters. Stability starts high and falls, modularity "
    "has a broad peak, and the silhouette is nearly flat. The score peaks early and falls slowly."
)

# %% [markdown]
# No measure would do alone. Stability is highest for very few clusters. Modularity rules those out,
# but its peak is broad. The silhouette changes little, and rises again when the clusters are tiny.
#
# ## Several right answers
#
# The chosen number need not be four or eight, and the score falls only slowly after its peak. That
# is because subjects lie within subjects. Four clusters are right if you want families, and eight
# if you want newsgroups.
#
# To see that, compare the clusters at each $k$ with both sets of true labels. We use the **adjusted
# mutual information (AMI)**. It is the NMI, corrected so that random clusters score 0 for any $k$.

# %%
match = {}
for k in (2, 3, 4, 6, 8, 12, 20):
    labels = NeighborClustering(k, random_state=seed).fit_predict(texts, embeddings=embeddings)
    match[k] = {
        "the four families": adjusted_mutual_info_score(family, labels),
        "the eight groups": adjusted_mutual_info_score(group, labels),
    }
match = pd.DataFrame(match).T
ax = match.plot(marker="o", xticks=match.index)
ax.set(xlabel="number of clusters", ylabel="adjusted mutual information")
plots.show(
    "A line chart of AMI against the number of clusters. The line for the families peaks at fewer"
    " clusters than the line for the groups."
)

# %% [markdown]
# Each set of labels has its own best $k$, and the data cannot know which one you want. So the
# suggestion also lists up to three good numbers that lie far apart, as its `levels`. And every
# result comes with a tree, which holds a clustering for each smaller $k$.
#
# ## The tree
#
# **Agglomerative clustering** starts from many small clusters, and merges them two at a time. Which
# two? We take those whose merger loses the least information, as in lesson 1. There, a cluster was
# a distribution over words. But related clusters of short texts may share few words.
#
# So here we describe a cluster by the *posts* that lie near it, whether or not they are its
# members. Let $\mu_t$ be the mean embedding of cluster $t$, and let $y$ now be a post:
#
# $$p(y \mid t) \propto \exp\big(\cos(\mu_t, e_y) / 0.35\big).$$
#
# The constant is the library's choice. A smaller one would favour the nearest posts more strongly.

# %%
result = cluster_documents(texts, 10, random_state=seed, embeddings=embeddings)
means = normalize([points[result.labels == t].mean(axis=0) for t in range(10)])
near = normalize(np.exp(means @ points.T / 0.35), "l1")
p = result.sizes / result.sizes.sum()

# %% [markdown]
# Let $p(s)$ and $p(t)$ be the shares of the posts that are in two clusters. Let $m$ be the mean of
# their distributions, weighted by those shares. By lesson 1, merging the two lowers $I(T;Y)$ by
#
# $$\text{cost}(s, t) = p(s)\, \mathrm{KL}[\,p(Y \mid s) \,\|\, m\,] +
# p(t)\, \mathrm{KL}[\,p(Y \mid t) \,\|\, m\,].$$


# %%
def cost(pair):
    s, t = pair
    mixture = (p[s] * near[s] + p[t] * near[t]) / (p[s] + p[t])
    return p[s] * rel_entr(near[s], mixture).sum() + p[t] * rel_entr(near[t], mixture).sum()


cheapest = min(combinations(range(10), 2), key=cost)
assert np.isclose(cost(cheapest), result.tree[0, 2], rtol=0.1)  # the library's first merger
print("The cheapest merger:", " + ".join(f"({result.names[t]})" for t in cheapest))

# %% [markdown]
# Repeating this until one cluster is left gives `result.tree`. Its picture is called a
# **dendrogram**. Read it from the left: clusters whose branches join early are similar.

# %%
ax = plt.subplots(figsize=(8, 4))[1]
style = {"orientation": "right", "leaf_font_size": 10, "link_color_func": lambda _: "0.3"}
dendrogram(result.tree, labels=result.names, ax=ax, **style)
ax.set(xlabel="information lost so far, in nats")
plots.show("A dendrogram of ten named clusters. Clusters on related subjects join first.")

# %% [markdown]
# `cut` stops the merging when a given number of clusters remain, and gives the merged clusters new
# names. It needs no new fit. Cut at four, the tree comes close to the four families.

# %%
coarse = result.cut(4)
ax = plt.subplots(figsize=(8.5, 3.4))[1]
plots.plot_contingency(group, coarse.labels, groups, coarse.names, ax)
plots.show("A table of four clusters against eight newsgroups. Each cluster holds one family.")

# %% [markdown]
# ## Where it loses
#
# The score finds the groups that are in the data, whether or not you care about them. To the
# editors at Reuters, earnings (`earn`) are one topic and takeovers (`acq`) are another. But
# earnings reports come in several forms, such as tables of figures and notices of dividends.

# %%
news = load_dataset("reuters8", classes=["acq", "earn"], n_samples=500, random_state=seed)
stories = [" ".join(text.split()[:70]) for text in news.data]
found = cluster_documents(stories, random_state=seed)
ax = plt.subplots(figsize=(7, 3.4))[1]
plots.plot_contingency(news.target, found.labels, news.target_names, found.names, ax)
plots.show(
    "A table of clusters against two topics. The earnings reports are spread over several clusters."
)

# %% [markdown]
# The method chooses more clusters than the editors' two. Each lies mostly within one topic, so they
# are finer than the topics, and not wrong. If you know how many you want, pass that number.
#
# ## Recap
#
# - The default method averages embeddings over nearest neighbours, and then refines its clusters
#   with a classifier that also reads the words.
# - Modularity asks whether neighbours share a cluster, stability whether half of the data gives the
#   same clusters, and the silhouette whether the clusters are well separated.
# - Subjects lie within subjects, so several numbers can be right. Look at the levels and the tree.
#
# ## Exercises
#
# Run the lesson first. Where an exercise has a check, run the collapsed cell that defines it, and
# then the cell with your answer.

# %% [markdown] tags=["exercise"]
# ### Exercise 1 (code): the silhouette
#
# Write `post_silhouettes` with NumPy alone. It takes the matrix of distances between all the posts,
# and their labels. It returns the silhouette of each post. Every cluster has at least two posts.


# %% jupyter={"source_hidden": true} tags=["check"]
# This cell defines the check for exercise 1.
@checker
def check_post_silhouettes(function):
    line = np.array([0.0, 1.0, 4.0, 6.0])
    result = function(np.abs(line - line[:, None]), np.array([0, 0, 1, 1]))
    require(np.shape(result) == (4,), "Return one silhouette for each post, and not their mean.")
    mistakes = [
        ([0.9, 0.875, 0.7143, 0.8182], "Leave out a post's distance to itself."),
        ([-0.8, -0.75, -0.4286, -0.6364], "The sign is the wrong way round."),
    ]
    expect(result, [0.8, 0.75, 0.4286, 0.6364], "the points 0, 1, 4 and 6", mistakes=mistakes)
    line = np.array([0.0, 3.0, 4.0, 6.0, 20.0, 22.0])
    result = function(np.abs(line - line[:, None]), np.array([0, 0, 1, 1, 2, 2]))
    hint = "Use only the nearest other cluster, and divide by the larger of the two distances."
    expect(result, [0.4, -0.3333, 0.2, 0.5556, 0.8667, 0.8824], "three clusters", hint)


# %% tags=["exercise"]
def post_silhouettes(distances, labels):
    """`distances` has the shape (posts, posts). Return an array of shape (posts,)."""
    raise NotImplementedError


check_post_silhouettes(post_silhouettes)

# %% [markdown] tags=["exercise"]
# ### Exercise 2 (code): the adjusted Rand index
#
# Write `rand_index` from the formula for the ARI. Do not loop over the pairs of posts, since there
# are over a million. *Hint: how many pairs are there within a set of a given size?*


# %% jupyter={"source_hidden": true} tags=["check"]
# This cell defines the check for exercise 2.
@checker
def check_rand_index(function):
    first, second = np.array([0, 0, 0, 1, 1, 1]), np.array([0, 0, 1, 1, 2, 2])
    hint = "The numbers of the clusters must not matter."
    expect(function(first, 1 - first), 1, "the same clusters under other numbers", hint)
    mistakes = [
        (0.6667, "That is the share of pairs on which they agree, with no correction for chance."),
        (0.4444, "Subtract the pairs expected by chance, and never pair a post with itself."),
    ]
    expect(function(first, second), 0.2424, "two clusters against three", mistakes=mistakes)
    expect(function(second, first), 0.2424, "three clusters against two")
    expect(function(first, np.arange(6) % 3), -0.3636, "clusterings with no pair in common")


# %% tags=["exercise"]
def rand_index(first, second):
    """Return the ARI of two arrays of labels."""
    raise NotImplementedError


check_rand_index(rand_index)

# %% [markdown] tags=["exercise"]
# ### Exercise 3 (derivation): what modularity prefers
#
# (a) Show that $Q \le 1 - 1/k$ for any $k$ clusters. What does that mean for a corpus with two
# perfectly separate subjects?
#
# (b) Find the change in $Q$ when two clusters $s$ and $t$ are merged. When does a merger raise $Q$?

# %% [markdown] tags=["exercise"]
# ### Exercise 4 (prediction): a long walk
#
# We averaged over two steps of the walk. Suppose that we replace each embedding by the mean
# embedding that the walk reaches after 500 steps. Will the posts end up at one point for each
# subject, or all at the same point?


# %% tags=["exercise"]
def variance_by_steps():
    """Return how much the averaged embeddings still differ from each other."""
    walked, variances = points, {}
    for n_steps in range(1, 501):
        walked = graph.step(walked)  # the same as step @ walked, but faster
        variances[n_steps] = float(walked.var(axis=0).sum())
    return pd.Series(variances, name="variance").rename_axis("steps").loc[[1, 2, 10, 100, 500]]


prediction = None  # "one point for each subject" or "the same point"
after_prediction(prediction, ["one point for each subject", "the same point"], variance_by_steps)

# %% [markdown] tags=["exercise"]
# ### Exercise 5 (experiment): data with no clusters
#
# The cell below destroys the subjects. It makes texts out of random words, and shuffles each column
# of the embeddings separately. Run `suggest_n_clusters` on the result. Does it still choose a
# number? Which of the three measures show that there is nothing to find?

# %% tags=["exercise"]
all_words = np.array(" ".join(texts).split(), dtype=object)
nonsense = [" ".join(rng.choice(all_words, 70)) for _ in texts]
shuffled = rng.permuted(embeddings, axis=0)
# Pass embeddings=shuffled, and compare the suggestion's `measures` with those of the real posts.

# %% [markdown]
# ## Test yourself
#
# **1.** Why does modularity subtract $p(t)^2$?
#
# <details><summary>Answer</summary>
#
# That is the share of links that would lie inside cluster $t$ by chance. Without it, one cluster
# that holds every post would get the highest score.
#
# </details>
#
# **2.** Two clusters are perfectly stable on your data. Is two the right number?
#
# <details><summary>Answer</summary>
#
# Not necessarily. A coarse division can be stable although each of its parts holds several
# subjects. Stability favours few clusters, so it must be combined with other measures.
#
# </details>
#
# **3.** What is the difference between `result.cut(4)` and a new fit with four clusters?
#
# <details><summary>Answer</summary>
#
# `cut` only merges, so each fine cluster stays whole inside a coarse one. A new fit can move any
# post, so its clusters need not contain the fine ones.
#
# </details>
#
# ## References
#
# - Newman and Girvan (2004),
#   [*Finding and evaluating community structure in networks*](https://doi.org/10.1103/PhysRevE.69.026113).
#   Modularity.
# - Ben-Hur, Elisseeff and Guyon (2002),
#   [*A stability based method for discovering structure in clustered data*](https://scholar.google.com/scholar?q=A+stability+based+method+for+discovering+structure+in+clustered+data).
# - Hubert and Arabie (1985), [*Comparing partitions*](https://doi.org/10.1007/BF01908075).
#   The adjusted Rand index.
# - Rousseeuw (1987),
#   [*Silhouettes: a graphical aid to the interpretation and validation of cluster analysis*](https://doi.org/10.1016/0377-0427%2887%2990125-7).
# - Slonim and Tishby (1999),
#   [*Agglomerative information bottleneck*](https://scholar.google.com/scholar?q=Agglomerative+information+bottleneck).
#   The tree.


# %% jupyter={"source_hidden": true} tags=["record"]
# This cell records the results behind the lesson's claims, for `infoclust run` and the tests.
def contrast(rows):
    """Return how much nearer a post is to those of its own group than to the others."""
    cosines, same = rows @ rows.T, group[:, None] == group
    return cosines[same].mean() - cosines[~same].mean()


record(
    spread=spread,
    same_group=same_group,
    contrast=[contrast(points), contrast(smooth)],
    stages=stages,
    modularities=modularities,
    stability=by_halves,
    chosen=suggestion.n_clusters,
    measures=measures.assign(score=score),
    best_k=match.idxmax(),
    cut_against_families=nmi(family, coarse.labels),
    on_reuters=pd.crosstab(found.labels, news.target).to_numpy(),
)

# %% [markdown] jp-MarkdownHeadingCollapsed=true tags=["solution"]
# ## Solutions

# %% [markdown] tags=["solution"]
# ### Solution 1


# %% tags=["solution"]
def post_silhouettes(distances, labels):
    members = np.eye(labels.max() + 1, dtype=bool)[labels]
    totals, sizes = distances @ members, members.sum(axis=0)
    own = totals[members] / (sizes[labels] - 1)
    other = np.where(members, np.inf, totals / sizes).min(axis=1)
    return (other - own) / np.maximum(other, own)


check_post_silhouettes(post_silhouettes)

# %% [markdown] tags=["solution"]
# ### Solution 2
#
# Two posts share a cluster in both clusterings if they are in the same cell of the table that
# crosses the two. So all three counts follow from that table.


# %% tags=["solution"]
def rand_index(first, second):
    table = pd.crosstab(first, second).to_numpy(float)
    both, in_first, in_second, in_all = (
        np.sum(sizes * (sizes - 1) / 2)
        for sizes in (table, table.sum(axis=1), table.sum(axis=0), table.sum())
    )
    by_chance = in_first * in_second / in_all
    return (both - by_chance) / ((in_first + in_second) / 2 - by_chance)


check_rand_index(rand_index)

# %% [markdown] tags=["solution"]
# ### Solution 3
#
# (a) The first part of $Q$, $\sum_t p(t, t)$, is at most 1. The $k$ numbers $p(t)$ have the mean
# $1/k$. By Jensen's inequality the mean of their squares is at least $1/k^2$, so
# $\sum_t p(t)^2 \ge 1/k$. Hence $Q \le 1 - 1/k$. Two perfect clusters can reach at most one half,
# which a larger number of imperfect clusters may beat. Modularity is biased against a very small
# $k$, and so it offsets the opposite bias of stability.
#
# (b) The links between $s$ and $t$ now lie inside a cluster, which adds $p(s, t) + p(t, s)$. The
# term for chance grows from $p(s)^2 + p(t)^2$ to $(p(s) + p(t))^2$. Since $A$ is symmetric,
#
# $$\Delta Q = 2\, \big(p(s, t) - p(s)\, p(t)\big).$$
#
# A merger raises $Q$ exactly when the two clusters have more links between them than chance gives.
#
# ### Solution 4
#
# All at the same point: the variance falls to nearly zero. A few links join different subjects, so
# a long walk forgets where it began, and every post gets the same mean. This is called
# *oversmoothing*. It is why the method takes only two steps, and keeps a part of the post itself.

# %% tags=["solution"]
variances = variance_by_steps()
record(variance_by_steps=variances)
variances.map("{:.1e}".format)

# %% [markdown] tags=["solution"]
# ### Solution 5
#
# It still chooses a number, but with a warning and a far lower score. Stability and the silhouette
# collapse. Modularity stays well above zero, because even random points have nearest neighbours,
# and a clustering can keep many of those together.

# %% tags=["solution"]
with warnings.catch_warnings(record=True, action="always") as caught:
    empty = suggest_n_clusters(nonsense, random_state=seed, embeddings=shuffled)
print(f"Chosen: {empty.n_clusters}. Warning:", *(warning.message for warning in caught))
at_eight = pd.DataFrame(
    each.measures.assign(score=each.agreement).loc[8] for each in (suggestion, empty)
).set_axis(["real posts, k = 8", "nonsense, k = 8"])
record(at_eight=at_eight, warned=bool(caught), best_on_nonsense=empty.agreement.max())
at_eight.round(2)

# %% [markdown]
# ## Next
#
# [Lesson 10, ask a question](10_ask_a_question.ipynb), lets you say what the clusters should be
# about.
