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
# By the end of this tour you can
#
# - say what each of the course's four methods keeps information about;
# - read a table of clusters against true topics, and the three scores that sum it up;
# - cluster a list of texts with one call.
#
# You need only know what clustering is: sorting things into groups without being told the groups.
# The [primer](primer.ipynb) explains what *information* means, but you can read the tour without
# it. Allow an hour with the exercises. The code runs in about a minute, once it has downloaded the
# stories (38 MB) and two language models (400 MB).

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
dataset = "reuters8"  # any set of texts that load_dataset knows
n_topics = 5  # keep this many of its largest classes
n_documents = 400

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
    QueryScorer,
    SentenceEmbedder,
    WordCounter,
    cluster_documents,
    clustering_scores,
    load_dataset,
    plots,
    record,
)
from infoclust.course.exercises import after_prediction, checker, expect
from infoclust.generative.prompts import DEFAULT_PROMPTS

plots.use_style()
pd.set_option("display.max_colwidth", 80)

# %% [markdown]
# ## The stories
#
# These went out on the Reuters wire in 1987. Editors gave each a topic: takeovers (`acq`), oil
# (`crude`), earnings (`earn`), currencies (`money-fx`) or trade. We take equally many of each. We
# hide the topics from every method, and use them only to judge what it finds.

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
# **k-means** is the best-known clustering method. It treats each story as a point, and looks for
# groups of points that lie close together. To turn a story into a point, we can count its words.
# Or, with more care, we can reweight the counts by **TF-IDF**, which shrinks common words and evens
# out the stories' lengths. The function `run` applies some steps, and notes the labels and the
# time.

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
plots.show(
    "Two tables of clusters against topics. On counts, one cluster holds most of the "
    "stories. With TF-IDF the clusters follow the topics better, but some still mix them."
)

# %% [markdown]
# These pictures are **contingency tables**. Each row is a cluster and each column a true topic. A
# cell counts stories, and is darker the more of its cluster it holds. A perfect result would have
# one filled cell in each row and each column. Here some clusters mix topics, above all on the left.
#
# k-means asks *which stories lie close together?* The methods of this course ask another question:
# **which grouping keeps the most information?** They differ in what the information is about.

# %% jupyter={"source_hidden": true}
# This cell draws the diagram.
plots.diagram(
    [
        ["", "Words\nthat a story uses", "KL clustering\nlesson 1", ""],
        [
            "Stories",
            "Answers\nof a language model",
            "Generative\nlessons 2 and 3",
            "Consensus\nof several, lesson 7",
        ],
        ["", "Positions\nfrom an embedding", "GEMINI\nlessons 4 to 6", ""],
    ],
    [
        "Stories -> Words -> KL clustering -> Consensus",
        "Stories -> Answers -> Generative -> Consensus",
        "Stories -> Positions -> GEMINI -> Consensus",
    ],
    key=["KL clustering", "Generative", "GEMINI", "Consensus"],
)
plots.show(
    "A map of the course. KL clustering uses a story's words, generative clustering a language "
    "model's answers, and GEMINI the stories' positions. Consensus combines several clusterings."
)

# %% [markdown]
# ## Information about the words
#
# **KL clustering** looks for the groups that best predict which words a story uses. Each cluster is
# named here by the words that set it apart most.

# %%
by_words = run("KL clustering", WordCounter(), KLClustering(k, random_state=seed))
counter, kl_model = by_words
word_names = [" ".join(words) for words in kl_model.top_words(counter.words_, 4)]


def draw_table(name, cluster_names=None):
    ax = plt.subplots(figsize=(8 if cluster_names else 5.5, 3))[1]
    plots.plot_contingency(news.target, labels[name], news.target_names, cluster_names, ax)
    ax.set(title=name)


draw_table("KL clustering", word_names)
plots.show("The contingency table of KL clustering, with each cluster named by four words.")

# %% [markdown]
# (In the wire's shorthand, *cts* are cents, *dlrs* dollars, *stg* sterling, *mln* million and *shr*
# share, and *vs* compares this year's figure with last year's.)
#
# ## Information about what a language model would say
#
# A **language model** is a program that has learnt to continue a text, or to answer a question on
# it. **Generative clustering** asks one for each story's topic and keywords, and looks for the
# groups that best predict its answers. The model knows that two stories can be about one thing
# without sharing a word. This is the slow cell. To keep it short, we let the model read less of
# each story and consider fewer answers than it does by default.

