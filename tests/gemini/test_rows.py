import numpy as np
import pytest
import torch
from sklearn.datasets import make_blobs

from infoclust import GeminiClustering
from infoclust.gemini import rows


@pytest.mark.parametrize("settings", [{}, {"model": "kernel", "kernel": "rbf"}])
def test_rows_that_are_scaled_once_train_as_those_scaled_for_each_batch(settings, monkeypatch):
    X, _ = make_blobs(2100, 4, random_state=0)
    model = GeminiClustering(3, batch_size=700, n_init=2, max_iter=3, random_state=0, **settings)
    once = model.fit(X).history_
    monkeypatch.setattr(rows, "_MOST_KEPT", 0)
    np.testing.assert_allclose(model.fit(X).history_, once, rtol=1e-4)


def test_no_row_is_read_again_for_a_later_batch():
    table, asked = torch.arange(9000.0).view(-1, 2), []
    read = rows.read_once(lambda some: asked.append(some) or table[some], len(table))
    asked.clear()
    assert read(np.array([4499, 0])).tolist() == [[8998, 8999], [0, 1]] and not asked
