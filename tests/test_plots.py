import matplotlib.pyplot as plt
import pandas as pd
import pytest

from infoclust import KauriTree, plots
from infoclust.course import BATCH_VARIABLE

NAMES = ["$\\broken{$", "_<b>=1"]


@pytest.fixture(autouse=True)
def off_screen():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def test_names_are_drawn_as_they_are():
    table = plots.plot_contingency([0, 0, 1], [1, 1, 0], NAMES, NAMES)
    groups = plots.plot_groups([[0, 0], [1, 1]], [0, 1], NAMES)
    bars = plots.plot_scores(dict.fromkeys(NAMES, 0.5), "NMI")
    costs = plots.plot_trade_off(dict.fromkeys(NAMES, 2), dict.fromkeys(NAMES, 0.5))
    for ax in (table, groups, bars, costs):
        ax.figure.canvas.draw()  # raises if a name is read as TeX
    assert [text.get_text() for text in groups.get_legend().get_texts()] == NAMES
    counts = {t.get_position(): t.get_text() for t in table.texts if t.get_text()}
    assert counts == {(0.5, 1.5): "2", (1.5, 0.5): "1"}


def test_the_trade_off_steps_through_the_best_so_far():
    ax = plots.plot_trade_off({"a": 9, "b": 1, "c": 3}, {"a": 70, "b": 60, "c": 50})
    assert ax.lines[0].get_xydata().tolist() == [[1, 60], [3, 60], [9, 70]]
    names = [text.get_text() for text in ax.get_legend().get_texts()]
    points = [marks.get_offsets()[0].tolist() for marks in ax.collections]
    assert dict(zip(names, points, strict=True)) == {"a": [9, 70], "b": [1, 60], "c": [3, 50]}


@pytest.mark.parametrize("k", [1, 3])
def test_a_drawn_tree_shows_the_printed_rules(k):
    model = KauriTree(k).fit(pd.DataFrame([[0, 0], [0, 1], [9, 0], [9, 9]], columns=NAMES))
    ax = plots.plot_tree(model)
    ax.figure.canvas.draw()
    texts = [text.get_text() for text in ax.texts]
    leaves = [text for text in texts if text.startswith("cluster")]
    assert len(leaves) == k and len(set(texts) - {*leaves, ""}) == 2 * (k - 1)
    assert all(text in model.rules() for text in texts if text not in leaves)


@pytest.mark.parametrize("renamed", [[2, 2, 0, 0, 1, 1], [1, 1, 2, 2, 0, 0]])
def test_clusters_take_the_colours_of_the_classes_that_they_match(renamed):
    points, classes = [[x, 0] for x in range(6)], [0, 0, 1, 1, 2, 2]

    def colours(ax):
        return {x: tuple(c.get_facecolor()[0]) for c in ax.collections for x, _ in c.get_offsets()}

    wanted = colours(plots.plot_groups(points, classes))
    assert colours(plots.plot_groups(points, renamed, like=classes)) == wanted
    assert colours(plots.plot_groups(points, renamed)) != wanted


def test_a_diagram_joins_its_boxes_and_keeps_their_text_inside():
    rows = [["Texts", "Counts\nof the different words"], ["", "Clusters\n$p(y \\mid t)$"]]
    ax = plots.diagram(rows, ["Texts -> Counts -> Clusters"], key=["Counts"])
    ax.figure.canvas.draw()
    boxes = [patch.get_window_extent() for patch in ax.patches[:3]]
    assert len(ax.patches) == 3 + 2 and len(ax.texts) == 5
    for text in ax.texts:
        corners = text.get_window_extent().corners()
        assert any(box.count_contains(corners) == 4 for box in boxes), text


@pytest.mark.filterwarnings("ignore:.*non-interactive")
def test_a_live_slider_redraws(monkeypatch):
    import ipywidgets

    made, drawn = [], []
    monkeypatch.delenv(BATCH_VARIABLE, raising=False)
    monkeypatch.setattr("ipywidgets.widgets.interaction.display", made.append)
    plots.slider(lambda size: drawn.append(size), size=[3, 5, 8])
    (control,) = (c for c in made[0].children if isinstance(c, ipywidgets.SelectionSlider))
    control.value = 8
    assert drawn == [5, 8]
