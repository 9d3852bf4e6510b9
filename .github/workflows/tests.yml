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
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Everything, in a fresh environment
        if: runner.os == 'Linux'
        run: .ci/run
        env:
          # PyPI's build for Linux brings several GB of CUDA libraries.
          PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu
      - name: The quick tests
        if: runner.os != 'Linux'
        run: pip install torch==2.13.0 && pip install -e ".[dev]" && pytest -n 2
