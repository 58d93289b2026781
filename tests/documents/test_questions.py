"""Clustering by a question. Most of these take the small model, for which the code is the same."""

import pickle
import warnings

import numpy as np
import pytest
from scipy import sparse

from infoclust import cluster_documents, clustering_accuracy, load, read_table
from infoclust._nn.t5 import T5Backend
from infoclust.cli import main
from infoclust.documents.questions import clustering, embedder, recipe, student
from infoclust.documents.questions.embedder import AnswerEmbedder, log_answer_prior

SMALL, SENTIMENT = "google/flan-t5-small", "What is the sentiment of this text?"
THINGS = ["pizza", "soup", "film", "novel", "laptop", "phone"]
GOOD = ["I loved the {}, it was wonderful.", "What a great {}! Highly recommended."]
BAD = ["I hated the {}, it was awful.", "What a terrible {}! A waste of money."]
TEXTS = [form.format(thing) for form in GOOD + BAD for thing in THINGS]
MOODS = np.repeat([0, 1], 12)


def ask(texts=TEXTS, n_clusters="auto", by=SENTIMENT, **options):
    return cluster_documents(texts, n_clusters, by=by, **{"model": SMALL} | options)


@pytest.fixture(scope="module")
def result():
    with warnings.catch_warnings(action="error"):
        return ask([*TEXTS, "n/a"])


def test_the_answers_make_name_and_count_the_clusters(result):
    assert result.suggestion.n_clusters == 2 and result.labels[-1] == -1
    assert result.label_names == ["positive"] * 12 + ["negative"] * 12 + ["unassigned"]
    assert SENTIMENT in result.notes[0] and result.confidence[:-1].min() > 0.5


def test_it_predicts_edits_saves_and_reports(result, tmp_path):
    new = ["A superb hotel.", "A filthy, horrible hotel.", ""]
    edited = result.split("positive").rename({"negative": "Complaints"})
    assert [name.startswith("positive: ") for name in edited.names] == [False, True, True]
    edited.save(tmp_path / "moods")
    for copy in (load(tmp_path / "moods"), pickle.loads(pickle.dumps(edited))):
        assert np.array_equal(copy.predict(TEXTS), edited.labels[:-1])
        good, bad, blank = copy.predict(new)
        assert good > 0 and (bad, blank) == (0, -1) and copy.notes == edited.notes
    assert (result.assign(TEXTS)["cluster"] == result.labels[:-1]).all()
    result.report(tmp_path / "page.html")
    assert SENTIMENT in (tmp_path / "page.html").read_text("utf-8")


def test_a_document_does_not_depend_on_its_batch(result):
    alone = result.model.embedder.transform(TEXTS[:1])
    np.testing.assert_allclose(alone, result.points()[:1], atol=0.02)


def test_given_answers_are_the_clusters():
    with pytest.warns(UserWarning, match="suit no document.*: tractor"):
        found = ask(by="What is reviewed?", answers=["Food", "film or book", "device", "tractor"])
    assert sorted(found.names) == ["Food", "device", "film or book"]
    right = np.tile(np.repeat(["Food", "film or book", "device"], 2), 4)
    assert np.mean(right == found.label_names) > 0.8
    assert found.predict(["My tractor broke."]) >= 0
    assert len(found.split("Food").names) == 4  # by words


def test_only_a_liking_that_both_sets_show_is_corrected():
    fair, fond = np.log([[0.5, 0.5]]), np.log([[0.8, 0.2]])
    np.testing.assert_allclose(np.ptp(log_answer_prior(fond, fond)), np.log(4))
    for first, second in (fond, fair), (fair, fond), (fond, fond[:, ::-1]):
        np.testing.assert_allclose(log_answer_prior(first, second), 0, atol=1e-12)


@pytest.mark.filterwarnings("ignore:The model's answers mostly repeat")
def test_a_name_is_never_an_article():
    texts = [f"I saw {animal} in the {place}." for animal in ("a dog", "an elephant") for place in
             ("park", "garden", "street")]  # fmt: skip
    found = ask(texts, 2, "What did I see?")
    assert sorted(name[:3] for name in found.names) == ["dog", "ele"]


def test_it_says_when_the_answers_hardly_vary():
    with pytest.warns(UserWarning, match="hardly vary"):
        assert "hardly vary" in ask(TEXTS[:12], 2).notes[0]


def test_it_says_when_the_answers_repeat_the_topics(documents):
    with pytest.warns(UserWarning, match="repeat the documents' topics"):
        ask(documents, 2, "What is the gist of this text?")
    assert len(ask(documents, 2, "What is the topic of this text?").notes) == 1


def test_the_question_and_the_texts_stay_text():
    reader = AnswerEmbedder("Is {} or {lower} in </s> it?", ["{0}", "<pad>"], model=SMALL)
    (ids,) = reader._read(["a {} b </s> c"]).inputs
    tokenizer = reader._runner.model.tokenizer
    assert ids.count(tokenizer.eos_token_id) == 1 and tokenizer.pad_token_id not in ids
    assert tokenizer.decode(ids).count(" b ") == 1 and "lower" in tokenizer.decode(ids)


