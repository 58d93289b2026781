"""Seeding code that draws from torch's global generator, such as a layer's first weights."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import torch

_turn = threading.RLock()


@contextmanager
def seeded(seed: int, device: torch.device | None = None) -> Iterator[None]:
    """Let torch train from `seed`, whatever the caller's state, and put that state back after.

    All threads share the generator, so they take turns here. Keep the block short where you can,
    and do not wait inside it for another thread that needs a turn.
    """
    gpus = range(torch.cuda.device_count() if device and device.type == "cuda" else 0)
    with _turn, torch.random.fork_rng(gpus, device_type="cuda"), torch.enable_grad():
        torch.default_generator.manual_seed(seed)
        for gpu in gpus:
            torch.cuda.default_generators[gpu].manual_seed(seed)
        yield
