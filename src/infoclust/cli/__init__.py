"""The `infoclust` command. Each subcommand is a module that loads late, so that help is instant."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from infoclust import __version__
from infoclust.documents import METHODS


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line; return the exit status."""
    arguments = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that it cannot show is no failure
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        import_module(f"{__name__}.{arguments.command}").main(arguments)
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
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    notebooks = commands.add_parser("notebooks", help="copy the course into a folder")
    notebooks.add_argument("folder", metavar="DIR", type=Path, help="nothing in it is overwritten")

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

    cluster = commands.add_parser("cluster", help="cluster the documents in a file or a folder")
    add = cluster.add_argument
    add(
        "file", metavar="FILE", type=Path, help="CSV, TSV, Excel, JSON Lines, Parquet, .txt, folder"
    )
    add(
        "-k", metavar="N", type=_count, default="auto", help="the number of clusters; default: auto"
    )
    add("--text-column", metavar="C", help="needed only if it is not evident")
    add("--method", choices=METHODS, default="best", help="default: best; fast needs no model")
    add("--embedder", metavar="M", help="a sentence model's name or folder; default: by language")
    add(
        "--stop-words",
        metavar="WORDS",
        default="auto",
        help="words to ignore: auto (the default), english, none, a,b,c or a .txt file",
    )
    add(
        "-o",
        "--out",
        type=Path,
        help=".csv, .tsv, .xlsx, .jsonl, .parquet; default: NAME.clustered.* beside FILE",
    )
    add("--report", metavar="OUT.html", type=Path, help="also describe the clusters in one page")
    add("--seed", type=int, default=0, help="default: 0")
    add("--scheduler", metavar="ADDRESS", help="share the work on a Dask cluster")
    add = cluster.add_argument_group("needed only if a message asks for them").add_argument
    add("--sheet", help="which sheet of a workbook to read")
    add("--encoding", help="that of a text file, such as cp1252")
    add("--header-row", metavar="N", type=int, help="the line of the header, counted from 1")
    add("--no-header", action="store_true", help="the first row is data; columns are 1, 2, ...")
    add("--delimiter", metavar="D", help="the character between cells, or tab, or none")
    add("--quotes", action=argparse.BooleanOptionalAction, help="whether quotes enclose cells")
    add("--all-rows", action="store_true", help="also cluster what looks like units or totals")
    return parser


def _count(text: str) -> int | str:
    if text != "auto" and not (text.isdecimal() and int(text) > 0):
        raise argparse.ArgumentTypeError(f"expected a whole number from 1, or auto; got {text!r}")
    return text if text == "auto" else int(text)
