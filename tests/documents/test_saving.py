import json
import pickle
import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import load_file, save_file
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline

from infoclust import cluster_documents, load
from infoclust._nn import ENGLISH_MODEL
from infoclust._nn.hub import REVISIONS
from infoclust.documents.saving import file, models
from infoclust.files.origin import Origin

NEW = ["refund the charge on my invoice", "my parcel is late", "reset my password", ""]


@pytest.fixture
def saved(messages, tmp_path):
    """Return a function that saves a result, and returns it with its path."""

    def save(method, **options):
        result = cluster_documents(messages[0], 3, method, **options)
        result.save(tmp_path / "saved")
        return result, tmp_path / "saved"

    return save


def rewrite(path, kind, change):
    """Change the first object of a kind, as someone could who also mends the checksum."""
    arrays = load_file(path)
    objects = json.loads(arrays["json"].tobytes())
    change(next(entry for entry in objects if entry["kind"] == kind), arrays)
    arrays["json"] = np.frombuffer(json.dumps(objects).encode(), np.uint8)
    path.write_bytes(file.packed(arrays))


def setting(**values):
    return lambda entry, _: entry["state"].update(values)


def array(name, values):
    return lambda entry, arrays: arrays.update({entry["state"][name]["array"]: np.array(values)})


def test_a_new_process_answers_alike_without_torch_or_pickle(saved):
    result, path = saved("fast")
    script = f"""import sys, infoclust
events = set()
sys.addaudithook(lambda event, _: events.add(event))
result = infoclust.load(sys.argv[1])
print("pickle.find_class" in events or "torch" in sys.modules, result.cut(2).summary().to_json())
print(result.predict({NEW}))"""
    lines = subprocess.check_output([sys.executable, "-c", script, path], text=True).splitlines()
    assert lines == [f"False {result.cut(2).summary().to_json()}", str(result.predict(NEW))]


def test_the_file_names_its_model_but_no_module_and_few_texts(saved, messages):
    result, path = saved("best")
    text = load_file(path)["json"].tobytes().decode()
    assert ENGLISH_MODEL in text and REVISIONS[ENGLISH_MODEL] in text
    assert "infoclust." not in text and "sklearn" not in text
    assert {t for t in messages[0] if t in text} == set().union(*result.typical_documents)


def test_awkward_text_and_the_suggestion_come_back(messages, tmp_path):
    result = cluster_documents([f"{text} \ud83d" for text in messages[0]], method="kl")
    result.rename({0: '{"object": 0} 猫'}).save(tmp_path / "saved")
    loaded = load(tmp_path / "saved")
    assert loaded.names[0] == '{"object": 0} 猫'
    assert loaded.typical_documents == result.typical_documents
    assert repr(loaded.suggestion) == repr(result.suggestion)
    assert loaded.suggestion.measures.to_dict() == result.suggestion.measures.to_dict()


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
def test_a_file_is_no_more_readable_than_the_texts(saved):
    result, path = saved("kl")
    assert path.stat().st_mode & 0o077 == 0
    table = Origin(mode=0o644).mark(pd.DataFrame({"text": result.texts}))
    cluster_documents(table["text"], 3, "kl").save(public := path.with_name("public"))
    (plain := path.with_name("plain")).touch()
    assert public.stat().st_mode == plain.stat().st_mode & ~0o033


@pytest.mark.parametrize("method", ["best", "gemini"])
def test_an_embedder_of_your_own_is_left_out_and_given_again(method, saved, messages):
    embedder = make_pipeline(TfidfVectorizer(), TruncatedSVD(8, random_state=0)).fit(messages[0])
    with pytest.warns(UserWarning, match="a Pipeline, is not saved"):
        result, path = saved(method, embedder=embedder)
    with pytest.raises(ValueError, match="when you fit or load"):
        load(path).predict(NEW)
    assert load(path, embedder=embedder).assign(NEW).equals(result.assign(NEW))
    assert (
        load(path).predict(NEW, embeddings=embedder.transform(NEW)) == result.predict(NEW)
    ).all()


def test_embeddings_of_your_own_get_an_embedder_on_loading(saved, messages):
    embedder = TfidfVectorizer().fit(messages[0])
    result, path = saved("best", embeddings=embedder.transform(messages[0]))
    assert (load(path, embedder=embedder).predict(messages[0]) == result.labels).all()
    with pytest.raises(ValueError, match="TfidfVectorizer that was fitted"):
        load(path, embedder=TfidfVectorizer())
    with pytest.raises(ValueError, match="no use for an embedder"):
        load(saved("kl")[1], embedder=embedder)


