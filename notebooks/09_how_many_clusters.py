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
# You need sentence embeddings and k-means from the [tour](00_tour.ipynb), and mutual information
# from [lesson 1](01_kl_clustering.ipynb). The notebook runs in about a minute.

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
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score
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
from infoclust.documents.graph import Graph

plots.use_style()
rng = np.random.default_rng(seed)

# %% [markdown]
# ## The obvious way
#
# Here are the openings of posts to eight newsgroups. The groups come in four families: two on
# computers, two on vehicles, two on sport and two on politics. We turn each post into a sentence
# embedding, a unit vector $e_x$, and use the true groups only to judge what we find.
#
# The textbook way to choose the number of clusters $k$ is the *elbow*. Run k-means for each $k$,
# plot the squared distance from the points to their centres, and look for a sharp bend.

# %%
groups = ["comp.graphics", "comp.sys.ibm.pc.hardware", "rec.autos", "rec.motorcycles"]
groups += ["rec.sport.baseball", "rec.sport.hockey", "talk.politics.guns", "talk.politics.mideast"]
posts = load_dataset("20newsgroups", classes=groups, n_samples=n_documents, random_state=seed)
texts = [" ".join(text.split()[:70]) for text in posts.data]
group, family = posts.target, posts.target // 2
embeddings = SentenceEmbedder().transform(texts)

tried = range(1, 21)
spread = [KMeans(k, random_state=seed).fit(embeddings).inertia_ / len(texts) for k in tried]
ax = pd.Series(spread, tried).plot(marker="o", xticks=[1, 4, 8, 12, 16, 20])
ax.set(xlabel="number of clusters", ylabel="mean squared distance to the centre")
plt.show()

# %% [markdown]
# The curve flattens by degrees. You might see a bend near the four families, but nothing marks the
# eight groups. Notice the scale too: twenty clusters remove only a small part of the spread. Most
# of an embedding describes the one post, with its names, tone and wording, rather than its subject.
# We first deal with that noise.
#
# ## Ask the neighbours
#
# A post's nearest neighbours mostly share its subject, while their noise differs. So link each post
# to its 15 nearest, counting itself as the first. A link gets the weight $1 / \sqrt{\text{rank}}$,
# scaled so that each post's weights sum to 1. Each link then counts for both its ends, which gives
# a symmetric matrix $A$. Dividing each row of $A$ by its sum gives
#
# $$p(x' \mid x) = \frac{A_{xx'}}{\sum_{x''} A_{xx''}},$$
#
# the probability that a *random walk* on the links steps from post $x$ to post $x'$.

# %%
n_nearest = 15
points = normalize(embeddings - embeddings.mean(axis=0))
nearest = np.argsort(-points @ points.T, axis=1)[:, :n_nearest]
weights = 1 / np.sqrt(np.arange(1, n_nearest + 1))

links = np.zeros((len(texts), len(texts)))
np.put_along_axis(links, nearest, weights / weights.sum(), axis=1)
links = links + links.T
step = links / links.sum(axis=1, keepdims=True)

graph = Graph.of([embeddings], n_neighbors=n_nearest - 1)
assert np.abs(links - graph.links).sum() < 0.01 * links.sum()  # ties may fall either way
same_group = np.mean(group[nearest[:, 1:]] == group[:, None])
print(f"{same_group:.0%} of a post's neighbours are from its own group.")

# %% [markdown]
# Now *smooth* the embeddings. Replace each by a mixture of itself and the mean embedding that the
# walk meets two steps away, and scale that to length 1:
#
# $$\tilde e_x \propto 0.4\, e_x + 0.6 \sum_{x', x''} p(x' \mid x)\, p(x'' \mid x')\, e_{x''}.$$
#
# The pictures show the cosine between every two of 100 posts, sorted by their true group.

# %%
smooth = normalize(0.4 * points + 0.6 * step @ (step @ points))
assert np.mean(np.sum(smooth * graph.smoothed(points), axis=1)) > 0.999

