"""The report on a clustering: those cells of lesson 8 that are tagged `report`."""

import html
import tempfile
from collections.abc import Iterable
from pathlib import Path

import joblib
import jupytext
import nbformat
from nbconvert import HTMLExporter

from infoclust._utils.atomic import replacing
from infoclust.course.runner import execute
from infoclust.course.shelf import SHELF
from infoclust.documents.result import DocumentClusters
from infoclust.files.origin import Origin

_PAGE = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>{title}</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body {{ font: 15px/1.5 sans-serif; max-width: 60em; margin: 2em auto; padding: 0 1em }}
table {{ border-collapse: collapse; border: 0; margin: 1em 0 }}
td, th {{ border: 0; border-bottom: 1px solid #ddd; padding: .3em .7em; text-align: left;
  vertical-align: top; overflow-wrap: break-word; max-width: 40em }}
img {{ max-width: 100% }}
.anchor-link {{ display: none }}
</style></head>
<body><h1>{title}</h1>{body}</body></html>
"""


def write_report(
    result: DocumentClusters, texts: Iterable[str], path: str | Path, title: str = "Clusters"
) -> None:
    """Write one self-contained HTML page on the `result` of `cluster_documents(texts, ...)`.

    The page quotes documents. If `texts` is what `find_texts` returned, those who may read the
    input may read the page. Otherwise only its owner may.
    """
    origin = Origin.marked_on(texts) or Origin(mode=0o600)
    texts = [text if isinstance(text, str) else "" for text in texts]
    if len(texts) != len(result.labels):
        raise ValueError(f"The result has {len(result.labels)} documents, not {len(texts)}.")
    notebook = jupytext.read(SHELF / "08_your_documents.py")
    cells = [cell for cell in notebook.cells if "report" in cell.metadata.get("tags", [])]
    # A kernel imports from its folder, and nbconvert finds templates there: give them an empty one.
    with tempfile.TemporaryDirectory() as folder:
        joblib.dump((result, texts), given := Path(folder, "given.joblib"))
        opening = f"import joblib\nresult, texts = joblib.load({str(given)!r})"
        notebook.cells = [nbformat.v4.new_code_cell(opening), *cells]
        notebook = execute(notebook, {}, None, None, cwd=folder)
        for cell in notebook.cells:  # warnings would show paths of this machine
            if "outputs" in cell:
                cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
        body, _ = HTMLExporter(
            template_name="basic",
            extra_template_basedirs=[folder],
            extra_template_paths=[folder],
            exclude_input=True,
            exclude_output_prompt=True,
        ).from_notebook_node(notebook)
    with replacing(Path(path).expanduser()) as unfinished:
        page = _PAGE.format(title=html.escape(title), body=body)
        unfinished.write_text(page, "utf-8", errors="replace")
        origin.restrict(unfinished)
