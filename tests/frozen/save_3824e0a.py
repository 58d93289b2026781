"""Write the files in 3824e0a/. Run it with that commit installed, and never with a later one."""

import json
import shutil
import tempfile
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import transformers
from sklearn.pipeline import make_pipeline

import infoclust as ic
from infoclust.cli import main

FOLDER = Path(__file__).parent / "3824e0a"
THINGS = {
    "cat": ["kitten purrs", "kitten naps", "tail swishes", "mouse hides", "whiskers twitch"],
    "bank": ["shares rose", "shares fell", "profit doubled", "investors sold", "stock rallied"],
    "team": ["goal counted", "match ended", "striker scored", "keeper saved", "fans cheered"],
}
TEXTS = [
    f"The {subject} is here, the {events[i]} and the {events[i - 1]}."
    for subject, events in THINGS.items()
    for i in range(5)
]
TEXTS += ["A cat won't hunt 小猫", "The bank doesn't lend 股票", "The team isn't fit 足球"]
NEW = ["my kitten naps, says the cat", "investors sold bank shares", "the striker scored a goal"]
NEW += ["won't hunt 小猫", "doesn't lend 股票", "isn't fit 足球"]


def save(name, model, **outputs):
    joblib.dump(model, FOLDER / f"{name}.joblib", compress=9)
    expected[name] = {key: np.asarray(value).tolist() for key, value in outputs.items()}


if __name__ == "__main__":
    rng, expected = np.random.default_rng(0), {}
    rows = rng.normal(size=(60, 3)) + np.repeat([[0, 0, 0], [8, 0, 0], [0, 8, 0]], 20, axis=0)
    table = pd.DataFrame(rows.round(3), columns=["a", "b", "c"])

    for method in ("best", "fast", "consensus", "kl", "generative", "gemini", "auto"):
        found = ic.cluster_documents(
            TEXTS, *(("auto", "fast") if method == "auto" else (3, method))
        )
        parts = {part: getattr(found, part) for part in ("labels", "sizes", "names", "confidence")}
        save(f"documents_{method}", found, predict=found.predict(NEW), **parts)

    scorer = ic.QueryScorer(n_queries=30, n_landmarks=10, precision="float32")
    on_texts = {
        "pipeline_kl": make_pipeline(ic.WordCounter(), ic.KLClustering(3, random_state=0)),
        "pipeline_gemini": make_pipeline(
            ic.SentenceEmbedder(), ic.GeminiClustering(3, random_state=0)
        ),
        "consensus_views": ic.ConsensusClustering(
            3, views=["embedding", "kl"], network="linear", random_state=0
        ),
        "generative_landmarks": ic.GenerativeClustering(3, scorer=scorer, random_state=0),
    }
    for name, model in on_texts.items():
        save(name, model.fit(TEXTS), predict=model.predict(NEW))
    save("counter", counter := on_texts["pipeline_kl"][0], counts=counter.transform(NEW).toarray())

    on_numbers = {
        f"gemini_{model}": ic.GeminiClustering(3, model=model, kernel="rbf", random_state=0)
        for model in ("linear", "mlp", "kernel", "categorical")
    } | {
        "gemini_wasserstein": ic.GeminiClustering(3, divergence="wasserstein", random_state=0),
        "sparse_linear": ic.SparseGeminiClustering(3, random_state=0),
        "sparse_mlp": ic.SparseGeminiClustering(3, model="mlp", random_state=0),
        "kauri": ic.KauriTree(3, kernel="rbf"),
        "douglas": ic.DouglasTree(3, random_state=0),
    }
    for name, model in on_numbers.items():
        outputs = {"predict": model.fit(table).predict(table), "score": model.score(table)}
        if name != "kauri":
            outputs["predict_proba"] = model.predict_proba(table).round(6)
        if hasattr(model, "rules"):
            outputs["rules"] = model.rules()
        save(name, model, **outputs)

    suggestion = ic.suggest_n_clusters(TEXTS, [2, 3, 4])
    save("suggestion", suggestion, n_clusters=suggestion.n_clusters, text=repr(suggestion))

    with tempfile.TemporaryDirectory() as scratch:
        scorer = ic.QueryScorer(n_queries=6, precision="float32", cache_dir=scratch)
        expected["scores"] = {
            "log_probs": scorer.fit_transform(NEW[:3]).tolist(),
            "fingerprint": scorer._runner.model.fingerprint,
            "transformers": transformers.__version__,
        }
        shutil.copy(Path(scratch, "scores.sqlite"), FOLDER)
        main(["run", "01_kl_clustering", "--out", scratch])
        shutil.copy(Path(scratch, "01_kl_clustering.json"), FOLDER / "run.json")

    inputs = {"texts": TEXTS, "new": NEW, "table": table.to_dict("list")}
    lines = [f"{json.dumps(k)}: {json.dumps(v)}" for k, v in (inputs | expected).items()]
    (FOLDER / "expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
