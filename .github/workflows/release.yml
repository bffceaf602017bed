# A version tag, such as v0.1.0, becomes a release with a wheel and a plain binary for each processor.
name: release
on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]
permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        runner: [ubuntu-22.04, ubuntu-22.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - name: Build the wheel
        run: pipx run maturin build --release --out dist
      - name: Try the wheel, and pack its binary
        run: |
          python3 -m venv "$RUNNER_TEMP/venv"
          "$RUNNER_TEMP/venv/bin/pip" install --no-index dist/*.whl
          test "$("$RUNNER_TEMP/venv/bin/minos" --version)" = "minos ${GITHUB_REF_NAME#v}"
          "$RUNNER_TEMP/venv/bin/minos" judge solutions/bfs.c
          tar -czf "dist/minos-$(uname -m)-linux.tar.gz" -C "$RUNNER_TEMP/venv/bin" minos
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.runner }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - name: Create the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          (cd dist && sha256sum -- * >../SHA256SUMS)
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/* SHA256SUMS
