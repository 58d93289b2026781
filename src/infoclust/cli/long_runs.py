"""What a long run on documents needs: an estimate, a place to resume from, and workers."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import joblib

from infoclust._utils import row_cache
from infoclust.documents import EMBEDDING_METHODS

# Seconds on two fast cores: to start, for each document, and for each character read.
_COSTS = {
    "best": (4, 1e-3, 9e-6),
    "fast": (2, 1e-4, 1.5e-7),
    "consensus": (10, 1.5e-3, 2e-6),
    "kl": (2, 6e-5, 1.2e-7),
    "generative": (15, 4e-2, 0),
    "question": (12, 1.2e-2, 2e-4),
    "gemini": (3, 5e-4, 9e-6),
}
_CHARACTERS_READ = {"best": 3300, "gemini": 3300, "question": 1000}
_LONG_SECONDS, _WAIT_SECONDS = 20, 15


def announce_duration(texts: list[str], method: str) -> None:
    """Say how long `cluster_documents` should take, unless it will be quick."""
    if (seconds := expected_seconds(texts, method)) >= _LONG_SECONDS:
        print(f"Expect {_duration(seconds)} to {_duration(3 * seconds)} on a laptop.", flush=True)


def expected_seconds(texts: list[str], method: str) -> float:
    """Estimate the time of `cluster_documents` from measured rates."""
    start, per_document, per_character = _COSTS[method]
    limit = _CHARACTERS_READ.get(method, sys.maxsize)
    return start + sum(per_document + per_character * min(len(t), limit) for t in set(texts))


@contextmanager
def resumable(out: Path, method: str) -> Iterator[Path | None]:
    """Yield a folder for a model's results. It stays if the run stops, so the next one goes on."""
    if method not in (*EMBEDDING_METHODS, "generative"):
        yield None
        return
    yield (folder := out.with_name(f"{out.name}.unfinished"))
    with suppress(OSError):
        for name in (row_cache.FILE, row_cache.EMBEDDINGS_FILE):
            (folder / name).unlink(missing_ok=True)
        folder.rmdir()


@contextmanager
def workers(address: str | None) -> Iterator[None]:
    """Send joblib's work to the Dask scheduler at `address`, if there is one."""
    if address is None:
        yield
        return
    if not find_spec("distributed"):
        raise ValueError("--scheduler needs Dask: pip install distributed")
    from distributed import Client

    with Client(address, timeout=_WAIT_SECONDS) as client:
        client.wait_for_workers(1, timeout=_WAIT_SECONDS)
        with joblib.parallel_config(backend="dask", n_jobs=-1):
            yield


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{round(seconds, -1):.0f} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:.0f} hours"
