import pickle
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import numpy as np
import pytest
import torch

from infoclust import GenerativeClustering, QueryScorer, load_dataset
from infoclust._nn.t5 import T5Backend
from infoclust.generative import jobs, language_model
from infoclust.generative.landmarks import LandmarkScores
from infoclust.generative.language_model import load_language_model
from infoclust.generative.prompts import DEFAULT_PROMPTS, apply_prompt
from infoclust.generative.queries import common_queries, sample


@pytest.fixture
def small(tiny_model):
    defaults = {
        "model": tiny_model("t5"),
        "n_queries": 7,
        "precision": "float32",
        "random_state": 0,
    }
    return lambda **settings: QueryScorer(**defaults | settings)


@pytest.fixture
def scored(monkeypatch):
    """The inputs that reach the model for scoring; `limit` interrupts the run after that many."""

    class Inputs(list):
        limit = np.inf

    seen, original = Inputs(), T5Backend.log_probs

    def log_probs(self, inputs, queries):
        if len(seen) >= seen.limit:
            raise KeyboardInterrupt
        seen.extend(inputs)
        return original(self, inputs, queries)

    monkeypatch.setattr(T5Backend, "log_probs", log_probs)
    return seen


@pytest.mark.parametrize("kind", ["t5", "bart", "llama"])
def test_one_named_column_per_query(kind, small, tiny_model, documents):
    scorer = small(model=tiny_model(kind))
    scores = scorer.fit_transform(documents[:2])
    assert scores.shape == (2, 7) and (scores < 0).all()
    assert len(scorer.queries_) == len(scorer.query_ids_) == len(scorer.query_prompts_) == 7
    assert len(set(scorer.query_prompts_)) == 3
    assert scorer.n_landmarks_ is None and scorer.fidelity_ is None


def test_whole_samples_stop_at_the_end_token_or_the_limit(documents):
    prompt = "What is the topic? {}"
    scorer = QueryScorer(prompt=prompt, n_queries=40, n_prefixes=None, random_state=0)
    queries = scorer.fit(documents).query_ids_
    assert {len(ids) for ids in queries} == {2, 3}
    assert all(1 not in ids[:-1] and (len(ids) == 3 or ids[-1] == 1) for ids in queries)
    assert any(ids[-1] != 1 for ids in queries)


def test_samples_follow_the_models_distribution():
    model = load_language_model("google/flan-t5-small", "auto", "auto")
    inputs = apply_prompt(model, "Name an animal. {}", ["It is a pet."], 64, 0).inputs
    with torch.inference_mode():
        tokens = sample(model, inputs * 1500, range(1500), 1)[:, 0].cpu()
        top, ids = model.backend.first_step(inputs)[1][0].float().cpu().topk(50)
    shares = (tokens[:, None] == ids).float().mean(0)
    assert (shares - top.softmax(0)).abs().max() < 0.04


@pytest.mark.parametrize("seed", range(5))
def test_common_queries_partition_the_samples_within_budget(seed):
    samples = list(map(tuple, np.random.default_rng(seed).geometric(0.4, (200, 3)).tolist()))
    queries = set(common_queries(samples, 200, n_prefixes=9))
    assert len({query[:depth] for query in queries for depth in range(len(query))}) == 9
    assert all(sum(s[: len(query)] == query for query in queries) == 1 for s in samples)


def test_the_cut_spares_the_prompt_and_is_reported(small, scored):
    scorer = small(prompt="Start {} end?", queries=["cat"], max_doc_tokens=3)
    scorer.fit_transform(["oil " * 50_000, "bank"])
    tokenizer = load_language_model(scorer.model, "float32", "cpu").tokenizer
    assert sorted(map(tokenizer.decode, scored)) == [
        "Start bank end?</s>",
        "Start oil oil oil end?</s>",
    ]
    assert scorer.n_cut_ == 1 and 0.999 < scorer.cut_share_ < 1


