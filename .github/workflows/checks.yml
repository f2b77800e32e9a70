# This project's own checks. tfcompat.yml runs the TensorFlow lanes.
name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  static:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install tox tox-uv
      - run: tox run -e lint,types

  tests:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        python: ["3.10", "3.11", "3.12", "3.13", "3.14", "3.15"]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: pip install tox tox-uv
      - uses: actions/cache@v5
        with:
          path: ~/.cache/tfcompat
          key: tfcompat-tests-${{ hashFiles('matrix/locks/*-cpu.txt') }}
      - run: tox run -e tests
