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
# By the end of this lesson you can
#
# - give two reasons why an autoregressive model's hidden states make poor embeddings;
# - compute the probability that a language model gives to a text, and cluster by such scores;
# - derive the centre of a cluster, and explain how the prompt decides what the clusters are about.
#
# You need KL clustering from [lesson 1](01_kl_clustering.ipynb) and the importance weights of
# [lesson 2](02_importance_sampling.ipynb). Allow two and a half hours with the exercises. The code
# runs in about a minute, once the language model (300 MB) has been downloaded.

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
n_stories = 300
model_name = "google/flan-t5-small"

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import torch
import transformers
from scipy.special import rel_entr
from sklearn.cluster import KMeans
from sklearn.preprocessing import StandardScaler, normalize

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
from infoclust.course.exercises import after_prediction, checker, expect, require
from infoclust.generative.weights import query_focus

plots.use_style()
pd.set_option("display.max_colwidth", 90)
torch.set_grad_enabled(False)  # we train nothing
rng = np.random.default_rng(seed)

# %% [markdown]
# ## The stories and the model
#
# Our stories are about takeovers (`acq`), oil (`crude`), earnings (`earn`), currencies (`money-fx`)
# and trade, in equal numbers. To save time, we keep only the first 30 words of each.

# %%
topics = ["acq", "crude", "earn", "money-fx", "trade"]
news = load_dataset(
    "reuters8", classes=topics, n_samples=n_stories, balanced=True, random_state=seed
)
stories = [" ".join(text.split()[:30]) for text in news.data]


def nmi(labels):
    return clustering_scores(news.target, labels)["NMI"]


stories[0]

# %% [markdown]
# Our language model is flan-t5-small. It cuts a text into **tokens**, which are words or pieces of
# words, and computes a vector for each one, called a **hidden state**. It has two halves.
#
# - The **encoder** reads the input. It is *bidirectional*: the state of a token depends on the
#   tokens on both sides of it.
# - The **decoder** writes the output. It is **autoregressive**: it predicts each token from those
#   before it. Most generative models, such as GPT, consist of a decoder alone.

# %%
transformers.logging.set_verbosity_error()  # it reports, harmlessly, that two matrices differ
tokenizer = load_cached_first(transformers.AutoTokenizer.from_pretrained, model_name)
t5 = load_cached_first(transformers.AutoModelForSeq2SeqLM.from_pretrained, model_name)
tokenizer.tokenize("OPEC agreed to pump fewer barrels")

# %% [markdown]
# ## The obvious way: average the hidden states
#
# The usual recipe is to average a document's hidden states into one vector, its **embedding**, and
# to run k-means on the embeddings. We try it with the decoder, the generative half. We give the
# encoder an empty input, so that the decoder reads the story as a model like GPT would.


# %%
def decoder_states(ids):
    nothing = tokenizer([""] * len(ids), return_tensors="pt").input_ids
    shifted = t5.prepare_decoder_input_ids_from_labels(ids)  # puts the start token in front
    read = t5.encoder(nothing).last_hidden_state
    return t5.decoder(shifted, encoder_hidden_states=read).last_hidden_state[:, 1:]


def tokens_of(texts):
    return tokenizer(texts, return_tensors="pt", padding=True, truncation=True, max_length=64)


ids = tokens_of(stories).input_ids
states = torch.cat([decoder_states(batch) for batch in ids.split(10)]).numpy()
is_real = (ids[:, :-1] != tokenizer.pad_token_id).numpy()[:, :, None]
embeddings = StandardScaler().fit_transform(states.mean(axis=1, where=is_real))

k_means = KMeans(5, n_init=10, random_state=seed)
by_decoder = k_means.fit_predict(embeddings)
ax = plots.plot_contingency(news.target, by_decoder, topics, ax=plt.subplots(figsize=(6, 3))[1])
ax.set(title=f"k-means on the decoder's mean state: NMI {nmi(by_decoder):.2f}")
plots.show("A table of five clusters against five topics. Most clusters mix several topics.")

# %% [markdown]
# Most clusters mix several topics. There are two reasons, and both come from being autoregressive.
#
# ### A state knows nothing of what follows
#
# In the next two sentences, *bank* has two meanings, and only the later words tell which. We
# measure how far the state of *bank* moves from one sentence to the other, relative to its length.

