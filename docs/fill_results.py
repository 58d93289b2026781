"""Rewrite the tables of results.md and benchmarks.md from records/.

Each table follows a `<!-- NOTEBOOK: TABLE -->` or a `<!-- bench: NAME -->`. The picture of the
results is the first figure of the executed scoreboard.
"""

import base64
import json
import re
from pathlib import Path

import nbformat

from infoclust.studies.tables import markdown

DOCS = Path(__file__).parent
PAGES = [DOCS / "results.md", DOCS / "benchmarks.md"]


def filled(page: str) -> str:
    def table(found: re.Match[str]) -> str:
        marker, source, name = found.groups()
        if source == "bench":
            return f"{marker}\n\n{benchmark(name)}\n"
        rows = read_record(source)["results"][name]
        return f"{marker}\n\n{markdown(rows, name.replace('_', ' '))}\n"

    pattern = r"(<!-- (\w+): (\w+) -->)\n(?:\n(?:\|.*\n)+)?(?:\n\*Measured by .*\n)?"
    return re.sub(pattern, table, page)


def read_record(name: str) -> dict:
    return json.loads((DOCS / f"records/{name}.json").read_text("utf-8"))


def benchmark(name: str) -> str:
    """Return a benchmark's table to three significant digits, and how it was measured."""

    def shown(value: float | None) -> str:
        return "" if value is None else f"{value:,.0f}" if value >= 100 else f"{value:z.3g}"

    record = read_record(f"bench_{name}")
    rows = {key: {c: shown(v) for c, v in row.items()} for key, row in record["table"].items()}
    command = f"make bench ONLY={name.removesuffix('_bfloat16')}"
    how = f"`{command}` in {record['seconds']} seconds, on {record['machine']}"
    return f"{markdown(rows, record['corner'])}\n\n*Measured by {how}.*"


def picture() -> bytes:
    cells = nbformat.read(DOCS.parent / "notebooks/reproductions/scoreboard.ipynb", 4).cells
    shown = (output.get("data", {}) for cell in cells for output in cell.get("outputs", []))
    return base64.b64decode(next(data["image/png"] for data in shown if "image/png" in data))


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(filled(path.read_text("utf-8")), "utf-8")
    (DOCS / "records/scoreboard.png").write_bytes(picture())
