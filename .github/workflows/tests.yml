# Tests that need Chromium, Firefox, actionlint or other people's corpora skip where those are absent.
# `.ci/run` installs them on Debian, and skips nothing.
name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: tests-${{ github.ref }}
  cancel-in-progress: true

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"] # The oldest that we support, and the newest.
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    steps:
      # Fixtures are compared byte for byte, and git on Windows would convert their line ends.
      - name: Keep line ends as they are committed
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          check-latest: true
      - name: Install nox
        run: python -m pip install "nox[uv]"
      - name: Run the tests
        run: python -m nox -s tests
