name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        command: [lint, test, fuzz 120, platforms clang, platforms sanitize, platforms threads, platforms aarch64,
                  platforms cortex-m4 headers]
    steps:
      - run: apt-get update -qq && apt-get install -y -qq git ca-certificates curl bzip2
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: ./dev ${{ matrix.command }}
