"""Sample queries from the model, and choose those worth scoring."""

from collections import Counter
from collections.abc import Sequence
from itertools import cycle, islice

import numpy as np
import torch
from torch import Tensor

from infoclust._nn.backend import Tokens
from infoclust.generative.language_model import LanguageModel

TOP_K, TOP_P = 50, 0.99  # as in the paper


def sample(
    model: LanguageModel, inputs: Sequence[Tokens], seeds: Sequence[int], max_tokens: int
) -> Tensor:
    """Sample one query for each input, padded with -1 after its end token. This is a `Task`.

    A query that reaches `max_tokens` is truncated, and stands for every text with that prefix. Each
    row has its own seed, so it depends neither on its batch nor on torch's random state.
    """
    device = model.device
    draws = np.array([np.random.default_rng(seed).random(max_tokens) for seed in seeds], np.float32)
    next_logits = model.start_decoding(inputs)
    written = torch.empty(len(inputs), 0, dtype=torch.long, device=device)
    endings = torch.tensor(model.endings, dtype=torch.long, device=device)
    ended = torch.zeros(len(inputs), 1, dtype=torch.bool, device=device)
    queries = torch.nn.functional.pad(written, (0, max_tokens), value=-1)
    for draw in torch.from_numpy(draws).to(device).T:
        logits = next_logits(written)
        top, tokens = logits.topk(min(TOP_K, logits.shape[1]))
        probs = top.softmax(1)
        bounds = (probs * (probs.cumsum(1) - probs < TOP_P)).cumsum(1)
        chosen = tokens.gather(1, (bounds < draw[:, None] * bounds[:, -1:]).sum(1, keepdim=True))
        queries[:, written.shape[1]] = chosen.masked_fill(ended, -1)[:, 0]
        written = torch.cat([written, chosen], dim=1)
        ended |= torch.isin(chosen, endings)
        if ended.all():
            break
    opening = torch.tensor([model.opening] * len(inputs), dtype=torch.long, device=device)
    return torch.cat([opening, queries], dim=1)


def common_queries(samples: Sequence[Tokens], n_queries: int, n_prefixes: int) -> list[Tokens]:
    """Truncate `samples` to a tree of their most frequent prefixes; return its top leaves.

    Scoring costs one decoder step for each prefix. A step gives the probability of every next token
    at once, so leaves cost nothing. Each sample is therefore kept up to its first token outside the
    `n_prefixes` most frequent prefixes, the empty one included. Prefixes that many documents share
    grow long, and rare ones stay short. No leaf is a prefix of another, so the leaves are disjoint
    events. If there are fewer than `n_queries` leaves, the list repeats from the most frequent.

    >>> common_queries([(1, 2, 3), (1, 2, 4), (1, 5, 6), (7, 8, 9)], 3, n_prefixes=2)
    [(1, 2), (1, 5), (7,)]
    """
    counts = Counter(tokens[:depth] for tokens in samples for depth in range(len(tokens)))
    stems = set(sorted(counts, key=lambda prefix: (-counts[prefix], len(prefix)))[:n_prefixes])

    def leaf(tokens: Tokens) -> Tokens:
        prefixes = (tokens[:depth] for depth in range(1, len(tokens)))
        return next((prefix for prefix in prefixes if prefix not in stems), tokens)

    ranked = [query for query, _ in Counter(map(leaf, samples)).most_common()]
    return list(islice(cycle(ranked), n_queries))
