#!/usr/bin/env bash
# Tests the layer check on planted faults, then runs it on the framework.
source "$(dirname "$0")/../lib/common.sh"
require python3

python3 -B "$root/scripts/check/test_layers.py"
python3 "$root/scripts/check/layers.py" "$root/framework"
