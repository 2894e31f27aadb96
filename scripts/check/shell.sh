#!/usr/bin/env bash
# Lints the shell scripts.
source "$(dirname "$0")/../lib/common.sh"
require shellcheck

cd "$root"
find .ci docs scripts tests \( -name '*.sh' -o -path .ci/run \) \
  -exec shellcheck --external-sources --source-path=SCRIPTDIR {} +
