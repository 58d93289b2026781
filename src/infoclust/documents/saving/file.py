"""The saved file: a safetensors container, whose array "json" holds everything but the arrays."""

import hashlib
import json
from pathlib import Path

import joblib
import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save
from scipy.cluster.hierarchy import is_valid_linkage

from infoclust import __version__
from infoclust._utils.threads import keeping_settings
from infoclust._utils.validation import warn_caller
from infoclust.documents.result import DocumentClusters
from infoclust.documents.saving.kinds import KINDS
from infoclust.documents.saving.models import ModelChoice, ModelNotAtHandError
from infoclust.documents.saving.values import Arrays, Decoder, Encoder
from infoclust.text.corpus import Vectorizer
from infoclust.text.embedders import EmbedderChoice

FORMAT = 1  # raise it when an earlier release would misread a new file
_MOST_CELLS = 2 * 10**8  # of the table of clusters and words, which an edit makes dense


def to_bytes(result: DocumentClusters, path: Path) -> bytes:
    """Return the file that `result.save(path)` writes."""
    if path.suffix.lower() == ".joblib":
        raise ValueError("A file named .joblib is opened as a pickle. Choose another name.")
    (encoder := Encoder()).encode(result)
    for name in encoder.left_out:
        warn_caller(
            f"Your embedder, a {name}, is not saved, since it may hold code. To assign new texts "
            "later, pass it again: load(path, embedder=...)."
        )
    text = json.dumps(encoder.objects, separators=(",", ":"))
    return packed(encoder.arrays | {"json": np.frombuffer(text.encode(), np.uint8)})


def packed(arrays: Arrays) -> bytes:
    """Return the container of `arrays`, with its version and its checksum."""
    about = {"infoclust format": str(FORMAT), "release": __version__, "sha256": _checksum(arrays)}
    return save(arrays, about)


@keeping_settings()
def load(path: str | Path, *, embedder: EmbedderChoice = None) -> DocumentClusters:
    """Open a result that `DocumentClusters.save` wrote. No code in the file is run.

    The exception is a file named .joblib, which is opened as a pickle and can run any code. Open
    only those that you trust.

    Parameters
    ----------
    path : str or Path
        The saved file.
    embedder : str, Path or object, default=None
        The model that the clusters were made with, in place of the one that the file names. It is
        needed for an embedder object of your own, for a folder, and for a model from the hub that
        is neither a default nor on this machine.

    Returns
    -------
    DocumentClusters
        The result, without its `texts`. Its method `with_texts` attaches them again.

    Examples
    --------
    >>> import tempfile
    >>> from infoclust import cluster_documents
    >>> texts = ["cat purrs", "cat naps", "my cat purrs", "shares rose", "shares fell"]
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     cluster_documents(texts, 2, method="fast").save(Path(folder, "notes.infoclust"))
    ...     result = load(Path(folder, "notes.infoclust"))
    >>> result.predict(["shares again"]).tolist()
    [1]
    """
    path, choice = Path(path).expanduser(), ModelChoice(embedder)
    with path.open("rb"):  # says what is wrong with the path
        result = _unpickled(path) if path.suffix.lower() == ".joblib" else _decoded(path, choice)
    if (space := result._space) and space.uses_embeddings and space.vectorizer.embedder is None:
        space.vectorizer.embedder = choice.own()
    if embedder is not None and not choice.is_used:
        raise ValueError(f"The result in {path} has no use for an embedder.")
    return result


def _unpickled(path: Path) -> DocumentClusters:
    try:
        result = joblib.load(path)
    except Exception as error:  # a broken pickle can raise anything
        raise ValueError(f"{path} is damaged, or is not a joblib file: {error!r:.200}") from error
    if not isinstance(result, DocumentClusters):
        raise ValueError(f"{path} holds a {type(result).__name__}, not a result: use joblib.load.")
    return result


def _decoded(path: Path, choice: ModelChoice) -> DocumentClusters:
    arrays = _unpacked(path)
    try:
        entries, decoder = json.loads(arrays.pop("json").tobytes()), Decoder(arrays, choice)
        unknown = [entry["kind"] for entry in entries if entry["kind"] not in KINDS]
        if not unknown:
            for entry in entries:
                decoder.add(entry)
            return _checked(decoder.objects[-1])
    except ModelNotAtHandError:
        raise
    except Exception as error:  # any part may be of any type, and each class objects in its own way
        raise ValueError(f"{path} is damaged: {error!s:.200}") from error
    raise ValueError(
        f"{path} holds a {unknown[0]!r:.50}, which needs a newer release of infoclust."
    )


def _unpacked(path: Path) -> Arrays:
    """Read the arrays, which are not compressed, and so take as much memory as the file."""
    not_ours = (
        f"{path} is damaged, or was not written by result.save. A joblib file is opened only if "
        "its name ends in .joblib, since it can run code."
    )
    try:
        with safe_open(path, "numpy") as file:
            about = file.metadata() or {}
            if not (version := about.get("infoclust format", "")).isdecimal():
                raise ValueError(not_ours)
            if int(version[:9]) > FORMAT:
                raise ValueError(
                    f"{path} has format {version:.9}, and infoclust {__version__} reads up to "
                    f"{FORMAT}. It needs a newer release."
                )
            arrays: Arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (SafetensorError, TypeError, AttributeError) as error:  # or a type that NumPy lacks
        raise ValueError(not_ours) from error
    if _checksum(arrays) != about.get("sha256"):
        raise ValueError(f"{path} is damaged: its checksum does not match.")
    return arrays


def _checksum(arrays: Arrays) -> str:
    digest = hashlib.sha256()
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype.name} {array.shape}".encode())
        digest.update(array.reshape(-1).data)
    return digest.hexdigest()


def _checked(result: object) -> DocumentClusters:
    """Refuse a result whose parts disagree: its numbers decide how much memory later steps take."""
    if not isinstance(result, DocumentClusters):
        raise ValueError("it holds no result")
    k, profiles, labels, space = len(result.names), result._profiles, result.labels, result._space
    parts = result.top_words, result.typical_documents, profiles.phrases
    if not (
        all(isinstance(name, str) for name in result.names)
        and all(len(part) == k for part in parts)
        and labels.dtype.kind == "i"
        and labels.shape == result.confidence.shape == (len(labels),)
        and np.array_equal(np.unique(labels[labels != -1]), np.arange(k))
        and profiles.table.shape == (k, len(profiles.words))
        and k * len(profiles.words) <= _MOST_CELLS
        and result.tree.shape == (k - 1, 4)
        and (k == 1 or is_valid_linkage(result.tree))
        and (space is None or space.method in ("fast", "best", "gemini", "question"))
        and (space is None or isinstance(space.vectorizer, Vectorizer))
    ):
        raise ValueError("its parts do not fit together")
    return result
