"""`infoclust cluster`, stopped by a real signal while it scores, and then run again."""

import signal
import subprocess
import sys

import pytest

from infoclust import QueryScorer, cluster_documents, load_dataset, read_table
from infoclust._nn.t5 import T5Backend
from infoclust.cli import main

# The third batch is scored, and the signal comes before it can be stored.
SCRIPT = """
import signal, sys, torch
from infoclust import QueryScorer
from infoclust.cli import main
from infoclust._nn.t5 import T5Backend

torch.set_num_threads(1)  # each thread has a batch in hand
QueryScorer.__init__.__defaults__ = (sys.argv[1],)
QueryScorer.__init__.__kwdefaults__["n_queries"] = 12
signal.signal(signal.SIGINT, signal.default_int_handler)
batches, log_probs = [], T5Backend.log_probs

def fatal(self, inputs, queries):
    scores = log_probs(self, inputs, queries)
    batches.append(print(len(inputs), flush=True))
    if len(batches) == 3:
        signal.raise_signal(int(sys.argv[2]))
    return scores

T5Backend.log_probs = fatal
sys.exit(main(sys.argv[3:]))
"""


@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_only_the_batch_in_hand_is_lost(name, status, tiny_model, tmp_path, monkeypatch):
    stop = getattr(signal, name, None) or pytest.skip(f"this system has no {name}")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(QueryScorer.__init__, "__defaults__", (tiny_model("t5"),))
    monkeypatch.setitem(QueryScorer.__init__.__kwdefaults__, "n_queries", 12)
    scored, log_probs = [], T5Backend.log_probs
    monkeypatch.setattr(T5Backend, "log_probs", lambda *a: scored.extend(a[1]) or log_probs(*a))
    texts = load_dataset("reuters8", n_samples=40).data
    (tmp_path / "in.txt").write_text("\n".join(texts))
    expected, whole = cluster_documents(texts, 3, "generative").labels, len(scored)

    words = ["cluster", "in.txt", "-k", "3", "--method", "generative", "-o", "out.csv"]
    command = [sys.executable, "-c", SCRIPT, tiny_model("t5"), str(int(stop)), *words]
    stopped = subprocess.run(command, capture_output=True, text=True)
    assert stopped.returncode == status and "Traceback" not in stopped.stderr
    first, second, _ = map(int, stopped.stdout.splitlines()[-3:])
    assert {path.name for path in tmp_path.iterdir()} == {"in.txt", "out.csv.unfinished"}

    assert main([*words, "--method", "kl"]) == 0  # another method leaves the scores alone
    scored.clear()
    assert main(words) == 0 and len(scored) == whole - first - second
    assert (read_table("out.csv")["cluster"].astype(int) == expected).all()
    assert {path.name for path in tmp_path.iterdir()} == {"in.txt", "out.csv"}
