#!/usr/bin/env python3
"""Draws a slice or a line of an Ashlar plotfile as a PNG, of a series as a GIF, or curves from a history file as a PNG,
and prints the picture's path."""

from __future__ import annotations

import argparse
import functools
import math
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

try:
    import h5py
    from matplotlib import colormaps
    from matplotlib.figure import Figure

    from plotting import BadInput
    from plotting.drawing import Style, draw_curves, draw_cuts, write_gif
    from plotting.history import read_curves
    from plotting.particles import read_particles, require_particles
    from plotting.plotfile import AXES, read_cut, read_series
    from plotting.scale import extremes, scale_for
except ModuleNotFoundError as missing:
    if missing.name == "plotting":
        sys.exit("plot.py: the folder plotting must be beside it")
    # The other scripts install these for the system's Python, which need not be the first on PATH.
    python = shutil.which(os.environ.get("ASHLAR_PYTHON") or "/usr/bin/python3")
    if python and "ASHLAR_PLOT_RESTARTED" not in os.environ:
        os.execve(python, [python, *sys.argv], {**os.environ, "ASHLAR_PLOT_RESTARTED": "1"})
    sys.exit(f"plot.py: {missing}. It needs numpy, h5py, matplotlib and pillow; ASHLAR_PYTHON may name their Python")

SERIES = ".hdf.series"


def number(text: str) -> float:
    if not math.isfinite(float(text)):
        raise ValueError(text)
    return float(text)


