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
# By the end of this lesson you can
#
# - estimate a sum that is too long to compute, and prove that the estimate is unbiased;
# - explain why flattening the importance weights adds bias, and yet assigns more documents rightly;
# - turn a table of log-probabilities into the weights that generative clustering uses.
#
# You need KL clustering from [lesson 1](01_kl_clustering.ipynb), and the idea of an expected value
# and a standard deviation. Allow two hours with the exercises. The code runs in half a minute.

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
n_repeats = 40  # how often each random estimate is repeated

# %%
import itertools

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from scipy.special import logsumexp, softmax

from infoclust import GenerativeClustering, clustering_scores, load_scores, plots, record
from infoclust.course.exercises import after_prediction, checker, expect, require

plots.use_style()
rng = np.random.default_rng(seed)

# %% [markdown]
# ## A world small enough to count
#
# In lesson 1 a document $x$ was a distribution over *words*. A **language model** offers something
# richer: $p(y \mid x)$, the probability that it writes the whole *text* $y$ after reading $x$. As
# before, we would like to send each document to the cluster $t$ with the least divergence,
#
# $$\mathrm{KL}[\,p(Y \mid x) \,\|\, p(Y \mid t)\,] =
# \sum_y p(y \mid x) \log \frac{p(y \mid x)}{p(y \mid t)}.$$
#
# But now the sum runs over every possible text, so we can only estimate it. To see what an estimate
# gets wrong we need the true answer. We therefore build a toy in which the sum can be computed.
#
# In the toy, a text is 8 letters from *abcd*. A document is a table that gives each letter a
# probability at each of the 8 positions. It is its topic's table, with a good deal of noise added.
# A cluster's table is the mean of its documents' tables.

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
# A sum that is too long can be sampled. We draw $J$ texts $y_1, \dots, y_J$, called **queries**,
# and average over those. To share the work, all documents use the same queries. The distribution
# that we draw them from is called the **proposal**, $\phi$.
#
# A text then turns up with probability $\phi(y)$, although the sum wants it with probability
# $p(y \mid x)$. To correct for that, we multiply by the ratio of the two, which is called its
# **importance weight**:
#
# $$\mathrm{KL} \approx \frac{1}{J} \sum_j
# \underbrace{\frac{p(y_j \mid x)}{\phi(y_j)}}_{\text{weight}}
# \log \frac{p(y_j \mid x)}{p(y_j \mid t)}.$$
#
# This is **importance sampling**. It is **unbiased**, which means that it is right on average. To
# see why, take the expected value of one term. Each text $y$ is drawn with probability $\phi(y)$,
# and that factor cancels the one in the weight:
#
# $$\sum_y \phi(y)\, \frac{p(y \mid x)}{\phi(y)} \log \frac{p(y \mid x)}{p(y \mid t)}
# = \sum_y p(y \mid x) \log \frac{p(y \mid x)}{p(y \mid t)} = \mathrm{KL}.$$
#
# All $J$ terms have this expected value, and so does their mean. The only condition is that
# $\phi(y) > 0$ wherever $p(y \mid x) > 0$: a text that is never drawn cannot be corrected for.
#
# A natural way to get a query is to pick a document at random and let it write one. Then $\phi(y)$
# is the mean of $p(y \mid x)$ over the documents. The code has an exponent `alpha`; read it as 1
# for now.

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


def repeated(alpha):
    return np.array([estimate(queries, alpha, x=0)[right_cluster[0]] for queries in samples])


unbiased = repeated(alpha=1)
print(f"Exact KL: {truth:.2f}")
print(f"Mean of the estimates: {unbiased.mean():.2f}. Their median: {np.median(unbiased):.2f}")


