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
# # 3. Generative clustering
#
# **A generative model makes poor embeddings: can its probabilities cluster documents instead?**
#
# You need KL clustering from [lesson 1](01_kl_clustering.ipynb) and the importance weights of
# [lesson 2](02_importance_sampling.ipynb). The notebook runs in about three minutes, once the
# language model (300 MB) has been downloaded.

# %% tags=["parameters"]
seed = 0
n_stories = 500
model_name = "google/flan-t5-small"

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import torch
import transformers
from scipy.special import rel_entr
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from infoclust import (
    GenerativeClustering,
    KLClustering,
    QueryScorer,
    WordCounter,
    clustering_scores,
    load_dataset,
    plots,
    record,
)
from infoclust._nn.hub import load_cached_first  # it asks the hub only for what is not on disk
from infoclust.generative.prompts import DEFAULT_PROMPTS
from infoclust.generative.weights import query_focus

plots.use_style()
pd.set_option("display.max_colwidth", 90)

topics = ["acq", "crude", "earn", "money-fx", "trade"]
news = load_dataset(
    "reuters8", classes=topics, n_samples=n_stories, balanced=True, random_state=seed
)


def nmi(labels):
    return clustering_scores(news.target, labels)["NMI"]


# %% [markdown]
# ## The obvious way
#
# Our stories are about takeovers (`acq`), oil (`crude`), earnings (`earn`), currencies (`money-fx`)
# and trade, in equal numbers. Our model, flan-t5-small, reads a text and writes an answer. While it
# reads, it holds a vector, its *hidden state*, for each token, which is a word or a piece of one.
# The usual recipe is to average those vectors into one *embedding* per document, and run k-means.
# To draw the embeddings, we keep the two directions in which they vary most.

# %%
k_means = KMeans(5, n_init=10, random_state=seed)
bare = QueryScorer(model_name, prompt="{}")  # the story alone, with no question around it
states = StandardScaler().fit_transform(bare.pooled_states(news.data))
by_states = k_means.fit_predict(states)

fig, (left, right) = plt.subplots(1, 2, figsize=(10, 3.6))
plots.plot_groups(PCA(2, random_state=seed).fit_transform(states), news.target, topics, left)
left.get_legend().set(loc="upper left", bbox_to_anchor=(1, 1))
left.set(title="Averaged hidden states", xlabel="first direction", ylabel="second direction")
plots.plot_contingency(news.target, by_states, topics, ax=right)
right.set(title=f"k-means on them: NMI {nmi(by_states):.2f}")
plt.show()

# %% [markdown]
# The states set the earnings reports apart, but leave oil, currencies and trade in one cloud that
# k-means cuts up badly. Nothing in the model's training asked that a *distance between averaged
# states* should mean anything. It was trained for one thing: to give good probabilities to texts.
# So let us use those.
#
# ## The probability of a text
#
# We put a document $x$ into a **prompt**, such as a request for its keywords. The model writes its
# answer $y$ one token at a time, so the answer's log-probability is a sum over its tokens:
#
# $$\log p(y \mid x) = \sum_i \log p(\text{token } i \text{ of } y \mid
# \text{the tokens before it},\ x).$$

# %%
transformers.logging.set_verbosity_error()  # it reports, harmlessly, that two matrices differ
tokenizer = load_cached_first(transformers.AutoTokenizer.from_pretrained, model_name)
language_model = load_cached_first(transformers.AutoModelForSeq2SeqLM.from_pretrained, model_name)
prompt = "Text: {} List the keywords of this text."


@torch.no_grad()
def log_probability(answer, document):
    x = tokenizer(prompt.format(document), return_tensors="pt").input_ids
    y = tokenizer(answer, return_tensors="pt").input_ids
    each_step = language_model(input_ids=x, labels=y).logits[0].log_softmax(dim=-1)
    return sum(each_step[i, token].item() for i, token in enumerate(y[0]))


examples = [
    "OPEC agreed to pump fewer barrels of crude next month.",
    "The firm said that its quarterly earnings had doubled.",
]
answers = ["oil", "profit", "football"]
plain = np.array([[log_probability(y, x) for y in answers] for x in examples])
pd.DataFrame(plain, index=examples, columns=answers).round(1)

# %% [markdown]
# Neither sentence holds the word *oil* or *profit*, yet the model knows which suits which. Word
# counts could not. `QueryScorer` computes the same table, much faster, because it reads each
# document once and shares the work on answers that start alike.

# %%
language_model = None  # free its memory
own = QueryScorer(model_name, prompt=prompt, queries=answers, precision="float32")
assert np.allclose(own.fit_transform(examples), plain, atol=1e-3)

