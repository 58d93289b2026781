import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [
    "interface",
    "gemini",
    "consensus",
    "documents",
    "data",
    "files",
    "tables",
    "report",
    "questions",
    "reproductions",
]


@pytest.mark.parametrize("page", ["README.md", *(f"docs/{page}.md" for page in PAGES)])
def test_the_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    code = "\n".join(blocks).replace("n_samples=500", "n_samples=60")  # to keep this quick
    exec(code, {})
    assert capsys.readouterr().out
