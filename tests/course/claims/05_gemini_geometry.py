def check(results):
    linear, *others = results["ring_mmd"].values()
    assert linear < 0.05 and min(others) > 0.5
    for shape in ("on_circles", "on_moons"):
        *lacking, complete = results[shape].values()
        assert max(lacking) < 0.75 and complete > 0.9
    small, middle, large = results["by_gamma"].values()
    assert max(small, large) < 0.6 and middle > 0.9
    assert results["other_moon_is_further"] == {"Euclidean": False, "geodesic": True}
    moons, cut = results["preferences"].values()
    assert moons["Euclidean cost"] < cut["Euclidean cost"]
    assert moons["geodesic cost"] > cut["geodesic cost"]
    k_means, euclidean, geodesic = results["on_digits"].values()
    assert abs(euclidean - k_means) < 0.06 and 0 < geodesic - euclidean < 0.12

    objective = results["objective_by_count"]
    assert 0 < objective["10"] - objective["4"] < (objective["4"] - objective["3"]) / 5
    assert len(results["shares_of_empty"]) >= 2 and max(results["shares_of_empty"]) < 0.03
    used, ari = results["clusters_used"], results["ari_by_allowance"]
    assert used["40"]["k-means"] == 40
    for mmd in ("one-vs-all MMD", "one-vs-one MMD"):
        assert max(10, used["15"][mmd]) < used["40"][mmd] < 25
        assert results["different_counts"][mmd] > 1
        assert ari["40"][mmd] > max(ari["40"]["k-means"] + 0.1, ari["10"][mmd] - 0.05)
        assert ari["10"][mmd] < ari["10"]["k-means"] + 0.03

    noisier = results["noisier_moons"]
    assert noisier["ARI"] < 0.7 and noisier["links between the moons"] > 0
    by_across = results["ari_by_across"]
    assert by_across["0.03"] > 0.9 and by_across["0.2"] < 0.4
