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
# By the end of this lesson you can
#
# - cluster a file of your own, read the clusters, and correct them;
# - write out a table and a report, and sort later documents into the same clusters;
# - recognise a new subject, and a clustering that should not be trusted.
#
# You need only the [tour](00_tour.ipynb) and a little pandas. Allow an hour and a half with the
# exercises. The code runs in about a minute.
#
# To use the lesson on your own file, set `path` in the cell of parameters below, and run all the
# cells. The text describes the example, and the steps that only make sense for it are then skipped.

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
path = ""  # CSV, TSV, Excel, JSON Lines, Parquet, .txt or a folder; empty writes an example
text_column = ""  # empty finds it, if it is evident
n_clusters = None  # None lets the data suggest a number
method = "best"  # or "fast", "kl", "consensus", "gemini", "generative"
group_by = []  # columns of your file for the report, such as ["date", "rating"]
new_path = ""  # a later file, with the same column of texts; empty uses your last 20 rows again
seed = 0

# %%
import warnings
from itertools import product
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import infoclust
from infoclust import (
    cluster_documents,
    cluster_table,
    find_texts,
    load_dataset,
    plots,
    read_table,
    record,
    write_table,
)
from infoclust.course.exercises import after_prediction, checker, expect, require
from infoclust.files.columns import add_clusters

plots.use_style()
pd.set_option("display.max_colwidth", 90, "display.html.use_mathjax", False)
warnings.showwarning = lambda message, *_: print("Note:", message)  # without the line of code
out = Path("results")  # everything that this notebook writes goes here
out.mkdir(exist_ok=True)

# %% [markdown]
# ## The plan
#
# A first clustering is only a draft. We follow an analyst through one week, from a spreadsheet of
# customers' requests to a model that sorts next week's requests.

# %% jupyter={"source_hidden": true}
# This cell draws the diagram.
plots.diagram(
    [
        [
            "Cluster\nMonday\ncluster_documents",
            "Read\nTuesday\nsummary",
            "Edit\nWednesday\nmerge, split, rename",
            "Report\nThursday\nwrite_table, report",
            "Assign\nFriday\nsave, load, assign",
        ]
    ],
    ["Cluster -> Read -> Edit -> Report -> Assign", "Edit -> Read"],
    key=["Read", "Edit"],
)
plots.show(
    "A diagram of five steps: cluster, read, edit, report and assign. Reading and editing alternate."
)

# %% [markdown]
# ## The example
#
# **The example is made up: its requests, its dates and its ratings.** Each request to this imaginary
# shop joins three stock phrases on one of five subjects: late parcels, logging in, wrong charges,
# damaged goods and returns. So we know its true subject, and can see what the clustering gets wrong.
# Real requests are less tidy, and the last sections turn to real data.

# %% jupyter={"source_hidden": true}
# This cell holds the phrases from which the requests are made.
SUBJECTS = {  # a request joins one choice from each of its subject's three parts
    "late": [
        "my parcel|the package|my delivery|the shipment|what I ordered",
        "has not arrived|is a week late|is stuck at the depot|never came|is still in transit",
        "and tracking shows nothing|and the courier does not answer|though it was due on Monday|so when will it come?|although I chose express",
    ],
    "damage": [
        "the lamp|the mirror|the teapot|the vase|the picture frame",
        "arrived broken|is cracked|came with a deep scratch|was smashed|has a chipped corner",
        "and the box was crushed|because it was badly packed|so it is useless|so please replace it",
    ],
    "charge": [
        "my credit card|my bank account|my debit card|our company card|my Visa",
        "was charged twice|was billed the wrong amount|shows two payments|was overcharged|shows an extra fee",
        "for one purchase|on the latest statement|and the invoice does not match|so please refund the difference",
    ],
    "login": [
        "I cannot log in|I am locked out|signing in fails|my login is refused|I lost access to my profile",
        "because I forgot my password|after resetting my password|with the right password|since changing my username|despite a new password",
        "on the website|in the app|on my phone|and no reset link comes|in any browser",
    ],
    "return": [
        "how do I return|I want to send back|can I exchange|I need a return label for|where do I take back",
        "a jacket|these shoes|a pair of jeans|the sweater|a dress",
        "in the wrong size?|that I never wore?|as the fit is too tight?|in a colour that does not suit me?",
    ],
    "newsletter": [
        "please stop sending|unsubscribe me from|I never signed up for|I am tired of|how do I opt out of",
        "your newsletter|these marketing emails|the daily promotions|your advertising|all this spam",
        "right now|for good|filling my inbox|at this address",
    ],
}
rng = np.random.default_rng(seed)
unused = {
    subject: rng.permutation([*map(" ".join, product(*(p.split("|") for p in parts)))]).tolist()
    for subject, parts in SUBJECTS.items()
}


