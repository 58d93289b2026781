"""The tuned path: T5's forward pass, arranged for scoring many queries against each document.

It computes what transformers does, with the repeated work taken out:

- a document's cross-attention keys and values are made once, not once per query;
- queries share their common prefixes in a tree, and nothing is padded;
- the vocabulary is normalised in blocks that fit the processor's cache;
- each normalisation's gain is folded into the next matrix, which is packed for oneDNN.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from infoclust._nn.backend import NextLogits, Tokens, padded
from infoclust._nn.layers import ACTIVATIONS, attend, split_heads
from infoclust._nn.precision import Arithmetic, Linear
from infoclust._nn.prefix_tree import PrefixTree, prefix_trees

type _Memory = list[tuple[Tensor, ...]]  # see `_cross_attention_cache`

_MASKED = -1e9  # added to the attention score of a position that may not be seen
_PARTS = 4  # the layers are read from the model's file in this many parts, to save memory


def is_tunable(config: Any) -> bool:
    """Say whether `T5Backend` can run the model with this configuration."""
    return config.model_type in ("t5", "mt5") and config.dense_act_fn in ACTIVATIONS


class _Block:
    """The matrices of one encoder or decoder layer."""

    def __init__(self, block: Any, arithmetic: Arithmetic, activation: str) -> None:
        def after_norm(layer: Any, *linears: Any, activation: str = "") -> Linear:
            weight = torch.cat([linear.weight for linear in linears]) * layer.layer_norm.weight
            return arithmetic.linear(weight, activation)

        first, *middle, last = block.layer
        own, dense = first.SelfAttention, last.DenseReluDense
        self.qkv, self.out = (
            after_norm(first, own.q, own.k, own.v),
            arithmetic.linear(own.o.weight),
        )
        for layer in middle:  # only a decoder has one
            cross = layer.EncDecAttention
            self.cross_q = after_norm(layer, cross.q)
            self.cross_kv = arithmetic.linear(torch.cat([cross.k.weight, cross.v.weight]))
            self.cross_out = arithmetic.linear(cross.o.weight)
        gated = hasattr(dense, "wi_0")
        self.up = after_norm(last, dense.wi_0 if gated else dense.wi, activation=activation)
        self.gated = after_norm(last, dense.wi_1) if gated else None
        self.down = arithmetic.linear(dense.wo.weight)


class T5Backend:
    """A `Backend` with its own copy of the weights of a transformers T5, which it does not keep."""

    pad_to = 8

    def __init__(self, load: Callable[[], Any], arithmetic: Arithmetic) -> None:
        """Copy the weights in parts, each from a model that `load` returns and that is dropped.

        What has been read of a model's file stays in memory for as long as that model does.
        """
        self.dtype, self.device = arithmetic.dtype, arithmetic.device
        # These tables are only looked up, and half precision rounds far less than int8 does.
        tables = arithmetic.like.half() if arithmetic.precision == "int8" else arithmetic.like
        self._copy_ends(load(), arithmetic, tables)
        self.decoder: list[_Block] = []
        self.encoder: list[_Block] = []
        for part in range(_PARTS):
            self._copy_layers(load(), arithmetic, part)

    def _copy_ends(self, model: Any, arithmetic: Arithmetic, tables: Tensor) -> None:
        """Copy everything but the layers."""
        config, encoder, decoder, like = model.config, model.encoder, model.decoder, arithmetic.like
        self.n_heads, self.epsilon = config.num_heads, config.layer_norm_epsilon
        self.start = model.generation_config.decoder_start_token_id or 0
        head = model.lm_head.weight * decoder.final_layer_norm.weight
        if getattr(config, "scale_decoder_outputs", False):  # t5-small does, flan-t5 does not
            head *= config.d_model**-0.5
        head -= head.mean(0)  # the softmax is the same, and smaller logits round less
        self.head_blocks = [arithmetic.linear(w) for w in head.split(1024 if like.is_cpu else 8192)]
        self.head = head.to(tables)
        del head
        self.embedding = model.shared.weight.to(tables, copy=True)
        self.encoder_gain = encoder.final_layer_norm.weight.to(like, copy=True)
        self.encoder_bias = _PositionBias(encoder.block[0].layer[0].SelfAttention, like)
        self.decoder_bias = _PositionBias(decoder.block[0].layer[0].SelfAttention, like)

    def _copy_layers(self, model: Any, arithmetic: Arithmetic, part: int) -> None:
        """Copy the next of the `_PARTS` runs of layers, in the encoder and in the decoder."""
        for copies, stack in ((self.encoder, model.encoder), (self.decoder, model.decoder)):
            blocks = stack.block[len(copies) : len(stack.block) * (part + 1) // _PARTS]
            copies += [_Block(block, arithmetic, model.config.dense_act_fn) for block in blocks]

    def log_probs(self, inputs: Sequence[Tokens], queries: tuple[Tokens, ...]) -> Tensor:
        memory = self._cross_attention_cache(*self._encode(inputs))
        shape = len(inputs), len(queries), max(map(len, queries))
        totals = torch.zeros(shape, dtype=torch.float32, device=self.device)
        for tree in _trees(queries, self.start, self.device):
            states = self._decode(tree.tokens[None], tree.depths, tree.visible, memory)
            query, node, token = tree.edges
            wanted, column = token.unique(return_inverse=True)
            logits = (states.float() @ self.head[wanted].float().T)[:, node, column]
            totals[:, query, tree.depths[node]] = logits - self._log_normalizer(states)[:, node]
        return totals.sum(2)

    def first_step(self, inputs: Sequence[Tokens]) -> tuple[Tensor, Tensor]:
        encoded, padding = self._encode(inputs)
        real = (padding == 0).view(len(inputs), -1, 1)
        nothing = torch.empty(1, 0, dtype=torch.long, device=self.device)
        first = self._last_state(nothing, self._cross_attention_cache(encoded, padding))
        mean = (encoded.float() * real).sum(1) / real.sum(1)
        return torch.stack([mean, first.float()], dim=1), self._logits(first)

    def start_decoding(self, inputs: Sequence[Tokens]) -> NextLogits:
        distinct = list(dict.fromkeys(inputs))  # a small corpus is sampled many times over
        memory = self._cross_attention_cache(*self._encode(distinct))
        owners = torch.tensor([[distinct.index(row)] for row in inputs], device=self.device)

        def next_logits(written: Tensor) -> Tensor:
            cases, case = torch.cat([owners, written], 1).unique(dim=0, return_inverse=True)
            own = memory
            if len(cases) > len(distinct):
                own = [tuple(part.index_select(0, cases[:, 0]) for part in kept) for kept in memory]
            return self._logits(self._last_state(cases[:, 1:], own))[case]

        return next_logits

    def _encode(self, inputs: Sequence[Tokens]) -> tuple[Tensor, Tensor]:
        """Return the encoder's output, and the attention bias that hides its padding."""
        width = padded(len(inputs[0]), self.pad_to)
        ids = torch.tensor([row + (-1,) * (width - len(row)) for row in inputs], device=self.device)
        padding = ((ids < 0) * _MASKED).to(self.dtype)[:, None, None]
        bias = self.encoder_bias(torch.arange(width, device=self.device)) + padding
        return self._layers(self.encoder, ids, bias, []) * self.encoder_gain, padding

    def _cross_attention_cache(self, encoded: Tensor, padding: Tensor) -> _Memory:
        """Return the keys, values and padding mask that each decoder layer attends to."""
        both = (block.cross_kv(encoded) for block in self.decoder)
        return [(*split_heads(pair, 2, self.n_heads), padding) for pair in both]

    def _decode(self, ids: Tensor, depths: Tensor, visible: Tensor, memory: _Memory) -> Tensor:
        bias = self.decoder_bias(depths).masked_fill(~visible, _MASKED)
        return self._layers(self.decoder, ids, bias, memory)

    def _last_state(self, written: Tensor, memory: _Memory) -> Tensor:
        ids = functional.pad(written, (1, 0), value=self.start)
        depths = torch.arange(ids.shape[1], device=self.device)
        return self._decode(ids, depths, depths[:, None] >= depths, memory)[:, -1].contiguous()

    def _layers(self, blocks: list[_Block], ids: Tensor, bias: Tensor, memory: _Memory) -> Tensor:
        """Run a stack. One row of `ids` may serve all documents: it spreads at cross-attention."""
        x = self.embedding[ids].float()  # the residual stream is large, so it stays in float32
        for i, block in enumerate(blocks):
            query, key, value = split_heads(block.qkv(self._norm(x)), 3, self.n_heads)
            x += block.out(attend(query, key, value, bias))
            if memory:
                (query,) = split_heads(block.cross_q(self._norm(x)), 1, self.n_heads)
                x = x + block.cross_out(attend(query, *memory[i]))
            normed = self._norm(x)
            hidden = block.up(normed)
            x += block.down(block.gated(normed, hidden) if block.gated else hidden)
        return self._norm(x)

    def _norm(self, x: Tensor) -> Tensor:
        mean_square = torch.linalg.vector_norm(x, dim=-1, keepdim=True).square_() / x.shape[-1]
        normed: Tensor = x * mean_square.add_(self.epsilon).rsqrt_()
        return normed.to(self.dtype)

    def _logits(self, states: Tensor) -> Tensor:
        return torch.cat([block(states) for block in self.head_blocks], dim=-1)

    def _log_normalizer(self, states: Tensor) -> Tensor:
        """Return logsumexp over the vocabulary, through log_softmax, whose kernel is fused."""
        parts = []
        for block in self.head_blocks:
            logits = block(states).float()
            parts.append(logits[..., 0] - logits.log_softmax(-1)[..., 0])
        return torch.stack(parts).logsumexp(0)


class _PositionBias:
    """T5's relative position bias, which is added to the attention scores."""

    def __init__(self, attention: Any, like: Tensor) -> None:
        self.reach = reach = attention.relative_attention_max_distance  # constant beyond this
        self.by_distance = attention.compute_bias(2 * reach + 1, 2 * reach + 1)[0, :, reach]
        self.by_distance = self.by_distance.to(like, copy=True)

    def __call__(self, positions: Tensor) -> Tensor:
        distances = (positions - positions[:, None]).clamp(-self.reach, self.reach)
        bias: Tensor = self.by_distance[:, distances + self.reach]
        return bias


@lru_cache(maxsize=4)
def _trees(queries: tuple[Tokens, ...], start: int, device: torch.device) -> list[PrefixTree]:
    return list(prefix_trees(queries, start, device))