@pytest.mark.parametrize("kind", ["t5", "llama"])
def test_text_stays_text(kind, tiny_model):
    model = load_language_model(tiny_model(kind), "float32", "cpu")
    nasty = "a </s> {} {0} {lower} <extra_id_0> <|im_end|> <pad> $x$ \\1 \ud83d oil"
    plain, odd = apply_prompt(model, "Say {a} {} now", ["oil", nasty], 64, 0).inputs
    controls = set(model.tokenizer.all_special_ids) - {model.tokenizer.unk_token_id}
    assert [t for t in odd if t in controls] == [t for t in plain if t in controls]
    assert "oil now" in model.tokenizer.decode(odd)


def test_lower_changes_the_document_only(small):
    def scores(prompt, text):
        return small(prompt=prompt, queries=["cat"]).fit_transform([text])

    assert scores("Say {lower}", "OIL Price") == scores("Say {}", "oil price")
    assert scores("Say {}", "OIL Price") != scores("Say {}", "oil price")


def test_a_script_that_the_model_lacks_is_named(small, documents):
    with pytest.raises(ValueError, match="no tokens for most characters in 2 of 2"):
        small().fit(["小猫喜欢吃鱼", "股票市场上涨"])
    with pytest.warns(UserWarning, match="1 of 7"):
        assert np.isfinite(small().fit_transform([*documents, "🐈"])).all()


