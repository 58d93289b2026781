def check(results):
    noise, chemistry = (lengths.values() for lengths in results["importance"].values())
    assert min(noise) > 0 and max(chemistry) > max(noise) > 0.6 * min(chemistry)
    ours, library = map(set, results["selected"].values())
    for selected in (ours, library):
        assert 3 < len(selected) < 13 and "noise" not in " ".join(selected)
    assert len(ours ^ library) <= 3 and {"flavanoids", "proline"} <= ours
    ordinary, *sparse = (row["ARI"] for row in results["selection"].values())
    assert min(sparse) > 0.75 and all(abs(ari - ordinary) < 0.08 for ari in sparse)

    growth = results["growth"].values()
    asked = [step["rule"].split()[0] for step in growth]
    assert results["best_first_feature"] == asked[0] == "flavanoids"
    assert set(asked[1:3]) == {"color_intensity", "proline"}
    *_, four, five = (step["score / k-means' score"] for step in growth)
    assert 0.98 < four < five < four + 0.01
    k_means, kauri, douglas = results["tree_ari"].values()
    assert abs(kauri - k_means) < 0.05 and 0.6 < douglas < k_means - 0.1
    linear, stump, staircase = results["slanted_ari"].values()
    assert stump < 0.8 and min(linear, staircase) > 0.9 and results["staircase_leaves"] >= 4

    unscaled = results["in_original_units"]
    widest, second, *_ = (row["deviation"] for row in unscaled.values())
    assert unscaled["proline"] == {"deviation": widest, "selected": True} and widest > 10 * second
    assert sum(row["selected"] for row in unscaled.values()) <= 3
    kauri, imitation = results["by_leaves"]["4"].values()
    assert kauri > 0.98 and imitation < kauri - 0.02
