"""Rewrite the tables of results.md from records/. Each follows a `<!-- NOTEBOOK: TABLE -->`."""

import json
import re
from pathlib import Path

from infoclust.studies.tables import markdown

DOCS = Path(__file__).parent


def filled(page: str) -> str:
    def table(found: re.Match[str]) -> str:
        marker, notebook, name = found.groups()
        record = json.loads((DOCS / f"records/{notebook}.json").read_text("utf-8"))
        return f"{marker}\n\n{markdown(record['results'][name], name.replace('_', ' '))}\n"

    return re.sub(r"(<!-- (\w+): (\w+) -->)\n(?:\n(?:\|.*\n)+)?", table, page)


if __name__ == "__main__":
    path = DOCS / "results.md"
    path.write_text(filled(path.read_text("utf-8")), "utf-8")
