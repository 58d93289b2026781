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
# # 1. KL clustering
#
# **Why does k-means fail on word counts, and what should replace it?**
#
# By the end of this lesson you can
#
# - explain why the KL divergence suits word counts better than the squared distance does;
# - show that KL clustering keeps as much mutual information about the words as it can;
# - write its two solvers, and say why only one of them works well on real text.
#
# You need to know k-means, and the KL divergence and mutual information from the
# [primer](primer.ipynb). Allow two hours with the exercises. The code runs in under half a minute.
# Keep the [notation](notation.md) and the [glossary](glossary.md) at hand.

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
n_documents = 3000  # real documents drawn from each corpus

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.special import rel_entr
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize

from infoclust import (
    KLClustering,
    WordCounter,
    clustering_accuracy,
    clustering_scores,
    load_dataset,
    plots,
    record,
)
from infoclust.course.exercises import after_prediction, checker, expect, require

plots.use_style()
rng = np.random.default_rng(seed)

# %% [markdown]
# ## Two ways for k-means to fail
#
# Start with a language of three words: *said*, *oil*, and *other*, which stands for all the rest.
# We invent 200 stories, half of them about oil. As in real news, their lengths differ, and so does
# their writers' fondness for *said*. Neither has anything to do with the topic.

# %%
topic = np.arange(200) % 2
said = rng.uniform(0.25, 0.6, 200)
oil = np.where(topic == 1, 0.1, 0.002)
lengths = rng.integers(100, 1000, 200)
toy_counts = rng.multinomial(lengths, np.column_stack([said, oil, 1 - said - oil]))
pd.DataFrame(toy_counts[:4], columns=["said", "oil", "other"])

# %% [markdown]
# The obvious thing is to hand these counts to k-means. The next most obvious is to divide each row
# by its length first, so that it holds the *share* of each word.

# %%
toy = toy_counts / toy_counts.sum(axis=1, keepdims=True)
on_counts = KMeans(2, n_init=10, random_state=seed).fit_predict(toy_counts)
on_shares = KMeans(2, n_init=10, random_state=seed).fit_predict(toy)

fig, axes = plt.subplots(1, 3, figsize=(10, 3.2))
plots.plot_groups(toy, topic, ["not about oil", "about oil"], axes[0])
plots.plot_groups(toy_counts, on_counts, ax=axes[1], like=topic)
plots.plot_groups(toy, on_shares, ax=axes[2], like=topic)
shares = {"xlabel": 'share of "said"', "ylabel": 'share of "oil"', "ylim": (-0.01, 0.22)}
axes[0].set(title="The true topics", **shares)
axes[1].set(title="k-means on counts", xlabel='count of "said"', ylabel='count of "oil"')
axes[2].set(title="k-means on shares", **shares)
plots.show(
    "Three scatter plots of the stories. The true topics form an upper and a lower band. "
    "Both runs of k-means cut across the bands, into a left and a right cluster."
)

# %% [markdown]
# On counts, k-means separates long stories from short ones. On shares, it separates writers who
# like *said* from those who do not. It never sees the gap that our eye finds at once.
#
# The squared distance is to blame. It treats a share that goes from 40% to 50% like one that goes
# from almost nothing to 10%. But the first change is a quirk of style, and the second is a new
# subject. We need a measure that looks at *ratios*.
#
# ## The KL divergence
#
# Write $x$ for a document and $y$ for a word. A row of shares is a probability distribution
# $p(y \mid x)$: the chance of getting $y$ if you pick one word of $x$ at random. The
# **Kullback-Leibler (KL) divergence** from a distribution $p$ to another, $q$, is
#
# $$\mathrm{KL}[\,p \,\|\, q\,] = \sum_y p(y) \log \frac{p(y)}{q(y)}.$$


# %%
def kl(p, q):
    return rel_entr(p, q).sum(axis=-1)  # rel_entr is p log(p / q), and 0 where p is 0