# %% [markdown]
# ## Let the model choose the queries
#
# We picked those three answers ourselves. Lesson 2 says what to do instead: draw **queries** $y_j$
# by picking stories at random and letting the model write from them. The scorer does so
# under its three usual prompts, stops each query after three tokens at most, and keeps the
# commonest.

# %%
scorer = QueryScorer(model_name, prompt=DEFAULT_PROMPTS, n_queries=600, random_state=seed)
scorer.fit(news.data)
queries = pd.DataFrame({"prompt": scorer.query_prompts_, "query": scorer.queries_})
for each_prompt, some in queries.groupby("prompt", sort=False)["query"]:
    print(f"{each_prompt}\n    {' | '.join(some[:14])}")

# %% [markdown]
# (`{lower}` stands for the story in lower case.) Some queries are topics, some are names, and some
# are broken off in mid-word. That is fine: a query need only suit some stories better than
# others. Now score every query against every story, $L_{xj} = \log p(y_j \mid x)$, and turn the
# scores into lesson 2's weights, $W_{xj} = (p(y_j \mid x) / \phi_j)^\alpha$. The picture shows
# every fourth story and query, the stories sorted by true topic and the queries by the topic that
# they suit best.

# %%
scores = scorer.transform(news.data)
model = GenerativeClustering(5, scorer="precomputed", focus=False, random_state=seed).fit(scores)
weights = model.embedding_

rows = np.argsort(news.target, kind="stable")[::4]
suits = np.array([weights[news.target == t].mean(axis=0) for t in range(5)])
columns = np.lexsort((-suits.max(axis=0), suits.argmax(axis=0)))[::4]
sizes = np.bincount(news.target[rows])
pixels = {"aspect": "auto", "interpolation": "nearest"}

fig, (left, right) = plt.subplots(1, 2, figsize=(10, 3.8), sharey=True)
fig.colorbar(left.imshow(scores[rows][:, columns], **pixels), ax=left)
fig.colorbar(right.imshow(weights[rows][:, columns], vmax=2, **pixels), ax=right, extend="max")
left.set(title="Scores L, in nats", xlabel="queries", ylabel="stories")
left.set_yticks(sizes.cumsum() - sizes / 2, topics)
right.set(title="Weights W", xlabel="queries")
plt.show()

# %% [markdown]
# The vertical stripes on the left say only that some queries are likely whatever the story.
# Dividing by $\phi_j$ removes them, and leaves blocks: queries that suit one topic.
#
# ## Named dimensions
#
# A row of $W$ is an embedding of its story. Unlike a hidden state it can be read, since every
# dimension is named by its query. Here are the largest ones for a story from each topic, leaving
# out the shortest fragments.

# %%
firsts = [np.flatnonzero(news.target == t)[0] for t in range(5)]
readable = queries["query"].str.len().to_numpy() > 3
largest = [queries["query"][np.argsort(-weights[x] * readable)].unique()[:4] for x in firsts]
pd.DataFrame(
    {
        "story": [news.data[x][:60] for x in firsts],
        "largest dimensions": [" | ".join(names) for names in largest],
    },
    index=topics,
)

# %% [markdown]
# ## The same solver as before
#
# Lesson 2's estimate sends a story to the cluster $t$ with the least
# $\sum_j W_{xj} \log \big(p(y_j \mid x) / c_{tj}\big)$, where $c_{tj}$ stands for
# $p(y_j \mid t)$: it is the cluster's centre, over the queries alone. The numerator is the same for
# every cluster, so that is
#
# $$t(x) = \arg\max_t \sum_j W_{xj} \log c_{tj}.$$
#
# This is just the rule of KL clustering, with queries for words and weights for counts. So
# **generative clustering is lesson 1's solver run on $W$**.

# %%
by_rule = (weights @ np.log(model.cluster_centers_).T).argmax(axis=1)
rule_agreement = np.mean(by_rule == model.labels_)
assert np.array_equal(KLClustering(5, random_state=seed).fit_predict(weights), model.labels_)
print(f"The rule gives the fitted label for {rule_agreement:.1%} of the stories.")

