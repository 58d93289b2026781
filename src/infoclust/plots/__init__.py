"""One plot style for the course, and the pictures that several lessons share."""

from infoclust._utils.extras import require_course

require_course("infoclust.plots", "IPython", "seaborn")

# ruff: noqa: E402
from infoclust.plots.charts import (
    plot_contingency,
    plot_groups,
    plot_scores,
    plot_trade_off,
    plot_tree,
)
from infoclust.plots.diagrams import diagram
from infoclust.plots.showing import show, slider
from infoclust.plots.style import COLORS, MARKERS, use_style

__all__ = [
    "COLORS",
    "MARKERS",
    "diagram",
    "plot_contingency",
    "plot_groups",
    "plot_scores",
    "plot_trade_off",
    "plot_tree",
    "show",
    "slider",
    "use_style",
]
