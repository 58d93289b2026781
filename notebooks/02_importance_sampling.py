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
# # 2. Importance sampling
#
# **How do you estimate a KL divergence over infinitely many texts, and why is a biased estimate
# better?**
#
# You need the KL divergence from [lesson 1](01_kl_clustering.ipynb), and the idea of a mean and a
# standard deviation. The notebook runs in a minute or two.

# %% tags=["parameters"]
seed = 0
n_repeats = 40  # how often each random estimate is repeated
n_stories = 500  # real stories, for the last part

# %%
import itertools

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.special import softmax

from infoclust import (
    GenerativeClustering,
    QueryScorer,
    clustering_scores,
    load_dataset,
    plots,
    record,
)
from infoclust.generative.prompts import DEFAULT_PROMPTS

plots.use_style()
rng = np.random.default_rng(seed)

# %% [markdown]
# ## A world small enough to count
#
# In lesson 1 a document $x$ was a distribution over *words*. A language model offers something
# richer: $p(y \mid x)$, the probability that it writes the whole *text* $y$ after reading $x$. We
# would like to send each document to the cluster $t$ with the least
#
# $$\mathrm{KL}[\,p(Y \mid x) \,\|\, p(Y \mid t)\,] =
# \sum_y p(y \mid x) \log \frac{p(y \mid x)}{p(y \mid t)},$$
#
# but now the sum runs over every possible text. To see what an estimate gets wrong we need the
# true answer, so we build a toy in which the sum can be done. A text is 8 letters from *abcd*. A
# document is a table that gives each letter a probability at each position: its topic's table,
# with a good deal of noise of its own. A cluster's table is the mean of its documents' tables.

# %%
texts = np.array(list(itertools.product(range(4), repeat=8)))
topic = np.arange(300) % 3
tables = softmax(rng.normal(size=(3, 8, 4))[topic] + 2.5 * rng.normal(size=(300, 8, 4)), axis=2)
cluster_tables = np.array([tables[topic == t].mean(axis=0) for t in range(3)])


def log_probabilities(table):
    return np.log(table)[np.arange(8), texts].sum(axis=1)


log_p = np.array([log_probabilities(table) for table in tables])  # log p(y|x)
log_c = np.array([log_probabilities(table) for table in cluster_tables])  # log p(y|t)
exact = np.array([(row - log_c) @ np.exp(row) for row in log_p])  # KL, for each x and t
right_cluster = exact.argmin(axis=1)
print(f"{len(log_p)} documents, {len(log_c)} clusters, {len(texts)} possible texts")

# %% [markdown]
# ## The obvious estimate
#
# A sum that is too long can be sampled: pick $J$ texts $y_1, \dots, y_J$, called **queries**,
# and average over those. To share the work, all documents use the same queries, drawn from one
# **proposal** distribution $\phi$. A text then turns up with chance $\phi(y)$, where the sum wants
# $p(y \mid x)$, so we weight it by the ratio of the two:
#
# $$\mathrm{KL} \approx \frac{1}{J} \sum_j
# \underbrace{\frac{p(y_j \mid x)}{\phi(y_j)}}_{\text{weight}}
# \log \frac{p(y_j \mid x)}{p(y_j \mid t)}.$$
#
# This is **importance sampling**, and it is *unbiased*: right on average. A natural way to get a
# query is to pick a document at random and let it write one, so $\phi(y)$ is the mean of
# $p(y \mid x)$ over the documents. The code has an exponent `alpha`; read it as 1 for now.

# %%
phi = sum(np.exp(row) for row in log_p) / len(log_p)


def draw_queries(n_queries):
    return rng.choice(len(texts), n_queries, p=phi)


def estimate(queries, alpha=1, x=slice(None)):
    """Estimate the KL from the documents x (by default, all) to each cluster."""
    scores = log_p[x][..., queries]
    weights = (np.exp(scores) / phi[queries]) ** alpha
    own = (weights * scores).mean(axis=-1, keepdims=True)
    return own - weights @ log_c[:, queries].T / len(queries)


# %% [markdown]
# Take one document and its right cluster, and repeat the estimate many times with 100 queries.

# %%
samples = [draw_queries(100) for _ in range(25 * n_repeats)]
truth = exact[0, right_cluster[0]]
unbiased = np.array([estimate(queries, x=0)[right_cluster[0]] for queries in samples])

ratios = np.exp(log_p[:, samples[0]]) / phi[samples[0]]
top_share = np.median(ratios.max(axis=1) / ratios.sum(axis=1))

fig, (left, right) = plt.subplots(1, 2, figsize=(9, 3))
left.hist(unbiased, bins=60)
left.axvline(truth, color="black", linestyle="--", label="exact KL")
left.set(title="The estimate, repeated", xlabel="estimated KL in nats", ylabel="repeats")
left.legend()
right.vlines(range(100), 0, ratios[0], linewidth=2)
right.set(title="The weights in one repeat", xlabel="query", ylabel="weight")
plt.show()
print(
    f"Exact KL {truth:.2f}; mean estimate {unbiased.mean():.2f}; median {np.median(unbiased):.2f}"
)
print(f"For the median document, one query holds {top_share:.0%} of the weight.")

