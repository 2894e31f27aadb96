"""Puts the levels of a plane or a line together, so that each place has the finest values there.

Arrays are indexed by the drawn axes in order. A place along an axis is counted in level 0's cells from the low wall.
"""

from dataclasses import dataclass, field
from itertools import product

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

# Pixels along an axis, unless level 0 has more. Half as many still outnumber a picture's.
MOST_PIXELS = 1600


@dataclass
class Level:
    """One level's values, in patches that do not overlap. Level 0 is one patch, over the whole domain."""

    ratio: Ints  # to level 0, for each axis
    nodal: Ints  # 1 for each axis along which the values lie between cells
    lows: Ints  # [patch, axis]: the index of the first point
    patches: list[Floats]
    covered: dict[int, NDArray[np.bool_]] = field(default_factory=dict)  # of each patch that has a finer level on it

    def ends(self) -> Ints:
        return np.array([patch.shape for patch in self.patches], np.int64) + self.lows

    def uncovered(self, patch: int, array: Floats) -> Floats:
        """Of an array with that patch's shape, the entries that lie under no finer level."""
        return array[~self.covered[patch]] if patch in self.covered else array.ravel("K")

    def paint(self, image: Floats, indices: list[Ints]) -> None:
        """Sets the pixels whose points this level has. `indices` are those of the points, rising along each axis."""
        firsts, lasts = (np.transpose([np.searchsorted(index, side) for index, side in zip(indices, corners.T)])
                         for corners in (self.lows, self.ends()))
        for patch in np.flatnonzero((firsts < lasts).all(axis=1)):
            window = tuple(map(slice, firsts[patch], lasts[patch]))
            points = (index[part] - low for index, part, low in zip(indices, window, self.lows[patch]))
            image[window] = self.patches[patch][np.ix_(*points)]


def coarsened(values: Floats, low: Ints, ratio: Ints, nodal: Ints) -> Floats:
    """The means of cells, and along a nodal axis the points that the coarser level shares."""
    for axis, step in enumerate(ratio):
        if nodal[axis]:
            values = values.take(range(-low[axis] % step, values.shape[axis], step), axis)
        else:
            values = values.reshape(*values.shape[:axis], values.shape[axis] // step, step, *values.shape[axis + 1:])
            values = (values / step).sum(axis + 1)
    return values


@np.errstate(invalid="ignore")
def cover(levels: list[Level]) -> None:
    """Marks the points that lie under a finer level, and gives them its means: a file may hold anything there."""
    for coarse, fine in zip(levels[-2::-1], levels[::-1]):
        ratio = fine.ratio // coarse.ratio
        lows, ends = coarse.lows.T.copy(), coarse.ends().T.copy()
        for values, fine_low in zip(fine.patches, fine.lows):
            means, low = coarsened(values, fine_low, ratio, fine.nodal), -(-fine_low // ratio)
            end = low + means.shape
            for patch in np.flatnonzero(((lows < end[:, None]) & (low[:, None] < ends)).all(axis=0)).tolist():
                first, last = np.maximum(low, lows[:, patch]), np.minimum(end, ends[:, patch])
                under, over = (tuple(map(slice, first - corner, last - corner)) for corner in (lows[:, patch], low))
                coarse.patches[patch][under] = means[over]
                if patch not in coarse.covered:
                    coarse.covered[patch] = np.zeros(coarse.patches[patch].shape, bool)
                coarse.covered[patch][under] = True


def uncovered_values(levels: list[Level]) -> Floats:
    parts = [level.uncovered(patch, values) for level in levels for patch, values in enumerate(level.patches)]
    return np.concatenate(parts) if len(parts) > 1 else parts[0]


def line(levels: list[Level]) -> tuple[Floats, Floats]:
    """The places and values of a line's uncovered points, in order."""
    places = np.concatenate([level.uncovered(patch, low + np.arange(len(values)) + (1 - level.nodal) / 2) / level.ratio
                             for level in levels for patch, (low, values) in enumerate(zip(level.lows, level.patches))])
    order = places.argsort()
    return places[order], uncovered_values(levels)[order]


def pixel_places(levels: list[Level]) -> list[Floats]:
    """For each axis, the centres of equal pixels that split level 0's, as finely as the finest level if they may."""
    places = []
    for count, ratio, nodal in zip(levels[0].patches[0].shape, levels[-1].ratio, levels[0].nodal):
        # The edges of a coarse node's pixel lie in the middle of fine ones.
        split = ratio * (1 + nodal) if ratio > 1 else 1
        while split > 1 and count * split > MOST_PIXELS:
            split //= 2
        places.append((np.arange(count * split) + 0.5) / split - nodal / 2)
    return places


def mosaic(levels: list[Level]) -> Floats:
    """For each pixel, the value of the finest cell that holds its centre."""
    if len(levels) == 1:
        return levels[0].patches[0]
    places = pixel_places(levels)
    image = np.full([len(along) for along in places], np.nan)
    for level in levels:
        level.paint(image, [np.floor(along * ratio + nodal / 2).astype(np.int64)
                            for along, ratio, nodal in zip(places, level.ratio, level.nodal)])
    return image


@np.errstate(invalid="ignore")
def interpolated(levels: list[Level]) -> Floats:
    """For each pixel of a plane, the bilinear value from the finest level that has points all round its centre."""
    if len(levels) == 1:
        return levels[0].patches[0]
    places = pixel_places(levels)
    image = np.full([len(along) for along in places], np.nan)
    for level in levels:
        window, sides = [], []
        for along, ratio, nodal, low, end in zip(places, level.ratio, level.nodal, level.lows.T, level.ends().T):
            index = along * ratio - (1 - nodal) / 2
            window.append(slice(np.searchsorted(index, low.min()), np.searchsorted(index, end.max() - 1, "right")))
            index = index[window[-1]]
            sides.append([(np.floor(index).astype(np.int64), 1 - index % 1),
                          (np.ceil(index).astype(np.int64), index % 1)])
        part = image[tuple(window)]
        total = np.zeros_like(part)
        for (i, weight_i), (j, weight_j) in product(*sides):
            corner = np.full_like(part, np.nan)
            level.paint(corner, [i, j])
            total += corner * np.outer(weight_i, weight_j)
        np.copyto(part, total, where=~np.isnan(total))
    return image