def make_requests(counts):
    """Return so many requests on each subject, none of which has been used before."""
    rows = [(subject, unused[subject].pop()) for subject, n in counts.items() for _ in range(n)]
    return pd.DataFrame(rows, columns=["subject", "request"]).sample(frac=1, random_state=seed)


# %% [markdown]
# We plant two patterns to find later: late parcels peak in December, and wrong charges get the worst
# ratings. We also make the file as awkward as real ones are. It has a title above the header,
# semicolons between the columns, a Windows encoding, and row numbers that start with zeros. As in any
# survey, some rows are empty or say only "n/a".

# %% jupyter={"source_hidden": true}
# This cell writes the example file, unless you have set `path`.
source = Path(path or out / "08_example.csv").expanduser()
if not path:
    made = make_requests({"late": 100, "login": 90, "charge": 80, "damage": 70, "return": 60})
    truth = made["subject"].to_numpy()
    requests = ["- " + made["request"].iloc[0], *made["request"][1:], *["", "n/a"] * 10]
    subjects, n = np.r_[truth, [""] * 20], len(requests)
    in_december = (subjects == "late") & (rng.random(n) < 0.4)
    days = np.where(in_december, rng.integers(61, 92, n), rng.integers(0, 182, n))
    example = {
        "n°": [f"{row:03}" for row in range(1, n + 1)],
        "date": pd.to_datetime(days, unit="D", origin="2024-10-01").strftime("%d/%m/%Y"),
        "rating": 1 + rng.binomial(4, np.where(subjects == "charge", 0.2, 0.6)),
        "request": requests,
    }
    rows = pd.DataFrame(example).to_csv(sep=";", index=False)
    source.write_bytes(f"Requests, October to March\n\n{rows}".encode("cp1252"))
    print("Wrote", source)
    group_by = group_by or ["date", "rating"]

# %% [markdown]
# The obvious way to open such a file does not work.

# %%
if not path:
    try:
        pd.read_csv(source)
    except ValueError as error:
        print("pandas cannot read it:", error)

# %% [markdown]
# ## Monday: cluster
#
# `read_table` works out the encoding, the delimiter and the position of the header. It prints a note
# on anything that it skipped or had to guess. `find_texts` then picks the column that holds the
# documents. If it cannot tell, it lists the columns, and you name one in `text_column`.

# %%
table = read_table(source, has_column=text_column or None)
texts = find_texts(table, text_column or None)
print(f"{len(texts):,} documents, in the column {texts.name!r}")
table.head(3)

# %% [markdown]
# There are two choices to make. The first is the number of clusters. If you leave it out,
# `cluster_documents` scores many candidates and takes the best.
# [Lesson 9](09_how_many_clusters.ipynb) explains that score. The second choice is the method:
#
# | Your documents | Try | Because |
# |:--|:--|:--|
# | any, if you have no reason to choose | `"best"` | it combines words with a sentence model, which it picks to suit the language |
# | hundreds of thousands, or no downloads allowed | `"fast"` | it counts words, and needs no model |
# | short and English, and you want to know what they are about | `"generative"` | it clusters by a language model's answers; it is the slowest |
#
# The [scoreboard](reproductions/scoreboard.ipynb) compares their quality and speed. Every method
# ignores HTML tags, links, and passages that recur in many documents, such as a standard footer. A
# row with nothing to read is left **unassigned**. Its cluster is -1, and it is not counted in the size
# of any cluster.

# %%
found = cluster_documents(texts, n_clusters or "auto", method, seed)
found

# %% [markdown]
# ## Tuesday: read
#
# In JupyterLab, the result above is a page to work in. Choose a cluster to read it, search for a word,
# and open the map and the tree to see which clusters are alike. (On GitHub, or until you run or trust
# the notebook, you see its summary table instead.)
#
# A cluster's name is made from a few of its characteristic words, so never judge it by the name alone.
# Read a typical document, which lies near the cluster's centre, and a doubtful one, which has the
# lowest confidence. A document's **confidence** runs from 0 to 1, and says how clearly its cluster
# suits it better than the others do. Use it to rank documents. It is not the probability of being right.

