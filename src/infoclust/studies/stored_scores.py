"""Exact score matrices that ship with the package; `python -m` this module to update them."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from infoclust._utils.atomic import replacing
from infoclust._utils.extras import require_course
from infoclust._utils.types import Floats, Ints
from infoclust._utils.validation import check_choice
from infoclust.datasets import load_dataset

FOLDER = Path(__file__).with_name("scores")
# What `load_dataset` is given for each.
SAMPLES: dict[str, dict[str, Any]] = {
    "reuters8": {"classes": ["acq", "crude", "earn", "trade"], "n_samples": 400, "balanced": True},
    "r2": {},
    "r5": {},
    "agnews": {},
}
# The model that each file is meant to have. flan-t5-base has the size and architecture of the
# paper's doc2query. The lessons and the quick scale use reuters8, and so keep the smaller model.
MODELS = dict.fromkeys(SAMPLES, "google/flan-t5-base") | {"reuters8": "google/flan-t5-small"}
# The paper's procedure, with fewer and shorter queries.
SETTINGS: dict[str, Any] = {
    "prompt": "Generate a question about this text: {}",
    "n_queries": 300,
    "n_prefixes": None,
    "max_query_tokens": 4,
    "max_sampling_tokens": 512,
    "random_state": 0,
}
STEPS_PER_NAT = 32  # rounding to these costs less than bfloat16 does
_WITHOUT_EFFECT = ("cache_dir", "device", "n_jobs", "verbose")


@dataclass(frozen=True)
class StoredScores:
    """log p(query | document) for a public data set, without its texts.

    Attributes
    ----------
    log_probs : ndarray of shape (n_documents, n_queries)
        The scores, to the nearest 1/32 of a nat.
    queries : list of str
        The text of each column's query.
    query_ids : list of lists of int
        The token ids of each column's query.
    target : ndarray of shape (n_documents,)
        The number of each row's class, as in `load_dataset`.
    target_names : list of str
        The name of each class.
    settings : dict
        The parameters of the `QueryScorer`, its model and prompt among them.
    origin : dict
        The arguments of `load_dataset`, a hash of the texts, the model's revision, the arithmetic
        used, and the data's credit.
    """

    log_probs: Floats = field(repr=False)
    queries: list[str] = field(repr=False)
    query_ids: list[list[int]] = field(repr=False)
    target: Ints = field(repr=False)
    target_names: list[str]
    settings: dict[str, Any]
    origin: dict[str, Any]


def load_scores(name: str) -> StoredScores:
    """Load a matrix of log p(query | document) that ships with the package. Nothing is downloaded.

    Parameters
    ----------
    name : {"reuters8", "r2", "r5", "agnews"}
        The data set. The first is a sample of 400 stories, and the others are whole.

    Returns
    -------
    StoredScores
        The matrix as `log_probs`, with its `queries`, the classes as `target`, and the scorer's
        `settings`.

    Examples
    --------
    >>> load_scores("reuters8").log_probs.shape
    (400, 300)
    """
    check_choice("name", name, SAMPLES)
    with _open(FOLDER / f"{name}.h5") as file:
        log_probs = (file["steps"][:].T / STEPS_PER_NAT).astype(np.float32, order="C")
        return StoredScores(log_probs, target=file["target"][:], **json.loads(file["about"][()]))


def exact_scores(scorer: Any, texts: list[str]) -> tuple[Floats, bool]:
    """Return `scorer`'s matrix for `texts`, and whether it is a stored one.

    A stored one serves only for the very same texts, in order, and the very same settings.
    """
    wanted = _settings(scorer), _digest(texts)
    for name in SAMPLES:
        with _open(FOLDER / f"{name}.h5") as file:
            about = json.loads(file["about"][()])
        if (about["settings"], about["origin"]["texts_sha256"]) == wanted:
            return load_scores(name).log_probs, True
    return scorer.fit_transform(texts), False


def rebuild(name: str, cache_dir: Path | None) -> None:
    """Score a data set with the live model, and replace its file."""
    from infoclust._nn.hub import model_file
    from infoclust.generative.language_model import load_language_model

    data, scorer = load_dataset(name, **SAMPLES[name]), _scorer(name, cache_dir)
    steps = np.rint(scorer.fit_transform(data.data) * STEPS_PER_NAT).astype(np.int16)
    model = str(scorer.model)
    about = {
        "queries": scorer.queries_,
        "query_ids": scorer.query_ids_,
        "target_names": data.target_names,
        "settings": _settings(scorer),
        "origin": {
            "load_dataset": {"name": name} | SAMPLES[name],
            "texts_sha256": _digest(data.data),
            "revision": Path(model_file(model, "config.json")).parent.name,
            "arithmetic": load_language_model(model, scorer.precision, scorer.device).precision,
            "credit": data.description,
        },
    }
    packing = {"compression": "gzip", "compression_opts": 9, "shuffle": True}
    with replacing(FOLDER / f"{name}.h5") as unfinished, _open(unfinished, "w") as file:
        file.create_dataset("steps", data=steps.T, chunks=steps.T.shape, **packing)
        file.create_dataset("target", data=data.target, **packing)
        file["about"] = json.dumps(about)


def update(cache_dir: Path) -> None:
    """Rebuild each file that is missing or has other settings. A stopped run resumes."""
    for name in SAMPLES:
        is_there = (FOLDER / f"{name}.h5").exists()
        if is_there and load_scores(name).settings == _settings(_scorer(name, None)):
            print(f"{name} is up to date.")
        else:
            print(f"Scoring {name} with {MODELS[name]}.", flush=True)
            rebuild(name, cache_dir)


def _open(path: Path, mode: str = "r") -> Any:
    require_course("A file of stored scores", "h5py")
    import h5py

    return h5py.File(path, mode)


def _scorer(name: str, cache_dir: Path | None) -> Any:
    from infoclust.generative.scorer import QueryScorer

    return QueryScorer(MODELS[name], **SETTINGS, cache_dir=cache_dir)


def _settings(scorer: Any) -> dict[str, Any]:
    return {key: value for key, value in scorer.get_params().items() if key not in _WITHOUT_EFFECT}


def _digest(texts: list[str]) -> str:
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()


if __name__ == "__main__":
    from infoclust.studies.study import CACHE

    update(CACHE)
