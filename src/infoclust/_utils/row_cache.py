"""Results of a model, kept on disk one document at a time, so that a run can resume."""

import hashlib
import io
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

FILE, EMBEDDINGS_FILE = "scores.sqlite", "embeddings.sqlite"
# Raise this when a change to the code alters what the model computes for the same input.
_VERSION = 1


class RowCache:
    """Maps a model input to its row of results, within one `job`.

    A key is the hash of the job (the model's fingerprint, the task and its queries) and of the
    input: a text, or token ids that carry the prompt and the cut too. So a row can be found only
    by a run that would compute the same. SQLite makes each write whole or nothing.
    """

    def __init__(self, folder: str | Path, job: object, file: str = FILE) -> None:
        self.path = Path(folder).expanduser() / file
        # An embedding says much of its text, so a new folder is for its owner alone.
        self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
        self.job = hashlib.sha256(repr((_VERSION, job)).encode()).digest()

    def get(self, items: Iterable[Any]) -> dict[Any, NDArray[Any]]:
        """Return the stored rows of those `items` that have one."""
        with closing(self._connect()) as database:
            select = "SELECT value FROM rows WHERE key = ?"
            return {
                item: np.load(io.BytesIO(value))
                for item in items
                for (value,) in database.execute(select, (self._key(item),))
            }

    def put(self, rows: dict[Any, NDArray[Any]]) -> None:
        """Store `rows` in one transaction."""
        with closing(self._connect()) as database, database:
            for item, row in rows.items():
                np.save(value := io.BytesIO(), row)
                database.execute(
                    "INSERT OR REPLACE INTO rows VALUES (?, ?)", (self._key(item), value.getvalue())
                )

    def _key(self, item: object) -> bytes:
        return hashlib.sha256(self.job + repr(item).encode()).digest()

    def _connect(self) -> sqlite3.Connection:
        try:
            database = sqlite3.connect(self.path, timeout=60)
            database.execute("CREATE TABLE IF NOT EXISTS rows (key BLOB PRIMARY KEY, value BLOB)")
        except sqlite3.DatabaseError as error:
            raise OSError(f"Cannot use the cache {self.path}: {error}") from error
        return database
