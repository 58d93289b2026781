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
# You need to know k-means, and what a probability distribution is. The notebook runs in under
# half a minute. The course's symbols are listed on [one page](notation.md).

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

from infoclust import (
    KLClustering,
    WordCounter,
    clustering_accuracy,
    clustering_scores,
    load_dataset,
    plots,
    record,
)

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
plots.plot_groups(toy_counts, on_counts, ax=axes[1])
plots.plot_groups(toy, on_shares, ax=axes[2])
shares = {"xlabel": 'share of "said"', "ylabel": 'share of "oil"', "ylim": (-0.01, 0.22)}
axes[0].set(title="The true topics", **shares)
axes[1].set(title="k-means on counts", xlabel='count of "said"', ylabel='count of "oil"')
axes[2].set(title="k-means on shares", **shares)
plt.show()

# %% [markdown]
# On counts, k-means separates long stories from short ones. On shares, it separates writers who
# like *said* from those who do not. It never sees the gap that our eye finds at once.
#
# Squared distance is to blame. To it, a share that goes from 40% to 50% has changed as much as one
# that goes from almost nothing to 10%. But the first is a quirk of style, and the second is a new
# subject. We need a measure that looks at *ratios*.
#
# ## The KL divergence
#
# Write $x$ for a document and $y$ for a word. A row of shares is a probability distribution
# $p(y \mid x)$: the chance of getting $y$ if you pick one word of $x$ blindly. The
# **Kullback-Leibler (KL) divergence** from a distribution $p$ to another, $q$, is
#
# $$\mathrm{KL}[p \,\|\, q] = \sum_y p(y) \log \frac{p(y)}{q(y)}.$$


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
# Squared distance cannot tell the two changes apart. KL finds the new subject far more surprising.
# It is zero only when $p = q$, it is not symmetric, and with natural logarithms its unit is the
# *nat*.
#
# ## k-means, with KL in it
#
# Let $t(x)$ be the cluster of document $x$, let $p(y \mid t)$ be the centre of cluster $t$, and
# give each of the $n$ documents the weight $p(x) = 1/n$. **KL clustering** minimises
#
# $$\text{loss} = \sum_x p(x)\, \mathrm{KL}\big[\,p(Y \mid x) \,\|\, p(Y \mid t(x))\,\big],$$
#
# where a capital $Y$ means the whole distribution over words. The best centre for a cluster turns
# out to be the mean of its members, just as in k-means. So the same two steps will do:
#
# $$p(y \mid t) \leftarrow \operatorname*{mean}_{x \text{ in } t}\; p(y \mid x),
# \qquad t(x) \leftarrow \arg\min_t \mathrm{KL}\big[\,p(Y \mid x) \,\|\, p(Y \mid t)\,\big].$$


# %%
def centers_of(rows, labels):
    return np.array([rows[labels == t].mean(axis=0) for t in range(labels.max() + 1)])


def batch_step(rows, labels):
    divergences = np.column_stack([kl(rows, center) for center in centers_of(rows, labels)])
    return divergences.argmin(axis=1)


def loss(rows, labels):
    return kl(rows, centers_of(rows, labels)[labels]).mean()


# %% [markdown]
# Like k-means, this can stop in a poor place, so we start it ten times at random and keep the
# lowest loss. This is the *batch* solver, and the library's must find the same clusters.

# %%
runs = [rng.integers(2, size=200) for _ in range(10)]
for _ in range(20):
    runs = [batch_step(toy, labels) for labels in runs]
by_kl = min(runs, key=lambda labels: loss(toy, labels))

library = KLClustering(2, solver="batch", random_state=seed).fit(toy_counts)
assert clustering_accuracy(by_kl, library.labels_) == 1

plots.plot_groups(toy, by_kl).set(title="KL clustering", **shares)
plt.show()

# %% [markdown]
# ## What the loss means
#
# Pick a document $X$ at random, and a word $Y$ from it; let $T$ be its cluster. The **mutual
# information** $I(X;Y)$ is how much knowing the document tells you about the word: the mean
# divergence of the documents from the corpus as a whole, $p(Y)$. Likewise $I(T;Y)$ is how much you
# learn from knowing only the cluster. Their difference is our loss:
#
# $$\underbrace{\sum_x p(x)\, \mathrm{KL}[\,p(Y \mid x) \,\|\, p(Y)\,]}_{I(X;Y)} -
# \underbrace{\sum_t p(t)\, \mathrm{KL}[\,p(Y \mid t) \,\|\, p(Y)\,]}_{I(T;Y)} = \text{loss},$$
#
# where $p(t)$ is the share of the documents that are in cluster $t$.


