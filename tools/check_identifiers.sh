#!/usr/bin/env bash
# Checks that cibuildwheel accepts its settings and selects every promised wheel. Needs cibuildwheel.
set -euo pipefail
cd "$(dirname "$0")/.."

selected=$(
  cibuildwheel --print-build-identifiers --platform linux --archs x86_64,aarch64
  cibuildwheel --print-build-identifiers --platform macos --archs x86_64,arm64
  cibuildwheel --print-build-identifiers --platform windows --archs AMD64
)
echo "$selected"
for wheel in cp3{11..14}-{{many,musl}linux_{x86_64,aarch64},macosx_{x86_64,arm64},win_amd64}; do
  grep -qx "$wheel" <<<"$selected" || { echo "$wheel is not selected" >&2; exit 1; }
done
