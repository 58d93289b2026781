"""Each lesson in JupyterLab, in headless Chromium, as on Binder. Run with `make browser`.

JUPYTER names the program, which may be another environment's. CHROMIUM names the browser, if it is
not `chromium` on the PATH. A picture of each page goes into results/browser.
"""

import json
import os
import secrets
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from infoclust.course.editions import copy_course
from infoclust.course.shelf import shipped_names

MAX_BYTES, MAX_SECONDS = 2e9, 600
PICTURES = Path("results/browser").resolve()
SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},  # draw every cell, seen or not
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}
NOTEBOOK = "jupyterapp.shell.currentWidget"


@pytest.fixture
def lab(tmp_path):
    """Serve a fresh copy of the course; yield the server's process and its address."""
    copy_course(tmp_path / "course")
    for name, values in SETTINGS.items():
        file = tmp_path / f"settings/@jupyterlab/{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(values))
    folders = {"LAB_SETTINGS": "settings", "LAB_WORKSPACES": "workspaces", "_RUNTIME": "runtime"}
    environment = os.environ | {"JUPYTER_TOKEN": secrets.token_hex()}
    environment |= {f"JUPYTER{key}_DIR": str(tmp_path / name) for key, name in folders.items()}
    command = [os.environ.get("JUPYTER", "jupyter"), "lab", "--no-browser", "--allow-root"]
    command += ["--ip=127.0.0.1", "--expose-app-in-browser", "--LabApp.extension_manager=readonly"]
    with subprocess.Popen([*command, tmp_path / "course"], env=environment) as server:
        try:
            while not list(tmp_path.glob("runtime/jpserver-*-open.html")):
                assert server.poll() is None, "JupyterLab did not start"
                time.sleep(0.2)
            about = json.loads(next(tmp_path.glob("runtime/jpserver-*.json")).read_text())
            yield psutil.Process(server.pid), f"{about['url']}lab/tree/{{}}?token={about['token']}"
        finally:
            server.terminate()


@pytest.fixture
def page():
    program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert program, "Install Chromium, or set CHROMIUM to its path."
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser.new_page(viewport={"width": 1300, "height": 900})
        browser.close()


def resident_bytes(server):
    total = 0
    for process in [server, *server.children(recursive=True)]:
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total


@pytest.mark.parametrize("name", [name for name in shipped_names() if "/" not in name])
def test_lesson(name, lab, page, tmp_path, capsys):
    (server, address), source = lab, tmp_path / f"course/{name}.py"
    source.write_text(source.read_text("utf-8") + "\n# %%\nprint('from', 'the pair')\n", "utf-8")
    page.goto(address.format(f"{name}.ipynb"))
    page.wait_for_function(
        f"window.jupyterapp && {NOTEBOOK}?.sessionContext?.kernelDisplayStatus == 'idle'"
    )
    page.evaluate("jupyterapp.commands.execute('notebook:clear-all-cell-outputs')")
    page.evaluate(
        "void jupyterapp.commands.execute('notebook:run-all-cells').finally(() => self.ran = true)"
    )
    started, peak = time.monotonic(), 0
    while not page.evaluate("self.ran"):
        assert time.monotonic() - started < MAX_SECONDS
        peak = max(peak, resident_bytes(server))
        time.sleep(0.1)
    with capsys.disabled():
        print(f"\n{name}: {time.monotonic() - started:.0f} s, {peak / 1e9:.2f} GB with the server")

    cells = page.evaluate(f"{NOTEBOOK}.model.toJSON().cells")
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    outputs = [output for cell in code for output in cell["outputs"]]
    assert not [o for o in outputs if o["output_type"] == "error" or o.get("name") == "stderr"]
    assert [cell["execution_count"] for cell in code] == list(range(1, len(code) + 1))
    assert "from the pair" in outputs[-1]["text"]

    if name != "project":
        solution = page.locator("h3", has_text="Solution 1")
        expect(solution).to_be_hidden()
        page.evaluate("jupyterapp.commands.execute('notebook:expand-all-headings')")
        expect(solution).to_be_visible()

    prose = "".join(cell["source"] for cell in cells if cell["cell_type"] == "markdown")
    displayed = page.locator(".jp-RenderedMarkdown mjx-container[display]")
    expect(displayed).to_have_count(prose.count("$$") // 2)
    expect(page.locator("mjx-merror")).to_have_count(0)
    assert "$" not in "".join(page.locator(".jp-RenderedMarkdown").all_inner_texts())

    widgets = page.locator(".widget-interact")
    expect(widgets).to_have_count(sum("plots.slider(" in cell["source"] for cell in code))
    for widget in widgets.all():
        before = widget.locator("img").get_attribute("src")
        widget.locator(".noUi-handle").first.press("ArrowRight")
        expect(widget.locator("img")).not_to_have_attribute("src", before, timeout=60_000)

    panel = page.locator(".jp-WindowedPanel-outer")
    page.set_viewport_size({"width": 1300, "height": panel.evaluate("it => it.scrollHeight")})
    panel.evaluate("it => it.scrollTo(0, 0)")
    page.locator(".jp-Notebook").screenshot(path=PICTURES / f"{name}.png")
    assert peak < MAX_BYTES
