import re

import numpy as np


def check(results):
    assert max(results["by_words"].values()) < 0.5
    assert np.argmax(results["estimates"], axis=1).tolist() == [2, 2]
    assert min(results["calibrated"], results["with_answers"]) > 0.75
    nmi = np.array([[*row.values()] for row in results["nmi"].values()])
    assert nmi.diagonal().min() > 0.45 and nmi[~np.eye(3, dtype=bool)].max() < 0.25
    assert "ang" in results["placed"]["feeling"] and "deliver" in results["placed"]["problem"]
    *answerable, unanswerable = results["information"].values()
    assert unanswerable < min(answerable) / 3 and "hardly vary" in results["unanswerable"][0]
    countries = results["countries"]
    assert "japan" in " ".join(countries["names"]) and countries["ACC"] > 0.8
    assert not re.search("formal|factual|journal|news|report", " ".join(results["style_names"]))
    assert "repeat the documents' topics" in results["style_notes"][0]
    assert results["on_late"]["the mean as the prior"] < results["on_late"]["no calibration"]
    assert results["own"] > 0.85
