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
# # 0. A tour
#
# **What do these methods find in real news text, and how do they compare?**
#
# You need only know what clustering is: sorting things into groups without being told the groups.
# The notebook runs in two to four minutes on a laptop, once it has downloaded the stories (38 MB) and
# two language models (400 MB).

# %% tags=["parameters"]
seed = 0
dataset = "reuters8"  # any set of texts that load_dataset knows
n_topics = 5  # keep this many of its largest classes
n_documents = 1000

# %%
import time

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.manifold import TSNE
from sklearn.pipeline import make_pipeline

from infoclust import (
    ConsensusClustering,
    GeminiClustering,
    GenerativeClustering,
    KLClustering,
    SentenceEmbedder,
    WordCounter,
    cluster_documents,
    clustering_scores,
    load_dataset,
    plots,
    record,
)

plots.use_style()
pd.set_option("display.max_colwidth", 80)

# %% [markdown]
# ## The stories
#
# These went out on the Reuters wire in 1987. Editors gave each a topic: takeovers (`acq`), oil
# (`crude`), earnings (`earn`), currencies (`money-fx`) or trade. We take equally many of each,
# then hide the topics from every method, and use them only to judge what it finds.

# %%
whole = load_dataset(dataset)
largest = [whole.target_names[t] for t in np.argsort(-np.bincount(whole.target))[:n_topics]]
news = load_dataset(
    dataset, classes=largest, n_samples=n_documents, balanced=True, random_state=seed
)
k = len(news.target_names)

print(news.description)
stories = pd.DataFrame({"topic": np.array(news.target_names)[news.target], "text": news.data})
stories.groupby("topic")["text"].agg(stories="size", example="first")

# %% [markdown]
# ## The usual first try
#
# Count the words of each story, and give the counts to k-means. Or, with more care, first reweight
# them by TF-IDF, which shrinks common words and evens out the stories' lengths. In the pictures,
# each row is a cluster and each column a true topic. A cell counts stories, and is darker the more
# of its cluster it holds. A perfect result would have one filled cell in each row and column.

# %%
labels, seconds = {}, {}


def run(name, *steps, rows=news.data, earlier=0):
    started = time.perf_counter()
    pipeline = make_pipeline(*steps)
    labels[name] = pipeline.fit_predict(rows)
    seconds[name] = earlier + time.perf_counter() - started
    return pipeline


k_means = KMeans(k, n_init=10, random_state=seed)
run("k-means on counts", WordCounter(), k_means)
run("k-means on TF-IDF", WordCounter(), TfidfTransformer(sublinear_tf=True), k_means)

fig, axes = plt.subplots(1, 2, figsize=(10, 3.2))
for ax, name in zip(axes, labels, strict=True):
    plots.plot_contingency(news.target, labels[name], news.target_names, ax=ax).set(title=name)
plt.show()

# %% [markdown]
# Either way, some clusters mix topics while others split one. The methods of this course drop k-means'
# question, *which stories lie close together?*, for another: **which grouping keeps the most
# information?** They differ in what the information is about.
#
# ## Information about the words
#
# **KL clustering** looks for the groups that best predict which words a story uses. Each cluster is
# named here by its most telling words.

# %%
by_words = run("KL clustering", WordCounter(), KLClustering(k, random_state=seed))
counter, kl_model = by_words
word_names = [" ".join(words) for words in kl_model.top_words(counter.words_, 4)]


def show(name, cluster_names):
    ax = plt.subplots(figsize=(8.5, 3.2))[1]
    plots.plot_contingency(news.target, labels[name], news.target_names, cluster_names, ax)
    ax.set(title=name)


show("KL clustering", word_names)

# %% [markdown]
# (In the wire's shorthand, *cts* are cents, *dlrs* dollars, *stg* sterling, *mln* million and *shr*
# share, and *vs* compares this year's figure with last year's.)
#
# ## Information about what a language model would say
#
# A *language model* is a program that has learnt to continue a text, or to answer a question on it.
# **Generative clustering** asks one for each story's topic, keywords and title, and looks for the
# groups that best predict its answers. The model knows that two stories can be about one thing
# without sharing a word. Each cluster is named by its most telling answers. This is the slow cell.

