def check(results):
    assert results["found"] > 0.95 and len(results["sizes"]) == 4 and results["accuracy"] > 0.95
    assert sum(results["sizes"]) == 400 and results["unassigned"] == 20
    assert results["names"][0] == "Returns and damage" and results["changed_cells"] == 1
    assert results["busiest"] == ["2024-12", "Late delivery"]
    assert min(results["ratings"], key=results["ratings"].get) == "Wrong charge"
    assert results["flagged"]["new"] > 0.8 and results["flagged"]["old"] < 0.15
    assert any("newsletter" in words for words in results["themes"])
    assert results["rule_fidelity"] > 0.9
    *old, trade = results["flagged_in_news"].values()
    assert sum(old) / 3 < 0.15 < trade < 0.85
    requests, nonsense = (row["as given"] - row["shuffled"] for row in results["scores"].values())
    assert nonsense < requests / 10 and "guess" in results["notes_on_nonsense"][0]
    assert len(results["overlaps"]) == 5 and min(results["overlaps"].values()) > 0.85
    assert results["flagged_trade"]["one at a time"] < results["flagged_trade"]["in one call"]
    assert results["homes"]["2"]["its size"] > 50 > results["homes"]["40"]["its size"] >= 35