# %%
pair = tokens_of(["The bank raised its interest rate", "The bank of the river was muddy"])
of_bank = {
    "encoder": t5.encoder(**pair).last_hidden_state[:, 1],
    "decoder": decoder_states(pair.input_ids)[:, 1],
}
change = {half: float((a - b).norm() / a.norm()) for half, (a, b) in of_bank.items()}
pd.Series(change, name='change in the state of "bank"').round(3)

# %% [markdown]
# The encoder's state changes. The decoder's does not change at all, because it has **no right-hand
# context**. Only the last state has seen the whole text, and its job is to guess one more token.
#
# ### The states drift with the position
#
# An average is a good summary only if the things averaged come from one distribution. A sequence
# with that property is called **stationary**. The decoder's states are not. For each position, we
# take the mean state over all stories, and measure how far it lies from the mean over all
# positions. For comparison we shuffle the positions within each story, which makes the sequence
# stationary.


# %%
def drift(states):
    by_position = states.mean(axis=0)
    return np.linalg.norm(by_position - by_position.mean(axis=0), axis=1)


full_length = states[is_real[:, :30].all(axis=(1, 2)), :30]  # the first 30 tokens
shuffled = np.array([rng.permutation(story) for story in full_length])
drifts = {"as written": drift(full_length), "positions shuffled": drift(shuffled)}

ax = pd.DataFrame(drifts).plot(figsize=(6.5, 3), ylim=0, xlabel="position in the story")
ax.set(ylabel="distance from the overall mean")
plots.show(
    "A line chart by position. The decoder's mean state is far from the overall mean at the first "
    "position, and wavers after that. With shuffled positions the line is low throughout."
)

# %% [markdown]
# The first state has seen almost nothing, and lies in quite another region, whatever the story
# says. The later ones too vary more with their position than chance would have it. So the mean of
# the states blends the content with the position.
#
# Nothing in the model's training asked that a distance between mean states should mean anything.
# It was trained for one thing: to give good probabilities to texts. So let us use those.
#
# ## The probability of a text
#
# We put a document $x$ into a **prompt**, such as a request for its keywords, and give that to the
# encoder. The decoder writes its answer $y$ one token at a time. The probability of the answer is
# the product of the probabilities of its tokens, so its logarithm is a sum:
#
# $$\log p(y \mid x) = \sum_i \log p(\text{token } i \mid \text{the tokens before it},\, x).$$

# %%
prompt = "Text: {} List the keywords of this text."


def log_probability(answer, document):
    x = tokenizer(prompt.format(document), return_tensors="pt").input_ids
    y = tokenizer(answer, return_tensors="pt").input_ids
    each_step = t5(input_ids=x, labels=y).logits[0].log_softmax(dim=-1)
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
# counts could not. `QueryScorer` computes the same table much faster. It reads each document once,
# shares the work on answers that start alike, and uses coarser arithmetic, which accounts for the
# small difference.

# %%
t5 = states = full_length = shuffled = None  # free their memory
fast = QueryScorer(model_name, prompt=prompt, queries=answers).fit_transform(examples)
assert np.allclose(fast, plain, atol=1)
print(f"Largest difference: {np.abs(fast - plain).max():.2f} nats")

# %% [markdown]
# ## Let the model choose the queries
#
# We picked those three answers ourselves. Lesson 2 says what to do instead: draw **queries** $y_j$
# by picking stories at random and letting the model write from them. Here is the whole method.

# %% jupyter={"source_hidden": true}
# This cell draws the diagram.
plots.diagram(
    [
        ["", "Sample queries\nthe model writes $y_j$\nfrom random stories", "", ""],
        [
            "Documents\neach in a prompt",
            "Score\n$\\log p(y_j \\mid x)$ for\nevery pair",
            "Weights\n$W_{xj}$, as in\nlesson 2",
            "KL clustering\nof the rows of $W$,\nas in lesson 1",
        ],
    ],
    ["Documents -> Sample queries -> Score", "Documents -> Score -> Weights -> KL clustering"],
    key=["Sample queries", "Score"],
)
plots.show(
    "A diagram of generative clustering. The language model samples queries from the documents and "
    "scores every pair. The scores become weights, and KL clustering groups their rows."
)

