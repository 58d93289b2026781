def check(results):
    bias, deviation, wrong, real = (results[key] for key in ("bias", "deviation", "wrong", "real"))
    mean, median = (value / results["exact_kl"] for value in results["estimates"].values())
    assert 0.8 < mean < 1.2 and median < 0.5
    assert results["top_query_share"] > 0.5
    for n_queries in bias:
        assert abs(bias[n_queries]["1.0"]) < 0.3 and bias[n_queries]["0.25"] < -4
        assert deviation[n_queries]["0.5"] < deviation[n_queries]["1.0"] / 5
    assert wrong["100"]["0.25"] < wrong["100"]["1.0"] - 0.04
    assert wrong["10000"]["0.1"] > 2 * wrong["10000"]["1.0"]
    best = [float(min(row, key=row.get)) for row in wrong.values()]
    assert best == sorted(best) and best[0] <= 0.25 and best[-1] >= 0.75
    means, deviations = ([*row.values()] for row in results["by_proposal"].values())
    assert abs(means[0] - means[1]) < min(deviations)
    size, nmi = ([row[key] for row in real.values()] for key in ("effective sample size", "NMI"))
    assert size == sorted(size, reverse=True) and size[-1] < 33
    assert nmi[-1] == min(nmi) < nmi[1] - 0.05 and nmi[1] > 0.45
    assert max(nmi[:3]) - min(nmi[:3]) < real["0.25"]["deviation"]
    assert sorted(results["sizes_at_zero"]) == [0, 0, 300]
    assert results["scatter"]["own queries"] < results["scatter"]["shared queries"] / 5
