"""The forward pass of the two default sentence models, arranged for a laptop.

It computes what sentence-transformers does. But the texts of a batch are laid end to end instead of
padded, the matrices are packed, and neither that library nor transformers is imported, which alone
takes longer than embedding a thousand sentences.
"""

from collections.abc import Callable, Iterator
from itertools import groupby

import torch
from safetensors.torch import load_file
from sklearn.utils import gen_batches
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from infoclust._nn import ENGLISH_MODEL, MULTILINGUAL_MODEL
from infoclust._nn.hub import REVISIONS, model_file
from infoclust._nn.layers import attend, split_heads
from infoclust._nn.parallel import map_batches
from infoclust._nn.precision import Arithmetic, Linear

SIZES = {ENGLISH_MODEL: (6, 256), MULTILINGUAL_MODEL: (12, 128)}  # layers, and the most tokens
_HEADS, _WIDTH = 12, 384
_BATCH_TOKENS, _RUN_PAIRS = 1024, 2**16  # so that states and attention stay in the cache


class MiniLM:
    """A small BERT, and the mean of its last states. Using it changes nothing in it."""

    n_special_tokens = 2

    def __init__(self, name: str, arithmetic: Arithmetic) -> None:
        n_layers, self.max_tokens = SIZES[name]
        self.arithmetic, self.like, device = arithmetic, arithmetic.like, arithmetic.device
        self.fingerprint = f"{name} {REVISIONS[name]} torch.{arithmetic.precision} {device.type}"
        self.weights = load_file(model_file(name, "model.safetensors"))
        self.tokenizer = Tokenizer.from_file(model_file(name, "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.tokenizer.encode_special_tokens = True  # "[SEP]" in a document is text

        words, positions, token_types = (
            self.weights[f"embeddings.{part}_embeddings.weight"]
            for part in ("word", "position", "token_type")
        )
        self.words, self.positions = words.to(device), (positions + token_types[0]).to(device)
        self.first_norm = self._norm("embeddings")
        self.layers = [self._layer(f"encoder.layer.{i}") for i in range(n_layers)]
        del self.weights

    def spans(self, texts: list[str]) -> list[list[tuple[int, int]]]:
        """Return, for each text, where each of its tokens starts and ends."""
        encodings = self.tokenizer.encode_batch(texts, add_special_tokens=False)
        return [encoding.offsets for encoding in encodings]

    def encode(self, texts: list[str]) -> Tensor:
        """Return the (texts, width) embeddings of the first `max_tokens` tokens."""
        whole = (encoding.ids for encoding in self.tokenizer.encode_batch_fast(texts))
        ids = {row: each[:-1][: self.max_tokens - 1] + each[-1:] for row, each in enumerate(whole)}
        vectors, batches = torch.empty(len(texts), _WIDTH), list(_batches(ids))
        inputs = [[ids[row] for row in rows] for rows in batches]
        done = map_batches(self._forward, inputs, self.like.device)
        for rows, found in zip(batches, done, strict=True):
            vectors[rows] = found.cpu()
        return vectors

    @torch.inference_mode()
    def _forward(self, texts: list[list[int]]) -> Tensor:
        runs = [  # (texts, their common length)
            (part.stop - part.start, length)
            for length, alike in groupby(map(len, texts))
            for part in gen_batches(len(list(alike)), max(1, _RUN_PAIRS // length**2))
        ]
        tokens = [(token, position) for text in texts for position, token in enumerate(text)]
        spare = -len(tokens) % 64  # oneDNN compiles a kernel for each shape, so keep them few
        ids, positions = torch.tensor(tokens + [(0, 0)] * spare, device=self.like.device).T

        def by_run(x: Tensor) -> Iterator[Tensor]:
            """Yield the (texts, positions, width) states of each run of equally long texts."""
            parts = x[: len(tokens)].split([count * length for count, length in runs])
            return (part.unflatten(0, run) for part, run in zip(parts, runs, strict=True))

        x = self.first_norm((self.words[ids] + self.positions[positions]).to(self.like))
        attended = torch.zeros_like(x)
        for qkv, out, norm, up, down, last_norm in self.layers:
            for source, target in zip(by_run(qkv(x)), by_run(attended), strict=True):
                target.copy_(attend(*split_heads(source, 3, _HEADS)))
            x = norm(out(attended).add_(x))
            x = last_norm(down(up(x)).add_(x))
        return torch.cat([states.mean(1) for states in by_run(x.float())])

    def _layer(self, name: str) -> list[Callable[[Tensor], Tensor]]:
        for kind in ("weight", "bias"):  # attention's scale, applied once
            self.weights[f"{name}.attention.self.query.{kind}"] *= (_WIDTH / _HEADS) ** -0.5
        return [
            self._linear([f"{name}.attention.self.{part}" for part in ("query", "key", "value")]),
            self._linear([f"{name}.attention.output.dense"]),
            self._norm(f"{name}.attention.output"),
            self._linear([f"{name}.intermediate.dense"], "gelu"),
            self._linear([f"{name}.output.dense"]),
            self._norm(f"{name}.output"),
        ]

    def _linear(self, names: list[str], activation: str = "") -> Linear:
        weight, bias = self._stacked(names)
        return self.arithmetic.linear(weight, activation, bias)

    def _norm(self, name: str) -> Callable[[Tensor], Tensor]:
        weight, bias = self._stacked([f"{name}.LayerNorm"])
        return lambda x: functional.layer_norm(x, [_WIDTH], weight, bias, 1e-12)

    def _stacked(self, names: list[str]) -> list[Tensor]:
        """Return the weights, and the biases, of those modules side by side."""
        parts = ([self.weights[f"{n}.{kind}"] for n in names] for kind in ("weight", "bias"))
        return [torch.cat(part).to(self.like) for part in parts]


def _batches(ids: dict[int, list[int]]) -> Iterator[list[int]]:
    """Group the texts, from short to long, about `_BATCH_TOKENS` tokens at a time."""
    rows, size = list[int](), 0
    for row in sorted(ids, key=lambda row: len(ids[row])):
        if size + len(ids[row]) > _BATCH_TOKENS:
            yield rows
            rows, size = [], 0
        rows.append(row)
        size += len(ids[row])
    yield rows
