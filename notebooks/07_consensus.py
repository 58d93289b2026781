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
# You need k-means, TF-IDF from the [tour](00_tour.ipynb), and the idea of training a classifier
# from [lesson 4](04_gemini.ipynb). Training is *supervised* when it aims at given answers, or
# *labels*. The notebook runs in under a minute.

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
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.manifold import TSNE
from sklearn.metrics import confusion_matrix, normalized_mutual_info_score
from sklearn.pipeline import make_pipeline

from infoclust import (
    ConsensusClustering,
    WordCounter,
    cluster_documents,
    load_dataset,
    plots,
    record,
)

plots.use_style()
rng = np.random.default_rng(seed)

# %% [markdown]
# ## Two clusterings that disagree
#
# Here are posts to eight newsgroups, and two classic ways to cluster them. We call each a **view**.
#
# - **LSA**, latent semantic analysis, keeps the directions in which TF-IDF vectors vary most.
# - **LDA**, latent Dirichlet allocation, explains each post as a mixture of topics.
#
# Both end with k-means. We let the library run the whole method once, and then take it apart.
# (`min_reliability=0` turns off a safeguard that we come to at the end.)

# %%
groups = ["comp.graphics", "misc.forsale", "rec.autos", "rec.motorcycles"]
groups += ["sci.crypt", "sci.electronics", "sci.med", "sci.space"]
posts = load_dataset("20newsgroups", classes=groups, n_samples=n_documents, random_state=seed)
k = len(groups)

model = ConsensusClustering(k, views=("lsa", "lda"), min_reliability=0, random_state=seed)
lsa, lda = model.fit(posts.data).raw_view_labels_

fig, axes = plt.subplots(1, 2, figsize=(11, 3.8))
for ax, (name, labels) in zip(axes, {"LSA": lsa, "LDA": lda}.items(), strict=True):
    plots.plot_contingency(posts.target, labels, posts.target_names, ax=ax).set(title=name)
plt.show()

# %% [markdown]
# Each is mostly right, and each has faults of its own. Without the true groups we could not tell
# which to believe.
#
# ## Lining them up
#
# The obvious idea is to believe them where they agree. But `lsa == lda` means nothing, because
# each numbers its clusters in its own way. Let $N_{st}$ count the posts in LSA's cluster $s$ and
# LDA's cluster $t$. We want the one-to-one renaming $\sigma$ that agrees on most posts:
#
# $$\max_\sigma \sum_t N_{\sigma(t),\, t}.$$
#
# The *Kuhn-Munkres* (or Hungarian) algorithm finds it without trying all $k!$ renamings.

# %%
table = confusion_matrix(lsa, lda)
_, sigma = linear_sum_assignment(table.T, maximize=True)
agreed = lsa == sigma[lda]
assert np.isclose(agreed.mean(), model.consensus_share_, atol=0.005)

agreement = {"Before": np.mean(lsa == lda), "After": agreed.mean()}
fig, axes = plt.subplots(1, 2, figsize=(9, 3.4))
for ax, (name, share), labels in zip(axes, agreement.items(), [lda, sigma[lda]], strict=True):
    plots.plot_contingency(labels, lsa, [str(t) for t in range(k)], ax=ax)
    ax.tick_params(axis="x", rotation=0)
    ax.set(xlabel="LDA's cluster", ylabel="LSA's cluster", title=f"{name}: {share:.0%} agree")
plt.show()

# %% [markdown]
# The posts on the diagonal are the **consensus samples**.
#
# ## Why they are cleaner
#
# Suppose that the views are right with probabilities $a_1$ and $a_2$, and that when wrong, each
# picks one of the other $k - 1$ clusters blindly. To agree on a wrong cluster they must both err,
# *and* err alike:
#
# $$p(\text{right} \mid \text{they agree}) = \frac{a_1 a_2}{a_1 a_2 + (1 - a_1)(1 - a_2) / (k -
# 1)}.$$
#
# We peek at the true groups to check that.


# %%
def is_right(labels):
    """Say for each post whether its cluster is the one that is paired with its true group."""
    _, group_of = linear_sum_assignment(confusion_matrix(labels, posts.target), maximize=True)
    return group_of[labels] == posts.target


