import numpy as np
import pandas as pd


def check(results):
    spread, stability = results["spread"], results["stability"]
    assert spread[-1] > 0.7 * spread[0] and spread[6] - spread[7] < (spread[0] - spread[3]) / 4
    assert results["same_group"] > 0.7 and results["contrast"][1] > 1.5 * results["contrast"][0]
    plain, smoothed, default = pd.DataFrame(results["stages"]).T.to_numpy()
    assert (default > plain).all() and abs((smoothed - plain).mean()) < 0.04
    one, random, found = results["modularities"].values()
    assert abs(one) < 1e-9 and abs(random) < 0.02 and 0.6 < found < 1 - 1 / 8
    assert min(stability["4"], stability["8"]) > stability["32"] + 0.1
    measures = pd.DataFrame(results["measures"]).T.rename(index=int)
    assert measures["stability"].idxmax() <= 6 and 4 <= results["chosen"] <= 12
    modularity, silhouette = measures["modularity"], measures["silhouette"]
    assert (
        modularity[2] < 0.7 * modularity.max() and (modularity > modularity.max() - 0.05).sum() > 5
    )
    assert np.ptp(silhouette) < 0.15 and silhouette.iloc[-1] > silhouette[50]
    assert measures["score"][14] > 0.7 * measures["score"].max()
    families, groups = results["best_k"].values()
    assert families < groups and families in (3, 4) and groups in (6, 8, 12)
    assert results["cut_against_families"] > 0.7
    reuters = np.array(results["on_reuters"])
    assert (reuters.argmax(axis=1) == 1).sum() > 1
    assert (reuters.max(axis=1) / reuters.sum(axis=1)).min() > 0.6
    assert reuters.max(axis=1).sum() > 0.9 * reuters.sum()
    assert results["variance_by_steps"]["500"] < results["variance_by_steps"]["2"] / 100
    real, nonsense = results["at_eight"].values()
    assert results["warned"] and results["best_on_nonsense"] < measures["score"].max() / 4
    assert all(nonsense[name] < real[name] / 4 for name in ("stability", "silhouette"))
    assert nonsense["modularity"] > 0.1
