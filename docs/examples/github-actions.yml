# Copy to .github/workflows/parity.yml in the repository that holds your features.
name: Parity

on:
  pull_request:
  workflow_dispatch:
  schedule:
    - cron: "30 5 * * *"

permissions:
  contents: read

# Runs take turns, so that each finds the history of the one before.
concurrency: parity-${{ github.ref }}

jobs:
  parity:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
          cache: false
      - run: go install github.com/parity/parity/cmd/parity@latest
      - run: parity lint

      - uses: actions/cache/restore@v4
        with:
          path: history.jsonl
          key: parity-history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: parity-history-

      - id: compare
        run: parity run --html report.html --markdown summary.md --history history.jsonl
        env:
          SOURCE_PASSWORD: ${{ secrets.SOURCE_PASSWORD }}
          TARGET_PASSWORD: ${{ secrets.TARGET_PASSWORD }}

      - if: always() && steps.compare.outcome != 'skipped'
        run: |
          parity status --history history.jsonl --markdown tracker.md
          cat summary.md tracker.md >> "$GITHUB_STEP_SUMMARY"
      - if: always() && steps.compare.outcome != 'skipped'
        uses: actions/upload-artifact@v4
        with:
          name: parity-report
          path: report.html
      - if: always() && steps.compare.outcome != 'skipped'
        uses: actions/cache/save@v4
        with:
          path: history.jsonl
          key: parity-history-${{ github.run_id }}-${{ github.run_attempt }}
