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
# # Reproducing consensus pseudo-supervision
#
# Chen, Guo, Dai and Ling, *Pseudo-supervised approach for text clustering based on consensus
# analysis*, ICASSP 2018. [Lesson 7](../07_consensus.ipynb) teaches the method.
#
# ```sh
# infoclust run reproductions/consensus -p scale full
# infoclust run reproductions/consensus -p scale full -p dataset fisher.csv -p clusters "[30,40,50]"
# ```
#
# The quick scale takes under a minute: 300 posts, one seed, one cluster count, and two of the six
# networks.

# %% tags=["parameters"]
scale = "quick"  # or "full"
dataset = None  # a name, a labelled file, or a list; None is switchboard and 20newsgroups
text_column = None
label_column = "label"
seeds = None  # how many, or a list; None is 1 when quick, and 2 when full
seed = 0  # draws the sample of posts
clusters = None  # a list of cluster counts; None is 0.75, 1 and 1.25 times the true one
network = "rcnn"  # or "linear"

# %%
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.manifold import TSNE

from infoclust import ConsensusClustering, WordCounter, clustering_accuracy, plots
from infoclust.studies.claims import Claims, beats
from infoclust.studies.data import choose_datasets
from infoclust.studies.study import Study
from infoclust.studies.tables import grouped, percent_scores, quote, show, summarise

plots.use_style()
study = Study(scale, seeds, quick_seeds=1, full_seeds=2)
reading = {"texts": True, "text_column": text_column, "label_column": label_column}
reading["random_state"] = seed
if dataset:
    corpora = choose_datasets(dataset, n_samples=study.pick(300, None), **reading)
elif study.is_full:
    corpora = choose_datasets("switchboard", **reading)
    corpora |= choose_datasets("20newsgroups", n_samples=4000, **reading)
else:
    groups = ["rec.sport.hockey", "sci.med", "sci.space", "talk.politics.guns"]
    corpora = choose_datasets("20newsgroups", classes=groups, n_samples=300, **reading)

counts = {}
for name, data in corpora.items():
    true_k = len(data.target_names)
    around = {max(2, round(true_k * factor)) for factor in study.pick([1], [0.75, 1, 1.25])}
    counts[name] = np.unique(clusters or list(around)).tolist()
    print(f"{name}: {len(data.data):,} texts in {true_k} classes; clusters: {counts[name]}")

# %% [markdown]
# ## The claims
#
# Scores are in per cent, as mean ± standard deviation over seeds; those in this table are NMI. One
# method *beats* another if its mean is higher by half a point, and by twice the standard error of
# the gap. Each claim is checked for each of its methods, on each corpus, at each cluster count.

# %%
claims = Claims(study)

# %% [markdown]
# ## How the set-up differs from the paper's
#
# | | The authors | Here, at full scale |
# |:--|:--|:--|
# | Corpus | Fisher English: 11,699 telephone transcripts on 40 topics, under licence | Switchboard, its smaller forerunner; and 4,000 newsgroup posts |
# | Clusters | 30, 40 and 50 | the same multiples of the true number |
# | Clustering of views and features | not confirmed; probably agglomerative | k-means on rows of unit length; the features start from the consensus means |
# | Layer sizes and training | not confirmed | this package's: see [consensus](../../docs/consensus.md) |
# | RCNN | one maximum over the document | the mean of the maxima over runs of 16 words; fixed word vectors from LSA; averaged weights |
# | DocNADE | one word at a time | all the words after a random cut, at once |
# | A cluster with few agreed documents | not confirmed | taken whole from one view |
# | Repeated or wordless documents | not confirmed | count once; go to the largest cluster |
#
# As in the paper, both views of a pair always vote. Because the word vectors come from LSA, a network
# taught by one view still learns a little from a second. The published figures, ACC / NMI on Fisher:

