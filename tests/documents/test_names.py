import pytest

from infoclust import cluster_documents
from infoclust.text.language import function_words
from infoclust.text.phrases import phrases, spell


def test_a_name_is_a_phrase_that_keeps_its_negation():
    late = ["My card hasn't arrived", "The card has not arrived yet", "Why hasn't my card arrived?"]
    top_up = ["I want to top up by cash", "Can I top up by cash?", "Is there a top up by cash"]
    names = cluster_documents([*late, "That card hasn't arrived.", *top_up], 2, "kl").names
    assert names == ["card not arrived", "top up cash"]


def test_chinese_names_are_whole_words():
    cats = ["小猫喜欢吃鱼", "我的小猫在睡觉", "这只小猫喜欢睡觉", "小猫抓老鼠"]
    shares = ["股票市场今天上涨", "股票市场下跌了", "投资者离开股票市场"]
    first, second = cluster_documents(cats + shares, 2, "kl").names
    assert first.startswith("小猫") and second.startswith("股票市场")
    assert min(len(word) for word in f"{first}, {second}".split(", ")) > 1


def test_german_names_hold_no_function_word():
    bills = [
        "Die Rechnung ist zu hoch",
        "Die Rechnung und die Mahnung sind falsch",
        "Wo ist die Rechnung?",
    ]
    parcels = ["Das Paket ist nicht angekommen", "Mein Paket ist noch nicht angekommen"]
    first, second = cluster_documents(bills + parcels, 2, "kl").names
    assert first.startswith("rechnung") and second == "paket nicht angekommen"
    assert not set(first.split(", ")) & function_words(["de"])


@pytest.mark.parametrize(
    ("text", "present", "absent"),
    [
        ("The Bank of England, London", "bank of england", "england london"),
        ("I cannot log in to the app", "not log in", "in app"),
        ("cats and dogs", "cats", "cats dogs"),
        ("paid 30 dollars", "dollars", "paid dollars"),
    ],
)
def test_where_a_phrase_ends(text, present, absent):
    found = set(map(spell, phrases(text, function_words(["en"]))))
    assert present in found and absent not in found
