import numpy as np
import pytest


def check(results):
    assert min(results["information"].values()) > 0.95 * np.log(2)
    assert results["infinite"] == {"kl": 2, "tv": 0, "hellinger": 0, "chi2": 2}
    for table in results["hardening"].values():
        soft, _, nearly_hard, hard = table.values()
        assert hard["kl"] is hard["chi2"] is None  # infinity is recorded as null
        assert nearly_hard["kl"] > 5 * soft["kl"] and nearly_hard["chi2"] > 1000 * soft["chi2"]
        assert all(abs(hard[name] - nearly_hard[name]) < 0.01 for name in ("tv", "hellinger"))
    near, far = results["on_a_line"].values()
    assert far["wasserstein"] > 1.2 * near["wasserstein"] and far["tv"] == pytest.approx(near["tv"])

    *f_divergences, mmd, wasserstein = results["bad_over_good"].values()
    assert min(f_divergences) > 0.9 and max(mmd, wasserstein) < 0.5
    assert max(results["bad_over_good_when_soft"].values()) < 0.8
    by_information, by_mmd = results["trained"].values()
    assert all(run["information"] > 0.9 * np.log(2) for run in by_information + by_mmd)
    assert np.mean([run["ARI"] for run in by_information]) < 0.4
    assert all(run["ARI"] > 0.9 for run in by_mmd)

    ari, (three, two) = results["ari_by_mode"], results["preferences"].values()
    assert ari["ova"] < 0.6 and min(ari["ovo"], results["wasserstein_in_a_row"]["ARI"]) > 0.95
    assert three["one-vs-all"] < two["one-vs-all"] and three["one-vs-one"] > two["one-vs-one"]

    at_random, started = (np.array([*runs.values()]) for runs in results["on_digits"].values())
    assert at_random[8:].mean() > at_random[:8].mean() + 0.1
    assert np.median(at_random) < results["k_means_on_digits"]
    assert np.median(np.ptp(at_random, axis=1)) > 0.04
    assert np.median(np.abs(started - results["k_means_on_digits"])) < 0.07
    k_means, gemini = results["on_uneven"].values()
    assert k_means["ARI"] > 0.9 and gemini["ARI"] < 0.5
    assert gemini["objective"] > k_means["objective"]
    none, moderate, large = results["rim"].values()
    assert moderate["mean"] > none["mean"] > large["mean"] + 0.1
    assert moderate["max"] - moderate["min"] > 0.05
