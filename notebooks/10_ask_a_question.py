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
# By the end of this lesson you can
#
# - cluster documents by their answers to a question, with or without a list of possible answers;
# - correct for a language model's bias towards some answers;
# - recognise when the model has not answered your question.
#
# You need the idea of [lesson 3](03_generative_clustering.ipynb), that a language model's
# probabilities can describe a document, and mutual information from the [primer](primer.ipynb).
# Allow two hours with the exercises. The code runs in a minute or two, once it has downloaded the
# language model flan-t5-base (1 GB).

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
n_messages = 54  # a multiple of 27 gives every kind of complaint equally often
question = "Who was the purchase for?"  # for exercise 5, in which you ask your own

# %%
import warnings
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.special import rel_entr, softmax
from sklearn.manifold import TSNE

from infoclust import (
    GenerativeClustering,
    QueryScorer,
    cluster_documents,
    clustering_accuracy,
    clustering_scores,
    load_dataset,
    plots,
    record,
)
from infoclust.course.exercises import after_prediction, checker, expect, require

plots.use_style()
pd.set_option("display.max_colwidth", 160)
rng = np.random.default_rng(seed)

# %% [markdown]
# ## One corpus, three right answers
#
# Here are some complaints to a shop. They are made up, so that we know three things about each: the
# product, the problem, and the writer's feeling. We call these its **facets**. Each facet has three
# values, and each value can be worded in four ways. All 27 combinations are equally common, so one
# facet says nothing about another.

# %% jupyter={"source_hidden": true}
# This cell writes the complaints, as `messages`, and their facets, as `truth`.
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

facets = ["product", "problem", "feeling"]
combinations = np.array([*product(*(WORDINGS[facet] for facet in facets))])
truth = pd.DataFrame(combinations[rng.permutation(n_messages) % 27], columns=facets)
truth["person"] = rng.choice(list(WORDINGS["person"]), n_messages)
template = "I ordered {product} for {person}. {problem} {feeling}"
messages = [
    template.format(**{facet: rng.choice(WORDINGS[facet][row[facet]]) for facet in WORDINGS})
    for _, row in truth.iterrows()
]
truth[facets].assign(message=messages).head()

# %% [markdown]
# The shop's buyer wants these sorted by product, the warehouse by problem, and the person who
# replies by feeling. All three clusterings are right.
#
# ## The obvious way
#
# Cluster the complaints by their words, with the KL clustering of lesson 1. We score the clusters
# against each facet by NMI, which is 1 for a perfect match and near 0 for no relation.


# %%
def scores(labels):
    return {facet: clustering_scores(truth[facet], labels)["NMI"] for facet in facets}


by_words = cluster_documents(messages, 3, "kl", seed)
plots.plot_scores(scores(by_words.labels), "NMI").set(title="What clusters of words match")
plots.show("A bar chart of NMI with the three facets. All three bars are low.")

# %% [markdown]
# These clusters match no facet well, because the words of all three are mixed together. A sentence
# embedding might follow one of the facets, but we would have no say in which. Like the word counts,
# it describes each document once, before we have said what we care about.
#
# ## Put the question in the prompt
#
# Generative clustering describes a document $x$ by $p(y \mid x)$, the distribution of the texts $y$
# that a language model would write from it. The model's input is called the **prompt**. If we add a
# question $q$ to the prompt, then $y$ is an *answer*, and the distribution is $p(y \mid x, q)$. The
# clusters then keep information about the answer, and ignore whatever does not affect it.

# %% jupyter={"source_hidden": true}
# This cell draws the diagram.
plots.diagram(
    [
        [
            "Document\n$x$",
            "Language model\nreads the document\nand the question",
            "Answers\n$p(y \\mid x, q)$",
            "Answers listed\ncalibrate, and take\nthe most probable",
            "Clusters\nnamed by\ntheir answers",
        ],
        [
            "Question\n$q$",
            "",
            "",
            "No list\ngenerative clustering\nof the distributions",
        ],
    ],
    [
        "Document -> Language model -> Answers -> Answers listed -> Clusters",
        "Question -> Language model",
        "Answers -> No list -> Clusters",
    ],
    key=["Question"],
)
plots.show(
    "A diagram. A language model reads a document and a question, and gives a distribution over "
    "answers. Listed answers become the clusters. Otherwise the distributions are clustered."
)

