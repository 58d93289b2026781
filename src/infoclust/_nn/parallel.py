"""Give each core a batch of its own.

torch would share every operation among the cores, which then wait for each other thousands of times
a second. Whole batches side by side are faster, above all on a machine that has other work to do.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import torch
from threadpoolctl import ThreadpoolController

_MOST_WORKERS = 8  # more would contend for the GIL, so further cores are shared among these


def map_batches[Batch, Result](
    function: Callable[[Batch], Result], batches: Sequence[Batch], device: torch.device
) -> Iterator[Result]:
    """Yield `function` of each batch, in order, using as many threads as torch is allowed."""
    cores = torch.get_num_threads() if device.type == "cpu" else 1
    if (workers := min(cores, len(batches), _MOST_WORKERS)) <= 1:
        yield from map(function, batches)
        return
    with ThreadPoolExecutor(workers, initializer=_limit, initargs=(cores // workers,)) as pool:
        yield from pool.map(function, batches)


def _limit(cores: int) -> None:
    """Set OpenMP's limit for this thread alone. torch.set_num_threads would reach others too."""
    torch.get_num_threads()  # torch sets that limit itself, on a thread's first call
    _openmp().limit(limits=cores)


@cache
def _openmp() -> ThreadpoolController:
    return ThreadpoolController().select(prefix=["libgomp", "libiomp", "libomp"])
