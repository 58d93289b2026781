"""One reader for each set of numbers. Each returns a table, and the class name of each row."""

from typing import Any

import numpy as np
import pandas as pd
import sklearn.datasets
from scipy.io import arff

from infoclust._utils.extras import require_course
from infoclust.datasets.sources import fetch

type Rows = tuple[pd.DataFrame, Any]


def usps() -> Rows:
    require_course("Reading usps", "h5py")
    import h5py

    with h5py.File(fetch("usps/usps.h5")) as file:
        pixels, digits = (
            np.concatenate([file["train"][key], file["test"][key]]) for key in ("data", "target")
        )
    return pd.DataFrame(pixels).add_prefix("pixel_"), digits


def mnist5k() -> Rows:
    table = pd.read_csv(fetch("mnist5k/mnist_5k.csv.gz"), header=None)
    return table.iloc[:, :-1].add_prefix("pixel_"), table.iloc[:, -1]


def congress() -> Rows:
    table = pd.read_csv(fetch("congress_votes/house-votes-84.data"), skipinitialspace=True)
    party = table.pop("Class")
    return table.map({"y": 1, "n": -1, "?": 0}.get), party


def heart() -> Rows:
    table = pd.DataFrame(arff.loadarff(fetch("heart_statlog/heart-statlog.arff"))[0])
    disease = table.pop("class").str.decode("ascii")
    return table, disease


def scikit_learn(name: str) -> Rows:
    bunch = getattr(sklearn.datasets, f"load_{name}")(as_frame=True)
    return bunch.data, bunch.target_names[bunch.target]
