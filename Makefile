# Each target sets up the environment that it needs, in .venv.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
EXTENSION := editors/vscode
NPM := npm --prefix $(EXTENSION)

.PHONY: demo test test-windows lint bench vsix check-vscode test-vsix

demo: $(VENV)/has-run
	@rm -rf build/demo
	@$(BIN)/python fixtures/history/load.py
	@$(BIN)/daybook build --config fixtures/demo.toml --ledger build/demo/ledger.sqlite --all --clean

test: $(VENV)/has-test
	@$(BIN)/python -m compileall -q generator  # once, and not in every process that a test starts
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile -q

test-windows: $(VENV)/has-run
	VENV=$(VENV) .ci/windows $(TESTS)

lint: $(VENV)/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/has-run
	$(BIN)/python -m benchmarks $(BENCH)

# Only the VS Code extension needs Node.
check-vscode: $(EXTENSION)/node_modules/has-tools
	$(NPM) run lint
	$(NPM) test

vsix: $(EXTENSION)/node_modules/has-tools
	@mkdir -p build
	@rm -rf $(EXTENSION)/out
	@cp LICENSE $(EXTENSION)/LICENSE
	$(NPM) run package -- --out ../../build/daybook.vsix

test-vsix: vsix $(VENV)/has-test
	@command -v code-server >/dev/null || \
		{ echo "code-server is not on the PATH. To get it: conda install -c conda-forge code-server" >&2; exit 1; }
	DAYBOOK_REQUIRE_BROWSER=1 $(BIN)/pytest -q $(EXTENSION)/e2e

$(EXTENSION)/node_modules/has-tools: $(EXTENSION)/package.json
	cd $(EXTENSION) && npm install --no-audit --no-fund
	@touch $@

$(VENV)/has-run: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) --editable .
	@touch $@

$(VENV)/has-%: $(VENV)/has-run
	$(INSTALL) --editable '.[$*]'
	@touch $@
