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
# A first clustering is only Monday's work. This lesson follows an analyst through the week: cluster
# a spreadsheet of customers' requests, read the clusters, correct them, send a report, and then sort
# the next batch, in which something new has come up.
#
# You need nothing but the [tour](00_tour.ipynb). The notebook runs in about a minute. To use it on
# your own file, set `path` in the next cell, and run all the cells.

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
from infoclust.files.columns import add_clusters

plots.use_style()
pd.set_option("display.max_colwidth", 90, "display.html.use_mathjax", False)
warnings.showwarning = lambda message, *_: print("Note:", message)  # without the line of code
out = Path("results")  # everything that this notebook writes goes here
out.mkdir(exist_ok=True)

# %% [markdown]
# ## The example
#
# **The example is made up: its requests, its dates and its ratings.** Each request to this imaginary
# shop joins three stock phrases, so we know its true subject, and can see what the clustering gets
# wrong. Real requests are less tidy. The last sections turn to real data.

# %%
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
# ratings. The file is saved as a European copy of Excel would save it, with a
# title, semicolons, a Windows encoding and ids that start with zeros. As in any survey, some rows say
# nothing.

# %%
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

    try:
        pd.read_csv(source)
    except ValueError as error:
        print("The obvious way to read it fails:", error)

# %% [markdown]
# ## Monday: cluster
#
# `read_table` works out the encoding, the delimiter and where the header is. It says what it passed
# over or had to guess. `find_texts` picks the column of documents, or lists the columns if it cannot
# tell.

# %%
table = read_table(source, has_column=text_column or None)
texts = find_texts(table, text_column or None)
print(f"{len(texts):,} documents, in the column {texts.name!r}")
table.head(3)

# %% [markdown]
# Leave the number of clusters out, and `cluster_documents` scores many candidates and takes the best.
# [Lesson 9](09_how_many_clusters.ipynb) explains that score, and why several numbers can be right.
#
# | Your documents | Try | Because |
# |:--|:--|:--|
# | any, if you have no reason to choose | `"best"` | it combines words with a sentence model, which it picks to suit the language |
# | hundreds of thousands, or no downloads allowed | `"fast"` | it counts words, and needs no model |
# | short and English, and you want to know what they are about | `"generative"` | it clusters by a language model's answers; it is the slowest, and reads only the first 50 words or so |
#
# The [scoreboard](reproductions/scoreboard.ipynb) has the measurements. Every method ignores markup,
# links and footers that recur. A row with nothing to read is left **unassigned**: its cluster is -1,
# and it counts towards no cluster's size.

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
# Never judge a cluster by its name alone. Read a typical document, from its centre, and a doubtful one,
# which has its lowest confidence. Confidence ranks documents from doubtful, near 0, to clear, near 1. It
# is not the probability of being right.

# %%
documents = pd.DataFrame({"text": texts, "cluster": found.labels, "sure": found.confidence})
doubtful = documents.sort_values("sure").groupby("cluster")["text"].first()
found.summary()[["name", "confidence", "typical document"]].assign(doubtful=doubtful)

# %% [markdown]
# ## Wednesday: edit
#
# The clusters follow the wording, and know nothing of the business. In our shop one team deals with both
# damaged goods and returns, so we `merge` those. Then we `rename` every cluster in the shop's own terms.
#
# Each edit returns a new result, and leaves the old one as it was. Clusters are always numbered from
# the largest, so an edit can change their numbers. It is safer to find them by name or, as here, by a
# word. For your own file, fill in `wanted`; until then, nothing is edited.


# %%
def clusters_with(word, result):
    """Return the clusters that hold at least a tenth of the documents with `word` in them."""
    labels = result.labels[texts.str.contains(word, case=False, regex=False) & (result.labels >= 0)]
    shares = pd.Series(labels).value_counts(normalize=True)
    return shares.index[shares >= 0.1].tolist()


wanted = {}  # each name, and words that mark the clusters which are to go by it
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
# Two more edits change how fine the clusters are. `cut` merges the most alike, until as many remain as
# you ask for. `split` clusters the documents of one cluster again. Clusters that an edit does not touch
# keep their names. We only look at these two, and go on with `edited`.

