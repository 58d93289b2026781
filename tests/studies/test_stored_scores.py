import re
import shutil

import numpy as np
import pytest
import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from infoclust import QueryScorer, load_dataset, load_scores
from infoclust.studies import stored_scores
from infoclust.studies.stored_scores import FOLDER, SAMPLES, SETTINGS, exact_scores


@pytest.fixture(scope="module")
def stories():
    return load_dataset("reuters8", **SAMPLES["reuters8"]).data


def test_they_fit_in_ten_megabytes():
    assert sorted(file.stem for file in FOLDER.iterdir()) == sorted(SAMPLES)
    assert sum(file.stat().st_size for file in FOLDER.iterdir()) <= 10_000_000


@pytest.mark.parametrize("name", SAMPLES)
def test_random_entries_equal_plain_transformers(name, request):
    if name != "reuters8":
        request.getfixturevalue("mirror")
    stored = load_scores(name)
    data, settings = load_dataset(**stored.origin["load_dataset"]), stored.settings
    assert np.array_equal(stored.target, data.target) and stored.target_names == data.target_names
    assert re.fullmatch("[0-9a-f]{40}", stored.origin["revision"])
    assert exact_scores(QueryScorer(settings["model"], **SETTINGS), data.data)[1]
    assert settings["n_landmarks"] is None

    tokenizer = AutoTokenizer.from_pretrained(settings["model"])
    model = AutoModelForSeq2SeqLM.from_pretrained(settings["model"], dtype=torch.float32)
    opening = tokenizer(settings["prompt"].format("").strip())["input_ids"][:-1]
    rng, errors = np.random.default_rng(0), []
    for x, j in rng.integers(stored.log_probs.shape, size=(15, 2)):
        text = tokenizer(data.data[x], add_special_tokens=False)["input_ids"]
        prompt = [*opening, *text[: settings["max_doc_tokens"]], tokenizer.eos_token_id]
        query = stored.query_ids[j]
        with torch.no_grad():
            loss = model(torch.tensor([prompt]), labels=torch.tensor([query])).loss
        errors.append(abs(-loss.item() * len(query) - stored.log_probs[x, j]))
    # Each arithmetic has its own error. A query's scores for two documents differ by about 2.
    typical, largest = {"bfloat16": (0.1, 0.35), "int8": (0.2, 0.7)}[stored.origin["arithmetic"]]
    assert np.mean(errors) < typical and max(errors) < largest


@pytest.mark.parametrize(
    "change",
    [
        {"model": "google/flan-t5-base"},
        {"prompt": "{}"},
        {"n_queries": 299},
        {"max_doc_tokens": 32},
        {"max_query_tokens": 5},
        {"max_sampling_tokens": 64},
        {"n_prefixes": 100},
        {"n_landmarks": 50},
        {"queries": ["oil"]},
        {"precision": "float32"},
        {"random_state": 1},
        "order",
        "text",
    ],
    ids=str,
)
def test_any_change_is_scored_afresh(stories, change, monkeypatch):
    monkeypatch.setattr(QueryScorer, "fit_transform", lambda self, texts: "fresh")
    scorer = QueryScorer(**SETTINGS, verbose=False, n_jobs=2)
    assert exact_scores(scorer, stories)[1]
    if isinstance(change, dict):
        scorer.set_params(**change)
    texts = {"order": stories[::-1], "text": [*stories[:-1], "new"]}.get(str(change), stories)
    assert exact_scores(scorer, texts) == ("fresh", False)


def test_a_rebuilt_file_holds_the_live_scores_and_no_text(tmp_path, monkeypatch):
    monkeypatch.setattr(stored_scores, "FOLDER", tmp_path)
    monkeypatch.setitem(SAMPLES, "reuters8", {"n_samples": 6})
    monkeypatch.setitem(SETTINGS, "n_queries", 5)
    stored_scores.rebuild("reuters8", None)
    texts, scorer = load_dataset("reuters8", n_samples=6).data, QueryScorer(**SETTINGS)
    stored = load_scores("reuters8")
    assert np.abs(stored.log_probs - scorer.fit_transform(texts)).max() <= 1 / 64
    assert stored.query_ids == scorer.query_ids_ and stored.settings["prompt"] == scorer.prompt
    content = (tmp_path / "reuters8.h5").read_bytes()
    assert not any(text[:30].encode() in content for text in texts)


def test_an_update_rebuilds_only_what_is_missing_or_has_another_model(tmp_path, monkeypatch):
    for name in ("reuters8", "r2"):  # both now hold scores of flan-t5-small
        shutil.copy(FOLDER / "reuters8.h5", tmp_path / f"{name}.h5")
    rebuilt = []
    monkeypatch.setattr(stored_scores, "FOLDER", tmp_path)
    monkeypatch.setattr(stored_scores, "rebuild", lambda name, cache_dir: rebuilt.append(name))
    stored_scores.update(tmp_path / "cache")
    assert rebuilt == ["r2", "r5", "agnews"]
