"""Blanks, markup, links and footers must not become topics, under any method."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from infoclust import cluster_documents, load_dataset
from infoclust.documents import METHODS

QUICK = [method for method in METHODS if method != "generative"]
NOTHING = ["", " ", None, np.nan, pd.NA, "!!!", "-", "?", "\u200b", "n/a", "N/A.", "none"]
NOTHING += ["No comment", "<p> </p>", "https://example.com/a", "keine Angabe", "特になし"]
FOOTER = (
    "This email is confidential and intended solely for the addressee. If you received it in "
    "error, please notify the sender and delete all copies."
)
CLUTTER = {
    "footer": "{}\n\n" + FOOTER,
    "footer on the same line": "{} " + FOOTER,
    "greeting": "Dear support team, {}\nKind regards\nSent from my iPhone",
    "html": '<div style="font-family: Arial"><style>p {{}}</style><span>{}</span></div>',
    "escaped html": "&lt;p&gt;{}&lt;/p&gt;&nbsp;",
    "link": "{} https://click.example.com/track?id=8f3a&utm_source=mail",
}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.usefixtures("few_queries")
def test_what_has_nothing_to_read_is_unassigned(method, documents, finds_both_topics):
    result = cluster_documents([*documents, *NOTHING], 2, method)
    assert finds_both_topics(result.labels) and result.labels[6:].tolist() == [-1] * len(NOTHING)
    assert result.sizes.tolist() == result.summary()["size"].tolist() == [3, 3]
    assert result.n_unassigned == len(NOTHING) and not result.confidence[6:].any()
    assert f"unassigned (cluster -1): {len(NOTHING)}." in repr(result)
    assert "unassigned" in result._repr_html_()
    assert result.label_names[5:7] == [result.names[result.labels[5]], "unassigned"]
    assert result.predict([*NOTHING, documents[0]]).tolist() == [
        *result.labels[6:],
        result.labels[0],
    ]
    assert result.predict(NOTHING).tolist() == [-1] * len(NOTHING)


@pytest.mark.parametrize("method", ["best", "fast", "kl"])
def test_many_blanks_change_no_label(method):
    stories = [text[:300] for text in load_dataset("reuters8", n_samples=150).data]
    plain = cluster_documents(stories, 4, method)
    padded = cluster_documents(["", None] * 100 + stories, 4, method)
    assert (padded.labels[200:] == plain.labels).all() and (padded.sizes == plain.sizes).all()


@pytest.mark.parametrize("method", QUICK)
def test_an_ordinary_document_is_never_unassigned(method, documents):
    texts = [*documents, "Where is it now?", "They were not there."]
    result = cluster_documents(texts, 2, method)
    assert result.labels.min() == 0 and result.sizes.sum() == 8
    assert (result.predict(texts) == result.labels).all()
    assert result.sizes.tolist() == sorted(result.sizes, reverse=True)


def test_a_document_of_rare_words_goes_by_its_spelling(documents):
    common = [
        f"{documents[i % 6]} w{i} v{i} w{(i + 6) % 6000} v{(i + 6) % 6000}" for i in range(6000)
    ]
    common = [
        " ".join(np.random.default_rng(i).permutation(t.split())) for i, t in enumerate(common)
    ]
    result = cluster_documents([*common, "kittenish purring", "stockholders"], 2, "kl")
    assert "stockholders" not in result.model[0].words_
    assert result.labels[-2:].tolist() == result.labels[[0, 3]].tolist()


def test_too_little_to_read_is_an_error_with_the_numbers(documents):
    with pytest.raises(ValueError, match="None of the 3 documents"):
        cluster_documents(["", None, "n/a"], 2)
    with pytest.raises(ValueError, match=r"Only 2 of the 5 .* n_clusters=3"):
        cluster_documents([*documents[:2], "", "", "?"], 3)


@pytest.mark.parametrize("kind", CLUTTER)
@pytest.mark.parametrize("method", ["best", "fast", "kl", "gemini"])
def test_clutter_on_every_second_message_changes_nothing(method, kind, messages):
    texts, subjects = messages
    cluttered = [CLUTTER[kind].format(text) if i % 2 else text for i, text in enumerate(texts)]
    plain, result = (cluster_documents(each, 3, method) for each in (texts, cluttered))
    assert adjusted_rand_score(subjects, result.labels) == 1
    assert (result.labels == plain.labels).all() and result.names == plain.names
    assert {text for some in result.typical_documents for text in some} <= set(cluttered)
    assert (result.predict([CLUTTER[kind].format(text) for text in texts]) == plain.labels).all()


@pytest.mark.parametrize("method", ["consensus", "generative"])
@pytest.mark.usefixtures("few_queries")
def test_the_slow_methods_read_the_same_clean_texts(method, messages):
    texts = messages[0][::3]
    cluttered = [f"<p>{text}</p><p>{FOOTER}</p>" if i % 2 else text for i, text in enumerate(texts)]
    plain, result = (cluster_documents(each, 3, method) for each in (texts, cluttered))
    assert result.boilerplate == [FOOTER] and (result.labels == plain.labels).all()


def test_a_heading_that_goes_with_a_subject_is_read(messages):
    headings = ["Billing issue:", "Shipping issue:", "Access issue:"]
    texts = [f"{headings[t]} {text}\nKind regards" for text, t in zip(*messages, strict=True)]
    assert cluster_documents(texts, 3, "kl").boilerplate == ["Kind regards"]
