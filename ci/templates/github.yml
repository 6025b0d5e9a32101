# Copy this to .github/workflows/parity.yml, and parity-ci to ci/parity-ci.
name: parity

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
  push:
    branches: [main]

permissions:
  contents: read

env:
  # Repository variables. They are needed only on runners without numparity.
  NUMPARITY_GIT_URL: ${{ vars.NUMPARITY_GIT_URL }}
  NUMPARITY_GIT_REF: ${{ vars.NUMPARITY_GIT_REF }}

jobs:
  run:
    name: ${{ matrix.machine.name }} ${{ matrix.shard }}
    strategy:
      fail-fast: false
      matrix:
        machine:
          - {name: cpu, runner: [ubuntu-24.04], flags: --skip-tag gpu}
          - {name: gpu, runner: [self-hosted, linux, gpu], flags: --require cuda}
        shard: [1, 2]
    runs-on: ${{ matrix.machine.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: ci/parity-ci build
      - run: ci/parity-ci run ${{ matrix.machine.name }} ${{ matrix.shard }}/2 ${{ matrix.machine.flags }}
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: results-${{ matrix.machine.name }}-${{ matrix.shard }}
          path: parity-results/*.json
          overwrite: true

  # Make this job and audit the required checks. This one fails on a mismatch, an error or a
  # missing shard.
  report:
    needs: run
    if: always()
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: results-*
          path: parity-results
          merge-multiple: true
      - run: ci/parity-ci report cpu gpu
      - if: always()
        run: cat parity-results/summary.md >>"$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: parity-report
          path: |
            parity-results/parity.html
            parity-results/junit.xml
          overwrite: true
      - if: always()
        uses: mikepenz/action-junit-report@v5
        with:
          report_paths: parity-results/junit.xml
          annotate_only: true
          flaky_summary: true

  audit:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
      # A pull request is checked out as a merge, whose first parent is the target branch.
      - run: ci/parity-ci audit HEAD^1
        env:
          # A reviewer accepts a looser policy with this label.
          PARITY_REVIEWED: ${{ contains(github.event.pull_request.labels.*.name, 'parity-reviewed') }}