# %%
def information(rows, labels):
    return np.bincount(labels) / len(labels) @ kl(centers_of(rows, labels), rows.mean(axis=0))


in_documents = kl(toy, toy.mean(axis=0)).mean()
assert np.isclose(in_documents - information(toy, by_kl), loss(toy, by_kl))
assert np.isclose(information(toy, by_kl), library.information_)
print(f"I(X;Y) = {in_documents:.4f} nats, of which the clusters keep {library.information_:.4f}")

# %% [markdown]
# $I(X;Y)$ is fixed by the data. So the lowest loss is the highest $I(T;Y)$: **a good clustering
# keeps as much information as it can about the words**. Every method in this course is a variation
# on that sentence.
#
# ## Real words are rare
#
# Now take posts to six newsgroups. `WordCounter` counts the words, leaving out the likes of *the*.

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
# The library's batch solver escapes by blurring the centres at first. But there is a better way.
#
# ## One document at a time
#
# Take a document out of its cluster. Then ask of each cluster how much information would be lost by
# *merging* the document into it. With $m$ the weighted mean of the two distributions, that is
#
# $$\text{cost}(x, t) = p(x)\, \mathrm{KL}[\,p(Y \mid x) \,\|\, m\,] +
# p(t)\, \mathrm{KL}[\,p(Y \mid t) \,\|\, m\,],
# \qquad m = \frac{p(x)\, p(Y \mid x) + p(t)\, p(Y \mid t)}{p(x) + p(t)}.$$
#
# The mixture $m$ has every word of both, so the cost is always finite. Put the document where it
# costs least, and go on to the next. This is the *sequential* solver, also called the sequential
# information bottleneck.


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
ax.plot([information(few, batch_step(few, start))] * len(kept), label="batch, without blurring")
ax.set(xlabel="passes over the posts", ylabel="I(T;Y) in nats", title="From the same random start")
ax.legend()
plt.show()

# %% [markdown]
# No move can lower $I(T;Y)$, since staying put is always an option. This solver is the library's
# default. Where the library stops, our plain version should find nothing left to move.

# %%
settled = KLClustering(6, random_state=seed).fit(few).labels_
assert np.array_equal(sequential_pass(few, settled), settled)

# %% [markdown]
# ## On all the posts
#
# From here on we use the library. We score each method by its **normalised mutual information
# (NMI)** with the true newsgroups: 0 for unrelated labels, 1 for a perfect match. The newsgroups
# only judge the result; no method sees them. TF-IDF, the usual cure for k-means, shrinks common
# words and scales each row to unit length.

# %%
model = KLClustering(6, random_state=seed).fit(counts)
batch = KLClustering(6, solver="batch", random_state=seed).fit(counts)
k_means = KMeans(6, n_init=10, random_state=seed)
found = {
    "k-means on counts": k_means.fit_predict(counts),
    "k-means on TF-IDF": k_means.fit_predict(
        TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    ),
    "KL clustering, batch": batch.labels_,
    "KL clustering, sequential": model.labels_,
}
nmi = {name: clustering_scores(posts.target, labels)["NMI"] for name, labels in found.items()}
plots.plot_scores(nmi, "NMI with the true newsgroups")
plt.show()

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
# A new document goes to the cluster that it would merge with most cheaply.

# %%
new = ["The goalie saved the game in overtime", "NASA delays the shuttle launch"]
names = [" ".join(words) for words in model.top_words(counter.words_, 3)]
assigned = {
    text: names[t] for text, t in zip(new, model.predict(counter.transform(new)), strict=True)
}
assigned

# %% [markdown]
# ## Where it loses
#
# The newsgroups were of equal size. Reuters stories are not: about half of them are earnings
# reports (`earn`), and most of the rest are on takeovers (`acq`).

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

# %% [markdown]
# It cuts the big topics into pieces and has no cluster to spare for the small ones. Did the solver
# fail? Compare the information that its clusters keep with what the true topics keep.

