"""One estimator for every objective and every model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import joblib
import numpy as np
import torch
from torch import Tensor, nn

from infoclust._utils.threads import keeping_settings
from infoclust._utils.types import Floats, Matrix
from infoclust._utils.validation import check_amounts, check_choice, check_counts
from infoclust.gemini.affinity import precomputed, precomputed_gram
from infoclust.gemini.base import GeminiEstimator
from infoclust.gemini.columns import warn_of_offsets
from infoclust.gemini.geometry import Geometry
from infoclust.gemini.links import Links, Pairs
from infoclust.gemini.models import Categorical, Copies, KernelNetwork, Model, Network
from infoclust.gemini.rows import Table, column_names, distinct_rows, warn_of_repeats
from infoclust.gemini.starts import Start
from infoclust.gemini.training import Ascent, Optimizer, Training

MODELS = ("linear", "mlp", "kernel", "categorical")


@dataclass(eq=False, repr=False, kw_only=True)
class GeminiClustering(GeminiEstimator):
    """Train a model p(cluster | row) to maximise a GEMINI: see `gemini_objective`.

    Parameters
    ----------
    n_clusters : the most clusters to make. Training may leave some empty.
    divergence : "mmd", "wasserstein", "kl", "tv", "hellinger" or "chi2".
    mode : "ovo" sets clusters against each other, "ova" against all the data.
    model : "linear"; "mlp", which adds a hidden layer; "kernel", linear in the kernel's features;
        "categorical", free logits for each row and none for new rows; or a function
        (n_features, n_clusters) -> torch Module, from a batch of unscaled rows to its logits.
    kernel, kernel_params : for "mmd" and for model="kernel". A scikit-learn kernel's name, a
        function from two arrays of rows to their matrix, or "precomputed" if X is that matrix.
        An unset gamma follows the data's spread.
    metric, metric_params : the same for "wasserstein", and also "geodesic" (n_neighbors=10).
    init : "k-means" starts the built-in models from soft k-means boundaries.
        "random" starts from small weights, as the papers do; it leaves more clusters empty.
    hidden : units in the mlp.
    l2 : subtract this times the squared weights. With "kl" and "ova", that is RIM.
    link_weight : the cost of breaking every link given to `fit`; the GEMINI is scaled to about 1.
    batch_size : rows in a step. None takes all, up to 10,000 (3,000 with a Gram matrix, 1,000 with
        a cost matrix), and mini-batches beyond.
    learning_rate : a number trains as the papers do, by Adam. None takes steps that adapt (Adam at
        0.003 for your own module), and for "chi2" with "ovo" climbs log(1 + D) of each pair, since
        D itself leads to one huge cluster.
    n_init : restarts, trained together; the one with the highest objective is kept.
    max_iter, tol : stop after so many epochs, or once the last few have gained less than this share
        of the objective. With tol=None every epoch is run.
    device : a torch device to train on; "auto" is a CUDA GPU if there is one.
    random_state : the seed.

    Attributes
    ----------
    labels_ : (rows,) the cluster of each row, numbered from the largest.
    n_clusters_ : the number of clusters in use.
    history_ : (epochs,) the kept restart's GEMINI, averaged over the batches. It is what
        training climbs: for "wasserstein" an entropic estimate, lower than the exact `score`.
    restart_scores_ : (restarts,) the final objectives, less any penalties.
    n_iter_ : epochs run.
    module_ : your own module, trained, if you gave one.

    Examples
    --------
    >>> X = [[0, 0], [0, 1], [1, 0], [9, 9], [9, 8]]
    >>> model = GeminiClustering(2, random_state=0).fit(X)
    >>> model.labels_.tolist(), model.predict([[8, 8]]).tolist()
    ([0, 0, 0, 1, 1], [1])
    """

    model: str | Callable[[int, int], nn.Module] = "linear"
    init: str = "k-means"
    hidden: int = 50
    l2: float = 0.0
    link_weight: float = 1.0
    learning_rate: float | None = None

    @keeping_settings()
    def fit(
        self,
        X: Table,
        y: None = None,
        *,
        affinity: Table | None = None,
        must_link: Pairs = None,
        cannot_link: Pairs = None,
    ) -> Self:
        """Cluster the rows of `X`, dense or sparse.

        `affinity` is a (rows, rows) Gram or cost matrix, used in place of the kernel or the metric.
        `must_link` and `cannot_link` are pairs of row positions, [(i, j), ...]; they are soft.
        """
        check_choice("init", self.init, ("k-means", "random"))
        check_counts(hidden=self.hidden)
        check_amounts(l2=self.l2, link_weight=self.link_weight)
        if self.learning_rate is not None:
            check_amounts(learning_rate=self.learning_rate)
        if isinstance(self.model, nn.Module):
            raise ValueError(
                "model must make the Module: pass a function (n_features, n_clusters)."
            )
        if not callable(self.model):
            check_choice("model", self.model, MODELS)
        if self.l2 and self.model not in MODELS[:3]:
            raise ValueError("l2 applies to the linear, mlp and kernel models only.")
        X = self._check(X, affinity)
        links = Links(must_link, cannot_link, X.shape[0])

        with self._seeded(has_own_module=callable(self.model)) as rng:
            geometry = self._geometry(X, affinity)
            model = self._make_model(
                X, affinity, geometry, Start((self.n_init, self.n_clusters), rng)
            )
            training = self._training(model, X, geometry, rng)
            if self.l2 or len(links.pairs):
                training.penalty = lambda value: self._penalty(value, training, links)
            self._train_and_keep_best(training, self._optimizer(model))
            self._fitted_rows = _fingerprint(X) if self.model == "categorical" else None
            self._number_clusters(model, X)
        if affinity is None:
            warn_of_repeats(X, self.n_clusters_, self.n_clusters)
        return self

    @property
    def module_(self) -> nn.Module:
        """Your own module, trained. Its outputs keep their own order, not that of the labels."""
        if not isinstance(self._model, Copies):
            raise AttributeError("module_ exists only when model is a function.")
        return self._model.copies[0]

    def _make_model(
        self, X: Matrix, affinity: Table | None, geometry: Geometry, start: Start
    ) -> Model:
        if callable(self.model):
            warn_of_offsets(X, column_names(self))
            return Copies(self.model, X.shape[1], start.shape)
        if self.model == "linear":
            return Network(X, 0, self.init, start)
        if self.model == "kernel":
            if self._kernel is None:
                precomputed_gram(X, X.shape[0])
            return KernelNetwork(X, self._kernel, self.init, start)

        # These two can follow curved boundaries, so their k-means uses the kernel or the cost.
        points = geometry.coordinates() if self.init == "k-means" else None
        if self.model == "categorical":
            ids = distinct_rows(X if affinity is None else precomputed(affinity, X.shape[0]).data)
            if self.init == "random":
                return Categorical(ids, 0.01 * start.rng.standard_normal((*start.shape, len(ids))))
            return Categorical(ids, start.logits(X if points is None else points))
        network = Network(X, self.hidden, self.init if points is None else "random", start)
        if points is not None:
            rows = start.rows(X.shape[0])
            network.imitate(network.read(X, rows), start.logits(points[rows]))
        return network

    def _optimizer(self, model: Model) -> Optimizer:
        if self.learning_rate is None and not isinstance(model, Copies):
            return Ascent(model)
        rate = 0.003 if self.learning_rate is None else self.learning_rate
        return torch.optim.Adam(model.parameters(), rate, maximize=True, foreach=True)

    def _penalty(self, value: Tensor, training: Training, links: Links) -> Tensor:
        penalty, model = torch.zeros_like(value), training.model
        if self.l2 and isinstance(model, Network):
            penalty = self.l2 / training.geometry.unit * model.squared_weights()
        if len(links.pairs):  # scaled up for the divergences that grow far beyond 1
            weight = self.link_weight * value.detach().clamp_min(1)
            penalty = penalty + weight * links.strain(model, training.X, training.rng)
        return penalty

    def _is_tamed(self) -> bool:
        return self.learning_rate is None and super()._is_tamed()

    def _uses_kernel(self) -> bool:
        return self.model == "kernel" or super()._uses_kernel()

    def _probabilities(self, X: Matrix) -> Floats:
        if self._fitted_rows and self._fitted_rows != _fingerprint(X):
            raise ValueError(
                "model='categorical' knows only the rows that it was fitted on, all and in order. "
                "To predict others, use 'linear', 'mlp' or 'kernel'."
            )
        return super()._probabilities(X)


def _fingerprint(X: Matrix) -> str:
    parts = [X] if isinstance(X, np.ndarray) else [X.data, X.indices, X.indptr]
    return str(joblib.hash([np.asarray(part) for part in parts]))
