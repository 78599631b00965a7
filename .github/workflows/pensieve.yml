# Written by `pensieve ci`, which rewrites this file unless you edit it (123807fe8c107af4).
# Checks the notes, and builds the site and previews. A pull request's code runs here, so this
# workflow has no secrets and can only read. pensieve-report.yml delivers what it builds.
name: Pensieve

# There is no filter on paths: a change to code alone can break a guard or outdate a note.
on:
  push:
    branches: ["main"]
  pull_request:
    types: [opened, synchronize, reopened, closed]
  # A merge queue waits for each required check to report on its own commit.
  merge_group:

permissions:
  contents: read

# A merged pull request has the ref of its base, whose own run it must not cancel.
concurrency:
  group: pensieve-${{ github.event.number || github.ref }}
  cancel-in-progress: true

env:
  PENSIEVE_SOURCE: "."
  PENSIEVE_PROJECT_ROOT: "."

jobs:
  doctor:
    if: github.event.action != 'closed'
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
        run: python -m pip install "${PENSIEVE_SOURCE}[syntax]"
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
        run: python -m pip install "${PENSIEVE_SOURCE}[syntax]"
      - name: Build the site
        run: pensieve build --out "$RUNNER_TEMP/site"
      # The upload refuses file names with `:`, `?` or `*`, which a note's or tag's page may have.
      - name: Pack the site
        run: tar -cf "$RUNNER_TEMP/site.tar" -C "$RUNNER_TEMP/site" .
      - uses: actions/upload-artifact@v6
        with:
          name: pensieve-site
          path: ${{ runner.temp }}/site.tar
          if-no-files-found: error

  # It does not wait for the doctor: a preview also shows why the doctor fails.
  preview:
    if: github.event_name == 'pull_request' && github.event.action != 'closed'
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
        run: python -m pip install "${PENSIEVE_SOURCE}[syntax]"
      - name: Summarise the changes
        run: |
          pensieve diff "origin/$GITHUB_BASE_REF" HEAD --format markdown > "$RUNNER_TEMP/summary.md"
          cat "$RUNNER_TEMP/summary.md" >> "$GITHUB_STEP_SUMMARY"
      - name: Build the preview
        run: pensieve preview "origin/$GITHUB_BASE_REF" --out "$RUNNER_TEMP/preview"
      - name: Pack the preview
        run: tar -cf "$RUNNER_TEMP/site.tar" -C "$RUNNER_TEMP/preview" .
      - uses: actions/upload-artifact@v6
        with:
          name: pensieve-preview-${{ github.event.number }}
          path: ${{ runner.temp }}/site.tar
          if-no-files-found: error
          retention-days: 14
      - uses: actions/upload-artifact@v6
        with:
          name: pensieve-summary-${{ github.event.number }}
          path: ${{ runner.temp }}/summary.md
          retention-days: 1

  # The end of this run starts pensieve-report.yml, which may delete the preview.
  closed:
    if: github.event.action == 'closed'
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - name: Hand over to the clean-up
        run: echo "The workflow Pensieve report removes the preview."