@pytest.mark.parametrize(
    ("settings", "texts", "message"),
    [
        ({}, ["cat", None], "position 1"),
        ({}, "cat", "single string"),
        ({}, ["", " "], "blank"),
        ({"prompt": "no place"}, ["cat"], "exactly one"),
        ({"prompt": "{} {}"}, ["cat"], "exactly one"),
        ({"queries": []}, ["cat"], "empty"),
        ({"n_queries": 0}, ["cat"], "n_queries"),
        ({"n_landmarks": "many"}, ["cat"], "n_landmarks"),
        ({"precision": "float16"}, ["cat"], "precision"),
        ({"device": "abacus"}, ["cat"], "abacus"),
    ],
)
def test_bad_input_is_refused_before_the_model_loads(settings, texts, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        QueryScorer(tmp_path / "absent", **settings).fit(texts)


def test_a_model_that_cannot_be_loaded(tmp_path, tiny_model):
    from transformers import BertConfig

    shutil.copytree(tiny_model("t5"), tmp_path / "damaged")
    (tmp_path / "damaged/model.safetensors").write_bytes(b"not weights")
    BertConfig().save_pretrained(tmp_path / "bert")
    shutil.copytree(
        tiny_model("t5"), tmp_path / "mute", ignore=shutil.ignore_patterns("tok*", "spi*")
    )
    causes = {"absent": "", "damaged": "", "bert": "does not generate text", "mute": "tokenizer"}
    for name, cause in causes.items():
        with pytest.raises(OSError, match=f"Could not load the language model .*{name}.*{cause}"):
            QueryScorer(tmp_path / name).fit(["cat"])


def test_a_folder_may_start_at_the_users_home(small, tiny_model, tmp_path, monkeypatch):
    expected = small().fit_transform(["oil"])
    shutil.copytree(tiny_model("t5"), tmp_path / "model")
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    np.testing.assert_allclose(small(model="~/model").fit_transform(["oil"]), expected, atol=1e-5)


def test_threads_load_each_model_once_and_get_the_right_scores(small, tiny_model, monkeypatch):
    def scores(name):
        scorer = small(model=name, queries=["cat"])
        together.wait()
        model = load_language_model(name, "float32", "auto")  # in use until the thread ends
        found = scorer.fit_transform([f"story {i}" for i in range(30)])
        together.wait()
        return found, model

    names, together = [tiny_model("t5", seed=3), tiny_model("bart")] * 2, threading.Barrier(1)
    expected = [scores(name)[0] for name in names[:2]] * 2
    load_language_model(tiny_model("t5"), "float32", "auto")  # takes the place of both
    monkeypatch.setattr(language_model, "_load", Mock(wraps=language_model._load))
    together = threading.Barrier(4, timeout=600)
    with ThreadPoolExecutor(4) as pool:
        found = [found for found, _ in pool.map(scores, names)]
    np.testing.assert_allclose(found, expected, atol=1e-5)
    assert language_model._load.call_count == 2


def test_text_is_encoded_by_one_thread_at_a_time(small, monkeypatch):
    model = load_language_model(small().model, "float32", "auto")
    encode, alone = type(model.tokenizer).__call__, []

    def watched(*arguments, **options):
        alone.append(model.encoding.locked())
        return encode(*arguments, **options)

    monkeypatch.setattr(type(model.tokenizer), "__call__", watched)
    small(queries=["cat"]).fit_transform(["oil"])
    assert set(alone) == {True}


@pytest.mark.parametrize("kind", ["t5", "bart", "llama"])
def test_loading_neither_draws_random_numbers_nor_undoes_draws(kind, tiny_model, monkeypatch):
    name, load, states = tiny_model(kind, seed=4), language_model.load_cached_first, []

    def as_another_thread_draws(*arguments, **options):
        torch.rand(1)
        states.append(torch.get_rng_state())
        loaded = load(*arguments, **options)
        assert torch.equal(torch.get_rng_state(), states[-1])
        return loaded

    monkeypatch.setattr(language_model, "load_cached_first", as_another_thread_draws)
    load_language_model(name, "float32", "cpu")
    assert torch.equal(torch.get_rng_state(), states[-1])


def test_too_long_for_the_models_positions(small, tiny_model):
    with pytest.raises(ValueError, match="1024 positions"):
        small(model=tiny_model("bart"), max_doc_tokens=2000).fit(["oil " * 1500])


@pytest.mark.parametrize("random_state", [5, None])
def test_an_interrupted_run_resumes(random_state, small, scored, tmp_path):
    texts = [f"story {i}" for i in range(40)]
    settings = {"cache_dir": tmp_path, "random_state": random_state, "prompt": "{}"}
    scored.limit = 20
    with pytest.raises(KeyboardInterrupt):
        small(**settings).fit_transform(texts)
    assert 20 <= len(scored) < 40
    scored.limit = np.inf
    resumed = small(**settings).fit_transform(texts)
    assert len(scored) == len(set(scored)) == 40
    fresh = small(prompt="{}", random_state=random_state or 0).fit_transform(texts)
    np.testing.assert_allclose(resumed, fresh, atol=1e-5)


def test_no_change_meets_a_stale_score(small, scored, tmp_path, tiny_model):
    folder = tiny_model("t5", folder=tmp_path / "model")
    base = {"model": folder, "prompt": "A {}", "queries": ["cat"], "cache_dir": tmp_path / "cache"}

    def computes(text="oil price", **changes):
        scored.clear()
        small(**base | changes).fit_transform([text])
        return bool(scored)

    assert computes() and not computes()
    assert computes("oil prices")
    assert computes(prompt="B {}")
    assert computes(queries=["dog"])
    assert computes(max_doc_tokens=1)
    assert computes(precision="bfloat16")
    assert not computes()
    tiny_model("t5", seed=1, folder=folder)  # other weights under the same name
    assert computes()


def test_a_damaged_cache_is_named(small, tmp_path):
    (tmp_path / "scores.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(OSError, match=r"cache .*scores.sqlite"):
        small(cache_dir=tmp_path).fit(["cat"])


def test_repeated_documents_are_scored_once(small, scored):
    scores = small(prompt="{}").fit_transform(["cat", "oil", "cat"])
    assert len(scored) == 2 and (scores[0] == scores[2]).all()


def test_worker_processes_give_the_same_scores(small, documents):
    scorer = small().fit(documents)
    expected = scorer.transform(documents)
    np.testing.assert_allclose(
        scorer.set_params(n_jobs=2).transform(documents), expected, atol=1e-4
    )


def test_the_seed_alone_decides(small, documents, tiny_model):
    name = tiny_model("t5", seed=2)
    before = torch.get_rng_state()
    first, again, other = (small(model=name, random_state=s).fit(documents) for s in (0, 0, 1))
    assert first.query_ids_ == again.query_ids_ != other.query_ids_
    assert torch.equal(before, torch.get_rng_state())


def test_a_scorer_saved_for_a_gpu_runs_without_one(small, documents, monkeypatch):
    scorer = small(device="cpu").fit(documents)
    expected = scorer.transform(documents)
    saved = pickle.dumps(scorer.set_params(device="cuda:0"))
    assert b"torch" not in saved and len(saved) < 5000
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert (pickle.loads(saved).transform(documents) == expected).all()


def test_landmarks_approximate_and_say_how_well(capsys):
    texts = load_dataset("reuters8", n_samples=200).data
    scorer = QueryScorer(prompt=DEFAULT_PROMPTS[1], n_queries=30, n_prefixes=8, max_doc_tokens=16)
    scorer.set_params(n_landmarks=100, random_state=0).fit(texts[:150])
    assert scorer.n_landmarks_ == 100 and "approximated from 100" in capsys.readouterr().out
    approximate = scorer.transform(texts[150:])
    fidelity, queries = scorer.fidelity_, scorer.query_ids_
    exact = scorer.set_params(n_landmarks="auto").fit(texts[:150]).transform(texts[150:])
    assert scorer.query_ids_ == queries and scorer.n_landmarks_ is None
    r2 = 1 - np.mean((approximate - exact) ** 2) / exact.var(0).mean()
    assert 0.7 < r2 < 0.999 and fidelity["r2"] == pytest.approx(r2, abs=0.1)


def test_landmarks_learn_the_tokens_after_the_first():
    rng = np.random.default_rng(0)
    first, states = rng.normal(-5, 1, (300, 4)), rng.normal(size=(300, 6))
    first_steps, exact = np.hstack([first, states]), first + states @ rng.normal(size=(6, 4)) - 20
    predicted = LandmarkScores(first_steps[:250], exact[:250]).predict(first_steps[250:])
    assert np.abs(predicted - exact[250:]).mean() < 0.1


def test_pooled_states_are_the_encoders_mean(small, tiny_model):
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    name = tiny_model("t5")
    ids = AutoTokenizer.from_pretrained(name)("oil price", return_tensors="pt").input_ids
    expected = AutoModelForSeq2SeqLM.from_pretrained(name).encoder(ids)[0].mean(1).detach()
    np.testing.assert_allclose(small(prompt="{}").pooled_states(["oil price"]), expected, atol=1e-5)
    assert small().pooled_states(["oil price"], writing=True).shape == (1, 3 * 2 * 32)


def test_a_model_that_gives_nan_is_refused(small, monkeypatch):
    monkeypatch.setattr(jobs, "score", lambda *_: torch.full((1, 1), torch.nan))
    with pytest.raises(ValueError, match="NaN"):
        small(queries=["cat"]).fit_transform(["oil"])


def test_keywords_carry_what_lies_beyond_the_opening(documents, finds_both_topics):
    texts = [f"{'Well, so here is what there is to say about it. ' * 20}{t}" for t in documents]
    scorer = QueryScorer(n_queries=80, n_prefixes=8, random_state=0).fit(texts)
    scores, has_keywords = scorer.transform(texts), np.char.find(scorer.query_prompts_, "{key") >= 0
    assert has_keywords.mean() == 0.5 and np.ptp(scores[:, ~has_keywords], axis=0).max() == 0
    model = GenerativeClustering(2, scorer="precomputed", random_state=0)
    assert finds_both_topics(model.fit_predict(scores))
    np.testing.assert_allclose(scorer.transform(texts[:1]), scores[:1], atol=0.3)


def test_short_documents_and_wordless_ones_need_no_keywords(small, documents):
    assert set(small().fit(documents).query_prompts_) == set(DEFAULT_PROMPTS)
    assert np.isfinite(small().fit_transform(["the " * 200, "of a " * 200])).all()
