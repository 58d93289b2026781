"""Run each lesson at its default parameters, and hold it to the claims in its prose."""

import json

import pytest

from infoclust.cli import main
from infoclust.course.shelf import shipped_names


def check_00_tour(results):
    nmi = {method: row["NMI"] for method, row in results["scores"].items()}
    words, generative = nmi["KL clustering"], nmi["generative clustering"]
    assert min(words, generative) > 0.6 and generative > 0.65
    assert max(nmi["k-means on counts"], nmi["k-means on TF-IDF"]) < min(words, generative)
    opec, takeover = (" ".join(row.values()).lower() for row in results["new_documents"].values())
    assert opec.count("oil") >= 2 and "oil" not in takeover


def check_01_kl_clustering(results):
    toy, nmi = results["toy_accuracy"], results["nmi"]
    assert toy["KL"] == 1 and max(toy["k-means on counts"], toy["k-means on shares"]) < 0.7
    said, oil = results["gaps"].values()
    assert said["squared distance"] == pytest.approx(oil["squared distance"])
    assert oil["KL"] > 10 * said["KL"]
    assert results["batch_moves"] <= 5
    by_pass = results["information_by_pass"]
    assert by_pass == sorted(by_pass) and by_pass[-1] > by_pass[0] + 0.15
    assert nmi["k-means on counts"] < 0.1 and nmi["k-means on TF-IDF"] > 0.5
    assert nmi["KL clustering, sequential"] == max(nmi.values()) > 0.77
    assert nmi["KL clustering, batch"] > 0.65
    hockey, space = results["new_documents"].values()
    assert "hockey" in hockey and "space" in space
    information = results["reuters_information"]
    assert information["clusters found"] > information["true topics"] + 0.2
    assert min(results["earn_clusters"].values()) >= 2
    by_length = list(results["nmi_by_length"].values())
    assert by_length == sorted(by_length)


def check_02_importance_sampling(results):
    bias, deviation, wrong, real = (results[key] for key in ("bias", "deviation", "wrong", "real"))
    assert results["median_estimate"] < results["exact_kl"] / 2
    assert results["top_query_share"] > 0.5
    for n_queries in bias:
        assert abs(bias[n_queries]["1.0"]) < 0.3 and bias[n_queries]["0.25"] < -4
        assert deviation[n_queries]["0.5"] < deviation[n_queries]["1.0"] / 5
    assert wrong["100"]["0.25"] < wrong["100"]["1.0"] - 0.04
    assert wrong["10000"]["0.1"] > 2 * wrong["10000"]["1.0"]
    best = [float(min(row, key=row.get)) for row in wrong.values()]
    assert best == sorted(best) and best[0] <= 0.25 and best[-1] >= 0.75
    assert real["1.0"]["effective queries"] < real["0.5"]["effective queries"] / 3
    assert min(real["0.25"]["NMI"], real["0.5"]["NMI"]) > 0.62
    assert max(row["NMI"] for row in real.values()) > real["1.0"]["NMI"]
    assert results["scatter"]["own queries"] < results["scatter"]["shared queries"] / 5


def check_03_generative_clustering(results):
    nmi, by_prompt, posts = results["nmi"], results["nmi_by_prompt"], results["nmi_on_posts"]
    lead = {method: nmi["generative clustering"] - value for method, value in nmi.items()}
    assert nmi["generative clustering"] > 0.62 and lead["k-means on bare states"] > 0.12
    assert lead["k-means on prompted states"] > 0.05 and abs(lead["KL on words"]) < 0.1
    best_answers = [max(row, key=row.get) for row in results["example_scores"].values()]
    assert best_answers == ["oil", "profit"]
    assert results["rule_agreement"] > 0.98
    opec, tariffs = (name.lower() for name in results["new_documents"].values())
    assert "oil" in opec and "oil" not in tariffs
    assert by_prompt["good or bad?"] < 0.2 and by_prompt["keywords"] > 0.55
    assert posts["KL on words"] > posts["generative clustering"] > 0.3
    by_queries = list(results["nmi_by_queries"].values())
    assert by_queries == sorted(by_queries)


@pytest.mark.lesson
@pytest.mark.parametrize("name", shipped_names())
def test_lesson(name, tmp_path):
    check = globals()[f"check_{name}"]
    assert main(["run", name, "--out", str(tmp_path)]) == 0
    check(json.loads((tmp_path / f"{name}.json").read_text())["results"])
