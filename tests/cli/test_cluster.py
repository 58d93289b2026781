import os
import re
import subprocess
import sys
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from infoclust import cluster_documents, load, load_dataset, read_table, write_table
from infoclust.cli import long_runs


@pytest.fixture
def cluster(command, documents):
    table = pd.DataFrame({"id": [f"00{n}" for n in range(7)], "story": [*documents, ""]})
    table.to_csv("in.csv", sep=";", index=False)
    return lambda *words: command("cluster", "--method", "fast", *words)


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
        ("in.csv --save in.csv", "try --save in.infoclust"),
        ("in.csv --save model.joblib", "try --save model.infoclust"),
        ("in.csv --save link", "is the input"),
        ("in.csv --save .", r"Cannot write .*\(--save\)"),
        ("in.csv --save both -o both/out.csv", "--save and -o both need both"),
        ("in.csv --group-by id", "--group-by needs --report"),
        ("in.csv --report page.html --group-by month", "No column is called 'month'"),
        ("in.csv --columns id", "--columns needs --table"),
        ("in.csv --no-dayfirst", "--dayfirst needs --table"),
        ("in.csv --method kauri", "one of best, .* without --table"),
        ("in.csv --seed -1", "integer >= 0"),
        ("absent.csv -k 2", "no file or folder absent.csv"),
    ],
)
def test_an_error_is_one_line_and_changes_nothing(cluster, is_refused, words, message):
    Path("link.csv").symlink_to("in.csv")
    Path("link").symlink_to("in.csv")
    assert is_refused(f"cluster --method fast {words}", message)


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
    assert cluster("in.csv", "-k", "2", "--report", "page.html", "--save", "model")[0] == 0
    assert "kitten" in Path("page.html").read_text("utf-8")
    outputs = "page.html", "in.clustered.csv", "model"
    assert {Path(name).stat().st_mode & 0o777 for name in outputs} == {0o600}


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
        "writing.write_table = lambda *a, **k: fill() or write(*a, **k); sys.exit(main())"
    )
    words = ["cluster", source, "-k", "2", "--method", "fast", "-o", out]
    run = subprocess.run([sys.executable, "-Bc", script, *words], capture_output=True, text=True)
    assert run.returncode == 1 and run.stderr.count("\n") == 1 and out in run.stderr
    assert {file: file.read_bytes() for file in Path().iterdir()} == before


def test_a_long_run_is_announced_first(cluster, monkeypatch):
    monkeypatch.setitem(long_runs._COSTS, "fast", (600, 0, 0))
    assert cluster("in.csv", "-k", "2")[1].splitlines()[1].startswith("Expect 10 minutes to 30")


def test_the_report_has_the_groups_and_every_caveat(cluster):
    news = load_dataset("reuters8", classes=["crude", "earn"], n_samples=40, balanced=True)
    rows = [
        f"<marquee>{text},2025-0{1 + n % 3}-09,desk{n % 2},code{n}"
        for n, text in enumerate(news.data)
    ]
    Path("<i>.csv").write_text("\n".join(["text,day,team,private", rows[0], "", *rows[1:]]))
    groups = "--group-by", "day", "--group-by", "TEAM"
    status, out, _ = cluster("<i>.csv", "--report", "page.html", *groups)
    page = Path("page.html").read_text("utf-8")
    assert status == 0 and re.search(r"Chose \d+ clusters", out) and "page holds your texts" in out
    assert "Passed over 1 blank line (3)." in out and "Passed over 1 blank line (3)." in page
    assert "Feb 2025" in page and "desk1" in page and "code7" not in page
    assert "&lt;i&gt;.csv" in page and "<marquee>" not in page and str(Path.cwd()) not in page
    assert all(name in page for name in read_table("<i>.clustered.csv")["cluster_name"])


def test_a_saved_model_is_the_one_that_labelled_the_table(cluster, documents):
    status, out, _ = cluster("in.csv", "-k", "2", "--save", "models/pets.infoclust")
    assert status == 0 and "pets.infoclust. It holds each cluster's typical documents" in out
    names = load("models/pets.infoclust").assign(documents)["name"]
    assert names.tolist() == read_table("in.clustered.csv")["cluster_name"][:6].tolist()


def test_a_workbook_gains_a_summary_sheet(cluster):
    assert cluster("in.csv", "-k", "2", "-o", "out.xlsx")[0] == 0
    rows = list(openpyxl.load_workbook("out.xlsx")["cluster summary"].values)
    assert rows[0][:3] == ("cluster", "name", "size") and "nothing to read" in rows[5][0]
    assert rows[1][:3] == (0, read_table("out.xlsx")["cluster_name"][0], 3)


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
