import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from infoclust import NeighborClustering, SentenceEmbedder, cluster_documents, load_dataset
from infoclust._nn import MULTILINGUAL_MODEL, sentence_models
from infoclust.documents import neighbor_clustering
from infoclust.documents.graph import Graph, whitening
from infoclust.text.neighbors import nearest

GERMAN = [
    "Die Katze schnurrt und das Kätzchen jagt eine Maus.",
    "Meine Katze schläft den ganzen Tag auf dem Sofa.",
    "Ein Kätzchen wird zu einer Katze, die Mäuse fängt.",
    "Die Aktien fielen, weil Anleger ihre Bankpapiere verkauften.",
    "An der Börse stiegen die Kurse der Aktien kräftig.",
    "Anleger kauften Aktien, als der Kurs gefallen war.",
]


class ByLetters:
    def encode(self, texts):
        return [[text.count("kitten"), text.lower().count("stock")] for text in texts]


@pytest.mark.parametrize("seed", range(5))
def test_the_graph_and_its_parts(seed):
    rng = np.random.default_rng(seed)
    rows, labels = rng.normal(size=(700, 9)).astype(np.float32), rng.integers(4, size=700)
    assert (nearest(rows, rows[:50], 6)[1] == np.argsort(-rows @ rows[:50].T)[:, :6]).all()
    graph = Graph.of([rows], 5)
    flows = graph.flows(labels)
    assert np.allclose(flows, flows.T) and flows.sum() == pytest.approx(1)
    assert np.allclose(graph.step(np.ones((700, 1))), 1)
    assert np.allclose(graph.projection.features([rows]), graph.features, atol=1e-4)
    skewed = rows @ rng.normal(size=(9, 9))
    white = skewed @ whitening(skewed.T @ skewed, 0)
    assert np.allclose(np.corrcoef(white.T), np.eye(9), atol=0.1)


def test_it_beats_k_means_on_the_same_embeddings_and_predicts_new_posts():
    topics = ["comp.graphics", "comp.windows.x", "rec.autos", "rec.motorcycles", "sci.electronics"]
    posts = load_dataset("20newsgroups", classes=topics, n_samples=1000)
    vectors = SentenceEmbedder(max_tokens=32).transform(posts.data)
    model = NeighborClustering(5).fit(posts.data[:800], embeddings=vectors[:800])
    peer = KMeans(5, n_init=10, random_state=0).fit(vectors[:800])
    found = model.predict(posts.data, embeddings=vectors)
    assert (found[:800] == model.labels_).all()
    assert model.predict(posts.data[7:8], embeddings=vectors[7:8]) == found[7]
    for rows in (slice(800), slice(800, None)):
        ours, theirs = (
            normalized_mutual_info_score(posts.target[rows], labels[rows])
            for labels in (found, peer.predict(vectors))
        )
        assert ours > theirs + 0.05
    assert posts.data[0][:60].encode() not in pickle.dumps(model)


def test_a_large_corpus_is_fitted_on_a_sample(monkeypatch, planted):
    monkeypatch.setattr(neighbor_clustering, "MAX_FITTED", 90)
    monkeypatch.setattr(neighbor_clustering, "_WARD_ROWS", 40)
    subjects = np.repeat(range(4), 100)
    vectors = np.eye(20)[subjects] + np.random.default_rng(0).normal(0, 0.2, (400, 20))
    model = NeighborClustering(4).fit(planted(4, 0, n=100), embeddings=vectors)
    assert adjusted_rand_score(subjects, model.labels_) == 1 and len(model._classifier.points) == 90


def test_two_languages_are_split_by_topic_and_the_model_is_announced(documents, caplog):
    result = cluster_documents([*documents, *GERMAN], 2)
    assert adjusted_rand_score([0, 0, 0, 1, 1, 1] * 2, result.labels) == 1
    (line,) = caplog.messages
    assert "de" in line and MULTILINGUAL_MODEL in line
    assert result.predict(["El gato duerme"]) == result.labels[0]
    cluster_documents(documents, 2)
    assert len(caplog.messages) == 1


@pytest.mark.parametrize("method", ["best", "gemini"])
@pytest.mark.parametrize("embedder", [ByLetters(), TfidfVectorizer(stop_words="english")])
def test_any_object_can_embed(method, embedder, documents, finds_both_topics, monkeypatch):
    monkeypatch.delattr(sentence_models, "_load")
    result = cluster_documents(documents, 2, method, embedder=embedder)
    assert finds_both_topics(result.labels) and (result.predict(documents) == result.labels).all()
    assert not hasattr(embedder, "vocabulary_")


def test_a_model_in_a_folder(documents, tiny_model, tmp_path, monkeypatch):
    tiny_model("llama", folder=tmp_path / "mine")
    monkeypatch.setenv("HOME", str(tmp_path))
    model = NeighborClustering(2, embedder="~/mine", cache_dir=tmp_path / "cache").fit(documents)
    assert model._classifier.points.shape == (6, 36)
    (tmp_path / "cache/embeddings.sqlite").unlink()
    assert (model.predict(documents) == model.labels_).all() and not any(
        (tmp_path / "cache").iterdir()
    )
    assert (clone(model).fit_predict(documents) == model.labels_).all()


@pytest.mark.parametrize("method", ["best", "gemini"])
def test_your_own_embeddings_decide(method, monkeypatch):
    monkeypatch.delattr(sentence_models, "_load")
    sides = np.arange(40) % 2
    vectors = np.eye(8)[sides] + np.random.default_rng(0).normal(0, 0.05, (40, 8))
    texts, padded = [None, *["Re: your message"] * 40], np.vstack([np.full(8, np.nan), vectors])
    result = cluster_documents(texts, 2, method, embeddings=padded)
    assert result.labels[0] == -1 and adjusted_rand_score(sides, result.labels[1:]) == 1
    assert (result.predict(texts, embeddings=padded) == result.labels).all()
    with pytest.raises(ValueError, match="embeddings of your own"):
        result.predict(["new"])
    with pytest.raises(ValueError, match=r"width 8|8 features"):
        result.predict(["new"], embeddings=[[1.0, 2.0]])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"embeddings": np.ones((5, 3))}, r"each of the 6 texts, got shape \(5, 3\)"),
        ({"embeddings": np.ones(6)}, r"got shape \(6,\)"),
        ({"embeddings": np.full((6, 3), np.nan)}, "NaN"),
        ({"embedder": np.ones((6, 3))}, "goes in embeddings"),
        ({"embedder": "any", "method": "fast"}, "'fast' reads no embeddings"),
    ],
)
def test_a_wrong_embedder_is_explained(documents, options, message):
    with pytest.raises(ValueError, match=message):
        cluster_documents(documents, 2, **options)
