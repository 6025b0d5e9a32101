name: ci

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  check:
    name: ${{ matrix.name }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - {name: test and lint, commands: ci/setup browser && ci/test && ci/demo build && ci/abi && ci/lint}
          - {name: sanitize, commands: ci/sanitize && ci/races}
          - {name: aarch64, commands: ci/aarch64}
    runs-on: ubuntu-24.04
    container:
      image: buildpack-deps:bookworm
      options: --init --shm-size=2g
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD"
      - run: ${{ matrix.commands }}

  python:
    name: wheel, and other versions of Python and PyTorch
    runs-on: ubuntu-24.04
    container:
      image: buildpack-deps:bookworm
      options: --init --shm-size=2g
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: git config --global --add safe.directory '*'
      - run: ci/wheel && ci/python-versions
      - uses: actions/upload-artifact@v4
        with: {name: wheel, path: build/wheel/dist/*.whl}