a1, a2 = is_right(lsa).mean(), is_right(lda).mean()
if_independent = a1 * a2 / (a1 * a2 + (1 - a1) * (1 - a2) / (k - 1))
accuracy = {
    "LSA, the disputed posts": is_right(lsa)[~agreed].mean(),
    "LSA, all posts": a1,
    "LDA, all posts": a2,
    "the agreed posts": is_right(lsa)[agreed].mean(),
}
plots.plot_scores(accuracy | {"the formula": if_independent}, "share in the right cluster")
plt.show()

# %% [markdown]
# The agreed posts are far cleaner than either view, though not as clean as the formula hopes. The
# views read the same words, so some of their mistakes are shared.
#
# ## A network learns from them
#
# We now have a large, fairly clean, labelled set, made without labels. Train a classifier on these
# *pseudo-labels*, and it can place the disputed posts too.
#
# Chen and colleagues use a recurrent convolutional network, or **RCNN**. Each word $i$ of a post
# has a vector $e_i$. A *recurrent* network reads one word at a time and keeps a running summary.
# One reads from the left, and sums up the words before $i$ as $l_i$; another reads from the right,
# and gives $r_i$. The three are mixed, $\tanh$ squeezes each number to between $-1$ and 1, and the
# post's *features* $h$ are the strongest responses over all its words:
#
# $$h = \max_i \tanh\big(\operatorname{mix}(l_i, e_i, r_i)\big), \qquad
# p(t \mid x) = \operatorname*{softmax}_t \big(\operatorname{classes}(h)\big).$$
#
# Both *mix* and *classes* are weighted sums of their inputs, with weights that training sets.

# %%
rcnn = model.network_.model
words = torch.tensor(rng.integers(1, 1000, 16))  # any 16 words, by their numbers

with torch.no_grad():
    e = rcnn.words(words)
    from_left, from_right = rcnn.contexts(e)[0].chunk(2, dim=1)
    nothing = torch.zeros_like(from_left[:1])
    left, right = torch.cat([nothing, from_left[:-1]]), torch.cat([from_right[1:], nothing])
    h = torch.tanh(rcnn.mix(torch.cat([left, e, right], dim=1))).amax(dim=0)
    assert torch.allclose(h, rcnn(words[None])[0], atol=1e-5)
print(f"16 words become {len(h)} features.")

# %% [markdown]
# The library makes the word vectors from the corpus itself. It reads a long post 16 words at a
# time, and averages the $h$. It holds aside a tenth of the pseudo-labels, and stops when it
# predicts those no better: no true label is involved.
#
# The last step clusters the features $h$ of *all* the posts. On these maps (made with t-SNE, from a
# sample), posts lie close if their features do. Colours are the true groups.

# %%
to_lsa = make_pipeline(
    WordCounter(), TfidfTransformer(sublinear_tf=True), TruncatedSVD(50, random_state=seed)
)
features = {"Before: LSA": to_lsa.fit_transform(posts.data), "After: the RCNN's h": model.features_}

fig, axes = plt.subplots(1, 2, figsize=(11, 4.2))
for ax, (title, rows) in zip(axes, features.items(), strict=True):
    places = TSNE(metric="cosine", random_state=seed).fit_transform(rows[:1000])
    plots.plot_groups(places, posts.target[:1000], posts.target_names, ax).set(title=title)
    ax.set_axis_off()
axes[0].get_legend().remove()
axes[1].get_legend().set(loc="center left", bbox_to_anchor=(1, 0.5))
plt.show()

# %% [markdown]
# The network has pulled the groups apart. But beware: it would draw tidy islands for *any* labels
# that it could learn. Only the colours within the islands show that they are the right ones.
#
# ## The control
#
# Is the gain from the agreement, or just from the network? Train the same network on one view
# alone. It then has every post to learn from, mistakes and all. NMI is 1 for the true groups.


# %%
def nmi_of(labels):
    return normalized_mutual_info_score(posts.target, labels)


alone = ConsensusClustering(k, views=[lsa], random_state=seed).fit(posts.data)
nmi = {
    "LSA": nmi_of(lsa),
    "LDA": nmi_of(lda),
    "RCNN on LSA alone": nmi_of(alone.labels_),
    "RCNN on the consensus": nmi_of(model.labels_),
}
plots.plot_scores(nmi, "NMI with the true groups")
plt.show()

