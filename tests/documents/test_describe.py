import numpy as np
import pandas as pd
import pytest

from infoclust import cluster_documents, describe_clusters
from infoclust._nn import sentence_models

NEW = ["refund the charge on my invoice", "my parcel is late", "reset my password"]


@pytest.mark.parametrize(
    "labels",
    [
        [7, 7, -1, 2, 2, 2],
        np.array([7, 7, np.nan, 2, 2, 2]),
        pd.Series([7, 7, None, 2, 2, 2], index=[5, 3, 1, 0, 2, 4], dtype="Int64"),
        pd.Categorical([7, 7, None, 2, 2, 2]),
        ("7", "7", "-1", "2", " 2", "2"),
        iter([7, 7.0, "", 2, 2, 2]),
    ],
)
def test_numbers_of_any_kind_are_numbered_by_size_and_named_by_words(labels, documents):
    result = describe_clusters(documents, labels)
    assert result.labels.tolist() == [1, 1, -1, 0, 0, 0] and result.given_labels == [["2"], ["7"]]
    assert "shares" in result.names[0] and "cat" in result.names[1]
    assert "no label" in result.notes[0] and not result.points()[2].any()
    assert result.merge([0, 1]).summary()["given label"].tolist() == ["2, 7"]


def test_strings_become_names_and_nothing_is_downloaded(messages, monkeypatch):
    monkeypatch.delattr(sentence_models, "_load")
    texts, subjects = messages
    result = describe_clusters(texts, np.array(["Bills", "Post", "Login"])[subjects])
    assert result.assign(NEW)["name"].tolist() == result.names == ["Bills", "Post", "Login"]
    assert "parcel" in result.top_words[1] and result.confidence.min() > 1 / 3


@pytest.mark.download
def test_an_embedder_reads_words_that_were_never_seen(messages):
    model = "sentence-transformers/all-MiniLM-L6-v2"
    new = ["overbilled, reimburse me", "shipment missing"]
    assert describe_clusters(*messages).predict(new).tolist() == [-1, -1]
    assert describe_clusters(*messages, embedder=model).predict(new).tolist() == [0, 1]


def test_its_own_labels_give_a_result_back(messages):
    result = cluster_documents([*messages[0], "n/a"], 3, "kl")
    again = describe_clusters(result.texts, result.label_names)
    assert again.label_names == result.label_names and again.top_words == result.top_words
    np.testing.assert_allclose(again.tree, result.tree)


def test_labels_stand_even_where_the_words_disagree(messages):
    texts, subjects = messages
    labels = [1, *subjects[1:], 2, 0]  # one is odd; two texts come again, one under another label
    result = describe_clusters([*texts, texts[1], texts[2]], list(map("abc".__getitem__, labels)))
    assert result.label_names == ["abc"[label] for label in labels]
    assert result.assign(texts)["name"].tolist() == result.label_names[:36]
    assert result.confidence[36] == 0 < result.confidence[0] < result.confidence[3]


def test_blanks_are_unassigned_whatever_their_label(documents):
    with pytest.warns(UserWarning, match="anything to read: junk"):
        result = describe_clusters([*documents, "", "n/a"], [*"aaabbba", "junk"])
    assert result.sizes.tolist() == [3, 3] and "junk" in result.notes[0]


@pytest.mark.parametrize("labels", ["aaaaaa", "abcdef"])
def test_the_fewest_and_the_most_clusters(labels, documents):
    result = describe_clusters(documents, list(labels))
    assert result.assign(documents)["name"].tolist() == list(labels)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([0, 1], "2 labels for 6 texts"),
        ("aaabbb", "one ordered column"),
        (3, "one ordered column"),
        (np.eye(6), "one ordered column"),
        ([[0, 1]] * 6, "one number or string"),
        ([-1] * 6, "No document has both"),
        (range(1001), "1,001 different labels"),
    ],
)
def test_bad_labels_are_refused(labels, message, documents):
    with pytest.raises(ValueError, match=message):
        describe_clusters(documents, labels)
