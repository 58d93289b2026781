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
# # 7. Consensus
#
# **How can a supervised network help when there are no labels?**
#
# By the end of this lesson you can
#
# - align two clusterings, and explain why they are mostly right where they agree;
# - describe, layer by layer, the network that learns from those agreed documents;
# - test whether the agreement helped, and detect a bad clustering without labels.
#
# You need k-means and TF-IDF from [lesson 1](01_kl_clustering.ipynb), mutual information from the
# [primer](primer.ipynb), and the idea of training a classifier from [lesson 4](04_gemini.ipynb).
# Allow two and a half hours with the exercises. The code runs in about a minute.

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
n_documents = 2400

# %%
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import torch
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.manifold import TSNE
from sklearn.metrics import confusion_matrix, mutual_info_score
from sklearn.metrics import normalized_mutual_info_score as nmi
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import normalize

from infoclust import ConsensusClustering, WordCounter, load_dataset, plots, record
from infoclust.course.exercises import after_prediction, checker, expect, require

plots.use_style()
rng = np.random.default_rng(seed)

# %% [markdown]
# ## The idea
#
# A **supervised** classifier learns from documents whose right answers, or labels, are given. We
# have no labels, so Chen, Guo, Dai and Ling make their own. They cluster the documents in two
# different ways, and call each clustering a **view**. Where the two views put a document in the
# same cluster, that cluster is taken as its label. Such a guess is called a **pseudo-label**.
#
# A neural network is trained on the pseudo-labels. It then reads all the documents, including
# those on which the views disagreed, and its description of them is clustered one last time.

# %% jupyter={"source_hidden": true}
# This cell draws the diagram.
plots.diagram(
    [
        [
            "Documents",
            "View 1\nfor example LSA,\nthen k-means",
            "Align\npair the clusters\nof the two views",
            "Filter\nkeep the documents\non which they agree",
            "Train\na network on their\npseudo-labels",
        ],
        [
            "",
            "View 2\nfor example LDA,\nthen k-means",
            "",
            "Clusters\nk-means on\nthe features",
            "Features\nthe network reads\nall the documents",
        ],
    ],
    [
        "Documents -> View 1 -> Align -> Filter -> Train -> Features -> Clusters",
        "Documents -> View 2 -> Align",
    ],
    key=["Filter", "Train"],
)
plots.show(
    "A diagram of consensus clustering. Two views of the documents are aligned. The documents on "
    "which they agree train a network, whose features for all the documents are then clustered."
)

# %% [markdown]
# ## Four views
#
# Each view turns a document into a short vector, and then clusters the vectors. The library does
# that with k-means. The paper uses four kinds of vector.
#
# - **Latent semantic analysis (LSA)** takes the matrix of TF-IDF vectors, and keeps the few dozen
#   directions that approximate it best. They come from its singular value decomposition. Words
#   that tend to occur together share a direction, so a post on *cars* lies near one on *engines*.
# - **Latent Dirichlet allocation (LDA)** is a probabilistic model of how documents are written.
#   A *topic* is a distribution over words, and each document has its own mixture of topics. Each
#   word is written by drawing a topic from that mixture, and then a word from that topic. Fitting
#   the model recovers the topics, and a document's vector is its mixture.
# - **DocNADE**, the document neural autoregressive distribution estimator, is a small neural
#   network. It reads a document's words in random order, and learns to predict each word from
#   those that it has read so far. A document's vector is the network's hidden layer after it has
#   read all the words.
# - **lda2vec** combines LDA with word2vec, which learns a vector for each word by predicting the
#   words around it. In lda2vec, that prediction uses the sum of the word's vector and a vector for
#   the document. The document's vector is a mixture of a few topic vectors, as in LDA.
#
# We use the first two, which are the fastest. (The library has the others as `"docnade"` and
# `"lda2vec"`.) Let it run the whole method once on posts to eight newsgroups, so that we can take
# the result apart. `min_reliability=0` turns off a safeguard that we come to at the end.

# %%
groups = ["comp.graphics", "misc.forsale", "rec.autos", "rec.motorcycles"]
groups += ["sci.crypt", "sci.electronics", "sci.med", "sci.space"]
posts = load_dataset("20newsgroups", classes=groups, n_samples=n_documents, random_state=seed)
k = len(groups)

