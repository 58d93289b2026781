PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.lock
WRITE_TWIN := $(BIN)/python -m infoclust.course.shelf
JUPYTER ?= $(BIN)/jupyter
LESSONS ?= $(basename $(notdir $(wildcard notebooks/*.py)))
PAPERS ?= $(basename $(notdir $(wildcard notebooks/reproductions/*.py)))

.PHONY: run lab test unit lint browser mutants bench notebooks reproduce scores lock

run: .venv/installed  ## execute the tour, print its scores, write its HTML
	@$(BIN)/infoclust run 00_tour

lab: .venv/installed  ## open the course in JupyterLab
	$(BIN)/jupyter lab notebooks/00_tour.ipynb

test: .venv/installed  ## unit tests, doctests, every lesson, and the reproductions at quick scale
	$(BIN)/pytest

unit: .venv/installed  ## the same without the notebooks
	$(BIN)/pytest -m "not lesson"

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

browser: .venv/installed  ## every lesson in JupyterLab and Chromium; JUPYTER=path takes another's
	$(INSTALL) --editable ".[browser]"
	JUPYTER=$(JUPYTER) $(BIN)/pytest tests/course/in_browser.py

mutants: .venv/installed  ## break each method, and see the tests fail
	$(BIN)/pytest tests/mutants.py

bench: .venv/installed  ## each method beside its peer; ONLY="kl scorer" picks some
	$(INSTALL) --editable ".[bench]"
	$(BIN)/python -m benchmarks $(ONLY)

notebooks: .venv/installed  ## execute the .py sources again into their .ipynb twins
	for name in $(LESSONS); do \
	  $(BIN)/infoclust run notebooks/$$name.py && \
	  $(WRITE_TWIN) results/$$name.ipynb notebooks/$$name.ipynb || exit; \
	done

reproduce: .venv/installed  ## the reproductions at full scale, resumably; PAPERS=gemini picks some
	for name in $(PAPERS); do \
	  $(BIN)/infoclust run reproductions/$$name -p scale full --timeout 0 && \
	  $(WRITE_TWIN) results/$$name.ipynb notebooks/reproductions/$$name.ipynb && \
	  cp results/$$name.json docs/records/ || exit; \
	done
	$(BIN)/python docs/fill_results.py

scores: .venv/installed  ## compute the shipped score matrices again, resumably
	$(BIN)/python -m infoclust.studies.stored_scores

lock:  ## needs uv
	echo 'torch==2.13.0' | uv pip compile pyproject.toml --constraints - --all-extras --universal \
	  --python-version 3.11 --no-annotate --custom-compile-command 'make lock' \
	  --quiet --output-file requirements.lock

.venv/installed: pyproject.toml requirements.lock
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11+ is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable ".[lab,dev]"
	touch $@