# %% [markdown]
# Right on average, and wrong nearly every time. Most estimates are far too low, and a few are
# enormous. The weights show why. A document writes only a tiny part of all texts, so almost every
# query is irrelevant to it, and the few that happen to fit decide everything. We paid for a hundred
# queries and use a handful.
#
# ## Flatten the weights
#
# Raise each weight to a power $\alpha$ between 0 and 1. Large weights shrink, small ones grow, and
# more queries get a say:
#
# $$d(x, t) = \frac{1}{J} \sum_j \left(\frac{p(y_j \mid x)}{\phi(y_j)}\right)^{\alpha}
# \log \frac{p(y_j \mid x)}{p(y_j \mid t)}.$$
#
# That is the `alpha` in our function. Two things can be wrong with an estimate: its **bias** is how
# far its mean lies from the truth, and its **standard deviation** is how much it scatters around
# that mean. Here are both, averaged over all documents.

# %%
alphas = [0.1, 0.25, 0.5, 0.75, 1.0]
rows = []
for n_queries in (100, 1000, 10000):
    draws = [draw_queries(n_queries) for _ in range(n_repeats)]
    for alpha in alphas:
        estimates = np.array([estimate(queries, alpha) for queries in draws])
        errors = (estimates - exact)[:, np.arange(len(exact)), right_cluster]
        rows.append(
            {
                "J": n_queries,
                "alpha": alpha,
                "bias": errors.mean(),
                "standard deviation": errors.std(axis=0).mean(),
                "wrong": (estimates.argmin(axis=2) != right_cluster).mean(),
            }
        )
trials = pd.DataFrame(rows)


def plot_trials(measure, label, ax):
    for n_queries, part in trials.groupby("J"):
        ax.plot(part["alpha"], part[measure], marker="o", label=f"J = {n_queries}")
    ax.set(xlabel="α", ylabel=label, xticks=alphas)
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)


fig, (left, right) = plt.subplots(1, 2, figsize=(9, 3.2))
plot_trials("bias", "bias in nats", left)
plot_trials("standard deviation", "standard deviation in nats", right)
left.axhline(0, color="gray", linewidth=0.8)
plt.show()

# %% [markdown]
# Below $\alpha = 1$ the estimate is badly biased, and more queries do not help: the three curves
# on the left lie on top of one another. So $d$ is no longer a KL divergence; it can even be
# negative. In return, it scatters far less than at $\alpha = 1$ once $\alpha$ is a half or lower.
#
# Why would anyone take that trade? Because we never use the value. We only ask *which cluster has
# the smallest*, and a bias that hits all clusters alike cancels out. So count what matters: the
# share of documents that go to another cluster than the exact KL would choose.

# %%
plot_trials("wrong", "share of wrong assignments", plt.subplots()[1])
plt.ylim(0)
plt.show()
wrong = trials.pivot(index="J", columns="alpha", values="wrong")
wrong.round(3)

# %% [markdown]
# With few queries, the biased estimate makes fewer mistakes than the unbiased one. This is the
# central idea of generative clustering. The picture also shows **where it loses**. The bias does
# not cancel entirely, so a very small $\alpha$ leaves mistakes that no number of queries removes,
# and the best $\alpha$ climbs towards 1 as $J$ grows.
#
# Here is the same effect document by document. Each point compares the true gap between two
# clusters with the estimated gap. A point in a shaded quarter has the wrong sign. At $\alpha = 1$
# most documents meet no query that fits them, and lie along zero.


# %%
def show_gaps(n_queries, alpha):
    queries = np.random.default_rng(seed).choice(len(texts), n_queries, p=phi)
    _, axes = plt.subplots(1, 2, figsize=(9, 3.4))
    for ax, power in zip(axes, (1, alpha), strict=True):
        true_gap, gap = (d[:, 0] - d[:, 1] for d in (exact, estimate(queries, power)))
        x, y = 1.05 * np.abs(true_gap).max(), 1.05 * np.abs(gap).max()
        ax.fill([0, x, x, -x, -x, 0], [-y, -y, 0, 0, y, y], color="0.9")
        ax.scatter(true_gap, gap, s=10, color=plots.COLORS[0])
        ax.set(xlim=(-x, x), ylim=(-y, y), xlabel="exact KL to cluster 0 minus KL to cluster 1")
        flipped = np.mean(gap * true_gap < 0)
        ax.set(ylabel="estimated gap", title=f"J = {n_queries}, α = {power}: {flipped:.0%} wrong")


show_gaps(100, 0.25)

# %%
plots.slider(show_gaps, n_queries=[10, 30, 100, 300, 3000], alpha=alphas)

