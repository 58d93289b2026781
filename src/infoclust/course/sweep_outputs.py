"""A sweep's two files: every result in one CSV, and a page that puts the runs side by side."""

import json
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
import pandas as pd

from infoclust._utils.atomic import replacing
from infoclust.course.results import cell_text, is_spread
from infoclust.course.sweep import Run
from infoclust.files.writing import write_table

_COLUMNS = ["result", "row", "column", "value", "sd"]


def write_csv(runs: Sequence[Run], path: Path) -> None:
    """Write a line for each cell of each run's results, and one for each error."""
    names = [f"parameter {n}" if n in ("run", *_COLUMNS) else n for n in runs[0].typed]
    lines = []
    for run in runs:
        start = [run.number, *run.typed.values()]
        if run.error:
            lines.append([*start, "error", "", "", run.error, None])
        for place, cell in _cells(run).items():
            lines.append([*start, *place, *(cell.values() if is_spread(cell) else (cell, None))])
    with warnings.catch_warnings():  # any interval such as "-1 to 4" would raise this notice
        warnings.filterwarnings("ignore", "Cells that start like a formula")
        write_table(pd.DataFrame(lines, columns=["run", *names, *_COLUMNS], dtype=object), path)


def write_page(runs: Sequence[Run], notebook: str, path: Path) -> None:
    """Write a page without scripts: the runs, their verdicts, and what differs between them."""
    varied = [name for name in runs[0].typed if len({run.typed[name] for run in runs}) > 1]
    done = [run for run in runs if run.report]
    template = jinja2.Template(
        Path(__file__).with_name("sweep_page.html").read_text("utf-8"), autoescape=True
    )
    page = template.render(
        notebook=notebook,
        runs=runs,
        done=done,
        varied=varied or list(runs[0].typed),
        links=[quote(f"{run.folder.parent.name}/{run.folder.name}/{notebook}") for run in runs],
        verdicts=_verdicts(done),
        tables=_comparisons(done),
    )
    with replacing(path) as unfinished:
        unfinished.write_text(page, "utf-8", errors="replace")


def _cells(run: Run) -> dict[tuple[str, ...], Any]:
    """Return each value that a run recorded, by its result, row and column."""

    def walk(value: Any, place: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
        if isinstance(value, dict) and len(place) < 3 and not (place and is_spread(value)):
            for key, item in value.items():
                yield from walk(item, (*place, key))
        else:
            yield (*place, "", "")[:3], value

    return dict(walk(run.report["results"] if run.report else {}, ()))


def _verdicts(runs: Sequence[Run]) -> dict[str, list[dict[str, Any]]]:
    """Return each claim's verdict, effect and interval in each run."""
    found = [_cells(run) for run in runs]
    places = (place for cells in found for place in cells)
    claims = [row for result, row, column in places if (result, column) == ("claims", "verdict")]
    columns = ("whose", "verdict", "effect", "95% interval")
    return {
        claim: [{c: cell_text(cells.get(("claims", claim, c))) for c in columns} for cells in found]
        for claim in claims
    }


def _comparisons(runs: Sequence[Run]) -> dict[str, list[Mapping[str, Any]]]:
    """Return each result's lines: a label, the text in each run, and whether the runs differ."""
    found = [_cells(run) for run in runs]
    apart = ("claims", "evidence") if _verdicts(runs) else ()
    tables: dict[str, list[Mapping[str, Any]]] = {}
    for place in dict.fromkeys(place for cells in found for place in cells):
        values = [cells.get(place) for cells in found]
        if place[0] not in apart and any(value is not None for value in values):
            tables.setdefault(place[0], []).append(
                {
                    "label": ": ".join(filter(None, place[1:])) or place[0],
                    "texts": list(map(_text, values)),
                    "differs": any(value != values[0] for value in values),
                }
            )
    return tables


def _text(value: Any) -> str:
    """Unlike a table of scores in per cent, a notebook's numbers may be of any size."""
    if is_spread(value):
        return cell_text(value)
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False)
    return f"{value:.4g}" if isinstance(value, float) else cell_text(value)