# %% [markdown]
# (A borderline story can differ, since the sequential solver also allows for how it would move the
# centre that it joins.)
#
# That is the heart of the paper's method, and we set `focus=False` to see it plainly.
#
# ## Focus
#
# By default the library adds one step. A query such as a firm's name says much about one story and
# little about any cluster. So each column of $W$ is scaled by the share of its information that
# these first clusters keep, and the solver runs again. With $P$ for the rows of $W$ scaled to sum
# to 1, and $\bar P$ for their mean, the share is query $j$'s part of $I(T;Y)$ over its part of
# $I(X;Y)$:
#
# $$\text{focus}_j = \frac{\sum_x c_{t(x)j} \log (c_{t(x)j} / \bar P_j)}
# {\sum_x P_{xj} \log (P_{xj} / \bar P_j)}.$$

# %%
shares = weights / weights.sum(axis=1, keepdims=True)
centers, overall = model.cluster_centers_[model.labels_], shares.mean(axis=0)
focus = rel_entr(centers, overall).sum(axis=0) / rel_entr(shares, overall).sum(axis=0)
joint = shares / len(shares)
cluster_shares = np.bincount(model.labels_) / len(shares)
assert np.allclose(focus, query_focus(joint, model.cluster_centers_, cluster_shares))

ranked = queries["query"][np.argsort(-focus * readable)[: readable.sum()]]
print(f"Kept in focus: {' | '.join(ranked[:6])}\nMuted: {' | '.join(ranked[-6:])}")

# %% [markdown]
# Now the default. In place of top words, a cluster has its most telling queries.

# %%
model = GenerativeClustering(5, scorer="precomputed", random_state=seed).fit(scores)
on_focused = KLClustering(5, random_state=seed).fit(weights * model.focus_)
assert np.isclose(on_focused.information_, model.information_)

names = [" | ".join(top) for top in model.top_queries(3, scorer.queries_)]
ax = plots.plot_contingency(
    news.target, model.labels_, topics, names, plt.subplots(figsize=(8, 3.4))[1]
)
ax.set(title=f"Generative clustering: NMI {nmi(model.labels_):.2f}")
plt.show()

# %% [markdown]
# The model is the one that we began with, and the clusters are better. All the steps are one call,
# `GenerativeClustering(5).fit(texts)`, whose `predict` takes new texts. Since we kept the scorer
# apart, we apply it ourselves.

# %%
new = ["OPEC agreed to pump fewer barrels next month.", "Japan protests against US tariffs."]
new_labels = model.predict(scorer.transform(new))
assigned = {text: names[t] for text, t in zip(new, new_labels, strict=True)}
assigned

# %% [markdown]
# ## The prompt is the question you ask
#
# Clusters keep information about the model's *answers*, so they depend on what it was asked. Each
# prompt owns a third of the columns, and we can cluster on each third alone. For contrast we add a
# question that has little to do with the topic.

# %%
blocks = dict(zip(["topic", "keywords", "title"], np.hsplit(scores, 3), strict=True))
off_topic = QueryScorer(
    model_name,
    prompt="Text: {} Is this good news or bad news?",
    queries=["good news", "bad news"],
)
blocks["good or bad?"] = off_topic.fit_transform(news.data)
blocks["first three together"] = scores

clusterer = GenerativeClustering(5, scorer="precomputed", random_state=seed)
by_prompt = {name: nmi(clusterer.fit_predict(block)) for name, block in blocks.items()}
plots.plot_scores(by_prompt, "NMI with the true topics").set(title="The effect of the prompt")
plt.show()

# %% [markdown]
# The wrong question gives clusters that say little about the topics. Among sensible ones the best
# differs from corpus to corpus, and without labels you cannot tell which it is. That is why the
# default pools three. [Lesson 10](10_ask_a_question.ipynb) makes use of the prompt's power to
# choose. Move the slider to see what each one groups together.


# %%
def show_prompt(prompt):
    labels = clusterer.fit_predict(blocks[prompt])
    plots.plot_contingency(news.target, labels, topics).set(
        title=f"{prompt}: NMI {nmi(labels):.2f}"
    )


plots.slider(show_prompt, prompt=list(blocks))

# %% [markdown]
# ## Where it loses
#
# First, a fairer contest. The hidden states that we began with saw no prompt. Give them the same
# three, and add the state from which the model starts to write. And try plain word counts too.

# %%
prompted = StandardScaler().fit_transform(scorer.pooled_states(news.data, writing=True))
word_counts = WordCounter().fit_transform(news.data)
contest = {
    "k-means on bare states": nmi(by_states),
    "k-means on prompted states": nmi(k_means.fit_predict(prompted)),
    "KL on words": nmi(KLClustering(5, random_state=seed).fit_predict(word_counts)),
    "generative clustering": nmi(model.labels_),
}
plots.plot_scores(contest, "NMI with the true topics")
plt.show()

