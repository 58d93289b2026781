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
# # 10. Ask a question
#
# **The same documents have several right clusterings: how do I get the one I want?**
#
# You need the idea of [lesson 3](03_generative_clustering.ipynb): a language model's probabilities
# can describe a document. The notebook runs in about two minutes, once it has downloaded the
# language model flan-t5-base (1 GB). It needs about 1.8 GB of memory.

# %% tags=["parameters"]
seed = 0
n_messages = 108
question = "Who was the purchase for?"  # near the end, you ask your own

# %%
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.special import rel_entr, softmax
from sklearn.manifold import TSNE

from infoclust import (
    GenerativeClustering,
    QueryScorer,
    cluster_documents,
    clustering_scores,
    load_dataset,
    plots,
    record,
)

plots.use_style()
pd.set_option("display.max_colwidth", 160)

# %% [markdown]
# ## One corpus, three right answers
#
# Here are some complaints to a shop. They are made up, so that we know the truth about each: what
# was bought, what went wrong, and how the writer feels. Each of the three is drawn on its own, and
# is put in one of several ways. So is the person for whom the thing was bought.

# %%
WORDINGS = {
    "product": {
        "computer": ["a laptop", "a desktop PC", "a new computer", "a gaming laptop"],
        "furniture": ["a sofa", "an armchair", "a dining table", "a wooden bed"],
        "shoes": ["a pair of boots", "running shoes", "leather sandals", "a pair of sneakers"],
    },
    "problem": {
        "late": [
            "The delivery came three weeks late.",
            "The parcel was delayed again and again.",
            "I had to wait two months for the order.",
            "The courier missed the promised date by a long way.",
        ],
        "damaged": [
            "The order arrived broken.",
            "There was a big crack down one side.",
            "The goods were scratched and torn.",
            "Everything in the box was smashed.",
        ],
        "overcharged": [
            "You charged my card twice.",
            "The bill was far higher than the price shown.",
            "You took fifty dollars too much from my account.",
            "The invoice has a fee that I never agreed to.",
        ],
    },
    "feeling": {
        "angry": ["I am furious!", "This is an outrage!", "How dare you!", "My blood is boiling."],
        "sad": ["I am heartbroken.", "I cried all evening.", "I feel so low.", "It saddens me."],
        "happy": [
            "No worries, I am still happy.",
            "Never mind, I am glad that I chose you.",
            "All the same, I am very pleased.",
            "It is fine, and I love your shop.",
        ],
    },
    "person": {name: [f"my {name}"] for name in ("daughter", "father", "boss")},
}

rng = np.random.default_rng(seed)
truth = pd.DataFrame({facet: rng.choice(list(WORDINGS[facet]), n_messages) for facet in WORDINGS})
template = "I ordered {product} for {person}. {problem} {feeling}"
messages = [
    template.format(**{facet: rng.choice(WORDINGS[facet][row[facet]]) for facet in WORDINGS})
    for _, row in truth.iterrows()
]
facets = ["product", "problem", "feeling"]
truth[facets].assign(message=messages).head()

# %% [markdown]
# The buyer for the shop wants these sorted by product, the warehouse by problem, and the person who
# replies by feeling. All three are right.
#
# ## The obvious way
#
# The default method clusters sentence embeddings. We score its clusters against each truth by NMI,
# which is 1 for a perfect match and near 0 for no relation.


# %%
def scores(labels):
    return {facet: clustering_scores(truth[facet], labels)["NMI"] for facet in facets}


by_default = cluster_documents(messages, 3, random_state=seed)
plots.plot_scores(scores(by_default.labels), "NMI").set(title="What the default clusters match")
plt.show()

# %% [markdown]
# It finds one of the three at best. An embedding is a single point for each document, fixed before
# we said what we care about, so no setting can tell it to look at something else.
#
# ## Put the question in the prompt
#
# Generative clustering keeps information about $p(y \mid x)$, what a model would write from the
# document $x$. If the prompt holds a question $q$, it keeps information about the *answer*,
# $p(y \mid x, q)$, and drops whatever does not change that answer. Here is that probability for
# three answers that we list in the prompt, scaled to sum to 1:
#
# $$p(y_j \mid x, q) = \frac{\exp L_{xj}}{\sum_k \exp L_{xk}},$$
#
# where $L_{xj}$ is the log-probability that the model writes the answer $y_j$.

# %%
answers = ["late", "damaged", "overcharged"]
options = "".join(f"\n- {answer}" for answer in answers)
prompt = 'Text: "{}" What went wrong?\nOPTIONS:' + options
scorer = QueryScorer("google/flan-t5-base", prompt=prompt, queries=answers, verbose=False)
probs = softmax(scorer.fit_transform(messages), axis=1)
pd.DataFrame(probs, columns=answers).assign(message=messages).head().round(2)

