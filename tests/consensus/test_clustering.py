import pickle
import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.base import clone
from sklearn.cluster import DBSCAN, KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline

from infoclust import (
    ConsensusClustering,
    GeminiClustering,
    KLClustering,
    SentenceEmbedder,
    clustering_accuracy,
    clustering_scores,
    load_dataset,
)
from infoclust.consensus.rcnn import PIECE, RCNN, WORD_SIZE, _validation_split
from infoclust.consensus.views import VIEWS, view_labels
from infoclust.text import neighbors
from infoclust.text.corpus import Corpus

both = pytest.mark.parametrize("network", ["rcnn", "linear"])


def invented(n=240, seed=0):
    """Documents of 30 words, half of them from one of three topics of unequal size."""
    rng, topic = np.random.default_rng(seed), np.array([0, 0, 0, 1, 1, 2] * (n // 6))
    own, shared = (
        20 * topic[:, None] + rng.integers(20, size=(n, 15)),
        rng.integers(99, size=(n, 15)),
    )
    words = rng.permuted(np.hstack([own + 100, shared]), axis=1)
    return [" ".join(f"w{word}" for word in row) for row in words], topic


TEXTS, TOPIC = invented()


def spoiled(share, seed):
    rng = np.random.default_rng(seed)
    return np.where(rng.random(len(TOPIC)) < share, rng.integers(3, size=len(TOPIC)), TOPIC)


def fit(k, texts, **settings):
    return ConsensusClustering(k, **{"random_state": 0} | settings).fit(texts)


@pytest.mark.parametrize("view", VIEWS)
def test_every_named_view_finds_real_topics(view, tmp_path_factory, monkeypatch):
    cache = tmp_path_factory.getbasetemp() / "embeddings"  # four views embed the same posts
    monkeypatch.setitem(SentenceEmbedder.__init__.__kwdefaults__, "cache_dir", cache)
    size = 45 if view == "generative" else 300
    topics = ["rec.sport.hockey", "sci.space", "talk.politics.mideast"]
    data = load_dataset("20newsgroups", classes=topics, n_samples=size)
    model = fit(3, [text[:1500] for text in data.data], views=view, network="linear")
    assert clustering_accuracy(data.target, model.raw_view_labels_[0]) > 0.7
    assert model.consensus_share_ == 1 and model.view_names_ == [view]


@pytest.mark.parametrize(
    ("view", "floor"), [("lsa", 0.92), ("lda", 0.88), ("docnade", 0.85), ("lda2vec", 0.85)]
)
def test_the_papers_views_are_strong_on_telephone_calls(view, floor, mirror):
    data = load_dataset("switchboard")
    corpus = Corpus.fit(data.data, 0, "english")
    labels = view_labels(view, corpus, 28)[corpus.inverse_indices]
    assert clustering_scores(data.target, labels)["NMI"] > floor


def test_a_word_that_fills_one_large_cluster_is_not_a_stop_word():
    texts = [f"{['cat kitten', 'bank share'][i % 2]} " * 3 + f"w{i // 2}" for i in range(400)]
    labels = fit(2, texts, views="lda", network="linear").raw_view_labels_[0]
    assert clustering_accuracy(np.arange(400) % 2, labels) > 0.95


@both
def test_two_noisy_views_make_a_clean_result(network):
    first, second = spoiled(0.3, 1), np.array(["c", "a", "b"])[spoiled(0.3, 2)]
    model = fit(3, TEXTS, views=[first, second], network=network)
    agree = np.array(["c", "a", "b"])[first] == second
    assert (model.consensus_mask_ == agree).all() and model.consensus_share_ == agree.mean()
    assert (model.view_labels_[0] == first).all()
    assert ((model.view_labels_[1] == first) == agree).all()
    assert (model.alignment_[1][model.raw_view_labels_[1]] == model.view_labels_[1]).all()
    assert np.mean(model.labels_ == TOPIC) > 0.97 > 0.85 > np.mean(first == TOPIC)
    new, topic = invented(60, seed=1)
    assert np.mean(model.predict(new) == topic) > 0.95
    assert (model.predict(TEXTS) == model.labels_).all()
    assert np.allclose(model.transform(TEXTS[7:8]), model.features_[7], atol=1e-5)


def test_a_weak_view_is_set_aside():
    posts = load_dataset(
        "20newsgroups", classes=["rec.autos", "sci.med", "sci.crypt"], n_samples=900
    )
    by_length = pd.qcut([len(text) for text in posts.data], 3).codes
    settings = {"views": [by_length, "kl"], "network": "linear"}
    with pytest.warns(UserWarning, match=r"View 0 \(given labels\) did not vote"):
        model = fit(3, posts.data, **settings)
    with pytest.warns(UserWarning, match="little better than chance"):
        credulous = fit(3, posts.data, min_reliability=0, **settings)
    assert model.trusted_views_.tolist() == [False, True] and credulous.trusted_views_.all()
    nmi = [clustering_scores(posts.target, m.labels_)["NMI"] for m in (model, credulous)]
    assert nmi[0] > 0.8 and nmi[0] > nmi[1] + 0.1


@both
def test_a_cluster_without_agreement_is_kept_and_reported(network):
    with pytest.warns(UserWarning, match=r"no document of clusters \[2\]"):
        model = fit(3, TEXTS, views=[TOPIC % 2, TOPIC], network=network, min_reliability=0)
    assert (model.labels_ == TOPIC).all() and model.rescued_clusters_ == [2]
    assert (model.consensus_mask_ == (TOPIC != 2)).all()


def test_any_clusterer_is_a_view_and_is_left_untouched():
    finer = make_pipeline(TfidfVectorizer(), KMeans(5))
    noisy = make_pipeline(TfidfVectorizer(), DBSCAN(0.5, min_samples=3, metric="cosine"))
    models = [fit(3, TEXTS, views=["kl", finer, noisy], network="linear") for _ in range(2)]
    assert (models[0].labels_ == TOPIC).all() and finer[-1].random_state is None
    assert (models[0].raw_view_labels_ == models[1].raw_view_labels_).all()
    assert models[0].view_names_ == ["kl", "KMeans", "DBSCAN"]
    assert (models[0].alignment_[1] == -1).sum() == 2 and (models[0].view_labels_[2] == -1).any()


def test_a_majority_of_views_is_not_voted_out_by_the_words():
    language = np.arange(len(TEXTS)) // 6 % 3  # each has a vocabulary of its own
    texts = [
        " ".join(text.split()[:6]).replace("w", "xyz"[t])
        for text, t in zip(TEXTS, language, strict=True)
    ]
    model = fit(3, texts, views=[TOPIC, TOPIC, language], network="linear")
    assert model.reliabilities_[0] < 0.5 * model.reliabilities_[2] and model.trusted_views_.all()
    assert clustering_accuracy(TOPIC, model.labels_) > 0.95


class OwnKMeans(KMeans):
    pass


class ByFirstLetter:
    def fit_predict(self, texts):
        return [text[0] for text in texts]


def test_a_bare_clusterer_gets_the_input_that_it_needs():
    texts = ["abc"[t] + " " + text for t, text in zip(TOPIC, TEXTS, strict=True)]
    views = [
        KMeans(3, n_init=10),
        OwnKMeans(3, n_init=10),
        KLClustering(3),
        GeminiClustering(3),
        ByFirstLetter(),
    ]
    model = fit(3, texts, views=views, network="linear")
    assert (np.mean(model.view_labels_ == TOPIC, axis=1) > 0.95).all()


def test_the_rcnn_joins_each_word_to_its_contexts():
    torch.manual_seed(0)
    model = RCNN(np.random.default_rng(0).normal(size=(9, WORD_SIZE)) / 20, 2)
    piece = torch.randint(1, 10, (1, PIECE))
    vectors, edge = model.words(piece), torch.zeros(50)
    joined = []
    for i in range(PIECE):
        left = model.contexts(vectors[:, :i])[0][0, -1, :50] if i else edge
        right = model.contexts(vectors[:, i + 1 :])[0][0, 0, 50:] if i + 1 < PIECE else edge
        joined.append(torch.cat([left, vectors[0, i], right]))
    expected = model.mix(torch.stack(joined)).tanh().amax(0)
    assert torch.allclose(model(piece)[0], expected, atol=1e-6)
    assert not torch.allclose(model(piece.flip(1))[0], expected, atol=1e-3)


def test_the_rcnn_stops_on_held_out_samples_and_reads_to_the_end():
    targets = np.r_[TOPIC, -1, -1, 3]
    train, held = _validation_split(targets, np.random.default_rng(0))
    assert np.bincount(targets[held]).tolist() == [12, 8, 4] and not set(train) & set(held)
    assert sorted([*train, *held]) == [*range(240), 242]
    model = fit(3, TEXTS, views=[TOPIC])
    assert len(model.network_.history) < 30
    long = " ".join([TEXTS[0]] * 100 + [TEXTS[5]] * 1600)
    assert model.predict([long]).tolist() == [2]


def test_neighbours_come_from_a_bounded_sample(monkeypatch):
    monkeypatch.setattr(neighbors, "MAX_ANCHORS", 100)
    points = np.eye(3)[TOPIC] + np.random.default_rng(0).normal(0, 0.1, (240, 3))
    calm = neighbors.smoothed(points, 3, 0)
    assert neighbors.Neighbors(points, 3, 0).anchors.shape == (100, 3)
    assert np.abs(calm - np.eye(3)[TOPIC]).mean() < 0.8 * np.abs(points - np.eye(3)[TOPIC]).mean()


@pytest.mark.parametrize("view", [view for view in VIEWS if view != "generative"])
def test_every_view_copes_with_six_documents(view, documents, finds_both_topics):
    assert finds_both_topics(fit(2, documents, views=view, network="linear").labels_)
    assert not fit(1, ["cat"], views=view, network="linear").labels_.any()


@both
def test_blanks_and_repeats_change_nothing(network, documents, finds_both_topics):
    plain = fit(2, documents, network=network)
    model = fit(2, [*documents, "", "  ", "the of", *documents], network=network)
    assert finds_both_topics(plain.labels_)
    assert model.labels_.tolist() == [*plain.labels_, -1, -1, -1, *plain.labels_]
    assert not model.confidence_[6:9].any() and not model.consensus_mask_[6:9].any()
    assert (model.view_labels_[:, 6:9] == -1).all() and np.isfinite(model.features_).all()
    assert model.predict(["zebra", "", "n/a"]).tolist() == [-1] * 3


@both
def test_the_fewest_and_the_most_clusters(network, documents):
    assert not fit(1, documents, network=network).labels_.any()
    assert sorted(fit(6, documents, network=network).labels_) == [*range(6)]
    with pytest.warns(ConvergenceWarning, match="Found 2 clusters"):
        assert (
            fit(3, ["cat", "bank", "bank"] * 3, network=network).labels_.tolist() == [1, 0, 0] * 3
        )


def test_any_sequence_of_texts(documents):
    model = ConsensusClustering(2, network="linear", random_state=0)
    expected = model.fit_predict(documents).tolist()
    shuffled = pd.Series(documents, index=[3, 1, 5, 0, 2, 4])
    for texts in (tuple(documents), np.array(documents), iter(documents), shuffled):
        assert clone(model).fit_predict(texts).tolist() == expected
    assert model.fit_transform(iter(documents)).shape == (6, 2)


def test_another_process_repeats_the_fit_and_the_predictions(tmp_path):
    texts, state = TEXTS[:36], torch.get_rng_state()
    model = fit(5, texts, views=["lda", "docnade", "lda2vec"])
    assert (state == torch.get_rng_state()).all()
    assert texts[0].encode() not in pickle.dumps(model)
    joblib.dump((texts, model), tmp_path / "saved")
    script = (
        "import sys, joblib, sklearn; texts, m = joblib.load(sys.argv[1]);"
        "print(*m.predict(texts), *sklearn.clone(m).fit_predict(texts))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "saved"], text=True)
    assert list(map(int, printed.split())) == model.labels_.tolist() * 2


@pytest.mark.parametrize(
    ("texts", "settings", "message"),
    [
        ("one string", {}, "single string"),
        (["a cat", None], {"views": "embedding"}, "position 1 is None"),
        (["the", "of the"], {}, "only stop words"),
        (["a cat"], {}, "n_samples=1 should be >= n_clusters=2"),
        (["cat", "dog"], {"views": []}, "at least one"),
        (["cat", "dog"], {"views": ["lsa", "bert"]}, "got 'bert'"),
        (["cat", "dog"], {"views": [[0, 1, 1]]}, "each of the 2 texts"),
        (["cat", "dog"], {"views": [[-1, -1]]}, "no document in any cluster"),
        (["cat", "dog"], {"network": "cnn"}, "network must be"),
        (["cat", "dog"], {"min_reliability": 2}, "at most 1"),
    ],
)
def test_bad_input(texts, settings, message):
    with pytest.raises(ValueError, match=message):
        fit(2, texts, **settings)
