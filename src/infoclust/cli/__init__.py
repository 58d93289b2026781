"""The `infoclust` command. Each subcommand is a module that loads late, so that help is instant."""

import io
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from infoclust._utils.spinning import shorten_waits
from infoclust.cli.parser import make_parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line; return the exit status."""
    arguments = make_parser().parse_args(argv)
    shorten_waits()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that it cannot show is no failure
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        for name, value in vars(arguments).items():
            if isinstance(value, Path):  # not every shell expands ~
                setattr(arguments, name, value.expanduser())
        import_module(f"{__name__}.{arguments.command}").main(arguments)
    except (MemoryError, ModuleNotFoundError, OSError, RuntimeError, ValueError) as error:
        print(f"infoclust: {' '.join(str(error).split()) or 'Out of memory.'}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
