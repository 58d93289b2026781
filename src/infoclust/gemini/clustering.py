"""One estimator for every objective and every model."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from infoclust._migrations import earlier_fingerprints
from infoclust._utils.threads import keeping_settings
from infoclust._utils.types import Floats, Ints, Matrix, MatrixLike
from infoclust._utils.validation import check_choice, check_non_negative_real, check_positive_int
from infoclust.gemini.affinity import precomputed, precomputed_gram
from infoclust.gemini.base import GeminiEstimator
from infoclust.gemini.columns import warn_of_offsets
from infoclust.gemini.geometry import Geometry
from infoclust.gemini.links import Links, Pairs
from infoclust.gemini.models import Categorical, Copies, KernelNetwork, Model, Network
from infoclust.gemini.rows import column_names, distinct_rows, warn_of_repeats
from infoclust.gemini.starts import Initializer
from infoclust.gemini.training import Ascent, Optimizer, Training

MODELS = ("linear", "mlp", "kernel", "categorical")


@dataclass(eq=False, repr=False, kw_only=True)
class GeminiClustering(GeminiEstimator):
    """Cluster by training a classifier to maximise a generalised mutual information (GEMINI).

    The model outputs p(cluster | sample), and is trained without labels by gradient ascent on
    `gemini_objective`. That objective is high when the clusters' distributions over the samples are
    far apart.

    Parameters
    ----------
    n_clusters : int, default=8
        The maximum number of clusters. Training may leave some of them empty.
    divergence : {"mmd", "wasserstein", "kl", "tv", "hellinger", "chi2"}, default="mmd"
        The distance between distributions; see `gemini_objective`.
    mode : {"ovo", "ova"}, default="ovo"
        Whether each cluster is compared with each other one (one-vs-one) or with the whole data
        (one-vs-all).
    kernel : str or callable, default="linear"
        The kernel of "mmd" and of `model="kernel"`. It is the name of a scikit-learn kernel, a
        function from two arrays of samples to the matrix between them, or "precomputed" if `X` is
        the Gram matrix.
    kernel_params : dict, default=None
        Keyword arguments for the kernel. If `gamma` is not given, it is scaled to the spread of the
        data.
    metric : str or callable, default="euclidean"
        The transport cost of "wasserstein". It is the name of a scikit-learn metric, "geodesic", a
        function from two arrays of samples to the matrix between them, or "precomputed" if `X` is
        the cost matrix.
    metric_params : dict, default=None
        Keyword arguments for the metric, such as `n_neighbors` for "geodesic".
    batch_size : int, default=None
        The number of samples in a training step. None takes all of them up to 10,000 (3,000 with a
        Gram matrix, 1,000 with a cost matrix), and mini-batches beyond that.
    n_init : int, default=10
        The number of restarts. They are trained together, and the best one is kept.
    max_iter : int, default=300
        The maximum number of epochs.
    tol : float or None, default=1e-3
        Training stops once the last few epochs have gained less than this fraction of the
        objective. None runs all `max_iter` epochs.
    device : str, default="auto"
        The torch device to compute on. "auto" takes a CUDA GPU if there is one.
    random_state : int, Generator, RandomState or None, default=None
        The seed of the initialisation and of the mini-batches.
    model : {"linear", "mlp", "kernel", "categorical"} or callable, default="linear"
        The classifier. "linear" is softmax regression, "mlp" adds a hidden layer, and "kernel" is
        softmax regression on Nyström features of the kernel. "categorical" has free logits for each
        sample, and cannot predict new ones. A callable `model(n_features, n_clusters)` must return
        a new torch module that maps a batch of unscaled samples to logits.
    init : {"k-means", "random"}, default="k-means"
        How the built-in models start: from softened k-means boundaries, or from small random
        weights. The papers use "random", which leaves more clusters empty.
    hidden : int, default=50
        The number of hidden units of "mlp".
    l2 : float, default=0.0
        The weight of a penalty on the squared weights of "linear", "mlp" or "kernel". With "kl" and
        "ova" this gives regularised information maximisation (RIM).
    link_weight : float, default=1.0
        The penalty for violating all the constraints given to `fit`, on a scale on which the
        objective is about 1.
    learning_rate : float, default=None
        A number trains with Adam at that rate, as the papers do. None adapts the step size during
        training, or uses Adam at 0.003 for your own module. With None, one-vs-one "chi2" is trained
        on log(1 + D) for each pair of clusters, because D itself favours one huge cluster.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        The cluster of each sample. Clusters are numbered from the largest.
    n_clusters_ : int
        The number of clusters that are not empty.
    history_ : ndarray of shape (n_epochs,)
        The training objective of the best restart in each epoch, averaged over the batches. For
        "wasserstein" it is an entropic estimate, which is lower than the exact `score`.
    restart_scores_ : ndarray of shape (n_init,)
        The final objective of each restart, less any penalties.
    n_iter_ : int
        The number of epochs run.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names. It exists only if `X` had column names that are all strings.

    References
    ----------
    L. Ohl et al., "Generalised mutual information for discriminative clustering", NeurIPS, 2022.
    https://arxiv.org/abs/2210.06300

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
        X: MatrixLike,
        y: None = None,
        *,
        affinity: MatrixLike | None = None,
        must_link: Pairs = None,
        cannot_link: Pairs = None,
    ) -> Self:
        """Train the model, and cluster the samples.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The samples, or their Gram or cost matrix if the kernel or metric is "precomputed".
        y : None, default=None
            Ignored. It is there so that the estimator fits into pipelines.
        affinity : array-like or sparse matrix of shape (n_samples, n_samples), default=None
            A symmetric Gram matrix for "mmd", or cost matrix for "wasserstein". The objective uses
            it in place of the kernel or the metric, while the model still reads `X`.
        must_link : array-like of shape (n_pairs, 2), default=None
            Pairs of row indices that should share a cluster. The constraints are soft.
        cannot_link : array-like of shape (n_pairs, 2), default=None
            Pairs of row indices that should be in different clusters.

        Returns
        -------
        Self
            The fitted estimator.
        """
        check_choice("init", self.init, ("k-means", "random"))
        check_positive_int(hidden=self.hidden)
        check_non_negative_real(l2=self.l2, link_weight=self.link_weight)
        if self.learning_rate is not None:
            check_non_negative_real(learning_rate=self.learning_rate)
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
                X, affinity, geometry, Initializer((self.n_init, self.n_clusters), rng)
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
        """The trained module, if `model` is a callable.

        Its outputs keep their own order, which may differ from the numbering of `labels_`.
        """
        if not isinstance(self._model, Copies):
            raise AttributeError("module_ exists only when model is a function.")
        return self._model.copies[0]

    def _make_model(
        self, X: Matrix, affinity: MatrixLike | None, geometry: Geometry, start: Initializer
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
            network.initialize_from(network.read(X, rows), start.logits(points[rows]))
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
            penalty = penalty + weight * links.violation(model, training.X, training.rng)
        return penalty

    def _trains_on_log(self) -> bool:
        return self.learning_rate is None and super()._trains_on_log()

    def _uses_kernel(self) -> bool:
        return self.model == "kernel" or super()._uses_kernel()

    def _probabilities(self, X: Matrix) -> Floats:
        if self._fitted_rows and not _has_fingerprint(X, self._fitted_rows):
            raise ValueError(
                "model='categorical' knows only the rows that it was fitted on, all and in order. "
                "To predict others, use 'linear', 'mlp' or 'kernel'."
            )
        return super()._probabilities(X)


def _fingerprint(X: Matrix) -> str:
    """Return a hash of the values of `X` that is the same under any version of Python or NumPy."""
    digest = hashlib.sha256(f"{X.shape[0]} {X.shape[1]}".encode())
    for array in _arrays(X):
        digest.update(np.ascontiguousarray(array, "<f8").data)
    return digest.hexdigest()


def _has_fingerprint(X: Matrix, stored: str) -> bool:
    return stored == _fingerprint(X) or stored in earlier_fingerprints(_arrays(X))


def _arrays(X: Matrix) -> list[Floats | Ints]:
    return [X] if isinstance(X, np.ndarray) else [X.data, X.indices, X.indptr]
