"""Copies of the course: the full edition, and the students', which has no solutions."""

from pathlib import Path
from typing import Any

from infoclust._utils.extras import require_course
from infoclust.course.shelf import SHELF, shipped_names

DOCS = SHELF.with_name("docs")


def is_solution(cell: Any) -> bool:
    """Say whether a notebook's cell is left out of the students' edition."""
    return "solution" in cell.metadata.get("tags", [])


def copy_course(folder: str | Path, *, student: bool = False) -> tuple[list[str], list[str]]:
    """Copy the course into `folder`; return the notebooks copied, and those already there.

    The pages that the lessons link to come too, the manual in a sub-folder `docs`. Nothing is
    overwritten. If either file of a pair exists the pair is left alone, because Jupytext would let
    a fresh twin replace the reader's edits.
    """
    if student:
        require_course("The students' edition", "jupytext")
    pages = {page: Path(folder, page.name) for page in SHELF.glob("*.md")}
    for page in [*DOCS.glob("*.md"), *DOCS.glob("records/*")]:
        pages[page] = Path(folder, "docs", page.relative_to(DOCS))
    for page, copy in pages.items():
        if not copy.exists():
            _write(copy, page.read_bytes())

    copied, kept = [], []
    for name in shipped_names():
        pair = [f"{name}.ipynb", f"{name}.py"]
        if any(Path(folder, file).exists() for file in pair):
            kept.append(name)
            continue
        for file in pair:
            source = SHELF / file
            _write(Path(folder, file), _unsolved(source) if student else source.read_bytes())
        copied.append(name)
    return copied, kept


def _unsolved(source: Path) -> bytes:
    import jupytext

    notebook = jupytext.read(source)
    notebook.cells = [cell for cell in notebook.cells if not is_solution(cell)]
    kind = {".py": "py:percent", ".ipynb": "ipynb"}[source.suffix]
    return str(jupytext.writes(notebook, kind)).encode()


def _write(copy: Path, content: bytes) -> None:
    """Write a file, with its links mended for the place of the manual in a copy."""
    copy.parent.mkdir(parents=True, exist_ok=True)
    copy.write_bytes(content.replace(b"../docs/", b"docs/").replace(b"](../notebooks/", b"](../"))