story = np.array([0.4, 0.002, 0.598])
changed = {'more "said"': [0.5, 0.002, 0.498], 'more "oil"': [0.4, 0.102, 0.498]}
gaps = pd.DataFrame(
    {"squared distance": ((p - story) ** 2).sum(), "KL": kl(p, story)} for p in changed.values()
).set_axis(changed)
gaps.round(3)

# %% [markdown]
# The squared distance cannot tell the two changes apart. The KL divergence is over ten times as
# large for the new subject as for the change of style.
#
# ## k-means with the KL divergence
#
# Let $t(x)$ be the cluster of document $x$, and let the distribution $p(y \mid t)$ be the centre,
# or *centroid*, of cluster $t$. Give each of the $n$ documents the weight $p(x) = 1/n$.
# **KL clustering** minimises the mean divergence from the documents to their centres:
#
# $$\text{loss} = \sum_x p(x)\, \mathrm{KL}[\,p(Y \mid x) \,\|\, p(Y \mid t(x))\,].$$
#
# A capital $Y$ stands for the whole distribution over words.

# %% jupyter={"source_hidden": true}
# This cell draws the diagram.
plots.diagram(
    [
        [
            "Documents\n$x$",
            "Word shares\n$p(y \\mid x)$",
            "Assign\nto the centre with\nthe least KL",
            "Clusters\n$t(x)$",
        ],
        ["", "", "Update\neach centre to the\nmean of its members", ""],
    ],
    ["Documents -> Word shares -> Assign -> Clusters", "Assign -> Update -> Assign"],
    key=["Assign", "Update"],
)
plots.show(
    "A diagram of KL clustering. Documents become word shares. Two steps then alternate: "
    "assigning documents to centres, and updating the centres. The result is the clusters."
)

# %% [markdown]
# ### Why the best centre is the mean
#
# Take any group of distributions $p_i$, with weights $w_i$ that sum to 1. Let
# $m = \sum_i w_i\, p_i$ be their mean, and let $q$ be any candidate for their centre. Split the
# logarithm in the divergence as $\log \frac{p_i}{q} = \log \frac{p_i}{m} + \log \frac{m}{q}$:
#
# $$\sum_i w_i\, \mathrm{KL}[\,p_i \,\|\, q\,] = \sum_i w_i\, \mathrm{KL}[\,p_i \,\|\, m\,]
# + \sum_y \sum_i w_i\, p_i(y) \log \frac{m(y)}{q(y)}.$$
#
# In the last term, $\sum_i w_i\, p_i(y)$ is $m(y)$. So that term is a KL divergence too:
#
# $$\sum_i w_i\, \mathrm{KL}[\,p_i \,\|\, q\,] = \sum_i w_i\, \mathrm{KL}[\,p_i \,\|\, m\,]
# + \mathrm{KL}[\,m \,\|\, q\,].$$
#
# We call this the **decomposition**, and will use it three times. Only its last term depends on
# $q$. That term is never negative, and is zero when $q = m$. **The mean is the best centre.**

# %%
members, candidate = toy[topic == 1], np.array([0.3, 0.3, 0.4])
mean = members.mean(axis=0)
assert np.isclose(kl(members, candidate).mean(), kl(members, mean).mean() + kl(mean, candidate))

# %% [markdown]
# ### The batch solver
#
# So the two steps of k-means carry over. Neither can raise the loss.
#
# $$p(y \mid t) \leftarrow \operatorname*{mean}_{x \text{ in } t}\; p(y \mid x),
# \qquad t(x) \leftarrow \operatorname*{argmin}_t\;
# \mathrm{KL}[\,p(Y \mid x) \,\|\, p(Y \mid t)\,].$$


# %%
def centers_of(rows, labels):
    return np.array([rows[labels == t].mean(axis=0) for t in range(labels.max() + 1)])