# %%
print("cut:  ", edited.cut(max(1, len(edited.names) - 1)).names)
print("split:", edited.split(0, 2).names)

# %% [markdown]
# ## Thursday: report
#
# The table goes back out with three more columns: `cluster`, `cluster_name` and `cluster_confidence`.
# Your own file is never written to. The copy keeps every row and column in its place, but it is not
# the same file:
#
# - This CSV has commas and is in UTF-8, whatever the input had. A title above the header is left out.
# - A cell that a spreadsheet would run as a formula gets a leading apostrophe. The first request of the
#   example starts with a dash, so it is one.
# - A CSV holds values, not formats, so a workbook's dates and numbers may be written otherwise. If your file is a workbook, write `.xlsx` instead: that is your own
#   workbook with the new columns, and it needs no apostrophes.
#
# Rather than take that on trust, we read the copy back, and count the cells that differ.

# %%
stem = f"{source.resolve().stem}.clustered"
write_table(add_clusters(table, edited), out / f"{stem}.csv")
print("Wrote", out / f"{stem}.csv")

copy = pd.read_csv(out / f"{stem}.csv", dtype=str, keep_default_na=False)
before = table.astype(object).where(table.notna(), "").map(str)
changed = copy.iloc[:, : table.shape[1]].to_numpy() != before.to_numpy()
print(f"Cells that read differently: {changed.sum():,} of {changed.size:,}")
copy.iloc[[0, 1, -1]]

# %% [markdown]
# The report is the page that you saw on Monday, with the edits, and with a view for
# each column in `group_by`. It is one file that opens in any browser, without a network.
# **It holds the documents, so it is as private as they are.**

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

    _, (left, right) = plt.subplots(1, 2, figsize=(9.5, 3.2), width_ratios=[3, 2])
    by_month.plot(ax=left, xlabel="", ylabel="requests").legend(title=None)
    ratings.plot.barh(ax=right, color=plots.COLORS, xlim=(1, 5), xlabel="mean rating", ylabel="")
    right.invert_yaxis()
    plt.show()

# %% [markdown]
# ## Friday: save, and assign new rows
#
# `save` writes the clusters, with their edits, to one file. It holds JSON and arrays, so opening a colleague's file
# runs no code. It also holds the typical documents, and vectors or word counts of the others, so keep it
# as private as the texts.

# %%
edited.save(out / f"{stem}.infoclust")
print("Wrote", out / f"{stem}.infoclust")
model = infoclust.load(out / f"{stem}.infoclust")
assert model.names == edited.names

# %% [markdown]
# A new batch arrives. The shop has started a newsletter, and a quarter of the batch asks to be rid of
# it. No cluster is about that. The obvious tool is `predict`, but it always answers with the nearest
# cluster, so it files the new subject under the old ones without a sign.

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
# `assign` also asks whether a document is like any that were clustered, and gives -1 if it is not.
# `new_themes` clusters those documents among themselves. It returns `None` if they are too few.
# Its clusters are only suggestions: one subject may be spread over several, beside some false alarms.

# %%
assigned = model.assign(new_texts)
flagged = assigned["cluster"].to_numpy() == -1
print(f"{flagged.sum()} of {len(assigned)} rows are unassigned.")
if not (path or new_path):
    print(f"That is {flagged[is_new].mean():.0%} of the new subject,", end=" ")
    print(f"and {flagged[~is_new].mean():.0%} of the old ones.")
assigned.assign(text=new_texts.to_numpy()).head(8).round(2)

# %%
themes = model.new_themes(new_texts)
themes.summary()[["name", "size", "typical document"]] if themes else "There is no new theme."

# %% [markdown]
# When a theme keeps coming back, cluster the old and new rows together, so that it gets a cluster of its
# own. All of this week but the edits can also be done without Python:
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
# real measurements of wines. [Lesson 6](06_explainable_clusters.ipynb) is about such rules.

# %%
wine = load_dataset("wine")
wines = cluster_table(pd.DataFrame(wine.data, columns=wine.feature_names), 3, random_state=seed)
print(wines)

# %% [markdown]
# ## Where it loses
#
# Stock phrases made the new subject easy to see. In real text a new subject often lies close to an old
# one. Here we cluster Reuters stories on takeovers, oil and currencies, and then assign more of those,
# along with stories on trade, which shares much with currencies. Some of those slip through. So a flag is
# a reason to read a document, and the lack of one proves little.

