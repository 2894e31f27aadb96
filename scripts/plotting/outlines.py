"""Draws the outlines of boxes, in a colour for each level."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path

from .plotfile import Cut

COLOURS = ["black", "red", "white", "magenta", "orange", "cyan", "saddlebrown", "lime", "darkviolet", "blue"]
ROW = 0.02  # the height of a level's boxes under a line, as a share of the panel's


def pen(level: int, on_slice: bool) -> dict[str, object]:
    colour = COLOURS[level % len(COLOURS)]
    return {"edgecolor": "grey" if colour == "white" and not on_slice else colour, "fill": False, "linewidth": 0.7}


def add_key(panel: Axes, levels: int, on_slice: bool) -> None:
    panel.legend([Patch(**pen(level, on_slice)) for level in range(levels)],
                 [f"level {level}" for level in range(levels)], loc="upper center", bbox_to_anchor=(0.5, 0),
                 borderaxespad=4.5, ncol=min(levels, 5), fontsize=8, facecolor="0.8")


def draw_outlines(panel: Axes, cut: Cut) -> None:
    """Replaces those of an earlier frame. Under a line, each level has a row."""
    while panel.patches:
        panel.patches[0].remove()
    on_slice = len(cut.axes) == 2
    for level, boxes in enumerate(cut.boxes):
        across = boxes[:, 1] if on_slice else np.tile([ROW * level, ROW * (level + 1)], (len(boxes), 1))
        corners = np.stack([boxes[:, 0][:, [0, 1, 1, 0]], across[:, [0, 0, 1, 1]]], axis=-1)
        panel.add_artist(PathPatch(Path.make_compound_path_from_polys(corners), zorder=1.5, snap=True,
                                   transform=panel.transData if on_slice else panel.get_xaxis_transform(),
                                   **pen(level, on_slice)))
