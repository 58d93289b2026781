"""The `infoclust` command. Each subcommand imports what it needs, so that help is instant."""

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from infoclust import __version__
from infoclust.course.results import cell_text
from infoclust.course.shelf import copy_course, find_notebook
from infoclust.documents import METHODS


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line; return the exit status."""
    arguments = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that it cannot show is no failure
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        arguments.command(arguments)
    except (MemoryError, OSError, RuntimeError, ValueError) as error:
        print(f"infoclust: {' '.join(str(error).split()) or 'Out of memory.'}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See {self.prog} --help.\n")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="infoclust", description="Clustering by information.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    notebooks = commands.add_parser("notebooks", help="copy the course into a folder")
    notebooks.add_argument("folder", metavar="DIR", type=Path, help="nothing in it is overwritten")
    notebooks.set_defaults(command=_notebooks)

    run = commands.add_parser("run", help="execute a notebook; write its .ipynb, .html and .json")
    run.add_argument("notebook", metavar="NOTEBOOK", help="a path, or a name such as 00_tour")
    run.add_argument(
        "-p",
        dest="parameters",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="set one of the notebook's parameters",
    )
    run.add_argument(
        "--out", metavar="DIR", type=Path, default=Path("results"), help="default: results"
    )
    run.add_argument(
        "--timeout",
        metavar="SECONDS",
        type=int,
        default=3600,
        help="the limit for one cell; 0 for none; default: 3600",
    )
    run.set_defaults(command=_run)

    cluster = commands.add_parser("cluster", help="cluster the documents in a file or a folder")
    add = cluster.add_argument
    add(
        "file", metavar="FILE", type=Path, help="CSV, TSV, Excel, JSON Lines, Parquet, .txt, folder"
    )
    add("-k", metavar="N", type=_count, required=True, help="the number of clusters, or auto")
    add("--text-column", metavar="C", help="needed only if it is not evident")
    add("--method", choices=METHODS, default="best", help="default: best; fast needs no model")
    add(
        "-o",
        "--out",
        type=Path,
        help=".csv, .tsv, .xlsx, .jsonl, .parquet; default: NAME.clustered.*",
    )
    add("--report", metavar="OUT.html", type=Path, help="also describe the clusters in one page")
    add("--seed", type=int, default=0, help="default: 0")
    add("--sheet", help="needed only if a workbook has several")
    add("--encoding", help="that of a text file; detected by default")
    add("--scheduler", metavar="ADDRESS", help="share the work on a Dask cluster")
    cluster.set_defaults(command=_cluster)
    return parser


def _count(text: str) -> int | str:
    if text != "auto" and not (text.isdecimal() and int(text) > 0):
        raise argparse.ArgumentTypeError(f"expected a whole number from 1, or auto; got {text!r}")
    return text if text == "auto" else int(text)


def _cluster(arguments: argparse.Namespace) -> None:
    from infoclust.cli.cluster import cluster_file

    cluster_file(arguments)


def _notebooks(arguments: argparse.Namespace) -> None:
    copied, kept = copy_course(arguments.folder)
    print(f"Copied {len(copied)} notebooks to {arguments.folder}.")
    if kept:
        print(f"Already there, and left as they are: {', '.join(kept)}.")


def _run(arguments: argparse.Namespace) -> None:
    source = find_notebook(arguments.notebook)
    from infoclust.course.runner import run_notebook

    timeout = arguments.timeout if arguments.timeout > 0 else None
    report = run_notebook(source, dict(arguments.parameters), arguments.out, timeout)
    for name, value in report["results"].items():
        print(_describe(name, value))
    page = arguments.out / f"{source.stem}.html"
    print(f"\nRan in {report['seconds']:.0f} s. Read it at {page} (.ipynb and .json beside it).")


def _describe(name: str, value: Any) -> str:
    """Lay out one recorded result: a dict as a table, anything else on a line."""
    if isinstance(value, dict) and value:
        import pandas as pd

        by_rows = all(isinstance(row, dict) for row in value.values())
        table = pd.DataFrame.from_dict(value, orient="index") if by_rows else pd.Series(value)
        table = table.map(lambda cell: cell_text(cell) if isinstance(cell, dict) else cell)
        return f"{name}:\n{table.to_string(float_format='{:.3f}'.format)}"
    return f"{name}: {value:.4g}" if isinstance(value, float) else f"{name}: {value}"
