import unicodedata

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

from infoclust import KLClustering, WordCounter, load_dataset
from infoclust.text.tokens import tokenize


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Crème BRÛLÉE", ["crème", "brûlée"]),
        (unicodedata.normalize("NFD", "Crème brûlée"), ["crème", "brûlée"]),
        ("बिल्ली दूध पीती है।", ["बिल्ली", "दूध", "पीती", "है"]),
        ("Кошка спит", ["кошка", "спит"]),
        ("股票GDP", ["股票", "gdp"]),
        ("コーヒーを飲む。", ["コーヒー", "飲む"]),
        ("แมวชอบกินปลา", ["แมว", "ชอบ", "กิน", "ปลา"]),
        ("I’ve 'seen' Ann's, don't", ["i've", "seen", "ann", "don't"]),
        ("l'hôtel qu'il dell'anno", ["hôtel", "il", "anno"]),
        ("❤️love ⚠️ 👍🏽 🇩🇪 © 1", ["❤", "love", "⚠", "👍", "🇩🇪"]),
        ("ＡＢＣ 🐈", ["abc", "🐈"]),
        ("a </s> {} <b>bold</b> =sum", ["bold", "sum"]),
    ],
)
def test_tokens(text, words):
    assert tokenize(text) == words


def test_the_ascii_shortcut_changes_nothing():
    rng = np.random.default_rng(0)
    for _ in range(200):
        text = "".join(map(chr, rng.integers(128, size=60)))
        assert tokenize(f"{text} éé") == [*tokenize(text), "éé"]


@pytest.mark.parametrize(
    "texts",
    [
        "我的小猫喜欢吃鱼 这只小猫在睡觉 小猫喜欢睡觉 股票市场今天上涨 投资者卖出股票 股票价格下跌",
        "子猫が寝ている 子猫は魚を食べる 子猫と遊ぶ 株価が上昇した 投資家は株価を見る 株価の下落",
    ],
)
def test_scripts_without_spaces_cluster_by_topic(texts, finds_both_topics):
    counts = WordCounter().fit_transform(texts.split())
    assert finds_both_topics(KLClustering(2, random_state=0).fit_predict(counts))


@pytest.mark.parametrize(
    "container",
    [tuple, np.array, iter, lambda texts: pd.Series(texts, index=[4, 2, 0, 5, 1, 3])],
)
def test_any_ordered_container(container, documents):
    expected = WordCounter().fit_transform(documents)
    assert (WordCounter().fit_transform(container(documents)) != expected).nnz == 0


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["the and", "of it", ""], "stop words"),
        (["cat", None], "position 1 is None"),
        (["cat", "dog", float("nan")], "position 2 is nan"),
        ("one string", "single string"),
        (pd.DataFrame({"text": ["cat"]}), "one column"),
        ({"cat", "dog"}, "ordered"),
    ],
)
def test_refusals(texts, message):
    with pytest.raises(ValueError, match=message):
        WordCounter().fit(texts)


def test_own_stop_words_and_the_vocabulary_limit():
    counter = WordCounter(stop_words=["Le"], max_words=2).fit(["le chat chat the the dort"])
    assert counter.words_.tolist() == ["chat", "the"]


@pytest.mark.parametrize("max_words", [None, 300])
@pytest.mark.download
def test_the_counts_are_those_of_scikit_learn(max_words):
    texts = [*load_dataset("20newsgroups", n_samples=60).data, "", "a _ b_ 7 x9"]
    old, new = texts[::2], texts[1::2]
    ours = WordCounter(max_words=max_words, stop_words=ENGLISH_STOP_WORDS)
    theirs = CountVectorizer(max_features=max_words, stop_words=sorted(ENGLISH_STOP_WORDS))
    assert (ours.fit_transform(old) != theirs.fit_transform(old)).nnz == 0
    assert (ours.transform(new) != theirs.transform(new)).nnz == 0
    known, split = set(theirs.vocabulary_), theirs.build_analyzer()
    for text, columns in zip(new, ours.sequences(new), strict=True):
        assert ours.words_[columns].tolist() == [word for word in split(text) if word in known]
    assert ours.transform([]).shape == (0, len(known)) and ours.sequences([]) == []


def test_an_emoji_and_a_very_long_document(documents):
    counts = WordCounter().fit_transform([*documents, "🐈", "stock shares " * 25_000])
    model = KLClustering(3, random_state=0).fit(counts)
    assert counts[-1].sum() == 50_000
    assert model.labels_[-1] == model.labels_[3] and np.isfinite(model.divergences_).all()


def test_entities_and_contractions_leave_no_half_words():
    counter = WordCounter().fit(["Acme &lt;b&gt; won&#39;t pay", "I've paid, it's late", "n/a"])
    assert counter.words_.tolist() == ["acme", "late", "paid", "pay"]
    assert counter.transform(["No comment", "late comment"]).sum(1).tolist() == [[0], [1]]