# %%
documents = pd.DataFrame({"text": texts, "cluster": found.labels, "sure": found.confidence})
doubtful = documents.sort_values("sure").groupby("cluster")["text"].first()
found.summary()[["name", "confidence", "typical document"]].assign(doubtful=doubtful)

# %% [markdown]
# ## Wednesday: edit
#
# Even the doubtful requests fit their clusters. The method has found our five subjects, but it knows
# nothing of the business. In our shop one team deals with both damaged goods and returns, so we
# `merge` those two clusters. Then we `rename` every cluster in the shop's own terms.
#
# Each edit returns a new result, and leaves the old one as it was. Clusters are always numbered from
# the largest, so an edit can change their numbers. It is safer to find a cluster by its name or, as
# this function does, by a word that its documents use.


# %%
def clusters_with(word, result):
    """Return the clusters that hold at least a tenth of the documents with `word` in them."""
    labels = result.labels[texts.str.contains(word, case=False, regex=False) & (result.labels >= 0)]
    shares = pd.Series(labels).value_counts(normalize=True)
    return shares.index[shares >= 0.1].tolist()


# %% [markdown]
# In `wanted`, each new name comes with words that identify the clusters to merge under that name. For
# your own file, fill it in yourself. Until you do, nothing is edited.

# %%
wanted = {}
if not path:
    wanted = {
        "Returns and damage": ["return", "broken"],
        "Late delivery": ["parcel"],
        "Logging in": ["password"],
        "Wrong charge": ["charged"],
    }

edited = found
for name, words in wanted.items():
    alike = {cluster for word in words for cluster in clusters_with(word, edited)}
    if len(alike) > 1:
        edited = edited.merge(alike)
    edited = edited.rename({clusters_with(words[0], edited)[0]: name})
edited.summary()[["name", "size", "top words"]]

# %% [markdown]
# Two more edits change the number of clusters. `cut` merges the most similar clusters, until as many
# remain as you ask for. `split` divides one cluster, by clustering its documents again. Clusters that
# an edit does not touch keep their names. We only try these two edits, and then go on with `edited`.

# %%
print("cut:  ", edited.cut(max(1, len(edited.names) - 1)).names)
print("split:", edited.split(0, 2).names)

# %% [markdown]
# ## Thursday: report
#
# We write a copy of the table with three more columns: `cluster`, `cluster_name` and
# `cluster_confidence`. Your own file is never changed. The copy keeps every row and column in its
# place, but it can differ from the original in three ways:
#
# - It has commas and the UTF-8 encoding, whatever the input had. A title above the header is left out.
# - A cell that a spreadsheet would run as a formula gets a leading apostrophe, which marks it as text.
#   That happens to the first request of the example, because it starts with a dash.
# - A CSV file stores no formats, so the dates and numbers of an Excel workbook may look different in
#   it. If your file is a workbook, write `.xlsx` instead. You then get a copy of that workbook with
#   the new columns, and without apostrophes.

# %%
stem = f"{source.resolve().stem}.clustered"
write_table(add_clusters(table, edited), out / f"{stem}.csv")
print("Wrote", out / f"{stem}.csv")

# %% [markdown]
# To be sure, we read the copy back, and count the cells that differ from the original.

# %%
copy = pd.read_csv(out / f"{stem}.csv", dtype=str, keep_default_na=False)
before = table.astype(object).where(table.notna(), "").map(str)
changed = copy.iloc[:, : table.shape[1]].to_numpy() != before.to_numpy()
print(f"Cells that read differently: {changed.sum():,} of {changed.size:,}")
copy.iloc[[0, 1, -1]]

# %% [markdown]
# The report is the page that you saw on Monday, now with your edits. It also breaks the clusters down
# by each column in `group_by`. It is one file that opens in any browser, without a network.
# **It contains the documents, so share it only with people who may read them.**

# %%
edited.report(out / f"{stem}.html", group_by=table[group_by], title=source.name)
print("Wrote", out / f"{stem}.html")

# %% [markdown]
# Open it, and look under *By date* and *By rating*. The same counts take a few lines of pandas, and
# show both of the patterns that we planted.

