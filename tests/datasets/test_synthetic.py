import numpy as np
import pytest
from scipy import stats

from infoclust import celeux_one, celeux_two, gstm


def test_gstm():
    X, y = gstm(8000, alpha=3, df=2, random_state=0)
    noise = X - 3 * np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])[y]
    assert np.bincount(y).tolist() == [2000] * 4
    assert stats.kstest(noise[y < 3].ravel(), "norm").pvalue > 0.01
    assert stats.kstest((noise[y == 3] ** 2).mean(1), stats.f(2, 2).cdf).pvalue > 0.01


def test_celeux_one():
    X, y = celeux_one(9000, p=2, mu=0.6, random_state=0)
    for k, mean in enumerate([0.6, -0.6, 0]):
        assert X[y == k].mean(0) == pytest.approx([mean] * 5 + [0, 0], abs=0.07)
        assert np.cov(X[y == k].T) == pytest.approx(np.eye(7), abs=0.1)


def test_celeux_two():
    X, y = celeux_two(100_000, random_state=0)
    means = np.array([X[y == k, :2].mean(0) for k in range(4)])
    assert means.ravel() == pytest.approx([0, 0, 4, 0, 0, 2, 4, 2], abs=0.03)
    design = np.column_stack([np.ones(len(X)), X[:, :2]])
    fitted = np.linalg.lstsq(design, X[:, 2:])[0]
    assert fitted[0] == pytest.approx([0, *np.arange(0, 4.1, 0.4)], abs=0.05)
    assert fitted[1:, [0, 4, 8, 9]].T.ravel() == pytest.approx(
        [0.5, 1, 2, -4, 2, 1, 0, 0], abs=0.02
    )
    errors = np.cov((X[:, 2:] - design @ fitted).T)
    assert errors.diagonal() == pytest.approx(
        [1, 1, 1, 0.5, 0.5, 2.5, 1.5, 3, 5, 1, 1, 1], rel=0.03
    )
    assert [errors[5, 6], errors[7, 8]] == pytest.approx([3**0.5 / 2, 3**0.5], rel=0.05)


@pytest.mark.parametrize("generator", [gstm, celeux_one, celeux_two])
def test_seeds(generator):
    first, again, other = (generator(20, random_state=seed)[0] for seed in (0, 0, 1))
    assert (first == again).all() and (first != other).all()