model = ConsensusClustering(k, views=("lsa", "lda"), min_reliability=0, random_state=seed)
lsa, lda = model.fit(posts.data).raw_view_labels_

# %% [markdown]
# Here are the two views against the true newsgroups, which no method in this lesson sees.

# %%
fig, axes = plt.subplots(1, 2, figsize=(11, 3.8))
for ax, (name, labels) in zip(axes, {"LSA": lsa, "LDA": lda}.items(), strict=True):
    plots.plot_contingency(posts.target, labels, posts.target_names, ax=ax).set(title=name)
plots.show(
    "Two tables of clusters against newsgroups, for LSA and for LDA. In each, most clusters have "
    "one large cell, but the stray posts lie in different places."
)

# %% [markdown]
# Each view is mostly right, and each has faults of its own. Without the true groups we could not
# tell which to believe.
#
# ## Aligning the views
#
# We want to believe them where they agree. But the test `lsa == lda` means nothing, because each
# view numbers its clusters in its own way. First we must **align** them.
#
# Let $N_{st}$ count the posts that are in LSA's cluster $s$ and in LDA's cluster $t$. Let $\sigma$
# be a one-to-one renaming, which gives LDA's cluster $t$ the new number $\sigma(t)$. We want the
# renaming under which the views agree on the most posts:
#
# $$\max_\sigma \sum_t N_{\sigma(t),\, t}.$$
#
# This is called an *assignment problem*. The **Hungarian algorithm**, also named after Kuhn and
# Munkres, solves it in about $k^3$ steps, without trying all $k!$ renamings.

# %%
table = confusion_matrix(lsa, lda)
_, sigma = linear_sum_assignment(table.T, maximize=True)
agreed = lsa == sigma[lda]
assert np.isclose(agreed.mean(), model.consensus_share_, atol=0.005)

# %% [markdown]
# The renaming only reorders the columns of the table $N$.

# %% jupyter={"source_hidden": true}
# This cell draws the table before and after the alignment.
agreement = {"Before": np.mean(lsa == lda), "After": agreed.mean()}
fig, axes = plt.subplots(1, 2, figsize=(9, 3.4))
for ax, (name, share), labels in zip(axes, agreement.items(), [lda, sigma[lda]], strict=True):
    plots.plot_contingency(labels, lsa, [str(t) for t in range(k)], ax=ax)
    ax.tick_params(axis="x", rotation=0)
    ax.set(xlabel="LDA's cluster", ylabel="LSA's cluster", title=f"{name}: {share:.0%} agree")
plots.show(
    "Two tables of LSA's clusters against LDA's. Before the alignment the large cells are "
    "scattered. After it they lie on the diagonal."
)

# %% [markdown]
# The posts on the diagonal of the right-hand table are the **consensus samples**. We call the
# others the *disputed* posts.
#
# ## Why the agreed posts are more often right
#
# Suppose that the two views are right with probabilities $a_1$ and $a_2$, independently of each
# other. Suppose also that a wrong view picks one of the other $k - 1$ clusters at random. Then the
# views can agree in two ways.
#
# 1. Both are right. That has the probability $a_1 a_2$.
# 2. Both are wrong, which has the probability $(1 - a_1)(1 - a_2)$, *and* the second picks the same
#    wrong cluster as the first, which happens once in $k - 1$ times.
#
# The first way's share of the total is the accuracy of the pseudo-labels:
#
# $$p(\text{right} \mid \text{agree}) =
# \frac{a_1 a_2}{a_1 a_2 + (1 - a_1)(1 - a_2) / (k - 1)}.$$
#
# We use the true groups to check this formula.


# %%
def is_right(labels):
    """Say for each post whether its cluster is the one that is paired with its true group."""
    _, group_of = linear_sum_assignment(confusion_matrix(labels, posts.target), maximize=True)
    return group_of[labels] == posts.target


a1, a2 = is_right(lsa).mean(), is_right(lda).mean()
accuracy = {
    "LSA, the disputed posts": is_right(lsa)[~agreed].mean(),
    "LSA, all posts": a1,
    "LDA, all posts": a2,
    "the agreed posts": is_right(lsa)[agreed].mean(),
    "the formula": a1 * a2 / (a1 * a2 + (1 - a1) * (1 - a2) / (k - 1)),
}
plots.plot_scores(accuracy, "share of the posts that are in the right cluster")
plots.show(
    "A bar chart of accuracy. It is lowest on the disputed posts, and higher on the agreed posts "
    "than for either view. The formula's value is higher still."
)