# %%
light = {"n_queries": 160, "n_prefixes": 32, "max_doc_tokens": 40}
scorer = QueryScorer(prompt=DEFAULT_PROMPTS[:2], **light)
(generative,) = run(
    "generative clustering", GenerativeClustering(k, scorer=scorer, random_state=seed)
)
query_names = [" | ".join(queries) for queries in generative.top_queries(3)]
draw_table("generative clustering", query_names)
plots.show("The contingency table of generative clustering, named by the model's answers.")

# %% [markdown]
# Each cluster is named by its most telling answers. Here is the story nearest each one's centre.

# %%
pd.DataFrame(
    {
        "stories": np.bincount(generative.labels_),
        "a typical one": [news.data[i] for (i,) in generative.typical_documents(1)],
    },
    index=query_names,
)

# %% [markdown]
# The method describes a story by how well each answer suits it. The map below is made with
# **t-SNE**, which puts stories with similar descriptions near each other. Its axes have no meaning.
# Each cluster on the right has the colour of the topic that it matches best.

# %%
shares = generative.embedding_ / generative.embedding_.sum(axis=1, keepdims=True)
places = TSNE(random_state=seed).fit_transform(np.sqrt(shares))

fig, (left, right) = plt.subplots(1, 2, figsize=(10, 4.8))
plots.plot_groups(places, news.target, news.target_names, left)
plots.plot_groups(places, generative.labels_, query_names, right, like=news.target)
for ax, title in zip((left, right), ["The editors' topics", "The clusters found"], strict=True):
    ax.set_title(title)
    ax.set_axis_off()
    ax.get_legend().set(loc="upper center", bbox_to_anchor=(0.5, 0))
plots.show(
    "Two copies of a map of the stories, coloured by the editors' topics and by the clusters found. "
    "The colours agree in most places."
)

# %% [markdown]
# A fitted model can also place stories that it has never seen.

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
# A **sentence embedding** turns each story into a point, so that stories of similar meaning lie
# close together. **GEMINI** trains a *classifier*, a rule that gives each point a cluster. It
# rewards the classifier for making clusters that lie far from each other. For a fair comparison,
# k-means gets the same points.

# %%
started = time.perf_counter()
points = SentenceEmbedder().transform(news.data)
on_points = {"rows": points, "earlier": time.perf_counter() - started}

run("k-means on embeddings", k_means, **on_points)
run("GEMINI on embeddings", GeminiClustering(k, random_state=seed), **on_points)
draw_table("GEMINI on embeddings")
plots.show("The contingency table of GEMINI. Each cluster has one main topic.")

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
draw_table("consensus")
plots.show("The contingency table of the consensus of words and embeddings.")

# %% [markdown]
# A consensus need not beat its better member. [Lesson 7](07_consensus.ipynb) shows when it does.
#
# ## The one call to remember
#
# For everyday use there is `cluster_documents`. Its default method is none of the four above. It
# averages each story's embedding with those of its nearest neighbours, clusters the result, and
# refines the clusters by their words. [Lesson 9](09_how_many_clusters.ipynb) takes it apart. It
# also names the clusters, and chooses their number if you leave that out. To save time, we hand it
# the embeddings that we already have.

# %%
started = time.perf_counter()
result = cluster_documents(news.data, k, random_state=seed, embeddings=points)
labels["the default"] = result.labels
seconds["the default"] = on_points["earlier"] + time.perf_counter() - started
result.summary()

# %% [markdown]
# ## How they compare
#
# Three scores say how well clusters match the true topics. All are 1 for a perfect match.
#
# - **Accuracy (ACC)** is the share of stories that are right, if each cluster is paired with a
#   different topic in the best possible way.
# - **Normalised mutual information (NMI)** is how much a story's cluster tells you about its topic.
# - The **adjusted Rand index (ARI)** counts the pairs of stories that are rightly together or
#   rightly apart. It is scaled so that random labels score 0.

