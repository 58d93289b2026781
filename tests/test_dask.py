"""The same calls on a real cluster of two worker processes."""

import os
import signal

import joblib
import numpy as np
import pytest
from distributed import Client, LocalCluster

from infoclust import QueryScorer, SentenceEmbedder, cluster_documents, load_dataset, read_table
from infoclust.cli import long_runs, main
from infoclust.generative import jobs


@pytest.fixture(scope="module")
def client():
    sizes = {"n_workers": 2, "threads_per_worker": 1, "memory_limit": 0}
    with (
        LocalCluster(host="127.0.0.1", dashboard_address="127.0.0.1:0", **sizes) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def texts():
    return load_dataset("reuters8", n_samples=600).data


def test_scores_are_the_same_even_if_a_worker_is_killed(client, texts, tiny_model, monkeypatch):
    def watch():
        from unittest.mock import Mock

        from infoclust.generative import language_model

        language_model._load = Mock(wraps=language_model._load)

    def loads():
        from infoclust.generative.language_model import _load

        return _load.call_count

    client.run(watch)
    scorer = QueryScorer(tiny_model("t5"), n_queries=12, precision="float32", random_state=0)
    expected = scorer.fit_transform(texts[:150])
    with joblib.parallel_config(backend="dask", n_jobs=-1):
        assert np.allclose(scorer.fit_transform(texts[:150]), expected, atol=1e-4)
        assert list(client.run(loads).values()) == [1, 1]

        victims, batches = list(client.run(os.getpid).values())[:1], jobs._batches

        def fatal_batches(*arguments):
            for number, batch in enumerate(batches(*arguments)):
                if number == 8 and victims:
                    os.kill(victims.pop(), getattr(signal, "SIGKILL", signal.SIGTERM))
                yield batch

        monkeypatch.setattr(jobs, "_batches", fatal_batches)
        assert np.allclose(scorer.transform(texts[:150]), expected, atol=1e-4) and not victims


def test_embedding_is_shared_by_the_workers(client, texts):
    def has_model():
        from infoclust._nn.sentence_models import _load

        return _load.cache_info().currsize

    starts = [f"{n} {text[:40]}" for n, text in enumerate(texts)]
    with joblib.parallel_config(backend="dask", n_jobs=-1):
        shared = SentenceEmbedder().transform(starts)
    assert any(client.run(has_model).values())
    assert np.allclose(shared[:50], SentenceEmbedder().transform(starts[:50]), atol=0.01)


def test_the_command_sends_its_restarts_to_the_scheduler(client, texts, tmp_path):
    def done(dask_scheduler):
        return dask_scheduler.n_tasks

    (source := tmp_path / "in.txt").write_text("\n".join(texts))
    before, out = client.run_on_scheduler(done), tmp_path / "out.csv"
    words = [source, "-k", 8, "--method", "kl", "-o", out, "--scheduler", client.scheduler.address]
    assert main(["cluster", *map(str, words)]) == 0 and client.run_on_scheduler(done) > before
    assert (
        read_table(out)["cluster"].astype(int) == cluster_documents(texts, 8, "kl").labels
    ).all()


def test_a_scheduler_without_workers_is_one_line(tmp_path, monkeypatch, capsys, documents):
    monkeypatch.setattr(long_runs, "_WAIT_SECONDS", 1)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.txt").write_text("\n".join(documents))
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as empty:
        assert main(["cluster", "in.txt", "-k", "2", "--scheduler", empty.scheduler_address]) == 1
    assert "0/1 workers" in capsys.readouterr().err