# %% [markdown]
# We use two prompts, with 80 queries each. The scorer stops each query after three tokens at most,
# and keeps the commonest. Its defaults are several times larger, and slower.

# %%
prompts = {"topic": 'Text: "{}" What is the topic of this text?', "keywords": prompt}


def scorer_for(prompts):
    size = {"n_queries": 80 * len(prompts), "n_prefixes": 16 * len(prompts)}
    return QueryScorer(model_name, prompt=prompts, random_state=seed, **size)


scorer = scorer_for(list(prompts.values())).fit(stories)
queries = np.array(scorer.queries_)
for name, some in zip(prompts, np.split(queries, 2), strict=True):
    print(f"{name}: {' | '.join(some[:14])}")

# %% [markdown]
# Some queries are topics, some are names, and some are broken off in mid-word. That is fine: a
# query need only suit some stories better than others. Now we score every query against every
# story, $L_{xj} = \log p(y_j \mid x)$, and turn the scores into lesson 2's weights,
# $W_{xj} = (p(y_j \mid x) / \phi_j)^\alpha$. We start with the solver that the paper uses.

# %%
scores = scorer.transform(stories)
paper = {"solver": "batch", "weighting": "mass", "focus": False}
model = GenerativeClustering(5, scorer="precomputed", random_state=seed, **paper).fit(scores)
weights = model.embedding_

# %% jupyter={"source_hidden": true}
# This cell draws both tables, with the stories and the queries sorted by topic.
rows = np.argsort(news.target, kind="stable")[::3]
suits = np.array([weights[news.target == t].mean(axis=0) for t in range(5)])
columns = np.lexsort((-suits.max(axis=0), suits.argmax(axis=0)))
sizes = np.bincount(news.target[rows])
pixels = {"aspect": "auto", "interpolation": "nearest"}

fig, (left, right) = plt.subplots(1, 2, figsize=(10, 3.6), sharey=True)
fig.colorbar(left.imshow(scores[rows][:, columns], **pixels), ax=left)
fig.colorbar(right.imshow(weights[rows][:, columns], vmax=2, **pixels), ax=right, extend="max")
left.set(title="Scores L, in nats", ylabel="every third story")
left.set_yticks(sizes.cumsum() - sizes / 2, topics)
right.set(title="Weights W")
fig.supxlabel("queries, sorted by the topic that they suit best", size=10)
plots.show(
    "Two heat maps of stories by queries. In the weights, a bright block for each topic runs down "
    "the diagonal, and stands out more clearly than in the scores."
)

# %% [markdown]
# Each topic has a block of queries that suit it. On the left, the blocks compete with vertical
# stripes, because some queries are likelier than others whatever the story. Dividing by $\phi_j$
# gives every column the same mean square, and the blocks stand out. Some stripes remain on the
# right. A query that suits all stories a little makes a grey column, and one that suits only a few
# makes a dark column with bright spots.
#
# A row of $W$ is an embedding of its story. Unlike a hidden state it can be read, since every
# dimension is named by its query. Here are the largest ones for a story from each topic, leaving
# out the shortest fragments.

# %%
firsts = [np.flatnonzero(news.target == t)[0] for t in range(5)]
readable = np.char.str_len(queries) > 3
largest = [pd.unique(queries[np.argsort(-weights[x] * readable)])[:4] for x in firsts]
pd.DataFrame(
    {
        "story": [stories[x][:60] for x in firsts],
        "largest dimensions": [" | ".join(names) for names in largest],
    },
    index=topics,
)

