PYTHON ?= python3
PORT ?= 5006
CORPUS ?= text8
BIN := .venv/bin

.PHONY: install run test lint bench notebooks

install: .venv/has-all

run: .venv/has-package
	$(BIN)/w2vlab serve --port $(PORT) $(ARGS)

test: install
	$(BIN)/pytest $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install
	$(BIN)/python -m benchmarks "$(CORPUS)" $(ARGS)

notebooks: install
	$(BIN)/jupyter lab notebooks

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/has-package: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable .
	touch $@

.venv/has-all: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable ".[all]"
	touch $@ .venv/has-package
