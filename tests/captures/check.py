"""Compiles kernels.cpp as it is and with its faults, and matches the messages. Usage: check.py COMPILER ARGUMENT..."""

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path


def compiled(*definitions):
    return subprocess.run(sys.argv[1:] + list(definitions), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def main():
    source = (Path(__file__).parent / "kernels.cpp").read_text()
    is_nvcc = Path(sys.argv[1]).name == "nvcc"
    control = compiled("-DASHLAR_CHECKED")
    if control.returncode != 0:
        sys.exit(control.stdout)
    for checked in (False, True):
        expected = Counter(words for when, words in re.findall(r"// refused( when checked)?: (.*)", source)
                           if not when or (checked and not is_nvcc))
        output = compiled("-DFAULTS", *(["-DASHLAR_CHECKED"] if checked else [])).stdout
        messages = re.findall(r"error.*static assertion failed.*(Ashlar: .*)", output)
        found = Counter(next((words for words in expected if words in message), message) for message in messages)
        if found != expected:
            sys.exit(f"{output}\nchecked={checked}: missing {expected - found}; unexpected {found - expected}")


main()
