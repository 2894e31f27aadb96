#!/usr/bin/env bash
# Lints all Python, and checks the types of all but the tests.
source "$(dirname "$0")/../lib/common.sh"
python=$(ASHLAR_PYTHON='' "$root/scripts/setup/python.sh" flake8 mypy numpy)

cd "$root"
"$python" -m flake8 framework apps scripts tests docs inputs
find framework apps scripts docs inputs -name '*.py' ! -name 'test_*' -exec "$python" -m mypy {} +
