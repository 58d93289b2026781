"""A fit neither changes the settings of its process, nor depends on them or on other threads."""

import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from joblib import Parallel, delayed
from scipy import sparse
from threadpoolctl import ThreadpoolController
from torch import nn

from infoclust import DouglasTree, GeminiClustering, KauriTree, SparseGeminiClustering
from infoclust._utils.threads import ignoring, keeping_settings, one_blas_thread
from infoclust.consensus import docnade, lda2vec, rcnn

rng = np.random.default_rng(0)
X = rng.normal(size=(60, 3))  # without clusters, so that every random draw shows in the result
SEQUENCES = list(rng.integers(20, size=(8, 6)))  # eight texts of six words
COUNTS = sparse.csr_array([np.bincount(words, minlength=20) for words in SEQUENCES])
VECTORS = rng.normal(0, 0.1, (20, rcnn.WORD_SIZE))
BLAS = ThreadpoolController().select(user_api="blas")


def own_module(n_features, n_clusters):
    return nn.Sequential(nn.Linear(n_features, 8), nn.Dropout(0.5), nn.Linear(8, n_clusters))


def gemini(kind, seed, **settings):
    return kind(3, n_init=2, max_iter=20, random_state=seed, **settings).fit(X).predict_proba(X)


def kauri(seed):
    return KauriTree(3, kernel="rbf", max_features=1, random_state=seed).fit(X).predict(X)


def recurrent(seed):
    corpus = SimpleNamespace(seed=seed, sequences=SEQUENCES, word_vectors=lambda size: VECTORS)
    return np.hstack(rcnn.RecurrentNetwork().fit(corpus, np.arange(8) % 2, 2).read(corpus))


FITS = {
    "linear": partial(gemini, GeminiClustering),
    "mlp": partial(gemini, GeminiClustering, model="mlp", kernel="rbf", batch_size=30),
    "kernel": partial(gemini, GeminiClustering, model="kernel", kernel="rbf"),
    "categorical": partial(gemini, GeminiClustering, model="categorical", divergence="wasserstein"),
    "own module": partial(gemini, GeminiClustering, model=own_module),
    "sparse": partial(gemini, SparseGeminiClustering, model="mlp", growth=2),
    "douglas": partial(gemini, DouglasTree),
    "kauri": kauri,
    "rcnn": recurrent,
    "docnade": partial(docnade.docnade, COUNTS),
    "lda2vec": partial(lda2vec.lda2vec, SEQUENCES, VECTORS[:, : lda2vec.SIZE], 2),
}


@pytest.fixture(autouse=True)
def quick_and_on_two_threads(monkeypatch):
    monkeypatch.setattr(rcnn, "MAX_CHECKS", 2)
    before = blas_threads()
    with ThreadPoolExecutor(1) as pool:  # a living thread that sets a limit bars the others from it
        pool.submit(BLAS.limit, limits=2).result()
    yield
    with ThreadPoolExecutor(1) as pool:
        pool.submit(BLAS.limit, limits=max(before, default=1)).result()


def blas_threads():
    return [library["num_threads"] for library in BLAS.info()]


def settings():
    return list(warnings.filters), blas_threads(), torch.get_rng_state().tolist()


@pytest.mark.parametrize("name", FITS)
def test_fits_in_threads_are_the_fits_one_after_another(name):
    alone = [FITS[name](seed) for seed in range(3)]
    assert not np.array_equal(alone[0], alone[1])
    before = settings()
    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(FITS[name], range(3)))
    np.testing.assert_allclose(together, alone, atol=1e-9)
    assert settings() == before


@pytest.mark.parametrize("name", FITS)
def test_fits_work_when_torch_defaults_to_double_precision(name):
    single = FITS[name](0)
    torch.set_default_dtype(torch.float64)
    try:
        double = FITS[name](0)
    finally:
        torch.set_default_dtype(torch.float32)
    if name == "own module":  # it is then built in double precision, from other random weights
        assert double.shape[0] == len(X) and np.allclose(double.sum(1), 1)
    else:
        np.testing.assert_allclose(double, single, atol=1e-5)


def overlap(context, meanwhile):
    """Enter before another thread does, and leave before it; then that thread calls `meanwhile`."""
    entered, left = threading.Event(), threading.Event()

    def second():
        with context():
            entered.set()
            left.wait()
            return meanwhile()

    with ThreadPoolExecutor(1) as pool:
        with context():
            result = pool.submit(second)
            entered.wait()
        left.set()
        return result.result()


def is_heard(category=UserWarning):
    try:
        warnings.warn("Listen.", category, stacklevel=1)
    except category:
        return True
    return False


@pytest.mark.filterwarnings("error")
def test_ignoring_outlasts_a_thread_that_leaves_first():
    before = settings()
    assert not overlap(partial(ignoring, UserWarning), is_heard)
    assert is_heard() and settings() == before


@pytest.mark.filterwarnings("error")
def test_other_categories_and_other_threads_are_heard():
    with ignoring(UserWarning), ThreadPoolExecutor(1) as pool:
        assert not is_heard() and is_heard(FutureWarning) and pool.submit(is_heard).result()
        with ignoring(FutureWarning):
            assert not is_heard() and not is_heard(FutureWarning)


def test_every_thread_keeps_its_blas_limit_to_the_end():
    def limits(seed):
        with one_blas_thread():
            kauri(seed)
            return max(blas_threads(), default=1)

    before = settings()
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(limits, range(9))) == [1] * 9
    assert settings() == before


def test_the_last_thread_undoes_what_a_library_leaves_behind():
    def meddle():
        warnings.simplefilter("error", BytesWarning)
        BLAS.limit(limits=1)

    before = settings()
    overlap(keeping_settings, meddle)
    assert settings() == before


def test_threads_started_inside_ignoring_can_fit():
    with ignoring(UserWarning):
        found = Parallel(2, prefer="threads", timeout=60)(map(delayed(FITS["linear"]), [0, 0]))
    np.testing.assert_allclose(*found)