def batch_step(rows, labels):
    divergences = np.column_stack([kl(rows, center) for center in centers_of(rows, labels)])
    return divergences.argmin(axis=1)


def loss(rows, labels):
    return kl(rows, centers_of(rows, labels)[labels]).mean()


# %% [markdown]
# Like k-means, this can stop in a local minimum, so we start it ten times at random and keep the
# lowest loss. It is called the *batch* solver because it moves all the documents at once. The
# library's version must find the same clusters.

# %%
runs = [rng.integers(2, size=200) for _ in range(10)]
for _ in range(20):
    runs = [batch_step(toy, labels) for labels in runs]
by_kl = min(runs, key=lambda labels: loss(toy, labels))

library = KLClustering(2, solver="batch", random_state=seed).fit(toy_counts)
assert clustering_accuracy(by_kl, library.labels_) == 1

plots.plot_groups(toy, by_kl, like=topic).set(title="KL clustering", **shares)
plots.show("A scatter plot in which the two KL clusters are exactly the upper and lower band.")

# %% [markdown]
# ## The loss is lost information
#
# Pick a document $X$ at random, and a word $Y$ from it. Let $T$ be the document's cluster, $p(t)$
# the share of the documents that are in cluster $t$, and $p(Y)$ the mean of all the documents.
# The **mutual information** $I(X;Y)$ measures how much knowing the document tells you about the
# word. Likewise $I(T;Y)$ is how much you learn from knowing only the cluster:
#
# $$I(X;Y) = \sum_x p(x)\, \mathrm{KL}[\,p(Y \mid x) \,\|\, p(Y)\,], \qquad
# I(T;Y) = \sum_t p(t)\, \mathrm{KL}[\,p(Y \mid t) \,\|\, p(Y)\,].$$
#
# Now apply the decomposition to the members of one cluster $t$. Their weights are $p(x) / p(t)$,
# their mean is $p(Y \mid t)$, and for $q$ we take $p(Y)$. Multiplied by $p(t)$, it reads
#
# $$\sum_{x \text{ in } t} p(x)\, \mathrm{KL}[\,p(Y \mid x) \,\|\, p(Y)\,] =
# \sum_{x \text{ in } t} p(x)\, \mathrm{KL}[\,p(Y \mid x) \,\|\, p(Y \mid t)\,]
# + p(t)\, \mathrm{KL}[\,p(Y \mid t) \,\|\, p(Y)\,].$$
#
# Add this up over the clusters, and each of the three terms is one that we know:
#
# $$I(X;Y) = \text{loss} + I(T;Y).$$


# %%
def information(rows, labels):
    return np.bincount(labels) / len(labels) @ kl(centers_of(rows, labels), rows.mean(axis=0))


in_documents = kl(toy, toy.mean(axis=0)).mean()
assert np.isclose(in_documents, loss(toy, by_kl) + information(toy, by_kl))
assert np.isclose(information(toy, by_kl), library.information_)
print(f"I(X;Y) = {in_documents:.4f} nats, of which the clusters keep {library.information_:.4f}")

# %% [markdown]
# $I(X;Y)$ is fixed by the data. So the lowest loss is the highest $I(T;Y)$: **a good clustering
# keeps as much information as it can about the words**. Every method in this course is a variation
# on that sentence.
#
# ## Real words are rare
#
# Now take posts to six newsgroups. `WordCounter` counts the words. It leaves out *stop words*,
# such as *the*, which occur in every text.

# %%
groups = ["comp.graphics", "misc.forsale", "rec.autos", "rec.sport.hockey", "sci.med", "sci.space"]
posts = load_dataset("20newsgroups", classes=groups, n_samples=n_documents, random_state=seed)
counter = WordCounter()
counts = counter.fit_transform(posts.data)
print(f"{counts.shape[0]} posts, {counts.shape[1]} words")
print(f"{counts.nnz / np.prod(counts.shape):.2%} of the counts are not zero")

# %% [markdown]
# Try our batch step on 300 of them, from a random start.