# %%
PUBLISHED = pd.DataFrame.from_dict(
    {
        "TF-IDF": ["64.52 / 71.62", "73.05 / 74.34", "69.53 / 74.23"],
        "LSA": ["69.08 / 78.29", "80.43 / 81.29", "76.39 / 80.14"],
        "LDA": ["72.34 / 78.95", "81.42 / 81.97", "74.85 / 80.13"],
        "DocNADE": ["74.20 / 80.93", "80.70 / 82.47", "77.28 / 81.40"],
        "lda2vec": ["72.74 / 79.77", "80.37 / 80.91", "74.95 / 79.73"],
        "LSA-LDA": ["76.39 / 84.14", "89.19 / 89.65", "84.80 / 89.09"],
        "LSA-lda2vec": ["76.61 / 85.12", "90.75 / 91.17", "83.20 / 88.81"],
        "LDA-DocNADE": ["76.66 / 84.37", "89.64 / 90.09", "84.84 / 88.18"],
        "DocNADE-lda2vec": ["77.50 / 86.06", "87.43 / 89.36", "84.24 / 88.39"],
        "LDA alone": ["72.33 / 78.96", "81.76 / 82.38", "75.18 / 80.48"],
        "DocNADE alone": ["74.28 / 81.07", "80.81 / 82.65", "77.41 / 81.73"],
    },
    orient="index",
    columns=["K 30", "K 40", "K 50"],
)
show("published", PUBLISHED)

# %% [markdown]
# ## The first table: five views
#
# Each view is fitted once for each cluster count and seed. The second table reuses its labels.

# %%
warnings.filterwarnings("ignore", "View . .* did not vote")  # only their own labels are used here
VIEWS = list(PUBLISHED.index[:5])
TAUGHT = {
    method: method.removesuffix(" alone").split("-")
    for method in study.pick(["LSA-LDA", "LDA alone"], PUBLISHED.index[5:])
}


def fit_views(name, k, seed):
    names, data = [view.lower().replace("-", "") for view in VIEWS], corpora[name]
    model = ConsensusClustering(k, views=names, network="linear", random_state=seed).fit(data.data)
    return [
        {"method": view, "labels": labels} | percent_scores(data.target, labels)
        for view, labels in zip(VIEWS, model.raw_view_labels_, strict=True)
    ]


def on_each_corpus(trial, **axes):
    return pd.concat(
        study.run(trial, name=[name], k=counts[name], seed=study.seeds, **axes) for name in corpora
    )


def show_by_count(title, runs):
    for name, part in runs.groupby("name", sort=False):
        print(name)
        show(f"{title}_{name}", summarise(part, ["ACC", "NMI"], "method", "k").add_prefix("K "))


views = on_each_corpus(fit_views)
show_by_count("views", views)

# %% [markdown]
# ## The second table: a network taught by two views, or by one
#
# With spare clusters, two views often agree on no document of some cluster. The library warns each
# time, and takes that cluster from one view. Here it is expected, so that one warning is turned off.

