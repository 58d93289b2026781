"""Atomic writes: a file is replaced completely, or not at all."""

import errno
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path; what is written there takes the place of `path` if all goes well.

    The new file gets no permission for other people that the old one lacked.
    """
    path = path.resolve()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".infoclust-") as folder:
            yield (unfinished := Path(folder, path.name))
            if path.exists():
                unfinished.chmod(unfinished.stat().st_mode & (path.stat().st_mode | 0o700))
            unfinished.replace(path)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EFBIG):  # these come without the file's name
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise
