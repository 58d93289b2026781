"""How the user hears of whatever was passed over, changed or guessed in a file."""

import warnings
from collections.abc import Sequence


class FileNotice(UserWarning):
    """Something in a file was passed over, changed or guessed."""


def notify(message: str) -> None:
    """Warn every time, and without quoting a line of code, since the cause is in the file."""
    warnings.warn_explicit(message, FileNotice, "infoclust", 0)


def counted(items: Sequence[object], noun: str) -> str:
    """Say how many items there are, and which come first.

    >>> counted([4, 7, 9, 12], "blank line")
    '4 blank lines (4, 7, 9, ...)'
    """
    first = ", ".join(map(str, items[:3])) + ", ..." * (len(items) > 3)
    return f"{len(items):,} {noun}{'s' * (len(items) != 1)} ({first})"
