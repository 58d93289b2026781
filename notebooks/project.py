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
# # Final project
#
# **Can you test an idea about clustering so that a sceptic would believe the result?**
#
# In this project you ask one question, answer it with a fair experiment, and report what you found.
# An idea that fails, tested well, earns as much as one that works. The
# [rubric](../docs/teaching.md#the-final-project) says how the work is marked.
#
# You need the lessons that your question draws on. Allow twelve hours. This starter runs as it is,
# in a few seconds. Make a copy of it, and replace each *italic prompt* by your own words.
#
# ## 1. Your question
#
# Choose one of these, or agree another with your lecturer.
#
# - **Unequal topics.** KL clustering splits a large topic before it isolates a small one
#   ([lesson 1](01_kl_clustering.ipynb)). Can other document weights $p(x)$ prevent that?
# - **Better queries.** Generative clustering samples its queries at random
#   ([lesson 3](03_generative_clustering.ipynb)). Can you choose, without labels, 20 queries that do
#   as well as 200?
# - **Another geometry.** GEMINI takes any kernel or cost ([lesson 5](05_gemini_geometry.ipynb)).
#   Does a distance along a graph of neighbours help on sentence embeddings?
# - **Choosing views.** A consensus needs views that make different mistakes
#   ([lesson 7](07_consensus.ipynb)). Can you predict, without labels, which pair will gain most?
# - **Your own documents.** Label 200 of them yourself before you cluster
#   ([lessons 8](08_your_documents.ipynb) and [10](10_ask_a_question.ipynb)). Which method finds
#   your categories, and where does it disagree with you?
#
# *State your question. Then write down what you expect, and which result would prove you wrong.*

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
development = "reuters8"  # the corpus on which you try things out
held_out = "20newsgroups"  # the corpus that you use once, at the end
n_documents = 1000
n_repeats = 5
is_final = False  # set this to True when your method is settled

# %%
import time

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.pipeline import make_pipeline

from infoclust import KLClustering, WordCounter, clustering_scores, load_dataset, plots, record

plots.use_style()

# %% [markdown]
# ## 2. The data
#
# Every time that you look at a score and change your method, the labels leak into the method a
# little. So work on a **development** corpus, and keep a **held-out** corpus for the final test.
# The [page on data](../docs/data.md) lists the corpora that `load_dataset` knows.

# %%
corpus = load_dataset(development, n_samples=n_documents, random_state=seed)
print(corpus.description)
pd.Series(np.bincount(corpus.target), corpus.target_names, name="documents")

# %% [markdown]
# *Read a few documents. What about this corpus will make your question easy or hard?*
#
# ## 3. The baselines
#
# A method is a function of the texts, the number of clusters and a seed. It never sees the labels.
# Here are two baselines. Add the strongest rival to your idea, and give it the same care.


# %%
def tf_idf_k_means(texts, n_clusters, seed):
    k_means = KMeans(n_clusters, n_init=10, random_state=seed)
    steps = make_pipeline(WordCounter(), TfidfTransformer(sublinear_tf=True), k_means)
    return steps.fit_predict(texts)


def kl_clustering(texts, n_clusters, seed):
    return KLClustering(n_clusters, random_state=seed).fit_predict(
        WordCounter().fit_transform(texts)
    )


# %% [markdown]
# ## 4. Your method
#
# *Explain your method, with its equation, and say why it should help.* The placeholder below is a
# first, crude idea: let each word count once in a document, however often it occurs there.


# %% tags=["exercise"]
def my_method(texts, n_clusters, seed):
    present = WordCounter().fit_transform(texts) > 0
    return KLClustering(n_clusters, random_state=seed).fit_predict(present.astype(float))


methods = {"TF-IDF + k-means": tf_idf_k_means, "KL clustering": kl_clustering, "mine": my_method}

# %% [markdown]
# ## 5. The experiment
#
# One run proves little. Each repeat below draws a new sample of documents and a new seed, and gives
# both to every method.


# %%
def compare(name, methods):
    rows = []
    for repeat in range(seed, seed + n_repeats):
        sample = load_dataset(name, n_samples=n_documents, random_state=repeat)
        for method, function in methods.items():
            started = time.perf_counter()
            labels = function(sample.data, len(sample.target_names), repeat)
            about = {"method": method, "repeat": repeat, "seconds": time.perf_counter() - started}
            rows.append(about | clustering_scores(sample.target, labels))
    return pd.DataFrame(rows)


runs = compare(development, methods)
runs.groupby("method", sort=False)[["NMI", "ARI", "seconds"]].agg(["mean", "std"]).round(3)

# %% [markdown]
# The methods saw the same samples, so we can subtract their scores repeat by repeat. The **standard
# error** of the mean gain is its standard deviation divided by the root of the number of repeats.
# With five repeats, a gain of less than about three standard errors could well be chance.


# %%
def gains_of(runs):
    nmi = runs.pivot(index="repeat", columns="method", values="NMI")
    gains = nmi.drop(columns="mine").rsub(nmi["mine"], axis=0)
    return pd.DataFrame({"gain in NMI": gains.mean(), "standard error": gains.sem()})


gains = gains_of(runs)
gains.rename_axis("mine against").round(3)

# %% [markdown]
# *What does the table say? Then run an **ablation**: remove or change one part of your method at a
# time, to find out which part matters.*
#
# ## 6. Read the clusters
#
# A score does not say what went wrong. Look at the clusters, and at some of their documents.

# %%
labels = my_method(corpus.data, len(corpus.target_names), seed)
plots.plot_contingency(corpus.target, labels, corpus.target_names).set(title="My method")
plots.show("The contingency table of the clusters of your method against the true classes.")

# %% [markdown]
# *Quote three documents that your method misplaces, and explain why it does.*
#
# ## 7. The final test
#
# When you have stopped changing your method, set `is_final` to True and run the notebook again.
# Report this result whatever it is.

# %%
if is_final:
    print(gains_of(compare(held_out, methods)).rename_axis("mine against").round(3))
else:
    print(f"{held_out} has not been used yet.")

# %% [markdown]
# ## 8. Conclusion
#
# *In at most 300 words: what is the answer to your question, how sure are you, where does your
# method lose, and what would you try next?*
#
# Before you hand in, restart the kernel and run all the cells. Or let the command do it, which also
# writes a web page: `infoclust run my_project.ipynb -p is_final true`.

# %% jupyter={"source_hidden": true} tags=["record"]
# This cell records the results, for `infoclust run` and the tests.
record(nmi=runs.groupby("method", sort=False)["NMI"].mean(), gains=gains)

# %% [markdown]
# ## Next
#
# The course ends here. To see such experiments at full size, read the
# [reproductions of the papers](../docs/reproductions.md).
