"""Reads a plane or a line of values from a plotfile, and the list of a series."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

from . import BadInput
from .levels import Floats, Ints, Level, cover, uncovered_values

AXES = "xyz"


@dataclass
class Cut:
    """One field on a plane or a line of cells, or of faces, edges or nodes if the file has those."""

    field: str
    axes: str
    domain: list[float]  # the low and the high end of each of `axes`
    extent: list[float]  # the same for the pixels, which reach half a cell further if values lie on the walls
    levels: list[Level]  # those that the cut meets; NaN where no box of level 0 lies
    boxes: list[Floats]  # for each level, [box, axis, end]: the coordinates of the boxes that the cut meets
    time: float
    step: int
    centre: dict[str, float]  # of the finest values, on each axis that is cut and is not flat
    units: dict[str, str]

    def uncovered(self) -> Floats:
        return uncovered_values(self.levels)


def cell_counts(file: h5py.File) -> Iterator[Ints]:
    """Of the domain, on each level."""
    group, level = file["ashlar"], 0
    while group is not None:
        yield group.attrs["domain_hi"].astype(np.int64) - group.attrs["domain_lo"] + 1
        level += 1
        group = file["ashlar"].get(f"Level{level}")


def fixed_indices(shares: dict[int, float | None], cells: Ints, nodal: Ints) -> dict[int, int]:
    """On each cut axis, the point nearest to a share of the domain's length, or for None the middle one."""
    return {axis: cells[axis] // 2 if share is None
            else min(int(share * cells[axis] + nodal[axis] / 2), cells[axis] + nodal[axis] - 1)
            for axis, share in shares.items()}


def crossed(boxes: Ints, fixed: dict[int, int]) -> Ints:
    """The numbers of the boxes that hold the index in `fixed` on each axis there."""
    return np.flatnonzero(np.all([(boxes[:, 2 * axis] <= index) & (index <= boxes[:, 2 * axis + 1])
                                  for axis, index in fixed.items()], axis=0))


def read_patches(boxes: Ints, stored: h5py.Dataset, fixed: dict[int, int],
                 drawn: list[int]) -> Iterator[tuple[Ints, Floats]]:
    """The low corner and the values of each box's share of a cut, both by the axes in `drawn`."""
    lows, shapes = boxes[:, 0::2], boxes[:, 1::2] - boxes[:, 0::2] + 1
    sizes, met = shapes.prod(axis=1), crossed(boxes, fixed)
    for start, low, shape in zip((sizes.cumsum() - sizes)[met], lows[met], shapes[met]):
        strides = (1, shape[0], shape[0] * shape[1])
        start += sum((index - low[axis]) * strides[axis] for axis, index in fixed.items())
        ni, nj, nk = (1 if axis in fixed else shape[axis] for axis in range(3))
        # A box's share of any plane or line is evenly spaced runs of equal length.
        runs = h5py.MultiBlockSlice(start, stride=strides[2 if 1 in fixed else 1], count=nj * nk, block=ni)
        yield low[drawn], stored[runs].reshape(shape[drawn], order="F" if drawn[0] < drawn[-1] else "C")


def read_levels(file: h5py.File, field: str, counts: list[Ints], nodal: Ints, shares: dict[int, float | None],
                drawn: list[int]) -> list[Level]:
    levels = []
    for number, cells in enumerate(counts):
        if (group := file.get(f"staggered_boxes/Level{number}/{field}")) is not None:
            boxes, stored = group["boxes"], group["values"]
        else:
            boxes, stored = (file[f"VTKHDF/Level{number}/{name}"] for name in ("AMRBox", f"CellData/{field}"))
        parts = read_patches(boxes[...].astype(np.int64), stored, fixed_indices(shares, cells, nodal), drawn)
        if number == 0:
            whole = np.full((cells + nodal)[drawn], np.nan, order="F")
            for low, values in parts:
                whole[tuple(map(slice, low, low + values.shape))] = values
            parts = iter([(np.zeros(len(drawn), np.int64), whole)])
        if not (found := list(parts)):
            break
        lows, patches = zip(*found)
        levels.append(Level((cells // counts[0])[drawn], nodal[drawn], np.array(lows), list(patches)))
    cover(levels)
    return levels


def read_boxes(file: h5py.File, counts: list[Ints], shares: dict[int, float | None], drawn: list[int]) -> list[Floats]:
    """As `Cut.boxes`."""
    lo, hi = (file["ashlar"].attrs[end][:, None] for end in ("lo", "hi"))
    corners = []
    for number, cells in enumerate(counts):
        boxes = file[f"VTKHDF/Level{number}/AMRBox"][...]
        met = boxes[crossed(boxes, fixed_indices(shares, cells, np.zeros_like(cells)))].reshape(-1, 3, 2)
        corners.append((lo + (met + [0, 1]) / cells[:, None] * (hi - lo))[:, drawn])
    return corners


def cut_through(file: h5py.File, field: str | None, axes: str | None, at: dict[str, float]) -> Cut:
    header = file["ashlar"].attrs
    if header["format_version"] not in (1, 2):
        raise BadInput(f"has format version {header['format_version']}, and this script reads versions 1 and 2")
    if "particles" in file["ashlar"]:
        raise BadInput("holds particles; give the plotfile of the same step, and --particles")
    names = file["ashlar/names"][()].decode().splitlines()
    if field is None:
        field = names[0]
    elif field not in names:
        raise BadInput(f"has no field '{field}' (it has {', '.join(names)})")

    counts = list(cell_counts(file))
    lo, hi, cells = header["lo"], header["hi"], counts[0]
    if axes is None:
        free = "".join(name for name in AXES if name not in at)
        axes = "".join(name for name in free if cells[AXES.index(name)] > 1)[:2] or free[0]

    drawn = [AXES.index(name) for name in axes]
    shares: dict[int, float | None] = {axis: None for axis in range(3) if axis not in drawn}
    for axis in shares:
        if (name := AXES[axis]) in at:
            if not lo[axis] <= at[name] <= hi[axis]:
                raise BadInput(f"{name} = {at[name]} is outside the domain, {lo[axis]} to {hi[axis]}")
            shares[axis] = (at[name] - lo[axis]) / (hi[axis] - lo[axis])

    staggered = file.get(f"staggered_boxes/Level0/{field}")
    nodal = np.array([0, 0, 0] if staggered is None else staggered.attrs["nodal"], np.int64)
    levels = read_levels(file, field, counts, nodal, shares, drawn)
    finest = counts[len(levels) - 1]
    centre = {AXES[axis]: lo[axis] + (index + (1 - nodal[axis]) / 2) * (hi[axis] - lo[axis]) / finest[axis]
              for axis, index in fixed_indices(shares, finest, nodal).items() if cells[axis] > 1}
    overhang = (hi - lo) / cells * nodal / 2
    domain, extent = ([float(end[axis]) for axis in drawn for end in ends]
                      for ends in ((lo, hi), (lo - overhang, hi + overhang)))
    units = file["ashlar/units"].attrs if "units" in file["ashlar"] else {}
    return Cut(field, axes, domain, extent, levels, read_boxes(file, counts[:len(levels)], shares, drawn),
               header["time"], header["step"], centre,
               {key: text.decode(errors="replace") for key, text in units.items()})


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
