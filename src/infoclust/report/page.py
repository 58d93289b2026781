"""Fill the page's template."""

import base64
import hashlib
import html
import json
from importlib.resources import files

import numpy as np
from jinja2 import Environment, StrictUndefined

from infoclust._utils.arrays import UNASSIGNED
from infoclust._utils.types import Floats, Ints
from infoclust.report import figures
from infoclust.report.content import (
    Column,
    Content,
    Limits,
    longest_allowed,
    sample_of_each,
    shortened,
)
from infoclust.report.groups import Grouping, group
from infoclust.report.layout import place

_FEWEST_DOTS, _CELL_CHARACTERS = 4, 60
_CHANCE, _CERTAIN = 2.5, 8  # standard deviations from the expected count: no shade, and the deepest


def render(content: Content, limits: Limits) -> str:
    """Return a page that holds its own data, style and script, and may fetch nothing."""
    labels, k = content.labels, len(content.clusters)
    rows = sample_of_each(labels, limits.documents)
    texts, omissions = _held_texts(content, rows, limits)
    dots, plane = _map(content, rows, limits.dots)
    dot_labels, groupings = labels[rows[dots]], [(c, group(c)) for c in content.columns]
    data = {
        "rows": rows.tolist(),
        "labels": labels[rows].tolist(),
        "confidence": np.nan_to_num(100 * content.confidence[rows]).round().astype(int).tolist(),
        "texts": texts,
        "dots": np.c_[dots, figures.SIDE * plane].round().astype(int).tolist(),
        "columns": [
            {
                "name": column.name,
                "codes": grouping.codes[rows].tolist(),
                "cells": [shortened(column.cells[row], _CELL_CHARACTERS) for row in rows],
            }
            for column, grouping in groupings
        ],
    }
    script = _read("documents.js") + _read("map.js")
    templates = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    templates.filters |= {"shortened": shortened, "number": "{:,}".format}
    page = templates.from_string(_read("page.html")).render(
        content=content,
        sizes=np.bincount(labels % (k + 1), minlength=k + 1).tolist(),  # the unassigned come last
        omissions=omissions,
        symbol=figures.symbol,
        side=figures.SIDE,
        n_dots=len(dots),
        dots=figures.draw_map(plane, dot_labels) if len(dots) else None,
        anchors={t: _middle(plane[dot_labels == t]) for t in np.unique(dot_labels).tolist()},
        tree=figures.draw_tree(content.tree) if k > 1 else None,
        tables=[_table(*pair, labels % (k + 1), k + 1) for pair in groupings],
        data=json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c"),
        style=_read("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return page.encode(errors="replace").decode()  # half an emoji cannot be written


def framed(page: str, plain: str) -> str:
    """Return `page` in a frame for a notebook, and the HTML `plain` for where frames are removed.

    The frame is sandboxed, so that the page's script cannot reach the notebook.
    """
    source = html.escape(page, quote=False).replace("'", "&#39;").replace("&gt;", ">")
    return (
        '<iframe class="infoclust" title="Clusters" sandbox="allow-scripts" '
        'style="width: 100%; height: 780px; border: 1px solid #d5dae0" '
        f"srcdoc='{source}'></iframe>"
        f"<div>{plain}</div><style>iframe.infoclust[srcdoc] + div {{ display: none }}</style>"
    )


def _held_texts(content: Content, rows: Ints, limits: Limits) -> tuple[list[str] | None, str]:
    """Return the texts of `rows` as the page holds them, and what to say of the rest."""
    if content.texts is None:
        return (
            None,
            "The texts are not at hand, so this page cannot list them.",
        )
    texts, omissions = [content.texts[row] for row in rows], []
    if len(rows) < len(content.labels):
        omissions.append(
            f"This page holds a sample of {len(rows):,} of the {len(content.labels):,} documents, "
            "and searches only those. Its sizes and tables count them all."
        )
    length = longest_allowed(texts, limits.characters)
    if n_cut := sum(len(text) > length for text in texts):
        omissions.append(
            f"Texts are cut after {length:,} characters, which shortens {n_cut:,} of them. "
            "The search does not see the rest."
        )
    said = " ".join([*omissions, limits.advice]).strip() if omissions else ""
    return [shortened(text, length) for text in texts], said


def _map(content: Content, rows: Ints, most: int) -> tuple[Ints, Floats]:
    """Choose the documents for the map; return their positions in `rows`, and in the plane."""
    labels = content.labels[rows]
    if content.points is not None:
        (dots,) = np.nonzero((labels != UNASSIGNED) & np.any(content.points[rows], axis=1))
        dots = dots[sample_of_each(labels[dots], most)]
        if len(dots) >= _FEWEST_DOTS:
            return dots, place(content.points[rows[dots]], labels[dots])
    return rows[:0], np.empty((0, 2))


def _middle(plane: Floats) -> list[float]:
    """Return the dot with most others near it. A mean could fall between a cluster's parts."""
    some = plane[:300] @ [1, 1j]
    nearness = np.exp(-((np.abs(some[:, None] - some) / 0.08) ** 2)).sum(1)
    return [round(float(value), 3) for value in plane[nearness.argmax()]]


def _table(column: Column, grouping: Grouping, labels: Ints, n_rows: int) -> dict[str, object]:
    """Count each cluster's documents in each group, and shade what chance rarely gives."""
    counts = np.zeros((n_rows, len(grouping.groups)), dtype=int)
    np.add.at(counts, (labels, grouping.codes), 1)
    of_rows, of_groups = counts.sum(1, keepdims=True) / len(labels), counts.sum(0) / len(labels)
    expected = len(labels) * of_rows * of_groups
    excess = (counts - expected) / np.sqrt(expected * (1 - of_rows) * (1 - of_groups) + 0.25)
    shades = [
        [figures.shade(z / _CERTAIN) if abs(z) > _CHANCE else "" for z in row] for row in excess
    ]
    means = None
    if (numbers := column.values) is not None and numbers.dtype.kind in "fi":
        by_row = [*numbers.groupby(labels).mean().reindex(range(n_rows)), numbers.mean()]
        decimals = int(np.clip(2 - np.floor(np.log10(np.ptp(numbers.dropna()) or 1)), 0, 12))
        means = ["" if np.isnan(mean) else f"{mean:z.{decimals}f}" for mean in by_row]
    totals = counts.sum(0).tolist()
    return vars(grouping) | {
        "name": column.name,
        "counts": counts.tolist(),
        "totals": totals,
        "shades": shades,
        "means": means,
    }


def _read(name: str) -> str:
    return files("infoclust.report").joinpath(name).read_text("utf-8")