# %%
warnings.filterwarnings("ignore", "The views agree on no document")
view_labels = views.set_index(["name", "k", "seed", "method"])["labels"].to_dict()
middle = {name: ks[len(ks) // 2] for name, ks in counts.items()}
mapped = (next(iter(corpora)), next(iter(middle.values())), study.seeds[0], "LSA-LDA")


def teach(name, k, seed, method):
    data, teachers = corpora[name], [view_labels[name, k, seed, view] for view in TAUGHT[method]]
    settings = {"views": teachers, "network": network, "min_reliability": 0, "random_state": seed}
    model = ConsensusClustering(k, **settings).fit(data.data)
    agreed = model.consensus_mask_
    return percent_scores(data.target, model.labels_) | {
        "agreed": 100 * agreed.mean(),
        "ACC of the agreed": 100 * clustering_accuracy(data.target[agreed], teachers[0][agreed]),
        "features": model.features_ if (name, k, seed, method) == mapped else None,
    }


taught = on_each_corpus(teach, method=TAUGHT)
show_by_count("networks", taught)

# %% [markdown]
# The network can only help if the agreed documents are better sorted than the rest. At the middle
# cluster count:

# %%
PAIRS = [method for method, teachers in TAUGHT.items() if len(teachers) == 2]
central = taught[taught["method"].isin(PAIRS) & (taught["k"] == taught["name"].map(middle))]
show("agreement", summarise(central, ["agreed", "ACC of the agreed"], "method", "name"))

# %%
nmi = grouped(pd.concat([views, taught]), ["name", "k", "method"], "NMI")
gains = pd.DataFrame(
    {"name": name, "k": k, "method": method, "gain": ours.mean() - theirs.mean()}
    | {"is_clear": beats(ours, theirs), "is_large": beats(ours, theirs, margin=1.5)}
    for name in corpora
    for k in counts[name]
    for method, teachers in TAUGHT.items()
    for ours in [nmi[name, k, method]]
    for theirs in [max((nmi[name, k, view] for view in teachers), key=np.mean)]
)

fig, axes = plt.subplots(1, len(corpora), figsize=(10, 3.2), sharey=True, squeeze=False)
for ax, (name, part) in zip(axes[0], gains.groupby("name", sort=False), strict=True):
    part.pivot_table("gain", "method", "k", sort=False).add_prefix("K ").plot.barh(ax=ax)
    ax.axvline(0, color="black", linestyle="-", linewidth=0.8)
    ax.set(xlabel="NMI gained over the better teacher", ylabel="")
    ax.set_title(name, parse_math=False)
    ax.legend(title=None)
axes[0, 0].invert_yaxis()
plt.show()

# %%
is_pair = gains["method"].isin(PAIRS)
for name, part in gains[is_pair].groupby("name", sort=False):
    claims.add(
        f"On {name}, a pair beats both its members",
        "on Fisher, by 3.4 to 9.9",
        f"gains of {part['gain'].min():z.1f} to {part['gain'].max():z.1f}; "
        f"{part['gain'].mean():z.1f} on average",
        part["is_clear"],
    )
for name, part in gains[~is_pair].groupby("name", sort=False):
    claims.add(
        f"On {name}, one view alone gains next to nothing: under 1.5 points",
        "on Fisher, 0.0 to 0.4",
        f"gains of {part['gain'].min():z.1f} to {part['gain'].max():z.1f}",
        ~part["is_large"],
    )
claims.add(
    "Each of the four learnt views beats TF-IDF",
    "on Fisher at K 40: 80.9 to 82.5, against 74.3",
    ". ".join(
        f"{name} at K {k}: " + quote({view: nmi[name, k, view] for view in VIEWS})
        for name, k in middle.items()
    ),
    [
        beats(nmi[name, k, view], nmi[name, k, "TF-IDF"])
        for name in corpora
        for k in counts[name]
        for view in VIEWS[1:]
    ],
)
fisher = [name for name, data in corpora.items() if len(data.data) == 11_699 and 40 in counts[name]]
claims.add(
    "On Fisher, every pair comes within 3 points of its published NMI",
    "at K 40: 89.4 to 91.2",
    quote({pair: nmi[name, 40, pair] for name in fisher for pair in PAIRS})
    or "needs its 11,699 transcripts as `dataset`",
    [
        nmi[name, 40, pair].mean() >= float(PUBLISHED.loc[pair, "K 40"].split("/")[1]) - 3
        for name in fisher
        for pair in PAIRS
    ],
)
claims.record()

# %% [markdown]
# ## The features, before and after
#
# t-SNE maps of LSA and of the features that LSA-LDA learns, marked by true class. A network that is
# trained on clusters draws tight islands whether or not they are right, so look at how *pure* the
# islands are.

# %%
data = corpora[mapped[0]]
tfidf = TfidfTransformer(sublinear_tf=True).fit_transform(WordCounter().fit_transform(data.data))
maps = {
    "before: LSA": TruncatedSVD(min(50, *tfidf.shape), random_state=seed).fit_transform(tfidf),
    "after: the network's features": taught["features"].dropna().iloc[0],
}
fig, axes = plt.subplots(1, 2, figsize=(9, 4.4), dpi=80)
for ax, (title, rows) in zip(axes, maps.items(), strict=True):
    t_sne = TSNE(metric="cosine", perplexity=min(30, len(rows) / 4), random_state=seed)
    plots.plot_groups(t_sne.fit_transform(rows - rows.mean(0)), data.target, ax=ax)
    ax.set(title=title, xticks=[], yticks=[])
fig.suptitle(mapped[0], parse_math=False)
plt.show()
