"""Files that released commits wrote must open in this one, and answer as they did."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
import transformers
from sklearn.base import clone

import infoclust
from infoclust import QueryScorer, SentenceEmbedder
from infoclust._nn.minilm import MiniLM
from infoclust.cli import main

# The joblib files hold scikit-learn's estimators too, which warn when another version opens them.
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")

FOLDER = Path(__file__).parent / "frozen/3824e0a"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())
TEXTS, NEW, TABLE = EXPECTED["texts"], EXPECTED["new"], pd.DataFrame(EXPECTED["table"])
MODELS = sorted(file.stem for file in FOLDER.glob("*.joblib"))
RESULTS = [name for name in MODELS if name.startswith("documents_")]
ON_NUMBERS = [name for name in MODELS if "score" in EXPECTED[name]]
ON_TEXTS = sorted(set(MODELS) - {*RESULTS, *ON_NUMBERS, "counter", "suggestion"})


def load(name):
    return joblib.load(FOLDER / f"{name}.joblib")


def test_no_frozen_model_is_missing():
    assert (len(RESULTS), len(ON_TEXTS), len(ON_NUMBERS)) == (7, 4, 9)


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_describes_and_predicts_as_it_did(name, tmp_path):
    joblib.dump(load(name), tmp_path / "again.joblib")
    for result in (load(name), joblib.load(tmp_path / "again.joblib")):
        for part in ("labels", "sizes", "names", "confidence"):
            assert np.asarray(getattr(result, part)).tolist() == EXPECTED[name][part]
        assert result.predict(NEW).tolist() == EXPECTED[name]["predict"]
        assert result.summary()["name"].tolist() == EXPECTED[name]["names"]
        assert result.predict(["", None]).tolist() == [-1, -1]
        assert result.cut(2).sizes.sum() == len(TEXTS) and all(result.cut(2).names)


@pytest.mark.parametrize("name", ON_TEXTS)
def test_a_model_of_texts_predicts_as_it_did(name):
    assert load(name).predict(NEW).tolist() == EXPECTED[name]["predict"]


@pytest.mark.parametrize("name", ON_NUMBERS)
def test_a_model_of_numbers_predicts_and_scores_as_it_did(name):
    model, expected = load(name), EXPECTED[name]
    assert model.predict(TABLE).tolist() == expected["predict"]
    assert model.score(TABLE) == pytest.approx(expected["score"], rel=1e-5)
    if "predict_proba" in expected:
        np.testing.assert_allclose(model.predict_proba(TABLE), expected["predict_proba"], atol=1e-5)
    if "rules" in expected:
        assert model.rules() == expected["rules"]


def test_an_old_categorical_model_still_refuses_other_rows():
    with pytest.raises(ValueError, match="only the rows that it was fitted on"):
        load("gemini_categorical").predict(TABLE[::-1])


def test_a_categorical_model_with_the_newer_fingerprint_knows_its_rows():
    model = joblib.load(FOLDER.with_name("fe253e7") / "gemini_categorical.joblib")
    assert model.predict(TABLE).tolist() == model.labels_.tolist()


def test_a_counter_counts_as_it_did():
    assert load("counter").transform(NEW).toarray().tolist() == EXPECTED["counter"]["counts"]


@pytest.mark.parametrize("name", ["pipeline_kl", "consensus_views"])
def test_an_old_model_can_be_fitted_again(name):
    for model in (load(name), clone(load(name))):
        labels = model.fit_predict(TEXTS[:15]).reshape(3, 5)
        assert sorted(map(set, labels.tolist()), key=min) == [{0}, {1}, {2}]


def test_a_suggestion_keeps_its_evidence():
    suggestion = load("suggestion")
    assert suggestion.n_clusters == EXPECTED["suggestion"]["n_clusters"]
    assert repr(suggestion) == EXPECTED["suggestion"]["text"]
    assert load("documents_auto").suggestion.agreement.max() > 0


def test_joblib_alone_opens_every_file_in_a_new_process():
    script = "import joblib, sys; print(len([joblib.load(file) for file in sys.argv[1:]]))"
    command = [sys.executable, "-c", script, *FOLDER.glob("*.joblib")]
    assert int(subprocess.check_output(command)) == len(MODELS)


def test_stored_scores_are_found_again(tmp_path, monkeypatch):
    stored = EXPECTED["scores"]
    shutil.copy(FOLDER / "scores.sqlite", tmp_path)
    scorer = QueryScorer(n_queries=6, precision="float32", device="cpu", cache_dir=tmp_path)
    model = scorer._runner.model
    if transformers.__version__ != stored["transformers"]:  # its version is part of every key
        monkeypatch.setitem(vars(model), "fingerprint", stored["fingerprint"])
    monkeypatch.setitem(vars(model), "backend", type("Unusable", (), {"pad_to": 8}))
    assert scorer.fit_transform(NEW[:3]).tolist() == stored["log_probs"]


def test_a_run_is_still_written_in_format_1(tmp_path):
    stored = json.loads((FOLDER / "run.json").read_text())
    source = '# %% tags=["parameters"]\nseed = 0\n# %%\nimport infoclust; infoclust.record(a=1)\n'
    (tmp_path / "tiny.py").write_text(source)
    assert main(["run", str(tmp_path / "tiny.py"), "--out", str(tmp_path / "out")]) == 0
    fresh = json.loads((tmp_path / "out/tiny.json").read_text())
    assert fresh["format"] == stored["format"] == 1
    assert {k: type(v) for k, v in fresh.items()} == {k: type(v) for k, v in stored.items()}
    assert fresh["versions"].keys() >= stored["versions"].keys()


WITH_TREE = FOLDER.with_name("5298e3d")


@pytest.mark.parametrize("method", ["best", "fast", "kl", "gemini"])
def test_a_result_with_a_tree_predicts_and_cuts_as_it_did(method):
    expected = json.loads((WITH_TREE / "expected.json").read_text())[method]
    result = joblib.load(WITH_TREE / f"{method}.joblib")
    assert result.predict(expected["new"]).tolist() == expected["predict"]
    assert result.cut(2).predict(expected["new"]).tolist() == expected["cut"]
    assert (result.names, result.suggestion.levels) == (expected["names"], expected["levels"])
    assert result.boilerplate[0] == "Kind regards"


EARLIER = [
    *((FOLDER / f"{name}.joblib", TEXTS) for name in RESULTS if "generative" not in name),
    *((file, None) for file in sorted(WITH_TREE.glob("*.joblib"))),
]


@pytest.mark.filterwarnings("ignore:The views agree")
@pytest.mark.parametrize(("file", "texts"), EARLIER, ids=[file.stem for file, _ in EARLIER])
def test_a_pickled_result_can_be_saved_anew_and_do_all_with_its_texts(file, texts, tmp_path):
    texts = texts or [*(f"{text}\nKind regards" for text in TEXTS), "n/a", "Where is it?"]
    old = infoclust.load(file).merge([0, 1]).rename({0: "Both"})
    old.save(tmp_path / "saved")
    result = infoclust.load(tmp_path / "saved")
    assert result.predict(NEW).tolist() == old.predict(NEW).tolist() and result.texts is None
    with pytest.raises(ValueError, match="with_texts"):
        result.assign(NEW)
    result = result.with_texts(texts).split("Both")
    assigned = result.assign(texts[:15])
    assert assigned["name"].tolist() == result.label_names[:15] and assigned["confidence"].all()


SAVED = sorted(FOLDER.parent.glob("*/*.infoclust"))


def test_no_saved_result_is_missing():
    listed = [json.loads(file.read_text()) for file in FOLDER.parent.glob("*/saved.json")]
    assert len(SAVED) == sum(map(len, listed)) >= 9


@pytest.mark.parametrize("file", SAVED, ids=lambda file: f"{file.parent.name}-{file.stem}")
def test_a_saved_result_answers_as_it_did(file, tmp_path):
    expected = json.loads(file.with_name("saved.json").read_text())[file.stem]
    infoclust.load(file).save(tmp_path / "again")
    result = infoclust.load(tmp_path / "again")
    assert (result.summary().to_dict("list"), result.notes) == (
        expected["summary"],
        expected["notes"],
    )
    assert result.predict(expected["new"]).tolist() == expected["predict"]
    assigned = result.assign(expected["new"])
    assert assigned["name"].tolist() == expected["assign"]["name"]
    np.testing.assert_allclose(assigned["confidence"], expected["assign"]["confidence"], atol=0.05)
    assert result.cut(1).with_texts(expected["texts"]).points().any()


def test_stored_embeddings_are_found_again(tmp_path, monkeypatch):
    shutil.copy(WITH_TREE / "embeddings.sqlite", tmp_path)
    stored = json.loads((WITH_TREE / "expected.json").read_text())["embeddings"]
    monkeypatch.delattr(MiniLM, "encode")
    found = SentenceEmbedder(precision="float32", device="cpu", cache_dir=tmp_path).transform(
        NEW[:2]
    )
    np.testing.assert_allclose(found[:, :8], stored, atol=1e-6)
