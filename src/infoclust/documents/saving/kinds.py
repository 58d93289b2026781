"""The kinds of object that a saved file may hold. No other class is ever built from one.

A kind's name is part of the format: keep it when the class moves. An object is stored as its
attributes, so keep their names too, or give the kind a `build` that renames the old ones.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from functools import partial
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator

from infoclust.documents.fitting import embedding_step
from infoclust.documents.questions.checks import check_question
from infoclust.text.embedders import embed

type State = dict[str, Any]

# These belong to a machine, and a file must not choose them: they are never stored or read.
_SETTINGS = {"cache_dir", "device", "memory", "n_jobs"}
_WIDEST = 10**6  # columns of a sparse matrix, which take no room in a file


def _all_attributes(value: object) -> State:
    return {name: part for name, part in vars(value).items() if name not in _SETTINGS}


def _from_attributes(cls: type[Any], state: State) -> object:
    """Make an object of `cls`. A parameter that `state` lacks gets its default."""
    if wrong := [name for name in state if name in _SETTINGS or callable(getattr(cls, name, None))]:
        raise ValueError(f"it sets {wrong[0]}")
    if is_dataclass(cls) or issubclass(cls, BaseEstimator):
        names = inspect.signature(cls).parameters
        value = cls(**{name: state.pop(name) for name in names if name in state})
    else:
        value = object.__new__(cls)
    vars(value).update(state)
    return value


@dataclass(frozen=True)
class Kind:
    """How to store the objects of one class.

    Attributes
    ----------
    home : str
        The class, as "module:name". It is imported only when a file holds one.
    state, build : callable
        From an object to a dict of values, and from the class and that dict back to an object.
    check : callable
        Whether a built object is safe to use, where compiled code would trust its shapes.
    accepts : callable
        Whether this object of the class can be stored.
    loads_model : bool
        Whether its attribute `model` names a neural network, which it will load.
    """

    home: str
    state: Callable[[Any], State] = _all_attributes
    build: Callable[[Any, State], object] = _from_attributes
    check: Callable[[Any], bool] = lambda _: True
    accepts: Callable[[Any], bool] = lambda _: True
    loads_model: bool = False

    def restore(self, state: State) -> object:
        if not self.check(value := self.build(resolve_name(self.home), state)):
            raise ValueError(f"its {type(value).__name__} does not fit together")
        return value


def _only(*names: str) -> Callable[[object], State]:
    return lambda value: {name: getattr(value, name) for name in names}


def _without(*names: str) -> Callable[[object], State]:
    return lambda value: _all_attributes(value) | dict.fromkeys(names)


def _arrays(state: State, *names: str) -> list[Any]:
    if not all(isinstance(state[name], np.ndarray) for name in names):
        raise ValueError("it lacks an array")
    return [state[name] for name in names]


def _sparse(_: type, state: State) -> object:
    matrix = sparse.csr_array(tuple(_arrays(state, "data", "indices", "indptr")), state["shape"])
    matrix.check_format(full_check=True)
    return matrix


def _pandas_state(table: pd.DataFrame) -> State:
    across = (
        {"name": table.name} if table.ndim == 1 else {"columns": table.columns.to_numpy(object)}
    )
    return {"data": table.to_numpy(), "index": table.index.to_numpy(), **across}


def _pandas(cls: type[pd.DataFrame], state: State) -> object:
    across = _arrays(state, "columns") if "columns" in state else []
    table = cls(*_arrays(state, "data", "index"), *across).rename_axis("clusters")
    return table if across else table.rename(str(state["name"]))


def _weights(module: Any) -> State:
    """Return a torch module's weights. The first release's RCNN had a dropout at "classes.0"."""
    weights = module.state_dict().items()
    return {name.replace("classes.1.", "classes."): tensor.numpy() for name, tensor in weights}


def _network(cls: type[Any], state: State) -> object:
    import torch

    torch.nn.Module.__init__(network := object.__new__(cls))
    for name in ("center", "factor", "step", "hidden", "gain"):
        setattr(network, name, state.pop(name))
    for name in state:
        network.register_parameter(name, torch.nn.Parameter(torch.from_numpy(state[name])))
    return network.eval()


def _rcnn(cls: type[Any], state: State) -> object:
    import torch

    weights = {name: torch.from_numpy(array) for name, array in state.items()}
    with torch.device("meta"):  # takes no memory, and draws no random number
        network = cls(state["words.weight"][1:], len(state["classes.bias"]))
    network.load_state_dict(weights, assign=True)
    return network.eval()


KINDS = {
    "result": Kind("infoclust.documents.result:DocumentClusters", _without("_documents")),
    "profiles": Kind("infoclust.documents.profiles:Profiles"),
    "predictor": Kind("infoclust.documents.predictor:Predictor"),
    "split": Kind("infoclust.documents.predictor:Split"),
    "space": Kind("infoclust.documents.space:Space", _only("vectorizer", "method", "anchors")),
    "suggestion": Kind("infoclust.documents.cluster_count:Suggestion"),
    "label classifier": Kind("infoclust.documents.label_classifier:LabelClassifier"),
    "vectorizer": Kind("infoclust.text.corpus:Vectorizer"),
    "word counter": Kind("infoclust.text.words:WordCounter"),
    "sentence embedder": Kind("infoclust.text.embeddings:SentenceEmbedder", loads_model=True),
    "neighbors": Kind("infoclust.text.neighbors:Neighbors"),
    "neighbor clustering": Kind("infoclust.documents.neighbor_clustering:NeighborClustering"),
    "neighbor classifier": Kind("infoclust.documents.refinement:Classifier"),
    "projection": Kind("infoclust.documents.graph:Projection"),
    "consensus clustering": Kind("infoclust.consensus.clustering:ConsensusClustering"),
    "linear network": Kind("infoclust.consensus.linear:LinearNetwork"),
    "recurrent network": Kind("infoclust.consensus.rcnn:RecurrentNetwork"),
    "rcnn": Kind("infoclust.consensus.rcnn:RCNN", _weights, _rcnn),
    "kl clustering": Kind(
        "infoclust.kl.clustering:KLClustering",
        check=lambda kl: kl.cluster_centers_.shape == (len(kl.cluster_weights_), kl.n_features_in_),
    ),
    "gemini clustering": Kind("infoclust.gemini.clustering:GeminiClustering", _without("_kernel")),
    "gemini network": Kind(
        "infoclust.gemini.models:Network",
        lambda net: _only("center", "factor", "step", "hidden", "gain")(net) | _weights(net),
        _network,
    ),
    "generative clustering": Kind("infoclust.generative.clustering:GenerativeClustering"),
    "query scorer": Kind("infoclust.generative.scorer:QueryScorer", loads_model=True),
    "query block": Kind(
        "infoclust.generative.scorer:_Block",
        check=lambda block: max(map(len, block.queries)) <= 512,
    ),
    "answer embedder": Kind(
        "infoclust.documents.questions.embedder:AnswerEmbedder",
        check=lambda embedder: bool(check_question(embedder.question, embedder.answers)),
        loads_model=True,
    ),
    "answer clustering": Kind("infoclust.documents.questions.clustering:AnswerClustering"),
    # Results of the first release: see _migrations.py.
    "first word counter": Kind("infoclust.kl.words:WordCounter"),
    "first suggestion": Kind("infoclust.cluster_count:Suggestion"),
    # Other libraries' objects. Only public attributes are stored, so their versions may vary.
    "pipeline": Kind(
        "sklearn.pipeline:Pipeline",
        _only("steps"),
        accepts=lambda pipeline: type(pipeline[-1]).__module__.startswith("infoclust."),
    ),
    "embedding step": Kind(
        "sklearn.preprocessing:FunctionTransformer",
        lambda step: {"embedder": step.func.args[0]},
        lambda _, state: embedding_step(state["embedder"]),
        accepts=lambda step: isinstance(step.func, partial) and step.func.func is embed,
    ),
    "tf-idf": Kind(
        "sklearn.feature_extraction.text:TfidfTransformer", _only("sublinear_tf", "idf_")
    ),
    "logistic regression": Kind(
        "sklearn.linear_model:LogisticRegression", _only("classes_", "coef_", "intercept_")
    ),
    "one class": Kind("sklearn.dummy:DummyClassifier", _only(), lambda cls, _: cls().fit([0], [0])),
    "sparse": Kind(
        "scipy.sparse:csr_array",
        _only("data", "indices", "indptr", "shape"),
        _sparse,
        lambda matrix: matrix.shape[1] <= _WIDEST,
    ),
    "series": Kind("pandas:Series", _pandas_state, _pandas),
    "table": Kind("pandas:DataFrame", _pandas_state, _pandas),
}


def kind_of(value: object) -> str | None:
    """Return the name under which `value` is stored, if it can be."""
    cls = type(value)
    for name, kind in KINDS.items():
        module, _, class_name = kind.home.partition(":")
        is_near = class_name == cls.__name__ and cls.__module__.startswith(module)
        if is_near and resolve_name(kind.home) is cls and kind.accepts(value):
            return name
    return None