# %%
if not path:
    clustered = add_clusters(table, edited).query("cluster >= 0")
    months = pd.to_datetime(clustered["date"], dayfirst=True).dt.to_period("M")
    by_month = pd.crosstab(months.astype(str), clustered["cluster_name"])
    ratings = clustered["rating"].astype(int).groupby(clustered["cluster_name"]).mean()

# %% jupyter={"source_hidden": true}
# This cell draws the two charts.
if not path:
    _, (left, right) = plt.subplots(1, 2, figsize=(9.5, 3.2), width_ratios=[3, 2])
    by_month.plot(ax=left, xlabel="", ylabel="requests").legend(title=None)
    ratings.plot.barh(ax=right, color=plots.COLORS, xlim=(1, 5), xlabel="mean rating", ylabel="")
    right.invert_yaxis()
    plots.show(
        "Two charts. Requests by month show a peak of late deliveries in December. Mean ratings by "
        "cluster are lowest for wrong charges."
    )

# %% [markdown]
# ## Friday: save, and assign new rows
#
# `save` writes the clusters, with their edits, to one file. The file holds only data, so loading one
# from a colleague runs no code. That data includes the typical documents, and vectors or word counts
# of the others. Keep the file as private as the texts.

# %%
edited.save(out / f"{stem}.infoclust")
print("Wrote", out / f"{stem}.infoclust")
model = infoclust.load(out / f"{stem}.infoclust")
assert model.names == edited.names

# %% [markdown]
# A new batch of requests arrives. The shop has started a newsletter, and a quarter of the batch asks
# to unsubscribe. No cluster is about that. The obvious tool is `predict`, but it always answers with
# the nearest cluster. So it files the new subject under the old ones, and gives no warning.

# %%
if new_path:
    new_texts = find_texts(read_table(new_path, has_column=texts.name), texts.name)
elif path:
    new_texts = texts.tail(20)
else:
    batch = make_requests(dict.fromkeys(SUBJECTS, 18) | {"newsletter": 30})
    new_texts, is_new = batch["request"], (batch["subject"] == "newsletter").to_numpy()
    nearest = pd.Series(np.array(model.names)[model.predict(new_texts[is_new])])
    print("Where predict puts the new subject:", nearest.value_counts().to_dict())

# %% [markdown]
# `assign` does better. It also checks whether a document resembles those that were clustered. If not,
# it *flags* the document by giving it the cluster -1. Finding such documents is called
# **novelty detection**.

# %%
assigned = model.assign(new_texts)
flagged = assigned["cluster"].to_numpy() == -1
print(f"{flagged.sum()} of {len(assigned)} rows are unassigned.")
if not (path or new_path):
    print(f"That is {flagged[is_new].mean():.0%} of the new subject,", end=" ")
    print(f"and {flagged[~is_new].mean():.0%} of the old ones.")
assigned.assign(text=new_texts.to_numpy()).head(8).round(2)

# %% [markdown]
# `new_themes` clusters the flagged documents among themselves, or returns `None` if they are too few.
# Its clusters are only suggestions. One subject may be spread over several of them, and mixed with
# documents that were flagged by mistake.

# %%
themes = model.new_themes(new_texts)
themes.summary()[["name", "size", "typical document"]] if themes else "There is no new theme."

# %% [markdown]
# When a theme keeps coming back, cluster the old and new rows together, so that it gets a cluster of its
# own. Apart from the edits, the whole week's work can also be done from the command line:
#
# ```sh
# infoclust cluster results/08_example.csv --report clusters.html --group-by date --save requests.infoclust
# infoclust assign requests.infoclust next_week.csv
# ```
#
# ## A table with no text
#
# Some spreadsheets hold measurements and categories instead. `cluster_table` puts their columns on one
# scale, clusters the rows, and describes each cluster by a rule in the table's own units. These are
# real measurements of wines. After each rule you see how much of the cluster it covers, and how many
# of the rows that meet it are in that cluster. [Lesson 6](06_explainable_clusters.ipynb) explains
# how such rules are found.

# %%
wine = load_dataset("wine")
wines = cluster_table(pd.DataFrame(wine.data, columns=wine.feature_names), 3, random_state=seed)
print(wines)

# %% [markdown]
# ## Where it loses
#
# ### A new subject that is close to an old one
#
# Stock phrases made the newsletter easy to detect. In real text, a new subject often lies close to an
# old one. Here we cluster Reuters stories on takeovers (`acq`), oil (`crude`) and currencies
# (`money-fx`). Then we assign more stories on those subjects, along with stories on a new one, `trade`.