# %%
scores = pd.DataFrame(
    {name: clustering_scores(news.target, found) for name, found in labels.items()}
).T
scores["seconds"] = pd.Series(seconds)
plots.plot_scores(scores["NMI"].to_dict(), "NMI with the true topics")
plots.show("A bar chart of NMI by method. k-means on word counts is far behind all the others.")
scores.round(2)

# %% [markdown]
# k-means on raw counts is far behind, and the rest are fairly close. Methods that use the sentence
# embeddings do better than those that only count words, and the default is at or near the top.
# Generative clustering takes by far the longest, and with our light settings it is no better than
# KL clustering. Its strength lies elsewhere: you can choose what its clusters are about, as
# [lesson 10](10_ask_a_question.ipynb) shows.
#
# This is one small sample of one corpus, so a difference of a few hundredths means little. The
# [scoreboard](reproductions/scoreboard.ipynb) repeats the comparison on many corpora.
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
# Run the tour first. Where an exercise has a check, run the collapsed cell that defines it, and
# then the cell with your answer.

# %% [markdown] tags=["exercise"]
# ### Exercise 1 (code): a contingency table
#
# Write `contingency_table`, which counts the stories of each topic in each cluster. Clusters and
# topics are both numbered from 0.


# %% jupyter={"source_hidden": true} tags=["check"]
# This cell defines the check for exercise 1.
@checker
def check_contingency_table(function):
    topics, clusters = np.array([0, 0, 1, 2, 2, 2]), np.array([1, 1, 0, 0, 0, 1])
    wanted = np.array([[0, 1, 2], [2, 0, 1]])
    mistakes = [
        (wanted.T, "The rows should be the clusters."),
        (wanted > 0, "A cell never gets past 1: add to it once for each story."),
    ]
    expect(function(topics, clusters), wanted, "six stories", mistakes=mistakes)


# %% tags=["exercise"]
def contingency_table(topics, clusters):
    """Return an array with one row per cluster and one column per topic."""
    raise NotImplementedError


check_contingency_table(contingency_table)

# %% [markdown] tags=["exercise"]
# ### Exercise 2 (code): purity
#
# A simpler score than our three is **purity**. Give each cluster its commonest topic, and count the
# share of all stories that then have the right topic. Compute it from a contingency table.


# %% jupyter={"source_hidden": true} tags=["check"]
# This cell defines the check for exercise 2.
@checker
def check_purity(function):
    table = np.array([[6, 2], [3, 1], [0, 8]])
    mistakes = [
        (0.7, "You gave each topic its commonest cluster. It should be the other way round."),
        (0.8333, "You averaged over the clusters, but a large cluster should count for more."),
        (17, "That is a number of stories, not a share."),
    ]
    expect(function(table), 0.85, "three clusters and two topics", mistakes=mistakes)
    expect(function(np.array([[0, 4], [5, 0]])), 1, "a perfect clustering")


# %% tags=["exercise"]
def purity(table):
    """`table` has one row per cluster and one column per topic."""
    raise NotImplementedError


check_purity(purity)

# %% [markdown] tags=["exercise"]
# ### Exercise 3 (derivation): why we do not use purity
#
# Show that splitting a cluster in two can never lower the purity. Which clustering then has the
# highest purity of all, and why does accuracy not share this flaw?

# %% [markdown] tags=["exercise"]
# ### Exercise 4 (prediction): shuffle the words
#
# Put the words of each story in a random order, which makes it unreadable. What will that do to
# the NMI of KL clustering?


# %% tags=["exercise"]
def with_shuffled_words():
    rng = np.random.default_rng(seed)
    shuffled = [" ".join(rng.permutation(text.split())) for text in news.data]
    found = make_pipeline(WordCounter(), KLClustering(k, random_state=seed)).fit_predict(shuffled)
    both = {"as written": labels["KL clustering"], "shuffled": found}
    return {name: round(clustering_scores(news.target, t)["NMI"], 3) for name, t in both.items()}


prediction = None  # "ruin it", "lower it a little" or "nothing"
after_prediction(prediction, ["ruin it", "lower it a little", "nothing"], with_shuffled_words)

# %% [markdown] tags=["exercise"]
# ### Exercise 5 (experiment): finer subjects
#
# Ask generative clustering for twice as many clusters. The language model need not run again: its
# scores are kept in `generative.log_probs_`, and `scorer="precomputed"` takes them in place of
# texts. Do the new clusters mix the topics, or divide them?

