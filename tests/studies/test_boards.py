from pathlib import Path

import pytest

from infoclust.datasets import make_dataset
from infoclust.studies import boards
from infoclust.studies.boards import choose_boards, choose_methods, run_board
from infoclust.studies.study import Study

TEXTS = ["cats purr", "cats nap", "shares rose", "shares fell"]
CORPORA = {"tiny": make_dataset(TEXTS, list("aabb"), "")}
LEFT_OUT = {"topics": ["consensus", "generative", "question"], "slow": ["question"]}


@pytest.fixture
def score(tmp_path, monkeypatch):
    """Return a function that writes mine.py, and gives the NMI of its `cluster` at full scale."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path / "unused")  # so that sys.path is put back afterwards

    def run(source, name="mine.py:cluster"):
        Path("mine.py").write_text(source)
        study = Study("full", 1, quick_seeds=1, full_seeds=1)
        return run_board(study, CORPORA, choose_methods(name), [0], {})["NMI"].item()

    return run


def returning(expression):
    return f"def cluster(texts, n_clusters, seed):\n    print('called')\n    return {expression}\n"


def test_the_cache_serves_until_the_file_is_edited(score, capsys):
    for labels, nmi, calls in [("0011", 100, 1), ("0011", 100, 0), ("0101", 0, 1)]:
        assert score(returning(f"list('{labels}')")) == pytest.approx(nmi)
        assert capsys.readouterr().out.count("called") == calls


def test_a_method_may_import_its_neighbours_and_spoil_its_input(score):
    Path("first_words.py").write_text("def first(text):\n    return text.split()[0]\n")
    source = "from first_words import first\n" + returning("[first(texts.pop(0)) for _ in 'abcd']")
    assert score(source) == pytest.approx(100) and CORPORA["tiny"].data == TEXTS


@pytest.mark.parametrize(
    ("source", "name", "message"),
    [
        ("", "other.py:cluster", "other.py, which is missing"),
        ("", "mine.py", "as in 'mine.py:function'"),
        (returning(0), "mine.py:clusters", "no function 'clusters'. It has: cluster"),
        ("def cluster(texts): ...", "mine.py:cluster", r"function\(texts, n_clusters, seed\)"),
        ("import no_such_package", "mine.py:cluster", "mine.py failed to load: ModuleNotFound"),
        (returning([0, 1]), "mine.py:cluster", "each of the 4 texts; it gave 2 labels"),
        (returning(None), "mine.py:cluster", "it gave a NoneType"),
        (returning([[0, 1]] * 4), "mine.py:cluster", r"shape \(4, 2\)"),
        (returning([0, 1, None, 1]), "mine.py:cluster", "none missing"),
        ("", "k-means", "no method 'k-means'. Choose from .*'kl'"),
    ],
)
def test_a_bad_method_is_explained(score, source, name, message):
    with pytest.raises((ValueError, FileNotFoundError), match=message):
        score(source, name)


def test_a_peer_takes_part_only_where_it_is_installed(monkeypatch):
    monkeypatch.setattr(boards, "installed_peers", lambda: ["EVoC"])
    assert {"EVoC", "BERTopic"} & choose_methods(None).keys() == {"EVoC"}
    with pytest.raises(ValueError, match="BERTopic is not installed"):
        choose_methods(["kl", "BERTopic"])


@pytest.mark.parametrize(
    ("named", "methods", "expected"),
    [
        (None, ["kl"], {"topics": ["kl"]}),
        (None, ["kl", "generative"], {"topics": ["kl"], "slow": ["kl", "generative"]}),
        (None, ["generative"], {"slow": ["generative"]}),
        ("slow", ["kl"], {"slow": ["kl"]}),
    ],
)
def test_which_boards_run(named, methods, expected):
    chosen = choose_boards(named, LEFT_OUT, choose_methods(methods))
    assert {board: list(entered) for board, entered in chosen.items()} == expected


@pytest.mark.parametrize(
    ("named", "methods", "message"), [("topic", "kl", "'topics'"), (None, "question", "a dataset")]
)
def test_an_empty_run_is_refused(named, methods, message):
    with pytest.raises(ValueError, match=message):
        choose_boards(named, LEFT_OUT, choose_methods(methods))