# %% [markdown]
# The agreed posts are right more often than either view is, though less often than the formula
# says. Its assumptions are too kind. Both views read the same words, so a post that misleads one
# tends to mislead the other in the same way.
#
# ## The network
#
# We now have many documents with fairly accurate pseudo-labels. The paper trains a **recurrent
# convolutional neural network (RCNN)** on them. It describes each word together with the words
# around it, and then sums up the whole text in one vector. We follow it in five steps.

# %% jupyter={"source_hidden": true}
# This cell draws the diagram.
plots.diagram(
    [
        ["Earlier words\n$e_1, \\ldots, e_{i-1}$", "Left context\n$l_i$, read from\nleft to right"],
        [
            "This word\nits vector $e_i$",
            "",
            "Mix\nthe responses $g_i$\nof word $i$",
            "Max pooling\nover all words $i$:\nthe features $h$",
            "Softmax\n$p(t \\mid x)$ for\neach cluster",
        ],
        [
            "Later words\n$e_{i+1}, e_{i+2}, \\ldots$",
            "Right context\n$r_i$, read from\nright to left",
        ],
    ],
    [
        "Earlier words -> Left context -> Mix",
        "Later words -> Right context -> Mix",
        "This word -> Mix -> Max pooling -> Softmax",
    ],
    key=["Max pooling"],
)
plots.show(
    "A diagram of the RCNN. A word's vector is mixed with its left and right contexts. The "
    "maximum over all words gives the features, from which a softmax predicts the cluster."
)

# %% [markdown]
# **Step 1: word vectors.** The word at position $i$ is replaced by a vector $e_i$ from a table.
# The library makes that table from the corpus before training, so that words which occur in
# similar posts have similar vectors. We take the trained network, and any 16 words.

# %%
rcnn = model.network_.model.requires_grad_(False)
words = torch.tensor(rng.integers(1, 1000, 16))  # 16 words, by their rows in the table
e = rcnn.words(words)
e.shape

# %% [markdown]
# **Step 2: contexts.** A **recurrent** layer reads one word at a time, and keeps a running summary
# of what it has read. One such layer reads from left to right. Its summary of the words before
# position $i$ is the *left context* $l_i$. Another reads from right to left, and gives the *right
# context* $r_i$. Both start from a vector of zeros:
#
# $$l_{i+1} = \tanh\big(\operatorname{left}(l_i, e_i)\big), \qquad
# r_{i-1} = \tanh\big(\operatorname{right}(r_i, e_i)\big).$$
#
# Here *left* and *right* are **linear layers**: each output is a weighted sum of the inputs, plus a
# constant. Training sets the weights. The function $\tanh$ squeezes each number to between $-1$
# and $1$.


# %%
def contexts(vectors, weights):
    on_word, on_context, *constants = weights
    found = [torch.zeros(len(on_context))]
    for vector in vectors[:-1]:
        found.append(torch.tanh(on_context @ found[-1] + on_word @ vector + sum(constants)))
    return torch.stack(found)


left = contexts(e, rcnn.contexts.all_weights[0])
right = contexts(e.flip(0), rcnn.contexts.all_weights[1]).flip(0)  # the same, read backwards
left.shape, right.shape

# %% [markdown]
# **Step 3: a word in its context.** The three vectors are joined end to end, and pass through
# another linear layer, *mix*. The same layer is applied at every position, which is what
# **convolutional** means. Think of each of its outputs as a detector. One might respond to *drive*
# among words on cars, and another to *drive* among words on computers.
#
# $$g_i = \tanh\big(\operatorname{mix}(l_i, e_i, r_i)\big).$$

# %%
g = torch.tanh(rcnn.mix(torch.cat([left, e, right], dim=1)))
g.shape

# %% [markdown]
# **Step 4: max pooling.** For each detector, keep only its strongest response anywhere in the
# text. This is **max pooling**. The result $h$ has the same length for a text of any length, and
# its entries are the text's **features**. The library must compute the same ones.
#
# $$h = \max_i\, g_i \quad \text{(entry by entry)}.$$