# %% [markdown]
# The network alone helps a little, by smoothing over its teacher's stray mistakes. The pair beats
# both its members. How much it adds to the network alone depends on the second view: with a seed at
# which LDA is far weaker than LSA, it adds nothing.
#
# ## Where it loses
#
# **Views that share their mistakes.** On Reuters' earnings reports and takeovers, LSA and KL
# clustering make nearly the same split, so there is nothing to filter. From here on we use
# `network="linear"`, a classifier with straight boundaries that trains in a moment.

# %%
news = load_dataset("reuters8", classes=["acq", "earn"], n_samples=2000, random_state=seed)
twins = ConsensusClustering(
    2, views=["lsa", "kl"], network="linear", min_reliability=0, random_state=seed
)
twins.fit(news.data)

found = dict(zip(["LSA", "KL", "consensus"], [*twins.view_labels_, twins.labels_], strict=True))
shared = {name: normalized_mutual_info_score(news.target, t) for name, t in found.items()}
print(f"They agree on {twins.consensus_share_:.1%} of the stories. NMI:")
pd.Series(shared).round(2)

# %% [markdown]
# So high agreement is no proof of quality. The cure is a view of another *kind*, such as one that
# brings a language model's knowledge.
#
# **A weak view** does active harm: the posts on which it happens to agree are a small, odd sample.
# The library guards against that without labels. It deals each post's words into two halves, and
# asks whether the halves point to the same cluster. They do if the clusters are real subjects. A
# view with a much lower such *reliability* than the best is set aside.
#
# Here we take three newsgroups, and the weak view sorts the posts by their length.

# %%
three = load_dataset("20newsgroups", classes=groups[2::2], n_samples=900, random_state=seed)
by_length = pd.qcut([len(text) for text in three.data], 3).codes
mixed = ConsensusClustering(3, views=["kl", by_length], network="linear", random_state=seed)

found = {}
with warnings.catch_warnings(record=True) as caught:
    found["every view votes"] = mixed.set_params(min_reliability=0).fit_predict(three.data)
    found["the weak one set aside"] = mixed.set_params(min_reliability=0.8).fit_predict(three.data)
found["KL alone"] = mixed.view_labels_[0]

print("Reliability of KL and of length, in nats:", mixed.reliabilities_.round(2))
print(*(f"Warning: {warning.message}" for warning in caught), sep="\n")
weak = {name: normalized_mutual_info_score(three.target, t) for name, t in found.items()}
pd.Series(weak, name="NMI").round(2)

# %% [markdown]
# ## Recap
#
# - Two clusterings must be aligned before they can be compared.
# - Where they agree they are mostly right, because independent mistakes seldom coincide.
# - A classifier trained there places the rest better than either view did.
# - It needs views that are both good and different. Reliability can expose a bad view, but nothing
#   without labels can expose a mistake that all the views share.
#
# ## Exercises
#
# Each solution is in the collapsed cell below its question.
#
# **1.** Does the RCNN earn its keep? Give the same two views to `network="linear"`.

# %% jupyter={"outputs_hidden": true, "source_hidden": true} tags=["solution"]
linear = ConsensusClustering(
    k, views=[lsa, lda], network="linear", min_reliability=0, random_state=seed
)
nmi["linear, on the consensus"] = nmi_of(linear.fit_predict(posts.data))
pd.Series(nmi, name="NMI").round(2)

# %% [markdown]
# **2.** `cluster_documents(..., method="fast")` is a consensus of KL clustering and LSA, and it
# names its clusters. Run it, and read the three posts that it is least sure of.

# %% jupyter={"outputs_hidden": true, "source_hidden": true} tags=["solution"]
result = cluster_documents(posts.data, k, method="fast", random_state=seed)
for row in np.argsort(result.confidence)[:3]:
    print(
        f"{result.confidence[row]:.2f} {result.names[result.labels[row]]}: {posts.data[row][:70]}"
    )
result.summary().drop(columns="typical document")

# %% [markdown]
# ## Papers
#
# - Chen, Guo, Dai and Ling (2018), *Pseudo-supervised approach for text clustering based on
#   consensus analysis*. Their views also include DocNADE and lda2vec, here `"docnade"` and
#   `"lda2vec"`.
# - Lai, Xu, Liu and Zhao (2015), *Recurrent convolutional neural networks for text classification*.
#
# The last cell records the results behind this lesson's claims, for `infoclust run` and the tests.

# %%
record(
    agreement=agreement,
    accuracy=accuracy,
    if_independent=if_independent,
    nmi=nmi,
    shared_mistakes=shared | {"agreed": twins.consensus_share_},
    weak_view=weak,
)
