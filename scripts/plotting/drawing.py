"""Draws cuts and curves, and writes animations. Names, titles and units are shown as they are written."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import ListedColormap, LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from numpy.typing import NDArray
from PIL import Image

from . import BadInput
from .history import Curves
from .levels import Floats, interpolated, line, mosaic
from .outlines import add_key, draw_outlines
from .particles import draw_particles
from .plotfile import Cut
from .scale import Scale

PLAIN_TEXT = {"parse_math": False, "usetex": False}
NOT_POSITIVE = "0.8"  # a grey


@dataclass
class Style:
    scale: Scale
    title: str | None
    cmap: str
    levels: list[float]  # of the contours, in rising order
    units: dict[str, str]  # which come before a file's
    outlined: int = 0  # how many levels the key to the boxes lists; with 0 no boxes are drawn


def label(name: str, unit: str | None) -> str:
    return f"{name} ({unit})" if unit else name


def quantity(name: str, value: float, unit: str | None) -> str:
    return f"{name} = {value:.6g}" + (f" {'× ' * unit[0].isdigit()}{unit}" if unit else "")


def note_on_log(style: Style, arrays: Iterable[NDArray[np.float64]], fate: str) -> list[str]:
    count = sum(np.count_nonzero(np.isfinite(values) & (values <= 0)) for values in arrays) if style.scale.log else 0
    return [f"{count} value{'s' * (count > 1)} ≤ 0 {fate}"] if count else []


def centres(low: float, high: float, count: int) -> NDArray[np.float64]:
    return np.linspace(low, high, 2 * count + 1, dtype=np.float64)[1::2]


def new_panel() -> Axes:
    figure = Figure(figsize=(7.2, 5.4), dpi=120, layout="compressed")
    FigureCanvasAgg(figure)
    return figure.add_subplot()


def set_value_axis(panel: Axes, scale: Scale, text: str) -> None:
    panel.set_yscale("log" if scale.log else "linear")
    panel.set_ylim(scale.widened(0.04))
    panel.set_ylabel(text, **PLAIN_TEXT)
    panel.grid(alpha=0.3)


def start_cut(cut: Cut, style: Style) -> Axes:
    """A panel with all that the frames share."""
    panel, scale, units = new_panel(), style.scale, cut.units | style.units
    name = label(cut.field, units.get(cut.field))
    panel.set_xlim(cut.domain[:2])
    panel.set_xlabel(label(cut.axes[0], units.get("length")), **PLAIN_TEXT)
    if style.outlined:
        add_key(panel, style.outlined, len(cut.axes) == 2)
    if len(cut.axes) == 1:
        set_value_axis(panel, scale, name)
        panel.plot([], [])
        return panel

    width, height = np.diff(cut.domain)[::2]
    place = {"origin": "lower", "extent": cut.extent, "aspect": "equal" if 0.25 <= width / height <= 4 else "auto"}
    blank = [[np.nan]]
    # Resampling the values, and not their colours, would lose those that are many decades below the greatest.
    image = panel.imshow(blank, norm=(LogNorm if scale.log else Normalize)(scale.low, scale.high),
                         cmap=style.cmap, interpolation_stage="rgba" if scale.log else "data", **place)
    if scale.log:
        panel.imshow(blank, cmap=ListedColormap([NOT_POSITIVE]), interpolation="nearest", **place)
    panel.set_ylim(cut.domain[2:])
    panel.set_ylabel(label(cut.axes[1], units.get("length")), **PLAIN_TEXT)
    panel.figure.colorbar(image).set_label(name, **PLAIN_TEXT)
    return panel


def draw_line(panel: Axes, cut: Cut, scale: Scale) -> None:
    places, values = line(cut.levels)
    cells = len(cut.levels[0].patches[0]) - cut.levels[0].nodal[0]
    panel.lines[0].set_data(np.interp(places, [0, cells], cut.domain), scale.shown(values))
    panel.lines[0].set_marker("." if len(values) <= 100 else "")


def draw_slice(panel: Axes, cut: Cut, scale: Scale) -> None:
    """All levels go into one image, which leaves no seams between boxes."""
    values = mosaic(cut.levels).T
    panel.images[0].set_data(scale.shown(values))
    if scale.log:
        panel.images[1].set_data(np.where(np.isfinite(values) & (values <= 0), 0.0, np.nan))


def draw_contours(panel: Axes, cut: Cut, levels: list[float]) -> None:
    for earlier in (panel.collections, panel.texts):
        while earlier:
            earlier[0].remove()
    values = interpolated(cut.levels).T
    finite = values[np.isfinite(values)]
    crossed = [level for level in levels if finite.size and finite.min() < level < finite.max()]
    if not crossed:
        return
    rows, columns = values.shape
    lines = panel.contour(centres(cut.extent[0], cut.extent[1], columns), centres(cut.extent[2], cut.extent[3], rows),
                          values, crossed, colors="white", linewidths=0.8, linestyles="solid")
    panel.clabel(lines, fmt="%g", fontsize=8)
    # With a dark edge they show on any colour.
    for artist in (*panel.collections, *panel.texts):
        artist.set_path_effects([withStroke(linewidth=1.8, foreground="0.15")])


def caption(cut: Cut, style: Style, notes: list[str]) -> str:
    units = cut.units | style.units
    parts = [quantity("t", cut.time, units.get("time")), f"step {cut.step}"]
    parts += [f"{len(cut.levels)} levels"] * (len(cut.levels) > 1)
    parts += [quantity(axis, value, units.get("length")) for axis, value in cut.centre.items()] + notes
    return ",  ".join(parts + note_on_log(style, [cut.uncovered()], "in grey" if len(cut.axes) == 2 else "left out"))


def draw_cuts(cuts: Iterable[tuple[Cut, dict[str, Floats]]], style: Style) -> Iterator[Figure]:
    """One figure, redrawn for each cut and its sets of particles."""
    for frame, (cut, particles) in enumerate(cuts):
        shape = cut.levels[0].patches[0].shape
        if frame == 0:
            if style.levels and (len(cut.axes) == 1 or 1 in shape):
                raise BadInput("contours need a slice with two or more cells along each axis")
            first, panel = (cut.field, cut.extent, shape), start_cut(cut, style)
        elif (cut.field, cut.extent, shape) != first:
            raise BadInput(f"file {frame + 1} of the series has another grid or field than the first")
        (draw_line if len(cut.axes) == 1 else draw_slice)(panel, cut, style.scale)
        if style.levels:
            draw_contours(panel, cut, style.levels)
        if style.outlined:
            draw_outlines(panel, cut)
        notes = draw_particles(panel, particles)
        title = cut.field if style.title is None else style.title
        panel.set_title(f"{title}\n{caption(cut, style, notes)}", loc="left", size=10, **PLAIN_TEXT)
        yield panel.figure
        # Later frames keep the first one's layout, and so stand still.
        panel.figure.set_layout_engine("none")


def draw_curves(curves: Curves, style: Style) -> Figure:
    panel = new_panel()
    labels = [label(name, style.units.get(name)) for name in curves.columns]
    set_value_axis(panel, style.scale, labels[0] if len(labels) == 1 else "")
    panel.set_xlabel(label("time", style.units.get("time")), **PLAIN_TEXT)
    panel.margins(x=0)
    for index, values in enumerate(curves.columns.values()):
        # There are ten colours.
        panel.plot(curves.time, style.scale.shown(values), marker="." if len(values) <= 100 else "",
                   linestyle=("-", "--", ":", "-.")[index // 10 % 4])
    if len(labels) > 1:
        # A legend would drop a label that starts with an underscore.
        legend = panel.legend(panel.lines, ["column"] * len(labels), loc="upper left", bbox_to_anchor=(1, 1))
        for text, words in zip(legend.get_texts(), labels):
            text.set(text=words, **PLAIN_TEXT)
    heading = [style.title or "", *note_on_log(style, curves.columns.values(), "left out")]
    panel.set_title("\n".join(filter(None, heading)), loc="left", size=10, **PLAIN_TEXT)
    return panel.figure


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
