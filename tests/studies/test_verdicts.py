import math

import numpy as np
import pytest
from scipy import stats

from infoclust.studies.estimates import Estimate, average, average_of_sample
from infoclust.studies.study import Study
from infoclust.studies.tables import Tables, spread
from infoclust.studies.verdicts import OURS, PAPER, Verdicts


def of(values, **options):
    return Estimate.of(spread(values), len(values), **options)


def near(value, sd=0.2):
    return Estimate.of({"mean": value, "sd": sd}, 5)


def judged(cases, **options):
    verdicts = Verdicts(Study("quick", 1, quick_seeds=1, full_seeds=1))
    verdicts.add("claim", OURS, {f"case {i}": case for i, case in enumerate(cases)}, **options)
    return verdicts.rows["claim"] | verdicts.evidence["claim"]


def test_the_interval_of_a_difference_is_welchs():
    a, b = [61, 64, 60, 66, 63], [58, 59, 57.5]
    expected = stats.ttest_ind(a, b, equal_var=False).confidence_interval()
    assert (of(a) - of(b)).interval() == pytest.approx(tuple(expected), abs=0.01)


def test_a_shared_baseline_is_one_source_of_error():
    """Counted once for each difference, it would make the interval cover about half the time."""
    rng, covered = np.random.default_rng(0), []
    for _ in range(300):
        baseline = of(rng.normal(50, 5, 5))
        low, high = average(of(rng.normal(52, 1, 5)) - baseline for _ in range(8)).interval()
        covered.append(low < 2 < high)
    assert 0.91 < np.mean(covered) < 0.99


def test_more_resamples_are_not_more_data():
    gains = np.random.default_rng(0).normal(1, 1, 400)
    assert judged([of(gains)])["verdict"] == "holds"
    assert judged([of(gains, bootstrap=True)])["verdict"] == "inconclusive"


def test_cases_that_stand_for_others_take_their_spread_as_the_error():
    values = [2.0, 30.0, 3.0]
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert average_of_sample(map(near, values)).interval() == pytest.approx(tuple(expected))
    assert judged(map(near, values), combine=average_of_sample)["verdict"] == "inconclusive"


@pytest.mark.parametrize(
    ("effects", "expected"),
    [
        ([4] * 12, "holds"),
        ([4] * 11 + [-1], "holds with exceptions"),
        ([4] * 2 + [-2] * 6, "does not hold"),
        ([90, 15, -2, -7], "mixed"),
        ([0.2, 0.1], "does not hold"),
        ([0.6], "inconclusive"),
        ([], "cannot be tested"),
    ],
)
def test_the_size_of_the_effect_decides(effects, expected):
    assert judged(map(near, effects))["verdict"] == expected
    assert judged((near(-effect) for effect in effects), below=-0.5)["verdict"] == expected


def test_a_row_gives_the_figures_and_names_the_exceptions():
    row = judged(map(near, [4, 4, 5, -1]))
    assert (row["effect"], row["95% interval"]) == (3, "2.9 to 3.1")
    assert row["cases past the bar"] == "3 of 4" and row["measured here"].endswith("bar: case 3")


def test_a_single_run_or_a_noisy_one_settles_nothing():
    assert of([70]).interval() == (-math.inf, math.inf)
    assert judged([of([70]) - of([10, 11])])["verdict"] == "inconclusive"
    assert judged([near(5, sd=8)], above=-3)["verdict"] == "inconclusive"


def test_the_papers_claims_come_first():
    verdicts, tables = Verdicts(Study("quick", 1, quick_seeds=1, full_seeds=1)), Tables()
    for claim, whose in {"a": OURS, "b": PAPER}.items():
        verdicts.add(claim, whose, {})
    verdicts.record(tables)
    assert list(tables["claims"]) == list(tables["evidence"]) == ["b", "a"]
