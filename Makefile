PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --constraint constraints.txt
VENV := .venv/.python
PAPER := .venv/.paper
DEV := .venv/.dev
BENCH := .venv/.bench
CONFIRM := .venv/.confirm
# Two workers with one thread each: more would only fight over the cores.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2
record = $(BIN)/nlpca batch notebooks/sweeps/$(1).yml --out build/$(1) && cp build/$(1)/results.csv data/recorded/$(1).csv

.PHONY: paper lab pdf article batch refresh verdicts study study-checks readings test test-slow test-browser test-release lint bench pins

paper: $(PAPER)  ## Run every chapter and build the book
	@$(BIN)/nlpca paper
lab: $(PAPER)  ## Open the chapters in JupyterLab
	@$(BIN)/nlpca lab notebooks
pdf: $(PAPER)  ## The book as one printable file; needs Chromium or Chrome
	@$(BIN)/nlpca paper --pdf
article: $(PAPER)  ## The findings as a short journal article; needs the same
	@$(BIN)/nlpca paper --article
batch: $(PAPER)  ## A small example sweep
	@$(BIN)/nlpca batch notebooks/sweeps/small.yml --out build/batch
refresh: $(PAPER)  ## Rewrite the outputs stored in notebooks/
	@$(BIN)/nlpca paper --refresh
verdicts: $(PAPER)  ## Record each claim's verdict under five seeds; refresh afterwards
	@$(BIN)/nlpca batch notebooks/sweeps/ledger.yml --out build/ledger && cp build/ledger/results.csv data/recorded/verdicts.csv
study: $(PAPER)  ## Record both papers' experiments on every table; refresh afterwards
	@$(call record,study)
readings: $(CONFIRM)  ## Record every fair reading, and the confirmation on tables that we do not ship
	@$(call record,readings) && $(call record,confirmation)
study-checks: $(PAPER)  ## Record the study's other seeds, shuffled labels and positive control
	@$(call record,reruns) && $(call record,control)
test: $(DEV)  ## The library's tests, and each chapter against its stored outputs
	$(PYTEST) --dist loadscope --nbval --nbval-current-env --doctest-modules --ignore nlpca_tools/analyse/templates notebooks/[0-9]*.ipynb tests nlpca_lib nlpca_tools
test-slow: $(DEV)  ## Whole commands, and the installed wheel
	$(PYTEST) -m "slow and not release"
test-browser: $(DEV)  ## JupyterLab and the book in Chromium
	$(PYTEST) --dist loadscope -m "browser and not release"
test-release: $(DEV) $(CONFIRM)  ## Before a release: long calibrations, and the wheels of every platform
	$(PYTEST) -m release
lint: $(DEV)
	$(BIN)/ruff check && $(BIN)/ruff format --check && $(BIN)/mypy
bench: $(BENCH)  ## Us beside the peers
	$(BIN)/python -m benchmarks
pins: $(VENV)  ## Rewrite constraints.txt after a change to pyproject.toml
	$(BIN)/uv pip compile --quiet --universal --fork-strategy fewest --python-version 3.11 --all-extras --group dev --no-header --no-annotate pyproject.toml -o constraints.txt

SUITABLE := -c 'import sys; sys.exit(None if (3, 11) <= sys.version_info < (3, 15) else \
  "This needs Python 3.11 to 3.14, not %d.%d: name one, as in make paper PYTHON=python3.13" % sys.version_info[:2])'
$(VENV):
	@{ $(BIN)/python $(SUITABLE) && test -x $(BIN)/pip; } 2>/dev/null || { $(PYTHON) $(SUITABLE) && $(PYTHON) -m venv --clear .venv; }
	@$(BIN)/python -m pip install --quiet uv && touch $@
$(PAPER): pyproject.toml constraints.txt | $(VENV)
	@echo "Setting up .venv" && $(INSTALL) --editable . && touch $@
$(DEV): $(PAPER)
	@echo "Installing the test tools" && $(INSTALL) --editable '.[cluster,course]' --group dev && touch $@
$(BENCH): $(DEV)
	@echo "Installing the peers" && $(INSTALL) --editable '.[bench]' && touch $@
$(CONFIRM): $(PAPER)
	@echo "Installing the confirmation's tables" && $(INSTALL) --editable '.[confirm]' && touch $@
