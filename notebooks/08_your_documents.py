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
# # 8. Your documents
#
# **How do I do this on my own file?**
#
# You need nothing but the [tour](00_tour.ipynb). The notebook runs in under a minute. To use it on
# your own file, set `path` in the next cell, and run all the cells.

# %% tags=["parameters"]
path = ""  # CSV, TSV, Excel, JSON Lines, Parquet, .txt or a folder; empty writes an example
text_column = ""  # empty finds it, if it is evident
n_clusters = None  # None lets the data suggest a number
method = "best"  # or "fast", "kl", "consensus", "gemini", "generative"
seed = 0

# %%
import subprocess
import sys
import warnings
from pathlib import Path

import joblib

# %% tags=["report"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import HTML, display
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.manifold import TSNE

from infoclust import (
    WordCounter,
    cluster_documents,
    find_texts,
    load_dataset,
    plots,
    read_table,
    record,
    write_report,
    write_table,
)
from infoclust.files.columns import add_clusters

plots.use_style()


def show(table):
    """Display a table of texts in full, with nothing in them read as markup or mathematics."""
    with pd.option_context("display.html.use_mathjax", False):
        page = table.to_html(index_names=False)
    display(HTML(page.replace("<td>", '<td style="text-align:left">')))


# %% [markdown]
# ## A file as people save it
#
# Unless you gave a path, this writes 400 Reuters stories on four topics as a European copy of Excel
# would: a title, semicolons, a Windows encoding, and ids that start with zeros. As in any survey,
# some rows say nothing. Everything that this notebook writes goes into the folder `results`.

# %%
out = Path("results")
out.mkdir(exist_ok=True)
source = Path(path or out / "08_example.csv").expanduser()
if not path:
    topics = ["acq", "crude", "money-fx", "ship"]
    news = load_dataset("reuters8", classes=topics, n_samples=400, balanced=True, random_state=seed)
    stories = [*news.data, *["", "n/a", "-", "no comment"] * 5]
    rows = pd.DataFrame({"n°": [f"{n:03}" for n in range(len(stories))], "story": stories})
    source.write_bytes(f"Dépêches, 1987\n\n{rows.to_csv(sep=';', index=False)}".encode("cp1252"))

    try:
        pd.read_csv(source)
    except ValueError as error:
        print("The obvious way to read it fails:", error)

# %% [markdown]
# `read_table` works out the encoding, the delimiter and where the header is, and leaves every cell
# as it was. It says in a warning what it passed over or had to guess; here we print those.
# `find_texts` picks the column of documents, or lists the columns if it cannot tell.

# %%
with warnings.catch_warnings(record=True) as notices:
    warnings.simplefilter("always")
    table = read_table(source, has_column=text_column or None)
    column = find_texts(table, text_column or None)
print(*(notice.message for notice in notices), sep="\n")
texts = column.tolist()
print(f"{len(texts):,} documents, in the column {column.name!r}")
show(table.head(3).map(lambda cell: str(cell)[:90]))

# %% [markdown]
# ## How many clusters?
#
# Leave the number out, and `cluster_documents` scores many candidates and takes the best.
# [Lesson 9](09_how_many_clusters.ipynb) explains that score, and why several numbers can be right.
#
# ## Which method?
#
# | Your documents | Try | Because |
# |:--|:--|:--|
# | any, if you have no reason to choose | `"best"` | it combines words with a sentence model, which it picks to suit the language |
# | hundreds of thousands, or no downloads allowed | `"fast"` | it counts words, and needs no model |
# | short and English, and you want to know what they are about | `"generative"` | it names clusters by a language model's answers; it is the slowest, and reads only the first 50 words or so |
#
# The [scoreboard](reproductions/scoreboard.ipynb) has the measurements. Every method ignores markup,
# links and footers that recur. A row with nothing to read is left **unassigned**: its cluster is -1,
# and it counts towards no cluster's size.

