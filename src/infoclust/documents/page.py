"""A result as a page: in a file, or in a notebook."""

import html
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
from numpy.typing import ArrayLike

from infoclust._utils.atomic import replacing
from infoclust.documents.page_columns import read_columns
from infoclust.documents.preparation import PRIVATE
from infoclust.files.origin import Origin
from infoclust.report.content import Cluster, Content, Limits, shortened
from infoclust.report.page import framed, render

if TYPE_CHECKING:
    from infoclust.documents.result import DocumentClusters

_TITLE = "Clusters"
_IN_A_FILE = Limits(advice="Use the original file to read the rest.")
_IN_A_NOTEBOOK = Limits(2000, 200_000, 600, "result.report(path) writes a page that holds more.")
_PASSAGES_QUOTED, _PASSAGE_CHARACTERS = 3, 80


def result_page(
    result: "DocumentClusters",
    *,
    group_by: "pd.DataFrame | pd.Series | Mapping[str, ArrayLike] | None" = None,
    title: str | None = None,
    notes: Iterable[str] = (),
) -> str:
    """Return the page that `result.report` writes."""
    columns = [] if group_by is None else read_columns(group_by, len(result.labels))
    return render(replace(_content(result, title or _TITLE, notes), columns=columns), _IN_A_FILE)


def result_frame(result: "DocumentClusters") -> str:
    """Return a smaller page in a frame, and the summary for viewers that remove frames."""
    with pd.option_context("display.html.use_mathjax", False):  # "$x$" stays text
        plain = result.summary().to_html()
    plain += "".join(f"<p>{html.escape(note)}</p>" for note in result.notes)
    return framed(render(_content(result, _TITLE), _IN_A_NOTEBOOK), plain)


def write_report(
    result: "DocumentClusters", texts: Iterable[str], path: str | Path, title: str = _TITLE
) -> None:
    """Write the page of `DocumentClusters.report`, for a result whose texts you keep separately.

    Parameters
    ----------
    result : DocumentClusters
        The clusters.
    texts : iterable of str
        The documents that were clustered. If this is the Series from `find_texts`, the page gets no
        more permissions than the input file has. Otherwise only its owner may read it.
    path : str or Path
        The HTML file to write.
    title : str, default="Clusters"
        The heading of the page.

    Examples
    --------
    >>> import tempfile
    >>> from infoclust import cluster_documents
    >>> texts = ["cat purrs", "cat naps", "my cat purrs", "shares rose", "shares fell"]
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     page = Path(folder, "clusters.html")
    ...     write_report(cluster_documents(texts, 2, method="fast"), texts, page)
    ...     print("shares rose" in page.read_text("utf-8"))
    True
    """
    origin = Origin.marked_on(texts) or PRIVATE
    texts = [text if isinstance(text, str) else "" for text in texts]
    if len(texts) != len(result.labels):
        raise ValueError(f"The result has {len(result.labels)} documents, not {len(texts)}.")
    page = render(replace(_content(result, title), texts=texts), _IN_A_FILE)
    with replacing(Path(path).expanduser()) as unfinished:
        unfinished.write_text(page, "utf-8")
        origin.restrict(unfinished)


def _content(result: "DocumentClusters", title: str, notes: Iterable[str] = ()) -> Content:
    notes = [*([notes] if isinstance(notes, str) else notes), *result.notes]
    if passages := result.boilerplate[:_PASSAGES_QUOTED]:
        quotes = (f"“{shortened(passage, _PASSAGE_CHARACTERS)}”" for passage in passages)
        notes.append(f"The ignored passages include {', '.join(quotes)}.")
    if result.texts is None:
        notes.append("For a page with the documents and a map, call result.with_texts(texts).")
    if result.suggestion:
        others = list(map(str, result.suggestion.other_levels))
        advice = f" Also worth trying: {' and '.join(others)}." if others else ""
        notes.append(f"The number of clusters was chosen from the data.{advice}")
    return Content(
        title,
        list(map(Cluster, result.names, result.top_words, result.typical_documents)),
        result.labels,
        result.confidence,
        result.tree,
        result.texts,
        result.points(),
        notes=list(dict.fromkeys(notes)),
    )
