"""`infoclust sweep`: run a notebook with every combination of some values, and compare the runs."""

from argparse import Namespace

from infoclust._utils.extras import require_course
from infoclust.course.shelf import find_notebook


def main(arguments: Namespace) -> None:
    """Write the CSV and the page again after each run, so that a stopped sweep leaves both."""
    source, values = find_notebook(arguments.notebook), _values(arguments.parameters)
    require_course("Running a notebook")
    from infoclust.course.sweep import plan_sweep
    from infoclust.course.sweep_outputs import write_csv, write_page

    folder = arguments.out / f"{source.stem}.sweep"
    table, page = (folder.with_name(f"{folder.name}.{suffix}") for suffix in ("csv", "html"))
    runs = plan_sweep(source, values, folder)
    for run in runs:
        settings = ", ".join(f"{name} = {value}" for name, value in run.typed.items())
        print(f"Run {run.number} of {len(runs)}: {settings}", flush=True)
        if is_new := not run.report:
            run.execute(source, arguments.timeout)
        print(f"  failed: {run.error}" if run.error else "  done" if is_new else "  done earlier")
        if is_new or run is runs[-1]:
            write_csv(runs, table)
            write_page(runs, source.stem, page)
    print(f"\nCompare the runs at {page}. Every result is in {table}.")
    if n_failed := sum(bool(run.error) for run in runs):
        raise RuntimeError(
            f"{n_failed} of {len(runs)} runs failed. The same command tries only those again."
        )


def _values(options: list[list[str]]) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for name, *texts in options:
        if not texts:
            raise ValueError(f"-p {name} needs at least one value after the name.")
        values.setdefault(name, []).extend(texts)
    return values
