"""The recurrent convolutional network of Lai et al. (2015), trained on pseudo-labels."""

import copy
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from infoclust._nn.seeding import seeded
from infoclust._utils.types import Floats, Ints
from infoclust.text.corpus import Corpus

WORD_SIZE, CONTEXT_SIZE, FEATURES = 100, 50, 200
PIECE = 16  # words
DROPOUT = 0.3  # on the pooled features
BATCH, PIECES_PER_EXAMPLE = 64, 8
MAX_CHECKS, PATIENCE = 30, 3  # evaluations of the validation loss
_PIECES_AT_ONCE = 1024


class RCNN(nn.Module):
    """A tanh layer over each word and its left and right contexts, max-pooled into features h.

    A long document is split into short pieces, and its h is the mean of theirs. A single maximum
    over hundreds of words would record which topics occur, but not how much of the text they take
    up. The word vectors are frozen, because training them overfits the pseudo-labels.
    """

    def __init__(self, word_vectors: Floats, n_clusters: int) -> None:
        super().__init__()
        vectors = torch.tensor(np.pad(word_vectors, [(1, 0), (0, 0)])).float()  # 0 is padding
        self.words = nn.Embedding.from_pretrained(8 * vectors, padding_idx=0)
        self.contexts = nn.RNN(
            WORD_SIZE, CONTEXT_SIZE, batch_first=True, bidirectional=True, dtype=torch.float32
        )
        self.mix = nn.Linear(WORD_SIZE + 2 * CONTEXT_SIZE, FEATURES, dtype=torch.float32)
        self.classes = nn.Linear(FEATURES, n_clusters, dtype=torch.float32)

    def forward(self, pieces: Tensor) -> Tensor:
        """Return h for each of the (pieces, PIECE) runs of words."""
        vectors = self.words(pieces)
        rightward, leftward = self.contexts(vectors)[0].chunk(2, -1)
        left = nn.functional.pad(rightward, (0, 0, 1, -1))  # the state before each word
        right = nn.functional.pad(leftward, (0, 0, -1, 1))
        mixed: Tensor = self.mix(torch.cat([left, vectors, right], -1))
        return mixed.masked_fill_(pieces[..., None] == 0, -torch.inf).max(1).values.tanh()

    def pooled(self, documents: list[Ints]) -> Tensor:
        """Return for each document the mean h of its pieces, weighted by their words."""
        pieces = torch.from_numpy(np.concatenate(documents))
        h = torch.cat([self(some) for some in pieces.split(_PIECES_AT_ONCE)])
        owners = torch.tensor(np.repeat(np.arange(len(documents)), [len(d) for d in documents]))
        words = (pieces > 0).sum(1, keepdim=True).float()
        sums = h.new_zeros(len(documents), FEATURES).index_add(0, owners, h * words)
        return sums / h.new_zeros(len(documents), 1).index_add(0, owners, words).clamp_min(1)


class RecurrentNetwork:
    """Trains an `RCNN`, and reads texts with it."""

    uses_embeddings = False

    @torch.enable_grad()
    def fit(self, corpus: Corpus, targets: Ints, n_clusters: int) -> Self:
        """Train on the `targets` that are not -1, stopping early on a held-out tenth of them."""
        rng, documents = np.random.default_rng(corpus.seed), _pieces(corpus)
        train, held = _validation_split(targets, rng)
        whole = [documents[row] for row in held]
        word_vectors = corpus.word_vectors(WORD_SIZE)
        with seeded(corpus.seed):
            model = RCNN(word_vectors, n_clusters)
            generator = torch.Generator().set_state(torch.get_rng_state())  # a private copy
        optimizer = torch.optim.Adam(model.parameters(), 0.003, fused=True)
        truth, self.history = torch.tensor(targets).long(), list[float]()

        def loss(rcnn: Any, rows: Ints, examples: list[Ints]) -> Tensor:
            h = rcnn.pooled(examples)
            if rcnn.training:  # torch's own dropout would draw from the generator of all threads
                kept = torch.empty_like(h).bernoulli_(1 - DROPOUT, generator=generator)
                h = h * (kept / (1 - DROPOUT))
            return nn.functional.cross_entropy(rcnn.classes(h), truth[rows])

        steps = int(np.clip(len(train) // BATCH, min(len(train), 50), 200))  # between checks
        # What is checked and kept is a moving average of the weights, which is less noisy.
        average = AveragedModel(model, multi_avg_fn=get_ema_multi_avg_fn(1 - 1 / steps)).eval()
        while len(self.history) < MAX_CHECKS:
            for rows in rng.choice(train, (steps, min(BATCH, len(train)))):
                optimizer.zero_grad()
                loss(model, rows, [_crop(documents[row], rng) for row in rows]).backward()
                optimizer.step()
                average.update_parameters(model)
            with torch.no_grad():
                self.history.append(loss(average.module, held, whole).item())
            if self.history[-1] <= min(self.history):
                self.model: Any = copy.deepcopy(average.module)
            if len(self.history) > PATIENCE and (
                min(self.history[-PATIENCE:]) > min(self.history[:-PATIENCE]) - 0.005
            ):
                break
        return self

    @torch.no_grad()
    def read(self, corpus: Corpus) -> tuple[Floats, Floats]:
        """Return each text's features h, and its probabilities of the clusters."""
        h = self.model.pooled(_pieces(corpus))
        return h.numpy(), self.model.classes(h).softmax(1).numpy()


def _pieces(corpus: Corpus) -> list[Ints]:
    """Cut each text into rows of PIECE word numbers, padded; it gets at least one row."""
    padded = (np.pad(w + 1, (0, -len(w) % PIECE if len(w) else PIECE)) for w in corpus.sequences)
    return [words.reshape(-1, PIECE) for words in padded]


def _crop(pieces: Ints, rng: np.random.Generator) -> Ints:
    """Augment a document: take a few of its pieces at random, and drop some of their words."""
    some = pieces[rng.permutation(len(pieces))[:PIECES_PER_EXAMPLE]]
    return np.asarray(some * (rng.random(some.shape) > 0.15))


def _validation_split(targets: Ints, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Hold out every tenth row of each cluster. If there is none, validate on the training rows."""
    rows = rng.permutation(np.flatnonzero(targets >= 0))
    rows = rows[np.argsort(targets[rows], kind="stable")]
    is_held = (np.arange(len(rows)) - np.searchsorted(targets[rows], targets[rows])) % 10 == 9
    return rows[~is_held], rows[is_held] if is_held.any() else rows
