#!/usr/bin/env bash
# Compiles, without linking, as near to macOS as Linux gets: Clang, libc++, and a uint64_t that is
# not the same type as size_t. Needs clang, libc++-dev, and pybind11 for python3.
set -euo pipefail
cd "$(dirname "$0")/.."

mkdir -p build/apple/bits
for sign in "signed int" "unsigned uint"; do
  read -r word name <<<"$sign"
  echo "#pragma once
typedef $word char ${name}8_t; typedef $word short ${name}16_t;
typedef $word int ${name}32_t; typedef $word long long ${name}64_t;" >"build/apple/bits/stdint-${name}n.h"
done
read -ra python_headers <<<"$(python3 -m pybind11 --includes | sed 's/\(^\| \)-I/ -isystem/g')"
find cpp -name '*.cpp' -print0 | xargs -0 -n 1 -P "$(nproc)" "${CXX:-clang++}" -std=c++20 \
  -stdlib=libc++ -fsyntax-only -Wall -Wextra -Wshadow -Werror -Ibuild/apple -Icpp \
  "${python_headers[@]}" -DCOINCIDE_KERNELS=baseline '-DCOINCIDE_VERSION=""' '-DCOINCIDE_COMPILER=""'
