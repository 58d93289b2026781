import pickle

import numpy as np
import pytest
from scipy.cluster.hierarchy import is_valid_linkage
from sklearn.metrics import adjusted_rand_score

from infoclust import cluster_documents, describe_clusters, load

pytestmark = pytest.mark.filterwarnings("ignore:The views agree")


@pytest.fixture
def result(messages):
    return cluster_documents([*messages[0], None], 3, "kl")


def check_whole(result, texts, **embeddings):
    k = len(result.names)
    assert (result.predict(texts, **embeddings) == result.labels).all()
    assert result.sizes.min() > 0 and (np.diff(result.sizes) <= 0).all()
    assert len(set(result.names)) == len(result.sizes) == len(result.top_words) == k
    assert result.tree.shape == (k - 1, 4) and (k == 1 or is_valid_linkage(result.tree))
    assert result.summary()["name"].tolist() == result.names
    for t, typical in enumerate(result.typical_documents):
        assert {result.labels[texts.index(text)] for text in typical} == {t}


def test_a_merger_joins_two_clusters_and_leaves_the_rest(result, messages):
    before = result.labels.copy()
    merged = result.rename({0: "Mine"}).merge([2, 1])
    assert merged.labels.tolist() == np.array([1, 0, 0, -1])[before].tolist()
    assert merged.names[1] == "Mine" and merged.top_words[1] == result.top_words[0]
    assert (result.labels == before).all() and "Mine" not in result.names
    check_whole(merged, [*messages[0], None])


def test_several_mergers_at_once_and_by_name(messages):
    fine = cluster_documents(messages[0], 6, "kl")
    merged = fine.merge([[0, 5], [fine.names[1], np.int64(4), 3]])
    assert adjusted_rand_score(np.array([0, 1, 2, 1, 1, 0])[fine.labels], merged.labels) == 1
    assert fine.names[2] in merged.names


@pytest.mark.parametrize(
    "method", ["fast", *(pytest.param(m, marks=pytest.mark.download) for m in ("best", "gemini"))]
)
def test_a_split_undoes_a_merger(method, messages):
    texts, subjects = messages
    whole = cluster_documents(texts, 3, method)
    parted = whole.merge([1, 2]).split(0)
    assert adjusted_rand_score(subjects, parted.labels) > 0.9 and whole.names[0] in parted.names
    new = ["refund the charge on my invoice", "my parcel is late", "reset my password"]
    assert parted.predict(new).tolist() == parted.labels[::12].tolist()
    check_whole(parted, texts)


def test_given_names_outlive_edits(result):
    named = result.rename({0: "A", 1: "B", 2: "C"})
    assert named.merge(["A", "C"]).names == ["A + C", "B"]
    assert named.cut(1).names == ["A + B + C"]
    parts = [name for name in named.split("B").names if name not in "AC"]
    assert len(parts) == 2 and all(name.startswith("B: ") for name in parts)
    assert sorted(named.split("B").merge(parts).names) == ["A", "B", "C"]
    assert named.rename({"A": "B", "B": "A"}).names == ["B", "A", "C"]
    assert named.rename({2: "A + B"}).merge([0, 1]).names == ["A + B (0)", "A + B"]


@pytest.mark.parametrize("seed", range(6))
def test_edits_chain_in_any_order_and_survive_saving(seed, planted, tmp_path):
    rng = np.random.default_rng(seed)
    texts = [*planted(4, seed, 15), "", "the of", "the of"]
    vectors = {"embeddings": rng.normal(size=(len(texts) - 1, 5))[[*range(62), 61]]}
    vectors = vectors if seed % 2 else {}
    if seed < 4:
        result = cluster_documents(texts, 4, "best" if vectors else "kl", **vectors)
    else:
        result = describe_clusters(texts, [*rng.integers(4, size=61), 0, 0], **vectors)
    for step in rng.permutation(["merge", "split", "cut", "rename", "split", "load"]):
        before, k = result, len(result.names)
        if step == "load":
            result.save(tmp_path / "saved")
            result = load(tmp_path / "saved").with_texts(texts, **vectors)
        else:
            arguments = {"merge": [[0, k - 1]], "split": [0, 3], "cut": [k - 1]}
            result = getattr(result, step)(*arguments.get(step, [{1: "Mine"}]))
        check_whole(result, texts, **vectors)
        members = {(before.labels == t).tobytes(): name for t, name in enumerate(before.names)}
        for t, name in enumerate(result.names):
            assert step == "rename" or members.get((result.labels == t).tobytes(), name) == name
    assigned = result.assign(texts[:60], **{name: rows[:60] for name, rows in vectors.items()})
    assert assigned["name"].tolist() == result.label_names[:60]
    np.testing.assert_allclose(assigned["confidence"], result.confidence[:60], atol=1e-4)


def test_edits_and_notes_reach_the_report(planted, tmp_path):
    with pytest.warns(UserWarning, match="is a guess"):
        result = cluster_documents(planted(1, 0, 100), method="kl")
    result.merge([0, 1]).rename({0: "Zebras"}).save(tmp_path / "saved")
    load(tmp_path / "saved").report(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "Zebras" in page and "number of clusters is a guess" in page


@pytest.mark.parametrize(
    ("edit", "arguments", "message"),
    [
        ("merge", [0], "two or more"),
        ("merge", [[1, 1]], "two or more"),
        ("merge", [[]], "two or more"),
        ("merge", [[0, 3]], "no cluster 3. Give a number from 0 to 2"),
        ("merge", [[0, -1]], "no cluster -1"),
        ("merge", [[0, True]], "no cluster True"),
        ("merge", [[[0, 1], [1, 2]]], "Cluster 1 is in two"),
        ("split", ["cats"], "no cluster 'cats'"),
        ("split", [0, 1], "at least 2"),
        ("split", [0, 2.0], "at least 2"),
        ("split", [0, 40], "too few for 40 parts"),
        ("rename", [["A", "B"]], "takes a dict"),
        ("rename", [{0: " "}], "not blank"),
        ("rename", [{0: "unassigned"}], "not blank or 'unassigned'"),
        ("rename", [{0: 7}], "must be text"),
        ("rename", [{0: "A", 1: "A"}], "Two clusters would be named 'A'"),
    ],
)
def test_bad_edits_are_refused(result, edit, arguments, message):
    with pytest.raises(ValueError, match=message):
        getattr(result, edit)(*arguments)


@pytest.mark.filterwarnings("ignore:Found 1 clusters")
def test_documents_with_the_same_words_are_not_split():
    result = describe_clusters(["cat purrs", "Cat purrs!", "bank"], [0, 0, 1])
    with pytest.raises(ValueError, match="too much alike"):
        result.split(0)


def test_a_pickle_leaves_the_texts_out_until_they_are_given_back(result, messages):
    texts = [*messages[0], None]
    hidden = next(t for t in texts if not any(t in some for some in result.typical_documents))
    assert result.texts == [*messages[0], ""] and hidden.encode() not in pickle.dumps(result)
    copy = pickle.loads(pickle.dumps(result))
    assert copy.texts is None and copy.points() is None
    with pytest.raises(ValueError, match="with_texts"):
        copy.split(0)
    for wrong in (texts[::-1], texts[1:], [t and t.replace(hidden, "other") for t in texts]):
        with pytest.raises(ValueError, match=r"not the texts|37 documents, not 36"):
            copy.with_texts(wrong)
    assert (copy.with_texts(texts).split(0).labels == result.split(0).labels).all()
    lengths = np.linalg.norm(copy.with_texts(texts).points(), axis=1)
    np.testing.assert_allclose(lengths, [1] * 36 + [0], atol=1e-5)
