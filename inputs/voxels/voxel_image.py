"""Writes voxel_image.h5 beside this file, for voxel_image.yaml: 60 random spheres of filler (1) in a resin (0)."""

from pathlib import Path

import h5py
import numpy as np

k, j, i = np.indices((64, 64, 64))
labels = np.zeros((64, 64, 64), np.uint8)
for z, y, x in np.random.default_rng(1).uniform(0, 64, (60, 3)):
    labels[(k - z) ** 2 + (j - y) ** 2 + (i - x) ** 2 < 7**2] = 1
with h5py.File(Path(__file__).with_suffix(".h5"), "w") as file:
    file["labels"] = labels
