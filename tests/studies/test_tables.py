import html
import re

import numpy as np
import pandas as pd
import pytest
from nbconvert.filters import markdown2html

from infoclust.studies.tables import markdown, summarise


def test_summaries_hold_the_mean_and_the_sample_deviation():
    runs = pd.DataFrame({"m": list("bbaa"), "k": [2, 2, 2, 3], "NMI": [1, 4, 5, 6], "ACC": 9})
    table = summarise(runs, ["NMI", "ACC"], "m", "k")
    assert list(table.index) == ["b", "a"] and list(table) == ["2 NMI", "2 ACC", "3 NMI", "3 ACC"]
    assert table.loc["b", "2 NMI"] == {"mean": 2.5, "sd": pytest.approx(4.5**0.5, abs=1e-3)}
    assert table.loc["a", "3 NMI"]["mean"] == 6 and np.isnan(table.loc["b", "3 NMI"])


@pytest.mark.parametrize("text", ["<b>a</b>|c", "$x$ and $y$", "*a* _b_ `c` [d](e)", r"a\(b &amp;"])
def test_a_name_stays_text(text):
    page = markdown2html(markdown({text: {"NMI": 1.0}}))
    first, second = re.findall(r"<td[^>]*>(.*?)</td>", page)
    assert html.unescape(re.sub("</?span>", "", first)) == text and second == "1.0"
    assert not re.search(r"\$[^<]*\$", first)
