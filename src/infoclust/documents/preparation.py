"""From the user's documents to a clean corpus."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

from numpy.typing import ArrayLike

from infoclust._utils.types import Seed
from infoclust._utils.validation import draw_seed
from infoclust.documents import EMBEDDING_METHODS
from infoclust.files.origin import Origin
from infoclust.text.boilerplate import find_boilerplate, remove_boilerplate
from infoclust.text.cleaning import check_documents, plain_text
from infoclust.text.corpus import Corpus
from infoclust.text.embedders import EmbedderChoice, check_embeddings
from infoclust.text.language import StopWords

PRIVATE = Origin(mode=0o600)  # of texts that did not come from a file


@dataclass(frozen=True)
class Prepared:
    """The `texts` as they came, the `boilerplate` found in them, and the `corpus` of the rest.

    `origin` says who may read a file that is made from them.
    """

    texts: list[str]
    boilerplate: list[str]
    corpus: Corpus
    origin: Origin = PRIVATE

    @classmethod
    def of(
        cls,
        texts: Iterable[str | None],
        method: str,
        random_state: Seed,
        embedder: EmbedderChoice,
        embeddings: ArrayLike | None,
        stop_words: StopWords,
        keep_boilerplate: bool = False,
    ) -> "Prepared":
        """Check these arguments of `cluster_documents`, then clean and count. No model loads."""
        if method not in EMBEDDING_METHODS and not (embedder is None and embeddings is None):
            raise ValueError(f"The method {method!r} reads no embeddings; 'best' and 'gemini' do.")
        documents, seed = check_documents(texts), draw_seed(random_state)
        vectors = None if embeddings is None else check_embeddings(embeddings, len(documents))
        plain = list(map(plain_text, documents))
        if not any(plain):
            raise ValueError(
                f"None of the {len(plain)} documents has anything to read: each is blank, "
                "punctuation, a link or a stock non-answer."
            )
        boilerplate = [] if keep_boilerplate else find_boilerplate(plain)
        cleaned = [remove_boilerplate(text, boilerplate) for text in plain]
        corpus = Corpus.fit(cleaned, seed, stop_words, vectors)
        return cls(documents, boilerplate, corpus, Origin.marked_on(texts) or PRIVATE)


def texts_digest(texts: list[str]) -> bytes:
    """Return a key by which these texts, in this order, are recognised without being stored."""
    digest = hashlib.sha256()
    for text in texts:
        digest.update(text.encode(errors="replace") + b"\xff")  # a byte that UTF-8 never has
    return digest.digest()
