name: CI
on:
  push: {branches: [main]}
  pull_request:
permissions: {contents: read}
env: {CCACHE_DIR: /tmp/ccache, CCACHE_MAXSIZE: 2G, CCACHE_COMPILERCHECK: content}

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    container:
      image: debian:12
      # The tests of the sandbox need namespaces.
      options: --privileged
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates curl git
      - uses: actions/checkout@v4
        with: {fetch-depth: 0}
      - run: git config --global --add safe.directory '*'
      - uses: mamba-org/setup-micromamba@v2
        with: {init-shell: none}
      - uses: actions/cache@v4
        with:
          path: /tmp/ccache
          key: ccache-ci-${{ github.sha }}
          restore-keys: ccache-ci-
      - run: .ci/run
        env:
          LOCKSTEP_BASE: ${{ github.event.pull_request.base.sha || github.event.before }}