# %%
few = counts[:300].toarray()
few = few[:, few.any(axis=0)] / few.sum(axis=1, keepdims=True)
start = rng.permutation(len(few)) % 6
moved = int((batch_step(few, start) != start).sum())
infinite = np.mean(
    [np.isinf(kl(few[start != t], c)).mean() for t, c in enumerate(centers_of(few, start))]
)
print(f"Posts that moved: {moved}. Divergences to other clusters that are infinite: {infinite:.0%}")

# %% [markdown]
# Next to nothing moves. If a post has one word that a centre lacks, then $q(y) = 0$ and the
# divergence is infinite. Only the post's own cluster is sure to have all its words.
#
# One remedy is to **smooth**, or blur, each centre: mix it with a share $\varepsilon$ of the
# uniform distribution, which gives each of the $V$ words the same probability.
#
# $$q(y) = (1 - \varepsilon)\, p(y \mid t) + \frac{\varepsilon}{V}.$$
#
# The library's batch solver starts with heavy smoothing and reduces it step by step, which is
# called *annealing*. You will write the smoothing in exercise 1. But there is a better way.
#
# ## One document at a time
#
# Take a document $x$ out of its cluster, so that it is a tiny cluster of its own. How much
# information would be lost by *merging* it into cluster $t$? The merged cluster has the weight
# $p(x) + p(t)$, and its centre is the weighted mean
#
# $$m = \frac{p(x)\, p(Y \mid x) + p(t)\, p(Y \mid t)}{p(x) + p(t)}.$$
#
# Before the merger, the two add $p(x)\, \mathrm{KL}[\,p(Y \mid x) \,\|\, p(Y)\,] +
# p(t)\, \mathrm{KL}[\,p(Y \mid t) \,\|\, p(Y)\,]$ to $I(T;Y)$. Afterwards they add
# $(p(x) + p(t))\, \mathrm{KL}[\,m \,\|\, p(Y)\,]$. The decomposition, for a group of just these two
# distributions, says that the difference is
#
# $$\text{cost}(x, t) = p(x)\, \mathrm{KL}[\,p(Y \mid x) \,\|\, m\,] +
# p(t)\, \mathrm{KL}[\,p(Y \mid t) \,\|\, m\,].$$
#
# This **merge cost** is a weighted *Jensen-Shannon divergence*. The mixture $m$ has every word of
# both, so the cost is always finite. Put the document where it costs least, and go on to the next.
# This is the *sequential* solver, also called the sequential information bottleneck.


# %%
def sequential_pass(rows, labels):
    labels = labels.copy()
    sizes = np.bincount(labels)[:, None]
    sums = centers_of(rows, labels) * sizes
    for x, row in enumerate(rows):
        if sizes[labels[x]] == 1:
            continue  # never empty a cluster
        sums[labels[x]] = np.maximum(sums[labels[x]] - row, 0)  # take the document out
        sizes[labels[x]] -= 1
        m = (row + sums) / (1 + sizes)
        cost = kl(row, m) + sizes[:, 0] * kl(sums / sizes, m)  # n times the cost above
        labels[x] = cost.argmin()
        sums[labels[x]] += row  # and put it back
        sizes[labels[x]] += 1
    return labels


history = [start]
for _ in range(6):
    history.append(sequential_pass(few, history[-1]))
kept = [information(few, labels) for labels in history]

fig, ax = plt.subplots(figsize=(5.5, 3))
ax.plot(kept, marker="o", label="sequential")
ax.plot([information(few, batch_step(few, start))] * len(kept), label="batch, without smoothing")
ax.set(xlabel="passes over the posts", ylabel="I(T;Y) in nats", title="From the same random start")
ax.legend()
plots.show(
    "A line chart of information by pass. The sequential solver climbs for a few passes and "
    "levels off. The batch solver stays flat at its starting value."
)

