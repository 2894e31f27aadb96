#!/usr/bin/env python3
"""Draws a slice or a line of an Ashlar plotfile as a PNG, or of a series as a GIF, and prints the picture's path."""


from __future__ import annotations

import argparse
import functools
import json
import math
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

try:
    import h5py
    import numpy as np
    from matplotlib import colormaps
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure
    from numpy.typing import NDArray
    from PIL import Image
except ModuleNotFoundError as missing:
    # The other scripts install these for the system's Python, which need not be the first on PATH.
    python = shutil.which(os.environ.get("ASHLAR_PYTHON") or "/usr/bin/python3")
    if python and "ASHLAR_PLOT_RESTARTED" not in os.environ:
        os.execve(python, [python, *sys.argv], {**os.environ, "ASHLAR_PLOT_RESTARTED": "1"})
    sys.exit(f"plot.py: {missing}. It needs numpy, h5py, matplotlib and pillow; ASHLAR_PYTHON may name their Python")

AXES = "xyz"
SERIES = ".hdf.series"
PLAIN_TEXT = {"parse_math": False, "usetex": False}


class BadInput(Exception):
    """A mistake in the options or in a file."""


@dataclass
class Cut:
    """One field on a plane or a line of cells."""

    field: str
    axes: str
    extent: list[float]  # the low and the high end of each of `axes`
    values: NDArray[np.float64]  # the first of `axes` is the last index; NaN where no box lies
    caption: str


def read_cells(level: h5py.Group, field: str, cells: list[int], fixed: dict[int, int]) -> NDArray[np.float64]:
    """The cells whose index on each axis in `fixed` is the one given there, as a [k, j, i] array."""
    boxes = level["AMRBox"][...].astype(np.int64)
    lows, shapes = boxes[:, 0::2], boxes[:, 1::2] - boxes[:, 0::2] + 1
    sizes = shapes.prod(axis=1)
    crossed = np.ones(len(boxes), bool)
    for axis, index in fixed.items():
        crossed &= (lows[:, axis] <= index) & (index < lows[:, axis] + shapes[:, axis])

    stored = level["CellData"][field]
    values = np.full([1 if axis in fixed else cells[axis] for axis in (2, 1, 0)], np.nan)
    for start, low, shape in zip((sizes.cumsum() - sizes)[crossed], lows[crossed], shapes[crossed]):
        strides = (1, shape[0], shape[0] * shape[1])
        start += sum((index - low[axis]) * strides[axis] for axis, index in fixed.items())
        part = values[tuple(slice(1) if a in fixed else slice(low[a], low[a] + shape[a]) for a in (2, 1, 0))]
        nk, nj, ni = part.shape
        # A box's share of any plane or line is evenly spaced runs of equal length.
        runs = h5py.MultiBlockSlice(start, stride=strides[2 if 1 in fixed else 1], count=nj * nk, block=ni)
        part[...] = stored[runs].reshape(part.shape)
    return values


def cut_through(file: h5py.File, field: str | None, axes: str | None, at: dict[str, float]) -> Cut:
    header = file["ashlar"].attrs
    if header["format_version"] not in (1, 2):
        raise BadInput(f"has format version {header['format_version']}, and this script reads versions 1 and 2")
    names = file["ashlar/names"][()].decode().splitlines()
    if field is None:
        field = names[0]
    elif field not in names:
        raise BadInput(f"has no field '{field}' (it has {', '.join(names)})")

    lo, hi, cells = header["lo"], header["hi"], (header["domain_hi"] - header["domain_lo"] + 1).tolist()
    if axes is None:
        free = "".join(name for name in AXES if name not in at)
        axes = "".join(name for name in free if cells[AXES.index(name)] > 1)[:2] or free[0]

    fixed, caption = {}, [f"t = {header['time']:.6g}", f"step {header['step']}"]
    if "Level1" in file["VTKHDF"]:
        caption.append("coarsest level")
    for axis, name in enumerate(AXES):
        if name in axes:
            continue
        count, length = cells[axis], hi[axis] - lo[axis]
        fixed[axis] = count // 2
        if name in at:
            if not lo[axis] <= at[name] <= hi[axis]:
                raise BadInput(f"{name} = {at[name]} is outside the domain, {lo[axis]} to {hi[axis]}")
            fixed[axis] = min(int((at[name] - lo[axis]) / length * count), count - 1)
        if count > 1:
            caption.append(f"{name} = {lo[axis] + (fixed[axis] + 0.5) * length / count:.6g}")

    values = read_cells(file["VTKHDF/Level0"], field, cells, fixed).squeeze(tuple(2 - axis for axis in fixed))
    extent = [float(end[AXES.index(name)]) for name in axes for end in (lo, hi)]
    return Cut(field, axes, extent, values if axes[0] < axes[-1] else values.T, ",  ".join(caption))


def read_cut(path: Path, field: str | None, axes: str | None, at: dict[str, float]) -> Cut:
    # With its sieve buffer HDF5 would read all that lies between the cells of a slice.
    access = h5py.h5p.create(h5py.h5p.FILE_ACCESS)
    access.set_sieve_buf_size(0)
    try:
        with h5py.File(h5py.h5f.open(os.fsencode(path), h5py.h5f.ACC_RDONLY, access)) as file:
            return cut_through(file, field, axes, at)
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from error
    except (OSError, KeyError, ValueError, IndexError, RuntimeError) as error:
        reason = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else None
        raise BadInput(f"{path}: {reason or f'is not a whole Ashlar plotfile: {error}'}") from error