# %% [markdown]
# ### When you know the possible answers
#
# List them in the prompt. Let $L_{xj}$ be the log-probability that the model writes answer $y_j$
# for document $x$. The model could also write something else, so we rescale the probabilities of
# our answers to sum to 1. That is the softmax function:
#
# $$p(y_j \mid x, q) = \frac{\exp L_{xj}}{\sum_{j'} \exp L_{xj'}}.$$

# %%
answers = ["late", "damaged", "overcharged"]
options = "".join(f"\n- {answer}" for answer in answers)
prompt = 'Text: "{}" What went wrong?\nOPTIONS:' + options  # the document replaces the {}
scorer = QueryScorer("google/flan-t5-base", prompt=prompt, queries=answers, verbose=False)
probs = softmax(scorer.fit_transform(messages), axis=1)
pd.DataFrame(probs, columns=answers).assign(message=messages).head().round(2)

# %% [markdown]
# A model favours some answers whatever the document says, for example because they are common
# words. Call its bias towards answer $j$ the **prior** $\pi_j$. To **calibrate** the model is to
# divide by the prior before we choose the most probable answer:
#
# $$t(x) = \operatorname*{argmax}_j \frac{p(y_j \mid x, q)}{\pi_j}.$$
#
# We can estimate the prior in two ways. One is the answer's mean probability over our documents.
# The other is its mean probability for empty documents, such as "N/A".

# %%
empty = softmax(scorer.transform(["", "N/A", "..."]), axis=1)
estimates = np.array([probs.mean(axis=0), empty.mean(axis=0)])
pd.DataFrame(estimates, ["our documents", "empty documents"], answers).round(2)

# %% [markdown]
# Both estimates show a bias towards *overcharged*, but they differ on its size, and neither is safe
# alone. The first depends on what our documents really say, and the second on how the model treats
# a very unusual input. So the library corrects only as far as both agree.
#
# Take the logarithms of each estimate, and subtract their mean over the answers. Call the results
# $u_j$ and $u'_j$. They are positive for a favoured answer, and negative for a neglected one. Then
#
# $$\log \pi_j = \operatorname{median}(u_j,\; u'_j,\; 0).$$
#
# If the two have the same sign, this median is the one that is nearer to zero. If their signs
# differ, it is zero, and that answer is not corrected.

# %%
u = np.log(estimates) - np.log(estimates).mean(axis=1, keepdims=True)
log_prior = np.median([*u, np.zeros(3)], axis=0)
chosen = np.array(answers)[(probs / np.exp(log_prior)).argmax(axis=1)]
pd.crosstab(truth["problem"], pd.Series(chosen, name="answer chosen"))

# %% [markdown]
# Most complaints get the right answer. The library does all this in one call, which we try on the
# first 27 messages. It scores only as much of each answer as is needed to tell it from the others,
# so a few of its choices may differ from ours.

# %%
with_answers = cluster_documents(messages[:27], by="What went wrong?", answers=answers)
assert np.mean(chosen[:27] == with_answers.label_names) > 0.8
with_answers.summary()[["name", "size"]]

