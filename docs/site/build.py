"""Build the website with Sphinx, offline, from the executed notebooks and the manual."""

import argparse
import re
import shutil
import sys
import tempfile
from pathlib import Path

from lessons import Repository, write_colab_edition, write_pages
from lookup import api_page, records_page, references_page
from sphinx.cmd.build import main as sphinx_build

from infoclust.course.shelf import lesson_names, shipped_names

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
MARK = ".buildinfo"  # Sphinx leaves this file in every site
ADDRESS = re.compile(r"(?:https://github\.com/)?([\w-]+/[\w.-]+?)(?:\.git)?/?")
MANUAL = "documents questions tables report files interface gemini consensus data"


def stage(folder: Path, repository: Repository | None) -> None:
    """Lay the pages out in `folder` as they lie in the repository, so that their links hold."""
    for name in ("docs", "notebooks"):
        others = shutil.ignore_patterns("site", "*.py", "*.ipynb", ".*", "__pycache__", "results")
        shutil.copytree(ROOT / name, folder / name, ignore=others)
    for name in ("CHANGELOG.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)

    lessons = lesson_names()
    papers = [name for name in shipped_names() if "/" in name]
    for name in lessons + papers:
        write_pages(name, folder / "notebooks", repository)
        if repository and name in lessons:
            write_colab_edition(name, folder / "extra/colab", repository)
    (folder / "extra").mkdir(exist_ok=True)

    solutions = "# Solutions\n\nTry each exercise before you read its solution.\n\n"
    solutions += toctree([f"{name}_solutions" for name in lessons[:-1]], ":maxdepth: 1")
    sections = {
        "The course": [f"notebooks/{name}" for name in [*lessons, "solutions"]],
        "For study": ["docs/teaching", "notebooks/notation", "notebooks/glossary", "references"],
        "Reproductions": ["docs/reproductions", "docs/results"]
        + [f"notebooks/{name}" for name in papers],
        "Manual": [*(f"docs/{name}" for name in MANUAL.split()), "api"],
        "Project": ["docs/benchmarks", "docs/contributing", "CHANGELOG"],
    }
    home = (ROOT / "README.md").read_text("utf-8")
    if repository:
        home = home.replace("\n\n", f"\n\n{repository.buttons('00_tour')}\n\n", 1)
    for caption, pages in sections.items():
        home += "\n" + toctree(pages, f":caption: {caption}\n:hidden:")
    for name, text in {
        "index.md": home,
        "api.rst": api_page(),
        "references.md": references_page(lessons),
        "docs/records.md": records_page(ROOT / "docs/records"),
        "notebooks/solutions.md": solutions,
    }.items():
        (folder / name).write_text(text, "utf-8")


def toctree(pages: list[str], options: str) -> str:
    return "\n".join(["```{toctree}", options, "", *pages, "```\n"])


def main(arguments: list[str]) -> None:
    """Build afresh, and replace the earlier site only if there was no warning."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder for the site")
    parser.add_argument("--repository", default="", help="OWNER/NAME on GitHub, or its address")
    options = parser.parse_args(arguments)
    found = ADDRESS.fullmatch(options.repository)
    if options.repository and not found:
        parser.error(f"the repository must be OWNER/NAME on GitHub, not {options.repository!r}")
    if any(options.out.glob("*")) and not (options.out / MARK).exists():
        parser.error(f"{options.out} holds other files than a site, and would be replaced")

    with tempfile.TemporaryDirectory() as scratch:
        pages, site, cache = (Path(scratch, name) for name in ("pages", "site", "cache"))
        stage(pages, Repository(found[1]) if found else None)
        settings = ["--conf-dir", HERE, "--doctree-dir", cache, "--quiet", "--fail-on-warning"]
        settings += ["--define", f"html_extra_path={pages / 'extra'}"]
        if status := sphinx_build([*map(str, [*settings, pages, site])]):
            sys.exit(status)
        if options.out.exists():
            shutil.rmtree(options.out)
        shutil.copytree(site, options.out)
    print(f"The site is at {options.out / 'index.html'}.")
    if not found:
        print("For Binder and Colab buttons, run: make site REPOSITORY=OWNER/NAME")


if __name__ == "__main__":
    main(sys.argv[1:])