# %%
result = cluster_documents(texts, n_clusters or "auto", method, seed)
print(f"{len(result.names)} clusters. The last labels:", result.labels[-24:])

# %% [markdown] tags=["report"]
# ## The clusters
#
# Each is named by the words and phrases that set it apart. Confidence ranks documents from doubtful, near 0, to
# clear, near 1. It is not the probability of being right.

# %% tags=["report"]
summary = result.summary().drop(columns="typical document")
if hasattr(result.model, "top_queries"):  # only "generative" asks a language model
    summary["telling queries"] = [", ".join(queries) for queries in result.model.top_queries(5)]
show(summary)
if result.n_unassigned:
    print(f"Unassigned, because they have nothing to read: {result.n_unassigned:,} documents.")
if result.boilerplate:
    print("Ignored, because they recur:", *(text[:200] for text in result.boilerplate), sep="\n  ")

# %% tags=["report"]
if result.suggestion:
    agreement = result.suggestion.agreement
    ax = agreement.plot(marker="o", logx=True, ylabel="score", figsize=(7, 3))
    ax.axvline(result.suggestion.n_clusters, color="0.6", linestyle=":", label="chosen")
    ax.axhline(
        result.suggestion.by_chance, color="C5", linestyle="--", label="on shuffled documents"
    )
    ax.legend()
    ax.set_xticks(agreement.index[::2], agreement.index[::2])
    ax.minorticks_off()
    ax.set_title("How many clusters? Any other peak is worth a look too.")
    plt.show()

# %% [markdown] tags=["report"]
# ## Typical and borderline documents
#
# The typical ones lie at a cluster's centre, and the borderline ones have its lowest confidence. If
# the typical ones have nothing in common, distrust the cluster. If the borderline ones share a
# subject, try more clusters.

# %% tags=["report"]
documents = pd.DataFrame({"text": texts, "cluster": result.labels, "sure": result.confidence})
readable = documents[documents["cluster"] >= 0].drop_duplicates("text")
examples = []
for t, typical in enumerate(result.typical_documents):
    others = readable[(readable["cluster"] == t) & ~readable["text"].isin(typical[:2])]
    kinds = {"typical": typical[:2], "borderline": others.nsmallest(2, "sure")["text"]}
    for kind, some in kinds.items():
        examples += [(f"{t}: {result.names[t]}", kind, " ".join(text.split())) for text in some]
examples = pd.DataFrame(examples, columns=["cluster", "kind", "document"])
examples["document"] = [text[:200] + "…" * (len(text) > 200) for text in examples["document"]]
show(examples.set_index(["cluster", "kind"]))

# %% [markdown] tags=["report"]
# ## A map
#
# Up to 1,500 documents, placed so that those with similar words lie close, and marked by cluster.
# Only nearness means anything: the axes and the sizes of the gaps do not.

# %% tags=["report"]
shown = readable.sample(min(1500, len(readable)), random_state=0)
if len(shown) < 10:
    print("There are too few documents for a map.")
else:
    counts = WordCounter(stop_words=None).fit_transform(shown["text"])
    words = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    t_sne = TSNE(metric="cosine", perplexity=min(30, len(shown) / 4), init="random", random_state=0)
    points = t_sne.fit_transform(words)
    ax = plots.plot_groups(points, shown["cluster"], ax=plt.subplots(figsize=(6.5, 5))[1])
    box = {"facecolor": "white", "alpha": 0.85, "boxstyle": "round"}
    for t, middle in pd.DataFrame(points).groupby(shown["cluster"].to_numpy()).median().iterrows():
        ax.text(*middle, t, ha="center", va="center", bbox=box)
    ax.set_axis_off()
    plt.show()

# %% [markdown]
# ## Keep the results
#
# The table goes back out with three more columns, and unassigned rows keep their place in it. In
# a CSV, a cell that a spreadsheet would run as a formula gets a leading apostrophe. The report is the three sections above, as
# one page that you can send to someone. It quotes documents, so it is as private as they are.

