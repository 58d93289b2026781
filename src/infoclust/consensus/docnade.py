"""DocNADE (Larochelle and Lauly 2012): a neural autoregressive topic model."""

import numpy as np
import torch
from torch import nn

from infoclust._nn.seeding import seeded
from infoclust._utils.types import Floats, Ints, Sparse

UNITS = 100
BATCH, STEPS, PASSES = 128, 800, 15  # at least so many steps, and so many passes over the documents


@torch.enable_grad()
def docnade(counts: Sparse, seed: int) -> Floats:
    """Train on sparse (documents, words) counts; return each document's hidden units.

    With the words v_1, v_2, ... in random order, the model is

        p(v_i | the words before) = softmax(b + U tanh(c + sum_{j<i} W[:, v_j]))[v_i].

    The order of the earlier words does not matter, and any later word is as likely to come next.
    So a step cuts each document at one random place, and predicts all the later words at once.
    """
    (n, n_words), rng = counts.shape, np.random.default_rng(seed)
    with seeded(seed):
        read = nn.EmbeddingBag(
            n_words, UNITS, mode="sum", include_last_offset=True, dtype=torch.float32
        )
        write = nn.Linear(UNITS, n_words, dtype=torch.float32)
        nn.init.normal_(read.weight, std=0.01)
    c = nn.Parameter(torch.zeros(UNITS, dtype=torch.float32))
    write.bias.data = torch.tensor(np.log(counts.sum(0) + 1), dtype=torch.float32)

    def hidden(rows: Sparse, seen: Ints) -> torch.Tensor:
        words, starts = torch.tensor(rows.indices).long(), torch.tensor(rows.indptr).long()
        return torch.tanh(c + read(words, starts, torch.tensor(seen).float()))

    optimizer = torch.optim.Adam([c, *read.parameters(), *write.parameters()], 0.005, fused=True)
    for _ in range(min(10 * n, max(STEPS, PASSES * n // BATCH))):
        rows = counts[rng.integers(n, size=min(n, BATCH))]
        owners = np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr))
        seen = rng.binomial(rows.data, rng.random(rows.shape[0])[owners])
        later = rows.data - seen
        shares = torch.tensor(later / np.bincount(owners, later)[owners].clip(1)).float()
        log_probs = write(hidden(rows, seen)).log_softmax(1)
        optimizer.zero_grad()
        (-shares @ log_probs[owners, rows.indices]).backward()
        optimizer.step()
    return hidden(counts, counts.data).detach().numpy()
