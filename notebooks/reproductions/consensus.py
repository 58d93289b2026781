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
# networks. One seed gives no interval, so its verdicts are inconclusive: add `-p seeds 3`.
#
# | Parameter | What it changes |
# |:--|:--|
# | `network` | the second table, the gains and the maps, and not the five views |
# | `clusters`, `seeds`, `dataset`, `text_column`, `label_column` | every experiment |
# | `seed` | the sample of documents, where one is drawn, and the layout of the maps |

# %% tags=["parameters"]
scale = "quick"  # or "full"
dataset = None  # a name, a labelled file, or a list; None is switchboard and 20newsgroups
text_column = None
label_column = "label"
seeds = None  # how many, or a list; None is 1 when quick, and 2 when full
seed = 0  # draws the sample of posts
clusters = None  # a list of cluster counts; None is 0.75, 1 and 1.25 times the true one
network = "rcnn"  # or "linear"

# %% tags=["verdicts"]
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.manifold import TSNE

from infoclust import ConsensusClustering, WordCounter, clustering_accuracy, plots
from infoclust.studies.data import choose_datasets
from infoclust.studies.estimates import highest
from infoclust.studies.study import Study
from infoclust.studies.tables import Tables, percent_scores, summarise
from infoclust.studies.verdicts import MATCHES, PAPER, Verdicts

plots.use_style()
study = Study(scale, seeds, quick_seeds=1, full_seeds=2)
tables = Tables()

# %%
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

counts, sizes = {}, {}
for name, data in corpora.items():
    true_k = len(data.target_names)
    around = {max(2, round(true_k * factor)) for factor in study.pick([1], [0.75, 1, 1.25])}
    counts[name] = np.unique(clusters or list(around)).tolist()
    sizes[name] = {"texts": len(data.data), "classes": true_k, "clusters": counts[name]}
tables.show("corpora", sizes)

# %% [markdown]
# ## The claims
#
# Scores are in per cent, as mean ± standard deviation over seeds, which change the starts of the
# views and of the network. Effects are in points of NMI. A case is one method at one cluster count.
# The paper's own corpus is not available, so its claims are tested on two others. All the claims
# here are the paper's.
#
# Each verdict rests on an *effect*, such as the gap between two methods averaged over the cases,
# and on its 95% interval. A claim holds if the whole interval is past the *bar*, and is inconclusive
# if the interval includes the bar. The bars are ours, even where the claim is the paper's.
# [How claims are judged](../../docs/reproductions.md#how-claims-are-judged) has the details.

# %% tags=["verdicts"]
verdicts = Verdicts(study)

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
tables.show("published", PUBLISHED)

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
        tables.show(
            f"{title}_{name}", summarise(part, ["ACC", "NMI"], "method", "k").add_prefix("K ")
        )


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
tables.show("agreement", summarise(central, ["agreed", "ACC of the agreed"], "method", "name"))

# %%
nmi = pd.concat([views, taught]).groupby(["name", "k", "method"])["NMI"].mean()
gains = pd.DataFrame(
    {"name": name, "k": k, "method": method, "gain": nmi[name, k, method] - better}
    for name in corpora
    for k in counts[name]
    for method, teachers in TAUGHT.items()
    for better in [max(nmi[name, k, view] for view in teachers)]
)

fig, axes = plt.subplots(1, len(corpora), figsize=(10, 3.2), sharey=True, squeeze=False)
for ax, (name, part) in zip(axes[0], gains.groupby("name", sort=False), strict=True):
    part.pivot_table("gain", "method", "k", sort=False).add_prefix("K ").plot.barh(ax=ax)
    ax.axvline(0, color="black", linestyle="-", linewidth=0.8)
    ax.set(xlabel="NMI gained over the better teacher", ylabel="")
    ax.set_title(name, parse_math=False)
    ax.legend(title=None)
axes[0, 0].invert_yaxis()
plots.show(
    "A bar chart for each corpus of the NMI that the network gains over the better of its "
    "teachers. There is a group of bars for each pair of views and each single view, with one bar "
    "for each cluster count."
)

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
plots.show(
    "Two t-SNE maps of the same documents, coloured by their true class: the LSA vectors on the "
    "left, and the trained network's features on the right."
)

# %% [markdown]
# ## The verdicts
#
# These cells read nothing but the tables above. The second table that they print gives the
# published figure and the effect in each case.

# %% tags=["verdicts"]
against_tf_idf, against_fisher = {}, {}
for name, about in tables["corpora"].items():
    nmi = {
        (method, int(column.split()[1])): estimate
        for table in (f"views_{name}", f"networks_{name}")
        for (method, column), estimate in tables.estimates(table, len(study.seeds)).items()
        if column.endswith("NMI")
    }
    pair_gains, single_gains, over_single = {}, {}, {}
    for (method, k), score in nmi.items():
        case, teachers = f"{method} at K {k}", method.removesuffix(" alone").split("-")
        if method in tables[f"views_{name}"]:
            if method != "TF-IDF":
                against_tf_idf[f"{case} on {name}"] = score - nmi["TF-IDF", k]
        elif len(teachers) == 1:
            single_gains[case] = score - nmi[teachers[0], k]
        else:
            pair_gains[case] = score - highest(nmi[view, k] for view in teachers)
            if singles := [nmi[key] for view in teachers if (key := (f"{view} alone", k)) in nmi]:
                over_single[case] = score - highest(singles)
            if about["texts"] == 11_699 and k in (30, 40, 50):
                published = tables["published"][method][f"K {k}"].split("/")[1]
                against_fisher[case] = score - float(published)
    verdicts.add(
        f"On {name}, a network taught by two views beats both of them",
        PAPER,
        pair_gains,
        published="on Fisher, by 3.4 to 9.9",
    )
    verdicts.add(
        f"On {name}, a network taught by one view gains next to nothing",
        PAPER,
        single_gains,
        below=1.5,
        published="on Fisher, 0.0 to 0.4",
    )
    verdicts.add(
        f"On {name}, the consensus itself helps: two views teach a network better than one",
        PAPER,
        over_single,
        published="on Fisher, by 3.3 to 8.6",
    )
verdicts.add(
    "The four learnt views beat TF-IDF",
    PAPER,
    against_tf_idf,
    published="on Fisher at K 40: 80.9 to 82.5, against 74.3",
)
verdicts.add(
    "On Fisher, the pairs come within 3 points of their published NMI",
    PAPER,
    against_fisher,
    above=MATCHES,
    published="at K 40: 89.4 to 91.2",
    note="" if against_fisher else "This needs Fisher's 11,699 transcripts as the data set",
)
verdicts.record(tables)

# %% [markdown]
# ## Conclusion
#
# This describes the published run, at full scale with the default parameters.
# [Results](../../docs/results.md#where-these-figures-come-from) says when each experiment was run.
#
# - **The method improves on its views for newsgroup posts, and hardly at all for the telephone calls**,
#   where the views are already very good.
# - **These runs do not show that the consensus is the reason.** On the newsgroups, a network taught by a
#   single view gains about as much as one taught by a pair, so the gain seems to come from the network
#   and its word vectors. On the calls, a pair may teach a little better than one view, but two seeds
#   cannot settle that. On both corpora, any benefit of the second view is well below the paper's.
# - **The learnt views beat TF-IDF on average**, as in the paper.
# - **The paper's own numbers are neither confirmed nor refuted.** They come from a licensed corpus, and
#   several details of its network are not confirmed. Our word vectors come from LSA, which also helps
#   the network that has only one teacher.
