import re

from nbformat.v4 import new_markdown_cell, new_notebook

from infoclust.course.page import notebook_page


def test_the_page_has_no_link_to_a_file_that_is_not_beside_it():
    links = "[next](01_kl.ipynb), [manual](../docs/a.md#b), [above](#top), [paper](https://a.org/b)"
    page = notebook_page(new_notebook(cells=[new_markdown_cell(links)]), "title")
    assert re.findall('<a href="(.*?)"', page) == ["#top", "https://a.org/b"]
    assert "next, manual, " in page
