"""Rewrite the tables of results.md from records/. Each follows a `<!-- NOTEBOOK: TABLE -->`.

The page's picture is the first figure of the executed scoreboard.
"""

import base64
import json
import re
from pathlib import Path

import nbformat

from infoclust.studies.tables import markdown

DOCS = Path(__file__).parent


def filled(page: str) -> str:
    def table(found: re.Match[str]) -> str:
        marker, notebook, name = found.groups()
        record = json.loads((DOCS / f"records/{notebook}.json").read_text("utf-8"))
        return f"{marker}\n\n{markdown(record['results'][name], name.replace('_', ' '))}\n"

    return re.sub(r"(<!-- (\w+): (\w+) -->)\n(?:\n(?:\|.*\n)+)?", table, page)


def picture() -> bytes:
    cells = nbformat.read(DOCS.parent / "notebooks/reproductions/scoreboard.ipynb", 4).cells
    shown = (output.get("data", {}) for cell in cells for output in cell.get("outputs", []))
    return base64.b64decode(next(data["image/png"] for data in shown if "image/png" in data))


if __name__ == "__main__":
    path = DOCS / "results.md"
    path.write_text(filled(path.read_text("utf-8")), "utf-8")
    (DOCS / "records/scoreboard.png").write_bytes(picture())
