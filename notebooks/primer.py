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
# # Primer: measuring information
#
# **What are entropy, the KL divergence and mutual information?**
#
# By the end of this primer you can
#
# - compute all three, and say in words what each one measures;
# - prove with Jensen's inequality that a KL divergence is never negative;
# - read the score called NMI, with which the course compares clusters and true classes.
#
# You need to know logarithms, probabilities and conditional probabilities. Allow an hour with the
# exercises. The code runs in a few seconds. Keep the [notation](notation.md) and the
# [glossary](glossary.md) at hand.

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

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.special import entr, rel_entr
from sklearn.metrics import mutual_info_score

from infoclust import clustering_scores, plots, record
from infoclust.course.exercises import after_prediction, checker, expect, require

plots.use_style()
rng = np.random.default_rng(seed)

# %% [markdown]
# ## Surprise and entropy
#
# Pick a word at random from a newspaper. You learn little when it turns out to be *the*, and much
# when it is *volcano*. So we measure the **surprise** of an outcome $y$ by how improbable it was:
# $-\log p(y)$. A certain outcome has no surprise. The logarithm makes the surprises of independent
# outcomes add up, since their probabilities multiply.
#
# The **entropy** of a distribution $p$ is its mean surprise. It measures how uncertain we are
# before we see the outcome:
#
# $$H[p] = -\sum_y p(y) \log p(y).$$
#
# An outcome that never happens adds nothing, so we take $0 \log 0$ to be 0. This course uses the
# natural logarithm, whose unit is the **nat**. With base 2 the unit is the bit, which is
# $\log 2$ nats, or about 0.69.


# %%
def entropy(p):
    return entr(p).sum(axis=-1)  # entr is -p log p, and 0 where p is 0


examples = {
    "certain": [1, 0, 0, 0],
    "skewed": [0.7, 0.1, 0.1, 0.1],
    "uniform": [0.25, 0.25, 0.25, 0.25],
}
fig, axes = plt.subplots(1, 3, figsize=(9, 2.3), sharey=True)
for ax, (name, p) in zip(axes, examples.items(), strict=True):
    ax.bar(["oil", "bank", "wheat", "gold"], p)
    ax.set(title=f"{name}: entropy {entropy(p):.2f} nats")
axes[0].set(ylabel="probability")
plots.show(
    "Three bar charts of distributions over four words. The certain one has zero entropy, the "
    "skewed one more, and the uniform one the most."
)

# %% [markdown]
# The entropy is zero when one outcome is certain. It is largest when all $V$ outcomes are equally
# likely, and is then $\log V$.
#
# ## The KL divergence
#
# Suppose that words come from $p$, but you *believe* that they come from $q$. Your surprise at a
# word is then $-\log q(y)$. Its mean is called the **cross-entropy**. The **Kullback-Leibler (KL)
# divergence** is the extra surprise that your wrong belief costs you:
#
# $$\mathrm{KL}[\,p \,\|\, q\,] = \underbrace{-\sum_y p(y) \log q(y)}_{\text{cross-entropy}}
# - H[p] = \sum_y p(y) \log \frac{p(y)}{q(y)}.$$


# %%
def kl(p, q):
    return rel_entr(p, q).sum(axis=-1)  # rel_entr is p log(p / q), and 0 where p is 0


truth, belief = np.array(examples["skewed"]), np.array(examples["uniform"])
words = rng.choice(4, size=100_000, p=truth)
extra_surprise = np.mean(-np.log(belief[words]) + np.log(truth[words]))
print(f"Extra surprise per word, measured: {extra_surprise:.3f}")
print(f"KL divergence, by the formula:     {kl(truth, belief):.3f}")

# %% [markdown]
# It is tempting to call this the distance between $p$ and $q$, but it is not symmetric. To see
# that, compare a fair coin with a bent one, in both orders.

# %%
heads = np.linspace(0.002, 0.998, 499)
bent, fair = np.column_stack([heads, 1 - heads]), np.array([0.5, 0.5])

fig, ax = plt.subplots(figsize=(6.5, 3))
ax.plot(heads, kl(bent, fair), label="KL[bent ‖ fair]: you believe that it is fair")
ax.plot(heads, kl(fair, bent), label="KL[fair ‖ bent]: you believe that it is bent")
ax.set(xlabel="the bent coin's probability of heads", ylabel="nats")
ax.legend()
plots.show(
    "Two U-shaped curves, both zero for a fair coin. The divergence from the bent coin to the fair "
    "one stays below 0.7. The reverse one shoots up at both ends."
)

