# A tag such as v0.2.0 makes a draft release. Run by hand, it only builds the archives.
name: release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  archive:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Ubuntu, so that the binary needs the oldest glibc.
          - { name: linux, os: ubuntu-22.04, argument: "" }
          - { name: macos, os: macos-15, argument: "" }
          - { name: windows, os: windows-2022, argument: "" }
          - { name: web, os: ubuntu-24.04, argument: web }
    runs-on: ${{ matrix.os }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - name: Check that the tag is the crate's version
        if: github.ref_type == 'tag'
        run: grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Install Rust
        run: |
          version=$(sed -n 's/^rust-version = "\([^"]*\)".*/\1/p' Cargo.toml)
          rustup toolchain install "$version" --profile minimal --target wasm32-unknown-unknown --no-self-update
          rustup default "$version"
      - run: .ci/archive ${{ matrix.argument }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: |
            target/archives/*.tar.gz
            target/archives/*.zip
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: archive
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          path: archives
          merge-multiple: true
      - name: Make a draft release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          awk -v version="${GITHUB_REF_NAME#v}" '/^## / { inside = $2 == version; next } inside' CHANGELOG.md >notes.md
          (cd archives && sha256sum anim-* >SHA256SUMS)
          gh release create "$GITHUB_REF_NAME" archives/* --draft --verify-tag --notes-file notes.md
