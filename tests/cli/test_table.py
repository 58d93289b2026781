from pathlib import Path

import openpyxl
import pytest

from infoclust import read_table

SHOPS = """id;=plan;spend, in all;share;opened;cluster;note
007;basic;1.210,50 €;5 %;13.01.2020;x;the first shop that we opened
008;basic;980,00 €;4 %;02.03.2020;y;a corner shop with a small window
009;Basic;1.100,00 €;;20.05.2020;x;it moved across the street last year
010;basic;n/a;6 %;01.06.2020;y;closed on Mondays and on Tuesdays
011;plus;12.400,00 €;31 %;09.09.2024;x;a large store near the station
012;plus;11.950,25 €;28 %;11.11.2024;y;our newest store of them all
Total;;27.640,75 €;;;;
"""


@pytest.fixture
def cluster(command):
    Path("in.csv").write_text(SHOPS, "utf-8")
    return lambda *words: command("cluster", "in.csv", "--table", *words)


def test_a_table_gains_its_clusters_and_loses_nothing(cluster):
    status, out, error = cluster("-k", "2", "-o", "out.jsonl")
    table = read_table("out.jsonl")
    assert status == 0 and not error and table.iloc[:, :7].equals(read_table("in.csv"))
    assert table["cluster_2"].tolist() == [0, 0, 0, 0, 1, 1, -1]
    assert table["cluster_name_2"][6] == "unassigned" and "Left 1 row (row 7: 'Total')" in out
    for note in ("'id': an identifier", "'note': free text", "'cluster': an earlier clustering"):
        assert out.count(note) == 1
    assert "[covers 100%, 100% right]" in out and "The columns that matter most: =plan" in out


@pytest.mark.parametrize(
    ("words", "used"),
    [
        (["--columns", "spend, in all"], ["spend, in all"]),
        (["--columns", "SHARE,opened", "--columns", "id"], ["id", "opened", "share"]),
        (["--exclude", "=plan", "share"], ["opened", "spend, in all"]),
    ],
)
def test_the_summary_sheet_shows_the_chosen_columns(cluster, words, used):
    assert cluster(*words, "-k", "2", "-o", "out.xlsx")[0] == 0
    firsts = [row[0] for row in openpyxl.load_workbook("out.xlsx")["cluster summary"].values]
    assert sorted(firsts[firsts.index("column") + 1 : firsts.index("notes") - 1]) == used


def test_without_k_the_number_is_chosen_and_rules_have_units(cluster):
    out = cluster("--columns", "spend, in all")[1]
    assert "is a guess" in out and " €" in out and len(read_table("in.clustered.csv")) == 7


def test_a_doubt_is_told_and_its_option_settles_it(command):
    Path("in.csv").write_text('weight,day\n950,01/02/2024\n"1,250",03/02/2024\n12,01/09/2024\n')
    words = "cluster", "in.csv", "--table", "-k", "2"
    out = command(*words)[1]
    assert "use --decimal ," in out and "use --dayfirst" in out
    assert "was read as" not in command(*words, "--decimal", ",", "--dayfirst")[1]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--table --text-column note", "--table does not go with --text-column"),
        ("--table --report a.html --save m", "does not go with --report or --save"),
        ("--table --method fast", "one of k-means, .* with --table"),
        ("--table --columns share --exclude id", "--columns does not go with --exclude"),
        ("--table --columns price", "No column is called 'price'.*'share'"),
        ("--table --columns note", "no column to cluster by.*free text"),
        ("--table -k 9", "Only 6 rows.*n_clusters=9"),
        ("--table -o in.csv", "is the input"),
        ("--table --decimal x", "invalid choice"),
    ],
)
def test_an_error_is_one_line_and_changes_nothing(cluster, is_refused, words, message):
    assert is_refused(f"cluster in.csv {words}", message)


def test_a_file_without_text_is_pointed_to_the_option(is_refused):
    Path("in.csv").write_text("age,weight\n31,70\n58,81\n")
    assert is_refused("cluster in.csv", "--table")