# %% tags=["exercise"]
finer = GenerativeClustering(2 * k, scorer="precomputed", random_state=seed)
# Fit it, name its clusters with finer.top_queries(3, generative.queries_), and draw their table.

# %% [markdown]
# ## Test yourself
#
# **1.** The methods were told the number of topics, but never the topics. What were the editors'
# topics used for?
#
# <details><summary>Answer</summary>
#
# To draw equally many stories of each, and to score the results afterwards. On your own documents
# you will have no such labels, and [lesson 8](08_your_documents.ipynb) shows how to judge without.
#
# </details>
#
# **2.** One story says *petroleum* and another *crude oil*. Which methods can know from the start
# that they are alike?
#
# <details><summary>Answer</summary>
#
# Those that use a trained model: generative clustering, and anything that runs on sentence
# embeddings. To KL clustering they are unrelated words, unless other stories link them.
#
# </details>
#
# **3.** One method scores 0.02 more than another here. Is it the better method?
#
# <details><summary>Answer</summary>
#
# You cannot tell from one sample of one corpus. Change `seed` at the top, and see how far the
# scores move.
#
# </details>
#
# ## References
#
# - Lewis (1997),
#   [*Reuters-21578 text categorization collection*](https://archive.ics.uci.edu/dataset/137/reuters+21578+text+categorization+collection).
#   The stories.
# - Reimers and Gurevych (2019),
#   [*Sentence-BERT: sentence embeddings using Siamese BERT-networks*](https://arxiv.org/abs/1908.10084).
#   Sentence embeddings.
# - Van der Maaten and Hinton (2008),
#   [*Visualizing data using t-SNE*](https://www.jmlr.org/papers/v9/vandermaaten08a.html).
#   The map.

# %% jupyter={"source_hidden": true} tags=["record"]
# This cell records the results behind the lesson's claims, for `infoclust run` and the tests.
record(scores=scores, new_documents=placed)

# %% [markdown] jp-MarkdownHeadingCollapsed=true tags=["solution"]
# ## Solutions

# %% [markdown] tags=["solution"]
# ### Solution 1


# %% tags=["solution"]
def contingency_table(topics, clusters):
    table = np.zeros((clusters.max() + 1, topics.max() + 1), dtype=int)
    for topic, cluster in zip(topics, clusters, strict=True):
        table[cluster, topic] += 1
    return table


check_contingency_table(contingency_table)

# %% [markdown] tags=["solution"]
# ### Solution 2


# %% tags=["solution"]
def purity(table):
    return table.max(axis=1).sum() / table.sum()


check_purity(purity)

# %% [markdown] tags=["solution"]
# ### Solution 3
#
# After the split, both halves could keep the topic that the whole cluster had, and the same stories
# would be right as before. Each half takes its own commonest topic instead, which can only be as
# good or better. So one cluster per story has a purity of 1, although it is useless. Accuracy pairs
# each topic with one cluster only, so the stories in all further clusters count as wrong.
#
# ### Solution 4
#
# Nothing changes. KL clustering reads only how often each word occurs. Such a description is called
# a **bag of words**.

# %% tags=["solution"]
by_order = with_shuffled_words()
record(nmi_by_word_order=by_order)
by_order

# %% [markdown] tags=["solution"]
# ### Solution 5
#
# They mostly divide the topics into finer subjects, so the purity stays high.

# %% tags=["solution"]
finer.fit(generative.log_probs_)
finer_names = [" | ".join(queries) for queries in finer.top_queries(3, generative.queries_)]
ax = plt.subplots(figsize=(8, 4.2))[1]
plots.plot_contingency(news.target, finer.labels_, news.target_names, finer_names, ax)
plots.show("A contingency table of ten named clusters. Most of them lie within one topic.")
record(purity_of_finer_clusters=purity(contingency_table(news.target, finer.labels_)))

# %% [markdown]
# ## Next
#
# [Lesson 1, KL clustering](01_kl_clustering.ipynb), shows why k-means failed on the word counts.
# The [course plan](../docs/teaching.md) lists all the lessons.