# %%
stem = f"{source.resolve().stem}.clustered"
write_table(add_clusters(table, result), out / f"{stem}.csv")
write_report(result, column, out / f"{stem}.html", title=source.name)
print("Wrote", out / f"{stem}.csv", "and", out / f"{stem}.html")
show(add_clusters(table, result).iloc[[0, 1, -1]].map(lambda cell: str(cell)[:60]))

# %% [markdown]
# One command does all of that:
#
# ```sh
# infoclust cluster results/08_example.csv -o clusters.csv --report clusters.html
# ```
#
# A saved result assigns tomorrow's documents to today's clusters. Here a new process loads it, and
# gives the first documents the labels that they have above. Load only files that you trust: like any
# pickle, one can run code.

# %%
joblib.dump((result, texts[:20]), out / f"{stem}.joblib")
script = "import joblib, sys; model, texts = joblib.load(sys.argv[1]); print(*model.predict(texts))"
command = [sys.executable, "-c", script, out / f"{stem}.joblib"]
elsewhere = subprocess.run(command, capture_output=True, text=True, check=True).stdout
print("there:", elsewhere.strip(), "\nhere: ", *result.labels[:20])
assert elsewhere.split() == [str(t) for t in result.labels[:20]]

# %% [markdown]
# ## Where it loses
#
# Every method returns clusters, even if there is nothing to find. Deal the same words out at random,
# and you still get names that look like subjects. What gives it away is that the clusters are no
# better than those of any other shuffle, and `"auto"` warns of that.

# %%
rng = np.random.default_rng(seed)
pile = " ".join(texts[:400]).split()
nonsense = [" ".join(rng.choice(pile, 60)) for _ in range(400)]
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    hollow = cluster_documents(nonsense, "auto", "kl", seed)
print("names:", hollow.names[:3])
print(f"best score: {hollow.suggestion.agreement.max():.2f}")
print(f"after another shuffle: {hollow.suggestion.by_chance:.2f}")
print("warning:", *(warning.message for warning in caught[:1]))

# %% [markdown]
# ## Recap
#
# - One reader takes files as they are saved, and the output keeps their rows and columns.
# - The number of clusters is a suggestion: look at the curve.
# - Rows with nothing to read are counted apart, and never swell a topic.
# - Judge a cluster by its typical and borderline documents, never by its name alone.
#
# ## Exercises
#
# Each solution is in the collapsed cell below its question.
#
# **1.** Without labels, how can you tell which clusters to trust? Run `"kl"` with another seed, and
# count how its clusters overlap with those above.

# %% jupyter={"outputs_hidden": true, "source_hidden": true} tags=["solution"]
second = cluster_documents(texts, len(result.names), "kl", seed + 1)
overlap = pd.crosstab(result.labels, second.labels, rownames=["above"], colnames=["kl"])
overlap = overlap.drop(index=-1, columns=-1, errors="ignore")
print("A row that falls into one column is a cluster that both methods find.")
overlap

# %% [markdown]
# **2.** The largest cluster may hide several subjects. Split it in two.

# %% jupyter={"outputs_hidden": true, "source_hidden": true} tags=["solution"]
inside = documents.loc[documents["cluster"] == 0, "text"]
parts = cluster_documents(inside, min(2, len(inside)), "kl", seed)
show(parts.summary()[["name", "size", "top words"]])

# %% [markdown]
# ## Papers
#
# - Van der Maaten and Hinton (2008), *Visualizing data using t-SNE*: the map.

# %%
record(
    sizes=result.sizes,
    unassigned=result.n_unassigned,
    purity=None if path else pd.crosstab(result.labels[:400], news.target).max(axis=1).sum() / 400,
    agreement=result.suggestion.agreement.max() if result.suggestion else None,
    warned=bool(caught),
    agreement_on_nonsense=hollow.suggestion.agreement.max(),
    overlap=overlap.max(axis=1).sum() / result.sizes.sum(),
)