# %% [markdown]
# No move can lower $I(T;Y)$, since going back to the same cluster is always an option. This solver
# is the library's default. Where the library stops, our plain version finds nothing left to move.

# %%
settled = KLClustering(6, random_state=seed).fit(few).labels_
assert np.array_equal(sequential_pass(few, settled), settled)

# %% [markdown]
# ### Why does a random start keep any information?
#
# The curve starts far above zero, though its first clusters are random. The reason is again that
# words are rare. A word that occurs in one post occurs in one cluster, so it *seems* to tell you
# the cluster perfectly. Each occurrence of it is worth $\log 6$ nats, the most that six clusters
# allow. Other rare words add more: one that occurs in three posts rules out half of the clusters.
#
# This is overfitting: we measure the information on the same posts that made the centres. It
# shrinks as the corpus grows, because each word then turns up in more of the clusters.

# %%
only_once = few[:, (few > 0).sum(axis=0) == 1].sum() / len(few)
print(f"Words that occur in just one of the 300 posts make up {only_once:.0%} of the text.")
print(f"They alone give a random partition {only_once * np.log(6):.2f} nats.")

all_shares = normalize(counts, "l1")
by_chance = {
    n: information(all_shares[:n].toarray(), rng.permutation(n) % 6) for n in (30, 300, n_documents)
}
pd.Series(by_chance, name="I(T;Y) of a random partition").rename_axis("posts").round(2)

# %% [markdown]
# So compare values of $I(T;Y)$ only on the same documents, with the same number of clusters.
#
# ## On all the posts
#
# From here on we use the library. We score each method by its **normalised mutual information
# (NMI)** with the true newsgroups: 0 for unrelated labels, 1 for a perfect match. The newsgroups
# only judge the result; no method sees them. TF-IDF, the usual cure for k-means, shrinks common
# words and scales each row to unit length.

# %%
model = KLClustering(6, random_state=seed).fit(counts)
batch = KLClustering(6, solver="batch", random_state=seed).fit(counts)
tf_idf = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
k_means = KMeans(6, n_init=10, random_state=seed)
found = {
    "k-means on counts": k_means.fit_predict(counts),
    "k-means on TF-IDF": k_means.fit_predict(tf_idf),
    "KL clustering, batch": batch.labels_,
    "KL clustering, sequential": model.labels_,
}
nmi = {name: clustering_scores(posts.target, labels)["NMI"] for name, labels in found.items()}
plots.plot_scores(nmi, "NMI with the true newsgroups")
plots.show("A bar chart of NMI. k-means on counts is near zero, and sequential KL is highest.")

# %% [markdown]
# k-means on raw counts is useless, TF-IDF repairs much of that, and the sequential solver does
# best. To read a cluster, look at its **top words**, which add most to
# $\mathrm{KL}[\,p(Y \mid t) \,\|\, p(Y)\,]$, and at the **typical document** nearest its centre.

# %%
pd.set_option("display.max_colwidth", 70)
pd.DataFrame(
    {
        "size": np.bincount(model.labels_),
        "top words": [" ".join(words) for words in model.top_words(counter.words_, 6)],
        "a typical post": [posts.data[i] for (i,) in model.typical_documents(1)],
    }
)

# %% [markdown]
# A new document goes to the cluster with the lowest merge cost.

# %%
new = ["The goalie saved the game in overtime", "NASA delays the shuttle launch"]
names = [" ".join(words) for words in model.top_words(counter.words_, 3)]
new_labels = model.predict(counter.transform(new))
assigned = {text: names[t] for text, t in zip(new, new_labels, strict=True)}
assigned

# %% [markdown]
# ## Where it loses
#
# The newsgroups were of equal size. The topics of Reuters stories are not. About half of the
# stories are earnings reports (`earn`), and most of the rest are on takeovers (`acq`). In the
# table, each row is a cluster, each column a true topic, and each cell a number of stories.

