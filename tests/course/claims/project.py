import pytest


def check(results):
    nmi = results["nmi"]
    assert len(nmi) == 3 and min(nmi.values()) > 0.3
    assert set(results["gains"]) == set(nmi) - {"mine"}
    for rival, row in results["gains"].items():
        assert row["gain in NMI"] == pytest.approx(nmi["mine"] - nmi[rival])
        assert 0 < row["standard error"] < 0.1