# %%
(generative,) = run("generative clustering", GenerativeClustering(k, random_state=seed))
query_names = [" | ".join(queries) for queries in generative.top_queries(3)]
show("generative clustering", query_names)

# %% [markdown]
# Here is the story nearest the centre of each cluster.

# %%
pd.DataFrame(
    {
        "stories": np.bincount(generative.labels_),
        "a typical one": [news.data[i] for (i,) in generative.typical_documents(1)],
    },
    index=query_names,
)

# %% [markdown]
# To cluster a story, the method describes it by how well each answer suits it. The map below (made
# with t-SNE) puts stories with similar descriptions near each other. Its axes have no meaning, and
# the two copies are coloured independently: compare the groups' outlines.

# %%
shares = generative.embedding_ / generative.embedding_.sum(axis=1, keepdims=True)
places = TSNE(random_state=seed).fit_transform(np.sqrt(shares))

fig, (left, right) = plt.subplots(1, 2, figsize=(11, 5))
plots.plot_groups(places, news.target, news.target_names, left).set(title="The editors' topics")
plots.plot_groups(places, generative.labels_, query_names, right).set(title="The clusters found")
for ax in (left, right):
    ax.set_axis_off()
    ax.get_legend().set(loc="upper center", bbox_to_anchor=(0.5, 0))
plt.show()

# %% [markdown]
# A fitted model also places stories that it has never seen.

# %%
new = [
    "OPEC ministers agree to cut crude oil output",
    "Acme Corp agrees to acquire its smaller rival",
]
placed = pd.DataFrame(
    {
        "KL clustering": [word_names[t] for t in by_words.predict(new)],
        "generative clustering": [query_names[t] for t in generative.predict(new)],
    },
    index=new,
)
placed

# %% [markdown]
# ## Information about the stories' positions
#
# A *sentence embedding* turns each story into a point, so that stories of similar meaning lie close
# together. **GEMINI** trains a *classifier*, a rule that gives each point a cluster, to make clusters
# that lie as far as possible from each other. For a fair comparison, k-means gets the same points.

# %%
started = time.perf_counter()
points = SentenceEmbedder().transform(news.data)
embedding_seconds = time.perf_counter() - started

run("k-means on embeddings", k_means, rows=points, earlier=embedding_seconds)
run(
    "GEMINI on embeddings",
    GeminiClustering(k, random_state=seed),
    rows=points,
    earlier=embedding_seconds,
)
show("GEMINI on embeddings", None)

# %% [markdown]
# ## Information that several clusterings agree on
#
# Different methods make different mistakes. **Consensus** keeps the stories on which two
# clusterings agree, and trains a classifier on those to place the rest. Here it joins the two that
# we have from words and from embeddings.

# %%
members = ["KL clustering", "k-means on embeddings"]
views = [labels[name] for name in members]
consensus = ConsensusClustering(
    k, views=views, network="linear", min_reliability=0, random_state=seed
)
run("consensus", consensus, earlier=sum(seconds[name] for name in members))
show("consensus", None)

# %% [markdown]
# A consensus need not beat its better member: [lesson 7](07_consensus.ipynb) shows when it does.
#
# ## The one call to remember
#
# For everyday use there is `cluster_documents`. Its default method, `"best"`, is none of the four
# above. It averages each story's embedding over its nearest neighbours, and then lets the words
# have their say: [lesson 9](09_how_many_clusters.ipynb) takes it apart. It also names the clusters,
# and chooses their number if you leave that out. We hand it the embeddings that we already have.

# %%
started = time.perf_counter()
result = cluster_documents(news.data, k, random_state=seed, embeddings=points)
labels["the default"] = result.labels
seconds["the default"] = embedding_seconds + time.perf_counter() - started
show("the default", result.names)
result.summary()

