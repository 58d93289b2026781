"""Which neural network a loaded result reads texts with.

A model's folder can hold code, so a file alone never makes the package open a folder, or download
any model but its own defaults.
"""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from infoclust._nn.hub import REVISIONS
from infoclust.text.embedders import Embedder, EmbedderChoice, choose_embedder
from infoclust.text.embeddings import SentenceEmbedder


class ModelNotAtHandError(ValueError):
    """The file is sound, but the user must say which model it may load."""


def revision_of(name: str) -> str | None:
    """Return the commit of the hub's model that `name` would load without being asked to download.

    That is None for a folder, and for a model that is neither a default nor on this machine.
    """
    from huggingface_hub import try_to_load_from_cache

    if name in REVISIONS:
        return REVISIONS[name]
    with suppress(ValueError):  # the hub has no such form of name
        config = try_to_load_from_cache(name, "config.json")
        if config is None and "/" not in name:
            config = try_to_load_from_cache(f"sentence-transformers/{name}", "config.json")
        if isinstance(config, str) and not Path(name).exists():
            return Path(config).parent.name
    return None


@dataclass
class ModelChoice:
    """The `embedder` given to `load`, and whether the result had a place for it."""

    embedder: EmbedderChoice
    is_used: bool = False

    def __post_init__(self) -> None:
        if isinstance(self.embedder, BaseEstimator) and hasattr(self.embedder, "fit"):
            check_is_fitted(self.embedder, msg="Pass the %(name)s that was fitted on the texts.")
        self._chosen = None if self.embedder is None else choose_embedder(self.embedder, [])

    def own(self) -> Embedder | None:
        """Return what stands in for an embedder that was not saved."""
        self.is_used = True
        return self._chosen

    def vet(self, reader: Any, revision: object) -> object:
        """Return `reader`, which names a model, if that is safe to load; or the user's choice."""
        self.is_used = True
        if isinstance(self.embedder, str | os.PathLike):
            reader.model = self.embedder
        elif self.embedder is not None:
            if not isinstance(reader, SentenceEmbedder):
                raise ModelNotAtHandError("This result reads with a language model: give its name.")
            return self.own()
        elif revision is None or revision_of(reader.model) != revision:
            version = "" if revision is None else f" at revision {revision!r:.50}"
            raise ModelNotAtHandError(
                f"This result reads texts with the model {reader.model!r:.200}{version}, which is "
                "a folder or is not on this machine. A model can hold code, so it is loaded only "
                "if you name it: pass its name or folder as embedder."
            )
        return reader
