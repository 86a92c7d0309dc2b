name: tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python -m pip install uv
      - run: uv sync --extra dev --compile-bytecode
      - if: runner.os == 'Linux'
        run: |
          uv run --extra dev ruff check .
          uv run --extra dev ruff format --check .
          uv run --extra dev mypy
          uv run --extra dev lint-imports
      # FramePort's reference data is not in this repository, so the tests that need it are left out by name.
      # That -m also takes in the slow tests. The page's tests run on Linux, whose image has Chrome on the PATH.
      - run: uv run --extra dev pytest -m "not reference${{ runner.os != 'Linux' && ' and not browser' || '' }}"