# %% [markdown]
# A model likes some answers more than others, whatever the document. So before we choose, we divide
# each answer's probability by that *prior* liking $\pi_j$:
#
# $$t(x) = \arg\max_j \frac{p(y_j \mid x, q)}{\pi_j}.$$
#
# The liking shows in the mean probability over our documents, but an answer can also be common
# because it is often true. It shows in the probability for empty documents too, but those are odd
# inputs. So the library corrects only as far as the two agree: $\log \pi_j$ is the median of those
# two logarithms, each centred, and zero.

# %%
empty = softmax(scorer.transform(["", "N/A", "..."]), axis=1)
likings = [np.log(rows.mean(axis=0)) for rows in (probs, empty)]
log_prior = np.median([*(each - each.mean() for each in likings), np.zeros(3)], axis=0)
chosen = np.array(answers)[(probs / np.exp(log_prior)).argmax(axis=1)]

with_answers = cluster_documents(messages, by="What went wrong?", answers=answers)
# The library scores an answer only as far as tells it from the others, so a few may differ.
assert np.mean(chosen == with_answers.label_names) > 0.85
pd.crosstab(truth["problem"], pd.Series(with_answers.label_names, name="cluster"))

# %% [markdown]
# ## Let the model find the answers
#
# Often we do not know the categories. Then leave out `answers`. The library takes the 512 words
# with which the model's answers most often start, passing over fillers such as "a" and "the".
# (If the model answers in sentences, the library first asks it for one word.) Those words
# are the queries of lesson 3, and the rest is generative clustering as before. Each cluster is
# named by the answers that are likely in it and less so in the others.


# %%
def ask(texts, n_clusters, question):
    """Cluster by a question, and print the result's notes, warnings included, as plain lines."""
    with warnings.catch_warnings(action="ignore"):
        result = cluster_documents(texts, n_clusters, by=question, random_state=seed)
    print(*result.notes, sep="\n")
    return result


questions = {
    "product": "What kind of product was ordered?",
    "problem": "What went wrong?",
    "feeling": "What emotion does the writer express?",
}
results = {facet: ask(messages, 3, questions[facet]) for facet in facets}
nmi = pd.DataFrame({questions[facet]: scores(results[facet].labels) for facet in facets}).T
nmi.round(2)

# %% [markdown]
# Each question finds its own truth, and says little about the other two. (The library remarks that
# what went wrong is much like the topic of a complaint. Here that is no fault. We return to it
# below.)
#
# In the maps below, made with t-SNE, messages lie close together if they get similar answers. The
# colours show the truth, which the method never saw, and the boxes are the names that it gave to
# its clusters.

# %% jupyter={"source_hidden": true}
fig, axes = plt.subplots(1, 3, figsize=(11, 4.2))
for ax, (facet, result) in zip(axes, results.items(), strict=True):
    places = TSNE(perplexity=min(25, n_messages / 4), random_state=seed).fit_transform(
        result.points()
    )
    classes, numbers = np.unique(truth[facet], return_inverse=True)
    plots.plot_groups(places, numbers, classes, ax)
    lowest = result.labels[places[:, 1].argmin()]
    for t, name in enumerate(result.names):  # above each cluster, but below the lowest
        members = places[result.labels == t]
        x, side = np.median(members[:, 0]), -1 if t == lowest else 1
        edge = side * (side * members[:, 1]).max()
        box = {"boxstyle": "round", "facecolor": "white", "edgecolor": "0.6"}
        beside = {"xytext": (0, 16 * side), "textcoords": "offset points", "ha": "center"}
        ax.annotate(name, (x, edge), bbox=box, parse_math=False, va="center", **beside)
    ax.set(title=f"“{questions[facet]}”", xticks=[], yticks=[])
    ax.margins(0.2)
    for dots in ax.collections:
        dots.set_sizes([30])
    ax.spines[:].set(visible=True, color="0.8")
    place = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "ncols": 3}
    ax.legend(ax.collections, classes, handletextpad=0, columnspacing=1, **place)
plt.show()

# %% [markdown]
# `result.points()` holds $p(y \mid x, q)^{1/4}$ for each message, scaled to length 1. So we can
# recover the probabilities, and check that the clusters are indeed those of lesson 3's estimator.


# %%
def answer_probabilities(result):
    powers = result.points().astype(float).clip(1e-8) ** 4
    return powers / powers.sum(axis=1, keepdims=True)


log_probs = np.log(answer_probabilities(results["product"]))
plain = GenerativeClustering(3, scorer="precomputed", random_state=seed).fit_predict(log_probs)
assert clustering_scores(plain, results["product"].labels)["ACC"] > 0.95

# %% [markdown]
# The result is an ordinary one, which you can edit, save and report on as in
# [lesson 8](08_your_documents.ipynb). It puts its own question to new documents.

# %%
new = "The courier brought my slippers a month late. I am so angry!"
placed = {facet: result.names[result.predict([new])[0]] for facet, result in results.items()}
placed

