# Written by `pensieve ci`, which rewrites this file unless you edit it (d38aa7bec95a6e32).
# Checks the notes, and builds the site and previews. A pull request's code runs here, so this
# workflow has no secrets and can only read. pensieve-report.yml delivers what it builds.
name: Pensieve

on:
  push:
    branches: ["main"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: pensieve-${{ github.ref }}
  cancel-in-progress: true

env:
  PENSIEVE_SOURCE: "git+https://git.example.test/p.git@1111111111111111111111111111111111111111"
  PENSIEVE_PROJECT_ROOT: "."

jobs:
  doctor:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install Pensieve Docs
        run: python -m pip install "$PENSIEVE_SOURCE"
      - name: Check the notes
        run: pensieve doctor

  site:
    if: github.event_name == 'push'
    needs: doctor
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install Pensieve Docs
        run: python -m pip install "$PENSIEVE_SOURCE"
      - name: Build the site
        run: pensieve build --out "$RUNNER_TEMP/site"
      - uses: actions/upload-artifact@v6
        with:
          name: pensieve-site
          path: ${{ runner.temp }}/site
          if-no-files-found: error

  # It does not wait for the doctor: a preview also shows why the doctor fails.
  preview:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install Pensieve Docs
        run: python -m pip install "$PENSIEVE_SOURCE"
      - name: Summarise the changes
        run: |
          pensieve diff "origin/$GITHUB_BASE_REF" HEAD --format markdown > "$RUNNER_TEMP/summary.md"
          cat "$RUNNER_TEMP/summary.md" >> "$GITHUB_STEP_SUMMARY"
      - name: Build the preview
        run: pensieve preview "origin/$GITHUB_BASE_REF" --out "$RUNNER_TEMP/preview"
      - uses: actions/upload-artifact@v6
        with:
          name: pensieve-preview-${{ github.event.number }}
          path: ${{ runner.temp }}/preview
          if-no-files-found: error
          retention-days: 14
      - uses: actions/upload-artifact@v6
        with:
          name: pensieve-summary-${{ github.event.number }}
          path: ${{ runner.temp }}/summary.md
          retention-days: 1