# %%
h = g.amax(dim=0)
assert torch.allclose(h, rcnn(words[None])[0], atol=1e-5)
h.shape

# %% [markdown]
# **Step 5: the prediction.** A last linear layer, *classes*, gives each cluster a score. The
# softmax function turns the scores into probabilities.
#
# $$p(t \mid x) = \operatorname*{softmax}_t \big(\operatorname{classes}(h)\big).$$

# %%
torch.softmax(rcnn.classes(h), dim=0).numpy().round(2)

# %% [markdown]
# Training lowers the **cross-entropy**, which is the mean of $-\log p(t \mid x)$ over the consensus
# samples $x$ and their pseudo-labels $t$. The library holds back a tenth of those samples, and
# stops when the cross-entropy on them no longer falls. No true label is involved. It also reads a
# long post in pieces of 16 words and averages their features, as you will do in exercise 2.
#
# ### Clustering the features
#
# The last step of the method runs k-means on the features $h$ of *all* the posts. To see what the
# network has done, we draw a sample of the posts with **t-SNE**. That method places points on a
# map so that those with similar vectors lie close together. The colours are the true groups.

# %% jupyter={"source_hidden": true}
# This cell draws the maps.
tf_idf = TfidfTransformer(sublinear_tf=True).fit_transform(WordCounter().fit_transform(posts.data))
lsa_vectors = normalize(TruncatedSVD(50, random_state=seed).fit_transform(tf_idf))
features = {"Before: LSA vectors": lsa_vectors, "After: the RCNN's features": model.features_}

fig, axes = plt.subplots(1, 2, figsize=(11, 4))
for ax, (title, rows) in zip(axes, features.items(), strict=True):
    places = TSNE(metric="cosine", max_iter=500, random_state=seed).fit_transform(rows[:600])
    plots.plot_groups(places, posts.target[:600], posts.target_names, ax).set(title=title)
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set(visible=True, color="0.8")
axes[0].get_legend().remove()
axes[1].get_legend().set(loc="center left", bbox_to_anchor=(1, 0.5))
plots.show(
    "Two maps of the posts, coloured by newsgroup. With LSA the groups run into each other. With "
    "the network's features they form tight islands, each mostly of one colour."
)

# %% [markdown]
# The network has pulled the groups apart. But tight islands alone prove nothing, because the
# network was trained to separate its pseudo-labels, whether those are right or wrong. The evidence
# is that each island has mostly one colour.
#
# ## Is it the agreement that helps?
#
# The method adds two things to a single view: the agreement, and the network. To tell their effects
# apart we need a **control**, an experiment that leaves one of them out. So we train the same
# network on LSA alone. It then learns from every post, mistakes included.

# %%
alone = ConsensusClustering(k, views=[lsa], random_state=seed).fit(posts.data)
found = {
    "LSA": lsa,
    "LDA": lda,
    "RCNN on LSA alone": alone.labels_,
    "RCNN on the consensus": model.labels_,
}
with_rcnn = {name: nmi(posts.target, labels) for name, labels in found.items()}
plots.plot_scores(with_rcnn, "NMI with the true groups")
plots.show("A bar chart of NMI. The RCNN on the consensus is above both views, as is the control.")

# %% [markdown]
# The whole method beats both of its views. But the control is a little above its view too, with no
# agreement at all. So part of the gain comes from the network itself.
#
# One run cannot tell us how large the other part is, because the views change with the random
# seed. (If you run this lesson with `seed = 1`, LDA does badly, and the last two bars are about
# level.) So we repeat the comparison with three seeds. To save time we replace the RCNN by
# `network="linear"`, a logistic regression on TF-IDF, which trains in a moment.


# %%
def with_linear(views, random_state=seed):
    options = {"network": "linear", "min_reliability": 0, "random_state": random_state}
    return ConsensusClustering(k, views=views, **options).fit(posts.data)


by_seed = {}
for run in range(seed, seed + 3):
    pair = with_linear([lsa, lda] if run == seed else ["lsa", "lda"], run)
    first, second = pair.raw_view_labels_
    found = {"LSA": first, "LDA": second, "network on LSA": with_linear([first], run).labels_}
    found["network on both"] = pair.labels_
    by_seed[run] = {name: nmi(posts.target, labels) for name, labels in found.items()}
