import re
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from infoclust import cluster_documents, load, load_dataset, read_table, write_table
from infoclust.documents import cluster_count
from infoclust.text.embeddings import SentenceEmbedder


@pytest.fixture
def pets(command, documents):
    cluster_documents(documents, 2, "fast").rename({0: "=Cats"}).save("pets.infoclust")
    table = {
        "cluster": ["mine"] * 3,
        "text": ["my kitten and her cat", "", "bank shares and stock"],
    }
    write_table(pd.DataFrame(table), "new.xlsx")


def test_each_row_gets_its_cluster_and_keeps_its_own(command, pets):
    status, out, _ = command("assign", "pets.infoclust", "new.xlsx")
    table = read_table("new.assigned.xlsx")
    assert status == 0 and table.iloc[:, :2].equals(read_table("new.xlsx"))
    assert table["cluster_2"].tolist() == [0, -1, 1] and table["cluster_confidence_2"][0] > 0.5
    assert table["cluster_name_2"][:2].tolist() == ["=Cats", "unassigned"]
    assert re.search(r"nothing to read.*: 1\.\n.*unlike every cluster.*: 0 of 3\.\n", out)
    summary = openpyxl.load_workbook("new.assigned.xlsx")["cluster summary"]
    assert [cell.value for cell in summary[2]] == [0, "=Cats", 1, 0.333, 0.5]
    assert summary["B2"].data_type == "s"


def test_a_new_subject_is_counted_and_offered_as_a_theme(command):
    old = load_dataset("reuters8", classes=["earn", "acq"], n_samples=200, balanced=True).data
    new = load_dataset("reuters8", classes=["crude"], n_samples=60).data
    Path("old.txt").write_text("\n".join(old[:160]))
    Path("new.csv").write_text("\n".join([*old[160:], *new]))
    assert command("cluster", "old.txt", "-k", "2", "--method", "fast", "--save", "news")[0] == 0
    status, out, _ = command("assign", "news", "new.csv", "--no-header", "-o", "out.xlsx")
    expected = load("news").assign([*old[160:], *new])["cluster"]
    assert status == 0 and read_table("out.xlsx")["cluster"].tolist() == expected.tolist()
    assert f": {sum(expected == -1)} of 100. They suggest these new themes." in out
    assert re.search(r"\n  \d+ on [^\n]*\b(oil|opec|crude)\b[^\n]*, such as '", out)
    assert "possible new theme" in [
        c.value for c in openpyxl.load_workbook("out.xlsx").worksheets[1]["A"]
    ]


def test_a_doubt_about_the_number_of_themes_is_not_printed(command, pets, monkeypatch):
    monkeypatch.setattr(cluster_count, "_LEAST_LEAD_BY_WORDS", 1e9)  # so there is always one
    texts = [f"oil barrel opec well{i % 2} price{i}" for i in range(30)]
    with pytest.warns(UserWarning, match="Shuffled documents"):
        load("pets.infoclust").new_themes(texts)
    write_table(pd.DataFrame({"text": texts}), "oil.csv")
    status, out, error = command("assign", "pets.infoclust", "oil.csv")
    assert status == 0 and "new themes" in out and "Shuffled" not in error


def test_your_own_embedder_is_asked_for_and_reads_each_text_once(
    command, pets, documents, tiny_model, monkeypatch
):
    cluster_documents(documents, 2, embedder=tiny_model("llama")).save("own")
    status, _, error = command("assign", "own", "new.xlsx")
    assert status == 1 and "--embedder" in error
    seen, transform = [], SentenceEmbedder.transform
    monkeypatch.setattr(
        SentenceEmbedder, "transform", lambda *a: seen.extend(a[1]) or transform(*a)
    )
    assert command("assign", "own", "new.xlsx", "--embedder", tiny_model("llama"))[0] == 0
    assert len(seen) == 2


def test_a_file_with_nothing_to_read_is_all_unassigned(command, pets):
    Path("blank.csv").write_text("id,text\n1,n/a\n2,-\n")
    assert command("assign", "pets.infoclust", "blank.csv", "--text-column", "text")[0] == 0
    assert read_table("blank.assigned.csv")["cluster"].tolist() == ["-1", "-1"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("absent new.xlsx", "no model file absent"),
        ("new.xlsx new.xlsx", "not written by result.save"),
        ("cut new.xlsx", "damaged"),
        ("pets.joblib new.xlsx", "can run code"),
        ("pets.infoclust absent.csv", "no file or folder"),
        ("pets.infoclust new.xlsx -o new.xlsx", "is the input"),
        ("pets.csv new.xlsx -o pets.csv", "is the model"),
        ("pets.infoclust new.xlsx --text-column note", "No column is called 'note'"),
        ("pets.infoclust new.xlsx --embedder other", "no use for an embedder"),
        ("pets.infoclust new.xlsx -k 3", "unrecognized arguments"),
    ],
)
def test_an_error_is_one_line_and_changes_nothing(pets, is_refused, words, message):
    content = Path("pets.infoclust").read_bytes()
    for name, part in {"pets.csv": content, "pets.joblib": content, "cut": content[:-9]}.items():
        Path(name).write_bytes(part)
    assert is_refused(f"assign {words}", message)