@pytest.mark.parametrize("name", ["folder", "someone/unknown-model", "{}/folder", "~", 5])
def test_a_file_alone_cannot_choose_a_folder_or_a_download(name, saved, tmp_path, monkeypatch):
    (tmp_path / "folder").mkdir()
    monkeypatch.chdir(tmp_path)
    result, path = saved("best")
    rewrite(path, "sentence embedder", setting(model=name if name == 5 else name.format(tmp_path)))
    with pytest.raises(ValueError, match=r"only if you name it|damaged"):
        load(path)
    assert (load(path, embedder=ENGLISH_MODEL).predict(NEW) == result.predict(NEW)).all()


def test_a_model_on_this_machine_is_trusted_at_its_revision_only(saved, tmp_path, monkeypatch):
    result, path = saved("best")
    with monkeypatch.context() as patch:
        patch.setattr(models, "REVISIONS", {})  # as if it were no default
        patch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: "abc/config.json")
        with pytest.raises(ValueError, match=f"at revision '{REVISIONS[ENGLISH_MODEL]}"):
            load(path)
        result.save(path)
        assert load(path).names == result.names
        (tmp_path / ENGLISH_MODEL).mkdir(parents=True)  # a folder of that name would be preferred
        patch.chdir(tmp_path)
        with pytest.raises(ValueError, match="only if you name it"):
            load(path)


@pytest.mark.parametrize(
    ("method", "kind", "change"),
    [
        ("best", "sentence embedder", setting(cache_dir="elsewhere")),
        ("best", "sentence embedder", setting(n_jobs=10_000)),
        ("best", "vectorizer", setting(embedder="folder")),
        ("kl", "pipeline", setting(memory="elsewhere")),
        ("kl", "kl clustering", setting(predict=1)),
        ("kl", "kl clustering", array("cluster_centers_", [[1.0]] * 3)),
        ("kl", "sparse", setting(shape={"tuple": [3, 10**12]})),
        ("kl", "sparse", array("indptr", [0, 1, 2, 10**6])),
        ("kl", "result", array("labels", [10**12] * 36)),
        ("kl", "result", array("tree", [[0.0, 4, 1, 2], [1, 3, 2, 3]])),
        ("kl", "result", setting(names={"object": 99})),
        ("kl", "result", setting(names={"eval": "1"})),
        ("kl", "space", setting(anchors={"array": "0"})),
        ("kl", "predictor", array("clusters", np.empty((10**12, 0)))),
    ],
)
def test_contents_that_would_write_or_overflow_are_refused(method, kind, change, saved):
    rewrite(path := saved(method)[1], kind, change)
    with pytest.raises(ValueError, match="is damaged"):
        load(path)


def test_a_parameter_that_the_file_lacks_gets_its_default(saved):
    result, path = saved("best")
    rewrite(path, "sentence embedder", lambda entry, _: entry["state"].pop("max_tokens"))
    assert (load(path).predict(NEW) == result.predict(NEW)).all()


def test_any_cut_or_changed_byte_is_refused_or_harmless(saved):
    result, path = saved("kl")
    content, refused = path.read_bytes(), 0
    for place in range(0, len(content), 97):
        changed = content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :]
        for broken in (changed, content[:place]):
            path.write_bytes(broken)
            try:
                assert load(path).summary().equals(result.summary())
            except ValueError as error:
                refused += "damaged" in str(error)
    assert refused >= 2 * (len(content) // 97) - 2


def test_a_newer_file_is_refused(saved, monkeypatch):
    _, path = saved("kl")
    rewrite(path, "space", lambda entry, _: entry.update(kind="os.system"))
    with pytest.raises(ValueError, match=r"holds a 'os\.system', which needs a newer release"):
        load(path)
    with monkeypatch.context() as patch:
        patch.setattr(file, "FORMAT", 2)
        saved("kl")
    with pytest.raises(ValueError, match=r"has format 2.* reads up to 1"):
        load(path)


def test_a_pickle_is_opened_only_under_its_own_name(saved):
    result, path = saved("kl")
    for write in (lambda: joblib.dump(result, path), lambda: save_file({"a": np.ones(1)}, path)):
        write()
        with pytest.raises(ValueError, match=r"only if its name ends in \.joblib"):
            load(path)
    joblib.dump(result, path := path.with_suffix(".joblib"))
    assert load(path).names == result.names
    for content, message in ((pickle.dumps([1]), "holds a list"), (b"\x80\x04junk", "damaged")):
        path.write_bytes(content)
        with pytest.raises(ValueError, match=message):
            load(path)
    with pytest.raises(ValueError, match="Choose another name"):
        result.save(path)
    with pytest.raises(FileNotFoundError):
        load(path.with_name("absent"))