# %%
news = load_dataset("reuters8", n_samples=n_documents, random_state=seed)
news_counter = WordCounter()
news_counts = news_counter.fit_transform(news.data)


def show_reuters(n_clusters):
    fitted = KLClustering(n_clusters, random_state=seed).fit(news_counts)
    names = [" ".join(words) for words in fitted.top_words(news_counter.words_, 3)]
    plots.plot_contingency(news.target, fitted.labels_, news.target_names, names)
    return fitted


reuters = show_reuters(8)
plots.show(
    "A table of eight clusters against eight topics. Earnings and takeovers each fill several "
    "clusters, while the small topics share theirs."
)

# %% [markdown]
# It cuts the big topics into pieces, and has too few clusters left for the small ones. Did the
# solver fail? Compare the information that its clusters keep with what the true topics keep.

# %%
news_shares = normalize(news_counts, "l1").toarray()
nats = {
    "clusters found": reuters.information_,
    "true topics": information(news_shares, news.target),
}
pd.Series(nats, name="I(T;Y) in nats").round(3)

# %% [markdown]
# The solver did its job: its clusters say *more* about the words than the true topics do. Splitting
# a huge class gains more information than isolating a tiny one. The objective is simply not what
# the editors at Reuters had in mind. Move the slider to see in which order the clusters appear.

# %%
plots.slider(
    show_reuters,
    "The same table of clusters against topics, for the chosen number of clusters.",
    n_clusters=range(2, 11),
)

# %% [markdown]
# A second weakness is that words are only labels here. *Profit* and *earnings* are as unrelated as
# *profit* and *wheat*, unless the corpus happens to link them. The next two lessons bring in a
# language model, which knows what words mean.
#
# ## Recap
#
# - A document is a distribution over words. The KL divergence compares distributions by ratios, so
#   a change in a rare word can count for more than the same change in a common one.
# - The best centre is the mean, and minimising the divergence to the centres maximises $I(T;Y)$.
# - On sparse counts the batch solver gets stuck. Move one document at a time instead.
# - The most informative clusters need not be the classes that a person would choose.
#
# ## Exercises
#
# Run the lesson first. Where an exercise has a check, run the collapsed cell that defines it, and
# then the cell with your answer.

# %% [markdown] tags=["exercise"]
# ### Exercise 1 (code): free the batch solver
#
# Write `smoothed_divergences`. It takes the documents' word shares, their labels and
# $\varepsilon$. It returns the KL divergence from every document to every *smoothed* centre. You
# may use `kl` and `centers_of`.


# %% jupyter={"source_hidden": true} tags=["check"]
# This cell defines the check for exercise 1.
@checker
def check_smoothed_divergences(function):
    rows = np.array([[0.5, 0.5, 0.0], [0.9, 0.1, 0.0], [0.0, 0.2, 0.8]])
    labels = np.array([0, 0, 1])
    result = function(rows, labels, 1.0)
    require(np.shape(result) == (3, 2), "Return one row per document and one column per cluster.")
    wanted = [[0.4055, 0.4055], [0.7735, 0.7735], [0.5982, 0.5982]]
    expect(result, wanted, "epsilon = 1", "Every centre should then be uniform.")
    result = function(rows, labels, 0.25)
    require(np.isfinite(result).all(), "A divergence is infinite, so a centre still lacks a word.")
    wanted = [[0.1437, 1.2769], [0.2399, 2.0569], [1.7228, 0.0953]]
    expect(result, wanted, "epsilon = 0.25", "Smooth the centres, and leave the documents alone.")


# %% tags=["exercise"]
def smoothed_divergences(rows, labels, epsilon):
    """Return an array of shape (documents, clusters)."""
    raise NotImplementedError


check_smoothed_divergences(smoothed_divergences)

# %% [markdown] tags=["exercise"]
# ### Exercise 2 (code): the top words
#
# Write `top_words`, which returns the columns of the `n` words that add most to
# $\mathrm{KL}[\,p(Y \mid t) \,\|\, p(Y)\,]$, best first. Before you start, think about why neither
# the commonest words of the cluster nor those with the highest ratio $p(y \mid t) / p(y)$ would
# describe it well.


