"""Run each lesson at its default parameters, and hold it to the claims in its prose."""

import json

import numpy as np
import pytest

from infoclust.cli import main
from infoclust.course.shelf import shipped_names


def check_00_tour(results):
    nmi = {method: row["NMI"] for method, row in results["scores"].items()}
    words, generative = nmi["KL clustering"], nmi["generative clustering"]
    four = [words, generative, nmi["GEMINI on embeddings"], nmi["consensus"]]
    assert min(four) > max(0.6, nmi["k-means on counts"], nmi["k-means on TF-IDF"])
    assert nmi["k-means on embeddings"] > nmi["k-means on TF-IDF"]
    assert nmi["the default"] > max(0.75, max(nmi.values()) - 0.03)
    opec, takeover = (" ".join(row.values()).lower() for row in results["new_documents"].values())
    assert opec.count("oil") >= 2 and "oil" not in takeover


def check_01_kl_clustering(results):
    toy, nmi = results["toy_accuracy"], results["nmi"]
    assert toy["KL"] == 1 and max(toy["k-means on counts"], toy["k-means on shares"]) < 0.75
    said, oil = results["gaps"].values()
    assert said["squared distance"] == pytest.approx(oil["squared distance"])
    assert oil["KL"] > 10 * said["KL"]
    assert results["batch_moves"] <= 15  # of 300
    by_pass = results["information_by_pass"]
    assert by_pass == sorted(by_pass) and by_pass[-1] > by_pass[0] + 0.1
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
    assert min(real["0.25"]["NMI"], real["0.5"]["NMI"]) > 0.55
    assert max(row["NMI"] for row in real.values()) > real["1.0"]["NMI"]
    assert results["scatter"]["own queries"] < results["scatter"]["shared queries"] / 5


def check_03_generative_clustering(results):
    nmi, by_prompt, posts = results["nmi"], results["nmi_by_prompt"], results["nmi_on_posts"]
    lead = {method: nmi["generative clustering"] - value for method, value in nmi.items()}
    assert nmi["generative clustering"] > 0.58 and lead["k-means on bare states"] > 0.12
    assert lead["k-means on prompted states"] > 0.05
    assert lead["KL on words"] < lead["k-means on prompted states"] / 2
    best_answers = [max(row, key=row.get) for row in results["example_scores"].values()]
    assert best_answers == ["oil", "profit"]
    assert results["rule_agreement"] > 0.95
    opec, tariffs = (name.lower() for name in results["new_documents"].values())
    assert "oil" in opec and "oil" not in tariffs
    assert by_prompt["good or bad?"] < 0.2 and by_prompt["keywords"] > 0.45
    assert posts["KL on words"] > posts["openings alone"] > 0.2
    assert posts["openings and keywords"] > posts["openings alone"] + 0.08
    by_queries = list(results["nmi_by_queries"].values())
    assert by_queries == sorted(by_queries)


def check_04_gemini(results):
    assert min(results["information"].values()) > 0.9 * np.log(2)
    *blind, mmd, wasserstein = results["senseless_share"].values()
    assert min(blind) > 0.9 and max(mmd, wasserstein) < 0.5
    by_information, by_mmd = results["trained"].values()
    assert all(run["information"] > 0.9 * np.log(2) for run in by_information)
    assert np.mean([run["ARI"] for run in by_information]) < 0.6
    assert all(run["ARI"] > 0.9 for run in by_mmd)
    ari, (three, two) = results["ari_by_mode"], results["preferences"].values()
    assert ari["ova"] < 0.6 and min(ari["ovo"], ari["wasserstein ova"]) > 0.95
    assert three["One-vs-all"] < two["One-vs-all"] and three["One-vs-one"] > two["One-vs-one"]
    at_random, started = np.transpose([[*row.values()] for row in results["on_digits"].values()])
    assert at_random[8:].mean() > at_random[:8].mean() + 0.1
    assert started.std() < at_random.std()
    assert np.median(np.abs(started - results["k_means_on_digits"])) < 0.12
    k_means, gemini = results["on_uneven"].values()
    assert k_means > 0.9 and gemini < 0.5
    unpenalised, penalised, crushed = results["rim"].values()
    assert penalised > unpenalised > crushed + 0.1


def check_05_gemini_geometry(results):
    ari, used, quality = results["ari"], results["clusters_used"], results["ari_by_allowance"]
    assert results["agreement_with_k_means"] > 0.85
    assert results["ring_mmd"]["linear"] < 0.05 and results["ring_mmd"]["rbf"] > 0.5
    for shape in ("circles", "moons", "links"):
        *lacking, complete = ari[shape].values()
        assert max(lacking) < 0.75 and complete > 0.9
    assert ari["graph"] > 0.85 and ari["noisy moons"] < 0.7
    k_means, *geminis = used["40"].values()
    assert k_means == 40 and min(geminis) > 10 and max(geminis) < 25
    assert all(used["40"][method] > used["15"][method] for method in used["40"])
    for mmd in ("one-vs-all MMD", "one-vs-one MMD"):
        assert quality["40"][mmd] > max(quality["40"]["k-means"] + 0.1, quality["10"][mmd] - 0.1)
    assert quality["10"]["k-means"] == max(quality["10"].values())
    k_means, plain, geodesic = ari["digits"].values()
    assert abs(plain - k_means) < 0.08 and geodesic > max(plain, k_means) + 0.02
    assert results["smallest_cluster"]["k-means"] == 1 < 70 < results["smallest_cluster"]["GEMINI"]


