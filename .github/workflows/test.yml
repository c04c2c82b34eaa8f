# This workflow has been checked with actionlint, but has not yet run on GitHub.
name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: make lint

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - name: Allow the fixtures' long paths
        if: runner.os == 'Windows'
        run: git config --global core.longpaths true
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install --constraint constraints.txt --editable '.[test]'
      - name: Build the sample site, and compare it with the committed one
        run: |
          python fixtures/history/load.py
          daybook build --config fixtures/demo.toml --all --out "$RUNNER_TEMP/site" --ledger "$RUNNER_TEMP/ledger.sqlite"
          diff -r --exclude=.daybook "$RUNNER_TEMP/site" site
      - name: Use the runner's Chrome for the browser tests
        if: runner.os == 'Linux'
        run: echo "DAYBOOK_CHROMIUM=$(command -v google-chrome)" >> "$GITHUB_ENV"
      - run: python -m pytest --numprocesses auto --dist loadfile -q
