import hashlib
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

from infoclust import load_dataset
from infoclust.datasets import DATASETS
from infoclust.datasets.files import RemoteFile

# name: rows, classes, columns (None for texts)
AT_HAND = {
    "reuters8": (7674, 8, None),
    "20newsgroups": (18821, 20, None),
    "digits": (1797, 10, 64),
    "iris": (150, 3, 4),
    "wine": (178, 3, 13),
}
MIRRORED = {
    "r2": (6397, 2, None),
    "r5": (8194, 5, None),
    "agnews": (7600, 4, None),
    "stackoverflow": (20000, 20, None),
    "banking77": (13083, 77, None),
    "switchboard": (1546, 28, None),
    "dbpedia": (2048, 14, None),
    "biomedical": (20000, 20, None),
    "googlenews": (11108, 152, None),
    "clinc": (4500, 150, None),
    "clinc:domain": (4500, 10, None),
    "reviews": (3000, 3, None),
    "reviews:sentiment": (3000, 2, None),
    "emotion": (1421, 4, None),
    "trec": (5452, 6, None),
    "gnad": (1028, 9, None),
    **{name: (1024, 4, None) for name in DATASETS if name.startswith("syn:")},
    **{name: (1004, 7, None) for name in DATASETS if name.startswith("sib:")},
    "usps": (9298, 10, 256),
    "mnist5k": (5000, 10, 784),
    "congress": (435, 2, 16),
    "heart": (270, 2, 13),
}
CONTENT = b"label,text\n"


@pytest.mark.parametrize("name", DATASETS)
def test_every_set_has_its_published_size(name, request, monkeypatch, tmp_path):
    if name in MIRRORED:
        request.getfixturevalue("mirror")
        monkeypatch.setenv("INFOCLUST_DATA", str(tmp_path))
    n_rows, n_classes, n_columns = (AT_HAND | MIRRORED)[name]
    data = load_dataset(name)
    assert len(data.data) == len(data.target) == n_rows
    assert len(data.target_names) == len(set(data.target)) == n_classes
    assert f"{n_rows:,}" in data.description
    if n_columns is None:
        assert all(isinstance(text, str) and text.strip() for text in data.data)
    else:
        assert data.data.shape[1] == len(data.feature_names) == n_columns
        assert np.isfinite(data.data).all()


@pytest.mark.usefixtures("mirror")
@pytest.mark.parametrize("name", ["stackoverflow", "agnews"])
def test_class_names_match_their_texts(name):
    data = load_dataset(name)
    clues = {"World": "iraq", "Sports": "coach", "Business": "profit", "Sci/Tech": "software"}
    clues |= {"visual-studio": "visual studio"}
    for t, class_name in enumerate(data.target_names):
        mentions = [clues.get(class_name, class_name) in text.lower() for text in data.data]
        assert np.bincount(data.target[mentions]).argmax() == t


@pytest.mark.usefixtures("mirror")
@pytest.mark.parametrize(
    ("name", "clue", "expected"),
    [
        ("dbpedia", "village in", "08 Village"),
        ("clinc:domain", "recipe", "kitchen_and_dining"),
        ("reviews", "movie", "imdb"),
        ("reviews:sentiment", "worst", "negative"),
        ("emotion", "happy", "joy"),
        ("emotion", "sad", "sadness"),
        ("trec", "how many", "NUM"),
        ("syn:language", " und ", "02 Deutsch"),
        ("gnad", "trainer", "Sport"),
        ("sib:eng_Latn+deu_Latn+spa_Latn", "regierung", "politics"),
    ],
)
def test_a_telling_word_points_to_its_class(name, clue, expected):
    data = load_dataset(name)
    mentions = [clue in text.lower() for text in data.data]
    assert data.target_names[np.bincount(data.target[mentions]).argmax()] == expected


def test_an_altered_copy_in_a_mirror_is_refused(tmp_path, monkeypatch):
    (tmp_path / "trec").mkdir()
    (tmp_path / "trec/train_5500.label").write_text("NUM:count How many ?\n")
    monkeypatch.setenv("INFOCLUST_MIRROR", str(tmp_path))
    monkeypatch.setenv("INFOCLUST_DATA", str(tmp_path / "cache"))
    with pytest.raises(OSError, match="SHA256 hash"):
        load_dataset("trec")


def test_samples_keep_rows_with_their_classes():
    whole = load_dataset("wine")
    part = load_dataset("wine", classes=["class_2", "class_1"], n_samples=40, random_state=1)
    truth = {
        tuple(row): whole.target_names[t] for row, t in zip(whole.data, whole.target, strict=True)
    }
    assert [truth[tuple(row)] for row in part.data] == [part.target_names[t] for t in part.target]
    assert len(part.data) == 40 and (np.diff(part.target) < 0).any()


def test_a_balanced_sample():
    assert (
        np.bincount(load_dataset("wine", n_samples=90, balanced=True).target).tolist() == [30] * 3
    )


def test_unknown_names_list_the_known_ones():
    with pytest.raises(ValueError, match="reuters8"):
        load_dataset("reuters")
    with pytest.raises(ValueError, match="setosa"):
        load_dataset("iris", classes=["rose"])


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A file's description, the folder that a local server offers, and an empty cache."""
    monkeypatch.delenv("INFOCLUST_MIRROR", raising=False)
    monkeypatch.setenv("INFOCLUST_DATA", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}/a.csv"
    yield RemoteFile("set/a.csv", address, hashlib.sha256(CONTENT).hexdigest())
    server.shutdown()
    server.server_close()


def test_a_download_is_cached_and_a_damaged_copy_replaced(served, tmp_path):
    (tmp_path / "a.csv").write_bytes(CONTENT)
    served.fetch().write_bytes(b"damaged")
    assert served.fetch().read_bytes() == CONTENT
    (tmp_path / "a.csv").unlink()
    assert served.fetch().read_bytes() == CONTENT


@pytest.mark.parametrize("content", [None, b"corrupt"])
def test_a_bad_download_is_explained_and_leaves_nothing(content, served, tmp_path):
    if content:
        (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(OSError, match="INFOCLUST_MIRROR") as error:
        served.fetch()
    assert served.address in str(error.value)
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_switchboard_is_checked_by_its_contents(tmp_path, monkeypatch):
    (tmp_path / "swda").mkdir()
    with zipfile.ZipFile(tmp_path / "swda/swda.zip", "w") as archive:
        archive.writestr("swda/swda-metadata.csv", "conversation_no,topic_description\n1,PETS\n")
        archive.writestr("swda/sw00utt/sw_1.csv", "conversation_no,caller,text\n1,A,Hello\n")
    monkeypatch.setenv("INFOCLUST_MIRROR", str(tmp_path))
    monkeypatch.setenv("INFOCLUST_DATA", str(tmp_path / "cache"))
    with pytest.raises(OSError, match="contents hash to"):
        load_dataset("switchboard")
    assert not (tmp_path / "cache/swda/swda.zip").exists()
