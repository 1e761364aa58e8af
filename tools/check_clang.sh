#!/usr/bin/env bash
# Builds the package with Clang, warnings as errors, and smoke-tests it. Set CXX for another Clang.
set -euo pipefail
cd "$(dirname "$0")/.."

out=$PWD/build/clang
python3 -m venv --clear "$out"
CXX=${CXX:-clang++} "$out/bin/pip" install --quiet . -C cmake.define.CMAKE_COMPILE_WARNING_AS_ERROR=ON
"$out/bin/python" -I tools/smoke_test.py | tee "$out/log"
grep -q Clang "$out/log"
