name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
    inputs:
      release:
        description: Release the pending changes and publish BOM.json once everything has passed
        type: boolean
        default: false

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    container: swift:6.3
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          # Releases are found in the history of BOM.json.
          fetch-depth: 0
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run

  macos:
    runs-on: macos-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: scripts/test
      # Only here can these compile the Combine module.
      - run: scripts/check-compatibility --lowest
      - run: scripts/api-diff

  oldest-swift:
    runs-on: ubuntu-latest
    container: swift:6.1
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: apt-get update && apt-get install -y jq zlib1g-dev
      - name: Build every product
        shell: bash
        run: |
          jq -r '.modules[].product' BOM.json | while read -r product; do
            swift build --target "$product" </dev/null
          done

  devices:
    runs-on: macos-latest
    timeout-minutes: 30
    strategy:
      matrix:
        platform: [iOS, watchOS]
    steps:
      - uses: actions/checkout@v4
      - name: Build every product
        run: |
          jq -r '.modules[].product' BOM.json | while read -r product; do
            xcodebuild build -quiet -scheme "$product" -destination generic/platform=${{ matrix.platform }} </dev/null
          done

  release:
    if: inputs.release && github.ref == 'refs/heads/main'
    needs: [linux, macos, oldest-swift, devices]
    runs-on: ubuntu-latest
    container: swift:6.3
    timeout-minutes: 45
    concurrency: release
    defaults:
      run:
        shell: bash
    env:
      BASE_URL: ${{ vars.MODULES_BASE_URL }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          token: ${{ secrets.RELEASE_TOKEN }}
      - name: Release
        env:
          RELEASE_TOKEN: ${{ secrets.RELEASE_TOKEN }}
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          # Pending changes make a release commit, which needs an author.
          git config --global user.name "$GITHUB_ACTOR"
          git config --global user.email "$GITHUB_ACTOR@users.noreply.github.com"
          # The helper reads the token when it is asked, so the token is in no URL and no file.
          git config --global credential.helper "!f() { echo username=x-access-token; echo \"password=\$RELEASE_TOKEN\"; }; f"
          # The last release's tests need these.
          apt-get update && apt-get install -y libsqlite3-dev zlib1g-dev
          scripts/release --out "$(mktemp -d)" --base-url "${BASE_URL:?set the variable MODULES_BASE_URL}" --push
