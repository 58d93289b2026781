import re
from pathlib import Path

import pandas as pd
import pytest

from infoclust import cluster_documents, load_dataset, read_table
from infoclust.cli import cluster as cluster_command
from infoclust.cli import main


@pytest.fixture
def cluster(tmp_path, monkeypatch, capsys, documents):
    monkeypatch.chdir(tmp_path)
    table = pd.DataFrame({"id": [f"00{n}" for n in range(7)], "story": [*documents, ""]})
    table.to_csv("in.csv", sep=";", index=False)

    def run(*words):
        try:
            status = main(["cluster", "--method", "fast", *words])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


def test_every_row_and_column_stays(cluster, documents, finds_both_topics):
    status, out, _ = cluster("in.csv", "-k", "2")
    table, expected = read_table("in.clustered.csv"), cluster_documents([*documents, ""], 2, "fast")
    assert status == 0 and "'story'" in out and "Expect" not in out
    assert table.iloc[:, :2].equals(read_table("in.csv")) and table["id"][0] == "000"
    assert list(table)[2:] == ["cluster", "cluster_name", "cluster_confidence"]
    assert finds_both_topics(table["cluster"]) and table["cluster_confidence"][6] == "0.0"
    assert table["cluster_name"].tolist() == [expected.names[t] for t in expected.labels]

    assert cluster("in.clustered.csv", "-k", "1", "-o", "new/again.xlsx")[0] == 0
    again = read_table("new/again.xlsx")
    assert again.iloc[:, :5].equals(table) and set(again["cluster_2"]) == {0}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("in.csv -k 2 -o in.csv", "is the input"),
        ("in.csv -k 2 -o link.csv", "is the input"),
        ("in.csv -k 2 -o in.csv/out.csv", "Cannot write"),
        ("in.csv -k 2 -o out.doc", "expected .csv"),
        ("in.csv -k 2 --report in.csv", "expected .html"),
        ("in.csv -k 9", "n_samples=7.*n_clusters=9"),
        ("in.csv -k two", "whole number from 1, or auto"),
        ("in.csv -k 2 --text-column text", "'id', 'story'"),
        ("in.csv -k 2 --encoding nonesuch", "unknown encoding"),
        ("in.csv -k 2 --method quick", "invalid choice"),
        ("absent.csv -k 2", "no file or folder absent.csv"),
    ],
)
def test_an_error_is_one_line_and_changes_nothing(cluster, words, message):
    Path("link.csv").symlink_to("in.csv")
    before = {file: file.read_bytes() for file in Path().iterdir()}
    status, _, error = cluster(*words.split())
    assert status != 0 and error.count("\n") == 1 and re.search(message, error)
    assert {file: file.read_bytes() for file in Path().iterdir()} == before


def test_a_long_run_is_announced_first(cluster, monkeypatch):
    monkeypatch.setitem(cluster_command._COSTS, "fast", (600, 0, 0))
    assert cluster("in.csv", "-k", "2")[1].splitlines()[1].startswith("Expect 10 minutes to 30")


def test_a_generative_report_shows_the_telling_queries(cluster):
    assert cluster("in.csv", "-k", "2", "--method", "generative", "--report", "page.html")[0] == 0
    page = Path("page.html").read_text("utf-8")
    assert "telling queries" in page and "too few documents for a map" in page


def test_the_report_is_one_page_of_plain_text(cluster):
    news = load_dataset("reuters8", classes=["crude", "earn"], n_samples=40, balanced=True)
    Path("<i>.txt").write_text("\n".join(f"<script>$x$ **{text}" for text in news.data))
    status, out, _ = cluster("<i>.txt", "-k", "auto", "--report", "page.html")
    page = Path("page.html").read_text("utf-8")
    assert status == 0 and "how far two different methods agree" in out
    assert "&lt;script&gt;$x$ **" in page and not re.search("<(script|link|i>)|import |/tmp/", page)
    assert re.findall(r'src="(.{10})', page) == ["data:image"] * 2  # the evidence, and the map
    assert all(name in page for name in read_table("<i>.clustered.csv")["cluster_name"])
    assert "borderline</th>" in page and "typical</th>" in page
