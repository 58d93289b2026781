"""What a language model answers, as two tasks for `generative.jobs.Runner`.

An answer often starts with a filler, as "a movie" does, which says nothing. So the model is led
past its likeliest fillers, and an answer is known by the first token that is not one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import regex
import torch
from torch import Tensor
from torch.nn import functional

from infoclust._nn.backend import Tokens
from infoclust.generative.language_model import LanguageModel

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

N_KEPT = 200  # of a document's likeliest answers
_STEPS = 3  # T5 spells "a" in two tokens
_LEAST_CHANCE = 0.01  # of the fillers so far, for the model to be led further
_WRITTEN_TOKENS, _MOST_WORDS = 7, 3
# Other function words, such as "no", "she" and "after", can be answers.
_FILLER_WORDS = """an are as at be by did for from had has have in is it its my of on that the there
they this to was were with you your"""
_FILLER = regex.compile(rf"\W*(?:[a-z]|{'|'.join(_FILLER_WORDS.split())})?\W*", regex.IGNORECASE)
_WORD = regex.compile(r"\w+(?:['’-]\w+)*")


@dataclass(frozen=True)
class _Vocabulary:
    """What each token is. Tokens that differ only in case or spacing share their `number`."""

    is_filler: Tensor
    is_answer: Tensor
    number: Tensor


def likeliest_answers(model: LanguageModel, inputs: Sequence[Tokens], *_: object) -> Tensor:
    """Return each input's `N_KEPT` likeliest answers, as (inputs, 2, N_KEPT). This is a `Task`.

    The first of an input's two rows holds the answers' numbers, and the second their probabilities.
    """
    probs, number = _first_words(model, inputs)[0].sum(1), _vocabulary(model.tokenizer).number
    top = torch.zeros_like(probs).index_add_(1, number, probs).topk(min(N_KEPT, len(number)))
    return torch.stack([top.indices.float(), top.values], dim=1)


def complete_answer(
    model: LanguageModel, inputs: Sequence[Tokens], numbers: Sequence[int], _: object
) -> Tensor:
    """Force each input's answer to start with one of `numbers`, and finish it. This is a `Task`.

    A row holds the position of that token, and then all the tokens generated.
    """
    probs, fillers = _first_words(model, inputs)
    is_wanted = _vocabulary(model.tokenizer).number == torch.tensor(numbers)[:, None, None]
    starts, tokens = torch.unravel_index((probs * is_wanted).flatten(1).argmax(1), probs.shape[1:])
    next_logits, written = model.start_decoding(inputs), fillers[:, :0]
    for step in range(_WRITTEN_TOKENS):
        token = next_logits(written).argmax(1).cpu().where(starts != step, tokens)
        token = token.where(step >= starts, fillers[:, min(step, _STEPS - 1)])
        written = torch.cat([written, token[:, None]], dim=1)
        if torch.isin(written, torch.tensor(model.endings)).any(1).all():
            break
    spare = written.new_zeros(len(inputs), _WRITTEN_TOKENS - written.shape[1])
    return torch.cat([starts[:, None], written, spare], dim=1)


def as_name(model: LanguageModel, completed: Sequence[int]) -> str:
    """Return a row of `complete_answer` as a short answer, or as one word of a long one."""
    position, *written = completed
    end = next((i for i, token in enumerate(written) if token in model.endings), None)
    start, text = (
        str(model.tokenizer.decode(part, skip_special_tokens=True))
        for part in (written[: position + 1], written[:end])
    )
    words = [word[0] for word in _WORD.finditer(text) if word.end() >= len(start.rstrip(".,:;!?"))]
    is_whole = end is not None and len(words) <= _MOST_WORDS
    return " ".join(words if is_whole else words[:1]).lower()


def unique_prefixes(model: LanguageModel, options: Sequence[Tokens]) -> tuple[Tokens, ...]:
    """Truncate each option to its shortest prefix that has a word and starts no other option.

    Scoring the remaining tokens would penalise long answers, which a model tends to shorten.
    """
    is_answer = _vocabulary(model.tokenizer).is_answer

    def is_enough(prefix: Tokens) -> bool:
        is_unique = sum(option[: len(prefix)] == prefix for option in options) == 1
        return is_unique and bool(is_answer[list(prefix)].any())

    return tuple(
        next(filter(is_enough, (option[:n] for n in range(1, len(option)))), option)
        for option in options
    )


def _first_words(model: LanguageModel, inputs: Sequence[Tokens]) -> tuple[Tensor, Tensor]:
    """Return p(the fillers so far, then a token), as (inputs, steps, tokens), and those fillers."""
    vocabulary, next_logits = _vocabulary(model.tokenizer), model.start_decoding(inputs)
    joint = torch.zeros(len(inputs), _STEPS, len(vocabulary.number))
    fillers, chance = torch.zeros(len(inputs), _STEPS, dtype=torch.long), torch.ones(len(inputs), 1)
    for step in range(_STEPS):
        probs = next_logits(fillers[:, :step]).softmax(1).cpu() * chance
        probs = functional.pad(probs, (0, joint.shape[2] - probs.shape[1]))  # BART lacks a token
        joint[:, step] = probs * vocabulary.is_answer
        chance, fillers[:, step, None] = (probs * vocabulary.is_filler).max(1, keepdim=True)
        if not (chance := chance * (chance >= _LEAST_CHANCE)).any():
            break
    return joint, fillers


@lru_cache(maxsize=1)
def _vocabulary(tokenizer: "PreTrainedTokenizerBase") -> _Vocabulary:
    texts = tokenizer.batch_decode([[token] for token in range(len(tokenizer))])
    is_text = torch.ones(len(texts), dtype=torch.bool)
    is_text[[*tokenizer.added_tokens_decoder]] = False
    is_filler = torch.tensor([bool(_FILLER.fullmatch(text)) for text in texts])
    first: dict[str, int] = {}
    number = [first.setdefault(text.strip().lower(), token) for token, text in enumerate(texts)]
    return _Vocabulary(is_text & is_filler, is_text & ~is_filler, torch.tensor(number))
