import numpy as np
import pytest


def check(results):
    certain, skewed, uniform = results["entropies"].values()
    assert certain == 0 < skewed < uniform == pytest.approx(np.log(4))
    measured, formula = results["surprise"].values()
    assert measured == pytest.approx(formula, abs=0.01)
    to_fair, from_fair = results["largest_kl"].values()
    assert to_fair < np.log(2) < from_fair / 3 and results["smallest_kl"] > 0
    assert np.ptp([*results["forms"].values()]) < 1e-12
    renumbered, halved, partly, guessed = results["nmi"].values()
    assert renumbered == pytest.approx(1) and 0.5 < partly < 0.7 < halved < 0.8 and guessed < 0.02
    information, entropy, nmi = results["singletons"].values()
    assert information == entropy and nmi < 0.35
    few, more, most = results["nmi_by_chance"].values()
    assert few > 0.3 > more > most