shown = np.argsort(group[:100], kind="stable")
middles = np.bincount(group[shown]).cumsum() - np.bincount(group[shown]) / 2
fig, axes = plt.subplots(1, 2, figsize=(10, 3.8), sharey=True)
for ax, title, rows in zip(axes, ["As embedded", "Smoothed"], [points, smooth], strict=True):
    image = ax.imshow(rows[shown] @ rows[shown].T, vmin=0, vmax=0.6, interpolation="nearest")
    ax.set(title=title, xticks=[], xlabel="the same posts")
axes[0].set_yticks(middles, groups)
fig.colorbar(image, ax=axes, label="cosine", extend="both")
plt.show()

# %% [markdown]
# The blocks were faint, and now they stand out: four large ones, most with two smaller ones inside.
# This is the heart of the default method, `NeighborClustering`. It adds three things.
#
# 1. **Words.** Each embedding is joined by the post's LSA, a compressed TF-IDF vector.
# 2. **Better directions.** Directions in which neighbours differ are noise, so they are shrunk.
# 3. **Rounds of learning.** From its first clusters it learns which directions and which words tell
#    them apart, assigns every post again, and repeats. It does so from three different starts, and
#    keeps the run in which a post's cluster tells most about its neighbour's.
#
# Here is each stage, when it is told that there are eight groups.

# %%
k_means = KMeans(8, n_init=10, random_state=seed)
default = NeighborClustering(8, random_state=seed).fit(texts, embeddings=embeddings)
stages = {
    "k-means on embeddings": nmi(group, k_means.fit_predict(embeddings)),
    "k-means after smoothing": nmi(group, k_means.fit_predict(smooth)),
    "NeighborClustering": nmi(group, default.labels_),
}
plots.plot_scores(stages, "NMI with the true groups")
plt.show()

# %% [markdown]
# ## Three signs of a good number
#
# The links also let us judge a clustering without labels.
#
# **Modularity.** Pick a link at random, by its weight, and let $p(s, t)$ be the probability that it
# runs from cluster $s$ to cluster $t$. Good clusters keep links inside. But one huge cluster would
# keep them all, so subtract the share that would stay inside by chance:
#
# $$Q = \sum_t \big(p(t, t) - p(t)^2\big), \qquad p(t) = \sum_s p(s, t).$$

# %%
members = np.eye(8)[default.labels_]
flows = members.T @ (links - np.diag(np.diag(links))) @ members  # a link to itself says nothing
flows /= flows.sum()
assert np.allclose(flows, graph.flows(default.labels_), atol=1e-3)
print(f"Modularity of the eight clusters: {np.sum(np.diag(flows) - flows.sum(axis=0) ** 2):.2f}")

# %% [markdown]
# **Stability.** If the clusters are real, half of the posts will show them too. So cluster a random
# half, give every post the nearest of those centres, and compare that with the clustering of all
# the posts. We compare by the adjusted Rand index, which is 1 for the same partition and 0 for
# chance. With too many clusters, a group has to be cut somewhere, and each half cuts it elsewhere.


# %%
def stability(k):
    whole = KMeans(k, n_init=3, random_state=seed).fit_predict(smooth)
    halves = [smooth[rng.permutation(len(smooth))[::2]] for _ in range(4)]
    others = [KMeans(k, n_init=3, random_state=seed).fit(half).predict(smooth) for half in halves]
    return np.mean([adjusted_rand_score(whole, other) for other in others])


by_halves = pd.Series({k: stability(k) for k in (4, 8, 16, 32)}, name="stability")
by_halves.rename_axis("clusters").round(2)

# %% [markdown]
# **The silhouette.** Let $a$ be a post's mean distance to the others in its cluster, and $b$ its
# mean distance to those in the next nearest cluster. Its silhouette is $(b - a) / \max(a, b)$: near
# 1 deep inside a cluster, and near 0 on a border. We average it over the posts.
#
# No one sign is enough: stability, for one, favours very few clusters. `suggest_n_clusters`
# measures all three for each $k$, with quicker clusterings than ours, and takes the $k$ with
# the highest
#
# $$\text{score} = Q \cdot \sqrt{\text{stability} \cdot \text{silhouette}}.$$

