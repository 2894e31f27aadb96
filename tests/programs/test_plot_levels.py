"""scripts/plot.py on files of several levels."""

import itertools
import json
import tracemalloc
import unittest
from pathlib import Path

import h5py
import numpy as np
from matplotlib import colormaps
from PIL import Image, ImageSequence

from harness import RefinedPlotTest
from test_plot_script import PlotTest, plot

LO, HI = np.array([-1, 0.5, 2]), np.array([0.5, 2.5, 2.3])


def slope(x, y, z, level):
    return x + 10 * y + 100 * z + 1000 * level


def pixel_centres(image):
    left, right, bottom, top = image.get_extent()
    rows, columns = image.get_array().shape
    return np.meshgrid(np.linspace(left, right, 2 * columns + 1)[1::2], np.linspace(bottom, top, 2 * rows + 1)[1::2])


class Mesh:
    """Levels that each refine one region, given by its corners as shares of the domain."""

    def __init__(self, cells, ratio, regions):
        self.cells = [np.where(np.array(cells) > 1, np.array(cells) * ratio ** n, 1) for n in range(len(regions) + 1)]
        self.regions = np.array([((0, 0, 0), (1, 1, 1)), *regions], float)

    def finest(self, x, y, z):
        """The centre and level of the finest cell at each point."""
        shares = (np.stack(np.broadcast_arrays(x, y, z), axis=-1) - LO) / (HI - LO)
        level = sum(((low < shares) & (shares < high)).all(axis=-1) for low, high in self.regions) - 1
        cells = np.array(self.cells)[level]
        return *np.moveaxis(LO + (np.floor(shares * cells) + 0.5) / cells * (HI - LO), -1, 0), level

    def write(self, path, size, formula=slope):
        """A file with no views, and boxes of that size in no order. Covered cells hold -1e9."""
        with h5py.File(path, "w") as file:
            file["ashlar/names"] = np.bytes_("phi\n")
            file["ashlar"].attrs.update(format_version=min(len(self.cells), 2), lo=LO, hi=HI, time=0.0, step=0)
            for level, (cells, region) in enumerate(zip(self.cells, self.regions)):
                file.require_group(f"ashlar/Level{level}" if level else "ashlar").attrs.update(
                    domain_lo=np.int32([-3, 0, 5]), domain_hi=np.int32(cells + [-4, -1, 4]))
                low, end = (region * cells).round().astype(int)
                z, y, x = np.ix_(*(LO[a] + (np.arange(low[a], end[a]) + 0.5) / cells[a] * (HI - LO)[a]
                                   for a in (2, 1, 0)))
                values = np.where(self.finest(x, y, z)[3] > level, -1e9, formula(x, y, z, level))
                lows = np.random.default_rng(1).permutation(list(itertools.product(*map(range, low, end, [size] * 3))))
                ends = np.minimum(lows + size, end)
                file[f"VTKHDF/Level{level}/AMRBox"] = np.int32(np.stack([lows, ends - 1], axis=-1).reshape(-1, 6))
                file[f"VTKHDF/Level{level}/CellData/phi"] = np.concatenate(
                    [values[tuple(map(slice, a, b))[::-1]].ravel() for a, b in zip(lows - low, ends - low)])


SOLID = [((0.25, 0, 0.25), (1, 0.5, 0.75)), ((0.5, 0.125, 0.5), (0.75, 0.375, 0.625))]
PLANE = [((0.25, 0, 0), (1, 0.5, 1)), ((0.5, 0.125, 0), (0.75, 0.375, 1))]


class Pictures(PlotTest):
    def assert_cut(self, name, mesh, axes, shares):
        """Checks the values, their places and the scale."""
        point = dict(zip("xyz", LO + np.array(shares) * (HI - LO)))
        at = [f"--at={axis}={value}" for axis, value in point.items() if axis not in axes]
        panel = self.figure(name, "--axes", axes, *at).axes[0]
        if len(axes) == 2:
            image, = panel.images
            exact = slope(*mesh.finest(**point | dict(zip(axes, pixel_centres(image)))))
            np.testing.assert_allclose(image.get_array().filled(np.nan), exact, rtol=1e-13)
            np.testing.assert_allclose(image.get_clim(), [exact.min(), exact.max()], rtol=1e-13)
        else:
            axis = "xyz".index(axes)
            cells = mesh.finest(**point | {axes: np.linspace(LO[axis], HI[axis], 2049)[1::2]})
            places, first = np.unique(cells[axis], return_index=True)
            exact = slope(*cells)[first]
            np.testing.assert_allclose(panel.lines[0].get_data(), [places, exact], rtol=1e-13, atol=1e-14)
            np.testing.assert_allclose(np.mean(panel.get_ylim()), (exact.min() + exact.max()) / 2, rtol=1e-13)


