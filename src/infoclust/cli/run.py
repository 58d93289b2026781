"""`infoclust run`: execute a notebook, and print the results that it records."""

from argparse import Namespace

from infoclust._utils.extras import require_course
from infoclust.course.results import cell_text
from infoclust.course.shelf import find_notebook


def main(arguments: Namespace) -> None:
    """Find the notebook before loading papermill, so that a wrong name is refused at once."""
    source = find_notebook(arguments.notebook)
    require_course("Running a notebook")
    from infoclust.course.runner import run_notebook

    report = run_notebook(source, dict(arguments.parameters), arguments.out, arguments.timeout)
    for name, value in report["results"].items():
        print(_describe(name, value))
    page = arguments.out / f"{source.stem}.html"
    print(f"\nRan in {report['seconds']:.0f} s. Read it at {page} (.ipynb and .json beside it).")


def _describe(name: str, value: object) -> str:
    """Lay out one recorded result: a dict as a table, anything else on a line."""
    if isinstance(value, dict) and value:
        import pandas as pd

        by_rows = all(isinstance(row, dict) for row in value.values())
        table = pd.DataFrame.from_dict(value, orient="index") if by_rows else pd.Series(value)
        table = table.map(lambda cell: cell_text(cell) if isinstance(cell, dict) else cell)
        return f"{name}:\n{table.to_string(float_format='{:.3f}'.format)}"
    return f"{name}: {value:.4g}" if isinstance(value, float) else f"{name}: {value}"
