"""Diagrams of boxes and arrows, for the steps of a method or the layers of a network."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch

from infoclust.plots.style import COLORS

# All lengths are in inches, which are also the units of the axes.
_WIDTH, _LINE, _MARGIN = 1.55, 0.18, 0.11
_COLUMN_GAP, _ROW_GAP = 0.4, 0.42


def diagram(rows: Sequence[Sequence[str]], arrows: Iterable[str], key: Iterable[str] = ()) -> Axes:
    """Draw a grid of boxes, joined by arrows.

    Parameters
    ----------
    rows : sequence of sequences of str
        The text of each box, or "" for a gap. The first line is the box's title. Lines of up to
        about 22 characters fit, and may hold TeX between dollar signs.
    arrows : iterable of str
        Chains of titles, such as "Texts -> Counts -> Clusters".
    key : iterable of str
        The titles of the boxes to highlight.
    """
    n_lines = max(text.count("\n") + 1 for row in rows for text in row)
    height = n_lines * _LINE + 2 * _MARGIN
    across, down = _WIDTH + _COLUMN_GAP, height + _ROW_GAP
    size = across * max(map(len, rows)) - _COLUMN_GAP + 0.1, down * len(rows) - _ROW_GAP + 0.1
    ax = plt.figure(figsize=size, layout="none").add_axes((0, 0, 1, 1))
    ax.set(xlim=(-0.05, size[0] - 0.05), ylim=(size[1] - 0.05, -0.05))
    ax.set_axis_off()

    boxes, centers = {}, {}
    for i, row in enumerate(rows):
        for j, text in ((j, text) for j, text in enumerate(row) if text):
            title, *details = text.split("\n")
            x, y = centers[title] = j * across + _WIDTH / 2, i * down + height / 2
            corner, shape = (j * across, i * down), "round,pad=0,rounding_size=0.08"
            boxes[title] = FancyBboxPatch(corner, _WIDTH, height, boxstyle=shape)
            ax.add_patch(boxes[title]).set(facecolor="0.96", edgecolor="0.45")
            for place, line in enumerate([title, *details]):
                font = {"size": 9} if place else {"size": 9.5, "weight": "bold"}
                ax.text(
                    x, y + (place - len(details) / 2) * _LINE, line, font, ha="center", va="center"
                )
    for title in key:
        boxes[title].set(facecolor=(COLORS[4], 0.25), edgecolor=COLORS[0], linewidth=1.6)
    for chain in arrows:
        for start, end in pairwise(chain.split(" -> ")):
            arrow = FancyArrowPatch(
                centers[start],
                centers[end],
                patchA=boxes[start],
                patchB=boxes[end],
                arrowstyle="-|>",
                mutation_scale=13,
                color="0.3",
            )
            ax.add_patch(arrow)
    return ax