# %% [markdown]
# ## The centre of a cluster
#
# Lesson 2 met the first challenge of the method: estimating the divergence. But it took the
# clusters' distributions $p(y \mid t)$ as given. Finding them is the second challenge, because we
# cannot store a distribution over all texts. Luckily the distortion only ever looks at the $J$
# queries. So we let the centre, or **centroid**, be a distribution $c_t$ over the queries alone:
#
# $$d(x, t) = \frac{1}{J} \sum_j W_{xj}\, \big(L_{xj} - \log c_{tj}\big),
# \qquad \sum_j c_{tj} = 1.$$
#
# Only the second term depends on the cluster. So to **assign** a story, we take
#
# $$t(x) = \operatorname*{argmax}_t \sum_j W_{xj} \log c_{tj}.$$
#
# To **update** a centre, we minimise the distortion summed over the cluster's members. That means
# maximising $\sum_j S_j \log c_{tj}$, where $S_j$ is the sum of the members' $W_{xj}$. Scale the
# $S_j$ to a distribution $s$. Then we are maximising
#
# $$\sum_j s_j \log c_{tj} = -H[s] - \mathrm{KL}[\,s \,\|\, c_t\,],$$
#
# and a KL divergence is smallest when its two arguments are equal. So the best centre is $s$:
#
# $$c_{tj} = \frac{\sum_{x \text{ in } t} W_{xj}}{\sum_{j'} \sum_{x \text{ in } t} W_{xj'}}.$$

# %%
sums = np.array([weights[model.labels_ == t].sum(axis=0) for t in range(5)])
centers = sums / sums.sum(axis=1, keepdims=True)
assert np.allclose(centers, model.cluster_centers_)
assert np.array_equal((weights @ np.log(centers).T).argmax(axis=1), model.labels_)
print(f"With the paper's solver, the NMI is {nmi(model.labels_):.2f}.")

# %% [markdown]
# These are the two steps of lesson 1, with queries for words and weights for counts. **Generative
# clustering is KL clustering of the rows of $W$.**
#
# ## Query focus
#
# The library changes three things by default. It uses lesson 1's sequential solver. It scales each
# row of $W$ to sum to 1, so that every story counts the same. And it adds a step called **query
# focus**, which is not in the paper.
#
# Some queries, such as a firm's name, suit a few scattered stories. They say much about those
# stories and little about any cluster, so they act as noise. To find them, we cluster once and ask
# of each query: *how much of its variation between stories is explained by the clusters?*
#
# Write $P_{xj}$ for the scaled weights, and $\bar P_j$ for their mean over the stories. The mutual
# information between stories and queries is a sum with one term for each query. So is the mutual
# information between clusters and queries, in which each story is replaced by its centre:
#
# $$\text{total}_j = \frac{1}{n} \sum_x P_{xj} \log \frac{P_{xj}}{\bar P_j}, \qquad
# \text{kept}_j = \frac{1}{n} \sum_x c_{t(x) j} \log \frac{c_{t(x) j}}{\bar P_j}.$$
#
# The focus of query $j$ is $\text{kept}_j / \text{total}_j$. It is near 1 if the query marks out
# whole clusters, and near 0 if it varies only inside them. We multiply each column of $W$ by its
# focus, and cluster again.

# %%
first = KLClustering(5, random_state=seed).fit(weights)
shares = normalize(weights, "l1")
overall = shares.mean(axis=0)
total = rel_entr(shares, overall).mean(axis=0)
kept = rel_entr(first.cluster_centers_[first.labels_], overall).mean(axis=0)
focus = kept / total

joint = shares / len(shares)
assert np.allclose(focus, query_focus(joint, first.cluster_centers_, first.cluster_weights_))
ranked = queries[readable][np.argsort(-focus[readable])]
print(f"Highest focus: {' | '.join(ranked[:6])}\nLowest focus: {' | '.join(ranked[-6:])}")

# %% [markdown]
# Now the library's default. In place of top words, each cluster has its most telling queries.

# %%
clusterer = GenerativeClustering(5, scorer="precomputed", random_state=seed)
labels = clusterer.fit_predict(scores)
on_focused = KLClustering(5, random_state=seed).fit(weights * clusterer.focus_)
assert np.isclose(on_focused.information_, clusterer.information_)

names = [" | ".join(top) for top in clusterer.top_queries(3, scorer.queries_)]
ax = plots.plot_contingency(news.target, labels, topics, names, plt.subplots(figsize=(8, 3.2))[1])
ax.set(title=f"Generative clustering: NMI {nmi(labels):.2f}")
plots.show("A table of five named clusters against five topics. Most have one main topic.")

# %% [markdown]
# The model is the one that we began with, and the clusters are much better. All the steps are one
# call, `GenerativeClustering(5).fit(texts)`, whose `predict` takes new texts. Since we kept the
# scorer apart, we apply it ourselves.

