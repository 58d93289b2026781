"""lda2vec (Moody 2016): skip-gram whose context vector includes the document's topic mixture."""

import numpy as np
import torch
from torch import nn
from torch.nn.functional import embedding, logsigmoid

from infoclust._utils.types import Floats, Ints

SIZE, WINDOW = 50, 5
NEGATIVES, NOISE_WORDS = 15, 64  # the weight of the negative samples, and their number
BATCH, STEPS, PASSES = 4096, 1200, 5  # at least so many steps, and so many passes over the words
PRIOR_WEIGHT = 0.01  # any stronger, and documents settle on topics before those mean anything


@torch.enable_grad()
def lda2vec(sequences: list[Ints], start: Floats, n_topics: int, seed: int) -> Floats:
    """Train on documents of word numbers, from (words, SIZE) vectors; return document vectors.

    A document's vector is softmax(its weights) @ topics. That plus a word's vector must tell the
    words near it from noise. A Dirichlet prior of concentration 1 / n_topics favours few topics.
    """
    rng, generator = np.random.default_rng(seed), torch.Generator().manual_seed(seed)
    tokens, lengths = np.concatenate(sequences), np.array([len(words) for words in sequences])
    owners, ends = np.repeat(np.arange(len(lengths)), lengths), lengths.cumsum()
    noise = np.bincount(tokens, minlength=len(start)) ** 0.75
    noise = np.cumsum(noise / noise.sum())

    pivots, targets = (nn.Parameter(torch.tensor(start).float() * scale) for scale in (0.1, 1))
    draws = torch.randn(n_topics, SIZE, generator=generator, dtype=torch.float32)
    topics = nn.Parameter(0.3 * draws)
    weights = nn.Parameter(torch.zeros(len(lengths), n_topics, dtype=torch.float32))
    bias = nn.Parameter(torch.full((), -np.log(NEGATIVES), dtype=torch.float32))
    optimizer = torch.optim.Adam([pivots, targets, topics, weights, bias], 0.01, fused=True)

    size = int(np.clip(len(tokens) // 40, 256, BATCH))  # many more passes would memorise words
    for _ in range(min(10 * len(lengths), max(STEPS, PASSES * len(tokens) // BATCH))):
        at = rng.integers(len(tokens), size=size)
        documents = owners[at]
        near = at + rng.integers(1, WINDOW + 1, size) * rng.choice([-1, 1], size)
        near = near.clip(ends[documents] - lengths[documents], ends[documents] - 1)
        wrong = np.searchsorted(noise, noise[-1] * rng.random(NOISE_WORDS))  # shared by the batch

        log_shares = embedding(torch.tensor(documents), weights).log_softmax(1)
        contexts = embedding(torch.tensor(tokens[at]), pivots) + log_shares.exp() @ topics
        real = (contexts * embedding(torch.tensor(tokens[near]), targets)).sum(1) + bias
        fake = contexts @ targets[wrong].T + bias
        prior = (1 / n_topics - 1) * log_shares.sum(1) / torch.tensor(lengths[documents])
        likelihood = logsigmoid(real) + NEGATIVES * logsigmoid(-fake).mean(1)
        optimizer.zero_grad()
        (-likelihood - PRIOR_WEIGHT * prior).mean().backward()
        optimizer.step()
    return (weights.softmax(1) @ topics).detach().numpy()