# %% [markdown]
# Both curves are zero when the coins are the same. Believing in a fair coin never costs more than
# $\log 2$. But believing that a side almost never comes up is very costly when it does. If
# $q(y) = 0$ for an outcome that $p$ allows, the divergence is **infinite**. That fact will shape
# the algorithms of lessons 1 and 4.
#
# ## Jensen's inequality
#
# A function $f$ is **convex** if it curves upwards, like $u^2$ or $-\log u$. The straight line
# between two points of its graph then never falls below the graph. **Jensen's inequality** says
# the same of any number of points, with weights $w_i$ that sum to 1:
#
# $$\sum_i w_i\, f(u_i) \;\ge\; f\Big(\sum_i w_i\, u_i\Big).$$
#
# In words, the mean of the function is at least the function of the mean.

# %% jupyter={"source_hidden": true}
# This cell draws Jensen's inequality.
ends, grid = np.array([0.2, 3.0]), np.linspace(0.15, 3.4, 200)
fig, ax = plt.subplots(figsize=(6.5, 3))
ax.plot(grid, -np.log(grid), label="the convex function f(u) = -log u")
ax.plot(ends, -np.log(ends), marker="o", label="the line between two points")
ax.plot(ends.mean(), -np.log(ends).mean(), "s", label="the mean of the function")
ax.plot(ends.mean(), -np.log(ends.mean()), "D", label="the function of the mean")
ax.set(xlabel="u", ylabel="f(u)")
ax.legend()
plots.show(
    "The curve of minus log u, and a straight line between two of its points. Halfway between "
    "them, the line lies above the curve."
)

# %% [markdown]
# This is the one tool that we need for the most important fact about the KL divergence. Take
# $f = -\log$, the weights $p(y)$, and the points $q(y) / p(y)$, for all $y$ with $p(y) > 0$:
#
# $$\mathrm{KL}[\,p \,\|\, q\,] = \sum_y p(y) \Big(-\log \frac{q(y)}{p(y)}\Big)
# \;\ge\; -\log \sum_y p(y)\, \frac{q(y)}{p(y)} \;\ge\; -\log 1 = 0.$$
#
# The last step holds because the $q(y)$ add up to at most 1. So **a KL divergence is never
# negative**. It is zero only if all the ratios are 1, which means that $p = q$. Here is the
# smallest divergence among ten thousand random pairs of distributions.

# %%
first, second = rng.dirichlet(np.ones(4), size=(2, 10_000))
smallest = kl(first, second).min()
print(f"{smallest:.5f}")

# %% [markdown]
# ## Mutual information
#
# Now take two random variables: the topic $T$ of a story, and a word $Y$ from it. Their **joint
# distribution** $p(t, y)$ is a table. Its row sums are $p(t)$, and its column sums are $p(y)$.

# %%
joint = np.array([[0.25, 0.20, 0.05], [0.25, 0.01, 0.24]])
pd.DataFrame(joint, index=["energy", "finance"], columns=["said", "oil", "bank"])

# %% [markdown]
# How much does the topic tell you about the word? Without the topic, you believe in $p(Y)$. With
# it, you believe in $p(Y \mid t)$, which is row $t$ divided by its sum. (A capital $Y$ stands for
# the whole distribution.) The **mutual information** is the mean divergence between the two:
#
# $$I(T;Y) = \sum_t p(t)\, \mathrm{KL}[\,p(Y \mid t) \,\|\, p(Y)\,].$$
#
# Writing out the divergence gives two more forms. One says how much the topic lowers your
# uncertainty about the word. The other says how far the table is from that of *independent*
# variables, which would be $p(t)\, p(y)$:
#
# $$I(T;Y) = H[p(Y)] - \sum_t p(t)\, H[p(Y \mid t)]
# = \sum_{t, y} p(t, y) \log \frac{p(t, y)}{p(t)\, p(y)}.$$

# %%
p_t, p_y = joint.sum(axis=1), joint.sum(axis=0)
given_t = joint / p_t[:, None]
forms = {
    "mean divergence": p_t @ kl(given_t, p_y),
    "drop in entropy": entropy(p_y) - p_t @ entropy(given_t),
    "divergence from independence": kl(joint.ravel(), np.outer(p_t, p_y).ravel()),
}
pd.Series(forms, name="I(T;Y) in nats").round(4)

# %% [markdown]
# The last form treats $T$ and $Y$ alike, so the word tells you as much about the topic as the
# topic does about the word. It is a KL divergence, so it is never negative, and is zero only for
# independent variables. And it cannot exceed the entropy of either variable: you cannot remove
# more uncertainty than there was.
#
# ## Scoring a clustering
#
# A clustering and a set of true classes are two variables over the same documents. Their mutual
# information says how much a document's cluster $T$ tells you about its class $C$. To get a score
# between 0 and 1, divide by the mean of their entropies. The result is the **normalised mutual
# information**:
#
# $$\mathrm{NMI} = \frac{I(T;C)}{(H[p(T)] + H[p(C)]) / 2}.$$