def position(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        return {axis: axis for axis in AXES}[name], number(value)
    except (KeyError, ValueError):
        raise argparse.ArgumentTypeError(f"'{text}' is not an axis and a coordinate, such as z=0.5") from None


def numbers(text: str) -> list[float]:
    return sorted({number(part) for part in text.split(",")})


def unit(text: str) -> tuple[str, str]:
    name, equals, value = text.rpartition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError(f"'{text}' is not a name and a unit, such as time=s")
    return name, value


def new_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("file", type=Path, metavar="FILE", help=f"a plotfile, a {SERIES} or a history file")
    parser.add_argument("-f", "--field", action="append", default=[], metavar="NAME",
                        help="the component, or a history's columns, such as min,max (default: the first)")
    parser.add_argument("--axes", choices=[*AXES, *(a + b for a in AXES for b in AXES if a != b)], metavar="AXES",
                        help="two for a slice, such as xz, or one for a line "
                             "(default: the first two that are neither flat nor in --at)")
    parser.add_argument("--at", type=position, action="append", default=[], metavar="AXIS=VALUE",
                        help="where to cut an axis that is not drawn; may be repeated (default: the middle)")
    parser.add_argument("--min", type=number, help="the scale's low end (default: the least value drawn)")
    parser.add_argument("--max", type=number, help="the scale's high end (default: the greatest)")
    parser.add_argument("--log", action="store_true", help="a logarithmic scale, of the values that are above 0")
    contours = parser.add_mutually_exclusive_group()
    contours.add_argument("--contours", type=int, metavar="N", help="up to N contours on a slice, at round values")
    contours.add_argument("--levels", type=numbers, default=[], metavar="A,B,...", help="contours at these values")
    parser.add_argument("--boxes", action="store_true", help="outline the boxes, in a colour for each level")
    parser.add_argument("--particles", action="store_true", help="draw the run's particles that are near the slice")
    parser.add_argument("--depth", type=number, help="how thick a slab of them (default: a cell of level 0)")
    parser.add_argument("--unit", type=unit, action="append", default=[], metavar="NAME=UNIT",
                        help="of length, time, a component or a column; may be repeated (default: the plotfile's)")
    parser.add_argument("--cmap", default="viridis", help="a matplotlib colour map (default: viridis)")
    parser.add_argument("--title", help="the heading (default: the field's name)")
    parser.add_argument("--fps", type=number, default=10, help="a GIF's frames a second (default: 10)")
    parser.add_argument("-o", "--output", type=Path, help="the picture (default: beside FILE, as .png or .gif)")
    return parser


def is_hdf5(path: Path) -> bool:
    try:
        return bool(h5py.is_hdf5(path))
    except OSError:
        return False


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = new_parser()
    options = parser.parse_args(arguments)

    cut_axes = [name for name, _ in options.at]
    for name in cut_axes:
        if cut_axes.count(name) > 1:
            parser.error(f"--at names {name} twice")
        if name in (options.axes or ""):
            parser.error(f"--at cuts {name}, which --axes {options.axes} draws")
    if len(cut_axes) == 3:
        parser.error("--at cuts all three axes, and leaves none to draw")
    if options.cmap not in colormaps:
        parser.error(f"--cmap {options.cmap} is not one of matplotlib's, such as viridis, inferno or RdBu_r")
    if not 0.01 <= options.fps <= 50:
        parser.error(f"--fps is {options.fps:g}, and must be from 0.01 to 50")
    if options.contours is not None and not 1 <= options.contours <= 100:
        parser.error(f"--contours is {options.contours}, and must be from 1 to 100; --levels takes values")
    if options.depth is not None and not (options.particles and options.depth > 0):
        parser.error(f"--depth is {options.depth:g}, and must be above 0 and go with --particles")
    for name, end in (("--min", options.min), ("--max", options.max)):
        if options.log and end is not None and end <= 0:
            parser.error(f"{name} is {end:g}, and with --log must be above 0")

    options.series = options.file.name.endswith(SERIES)
    options.history = not options.file.name.endswith((SERIES, ".hdf")) and not is_hdf5(options.file)
    for_plotfiles = any((options.axes, options.at, options.boxes, options.contours, options.levels, options.particles))
    if options.history and options.file.exists() and for_plotfiles:
        parser.error("--axes, --at, --boxes, --particles, --contours and --levels are for plotfiles, "
                     f"and {options.file} is not one")
    suffix = ".gif" if options.series else ".png"
    if options.output is None:
        stem = options.file.name.removesuffix(".csv" if options.history else SERIES).removesuffix(".hdf")
        options.output = options.file.parent / (stem + suffix)
    elif options.output.suffix.lower() != suffix:
        parser.error(f"--output {options.output} must end in {suffix} for {options.file}")
    return options


def figures_for(options: argparse.Namespace) -> Iterator[Figure]:
    if options.history:
        curves = read_curves(options.file, options.field)
        scale = scale_for(curves.columns.values(), options.min, options.max, options.log)
        return iter([draw_curves(curves, Style(scale, options.title, options.cmap, [], dict(options.unit)))])

    field = options.field[-1] if options.field else None
    files = read_series(options.file) if options.series else [options.file]
    # A series is read once for its scale and once to draw it, so that it need not fit in memory.
    read = functools.lru_cache(1)(lambda path: read_cut(path, field, options.axes, dict(options.at)))
    scale = scale_for((read(path).uncovered() for path in files), options.min, options.max, options.log)
    if options.levels and (ends := extremes((read(path).uncovered() for path in files), log=False)):
        low, high = min(ends), max(ends)
        if not any(low < level < high for level in options.levels):
            print(f"plot.py: warning: none of --levels lies inside the values' range, {low:g} to {high:g}",
                  file=sys.stderr)
    levels = scale.round_levels(options.contours) if options.contours else options.levels
    outlined = max(len(read(path).boxes) for path in files) if options.boxes else 0
    if options.particles:
        require_particles(files)
    frames = ((read(path), read_particles(path, read(path), options.depth) if options.particles else {})
              for path in files)
    return draw_cuts(frames, Style(scale, options.title, options.cmap, levels, dict(options.unit), outlined))


def main(arguments: list[str]) -> int:
    options = parse(arguments)
    try:
        if options.series:
            write_gif(figures_for(options), options.output, options.fps)
        else:
            next(figures_for(options)).savefig(options.output, bbox_inches="tight")
    except BadInput as error:
        print(f"plot.py: {error}", file=sys.stderr)
        return 2
    except OSError as error:
        print(f"plot.py: cannot write {options.output}: {error.strerror}", file=sys.stderr)
        return 2
    print(options.output)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
