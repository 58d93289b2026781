"""Refuse a question or answers that cannot be asked. This file loads no model."""

import re
from collections.abc import Iterable, Mapping

from infoclust._utils.validation import check_texts

MOST_ANSWERS, _MOST_CHARACTERS, _ANSWER_CHARACTERS = 100, 500, 100


def check_question(by: object, answers: Iterable[str] | None) -> tuple[str, list[str] | None]:
    """Return the question and the answers with single spaces, or raise a ValueError."""
    if not isinstance(by, str) or not re.search(r"\w", by):
        raise ValueError(f"by must be a question, such as 'What went wrong?'; got {by!r:.60}.")
    if len(by) > _MOST_CHARACTERS:
        raise ValueError(f"The question may have {_MOST_CHARACTERS} characters, not {len(by):,}.")
    if answers is None:
        return " ".join(by.split()), None
    if isinstance(answers, str | Mapping):
        raise ValueError(f"answers must be a list, such as ['yes', 'no']; got {answers!r:.60}.")
    options = [" ".join(answer.split()) for answer in check_texts(answers)]
    if not 2 <= len(options) <= MOST_ANSWERS:
        raise ValueError(f"Give from 2 to {MOST_ANSWERS} answers, not {len(options)}.")
    folded = [answer.casefold() for answer in options]
    for answer in options:
        if not 0 < len(answer) <= _ANSWER_CHARACTERS:
            raise ValueError(
                f"An answer needs 1 to {_ANSWER_CHARACTERS} characters; got {answer!r:.60}."
            )
        if folded.count(answer.casefold()) > 1:
            raise ValueError(f"The answer {answer!r} is given twice.")
    return " ".join(by.split()), options


def check_other_arguments(
    n_clusters: int | str, method: str, answers: list[str] | None, *embeddings: object
) -> None:
    """Refuse those arguments of `cluster_documents` that contradict a question."""
    if method not in ("best", "generative"):
        raise ValueError(f"A question is answered by generative clustering, not by {method!r}.")
    if any(each is not None for each in embeddings):
        raise ValueError(
            "A question needs no embedder or embeddings. To change its model, use model."
        )
    if answers and n_clusters not in ("auto", len(answers)):
        raise ValueError(
            f"The {len(answers)} answers are the clusters, so their number cannot be {n_clusters}."
        )
