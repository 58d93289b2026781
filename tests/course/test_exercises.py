"""The checks of the exercises name the fault, and never the answer."""

import numpy as np
import pytest

from infoclust.course.exercises import UNSOLVED, WRONG, checker, expect


@checker
def check_shares(function):
    mistakes = [([1, 3], "These are counts.")]
    expect(function(np.array([1, 3])), [0.25, 0.75], "two counts", "Divide.", mistakes=mistakes)


def skeleton(counts):
    raise NotImplementedError


def misspelt(counts):
    return counts / counts.summ()


@pytest.mark.parametrize(
    ("answer", "start", "said"),
    [
        (skeleton, UNSOLVED, "NotImplementedError"),
        (misspelt, WRONG, "`return counts / counts.summ()` raised AttributeError"),
        (lambda counts: None, WRONG, "`return`"),
        (lambda counts: counts, WRONG, "These are counts."),
        (lambda counts: counts / 2, WRONG, "not the right values. Divide."),
        (lambda counts: 0.5, WRONG, "a single number, but it should be an array of shape (2,)"),
        (lambda counts: counts * np.nan, WRONG, "NaN"),
        (lambda counts: "half", WRONG, "ValueError"),
    ],
)
def test_a_wrong_answer_is_explained_and_stops_nothing(answer, start, said, capsys):
    check_shares(answer)
    printed = capsys.readouterr().out
    assert printed.startswith(start) and said in printed
    assert "0.25" not in printed and "0.75" not in printed
