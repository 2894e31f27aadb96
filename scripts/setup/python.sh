#!/usr/bin/env bash
# usage: python.sh MODULE...
# Prints the path of a python3 that has the modules, installing Debian's if there is none.
source "$(dirname "$0")/../lib/common.sh"

has_modules() {
  "$1" -c 'import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))' \
    "${@:2}" 2>/dev/null
}

if [[ -n ${ASHLAR_PYTHON:-} ]]; then
  has_modules "$ASHLAR_PYTHON" "$@" || die "ASHLAR_PYTHON=$ASHLAR_PYTHON lacks one of these modules: $*"
  command -v "$ASHLAR_PYTHON"
elif has_modules python3 "$@"; then
  command -v python3
else
  packages=("${@/#/python3-}")
  has_modules /usr/bin/python3 "$@" || "$root/scripts/setup/packages.sh" "${packages[@]/PIL/pil}" ||
    die "or set ASHLAR_PYTHON to a Python with these modules: $*"
  echo /usr/bin/python3
fi
