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
    for ax in (table, groups, bars):
        ax.figure.canvas.draw()  # raises if a name is read as TeX
    assert [text.get_text() for text in groups.get_legend().get_texts()] == NAMES
    assert {(t.get_position(), t.get_text()) for t in table.texts} == {((0, 1), "2"), ((1, 0), "1")}


@pytest.mark.parametrize("k", [1, 3])
def test_a_drawn_tree_shows_the_printed_rules(k):
    model = KauriTree(k).fit(pd.DataFrame([[0, 0], [0, 1], [9, 0], [9, 9]], columns=NAMES))
    ax = plots.plot_tree(model)
    ax.figure.canvas.draw()
    texts = [text.get_text() for text in ax.texts]
    leaves = [text for text in texts if text.startswith("cluster")]
    assert len(leaves) == k and len(set(texts) - {*leaves, ""}) == 2 * (k - 1)
    assert all(text in model.rules() for text in texts if text not in leaves)


@pytest.mark.filterwarnings("ignore:.*non-interactive")
def test_a_live_slider_redraws(monkeypatch):
    import ipywidgets

    made, drawn = [], []
    monkeypatch.delenv(BATCH_VARIABLE, raising=False)
    monkeypatch.setattr("ipywidgets.widgets.interaction.display", made.append)
    plots.slider(lambda size: drawn.append(size), size=[3, 5, 8])
    (control,) = (c for c in made[0].children if isinstance(c, ipywidgets.SelectionSlider))
    control.value = 8
    assert drawn == [3, 8]
