"""The page in headless Chromium."""

import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from infoclust import cluster_documents
from infoclust.documents.page_columns import read_columns
from infoclust.report.content import Cluster, Limits
from infoclust.report.page import framed, render

DESKTOP, PHONE = 1280, 360
each_width = pytest.mark.parametrize("width", [DESKTOP, PHONE])
AWKWARD = [
    "<b>bold</b> &amp; <img src=x.png>",
    "</script><!-- <script>document.title = 'ran'</script>",
    "$x^2$ \\frac {{ 7 * 7 }} 'single' \"double\"",
    "שלום, עולם مرحبا",
    "配送が遅い 退款 😀",
    "long" * 60,
]


@pytest.fixture
def visit(browser, tmp_path):
    """Return a function that opens a page. It must raise no error and fetch nothing."""
    path, faults = tmp_path / "page.html", []

    def open_page(source, width=DESKTOP, **options):
        path.write_text(source if isinstance(source, str) else render(source, Limits()), "utf-8")
        size = {"width": width, "height": 800}
        page = browser.new_page(viewport=size, has_touch=width == PHONE, offline=True, **options)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda asked: asked.url == path.as_uri() or faults.append(asked.url))
        page.goto(path.as_uri())
        if page.locator("iframe").count():
            page.frame_locator("iframe").locator("body.live").wait_for()
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert not faults


def view(page, name):
    page.click(f"[data-view={name}]")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def listed(page):
    return page.locator("article p").all_text_contents()


def boxes(page, selector):
    return page.locator(selector).evaluate_all(
        "found => found.map(it => it.getBoundingClientRect().toJSON())"
    )


@each_width
def test_a_reader_sees_the_clusters_then_reads_and_searches_one(visit, content, width):
    made = content(360, 3, unassigned=40, notes=["The number of clusters is a guess."])
    page = visit(made, width)
    expect(page.get_by_text("is a guess")).to_be_in_viewport()
    expect(page.locator(".cluster.c1")).to_contain_text(
        re.compile(r"subject 1.*120 30\.0%.*word1.*example 1", re.DOTALL)
    )
    expect(page.locator(".cluster.c-1")).to_contain_text(re.compile(r"Unassigned\s+40"))

    page.click(".cluster.c1")
    expect(page.locator("#found")).to_have_text("120 documents")
    for count in (100, 120):
        page.locator("#more").scroll_into_view_if_needed()
        expect(page.locator("article")).to_have_count(count)
    assert listed(page) == made.texts[1:360:3]

    page.select_option("#order", label="Most doubtful first")
    assert listed(page)[0] == made.texts[1 + 3 * made.confidence[1:360:3].round(2).argmin()]
    page.fill("#search", "R7X request")
    assert listed(page) == [made.texts[7]]
    assert page.locator("mark").all_text_contents() == ["Request", "r7x"]
    page.fill("#search", "r399x")
    assert listed(page) == []
    page.click("#everywhere")
    expect(page.locator("article")).to_contain_text("Unassigned")


def test_a_long_document_opens_at_the_word_sought_and_can_be_read_whole(visit, content):
    text = "hay " * 500 + "needle (sharp) " + "hay " * 500
    page = visit(content(1, 1, texts=[text]))
    page.fill("#search", "(sharp")
    assert "needle" in listed(page)[0] and len(listed(page)[0]) < 500
    page.get_by_text("Read all").click()
    assert listed(page) == [text]


@each_width
@pytest.mark.parametrize("k", [20, 150])
def test_the_names_on_the_map_do_not_cover_each_other(visit, content, width, k):
    page = visit(content(900, k), width)
    view(page, "map")
    for zoom, least in [("1", 20), ("10", k)]:
        page.fill("#zoom", zoom)
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        shown = boxes(page, "#plane button:visible")
        assert len(shown) >= least
        for a, b in combinations(shown, 2):
            across = min(a["right"], b["right"]) - max(a["left"], b["left"])
            assert min(across, min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])) <= 0
    assert page.locator("#plane button bdi:visible").count() >= 0.9 * k


@each_width
def test_a_dot_shows_its_own_document(visit, content, width):
    page = visit(content(12, 3), width)
    for control in ("[data-view=map]", "#named"):
        (page.tap if width == PHONE else page.click)(control)
    dot = boxes(page, "#dots-2 use")[0]
    point = page.touchscreen.tap if width == PHONE else page.mouse.move
    point(dot["x"] + dot["width"] / 2, dot["y"] + dot["height"] / 2)
    expect(page.locator("#tip")).to_have_text("2 subject 2, and more wordsRequest r2x on topic2.")
    expect(page.locator("#tip")).to_be_in_viewport(ratio=1)


