"""`infoclust cluster`: which options go together, and whether the rows are documents."""

from argparse import Namespace
from importlib import import_module

from infoclust import documents, tables
from infoclust._utils.validation import check_seed
from infoclust.cli.caveats import printing_caveats

# A new option for documents goes here, in `parser._add_clustering` and in `documents._cluster`.
_FOR_DOCUMENTS = (
    "text_column",
    "embedder",
    "stop_words",
    "report",
    "group_by",
    "save",
    "scheduler",
    "by",
    "answers",
    "model",
)
_FOR_TABLES = ("columns", "exclude", "decimal", "dayfirst")
_NEEDS = {"group_by": "report", "answers": "by", "model": "by"} | dict.fromkeys(
    _FOR_TABLES, "table"
)
_EXCLUDES = {"table": _FOR_DOCUMENTS, "columns": ("exclude",), "by": ("embedder",)}


def main(arguments: Namespace) -> None:
    """Refuse options that do not go together, and then cluster the file."""
    given = {name for name, value in vars(arguments).items() if value is not None}
    given -= set() if arguments.table else {"table"}
    for name, others in _EXCLUDES.items():
        if name in given and (clashes := [_flag(other) for other in others if other in given]):
            raise ValueError(f"{_flag(name)} does not go with {' or '.join(clashes)}.")
    for name, needed in _NEEDS.items():
        if name in given and needed not in given:
            raise ValueError(f"{_flag(name)} needs {_flag(needed)}.")
    kind, methods = (
        ("table", tables.METHODS) if arguments.table else ("documents", documents.METHODS)
    )
    arguments.method = arguments.method or methods[0]
    if arguments.method not in methods:
        way = "with" if arguments.table else "without"
        raise ValueError(f"--method is one of {', '.join(methods)} {way} --table.")
    check_seed(arguments.seed)
    with printing_caveats() as caveats:
        import_module(f"infoclust.cli.{kind}").cluster_file(arguments, caveats)


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
