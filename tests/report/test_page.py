import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import NearestNeighbors

from infoclust import cluster_documents, load, write_report
from infoclust.documents.page import result_frame, result_page
from infoclust.report.content import Limits
from infoclust.report.figures import symbol
from infoclust.report.layout import place
from infoclust.report.page import render


@pytest.fixture
def result(documents):
    return cluster_documents([*documents, ""], 2, "kl")


def test_the_map_keeps_neighbours_together_without_help_from_the_labels(content):
    made = content()
    plane = place(made.points, np.zeros_like(made.labels))
    neighbors = NearestNeighbors(n_neighbors=5).fit(plane).kneighbors()[1]
    assert (made.labels[neighbors] == made.labels[:, None]).mean() > 0.9
    assert 0 < plane.min() < plane.max() < 1


def test_the_map_does_not_part_clusters_that_are_alike(content):
    made = content(k=1)
    labels = np.arange(600) % 2
    neighbors = NearestNeighbors(n_neighbors=5).fit(place(made.points, labels)).kneighbors()[1]
    assert (labels[neighbors] == labels[:, None]).mean() < 0.65


def test_identical_documents_can_be_placed():
    assert np.isfinite(place(np.ones((8, 1)), np.zeros(8, dtype=int))).all()


def test_clusters_differ_in_colour_and_then_in_shape():
    assert len({symbol(t)[0] for t in range(20)}) == 20
    assert len({symbol(t) for t in range(160)}) == 160


def test_the_same_content_gives_the_same_page(content):
    assert render(content(60, 3), Limits()) == render(content(60, 3), Limits())


def test_a_page_says_what_it_leaves_out(content):
    whole = render(content(60, 3), Limits())
    assert "a sample" not in whole.lower() and "are cut" not in whole
    page = render(content(60, 3), Limits(documents=30, characters=300, dots=12, advice="Ask."))
    assert "a sample of 30 of the 60 documents" in page and "A sample of 12 documents" in page
    assert "cut after 10 characters, which shortens 30" in page and "Ask." in page


def test_the_page_of_a_result_has_its_texts_notes_and_columns(result, documents):
    page = result_page(result, group_by={"stars": range(7)}, title="Pets", notes=["Mind the gap."])
    for expected in [*documents, *result.names, *result.notes, "Mind the gap.", "stars", "Pets"]:
        assert expected in page


def test_a_loaded_result_has_a_page_with_its_edits(result, tmp_path):
    result.rename({0: "Pets"}).save(tmp_path / "model")
    page = result_page(load(tmp_path / "model"), group_by={"stars": range(7)})
    assert "Pets" in page and "texts are not at hand" in page and "with_texts" in page


def test_columns_are_checked(result):
    with pytest.raises(ValueError, match="'stars' has 2 values, but there are 7"):
        result_page(result, group_by=pd.Series([1, 2], name="stars"))
    with pytest.raises(TypeError, match="columns themselves"):
        result_page(result, group_by="stars")


def test_a_frame_stays_small_however_long_the_documents(documents):
    texts = [f"{documents[n % 6]} {n} " * 20 for n in range(2100)]
    frame = result_frame(cluster_documents(texts, 2, "kl"))
    assert len(frame) < 330_000 and "a sample of 2,000 of the 2,100" in frame


def test_write_report_takes_the_texts_and_keeps_the_page_private(result, documents, tmp_path):
    write_report(result, [*documents, "half an emoji: \ud83d"], path := tmp_path / "page.html")
    assert "half an emoji" in path.read_text("utf-8") and not path.stat().st_mode & 0o077
    with pytest.raises(ValueError, match="7 documents, not 6"):
        write_report(result, documents, path)