# %%
def nmi(classes, clusters):
    entropies = [entropy(np.bincount(labels) / len(labels)) for labels in (classes, clusters)]
    return mutual_info_score(classes, clusters) / np.mean(entropies)


classes = np.arange(600) % 3
guesses = rng.integers(3, size=600)
clusterings = {
    "the classes, renumbered": (classes + 1) % 3,
    "each class cut in two": 2 * classes + (np.arange(600) < 300),
    "a fifth of the labels guessed": np.where(rng.random(600) < 0.2, guesses, classes),
    "all labels guessed": guesses,
}
scores = {name: nmi(classes, clusters) for name, clusters in clusterings.items()}
for name, clusters in clusterings.items():
    assert np.isclose(scores[name], clustering_scores(classes, clusters)["NMI"])
plots.plot_scores(scores, "NMI with the true classes")
plots.show(
    "A bar chart of NMI. Renumbered classes score 1, halved classes and partly guessed labels "
    "score less, and pure guesses score about 0."
)

# %% [markdown]
# The numbers given to the clusters do not matter, which is what a clustering needs. NMI is also
# strict: a fairly small share of mistakes lowers it a good deal.
#
# ## Recap
#
# - Entropy is mean surprise: how uncertain an outcome is.
# - The KL divergence is the extra surprise from believing $q$ when the truth is $p$. It is not
#   symmetric, can be infinite, and by Jensen's inequality is never negative.
# - Mutual information is how much one variable tells you about another. It is a mean of KL
#   divergences, and NMI scales it to lie between 0 and 1.
#
# ## Exercises
#
# Run the primer first. Where an exercise has a check, run the collapsed cell that defines it, and
# then the cell with your answer.

# %% [markdown] tags=["exercise"]
# ### Exercise 1 (code): mutual information from counts
#
# Write `table_information`, which takes a table of *counts* and returns the mutual information
# between its rows and its columns, in nats. Some counts may be zero. Do not use scikit-learn.


# %% jupyter={"source_hidden": true} tags=["check"]
# This cell defines the check for exercise 1.
@checker
def check_table_information(function):
    mistakes = [(0.1887, "That is in bits: use the natural logarithm.")]
    hint = "Turn the counts into a joint distribution, which sums to 1."
    expect(function(np.array([[3, 1], [1, 3]])), 0.1308, "a 2 x 2 table", hint, mistakes=mistakes)
    hint = "Its rows are multiples of each other. Are your row and column sums the right way round?"
    expect(function(np.array([[1, 2, 3], [2, 4, 6]])), 0, "a table of independent variables", hint)
    expect(function(np.array([[6, 0, 0], [0, 1, 1]])), 0.5623, "a table with zeros")


# %% tags=["exercise"]
def table_information(counts):
    """Return the mutual information between the rows and the columns of a 2-D array."""
    raise NotImplementedError


check_table_information(table_information)

# %% [markdown] tags=["exercise"]
# ### Exercise 2 (code): a divergence that is always finite
#
# The **Jensen-Shannon divergence** of $p$ and $q$ is the mean of their KL divergences to their
# midpoint, $(p + q) / 2$. Write it. Why can it never be infinite?


# %% jupyter={"source_hidden": true} tags=["check"]
# This cell defines the check for exercise 2.
@checker
def check_jensen_shannon(function):
    p, q = np.array([0.9, 0.1]), np.array([0.4, 0.6])
    require(np.isclose(function(p, q), function(q, p)), "Swapping p and q should change nothing.")
    mistakes = [
        (0.2968, "You added the two divergences, where you should take their mean."),
        (0.6507, "Compare each distribution with the midpoint, not with the other."),
        (0.1769, "The midpoint should be the second argument of each divergence."),
    ]
    expect(function(p, q), 0.1484, "two bent coins", mistakes=mistakes)
    expect(function(np.array([1.0, 0]), np.array([0, 1.0])), 0.6931, "two coins that never agree")


# %% tags=["exercise"]
def jensen_shannon(p, q):
    raise NotImplementedError


check_jensen_shannon(jensen_shannon)

# %% [markdown] tags=["exercise"]
# ### Exercise 3 (derivation): the largest entropy
#
# We said that no distribution over $V$ outcomes has more entropy than $\log V$. Prove it.
# *Hint: write out the KL divergence from $p$ to the uniform distribution.*

# %% [markdown] tags=["exercise"]
# ### Exercise 4 (prediction): a cluster for every document
#
# Put each of the 600 documents into a cluster of its own. Will the mutual information between
# those clusters and the classes be zero, somewhere in between, or as high as it can be?


# %% tags=["exercise"]
def score_singletons():
    singletons = np.arange(600)
    return {
        "mutual information": round(mutual_info_score(classes, singletons), 3),
        "entropy of the classes": round(float(entropy(np.bincount(classes) / 600)), 3),
        "NMI": round(float(nmi(classes, singletons)), 3),
    }


