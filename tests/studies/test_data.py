import pytest

from infoclust.studies.data import choose_datasets


def choose(tmp_path, content, **options):
    (tmp_path / "r2.csv").write_text(content, "utf-8")
    return choose_datasets(tmp_path / "r2.csv", **options)


def test_a_labelled_file_of_texts(tmp_path):
    content = "id;Topic;story\n1;cat;a cat naps\n2;NA;the shares rose\n3;cat ;a cat purrs\n"
    (data,) = (chosen := choose(tmp_path, content, texts=True, label_column="topic")).values()
    assert list(chosen) == ["r2.csv"]  # not to be compared with the figures published for r2
    assert data.data == ["a cat naps", "the shares rose", "a cat purrs"]
    assert (data.target.tolist(), data.target_names) == ([1, 0, 1], ["NA", "cat"])


def test_the_labels_are_never_among_the_numbers(tmp_path):
    (data,) = choose(tmp_path, "a,label,b\n1,0,2\n3,1,4.5\n5,1,6\n", texts=False).values()
    assert data.data.tolist() == [[1, 2], [3, 4.5], [5, 6]] and data.feature_names == ["a", "b"]


def test_sub_folders_are_classes(tmp_path):
    for name in ("cats/1.txt", "cats/old/2.txt", "shares/1.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"about {name}")
    (data,) = choose_datasets(tmp_path, texts=True).values()
    assert (data.target.tolist(), data.target_names) == ([0, 0, 1], ["cats", "shares"])


@pytest.mark.parametrize(
    ("content", "texts", "message"),
    [
        ("topic,text\na,x y\nb,y z\n", True, "No column is called 'label'.*'topic', 'text'"),
        ("label,text\na,x y\n,y z\n", True, "Row 2 of r2.csv has no label"),
        ("label,text\na,x y\na,y z\n", True, "1 classes in 2 rows"),
        ("label;x\na;1\nb;1,5\n", False, "Row 2 has '1,5' in column 'x'"),
        (",x,label\n0,1,a\n1,2,b\n2,2,b\n", False, "looks like row numbers"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, content, texts, message):
    with pytest.raises(ValueError, match=message):
        choose(tmp_path, content, texts=texts)


@pytest.mark.parametrize(
    ("dataset", "message"), [("iris", "needs texts"), ("r3", "neither a file nor"), ([], "empty")]
)
def test_a_bad_name_is_explained(dataset, message):
    with pytest.raises(ValueError, match=message):
        choose_datasets(dataset, texts=True)
