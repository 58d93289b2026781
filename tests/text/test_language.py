import numpy as np
import pandas as pd
import pytest

from infoclust import WordCounter, load_dataset
from infoclust.text.language import find_languages

SENTENCES = {
    "de": ["Die Rechnung ist höher als im letzten Jahr.", "Mein Paket ist nicht angekommen."],
    "es": ["El trabajo del gobierno no está terminado.", "Mi paquete todavía no ha llegado."],
    "ru": ["Этот человек потерял мою посылку.", "Счёт за этот год слишком высокий."],
    "zh": ["我的包裹还没有送到。", "这个月的账单金额是错的。"],
    "pl": ["Moja paczka jeszcze nie dotarła.", "Rachunek jest wyższy niż w zeszłym miesiącu."],
}
KEPT_AND_DROPPED = {
    "de": ({"jahr", "paket"}, {"die", "ist", "nicht"}),
    "es": ({"trabajo", "gobierno"}, {"el", "del", "todavía"}),
    "ru": ({"человек", "год"}, {"этот", "за"}),
    "zh": ({"包裹", "金额"}, {"的", "这个", "没有"}),
    "pl": ({"paczka", "rachunek"}, {"nie", "jest"}),
}


@pytest.mark.parametrize("language", SENTENCES)
def test_function_words_go_and_nouns_stay(language):
    assert find_languages(SENTENCES[language]) == [language]
    words, (kept, dropped) = (
        set(WordCounter().fit(SENTENCES[language]).words_),
        KEPT_AND_DROPPED[language],
    )
    assert kept <= words and not dropped & words


@pytest.mark.download
def test_a_minority_counts_and_a_stray_text_does_not():
    english = load_dataset("reuters8", n_samples=200).data
    assert find_languages([*english, *SENTENCES["de"] * 15]) == ["en", "de"]
    assert find_languages([*english, *SENTENCES["de"]]) == ["en"]


@pytest.mark.parametrize("texts", [["cat purrs", "shares fell"], ["w1 w2", "12"], ["🐈"], [""], []])
def test_what_shows_no_language_is_taken_for_english(texts):
    assert find_languages(texts) == ["en"]


@pytest.mark.parametrize("stop_words", ["auto", "english"])
def test_no_english_noun_is_a_stop_word(stop_words):
    nouns = "amount bill computer detail fire front interest mill name part side system top"
    assert WordCounter(stop_words=stop_words).fit([f"the {nouns}"]).words_.tolist() == nouns.split()


@pytest.mark.parametrize("container", [list, set, np.array, pd.Series, pd.Index, iter])
def test_stop_words_in_any_container(container):
    counter = WordCounter(stop_words=container(["Don’t", "cat"]))
    assert counter.fit(["I don't see the cat"]).words_.tolist() == ["see", "the"]


@pytest.mark.parametrize(("stop_words", "message"), [("the", "'auto'"), (["a", None], "None")])
def test_other_stop_words_are_refused(stop_words, message):
    with pytest.raises(ValueError, match=message):
        WordCounter(stop_words=stop_words).fit(["a cat"])
