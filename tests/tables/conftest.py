import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def people():
    """Forty tenants, then twenty owners."""
    rng, owns = np.random.default_rng(0), np.arange(60) >= 40
    return pd.DataFrame(
        {
            "age": np.where(owns, rng.integers(55, 70, 60), rng.integers(20, 40, 60)),
            "income": rng.normal(np.where(owns, 5200, 1800), 200).round(2),
            "home": np.where(owns, "owns", "rents"),
            "height": rng.normal(1.7, 0.1, 60).round(2),
        }
    )


@pytest.fixture
def finds_owners():
    return lambda result: result.labels.tolist() == [0] * 40 + [1] * 20