by_seed = pd.DataFrame(by_seed).T.rename_axis("seed")
by_seed.round(2)

# %% [markdown]
# This simpler network gains next to nothing from one view, and a few points from the pair. So on
# these eight groups the agreement does help it, by an amount that depends on the seed.
#
# **That does not hold for every corpus and network.** The paper reports, for telephone calls, that
# the RCNN gains a lot from a pair and next to nothing from one view. Our
# [reproduction](reproductions/consensus.ipynb) runs the RCNN on two other corpora, and its
# [results](../docs/results.md#consensus) differ:
#
# - On all 20 newsgroups, the network gains about as much from one view as from a pair. There the
#   gain comes from the network and its word vectors, and not from the agreement.
# - On the Switchboard telephone calls, the views are already very good, and neither gains much.
#
# So run the control before you give the credit to the consensus.
#
# ## Where it loses
#
# ### Views that share their mistakes
#
# Take Reuters stories on earnings and on takeovers. Our views are now LSA and the KL clustering of
# lesson 1.

# %%
news = load_dataset("reuters8", classes=["acq", "earn"], n_samples=2000, random_state=seed)
twins = ConsensusClustering(2, views=["lsa", "kl"], network="linear", random_state=seed)
twins.set_params(min_reliability=0).fit(news.data)

found = dict(zip(["LSA", "KL", "consensus"], [*twins.view_labels_, twins.labels_], strict=True))
shared = {name: nmi(news.target, labels) for name, labels in found.items()}
print(f"The views agree on {twins.consensus_share_:.1%} of the stories.")
pd.Series(shared, name="NMI").round(2)

# %% [markdown]
# Both views are far from the true topics, and yet they agree on nearly every story. The filter has
# nothing to remove, and the consensus is no better than they are. High agreement is no proof of
# quality.
#
# ### A weak view
#
# A poor second view can do harm. Take three newsgroups, and pair KL clustering with a view that
# merely sorts the posts into short, medium and long. The agreed posts are then a small and biased
# sample: the short posts of one group, the long posts of another, and so on.

# %%
three = load_dataset("20newsgroups", classes=groups[2::2], n_samples=900, random_state=seed)
by_length = pd.qcut([len(text) for text in three.data], 3).codes.astype(int)
mixed = ConsensusClustering(3, views=["kl", by_length], network="linear", random_state=seed)
warnings.showwarning = lambda message, *_: print("Warning:", message)  # without the line of code

mixed.set_params(min_reliability=0).fit(three.data)
by_kl = mixed.raw_view_labels_[0]
weak = {"KL alone": nmi(three.target, by_kl), "both views": nmi(three.target, mixed.labels_)}
pd.Series(weak, name="NMI").round(2)

# %% [markdown]
# ### Reliability: judging a view without labels
#
# The library adds a safeguard that is not in the paper. It borrows the *split-half* test, with
# which psychologists check a questionnaire. If a cluster is a real subject, then many of a post's
# words point to it, and any half of those words should be enough to find it.
#
# 1. List the distinct words of each post. Toss a coin for each word, to put it in the post's first
#    half or in its second half.
# 2. From *other* posts and the view's labels, estimate how common each word is in each cluster,
#    $p(y \mid t)$.
# 3. Assign each half, on its own, to the cluster under which its words are most probable. This
#    classifier is called **naive Bayes**, because it treats the words as independent:
#
# $$T_1 = \operatorname*{argmax}_t \sum_{y \text{ in half } 1} \log p(y \mid t),$$
#
# and likewise $T_2$ for the second half. We split the posts into five parts, or *folds*, and
# classify each fold with the estimates from the other four.

# %%
has_word = WordCounter().fit_transform(three.data).toarray() > 0
coin = rng.random(has_word.shape) < 0.5
halves = [has_word & coin, has_word & ~coin]
fold = np.arange(len(has_word)) % 5


def classify_halves(labels):
    guesses = np.zeros((2, len(labels)), dtype=int)
    for part in range(5):
        bayes = MultinomialNB(alpha=0.3, fit_prior=False)  # alpha is added to every count
        bayes.fit(has_word[fold != part], labels[fold != part])
        guesses[:, fold == part] = [bayes.predict(half[fold == part]) for half in halves]
    return guesses


