"""Print each notice and warning of a run as one plain line, and keep it for the outputs."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

from infoclust.files.notices import FileNotice


@contextmanager
def printing_caveats() -> Iterator[list[str]]:
    """Yield a list that gains each message as it is printed."""
    caveats: list[str] = []

    def show(message: Warning | str, *_: object, **__: object) -> None:
        caveats.append(str(message))
        if isinstance(message, FileNotice):
            print(message, flush=True)
        else:
            print(f"infoclust: warning: {message}", file=sys.stderr)

    # Python's own setting keeps the current folder off the import path of any worker process.
    with warnings.catch_warnings(), patch.dict(os.environ, PYTHONSAFEPATH="1"):
        warnings.simplefilter("always", FileNotice)
        warnings.showwarning = show
        yield caveats
