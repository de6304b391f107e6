# What is too slow for every commit.
name: Nightly
on:
  schedule: [{cron: "17 3 * * *"}]
  workflow_dispatch:
permissions: {contents: read}
env: {CCACHE_DIR: /tmp/ccache, CCACHE_MAXSIZE: 2G, CCACHE_COMPILERCHECK: content}

jobs:
  nightly:
    runs-on: ubuntu-latest
    timeout-minutes: 300
    container:
      image: debian:12
      # The tests of the sandbox need namespaces.
      options: --privileged
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates curl git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory '*'
      - uses: mamba-org/setup-micromamba@v2
        with: {init-shell: none}
      - uses: actions/cache/restore@v4
        with:
          path: /tmp/ccache
          key: ccache-ci-${{ github.sha }}
          restore-keys: ccache-ci-
      - run: .ci/nightly
