"""Where torch computes, and in what precision."""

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