# %%
if not path:
    topics = ["acq", "crude", "money-fx", "trade"]
    news = load_dataset("reuters8", classes=topics, n_samples=320, balanced=True, random_state=seed)
    stories = np.array([" ".join(story.split()[:100]) for story in news.data])  # to save time
    topic = np.array(news.target_names)[news.target]
    known = (topic != "trade") & (rng.random(len(topic)) < 0.75)
    news_model = cluster_documents(stories[known], 3, method, seed)
    news_flagged = (
        (news_model.assign(stories[~known])["cluster"] == -1).groupby(topic[~known]).mean()
    )
    print("Share of the later stories that are flagged:", news_flagged.round(2).to_dict())

# %% [markdown]
# The old subjects are seldom flagged, but many of the trade stories are not flagged either. So a flag
# is a good reason to read a document, while the lack of one proves little.
#
# ### Clusters where there are none
#
# Every method returns clusters, even if there is nothing to find. To see that, we make documents out
# of words drawn at random from the requests, and cluster them.

# %%
all_words = " ".join(texts[:400]).split()
nonsense = [" ".join(rng.choice(all_words, 60)) for _ in range(400)]
on_nonsense = cluster_documents(nonsense, "auto", "kl", seed)
on_nonsense.names[:3]

# %% [markdown]
# The names still look like subjects. But with `"auto"`, the library also shuffles the words among the
# documents, and scores the clusters of that shuffled copy. If the real documents score hardly better,
# it prints the note that you see above. The report repeats that note.

# %%
on_requests = cluster_documents(texts[:400], "auto", "kl", seed)
scores = pd.DataFrame(
    {"as given": result.suggestion.agreement.max(), "shuffled": result.suggestion.by_chance}
    for result in (on_requests, on_nonsense)
).set_axis(["the first 400 documents", "random words"])
scores.round(2)

# %% [markdown]
# ## Recap
#
# - The first clustering is a draft. Read it, then `merge`, `split`, `cut` and `rename`.
# - Edits carry into the table, the report, the saved file and every later assignment.
# - The output keeps your rows and columns. In a CSV, cells that look like formulas gain an apostrophe.
# - `predict` always picks a cluster. `assign` can say that none fits, though it misses some.
# - A plausible name is no evidence of a real cluster. Read the documents, and the notes.
#
# ## Exercises
#
# Run the lesson first. Where an exercise has a check, run the collapsed cell that defines it, and
# then the cell with your answer. Exercises 4 and 5 use the example, so leave `path` empty for them.

# %% [markdown] tags=["exercise"]
# ### Exercise 1 (code): a reading list
#
# A colleague has time to check a few documents from each cluster. Write `reading_list`, which returns
# the row numbers of the `n` least confident documents of every cluster. List cluster 0 first, and
# within a cluster the least confident document first. Leave out the unassigned rows.


# %% jupyter={"source_hidden": true} tags=["check"]
# This cell defines the check for exercise 1.
@checker
def check_reading_list(function):
    labels = np.array([1, 0, -1, 0, 1, 0, 2, 1])
    confidence = np.array([0.9, 0.5, 0.0, 0.2, 0.3, 0.8, 0.7, 0.6])
    mistakes = [
        ([2, 3, 4, 6], "Row 2 is unassigned, and -1 is not a cluster."),
        ([5, 0, 6], "Those are the most confident documents."),
        ([1, 1, 0], "Those are positions within each cluster, and not rows of the whole table."),
    ]
    expect(
        function(labels, confidence, 1), [3, 4, 6], "three clusters and n = 1", mistakes=mistakes
    )
    hint = "Mind the order. A cluster with fewer than n documents gives all that it has."
    expect(function(labels, confidence, 2), [3, 1, 4, 7, 6], "three clusters and n = 2", hint)


# %% tags=["exercise"]
def reading_list(labels, confidence, n):
    """Return an array of row numbers. Try it on `edited.labels` and `edited.confidence`."""
    raise NotImplementedError


check_reading_list(reading_list)

# %% [markdown] tags=["exercise"]
# ### Exercise 2 (code): which clusters can you trust?
#
# A cluster is more credible if another method finds it too. The **Jaccard index** of two clusters is
# the number of documents that are in both, divided by the number that are in at least one. Write
# `best_overlaps`. For each cluster of `labels`, it returns the highest Jaccard index with any cluster
# of `others`. Then use it to compare `found.labels` with the labels from the method `"kl"`.


