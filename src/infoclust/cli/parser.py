"""The commands and their options."""

import argparse
import csv
from pathlib import Path
from typing import Any, NoReturn

from infoclust import __version__, documents, tables
from infoclust.documents.questions import QUESTION_MODEL


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See {self.prog} --help.\n")


def make_parser() -> argparse.ArgumentParser:
    """Describe every command."""
    parser = _Parser(prog="infoclust", description="Clustering by information.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    notebooks = commands.add_parser("notebooks", help="copy the course into a folder")
    notebooks.add_argument("folder", metavar="DIR", type=Path, help="nothing in it is overwritten")
    notebooks.add_argument(
        "--student", action="store_true", help="leave out the solutions to the exercises"
    )

    run = commands.add_parser("run", help="execute a notebook; write its .ipynb, .html and .json")
    _add_notebook(run, nargs=2, default=[], help="set one of the notebook's parameters")

    sweep = commands.add_parser(
        "sweep",
        help="run a notebook with every combination of some values, and compare the runs",
        usage="%(prog)s NOTEBOOK -p NAME VALUE... [-p ...] [--out DIR] [--timeout SECONDS]",
    )
    _add_notebook(sweep, nargs="+", required=True, help="a parameter, and the values to try")

    cluster = commands.add_parser("cluster", help="cluster documents, or the rows of a table")
    _add_file(cluster, "clustered")
    _add_clustering(cluster)
    _add_reading(cluster)

    assign = commands.add_parser("assign", help="put new documents into saved clusters")
    assign.add_argument("model", metavar="MODEL", type=Path, help="written by cluster --save")
    _add_file(assign, "assigned")
    assign.add_argument(
        "--embedder", metavar="M", help="the --embedder or --model that made the clusters"
    )
    _add_reading(assign)
    return parser


def _add_notebook(command: argparse.ArgumentParser, **parameters: Any) -> None:
    add = command.add_argument
    add("notebook", metavar="NOTEBOOK", help="a path, or a name such as 00_tour")
    add("-p", dest="parameters", action="append", metavar=("NAME", "VALUE"), **parameters)
    add("--out", metavar="DIR", type=Path, default=Path("results"), help="default: results")
    add(
        "--timeout",
        metavar="SECONDS",
        type=int,
        default=3600,
        help="the limit for one cell; 0 for none; default: 3600",
    )


def _add_file(command: argparse.ArgumentParser, ending: str) -> None:
    add = command.add_argument
    add(
        "file", metavar="FILE", type=Path, help="CSV, TSV, Excel, JSON Lines, Parquet, .txt, folder"
    )
    add("--text-column", metavar="C", help="needed only if it is not evident")
    add(
        "-o",
        "--out",
        type=Path,
        help=f".csv, .tsv, .xlsx, .jsonl, .parquet; default: NAME.{ending}.* beside FILE",
    )


def _add_clustering(command: argparse.ArgumentParser) -> None:
    """An option for one kind of data is None unless it is given; `cluster.py` lists them."""
    add = command.add_argument
    add(
        "-k", metavar="N", type=_count, default="auto", help="the number of clusters; default: auto"
    )
    add(
        "--method",
        metavar="M",
        choices=dict.fromkeys([*documents.METHODS, *tables.METHODS]),
        help=f"for documents: {', '.join(documents.METHODS)}; with --table: "
        f"{', '.join(tables.METHODS)}. The first is the default; fast needs no model",
    )
    add("--seed", type=int, default=0, help="default: 0")

    add = command.add_argument_group("for documents").add_argument
    add("--embedder", metavar="M", help="a sentence model's name or folder; default: by language")
    add(
        "--stop-words",
        metavar="WORDS",
        help="words to ignore: auto (the default), english, none, a,b,c or a .txt file",
    )
    add("--report", metavar="OUT.html", type=Path, help="also write a page to explore them in")
    add(
        "--group-by",
        metavar="C",
        action="append",
        help="in the report, show the clusters by this column; may be repeated",
    )
    add("--save", metavar="MODEL", type=Path, help="also save the clusters, for infoclust assign")
    add("--scheduler", metavar="ADDRESS", help="share the work on a Dask cluster")

    add = command.add_argument_group("for clustering documents by a question").add_argument
    add("--by", metavar="QUESTION", help='such as "Is the customer pleased?"')
    add(
        "--answers",
        metavar="A,B",
        type=_answers,
        help='the categories to choose from, between commas; put one that has a comma in "quotes"',
    )
    add(
        "--model", metavar="M", help=f"a language model's name or folder; default: {QUESTION_MODEL}"
    )

    add = command.add_argument_group("for a table of numbers, categories and dates").add_argument
    add("--table", action="store_true", help="cluster the rows by their columns, not by a text")
    add("--columns", metavar="C", nargs="+", action="extend", help="use only these columns")
    add("--exclude", metavar="C", nargs="+", action="extend", help="use all columns but these")
    add("--decimal", choices=".,", metavar="MARK", help="a point or a comma, if 1,234 is in doubt")
    add(
        "--dayfirst",
        action=argparse.BooleanOptionalAction,
        help="whether 01/02/2024 is in February, if that is in doubt",
    )


def _add_reading(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("needed only if a message asks for them").add_argument
    add("--sheet", help="which sheet of a workbook to read")
    add("--encoding", help="that of a text file, such as cp1252")
    add("--header-row", metavar="N", type=int, help="the line of the header, counted from 1")
    add("--no-header", action="store_true", help="the first row is data; columns are 1, 2, ...")
    add("--delimiter", metavar="D", help="the character between cells, or tab, or none")
    add("--quotes", action=argparse.BooleanOptionalAction, help="whether quotes enclose cells")
    add("--all-rows", action="store_true", help="also use what looks like units or totals")


def _answers(text: str) -> list[str]:
    return next(csv.reader([" ".join(text.split())], skipinitialspace=True))


def _count(text: str) -> int | str:
    if text != "auto" and not (text.isdecimal() and int(text) > 0):
        raise argparse.ArgumentTypeError(f"expected a whole number from 1, or auto; got {text!r}")
    return text if text == "auto" else int(text)
