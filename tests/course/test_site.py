"""Build the website, follow its links, and read it and `infoclust run`'s page in Chromium."""

import functools
import http.server
import re
import subprocess
import sys
import threading
from pathlib import Path
from urllib.parse import unquote, urlsplit

import lxml.html
import nbformat
import pytest
from playwright.sync_api import expect

import infoclust
from infoclust.cli import main
from infoclust.course.shelf import SHELF, lesson_names, shipped_names

BUILD = [sys.executable, Path(__file__).parents[2] / "docs/site/build.py"]
DESKTOP, PHONE = 1280, 390


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    subprocess.run([*BUILD, folder, "--repository", "https://github.com/a/b.git"], check=True)
    return folder


@pytest.fixture
def visit(browser):
    """Return a function that serves a folder and opens a page. It must ask nobody else."""
    faults, servers = [], []

    def open_page(folder, path, width=DESKTOP):
        handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
        servers.append(http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=servers[-1].serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{servers[-1].server_port}/"
        page = browser.new_page(viewport={"width": width, "height": 800})
        page.on("pageerror", faults.append)
        page.route(lambda url: not url.startswith(address), refuse)
        page.goto(address + path)
        return page

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    yield open_page
    for context in browser.contexts:
        context.close()
    for server in servers:
        server.shutdown()
        server.server_close()
    assert not faults


def test_no_link_is_dead(site):
    pages = {path: lxml.html.parse(path).getroot() for path in site.rglob("*.html")}
    anchors = {path: set(page.xpath("//@id")) for path, page in pages.items()}
    assert {site / f"notebooks/{name}.html" for name in shipped_names()} < set(pages)
    dead = []
    for path, page in pages.items():
        for link in map(urlsplit, page.xpath("//@href | //@src")):
            target = (path.parent / unquote(link.path)).resolve() if link.path else path
            has_place = not link.fragment or unquote(link.fragment) in anchors.get(target, ())
            if not link.scheme and not (target.is_file() and has_place):
                dead.append(f"{path.name}: {link.geturl()}")
    assert not dead


@pytest.mark.parametrize("name", shipped_names())
@pytest.mark.parametrize("width", [DESKTOP, PHONE])
def test_a_page_shows_its_equations_and_figures_within_the_window(name, width, site, visit):
    page = visit(site, f"notebooks/{name}.html", width)
    cells = nbformat.read(SHELF / f"{name}.ipynb", 4).cells
    cells = [cell for cell in cells if "solution" not in cell.metadata.get("tags", [])]
    prose = "".join(cell.source for cell in cells if cell.cell_type == "markdown")
    heights = page.locator("math[display=block]").evaluate_all("a => a.map(m => m.scrollHeight)")
    assert len(heights) == prose.count("$$") // 2 and all(heights)
    assert not re.search(r"\$|\\[a-z]{3}", "".join(page.locator("section > p").all_inner_texts()))
    figures = page.locator("article img").evaluate_all("a => a.map(i => [i.alt, i.naturalWidth])")
    assert figures and all(len(alt.split()) >= 5 and pixels for alt, pixels in figures)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_reader_can_go_from_lesson_to_lesson_and_to_the_solutions(site, visit):
    first, *others = lesson_names()
    page = visit(site, f"notebooks/{first}.html")
    for name in others:
        expect(page.get_by_role("heading", name="Solution 1")).to_have_count(0)
        page.click("a.next-page")
        expect(page).to_have_url(re.compile(f"/{name}.html$"))
    page.click("a.prev-page")
    page.locator("article").get_by_role("link", name="solutions", exact=True).click()
    expect(page.get_by_role("heading", name="Solution 1")).to_be_visible()


def test_search_finds_a_lesson_and_the_api(site, visit):
    page = visit(site, "index.html")
    for word, wanted in {"Wasserstein": "4. GEMINI", "KauriTree": "infoclust.KauriTree"}.items():
        page.fill(".sidebar-search", word)
        page.press(".sidebar-search", "Enter")
        expect(page.locator("ul.search").get_by_role("link", name=wanted).first).to_be_visible()


def test_the_api_page_has_every_public_name(site):
    anchors = set(lxml.html.parse(site / "api.html").xpath("//@id"))
    assert {f"infoclust.{name}" for name in infoclust.__all__} <= anchors


@pytest.mark.parametrize("name", lesson_names())
def test_the_buttons_open_the_lesson_and_colab_knows_what_to_install(name, site):
    buttons = lxml.html.parse(site / f"notebooks/{name}.html").xpath("//p[@class='launch']//@href")
    assert buttons == [
        f"https://mybinder.org/v2/gh/a/b/main?urlpath=lab/tree/notebooks/{name}.ipynb",
        f"https://colab.research.google.com/github/a/b/blob/gh-pages/colab/{name}.ipynb",
    ]
    text = "\n".join(cell.source for cell in nbformat.read(site / f"colab/{name}.ipynb", 4).cells)
    assert 'repository = "https://github.com/a/b"' in text and "### Solution" not in text
    assert all(link.startswith("https://") for link in re.findall(r"\w\]\((\S+?)\)", text))


@pytest.mark.parametrize(
    ("repository", "message"), [("nobody", "OWNER/NAME"), ("a/b", "holds other files")]
)
def test_the_build_refuses_a_wrong_address_and_a_folder_in_use(repository, message, tmp_path):
    (tmp_path / "mine.txt").write_text("kept")
    command = [*BUILD, tmp_path, "--repository", repository]
    refusal = subprocess.run(command, capture_output=True, text=True)
    assert refusal.returncode and message in refusal.stderr and (tmp_path / "mine.txt").exists()


def test_the_page_of_a_run_needs_no_network_and_folds_its_solutions(tmp_path, visit):
    (tmp_path / "demo.py").write_text(
        "# %% [markdown]\n# Both $x^2$ and $$\\frac{a}{b}$$\n\n"
        "# %%\nfrom infoclust import plots\nplots.plot_scores({'a': 1}, 'NMI')\n"
        "plots.show('One \"bar\" <here>.')\n\n"
        '# %% [markdown] tags=["solution"]\n# The answer\n'
    )
    assert main(["run", str(tmp_path / "demo.py"), "--out", str(tmp_path / "out")]) == 0
    page = visit(tmp_path / "out", "demo.html")
    above, below = (page.locator("mfrac mi").nth(i).bounding_box()["y"] for i in (0, 1))
    assert above < below and page.locator("math").count() == 2
    expect(page.get_by_alt_text('One "bar" <here>.')).to_be_visible()
    expect(page.get_by_text("The answer")).to_be_hidden()
    page.get_by_text("Solutions").click()
    expect(page.get_by_text("The answer")).to_be_visible()