# %% [markdown]
# The **reliability** $R$ of the view is the mutual information between the two guesses. Even
# unrelated guesses show a little mutual information in a finite sample. So we subtract what is left
# when the second guesses are shuffled among the posts:
#
# $$R = \max\big(0,\; I(T_1; T_2) - I(T_1; \text{shuffled } T_2)\big).$$
#
# $R$ is near 0 if one half says nothing about the other. It reaches its largest value, about
# $\log k$, if the halves always agree and the clusters are of equal size.


# %%
def reliability(labels):
    first, second = classify_halves(labels)
    by_chance = mutual_info_score(first, rng.permutation(second))
    return max(0, mutual_info_score(first, second) - by_chance)


reliabilities = pd.DataFrame(
    {"our code": [reliability(by_kl), reliability(by_length)], "library": mixed.reliabilities_},
    index=["KL clustering", "by length"],
)
assert np.allclose(reliabilities["our code"], reliabilities["library"], atol=0.15)
reliabilities.round(2)

# %% [markdown]
# The library tosses its own coins and smooths the counts a little differently, but the verdict is
# the same: the view by length is far less reliable. By default, the library sets aside a view with
# less than four fifths of the best reliability, unless most of the views resemble it.

# %%
mixed.set_params(min_reliability=0.8).fit(three.data)
weak["the weak view set aside"] = nmi(three.target, mixed.labels_)
pd.Series(weak, name="NMI").round(2)

# %% [markdown]
# ## Recap
#
# - Two clusterings must be aligned before they can be compared.
# - Where they agree they are more often right, because independent mistakes seldom coincide.
# - The RCNN describes each word in its context, and keeps each detector's strongest response.
# - A network trained on the agreed documents can beat both views. But one view is sometimes
#   enough for that, so run the control.
# - The views must be both good and different. Reliability can expose a weak view, but agreement
#   cannot expose a mistake that all the views share.
#
# ## Exercises
#
# Run the lesson first. Where an exercise has a check, run the collapsed cell that defines it, and
# then the cell with your answer.

# %% [markdown] tags=["exercise"]
# ### Exercise 1 (code): more than two views
#
# With more views, a document's pseudo-label is the cluster that *more than half* of them choose.
# Write `majority_vote`. Its input has one row for each view and one column for each document, and
# the views are already aligned. It returns the pseudo-labels, with -1 where there is no majority.


# %% jupyter={"source_hidden": true} tags=["check"]
# This cell defines the check for exercise 1.
@checker
def check_majority_vote(function):
    votes = np.array([[0, 1, 2, 2, 1], [0, 1, 0, 0, 2], [0, 2, 1, 0, 2]])
    result = function(votes)
    require(np.shape(result) == (5,), "Return one label for each document, that is, each column.")
    mistakes = [
        ([0, -1, -1, -1, -1], "The views need not all agree."),
        ([0, 1, 0, 0, 2], "A document on which all the views differ has no majority."),
    ]
    expect(result, [0, 1, -1, 0, 2], "three views", mistakes=mistakes)
    votes = np.array([[0, 1, 3], [0, 1, 3], [1, 0, 3], [1, 2, 0]])
    expect(function(votes), [-1, -1, 3], "four views", "Exactly half is not a majority.")


# %% tags=["exercise"]
def majority_vote(votes):
    """`votes` has the shape (views, documents). Return an integer array of pseudo-labels."""
    raise NotImplementedError


check_majority_vote(majority_vote)

# %% [markdown] tags=["exercise"]
# ### Exercise 2 (code): pooling a long post
#
# One maximum over hundreds of words says what a post mentions, but not how often. Write
# `pool_in_pieces`. It cuts the responses $g_i$ into consecutive pieces of `size` words, of which
# the last may be shorter. It applies max pooling to each piece, and returns the mean of the
# results, weighted by the number of words in each piece.


# %% jupyter={"source_hidden": true} tags=["check"]
# This cell defines the check for exercise 2.
@checker
def check_pool_in_pieces(function):
    responses = np.array([[0.9, -0.2], [0.1, 0.4], [-0.5, 0.2], [0.3, 0.6], [-0.4, 0.5]])
    result = function(responses, 5)
    require(np.shape(result) == (2,), "Return one number for each detector, that is, each column.")
    expect(result, [0.9, 0.6], "a single piece", "That case is plain max pooling.")
    mistakes = [
        ([0.2667, 0.5], "The short last piece should count for less than the others."),
        ([0.6, 0.5], "The last word has been left out."),
        ([0.9, 0.6], "That is one maximum over the whole text."),
    ]
    expect(function(responses, 2), [0.4, 0.5], "pieces of two words", mistakes=mistakes)
    expect(function(responses, 1), [0.08, 0.3], "pieces of one word")