# %% [markdown]
# ### When you do not know the answers
#
# Often we do not know the categories, and that is why we cluster. Then leave out `answers`, and the
# library takes three steps.
#
# 1. For each document, it finds the probability of each word with which the answer might start. It
#    skips words such as *a* and *the*. If the model tends to answer in whole sentences, the library
#    adds a request for one word to the question.
# 2. It keeps the 512 words that are most probable across the corpus. They take the place of lesson
#    3's queries, and generative clustering runs on their probabilities.
# 3. It names each cluster by the answers that are probable in it, and less so in the others.
#
# We ask one question for each facet.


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
# Each question gives clusters that match its own facet far better than the other two. (If a note
# says that the answers repeat the topics, that is harmless here, since the product and the problem
# *are* the topic of a complaint. We return to that note below.)
#
# The maps below are made with t-SNE, which places messages close together if they get similar
# answers. The colours show the true facet, which the method never saw. After each true value, the
# legend quotes the name of the cluster that matches it.

# %% jupyter={"source_hidden": true}
# This cell draws the three maps.
fig, axes = plt.subplots(1, 3, figsize=(11, 4.4))
for ax, (facet, result) in zip(axes, results.items(), strict=True):
    t_sne = TSNE(perplexity=min(25, n_messages / 4), random_state=seed)
    classes, numbers = np.unique(truth[facet], return_inverse=True)
    _, matching = linear_sum_assignment(pd.crosstab(numbers, result.labels), maximize=True)
    names = [f"{value}: “{result.names[t]}”" for value, t in zip(classes, matching, strict=True)]
    plots.plot_groups(t_sne.fit_transform(result.points()), numbers, names, ax)
    ax.set(title=f"“{questions[facet]}”", xticks=[], yticks=[])
    ax.spines[:].set(visible=True, color="0.8")
    for dots in ax.collections:
        dots.set_sizes([30])
    ax.legend(ax.collections, names, loc="upper center", bbox_to_anchor=(0.5, 0))
plots.show(
    "Three maps of the same complaints, one for each question. They group by product in the "
    "first, by problem in the second, and by feeling in the third."
)

# %% [markdown]
# `result.points()` holds the vectors behind these maps. Each is $p(y \mid x, q)^{1/4}$, scaled to
# length 1. The power flattens the distribution, like $\alpha$ in lesson 2, so that less probable
# answers count too. We undo it, and check that lesson 3's method finds the same clusters.


# %%
def answer_probabilities(result):
    powers = result.points().astype(float).clip(1e-8) ** 4
    return powers / powers.sum(axis=1, keepdims=True)


log_probs = np.log(answer_probabilities(results["product"]))
plain = GenerativeClustering(3, scorer="precomputed", random_state=seed).fit_predict(log_probs)
assert clustering_accuracy(plain, results["product"].labels) > 0.95

# %% [markdown]
# You can edit, save and report on such a result, as in [lesson 8](08_your_documents.ipynb). It
# remembers its question, and asks it about new documents.

# %%
new = "The courier brought my slippers a month late. I am so angry!"
placed = {facet: result.names[result.predict([new])[0]] for facet, result in results.items()}
placed

# %% [markdown]
# ## Where it loses
#
# ### The model answers even when the documents do not say
#
# No complaint says how tall its writer is. Asked that, the model still answers, but it gives every
# document nearly the same probabilities. We can measure how much they vary by the mutual
# information between the document and the answer. Let $p(Y \mid q)$ be the mean of
# $p(Y \mid x, q)$ over the $n$ documents:
#
# $$I(X;Y) = \frac{1}{n} \sum_x \mathrm{KL}[\,p(Y \mid x, q) \,\|\, p(Y \mid q)\,].$$
#
# To save time, we compare the four questions on the first 16 messages.


# %%
def information(p):
    return rel_entr(p, p.mean(axis=0)).sum(axis=1).mean()


unanswerable = ask(messages[:16], 2, "How tall is the writer?")
asked = {questions[facet]: results[facet] for facet in facets}
asked["How tall is the writer?"] = unanswerable
nats = {text: information(answer_probabilities(result)[:16]) for text, result in asked.items()}
pd.Series(nats, name="I(X;Y) in nats").round(2)

# %% [markdown]
# The answers on height hold far less information than the others. The library makes this check too,
# and prints the warning that you see above the table.
#
# ### The model falls back on the topic
#
# We move to real text: the openings of Reuters stories on oil and on trade. First we ask for a fact
# that the stories state. To know the truth, we pick stories that name just one of three countries.