# %%
rows = news_counts.toarray() / np.asarray(news_counts.sum(axis=1))
nats = {"clusters found": reuters.information_, "true topics": information(rows, news.target)}
pd.Series(nats, name="I(T;Y) in nats").round(3)

# %% [markdown]
# The solver did its job: its clusters say *more* about the words than the true topics do. Splitting
# a huge class gains more information than isolating a tiny one. The objective is simply not what
# the editors at Reuters had in mind. Move the slider to see in which order the clusters appear.

# %%
plots.slider(show_reuters, n_clusters=range(2, 13))

# %% [markdown]
# A second weakness is that words are only labels here. *Profit* and *earnings* are as unrelated as
# *profit* and *wheat*, unless the corpus happens to link them. The next two lessons bring in a
# language model, which knows better.
#
# ## Recap
#
# - A document is a distribution over words. KL compares distributions by ratios, so a rare word
#   can count for more than a common one.
# - Minimising the divergence to the centres is maximising $I(T;Y)$.
# - On sparse counts, move one document at a time.
# - The most informative clusters need not be the classes that a person would choose.
#
# ## Exercises
#
# Each solution is in the collapsed cell below its question.
#
# **1.** We said that the mean is the best centre. Check it for the toy stories about oil: try a
# thousand other centres near the mean, and compare the mean divergence to each.

# %% jupyter={"outputs_hidden": true, "source_hidden": true} tags=["solution"]
members = toy[topic == 1]
mean = members.mean(axis=0)
best_rival = min(kl(members, rival).mean() for rival in rng.dirichlet(500 * mean, size=1000))
print(f"the mean: {kl(members, mean).mean():.6f}, the best rival: {best_rival:.6f}")
assert kl(members, mean).mean() <= best_rival

# %% [markdown]
# **2.** Cut every newsgroup post to its first 5, 20 or 80 words, and cluster again. How much text
# does the method need?

# %% jupyter={"outputs_hidden": true, "source_hidden": true} tags=["solution"]
by_length = {}
for length in (5, 20, 80):
    openings = WordCounter().fit_transform(" ".join(text.split()[:length]) for text in posts.data)
    labels = KLClustering(6, random_state=seed).fit_predict(openings)
    by_length[length] = clustering_scores(posts.target, labels)["NMI"]
# The shorter two posts are, the less likely they are to share any word at all.
pd.Series(by_length, name="NMI").rename_axis("words kept").round(2)

# %% [markdown]
# **3.** We gave every story the same weight $p(x)$. Weigh the Reuters stories by their lengths
# instead, with `sample_weight`. Earnings reports are short: does that keep them in one cluster?

# %% jupyter={"outputs_hidden": true, "source_hidden": true} tags=["solution"]
story_lengths = np.asarray(news_counts.sum(axis=1)).ravel()
weighted = KLClustering(8, random_state=seed).fit(news_counts, sample_weight=story_lengths)
is_earn = news.target == news.target_names.index("earn")
# No. Count the clusters that hold at least a twentieth of them.
earn_clusters = {
    name: int((np.bincount(fitted.labels_[is_earn]) > is_earn.sum() / 20).sum())
    for name, fitted in {"equal weights": reuters, "by length": weighted}.items()
}
earn_clusters

# %% [markdown]
# ## Papers
#
# - Dhillon, Mallela and Kumar (2003), *A divisive information-theoretic feature clustering
#   algorithm for text classification*: the batch solver.
# - Dhillon and Guan (2003), *Information theoretic clustering of sparse co-occurrence data*: the
#   blurring.
# - Slonim, Friedman and Tishby (2002), *Unsupervised document classification using sequential
#   information maximization*: the sequential solver.
#
# The last cell records the results behind this lesson's claims, for `infoclust run` and the tests.

# %%
toy_labels = {"k-means on counts": on_counts, "k-means on shares": on_shares, "KL": by_kl}
record(
    toy_accuracy={name: clustering_accuracy(topic, labels) for name, labels in toy_labels.items()},
    gaps=gaps,
    batch_moves=moved,
    information_by_pass=kept,
    nmi=nmi,
    new_documents=assigned,
    reuters_information=nats,
    earn_clusters=earn_clusters,
    nmi_by_length=by_length,
)