def check_06_explainable_clusters(results):
    noise, chemistry = results["dense_weights"].values()
    assert min(noise) > 0 and max(noise) > min(chemistry)
    assert 3 < len(results["selected"]) < 13 and "noise" not in " ".join(results["selected"])
    everything, selected = results["wine_ari"]
    assert selected > max(everything - 0.06, 0.75)
    single, grouped = (set(np.sum(support, 1)) for support in results["supports"].values())
    assert grouped == {0, 3} and single & {1, 2}
    kauri, imitation = results["by_leaves"]["4"].values()
    assert kauri > 0.98 and imitation < kauri - 0.02
    k_means, kauri, douglas = results["tree_ari"].values()
    assert abs(kauri - k_means) < 0.07 and 0.6 < douglas < k_means
    linear, stump, staircase = results["slanted_ari"].values()
    assert stump < 0.8 and min(linear, staircase) > 0.9
    assert "proline" in results["unscaled"] and len(results["unscaled"]) <= 3
    linear, lassonet, information = ([*row.values()] for row in results["needles"].values())
    assert linear[0] == lassonet[0] == 5 and max(linear[1], lassonet[1]) <= 2 < information[1]


def check_07_consensus(results):
    nmi, accuracy, shared = results["nmi"], results["accuracy"], results["shared_mistakes"]
    better = max(nmi["LSA"], nmi["LDA"])
    before, after = results["agreement"].values()
    assert before < after - 0.15 and 0.5 < after < 0.9
    assert accuracy["the agreed posts"] > accuracy["LSA, all posts"] + 0.05
    assert results["if_independent"] > accuracy["the agreed posts"]
    assert accuracy["LSA, the disputed posts"] < accuracy["LSA, all posts"] - 0.15
    assert nmi["RCNN on the consensus"] > better
    gain = nmi["RCNN on the consensus"] - nmi["RCNN on LSA alone"]
    assert gain > (0.01 if nmi["LDA"] > nmi["LSA"] - 0.06 else -0.03)
    assert nmi["linear, on the consensus"] > better
    assert shared["agreed"] > 0.9 and shared["consensus"] < max(shared["LSA"], shared["KL"]) + 0.03
    assert nmi["RCNN on LSA alone"] > nmi["LSA"]
    credulous, guarded, alone = results["weak_view"].values()
    assert credulous < guarded - 0.05 and guarded > alone - 0.02


def check_08_your_documents(results):
    assert len(results["found"]) > len(results["sizes"]) == 4 and results["accuracy"] > 0.95
    assert results["names"][0] == "Returns and damage" and results["changed_cells"] == 1
    assert results["busiest"] == ["2024-12", "Late delivery"]
    assert min(results["ratings"], key=results["ratings"].get) == "Wrong charge"
    assert results["flagged"]["new"] > 0.8 and results["flagged"]["old"] < 0.15
    assert any("newsletter" in words for words in results["themes"])
    assert results["rule_fidelity"] > 0.9 and 0.1 < results["missed_in_news"] < 0.9
    assert sum(results["sizes"]) == 400 and results["unassigned"] == 20
    assert results["agreement_on_nonsense"] < results["agreement"] / 2
    assert "guess" in results["notes_on_nonsense"][0] and results["overlap"] > 0.55


def check_09_how_many_clusters(results):
    spread, stages, stability = results["spread"], results["stages"], results["stability"]
    assert spread[-1] > 0.7 * spread[0] and spread[6] - spread[7] < (spread[0] - spread[3]) / 4
    assert results["same_group"] > 0.7 and results["contrast"][1] > 1.5 * results["contrast"][0]
    assert stages["NeighborClustering"] > stages["k-means on embeddings"] + 0.01
    assert min(stability["4"], stability["8"]) > stability["32"] + 0.1
    assert results["peaks"]["stability"] <= 6 and 4 <= results["chosen"] <= 12
    families, groups = results["best_k"].values()
    assert families < groups and families in (3, 4) and groups in (6, 8, 12)
    assert results["cut_against_families"] > 0.7
    assert results["on_reuters"]["clusters"] > 2 and results["on_reuters"]["purity"] > 0.9
    assert results["variance_by_steps"]["500"] < results["variance_by_steps"]["2"] / 100
    nonsense = results["on_nonsense"]
    assert nonsense["warned"] and nonsense["score"] < nonsense["real"] / 4


def check_10_ask_a_question(results):
    assert sorted(results["default"].values())[1] < 0.2 and results["with_answers"] > 0.85
    nmi = np.array([[*row.values()] for row in results["nmi"].values()])
    assert nmi.diagonal().min() > 0.5 and nmi[~np.eye(3, dtype=bool)].max() < 0.25
    assert "ang" in results["placed"]["feeling"] and "deliver" in results["placed"]["problem"]
    *answerable, unanswerable = results["information"].values()
    assert unanswerable < min(answerable) / 3 and "hardly vary" in results["unanswerable"][0]
    assert "japan" in " ".join(results["countries"]) and results["style_against_topic"] > 0.3
    assert abs(results["crossed"] - nmi.diagonal()[:2].mean()) < 0.1
    assert results["on_skewed"]["no correction"] > results["on_skewed"]["the mean alone"]


@pytest.mark.lesson
@pytest.mark.parametrize("name", [name for name in shipped_names() if "/" not in name])
def test_lesson(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    check = globals()[f"check_{name}"]
    assert main(["run", name, "--out", str(tmp_path)]) == 0
    check(json.loads((tmp_path / f"{name}.json").read_text())["results"])
