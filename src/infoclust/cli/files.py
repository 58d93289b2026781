"""The files of a command: its input, and outputs that harm neither the input nor each other."""

import os
from argparse import Namespace
from collections.abc import Iterable, Mapping
from itertools import permutations
from pathlib import Path

import pandas as pd

from infoclust.files import folders, writing
from infoclust.files.reading import read_table

_READING_OPTIONS = ("sheet", "encoding", "header_row", "no_header", "delimiter", "quotes")
_ENDINGS = {"cluster": "clustered", "assign": "assigned"}


def read_input(arguments: Namespace, has_column: str | None) -> tuple[pd.DataFrame, Path]:
    """Return the table in FILE, and the path of its output, whose format can hold it."""
    reading = {name: getattr(arguments, name) for name in _READING_OPTIONS}
    table = read_table(arguments.file, has_column=has_column, **reading)
    out = arguments.out or _default_output(arguments.file, _ENDINGS[arguments.command])
    writing.check_fits(table, out)
    return table, out


def check_outputs(outputs: Mapping[str, Path | None], inputs: Mapping[str, Path]) -> None:
    """Refuse the path of an option if it is an input or another output, or cannot be written."""
    paths = {option: path for option, path in outputs.items() if path}
    for option, path in paths.items():
        for role, source in inputs.items():
            is_in_folder = source.resolve() in path.resolve().parents
            is_document = is_in_folder and path.suffix.lower() in folders.SUFFIXES
            if path.exists() and source.exists() and (is_document or path.samefile(source)):
                raise ValueError(
                    f"{path} is the {role}, which is never replaced: choose another name."
                )
        folder = next(parent for parent in path.resolve().parents if parent.exists())
        is_special = path.exists() and not path.is_file()
        if is_special or not folder.is_dir() or not os.access(folder, os.W_OK):
            raise ValueError(
                f"Cannot write {path}: name a file in a folder that you may write to ({option})."
            )
    # Some file systems ignore case.
    resolved = {option: Path(str(path.resolve()).lower()) for option, path in paths.items()}
    for first, second in permutations(resolved, 2):
        if resolved[second].is_relative_to(resolved[first]):
            raise ValueError(f"{first} and {second} both need {paths[first]}: choose another name.")


def announce_replacements(outputs: Iterable[Path | None]) -> None:
    """Say which of the outputs exist already."""
    for path in outputs:
        if path and path.exists():
            print(f"{path} exists, and will be replaced.", flush=True)


def announce_documents(texts: pd.Series, outputs: Iterable[Path | None]) -> None:
    """Say which documents were read, and which outputs exist already."""
    print(f"Read {len(texts):,} documents from the column {texts.name!r:.60}.", flush=True)
    announce_replacements(outputs)


def summary_sheet(tables: list[pd.DataFrame], notes: Iterable[str]) -> list[pd.DataFrame]:
    """Return the tables for the summary sheet of an .xlsx output, with any notes under them."""
    last = pd.DataFrame({"notes": list(dict.fromkeys(notes))})
    return [*tables, last] if len(last) else tables


def _default_output(source: Path, ending: str) -> Path:
    """Name a file beside the input, in the input's format if that can be written."""
    if source.is_dir():
        return source.resolve().parent / f"{source.resolve().name}.{ending}.csv"
    suffix = source.suffix.lower()
    return source.with_suffix(f".{ending}{suffix if suffix in writing.SUFFIXES else '.csv'}")
