name: Tests

on:
  push:
    branches: ["**"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: tests-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    name: Linters, sanitizers and tests
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: .ci/run

  unix:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04-arm, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: make test

  windows:
    runs-on: windows-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install "pip>=25.1"
      - run: python -m pip install ".[cli]" --group test
      - run: python -m pytest
        env:
          PYTHONUTF8: "1"

  portability:
    name: Clang, aarch64 and a CPU without AVX
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: sudo apt-get update && sudo apt-get install -y clang libc++-dev g++-aarch64-linux-gnu qemu-user
      - run: python -m pip install build auditwheel patchelf cibuildwheel cmake pybind11
      - run: tools/check_identifiers.sh
      - run: tools/check_clang.sh
      - run: tools/check_apple_types.sh
      - run: tools/check_aarch64.sh
      - run: tools/check_installs.sh
      - run: tools/check_without_avx.sh build/installs/wheel/bin/python
