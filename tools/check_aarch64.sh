#!/usr/bin/env bash
# Cross-compiles the core for aarch64 and checks that under qemu it gives the bits it gives here.
# Needs cmake, g++-aarch64-linux-gnu and qemu-user.
set -euo pipefail
cd "$(dirname "$0")/.."

build() {
  cmake -S tools/core_check -B "build/core-$1" --log-level WARNING -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_COMPILE_WARNING_AS_ERROR=ON "${@:2}"
  cmake --build "build/core-$1" --parallel "$(nproc)" >/dev/null
}
build native
build aarch64 -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
  -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++

build/core-native/core_check >build/core-native/results
qemu-aarch64 -L /usr/aarch64-linux-gnu build/core-aarch64/core_check >build/core-aarch64/results
diff build/core-{native,aarch64}/results
echo "$(wc -l <build/core-aarch64/results) lines of results are the same on aarch64."
