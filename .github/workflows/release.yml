# Builds the npm tarballs and their checksums into a draft release. It publishes nothing to npm.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        # The oldest Linux, since a binary needs at least the glibc that it was built with.
        system: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 26
      - run: rustup toolchain install 1.100 --profile minimal && rustup default 1.100
      - if: matrix.system == 'ubuntu-22.04'
        run: |
          sudo apt-get update && sudo apt-get install -y gcc-mingw-w64-x86-64
          rustup target add x86_64-pc-windows-gnu
      - run: scripts/package
      # The main package is the same everywhere, and one copy is enough.
      - if: matrix.system != 'ubuntu-22.04'
        run: rm target/npm/dsh-lasting-memory-[0-9]*.tgz
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: target/npm/*.tgz

  release:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: sha256sum -- *.tgz > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" --generate-notes ./*.tgz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
