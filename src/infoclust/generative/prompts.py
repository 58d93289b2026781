"""From documents and a prompt to the token ids that the model reads."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from infoclust._nn.backend import Tokens
from infoclust.generative.language_model import LanguageModel

# No one of these suits every corpus: keywords separate kinds of news, while a topic or a title
# picks out names. Lower case stops a heading's capitals from passing for a subject.
DEFAULT_PROMPTS = (
    'Text: "{}" What is the topic of this text?',
    "Text: {lower} List the keywords of this text.",
    "Generate a short title for the following text. Text: {lower} Title:",
)
# For a corpus of long documents: two prompts read the opening, and two the keywords of the whole.
LONG_PROMPTS = (
    *DEFAULT_PROMPTS[:2],
    *(prompt.replace("{lower}", "{keywords}") for prompt in DEFAULT_PROMPTS[1:]),
)

_SLOT = re.compile(r"\{(lower|keywords|)\}")
_PADDING = re.compile(r"\s{8,}")
_TEXTS_AT_ONCE = 256


@dataclass
class Prompted:
    """Documents as the model reads them, and what was lost on the way."""

    inputs: list[Tokens]
    n_cut: int = 0  # documents that go on after the cut
    n_chars_cut: int = 0
    n_unreadable: int = 0  # documents made mostly of characters that the tokenizer lacks


def check_prompts(prompt: str | Sequence[str]) -> list[str]:
    """Return one or several prompts as a list, each having one place for the document."""
    prompts = list(prompt) if isinstance(prompt, list | tuple) else [prompt]
    if not prompts or not all(isinstance(p, str) and len(_SLOT.findall(p)) == 1 for p in prompts):
        raise ValueError(
            "Each prompt needs exactly one {} or {lower} or {keywords} for the document, "
            f"got {prompt!r}."
        )
    return [str(p) for p in prompts]


def apply_prompt(
    model: LanguageModel, prompt: str, texts: Sequence[str], max_tokens: int, room: int
) -> Prompted:
    """Put the first `max_tokens` tokens of each text in `prompt`, leaving `room` for a query.

    A chat model gets the prompt as its user's message.
    """
    tokenizer = model.tokenizer
    is_chat = model.is_causal and bool(tokenizer.chat_template)
    if is_chat:
        prompt = tokenizer.apply_chat_template(
            [{"role": "user", "content": prompt}], tokenize=False, add_generation_prompt=True
        )
    before, slot, after = _SLOT.split(prompt, maxsplit=1)
    result = Prompted([])
    for low in range(0, len(texts), _TEXTS_AT_ONCE):
        chunk = [t.lower() if slot == "lower" else t for t in texts[low : low + _TEXTS_AT_ONCE]]
        with model.encoding:
            filled = [before + text + after for text in _cut(tokenizer, chunk, max_tokens, result)]
            encoded = tokenizer(filled, add_special_tokens=not is_chat, verbose=False)
        result.inputs += [tuple(ids) or model.endings[:1] for ids in encoded["input_ids"]]

    longest = max(map(len, result.inputs), default=0)
    needed = longest + room if model.is_causal else max(longest, room)
    if model.max_length is not None and needed > model.max_length:
        raise ValueError(
            f"The model has {model.max_length} positions, but a prompted document and a query "
            f"need {needed}. Lower max_doc_tokens, max_sampling_tokens or the queries' length."
        )
    return result


def encode_queries(model: LanguageModel, queries: list[str]) -> tuple[Tokens, ...]:
    """Return the tokens of each of `queries` as a whole output, with the token that ends it."""
    queries = as_plain_text(model.tokenizer, queries)
    with model.encoding:
        if not model.is_causal:
            return tuple(map(tuple, model.tokenizer(text_target=queries)["input_ids"]))
        encoded = model.tokenizer(queries, add_special_tokens=False)["input_ids"]
    return tuple((*ids, model.tokenizer.eos_token_id) for ids in encoded)


def unreadable(model: object, count: int, total: int) -> str:
    """Say that `count` documents are in a script that the model of this name does not know."""
    return (
        f"{model} has no tokens for most characters in {count} of {total} documents, so "
        "it cannot tell them apart. Use a model that knows their script, or KLClustering."
    )


def as_plain_text(tokenizer: Any, texts: Sequence[str]) -> list[str]:
    """Put a space inside each control token that is spelt out, such as `</s>`, so that it is text.

    Lone surrogates, which broken JSON leaves behind and tokenizers refuse, become "?".
    """
    special = [str(token) for token in tokenizer.added_tokens_decoder.values() if token.special]
    controls = re.compile("|".join(map(re.escape, special)) or "(?!)")
    spaced = (controls.sub(lambda found: f"{found[0][0]} {found[0][1:]}", text) for text in texts)
    return [text.encode(errors="replace").decode() for text in spaced]


def _cut(tokenizer: Any, texts: list[str], max_tokens: int, tally: Prompted) -> list[str]:
    """Return the opening of each text, and add what is lost to `tally`."""
    whole = as_plain_text(tokenizer, [_PADDING.sub(" ", text.strip()) for text in texts])
    heads = [text[: 32 * max_tokens] for text in whole]  # never tokenise a book to keep a line
    found = tokenizer(heads, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
    unknown_id, openings = tokenizer.unk_token_id, []
    for text, head, ids, spans in zip(
        whole, heads, found["input_ids"], found["offset_mapping"], strict=True
    ):
        opening = head[: spans[max_tokens][0]].rstrip() if len(ids) > max_tokens else head
        read = zip(ids[:max_tokens], spans, strict=False)
        unknown = sum(end - start for token, (start, end) in read if token == unknown_id)
        tally.n_cut += len(opening) < len(text)
        tally.n_chars_cut += len(text) - len(opening)
        tally.n_unreadable += unknown > len(opening) / 2
        openings.append(opening)
    return openings