# %% [markdown]
# ## Where a small model fails
#
# **It always answers**, even if the documents do not say. The sign is that it gives every document
# the same probabilities. We can measure that as the mutual information between document and answer,
# where $\bar p$ is the mean of $p(y \mid x, q)$ over the $n$ documents:
#
# $$I(X;Y) = \frac{1}{n} \sum_x \mathrm{KL}\big[p(Y \mid x, q) \,\|\, \bar p\big].$$


# %%
def information(result):
    p = answer_probabilities(result)
    return rel_entr(p, p.mean(axis=0)).sum(axis=1).mean()


unanswerable = ask(messages[:40], 3, "How tall is the writer?")
nats = {questions[facet]: information(results[facet]) for facet in facets}
nats["How tall is the writer?"] = information(unanswerable)
pd.Series(nats, name="I(X;Y), nats").round(2)

# %% [markdown]
# The library makes that check too, and its warning is the first line above.
#
# **It falls back on the topic** when a question is beyond it. Let us move to real text: Reuters
# stories on oil and on trade. Asked for a fact that a story states, the model does well.

# %%
news = load_dataset(
    "reuters8", classes=["crude", "trade"], n_samples=50, balanced=True, random_state=seed
)
stories = [" ".join(story.split()[:40]) for story in news.data]  # the openings, to save time
by_country = ask(stories, 5, "Which country is the story about?")
by_country.summary()[["name", "size", "typical document"]]

# %% [markdown]
# All of these stories are in one style, that of a news wire. Asked about style, the model does not
# say so. It tells us their subjects again.

# %%
by_style = ask(stories, 2, "What is the writing style of this text?")
style_against_topic = clustering_scores(news.target, by_style.labels)["NMI"]
plots.plot_contingency(news.target, by_style.labels, news.target_names, by_style.names)
plt.show()

# %% [markdown]
# The warning above comes when the answers follow those to "What is the topic of this text?". That
# check does not catch every case. So **read the names**: if they are not answers to your
# question, then neither are the clusters. The model also knows little beyond English, and is poor
# at counting and at reasoning in several steps. The [benchmarks](../docs/benchmarks.md#questions)
# score it on real corpora, where it is far from perfect.
#
# ## Your turn
#
# Type a question of your own between the quotes in place of `question`, and run the cell. With
# `"auto"`, the library chooses the number of clusters.

# %%
own = ask(messages, "auto", question)
own.summary()[["name", "size", "typical document"]]

# %% [markdown]
# ## Recap
#
# - A corpus has many right clusterings, and an embedding picks one for you.
# - With a question in the prompt, generative clustering keeps information about the answer alone.
# - List the `answers` if you know them. Otherwise the model's own answers name the clusters.
# - A small model answers even when it cannot. Check that the answers vary, and read the names.
#
# ## Exercises
#
# Each solution is in the collapsed cell below its question.
#
# **1.** Predict, and then check: if you cross the clusters by product with those by problem, how
# well do the nine groups match the nine true pairs? No model needs to run.

# %% jupyter={"outputs_hidden": true, "source_hidden": true} tags=["solution"]
pairs = 3 * results["product"].labels + results["problem"].labels
crossed = clustering_scores(truth["product"] + truth["problem"], pairs)["NMI"]
# The two truths are independent, so information adds up: this is near the mean of the two scores.
print(f"NMI {crossed:.2f}")

# %% [markdown]
# **2.** Why not divide by the mean probability alone? Keep all the late orders and only two of each
# other kind, and compare that rule's accuracy with the accuracy of no correction. Reuse `probs`.

# %% jupyter={"outputs_hidden": true, "source_hidden": true} tags=["solution"]
keep = (truth["problem"] == "late") | (truth.groupby("problem").cumcount() < 2)
skewed = probs[keep]
on_skewed = {
    rule: np.mean(np.array(answers)[(skewed / prior).argmax(axis=1)] == truth["problem"][keep])
    for rule, prior in {"no correction": 1, "the mean alone": skewed.mean(axis=0)}.items()
}
# The mean takes a common truth for a liking, and so pushes documents towards the rare answers.
pd.Series(on_skewed, name="accuracy").round(2)

# %% [markdown]
# ## Papers
#
# - Du and Tanaka-Ishii (2025), *Information-theoretic generative clustering of documents*. They
#   name clustering by a prompt as future work.
# - Wang, Shang and Zhong (2023), *Goal-driven explainable clustering via language descriptions*.
# - Zhao et al. (2021), *Calibrate before use*: the liking of a model for empty inputs.
#
# The last cell records the results behind this lesson's claims, for `infoclust run` and the tests.

# %%
record(
    default=scores(by_default.labels),
    with_answers=np.mean(truth["problem"] == with_answers.label_names),
    nmi=nmi,
    placed=placed,
    information=nats,
    unanswerable=unanswerable.notes,
    countries=by_country.names,
    style_against_topic=style_against_topic,
    own=own.names,
    crossed=crossed,
    on_skewed=on_skewed,
)
