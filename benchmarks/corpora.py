"""Samples of public corpora for the benchmarks. docs/benchmarks.md gives their credits."""

import csv
import io
import json
import random

from infoclust import load_dataset
from infoclust.datasets.files import RemoteFile

_GOALEX = "ZihanWangKi/GoalEx/a38275ede908e37a8b9cbe963154fd29882b368b/processed_data"
_SHORT = "rashadulrakib/short-text-clustering-enhancement/f363b66e6fd51f9dd1db679d2a9ce55538ab9868"
_HOMES = {  # a folder of the cache or a mirror -> where its files are on GitHub, at a fixed commit
    "biomedical": f"{_SHORT}/data/biomedical",
    "clinc": "clinc/oos-eval/828f8093932c8fe6ca7936c3d2e52903b1c523de/data",
    "dbpedia": f"{_GOALEX}/dbpedia",
    "emotion": "cardiffnlp/tweeteval/4fbd22cd78421f05b1ecdb4fc5725bc7a7bd8f66/datasets/emotion",
    "gnad": "tblock/10kGNAD/da845fe4a16f02a8de10903ffbc636d1c8d21862",
    "googlenews": f"{_SHORT}/data",
    "reviews": "ggreen/ml.net.playground/e090791c3ea0e13cc18141435f672ad9ce763867/"
    "sentiment labelled sentences",
    "sib200": "dadelani/sib-200/593cea88519930f776c1a4a1980b6a35b39dca57/data/annotated",
    "syngoalex": f"{_GOALEX}/syngoalex",
    "trec": "FreedomIntelligence/qnn/77f549372d4371e7f2d52e77bc18df5096dd4779/data/TREC",
}
_SIZES = {"reuters8": 2000, "20newsgroups": 2000, "r2": 1500, "r5": 1500, "switchboard": 300}


def sample(task, size=None):
    """Return shuffled texts and their classes. After a colon comes a labeling or some languages."""
    name, _, part = task.partition(":")
    pairs = list(_READERS[name](part) if name in _READERS else _of_the_package(name))
    random.Random(0).shuffle(pairs)
    texts, classes = zip(*pairs[: size or _SIZES.get(task, 3000)], strict=True)
    return list(texts), list(classes)


def _read(path):
    folder, rest = path.split("/", 1)
    address = f"https://raw.githubusercontent.com/{_HOMES[folder]}/{rest}"
    return RemoteFile(path, address, None).fetch().read_bytes().decode(errors="replace")


def _table(path, **dialect):
    return filter(None, csv.reader(io.StringIO(_read(path), newline=""), **dialect))


def _of_the_package(name):
    data = load_dataset(name)
    return zip(data.data, data.target, strict=True)


def _class_then_text(path):
    return ((text, label) for label, text in _table(path, delimiter="\t", quoting=csv.QUOTE_NONE))


def _goalex(folder):
    parts = (json.loads(_read(f"{folder}/{name}.json")) for name in ("data", "labels"))
    return zip(next(parts)["texts"], next(parts)["labels"], strict=True)


def _clinc(part):
    requests = json.loads(_read("clinc/data_small.json"))["test"]
    domains = json.loads(_read("clinc/domains.json")) if part == "domain" else {}
    domain_of = {intent: domain for domain in domains for intent in domains[domain]}
    return ((text, domain_of.get(intent, intent)) for text, intent in requests)


def _reviews(part):
    for site in ("amazon_cells_labelled", "imdb_labelled", "yelp_labelled copy"):
        for row in _table(f"reviews/{site}.txt", delimiter="\t", quoting=csv.QUOTE_NONE):
            yield row[0].strip(), row[1] if part == "sentiment" else site


def _emotion(_):
    files = (_read(f"emotion/test_{part}.txt").strip().split("\n") for part in ("text", "labels"))
    return zip(*files, strict=True)


def _trec(_):
    for line in _read("trec/train_5500.label").strip().split("\n"):
        yield line.split(" ", 1)[1], line.split(":")[0]


def _sib(languages):
    """With several languages, the sentences take them in turn."""
    versions = []
    for language in languages.split("+"):
        files = (f"sib200/{language}/{split}.tsv" for split in ("train", "dev", "test"))
        versions.append([row for file in files for row in list(_table(file, delimiter="\t"))[1:]])
    for position, rows in enumerate(zip(*versions, strict=True)):
        _, topic, text = rows[position % len(rows)]
        yield text, topic


_READERS = {
    "biomedical": lambda _: _class_then_text("biomedical/biomedical_true_text"),
    "clinc": _clinc,
    "dbpedia": lambda _: _goalex("dbpedia"),
    "emotion": _emotion,
    "gnad": lambda _: (row[::-1] for row in _table("gnad/test.csv", delimiter=";", quotechar="'")),
    "googlenews": lambda _: _class_then_text("googlenews/T"),
    "reviews": _reviews,
    "sib": _sib,
    "syn": lambda part: _goalex(f"syngoalex/{part}"),
    "trec": _trec,
}
