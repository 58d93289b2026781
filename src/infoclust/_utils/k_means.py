"""scikit-learn's k-means, as the methods on texts call it."""

import numpy as np
from sklearn.cluster import KMeans, kmeans_plusplus

from infoclust._utils.types import Floats, Ints, Matrix


def k_means(rows: Matrix, k: int, seed: int, n_init: int) -> Ints:
    """Return the labels of the best of `n_init` runs."""

    def first_centers(X: Matrix, k: int, random_state: np.random.RandomState) -> Floats:
        # On float32, scikit-learn's seeding converts all the rows again for every centre.
        return np.asarray(kmeans_plusplus(X.astype(np.float64), k, random_state=random_state)[0])

    model = KMeans(k, init=first_centers, n_init=n_init, random_state=seed)
    return np.asarray(model.fit_predict(rows))
