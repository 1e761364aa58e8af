#!/usr/bin/env bash
# Fuzzes the encoders and the Arrow reader for SECONDS (default 60). Needs clang with libFuzzer.
set -euo pipefail
cd "$(dirname "$0")/.."
out=build/fuzz
mkdir -p $out/corpus
compile="clang++ -std=c++20 -O1 -g -Icpp -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all"
$compile -DCOINCIDE_KERNELS=baseline tests/fuzz/encoders.cpp cpp/encode/*.cpp cpp/platform/*.cpp \
  -o $out/encoders
$out/encoders $out/corpus -max_total_time="${1:-60}" -artifact_prefix=$out/ -print_final_stats=1
