import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer
from sklearn.pipeline import make_pipeline

from infoclust import GeminiClustering, SentenceEmbedder, load_dataset
from infoclust._nn import ENGLISH_MODEL, MULTILINGUAL_MODEL
from infoclust._nn.minilm import MiniLM
from infoclust._nn.precision import Arithmetic


def test_the_vectors_are_those_of_sentence_transformers(documents):
    texts = [*documents, "", "cat " * 50_000, " " * 20_000 + documents[0]]
    embedder = SentenceEmbedder()
    expected = SentenceTransformer(embedder.model).encode(texts, normalize_embeddings=True)
    found = embedder.fit_transform(iter(texts))
    assert (found * expected).sum(1).min() > 0.995 and (found[0] == found[-1]).all()
    assert np.linalg.norm(found, axis=1) == pytest.approx(1)


@pytest.mark.parametrize("name", [ENGLISH_MODEL, MULTILINGUAL_MODEL])
def test_the_tuned_forward_pass_is_exact_in_float32(name):
    texts = [
        *load_dataset("reuters8", n_samples=25).data,
        "",
        "Ça va? 小猫 🐈",
        *["a b", "c d"] * 300,
    ]
    expected = SentenceTransformer(name, device="cpu").encode(texts, normalize_embeddings=True)
    found = MiniLM(name, Arithmetic("float32", torch.device("cpu"))).encode(texts)
    assert np.abs(torch.nn.functional.normalize(found).numpy() - expected).max() < 1e-5


def test_a_lone_surrogate_is_read_as_a_question_mark():
    broken, mended = SentenceEmbedder().transform(["cat \ud83d", "cat ?"])
    assert (broken == mended).all()


def test_a_saved_pipeline_holds_no_weights(documents, finds_both_topics):
    pipeline = make_pipeline(SentenceEmbedder(), GeminiClustering(2, random_state=0)).fit(documents)
    saved = pickle.dumps(pipeline)
    assert len(saved) < 100_000 and finds_both_topics(pickle.loads(saved).predict(documents))


def test_the_cut_is_reported(documents):
    assert SentenceEmbedder().cut_share([*documents, ""]) == 0
    assert SentenceEmbedder().cut_share(["cat " * 50_000]) == pytest.approx(1 - 254 / 50_000, 1e-4)


def test_a_causal_model_is_pooled_over_its_first_tokens(tiny_model):
    embedder = SentenceEmbedder(tiny_model("llama"), max_tokens=4)
    cut, whole, short = embedder.transform(["a b c d e f", "a b c d", "a"])
    assert cut @ whole > 0.9999 > cut @ short and embedder.transform(["a"])[0] @ short > 0.999


def test_a_long_text_is_the_mean_of_its_passages():
    parts = ["the cat is on it", " shares rose and then fell", " the match was won"]
    embedder = SentenceEmbedder(max_tokens=7, max_passages=2)  # five tokens, and two special ones
    (found,), vectors = embedder.transform(["".join(parts)]), SentenceEmbedder().transform(parts)
    assert found @ vectors[0] > 0.3 and found @ vectors[1] > 0.6 and found @ vectors[2] < 0.3
    assert embedder.cut_share(["".join(parts)]) == pytest.approx(18 / 60)


def test_emoji_can_be_spelt_out():
    cat, chart = SentenceEmbedder().transform(["🐈", "📈"])
    assert cat @ chart > 0.999
    cat, chart, word = SentenceEmbedder(spell_emoji=True).transform(["🐈", "📈", "cat"])
    assert cat @ word > 0.999 and cat @ chart < 0.3


@pytest.mark.parametrize("kind", ["default", "llama"])
def test_two_threads_get_their_own_vectors(kind, tiny_model):
    name = ENGLISH_MODEL if kind == "default" else tiny_model(kind)
    texts = [text[:400] for text in load_dataset("reuters8", n_samples=6).data]
    embedders = [SentenceEmbedder(name, max_tokens=size) for size in (4, None)]
    expected = [embedder.transform(texts) for embedder in embedders]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda embedder: embedder.transform(texts), embedders * 12))
    np.testing.assert_allclose(found, expected * 12, atol=1e-4)


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_one_saved_for_a_gpu_runs_on_a_cpu(documents):
    found = pickle.loads(pickle.dumps(SentenceEmbedder(device="cuda"))).transform(documents)
    assert (found == SentenceEmbedder().transform(documents)).all()


def test_a_stopped_run_goes_on_from_its_cache(tmp_path, monkeypatch):
    texts, read, encode = [f"note {n}" for n in range(1100)], [], MiniLM.encode

    def watched(self, some):
        if len(read) == 1024 and not (tmp_path / "stopped").exists():
            (tmp_path / "stopped").touch()
            raise KeyboardInterrupt
        read.extend(some)
        return encode(self, some)

    expected = SentenceEmbedder().transform(texts)
    monkeypatch.setattr(MiniLM, "encode", watched)
    with pytest.raises(KeyboardInterrupt):
        SentenceEmbedder(cache_dir=tmp_path).transform(texts)
    assert (SentenceEmbedder(cache_dir=tmp_path).transform(texts) == expected).all()
    assert sorted(read) == sorted(texts)
    assert b"note 17" not in (tmp_path / "embeddings.sqlite").read_bytes()


def test_two_models_do_not_share_their_cache(tmp_path, tiny_model):
    one, other = (SentenceEmbedder(tiny_model("llama", s), cache_dir=tmp_path) for s in (0, 1))
    assert one.transform(["a cat"])[0] @ other.transform(["a cat"])[0] < 0.9


def test_special_tokens_stay_text():
    written, spaced = SentenceEmbedder().transform(["a [SEP] b", "a [ sep ] b"])
    assert written @ spaced > 0.9999


def test_bad_texts_are_refused_before_the_model_loads():
    with pytest.raises(ValueError, match="position 1 is None"):
        SentenceEmbedder("no/such-model").fit_transform(["a", None])
