"""Checks what each folder of the framework may include and name. Usage: layers.py FRAMEWORK_FOLDER"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = ["core", "index", "mesh", "runtime", "check", "kernel", "expression", "exchange", "field", "walls",
          "stencil", "stepping", "amr", "particles", "finite_volume", "multigrid", "diffusion", "inputs", "io",
          "driver"]
UMBRELLA = "ashlar/ashlar.hpp"
WORLD_OWNER = "ashlar/runtime/runtime.cpp"

INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)[>"]')
OWN_HEADER = re.compile(r"ashlar/(\w+)/\w+\.hpp")
LIBRARY_HOMES = {"hdf5": "io", "H5": "io", "yaml-cpp/": "inputs", "muParser": "inputs"}
MPI_OR_KOKKOS = re.compile(r"mpi[.-]|Kokkos_Core")
BACK_END_IF = re.compile(
    r"\s*#\s*(el)?if.*\b(KOKKOS_(ENABLE_(CUDA|HIP|SYCL|OPENMP|SERIAL|THREADS)|ARCH_|COMPILER_NVCC)"
    r"|__CUDA|__NVCC|__HIP|__SYCL|_OPENMP)"
)
LITERAL_OR_COMMENT = re.compile(r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|(//[^\n]*|/\*.*?\*/)""", re.DOTALL)


def code_lines(text: str) -> list[str]:
    """The lines without comments. A continued line is joined to its first, and all keep their numbers."""
    lines = LITERAL_OR_COMMENT.sub(lambda m: "\n" * m[0].count("\n") if m[1] else m[0], text).split("\n")
    for n in reversed(range(len(lines) - 1)):
        if lines[n].endswith("\\"):
            lines[n], lines[n + 1] = lines[n][:-1] + lines[n + 1], ""
    return lines


def public_headers(files: dict[str, list[str]]) -> set[str]:
    """The headers that a user's file reads through the umbrella."""
    reached: set[str] = set()
    pending = [UMBRELLA]
    while pending:
        name = pending.pop()
        if name in files and name not in reached:
            reached.add(name)
            pending += [m[2] for m in map(INCLUDE.match, files[name]) if m]
    return reached


def include_faults(layer: str, is_public: bool, quote: str, header: str) -> Iterator[str]:
    allowed = LAYERS[: LAYERS.index(layer) + 1] if layer in LAYERS else LAYERS
    if home := next((folder for start, folder in LIBRARY_HOMES.items() if header.startswith(start)), None):
        if layer != home or is_public:
            yield f"{header} belongs in {home}/, in a file that {UMBRELLA} does not reach"
    elif MPI_OR_KOKKOS.match(header):
        if "runtime" not in allowed:
            yield f"{header} belongs in runtime/ and the layers built on it"
    elif quote == '"' or header.startswith("ashlar/"):
        own = OWN_HEADER.fullmatch(header)
        if not own or quote != '"':
            yield f'write the include of {header} as "ashlar/layer/file.hpp"'
        elif own[1] not in allowed:
            yield f"{layer}/ includes {header}, but may include only {', '.join(allowed)}"


def line_faults(name: str, layer: str, is_public: bool, line: str) -> Iterator[str]:
    if include := INCLUDE.match(line):
        yield from include_faults(layer, is_public, include[1], include[2])
    if BACK_END_IF.match(line) and layer not in ("runtime", "check", "kernel"):
        yield "a back-end #if belongs in runtime/, check/ or kernel/"
    if re.match(r"\s*#\s*(el)?if.*\bASHLAR_CHECKED\b", line) and layer != "check":
        yield "an #if for the checked build belongs in check/"
    if re.search(r"\bMPI_COMM_WORLD\b", line) and name != WORLD_OWNER:
        yield f"only {WORLD_OWNER} names MPI_COMM_WORLD"


def faults(sources: dict[str, str]) -> Iterator[str]:
    """One message for each broken rule, given each file's text by its name, such as ashlar/index/box.hpp."""
    files = {name: code_lines(text) for name, text in sources.items()}
    public = public_headers(files)
    for name, lines in sorted(files.items()):
        layer = name.split("/")[1]
        if layer not in LAYERS and name != UMBRELLA:
            yield f"{name}:1: not in one of the layers {', '.join(LAYERS)}"
        for number, line in enumerate(lines, 1):
            for fault in line_faults(name, layer, name in public, line):
                yield f"{name}:{number}: {fault}"


def main(framework: Path) -> int:
    paths = [path for pattern in ("*.[ch]pp", "*.hpp.in") for path in (framework / "ashlar").rglob(pattern)]
    sources = {p.relative_to(framework).as_posix().removesuffix(".in"): p.read_text("utf-8") for p in paths}
    found = list(faults(sources)) if sources else [f"ashlar: no sources in {framework}"]
    for fault in found:
        print(f"{framework.name}/{fault}", file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