# %% jupyter={"source_hidden": true}
# This cell draws the repeated estimates, and the weights behind one of them.
def show_estimates(alpha):
    _, (left, right) = plt.subplots(1, 2, figsize=(9, 3))
    left.hist(repeated(alpha), bins=60)
    left.axvline(truth, color="black", linestyle="--", label="exact KL")
    left.set(title=f"The estimate, repeated (α = {alpha})", xlabel="nats", ylabel="repeats")
    left.legend()
    weights = (np.exp(log_p[0, samples[0]]) / phi[samples[0]]) ** alpha
    right.vlines(range(100), 0, weights, linewidth=2)
    right.set(title="The weights in one repeat", xlabel="query", ylabel="weight")


show_estimates(alpha=1)
plots.show(
    "A histogram in which most estimates lie well below the exact value, with a long tail of huge "
    "ones. Beside it are the 100 weights of one repeat: a few spikes, and the rest near zero."
)

# %% [markdown]
# The estimate is right on average, and wrong nearly every time. Most estimates are far too low,
# and a few are enormous. The weights show why. A document writes only a tiny part of all texts, so
# almost every query is irrelevant to it, and the few that happen to fit decide everything.

# %%
ratios = np.exp(log_p[:, samples[0]]) / phi[samples[0]]
top_share = np.median(ratios.max(axis=1) / ratios.sum(axis=1))
print(f"For the median document, one query of the 100 holds {top_share:.0%} of the weight.")

# %% [markdown]
# ## Flatten the weights
#
# Raise each weight to a power $\alpha$ between 0 and 1. Large weights shrink and small ones grow,
# so more queries get a say. This is **regularised importance sampling**, and we call its result
# the **distortion**:
#
# $$d(x, t) = \frac{1}{J} \sum_j \left(\frac{p(y_j \mid x)}{\phi(y_j)}\right)^{\alpha}
# \log \frac{p(y_j \mid x)}{p(y_j \mid t)}.$$
#
# That is the `alpha` in our function. Move the slider, and watch the scale of both pictures.

# %%
alphas = [0.1, 0.25, 0.5, 0.75, 1.0]
plots.slider(
    show_estimates,
    "With flattened weights, the estimates gather in a narrow heap far below the exact value, and "
    "more of the queries have a visible weight.",
    alpha=alphas,
)

# %% [markdown]
# Two things can be wrong with an estimate. Its **bias** is how far its mean lies from the truth.
# Its **standard deviation** is how much it scatters around that mean. We measure both for several
# $\alpha$ and $J$, averaged over all documents. We also note how often the cluster with the least
# estimate is not the one with the least exact KL.

# %%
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


# %% jupyter={"source_hidden": true}
# This cell draws the bias and the standard deviation.
def plot_trials(measure, label, ax):
    for n_queries, part in trials.groupby("J"):
        ax.plot(part["alpha"], part[measure], marker="o", label=f"J = {n_queries}")
    ax.set(xlabel="α", ylabel=label, xticks=alphas)
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)


fig, (left, right) = plt.subplots(1, 2, figsize=(9, 3.2))
plot_trials("bias", "bias in nats", left)
plot_trials("standard deviation", "standard deviation in nats", right)
left.axhline(0, color="gray", linewidth=0.8)
plots.show(
    "Two line charts against alpha. The bias is zero at alpha 1 and very negative below it, for "
    "any number of queries. The standard deviation is largest at alpha 1, and with few queries."
)

# %% [markdown]
# Below $\alpha = 1$ the estimate is badly biased, because $\phi$ no longer cancels. More queries do
# not help: the three curves on the left lie on top of one another. So $d$ is not a KL divergence,
# and it can even be negative. In return it scatters far less. This is known as a
# **bias-variance trade-off**.
#
# Why would anyone take that trade? Because we never use the value of $d$. We only ask *which
# cluster has the smallest*, and a bias that is the same for all clusters does not change the
# answer. So let us look at what matters: the share of documents that go to the wrong cluster.

