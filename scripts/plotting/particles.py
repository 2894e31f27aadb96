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

COLOURS = ("magenta", "white", "black", "cyan", "red", "orange")
ROWS_AT_ONCE = 1 << 20


def sets_beside(path: Path) -> Iterator[tuple[str, Path]]:
    """The name and the file of each PREFIX_NAME_STEP.hdf that goes with PREFIX_STEP.hdf."""
    prefix, _, end = path.name.rpartition("_")
    other_runs: list[str] = []  # whose prefixes start with this one
    siblings = path.parent.glob(f"{glob.escape(prefix)}_*_{glob.escape(end)}")
    with h5py.File(path) as fields:
        time = fields["ashlar"].attrs["time"]
    for name, sibling in sorted((sibling.name[len(prefix) + 1:-len(end) - 1], sibling) for sibling in siblings):
        try:
            with h5py.File(sibling) as file:
                if "VTKHDF/Level0" in file:
                    other_runs.append(name + "_")
                elif "ashlar/particles" in file and file["ashlar"].attrs["time"] == time:
                    if not name.startswith(tuple(other_runs)):
                        yield name, sibling
        except (OSError, KeyError) as error:
            raise BadInput(f"{sibling}: is not a whole file of particles: {error}") from error


def require_particles(paths: list[Path]) -> None:
    """Some plots of a series may have none, as when a restart adds them."""
    if not any(any(sets_beside(path)) for path in paths):
        raise BadInput(f"{paths[-1]}: its run wrote no file of particles beside it, such as PREFIX_particles_STEP.hdf")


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
        raise BadInput("--particles needs a slice, and this is a line; --axes xy makes one of a 1D run")
    return {name: points_near(sibling, cut, depth) for name, sibling in sets_beside(path)}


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