# %% tags=["exercise"]
def pool_in_pieces(responses, size):
    """`responses` is a NumPy array of shape (words, detectors). Return the features h."""
    raise NotImplementedError


check_pool_in_pieces(pool_in_pieces)

# %% [markdown] tags=["exercise"]
# ### Exercise 3 (derivation): how good must the second view be?
#
# Start from the formula for $p(\text{right} \mid \text{agree})$. For which values of $a_2$ is it
# greater than $a_1$? Then explain why a second view that only just meets your condition can still
# make the final clusters worse. *Hint: work with the odds, $p / (1 - p)$.*

# %% [markdown] tags=["exercise"]
# ### Exercise 4 (prediction): the same view twice
#
# A cheap way to get a second view is to run k-means on LSA vectors again, from other random starts.
# Will the posts on which the two LSA runs agree be right more often, or less often, than the posts
# on which LSA and LDA agree?


# %% tags=["exercise"]
def compare_second_views():
    again = KMeans(k, n_init=10, random_state=seed + 1).fit_predict(lsa_vectors)
    rows = {}
    for name, labels in {"LDA": lda, "LSA again": again}.items():
        kept = with_linear([lsa, labels]).consensus_mask_
        rows[name] = {"share agreed": kept.mean(), "accuracy": is_right(lsa)[kept].mean()}
    return pd.DataFrame(rows).T.rename_axis("second view").round(3)


prediction = None  # "more often" or "less often"
after_prediction(prediction, ["more often", "less often"], compare_second_views)

# %% [markdown] tags=["exercise"]
# ### Exercise 5 (experiment): reliability as a view decays
#
# Spoil the KL clustering of the three newsgroups: give none, half, nine tenths or all of the posts
# a random label. Measure the reliability of each version, and its NMI with the true groups. Which
# falls sooner? What does that tell you about the kind of fault that reliability can detect?

# %% tags=["exercise"]
is_spoiled = rng.random(len(by_kl)) < 0.5
spoiled = np.where(is_spoiled, rng.integers(3, size=len(by_kl)), by_kl)
# Compare reliability(spoiled) and nmi(three.target, spoiled) for several shares.

# %% [markdown]
# ## Test yourself
#
# **1.** Two views agree on 99% of your documents. Is that good news?
#
# <details><summary>Answer</summary>
#
# Not by itself. They may both be right, or they may make the same mistakes. In either case the
# filter removes next to nothing, so the second view adds next to nothing.
#
# </details>
#
# **2.** Which step of the RCNN lets it give a vector of fixed length for a text of any length?
#
# <details><summary>Answer</summary>
#
# Max pooling. It keeps one number for each detector, however many words there are.
#
# </details>
#
# **3.** A view puts the posts that contain *thanks* in one cluster, and all the others in a second.
# Why would you expect its reliability to be low?
#
# <details><summary>Answer</summary>
#
# The word falls into only one half of a post. The other half says little about whether it was
# there, so the two guesses are nearly independent.
#
# </details>
#
# **4.** The method beats both of its views. Does that show that the agreement helped?
#
# <details><summary>Answer</summary>
#
# No. The network may gain as much from one view alone, as it does on all 20 newsgroups. Only the
# control can tell.
#
# </details>
#
# ## References
#
# - Chen, Guo, Dai and Ling (2018),
#   [*Pseudo-supervised approach for text clustering based on consensus analysis*](https://scholar.google.com/scholar?q=Pseudo-supervised+approach+for+text+clustering+based+on+consensus+analysis).
#   The method.
# - Lai, Xu, Liu and Zhao (2015),
#   [*Recurrent convolutional neural networks for text classification*](https://ojs.aaai.org/index.php/AAAI/article/view/9513).
#   The RCNN.
# - Deerwester, Dumais, Furnas, Landauer and Harshman (1990),
#   [*Indexing by latent semantic analysis*](https://scholar.google.com/scholar?q=Indexing+by+latent+semantic+analysis).
#   LSA.
# - Blei, Ng and Jordan (2003),
#   [*Latent Dirichlet allocation*](https://www.jmlr.org/papers/v3/blei03a.html). LDA.
# - Larochelle and Lauly (2012),
#   [*A neural autoregressive topic model*](https://scholar.google.com/scholar?q=A+neural+autoregressive+topic+model).
#   DocNADE.
# - Moody (2016),
#   [*Mixing Dirichlet topic models and word embeddings to make lda2vec*](https://arxiv.org/abs/1605.02019).
# - Kuhn (1955),
#   [*The Hungarian method for the assignment problem*](https://doi.org/10.1002/nav.3800020109).

