import re
from pathlib import Path

import pytest

from infoclust.cli import main


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Return a function from a command's words to its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        try:
            status = main(words)
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def is_refused(command):
    """Return a function that checks that a command fails in one line, and changes no file."""

    def check(words, message):
        before = {file: file.read_bytes() for file in Path().iterdir()}
        status, _, error = command(*words.split())
        assert status != 0 and error.count("\n") == 1 and re.search(message, error), error
        return {file: file.read_bytes() for file in Path().iterdir()} == before

    return check
