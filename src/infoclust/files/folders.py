"""A folder as a table, with a row for each document in it."""

import os
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import turbohtml

from infoclust.files.decoding import announce_guesses, decode, split_lines, without_half_characters
from infoclust.files.limits import check_archive, check_size
from infoclust.files.notices import counted, notify
from infoclust.files.origin import Origin

SUFFIXES = (".txt", ".md", ".html", ".htm", ".pdf", ".docx")


def read_folder(folder: Path, encoding: str | None) -> pd.DataFrame:
    """Return the `file` and `text` of each document at any depth, and tell of all other files."""
    names, skipped = [], []
    for name in sorted(_walk(folder)):
        is_document = name.suffix.lower() in SUFFIXES and not _is_hidden(name.name)
        if is_document and (folder / name).is_file():
            names.append(name)
        else:
            skipped.append(name.as_posix())
    if not names:
        raise ValueError(f"it has no files that end in {', '.join(SUFFIXES)}.")
    check_size(sum((folder / name).stat().st_size for name in names))
    rows, guesses, unread, size = [], [], [], 0
    for name in names:
        shown = without_half_characters(name.as_posix())
        if name.suffix.lower() in (".pdf", ".docx"):
            if not (text := _extract(folder / name)).strip():
                unread.append(shown)
        else:
            text, guess = decode(folder / name, encoding)
            guesses += [(shown, text, guess)] if guess else []
            if name.suffix.lower() in (".html", ".htm"):
                text = turbohtml.parse(text).to_text()
        check_size(size := size + len(text))
        rows.append((shown, without_half_characters("\n".join(split_lines(text)))))
    announce_guesses(guesses)
    if skipped:
        notify(f"Skipped {counted(skipped, 'file')}: hidden, or none of {', '.join(SUFFIXES)}.")
    if unread:
        notify(f"Found no text in {counted(unread, 'file')}: scanned, locked or damaged.")
    table = pd.DataFrame(rows, columns=["file", "text"], dtype=object)
    return Origin.of([folder, *{folder / part for n in names for part in (n, n.parent)}]).mark(
        table
    )


def _walk(folder: Path) -> Iterator[Path]:
    """Yield each file, and each hidden or linked folder, which is not entered."""

    def stop(error: OSError) -> None:
        raise error

    for parent, folders, files in os.walk(folder, onerror=stop):
        closed = [name for name in folders if _is_hidden(name) or Path(parent, name).is_symlink()]
        folders[:] = set(folders) - set(closed)
        yield from (Path(parent, name).relative_to(folder) for name in [*files, *closed])


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$"))  # Word keeps a ~$ file beside each open document


def _extract(path: Path) -> str:
    """Return the text of a PDF or a Word document, or nothing if it cannot be opened."""
    import docx
    import pypdf

    if path.suffix.lower() == ".docx":
        check_archive(path)
    try:
        if path.suffix.lower() == ".pdf":
            return "\n".join(page.extract_text() for page in pypdf.PdfReader(path).pages)
        paragraphs = docx.Document(str(path)).element.xpath("//w:p")  # those in tables too
        return "\n".join(paragraph.text for paragraph in paragraphs)
    except Exception:  # a damaged file raises errors of many kinds, and must not stop the others
        return ""
