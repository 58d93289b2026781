"""What the estimators that train on a GEMINI share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass

import numpy as np
import torch
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags, gen_batches
from sklearn.utils.validation import check_is_fitted

from infoclust._nn.devices import pick_device
from infoclust._nn.seeding import seeded
from infoclust._utils.arrays import by_size
from infoclust._utils.threads import keeping_settings, one_blas_thread
from infoclust._utils.types import Floats, Ints, Matrix, MatrixLike, Seed
from infoclust._utils.validation import (
    check_choice,
    check_enough_rows,
    check_non_negative_real,
    check_positive_int,
    draw_seed,
    warn_caller,
)
from infoclust.gemini.affinity import (
    Affinity,
    Pairwise,
    Params,
    cost_affinity,
    kernel_function,
    precomputed,
    precomputed_gram,
)
from infoclust.gemini.columns import warn_of_outliers
from infoclust.gemini.geometry import FDivergence, Geometry, KernelMMD, LinearMMD, Wasserstein
from infoclust.gemini.models import Model
from infoclust.gemini.objectives import DIVERGENCES, F_DIVERGENCES, MODES
from infoclust.gemini.rows import check_rows, column_names
from infoclust.gemini.training import Ascent, Optimizer, Training


@dataclass(eq=False, repr=False)
class GeminiEstimator(ClusterMixin, BaseEstimator):
    """The objective's parameters, restarts, prediction and scoring. See `GeminiClustering`."""

    n_clusters: int = 8
    _: KW_ONLY
    divergence: str = "mmd"
    mode: str = "ovo"
    kernel: str | Pairwise = "linear"
    kernel_params: Params = None
    metric: str | Pairwise = "euclidean"
    metric_params: Params = None
    batch_size: int | None = None
    n_init: int = 10
    max_iter: int = 300
    tol: float | None = 1e-3
    device: str = "auto"
    random_state: Seed = None

    def predict(self, X: MatrixLike) -> Ints:
        """Return the most probable cluster of each sample.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The samples, with the same features as in `fit`.

        Returns
        -------
        ndarray of shape (n_samples,)
            The cluster labels.
        """
        return np.asarray(self.predict_proba(X).argmax(1))

    @keeping_settings()
    def predict_proba(self, X: MatrixLike) -> Floats:
        """Return the probability p(cluster | sample) of each cluster.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The samples, with the same features as in `fit`.

        Returns
        -------
        ndarray of shape (n_samples, n_clusters)
            The probabilities. There is a column for each of the `n_clusters_` clusters in use.
        """
        check_is_fitted(self)
        return self._probabilities(check_rows(self, X, reset=False))

    @keeping_settings()
    def score(self, X: MatrixLike, y: None = None, *, affinity: MatrixLike | None = None) -> float:
        """Return the exact GEMINI of the predicted probabilities, without penalties.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The samples. The Wasserstein distance takes at most 10,000.
        y : None, default=None
            Ignored. It is there so that the estimator fits into pipelines.
        affinity : array-like or sparse matrix of shape (n_samples, n_samples), default=None
            The Gram or cost matrix of these samples. It is required if `fit` used one.

        Returns
        -------
        float
            The value of the objective. Higher is better.
        """
        check_is_fitted(self)
        if self._needs_affinity and affinity is None:
            raise ValueError("This model was fitted with affinity=...; pass it to score too.")
        X = check_rows(self, X, reset=False)
        return self._geometry(X, affinity).exact(self._probabilities(X), self.mode)

    def _check(self, X: MatrixLike, affinity: MatrixLike | None) -> Matrix:
        """Check the shared parameters, and return the checked rows."""
        check_positive_int(n_clusters=self.n_clusters, n_init=self.n_init, max_iter=self.max_iter)
        check_positive_int(batch_size=1 if self.batch_size is None else self.batch_size)
        check_non_negative_real(tol=0 if self.tol is None else self.tol)
        check_choice("divergence", self.divergence, DIVERGENCES)
        check_choice("mode", self.mode, MODES)
        if not all(isinstance(way, str) or callable(way) for way in (self.kernel, self.metric)):
            raise ValueError("kernel and metric are names or callables; a matrix goes in affinity.")
        X = check_rows(self, X, reset=True)
        check_enough_rows(X.shape[0], self.n_clusters)
        if self.batch_size is not None and self.batch_size < max(2, self.n_clusters):
            raise ValueError(
                f"batch_size={self.batch_size} cannot hold {self.n_clusters} clusters."
            )
        unused = {
            "metric": self.metric != "euclidean" and self.divergence != "wasserstein",
            "kernel": self.kernel != "linear" and not self._uses_kernel(),
            "affinity": affinity is not None and self.divergence in F_DIVERGENCES,
        }
        for name in filter(unused.get, unused):
            warn_caller(f"{name} has no effect with divergence={self.divergence!r}.")
        if affinity is not None or "precomputed" not in (self.kernel, self.metric):
            warn_of_outliers(X, column_names(self))
        self._needs_affinity = affinity is not None and self.divergence not in F_DIVERGENCES
        self._kernel = None
        if self.kernel != "precomputed":
            self._kernel = kernel_function(self.kernel, self.kernel_params, X)
        return X

    def _uses_kernel(self) -> bool:
        return self.divergence == "mmd"

    def _trains_on_log(self) -> bool:
        return (self.divergence, self.mode) == ("chi2", "ovo")

    def _geometry(self, X: Matrix, affinity: MatrixLike | None) -> Geometry:
        if self.divergence in F_DIVERGENCES:
            return FDivergence(self.divergence, self._trains_on_log())
        is_mmd = self.divergence == "mmd"
        if affinity is not None or (self.kernel if is_mmd else self.metric) == "precomputed":
            given = X if affinity is None else affinity, X.shape[0]
            if is_mmd:
                return KernelMMD(precomputed_gram(*given))
            return Wasserstein(precomputed(*given))
        if not is_mmd:
            cost = cost_affinity(self.metric, self.metric_params, X)
            return Wasserstein(cost, self.metric == "euclidean")
        return LinearMMD(X) if self.kernel == "linear" else KernelMMD(Affinity(X, self._kernel))

    @contextmanager
    def _seeded(self, has_own_module: bool = False) -> Iterator[np.random.Generator]:
        """Prepare torch for a fit. Only a user's own module draws from torch's global generator."""
        seed, device = draw_seed(self.random_state), pick_device(self.device)
        with seeded(seed, device) if has_own_module else torch.enable_grad(), one_blas_thread():
            yield np.random.default_rng(seed)

    def _training(
        self,
        model: Model,
        X: Matrix,
        geometry: Geometry,
        rng: np.random.Generator,
        max_batch_size: int = 10**9,
    ) -> Training:
        """Set up training. `max_batch_size` caps the default batch, for a model that needs it."""
        n = X.shape[0]
        size = min(n if n <= geometry.full_batch_rows else geometry.batch_rows, max_batch_size)
        size = self.batch_size or max(size, 10 * self.n_clusters)
        return Training(model.to(pick_device(self.device)), X, geometry, self.mode, size, rng)

    def _train_and_keep_best(self, training: Training, optimizer: Optimizer) -> None:
        patience = 5 if isinstance(optimizer, Ascent) else 30  # fixed steps start slowly
        history = training.run(optimizer, self.max_iter, self.tol, patience)
        _, self.restart_scores_ = training.evaluate()
        best = int(self.restart_scores_.argmax())
        self.history_, self.n_iter_ = history[:, best], len(history)
        training.model.keep(best)

    def _number_clusters(self, model: Model, X: Matrix) -> None:
        """Keep the trained model on the CPU, and number the clusters that it uses by size."""
        self._model = model.for_prediction()
        logits = self._logits(X)
        self._used = by_size(logits.argmax(1))
        self.labels_: Ints = logits[:, self._used].argmax(1)
        self.n_clusters_ = len(self._used)

    def _probabilities(self, X: Matrix) -> Floats:
        return np.asarray(softmax(self._logits(X)[:, self._used], axis=1))

    @torch.no_grad()
    def _logits(self, X: Matrix) -> Floats:
        parts = gen_batches(X.shape[0], 2000)
        logits = [self._model(self._model.read(X, rows))[0].T for rows in parts]
        return torch.cat(logits).double().numpy()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