# %%
missed = None
if not path:
    topics = ["acq", "crude", "money-fx", "trade"]
    news = load_dataset("reuters8", classes=topics, n_samples=320, balanced=True, random_state=seed)
    stories, topic = np.array(news.data), np.array(news.target_names)[news.target]
    known = (topic != "trade") & (rng.random(len(topic)) < 0.75)
    later = cluster_documents(stories[known], 3, method, seed).assign(stories[~known])
    shares = (later["cluster"] == -1).groupby(topic[~known]).mean()
    missed = 1 - shares["trade"]
    print("Share of the later stories that are flagged:", shares.round(2).to_dict())

# %% [markdown]
# And every method returns clusters, even if there is nothing to find. Deal the same words out at random,
# and you still get names that look like subjects. What gives it away is that the clusters are no
# better than those of any other shuffle. `"auto"` warns of that, and the report repeats the warning.

# %%
pile = " ".join(texts[:400]).split()
hollow = cluster_documents([" ".join(rng.choice(pile, 60)) for _ in range(400)], "auto", "kl", seed)
print("names:", hollow.names[:3])
print(f"best score: {hollow.suggestion.agreement.max():.2f}")
print(f"after another shuffle: {hollow.suggestion.by_chance:.2f}")

# %% [markdown]
# ## Recap
#
# - The first clustering is a draft. Read it, then `merge`, `split`, `cut` and `rename`.
# - Edits carry into the table, the report, the saved file and every later assignment.
# - The output keeps your rows and columns. In a CSV, cells that look like formulas gain an apostrophe.
# - `predict` always picks a cluster. `assign` can say that none fits, though it misses some.
#
# ## Exercises
#
# Each solution is in the collapsed cell below its question.
#
# **1.** Without labels, how can you tell which clusters to trust? Run `"kl"` with another seed, and
# count how its clusters overlap with the edited ones.

# %% jupyter={"outputs_hidden": true, "source_hidden": true} tags=["solution"]
second = cluster_documents(texts, len(edited.names), "kl", seed + 1)
overlap = pd.crosstab(edited.labels, second.labels, rownames=["edited"], colnames=["kl"])
overlap = overlap.drop(index=-1, columns=-1, errors="ignore")
print("A row that falls into one column is a cluster that both methods find.")
overlap

# %% [markdown]
# **2.** Labels from anywhere can be named, edited and reported on, through `describe_clusters`. Put the
# documents into two groups, the longer and the shorter. What do the names tell you?

# %% jupyter={"outputs_hidden": true, "source_hidden": true} tags=["solution"]
is_long = texts.str.len() > texts.str.len().median()
by_length = infoclust.describe_clusters(texts, is_long.astype(int))
print("Any groups get names that sound like subjects. A name is no evidence of a cluster.")
by_length.summary()[["name", "size"]]

# %% [markdown]
# ## Papers
#
# - Slonim and Tishby (1999), *Agglomerative information bottleneck*: the tree, and so `cut`.
# - Tang, Liu, Zhang and Mei (2016), *Visualizing large-scale and high-dimensional data*: the way in
#   which the map is laid out.

# %%
record(
    sizes=edited.sizes,
    names=edited.names,
    unassigned=edited.n_unassigned,
    changed_cells=changed.sum(),
    themes=themes.top_words if themes else [],
    rule_fidelity=wines.fidelity,
    missed_in_news=missed,
    agreement=found.suggestion.agreement.max() if found.suggestion else None,
    notes_on_nonsense=hollow.notes,
    agreement_on_nonsense=hollow.suggestion.agreement.max(),
    overlap=overlap.max(axis=1).sum() / edited.sizes.sum(),
)
if not (path or new_path):
    teams = np.where(truth == "damage", "return", truth)
    record(
        found=found.sizes,
        accuracy=infoclust.clustering_accuracy(teams, edited.labels[:400]),
        busiest=by_month.stack().idxmax(),
        ratings=ratings,
        flagged={"new": flagged[is_new].mean(), "old": flagged[~is_new].mean()},
    )
