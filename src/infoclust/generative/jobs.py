"""Run a language model over many documents: in batches, in parallel, and resumably."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import torch
from joblib import Parallel, delayed
from joblib.parallel import get_active_backend
from numpy.typing import NDArray
from torch import Tensor

from infoclust._nn.backend import Tokens, padded
from infoclust._nn.parallel import map_batches
from infoclust._utils.row_cache import RowCache
from infoclust.generative.language_model import LanguageModel, load_language_model

# A document's tokens, and a seed for the tasks that sample.
type Item = tuple[Tokens, int]
# (model, inputs, seeds, an argument common to all) -> one row per input.
type Task = Callable[[LanguageModel, Sequence[Tokens], Sequence[int], Any], Tensor]


@dataclass(frozen=True)
class Runner:
    """Names a model rather than holding it, so it is cheap to send to a worker process."""

    name: str
    precision: str
    device: str
    cache_dir: str | Path | None
    n_jobs: int | None

    @property
    def model(self) -> LanguageModel:
        return load_language_model(self.name, self.precision, self.device)

    def map(
        self,
        task: Task,
        inputs: Sequence[Tokens],
        argument: Any,
        progress: Callable[[int], object],
        seeds: Sequence[int] | None = None,
    ) -> NDArray[Any]:
        """Return `task`'s row for each input. Repeats are computed once, and cached rows never."""
        model = self.model
        items = list(zip(inputs, seeds or [0] * len(inputs), strict=True))
        cache = None
        if self.cache_dir is not None:
            cache = RowCache(self.cache_dir, (model.fingerprint, task.__name__, argument))
        rows = cache.get(set(items)) if cache else {}
        missing = set(items) - rows.keys()
        progress(len(items) - len(missing))

        # Scoring is fastest when a batch stays in the processor's cache. The other tasks decode
        # one position per document, and need more documents to fill a matrix product.
        tokens = (768 if task is score else 3072) if model.device.type == "cpu" else 12288
        batches = list(_batches(missing, model.backend.pad_to, tokens))
        alike = replace(self, precision=model.precision)  # another machine's "auto" may differ
        compute = partial(alike._compute, task, argument)
        if (self.n_jobs or get_active_backend()[1] or 1) == 1:
            results = map_batches(compute, batches, model.device)
        else:
            workers = Parallel(n_jobs=self.n_jobs, return_as="generator_unordered")
            results = workers(map(delayed(compute), batches))
        for done in results:
            if cache:
                cache.put(done)
            rows |= done
            progress(len(done))
        return np.stack([rows[item] for item in items])

    def _compute(self, task: Task, argument: Any, batch: list[Item]) -> dict[Item, NDArray[Any]]:
        inputs, seeds = zip(*batch, strict=True)
        with torch.inference_mode():
            rows = task(self.model, inputs, seeds, argument).cpu().numpy()
        if not np.isfinite(rows).all():
            raise ValueError(f"The model {self.name!r} gave NaN or infinite log-probabilities.")
        return dict(zip(batch, rows, strict=True))


def _batches(items: set[Item], step: int, budget: int) -> Iterator[list[Item]]:
    """Batch items whose lengths round up to one multiple of `step`, `budget` tokens at a time."""

    def width(item: Item) -> int:
        return padded(len(item[0]), step)

    for length, alike in groupby(sorted(items, key=lambda item: (width(item), item)), width):
        group = list(alike)
        size = max(1, budget // max(length, 64))  # the decoder's side is at least that wide
        yield from (group[low : low + size] for low in range(0, len(group), size))


def score(
    model: LanguageModel, inputs: Sequence[Tokens], _: object, queries: tuple[Tokens, ...]
) -> Tensor:
    """Return log p(query | input) for every pair. This is a `Task`."""
    return model.backend.log_probs(inputs, queries)


def first_step(model: LanguageModel, inputs: Sequence[Tokens], _: object, tokens: Tokens) -> Tensor:
    """Return log p(first token) for `tokens`, then two hidden states. This is a `Task`."""
    states, logits = model.backend.first_step(inputs)
    return torch.cat([logits.float().log_softmax(-1)[:, list(tokens)], states.flatten(1)], dim=1)
