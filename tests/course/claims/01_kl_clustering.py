import numpy as np
import pytest


def check(results):
    toy, nmi = results["toy_accuracy"], results["nmi"]
    assert toy["KL"] == 1 and max(toy["k-means on counts"], toy["k-means on shares"]) < 0.75
    said, oil = results["gaps"].values()
    assert said["squared distance"] == pytest.approx(oil["squared distance"])
    assert oil["KL"] > 10 * said["KL"]
    assert results["batch_moves"] <= 15  # of 300
    by_pass = results["information_by_pass"]
    assert by_pass == sorted(by_pass) and by_pass[-1] > by_pass[0] + 0.1
    few, more, most = results["information_by_chance"].values()
    assert np.log(6) > few > more > 0.5 > most > 0
    assert nmi["k-means on counts"] < 0.2 and nmi["k-means on TF-IDF"] > 0.45
    assert nmi["KL clustering, sequential"] == max(nmi.values()) > 0.72
    assert nmi["KL clustering, batch"] > 0.5
    hockey, space = results["new_documents"].values()
    assert "hockey" in hockey and "space" in space
    information = results["reuters_information"]
    assert information["clusters found"] > information["true topics"] + 0.2
    assert min(results["earn_clusters"].values()) >= 2
    by_length = list(results["nmi_by_length"].values())
    assert by_length == sorted(by_length)
