PYTHON_VERSION := $(shell cat .python-version)
PYTHON ?= python$(PYTHON_VERSION)
BIN := .venv/bin
INSTALL := $(PYTHON) install.py
WRITE_TWIN := $(BIN)/python -m infoclust.course.shelf
SHORT_WAITS := $(BIN)/python -m infoclust._utils.spinning
LOWEST_TESTS ?= tests/course/test_cli.py tests/course/test_pairs.py tests/files tests/kl \
  tests/nn/test_processors.py tests/generative/test_scorer.py src
# A worker for each core, up to four, since each may need 3 GB of memory. PARALLEL= turns that off.
PARALLEL ?= -n logical --maxprocesses 4 --dist loadgroup --no-loadscope-reorder
JUPYTER ?= $(BIN)/jupyter
LESSONS ?= $(basename $(notdir $(wildcard notebooks/*.py)))
PAPERS ?= $(basename $(notdir $(wildcard notebooks/reproductions/*.py)))

.PHONY: run lab test unit quick lint lowest browser mutants bench notebooks site reproduce scores lock

run: .venv/installed  ## execute the tour, print its scores, write its HTML
	@$(BIN)/infoclust run 00_tour

lab: .venv/installed  ## open the course in JupyterLab
	$(SHORT_WAITS) $(BIN)/jupyter lab notebooks/00_tour.ipynb

test: .venv/installed-dev  ## unit tests, doctests, every lesson, and the reproductions at quick scale
	$(SHORT_WAITS) $(BIN)/pytest $(PARALLEL)

unit: .venv/installed-dev  ## the same without the notebooks
	$(BIN)/pytest $(PARALLEL) -m "not lesson"

quick: .venv/installed-dev  ## a part of those, in under a minute and without the network
	$(BIN)/pytest $(PARALLEL) --quick

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

lowest:  ## some tests, with the lowest versions that pyproject.toml admits; needs uv
	mkdir -p .venv-lowest && echo '*' >.venv-lowest/.gitignore
	uv pip compile pyproject.toml --extra lab --extra dev --resolution lowest-direct --upgrade \
	  --python $(PYTHON) --quiet --output-file .venv-lowest/lowest.lock
	$(INSTALL) --venv .venv-lowest --lock .venv-lowest/lowest.lock --editable ".[lab,dev]"
	.venv-lowest/bin/pytest $(LOWEST_TESTS)

browser: .venv/installed-dev  ## every lesson in JupyterLab and Chromium; JUPYTER=path takes another's
	$(INSTALL) --editable ".[browser]"
	JUPYTER=$(JUPYTER) $(BIN)/pytest tests/course/in_browser.py

mutants: .venv/installed-dev  ## break each method, and see the tests fail
	$(BIN)/pytest tests/mutants.py

bench: .venv/installed-dev  ## each method beside its peer; ONLY="kl scorer" picks some
	$(INSTALL) --editable ".[bench]"
	$(BIN)/python -m benchmarks $(ONLY)
	$(BIN)/python docs/fill_results.py

notebooks: .venv/installed  ## execute the .py sources again into their .ipynb twins
	for name in $(LESSONS); do \
	  $(BIN)/infoclust run notebooks/$$name.py && \
	  $(WRITE_TWIN) results/$$name.ipynb notebooks/$$name.ipynb || exit; \
	done

site: .venv/installed-site  ## the website, into site/; REPOSITORY=OWNER/NAME adds Binder and Colab
	$(BIN)/python docs/site/build.py site --repository "$(REPOSITORY)"

reproduce: .venv/installed  ## the reproductions at full scale, resumably; PAPERS=gemini picks some
	for name in $(PAPERS); do \
	  $(BIN)/infoclust run reproductions/$$name -p scale full --timeout 0 && \
	  $(WRITE_TWIN) results/$$name.ipynb notebooks/reproductions/$$name.ipynb && \
	  cp results/$$name.json docs/records/ || exit; \
	done
	$(BIN)/python docs/fill_results.py

scores: .venv/installed  ## compute the shipped score matrices again, resumably
	$(BIN)/python -m infoclust.studies.stored_scores

lock:  ## the latest release of each library; needs uv
	uv pip compile pyproject.toml --upgrade --all-extras --universal \
	  --python-version $(PYTHON_VERSION) --no-annotate --custom-compile-command 'make lock' \
	  --quiet --output-file requirements.lock

.venv/installed: pyproject.toml requirements.lock
	$(INSTALL)
	touch $@

.venv/installed-site: .venv/installed
	$(INSTALL) --editable ".[site]"
	touch $@

.venv/installed-dev: .venv/installed  # pip compiles gemclus, a peer that the tests compare with
	$(INSTALL) --editable ".[dev]"
	touch $@ .venv/installed-site