# %%
news = load_dataset("reuters8", classes=["crude", "trade"])
stories = pd.Series([" ".join(story.split()[:25]) for story in news.data]).drop_duplicates()
named = stories.str.findall("japan|canada|ecuador").map(set)
country = named[named.map(len) == 1].map(min).rename("country named")
country = country.groupby(country).sample(6, random_state=seed)

by_country = ask(stories[country.index].tolist(), 3, "Which country is the story about?")
pd.crosstab(country, pd.Series(by_country.label_names, country.index, name="cluster"))

# %% [markdown]
# The model does that well. Now we ask a harder question. All these stories have one style, that of
# a news agency, so a question on style should get the same answer every time.

# %%
topic = pd.Series(np.array(news.target_names)[news.target], name="topic")[stories.index]
topic = topic.groupby(topic).sample(12, random_state=seed)
by_style = ask(stories[topic.index].tolist(), 2, "What is the writing style of this text?")
by_style.summary()[["name", "size"]]

# %% [markdown]
# Instead, the answers vary, and the clusters are named after what the stories mention, and not
# after styles. To catch this failure, the library also asks "What is the topic of this text?", and
# prints the warning above if the two sets of answers are alike. You will write that comparison in
# exercise 2.
#
# The check does not catch every case, so **read the names**. If they are not answers to your
# question, then the clusters are not either. The [benchmarks](../docs/benchmarks.md#questions)
# score the method on real corpora, where it does less well than on our tidy complaints.
#
# ## Recap
#
# - A corpus can have several right clusterings. Word counts and embeddings give you no choice.
# - With a question in the prompt, generative clustering keeps information about the answer.
# - List the `answers` if you know them, and the library calibrates the model's choice. Otherwise
#   the model's own answers form the clusters, and name them.
# - A small model answers even when it cannot know. Check that the answers vary, and read the names.
#
# ## Exercises
#
# Run the lesson first. Where an exercise has a check, run the collapsed cell that defines it, and
# then the cell with your answer. Only exercise 5 runs the language model again.

# %% [markdown] tags=["exercise"]
# ### Exercise 1 (code): two questions at once
#
# The warehouse wants to know which products have which problems. Write `cross`, which combines two
# clusterings. Two documents share a new cluster exactly if they share a cluster in both. Number the
# new clusters from 0 without gaps, the largest first.


# %% jupyter={"source_hidden": true} tags=["check"]
# This cell defines the check for exercise 1.
@checker
def check_cross(function):
    first, second = (
        np.array([0, 1, 1, 0, 1, 1, 0, 1, 1, 1]),
        np.array([1, 0, 2, 1, 0, 2, 0, 0, 0, 2]),
    )
    result = np.asarray(function(first, second))
    require(result.shape == (10,), "Return one label for each document.")
    require(result[0] != result[1], "The pairs (0, 1) and (1, 0) must be different clusters.")
    require(len(set(result)) == 4, "Make one cluster for each pair of labels that occurs.")
    require(set(result) == {0, 1, 2, 3}, "Number the clusters from 0, without gaps.")
    wanted = [2, 0, 1, 2, 0, 1, 3, 0, 0, 1]
    expect(result, wanted, "ten documents", "Larger clusters should get lower numbers.")
    result = function(np.array([0, 1, 1]), np.array([10, 0, 0]))
    expect(result, [1, 0, 0], "labels that go up to 10", "Allow for any number of clusters.")


# %% tags=["exercise"]
def cross(first, second):
    """Both are arrays of labels from 0 up. Return an integer array of the same length."""
    raise NotImplementedError


check_cross(cross)

# %% [markdown] tags=["exercise"]
# ### Exercise 2 (code): do two questions get the same answers?
#
# Write `resemblance`. It takes two matrices, each with one row for each document and one column for
# each answer. In each matrix, subtract the mean row from every row, which leaves what is special
# about each document. Then return the mean, over the documents, of the cosine between a document's
# two rows.


