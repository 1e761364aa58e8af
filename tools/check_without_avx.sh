#!/usr/bin/env bash
# Smoke-tests an installation on an emulated CPU without AVX, and on one with AVX2 but no AVX-512.
#   tools/check_without_avx.sh PYTHON     Needs qemu-user. check_installs.sh leaves such a PYTHON.
set -euo pipefail

unset OPENBLAS_CORETYPE # it would make numpy use the host's instructions
# Nehalem is the oldest CPU that numpy's own wheels run on.
for pair in Nehalem:baseline Haswell:avx2; do
  report=$(qemu-x86_64 -cpu "${pair%:*}" "$1" -I "$(dirname "$0")/smoke_test.py")
  echo "$report"
  grep -Eq "^instruction.set: +${pair#*:}$" <<<"$report"
done