# %% jupyter={"source_hidden": true} tags=["check"]
# This cell defines the check for exercise 2.
@checker
def check_best_overlaps(function):
    labels = np.array([0, 0, 0, 0, 1, 1, 2, 2])
    result = function(labels, 2 - labels)
    require(np.shape(result) == (3,), "Return one number for each cluster of `labels`.")
    expect(result, [1, 1, 1], "the same clusters under other numbers", "Try every other cluster.")
    mistakes = [([0.75, 1, 1], "Divide by the documents in either cluster, not only in the first.")]
    result = function(labels, np.array([1, 1, 1, 0, 0, 0, 0, 0]))
    expect(result, [0.75, 0.4, 0.4], "a second run that merges two clusters", mistakes=mistakes)
    result = function(np.array([0, 0, 1, 1, -1]), np.array([0, 0, -1, -1, -1]))
    expect(result, [1, 0], "labels with unassigned rows", "On neither side is -1 a cluster.")


# %% tags=["exercise"]
def best_overlaps(labels, others):
    """Both are arrays of labels, in which -1 is unassigned. Return one number for each cluster."""
    raise NotImplementedError


check_best_overlaps(best_overlaps)

# %% [markdown] tags=["exercise"]
# ### Exercise 3 (derivation): how many documents should you read?
#
# Suppose that a share $s$ of a large cluster is about some other subject. You read $r$ of its
# documents, picked at random. What is the probability that you see none of those? How large must $r$
# be to bring that probability below 5%? Work it out for $s = 0.1$, and find a rule of thumb for any
# small $s$. *Hint: $\log(1 - s)$ is close to $-s$.*

# %% [markdown] tags=["exercise"]
# ### Exercise 4 (prediction): one document at a time
#
# We gave `assign` all the later Reuters stories in one call. A live system would pass each story as it
# arrives. Will it then flag more of the trade stories, fewer, or exactly the same ones?


# %% tags=["exercise"]
def flagged_trade():
    """Return the share of the trade stories that are flagged."""
    singly = pd.concat(news_model.assign([story]) for story in stories[topic == "trade"])
    shares = {
        "in one call": news_flagged["trade"],
        "one at a time": (singly["cluster"] == -1).mean(),
    }
    return pd.Series(shares, name="share flagged").round(2)


prediction = None  # "more", "fewer" or "the same"
after_prediction(prediction, ["more", "fewer", "the same"], flagged_trade)

# %% [markdown] tags=["exercise"]
# ### Exercise 5 (experiment): how small a subject is found?
#
# Add 2, 10 or 40 requests about the newsletter to the example, and cluster it all again with `"auto"`.
# When does the newsletter get a cluster of its own? What should you do if rare subjects matter to you?

# %% tags=["exercise"]
newsletter = unused["newsletter"][:40]
combined = [*newsletter[:2], *texts]
# Cluster `combined`, and look at the name and size of the cluster that holds its first rows.

# %% [markdown]
# ## Test yourself
#
# **1.** A document has the confidence 0.9. Is there a 90% chance that its cluster is right?
#
# <details><summary>Answer</summary>
#
# No. Confidence only ranks the documents, from doubtful to clear. To estimate how many are right, read
# a random sample.
#
# </details>
#
# **2.** You merge clusters 3 and 4, and then rename cluster 0. What can go wrong?
#
# <details><summary>Answer</summary>
#
# Clusters are numbered by size, so the merged cluster may now be cluster 0. Refer to clusters by name.
#
# </details>
#
# **3.** `assign` flags none of this week's documents. Does that show that there is no new subject?
#
# <details><summary>Answer</summary>
#
# No. A new subject that is close to an old one can pass without a flag, as many of the trade stories did.
#
# </details>
#
# **4.** The requests are confidential. Which of this lesson's files can you publish?
#
# <details><summary>Answer</summary>
#
# None of them. The table and the report contain the documents. The saved model contains the typical
# documents, and vectors or word counts of the others.
#
# </details>
#
# ## References
#
# - Slonim and Tishby (1999),
#   [*Agglomerative information bottleneck*](https://scholar.google.com/scholar?q=Agglomerative+information+bottleneck).
#   The tree of clusters, which `cut` follows.
# - Tang, Liu, Zhang and Mei (2016),
#   [*Visualizing large-scale and high-dimensional data*](https://arxiv.org/abs/1602.00370).
#   The layout of the report's map.
# - Hennig (2007),
#   [*Cluster-wise assessment of cluster stability*](https://doi.org/10.1016/j.csda.2006.11.025).
#   Judging each cluster by the Jaccard index.

