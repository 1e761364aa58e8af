#!/usr/bin/env bash
# Lints the workflows and the scripts they call. Needs actionlint and shellcheck (both on conda-forge).
set -euo pipefail
cd "$(dirname "$0")/.."

actionlint .github/workflows/*.yml
shellcheck tools/check_*.sh .ci/run