@each_width
def test_the_branches_of_the_tree_end_at_their_names(visit, content, width):
    tree = np.array([[0, 2, 0.1, 2], [1, 3, 0.5, 3]])
    page = visit(content(9, 3, tree=tree), width)
    view(page, "tree")
    assert page.locator("#tree b").all_text_contents() == ["1", "0", "2"]
    (lines,), (first, _, last) = boxes(page, "#tree path"), boxes(page, "#tree button")
    assert lines["top"] == pytest.approx(first["y"] + first["height"] / 2, abs=2)
    assert lines["bottom"] == pytest.approx(last["y"] + last["height"] / 2, abs=2)
    page.locator("#tree button").last.click()
    expect(page.locator("article").first).to_contain_text("topic2")


@each_width
def test_clusters_by_month_and_by_rating(visit, content, width):
    dates = pd.Series(["15/01/2025", "15/04/2025"] * 30, name="sent")
    ratings = pd.Series([5, 1, 4, None] * 15, name="stars")
    page = visit(
        content(60, 2, columns=read_columns(pd.concat([dates, ratings], axis=1), 60)), width
    )
    view(page, "column-1")
    expect(page.locator("#column-1 .mean")).to_have_text(["Mean", "4.50", "1.00", "3.33"])
    view(page, "column-0")
    cells = page.locator("#column-0 [data-cluster='1'] td")
    expect(cells).to_have_text(["0", "0", "0", "30"])
    assert [bool(cell.get_attribute("style")) for cell in cells.all()] == [True, False, False, True]
    page.select_option("#column-0 select", "column")
    expect(cells.last).to_have_text("100%")
    page.locator("#column-0 td").last.click()
    expect(page.locator("#filter")).to_have_text("sent: Apr 2025")
    expect(page.locator("#found")).to_have_text("30 documents")
    page.click("#filter")
    expect(page.locator("#found")).to_have_text("60 documents")


@pytest.mark.parametrize(("width", "in_frame"), [(PHONE, False), (DESKTOP, True)])
def test_text_stays_text(visit, content, width, in_frame):
    clusters = [Cluster(text, [text], [text]) for text in AWKWARD]
    columns = read_columns({AWKWARD[0]: AWKWARD}, 6)
    changes = {"clusters": clusters, "texts": AWKWARD, "notes": AWKWARD, "columns": columns}
    source = render(content(6, 6, title=AWKWARD[1], **changes), Limits())
    page = visit(f"<meta charset=utf-8>{framed(source, '')}" if in_frame else source, width)
    page = page.frames[-1]
    assert page.title() == AWKWARD[1] and listed(page) == AWKWARD
    for selector in ("#notes li", ".cluster bdi", "#plane bdi", "#tree bdi", "tbody bdi"):
        assert sorted(page.locator(selector).all_text_contents()) == sorted(AWKWARD)
    assert page.locator("img").count() == 0 and page.locator("script").count() == 2
    expect(page.locator("article p").nth(3)).to_have_css("direction", "rtl")
    for name in ("map", "tree", "column-0", "clusters"):
        view(page, name)


def test_the_policy_stops_a_script_that_is_not_the_pages_own(browser, content):
    page = browser.new_page()
    page.set_content(render(content(4, 1), Limits()) + "<script>document.title = 'ran'</script>")
    assert page.title() == "Requests"
    page.close()


def test_fifty_thousand_documents_are_all_searched_but_few_are_drawn(visit, content):
    page = visit(content(50_000, 20))
    assert page.locator("*").count() < 7000 and page.locator("#notes").count() == 0
    page.fill("#search", "r49999x")
    assert listed(page) == ["Request r49999x on topic19."]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"n": 2, "k": 1}, "One cluster makes no tree"),
        ({"n": 2, "k": 2}, "too few documents for a map"),
        ({"texts": None, "points": None}, "texts are not at hand"),
    ],
)
def test_a_page_with_little_to_show(visit, content, options, said):
    page = visit(content(**options))
    page.click(".cluster.c0")
    expect(page.locator("main")).to_contain_text(said)


def test_without_scripts_the_clusters_and_figures_remain(visit, content):
    page = visit(content(60, 3), java_script_enabled=False)
    for selector in (".cluster.c2", "#plane svg", "#tree svg", ".without-script"):
        assert page.locator(selector).is_visible()


def test_a_notebook_shows_the_page_or_else_the_plain_table(visit, documents):
    shown = cluster_documents(documents, 2, "kl")._repr_html_()
    page = visit(f"<meta charset=utf-8>{shown}")
    assert listed(page.frames[1]) == documents
    expect(page.locator("table")).to_be_hidden()
    page.locator("iframe").evaluate("frame => frame.remove()")
    expect(page.locator("table")).to_be_visible()
