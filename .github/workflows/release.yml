# Builds the wheels, the standalone programs and the browser build from a tag, tests them, and drafts a release.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 120
    steps:
      - name: Install what the next steps need
        run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates curl git python3-venv xz-utils
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
      - name: Check that the tag is the version
        run: grep -qF "project(irscope VERSION ${GITHUB_REF_NAME#v} " CMakeLists.txt
      - run: ./dev wheels
      - run: ./dev test --wheels
      - run: ./dev test --site
      - name: Gather the files
        run: |
          mv dist/site/index.html dist/irscope.html
          rmdir dist/site
          cd dist && sha256sum -- * > ../SHA256SUMS && mv ../SHA256SUMS .
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist/

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --repo "$GITHUB_REPOSITORY" --title "irscope $GITHUB_REF_NAME" --notes "See CHANGELOG.md." -- *
        env:
          GH_TOKEN: ${{ github.token }}
