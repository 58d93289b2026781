"""Write the files in 5298e3d/. Run it with that commit installed, and never with a later one."""

import json
import shutil
import tempfile
from pathlib import Path

import joblib
from save_3824e0a import NEW, TEXTS

from infoclust import SentenceEmbedder, cluster_documents

if __name__ == "__main__":
    folder, expected = Path(__file__).parent / "5298e3d", {}
    folder.mkdir()
    texts = [*(f"{text}\nKind regards" for text in TEXTS), "n/a", "Where is it?"]
    for method in ("best", "fast", "kl", "gemini"):
        result = cluster_documents(texts, method=method)
        joblib.dump(result, folder / f"{method}.joblib", compress=9)
        new = [*NEW, *texts[-3:]]
        expected[method] = {
            "new": new,
            "predict": result.predict(new).tolist(),
            "names": result.names,
            "levels": result.suggestion.levels,
            "cut": result.cut(2).predict(new).tolist(),
        }
    with tempfile.TemporaryDirectory() as scratch:
        vectors = SentenceEmbedder(cache_dir=scratch).transform(NEW[:2])
        shutil.copy(Path(scratch, "embeddings.sqlite"), folder)
    expected["embeddings"] = vectors[:, :8].tolist()
    (folder / "expected.json").write_text(json.dumps(expected) + "\n")