# %%
new = ["OPEC agreed to pump fewer barrels next month.", "Japan protests against US tariffs."]
new_labels = clusterer.predict(scorer.transform(new))
assigned = {text: names[t] for text, t in zip(new, new_labels, strict=True)}
assigned

# %% [markdown]
# ## The prompt is the question you ask
#
# The clusters keep information about the model's *answers*, so they depend on what it was asked.
# Each of our prompts owns half of the columns, and we can cluster on each half alone. For contrast
# we add a question that is not about the topic, with just as many queries.

# %%
blocks = dict(zip(prompts, np.hsplit(scores, 2), strict=True))
off_topic = scorer_for(['Text: "{}" Is this good news or bad news?'])
blocks["good or bad news"] = off_topic.fit_transform(stories)
blocks["topic and keywords"] = scores

by_prompt = {name: nmi(clusterer.fit_predict(block)) for name, block in blocks.items()}
plots.plot_scores(by_prompt, "NMI with the true topics").set(title="The effect of the prompt")
plots.show("A bar chart of NMI by prompt. The question about good or bad news scores lowest.")

# %% [markdown]
# The off-topic question gives the clusters that say least about the topics. Among sensible prompts,
# the best differs from corpus to corpus, and without labels you cannot tell which it is. That is
# why the library's default pools three. [Lesson 10](10_ask_a_question.ipynb) puts the prompt's
# power to use. Move the slider to see what each prompt groups together.


# %%
def show_prompt(prompt):
    found = clusterer.fit_predict(blocks[prompt])
    ax = plots.plot_contingency(news.target, found, topics, ax=plt.subplots(figsize=(6, 3))[1])
    ax.set(title=f"{prompt}: NMI {nmi(found):.2f}")


plots.slider(show_prompt, "Clusters against topics, for the chosen prompt.", prompt=list(blocks))

# %% [markdown]
# ## Where it loses
#
# The decoder's states were an easy rival. The encoder sees both sides of every token, so its states
# should do better. And plain word counts need no model at all. We give them the same 30 words, and
# also the whole story, which costs them next to nothing. Each score is the mean of five runs.

# %%
encoder_states = QueryScorer(model_name, prompt="{}").pooled_states(stories)
contestants = {
    "k-means on the decoder's states": (k_means, embeddings),
    "k-means on the encoder's states": (k_means, StandardScaler().fit_transform(encoder_states)),
    "KL on the first 30 words": (KLClustering(5), WordCounter().fit_transform(stories)),
    "KL on the whole story": (KLClustering(5), WordCounter().fit_transform(news.data)),
    "generative clustering": (GenerativeClustering(5, scorer="precomputed"), scores),
}
contest = {
    name: np.mean([nmi(method.set_params(random_state=run).fit_predict(X)) for run in range(5)])
    for name, (method, X) in contestants.items()
}
plots.plot_scores(contest, "NMI with the true topics")
plots.show(
    "A bar chart of NMI. The two kinds of hidden state score lowest. Generative clustering and KL "
    "clustering of the whole story score highest."
)

# %% [markdown]
# The encoder's states are hardly better than the decoder's. Context on both sides is not enough
# when nothing has trained the distances to mean something, as a sentence model's training does.
#
# The model's probabilities beat both kinds of its states. But word counts of the whole story do
# about as well, in a tiny fraction of the time. The language model pays for every token that
# it reads, so the library lets it read only a document's opening, and the keywords of a long one.
# A well-solved word model is a strong baseline, and always worth trying first. The
# [scoreboard](reproductions/scoreboard.ipynb) compares the two on many corpora.
#
# ## Recap
#
# - An autoregressive model's states lack right-hand context and drift with the position, so their
#   mean is a poor embedding.
# - Its probabilities describe a document by a row of importance weights, with a readable name for
#   each dimension.
# - A centre is the normalised sum of its members' rows, so the method is KL clustering of the rows.
# - The prompt decides what the clusters are about.
#
# ## Exercises
#
# Run the lesson first. Where an exercise has a check, run the collapsed cell that defines it, and
# then the cell with your answer.

# %% [markdown] tags=["exercise"]
# ### Exercise 1 (code): the distortion
#
# The paper restarts its solver ten times, and keeps the run with the least total distortion,
# $\sum_x d(x, t(x))$. Write that total for given labels. Find the centres first.


