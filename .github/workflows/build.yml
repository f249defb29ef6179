# The portable tests on each system, and the installers for a tag. The end-to-end tests are in .ci/run.
name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  CARGO_INCREMENTAL: "0"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install what the build needs
        run: |
          rustup default stable
          scripts/install-packages build
          npm --prefix ui ci --ignore-scripts --no-audit --no-fund
      - name: Build both programs
        run: cargo build --locked --bins && target/debug/drover --version
      - name: Test the window's components
        run: npm --prefix ui test
      # The other crates' tests are written with the paths and the shell of Unix.
      - name: Run the unit tests that need no Unix
        if: runner.os == 'Windows'
        run: cargo test --locked --no-fail-fast --lib -p drover-os -p drover-protocol -p drover-store -p drover-warnings
      - name: Run the unit and engine tests
        if: runner.os != 'Windows'
        run: >-
          cargo test --locked --no-fail-fast --workspace --exclude drover-tests --exclude drover-empty-app
          --lib --test engine

  package:
    if: github.ref_type == 'tag'
    needs: test
    strategy:
      fail-fast: false
      matrix:
        include:
          # A package needs at least the C library that it was built with, so it is built on an older system.
          - { system: ubuntu-22.04, bundle: deb, file: "*.deb" }
          - { system: macos-15, bundle: dmg, file: "*.dmg" }
          - { system: windows-2025, bundle: nsis, file: "*-setup.exe" }
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install what the build needs
        run: |
          rustup default stable
          scripts/install-packages build
          npm --prefix ui ci --ignore-scripts --no-audit --no-fund
      - name: Build the .deb
        if: matrix.bundle == 'deb'
        run: make package
      - name: Build the installer
        if: matrix.bundle != 'deb'
        env:
          # A signature with no certificate, without which a Mac calls the app damaged.
          APPLE_SIGNING_IDENTITY: "-"
          BUNDLE: ${{ matrix.bundle }}
        run: |
          npm --prefix tests/bundler ci --ignore-scripts --no-audit --no-fund
          cargo build --locked --release --bins
          tests/bundler/node_modules/.bin/tauri bundle --bundles "$BUNDLE"
      - uses: actions/upload-artifact@v4
        with:
          name: drover-${{ matrix.bundle }}
          path: target/release/bundle/${{ matrix.bundle }}/${{ matrix.file }}
          if-no-files-found: error
