"""`infoclust cluster`: from a file to the same table with each row's cluster."""

import os
import sys
import warnings
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import patch

import joblib

from infoclust._utils import row_cache
from infoclust.documents import EMBEDDING_METHODS
from infoclust.files import folders, writing
from infoclust.files.columns import add_clusters, find_texts
from infoclust.files.notices import FileNotice
from infoclust.files.reading import read_table

# Seconds on two cores with bfloat16: to start, for each document, and for each character read.
_COSTS = {
    "best": (4, 1e-3, 9e-6),
    "fast": (2, 1e-4, 1.5e-7),
    "consensus": (10, 1.5e-3, 2e-6),
    "kl": (2, 6e-5, 1.2e-7),
    "generative": (15, 4e-2, 0),
    "gemini": (3, 5e-4, 9e-6),
}
_EMBEDDED_CHARACTERS, _LONG_SECONDS, _WAIT_SECONDS = 3300, 20, 15
_READING_OPTIONS = ("sheet", "encoding", "header_row", "no_header", "delimiter", "quotes")


def main(arguments: Namespace) -> None:
    """Cluster a file, printing each notice and warning as one plain line."""
    # Python's own setting keeps the current folder off the import path of any worker process.
    with warnings.catch_warnings(), patch.dict(os.environ, PYTHONSAFEPATH="1"):
        warnings.simplefilter("always", FileNotice)
        warnings.showwarning = _show_warning
        _cluster_file(arguments)


def _cluster_file(arguments: Namespace) -> None:
    """Check everything that can be checked, then cluster, and write the table before the report."""
    source, report = arguments.file.expanduser(), arguments.report
    reading = {name: getattr(arguments, name) for name in _READING_OPTIONS}
    table = read_table(source, has_column=arguments.text_column, **reading)
    column = find_texts(table, arguments.text_column, all_rows=arguments.all_rows)
    texts, out = column.tolist(), arguments.out or _default_output(source)
    stop_words = _stop_words(arguments.stop_words)
    writing.check_fits(table, out)
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"Cannot write {report}: expected .html.")
    outputs = [path.expanduser() for path in (out, report) if path]
    for path in outputs:
        _check_writable(path, source)

    print(f"Read {len(texts):,} documents from the column {column.name!r:.60}.", flush=True)
    for path in filter(Path.exists, outputs):
        print(f"{path} exists, and will be replaced.", flush=True)
    if (seconds := expected_seconds(texts, arguments.method)) >= _LONG_SECONDS:
        print(f"Expect {_duration(seconds)} to {_duration(3 * seconds)} on a laptop.", flush=True)
    from infoclust import cluster_documents  # loaded late, so that the errors above are quick

    task = texts, arguments.k, arguments.method, arguments.seed
    options = {"embedder": arguments.embedder, "stop_words": stop_words}
    with _resumable(out, arguments.method) as folder, _workers(arguments.scheduler):
        result = cluster_documents(*task, **options, cache_dir=folder)
        writing.write_table(add_clusters(table, result), out)

    if result.suggestion:
        others = [str(k) for k in result.suggestion.levels if k != result.suggestion.n_clusters]
        advice = f" Also good: -k {' and -k '.join(others)}." if others else ""
        print(f"Chose {result.suggestion.n_clusters} clusters.{advice}")
    print(result)
    print(f"Wrote {out}.", flush=True)
    if report:
        from infoclust.course.report import write_report

        write_report(result, column, report, f"Clusters in {source.resolve().name}")
        print(f"Wrote {report}.")


def expected_seconds(texts: list[str], method: str) -> float:
    """Estimate the time of `cluster_documents` from measured rates."""
    start, per_document, per_character = _COSTS[method]
    limit = _EMBEDDED_CHARACTERS if method in EMBEDDING_METHODS else sys.maxsize
    return start + sum(per_document + per_character * min(len(t), limit) for t in set(texts))


def _stop_words(option: str) -> str | list[str] | None:
    """Read --stop-words: a setting, a file of words, or words between commas."""
    if option in ("auto", "english", "none"):
        return None if option == "none" else option
    if option.lower().endswith(".txt"):
        option = " ".join(read_table(option)["text"])
    elif "/" in option or "." in option:
        raise ValueError(
            f"--stop-words takes a .txt file, or words between commas; got {option!r}."
        )
    return option.replace(",", " ").split()


@contextmanager
def _resumable(out: Path, method: str) -> Iterator[Path | None]:
    """Yield a folder for a model's results. It stays if the run stops, so the next one goes on."""
    if method not in (*EMBEDDING_METHODS, "generative"):
        yield None
        return
    yield (folder := out.expanduser().with_name(f"{out.name}.unfinished"))
    with suppress(OSError):
        (
            folder / (row_cache.FILE if method == "generative" else row_cache.EMBEDDINGS_FILE)
        ).unlink()
        folder.rmdir()


@contextmanager
def _workers(address: str | None) -> Iterator[None]:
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


def _default_output(source: Path) -> Path:
    """Name a file beside the input, in the input's format if that can be written."""
    if source.is_dir():
        return source.resolve().parent / f"{source.resolve().name}.clustered.csv"
    suffix = source.suffix.lower()
    return source.with_suffix(f".clustered{suffix if suffix in writing.SUFFIXES else '.csv'}")


def _check_writable(path: Path, source: Path) -> None:
    is_in_folder = source.resolve() in path.resolve().parents
    is_document = is_in_folder and path.suffix.lower() in folders.SUFFIXES
    if path.exists() and (is_document or path.samefile(source)):
        raise ValueError(f"{path} is the input, which is never replaced: choose another name.")
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    if path.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
        raise ValueError(
            f"Cannot write {path}: name a file in a folder that you may write to (-o)."
        )


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{round(seconds, -1):.0f} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:.0f} hours"


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    if isinstance(message, FileNotice):
        print(message, flush=True)
    else:
        print(f"infoclust: warning: {message}", file=sys.stderr)