def test_a_recurring_sentence_is_not_taken_for_a_footer():
    endings = ["It was wonderful, and I love it.", "It was awful, and I hate it."]
    starts = [
        f"On {day} we went out to get the {t}." for day in ("Monday", "Friday") for t in THINGS
    ]
    found = ask([f"{start} {ending}" for ending in endings for start in starts], 2)
    assert clustering_accuracy(MOODS, found.labels) == 1 and not found.boilerplate


def test_the_end_of_a_long_document_is_read():
    found = ask([f"{'We went there on a Monday. ' * 200}{text}" for text in TEXTS[::8]], 2)
    assert found.labels.tolist() == [0, 0, 1] and "opening and closing" in found.notes[-1]


@pytest.mark.parametrize("kind", ["bart", "llama"])
def test_other_kinds_of_model(kind, tiny_model):
    with warnings.catch_warnings(action="ignore"):  # a random model has nothing to say
        found = ask(TEXTS[::4], 2, model=tiny_model(kind))
        assert np.array_equal(found.predict(TEXTS[::4]), found.labels) and all(found.names)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": " ? "}, "must be a question"),
        ({"by": ["Why?"]}, "must be a question"),
        ({"by": "Why? " * 200}, "500 characters"),
        ({"by": None, "answers": ["yes", "no"]}, "go with a question"),
        ({"answers": "yes,no"}, "must be a list"),
        ({"answers": ["yes"]}, "from 2 to 100"),
        ({"answers": ["yes", " "]}, "1 to 100 characters"),
        ({"answers": ["yes", "Yes "]}, "given twice"),
        ({"answers": ["yes", "no"], "n_clusters": 3}, "cannot be 3"),
        ({"answers": ["是", "否"]}, "cannot tell the answer"),
        ({"by": "作者的心情如何?"}, "cannot read the question"),
        ({"texts": ["今天天气很好", "我不喜欢这部电影", "股票下跌了"]}, "no tokens"),
        ({"method": "kl"}, "not by 'kl'"),
        ({"embedder": "any"}, "needs no embedder"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(ValueError, match=message):
        ask(**options)


def test_a_second_run_takes_every_answer_from_the_cache(tmp_path, monkeypatch):
    first = ask(TEXTS[::3], 2, cache_dir=tmp_path)
    monkeypatch.delattr(T5Backend, "start_decoding")
    second = ask(TEXTS[::3], 2, cache_dir=tmp_path)
    assert first.label_names == second.label_names and second.model.embedder.cache_dir is None


def test_the_student_asks_about_the_doubtful_and_stays_within_its_tolerance():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(20_000, 5))
    teacher = (points[:, 0] + 0.25 * rng.normal(size=len(points)) > 0).astype(int)
    known = np.where(np.arange(len(points)) < 3000, teacher, -1)
    labels, _, is_asked = student.label_the_rest(sparse.csr_array(points), known, teacher.take)
    assert np.mean(labels != teacher) < 1.5 * student.TOLERANCE and 0.2 < is_asked.mean() < 0.45
    assert np.abs(points[3000:][is_asked[3000:], 0]).max() < 1


def test_a_student_that_cannot_learn_keeps_to_its_budget(monkeypatch):
    monkeypatch.setattr(student, "ALWAYS_AFFORDABLE", 0)
    rng = np.random.default_rng(0)
    points, teacher = sparse.csr_array(rng.normal(size=(1000, 3))), rng.integers(2, size=1000)
    known = np.where(np.arange(1000) < 90, teacher, -1)
    assert student.label_the_rest(points, known, teacher.take)[2].sum() == 400


def test_a_large_corpus_is_mostly_labelled_by_the_student(monkeypatch):
    monkeypatch.setattr(recipe, "EXACT_UP_TO", 50)
    monkeypatch.setattr(clustering, "SAMPLE", 30)
    asked, read = [], embedder.AnswerEmbedder._read
    monkeypatch.setattr(AnswerEmbedder, "_read", lambda s, t: asked.extend(t) or read(s, t))
    texts = [text.replace(" ", f" {number} ", 1) for number in range(8) for text in TEXTS]
    found = ask(texts, 2)
    assert clustering_accuracy(np.tile(MOODS, 8), found.labels) > 0.97
    assert len(set(asked)) < len(texts) / 2 and "linear classifier" in found.notes[1]
    np.testing.assert_allclose(np.linalg.norm(found.points(), axis=1), 1, atol=1e-4)


def test_the_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.txt").write_text("\n".join(TEXTS))
    words = ["cluster", "in.txt", "--by", SENTIMENT, "--model", SMALL, "-o", "out.csv"]
    outputs = ["--report", "mood.html", "--save", "mood.infoclust"]
    assert main([*words, *outputs, "--answers", 'positive, "negative, bad"']) == 0
    assert main(["assign", "mood.infoclust", "in.txt", "-o", "again.csv"]) == 0
    for name in ("out.csv", "again.csv"):
        assert read_table(name)["cluster_name"][::12].tolist() == ["positive", "negative, bad"]
    assert not list(tmp_path.glob("*.unfinished"))
    assert main(["cluster", "in.txt", "--answers", "a,b"]) == 1
    assert "--answers needs --by" in capsys.readouterr().err