# %% jupyter={"source_hidden": true} tags=["check"]
# This cell defines the check for exercise 2.
@checker
def check_resemblance(function):
    rows = np.array([[0.8, 0.1, 0.1], [0.6, 0.3, 0.1], [0.4, 0.2, 0.4]])
    expect(function(rows, rows), 1, "the same answers twice", "A cosine divides by both lengths.")
    hint = "Subtract from each matrix its own mean row."
    expect(function(rows, rows + np.array([1, 0, 0])), 1, "a bias towards one answer", hint)
    other = np.array([[0.5, 0.4, 0.1], [0.7, 0.2, 0.1], [0.3, 0.0, 0.7]])
    mistakes = [(0.5534, "Take one cosine for each document, and not one for the whole matrix.")]
    expect(function(rows, other), 0.4553, "two different questions", mistakes=mistakes)


# %% tags=["exercise"]
def resemblance(first, second):
    """Both have the shape (documents, answers). Return one number between -1 and 1."""
    raise NotImplementedError


check_resemblance(resemblance)

# %% [markdown] tags=["exercise"]
# ### Exercise 3 (derivation): why one clustering cannot serve everyone
#
# Let $F_1$ and $F_2$ be two independent facets of a random document, and let $T$ be its cluster.
# Write $H$ for entropy. Show that
#
# $$I(T;F_1) + I(T;F_2) \le H(T).$$
#
# What follows for three clusters that match the product perfectly? *Hint: use
# $I(T;F) = H(F) - H(F \mid T)$. The entropy of a pair is at most the sum of the two entropies, and
# equals it if the two are independent.*

# %% [markdown] tags=["exercise"]
# ### Exercise 4 (prediction): a week of late parcels
#
# Suppose that every complaint in a corpus is about a late delivery. We calibrate with the first
# estimate of the prior alone, the mean probability over these documents. Compared with no
# calibration, will the share of right answers rise, fall, or stay the same?


# %% tags=["exercise"]
def accuracy_on_late():
    late = probs[truth["problem"] == "late"]
    priors = {"no calibration": 1, "the mean as the prior": late.mean(axis=0)}
    right = {rule: np.mean((late / prior).argmax(axis=1) == 0) for rule, prior in priors.items()}
    return pd.Series(right, name="share answered 'late'").round(2)


prediction = None  # "rise", "fall" or "stay the same"
after_prediction(prediction, ["rise", "fall", "stay the same"], accuracy_on_late)

# %% [markdown] tags=["exercise"]
# ### Exercise 5 (experiment): a question of your own
#
# The messages have a fourth facet, `truth["person"]`. The cell below asks for it, and lets the
# library choose the number of clusters. Compare the clusters with the truth. Then replace
# `question` by a vaguer wording, and by a question that the messages cannot answer. Could you tell
# the good results from the bad ones without the truth?

# %% tags=["exercise"]
own = ask(messages[:18], "auto", question)
own.summary()[["name", "size", "typical document"]]

# %% [markdown]
# ## Test yourself
#
# **1.** Why can the same documents be close together under one question, and far apart under
# another?
#
# <details><summary>Answer</summary>
#
# They are compared only by their distributions over answers. Two complaints about sofas get the
# same answer on the product, but may get different answers on the feeling.
#
# </details>
#
# **2.** One estimate of the prior says that the model favours an answer, and the other that it
# neglects it. How does the library correct that answer?
#
# <details><summary>Answer</summary>
#
# Not at all. The median of a positive number, a negative number and zero is zero.
#
# </details>
#
# **3.** The answers to your question have a high $I(X;Y)$. Has the model understood it?
#
# <details><summary>Answer</summary>
#
# Not necessarily. A high value only shows that the answers depend on the document. They do that too
# if the model merely repeats each document's topic.
#
# </details>
#
# ## References
#
# - Du and Tanaka-Ishii (2025),
#   [*Information-theoretic generative clustering of documents*](https://arxiv.org/abs/2412.13534).
#   Generative clustering.
# - Wang, Shang and Zhong (2023),
#   [*Goal-driven explainable clustering via language descriptions*](https://arxiv.org/abs/2305.13749).
#   Another way to cluster towards a goal that the user states.
# - Zhao, Wallace, Feng, Klein and Singh (2021),
#   [*Calibrate before use: improving few-shot performance of language models*](https://arxiv.org/abs/2102.09690).
#   Estimating the prior from empty documents.
# - Chung and colleagues (2022),
#   [*Scaling instruction-finetuned language models*](https://arxiv.org/abs/2210.11416).
#   The flan-t5 models.

