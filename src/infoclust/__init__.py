"""Clustering by information.

Names load on first use, so that importing the package, or asking the command line for help,
does not wait for scikit-learn or torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from infoclust import _migrations

if TYPE_CHECKING:
    from infoclust.consensus.clustering import ConsensusClustering as ConsensusClustering
    from infoclust.course.results import record as record
    from infoclust.datasets import load_dataset as load_dataset
    from infoclust.datasets.synthetic import celeux_one as celeux_one
    from infoclust.datasets.synthetic import celeux_two as celeux_two
    from infoclust.datasets.synthetic import gstm as gstm
    from infoclust.documents.cluster_count import suggest_n_clusters as suggest_n_clusters
    from infoclust.documents.describe import describe_clusters as describe_clusters
    from infoclust.documents.neighbor_clustering import NeighborClustering as NeighborClustering
    from infoclust.documents.page import write_report as write_report
    from infoclust.documents.recipes import cluster_documents as cluster_documents
    from infoclust.documents.saving.file import load as load
    from infoclust.files.columns import find_texts as find_texts
    from infoclust.files.reading import read_table as read_table
    from infoclust.files.writing import write_table as write_table
    from infoclust.gemini.affinity import geodesic_distances as geodesic_distances
    from infoclust.gemini.clustering import GeminiClustering as GeminiClustering
    from infoclust.gemini.douglas import DouglasTree as DouglasTree
    from infoclust.gemini.kauri import KauriTree as KauriTree
    from infoclust.gemini.objectives import gemini_objective as gemini_objective
    from infoclust.gemini.selection import SparseGeminiClustering as SparseGeminiClustering
    from infoclust.generative.clustering import GenerativeClustering as GenerativeClustering
    from infoclust.generative.scorer import QueryScorer as QueryScorer
    from infoclust.kl.clustering import KLClustering as KLClustering
    from infoclust.metrics import clustering_accuracy as clustering_accuracy
    from infoclust.metrics import clustering_scores as clustering_scores
    from infoclust.studies.stored_scores import load_scores as load_scores
    from infoclust.tables.clustering import cluster_table as cluster_table
    from infoclust.text.embeddings import SentenceEmbedder as SentenceEmbedder
    from infoclust.text.words import WordCounter as WordCounter

__version__ = "0.1.0"

_HOMES = {
    "ConsensusClustering": "consensus.clustering",
    "DouglasTree": "gemini.douglas",
    "GeminiClustering": "gemini.clustering",
    "GenerativeClustering": "generative.clustering",
    "KLClustering": "kl.clustering",
    "KauriTree": "gemini.kauri",
    "NeighborClustering": "documents.neighbor_clustering",
    "QueryScorer": "generative.scorer",
    "SentenceEmbedder": "text.embeddings",
    "SparseGeminiClustering": "gemini.selection",
    "WordCounter": "text.words",
    "celeux_one": "datasets.synthetic",
    "celeux_two": "datasets.synthetic",
    "cluster_documents": "documents.recipes",
    "cluster_table": "tables.clustering",
    "clustering_accuracy": "metrics",
    "clustering_scores": "metrics",
    "describe_clusters": "documents.describe",
    "find_texts": "files.columns",
    "gemini_objective": "gemini.objectives",
    "geodesic_distances": "gemini.affinity",
    "gstm": "datasets.synthetic",
    "load": "documents.saving.file",
    "load_dataset": "datasets",
    "load_scores": "studies.stored_scores",
    "read_table": "files.reading",
    "record": "course.results",
    "suggest_n_clusters": "documents.cluster_count",
    "write_report": "documents.page",
    "write_table": "files.writing",
}
__all__ = list(_HOMES)
_migrations.install()


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'infoclust' has no attribute {name!r}")
    return getattr(import_module(f"infoclust.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
