PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test test-bounds lint manual check-install benchmarks

demo: $(VENV)/.has-product
	$(BIN)/geneweft demo -o geneweft-demo

test: $(VENV)/.has-dev
	$(BIN)/python -m pytest -n auto --maxprocesses 4

test-bounds:
	NUMBA_BOUNDSCHECK=1 $(MAKE) test

lint: $(VENV)/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

manual: $(VENV)/.has-dev
	$(BIN)/mkdocs build --strict

check-install:
	PYTHON=$(PYTHON) scripts/check_install.sh

benchmarks: $(VENV)/.has-benchmarks
	$(BIN)/python -m benchmarks --publish
	$(BIN)/python -m benchmarks.growth --publish
	$(BIN)/python -m benchmarks.atlases --publish

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-product: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	@touch $@
