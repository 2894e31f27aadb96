"""Finds the particles that go with a plotfile, and draws those near a slice."""

import glob
from collections.abc import Iterator
from pathlib import Path

import h5py
import numpy as np
from matplotlib.axes import Axes

from . import BadInput
from .levels import Floats
from .plotfile import AXES, Cut

COLOURS = ("red", "white", "black", "cyan", "magenta", "orange")
ROWS_AT_ONCE = 1 << 20


def sets_beside(path: Path) -> Iterator[tuple[str, Path]]:
    """The name and the file of each PREFIX_NAME_STEP.hdf that the run of PREFIX_STEP.hdf wrote."""
    def identity(file: h5py.File) -> tuple[object, ...]:
        return file["ashlar"].attrs["time"], file["ashlar/inputs"][()]

    prefix, _, end = path.name.rpartition("_")
    with h5py.File(path) as fields:
        for sibling in sorted(path.parent.glob(f"{glob.escape(prefix)}_*_{glob.escape(end)}")):
            try:
                with h5py.File(sibling) as file:
                    if "ashlar/particles" in file and identity(file) == identity(fields):
                        yield sibling.name[len(prefix) + 1:-len(end) - 1], sibling
            except (OSError, KeyError) as error:
                raise BadInput(f"{sibling}: is not a whole file of particles: {error}") from error


def points_near(path: Path, cut: Cut, depth: float | None) -> Floats:
    """Their two drawn coordinates. The slab is `depth` thick, or else one cell of level 0."""
    with h5py.File(path) as file:
        header, points = file["ashlar"].attrs, file["VTKHDF/Points"]
        cell = (header["hi"] - header["lo"]) / (header["domain_hi"] - header["domain_lo"] + 1)
        parts = [np.empty((0, 2))]
        for first in range(0, len(points), ROWS_AT_ONCE):
            rows = points[first:first + ROWS_AT_ONCE]
            for name, centre in cut.centre.items():
                axis = AXES.index(name)
                rows = rows[np.abs(rows[:, axis] - centre) <= (depth or cell[axis]) / 2]
            parts.append(rows[:, [AXES.index(name) for name in cut.axes]])
    return np.concatenate(parts)


def read_particles(path: Path, cut: Cut, depth: float | None) -> dict[str, Floats]:
    if len(cut.axes) == 1:
        raise BadInput("--particles needs a slice, and this is a line")
    sets = {name: points_near(sibling, cut, depth) for name, sibling in sets_beside(path)}
    if not sets:
        raise BadInput(f"{path}: its run wrote no file of particles beside it, such as PREFIX_particles_STEP.hdf")
    return sets


def draw_particles(panel: Axes, sets: dict[str, Floats]) -> list[str]:
    """Replaces the last frame's, and returns a note on each set for the caption."""
    for line in [line for line in panel.lines if line.get_gid() == "particles"]:
        line.remove()
    notes = []
    for number, (name, points) in enumerate(sets.items()):
        colour = COLOURS[number % len(COLOURS)]
        size = float(np.clip(100 / np.sqrt(len(points) + 1), 0.6, 4))
        panel.plot(*points.T, "o", color=colour, markersize=size, markeredgewidth=0, gid="particles", scalex=False,
                   scaley=False)
        notes.append(f"{len(points)} {name}" + f" in {colour}" * (len(sets) > 1))
    return notes