# %%
plot_trials("wrong", "share of wrong assignments", plt.subplots()[1])
plt.ylim(0)
plots.show(
    "Wrong assignments against alpha. With 100 queries they are fewest at a small alpha. With "
    "10,000 queries they are fewest at an alpha near 1."
)
wrong = trials.pivot(index="J", columns="alpha", values="wrong")
wrong.round(3)

# %% [markdown]
# With few queries, the biased estimate makes fewer mistakes than the unbiased one. This is the
# central idea of generative clustering. The picture also shows **where it loses**. The bias is not
# quite the same for all clusters, so a very small $\alpha$ leaves mistakes that no number of
# queries removes. The best $\alpha$ therefore climbs towards 1 as $J$ grows.
#
# ## From an estimate to an algorithm
#
# With real documents, all that we have is a table of **scores**, $L_{xj} = \log p(y_j \mid x)$. It
# has a row for each document and a column for each query. Three steps turn it into weights.

# %% jupyter={"source_hidden": true}
# This cell draws the diagram.
plots.diagram(
    [
        [
            "Scores\n$L_{xj} = \\log p(y_j \\mid x)$",
            "Clip\nthe outliers of\neach column",
            "Proposal\n$\\phi_j$, a power mean\nof each column",
            "Weights\n$W_{xj}$, flattened\nby the power $\\alpha$",
        ]
    ],
    ["Scores -> Clip -> Proposal -> Weights"],
    key=["Weights"],
)
plots.show("A diagram of four steps: the scores, clipping, the proposal, and the weights.")

# %% [markdown]
# First, **clip** each column at its mean plus 5 standard deviations. A query often fits the
# document that wrote it absurdly well, and that one score would swamp the column. Second, take for
# the proposal a *power mean* of the column, which is the plain mean when $\alpha = 1/2$. We write
# $\phi_j$ for $\phi(y_j)$. Third, form the flattened weights.
#
# $$\phi_j = \left(\frac{1}{n} \sum_x p(y_j \mid x)^{2\alpha}\right)^{1 / (2\alpha)},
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
# ### Why this proposal, and why may we change it?
#
# The paper derives the power mean from the variance of the weights. Its effect is easy to see.
# Square a column of $W$ and average it over the documents:
#
# $$\frac{1}{n} \sum_x W_{xj}^2 =
# \frac{\frac{1}{n} \sum_x p(y_j \mid x)^{2\alpha}}{\phi_j^{2\alpha}} = 1.$$
#
# Every query gets weights of the same typical size, so none can drown out the others.
#
# But the queries were *drawn* from the plain mean, which we now call $\psi$, and we *divide* by
# another function, $\phi$. Is that allowed? Write out the expected value of the distortion:
#
# $$\mathbb{E}[d(x, t)] = \sum_y \frac{\psi(y)}{\phi(y)^{\alpha}}\; p(y \mid x)^{\alpha}
# \log \frac{p(y \mid x)}{p(y \mid t)}.$$
#
# The two appear only in the first factor. An unbiased estimate needs $\alpha = 1$ and a factor of
# 1, and we gave that up when we flattened the weights. What is left of the factor depends on the
# text alone, not on the document or the cluster. It sets how much each text counts, in the same
# way for every comparison. So a different $\phi$ changes the bias, but favours no cluster by
# design. Whether it does harm is a question for an experiment.

# %%
mistakes = {"the true proposal": [], "the power mean": []}
for queries in samples[:n_repeats]:
    by_true_proposal = estimate(queries, 0.25).argmin(axis=1)
    by_power_mean = (weights_of(log_p[:, queries], 0.25) @ log_c[:, queries].T).argmax(axis=1)
    mistakes["the true proposal"].append(np.mean(by_true_proposal != right_cluster))
    mistakes["the power mean"].append(np.mean(by_power_mean != right_cluster))
by_proposal = pd.DataFrame(mistakes).agg(["mean", "std"]).rename_axis(columns="wrong assignments")
by_proposal.round(3)