# %% [markdown]
# ## From an estimate to an algorithm
#
# With real documents we have only the table $L_{xj} = \log p(y_j \mid x)$. Three steps turn it
# into weights. First, **clip** each query's column at its mean plus 5 standard deviations, since a
# query often fits the document that wrote it absurdly well. Second, choose the $\phi$ under which
# the flattened weights vary least. The paper shows it to be the mean below, which is the plain mean
# at $\alpha = 1/2$; we write $\phi_j$ for $\phi(y_j)$. Third, take the weights:
#
# $$\phi_j = \Big(\operatorname*{mean}_x\; p(y_j \mid x)^{2\alpha}\Big)^{1 / (2\alpha)},
# \qquad W_{xj} = \left(\frac{p(y_j \mid x)}{\phi_j}\right)^{\alpha}.$$


# %%
def weights_of(scores, alpha):
    p = np.exp(np.minimum(scores, scores.mean(axis=0) + 5 * scores.std(axis=0)))
    proposal = (p ** (2 * alpha)).mean(axis=0) ** (1 / (2 * alpha))
    return (p / proposal) ** alpha


toy_scores = log_p[:, draw_queries(300)]
library = GenerativeClustering(3, alpha=0.25, scorer="precomputed", random_state=seed)
assert np.allclose(weights_of(toy_scores, 0.25), library.fit(toy_scores).embedding_)

# %% [markdown]
# This $\phi$ is not the one that the queries were drawn from, which is one more bias that we
# accept. The library works in logarithms, so that tiny probabilities do not round to zero.
#
# ## On real text
#
# Let a real language model write and score the queries for some Reuters stories on five topics.
# [Lesson 3](03_generative_clustering.ipynb) explains that step. There is no exact KL now, so we
# watch two other things as $\alpha$ moves. One is the agreement with the true topics. The other is
# the **effective number of queries** of a document, $(\sum_j W_{xj})^2 / \sum_j W_{xj}^2$, which is
# $J$ if all its weights are equal and 1 if one holds them all.

# %%
topics = ["acq", "crude", "earn", "money-fx", "trade"]
news = load_dataset(
    "reuters8", classes=topics, n_samples=n_stories, balanced=True, random_state=seed
)
scorer = QueryScorer(prompt=DEFAULT_PROMPTS, n_queries=600, random_state=seed)
scores = scorer.fit_transform(news.data)

real = {}
for alpha in alphas:
    model = GenerativeClustering(5, alpha=alpha, scorer="precomputed", random_state=seed)
    w = model.fit(scores).embedding_
    real[alpha] = {
        "effective queries": np.median(w.sum(axis=1) ** 2 / (w**2).sum(axis=1)),
        "NMI": clustering_scores(news.target, model.labels_)["NMI"],
    }
real = pd.DataFrame(real).T.rename_axis("alpha")
real.round(2)

# %% [markdown]
# As in the toy, the unbiased weights throw most of the queries away, and the clusters are best
# with some flattening. How much is best depends on the queries. The paper's are long, so their
# probabilities differ wildly, and it takes $\alpha = 0.25$. The library's are a few words at most,
# and its default is $\alpha = 0.5$.
#
# ## Recap
#
# - A sum over all texts can be estimated from a few shared queries, each with an importance weight.
# - Those weights are so uneven that the unbiased estimate is mostly noise.
# - The power $\alpha$ trades that noise for bias, and choosing a cluster forgives much of the bias.
# - The result ranks clusters. It is not a KL divergence.
#
# ## Exercises
#
# Each solution is in the collapsed cell below its question.
#
# **1.** What happens at $\alpha = 0$? Predict which cluster each document goes to, then check.

# %% jupyter={"outputs_hidden": true, "source_hidden": true} tags=["solution"]
# Every weight is 1, so the part of d that depends on the cluster is the same for all documents.
chosen = estimate(draw_queries(300), alpha=0).argmin(axis=1)
assert len(set(chosen)) == 1
print(f"All {len(chosen)} documents go to cluster {chosen[0]}.")

# %% [markdown]
# **2.** If the document could have queries of its own, drawn from $p(y \mid x)$, every weight would
# be 1. How much does that estimate scatter, with 100 queries? Why do we not do it?

# %% jupyter={"outputs_hidden": true, "source_hidden": true} tags=["solution"]
own = rng.choice(len(texts), (n_repeats, 100), p=np.exp(log_p[0]))
private = (log_p[0, own] - log_c[right_cluster[0], own]).mean(axis=1)
scatter = {"own queries": private.std(), "shared queries": unbiased.std()}
# Far less. But a centre is a mean over documents, so every document would have to score every
# other's queries as well: the work would grow with the square of the corpus.
pd.Series(scatter, name="standard deviation").round(2)

# %% [markdown]
# ## Papers
#
# - Du and Tanaka-Ishii (2025), *Information-theoretic generative clustering of documents*: the
#   estimate $d$, the clipping and the proposal.
# - Korba and Portier (2022), *Adaptive importance sampling meets mirror descent: a bias-variance
#   tradeoff*: raising importance weights to a power.
#
# The last cell records the results behind this lesson's claims, for `infoclust run` and the tests.

# %%
record(
    exact_kl=truth,
    median_estimate=np.median(unbiased),
    top_query_share=top_share,
    bias=trials.pivot(index="J", columns="alpha", values="bias"),
    deviation=trials.pivot(index="J", columns="alpha", values="standard deviation"),
    wrong=wrong,
    real=real,
    scatter=scatter,
)
