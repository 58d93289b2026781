"""Everything that exists only so that files of earlier releases still open.

A pickle names each class by its module. `install` makes the modules of commit 3824e0a importable
again, as stand-ins that hand out today's classes, so that a plain `joblib.load` works.
"""

import sys
from importlib import import_module
from types import ModuleType

# A module that commit 3824e0a saved classes from -> each class, and the module that has it now.
_MOVED = {
    "cluster_count": {"Suggestion": "documents.cluster_count"},
    "consensus.neighbors": {"Neighbors": "text.neighbors"},
    "documents": {"DocumentClusters": "documents.recipes"},
    "embeddings": {"SentenceEmbedder": "text.embeddings"},
    "kl.words": {"WordCounter": "text.words"},
}


def install() -> None:
    """Register the stand-ins. They import nothing until a pickle asks for a class."""
    for old in _MOVED:
        name = f"infoclust.{old}"
        module = import_module(name) if old == "documents" else ModuleType(name)
        vars(module)["__getattr__"] = lambda wanted, old=old: _find(old, wanted)
        sys.modules[name] = module


def _find(old: str, name: str) -> object:
    if name not in _MOVED[old]:
        raise AttributeError(f"module 'infoclust.{old}' has no attribute {name!r}")
    return getattr(import_module(f"infoclust.{_MOVED[old][name]}"), name)
