"""The paper's views, and LSA-LDA with the RCNN: NMI and seconds, the mean of three seeds."""

import pandas as pd

from benchmarks.common import timed
from infoclust import ConsensusClustering, clustering_accuracy, clustering_scores, load_dataset


def measure(name, seed):
    data = load_dataset(name)

    def fit(**settings):
        model = ConsensusClustering(len(data.target_names), random_state=seed, **settings)
        return model.fit(data.data)

    def nmi(labels):
        return 100 * clustering_scores(data.target, labels)["NMI"]

    pair, seconds = timed(fit)
    (lsa, lda), agreed = pair.raw_view_labels_, pair.consensus_mask_
    row = {
        "lsa": nmi(lsa),
        "lda": nmi(lda),
        "LSA-LDA, RCNN": nmi(pair.labels_),
        "LSA-LDA, RCNN: seconds": seconds,
        "LSA-LDA, linear": nmi(fit(views=[lsa, lda], network="linear").labels_),
        "share agreed": 100 * agreed.mean(),
        "ACC of lsa": 100 * clustering_accuracy(data.target, lsa),
        "ACC of the agreed": 100 * clustering_accuracy(data.target[agreed], lsa[agreed]),
        "ACC of LSA-LDA, RCNN": 100 * clustering_accuracy(data.target, pair.labels_),
    }
    if name == "switchboard":
        others = fit(views=["tfidf", "docnade", "lda2vec"], network="linear")
        row |= dict(zip(others.view_names_, map(nmi, others.raw_view_labels_), strict=True))
        row["LSA alone, RCNN"] = nmi(fit(views=[lsa]).labels_)
    return row


def run():
    names = "switchboard", "20newsgroups"
    return pd.DataFrame({n: pd.DataFrame(measure(n, s) for s in range(3)).mean() for n in names})
