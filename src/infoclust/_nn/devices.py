"""Where torch computes, in what precision, and from which seed."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch


def pick_device(device: str) -> torch.device:
    """Return the device of that name; "auto" is a CUDA GPU if there is one."""
    if device == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.empty(0, device=device).device
    except (AssertionError, RuntimeError) as error:  # torch asserts that it was built for CUDA
        raise ValueError(f"device={device!r} cannot be used here: {error}") from error


def has_fast_bfloat16(device: torch.device) -> bool:
    """Without hardware for it, bfloat16 is slower than float32. (T5 overflows in float16.)"""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    if device.type != "cpu" or torch.backends.cpu.get_cpu_capability() != "AVX512":
        return False
    try:  # both are private, and a build without oneDNN lacks the second
        in_hardware = torch.cpu._is_avx512_bf16_supported()
        return bool(in_hardware and torch.ops.mkldnn._is_mkldnn_bf16_supported())
    except (AttributeError, RuntimeError):
        return False


@contextmanager
def seeded(seed: int, device: torch.device | None = None) -> Iterator[None]:
    """Let torch train from `seed`, whatever the caller's state, and put that state back after."""
    gpus = range(torch.cuda.device_count() if device and device.type == "cuda" else 0)
    with torch.random.fork_rng(gpus, device_type="cuda"), torch.enable_grad():
        torch.default_generator.manual_seed(seed)
        for gpu in gpus:
            torch.cuda.default_generators[gpu].manual_seed(seed)
        yield
