# Each target sets up the environment that it needs, in .venv.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test lint bench

demo: $(VENV)/has-run
	@rm -rf build/demo
	@$(BIN)/daybook build --config fixtures/demo.toml --ledger build/demo/ledger.sqlite --all --clean

test: $(VENV)/has-test
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile -q

lint: $(VENV)/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/has-run
	$(BIN)/python -m benchmarks $(BENCH)

$(VENV)/has-run: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) --editable .
	@touch $@

$(VENV)/has-%: $(VENV)/has-run
	$(INSTALL) --editable '.[$*]'
	@touch $@