prediction = None  # "zero", "in between" or "as high as it can be"
after_prediction(prediction, ["zero", "in between", "as high as it can be"], score_singletons)

# %% [markdown] tags=["exercise"]
# ### Exercise 5 (experiment): information by chance
#
# Draw two unrelated sets of labels, each with 10 values, for 30, 300 and 3,000 documents. Their
# true mutual information is zero. What NMI do you measure, and what does that mean for comparing
# scores between corpora?

# %% tags=["exercise"]
one, other = rng.integers(10, size=(2, 30))
# Score one against the other. Then repeat with more documents.

# %% [markdown]
# ## Test yourself
#
# **1.** Which has more entropy: a fair die, or two fair coins?
#
# <details><summary>Answer</summary>
#
# The die. Both are uniform, and $\log 6$ is more than $\log 4$.
#
# </details>
#
# **2.** A word occurs in $p$ but not in $q$. Which of the two KL divergences is sure to be
# infinite?
#
# <details><summary>Answer</summary>
#
# $\mathrm{KL}[\,p \,\|\, q\,]$. The word happens, although the belief $q$ calls it impossible. In
# the other direction that word has the weight $q(y) = 0$, and adds nothing.
#
# </details>
#
# **3.** What is the most information that two clusters can keep about anything?
#
# <details><summary>Answer</summary>
#
# $\log 2$ nats, or one bit. Mutual information cannot exceed the entropy of the cluster label,
# which is largest when the two clusters are equally big.
#
# </details>
#
# ## References
#
# - Shannon (1948),
#   [*A mathematical theory of communication*](https://doi.org/10.1002/j.1538-7305.1948.tb01338.x).
#   Entropy and mutual information.
# - Kullback and Leibler (1951),
#   [*On information and sufficiency*](https://doi.org/10.1214/aoms/1177729694).
#   The divergence.
# - MacKay (2003),
#   [*Information theory, inference, and learning algorithms*](https://www.inference.org.uk/mackay/itila/).
#   A textbook that is free to read; chapters 2 and 8 go further.

# %% jupyter={"source_hidden": true} tags=["record"]
# This cell records the results behind the lesson's claims, for `infoclust run` and the tests.
record(
    entropies={name: entropy(p) for name, p in examples.items()},
    surprise={"measured": extra_surprise, "formula": kl(truth, belief)},
    largest_kl={"to the fair coin": kl(bent, fair).max(), "from it": kl(fair, bent).max()},
    smallest_kl=smallest,
    forms=forms,
    nmi=scores,
)

# %% [markdown] jp-MarkdownHeadingCollapsed=true tags=["solution"]
# ## Solutions

# %% [markdown] tags=["solution"]
# ### Solution 1


# %% tags=["solution"]
def table_information(counts):
    joint = counts / counts.sum()
    independent = np.outer(joint.sum(axis=1), joint.sum(axis=0))
    return rel_entr(joint, independent).sum()


check_table_information(table_information)

# %% [markdown] tags=["solution"]
# ### Solution 2
#
# The midpoint gives every outcome at least half of the probability that $p$ or $q$ gives it. So no
# ratio exceeds 2, and the divergence is at most $\log 2$.


# %% tags=["solution"]
def jensen_shannon(p, q):
    midpoint = (p + q) / 2
    return (kl(p, midpoint) + kl(q, midpoint)) / 2


check_jensen_shannon(jensen_shannon)

# %% [markdown] tags=["solution"]
# ### Solution 3
#
# The uniform distribution is $u(y) = 1 / V$, and a KL divergence is never negative:
#
# $$0 \le \mathrm{KL}[\,p \,\|\, u\,] = \sum_y p(y) \log p(y) + \log V = \log V - H[p].$$
#
# So $H[p] \le \log V$, with equality only if $p$ is uniform.
#
# ### Solution 4
#
# It is as high as it can be. Knowing the cluster means knowing the document, and so its class.
# Mutual information alone would reward this useless clustering. NMI is much lower, because it
# divides by the clusters' large entropy.

# %% tags=["solution"]
singleton_scores = score_singletons()
record(singletons=singleton_scores)
singleton_scores

# %% [markdown] tags=["solution"]
# ### Solution 5
#
# With few documents most cells of the table are empty, and chance alone makes the labels look
# related. So NMI flatters small corpora with many classes. Compare methods on the same corpus.

# %% tags=["solution"]
by_chance = {n: nmi(*rng.integers(10, size=(2, n))) for n in (30, 300, 3000)}
record(nmi_by_chance=by_chance)
pd.Series(by_chance, name="NMI of unrelated labels").rename_axis("documents").round(3)

# %% [markdown]
# ## Next
#
# [The tour](00_tour.ipynb) puts these ideas to work on real news stories.
