"""Every public docstring is valid numpydoc, and the page of notation names code that exists."""

import inspect
import pkgutil
import re

import pytest
from numpydoc.validate import validate

import infoclust
from infoclust.course.shelf import SHELF

RETURNED = ["documents.result.DocumentClusters", "tables.result.TableClusters"]
# A summary may start on the first line, and needs neither a longer text nor a "See Also".
NOT_REQUIRED = {"GL01", "ES01", "SA01"}


def public_names():
    for name in [*infoclust.__all__, *RETURNED]:
        thing = pkgutil.resolve_name(f"infoclust.{name}")
        path = f"{thing.__module__}.{thing.__name__}"
        yield path, {"EX01", "PR01"} if name in RETURNED else set()  # users do not construct those
        for member, method in inspect.getmembers(thing, inspect.isfunction):
            if method.__module__.startswith("infoclust") and not member.startswith("_"):
                yield f"{path}.{member}", {"EX01"}  # its class has the example


@pytest.mark.parametrize(("path", "waived"), [*public_names()])
def test_a_public_docstring_is_valid(path, waived):
    allowed = NOT_REQUIRED | waived
    assert [error for error in validate(path)["errors"] if error[0] not in allowed] == []


def test_the_notation_names_code_that_exists():
    table = (SHELF / "notation.md").read_text("utf-8").partition("under `infoclust`")[2]
    names = re.findall(r"`([\w.]+)`", table)
    assert len(names) > 10
    for name in names:
        if "." in name:
            owner = pkgutil.resolve_name(f"infoclust.{name}")
        else:  # it is listed after its module or class
            assert name in [*dir(owner), *inspect.get_annotations(owner)]
