#!/usr/bin/env bash
# Installs the committed tree from a repaired wheel, the sdist and git, each into a new environment,
# and smoke-tests it from another folder. Needs build, auditwheel and patchelf.
#   tools/check_installs.sh [ABSOLUTE FOLDER]     By default build/installs.
set -euo pipefail
cd "$(dirname "$0")/.."

unset PYTHONPATH
project=$PWD
out=${1:-$project/build/installs}
rm -rf "$out"/{source,dist,repaired}
git clone --quiet "$project" "$out/source"
python3 -m build --outdir "$out/dist" "$out/source" >/dev/null # the sdist, then the wheel from it
auditwheel repair --wheel-dir "$out/repaired" "$out"/dist/*.whl

check() {
  python3 -m venv --clear "$out/$1"
  cd "$out/$1"
  bin/pip install --quiet "$2"
  installed=$(bin/pip list --format freeze --exclude pip --exclude setuptools | cut -d= -f1 | xargs)
  [ "$installed" = "coincide numpy scipy" ] || { echo "$1 installed: $installed" >&2; exit 1; }
  bin/python -I "$project/tools/smoke_test.py"
  bin/coincide --help >/dev/null
}
check wheel "$out"/repaired/*.whl
export SKBUILD_CMAKE_BUILD_TYPE=None # these two check the packaging, so need no optimiser
check sdist "$out"/dist/*.tar.gz
check git "git+file://$out/source"