class Written(Pictures, RefinedPlotTest):
    def test_the_finest_cells_of_the_files_that_ashlar_writes(self):
        # These cuts miss level 1's second patch.
        mesh = Mesh((6, 4, 2), 2, [((0, 0, 0), (0.5, 0.5, 1)), ((1 / 6, 1 / 8, 1 / 4), (1 / 3, 3 / 8, 1 / 2))])
        for axes in ("xy", "zx", "yz", "x", "z"):
            self.assert_cut("plot_v2.hdf", mesh, axes, (0.22, 0.3, 0.4))
        self.assertEqual(self.figure("plot_v2.hdf", "--at", "z=2.12").axes[0].get_title("left"),
                         "phi\nt = 0.25,  step 7,  3 levels,  z = 2.13125")
        # Its level 2 is empty.
        mesh = Mesh((8, 6, 1), 4, [((1 / 4, 1 / 6, 0), (5 / 8, 1 / 2, 1))])
        for axes in ("xy", "xz", "y"):
            self.assert_cut("flat.hdf", mesh, axes, (0.3, 0.3, 0.5))

    def test_unaveraged_values_are_the_nearest_nodes(self):
        self.launch("scenarios", "plot_staggered", "a", 3, ranks=3)
        # Both levels hold the same two boxes, which touch at x = 0, y = 1.25.
        image, = self.figure("a_levels.hdf", "--at", "z=2").axes[0].images
        x, y = pixel_centres(image)
        exact = ((8 * x).round() / 8) ** 2 + 10 * ((8 * y).round() / 8) ** 2 + 1400
        inside = (abs(x) < 1) & (abs(y - 1.25) < 0.75) & (x * (y - 1.25) > 0)
        np.testing.assert_array_equal(image.get_array().filled(np.nan)[inside], exact[inside])

        # Now level 1 has only the nodes from x = -0.75 to -0.25, at the low corner of y and z.
        fine = np.linspace(-0.75, -0.25, 5)
        with h5py.File(self.folder / "a_levels.hdf", "r+") as file:
            group = file["staggered_boxes/Level1/u"]
            del group["boxes"], group["values"]
            group["boxes"], group["values"] = [[2, 6, 0, 2, 0, 2]], np.tile(fine, 9)
        line, = self.figure("a_levels.hdf", "--axes=x", "--at", "y=0.5", "--at", "z=2").axes[0].lines
        np.testing.assert_array_equal(line.get_data(), [[-1, *fine, 0, 0.25, 0.5, 0.75, 1],
                                                        [1403.5, *fine, 1402.5, *[np.nan] * 4]])


