"""Charts of clusters and their scores. Labels that come from data are never read as TeX."""

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator
from numpy.typing import ArrayLike

from infoclust._utils.arrays import UNASSIGNED
from infoclust._utils.types import Ints
from infoclust.consensus.agreement import align
from infoclust.plots.style import COLORS, MARKERS


def plot_groups(
    points: ArrayLike,
    labels: ArrayLike,
    names: Sequence[str] | None = None,
    ax: Axes | None = None,
    *,
    like: ArrayLike | None = None,
) -> Axes:
    """Scatter (rows, 2) `points` by label, with a legend if the labels 0, 1, ... have `names`.

    `like` holds another panel's labels for the same rows. Each group then takes the colour and
    marker of its counterpart there, and a group that has no counterpart takes new ones.
    """
    ax = ax or plt.subplots()[1]
    xy, groups = np.asarray(points), np.asarray(labels)
    present = np.unique(groups)
    styles = present if like is None else _counterparts(groups, np.asarray(like))
    present, styles = present[styles.argsort()], np.sort(styles)
    handles = [
        ax.scatter(
            xy[groups == group, 0],
            xy[groups == group, 1],
            s=14,
            color=COLORS[style % len(COLORS)],
            marker=MARKERS[style % len(MARKERS)],
            linewidths=0,
        )
        for group, style in zip(present, styles, strict=True)
    ]
    if names is not None:
        legend = ax.legend(handles, [names[group] for group in present], markerscale=1.6)
        for text in legend.get_texts():
            text.set_parse_math(False)
    return ax


def _counterparts(labels: Ints, others: Ints) -> Ints:
    """Return for each distinct label, in order, its match among `others` or else an unused one."""
    ours = np.unique(labels, return_inverse=True)[1]
    distinct, theirs = np.unique(others, return_inverse=True)
    partners = align(ours, theirs)
    alone = partners == UNASSIGNED
    return np.where(alone, distinct.max() + alone.cumsum(), distinct[partners])


def plot_contingency(
    classes: ArrayLike,
    labels: ArrayLike,
    class_names: Sequence[str],
    cluster_names: Sequence[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Count the rows of each class in each cluster, shaded by their share of the cluster."""
    ax = ax or plt.subplots()[1]
    clusters = np.asarray(labels)
    table = np.zeros((clusters.max() + 1, len(class_names)), dtype=int)
    np.add.at(table, (clusters, np.asarray(classes)), 1)
    shares = table / np.maximum(table.sum(1, keepdims=True), 1)
    counts = {"annot": np.where(table > 0, table.astype(str), ""), "annot_kws": {"size": 9}}
    sns.heatmap(shares, vmin=0, vmax=1, cmap="Blues", cbar=False, fmt="", ax=ax, **counts)
    rows = [str(t) for t in range(len(table))] if cluster_names is None else cluster_names
    slant: dict[str, Any] = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"}
    ax.set_xticks(np.arange(len(class_names)) + 0.5, class_names, parse_math=False, **slant)
    ax.set_yticks(np.arange(len(table)) + 0.5, rows, parse_math=False, rotation=0)
    ax.set(xlabel="true class", ylabel="cluster")
    return ax


def plot_scores(scores: Mapping[str, float], measure: str, ax: Axes | None = None) -> Axes:
    """Draw one labelled bar per method, for a `measure` that runs from 0 to 1."""
    methods, values = zip(*scores.items(), strict=True)
    ax = ax or plt.subplots(figsize=(6.5, 0.8 + 0.35 * len(values)))[1]
    ax.bar_label(ax.barh(range(len(values)), values, height=0.65), fmt="%.2f", padding=3)
    ax.set_yticks(range(len(values)), methods, parse_math=False)
    ax.set(xlim=(0, 1), xlabel=measure)
    ax.invert_yaxis()
    return ax


def plot_trade_off(seconds: Mapping[str, float], quality: Mapping[str, float]) -> Axes:
    """Plot each method's quality against its time, with steps through the best so far."""
    ax = plt.subplots(figsize=(8.5, 4))[1]
    names = sorted(dict(quality), key=lambda name: -quality[name])
    for place, name in enumerate(names):
        style: dict[str, Any] = {"color": COLORS[place % len(COLORS)], "s": 70, "zorder": 2}
        ax.scatter(seconds[name], quality[name], marker=MARKERS[place % len(MARKERS)], **style)
    legend = ax.legend(ax.collections, names, loc="center left", bbox_to_anchor=(1, 0.5))
    for text in legend.get_texts():
        text.set_parse_math(False)
    times, values = zip(*sorted((seconds[name], quality[name]) for name in names), strict=True)
    ax.step(times, np.maximum.accumulate(values), "-", where="post", color="0.75", zorder=1)
    ax.set_xscale("log")
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    ax.xaxis.set_major_formatter("{x:g}")
    ax.xaxis.set_minor_formatter("")
    return ax


def plot_tree(model: Any, ax: Axes | None = None) -> Axes:
    """Draw a fitted `KauriTree` or `DouglasTree` from left to right, one leaf to a line."""
    tree = model.tree_
    walk = list(tree.walk())
    depths = {position: depth for position, depth, _ in walk}
    leaves = [position for position in depths if not tree.nodes[position].children]
    heights = {position: float(line) for line, position in enumerate(leaves)}
    for position in reversed(depths):
        if children := tree.nodes[position].children:
            heights[position] = sum(heights[child] for child in children) / 2

    levels = max(depths.values())
    inches = 0.5 + 0.075 * max(len(condition) for _, _, condition in walk)  # for one level
    size = (inches * levels + 2, 0.3 + 0.38 * len(leaves))
    ax = ax or plt.subplots(figsize=size)[1]
    for position, depth, condition in walk:
        node, y = tree.nodes[position], heights[position]
        ax.text(depth - 0.96, y - 0.08, condition, size=9, va="bottom", parse_math=False)
        for child in node.children:
            ax.plot([depth, depth, depth + 1], [y, heights[child], heights[child]], "-", c="0.5")
        if not node.children:
            color = COLORS[node.cluster % len(COLORS)]
            box = {"boxstyle": "round", "facecolor": "white", "edgecolor": color, "linewidth": 2.5}
            name = f"cluster {node.cluster} (n = {node.size})"
            ax.text(depth, y, name, size=9, va="center", bbox=box)
    ax.set(xlim=(-0.05, levels + 1.6 / inches), ylim=(len(leaves) - 0.5, -0.7))
    ax.set_axis_off()
    return ax
