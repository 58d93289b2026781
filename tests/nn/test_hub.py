"""Models come from the cache when they can, and the default ones from their pinned revisions."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import huggingface_hub
import pytest

from infoclust._nn.hub import REVISIONS, load_cached_first, model_file

PINNED = "google/flan-t5-small"
SCRIPT = """
from infoclust import QueryScorer, SentenceEmbedder

for model in ("google/flan-t5-small", "google-t5/t5-small"):  # one is pinned, and one is not
    QueryScorer(model, queries=["cat"]).fit(["oil"])
SentenceEmbedder().transform(["oil"])
"""


def test_cached_models_load_without_a_single_request():
    exec(SCRIPT, {})  # fills the cache
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

        do_HEAD = do_GET

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "no_proxy": "127.0.0.1"}
        done = subprocess.run([sys.executable, "-c", SCRIPT], env=os.environ | address)
        server.shutdown()
    assert done.returncode == 0 and asked == []


@pytest.mark.parametrize("name", [PINNED, "someone/else"])
def test_what_the_cache_lacks_is_downloaded_at_its_pinned_revision(name):
    def load(name, *, local_files_only, **options):
        if local_files_only:
            raise OSError("not in the cache")
        return name, options

    options = {"revision": REVISIONS[PINNED] if name == PINNED else None, "size": 3}
    assert load_cached_first(load, name, size=3) == (name, options)


def test_a_file_that_cannot_be_had_is_named(monkeypatch):
    def offline(*_, **__):
        raise RuntimeError("no route")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", offline)
    with pytest.raises(OSError, match=r"absent.json .*flan-t5-small.* connection .*no route"):
        model_file(PINNED, "absent.json")