# %% [markdown]
# The two proposals differ by less than one draw of queries differs from the next.
#
# ## On real text
#
# The library ships a table of scores that a real language model gave to some Reuters stories.
# [Lesson 3](03_generative_clustering.ipynb) shows how such a table is made. Its queries are the
# openings of questions about the stories.

# %%
stored = load_scores("reuters8")
print(f"{stored.log_probs.shape[0]} stories on {len(stored.target_names)} topics")
print(f"{stored.log_probs.shape[1]} queries, such as: {' | '.join(stored.queries[:5])}")

# %% [markdown]
# There is no exact KL now, so we watch two other things as $\alpha$ moves. One is the NMI with the
# true topics. The other is the **effective sample size** of a document's weights,
#
# $$\frac{(\sum_j W_{xj})^2}{\sum_j W_{xj}^2}.$$
#
# It is $J$ if all the weights are equal, and 1 if one query holds them all. One draw of queries
# could mislead us, so we repeat everything on ten random subsets of 100 queries. The other settings
# are the paper's.

# %%
paper = {"solver": "batch", "weighting": "mass", "focus": False, "random_state": seed}
rows = []
for _ in range(10):
    subset = rng.permutation(stored.log_probs, axis=1)[:, :100]
    for alpha in alphas:
        model = GenerativeClustering(4, alpha=alpha, scorer="precomputed", **paper).fit(subset)
        w = model.embedding_
        size = np.median(w.sum(axis=1) ** 2 / (w**2).sum(axis=1))
        nmi = clustering_scores(stored.target, model.labels_)["NMI"]
        rows.append({"alpha": alpha, "effective sample size": size, "NMI": nmi})
runs = pd.DataFrame(rows)

# %% jupyter={"source_hidden": true}
# This cell draws the means over the subsets, with their standard deviations.
fig, axes = plt.subplots(1, 2, figsize=(9, 3))
for ax, measure in zip(axes, ["effective sample size", "NMI"], strict=True):
    sns.lineplot(runs, x="alpha", y=measure, errorbar="sd", err_style="bars", marker="o", ax=ax)
    ax.set(xlabel="α", xticks=alphas, ylim=0)
fig.suptitle("Mean and standard deviation over ten subsets of the queries", size=11)
plots.show(
    "Two line charts against alpha. The effective sample size falls steeply as alpha rises. The "
    "NMI is level for small alpha, and lower at alpha 1."
)

# %% [markdown]
# As in the toy, the unbiased weights waste most of the queries, and give the worst clusters. Up to
# $\alpha = 0.5$, the differences are no larger than the error bars. The paper uses long
# queries, whose probabilities differ wildly, and takes $\alpha = 0.25$. The library's default
# queries are shorter, and its default is $\alpha = 0.5$.
#
# ## Recap
#
# - A sum over all texts can be estimated from a few shared queries, each with an importance weight.
# - That estimate is unbiased, but its weights are so uneven that it is mostly noise.
# - The power $\alpha$ trades the noise for bias, and choosing a cluster forgives much of the bias.
# - The result, the distortion, ranks the clusters. It is not a KL divergence.
#
# ## Exercises
#
# Run the lesson first. Where an exercise has a check, run the collapsed cell that defines it, and
# then the cell with your answer.

# %% [markdown] tags=["exercise"]
# ### Exercise 1 (code): self-normalised importance sampling
#
# A common cure for wild weights is to divide by the *sum of the weights* instead of by $J$. The
# estimate is then a weighted mean of the log-ratios. Write it for one document and one cluster,
# with $\alpha = 1$. Why does it not matter if $\phi$ is known only up to a constant factor?


# %% jupyter={"source_hidden": true} tags=["check"]
# This cell defines the check for exercise 1.
@checker
def check_self_normalised(function):
    p, c, proposal = np.array([0.4, 0.1]), np.array([0.1, 0.2]), np.array([0.1, 0.1])
    mistakes = [
        (2.426, "You divided by the number of queries."),
        (4.852, "You have not divided by anything."),
        (0.3466, "The weights have no effect."),
        (-0.9704, "The ratio in the logarithm is upside down."),
    ]
    expect(function(p, c, proposal), 0.9704, "two queries", mistakes=mistakes)
    hint = "The weight of a query depends on the proposal."
    expect(function(p, c, np.array([0.4, 0.1])), 0.3466, "a proposal equal to p", hint)