# %% jupyter={"source_hidden": true} tags=["record"]
# This cell records the results behind the lesson's claims, for `infoclust run` and the tests.
record(
    sizes=edited.sizes,
    names=edited.names,
    unassigned=edited.n_unassigned,
    changed_cells=changed.sum(),
    themes=themes.top_words if themes else [],
    rule_fidelity=wines.fidelity,
    notes_on_nonsense=on_nonsense.notes,
    scores=scores,
)
if not (path or new_path):
    teams = np.where(truth == "damage", "return", truth)
    record(
        found=infoclust.clustering_accuracy(truth, found.labels[:400]),
        accuracy=infoclust.clustering_accuracy(teams, edited.labels[:400]),
        busiest=by_month.stack().idxmax(),
        ratings=ratings,
        flagged={"new": flagged[is_new].mean(), "old": flagged[~is_new].mean()},
        flagged_in_news=news_flagged,
    )

# %% [markdown] jp-MarkdownHeadingCollapsed=true tags=["solution"]
# ## Solutions

# %% [markdown] tags=["solution"]
# ### Solution 1


# %% tags=["solution"]
def reading_list(labels, confidence, n):
    order = np.argsort(confidence, kind="stable")
    return np.concatenate([order[labels[order] == t][:n] for t in range(labels.max() + 1)])


check_reading_list(reading_list)

# %% [markdown] tags=["solution"]
# ### Solution 2


# %% tags=["solution"]
def best_overlaps(labels, others):
    ours = [labels == t for t in range(labels.max() + 1)]
    theirs = [others == t for t in range(others.max() + 1)]
    return np.array([max((a & b).sum() / (a | b).sum() for b in theirs) for a in ours])


check_best_overlaps(best_overlaps)

# %% [markdown] tags=["solution"]
# A value near 1 marks a cluster that both methods find. In the example, that is true of all five.
# With real documents, expect some lower values, and read those clusters first.

# %% tags=["solution"]
second = cluster_documents(texts, len(found.names), "kl", seed)
overlaps = pd.Series(best_overlaps(found.labels, second.labels), found.names, name="Jaccard index")
record(overlaps=overlaps)
overlaps.round(2)

# %% [markdown] tags=["solution"]
# ### Solution 3
#
# Each document that you read is on the cluster's own subject with the probability $1 - s$. In a large
# cluster the picks are nearly independent, so you see no other subject with the probability
# $(1 - s)^r$. Take logarithms, and remember that both are negative:
#
# $$(1 - s)^r < 0.05 \quad \text{when} \quad r > \frac{\log 0.05}{\log(1 - s)} \approx \frac{3}{s}.$$
#
# For $s = 0.1$ you must read 29 documents. Statisticians call this the *rule of three*. The size of
# the cluster does not appear in it. The documents must be picked at random: the typical ones are the
# least likely to show you another subject.
#
# ### Solution 4
#
# Fewer. `assign` also compares the new documents with each other. Several unusual documents that
# resemble each other are stronger evidence of a new subject than one alone. So collect new documents,
# and pass them in one call.

# %% tags=["solution"]
if not path:
    trade = flagged_trade()
    record(flagged_trade=trade)
    print(trade.to_string())

# %% [markdown] tags=["solution"]
# ### Solution 5
#
# Two requests disappear into a large cluster on another subject, while forty get a cluster of their
# own. Between those sizes it can go either way. If rare subjects matter, read the least confident
# documents, or ask for more clusters and merge those that you do not need.

# %% tags=["solution"]
if not path:
    homes = {}
    for n_added in (2, 10, 40):
        result = cluster_documents([*newsletter[:n_added], *texts], "auto", method, seed)
        home = np.bincount(result.labels[:n_added]).argmax()
        homes[n_added] = {"their cluster": result.names[home], "its size": result.sizes[home]}
    record(homes=homes)
    print(pd.DataFrame(homes).T.rename_axis("requests added"))

# %% [markdown]
# ## Next
#
# [Lesson 9, how many clusters?](09_how_many_clusters.ipynb), explains the default method that you
# have just used, and how it chooses the number of clusters.
