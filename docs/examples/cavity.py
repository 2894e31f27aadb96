"""Prints how far the last plot of cavity.hdf.series is from the centreline velocities at a Reynolds number of 100 in
U. Ghia, K. N. Ghia and C. T. Shin, J. Comput. Phys. 48 (1982) 387-411."""

import json
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray

# Table I: u by y, at x = 0.5. Table II: v by x, at y = 0.5.
U = {0: 0, 0.0547: -0.03717, 0.0625: -0.04192, 0.0703: -0.04775, 0.1016: -0.06434, 0.1719: -0.10150,
     0.2813: -0.15662, 0.4531: -0.21090, 0.5: -0.20581, 0.6172: -0.13641, 0.7344: 0.00332, 0.8516: 0.23151,
     0.9531: 0.68717, 0.9609: 0.73722, 0.9688: 0.78871, 0.9766: 0.84123, 1: 1}
V = {0: 0, 0.0625: 0.09233, 0.0703: 0.10091, 0.0781: 0.10890, 0.0938: 0.12317, 0.1563: 0.16077, 0.2266: 0.17507,
     0.2344: 0.17527, 0.5: 0.05454, 0.8047: -0.24533, 0.8594: -0.22445, 0.9063: -0.16914, 0.9453: -0.10313,
     0.9531: -0.08864, 0.9609: -0.07391, 0.9688: -0.05906, 1: 0}


def deviation(faces: NDArray[np.float64], table: dict[float, float]) -> float:
    """`faces` has a row for each cell along the centreline. The table's ends are the walls' speeds."""
    cells, across = faces.shape
    line = (faces[:, (across - 1) // 2] + faces[:, across // 2]) / 2
    found = np.interp(list(table), [0, *(np.arange(cells) + 0.5) / cells, 1], [table[0], *line, table[1]])
    return float(np.abs(found - list(table.values())).max())


if __name__ == "__main__":
    with h5py.File(json.loads(Path("cavity.hdf.series").read_text())["files"][-1]["name"]) as file:
        print(f"u: {deviation(file['staggered/u'][0], U):.4f}  v: {deviation(file['staggered/v'][0].T, V):.4f}")
