import numpy as np
import pytest

from infoclust import load_dataset
from infoclust.text.boilerplate import find_boilerplate, remove_boilerplate
from infoclust.text.cleaning import plain_text

NOTES = [f"my order of {n} {thing} came broken" for n in range(2, 12) for thing in ("cups", "jars")]


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("Acme &lt;ACM> won&#39;t pay", "Acme <ACM> won't pay"),
        ("the group #39;s  quot;deal quot;", 'the group\'s "deal"'),
        ("<P>one</P><p>two<br>three", "one two three"),
        ("<script>run()</script>te<b>xt</b><!-- note -->", "text"),
        ("write to ann.lee@example.org or www.example.org/a?b=1", "write to or"),
        ("详见https://example.org/a了解", "详见 了解"),
    ],
)
def test_markup_and_links_go(text, plain):
    assert " ".join(plain_text(text).split()) == plain


@pytest.mark.parametrize(
    "text",
    [
        "How do I centre a <div> in List<String>?",
        "if a < b and c > d; AT&T; R&D; x &notes; y",
        "No delivery",
        "none of the cups arrived",
        "👍",
        "❤️",
        "12345",
        "好",
        "@anna thanks: see you at 3",
    ],
)
def test_ordinary_text_stays(text):
    assert plain_text(text) == text


@pytest.mark.parametrize("unit", ["<a ", "<b></b><i>", "a@", "&a;", "a.", "Hi, ", "!"])
def test_a_long_repetitive_text_is_no_trap(unit):
    texts = [f"{unit * 30_000} word{n}" for n in range(5)]
    plain = list(map(plain_text, texts))
    assert remove_boilerplate(plain[4], find_boilerplate(plain)).endswith("word4")


def test_a_footer_with_a_changing_number_goes():
    footer = "Please quote ticket {} in every reply so that our team can find it again quickly."
    opening = "This message was scanned for viruses by the company mail server. "
    texts = [f"{note}\n{opening}{footer.format(n)}" for n, note in enumerate(NOTES)]
    passages = find_boilerplate(texts)
    assert [remove_boilerplate(text, passages) for text in texts] == [
        f"{note} {n}" for n, note in enumerate(NOTES)
    ]


def test_a_footer_in_a_script_without_spaces_goes():
    notes = ["包裹没有送到", "发票金额错了", "无法登录账户", "快递员态度差", "退款还没到账"]
    texts = [f"{note}本邮件仅供收件人阅读，如误收请删除。" for note in notes]
    assert [remove_boilerplate(text, find_boilerplate(texts)) for text in texts] == notes


def test_a_common_answer_is_content():
    texts = [f"Too expensive. Also {note}" for note in NOTES]
    assert find_boilerplate(texts) == ["Too expensive."]
    assert find_boilerplate([*texts, *["Too expensive"] * 5]) == []


def test_a_template_is_content_but_its_greeting_is_not():
    subjects = ["My parcel has still not arrived.", "I was charged twice this month."]
    texts = [f"Hello team, {subjects[n % 2]} Order {n}" for n in range(40)]
    assert find_boilerplate(texts) == ["Hello team,"]


def test_a_text_that_is_all_boilerplate():
    footer = " ".join(["legal words"] * 10)
    assert remove_boilerplate(footer, [footer]) == remove_boilerplate("Hi, n/a", ["Hi,"]) == ""
    assert remove_boilerplate("Kind regards", ["Kind regards"]) == "Kind regards"
    assert remove_boilerplate("Hi, go to SapporoHi, now", ["Hi,"]) == "go to SapporoHi, now"


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.download
def test_real_news_has_none(seed):
    topic = np.random.default_rng(seed).choice(["acq", "crude", "earn", "trade"])
    texts = load_dataset("reuters8", classes=[topic], n_samples=200, random_state=seed).data
    assert find_boilerplate(texts) == []
