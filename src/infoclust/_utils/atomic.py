"""Write a file whole or not at all."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path; what is written there takes the place of `path` if all goes well."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".infoclust-") as folder:
        yield (unfinished := Path(folder, path.name))
        if path.exists():  # a private file stays private
            unfinished.chmod(path.stat().st_mode)
        unfinished.replace(path)
