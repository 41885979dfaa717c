# A tag such as v0.1.0 builds and tests everything that is shipped, and drafts a release. See docs/releasing.md.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  archive:
    strategy:
      matrix:
        target:
          - x86_64-unknown-linux-gnu
          - aarch64-unknown-linux-gnu
          - x86_64-unknown-linux-musl
          - aarch64-unknown-linux-musl
          - x86_64-apple-darwin
          - aarch64-apple-darwin
          - x86_64-pc-windows-gnu
    runs-on: ubuntu-24.04
    container: rust:1.95-bookworm
    env:
      RELEASE_TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/tools
      - run: make test-dist TARGET="$RELEASE_TARGET"
      - if: endsWith(matrix.target, '-linux-gnu')
        run: release/glibc-source "$RELEASE_TARGET"
      - if: matrix.target == 'x86_64-unknown-linux-gnu'
        run: link/check "target/built/$RELEASE_TARGET/ytt"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/dist

  go-module:
    runs-on: ubuntu-24.04
    container: rust:1.95-bookworm
    env:
      GO_MODULE: ${{ vars.GO_MODULE || 'ytt.local/ytt' }}
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/tools
      - run: |
          make go-module MODULE="$GO_MODULE"
          tar -czf go-module-proxy.tar.gz -C target/dist goproxy
      - uses: actions/upload-artifact@v4
        with:
          name: go-module
          path: go-module-proxy.tar.gz

  test:
    strategy:
      fail-fast: false
      matrix:
        goal: [test-static, test-go-module, test-arm64, test-windows]
    runs-on: ubuntu-24.04
    container: rust:1.95-bookworm
    env:
      GOAL: ${{ matrix.goal }}
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/tools
      - run: make "$GOAL"

  # Each command runs on the system that it is for, and must print what the one for Linux on x86-64 does.
  run:
    needs: archive
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04 }
          - { target: x86_64-unknown-linux-musl, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm }
          - { target: aarch64-unknown-linux-musl, runner: ubuntu-24.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-gnu, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    env:
      RELEASE_TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: ${{ matrix.target }}
      - run: |
          case $RELEASE_TARGET in
            *-windows-*) unzip -q ytt-*.zip ;;
            *) tar -xzf ytt-*.tar.gz ;;
          esac
          cd ytt-*/share/ytt/examples
          for project in storefront platform; do
            ../../../bin/ytt -f $project/config --data-values-file $project/environments/production.yml
          done > "$RUNNER_TEMP/$RELEASE_TARGET.yml"
      - uses: actions/upload-artifact@v4
        with:
          name: rendered-${{ matrix.target }}
          path: ${{ runner.temp }}/${{ matrix.target }}.yml

  draft:
    needs: [archive, go-module, test, run]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - name: Compare what each command printed
        run: |
          for rendered in dist/*.yml; do cmp dist/x86_64-unknown-linux-gnu.yml "$rendered"; done
          rm dist/*.yml
      - if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          version=${GITHUB_REF_NAME#v}
          grep -qx "version = \"$version\"" Cargo.toml
          git archive --prefix "ytt-$version/" -o "dist/ytt-$version-source.tar.gz" HEAD
          cd dist
          sha256sum --check ./*.sha256
          rm ./*.sha256
          sha256sum -- * > ../SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes-file ../CHANGELOG.md ./* ../SHA256SUMS
