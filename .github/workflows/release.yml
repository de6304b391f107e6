# Builds the wheels and the tarball, and tries them. For a tag such as v0.3.0, it then drafts a release.
name: Release
on:
  push: {branches: [main], tags: ["v*"]}
  pull_request:
  workflow_dispatch:
permissions: {contents: read}
env: {CCACHE_DIR: /tmp/ccache, CCACHE_MAXSIZE: 2G, CCACHE_COMPILERCHECK: content}

jobs:
  build:
    runs-on: ubuntu-latest
    container:
      image: debian:12
      # The bare root in which the downloads are tried needs namespaces.
      options: --privileged
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates curl git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory '*'
      - uses: mamba-org/setup-micromamba@v2
        with: {init-shell: none}
      - uses: actions/cache@v4
        with:
          path: /tmp/ccache
          key: ccache-release-${{ github.sha }}
          restore-keys: ccache-release-
      - run: .ci/install-downloads
      - name: The tag is the version
        if: github.ref_type == 'tag'
        run: ls build/dist/lockstep-"${GITHUB_REF_NAME#v}"-linux-*.tar.gz
      - uses: actions/upload-artifact@v4
        with: {name: dist, path: build/dist}

  try-the-action:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: {name: dist, path: dist}
      - uses: ./
        with: {wheel: dist, paths: examples/healthy}

  draft:
    if: github.ref_type == 'tag'
    needs: try-the-action
    runs-on: ubuntu-latest
    permissions: {contents: write}
    steps:
      - uses: actions/download-artifact@v4
        with: {name: dist, path: dist}
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
