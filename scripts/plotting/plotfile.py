"""Reads a plane or a line of values from a plotfile, and the list of a series."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray

from . import BadInput

AXES = "xyz"


@dataclass
class Cut:
    """One field on a plane or a line of cells, or of faces, edges or nodes if the file has those."""

    field: str
    axes: str
    domain: list[float]  # the low and the high end of each of `axes`
    extent: list[float]  # the same for the pixels, which reach half a cell further if values lie on the walls
    values: NDArray[np.float64]  # the first of `axes` is the last index; NaN where no box lies
    time: float
    step: int
    centre: dict[str, float]  # of the values, on each axis that is cut and is not flat
    has_finer_levels: bool
    units: dict[str, str]


def stored_values(file: h5py.File, field: str) -> tuple[NDArray[np.int64], h5py.Dataset, list[int]]:
    """A field's boxes and values on level 0, and 1 for each axis along which they are nodal."""
    if (group := file.get(f"staggered_boxes/Level0/{field}")) is not None:
        return group["boxes"][...].astype(np.int64), group["values"], group.attrs["nodal"].tolist()
    level = file["VTKHDF/Level0"]
    return level["AMRBox"][...].astype(np.int64), level["CellData"][field], [0, 0, 0]


def read_points(boxes: NDArray[np.int64], stored: h5py.Dataset, points: list[int],
                fixed: dict[int, int]) -> NDArray[np.float64]:
    """The points whose index on each axis in `fixed` is the one given there, as a [k, j, i] array."""
    lows, shapes = boxes[:, 0::2], boxes[:, 1::2] - boxes[:, 0::2] + 1
    sizes = shapes.prod(axis=1)
    crossed = np.ones(len(boxes), bool)
    for axis, index in fixed.items():
        crossed &= (lows[:, axis] <= index) & (index < lows[:, axis] + shapes[:, axis])

    values = np.full([1 if axis in fixed else points[axis] for axis in (2, 1, 0)], np.nan)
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

    boxes, stored, nodal = stored_values(file, field)
    points = [count + extra for count, extra in zip(cells, nodal)]
    fixed, centre = {}, {}
    for axis, name in enumerate(AXES):
        if name in axes:
            continue
        count, length = cells[axis], hi[axis] - lo[axis]
        fixed[axis] = count // 2
        if name in at:
            if not lo[axis] <= at[name] <= hi[axis]:
                raise BadInput(f"{name} = {at[name]} is outside the domain, {lo[axis]} to {hi[axis]}")
            fixed[axis] = min(int((at[name] - lo[axis]) / length * count + nodal[axis] / 2), points[axis] - 1)
        if count > 1:
            centre[name] = lo[axis] + (fixed[axis] + (1 - nodal[axis]) / 2) * length / count

    values = read_points(boxes, stored, points, fixed).squeeze(tuple(2 - axis for axis in fixed))
    overhang = (hi - lo) / cells * nodal / 2
    domain, extent = ([float(end[AXES.index(name)]) for name in axes for end in ends]
                      for ends in ((lo, hi), (lo - overhang, hi + overhang)))
    units = file["ashlar/units"].attrs if "units" in file["ashlar"] else {}
    return Cut(field, axes, domain, extent, values if axes[0] < axes[-1] else values.T, header["time"], header["step"],
               centre, "Level1" in file["VTKHDF"], {key: text.decode(errors="replace") for key, text in units.items()})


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
