import pickle

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import roc_auc_score

from infoclust import cluster_documents, clustering_scores, load, load_dataset
from infoclust._nn import sentence_models
from infoclust.consensus.agreement import align
from infoclust.documents import METHODS

quick = pytest.mark.parametrize("method", [m for m in METHODS if m != "generative"])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.usefixtures("few_queries")
def test_every_method_describes_its_clusters(method, documents, finds_both_topics, tmp_path):
    texts = [*documents, documents[0], documents[0], ""]
    result = cluster_documents(iter(texts), 2, method)
    assert finds_both_topics(result.labels) and result.labels[0] == 0
    assert result.sizes.tolist() == [5, 3] and result.labels[-1] == -1
    assert "cat" in result.names[0] and "shares" in result.top_words[1][:3]
    assert [sorted(found) for found in result.typical_documents] == [
        sorted(documents[:3]),
        sorted(documents[3:]),
    ]
    assert result.confidence[:-1].min() > 0.5 and result.confidence[-1] == 0
    assert result.summary()["size"].sum() == 8 and result.names[0] in repr(result)
    assert (pickle.loads(pickle.dumps(result)).predict(texts) == result.labels).all()
    result.save(tmp_path / "saved")
    assigned = load(tmp_path / "saved").assign(texts)
    assert assigned["name"].tolist() == result.label_names
    np.testing.assert_allclose(assigned["confidence"], result.confidence, atol=0.02)


@quick
def test_the_fewest_and_the_most_clusters(method, documents):
    assert len(cluster_documents(documents, 1, method).summary()) == 1
    result = cluster_documents(documents, 6, method)
    assert sorted(text for (text,) in result.typical_documents) == sorted(documents)
    assert len(set(result.names)) == 6
    with pytest.warns(ConvergenceWarning, match="Found 2 clusters"):
        assert len(cluster_documents(["cat", "bank"] * 3, 3, method).names) == 2


@pytest.mark.parametrize("method", ["best", "fast"])
@pytest.mark.parametrize(
    "texts",
    [
        [
            "小猫喜欢吃鱼",
            "小猫在睡觉",
            "我的小猫抓老鼠",
            "股票价格上涨",
            "股票市场下跌",
            "投资者买股票",
        ],
        ["बिल्ली दूध पीती", "बिल्ली सोती", "काली बिल्ली", "शेयर बाज़ार गिरा", "शेयर चढ़े", "शेयर खरीदे"],
        ["🐱", "🐱 cat", "cat " * 50_000, "📈", "📈 shares", "shares"],
    ],
)
def test_other_scripts_and_lengths(method, texts, finds_both_topics):
    assert finds_both_topics(cluster_documents(texts, 2, method).labels)


def test_words_carry_a_script_that_the_embedder_cannot_read():
    topics = ["rec.sport.hockey", "sci.space", "sci.med"]
    posts = load_dataset("20newsgroups", classes=topics, n_samples=300)
    cipher = {ord("a") + i: 0x1200 + 7 * i % 26 for i in range(26)}
    texts = [
        " ".join([w for w in t.split() if len(w) > 4][:25]).translate(cipher) for t in posts.data
    ]
    best, words = (
        clustering_scores(posts.target, cluster_documents(texts, 3, method).labels)["NMI"]
        for method in ("best", "kl")
    )
    assert best > words - 0.05 and words > 0.3


def test_best_beats_its_rivals_and_knows_when_it_is_unsure():
    topics = ["comp.graphics", "misc.forsale", "rec.autos", "sci.electronics", "sci.med"]
    posts = load_dataset("20newsgroups", classes=topics, n_samples=700)
    texts = [text[:400] for text in posts.data]
    results = {method: cluster_documents(texts, 5, method) for method in ("best", "kl")}
    best, words = (clustering_scores(posts.target, r.labels)["NMI"] for r in results.values())
    assert best > words + 0.1
    for result in results.values():
        is_right = align(result.labels, posts.target)[result.labels] == posts.target
        assert roc_auc_score(is_right, result.confidence) > 0.65


def test_fast_loads_no_model(documents, monkeypatch, finds_both_topics):
    monkeypatch.delattr(sentence_models, "_load")
    assert finds_both_topics(cluster_documents(documents, 2, "fast").labels)


def test_text_stays_text_in_the_table():
    page = cluster_documents(["<b>cat</b> $x$ {}", "=shares </s>"], 2, "fast")._repr_html_()
    assert "&lt;b&gt;cat" in page and "<b>" not in page and "tex2jax_ignore" in page


def test_your_own_stop_words(documents):
    result = cluster_documents(documents, 2, "fast", stop_words=["cat"])
    words = {word for words in result.top_words for word in words}
    assert "cat" not in words and {"all", "as"} <= words


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((["cat", "dog"], 2, "magic"), "method must be"),
        ((["cat", 3.5], 2), "position 1 is 3.5"),
        ((["cat", "dog"], "many"), "must be one of 'auto'"),
        ((["cat", "dog"], 0), "at least 1"),
        ((["the", "of"], 2), "only stop words"),
        ((["cat", "dog"], 3), "n_samples=2 should be >= n_clusters=3"),
        (("cat", 1), "single string"),
    ],
)
def test_bad_input_is_refused_before_a_model_loads(arguments, message, monkeypatch):
    monkeypatch.delattr(sentence_models, "_load")
    with pytest.raises(ValueError, match=message):
        cluster_documents(*arguments)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("seed", range(30))
def test_what_holds_for_any_small_corpus(seed):
    rng, words = np.random.default_rng(seed), ["cat", "bank", "oil", "gas", "the", "it", "12", "🐈"]
    texts = [
        "cat",
        "oil",
        "gas",
        *(" ".join(rng.choice(words, rng.integers(4))) for _ in range(seed)),
    ]
    method, k = (
        ["best", "best", "fast", "kl"][seed % 4],
        int(rng.integers(1, sum(map(bool, texts)) + 1)),
    )
    places = {text: rng.normal(size=1 + seed % 3) for text in texts}
    vectors = [places[text] for text in texts] if method == "best" else None
    result = cluster_documents(texts, k if seed % 5 else "auto", method, embeddings=vectors)
    assert (result.labels >= 0).tolist() == list(map(bool, texts))
    assert (result.predict(texts, embeddings=vectors) == result.labels).all()
    assert result.sizes.min() > 0 and (np.diff(result.sizes) <= 0).all()
    assert len(set(result.names)) == len(result.sizes) == len(result.tree) + 1
    assert (
        np.isfinite(result.tree).all()
        and 0 <= result.confidence.min() <= result.confidence.max() <= 1
    )