# %% tags=["exercise"]
def self_normalised(p, c, proposal):
    """The arguments hold p(y_j|x), p(y_j|t) and phi(y_j), with one entry per query."""
    raise NotImplementedError


check_self_normalised(self_normalised)

# %% [markdown] tags=["exercise"]
# ### Exercise 2 (code): work in logarithms
#
# A long text can have a log-probability of $-2000$. Its probability then rounds to zero, and our
# `weights_of` divides zero by zero. Write a version, without the clipping, that never leaves
# logarithms until its last step. `logsumexp(a, axis=0)` computes $\log \sum e^a$ safely.


# %% jupyter={"source_hidden": true} tags=["check"]
# This cell defines the check for exercise 2.
@checker
def check_safe_weights(function):
    scores = np.array([[-1.0, -4.0, -2.0], [-3.0, -2.0, -2.0]])
    wanted = np.array([[1.2092, 0.7334, 1], [0.7334, 1.2092, 1]])
    mistakes = [(wanted / 2**0.5, "The proposal is a mean over the documents, not a sum.")]
    hint = "Each column's squares should have a mean of 1."
    expect(function(scores, 0.25), wanted, "two documents", hint, mistakes=mistakes)
    with np.errstate(all="ignore"):
        result = function(scores - 5000, 0.25)
    require(np.isfinite(result).all(), "It fails on very low scores: exponentiate only at the end.")
    expect(result, wanted, "the same scores minus 5000")


# %% tags=["exercise"]
def safe_weights(scores, alpha):
    """Return W for a table of log-probabilities of shape (documents, queries)."""
    raise NotImplementedError


check_safe_weights(safe_weights)

# %% [markdown] tags=["exercise"]
# ### Exercise 3 (derivation): why long texts make wild weights
#
# Let $w = p(y) / \phi(y)$, with $y$ drawn from $\phi$. Show that $w$ has the mean 1 and the
# variance $\sum_y p(y)^2 / \phi(y) - 1$. Now suppose that a text has $m$ independent letters, and
# that the weight of one letter has the variance $v$. What is the variance of the text's weight?

# %% [markdown] tags=["exercise"]
# ### Exercise 4 (prediction): flatten all the way
#
# At $\alpha = 0$ every weight is 1. Where will the toy's documents go?


# %% tags=["exercise"]
def sizes_at_zero():
    """Return how many documents each cluster gets."""
    return np.bincount(estimate(draw_queries(300), alpha=0).argmin(axis=1), minlength=3)


prediction = None  # "mostly the right cluster", "at random" or "all to one cluster"
options = ["mostly the right cluster", "at random", "all to one cluster"]
after_prediction(prediction, options, sizes_at_zero)

# %% [markdown] tags=["exercise"]
# ### Exercise 5 (experiment): queries of its own
#
# If document 0 could draw its own queries from $p(y \mid x)$, every weight would be 1. Measure how
# much that estimate scatters with 100 queries, and compare it with `unbiased.std()`. Why does the
# method not work this way?

# %% tags=["exercise"]
own = rng.choice(len(texts), (n_repeats, 100), p=np.exp(log_p[0]))  # one row per repeat
# Average log_p[0] - log_c[right_cluster[0]] over each row's queries.

