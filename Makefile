PYTHON ?= python3
PYTHONS ?= $(PYTHON)
PORT ?= 5006
CORPUS ?= text8
SEEDS ?= 1-20
STEPS ?= 200
BIN := .venv/bin
WALK_PYTHON ?= $(BIN)/python

.PHONY: install run test walk lint bench notebooks check-installs

install: .venv/has-all

run: .venv/has-package
	$(BIN)/w2vlab serve --port $(PORT) $(ARGS)

test: install
	$(BIN)/pytest $(ARGS)

# Random walks in a browser. For another Panel, name a Python that has it and w2vlab[test].
walk: install
	$(WALK_PYTHON) -m tests.ui.walk --seeds "$(SEEDS)" --steps $(STEPS) $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install
	$(BIN)/python -m benchmarks "$(CORPUS)" $(ARGS)

notebooks: .venv/has-notebooks
	$(BIN)/jupyter lab notebooks

# Before a release, with the oldest and the newest Python: PYTHONS="python3.11 python3.15"
check-installs: install
	PYTHONS="$(PYTHONS)" $(BIN)/pytest -v tests/ui/installs.py $(ARGS)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/has-package: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable .
	touch $@

.venv/has-notebooks: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable ".[notebooks]"
	touch $@ .venv/has-package

.venv/has-all: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable ".[all]"
	touch $@ .venv/has-package .venv/has-notebooks