# %% jupyter={"source_hidden": true} tags=["check"]
# This cell defines the check for exercise 1.
@checker
def check_total_distortion(function):
    scores = np.array([[-1.0, -3.0], [-2.0, -3.0], [-4.0, -1.0]])
    weights = np.array([[2.0, 1.0], [1.0, 0.5], [0.5, 2.0]])
    mistakes = [
        (-8.3847, "The distortion is a mean over the queries, not a sum."),
        (-1.3974, "Add the documents' distortions up; do not average them."),
    ]
    hint = "Each centre is the sum of its members' weights, scaled to sum to 1."
    result = function(scores, weights, np.array([0, 0, 1]))
    expect(result, -4.1923, "three documents", hint, mistakes=mistakes)
    worse = function(scores, weights, np.array([0, 1, 1]))
    require(worse > result, "Putting unlike documents together should raise the distortion.")


# %% tags=["exercise"]
def total_distortion(scores, weights, labels):
    """`scores` is L and `weights` is W, both of shape (documents, queries). Return one number."""
    raise NotImplementedError


check_total_distortion(total_distortion)

# %% [markdown] tags=["exercise"]
# ### Exercise 2 (code): how a query is sampled
#
# When the model writes a query, it draws each token from the `k` likeliest only. This is called
# **top-k sampling**, and it keeps nonsense out. The model gives a *logit* for each token, which is
# its log-probability plus an unknown constant. Turn the logits into the probabilities to draw from.


# %% jupyter={"source_hidden": true} tags=["check"]
# This cell defines the check for exercise 2.
@checker
def check_top_k_probabilities(function):
    logits = np.log([0.1, 0.5, 0.1, 0.3]) + 2
    mistakes = [
        ([0, 0.5, 0, 0.3], "What is left must be scaled to sum to 1."),
        ([0.5, 0, 0.5, 0], "You kept the least likely tokens."),
        ([0.625, 0.375], "Keep an entry for every token, in its place."),
    ]
    expect(function(logits, 2), [0, 0.625, 0, 0.375], "four tokens and k = 2", mistakes=mistakes)
    with np.errstate(all="ignore"):
        result = function(logits + 1000, 4)
    hint = "Subtract the largest logit before you exponentiate."
    expect(result, [0.1, 0.5, 0.1, 0.3], "very large logits", hint)


# %% tags=["exercise"]
def top_k_probabilities(logits, k):
    """Return one probability per token: zero, except for the k likeliest."""
    raise NotImplementedError


check_top_k_probabilities(top_k_probabilities)

# %% [markdown] tags=["exercise"]
# ### Exercise 3 (derivation): a query's popularity does not matter
#
# Suppose that the model likes query $j$ more, whatever the document, so that all of its
# probabilities $p(y_j \mid x)$ are multiplied by the same constant. Show that $W$ does not change,
# and hence that the clusters do not.

# %% [markdown] tags=["exercise"]
# ### Exercise 4 (prediction): a hierarchy
#
# The paper also applies the method recursively: split the stories in two, and split each half
# again. Which topic do you expect the first split to pair with the earnings reports?


# %% tags=["exercise"]
def first_split():
    """Return the share of each topic's stories that are in the same half as most earnings."""
    halves = GenerativeClustering(2, scorer="precomputed", random_state=seed).fit_predict(scores)
    of_earnings = np.bincount(halves[news.target == topics.index("earn")]).argmax()
    together = pd.Series(halves == of_earnings).groupby(np.array(topics)[news.target])
    return together.mean().round(2)


prediction = None  # "acq", "crude", "money-fx" or "trade"
after_prediction(prediction, ["acq", "crude", "money-fx", "trade"], first_split)

# %% [markdown] tags=["exercise"]
# ### Exercise 5 (experiment): how many queries are needed?
#
# Cluster on 5, 20 and 80 columns of `scores`, drawn at random. Repeat each five times, and compare
# the mean NMI. How much does each added query gain?

# %% tags=["exercise"]
some_columns = rng.permutation(scores, axis=1)[:, :5]
# Cluster them with `clusterer`, and score the labels with `nmi`.