def read_series(path: Path) -> list[Path]:
    try:
        files = [path.parent / entry["name"] for entry in json.loads(path.read_bytes())["files"]]
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError) as error:
        raise BadInput(f"{path}: is not a series of plotfiles: {error}") from error
    if not files:
        raise BadInput(f"{path}: lists no files")
    return files


def scale(cuts: Iterable[Cut], least: float | None, most: float | None) -> tuple[float, float]:
    """The ends that are given, and for the others the extremes of the finite values."""
    if least is not None and most is not None:
        low, high = least, most
    else:
        finite = (cut.values[np.isfinite(cut.values)] for cut in cuts)
        ends = [float(end) for values in finite if values.size for end in (values.min(), values.max())] or [0.0]
        low, high = min(ends) if least is None else least, max(ends) if most is None else most
    if low > high:
        raise BadInput(f"the scale would run from {low:g} down to {high:g}: lower --min or raise --max")
    margin = 0 if high - low > 1e-13 * abs(high) else 0.05 * abs(high) or 1
    return low - margin, high + margin


def draw(cuts: Iterable[Cut], limits: tuple[float, float], title: str | None, cmap: str) -> Iterator[Figure]:
    """One figure, redrawn for each cut."""
    figure = Figure(figsize=(7.2, 5.4), dpi=120, layout="compressed")
    FigureCanvasAgg(figure)
    for frame, cut in enumerate(cuts):
        if frame == 0:
            first, panel = cut, figure.add_subplot(xlabel=cut.axes[0], xlim=cut.extent[:2])
            if len(cut.axes) == 2:
                width, height = np.diff(cut.extent)[::2]
                image = panel.imshow(cut.values, origin="lower", extent=cut.extent, vmin=limits[0], vmax=limits[1],
                                     cmap=cmap, aspect="equal" if 0.25 <= width / height <= 4 else "auto")
                panel.set_ylabel(cut.axes[1])
                figure.colorbar(image).set_label(cut.field, **PLAIN_TEXT)
            else:
                count, margin = len(cut.values), 0.04 * (limits[1] - limits[0])
                centres = np.linspace(cut.extent[0], cut.extent[1], 2 * count + 1)[1::2]
                line, = panel.plot(centres, cut.values, marker="." if count <= 100 else "")
                panel.set_ylim(limits[0] - margin, limits[1] + margin)
                panel.set_ylabel(cut.field, **PLAIN_TEXT)
                panel.grid(alpha=0.3)
        elif (cut.field, cut.extent, cut.values.shape) != (first.field, first.extent, first.values.shape):
            raise BadInput(f"file {frame + 1} of the series has another grid or field than the first")
        elif len(cut.axes) == 2:
            image.set_data(cut.values)
        else:
            line.set_ydata(cut.values)
        panel.set_title(f"{cut.field if title is None else title}\n{cut.caption}", loc="left", size=10, **PLAIN_TEXT)
        yield figure
        # Later frames keep the first one's layout, and so stand still.
        figure.set_layout_engine("none")


def write_gif(figures: Iterator[Figure], path: Path, fps: float) -> None:
    def pixels(figure: Figure) -> Image.Image:
        figure.canvas.draw()
        return Image.fromarray(np.asarray(figure.canvas.buffer_rgba())).convert("RGB")

    # The first frame holds the whole colour bar, so its palette serves for all and no colour flickers.
    images = map(pixels, figures)
    first = next(images)
    palette = first.quantize(method=Image.Quantize.MAXCOVERAGE)
    frames = [image.quantize(palette=palette, dither=Image.Dither.NONE) for image in chain([first], images)]
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=1000 / fps, loop=0)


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


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("file", type=Path, metavar="FILE", help=f"a plotfile, or a {SERIES}")
    parser.add_argument("-f", "--field", help="the component's name (default: the first)")
    parser.add_argument("--axes", choices=[*AXES, *(a + b for a in AXES for b in AXES if a != b)], metavar="AXES",
                        help="two for a slice, such as xz, or one for a line "
                             "(default: the first two that are neither flat nor in --at)")
    parser.add_argument("--at", type=position, action="append", default=[], metavar="AXIS=VALUE",
                        help="where to cut an axis that is not drawn; may be repeated (default: the middle)")
    parser.add_argument("--min", type=number, help="the scale's low end (default: the least value drawn)")
    parser.add_argument("--max", type=number, help="the scale's high end (default: the greatest)")
    parser.add_argument("--cmap", default="viridis", help="a matplotlib colour map (default: viridis)")
    parser.add_argument("--title", help="the heading (default: the field's name)")
    parser.add_argument("--fps", type=number, default=10, help="a GIF's frames a second (default: 10)")
    parser.add_argument("-o", "--output", type=Path, help="the picture (default: beside FILE, as .png or .gif)")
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

    options.series = options.file.name.endswith(SERIES)
    suffix = ".gif" if options.series else ".png"
    if options.output is None:
        options.output = options.file.parent / (options.file.name.removesuffix(SERIES).removesuffix(".hdf") + suffix)
    elif options.output.suffix.lower() != suffix:
        parser.error(f"--output {options.output} must end in {suffix} for {options.file}")
    return options


def figures_for(options: argparse.Namespace) -> Iterator[Figure]:
    files = read_series(options.file) if options.series else [options.file]
    # A series is read once for its scale and once to draw it, so that it need not fit in memory.
    read = functools.lru_cache(1)(lambda path: read_cut(path, options.field, options.axes, dict(options.at)))
    return draw(map(read, files), scale(map(read, files), options.min, options.max), options.title, options.cmap)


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