# %% jupyter={"source_hidden": true} tags=["check"]
# This cell defines the check for exercise 2.
@checker
def check_top_words(function):
    center = np.array([0.5, 0.01, 0.3, 0.19, 0.0])
    overall = np.array([0.55, 0.001, 0.1, 0.1, 0.249])
    mistakes = [
        ([0, 2], "Those are the commonest words, which every cluster has."),
        ([1, 2], "Those have the highest ratio, but one of them is too rare to matter."),
        ([3, 2], "The best word should come first."),
    ]
    expect(function(center, overall, 2), [2, 3], "five words and n = 2", mistakes=mistakes)
    expect(function(center, overall, 3), [2, 3, 1], "five words and n = 3")


# %% tags=["exercise"]
def top_words(center, overall, n):
    """`center` is p(Y|t) and `overall` is p(Y). Return an array of n column numbers."""
    raise NotImplementedError


check_top_words(top_words)

# %% [markdown] tags=["exercise"]
# ### Exercise 3 (derivation): the divergence the other way round
#
# Suppose that we had put the centre first, and minimised
# $\sum_i w_i\, \mathrm{KL}[\,q \,\|\, p_i\,]$. Show that the best $q$ is then proportional to the
# *geometric* mean, $g(y) = \prod_i p_i(y)^{w_i}$. What would that do to a cluster of real
# documents? *Hint: write the sum as a single KL divergence plus a constant.*

# %% [markdown] tags=["exercise"]
# ### Exercise 4 (prediction): weigh the stories by their length
#
# We gave every story the same weight $p(x)$. Earnings reports are short, so if we weigh each
# story by its length they count for less. Will they then end up in one cluster? Commit to an
# answer before you run the experiment.


# %% tags=["exercise"]
def clusters_of_earnings():
    """Count the clusters that hold at least a twentieth of the earnings reports."""
    story_lengths = np.asarray(news_counts.sum(axis=1)).ravel()
    weighted = KLClustering(8, random_state=seed).fit(news_counts, sample_weight=story_lengths)
    is_earn = news.target == news.target_names.index("earn")
    return {
        name: int((np.bincount(fitted.labels_[is_earn]) > is_earn.sum() / 20).sum())
        for name, fitted in {"equal weights": reuters, "by length": weighted}.items()
    }


prediction = None  # "one cluster" or "still several"
after_prediction(prediction, ["one cluster", "still several"], clusters_of_earnings)

# %% [markdown] tags=["exercise"]
# ### Exercise 5 (experiment): how much text does the method need?
#
# Cut every newsgroup post to its first 5, 20 or 80 words, cluster again, and compare the NMI.
# Explain the trend from what you know about the merge cost.

# %% tags=["exercise"]
openings = [" ".join(text.split()[:5]) for text in posts.data]
# Count the words of the openings, cluster them, and score the labels against posts.target.

# %% [markdown]
# ## Test yourself
#
# **1.** Why is the divergence from a document to its own centre always finite?
#
# <details><summary>Answer</summary>
#
# The centre is a mean that includes the document, so it has every word that the document has.
#
# </details>
#
# **2.** One clustering keeps 0.9 nats on 300 posts, and another 0.5 nats on 3,000. Is the first
# one better?
#
# <details><summary>Answer</summary>
#
# You cannot tell. On fewer posts even a random partition keeps more information, because more of
# the words occur in a single cluster by chance.
#
# </details>
#
# **3.** Could you choose the number of clusters by taking the highest $I(T;Y)$?
#
# <details><summary>Answer</summary>
#
# No. A merge cost is never negative, so splitting a cluster never lowers $I(T;Y)$. The highest
# value comes from one cluster per document. [Lesson 9](09_how_many_clusters.ipynb) has a better
# way.
#
# </details>
#
# ## References
#
# - Slonim, Friedman and Tishby (2002),
#   [*Unsupervised document classification using sequential information maximization*](https://doi.org/10.1145/564376.564401).
#   The sequential solver.
# - Dhillon, Mallela and Kumar (2003),
#   [*A divisive information-theoretic feature clustering algorithm for text classification*](https://www.jmlr.org/papers/v3/dhillon03a.html).
#   The batch solver.
# - Dhillon and Guan (2003),
#   [*Information theoretic clustering of sparse co-occurrence data*](https://scholar.google.com/scholar?q=Information+theoretic+clustering+of+sparse+co-occurrence+data).
#   Smoothing the centres.

