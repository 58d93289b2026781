"""Everything that exists only so that files of earlier releases still open.

A pickle names each class by its module. `install` makes the modules of commit 3824e0a importable
again, as stand-ins, so that a plain `joblib.load` works. This file imports the rest of the package
only when such a pickle is opened.
"""

import pickle
import sys
import unicodedata
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from itertools import pairwise
from types import ModuleType
from typing import Any

type State = dict[str, Any]


def install() -> None:
    """Register a stand-in for each module that commit 3824e0a saved a class from."""
    for path, (name, make) in _STAND_INS.items():
        module = import_module(path) if path == "infoclust.documents" else ModuleType(path)
        vars(module)["__getattr__"] = partial(_find, path, name, make)
        sys.modules[path] = module


def upgrade_consensus(state: State) -> State:
    """Replace the dict in which a `ConsensusClustering` kept its fitted representations."""
    if (fitted := state.pop("_learnt", None)) is not None:
        from infoclust.text.corpus import Vectorizer
        from infoclust.text.embeddings import SentenceEmbedder

        parts = fitted["counter"], SentenceEmbedder(), fitted.get("tfidf"), fitted.get("axes")
        state["_vectorizer"] = Vectorizer(*parts)
    return state


def earlier_fingerprints(arrays: list[Any]) -> list[str]:
    """Return what a categorical GEMINI model of an earlier release may have stored for its rows.

    That was `joblib.hash(arrays)`, which pickles each dtype with Python's default protocol. The
    default was 4 up to Python 3.13, and is 5 since.
    """
    import numpy as np
    from joblib.hashing import NumpyHasher

    class Hasher(NumpyHasher):
        def __init__(self, dtype_protocol: int) -> None:
            super().__init__()
            self.dtype_protocol = dtype_protocol

        def save(self, value: object) -> None:
            if isinstance(value, np.dtype):
                self._hash.update(b"_HASHED_DTYPE" + pickle.dumps(value, self.dtype_protocol))
            else:
                super().save(value)

    return [Hasher(protocol).hash(arrays) for protocol in (4, 5)]


def upgrade_predictor(state: State) -> State:
    """Rename what a `Predictor` kept only for texts without a known word."""
    return {"exceptions" if name == "wordless" else name: value for name, value in state.items()}


def earlier_space(model: Any) -> tuple[str, Any]:
    """Return the method and the embedder of the `Space` that a result with this model lacked."""
    from infoclust.documents.neighbor_clustering import NeighborClustering

    if isinstance(model, NeighborClustering):
        return "best", model.embedder
    if "geminiclustering" in getattr(model, "named_steps", ()):
        return "best", model[0].func.args[0] if hasattr(model[0], "func") else model[0]
    return "fast", None


def _find(path: str, name: str, make: Callable[[], type], wanted: str) -> type:
    if wanted != name:
        raise AttributeError(f"module {path!r} has no attribute {wanted!r}")
    return make()


def _becoming(current: type, upgrade: Callable[[State], State]) -> type:
    """Return a class whose objects turn into `current` ones as they are unpickled."""

    def restore(self: object, state: State) -> None:
        object.__setattr__(self, "__class__", current)
        vars(self).update(upgrade(state))

    return type(current.__name__, (current,), {"__setstate__": restore})


def _neighbors() -> type:
    from infoclust.text.neighbors import Neighbors

    return Neighbors


def _embedder() -> type:
    from infoclust.text.embeddings import SentenceEmbedder

    def upgrade(state: State) -> State:
        (embedder := SentenceEmbedder()).__setstate__(state)
        return dict(vars(embedder))

    return _becoming(SentenceEmbedder, upgrade)


def _result() -> type:
    import numpy as np
    from scipy import sparse

    from infoclust.documents.predictor import Predictor
    from infoclust.documents.profiles import Profiles
    from infoclust.documents.result import DocumentClusters
    from infoclust.documents.tree import merge_tree

    def upgrade(state: State) -> State:
        """These results kept only their top words, so their tree is built from those."""
        sizes, top_words = np.bincount(state["labels"]), state["top_words"]
        words = np.array(sorted(set().union(*top_words)), dtype=object)
        table = np.zeros((len(sizes), len(words)))
        for row, size, own in zip(table, sizes, top_words, strict=True):
            row[np.searchsorted(words, own)] = size / np.arange(1, len(own) + 1)
        profiles = Profiles(words, sparse.csr_array(table), [{} for _ in sizes])
        predictor = Predictor(state.pop("model"), np.arange(len(sizes)), passages=None)
        added = {"_profiles": profiles, "_predictor": predictor, "tree": merge_tree(table, sizes)}
        return {"suggestion": None} | state | added

    return _becoming(DocumentClusters, upgrade)


@cache
def _suggestion() -> type:
    from infoclust.documents.cluster_count import Suggestion

    class EarlierSuggestion(Suggestion):
        """Its score is the agreement of KL clustering with LSA, and it has one level."""

        _caption = "Clusters, and how far two different methods agree on them:"
        _footnote = "On shuffled words they reach {:z.2f}."

        def __setstate__(self, state: State) -> None:
            vars(self).update(state, levels=[state["n_clusters"]])

    return _saved_as(EarlierSuggestion, "infoclust.cluster_count", "Suggestion")


@cache
def _counter() -> type:
    import regex

    from infoclust.text.words import WordCounter

    unspaced = r"[[\p{Han}\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]&&\w]"
    katakana = r"[\p{Katakana}ー]"
    word = rf"[\w--{unspaced}--{katakana}]{{2,}}|\p{{Hangul}}"
    piece = regex.compile(rf"({unspaced}+)|({katakana}+|\p{{Emoji_Presentation}}|{word})", regex.V1)

    class EarlierCounter(WordCounter):
        """It splits texts as its vocabulary was split, until it is fitted again."""

        def _pieces(self, text: str) -> list[str]:
            if hasattr(self, "stop_words_"):
                return super()._pieces(text)
            found: list[str] = []
            for run, whole in piece.findall(unicodedata.normalize("NFKC", text).lower()):
                pairs = map("".join, pairwise(regex.findall(r"\X", run)))
                found += [whole] if whole else [*regex.findall(r"\p{Han}", run), *pairs]
            return found

    return _saved_as(EarlierCounter, "infoclust.kl.words", "WordCounter")


def _saved_as(kind: type, path: str, name: str) -> type:
    """Let `kind` be pickled again under the name that it was found by."""
    kind.__module__, kind.__name__, kind.__qualname__ = path, name, name
    return kind


_STAND_INS: dict[str, tuple[str, Callable[[], type]]] = {
    "infoclust.cluster_count": ("Suggestion", _suggestion),
    "infoclust.consensus.neighbors": ("Neighbors", _neighbors),
    "infoclust.documents": ("DocumentClusters", _result),
    "infoclust.embeddings": ("SentenceEmbedder", _embedder),
    "infoclust.kl.words": ("WordCounter", _counter),
}
