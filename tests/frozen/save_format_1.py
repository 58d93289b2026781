"""Write files of `result.save`, and what they answer, into a new folder named after a commit.

    python tests/frozen/save_format_1.py COMMIT [NAME...]

Run it with that commit installed. For a new kind of model, add it to RECIPES and name it alone.
tests/test_frozen.py checks every such folder.
"""

import json
import sys
from functools import partial
from pathlib import Path

from save_3824e0a import NEW, TEXTS

from infoclust import SentenceEmbedder, cluster_documents, describe_clusters

LABELS = [*["cats"] * 5, *["banks"] * 5, *["teams"] * 5, "cats", "banks", None, None, "cats"]
TOPIC, SMALL = "What is the topic of this text?", "google/flan-t5-small"


def edited(method, texts):
    return cluster_documents(texts, 3, method).merge([1, 2]).rename({0: "Both"}).split("Both")


RECIPES = {
    "best": partial(edited, "best"),
    "kl": partial(edited, "kl"),
    "fast": partial(cluster_documents, method="fast"),
    "one_cluster": partial(cluster_documents, n_clusters=1, method="fast"),
    "consensus": partial(cluster_documents, n_clusters=3, method="consensus"),
    "gemini": partial(cluster_documents, n_clusters=3, method="gemini"),
    "generative": lambda texts: cluster_documents([*texts[:3], *texts[5:8]], 2, "generative"),
    "question": lambda texts: cluster_documents(texts, 3, by=TOPIC, model=SMALL).split(0),
    "answers": partial(
        cluster_documents, by=TOPIC, answers=["cats", "banks", "sport"], model=SMALL
    ),
    "keywords": lambda texts: cluster_documents([t * 9 for t in texts[2:8]], 2, "generative"),
    "described": partial(describe_clusters, labels=LABELS),
    "described_embedded": partial(describe_clusters, labels=LABELS, embedder=SentenceEmbedder()),
}

if __name__ == "__main__":
    folder, expected = Path(__file__).parent / sys.argv[1], {}
    folder.mkdir()
    for name in sys.argv[2:] or RECIPES:
        result = RECIPES[name]([*(f"{t}\nKind regards" for t in TEXTS), "n/a", "Where is it?"])
        result.save(folder / f"{name}.infoclust")
        new = [*NEW[: 2 if name == "generative" else 3], ""]
        expected[name] = {
            "texts": result.texts,
            "new": new,
            "predict": result.predict(new).tolist(),
            "assign": result.assign(new).to_dict("list"),
            "summary": result.summary().to_dict("list"),
            "notes": result.notes,
        }
    (folder / "saved.json").write_text(json.dumps(expected) + "\n")
