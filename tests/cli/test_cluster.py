import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from infoclust import cluster_documents, load_dataset, read_table, write_table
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
    assert table["cluster_name"][:6].tolist() == [expected.names[t] for t in expected.labels[:6]]
    assert table.iloc[6, 2:4].tolist() == ["-1", "unassigned"]

    assert cluster("in.clustered.csv", "-k", "1", "-o", "new/again.xlsx")[0] == 0
    again = read_table("new/again.xlsx")
    assert again.iloc[:, :5].equals(table) and set(again["cluster_2"]) == {0, -1}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("in.csv -k 2 -o in.csv", "is the input"),
        ("in.csv -k 2 -o link.csv", "is the input"),
        ("in.csv -k 2 -o in.csv/out.csv", "Cannot write"),
        ("in.csv -k 2 -o out.doc", "expected .csv"),
        ("in.csv -k 2 --report in.csv", "expected .html"),
        ("in.csv -k 9", "n_samples=[67].*n_clusters=9"),
        ("in.csv -k two", "whole number from 1, or auto"),
        ("in.csv -k 2 --text-column text", "'id', 'story'"),
        ("in.csv -k 2 --encoding nonesuch", "unknown encoding"),
        ("in.csv -k 2 --method quick", "invalid choice"),
        ("in.csv -k 2 --header-row 99", "line 99 is blank"),
        ("in.csv -k 2 --header-row 1 --no-header", "does not go with"),
        ("in.csv -k 2 --delimiter semicolon", "one character"),
        ("absent.csv -k 2", "no file or folder absent.csv"),
    ],
)
def test_an_error_is_one_line_and_changes_nothing(cluster, words, message):
    Path("link.csv").symlink_to("in.csv")
    before = {file: file.read_bytes() for file in Path().iterdir()}
    status, _, error = cluster(*words.split())
    assert status != 0 and error.count("\n") == 1 and re.search(message, error)
    assert {file: file.read_bytes() for file in Path().iterdir()} == before


def test_each_output_lies_beside_its_input_and_a_replacement_is_announced(cluster):
    for month in ("jan", "feb"):
        Path(month).mkdir()
        Path(month, "answers.csv").write_bytes(Path("in.csv").read_bytes())
        assert "replaced" not in cluster(f"{month}/answers.csv", "-k", "2")[1]
    assert [len(read_table(f"{month}/answers.clustered.csv")) for month in ("jan", "feb")] == [7, 7]
    assert "clustered.csv exists, and will be replaced" in cluster("jan/answers.csv", "-k", "2")[1]


def test_the_option_that_an_error_names_settles_it(cluster, documents):
    Path("bare.csv").write_text("\n".join(documents))
    status, _, error = cluster("bare.csv", "-k", "2")
    assert status == 1 and "--no-header" in error
    assert cluster("bare.csv", "-k", "2", "--no-header")[0] == 0
    assert read_table("bare.clustered.csv")["1"].tolist() == documents


def test_a_row_of_totals_is_kept_and_unassigned(cluster, documents):
    rows = [f"{text},{n}" for n, text in enumerate(documents)]
    Path("sums.csv").write_text("\n".join(["text,count", *rows, "Total,15"]))
    assert "Left 1 row (row 7: 'Total')" in cluster("sums.csv", "-k", "2")[1]
    last = read_table("sums.clustered.csv").iloc[-1].tolist()
    assert last == ["Total", "15", "-1", "unassigned", "0.0"]


def test_half_an_emoji_is_clustered(cluster, documents, finds_both_topics):
    Path("cut.jsonl").write_text("".join(f'{{"text": "{text} \\ud83d"}}\n' for text in documents))
    status, out, _ = cluster("cut.jsonl", "-k", "2")
    table = read_table("cut.clustered.jsonl")
    assert status == 0 and "half a character" in out and finds_both_topics(list(table["cluster"]))
    assert table["text"].tolist() == [f"{text} \ufffd" for text in documents]


