"""What every lesson must contain, and what a copy of the course holds in each edition."""

import re
from itertools import pairwise
from urllib.parse import urlsplit

import jupytext
import pytest

from infoclust.cli import main
from infoclust.course.editions import DOCS, is_solution
from infoclust.course.shelf import SHELF, lesson_names, shipped_names

LESSONS = lesson_names()
each_lesson = pytest.mark.parametrize("name", LESSONS[:-1])  # the project has no exercises


def prose(notebook):
    return "\n\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")


def tagged(notebook, tag):
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", [])]


@pytest.fixture(scope="module")
def student(tmp_path_factory):
    folder = tmp_path_factory.mktemp("student")
    assert main(["notebooks", str(folder), "--student"]) == 0
    return folder


@each_lesson
def test_a_lesson_has_each_kind_of_exercise_with_its_solution_and_a_self_test(name):
    text = prose(jupytext.read(SHELF / f"{name}.py"))
    numbers, kinds = zip(*re.findall(r"^### Exercise (\d) \((\w+)\)", text, re.M), strict=True)
    assert set(kinds) == {"code", "derivation", "prediction", "experiment"}
    assert tuple(re.findall(r"^### Solution (\d)", text, re.M)) == numbers
    assert text.partition("## Test yourself")[2].count("<summary>Answer") >= 3


@pytest.mark.parametrize(("name", "following"), [*pairwise(LESSONS)])
def test_a_lesson_ends_with_a_link_to_the_next(name, following):
    last = jupytext.read(SHELF / f"{name}.py").cells[-1].source
    assert last.startswith("## Next") and f"]({following}.ipynb)" in last


def test_the_plan_lists_the_lessons_in_order():
    plan = (DOCS / "teaching.md").read_text("utf-8")
    assert list(dict.fromkeys(re.findall(r"notebooks/(\w+)\.ipynb", plan))) == LESSONS


def test_every_lesson_begins_with_the_same_setup_for_colab():
    notebooks = [jupytext.read(SHELF / f"{name}.py") for name in LESSONS]
    first = [next(c for c in notebook.cells if c.cell_type == "code") for notebook in notebooks]
    assert all(cell.metadata["tags"] == ["setup"] for cell in first)
    assert len({cell.source for cell in first}) == 1


@each_lesson
@pytest.mark.parametrize("kind", ["py", "ipynb"])
def test_the_students_edition_is_the_lesson_up_to_its_solutions(name, kind, student):
    """So it runs through unsolved whenever the lesson runs, which test_lessons.py checks."""
    copy, whole = (jupytext.read(folder / f"{name}.{kind}") for folder in (student, SHELF))
    assert len(tagged(copy, "exercise")) >= 4 and not tagged(copy, "solution")
    assert "### Solution" not in prose(copy)
    ours, theirs = ([c for c in each.cells if c.cell_type == "code"] for each in (copy, whole))
    assert [cell.source for cell in ours] == [cell.source for cell in theirs[: len(ours)]]
    assert all(map(is_solution, theirs[len(ours) :]))


def test_no_link_is_dead_in_a_copy(student):
    def text_of(page):
        return prose(jupytext.read(page)) if page.suffix == ".ipynb" else page.read_text("utf-8")

    def anchors(page):
        headings = re.findall(r"^#+ (.*)", text_of(page), re.M)
        return {re.sub(r"[^\w -]", "", heading).replace(" ", "-").lower() for heading in headings}

    pages = [*student.rglob("*.md"), *(student / f"{name}.ipynb" for name in shipped_names())]
    links = [(p, urlsplit(link)) for p in pages for link in re.findall(r"\]\((\S+?)\)", text_of(p))]
    local = [(page, link) for page, link in links if not link.scheme]
    assert len(local) > 200
    dead = []
    for page, link in local:
        target = (page.parent / link.path).resolve() if link.path else page
        is_there = target.exists() and target.is_relative_to(student.resolve())
        if not is_there or (link.fragment and link.fragment.lower() not in anchors(target)):
            dead.append(f"{page.name}: {link.geturl()}")
    assert not dead
