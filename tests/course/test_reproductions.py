"""Run each reproduction at quick scale, and hold the published runs to their records."""

import json
import re
import runpy
from pathlib import Path

import jupytext
import matplotlib
import nbformat
import pandas as pd
import pytest

from infoclust import load_dataset
from infoclust.cli import main
from infoclust.course.results import recorded
from infoclust.course.shelf import SHELF, shipped_names
from infoclust.studies.peers import installed_peers

DOCS = Path(__file__).parents[2] / "docs"
NAMES = [name.split("/")[1] for name in shipped_names() if name.startswith("reproductions/")]


def means(table):
    cells = pd.DataFrame.from_dict(table, orient="index")
    return cells.map(lambda cell: cell["mean"] if isinstance(cell, dict) else cell)


def verdict_on(results, words, column="verdict"):
    (row,) = (row for claim, row in results["claims"].items() if words in claim)
    return row[column]


def effect_of(results, words):
    return verdict_on(results, words, "effect")


def check_generative_clustering(results):
    nmi = means(results["methods"])["reuters8 NMI"]
    assert results["stored_scores"] == {"reuters8": True} and nmi["GC"] > 45
    assert verdict_on(results, "bag of words") == "holds" and effect_of(results, "biased alpha") > 0
    assert effect_of(results, "GC beats KL") < 0
    assert verdict_on(results, "Yahoo") == verdict_on(results, "published") == "cannot be tested"
    by_count = means(results["queries"]).loc["reuters8"]
    assert by_count["3 queries"] + 10 < by_count["30 queries"] < by_count["300 queries"]
    switches = means(results["switches"])["reuters8"]
    assert switches["as in the paper"] == by_count["300 queries"] and switches.nunique() >= 4
    varied, fixed = results["switches"]["as in the paper"]["reuters8"], results["methods"]["GC"]
    assert varied["sd"] > max(0.5, fixed["reuters8 NMI"]["sd"])  # the queries vary too
    levels = means(results["hierarchy"])
    assert levels["parts"].tolist()[:2] == [4, 12] and levels["purity"].diff().min() > 0
    assert 60 < means(results["landmarks"]).loc["reuters8", "same cluster"] < 100
    assert means(results["variants"])["reuters8"].nunique() == 5


def check_gemini(results):
    ari = means(results["gstm"])
    heavy, geometric = ari["df 1, K 4"], ari.index.str.match("MMD|Wasserstein")
    assert ari.shape == (12, 8) and heavy[geometric].min() > 85 and heavy["k-means"] < 75
    assert (
        verdict_on(results, "Gaussian mixture") != "holds" and effect_of(results, "some empty") > 1
    )
    assert verdict_on(results, "published ARI") == "cannot be tested"
    moons = means(results["moons"])["K 2 ARI"]
    assert moons["Wasserstein OvO"] > 95 and moons["KL OvA"] < 60


def check_sparse_gemini(results):
    assert verdict_on(results, "more often than noise") == "holds"
    assert effect_of(results, "distinct groups") < 10 and effect_of(results, "noisy copies") < 0
    assert effect_of(results, "Kauri matches") > -3
    leaves = means(results["leaves"])["wine"]
    assert 3 <= leaves["k-means, then a tree of Douglas's size"] <= leaves["Douglas"]
    assert means(results["ARI"])["5: as 4, 95 noise columns"].min() > 80
    assert means(results["VSER"]).loc["k-means", "5: as 4, 95 noise columns"] == 95
    wine = means(results["real_data"]).drop("k-means")
    assert wine["wine ARI"].min() > 80 and wine["wine columns kept"].max() <= 9


def check_consensus(results):
    views = means(results["views_20newsgroups"])["K 4 NMI"]
    taught = means(results["networks_20newsgroups"])["K 4 NMI"]
    assert len(views) == 5 and min(views["LSA"], views["LDA"]) > views["TF-IDF"] + 10
    assert taught["LSA-LDA"] > max(views["LSA"], views["LDA"]) - 2
    assert abs(taught["LDA alone"] - views["LDA"]) < 5
    agreed, accuracy = means(results["agreement"]).loc["LSA-LDA"]
    assert 60 < agreed < 95 and accuracy > 85
    assert views["DocNADE"] > views["TF-IDF"]  # on so few posts, lda2vec's score is down to luck
    assert effect_of(results, "beat TF-IDF") > 5
    assert verdict_on(results, "beat TF-IDF") == "inconclusive"  # one seed gives no interval
    assert verdict_on(results, "Fisher") == "cannot be tested"


def check_scoreboard(results):
    nmi = means(results["quality"])["reuters8"]
    assert len(nmi) == 8 + len(installed_peers())
    assert nmi.drop(installed_peers()).idxmin() == "TF-IDF + k-means" and nmi["best"] > 80
    assert nmi[["kl", "fast", "MiniLM + k-means", "gemini", "generative"]].min() > 65
    assert effect_of(results, "kl beats") > 10
    lead = nmi["best"] - nmi.drop("best").max()
    assert effect_of(results, "best beats the best other") == pytest.approx(lead, abs=0.01)
    assert list(results["seconds"]) == list(nmi.index)


