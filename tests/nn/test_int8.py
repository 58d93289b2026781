"""The integer layer stays close to the exact one, whatever the rows and their company."""

import threading

import pytest
import torch
from torch.nn import functional

from infoclust._nn import int8
from infoclust._nn.int8 import Int8Linear, has_fast_int8
from infoclust._nn.parallel import map_batches
from infoclust._nn.precision import Arithmetic

CPU = torch.device("cpu")
needs_int8 = pytest.mark.skipif(not has_fast_int8(), reason="this processor has no AVX2")


def draws(*shapes, seed=0):
    generator = torch.Generator().manual_seed(seed)
    return (torch.randn(shape, generator=generator) for shape in shapes)


def relative_errors(found, exact):
    return (found - exact).norm(dim=-1) / exact.norm(dim=-1)


@needs_int8
@pytest.mark.parametrize(("seed", "width"), [(0, 36), (1, 384), (2, 512), (3, 2048)])
def test_each_row_is_close_whatever_its_scale_and_outliers(seed, width):
    weight, x, gate = draws((96, width), (2, 600, width), (2, 600, 96), seed=seed)
    x[..., 3] *= 300  # as in T5's states
    x *= torch.logspace(-6, 6, 600)[:, None]
    found = Int8Linear(weight, x)(x, gate)
    assert relative_errors(found, (x @ weight.T) * gate).max() < 0.05


@needs_int8
@pytest.mark.parametrize("activation", ["gelu", "gelu_new"])
def test_bias_activation_and_a_row_of_zeros(activation):
    weight, bias, x = draws((96, 64), (96,), (5, 64))
    x[0] = 0
    exact = functional.gelu(functional.linear(x, weight, bias))
    assert relative_errors(Int8Linear(weight, x, activation, bias)(x), exact).max() < 0.03


@needs_int8
def test_a_row_does_not_depend_on_its_batch():
    weight, x = draws((96, 128), (300, 128))
    x[1:] *= 1000
    layer = Int8Linear(weight, x)
    assert torch.equal(layer(x)[:1], layer(x[:1]))


@needs_int8
def test_the_largest_products_do_not_overflow():
    x = torch.zeros(1, 64)
    x[0, 0] = 1  # the transform makes every entry of this row the largest
    assert Int8Linear(x, x)(x).item() == pytest.approx(1, abs=1e-3)


@needs_int8
def test_nan_is_not_hidden():
    weight, x = draws((8, 64), (2, 64))
    x[0, 5] = torch.nan
    assert Int8Linear(weight, x)(x).isnan().all(1).tolist() == [True, False]


def test_float32_stands_in_where_int8_cannot_run(monkeypatch):
    assert Arithmetic.choose("int8", CPU, is_tuned=False).precision == "float32"
    monkeypatch.setattr(torch.ops, "onednn", object())
    assert not int8.has_fast_int8.__wrapped__()


def test_batches_keep_their_order_and_only_their_threads_are_limited(two_torch_threads):
    found = list(map_batches(lambda i: (i, torch.get_num_threads()), range(64), CPU))
    assert found == [(i, 1) for i in range(64)]
    later = threading.Thread(target=lambda: found.append(torch.get_num_threads()))
    later.start()
    later.join()
    assert found[-1] == torch.get_num_threads() == 2
