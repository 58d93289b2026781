"""The site's pages that are made from other files: the API, the references and the records."""

import re
from inspect import isclass
from pathlib import Path

from lessons import read_twin

import infoclust

RETURNED = [  # not imported by name, but what users get back
    "infoclust.documents.result.DocumentClusters",
    "infoclust.tables.result.TableClusters",
    "infoclust.datasets.Dataset",
    "infoclust.studies.stored_scores.StoredScores",
]


def api_page() -> str:
    """List everything that `infoclust` exports, and then the objects that those return."""
    sections: dict[str, list[str]] = {"Functions": [], "Estimators": []}
    for name in infoclust.__all__:
        if isclass(getattr(infoclust, name)):
            sections["Estimators"].append(f".. autoclass:: infoclust.{name}")
        else:
            sections["Functions"].append(f".. autofunction:: infoclust.{name}")
    sections["Results"] = [f".. autoclass:: {name}" for name in RETURNED]
    parts = ["API reference\n============="]
    for title, entries in sections.items():
        parts += [f"{title}\n{'-' * len(title)}", *entries]
    return "\n\n".join(parts) + "\n"


def references_page(lessons: list[str]) -> str:
    """Gather the lessons' references, by author, each with the lessons that cite it."""
    cited: dict[str, tuple[str, list[str]]] = {}
    for name in lessons:
        notebook = read_twin(name)
        text = "\n\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
        section = text.partition("## References")[2].partition("\n## ")[0]
        for entry, title in re.findall(r"^- (.*?\[(.*?)\]\(http\S+\))", section, re.M | re.S):
            where = cited.setdefault(title.lower(), (" ".join(entry.split()), []))[1]
            label = f"lesson {int(name[:2])}" if name[0].isdigit() else name
            where.append(f"[{label}](notebooks/{name}.ipynb)")
    lines = (f"- {entry}. See {', '.join(where)}." for entry, where in cited.values())
    return "# References\n\n" + "\n".join(sorted(lines)) + "\n"


def records_page(folder: Path) -> str:
    """Stand in for the folder of records, to which the manual links."""
    files = (f"- [{file.name}](records/{file.name})" for file in sorted(folder.iterdir()))
    return (
        "---\norphan: true\n---\n\n# Records of the reproductions and benchmarks\n\n"
        + "\n".join(files)
        + "\n"
    )
