"""From the bytes of a file to its text."""

import re
from collections.abc import Sequence
from pathlib import Path

import chardet

from infoclust.files.limits import MAX_BYTES
from infoclust.files.notices import counted, notify

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def decode(path: Path, encoding: str | None) -> tuple[str, str | None]:
    """Return a file's text, and its encoding if that was a guess which the user should check."""
    raw = path.read_bytes()
    era = chardet.EncodingEra.MODERN_WEB
    used = encoding or chardet.detect(raw, encoding_era=era, max_bytes=MAX_BYTES)["encoding"]
    if used is None:
        raise ValueError(f"{path.name} is not text. If it is, name its encoding with --encoding.")
    try:
        text = raw.decode(used).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise ValueError(
            f"line {line} of {path.name} is not {used}: it holds the byte {raw[error.start]:02X}. "
            "Retype that character, or name the file's encoding with --encoding."
        ) from None
    is_sure = encoding or text.isascii() or used.lower().startswith("utf")
    return text, None if is_sure else used


def announce_guesses(guesses: Sequence[tuple[str, str, str]]) -> None:
    """Tell of the guessed encodings, each given with its file's name and text, and show a word."""
    for encoding in dict.fromkeys(encoding for _, _, encoding in guesses):
        names, texts = zip(*((n, t) for n, t, e in guesses if e == encoding), strict=True)
        word = next(w for w in re.finditer("[^\0- ]+", texts[0]) if not w[0].isascii())[0]
        notify(
            f"Read {counted(names, 'file')} as {encoding}, which gives {word[:40]!r}. "
            "If that is wrong, name the encoding with --encoding."
        )


def split_lines(text: str) -> list[str]:
    """Unlike str.splitlines, this leaves form feeds and Unicode's separators inside a line."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def without_half_characters(text: str) -> str:
    """Put U+FFFD for each lone surrogate, such as half an emoji, which UTF-8 cannot hold."""
    return _HALF_CHARACTER.sub("\ufffd", text)