# %% jupyter={"source_hidden": true} tags=["record"]
# This cell records the results behind the lesson's claims, for `infoclust run` and the tests.
record(
    agreement=agreement,
    accuracy=accuracy,
    nmi=with_rcnn,
    by_seed=by_seed,
    shared_mistakes=shared | {"agreed": twins.consensus_share_},
    weak_view=weak,
    reliabilities=reliabilities,
    trusted=mixed.trusted_views_,
)

# %% [markdown] jp-MarkdownHeadingCollapsed=true tags=["solution"]
# ## Solutions

# %% [markdown] tags=["solution"]
# ### Solution 1


# %% tags=["solution"]
def majority_vote(votes):
    tallies = np.array([(votes == t).sum(axis=0) for t in range(votes.max() + 1)])
    has_majority = tallies.max(axis=0) > len(votes) / 2
    return np.where(has_majority, tallies.argmax(axis=0), -1)


check_majority_vote(majority_vote)

# %% [markdown] tags=["solution"]
# ### Solution 2


# %% tags=["solution"]
def pool_in_pieces(responses, size):
    pieces = [responses[start : start + size] for start in range(0, len(responses), size)]
    maxima = [piece.max(axis=0) for piece in pieces]
    return np.average(maxima, axis=0, weights=[len(piece) for piece in pieces])


check_pool_in_pieces(pool_in_pieces)

# %% [markdown] tags=["solution"]
# ### Solution 3
#
# The odds of being right, given agreement, are the ratio of the two ways to agree:
#
# $$\frac{a_1 a_2}{(1 - a_1)(1 - a_2) / (k - 1)} =
# \frac{a_1}{1 - a_1} \cdot \frac{(k - 1)\, a_2}{1 - a_2}.$$
#
# The first factor is the odds of the first view alone. The second factor is above 1 exactly when
# $(k - 1)\, a_2 > 1 - a_2$, that is, when $a_2 > 1/k$. So any independent view that beats random
# guessing makes the pseudo-labels more accurate.
#
# But accuracy is not all that matters. With $a_2$ near $1/k$, the views agree on only about one
# document in $k$. The network then has far fewer examples, which are hardly more accurate. They may
# also be a biased sample, as they were with the view by length.
#
# ### Solution 4
#
# Less often. The two runs see nearly the same vectors, so they make many of the same mistakes. They
# agree on more posts, and so the filter lets more mistakes through.

# %% tags=["solution"]
second_views = compare_second_views()
record(second_views=second_views)
second_views

# %% [markdown] tags=["solution"]
# ### Solution 5
#
# The NMI falls sooner. With half of the labels random, the view has lost most of its NMI, but a
# smaller part of its reliability. Naive Bayes averages over many posts, so it still learns the
# three subjects from noisy labels. Reliability tests whether the *clusters* stand for real
# subjects, more than whether each post is in the right one. Even wholly random labels keep a
# little reliability, because by chance each of their clusters leans towards some subject.

# %% tags=["solution"]
decay = {}
for share in (0, 0.5, 0.9, 1):
    spoiled = np.where(rng.random(len(by_kl)) < share, rng.integers(3, size=len(by_kl)), by_kl)
    decay[share] = {"reliability": reliability(spoiled), "NMI": nmi(three.target, spoiled)}
decay = pd.DataFrame(decay).T.rename_axis("share of random labels")
record(decay=decay)
decay.round(2)

# %% [markdown]
# ## Next
#
# [Lesson 8, your documents](08_your_documents.ipynb), puts the methods to work on a file of your
# own.