# %% [markdown]
# ## Test yourself
#
# **1.** Why does the first token of a text get the same decoder state in every text that starts
# with it?
#
# <details><summary>Answer</summary>
#
# The decoder is autoregressive, so a state depends only on its token and those before it. The first
# token has none before it.
#
# </details>
#
# **2.** In lesson 1 the batch solver got stuck on infinite divergences. Why does it work here?
#
# <details><summary>Answer</summary>
#
# A language model gives every text some probability. So every weight is above zero, and no centre
# lacks a query.
#
# </details>
#
# **3.** You double the number of documents, and keep the number of queries. What happens to the
# cost of scoring?
#
# <details><summary>Answer</summary>
#
# It doubles. All documents share the same queries, so the table has twice as many rows and the same
# columns.
#
# </details>
#
# ## References
#
# - Du and Tanaka-Ishii (2025),
#   [*Information-theoretic generative clustering of documents*](https://arxiv.org/abs/2412.13534).
#   They use a larger model that was trained to write search queries, with one prompt.
# - Chung and colleagues (2022),
#   [*Scaling instruction-finetuned language models*](https://arxiv.org/abs/2210.11416).
#   The model flan-t5.

# %% jupyter={"source_hidden": true} tags=["record"]
# This cell records the results behind the lesson's claims, for `infoclust run` and the tests.
record(
    change_of_bank=change,
    drift={name: [each[0], np.median(each)] for name, each in drifts.items()},
    example_scores=pd.DataFrame(plain, index=["OPEC", "earnings"], columns=answers),
    new_documents=assigned,
    nmi_by_prompt=by_prompt,
    nmi=contest,
)

# %% [markdown] jp-MarkdownHeadingCollapsed=true tags=["solution"]
# ## Solutions

# %% [markdown] tags=["solution"]
# ### Solution 1
#
# The total is negative, although a KL divergence never is. The centres sum to 1 over a few queries,
# so they are far larger than the probabilities that they are compared with.


# %% tags=["solution"]
def total_distortion(scores, weights, labels):
    sums = np.array([weights[labels == t].sum(axis=0) for t in range(labels.max() + 1)])
    centers = sums / sums.sum(axis=1, keepdims=True)
    return (weights * (scores - np.log(centers[labels]))).mean(axis=1).sum()


check_total_distortion(total_distortion)

# %% [markdown] tags=["solution"]
# ### Solution 2


# %% tags=["solution"]
def top_k_probabilities(logits, k):
    likeliest = np.argsort(-logits)[:k]
    probabilities = np.zeros(len(logits))
    probabilities[likeliest] = np.exp(logits[likeliest] - logits.max())
    return probabilities / probabilities.sum()


check_top_k_probabilities(top_k_probabilities)

# %% [markdown] tags=["solution"]
# ### Solution 3
#
# Call the constant $a$. It comes out of the power mean unchanged:
#
# $$\left(\frac{1}{n} \sum_x \big(a\, p(y_j \mid x)\big)^{2\alpha}\right)^{1 / (2\alpha)}
# = a\, \phi_j.$$
#
# So $a$ cancels in the ratio $p(y_j \mid x) / \phi_j$, and $W$ stays as it was. The clipping limit
# moves with the column too. Both steps of the solver read nothing but $W$.
#
# ### Solution 4
#
# Takeovers. They and the earnings reports are both about single companies, while currencies and
# trade are about countries.

# %% tags=["solution"]
with_earnings = first_split()
record(with_earnings=with_earnings)
with_earnings

# %% [markdown] tags=["solution"]
# ### Solution 5
#
# A handful of queries is too few. Going from 20 to 80 gains less for each added query than going
# from 5 to 20, because the new queries more and more repeat what the others say.

# %% tags=["solution"]
by_queries = {}
for n in (5, 20, 80):
    subsets = [rng.permutation(scores, axis=1)[:, :n] for _ in range(5)]
    by_queries[n] = np.mean([nmi(clusterer.fit_predict(subset)) for subset in subsets])
record(nmi_by_queries=by_queries)
pd.Series(by_queries, name="mean NMI").rename_axis("queries").round(2)

# %% [markdown]
# ## Next
#
# [Lesson 4, GEMINI](04_gemini.ipynb), leaves the words behind, and keeps information about where
# the data lies.
