"""Where a table came from. It travels in `DataFrame.attrs`, from the reader to the writer."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import reduce
from operator import and_
from pathlib import Path

import pandas as pd

_KEY = "infoclust"


@dataclass(frozen=True)
class Origin:
    """Who may read the input and, for an .xlsx file, where in it the table lies."""

    mode: int = 0o777
    group: int | None = None
    workbook: str | None = None
    sheet: str | None = None
    header_row: int = 0

    @classmethod
    def of(cls, paths: Iterable[Path]) -> "Origin":
        """Take the permissions that all of these files and folders give."""
        stats = [path.stat() for path in paths]
        mode, groups = reduce(and_, (s.st_mode for s in stats)), {s.st_gid for s in stats}
        return cls(mode & 0o777, groups.pop() if len(groups) == 1 else None)

    @classmethod
    def marked_on(cls, data: object) -> "Origin | None":
        """Return the origin of a table or of one of its columns, if it has one."""
        fields = getattr(data, "attrs", {}).get(_KEY)
        return cls(**fields) if fields else None

    def mark(self, table: pd.DataFrame) -> pd.DataFrame:
        """Note this origin on `table`, as plain data, which pandas can copy and save."""
        table.attrs[_KEY] = asdict(self)
        return table

    def restrict(self, output: Path) -> None:
        """Take from `output` any permission that the input does not give to the same people."""
        now, others = output.stat(), self.mode & 0o007
        group = self.mode & 0o070 if now.st_gid == self.group else self.mode & others << 3
        output.chmod(now.st_mode & (0o700 | group | others))
