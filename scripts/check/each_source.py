"""Runs a command on each source file that a build compiles, several at a time.

Usage: each_source.py PATH... -- COMMAND...

The sources are those at or under a PATH in $ASHLAR_BUILD/compile_commands.json. In COMMAND, {file} stands
for the source, {flags} for its definitions and include folders, and {out} for a file to write.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def preprocessor_flags(command: str) -> list[str]:
    words = iter(shlex.split(command))
    flags = []
    for word in words:
        if word == "-isystem":
            flags += [word, next(words)]
        elif word.startswith(("-D", "-I")):
            flags.append(word)
    return flags


def parts_of(source: Path) -> list[Path]:
    """The files that a unity source includes, or else the source itself."""
    if source.parent.name != "Unity":
        return [source]
    return [Path(name).resolve() for name in re.findall(r'#include "(.*)"', source.read_text())]


def main(arguments: list[str]) -> int:
    split = arguments.index("--")
    paths, template = [Path(path).resolve() for path in arguments[:split]], arguments[split + 1:]
    build = Path(os.environ["ASHLAR_BUILD"])
    database = build / "compile_commands.json"
    if not database.exists():
        sys.exit(f"ashlar: there is no {database}; run scripts/test.sh first")
    commands = {Path(entry["file"]).resolve(): entry["command"] for entry in json.loads(database.read_bytes())}
    sources = [source for source in commands
               if any(part.is_relative_to(path) for part in parts_of(source) for path in paths)]
    if not sources:
        sys.exit(f"ashlar: {database} has no source in {', '.join(arguments[:split])}")

    def passes(source: Path) -> bool:
        output = build / "check" / f"{source.parent.name}_{source.stem}.out"
        fields = {"{file}": [str(source)], "{flags}": preprocessor_flags(commands[source]), "{out}": [str(output)]}
        command = [word for field in template for word in fields.get(field, [field])]
        result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        output.unlink(missing_ok=True)
        print(f"{result.stdout}FAILED {source}" if result.returncode else f"ok {source}", flush=True)
        return result.returncode == 0

    (build / "check").mkdir(exist_ok=True)
    with ThreadPoolExecutor(int(os.environ["ASHLAR_JOBS"])) as pool:
        return 0 if all(list(pool.map(passes, sources))) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
