import pandas as pd


def check(results):
    nmi, accuracy, shared = results["nmi"], results["accuracy"], results["shared_mistakes"]
    before, after = results["agreement"].values()
    assert before < after - 0.15 and 0.5 < after < 0.9
    views = accuracy["LSA, all posts"], accuracy["LDA, all posts"]
    assert min(views) > 0.5 and accuracy["the formula"] > accuracy["the agreed posts"]
    assert accuracy["the agreed posts"] > max(views) + 0.05
    assert accuracy["LSA, the disputed posts"] < accuracy["LSA, all posts"] - 0.15
    assert nmi["RCNN on the consensus"] > max(nmi["LSA"], nmi["LDA"])
    assert nmi["RCNN on LSA alone"] > nmi["LSA"]
    by_seed = pd.DataFrame(results["by_seed"]).T
    assert (by_seed["network on both"] - by_seed["network on LSA"]).mean() > 0.01
    assert abs((by_seed["network on LSA"] - by_seed["LSA"]).mean()) < 0.015
    assert shared["agreed"] > 0.9 and max(shared["LSA"], shared["KL"]) < 0.7
    assert shared["consensus"] < max(shared["LSA"], shared["KL"]) + 0.03
    alone, credulous, guarded = results["weak_view"].values()
    assert credulous < min(alone, guarded) - 0.05 and guarded > alone - 0.02
    by_kl, by_length = results["reliabilities"].values()
    assert max(by_length.values()) < min(by_kl.values()) / 2
    assert results["trusted"] == [True, False]
    lda, again = results["second_views"].values()
    assert again["accuracy"] < lda["accuracy"] and again["share agreed"] > lda["share agreed"]
    whole, half, _, random = results["decay"].values()
    assert half["NMI"] / whole["NMI"] < min(0.5, half["reliability"] / whole["reliability"])
    assert random["reliability"] < whole["reliability"] / 3
