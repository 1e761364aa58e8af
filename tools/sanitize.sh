#!/usr/bin/env bash
# Runs the tests on a core built with sanitizers. Needs GCC on Linux.
#   tools/sanitize.sh PYTHON [address|thread] [pytest arguments]
# PYTHON must have the test dependencies. "address" includes UndefinedBehaviorSanitizer. Under
# "thread", name tests that do not import polars, whose allocator crashes there.
set -euo pipefail
cd "$(dirname "$0")/.."
python=$1
kind=${2:-address}
shift $(($# > 1 ? 2 : 1))

if [ "$kind" = address ]; then
  flags="-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"
  runtime=libasan.so
else
  flags=-fsanitize=thread
  runtime=libtsan.so
fi
out=$PWD/build/sanitize-$kind
CXXFLAGS="$flags -O1 -g1" "$python" -m pip install --quiet --no-deps --upgrade --target "$out/site" . \
  -C cmake.build-type=Sanitize -C install.strip=false

# The interpreter is not instrumented, so the runtimes are preloaded, and it leaks at exit.
LD_PRELOAD="$(g++ -print-file-name=$runtime) $(g++ -print-file-name=libstdc++.so)" \
  ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 \
  TSAN_OPTIONS=halt_on_error=1 \
  PYTHONPATH="$out/site" "$python" -m pytest --capture=sys "$@"