# %% [markdown]
# ## How they compare
#
# Three scores say how well clusters match the true topics. All are 1 for a perfect match.
#
# - **ACC**, accuracy: the share of stories that are right if each cluster is paired with one topic.
# - **NMI**, normalised mutual information: how much a story's cluster tells you about its topic.
# - **ARI**, adjusted Rand index: how often two stories are rightly together or apart; 0 is chance.

# %%
scores = pd.DataFrame(
    {name: clustering_scores(news.target, found) for name, found in labels.items()}
).T
scores["seconds"] = pd.Series(seconds)
plots.plot_scores(scores["NMI"].to_dict(), "NMI with the true topics")
plt.show()
scores.round(2)

# %% [markdown]
# All four information methods beat k-means on words, and the default is at or near the top. Much of
# GEMINI's score is owed to the embeddings, on which k-means does well too. The language models
# take far longer than counting words. That time pays on some corpora and not on others, as
# [lesson 3](03_generative_clustering.ipynb) shows. Topics of very unequal size are harder:
# [lesson 1](01_kl_clustering.ipynb) shows why.
#
# ## Recap
#
# - A good clustering keeps information about something: the words, a language model's answers,
#   where the documents lie, or what other clusterings agree on.
# - Such clusters can say what they are about, and can take in new documents.
# - Words are almost free. A language model brings knowledge of its own, and costs time.
#
# ## Exercises
#
# Each solution is in the collapsed cell below its question.
#
# **1.** Ask for twice as many clusters. The model need not run again: its scores are kept in
# `generative.log_probs_`, and `scorer="precomputed"` takes them in place of texts. What finer
# subjects appear?

# %% jupyter={"outputs_hidden": true, "source_hidden": true} tags=["solution"]
finer = GenerativeClustering(2 * k, scorer="precomputed", random_state=seed)
finer.fit(generative.log_probs_)
finer_names = [" | ".join(queries) for queries in finer.top_queries(3, generative.queries_)]
ax = plt.subplots(figsize=(8.5, 4.5))[1]
plots.plot_contingency(news.target, finer.labels_, news.target_names, finer_names, ax)
plt.show()

# %% [markdown]
# **2.** With your own documents there are no true topics. But you can ask how far two methods agree
# with each other. Use `clustering_scores` on KL and generative clustering.

# %% jupyter={"outputs_hidden": true, "source_hidden": true} tags=["solution"]
agreement = clustering_scores(labels["KL clustering"], labels["generative clustering"])
pd.Series(agreement).round(2)

# %% [markdown]
# ## Where next
#
# | Lesson | Its question | Its paper |
# |---|---|---|
# | [1. KL clustering](01_kl_clustering.ipynb) | Why does k-means fail on word counts? | Slonim, Friedman and Tishby (2002) |
# | [2. Importance sampling](02_importance_sampling.ipynb) | How do you compare distributions over all possible texts? | Du and Tanaka-Ishii (2025) |
# | [3. Generative clustering](03_generative_clustering.ipynb) | Can a model's probabilities cluster documents? | the same |
# | [4. GEMINI](04_gemini.ipynb) | Why is mutual information not enough? | Ohl et al. (2022) |
# | [5. GEMINI and geometry](05_gemini_geometry.ipynb) | What do kernels and transport costs add? | the same |
# | [6. Explainable clusters](06_explainable_clusters.ipynb) | Which features and rules make a cluster? | Ohl et al. (2024) |
# | [7. Consensus](07_consensus.ipynb) | How can a supervised network help without labels? | Chen, Guo, Dai and Ling (2018) |
# | [8. Your documents](08_your_documents.ipynb) | How do I do this on my own file? | |
# | [9. How many clusters?](09_how_many_clusters.ipynb) | How does the default work, and how many clusters are there? | Slonim and Tishby (1999) |
# | [10. Ask a question](10_ask_a_question.ipynb) | Of several right clusterings, how do I get the one I want? | Wang, Shang and Zhong (2023) |
#
# Keep the [page of notation](notation.md) beside you.
#
# The last cell records the results behind this tour's claims, for `infoclust run` and the tests.

# %%
record(scores=scores, new_documents=placed)
