"""The general path: any sequence-to-sequence or causal model, through its own forward pass."""

import inspect
from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor

from infoclust._nn.backend import NextLogits, Tokens

_STEMS_AT_ONCE = 32


class GeneralBackend:
    """A `Backend` that reads each document once, then decodes queries of like length together.

    The two kinds of model differ only in `_read`. A sequence-to-sequence model hands the decoder
    its encoder's output; a causal one hands itself its key-value cache.
    """

    pad_to = 1  # so no input is padded, and none needs a mask

    def __init__(self, model: Any, device: torch.device) -> None:
        self.model, self.device = model.to(device), device
        self.seq2seq = model.config.is_encoder_decoder
        self.ids_name = "decoder_input_ids" if self.seq2seq else "input_ids"
        # transformers is renaming this argument and output, within the versions that we allow.
        renamed = "cache" in inspect.signature(model.forward).parameters
        self.cache_name = "cache" if renamed else "past_key_values"

    def log_probs(self, inputs: Sequence[Tokens], queries: tuple[Tokens, ...]) -> Tensor:
        totals = torch.zeros(len(inputs), len(queries), dtype=torch.float32, device=self.device)
        chunks = list(_stem_chunks(queries, self.device))
        for total, document in zip(totals, inputs, strict=True):
            first, context = self._read([document])
            for stems, members, rows, targets in chunks:
                ids = torch.cat([first.expand(len(stems), 1), stems], dim=1)
                output = self.model(**{self.ids_name: ids}, **self._repeat(context, len(stems)))
                steps = torch.arange(targets.shape[1], device=self.device)
                picked = output.logits.float().log_softmax(-1)[rows[:, None], steps, targets]
                total[members] = picked.masked_fill(targets < 0, 0).sum(1)
        return totals

    def first_step(self, inputs: Sequence[Tokens]) -> tuple[Tensor, Tensor]:
        if self.seq2seq:
            first, context = self._read(inputs)
            output = self.model(decoder_input_ids=first, **context, output_hidden_states=True)
            read, writing = output.encoder_last_hidden_state, output.decoder_hidden_states[-1]
        else:
            ids = torch.tensor(inputs, device=self.device)
            output = self.model(input_ids=ids, output_hidden_states=True, logits_to_keep=1)
            read = writing = output.hidden_states[-1]
        states = torch.stack([read.float().mean(1), writing[:, -1].float()], dim=1)
        return states, output.logits[:, -1]

    def start_decoding(self, inputs: Sequence[Tokens]) -> NextLogits:
        first, context = self._read(inputs)

        def next_logits(written: Tensor) -> Tensor:
            latest = torch.cat([first, written], dim=1)[:, -1:]
            output = self.model(**{self.ids_name: latest}, **context, use_cache=True)
            context[self.cache_name] = output[self.cache_name]
            logits: Tensor = output.logits[:, -1]
            return logits

        return next_logits

    def _read(self, inputs: Sequence[Tokens]) -> tuple[Tensor, dict[str, Any]]:
        """Return the first token to decode from, and the arguments that carry the documents."""
        ids = torch.tensor(inputs, device=self.device)
        if self.seq2seq:
            first = torch.full_like(ids[:, :1], self.model.generation_config.decoder_start_token_id)
            return first, {"encoder_outputs": (self.model.get_encoder()(input_ids=ids)[0],)}
        if ids.shape[1] == 1:
            return ids, {}
        output = self.model.base_model(input_ids=ids[:, :-1], use_cache=True)
        return ids[:, -1:], {self.cache_name: output[self.cache_name]}

    def _repeat(self, context: dict[str, Any], n: int) -> dict[str, Any]:
        """Copy the context of one document for `n` queries."""
        if self.seq2seq:
            return {"encoder_outputs": (context["encoder_outputs"][0].expand(n, -1, -1),)}
        context = deepcopy(context)  # the forward pass appends to the cache
        for cache in context.values():
            cache.batch_repeat_interleave(n)
        return context


def _stem_chunks(queries: Sequence[Tokens], device: torch.device) -> Iterator[list[Tensor]]:
    """Group queries by their stem, which is all but the last token and all that must be decoded.

    Yields padded stems, the queries that they serve, the stem of each, and their tokens or -1.
    """
    served: dict[Tokens, list[int]] = {}
    for j, query in enumerate(queries):
        served.setdefault(query[:-1], []).append(j)
    by_length = sorted(served, key=len)
    for low in range(0, len(by_length), _STEMS_AT_ONCE):
        stems = by_length[low : low + _STEMS_AT_ONCE]
        width = len(stems[-1])
        members, rows = zip(*((j, i) for i, s in enumerate(stems) for j in served[s]), strict=True)
        padded = [stem + (0,) * (width - len(stem)) for stem in stems]
        targets = [queries[j] + (-1,) * (width + 1 - len(queries[j])) for j in members]
        parts = (padded, members, rows, targets)
        yield [torch.tensor(part, dtype=torch.long, device=device) for part in parts]