# %%
suggestion = suggest_n_clusters(texts, random_state=seed, embeddings=embeddings)
signs = suggestion.measures
score = signs["modularity"] * np.sqrt(signs["stability"] * signs["silhouette"])
assert np.allclose(score, suggestion.agreement) and score.idxmax() == suggestion.n_clusters

fig, (left, right) = plt.subplots(1, 2, figsize=(10, 3.4))
signs.plot(ax=left, logx=True, title="The three signs", ylim=(0, 1))
score.plot(ax=right, logx=True, title="Their score", color="black", marker="o", ylim=0)
right.axvline(suggestion.n_clusters, color="0.6", linestyle=":")
for ax in (left, right):
    ax.set_xticks(ticks := [2, 4, 8, 20, 50, 150, 400], ticks)
    ax.minorticks_off()
plt.show()
print(f"Chosen: {suggestion.n_clusters}. Good levels: {suggestion.levels}.")

# %% [markdown]
# ## Several right answers
#
# The score stays high over a wide range, and that is no fault. Four clusters are right if you want
# families, eight if you want newsgroups, and more if you want single debates. To see that, compare
# the clusters at each $k$ with both labelings. We use the *adjusted* mutual information, which does
# not reward a larger $k$ for its own sake.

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
plt.show()

# %% [markdown]
# Each labeling has its own best $k$, and the data cannot know which one you are after. So the
# suggestion lists up to three `levels`, and every result comes with a tree.
#
# ## The tree
#
# Start from fine clusters, and merge them two at a time. Which two? Those whose merger loses the
# least information, as in lesson 1. There a cluster was a distribution over words. But related
# clusters of short texts share few words, so here $Y$ is a *post* that lies near the cluster's mean
# embedding $\mu_t$:
#
# $$p(y \mid t) \propto \exp\big(\cos(\mu_t, e_y) / 0.35\big).$$
#
# Let $m$ be the mixture of two such distributions, weighted by the sizes of their clusters. Merging
# the two lowers $I(T;Y)$ by
#
# $$\text{loss}(s, t) = p(s)\, \mathrm{KL}[p(Y \mid s) \Vert m] + p(t)\, \mathrm{KL}[p(Y \mid t)
# \Vert m].$$

# %%
result = cluster_documents(texts, 10, random_state=seed, embeddings=embeddings)
means = normalize([points[result.labels == t].mean(axis=0) for t in range(10)])
near = normalize(np.exp(means @ points.T / 0.35), "l1")
p = result.sizes / result.sizes.sum()


def loss(pair):
    s, t = pair
    mixture = (p[s] * near[s] + p[t] * near[t]) / (p[s] + p[t])
    return p[s] * rel_entr(near[s], mixture).sum() + p[t] * rel_entr(near[t], mixture).sum()


cheapest = min(combinations(range(10), 2), key=loss)
assert np.isclose(loss(cheapest), result.tree[0, 2], rtol=0.1)  # the library counts a repeat once
print("The cheapest merger:", " + ".join(f"({result.names[t]})" for t in cheapest))

# %% [markdown]
# Repeating that until one cluster is left gives `result.tree`. Read it from the left: branches that
# join early are alike.

# %%
ax = plt.subplots(figsize=(8, 4))[1]
style = {"orientation": "right", "leaf_font_size": 10, "link_color_func": lambda _: "0.3"}
dendrogram(result.tree, labels=result.names, ax=ax, **style)
ax.set(xlabel="information lost so far, in nats")
plt.show()

# %% [markdown]
# `cut` reads the tree at any number of clusters, and names the merged ones afresh. It needs no new
# fit, and each fine cluster stays whole inside a coarse one.

# %%
coarse = result.cut(4)
ax = plt.subplots(figsize=(8.5, 3.4))[1]
plots.plot_contingency(group, coarse.labels, groups, coarse.names, ax)
plt.show()