# %% [markdown]
# ## Test yourself
#
# **1.** An estimate is unbiased. Does that mean that it is usually close to the truth?
#
# <details><summary>Answer</summary>
#
# No. It only means that the mean over many repeats is the truth. Here that mean comes from many
# estimates that are too low and a few that are far too high.
#
# </details>
#
# **2.** With $\alpha = 0.25$, does the distortion approach the KL divergence as $J$ grows?
#
# <details><summary>Answer</summary>
#
# No. More queries remove the scatter, but not the bias. The distortion approaches its own expected
# value, which is another number.
#
# </details>
#
# **3.** You can afford a hundred times as many queries. Should you raise $\alpha$ or lower it?
#
# <details><summary>Answer</summary>
#
# Raise it. With more queries the scatter is small anyway, so there is less reason to accept bias.
#
# </details>
#
# ## References
#
# - Du and Tanaka-Ishii (2025),
#   [*Information-theoretic generative clustering of documents*](https://arxiv.org/abs/2412.13534).
#   The distortion, the clipping and the proposal.
# - Korba and Portier (2022),
#   [*Adaptive importance sampling meets mirror descent: a bias-variance tradeoff*](https://proceedings.mlr.press/v151/korba22a.html).
#   Raising importance weights to a power.

# %% jupyter={"source_hidden": true} tags=["record"]
# This cell records the results behind the lesson's claims, for `infoclust run` and the tests.
record(
    exact_kl=truth,
    estimates={"mean": unbiased.mean(), "median": np.median(unbiased)},
    top_query_share=top_share,
    bias=trials.pivot(index="J", columns="alpha", values="bias"),
    deviation=trials.pivot(index="J", columns="alpha", values="standard deviation"),
    wrong=wrong,
    by_proposal=by_proposal,
    real=runs.groupby("alpha").mean().assign(deviation=runs.groupby("alpha")["NMI"].std()),
)

# %% [markdown] jp-MarkdownHeadingCollapsed=true tags=["solution"]
# ## Solutions

# %% [markdown] tags=["solution"]
# ### Solution 1
#
# A constant factor in $\phi$ scales all the weights alike, and cancels when we divide by their sum.


# %% tags=["solution"]
def self_normalised(p, c, proposal):
    weights = p / proposal
    return weights @ np.log(p / c) / weights.sum()


check_self_normalised(self_normalised)

# %% [markdown] tags=["solution"]
# ### Solution 2


# %% tags=["solution"]
def safe_weights(scores, alpha):
    log_mean = logsumexp(2 * alpha * scores, axis=0) - np.log(len(scores))
    log_proposal = log_mean / (2 * alpha)
    return np.exp(alpha * (scores - log_proposal))


check_safe_weights(safe_weights)

# %% [markdown] tags=["solution"]
# ### Solution 3
#
# The mean of $w$ is $\sum_y \phi(y)\, p(y) / \phi(y) = 1$. The mean of $w^2$ is
# $\sum_y p(y)^2 / \phi(y)$, and the variance is that minus 1.
#
# For one letter the mean of $w^2$ is therefore $1 + v$. A text's weight is the product of its
# letters' weights, and the mean of a product of independent factors is the product of their means.
# So the text's weight has the variance
#
# $$(1 + v)^m - 1,$$
#
# which grows exponentially with the length of the text.
#
# ### Solution 4
#
# All go to one cluster. The document enters the choice of a cluster only through its weights, and
# those are now the same for every document.

# %% tags=["solution"]
sizes = sizes_at_zero()
record(sizes_at_zero=sizes)
sizes

# %% [markdown] tags=["solution"]
# ### Solution 5
#
# It scatters far less. But a centre is a mean over documents, so every document would have to score
# every other document's queries as well. The work would grow with the square of the corpus.

# %% tags=["solution"]
private = (log_p[0, own] - log_c[right_cluster[0], own]).mean(axis=1)
scatter = {"own queries": private.std(), "shared queries": unbiased.std()}
record(scatter=scatter)
pd.Series(scatter, name="standard deviation").round(2)

# %% [markdown]
# ## Next
#
# [Lesson 3, generative clustering](03_generative_clustering.ipynb), gets the scores from a real
# language model, and finds the centres.