# %% jupyter={"source_hidden": true} tags=["record"]
# This cell records the results behind the lesson's claims, for `infoclust run` and the tests.
record(
    by_words=scores(by_words.labels),
    estimates=estimates,
    calibrated=np.mean(truth["problem"] == chosen),
    with_answers=np.mean(truth["problem"][:27] == with_answers.label_names),
    nmi=nmi,
    placed=placed,
    information=nats,
    unanswerable=unanswerable.notes,
    countries={"names": by_country.names, "ACC": clustering_accuracy(country, by_country.labels)},
    style_names=by_style.names,
    style_notes=by_style.notes,
)

# %% [markdown] jp-MarkdownHeadingCollapsed=true tags=["solution"]
# ## Solutions

# %% [markdown] tags=["solution"]
# ### Solution 1


# %% tags=["solution"]
def cross(first, second):
    pairs = first * (second.max() + 1) + second
    _, labels, sizes = np.unique(pairs, return_inverse=True, return_counts=True)
    rank_by_size = np.argsort(np.argsort(-sizes, kind="stable"))
    return rank_by_size[labels]


check_cross(cross)

# %% [markdown] tags=["solution"]
# ### Solution 2


# %% tags=["solution"]
def resemblance(first, second):
    first, second = first - first.mean(axis=0), second - second.mean(axis=0)
    lengths = np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1)
    return np.mean((first * second).sum(axis=1) / lengths)


check_resemblance(resemblance)

# %% [markdown] tags=["solution"]
# ### Solution 3
#
# The facets are independent, so $H(F_1) + H(F_2) = H(F_1, F_2)$. Within a cluster they need not be,
# so there we have only $H(F_1 \mid T) + H(F_2 \mid T) \ge H(F_1, F_2 \mid T)$. Subtract the second
# relation from the first:
#
# $$I(T;F_1) + I(T;F_2) \le H(F_1, F_2) - H(F_1, F_2 \mid T).$$
#
# The right-hand side is the mutual information between $T$ and the pair of facets, which is at most
# $H(T)$. Three clusters have $H(T) \le \log 3$. Matching the product takes all of that, so such
# clusters say nothing about the problem or the feeling. To match two facets you need nine clusters,
# as `cross` makes them.
#
# ### Solution 4
#
# It falls. The mean is high for *late* because that answer is true, but the calibration takes it
# for a bias. After the division, a document that is less clearly late than the average one gets
# another answer. That is why the library also asks about empty documents.

# %% tags=["solution"]
on_late = accuracy_on_late()
record(on_late=on_late)
on_late

# %% [markdown] tags=["solution"]
# ### Solution 5
#
# With the question as given, the clusters are the three people. For other questions, three signs
# need no truth: the names should be answers to the question, the typical documents should bear them
# out, and there should be no warning.

# %% tags=["solution"]
person = truth["person"][:18]
record(own=clustering_accuracy(person, own.labels))
pd.crosstab(person, pd.Series(own.label_names, name="cluster"))

# %% [markdown]
# ## Next
#
# That was the last lesson. In the [final project](project.ipynb), you apply the course to a corpus
# of your choice.
