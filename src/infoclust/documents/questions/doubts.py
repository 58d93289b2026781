"""Say when the language model could not answer a question."""

import re
from copy import copy

import numpy as np
from sklearn.preprocessing import normalize

from infoclust._utils.types import Floats
from infoclust._utils.validation import warn_caller
from infoclust.documents.questions.embedder import AnswerEmbedder, probabilities
from infoclust.kl.information import mutual_information

_LEAST_INFORMATION, _MOST_ALIKE = 0.12, 0.95  # nats; the share of texts with one likeliest answer
_TOPIC_QUESTION, _TEXTS_COMPARED, _MOST_RESEMBLANCE = "What is the topic of this text?", 40, 0.4
_ASKS_FOR_TOPIC = re.compile(
    r"\b(topic|subject|theme|categor|(kind|type|sort) of|about\W*$)", re.IGNORECASE
)


def warn_if_unanswered(embedder: AnswerEmbedder, texts: list[str], vectors: Floats) -> None:
    """Warn if the answers in `vectors` hardly vary, or only repeat the topics of `texts`."""
    if len(texts) < 2:
        return
    probs, is_open = probabilities(vectors), embedder.answers is None
    advice = f"Reword the question, {'list the possible answers, ' * is_open}or try a larger model."
    is_same = np.bincount(probs.argmax(1)).max() >= _MOST_ALIKE * len(texts)
    can_repeat = is_open and not _ASKS_FOR_TOPIC.search(embedder.question)
    if is_same or mutual_information(probs / len(probs)) < _LEAST_INFORMATION:
        warn_caller(
            "The model's answers hardly vary, so these clusters may mean little. Either the "
            f"documents have one answer, or the model cannot tell. {advice}"
        )
    elif can_repeat and resemblance_to_topics(embedder, texts, vectors) > _MOST_RESEMBLANCE:
        warn_caller(
            "The model's answers mostly repeat the documents' topics. If you asked about "
            f"something else, it has not understood. {advice}"
        )


def resemblance_to_topics(embedder: AnswerEmbedder, texts: list[str], vectors: Floats) -> float:
    """Return the mean correlation between some texts' answers, and those to a question of topic."""
    rows = np.unique(np.linspace(0, len(texts) - 1, _TEXTS_COMPARED).astype(int))
    topics = copy(embedder).set_params(question=_TOPIC_QUESTION).transform([texts[i] for i in rows])
    first, second = (normalize(each - each.mean(0)) for each in (vectors[rows], topics))
    return float((first * second).sum(1).mean())