# %% [markdown]
# The prompts do not rescue the states here, though on other corpora they can. But plain words come
# far closer, with no model at all: these topics are easy to tell by their words.
#
# Second, those prompts read only the first 64 tokens of each document. Newsgroup posts are long,
# and tend to begin by quoting another post. Reading on would cost time in proportion. So when most
# documents are that long, the default scorer also shows the model the *keywords* of each whole
# document: its words with the highest TF-IDF among those that tie it to other documents.

# %%
groups = ["alt.atheism", "comp.graphics", "rec.motorcycles", "sci.crypt"]
posts = load_dataset(
    "20newsgroups", classes=groups, n_samples=n_stories * 2 // 5, random_state=seed
)
long_scorer = QueryScorer(model_name, n_queries=400, random_state=seed)
post_scores = long_scorer.fit_transform(posts.data)
print(f"{long_scorer.cut_share_:.0%} of the text lies beyond the openings.")

of_opening = ["{keywords}" not in each for each in long_scorer.query_prompts_]
in_four = GenerativeClustering(4, scorer="precomputed", random_state=seed)
post_counts = WordCounter().fit_transform(posts.data)
found = {
    "openings alone": in_four.fit_predict(post_scores[:, of_opening]),
    "openings and keywords": in_four.fit_predict(post_scores),
    "KL on words": KLClustering(4, random_state=seed).fit_predict(post_counts),
}
on_posts = {name: clustering_scores(posts.target, labels)["NMI"] for name, labels in found.items()}
pd.Series(on_posts, name="NMI").round(2)

# %% [markdown]
# From the openings alone, generative clustering loses to KL clustering, which counts every word in
# a small fraction of the time. The keywords help it a great deal, but they too come from counting
# words. A well-solved word model is a strong baseline, and always worth trying first. The
# [scoreboard](reproductions/scoreboard.ipynb) compares the two on eight corpora.
#
# ## Recap
#
# - A generative model's probabilities can cluster documents that its averaged states confuse.
# - The description is a row of importance weights, with a readable name for each dimension.
# - Clustering those rows is KL clustering.
# - The prompt decides what the clusters are about, and the cut decides what they can see.
#   Keywords let a short prompt draw on a long document.
#
# ## Exercises
#
# Each solution is in the collapsed cell below its question.
#
# **1.** Build a hierarchy: split the stories in two, then split each half again. Reuse `scores`, so
# that the model need not run. Why is it better to refit the weights inside each half than to
# reuse the rows of `weights`?


# %% jupyter={"outputs_hidden": true, "source_hidden": true} tags=["solution"]
def split(members, depth, indent=""):
    """Print the tree below `members`, and return its leaves."""
    if depth == 0:
        return [members]
    # Refitting recomputes phi, so a query counts for what it tells apart *within* this group.
    halves = GenerativeClustering(2, scorer="precomputed", random_state=seed).fit(scores[members])
    leaves = []
    for t, top in enumerate(halves.top_queries(4, scorer.queries_)):
        half = members[halves.labels_ == t]
        print(f"{indent}{len(half)} stories: {' | '.join(top)}")
        leaves += split(half, depth - 1, indent + "    ")
    return leaves


leaves = split(np.arange(len(scores)), depth=2)
assert sorted(np.concatenate(leaves)) == list(range(len(scores)))

# %% [markdown]
# **2.** How many queries are needed? Cluster on 6, 30 and 300 columns of `scores` drawn at random,
# five times each.

# %% jupyter={"outputs_hidden": true, "source_hidden": true} tags=["solution"]
rng = np.random.default_rng(seed)
by_queries = {
    n: np.mean([nmi(clusterer.fit_predict(rng.permutation(scores.T)[:n].T)) for _ in range(5)])
    for n in (6, 30, 300)
}
pd.Series(by_queries, name="mean NMI").rename_axis("queries").round(2)

# %% [markdown]
# ## Papers
#
# - Du and Tanaka-Ishii (2025), *Information-theoretic generative clustering of documents*. They use
#   a larger model that was trained to write search queries, with one prompt and long queries.
# - Chung et al. (2022), *Scaling instruction-finetuned language models*: flan-t5.
#
# The last cell records the results behind this lesson's claims, for `infoclust run` and the tests.

# %%
record(
    nmi=contest,
    example_scores=pd.DataFrame(plain, index=["OPEC", "earnings"], columns=answers),
    rule_agreement=rule_agreement,
    new_documents=assigned,
    nmi_by_prompt=by_prompt,
    nmi_on_posts=on_posts,
    nmi_by_queries=by_queries,
)
