import pickle

import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer
from sklearn.pipeline import make_pipeline

from infoclust import GeminiClustering, SentenceEmbedder, load_dataset
from infoclust._nn.minilm import NAME, MiniLM


def test_the_vectors_are_those_of_sentence_transformers(documents):
    texts = [*documents, "", "cat " * 50_000, " " * 20_000 + documents[0]]
    embedder = SentenceEmbedder()
    expected = SentenceTransformer(embedder.model).encode(texts, normalize_embeddings=True)
    found = embedder.fit_transform(iter(texts))
    assert (found * expected).sum(1).min() > 0.999 and (found[0] == found[-1]).all()
    assert np.linalg.norm(found, axis=1) == pytest.approx(1)


def test_the_tuned_forward_pass_is_exact_in_float32():
    texts = [
        *load_dataset("reuters8", n_samples=25).data,
        "",
        "Ça va? 小猫 🐈",
        *["a b", "c d"] * 300,
    ]
    expected = SentenceTransformer(NAME, device="cpu").encode(texts)
    found = MiniLM(torch.float32, torch.device("cpu")).encode(texts)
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


def test_one_saved_without_max_tokens_still_embeds(documents):
    embedder = SentenceEmbedder()
    del embedder.max_tokens
    found = pickle.loads(pickle.dumps(embedder)).transform(documents)
    assert (found == SentenceEmbedder().transform(documents)).all()


def test_special_tokens_stay_text():
    written, spaced = SentenceEmbedder().transform(["a [SEP] b", "a [ sep ] b"])
    assert written @ spaced > 0.9999


def test_bad_texts_are_refused_before_the_model_loads():
    with pytest.raises(ValueError, match="position 1 is None"):
        SentenceEmbedder("no/such-model").fit_transform(["a", None])