# %% jupyter={"source_hidden": true} tags=["record"]
# This cell records the results behind the lesson's claims, for `infoclust run` and the tests.
toy_labels = {"k-means on counts": on_counts, "k-means on shares": on_shares, "KL": by_kl}
record(
    toy_accuracy={name: clustering_accuracy(topic, labels) for name, labels in toy_labels.items()},
    gaps=gaps,
    batch_moves=moved,
    information_by_pass=kept,
    information_by_chance=by_chance,
    nmi=nmi,
    new_documents=assigned,
    reuters_information=nats,
)

# %% [markdown] jp-MarkdownHeadingCollapsed=true tags=["solution"]
# ## Solutions

# %% [markdown] tags=["solution"]
# ### Solution 1


# %% tags=["solution"]
def smoothed_divergences(rows, labels, epsilon):
    centers = (1 - epsilon) * centers_of(rows, labels) + epsilon / rows.shape[1]
    return np.column_stack([kl(rows, center) for center in centers])


check_smoothed_divergences(smoothed_divergences)

# %% [markdown] tags=["solution"]
# ### Solution 2
#
# The commonest words are much the same in every cluster, and the highest ratios belong to words
# that occur once. A term of the divergence is large only for a word that is both frequent in the
# cluster and more frequent there than elsewhere.


# %% tags=["solution"]
def top_words(center, overall, n):
    return np.argsort(-rel_entr(center, overall))[:n]


check_top_words(top_words)

# %% [markdown] tags=["solution"]
# ### Solution 3
#
# Since the weights sum to 1, and $\sum_i w_i \log p_i(y) = \log g(y)$,
#
# $$\sum_i w_i\, \mathrm{KL}[\,q \,\|\, p_i\,] = \sum_y q(y) \log \frac{q(y)}{g(y)}
# = \mathrm{KL}[\,q \,\|\, g / Z\,] - \log Z, \qquad Z = \sum_y g(y).$$
#
# $Z$ does not depend on $q$, so the best centre is $q = g / Z$. A product is zero as soon as one
# factor is. So this centre would keep only the words that occur in *every* document of the
# cluster, and real clusters have no such word.
#
# ### Solution 4
#
# They are still split. Tables of figures and stories in prose use very different words, whatever
# weight they have.

# %% tags=["solution"]
earn_clusters = clusters_of_earnings()
record(earn_clusters=earn_clusters)
earn_clusters

# %% [markdown] tags=["solution"]
# ### Solution 5
#
# The NMI rises with the length. The merge cost is low only where a post shares words with a
# cluster, and the shorter a post is, the fewer words it has to share.

# %% tags=["solution"]
by_length = {}
for length in (5, 20, 80):
    openings = [" ".join(text.split()[:length]) for text in posts.data]
    labels = KLClustering(6, random_state=seed).fit_predict(WordCounter().fit_transform(openings))
    by_length[length] = clustering_scores(posts.target, labels)["NMI"]
record(nmi_by_length=by_length)
pd.Series(by_length, name="NMI").rename_axis("words kept").round(2)

# %% [markdown]
# ## Next
#
# [Lesson 2, importance sampling](02_importance_sampling.ipynb), replaces the words by whole texts.
