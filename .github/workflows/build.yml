name: Test and bundle

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.ref }}
  cancel-in-progress: true

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Ubuntu with WebKitGTK 4.1, so that the package runs on newer ones too.
          - os: ubuntu-22.04
            parts: ""
          # The other parts need bubblewrap, or Debian's packages.
          - os: macos-14
            parts: lint rust ui cli
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup update stable
      - uses: Swatinem/rust-cache@v2
      - if: runner.os == 'macOS'
        run: brew install git-lfs
      - run: scripts/test ${{ matrix.parts }}
      - run: scripts/package
      - uses: actions/upload-artifact@v4
        with:
          name: muster-${{ runner.os }}
          if-no-files-found: error
          path: |
            target/release/bundle/deb/*.deb
            target/release/bundle/dmg/*.dmg