# %% [markdown]
# ## Where it loses
#
# The signs find groups that are *there*, whether or not you care about them. To Reuters' editors,
# earnings (`earn`) are one topic and takeovers (`acq`) another. But earnings come as tables, as
# dividend notices and as prose, and those are far apart.

# %%
news = load_dataset("reuters8", classes=["acq", "earn"], n_samples=500, random_state=seed)
stories = [" ".join(text.split()[:70]) for text in news.data]
found = cluster_documents(stories, random_state=seed)
ax = plt.subplots(figsize=(7, 3.4))[1]
plots.plot_contingency(news.target, found.labels, news.target_names, found.names, ax)
plt.show()

# %% [markdown]
# It chooses more clusters than the editors' two. Most of them lie within one topic, so they are
# finer rather than wrong. When you know how many you want, say so.
#
# ## Recap
#
# - Averaging over neighbours removes much of an embedding's noise. The default method builds on it.
# - A good number of clusters keeps neighbours together, recurs in half of the data, and leaves few
#   documents on a border.
# - Subjects nest, so several numbers can be right. Look at the levels, and cut the tree.
#
# ## Exercises
#
# Each solution is in the collapsed cell below its question.
#
# **1.** If two steps of the walk help, do more steps help more? Predict what happens after 500
# steps. Then measure how far the averaged embeddings still differ from each other.

# %% jupyter={"outputs_hidden": true, "source_hidden": true} tags=["solution"]
walked, left_over = points, {}
for n_steps in range(1, 501):
    walked = graph.step(walked)
    if n_steps in (1, 2, 10, 100, 500):
        left_over[n_steps] = float(walked.var(axis=0).sum())
print("A long walk forgets where it began, so in the end every post gets the same mean.")
pd.Series(left_over, name="variance").rename_axis("steps").map("{:.1e}".format)

# %% [markdown]
# **2.** Can the score tell clusters from nothing? Make the posts all unlike each other: shuffle
# each column of the embeddings on its own, deal the words out at random, and ask again.

# %% jupyter={"outputs_hidden": true, "source_hidden": true} tags=["solution"]
pile = " ".join(texts).split()
nonsense = [" ".join(rng.choice(pile, 70)) for _ in texts]
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    hollow = suggest_n_clusters(nonsense, embeddings=rng.permuted(embeddings, axis=0))
print(f"Best score: {hollow.agreement.max():.2f}, against {score.max():.2f} on the real posts.")
print("Warning:", *(warning.message for warning in caught))

# %% [markdown]
# ## Papers
#
# - Newman and Girvan (2004), *Finding and evaluating community structure in networks*: modularity.
# - Ben-Hur, Elisseeff and Guyon (2002), *A stability based method for discovering structure in
#   clustered data*.
# - Rousseeuw (1987), *Silhouettes: a graphical aid to the interpretation and validation of cluster
#   analysis*.
# - Slonim and Tishby (1999), *Agglomerative information bottleneck*: the tree.
#
# The last cell records the results behind this lesson's claims, for `infoclust run` and the tests.


# %%
def contrast(rows):
    """Return how much nearer a post is to those of its own group than to the others."""
    cosines, same = rows @ rows.T, group[:, None] == group
    return cosines[same].mean() - cosines[~same].mean()


record(
    spread=spread,
    same_group=same_group,
    contrast=[contrast(points), contrast(smooth)],
    stages=stages,
    stability=by_halves,
    chosen=suggestion.n_clusters,
    peaks=signs.idxmax(),
    best_k=match.idxmax(),
    cut_against_families=nmi(family, coarse.labels),
    on_reuters={
        "clusters": len(found.names),
        "purity": pd.crosstab(found.labels, news.target).max(axis=1).sum() / len(stories),
    },
    variance_by_steps=left_over,
    on_nonsense={"score": hollow.agreement.max(), "real": score.max(), "warned": bool(caught)},
)