@pytest.mark.lesson
@pytest.mark.parametrize("name", NAMES)
def test_quick_scale(name, tmp_path, monkeypatch):
    monkeypatch.delenv("INFOCLUST_MIRROR", raising=False)
    monkeypatch.chdir(tmp_path)
    assert main(["run", f"reproductions/{name}"]) == 0
    results = json.loads(Path(f"results/{name}.json").read_text())["results"]
    globals()[f"check_{name}"](results)

    # The table is drawn first and filled last.
    cells = nbformat.read(f"results/{name}.ipynb", 4).cells
    (first,) = (cell for cell in cells if "= Verdicts(study)" in cell.source)
    opening = first.outputs[-1].data["text/markdown"]
    assert "Quick scale" in opening and all(claim in opening for claim in results["claims"])


@pytest.mark.lesson
def test_a_labelled_file_and_a_method_of_your_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    news = load_dataset("reuters8", classes=["crude", "earn"], n_samples=80, balanced=True)
    pd.DataFrame({"story": news.data, "topic": news.target}).to_excel("mine.xlsx")
    Path("mine.py").write_text("def by_turns(texts, k, seed):\n    return [0, 1] * 40\n")
    changes = {"dataset": "mine.xlsx", "label_column": "topic", "seeds": "[4, 5]"}
    changes["methods"] = '["kl", "mine.py:by_turns"]'
    typed = [word for pair in changes.items() for word in ("-p", *pair)]
    assert main(["run", "reproductions/scoreboard", *typed]) == 0
    results = json.loads(Path("results/scoreboard.json").read_text())["results"]
    assert results["quality"]["kl"]["mine.xlsx"]["mean"] > 60
    assert verdict_on(results, "kl beats") == "cannot be tested"
    assert verdict_on(results, "mine.py") == "does not hold" and effect_of(results, "mine.py") < -50
    assert verdict_on(results, "mine.py", "whose") == "yours"


@pytest.mark.lesson
def test_a_file_of_numbers_and_a_single_seed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    iris = load_dataset("iris")
    pd.DataFrame(iris.data).add_prefix("x").assign(label=iris.target).to_csv("n.csv", index=False)
    typed = ["-p", "dataset", "n.csv", "-p", "seeds", "1", "-p", "epochs", "1"]
    assert main(["run", "reproductions/gemini", *typed]) == 0
    results = json.loads(Path("results/gemini.json").read_text())["results"]
    assert results["clusters_used"]["n.csv, MMD OvO"]["3 ARI"]["mean"] > 50


@pytest.mark.parametrize("name", NAMES)
def test_the_record_is_that_of_the_executed_notebook(name):
    record = json.loads((DOCS / f"records/{name}.json").read_text())
    assert record["parameters"]["scale"] == "full"
    assert record["results"] == recorded(nbformat.read(SHELF / f"reproductions/{name}.ipynb", 4))


@pytest.mark.parametrize("name", NAMES)
def test_the_published_verdicts_follow_from_the_published_tables(name, tmp_path, monkeypatch):
    """The cells tagged `verdicts` read nothing but tables, so they can run on the record alone."""
    monkeypatch.chdir(tmp_path)
    record = json.loads((DOCS / f"records/{name}.json").read_text())
    cells = jupytext.read(SHELF / f"reproductions/{name}.py").cells
    first, *rest = (c.source for c in cells if "verdicts" in c.metadata.get("tags", []))
    scope, results = dict(record["parameters"]), record["results"]
    derived = {
        key: results.pop(key) for key in ("claims", "evidence", "headline") if key in results
    }
    with matplotlib.rc_context():
        exec(first, scope)
    scope["tables"].update(results)
    exec("\n".join(rest), scope)
    assert {key: scope["tables"][key] for key in derived} == derived


@pytest.mark.parametrize("name", NAMES)
def test_each_notebook_ends_with_a_conclusion(name):
    cells = nbformat.read(SHELF / f"reproductions/{name}.ipynb", 4).cells
    assert cells[-1].source.startswith("## Conclusion")


def test_the_results_page_is_that_of_the_records():
    page = (DOCS / "results.md").read_text("utf-8")
    script = runpy.run_path(str(DOCS / "fill_results.py"))
    filled = script["filled"]
    assert script["picture"]() == (DOCS / "records/scoreboard.png").read_bytes()
    bare = re.sub(r"\n(\|.*\n)+", "", page)  # so a table typed by hand would not come back
    assert filled(page) == page == filled(bare) != bare, "run `make reproduce`"


def test_the_benchmarks_page_is_that_of_the_records():
    page = (DOCS / "benchmarks.md").read_text("utf-8")
    filled = runpy.run_path(str(DOCS / "fill_results.py"))["filled"]
    bare = re.sub(r"(?<=-->\n)\n(\|.*\n)+\n\*Measured by .*\n", "", page)
    assert filled(page) == page == filled(bare) != bare, "run `python docs/fill_results.py`"


def test_the_published_gstm_table_agrees_with_the_paper():
    table = json.loads((DOCS / "records/gemini.json").read_text())["results"]["gstm"]
    agrees = [
        abs(row[case]["mean"] - theirs["mean"]) <= max(5, theirs["sd"])
        for row in table.values()
        for case in row
        if (theirs := row.get(f"{case}: published"))
    ]
    assert len(agrees) == 40 and sum(agrees) >= 36
