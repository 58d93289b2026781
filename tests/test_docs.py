import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    "page",
    ["README.md", "docs/interface.md", "docs/gemini.md", "docs/consensus.md", "docs/data.md"],
)
def test_the_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    # The README's example is as it stands, but smaller, to keep this quick.
    code = "\n".join(blocks).replace("n_samples=500", "n_samples=30")
    code = code.replace("GenerativeClustering(4,", "GenerativeClustering(4, scorer=small,")
    exec("import infoclust; small = infoclust.QueryScorer(n_queries=12)\n" + code, {})
    assert capsys.readouterr().out
