"""The dots of the map and the lines of the tree, drawn by matplotlib as SVG.

The figures hold no text. The browser sets every name beside them, so that any script is shaped
rightly, nothing is read as TeX, and the names keep their size on a phone.
"""

import io
import re
from collections.abc import Iterable

import numpy as np
from matplotlib import colormaps
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from scipy.cluster.hierarchy import leaves_list

from infoclust._utils.types import Floats, Ints

SIDE = 1000  # of a figure, in the units of its SVG

_COLORS = (
    *("#1f6fc4", "#f28e1c", "#24963e", "#d62739", "#8a4fd0", "#16bdd1", "#ee6fc0", "#8c5230"),
    *("#a5b812", "#14286e", "#f2c80f", "#00695f", "#8e1049", "#8fb4f5", "#5fd99a", "#ff9e8a"),
    *("#5c6410", "#c9a0e8", "#222222", "#c4a574"),
)
_SHAPES = {"o": "●", "^": "▲", "s": "■", "P": "✚", "v": "▼", "D": "◆", "*": "★", "X": "✖"}


def symbol(cluster: int) -> tuple[str, str, str]:
    """Return a cluster's colour, marker, and marker as a character. The first 160 differ."""
    turn, color = divmod(cluster, len(_COLORS))
    return _COLORS[color], *list(_SHAPES.items())[turn % len(_SHAPES)]


def shade(excess: float) -> str:
    """Return a background for black text: orange at -1, white at 0 and blue at 1."""
    scale = colormaps["Blues" if excess > 0 else "Oranges"]
    return to_hex(scale(0.55 * min(abs(excess), 1)))


def draw_map(plane: Floats, labels: Ints) -> str:
    """Draw each cluster's dots as a group with the id `dots-N`. `plane` has y pointing down."""
    size, lines = float(np.clip(330 / len(plane) ** 0.5, 7, 18)), []
    for cluster in np.unique(labels):
        (x, y), (color, marker, _) = plane[labels == cluster].T, symbol(cluster)
        dots = Line2D(x, 1 - y, ls="", marker=marker, ms=size, mfc=color, mew=0)
        dots.set_gid(f"dots-{cluster}")
        lines.append(dots)
    return _svg(lines)


def draw_tree(tree: Floats) -> tuple[str, list[int]]:
    """Draw a linkage matrix with its root on the left; also return its leaves from the top down."""
    k, leaves = len(tree) + 1, leaves_list(tree)
    heights = np.sqrt(tree[:, 2].clip(0))  # the root spreads out the early, small merges
    x = np.r_[np.ones(k), 0.97 - 0.95 * heights / (heights.max() or 1)]
    y, corners = np.zeros(2 * k - 1), []
    y[leaves] = 1 - (np.arange(k) + 0.5) / k
    for node, (s, t) in enumerate(tree[:, :2].astype(int), k):
        y[node] = (y[s] + y[t]) / 2
        corners += [(x[s], y[s]), (x[node], y[s]), (x[node], y[t]), (x[t], y[t]), (np.nan, np.nan)]
    across, down = np.transpose(corners)
    return _svg([Line2D(across, down, ls="-", marker="", lw=1.3, c="#66707c")]), leaves.tolist()


def _svg(lines: Iterable[Line2D]) -> str:
    """Return what goes inside a square <svg> element, for lines in the unit square."""
    figure, file = Figure(figsize=(SIDE / 72,) * 2, frameon=False), io.StringIO()
    figure.set_layout_engine("none")  # whatever the user's own style asks for
    for line in lines:
        figure.add_artist(line)
    FigureCanvasSVG(figure).print_svg(file)
    drawing = file.getvalue()
    drawing = drawing[drawing.index("<g ") : drawing.rindex("</svg>")]
    drawing = re.sub(r"(?<=\.\d)\d+|(?<=\s)\s+|xlink:", "", drawing)  # a third of its size
    ids: dict[str, int] = {}  # matplotlib's own are random
    return re.sub(r"\bm[0-9a-f]{10}", lambda id_: f"m{ids.setdefault(id_[0], len(ids))}", drawing)