class Made(Pictures):
    def test_each_place_has_its_finest_cell_and_covered_cells_do_not_count(self):
        row = [((0.25, 0, 0), (1, 1, 1)), ((0.5, 0, 0), (0.75, 1, 1))]
        for ratio, (cells, regions, cuts) in itertools.product((2, 4), (
                ((8, 4, 4), SOLID, "xy zx yz y"), ((4, 8, 1), PLANE, "yx x"), ((4, 1, 1), row, "x"))):
            mesh = Mesh(cells, ratio, regions)
            mesh.write(self.folder / "a.hdf", 12)
            for axes, shares in itertools.product(cuts.split(), ((0.6, 0.3, 0.55), (0.3, 0.9, 0.3))):
                with self.subTest(ratio=ratio, cells=cells, axes=axes, shares=shares):
                    self.assert_cut("a.hdf", mesh, axes, shares)
            self.assertNotIn("≤ 0", self.figure("a.hdf", "--log").axes[0].get_title("left"))

    def test_contours_of_a_linear_field_are_straight_and_whole_across_levels(self):
        for ratio in (2, 4):
            Mesh((8, 8, 1), ratio, PLANE).write(self.folder / "a.hdf", 4, lambda x, y, z, level: x + 2 * y)
            panel = self.figure("a.hdf", "--levels=2.01").axes[0]
            pieces = [piece for lines in panel.collections for path in lines.get_paths()
                      for piece in path.to_polygons(closed_only=False)]
            points = np.vstack(pieces)
            np.testing.assert_allclose(points @ [1, 2], 2.01, rtol=1e-12)
            self.assertLessEqual(len(pieces), 2)  # the label makes a gap
            self.assertGreater(np.ptp(points[:, 0]), 1.2)
        self.assertIn("range, 0.34375 to 5.15625", self.plot("a.hdf", "--levels=-5"))

    def test_thousands_of_boxes_leave_no_seams(self):
        Mesh((64, 64, 1), 2, PLANE).write(self.folder / "a.hdf", 2, lambda x, y, z, level: 1 + 0 * x)
        figure = self.figure("a.hdf", "--min=0", "--max=1")
        figure.canvas.draw()
        (left, bottom), (right, top) = figure.axes[0].bbox.get_points().astype(int)
        pixels = np.asarray(figure.canvas.buffer_rgba())[::-1][bottom + 3:top - 3, left + 3:right - 3]
        self.assertTrue((pixels == colormaps["viridis"](1.0, bytes=True)).all())

    def test_ten_levels_take_little_memory_and_the_least_cell_counts(self):
        # The finest would have 4194304 cells along each axis.
        mesh = Mesh((16, 16, 1), 4, [((0.5, 0.5, 0), (0.5 + 0.25 ** n, 0.5 + 0.25 ** n, 1)) for n in range(1, 10)])
        mesh.write(self.folder / "a.hdf", 8)
        tracemalloc.start()
        self.addCleanup(tracemalloc.stop)
        image, = self.figure("a.hdf", "--boxes", "--contours=3").axes[0].images
        self.assertLess(tracemalloc.get_traced_memory()[1], 150e6)
        x, y = (along[::7, ::7] + 1e-12 for along in pixel_centres(image))
        np.testing.assert_allclose(image.get_array()[::7, ::7], slope(*mesh.finest(x, y, 2.15)), rtol=1e-13)
        self.assertAlmostEqual(image.get_clim()[1], slope(-0.25, 1.5, 2.15, 9), places=3)

    @unittest.skipUnless(Path("/proc/self/io").exists(), "needs Linux's count of bytes read")
    def test_only_the_slice_of_each_level_is_read(self):
        Mesh((64, 64, 64), 2, [((0.25,) * 3, (0.75,) * 3)]).write(self.folder / "a.hdf", 32)
        for axes in ("xy", "yz"):
            before = int(Path("/proc/self/io").read_text().split()[1])
            plot.read_cut(self.folder / "a.hdf", None, axes, {})
            self.assertLess(int(Path("/proc/self/io").read_text().split()[1]) - before, 2 * 8 * 64 ** 2 + 30_000)

    def test_the_boxes_that_the_cut_meets_are_outlined_by_level(self):
        def outlines(*options):
            panel = self.figure("a.hdf", *options).axes[0]
            self.assertEqual(len({patch.get_edgecolor() for patch in panel.patches}), len(panel.patches))
            corners = [patch.get_path().vertices.reshape(-1, 5, 2)[:, :4] for patch in panel.patches]
            return [sorted(np.hstack([boxes.min(axis=1), boxes.max(axis=1)]).round(9).tolist()) for boxes in corners]

        Mesh((8, 4, 4), 2, SOLID).write(self.folder / "a.hdf", 8)
        coarser = [[[-1, 0.5, 0.5, 2.5]], [[-0.625, 0.5, 0.125, 1.5], [0.125, 0.5, 0.5, 1.5]]]
        self.assertEqual(outlines("--boxes"), coarser + [[[-0.25, 0.75, 0.125, 1.25]]])
        self.assertEqual(outlines("--boxes", "--at", "z=2.1"), coarser)
        self.assertEqual([[box[::2] for box in boxes] for boxes in outlines("--boxes", "--axes=y", "--at", "x=0")],
                         [[[0.5, 2.5]], [[0.5, 1.5]], [[0.75, 1.25]]])
        self.assertEqual(outlines(), [])

    def test_an_animation_follows_levels_that_come_and_go(self):
        depths = (0, 2, 1)
        for depth in depths:
            Mesh((4, 4, 1), 2, PLANE[:depth]).write(self.folder / f"{depth}.hdf", 64, lambda x, y, z, level: level)
        (self.folder / "a.hdf.series").write_text(json.dumps({"files": [{"name": f"{d}.hdf"} for d in depths]}))
        options = plot.parse([str(self.folder / "a.hdf.series"), "--boxes"])
        for depth, figure in zip(depths, plot.figures_for(options)):
            figure.canvas.draw()
            panel = figure.axes[0]
            self.assertEqual((len(panel.patches), len(panel.get_legend().get_texts())), (depth + 1, 3))
        column, row = panel.transData.transform((0, 1))
        self.plot("a.hdf.series", "--boxes")
        with Image.open(self.folder / "a.gif") as gif:
            colours = [frame.convert("RGB").getpixel((column, gif.height - row))
                       for frame in ImageSequence.Iterator(gif)]
        np.testing.assert_allclose(colours, colormaps["viridis"](np.array(depths) / 2, bytes=True)[:, :3], atol=8)
