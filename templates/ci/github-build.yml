# Checks the notes, and builds the site and previews. A pull request's code runs here, so this
# workflow has no secrets and can only read. pensieve-report.yml delivers what it builds.
name: Pensieve

on:
  push:
    branches: [<{ branch_pattern | quoted }>]
  pull_request:

permissions:
  contents: read

concurrency:
  group: pensieve-${{ github.ref }}
  cancel-in-progress: true

env:
  PENSIEVE_SOURCE: <{ source | quoted }>
  PENSIEVE_PROJECT_ROOT: <{ project | quoted }>
<% if data_root %>
  PENSIEVE_DATA_ROOT: <{ data_root | quoted }>
<% endif %>

<% set prepare %>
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
<%- endset %>
jobs:
  doctor:
<{ prepare }>
      - name: Check the notes
        run: pensieve doctor

  site:
    if: github.event_name == 'push'
    needs: doctor
<{ prepare }>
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
<{ prepare }>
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
