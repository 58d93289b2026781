"""Find a model's files: in a folder, in the Hugging Face cache, or last of all on the hub."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

# The default models are pinned, so that a change on the hub cannot change anyone's results.
REVISIONS: dict[str, str] = {
    "google/flan-t5-base": "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
    "google/flan-t5-small": "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": (
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
    ),
}

# While transformers builds a model it changes settings of the whole process, so threads take turns.
LOADING = threading.RLock()


def expand_home(name: str | os.PathLike[str]) -> str:
    """Return a model's name or folder, with the user's home in place of a leading "~"."""
    return os.path.expanduser(name)  # noqa: PTH111 (Path would put a backslash in a hub name)


def load_cached_first[Loaded](
    load: Callable[..., Loaded], name: str | os.PathLike[str], **options: object
) -> Loaded:
    """Return `load(name, **options)`, and use the network only if the cache does not suffice.

    `load` must take `revision` and `local_files_only`, as `from_pretrained` does, and must raise
    if a file that it needs is missing.
    """
    name = expand_home(name)
    with LOADING:
        if Path(name).is_dir() or Path(name).is_absolute():
            return load(name, revision=None, local_files_only=True, **options)
        with suppress(Exception):  # each library has its own kinds; a real fault recurs below
            config = _cached(name, "config.json")
            source = str(Path(config).parent) if config else name
            return load(source, revision=REVISIONS.get(name), local_files_only=True, **options)
        return load(name, revision=REVISIONS.get(name), local_files_only=False, **options)


def model_file(name: str, filename: str) -> str:
    """Return the path of one file of the hub's model `name`, downloading it the first time."""
    from huggingface_hub import hf_hub_download

    try:
        revision = REVISIONS.get(name)
        return _cached(name, filename) or str(hf_hub_download(name, filename, revision=revision))
    except Exception as error:  # the hub and its HTTP library each have their own kinds
        raise OSError(
            f"Could not get {filename} of the model {name!r}. It needs a connection to "
            f"huggingface.co the first time. The cause: {error}"
        ) from error


def _cached(name: str, filename: str) -> str | None:
    """Look on the disk alone. Even with `local_files_only`, a download contacts the hub once."""
    from huggingface_hub import try_to_load_from_cache

    path = try_to_load_from_cache(name, filename, revision=REVISIONS.get(name))
    return path if isinstance(path, str) else None
