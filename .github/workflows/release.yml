name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch: # builds and tests the wheels, and publishes nothing

permissions:
  contents: read

jobs:
  sdist:
    runs-on: ubuntu-latest
    outputs:
      name: ${{ steps.build.outputs.name }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - id: build
        run: |
          pipx run build --sdist
          echo "name=$(basename dist/*.tar.gz)" >> "$GITHUB_OUTPUT"
      - name: Check that the tag is the package's version
        if: github.ref_type == 'tag'
        run: test -f "dist/coincide-${GITHUB_REF_NAME#v}.tar.gz"
      - uses: actions/upload-artifact@v6
        with:
          name: dist-source
          path: dist/*.tar.gz

  wheels:
    needs: sdist
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-15-intel, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      # No checkout: a file missing from the sdist must fail the build.
      - uses: actions/download-artifact@v6
        with:
          name: dist-source
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install "cibuildwheel>=4.4,<5"
      - run: python -m cibuildwheel --output-dir wheelhouse "$SDIST"
        shell: bash
        env:
          SDIST: ${{ needs.sdist.outputs.name }}
      - uses: actions/upload-artifact@v6
        with:
          name: dist-${{ matrix.os }}
          path: wheelhouse/*.whl

  publish:
    needs: wheels
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    environment: pypi
    permissions:
      id-token: write # trusted publishing
    steps:
      - uses: actions/download-artifact@v6
        with:
          pattern: dist-*
          merge-multiple: true
          path: dist
      - uses: pypa/gh-action-pypi-publish@release/v1