def test_a_document_in_the_input_folder_is_never_replaced(cluster):
    Path("page.html").write_text("<p>the cat naps all day</p>")
    assert "is the input" in cluster(".", "-k", "1", "--report", "page.html")[2]
    assert Path("page.html").read_text() == "<p>the cat naps all day</p>"


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_a_report_imports_nothing_from_the_current_folder_and_stays_private(cluster):
    for name in ("joblib", "ipykernel_launcher", "matplotlib"):
        Path(f"{name}.py").write_text("raise SystemExit('imported from the current folder')")
    Path("basic").mkdir()
    for name in ("basic/index.html.j2", "index.html.j2"):
        Path(name).write_text("a template from the current folder")
    Path("in.csv").chmod(0o600)
    assert cluster("in.csv", "-k", "2", "--report", "page.html")[0] == 0
    assert "typical</th>" in Path("page.html").read_text("utf-8")
    assert {Path(n).stat().st_mode & 0o777 for n in ("page.html", "in.clustered.csv")} == {0o600}


@pytest.mark.parametrize("names", ["in.csv out.xlsx", "in.xlsx out.xlsx", "in.csv out.parquet"])
def test_a_full_disk_is_one_line(cluster, names):
    pytest.importorskip("resource")
    write_table(read_table("in.csv"), "in.xlsx")
    source, out = names.split()
    Path(out).write_text("an earlier output")
    before = {file: file.read_bytes() for file in Path().iterdir()}
    script = (  # a limit on the size of files fails a write just as a full disk does
        "import resource, sys; from infoclust.cli import main; "
        "import infoclust.files.writing as writing; write = writing.write_table; "
        "fill = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)); "
        "writing.write_table = lambda *given: fill() or write(*given); sys.exit(main())"
    )
    words = ["cluster", source, "-k", "2", "--method", "fast", "-o", out]
    run = subprocess.run([sys.executable, "-Bc", script, *words], capture_output=True, text=True)
    assert run.returncode == 1 and run.stderr.count("\n") == 1 and out in run.stderr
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
    status, out, _ = cluster("<i>.txt", "--report", "page.html")
    page = Path("page.html").read_text("utf-8")
    assert status == 0 and re.search(r"Chose \d+ clusters", out)
    assert "&lt;script&gt;$x$ **" in page and not re.search("<(script|link|i>)|import |/tmp/", page)
    assert re.findall(r'src="(.{10})', page) == ["data:image"] * 2  # the evidence, and the map
    assert all(name in page for name in read_table("<i>.clustered.csv")["cluster_name"])
    assert "borderline</th>" in page and "typical</th>" in page


@pytest.mark.parametrize("given", ["cat,Shares", "mine.txt"])
def test_your_own_stop_words(cluster, given):
    Path("mine.txt").write_text("cat\nShares\n")
    status, out, _ = cluster("in.csv", "-k", "2", "--stop-words", given)
    assert status == 0 and "kitten" in out and not re.search(r"\b(cat|shares)\b", out)
    assert ".txt file" in cluster("in.csv", "--stop-words", "lists/mine")[2]


def test_your_own_embedder(cluster, tiny_model):
    words = "in.csv", "-k", "2", "--method", "best", "--embedder"
    assert cluster(*words, tiny_model("llama"))[0] == 0
    assert {file.name for file in Path().iterdir()} == {"in.csv", "in.clustered.csv"}
    Path("empty").mkdir()
    status, _, error = cluster(*words, "empty")
    assert status == 1 and "Could not load the sentence model 'empty'" in error


@pytest.mark.parametrize("name", ["one.csv", "one.xlsx"])
def test_naming_the_text_column_settles_the_header(cluster, documents, name):
    write_table(pd.DataFrame({"Why did you choose us?": documents}), name)
    assert "--header-row" in cluster(name, "-k", "2")[2]
    status, out, _ = cluster(name, "-k", "2", "--text-column", "Why did you choose us?")
    assert status == 0 and "Read 6 documents" in out
